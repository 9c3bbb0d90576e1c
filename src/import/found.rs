//! Recognises each file and folder by its content, and reads it.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use super::{CANNOT_IMPORT, Request, ardana, dhcp, unsupported, zones};
use crate::failure::Failure;
use crate::normalize::ardana::state;
use crate::normalize::format::{Claim, Document, Format, Reader};
use crate::project::{is_lock_file, is_named_project};
use crate::session::Session;
use crate::source::{self, EntryKind, FileId, Span, is_yaml, tidy_path};

#[derive(Default)]
pub struct Found {
    pub model: Option<PathBuf>,
    pub inventories: Vec<PathBuf>,
    pub state: Option<ardana::State>,
    pub dhcp: dhcp::Config,
    pub zones: Vec<zones::ZoneFile>,
}

/// In the order of reading, since a file of an earlier kind can bring in one of a later kind.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    NamedConf,
    Dhcpd,
    Dnsmasq,
    Zone,
    Other,
}

impl Found {
    pub fn read(request: &Request<'_>, session: &mut Session<'_>) -> Result<Found, Failure> {
        let mut found = Found::default();
        let mut files = Vec::new();
        for path in request.paths.iter().map(|path| tidy_path(path)) {
            session.inputs.kind(&path).map_err(|error| Failure::io("open", &path, &error))?;
            let is_named = !session.is_folder(&path);
            let listed = if is_named { vec![path] } else { found.read_folder(&path, session)? };
            for path in listed {
                let text =
                    text_of(&path, session).map_err(|error| Failure::io("read", &path, &error))?;
                files.push((kind_of(&path, &text), is_named, path));
            }
        }
        files.sort_by_key(|(kind, ..)| *kind);
        for (kind, is_named, path) in files {
            let location = Some(session.inputs.locate(&path));
            if session.sources.files().any(|file| file.location == location) {
                continue;
            }
            let file =
                open(&path, None, session).map_err(|error| Failure::io("read", &path, &error))?;
            if (is_named || kind != Kind::Other) && report_damage(file, session) {
                continue;
            }
            match kind {
                Kind::NamedConf => zones::read_named_conf(file, &mut found.zones, session),
                Kind::Dhcpd => dhcp::dhcpd::read(file, &mut found.dhcp, session),
                Kind::Dnsmasq => dhcp::dnsmasq::read(file, &mut found.dhcp, session),
                Kind::Zone => zones::read(file, None, request.origin, &mut found.zones, session),
                Kind::Other => found.read_other(file, is_named, session),
            }
        }
        dhcp::dnsmasq::finish(&mut found.dhcp, session);
        Ok(found)
    }

    /// Returns the files that are to be recognised one by one.
    fn read_folder(
        &mut self,
        folder: &Path,
        session: &mut Session<'_>,
    ) -> Result<Vec<PathBuf>, Failure> {
        let inner = tidy_path(&folder.join(state::FOLDER));
        if let Some(state) = [folder, &inner].into_iter().find(|path| state::is_in(path, session)) {
            if self.state.is_some() {
                return Err(Failure::new("a project has one cloud")
                    .help("import one `persistent_state` folder"));
            }
            self.state = Some(ardana::State::read(state, session));
            return Ok(Vec::new());
        }
        if is_model(folder, session) {
            self.model = Some(folder.to_owned());
            return Ok(Vec::new());
        }
        let mut files = session
            .inputs
            .files_below(folder)
            .map_err(|error| Failure::io("list", folder, &error))?;
        let written: Vec<_> =
            files.iter().filter_map(|path| output_folder_of(path, folder, session)).collect();
        files.retain(|path| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let is_litter =
                name.starts_with(['.', '#']) || name.ends_with('~') || has_ending(&name, LEFT_OVER);
            let is_own = is_named_project(path)
                || is_lock_file(&name)
                || written.iter().any(|out| path.starts_with(out));
            let is_file = session.inputs.kind(path).is_ok_and(|kind| kind == EntryKind::File);
            is_file && !is_litter && !is_own && !is_secret(path)
        });
        files.sort();
        Ok(files.iter().map(|path| tidy_path(path)).collect())
    }

    /// A model or an inventory is not copied. The project names it.
    fn read_other(&mut self, file: FileId, is_named: bool, session: &mut Session<'_>) {
        let path = session.sources.file(file).path.clone();
        let scratch = &mut Session::new(session.inputs);
        let copy = scratch.read_file(&path, Span::NONE, false).ok().filter(|_| !is_secret(&path));
        let document = copy.map(|copy| Document::parse(copy, scratch));
        let start = Span::new(file, 0..0);
        match document
            .filter(|document| document.claim == Claim::Sure)
            .and_then(|document| document.format)
        {
            Some(Format {
                reader: Reader::Pages(_) | Reader::None, inventory: Some(_), ..
            }) => self.inventories.push(path),
            Some(Format { reader: Reader::File(_) | Reader::Template(_), .. })
                if self.model.is_none() =>
            {
                self.model = Some(path)
            }
            _ if is_named => {
                let message = format!("`{}` is no file that rackc can import", path.display());
                let help = "name a zone file, a configuration of BIND, dhcpd or dnsmasq, an inventory, \
                            or Ardana's `persistent_state` folder";
                session.report(CANNOT_IMPORT.at(start, message).help(help));
            }
            _ => unsupported(start, "this file", "rackc does not know its kind", session),
        }
    }
}

