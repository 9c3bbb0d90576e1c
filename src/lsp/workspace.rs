//! The open files, and the models that they belong to.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use gen_lsp_types::Uri;

use super::discover::Search;
use super::formats::{self, kind_of, shape_of};
use super::model::{Job, Model};
use super::overlay::Overlay;
use super::syntax::{Outline, View};
use super::text;
use crate::compile::Options;
use crate::decode::Shape;
use crate::diagnostic::render::lsp::file_uri;
use crate::disk::DiskInputs;
use crate::failure::Failure;
use crate::normalize::format::Part;
use crate::schema;
use crate::source::{Inputs, SourceFile};

pub struct Document {
    /// As the editor spells it, which may be through a link.
    pub uri: Uri,
    pub version: i32,
    pub file: SourceFile,
    /// The root of the model that the file belongs to.
    owner: Option<PathBuf>,
    /// The last known shape of an included file, for while its includer does not parse.
    included_as: Option<Shape>,
    /// The disk is searched for an owner only when there is a reason to, since that is slow.
    needs_search: bool,
}

pub struct Workspace {
    pub folders: Vec<PathBuf>,
    /// By located path.
    pub documents: BTreeMap<PathBuf, Document>,
    /// By root: a project file, a model file, an Ardana folder or a plugin's metadata.
    pub models: BTreeMap<PathBuf, Model>,
    pub inputs: Overlay,
    options: Options,
    is_settled: bool,
    revision: u64,
    failures: Vec<Failure>,
}

impl Workspace {
    pub fn new(disk: DiskInputs, options: Options) -> Workspace {
        Workspace {
            folders: Vec::new(),
            documents: BTreeMap::new(),
            models: BTreeMap::new(),
            inputs: Overlay { disk: Arc::new(disk), buffers: BTreeMap::new() },
            options,
            is_settled: true,
            revision: 0,
            failures: Vec::new(),
        }
    }

    /// The located path behind a URI.
    pub fn path(&self, uri: &Uri) -> Option<PathBuf> {
        let open = self.documents.iter().find(|(_, document)| document.uri == *uri);
        open.map(|it| it.0.clone()).or_else(|| Some(self.inputs.locate(&text::path_of(&uri.0)?)))
    }

    pub fn uri(&self, path: &Path) -> Uri {
        self.documents.get(path).map_or_else(|| file_uri(path).into(), |open| open.uri.clone())
    }

    pub fn set_text(&mut self, path: &Path, uri: Uri, version: i32, text: &str) {
        let file = SourceFile::new(path, Some(path.to_owned()), text);
        self.inputs.buffers.insert(path.to_owned(), file.text.clone());
        self.is_settled = false;
        let Some(document) = self.documents.get_mut(path) else {
            let document =
                Document { uri, version, file, owner: None, included_as: None, needs_search: true };
            self.documents.insert(path.to_owned(), document);
            return self.files_changed(&[]);
        };
        let format = |text| kind_of(path, &Outline::new(text)).map(|kind| &kind.name);
        document.needs_search |=
            document.owner.is_none() && format(&document.file.text) != format(text);
        (document.version, document.file) = (version, file);
        for model in self.models.values_mut() {
            model.is_stale |= model.file(path).is_some();
        }
    }

    pub fn close(&mut self, path: &Path) {
        self.documents.remove(path);
        self.inputs.buffers.remove(path);
        self.files_changed(&[]);
    }

    /// Any file may have changed on the disk, and these are known to have.
    pub fn files_changed(&mut self, paths: &[PathBuf]) {
        self.is_settled = false;
        self.models.values_mut().for_each(|model| model.is_stale = true);
        for changed in paths.iter().filter(|path| formats::is_yaml(path)) {
            let Some(text) = self.inputs.text(changed) else { continue };
            let format = kind_of(changed, &Outline::new(&text)).map(|kind| kind.part);
            for (path, document) in &mut self.documents {
                let is_near = changed.parent().is_some_and(|folder| path.starts_with(folder));
                let name = path.file_name().unwrap_or_default().to_string_lossy();
                document.needs_search |= format == Some(Part::Project)
                    || (document.owner.is_none()
                        && ((is_near && format.is_some()) || text.contains(&*name)));
            }
        }
    }

    pub fn is_settled(&self) -> bool {
        self.is_settled
    }

    /// Compiles what has changed, and gives each open file its model. Returns what could not start.
    pub fn settle(&mut self) -> Vec<Failure> {
        self.is_settled = true;
        for root in self.models.keys().cloned().collect::<Vec<_>>() {
            self.refresh(&root);
        }
        for path in self.documents.keys().cloned().collect::<Vec<_>>() {
            let owner = self.find_owner(&path);
            let model = owner.as_ref().and_then(|root| self.models.get(root));
            let included_as = model.and_then(|model| self.included_as(model, &path));
            if let Some(document) = self.documents.get_mut(&path) {
                document.included_as = included_as.or(document.included_as.take());
                document.owner = owner;
            }
        }
        let documents = &self.documents;
        self.models.retain(|root, _| documents.values().any(|it| it.owner.as_ref() == Some(root)));
        std::mem::take(&mut self.failures)
    }

