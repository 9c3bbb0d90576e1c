//! Gathers diagnostics so that one mistake is reported once.

use std::hash::{BuildHasher, Hash};

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::allow::Allowances;
use super::levels::misnamed;
use super::{Allowance, Code, Diagnostic, Levels, Reported, Severity, words};
use crate::source::{Sources, Span, Text, redact_urls, url_credentials};

#[derive(Debug, Default)]
pub struct Diagnostics {
    found: Vec<Diagnostic>,
    seen: FxHashSet<u64>,
    /// For each cause that nodes share: its diagnostic's index, and how many more nodes have it.
    shared: FxHashMap<u64, (usize, usize)>,
    allowances: Allowances,
    /// The codes and causes that the user names, with how bad a wrong one is.
    addressed: Vec<(Text, Span, Severity)>,
    /// The causes that templates report. They are known only once the targets are loaded.
    template_causes: Vec<Text>,
    has_errors: bool,
    model_is_partial: bool,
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
        let key = FxBuildHasher.hash_one((code.name, code.cause, cause));
        let described = self.needs_description(key, code).then(|| describe(code));
        self.count_or_push(key, described);
    }

    /// A comment allows only its own node, which must not stand for the others or be counted.
    fn needs_description(&self, key: u64, code: &Code) -> bool {
        !self.shared.contains_key(&key) || self.allowances.name(code.name)
    }

    fn count_or_push(&mut self, key: u64, described: Option<Diagnostic>) {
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
        self.expect_known(allowance.code.clone(), allowance.span, Severity::Warning);
        self.allowances.add(allowance);
    }

    /// The name is reported in the end, unless it is a code or one of its causes.
    pub fn expect_known(&mut self, name: Text, at: Span, severity: Severity) {
        self.addressed.push((name, at, severity));
    }

    pub fn add_template_causes(&mut self, causes: impl IntoIterator<Item = Text>) {
        self.template_causes.extend(causes);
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
        for (name, at, severity) in std::mem::take(&mut self.addressed) {
            if let Some(mistake) = misnamed(&name, at, &self.template_causes) {
                self.push(mistake.severity(severity));
            }
        }
        let allowances = std::mem::take(&mut self.allowances);
        let mut found = self.into_counted();
        found.retain_mut(|diagnostic| {
            diagnostic.primary.span = diagnostic.primary.span.or(fallback);
            trace(diagnostic, sources);
            conceal(diagnostic, sources);
            point_at_template(diagnostic, sources);
            !allowances.cover(diagnostic) && levels.apply(diagnostic)
        });
        found.sort_by_key(|diagnostic| diagnostic.primary.span);
        // A loop in a template repeats its mistakes.
        found.dedup_by(|later, first| {
            (later.primary.span, &later.message) == (first.primary.span, &first.message)
        });
        found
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

/// Moves the labels out of rendered text, as far as the template has a place for them.
fn point_at_template(diagnostic: &mut Diagnostic, sources: &Sources) {
    let span = diagnostic.primary.span;
    diagnostic.fix.take_if(|fix| sources.is_rendered(fix.span.file));
    for label in std::iter::once(&mut diagnostic.primary).chain(&mut diagnostic.secondary) {
        label.span = sources.in_template(label.span).unwrap_or(label.span);
    }
    if sources.is_rendered(diagnostic.primary.span.file) {
        diagnostic.notes.push("this is the rendered text, not the template".into());
        let origin = sources.piece_at(span).map(|piece| piece.origin);
        let label = origin.map(|span| super::Label { span, message: "it comes from here".into() });
        diagnostic.secondary.extend(label);
    }
}

/// Messages quote the user's values, which must not show what the excerpt hides.
fn conceal(diagnostic: &mut Diagnostic, sources: &Sources) {
    let Diagnostic { message, primary, secondary, notes, help, fix, .. } = diagnostic;
    let written = sources.text(primary.span).trim_matches('"');
    // An unquoted password can read as a tag, or as an alias, whose message names the anchor.
    let is_masked = || {
        let masked = sources.masked_text(primary.span.file);
        masked.get(primary.span.range()).is_some_and(|shown| shown.ends_with('*'))
    };
    let is_secret =
        sources.is_secret(primary.span) || (written.starts_with(['*', '!']) && is_masked());
    let spellings = [written.to_owned(), written.replacen('*', "&", 1)];
    let quoted = spellings.map(|text| format!("`{}`", words::excerpt(&text)));
    let labels = secondary.iter_mut().chain([primary]).map(|label| &mut label.message);
    for text in labels.chain(notes).chain(help).chain([message]) {
        *text = redact_urls(text).into_owned();
        for quoted in quoted.iter().filter(|_| is_secret) {
            *text = text.replace(quoted, "`***`");
        }
    }
    fix.take_if(|fix| !url_credentials(&fix.replacement).is_empty());
}
