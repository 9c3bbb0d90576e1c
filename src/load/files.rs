//! Reads files into the source table.

use std::io;
use std::path::{Path, PathBuf};

use crate::decode::unknown;
use crate::diagnostic::{Allowance, Code, Diagnostic, Reported, Severity, codes};
use crate::session::Session;
use crate::source::{self, EntryKind, FileId, Inputs, Span, tidy_path};

codes! {
    /// A file that the model names does not exist, cannot be opened, or is not a regular file.
    /// Devices and pipes are refused because reading one may never end.
    pub UNREADABLE_FILE: Error = "unreadable-file" => Devops("groups: !include gone.yaml");

    /// The file is neither UTF-8 nor UTF-16. Most often an editor saved an accented letter as
    /// Latin-1 or Windows-1252. rackc does not guess which; save the file as UTF-8.
    INVALID_ENCODING: Error = "invalid-encoding" => Described;

    /// With `--confine`, a model may read only files below its own folder and below the folders
    /// named on the command line. Symbolic links are followed before the test.
    OUTSIDE_CONFINEMENT: Error = "outside-confinement" => Described;
}

/// Reads the file that the text at `named_at` asks for. `included` says that this is an `!include`.
pub fn read_file(
    session: &mut Session<'_>,
    path: &Path,
    named_at: Span,
    included: bool,
) -> Result<FileId, Reported> {
    let path = tidy_path(path);
    let shown = path.display();
    let location = session.inputs.locate(&path);
    if !session.resolve.permits(&location) {
        let message = format!("`{shown}` is outside the model's folders");
        let help = "move the file into the model, or name its folder with `--include-dir`";
        return Err(session.report(OUTSIDE_CONFINEMENT.at(named_at, message).help(help)));
    }
    let bytes = match session.inputs.kind(&path) {
        Ok(EntryKind::File) => session.inputs.read(&path),
        Ok(EntryKind::Folder) => Err(io::Error::other("it is a folder")),
        Ok(_) => Err(io::Error::other("it is a device, pipe or socket")),
        Err(error) => Err(error),
    };
    let bytes = bytes.map_err(|error| {
        let reason = match error.kind() {
            io::ErrorKind::NotFound => "there is no such file".to_owned(),
            _ => error.to_string(),
        };
        let diagnostic = UNREADABLE_FILE.at(named_at, format!("cannot read `{shown}`: {reason}"));
        session.report(diagnostic.help("check the path, which starts at the file that names it"))
    })?;
    let decoded = source::decode(bytes);
    let included_at = included.then_some(named_at);
    let file = session.sources.add_file(
        &path,
        Some(location),
        &decoded.text,
        decoded.encoding,
        included_at,
    );
    read_allowances(&decoded.text, file, session);
    match decoded.first_invalid {
        None => Ok(file),
        Some((at, byte)) => Err(session.report(
            INVALID_ENCODING
                .at(Span::new(file, at..at), format!("byte 0x{byte:02X} is not valid Unicode text"))
                .label(format!("in Latin-1 this would be {:?}", char::from(byte)))
                .help("save the file as UTF-8"),
        )),
    }
}

fn read_allowances(text: &str, file: FileId, session: &mut Session<'_>) {
    for allowance in Allowance::all_in(text, file) {
        if Code::named(&allowance.code).is_some() {
            session.diagnostics.allow(allowance);
        } else {
            let diagnostic = unknown_code(&allowance.code, allowance.span);
            session.report(diagnostic.severity(Severity::Warning));
        }
    }
}

pub fn unknown_code(name: &str, span: Span) -> Diagnostic {
    let adjustable = Code::all().into_iter().filter(|it| it.severity != Severity::Error);
    unknown("diagnostic code", name, span, adjustable.map(|it| it.name))
}

/// The files below `folder` with one of `extensions`, sorted, without hidden files and backups.
pub fn model_files(
    inputs: &dyn Inputs,
    folder: &Path,
    extensions: &[&str],
) -> io::Result<Vec<PathBuf>> {
    let mut files = inputs.files_below(folder)?;
    files.retain(|path| {
        let mut parts = path.strip_prefix(folder).unwrap_or(path).iter();
        let is_litter = parts.any(|part| part.to_string_lossy().starts_with(['.', '#', '~']));
        let extension = path.extension().unwrap_or_default();
        !is_litter && extensions.iter().any(|wanted| extension.eq_ignore_ascii_case(wanted))
    });
    files.sort();
    Ok(files)
}