    pub fn job(&self, root: &Path) -> Job {
        Job { root: root.to_owned(), inputs: self.inputs.clone(), options: self.options.clone() }
    }

    /// The root and the model of an open file, or of one that an open file's model reads.
    pub fn model_of(&self, path: &Path) -> Option<(&PathBuf, &Model)> {
        let owner = self.documents.get(path).and_then(|document| document.owner.as_ref());
        let owned = owner.and_then(|root| self.models.get_key_value(root));
        owned.or_else(|| self.models.iter().find(|(_, model)| model.file(path).is_some()))
    }

    /// The text of the file at `path`, seen as the format that the file has.
    pub fn view<'a>(&self, path: &Path, text: &'a str) -> Option<View<'a>> {
        let model = self.model_of(path).map(|(_, model)| model);
        self.view_in(model, path, text)
    }

    fn view_in<'a>(&self, model: Option<&Model>, path: &Path, text: &'a str) -> Option<View<'a>> {
        let outline = Outline::new(text);
        let shape = model
            .and_then(|model| self.included_as(model, path))
            .or_else(|| model?.project_shape(path))
            .or_else(|| kind_of(path, &outline).map(shape_of))
            .or_else(|| self.documents.get(path)?.included_as.clone())
            .or_else(|| self.shape_by_use(model?, path))?;
        Some(View::new(outline, shape))
    }

    /// An included file has the shape of the place that includes it.
    fn included_as(&self, model: &Model, path: &Path) -> Option<Shape> {
        let tag = model.file(path)?.included_at?;
        let includer = model.compilation.sources.file(tag.file);
        // A file that is read twice must not be taken for its own includer.
        let location = includer.location.as_deref().filter(|location| *location != path)?;
        let view = self.view_in(Some(model), location, &includer.text)?;
        Some(Shape::Either(view.shapes(view.slot_at(tag.start as usize)).to_vec()))
    }

    /// For a file of a model whose own keys say too little.
    fn shape_by_use(&self, model: &Model, path: &Path) -> Option<Shape> {
        let virt_config = self.options.virt_config.as_ref().map(|it| self.inputs.locate(it));
        let kind = match virt_config.as_deref() == Some(path) {
            true => schema::named("virt-config"),
            false => model.compilation.analysis.format.and_then(|format| {
                let own =
                    (format.file_kinds)().into_iter().find(|kind| kind.part == Part::OfFolder);
                schema::named(&own?.name)
            }),
        };
        formats::is_yaml(path).then(|| kind.map_or(Shape::Any, shape_of))
    }

    /// Compiles the model, unless that has been done since the last change to it.
    fn refresh(&mut self, root: &Path) {
        if self.models.get(root).is_some_and(|model| !model.is_stale) {
            return;
        }
        let earlier = self.models.remove(root);
        self.revision += 1;
        match self.job(root).check() {
            Ok(compilation) => {
                let model = Model::new(compilation, self.revision, earlier);
                self.models.insert(root.to_owned(), model);
            }
            // A deleted model just has nothing more to say.
            Err(_) if self.inputs.kind(root).is_err() => {}
            Err(failure) => self.failures.push(failure),
        }
    }

    fn reads(&self, root: &Path, path: &Path) -> bool {
        self.models.get(root).is_some_and(|model| model.file(path).is_some())
    }

    fn find_owner(&mut self, path: &Path) -> Option<PathBuf> {
        let document = self.documents.get_mut(path)?;
        let (earlier, is_asked) =
            (document.owner.clone(), std::mem::take(&mut document.needs_search));
        let mut readers = earlier.iter().chain(self.models.keys());
        let known = readers.find(|root| self.reads(root, path)).cloned();
        // An error may have stopped the model before it came to this file.
        let is_broken =
            |root: &PathBuf| self.models.get(root).is_some_and(|it| it.compilation.has_errors());
        match (&known, earlier) {
            (None, Some(earlier)) if is_broken(&earlier) => return Some(earlier),
            (Some(_), _) | (None, None) if !is_asked => return known,
            _ => {}
        }
        let (inputs, folders) = (self.inputs.clone(), self.folders.clone());
        let search = Search::new(&inputs, &folders, path);
        let found = search.candidates().find(|root| {
            self.refresh(root);
            self.reads(root, path)
        });
        // Of several templates that share a file, the open one is the one that the user means.
        let is_meant = |root: &PathBuf| {
            self.documents.contains_key(root) && !found.iter().any(|found| self.reads(found, root))
        };
        if known.as_ref().is_some_and(is_meant) { known } else { found.or(known) }
    }
}
