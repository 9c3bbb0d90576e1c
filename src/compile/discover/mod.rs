//! Finds the project file and the model.

mod model;

use std::path::{Path, PathBuf};

use super::{Failure, Options, settings};
use crate::check::NO_EFFECT;
use crate::decode::{self, Decode};
use crate::diagnostic::{Reported, Severity};
use crate::load::{self, Node};
use crate::normalize::{Model, ardana, collins, devops, ir_file};
use crate::project::{FILE_NAMES, LOCK_FILE_NAME, Project};
use crate::session::Session;
use crate::source::{self, EntryKind, FileId, Inputs, Span, tidy_path};
use model::{Document, Reader};

/// The file that lists what rackc wrote, and so marks an output folder.
pub const OUTPUT_MANIFEST: &str = ".rackc-files";

pub struct Found {
    /// The project file with `--set` laid over it, or the defaults.
    pub project: Project,
    pub model: Option<Model>,
    /// Only a project file has a lock file.
    pub lock_path: Option<PathBuf>,
    /// Where a diagnostic that has no place of its own is put.
    pub start: Span,
}

/// What the entry point turned out to be.
enum Entry<'p> {
    LegacyVariables,
    ArdanaFolder(&'p Path),
    Project { path: &'p Path, file: FileId, root: Node },
    Model(Document),
    Unreadable,
}

impl<'p> Entry<'p> {
    fn open(path: Option<&'p Path>, named_at: Span, session: &mut Session<'_>) -> Self {
        let Some(path) = path else { return Entry::LegacyVariables };
        if is_folder(path, session) {
            return Entry::ArdanaFolder(path);
        }
        let Ok(file) = load::read_file(session, path, named_at, false) else {
            return Entry::Unreadable;
        };
        match Document::parse(file, session) {
            Document { root: Some(root), .. } if is_named_project(path) || is_project(&root) => {
                Entry::Project { path, file, root }
            }
            document => Entry::Model(document),
        }
    }
}

pub fn read(options: &Options, session: &mut Session<'_>) -> Result<Found, Failure> {
    let path = entry_point(options, session)?;
    configure(options, path.as_deref(), session)?;
    let overrides = settings::tree(&options.settings, session)?;
    let command_line = Span::new(session.sources.add_text("command line", ""), 0..0);
    let entry = Entry::open(path.as_deref(), command_line, session);

    let (project_file, root) = match &entry {
        Entry::Project { path, root, .. } if root.is_invalid() => (Some(*path), root.clone()),
        Entry::Project { path, root, .. } => (Some(*path), root.overlaid(&overrides)),
        _ => (None, overrides.clone()),
    };
    let decoded = decode::document::<Project>(&root, session);
    let is_readable = decoded.is_ok();
    let project = decoded
        .ok()
        .or_else(Project::absent)
        .ok_or_else(|| Failure::new("the project's defaults are incomplete"))?;
    let own_dirs = project.include_dirs.iter().map(|dir| dir.resolve(&session.sources));
    session.resolve.include_dirs.extend(own_dirs);

    let mut reader =
        Reader { options, project: &project, project_file, overrides: &overrides, session };
    let model = match &entry {
        _ if !is_readable => Err(Reported),
        Entry::LegacyVariables => reader.legacy_model(),
        Entry::ArdanaFolder(folder) => reader.ardana(folder, command_line),
        Entry::Project { file, .. } => reader.project_model(Span::new(*file, 0..0)),
        Entry::Model(document) => {
            note_ignored_project(document.file, reader.session);
            reader.file_model(document)
        }
        Entry::Unreadable => Err(Reported),
    };
    if let Ok(Model::Collins(assets)) = &model {
        assets.check_complete(session);
    }
    let start = match (entry, &model) {
        (Entry::Project { file, .. } | Entry::Model(Document { file, .. }), _) => {
            Span::new(file, 0..0)
        }
        (_, Ok(Model::Ardana(model))) => {
            model.sections.cloud.first().map_or(command_line, |it| it.name.span)
        }
        _ => command_line,
    };
    let lock_path = project_file.map(|path| path.with_file_name(LOCK_FILE_NAME));
    Ok(Found { model: model.ok(), project, lock_path, start })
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
    let mut permitted = beside.filter(|it| session.resolve.permits(&session.inputs.locate(it)));
    if let Some(project) = permitted.find(names_model) {
        let project = project.display();
        let message = format!("`{project}` and its lock file are not used for this run");
        let diagnostic = NO_EFFECT.at(Span::new(model, 0..0), message).severity(Severity::Note);
        session.report(diagnostic.help(format!("to use them, name `{project}` instead")));
    }
}

fn is_folder(path: &Path, session: &Session<'_>) -> bool {
    session.inputs.kind(path).is_ok_and(|kind| kind == EntryKind::Folder)
}

/// The text of a regular file, for a look that reports nothing.
fn text_of(path: &Path, inputs: &dyn Inputs) -> Option<String> {
    inputs.kind(path).ok().filter(|kind| *kind == EntryKind::File)?;
    Some(source::decode(inputs.read(path).ok()?).text)
}

/// The project file, model file or Ardana folder to start from. The legacy variables need none.
fn entry_point(options: &Options, session: &Session<'_>) -> Result<Option<PathBuf>, Failure> {
    let named = match options.legacy_env {
        true => session
            .inputs
            .variable(devops::legacy::TEMPLATE_VARIABLE)
            .filter(|it| !it.is_empty())
            .map(PathBuf::from),
        false => Some(options.model.clone()),
    };
    let Some(path) = named.map(|path| tidy_path(&path)) else { return Ok(None) };
    match session.inputs.kind(&path).map_err(|error| Failure::io("open", &path, &error))? {
        EntryKind::Folder => {}
        _ if path.file_stem().is_some_and(|stem| stem == "cloudConfig") => {
            return Ok(path.parent().map(tidy_path));
        }
        _ => return Ok(Some(path)),
    }
    let exists = |name: &&str| session.inputs.kind(&path.join(name)).is_ok();
    if let Some(name) = FILE_NAMES.into_iter().find(exists) {
        return Ok(Some(tidy_path(&path.join(name))));
    }
    let files = load::model_files(session.inputs, &path, &ardana::EXTENSIONS)
        .map_err(|error| Failure::io("list", &path, &error))?;
    let is_ardana = |file: &PathBuf| {
        let is_near = file.components().count() <= path.components().count() + 3;
        is_near && text_of(file, session.inputs).is_some_and(|text| text.contains("product:"))
    };
    if ["cloudConfig.yml", "cloudConfig.yaml", "cloudConfig.json"].iter().any(exists)
        || files.iter().any(is_ardana)
    {
        return Ok(Some(path));
    }
    let failure = Failure::new(format!(
        "`{}` holds neither `rackc.yaml` nor an Ardana model",
        path.display()
    ));
    Err(failure.help("name a model, or start one with `rackc init`"))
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
    session.resolve.include_dirs.clone_from(&options.include_dirs);
    session.resolve.tolerates_unset_variables = options.in_editor;
    if options.confine {
        let folder = path.map(|path| {
            if is_folder(path, session) {
                path.to_owned()
            } else {
                tidy_path(path.parent().unwrap_or(path))
            }
        });
        session.resolve.confined_to =
            Some(folder.iter().chain(named()).map(|it| session.inputs.locate(it)).collect());
    }
    Ok(())
}

fn is_named_project(path: &Path) -> bool {
    FILE_NAMES.iter().any(|name| path.ends_with(name))
}

fn is_project(root: &Node) -> bool {
    Project::recognises(root)
        && !devops::recognises(root)
        && !ir_file::recognises(root)
        && !collins::recognises(root)
        && root.get("product").is_none()
}
