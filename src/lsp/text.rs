//! The protocol's ways to name files and places, and its edits.

use std::ops::Range;
use std::path::PathBuf;

use gen_lsp_types::{self as lsp, TextDocumentContentChangeEvent as Change};

use crate::source::SourceFile;

/// The path of a `file:` URI on this machine.
pub fn path_of(uri: &str) -> Option<PathBuf> {
    let rest = uri.strip_prefix("file:")?;
    let path = rest.strip_prefix("//localhost").or(rest.strip_prefix("//")).unwrap_or(rest);
    let path = percent_encoding::percent_decode_str(path).decode_utf8().ok()?;
    path.starts_with('/').then(|| PathBuf::from(&*path))
}

/// A column past the end of its line means that end, and a line past the last the end of the text.
pub fn offset(text: &str, position: lsp::Position) -> usize {
    let start: usize = text.split_inclusive('\n').take(position.line as usize).map(str::len).sum();
    let line = text[start..].lines().next().unwrap_or_default();
    let mut units = 0;
    let reached = line.char_indices().find(|(_, letter)| {
        units += letter.len_utf16();
        units > position.character as usize
    });
    start + reached.map_or(line.len(), |(at, _)| at)
}

pub fn offsets(text: &str, range: lsp::Range) -> Range<usize> {
    let start = offset(text, range.start);
    start..offset(text, range.end).max(start)
}

pub fn position(file: &SourceFile, offset: usize) -> lsp::Position {
    let position = file.position(offset);
    lsp::Position { line: position.line, character: position.character }
}

pub fn range(file: &SourceFile, bytes: &Range<usize>) -> lsp::Range {
    lsp::Range { start: position(file, bytes.start), end: position(file, bytes.end) }
}

/// Whether a cursor at `offset` is in the range or at either end of it.
pub fn touches(range: &Range<usize>, offset: usize) -> bool {
    range.start <= offset && offset <= range.end
}

pub fn apply(text: &mut String, change: Change) {
    match change {
        Change::TextDocumentContentChangePartial(part) => {
            text.replace_range(offsets(text, part.range), &with_countable_lines(&part.text));
        }
        Change::TextDocumentContentChangeWholeDocument(whole) => *text = buffer(&whole.text),
    }
}

/// A buffer's text as the loader would have it from a file.
pub fn buffer(text: &str) -> String {
    with_countable_lines(text.strip_prefix('\u{feff}').unwrap_or(text))
}

/// A lone carriage return ends a line in the protocol and in YAML, but not in a [`SourceFile`].
fn with_countable_lines(text: &str) -> String {
    text.split("\r\n").map(|part| part.replace('\r', "\n")).collect::<Vec<_>>().join("\r\n")
}
