//! Reads files into the source table.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::diagnostic::{Allowance, Reported, codes};
use crate::session::Session;
use crate::source::{self, Decoded, EntryKind, FileId, Inputs, Span, tidy_path};

codes! {
    /// A file that the model names does not exist, cannot be opened, or is not a regular file.
    /// Devices and pipes are refused because reading one may never end.
    pub UNREADABLE_FILE: Error = "unreadable-file" => Devops("groups: !include gone.yaml");

    /// The file is neither UTF-8 nor UTF-16 with a byte order mark. Most often an editor saved an
    /// accented letter as Latin-1 or Windows-1252. rackc does not guess; save the file as UTF-8.
    INVALID_ENCODING: Error = "invalid-encoding" => Described;

    /// With `--confine`, a model may read only files below its own folder and below the folders
    /// named on the command line. Symbolic links are followed before the test.
    OUTSIDE_CONFINEMENT: Error = "outside-confinement" => Described;
}

impl Session<'_> {
    /// Reads the file that the text at `named_at` asks for. `included` says that this is an
    /// `!include`.
    pub fn read_file(
        &mut self,
        path: &Path,
        named_at: Span,
        included: bool,
    ) -> Result<FileId, Reported> {
        let path = tidy_path(path);
        let location = self.permitted(&path, named_at)?;
        let bytes = self.bytes_of(&path, named_at)?;
        let Decoded { text, encoding, first_invalid } = source::decode(&bytes);
        let included_at = included.then_some(named_at);
        let file = self.sources.add_file(&path, Some(location), &text, encoding, included_at);
        Allowance::all_in(&text, file).into_iter().for_each(|found| self.diagnostics.allow(found));
        let Some(at) = first_invalid else { return Ok(file) };
        let cause = match text[at..].starts_with('\0') {
            true => "this is a binary file, or UTF-16 without a byte order mark",
            false => "this is usually a letter that was saved as Latin-1 or Windows-1252",
        };
        let diagnostic = INVALID_ENCODING.at(Span::new(file, at..at), "the file is not UTF-8 text");
        Err(self.report(diagnostic.label(cause).help("save the file as UTF-8")))
    }

    /// Reads a file that is data to pass on, not part of the model. Its text stays as it is.
    pub fn read_text(&mut self, path: &Path, named_at: Span) -> Result<Arc<str>, Reported> {
        let location = self.permitted(path, named_at)?;
        self.symbols.add_include(named_at, location.clone());
        let text = String::from_utf8(self.bytes_of(path, named_at)?).ok();
        // The editor watches the files in the table. No excerpt is needed, and it may be a secret.
        self.sources.add_file(path, Some(location), "", None, None);
        text.filter(|text| !text.contains('\0')).map(Arc::from).ok_or_else(|| {
            let message = format!("`{}` is not UTF-8 text", path.display());
            let help = "save it as UTF-8, or fetch a binary file with `run`";
            self.report(INVALID_ENCODING.at(named_at, message).help(help))
        })
    }

    /// Where `path` leads, unless `--confine` forbids it.
    pub fn permitted(&mut self, path: &Path, named_at: Span) -> Result<PathBuf, Reported> {
        let location = self.inputs.locate(path);
        if !self.access.permits(&location) {
            let message = format!("`{}` is outside the model's folders", path.display());
            let help = "move the file into the model, or name its folder with `--include-dir`";
            return Err(self.report(OUTSIDE_CONFINEMENT.at(named_at, message).help(help)));
        }
        Ok(location)
    }

    fn bytes_of(&mut self, path: &Path, named_at: Span) -> Result<Vec<u8>, Reported> {
        let bytes = match self.inputs.kind(path) {
            Ok(EntryKind::File) => self.inputs.read(path),
            Ok(EntryKind::Folder) => Err(io::Error::other("it is a folder")),
            Ok(_) => Err(io::Error::other("it is a device, pipe or socket")),
            Err(error) => Err(error),
        };
        bytes.map_err(|error| {
            let reason = match error.kind() {
                io::ErrorKind::NotFound => "there is no such file".to_owned(),
                _ => error.to_string(),
            };
            let message = format!("cannot read `{}`: {reason}", path.display());
            let help = "check the path, which starts at the file that names it";
            self.report(UNREADABLE_FILE.at(named_at, message).help(help))
        })
    }

    pub fn is_folder(&self, path: &Path) -> bool {
        self.inputs.kind(path).is_ok_and(|kind| kind == EntryKind::Folder)
    }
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
