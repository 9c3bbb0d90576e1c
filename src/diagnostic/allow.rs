//! `# rackc: allow(CODE, ...)`

use std::ops::Range;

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

    pub fn covers(&self, diagnostic: &Diagnostic) -> bool {
        let at = diagnostic.primary.span;
        diagnostic.severity != Severity::Error
            && at.file == self.span.file
            && self.lines.contains(&(at.start as usize))
    }
}
