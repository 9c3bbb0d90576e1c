//! The open files, and the models that they belong to.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use gen_lsp_types::Uri;

use super::discover::Search;
use super::formats::{self, Format};
use super::model::{Job, Model};
use super::overlay::Overlay;
use super::syntax::{Outline, View};
use super::text;
use crate::cli::disk::DiskInputs;
use crate::compile::{Failure, Options};
use crate::decode::Shape;
use crate::diagnostic::render::lsp::file_uri;
use crate::normalize;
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
}

/// How much has happened since the models were compiled.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Change {
    Nothing,
    Typing,
    /// Files were opened, saved, made or deleted, so any file may have a new owner.
    Files,
}

pub struct Workspace {
    pub folders: Vec<PathBuf>,
    /// By located path.
    pub documents: BTreeMap<PathBuf, Document>,
    /// By root: a project file, a model file or a folder.
    pub models: BTreeMap<PathBuf, Model>,
    pub inputs: Overlay,
    options: Options,
    change: Change,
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
            change: Change::Nothing,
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
        let Some(document) = self.documents.get_mut(path) else {
            let document = Document { uri, version, file, owner: None, included_as: None };
            self.documents.insert(path.to_owned(), document);
            return self.files_changed();
        };
        (document.version, document.file) = (version, file);
        self.change = self.change.max(Change::Typing);
        for model in self.models.values_mut() {
            model.is_stale |= model.file(path).is_some();
        }
    }

    pub fn close(&mut self, path: &Path) {
        self.documents.remove(path);
        self.inputs.buffers.remove(path);
        self.files_changed();
    }

    pub fn files_changed(&mut self) {
        self.change = Change::Files;
        self.models.values_mut().for_each(|model| model.is_stale = true);
    }

    pub fn is_settled(&self) -> bool {
        self.change == Change::Nothing
    }

    /// Compiles what has changed, and gives each open file its model. Returns what could not start.
    pub fn settle(&mut self) -> Vec<Failure> {
        let change = std::mem::replace(&mut self.change, Change::Nothing);
        for root in self.models.keys().cloned().collect::<Vec<_>>() {
            self.refresh(&root);
        }
        for path in self.documents.keys().cloned().collect::<Vec<_>>() {
            let owner = self.find_owner(&path, change);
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

    /// A text that stands, or could stand, at `path`, seen as the format that the file has.
    pub fn view<'a>(&self, path: &Path, text: &'a str) -> Option<View<'a>> {
        let model = self.model_of(path).map(|(_, model)| model);
        self.view_in(model, path, text)
    }

    fn view_in<'a>(&self, model: Option<&Model>, path: &Path, text: &'a str) -> Option<View<'a>> {
        let outline = Outline::new(text);
        let shape = model
            .and_then(|model| self.included_as(model, path))
            .or_else(|| Format::of(path, &outline).map(Format::shape))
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
        Some(match &model.compilation.analysis.model {
            _ if !formats::is_yaml(path) => return None,
            _ if virt_config.as_deref() == Some(path) => Format::VirtConfig.shape(),
            Some(normalize::Model::Ardana(_)) => Format::Ardana.shape(),
            _ => Shape::Any,
        })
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

    fn find_owner(&mut self, path: &Path, change: Change) -> Option<PathBuf> {
        let earlier = self.documents.get(path)?.owner.clone();
        // An error may have stopped the model before it came to this file.
        let is_broken =
            |root: &Path| self.models.get(root).is_some_and(|it| it.compilation.has_errors());
        let kept = earlier.clone().filter(|root| self.reads(root, path) || is_broken(root));
        if kept.as_ref().is_some_and(|root| change == Change::Typing || !self.reads(root, path)) {
            return kept;
        }
        let reader = || self.models.keys().find(|root| self.reads(root, path)).cloned();
        let known = kept.or_else(reader);
        let (inputs, folders) = (self.inputs.clone(), self.folders.clone());
        let search = Search::new(&inputs, &folders, path);
        // Typing in unrelated YAML must not search the disk on every key.
        if change == Change::Typing && earlier.is_none() {
            let text = &self.documents.get(path)?.file.text;
            if known.is_some() || Format::of(path, &Outline::new(text)).is_none() {
                return known;
            }
        }
        let found = search.candidates().find(|root| {
            self.refresh(root);
            self.reads(root, path)
        });
        // Of several templates that share a file, the open one is the one that the user means.
        match known {
            Some(root) if root != path && self.documents.contains_key(&root) => Some(root),
            known => found.or(known),
        }
    }
}
