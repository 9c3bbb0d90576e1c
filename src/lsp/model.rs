//! One model that an open file belongs to, as last compiled.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::overlay::Overlay;
use crate::compile::{Compilation, Options, check, check_plugin};
use crate::decode::{Record, Shape};
use crate::failure::Failure;
use crate::normalize::plugins::format::is_metadata_file;
use crate::session::{Access, NameKind};
use crate::source::{SourceFile, Text};

/// All that is needed to compile a model, on any thread.
pub struct Job {
    pub root: PathBuf,
    pub inputs: Overlay,
    pub options: Options,
}

impl Job {
    /// Everything up to the planned site, which is what the user waits for after each key.
    pub fn check(&self) -> Result<Compilation, Failure> {
        self.run(Some(Vec::new()))
    }

    /// Adds what the default targets have to say.
    pub fn check_with_targets(&self) -> Result<Compilation, Failure> {
        self.run(None)
    }

    fn run(&self, targets: Option<Vec<String>>) -> Result<Compilation, Failure> {
        let options =
            Options { model: self.root.clone(), targets, in_editor: true, ..self.options.clone() };
        let work = || match self.root.parent().filter(|_| is_metadata_file(&self.root)) {
            Some(plugin) => Ok(self.check_plugin(plugin)),
            None => check(&self.inputs, &options),
        };
        // A bug in the compiler must not take the editor's server down. Its text is on stderr.
        let mut compilation = catch_unwind(AssertUnwindSafe(work))
            .unwrap_or_else(|_| Err(Failure::new("rackc failed on this model, which is a bug")))?;
        super::stand_ins::excuse(&mut compilation);
        Ok(compilation)
    }

    /// What `rackc plugin check` finds, for a plugin that no project uses.
    fn check_plugin(&self, folder: &Path) -> Compilation {
        let access = Access {
            confined_to: self.options.confine.then(|| vec![folder.to_owned()]),
            tolerates_unset_variables: true,
            ..Access::default()
        };
        check_plugin(&self.inputs, folder, access, self.options.deny_warnings)
    }
}

pub struct Model {
    pub compilation: Compilation,
    /// Differs for each compilation, so that a late result of the targets is known to be late.
    pub revision: u64,
    pub is_stale: bool,
    pub awaits_targets: bool,
    /// What was defined when the model last could be read in full.
    earlier_names: Vec<(&'static NameKind, Text)>,
    /// The project file and its keys, as of when its targets last could be loaded.
    project_file: Option<(PathBuf, Arc<Record>)>,
}

impl Model {
    pub fn new(compilation: Compilation, revision: u64, earlier: Option<Model>) -> Model {
        let known_before = || earlier.as_ref()?.project_file.clone();
        let project_file = compilation.analysis.project_file.clone().or_else(known_before);
        let earlier_names = match earlier.filter(|_| !is_whole(&compilation)) {
            Some(earlier) if earlier.earlier_names.is_empty() => earlier.names().collect(),
            Some(earlier) => earlier.earlier_names,
            None => Vec::new(),
        };
        let awaits_targets = compilation.analysis.site.is_some();
        Model {
            compilation,
            revision,
            is_stale: false,
            awaits_targets,
            earlier_names,
            project_file,
        }
    }

    /// The keys of the file at `path`, with the settings of its own targets, if it is the project.
    pub fn project_shape(&self, path: &Path) -> Option<Shape> {
        let (_, record) = self.project_file.as_ref().filter(|(location, _)| location == path)?;
        Some(Shape::Record(record.clone()))
    }

    /// The file at this located path, if the model reads it.
    pub fn file(&self, path: &Path) -> Option<&SourceFile> {
        self.compilation.sources.files().find(|file| file.location.as_deref() == Some(path))
    }

    /// The defined names, with those that a syntax error hides for now.
    pub fn names(&self) -> impl Iterator<Item = (&'static NameKind, Text)> {
        let defined = self.compilation.analysis.symbols.all.iter().filter(|symbol| symbol.defines);
        defined.map(|it| (it.kind, it.name.clone())).chain(self.earlier_names.iter().cloned())
    }
}

/// Whether all of the text could be read, so that every name in it is known.
pub fn is_whole(compilation: &Compilation) -> bool {
    let analysis = &compilation.analysis;
    !analysis.symbols.is_partial() && (analysis.model.is_some() || !compilation.has_errors())
}
