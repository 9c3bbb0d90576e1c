//! Puts each mistake in a template where it was written.

use std::ops::Range;

use rustc_hash::FxHashMap;
use tera::ErrorKind;

use super::TEMPLATE_ERROR;
use crate::diagnostic::{Diagnostic, words};
use crate::source::Span;

/// A change to the text that Tera is given.
pub struct Edit {
    at: usize,
    removed: usize,
    inserted: String,
}

impl Edit {
    pub fn insert(at: usize, inserted: String) -> Edit {
        Edit { at, removed: 0, inserted }
    }
}

/// A template, and the text that it stands for.
pub struct Origin {
    pub written: String,
    pub span: Span,
    /// It is a whole file, so places in it carry over. Otherwise it is made from a manifest's value.
    pub is_file: bool,
    /// In the order of the text.
    edits: Vec<Edit>,
}

impl Origin {
    pub fn new(written: String, span: Span, is_file: bool) -> Origin {
        // A template saved on Windows must not put its line ends into a script.
        let returns = written.match_indices("\r\n").map(|(at, _)| Edit {
            at,
            removed: 1,
            inserted: String::new(),
        });
        Origin { edits: returns.collect(), written, span, is_file }
    }

    pub fn edit(&mut self, edits: Vec<Edit>) {
        self.edits.extend(edits);
        self.edits.sort_by_key(|edit| (edit.at, edit.removed));
    }

    pub fn edited(&self) -> String {
        let (mut text, mut done) = (String::with_capacity(self.written.len()), 0);
        for edit in &self.edits {
            text.extend([&self.written[done..edit.at], &edit.inserted]);
            done = edit.at + edit.removed;
        }
        text + &self.written[done..]
    }

    /// `range` is in the text as it was written.
    pub fn span_of(&self, range: Range<usize>) -> Span {
        if self.is_file { Span::new(self.span.file, range) } else { self.span }
    }

    fn unedited(&self, offset: usize) -> usize {
        let (mut written, mut edited) = (0, 0);
        for edit in &self.edits {
            let start = edited + edit.at - written;
            if offset < start + edit.inserted.len() || offset == start {
                return written + offset.min(start) - edited;
            }
            (written, edited) = (edit.at + edit.removed, start + edit.inserted.len());
        }
        self.written.floor_char_boundary(written + offset - edited)
    }

    /// `line` counts from 1, and `column` characters from 0.
    fn span_in_edited(&self, line: usize, column: usize, length: usize) -> Span {
        let edited = self.edited();
        let before: usize =
            edited.split_inclusive('\n').take(line.saturating_sub(1)).map(str::len).sum();
        let start = before + edited[before..].char_indices().nth(column).map_or(0, |(at, _)| at);
        self.span_of(self.unedited(start)..self.unedited(start + length))
    }
}

/// By the name that Tera knows each template by.
#[derive(Default)]
pub struct Origins(pub FxHashMap<String, Origin>);

impl Origins {
    /// `variables` are those that a template could be given.
    pub fn locate(&self, error: &tera::Error, fallback: Span, variables: &[&str]) -> Diagnostic {
        let (message, span) = self.message_and_place(error);
        // Tera ends with a list of what does exist, which reads better as help.
        let (problem, known) = message
            .split_once(" Available ")
            .map_or((&*message, None), |(problem, rest)| (problem, rest.split_once(": ")));
        let missing = problem.split('`').nth(1).unwrap_or_default();
        let variables = variables.iter().copied().filter(|_| problem.starts_with("Variable"));
        let known = known.into_iter().flat_map(|(_, list)| list.split(", ")).chain(variables);
        let general = match problem.contains("may never end") {
            true => "look for loops inside loops, and for a component that calls itself",
            false => "`docs/views.md` lists the variables, and `docs/own-targets.md` the filters",
        };
        let help = words::did_you_mean(missing, known).unwrap_or(general.into());
        TEMPLATE_ERROR.at(span.unwrap_or(fallback), problem.trim_end_matches('.')).help(help)
    }

    fn message_and_place(&self, error: &tera::Error) -> (String, Option<Span>) {
        if let ErrorKind::SyntaxError(report) | ErrorKind::RenderingError(report) = error.kind() {
            let (origin, at) = (self.0.get(report.filename()), report.span());
            let span = origin
                .map(|origin| origin.span_in_edited(at.start_line, at.start_col, at.range.len()));
            return (report.message().to_owned(), span);
        }
        // Unknown filters and includes come as a finished report, with the place in its text.
        let report = error.to_string();
        let place = report.lines().find_map(|line| {
            let mut parts = line.trim().strip_prefix("--> ")?.rsplitn(3, ':');
            let (column, line) =
                (parts.next()?.parse::<usize>().ok()?, parts.next()?.parse().ok()?);
            Some(self.0.get(parts.next()?)?.span_in_edited(line, column.saturating_sub(1), 1))
        });
        (report.lines().next().unwrap_or_default().trim_start_matches("error: ").to_owned(), place)
    }
}
