//! Diagnostics as text, for people and for other programs.

mod github;
mod human;
pub mod lsp;
mod sarif;

use std::fmt::Write;
use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::Diagnostic;
use crate::source::{Position, Sources, Span};

/// A way to print diagnostics.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Source excerpts with labels and help.
    #[default]
    Human,
    /// One line each.
    Short,
    /// An array of LSP `PublishDiagnosticsParams`.
    Json,
    /// A SARIF 2.1.0 log.
    Sarif,
    /// GitHub Actions workflow annotations.
    Github,
}

impl Format {
    /// Formats that a program reads go to standard output.
    pub(crate) fn is_for_machines(self) -> bool {
        !matches!(self, Format::Human | Format::Short)
    }
}

/// The findings of one compilation, with the text that they point into.
#[derive(Clone, Copy)]
pub struct Findings<'a> {
    pub diagnostics: &'a [Diagnostic],
    pub sources: &'a Sources,
}

/// Machine formats give one document for all the compilations.
pub fn render(format: Format, all: &[Findings<'_>], colour: bool) -> String {
    let each = |one: &dyn Fn(Findings<'_>) -> String| all.iter().copied().map(one).collect();
    match format {
        Format::Human => each(&|findings| human::render(findings, colour)),
        Format::Short => each(&short),
        Format::Github => each(&github::render),
        Format::Json => format!("{:#}\n", lsp::publish_all(all)),
        Format::Sarif => sarif::log(all),
    }
}

fn short(findings: Findings<'_>) -> String {
    let mut text = String::new();
    for Diagnostic { code, severity, message, primary, .. } in findings.diagnostics {
        let place = place(findings.sources, primary.span);
        _ = writeln!(text, "{place}: {}[{}]: {message}", severity.word(), code.name);
    }
    text
}

/// `path:line:column`, counted from 1.
fn place(sources: &Sources, span: Span) -> String {
    let (start, _) = positions(sources, span);
    format!("{}:{}:{}", sources.file(span.file).path.display(), start.line + 1, start.character + 1)
}

fn positions(sources: &Sources, span: Span) -> (Position, Position) {
    let file = sources.file(span.file);
    (file.position(span.start as usize), file.position(span.end as usize))
}

/// The message with its label, notes and help, for formats that have room for only one text.
fn full_message(diagnostic: &Diagnostic) -> String {
    let mut text = diagnostic.message.clone();
    if !diagnostic.primary.message.is_empty() {
        _ = write!(text, "\n{}", diagnostic.primary.message);
    }
    for line in footer(diagnostic) {
        _ = write!(text, "\n{line}");
    }
    text
}

fn footer(diagnostic: &Diagnostic) -> Vec<String> {
    let notes = diagnostic.notes.iter().map(|note| format!("note: {note}"));
    notes.chain(diagnostic.help.iter().map(|help| format!("help: {help}"))).collect()
}

fn encoded(path: &Path) -> String {
    const RESERVED: &AsciiSet =
        &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'_').remove(b'.').remove(b'~');
    utf8_percent_encode(&path.to_string_lossy(), RESERVED).to_string()
}
