//! Byte offsets as lines and columns. Only the edges of the compiler need these.

use std::ops::Range;

use super::SourceFile;

/// A zero-based line, and a zero-based column in UTF-16 units as LSP and SARIF count them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
pub struct Position {
    pub line: u32,
    pub character: u32,
}

impl SourceFile {
    fn line_starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| {
            std::iter::once(0).chain(self.text.match_indices('\n').map(|(at, _)| at + 1)).collect()
        })
    }

    pub fn line_index(&self, offset: usize) -> usize {
        self.line_starts().partition_point(|&start| start <= offset) - 1
    }

    /// The bytes of a line, with its line end.
    pub fn line_range(&self, line: usize) -> Range<usize> {
        let start = |line| self.line_starts().get(line).copied().unwrap_or(self.text.len());
        start(line)..start(line + 1)
    }

    pub fn position(&self, offset: usize) -> Position {
        let offset = self.text.floor_char_boundary(offset);
        let line = self.line_index(offset);
        let before = &self.text[self.line_range(line).start..offset];
        let units = if before.is_ascii() { before.len() } else { before.encode_utf16().count() };
        Position { line: line as u32, character: units as u32 }
    }
}
