//! `# rackc: allow(CODE, CODE/CAUSE, ...)`

use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{Diagnostic, Severity};
use crate::source::{FileId, Span, Text};

const OPENING: &str = "rackc: allow(";

/// One code that a comment allows.
#[derive(Debug)]
pub struct Allowance {
    pub code: Text,
    pub span: Span,
    /// The comment's line, and the next if the comment stands alone.
    lines: Range<usize>,
}

impl Allowance {
    pub fn all_in(text: &str, file: FileId) -> Vec<Allowance> {
        let mut found = Vec::new();
        // This search is much faster than the one below, and most files fail it.
        if !text.contains(OPENING) {
            return found;
        }
        let line_end = |from| text[from..].find('\n').map_or(text.len(), |at| from + at + 1);
        let mut next_line = 0;
        for line in text.split_inclusive('\n') {
            let first = next_line;
            next_line += line.len();
            let Some((before, rest)) = line.split_once(OPENING) else { continue };
            let Some((codes, _)) = rest.split_once(')') else { continue };
            let is_alone = before.trim_start().starts_with('#');
            let lines = first..if is_alone { line_end(next_line) } else { next_line };
            let mut start = next_line - rest.len();
            for written in codes.split(',') {
                let (code, at) =
                    (written.trim(), start + written.len() - written.trim_start().len());
                let span = Span::new(file, at..at + code.len());
                found.push(Allowance { code: code.into(), span, lines: lines.clone() });
                start += written.len() + 1;
            }
        }
        found
    }
}

/// By code, and then by where the lines end, since each of many nodes may have a comment.
#[derive(Debug, Default)]
pub struct Allowances(FxHashMap<Text, BTreeMap<(FileId, usize), usize>>);

impl Allowances {
    /// Of two that end together, the earlier one starts no later.
    pub fn add(&mut self, Allowance { code, span, lines }: Allowance) {
        self.0.entry(code).or_default().entry((span.file, lines.end)).or_insert(lines.start);
    }

    /// Whether any comment names the code or one of its causes.
    pub fn name(&self, code: &str) -> bool {
        self.0.keys().any(|written| written.split('/').next() == Some(code))
    }

    pub fn cover(&self, diagnostic: &Diagnostic) -> bool {
        let (file, at) = (diagnostic.primary.span.file, diagnostic.primary.span.start as usize);
        let covers = |name: Text| {
            let own = self.0.get(&name);
            let next = own.and_then(|all| all.range((file, at + 1)..=(file, usize::MAX)).next());
            next.is_some_and(|(_, start)| *start <= at)
        };
        diagnostic.severity != Severity::Error && diagnostic.names().any(covers)
    }
}
