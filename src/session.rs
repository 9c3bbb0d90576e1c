//! What the stages of one compilation share.

use std::io::ErrorKind;
use std::path::Path;

use crate::decode::Symbols;
use crate::diagnostic::{Diagnostic, Diagnostics, Reported};
use crate::resolve::ResolveState;
use crate::source::{Inputs, Sources};

pub struct Session<'a> {
    pub inputs: &'a dyn Inputs,
    pub sources: Sources,
    pub diagnostics: Diagnostics,
    pub symbols: Symbols,
    pub resolve: ResolveState,
}

impl<'a> Session<'a> {
    pub fn new(inputs: &'a dyn Inputs) -> Self {
        Session {
            inputs,
            sources: Sources::default(),
            diagnostics: Diagnostics::default(),
            symbols: Symbols::default(),
            resolve: ResolveState::default(),
        }
    }

    pub fn report(&mut self, diagnostic: Diagnostic) -> Reported {
        self.diagnostics.push(diagnostic)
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
