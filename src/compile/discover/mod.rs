//! Finds the project file, its targets and the model.

mod model;
mod variant;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Options, settings};
use crate::decode::{Decode, FilePath, Record, Value};
use crate::diagnostic::{NO_EFFECT, Reported, Severity, cause};
use crate::emit::{Settings, Targets};
use crate::failure::Failure;
use crate::load::Node;
use crate::normalize::format::{Claim, Document, FolderReader, Format, Surroundings};
use crate::normalize::{Model, devops, plugins};
use crate::project::{FILE_NAMES, Project, is_named_project};
use crate::schema;
use crate::session::{Session, model_files};
use crate::source::{FileId, Span, is_yaml, text_of, tidy_path};

pub struct Found {
    /// The project file with `--set` laid over it, or the defaults.
    pub project: Project,
    /// The project file's location and the keys that it may have, if it could be read.
    pub project_file: Option<(PathBuf, Arc<Record>)>,
    pub targets: Targets,
    pub settings: Settings,
    pub model: Option<Box<dyn Model>>,
    pub format: Option<&'static Format>,
    /// Only a project file has a lock file.
    pub project_path: Option<PathBuf>,
    /// Where a diagnostic that has no place of its own is put.
    pub start: Span,
}

/// What the entry point turned out to be.
enum Entry<'p> {
    LegacyVariables,
    Folder(&'p Path),
    Project(&'p Path, Document),
    Model(Document),
    Unreadable,
}

impl<'p> Entry<'p> {
    fn open(path: Option<&'p Path>, named_at: Span, session: &mut Session<'_>) -> Self {
        let Some(path) = path else { return Entry::LegacyVariables };
        if session.is_folder(path) {
            return Entry::Folder(path);
        }
        let Ok(file) = session.read_file(path, named_at, false) else { return Entry::Unreadable };
        let document = Document::parse(file, session);
        let record = schema::project_record(None);
        let has = |key: &str| document.root.get(key).is_some();
        let known = record.fields.iter().filter(|field| has(&field.key)).count();
        // Much JSON that is none of rackc's has a `name`.
        let is_foreign = path.extension().is_some_and(|extension| extension == "json")
            && 2 * known <= document.root.entries().len()
            && !["model", "nodes", "inventory", "extends"].into_iter().any(has);
        let has_project_key = known > 0 && !is_foreign;
        if is_named_project(path) || (has_project_key && document.claim < Claim::Sure) {
            Entry::Project(path, document)
        } else {
            Entry::Model(document)
        }
    }
}

pub fn read(options: &Options, session: &mut Session<'_>) -> Result<Found, Failure> {
    let path = entry_point(options, session)?;
    configure(options, path.as_deref(), session)?;
    let overrides = settings::tree(&options.settings, session)?;
    let command_line = Span::new(session.sources.add_text("command line", ""), 0..0);
    let entry = Entry::open(path.as_deref(), command_line, session);

    let (project_path, root) = match &entry {
        Entry::Project(path, document) => match variant::whole(document, session) {
            root if root.is_invalid() => (Some(*path), root),
            root => (Some(*path), root.overlaid(&overrides)),
        },
        _ => (None, overrides.clone()),
    };
    let decoded = read_project(&root, session);
    let is_readable = decoded.is_ok();
    let project = decoded
        .ok()
        .or_else(Project::absent)
        .ok_or_else(|| Failure::new("the project's defaults are incomplete"))?;
    let own_dirs = project.include_dirs.iter().map(|dir| dir.resolve(&session.sources));
    session.access.include_dirs.extend(own_dirs);
    let targets = Targets::load(&project, session);
    let settings = targets.read_settings(Value::root(&root), session);

    let named = project.other_inputs().chain(settings.other_sites());
    let named = named.map(|path: &FilePath| path.resolve(&session.sources));
    let around = Surroundings {
        named_at: command_line,
        project: &root,
        overrides: &overrides,
        virt_config: options.virt_config.as_deref(),
        services: options.services.as_deref(),
        foreign: named
            .chain(options.output_dir.clone())
            .chain(project_path.map(Path::to_owned))
            .collect(),
    };
    let read = match &entry {
        _ if !is_readable => Err(Reported),
        Entry::LegacyVariables => model::of_legacy_variables(session),
        Entry::Folder(folder) => model::of_folder(folder, &around, session),
        Entry::Project(_, document) => {
            model::of_project(&project, document.start(), around, session)
        }
        Entry::Model(document) => {
            note_ignored_project(document.file, session);
            model::of_file(document, &project, session)
        }
        Entry::Unreadable => Err(Reported),
    };
    let (model, format) = read.ok().unzip();
    let start = match &entry {
        Entry::Project(_, document) | Entry::Model(document) => document.start(),
        _ => model.as_ref().and_then(|model| model.start()).unwrap_or(command_line),
    };
    let describe = |path| (session.inputs.locate(path), schema::project_record(Some(&targets)));
    Ok(Found {
        project_file: project_path.filter(|_| is_readable && options.in_editor).map(describe),
        project_path: project_path.map(Path::to_owned),
        format: format.flatten(),
        project,
        targets,
        settings,
        model,
        start,
    })
}

/// Whether the folder holds another project file. One that this project includes is none.
pub fn has_neighbouring_project(project: &Path, session: &Session<'_>) -> bool {
    let folder = tidy_path(project.parent().unwrap_or(project));
    let is_read = |path: &Path| {
        let location = Some(session.inputs.locate(path));
        session.sources.files().any(|file| file.location == location)
    };
    let files = session.inputs.files_in(&folder).unwrap_or_default();
    files.iter().filter(|path| is_yaml(path) && !is_read(path)).any(|path| {
        let scratch =
            &mut Session { access: session.access.clone(), ..Session::new(session.inputs) };
        match Entry::open(Some(path), Span::NONE, scratch) {
            // A variant never uses the folder's lock file.
            Entry::Project(_, document) => !variant::is_variant(&document.root),
            // A project with a syntax error must not lose its addresses for that.
            Entry::Model(document) => document.root.is_invalid(),
            _ => false,
        }
    })
}

fn read_project(root: &Node, session: &mut Session<'_>) -> Result<Project, Reported> {
    match root.is_null() {
        true => Project::absent().ok_or(Reported),
        false => Project::decode_within(&schema::project_record(None), Value::root(root), session),
    }
}

/// A model that is named directly compiles alone, which its project's owner may not expect.
fn note_ignored_project(model: FileId, session: &mut Session<'_>) {
    let path = session.sources.file(model).path.clone();
    let own_name = path.file_name().unwrap_or_default().to_string_lossy();
    let names_model = |project: &PathBuf| {
        let text = text_of(project, session.inputs).unwrap_or_default();
        let mut named = text.lines().filter_map(|line| line.strip_prefix("model:"));
        named.any(|value| value.split([' ', '"', '\'', '[', ']', ',']).any(|it| it == own_name))
    };
    let beside = FILE_NAMES.into_iter().map(|name| path.with_file_name(name));
    let mut permitted = beside.filter(|it| session.access.permits(&session.inputs.locate(it)));
    if let Some(project) = permitted.find(names_model) {
        let project = project.display();
        let message = format!("`{project}` and its lock file are not used for this run");
        let diagnostic = cause!(NO_EFFECT, "ignored-project")
            .at(Span::new(model, 0..0), message)
            .severity(Severity::Note);
        session.report(diagnostic.help(format!("to use them, name `{project}` instead")));
    }
}

/// The project file, model file or model folder to start from. The legacy variables need none.
fn entry_point(options: &Options, session: &Session<'_>) -> Result<Option<PathBuf>, Failure> {
    let named = match options.legacy_env {
        true => session
            .inputs
            .variable(devops::legacy::TEMPLATE_VARIABLE)
            .filter(|path| !path.is_empty())
            .map(PathBuf::from),
        false => Some(options.model.clone()),
    };
    let Some(path) = named.map(|path| tidy_path(&path)) else { return Ok(None) };
    session.inputs.kind(&path).map_err(|error| Failure::io("open", &path, &error))?;
    if !session.is_folder(&path) {
        if plugins::is_archive(&path) {
            let message = format!("`{}` is an archive, not a model", path.display());
            return Err(Failure::new(message)
                .help("for a plugin, run `rackc plugin check`, or name it under `plugins`"));
        }
        let stem = path.file_stem().unwrap_or_default();
        let is_main = Format::folder_readers().any(|(_, reader)| stem == reader.main_file);
        return Ok(if is_main { path.parent().map(tidy_path) } else { Some(path) });
    }
    let mut projects = FILE_NAMES.into_iter().map(|name| tidy_path(&path.join(name)));
    if let Some(project) = projects.find(|project| session.inputs.kind(project).is_ok()) {
        return Ok(Some(project));
    }
    for (_, reader) in Format::folder_readers() {
        if holds_model(&path, reader, session)? {
            return Ok(Some(path));
        }
    }
    let titles: Vec<_> = Format::folder_readers().map(|(format, _)| format.title).collect();
    let message =
        format!("`{}` holds neither `rackc.yaml` nor {}", path.display(), titles.join(" nor "));
    Err(Failure::new(message).help("name a model, or start one with `rackc init`"))
}

fn holds_model(
    folder: &Path,
    reader: &FolderReader,
    session: &Session<'_>,
) -> Result<bool, Failure> {
    const DEEPEST_FILE: usize = 3;
    let files = model_files(session.inputs, folder, reader.extensions)
        .map_err(|error| Failure::io("list", folder, &error))?;
    let is_marked = |file: &PathBuf| {
        let is_near = file.components().count() <= folder.components().count() + DEEPEST_FILE;
        is_near && text_of(file, session.inputs).is_some_and(|text| text.contains(reader.marker))
    };
    Ok(reader.main_files(folder).any(|main| session.inputs.kind(&main).is_ok())
        || files.iter().any(is_marked))
}

/// Tells the resolver where it may read, and what an unset variable means.
fn configure(
    options: &Options,
    path: Option<&Path>,
    session: &mut Session<'_>,
) -> Result<(), Failure> {
    let named = || options.include_dirs.iter().chain(&options.virt_config).chain(&options.services);
    for path in named() {
        session.inputs.kind(path).map_err(|error| Failure::io("open", path, &error))?;
    }
    session.access.include_dirs.clone_from(&options.include_dirs);
    session.access.tolerates_unset_variables = options.in_editor;
    if options.confine {
        let folder = path.map(|path| {
            if session.is_folder(path) {
                path.to_owned()
            } else {
                tidy_path(path.parent().unwrap_or(path))
            }
        });
        session.access.confined_to =
            Some(folder.iter().chain(named()).map(|it| session.inputs.locate(it)).collect());
    }
    Ok(())
}
