//! Names that one part of a model defines and others refer to.
//!
//! One check finds every repeated and every unknown name in any format, and the editor can follow
//! them.

use std::path::PathBuf;

use indexmap::IndexMap;
use indexmap::map::Entry;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::diagnostic::{Diagnostics, differs_in_case, duplicate, unknown};
use crate::source::{Span, Text};

/// Looking for a near miss reads every name of the kind, so only the first mistakes get one.
const MOST_SUGGESTIONS: usize = 100;

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct NameKind {
    pub noun: &'static str,
}

/// Anchors are scoped to a file and may be redefined, so the resolver checks them, not this table.
pub static ANCHOR: NameKind = NameKind { noun: "anchor" };

#[derive(Clone, Debug)]
pub struct Symbol {
    pub kind: &'static NameKind,
    pub name: Text,
    pub span: Span,
    pub defines: bool,
}

#[derive(Debug, Default)]
pub struct Symbols {
    pub all: Vec<Symbol>,
    /// Each `!include` tag and the file that it found.
    pub includes: Vec<(Span, PathBuf)>,
    is_partial: bool,
}

impl Symbols {
    pub fn define(&mut self, kind: &'static NameKind, name: Text, span: Span) {
        self.all.push(Symbol { kind, name, span, defines: true });
    }

    pub fn refer(&mut self, kind: &'static NameKind, name: Text, span: Span) {
        self.all.push(Symbol { kind, name, span, defines: false });
    }

    pub fn add_include(&mut self, at: Span, location: PathBuf) {
        self.includes.push((at, location));
    }

    pub fn is_partial(&self) -> bool {
        self.is_partial
    }

    pub fn mark_partial(&mut self) {
        self.is_partial = true;
    }

    /// Reports repeated definitions, and references to nothing.
    pub fn check(&self, diagnostics: &mut Diagnostics) {
        let symbols = || self.all.iter().filter(|symbol| *symbol.kind != ANCHOR);
        let mut defined: FxHashMap<&str, IndexMap<&str, Span, FxBuildHasher>> =
            FxHashMap::default();
        for Symbol { kind, name, span, .. } in symbols().filter(|symbol| symbol.defines) {
            match defined.entry(kind.noun).or_default().entry(name) {
                Entry::Vacant(free) => _ = free.insert(*span),
                Entry::Occupied(first) => {
                    diagnostics.push(duplicate(kind.noun, name, *span, *first.get()));
                    diagnostics.mark_model_partial();
                }
            }
        }
        for (noun, names) in &defined {
            let mut folded = FxHashMap::default();
            for (&name, &span) in names {
                if let Some(first) = folded.insert(name.to_lowercase(), (name, span)) {
                    diagnostics.push(differs_in_case(noun, (name, span), first));
                }
            }
        }
        let mut reported = FxHashSet::default();
        for Symbol { kind, name, span, .. } in symbols().filter(|symbol| !symbol.defines) {
            let names = defined.get(kind.noun);
            if names.is_some_and(|names| names.contains_key(name.as_str())) {
                continue;
            }
            if !self.is_partial && reported.insert(span.direct()) {
                let candidates = names.filter(|_| reported.len() <= MOST_SUGGESTIONS);
                let candidates = candidates.into_iter().flat_map(|names| names.keys().copied());
                diagnostics.push(unknown(kind.noun, name, *span, candidates));
            }
            diagnostics.mark_model_partial();
        }
    }
}
