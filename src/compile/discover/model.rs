//! Hands a model to the format that claims it.

use std::path::Path;

use crate::decode::FilePath;
use crate::diagnostic::{Diagnostic, Reported};
use crate::normalize::format::{Document, FolderReader, Format, Reader, Surroundings};
use crate::normalize::site::OwnModel;
use crate::normalize::{Model, UNKNOWN_MODEL, devops};
use crate::project::Project;
use crate::session::Session;
use crate::source::Span;

/// A model with its format. The project file as a model has none.
pub type Read = Result<(Box<dyn Model>, Option<&'static Format>), Reported>;

pub fn of_project(
    project: &Project,
    start: Span,
    around: Surroundings<'_>,
    session: &mut Session<'_>,
) -> Read {
    let paths = project.model.as_ref().and_then(|paths| paths.split_first());
    let Some((named, further)) = paths else { return own_model(project, start, session) };
    let path = named.resolve(&session.sources);
    let first = if session.is_folder(&path) { None } else { Some(document(named, session)?) };
    let format = first.as_ref().and_then(|first| first.format);
    if let Some(format @ Format { reader: Reader::Pages(read), .. }) = format {
        let mut pages = Vec::from_iter(first);
        for page in further {
            pages.push(document(page, session)?);
        }
        return Ok((read(&pages, session)?, Some(format)));
    }
    let model = match first {
        Some(first) => of_file(&first, project, session)?,
        None => of_folder(&path, &Surroundings { named_at: named.0.span, ..around }, session)?,
    };
    let Some(page) = further.first() else { return Ok(model) };
    let title = model.1.map_or("this model", |format| format.title);
    let diagnostic = UNKNOWN_MODEL.at(page.0.span, format!("{title} cannot be several files"));
    Err(session.report(diagnostic.help("name one model")))
}

fn document(named: &FilePath, session: &mut Session<'_>) -> Result<Document, Reported> {
    let file = session.read_file(&named.resolve(&session.sources), named.0.span, false)?;
    Ok(Document::parse(file, session))
}

/// A project that neither names a model nor describes anything has lost its `model` line.
fn own_model(project: &Project, start: Span, session: &mut Session<'_>) -> Read {
    let is_empty = project.nodes.is_empty()
        && project.networks.is_empty()
        && project.inventory.is_none()
        && project.dns.zones.is_empty()
        && project.dns.records.is_empty();
    if is_empty && !session.diagnostics.has_errors() && !session.diagnostics.model_is_partial() {
        let diagnostic =
            UNKNOWN_MODEL.at(start, "the project has neither a `model` nor any `nodes`");
        let help = "add one; for an Ardana model in this folder, write `model: .`";
        return Err(session.report(diagnostic.help(help)));
    }
    Ok((Box::new(OwnModel(start)), None))
}

pub fn of_legacy_variables(session: &mut Session<'_>) -> Read {
    let root = devops::legacy::template(session);
    Ok((Box::new(devops::read(&root, session)?), Some(&devops::FORMAT)))
}

pub fn of_file(document: &Document, project: &Project, session: &mut Session<'_>) -> Read {
    let model = match document.format.map(|format| &format.reader) {
        _ if document.root.is_invalid() => Err(Reported),
        Some(Reader::File(read)) => read(document, session),
        Some(Reader::Template(read)) => read(document, project, session),
        Some(Reader::Pages(read)) => read(std::slice::from_ref(document), session),
        _ => Err(session.report(no_model(document))),
    };
    Ok((model?, document.format))
}

fn no_model(document: &Document) -> Diagnostic {
    let (message, help) = match document.format {
        Some(Format { title, reader: Reader::Folder(reader), .. }) => {
            let main = reader.main_files(Path::new("")).next().unwrap_or_default();
            let help = format!("name the folder that holds `{}`", main.display());
            (format!("this is one file of {title}"), help)
        }
        Some(Format { title, .. }) => {
            let help = "name it under `inventory` in `rackc.yaml`";
            (format!("{title} is no model by itself"), help.into())
        }
        None if document.root.is_null() => {
            ("the file is empty".into(), "start a model with `rackc init`".into())
        }
        None => {
            let help = "a devops template has `template` or `env_name`, \
                        and a project has `model` or `nodes`";
            ("this file is in no format that rackc knows".into(), help.into())
        }
    };
    UNKNOWN_MODEL.at(document.start(), message).help(help)
}

/// A folder that no format claims goes to the first, whose errors say what it lacks.
pub fn of_folder(folder: &Path, around: &Surroundings<'_>, session: &mut Session<'_>) -> Read {
    let has_main_file =
        |reader: &FolderReader| reader.main_files(folder).any(|main| !session.is_missing(&main));
    let claiming = Format::folder_readers().find(|(_, reader)| has_main_file(reader));
    let (format, reader) = claiming.or(Format::folder_readers().next()).ok_or(Reported)?;
    Ok(((reader.read)(folder, around, session)?, Some(format)))
}
