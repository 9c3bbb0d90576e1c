//! Finds the project file and the model, and tells the model's format from its content.

use std::path::{Path, PathBuf};

use super::{Failure, Options, settings};
use crate::decode::{self, Decode};
use crate::diagnostic::{Reported, codes};
use crate::load::{self, Node, UNREADABLE_FILE};
use crate::normalize::{Model, ardana, collins, devops, ir_file};
use crate::project::{FILE_NAMES, FilePath, LOCK_FILE_NAME, Project};
use crate::resolve;
use crate::session::Session;
use crate::source::{EntryKind, FileId, Span, tidy_path};

codes! {
    /// The file is none of the things that rackc compiles: a project file, a devops template,
    /// a Collins reply or an IR file. An Ardana model is named by its folder.
    UNKNOWN_MODEL: Error = "unknown-model" => Project("
        model: notes.yaml
        #> notes.yaml
        todo: [order cables]
    ");
}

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

pub fn read(options: &Options, session: &mut Session<'_>) -> Result<Found, Failure> {
    let path = entry_point(options, session)?;
    prepare(options, path.as_deref(), session)?;
    let overrides = settings::tree(&options.settings, session)?;
    let command_line = Span::new(session.sources.add_text("command line", ""), 0..0);
    let file = path
        .as_deref()
        .filter(|path| !is_folder(path, session))
        .map(|path| load::read_file(session, path, command_line, false));
    let document = file.and_then(Result::ok).map(|file| Document::parse(file, session));
    let start = document.as_ref().map_or(command_line, |it| Span::new(it.file, 0..0));

    let is_named_project = path
        .as_deref()
        .and_then(Path::file_name)
        .is_some_and(|name| FILE_NAMES.iter().any(|it| name == *it));
    let project_root = document
        .as_ref()
        .and_then(|it| it.root.as_ref())
        .filter(|root| is_named_project || is_project(root));
    let root = project_root.map_or(overrides.clone(), |root| {
        if root.is_invalid() { root.clone() } else { root.overlaid(&overrides) }
    });
    let decoded = decode::document::<Project>(&root, session);
    let is_readable = decoded.is_ok();
    let project = decoded
        .ok()
        .or_else(Project::absent)
        .ok_or_else(|| Failure::new("the project's defaults are incomplete"))?;
    let own_dirs: Vec<_> =
        project.include_dirs.iter().map(|dir| dir.resolve(&session.sources)).collect();
    session.resolve.include_dirs.extend(own_dirs);

    let lock_path = path
        .as_deref()
        .filter(|_| project_root.is_some())
        .map(|path| path.with_file_name(LOCK_FILE_NAME));
    let mut reader = Reader {
        options,
        project: &project,
        own_files: path.iter().chain(&lock_path).cloned().collect(),
        session,
    };
    let model = match (&path, &document) {
        _ if !is_readable || matches!(file, Some(Err(_))) => Err(Reported),
        _ if project_root.is_some() => reader.project_model(start),
        (_, Some(document)) => reader.file_model(document),
        (Some(folder), None) => reader.ardana(folder, command_line),
        (None, None) => {
            let root = devops::legacy::template(reader.session);
            devops::read(&root, reader.session).map(|model| Model::Devops(model.into()))
        }
    };
    if let Ok(Model::Collins(assets)) = &model {
        assets.check_complete(session);
    }
    let start = match &model {
        Ok(Model::Ardana(model)) if document.is_none() => {
            model.sections.cloud.first().map_or(start, |it| it.name.span)
        }
        _ => start,
    };
    Ok(Found { model: model.ok(), project, lock_path, start })
}

fn is_folder(path: &Path, session: &Session<'_>) -> bool {
    session.inputs.kind(path).is_ok_and(|kind| kind == EntryKind::Folder)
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
        let is_plain = session.inputs.kind(file).is_ok_and(|kind| kind == EntryKind::File);
        is_near
            && is_plain
            && session
                .inputs
                .read(file)
                .is_ok_and(|bytes| crate::source::decode(bytes).text.contains("product:"))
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

fn prepare(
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

fn is_project(root: &Node) -> bool {
    Project::recognises(root)
        && !devops::recognises(root)
        && !ir_file::recognises(root)
        && !collins::recognises(root)
        && root.get("product").is_none()
}

struct Document {
    file: FileId,
    /// An IR file needs no tree.
    root: Option<Node>,
}

impl Document {
    fn parse(file: FileId, session: &mut Session<'_>) -> Document {
        let is_ir = ir_file::starts_like_one(&session.sources.file(file).text);
        Document { file, root: (!is_ir).then(|| resolve::documents(session, file)) }
    }
}

struct Reader<'a, 's, 'i> {
    options: &'a Options,
    project: &'a Project,
    /// The project file and its lock file.
    own_files: Vec<PathBuf>,
    session: &'s mut Session<'i>,
}

impl Reader<'_, '_, '_> {
    fn project_model(&mut self, start: Span) -> Result<Model, Reported> {
        let (named, further) =
            match self.project.model.as_ref().and_then(|paths| paths.split_first()) {
                Some(paths) => paths,
                None => return self.site_model(start),
            };
        let path = named.resolve(&self.session.sources);
        let mut model = if is_folder(&path, self.session) {
            self.ardana(&path, named.0.span)?
        } else {
            let file = load::read_file(self.session, &path, named.0.span, false)?;
            let document = Document::parse(file, self.session);
            self.file_model(&document)?
        };
        for page in further {
            let Model::Collins(assets) = &mut model else {
                let diagnostic =
                    UNKNOWN_MODEL.at(page.0.span, "only Collins pages can be several files");
                return Err(self.session.report(diagnostic.help("name one model")));
            };
            let file = load::read_file(
                self.session,
                &page.resolve(&self.session.sources),
                page.0.span,
                false,
            )?;
            let root = resolve::documents(self.session, file);
            assets.add(decode::Value::root(&root), self.session);
        }
        Ok(model)
    }

    /// A project that neither names a model nor describes anything has lost its `model` line.
    fn site_model(&mut self, start: Span) -> Result<Model, Reported> {
        let project = self.project;
        let is_empty =
            project.nodes.is_empty() && project.networks.is_empty() && project.inventory.is_none();
        if is_empty
            && !self.session.diagnostics.has_errors()
            && !self.session.diagnostics.model_is_partial()
        {
            let diagnostic =
                UNKNOWN_MODEL.at(start, "the project has neither a `model` nor any `nodes`");
            return Err(self.session.report(
                diagnostic.help("add one; for an Ardana model in this folder, write `model: .`"),
            ));
        }
        Ok(Model::Site(start))
    }

    fn file_model(&mut self, document: &Document) -> Result<Model, Reported> {
        let session = &mut *self.session;
        let Some(root) = document.root.as_ref().filter(|root| !ir_file::recognises(root)) else {
            return ir_file::read(document.file, session).map(|site| Model::Ir(site.into()));
        };
        if root.is_invalid() {
            return Err(Reported);
        }
        if devops::recognises(root) {
            return devops::read(root, session).map(|model| Model::Devops(model.into()));
        }
        if collins::recognises(root) {
            let mut assets = collins::Assets::default();
            assets.add(decode::Value::root(root), session);
            return Ok(Model::Collins(assets.into()));
        }
        let at = Span::new(document.file, 0..0);
        let (message, help) = if root.is_null() {
            ("the file is empty", "start a model with `rackc init`")
        } else if ardana::recognises(root) {
            ("this is one file of an Ardana model", "name the folder that holds `cloudConfig.yml`")
        } else {
            (
                "this file is in no format that rackc knows",
                "a devops template has `template` or `env_name`, and a project has `model` or `nodes`",
            )
        };
        Err(session.report(UNKNOWN_MODEL.at(at, message).help(help)))
    }

    fn ardana(&mut self, folder: &Path, named_at: Span) -> Result<Model, Reported> {
        let (options, project) = (self.options, self.project);
        let own = |path: &FilePath| path.resolve(&self.session.sources);
        let services = options.services.clone().or(project.services.as_ref().map(own));
        let mut foreign: Vec<PathBuf> = project.other_inputs().map(own).collect();
        foreign.extend(
            options.virt_config.iter().chain(&options.output_dir).chain(&services).cloned(),
        );
        foreign.extend(self.own_files.iter().filter(|path| *path != folder).cloned());

        let paths = self.list(folder, &foreign, named_at)?;
        let definitions =
            services.map_or(Ok(Vec::new()), |folder| self.list(&folder, &[], named_at))?;
        // `--set` is already part of the project, but must beat `--virt-config` too.
        let set = settings::tree(&options.settings, self.session).ok();
        let file =
            options.virt_config.as_ref().map(|path| resolve::file(self.session, path, named_at));
        let layers = [
            project.virt.as_ref().map(|it| it.0.clone()),
            file,
            set.and_then(|it| it.get("virt").cloned()),
        ];
        let layers: Vec<Node> = layers.into_iter().flatten().collect();
        ardana::read(folder, &paths, &definitions, &layers, named_at, self.session)
            .map(|model| Model::Ardana(model.into()))
    }

    /// The model files below `folder`, except those in `foreign` and in any output folder.
    fn list(
        &mut self,
        folder: &Path,
        foreign: &[PathBuf],
        named_at: Span,
    ) -> Result<Vec<PathBuf>, Reported> {
        let inputs = self.session.inputs;
        let mut paths =
            load::model_files(inputs, folder, &ardana::EXTENSIONS).map_err(|error| {
                let message = format!("cannot list `{}`: {error}", folder.display());
                self.session.report(
                    UNREADABLE_FILE
                        .at(named_at, message)
                        .help("check the folder, and any links in it"),
                )
            })?;
        let root = inputs.locate(folder);
        let foreign: Vec<_> = foreign
            .iter()
            .map(|path| inputs.locate(path))
            .filter(|path| !root.starts_with(path))
            .collect();
        let mut seen = rustc_hash::FxHashSet::default();
        paths.retain(|path| {
            let mut above = path.ancestors().skip(1).take_while(|it| *it != folder);
            let is_output = above.any(|it| inputs.kind(&it.join(OUTPUT_MANIFEST)).is_ok());
            let is_project =
                path.file_name().is_some_and(|name| FILE_NAMES.iter().any(|it| name == *it));
            let location = inputs.locate(path);
            !is_output
                && !is_project
                && !foreign.iter().any(|it| location.starts_with(it))
                && seen.insert(location)
        });
        Ok(paths)
    }
}