/// Returns whether the file has a byte that would make its lines mean something else.
fn report_damage(file: FileId, session: &mut Session<'_>) -> bool {
    let text = &session.sources.file(file).text;
    let (at, message, help) = match (text.find('\0'), text.find('\r')) {
        (Some(at), _) => (at, "this file has a NUL byte", "remove it, or copy the file again"),
        (_, Some(at)) if !text.contains('\n') => {
            (at, "the lines of this file end in CR alone", "save it with Unix or Windows line ends")
        }
        _ => return false,
    };
    session.report(CANNOT_IMPORT.at(Span::new(file, at..at + 1), message).help(help));
    true
}

/// Journals, signed copies and backups, which repeat a file beside them.
const LEFT_OVER: &str = "jnl jbk signed bak old orig rpmnew rpmsave dpkg-dist dpkg-old";

fn has_ending(name: &str, endings: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(_, ending)| endings.split(' ').any(|known| known == ending))
}

/// Ardana's passwords and BIND's keys, which are never opened.
fn is_secret(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with("private_data") || has_ending(&name, "private") || name == "rndc.key"
}

fn output_folder_of(path: &Path, top: &Path, session: &Session<'_>) -> Option<PathBuf> {
    let mut above = path.ancestors().skip(1).take_while(|folder| *folder != top);
    let manifest = crate::output::OUTPUT_MANIFEST;
    above.find(|folder| session.inputs.kind(&folder.join(manifest)).is_ok()).map(Path::to_owned)
}

pub fn is_model(folder: &Path, session: &Session<'_>) -> bool {
    let mut main_files = Format::folder_readers().flat_map(|(_, reader)| reader.main_files(folder));
    main_files.any(|main| session.inputs.kind(&main).is_ok())
}

fn kind_of(path: &Path, text: &str) -> Kind {
    if is_yaml(path) {
        Kind::Other
    } else if zones::is_named_conf(text) {
        Kind::NamedConf
    } else if dhcp::dnsmasq::recognises(text) {
        Kind::Dnsmasq
    } else if zones::recognises(text) {
        Kind::Zone
    } else if dhcp::dhcpd::recognises(text) {
        Kind::Dhcpd
    } else {
        Kind::Other
    }
}

/// These programs read bytes, so a file need not be UTF-8. A stray byte becomes the escape that
/// stands for it in a zone file.
fn text_of(path: &Path, session: &Session<'_>) -> std::io::Result<String> {
    if is_secret(path) {
        return Ok(String::new());
    }
    if session.inputs.kind(path)? != EntryKind::File {
        return Err(std::io::Error::other("it is no regular file"));
    }
    let bytes = session.inputs.read(path)?;
    let decoded = source::decode(&bytes);
    if decoded.first_invalid.is_none() {
        return Ok(decoded.text.to_string());
    }
    Ok(bytes.utf8_chunks().fold(String::new(), |mut text, chunk| {
        text += chunk.valid();
        chunk.invalid().iter().for_each(|byte| _ = write!(text, "\\{byte:03}"));
        text
    }))
}

fn open(
    path: &Path,
    included_at: Option<Span>,
    session: &mut Session<'_>,
) -> std::io::Result<FileId> {
    let (text, location) = (text_of(path, session)?, session.inputs.locate(path));
    Ok(session.sources.add_file(path, Some(location), &text, None, included_at))
}

/// Where a path that a file names can be. The files are usually copies, away from where that
/// path starts, so each ending of it is tried beside the file before the path itself.
pub fn find_named(written: &str, at: Span, session: &Session<'_>) -> Option<PathBuf> {
    let beside = &session.sources.file(at.file).path;
    let endings = std::iter::successors(Some(written.trim_start_matches('/')), |rest| {
        Some(rest.split_once('/')?.1)
    });
    let nearby =
        endings.filter(|ending| !ending.is_empty()).map(|ending| beside.with_file_name(ending));
    nearby.chain([written.into()]).find(|path| session.inputs.kind(path).is_ok())
}

/// Opens the file that the text at `at` brings in, or says that it cannot.
pub fn open_named(written: &str, at: Span, session: &mut Session<'_>) -> Option<FileId> {
    const MOST_FILES: usize = 20_000;
    let path = find_named(written, at, session);
    let location = path.as_ref().map(|path| session.inputs.locate(path));
    let sources = &session.sources;
    let mut including = std::iter::successors(Some(sources.file(at.file)), |file| {
        Some(sources.file(file.included_at?.file))
    });
    let is_endless = including.any(|file| location.is_some() && file.location == location)
        || sources.files().count() > MOST_FILES;
    let file = path
        .filter(|_| !is_endless)
        .and_then(|path| open(&tidy_path(&path), Some(at), session).ok());
    if file.is_none() {
        let (problem, help) = match is_endless {
            true => ("is brought in again and again", "look for files that include each other"),
            false => ("cannot be read", "copy it beside this file"),
        };
        super::unreadable(at, format!("`{written}` {problem}"), help, session);
    }
    file
}
