//! What the compiler has to say about a model. Every output format converts this one type.

mod allow;
mod code;
mod collect;
pub mod explain;
mod general;
mod levels;
pub mod render;
pub mod words;

use std::fmt::Display;

pub use allow::Allowance;
pub use code::{Broad, Code, Example};
pub(crate) use code::{cause, codes};
pub use collect::Diagnostics;
pub use general::*;
pub use levels::Levels;

use crate::source::{Span, Text};

/// How much a diagnostic matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Severity {
    /// The model cannot be compiled.
    Error,
    /// The model compiles, but probably not to what was meant.
    Warning,
    /// Something happened that the reader should know of.
    Note,
}

impl Severity {
    pub(crate) fn word(self) -> &'static str {
        match self {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Note => "note",
        }
    }
}

/// Proof that a mistake has been reported, so that whoever receives it stays quiet.
#[derive(Clone, Copy, Debug)]
pub struct Reported;

#[derive(Clone, Debug)]
pub struct Label {
    pub span: Span,
    pub message: String,
}

/// New text for one span.
#[derive(Clone, Debug)]
pub struct Fix {
    pub title: String,
    pub span: Span,
    pub replacement: String,
    /// Only one reading makes sense, so the fix can be applied unseen.
    pub safe: bool,
}

#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub code: &'static Code,
    /// Which of the code's causes this is, if it has several.
    pub cause: Option<Text>,
    pub severity: Severity,
    pub message: String,
    pub primary: Label,
    pub secondary: Vec<Label>,
    pub notes: Vec<String>,
    pub help: Option<String>,
    pub fix: Option<Fix>,
}

impl Code {
    /// Starts a diagnostic. The message names the problem in the user's own values.
    pub fn at(&'static self, span: Span, message: impl Display) -> Diagnostic {
        Diagnostic {
            code: self,
            cause: self.cause.map(Text::new_static),
            severity: self.severity,
            message: message.to_string(),
            primary: Label { span, message: String::new() },
            secondary: Vec::new(),
            notes: Vec::new(),
            help: None,
            fix: None,
        }
    }
}

impl Diagnostic {
    /// The names by which a user can address it, the most exact first.
    pub fn names(&self) -> impl Iterator<Item = Text> + use<> {
        let exact = self.exact_name();
        let moved = levels::MOVED.iter().find(|(_, now)| exact.as_deref() == Some(now));
        let former = moved.map(|(former, _)| Text::new_static(former));
        exact.into_iter().chain(former).chain([Text::new_static(self.code.name)])
    }

    /// `CODE/CAUSE`
    pub fn exact_name(&self) -> Option<Text> {
        self.cause.as_ref().map(|cause| smol_str::format_smolstr!("{}/{cause}", self.code.name))
    }

    pub fn label(mut self, message: impl Display) -> Self {
        self.primary.message = message.to_string();
        self
    }

    /// Labels the other side of a conflict.
    pub fn also(mut self, span: Span, message: impl Display) -> Self {
        if !span.is_none() && span != self.primary.span {
            self.secondary.push(Label { span, message: message.to_string() });
        }
        self
    }

    pub fn note(mut self, note: impl Display) -> Self {
        self.notes.push(note.to_string());
        self
    }

    pub fn help(mut self, help: impl Display) -> Self {
        self.help = Some(help.to_string());
        self
    }

    pub fn severity(mut self, severity: Severity) -> Self {
        self.severity = severity;
        self
    }

    /// Offers to replace the text under the primary label.
    pub fn replace_with(mut self, replacement: &str, safe: bool) -> Self {
        self.fix = Some(Fix {
            title: format!("Change to `{replacement}`"),
            span: self.primary.span,
            replacement: replacement.to_owned(),
            safe,
        });
        self
    }

    /// Helps with the candidate that `written` resembles, or else lists the candidates.
    pub fn suggest<'a>(self, written: &str, candidates: impl IntoIterator<Item = &'a str>) -> Self {
        let candidates: Vec<&str> = candidates.into_iter().collect();
        match words::closest(written, candidates.iter().copied()) {
            Some(found) => self
                .help(format!("did you mean `{}`?", found.word))
                .replace_with(found.word, found.is_clear),
            None if candidates.is_empty() => self,
            None => self.help(format!("expected {}", words::alternatives(&candidates))),
        }
    }
}
