//! Text that a template produced, and the way back from it to the template.

use std::ops::Range;
use std::path::Path;

use super::{FileId, Sources, Span};

/// A stretch of rendered text.
#[derive(Clone, Debug)]
pub struct Piece {
    pub range: Range<usize>,
    pub origin: Span,
    /// It stands in the template just so. Otherwise `origin` is the expression that gave it.
    pub is_literal: bool,
}

impl Sources {
    /// The pieces are in order. The text has no location, so nothing ever edits it.
    pub fn add_rendered(&mut self, template: FileId, text: &str, pieces: Vec<Piece>) -> FileId {
        let path = format!("{} (rendered)", self.file(template).path.display());
        let file = self.add_file(Path::new(&path), None, text, None, None);
        self.files[file.0 as usize].pieces = Some(pieces);
        file
    }

    pub fn is_rendered(&self, file: FileId) -> bool {
        self.file(file).pieces.is_some()
    }

    /// The piece of rendered text in which `span` starts.
    pub fn piece_at(&self, span: Span) -> Option<&Piece> {
        let pieces = self.file(span.file).pieces.as_ref()?;
        let after = pieces.partition_point(|piece| piece.range.start <= span.start as usize);
        pieces.get(after.checked_sub(1)?)
    }

    /// Where a template has the rendered text at `span`. What a macro or an import gives over
    /// several lines has no place of its own there.
    pub fn in_template(&self, span: Span) -> Option<Span> {
        let first = self.piece_at(span)?;
        if !first.is_literal && self.text(Span::new(span.file, first.range.clone())).contains('\n')
        {
            return None;
        }
        let last_byte = Span { start: span.end.saturating_sub(1).max(span.start), ..span };
        let is_ahead = |last: &&Piece| {
            last.origin.file == first.origin.file && last.origin.start >= first.origin.start
        };
        let last = self.piece_at(last_byte).filter(is_ahead).unwrap_or(first);
        let text = &self.file(first.origin.file).text;
        let moved = |piece: &Piece, at: u32, otherwise: u32| {
            let offset = (at as usize).saturating_sub(piece.range.start);
            let inside = (piece.origin.start as usize + offset).min(piece.origin.end as usize);
            text.floor_char_boundary(if piece.is_literal { inside } else { otherwise as usize })
        };
        let start = moved(first, span.start, first.origin.start);
        let end = moved(last, span.end, last.origin.end).max(start);
        Some(Span { via: span.via, ..Span::new(first.origin.file, start..end) })
    }
}
