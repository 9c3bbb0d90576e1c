//! What the stages of one compilation share: the files read so far, their names and diagnostics.

mod files;
mod symbols;

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

pub use files::{UNREADABLE_FILE, model_files};
pub use symbols::{ANCHOR, NameKind, Symbol, Symbols};

use crate::diagnostic::{Diagnostic, Diagnostics, Reported};
use crate::load::{Measure, Node};
use crate::source::{Inputs, Sources, Span};

pub struct Session<'a> {
    pub inputs: &'a dyn Inputs,
    pub access: Access,
    pub sources: Sources,
    /// The tree of each included file by its location, so that it is read only once.
    pub included: FxHashMap<PathBuf, (Node, Measure)>,
    pub symbols: Symbols,
    pub diagnostics: Diagnostics,
    /// Problems that a later stage may find to be none, such as an unset password.
    pub doubts: Vec<Diagnostic>,
}

/// What the caller lets a compilation read.
#[derive(Clone, Default)]
pub struct Access {
    /// Where `!include` looks after the including file's own folder.
    pub include_dirs: Vec<PathBuf>,
    /// With `--confine`, the located folders that may be read.
    pub confined_to: Option<Vec<PathBuf>>,
    /// An editor lacks the variables of a real run, so an unset one is only a note there.
    pub tolerates_unset_variables: bool,
}

impl Access {
    pub fn permits(&self, location: &Path) -> bool {
        let roots = self.confined_to.as_ref();
        roots.is_none_or(|roots| roots.iter().any(|root| location.starts_with(root)))
    }
}

impl<'a> Session<'a> {
    pub fn new(inputs: &'a dyn Inputs) -> Self {
        Session {
            inputs,
            access: Access::default(),
            sources: Sources::default(),
            included: FxHashMap::default(),
            symbols: Symbols::default(),
            diagnostics: Diagnostics::default(),
            doubts: Vec::new(),
        }
    }

    pub fn report(&mut self, diagnostic: Diagnostic) -> Reported {
        self.diagnostics.push(diagnostic)
    }

    /// Drops the doubts about the text at `span`.
    pub fn excuse(&mut self, span: Span) {
        self.doubts.retain(|doubt| doubt.primary.span != span.direct());
    }

    /// Whether nothing is at `path`. Any other failure is left for whoever reads it to report.
    pub fn is_missing(&self, path: &Path) -> bool {
        self.inputs.kind(path).is_err_and(|error| error.kind() == ErrorKind::NotFound)
    }

    /// Text that may have defined anything could not be read, so nothing counts as missing.
    pub fn lose_track(&mut self) {
        self.symbols.mark_partial();
        self.diagnostics.mark_model_partial();
    }
}
