//! CSV text to cells that know their place.

use std::ops::Range;

use crate::source::{FileId, Span};

#[derive(Clone)]
pub struct Cell {
    pub text: String,
    pub span: Span,
}

pub fn filled(row: &[Cell]) -> impl Iterator<Item = &Cell> + Clone {
    row.iter().filter(|cell| !cell.text.is_empty())
}

pub fn rows(text: &str, file: FileId, delimiter: u8) -> impl Iterator<Item = Vec<Cell>> {
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    std::iter::from_fn(move || {
        let (start, mut record) = (reader.position().byte() as usize, csv::StringRecord::new());
        reader.read_record(&mut record).ok().filter(|is_read| *is_read)?;
        let places = cell_ranges(text, start..reader.position().byte() as usize, delimiter);
        let cells = record.iter().zip(places).map(|(content, range)| Cell {
            text: content.trim().to_owned(),
            span: Span::new(file, range),
        });
        Some(cells.collect())
    })
}

/// The length of a cell's quoted part with both quotes, or nothing if the quote is never closed.
pub fn quoted_length(raw: &str) -> Option<usize> {
    let mut length = 0;
    // A doubled quote reads as the end of one part and the start of the next.
    while raw[length..].starts_with('"') {
        length += raw[length + 1..].find('"')? + 2;
    }
    Some(length)
}

/// Whether the text has a delimiter as a row does. In prose, a space follows a comma.
pub fn has_tight_delimiter(text: &str, delimiter: u8) -> bool {
    text.split(char::from(delimiter)).skip(1).any(|after| !after.starts_with(' '))
}

/// The CSV reader gives only the place of a whole record.
fn cell_ranges(
    text: &str,
    record: Range<usize>,
    delimiter: u8,
) -> impl Iterator<Item = Range<usize>> {
    let mut rest = text.get(record.clone()).unwrap_or_default().trim_start_matches(['\r', '\n']);
    std::iter::repeat_with(move || {
        let quoted = quoted_length(rest).unwrap_or(rest.len());
        let length =
            rest[quoted..].find(char::from(delimiter)).map_or(rest.len(), |at| quoted + at);
        let cell = &rest[..length];
        let first = record.end - rest.len() + length - cell.trim_start().len();
        rest = rest.get(length + 1..).unwrap_or_default();
        first..first + cell.trim().len()
    })
}
