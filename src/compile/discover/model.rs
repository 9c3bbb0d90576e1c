//! Tells a model's format from its content, and hands it to that front end.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::{OUTPUT_MANIFEST, is_folder, is_named_project, text_of};
use crate::compile::Options;
use crate::decode;
use crate::diagnostic::{Reported, codes};
use crate::load::{self, Node, UNREADABLE_FILE};
use crate::normalize::{Model, ardana, collins, devops, ir_file};
use crate::project::{FilePath, Project};
use crate::resolve;
use crate::session::Session;
use crate::source::{FileId, Span};

codes! {
    /// The file is none of the things that rackc compiles: a project file, a devops template,
    /// a Collins reply or an IR file. An Ardana model is named by its folder.
    UNKNOWN_MODEL: Error = "unknown-model" => Project("
        model: notes.yaml
        #> notes.yaml
        todo: [order cables]
    ");
}

pub struct Document {
    pub file: FileId,
    /// An IR file needs no tree.
    pub root: Option<Node>,
}

impl Document {
    pub fn parse(file: FileId, session: &mut Session<'_>) -> Document {
        let is_ir = ir_file::starts_like_one(&session.sources.file(file).text);
        Document { file, root: (!is_ir).then(|| resolve::documents(session, file)) }
    }
}

pub struct Reader<'a, 'i> {
    pub options: &'a Options,
    pub project: &'a Project,
    pub project_file: Option<&'a Path>,
    /// What `--set` says.
    pub overrides: &'a Node,
    pub session: &'a mut Session<'i>,
}

impl Reader<'_, '_> {
    pub fn project_model(&mut self, start: Span) -> Result<Model, Reported> {
        let paths = self.project.model.as_ref().and_then(|paths| paths.split_first());
        let Some((named, further)) = paths else { return self.site_model(start) };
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
            let path = page.resolve(&self.session.sources);
            let file = load::read_file(self.session, &path, page.0.span, false)?;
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

    pub fn legacy_model(&mut self) -> Result<Model, Reported> {
        let root = devops::legacy::template(self.session);
        devops::read(&root, self.session).map(|model| Model::Devops(model.into()))
    }

    pub fn file_model(&mut self, document: &Document) -> Result<Model, Reported> {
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
        } else if session.sources.file(document.file).path.extension().is_some_and(|it| it == "csv")
        {
            ("a spreadsheet is no model by itself", "name it under `inventory` in `rackc.yaml`")
        } else if ardana::recognises(root) {
            ("this is one file of an Ardana model", "name the folder that holds `cloudConfig.yml`")
        } else {
            let help = "a devops template has `template` or `env_name`, \
                        and a project has `model` or `nodes`";
            ("this file is in no format that rackc knows", help)
        };
        Err(session.report(UNKNOWN_MODEL.at(at, message).help(help)))
    }

    pub fn ardana(&mut self, folder: &Path, named_at: Span) -> Result<Model, Reported> {
        let (options, project) = (self.options, self.project);
        let own = |path: &FilePath| path.resolve(&self.session.sources);
        let services = options.services.clone().or(project.services.as_ref().map(own));
        let mut foreign: Vec<PathBuf> = project.other_inputs().map(own).collect();
        foreign.extend(
            options.virt_config.iter().chain(&options.output_dir).chain(&services).cloned(),
        );
        foreign.extend(self.project_file.map(Path::to_owned));

        let paths = self.list(folder, &foreign, named_at)?;
        let definitions =
            services.map_or(Ok(Vec::new()), |folder| self.list(&folder, &[], named_at))?;
        let file =
            options.virt_config.as_ref().map(|path| resolve::file(self.session, path, named_at));
        // `--set` is already part of the project, but must beat `--virt-config` too.
        let set = self.overrides.get("virt").cloned();
        let layers = [project.virt.as_ref().map(|it| it.0.clone()), file, set];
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
        // The folder may itself be the output folder, and then only its manifest tells them apart.
        let manifest = text_of(&folder.join(OUTPUT_MANIFEST), inputs).unwrap_or_default();
        let written: FxHashSet<PathBuf> = manifest.lines().map(|line| folder.join(line)).collect();
        let mut seen = FxHashSet::default();
        paths.retain(|path| {
            let mut above = path.ancestors().skip(1).take_while(|it| *it != folder);
            let is_output = written.contains(path)
                || above.any(|it| inputs.kind(&it.join(OUTPUT_MANIFEST)).is_ok());
            let location = inputs.locate(path);
            !is_output
                && !is_named_project(path)
                && !foreign.iter().any(|it| location.starts_with(it))
                && seen.insert(location)
        });
        Ok(paths)
    }
}
