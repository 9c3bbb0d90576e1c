//! Gathers diagnostics so that one mistake is reported once.

use std::hash::{BuildHasher, Hash};

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::allow::Allowances;
use super::{Allowance, Code, Diagnostic, Reported, Severity, words};
use crate::source::{Sources, Span, Text};

#[derive(Debug, Default)]
pub struct Diagnostics {
    found: Vec<Diagnostic>,
    seen: FxHashSet<u64>,
    /// For each cause that nodes share: its diagnostic's index, and how many more nodes have it.
    shared: FxHashMap<u64, (usize, usize)>,
    allowances: Allowances,
    has_errors: bool,
    model_is_partial: bool,
}

/// The user's choice of which warnings to hear and which to fail on.
#[derive(Clone, Debug, Default)]
pub struct Levels {
    pub allowed: Vec<Text>,
    pub denied: Vec<Text>,
    pub deny_warnings: bool,
}

impl Diagnostics {
    pub fn push(&mut self, diagnostic: Diagnostic) -> Reported {
        let is_unproven = self.model_is_partial && diagnostic.code.needs_whole_model;
        let identity =
            (diagnostic.code.name, diagnostic.primary.span.direct(), &diagnostic.message);
        if !is_unproven && self.seen.insert(FxBuildHasher.hash_one(identity)) {
            self.has_errors |= diagnostic.severity == Severity::Error;
            self.found.push(diagnostic);
        }
        Reported
    }

    /// Reports a problem of one node. Further nodes with the same `cause` are only counted.
    pub fn push_shared(
        &mut self,
        code: &'static Code,
        cause: impl Hash,
        describe: impl FnOnce(&'static Code) -> Diagnostic,
    ) {
        let key = FxBuildHasher.hash_one((code.name, cause));
        // A comment allows only its own node, which must not stand for the others or be counted.
        let is_needed = !self.shared.contains_key(&key) || self.allowances.name(code.name);
        let described = is_needed.then(|| describe(code));
        if described.as_ref().is_some_and(|it| self.allowances.cover(it)) {
            return;
        }
        if let Some((_, more)) = self.shared.get_mut(&key) {
            *more += 1;
        } else if let Some(diagnostic) = described {
            let index = self.found.len();
            self.push(diagnostic);
            if self.found.len() > index {
                self.shared.insert(key, (index, 0));
            }
        }
    }

    pub fn allow(&mut self, allowance: Allowance) {
        self.allowances.add(allowance);
    }

    pub fn has_errors(&self) -> bool {
        self.has_errors
    }

    /// Part of the model was thrown away for an error, so its absence is no further mistake.
    pub fn mark_model_partial(&mut self) {
        self.model_is_partial = true;
    }

    pub fn model_is_partial(&self) -> bool {
        self.model_is_partial
    }

    fn into_counted(mut self) -> Vec<Diagnostic> {
        for &(index, more) in self.shared.values().filter(|(_, more)| *more > 0) {
            let note = format!("the same holds for {}", words::count(more, "more node"));
            self.found[index].notes.push(note);
        }
        self.found
    }

    /// Applies the user's levels, traces each value to where it came in, and sorts by position.
    pub fn finish(mut self, sources: &Sources, levels: &Levels, fallback: Span) -> Vec<Diagnostic> {
        let allowances = std::mem::take(&mut self.allowances);
        let mut found = self.into_counted();
        found.retain_mut(|diagnostic| {
            diagnostic.primary.span = diagnostic.primary.span.or(fallback);
            trace(diagnostic, sources);
            !allowances.cover(diagnostic) && levels.apply(diagnostic)
        });
        found.sort_by_key(|diagnostic| diagnostic.primary.span);
        found
    }
}

impl Levels {
    /// Returns whether the diagnostic stays.
    fn apply(&self, diagnostic: &mut Diagnostic) -> bool {
        let name = diagnostic.code.name;
        if diagnostic.severity == Severity::Error {
            return true;
        }
        if self.allowed.iter().any(|code| code == name) {
            return false;
        }
        let is_warning = diagnostic.severity == Severity::Warning;
        if self.denied.iter().any(|code| code == name) {
            diagnostic.severity = Severity::Error;
            diagnostic.notes.push(format!("the project file denies `{name}`"));
        } else if self.deny_warnings && is_warning {
            diagnostic.severity = Severity::Error;
            diagnostic.notes.push("`--deny-warnings` makes this an error".to_owned());
        }
        true
    }
}

/// Shows the variable, alias and includes that brought the faulty value in.
fn trace(diagnostic: &mut Diagnostic, sources: &Sources) {
    let span = diagnostic.primary.span;
    if let Some(variable) = sources.variable_at(span) {
        if variable.value.is_some() {
            diagnostic.notes.push(format!("the value comes from the variable `{}`", variable.name));
        }
        diagnostic.fix = None;
    }
    let mut steps = Vec::new();
    for labelled in std::iter::once(&diagnostic.primary).chain(&diagnostic.secondary) {
        steps.extend(sources.alias_of(labelled.span).map(|at| (at, "used through this alias")));
    }
    let mut file = span.file;
    while let Some(include) = sources.file(file).included_at {
        steps.push((include, "included here"));
        file = include.file;
    }
    for (at, message) in steps {
        if !diagnostic.secondary.iter().any(|label| label.span.direct() == at.direct()) {
            diagnostic.secondary.push(super::Label { span: at, message: message.to_owned() });
        }
    }
}
