//! CSV text to cells that know their place.

use std::ops::Range;

use crate::source::{FileId, Span};

pub struct Cell {
    pub text: String,
    pub span: Span,
}

pub fn filled(row: &[Cell]) -> usize {
    row.iter().filter(|cell| !cell.text.is_empty()).count()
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

/// The CSV reader gives only the place of a whole record.
fn cell_ranges(
    text: &str,
    record: Range<usize>,
    delimiter: u8,
) -> impl Iterator<Item = Range<usize>> {
    let raw = text.get(record.clone()).unwrap_or_default();
    let content = raw.trim_start_matches(['\r', '\n']);
    let (mut start, mut is_quoted) = (record.end - content.len(), false);
    let cells = content.split(move |letter| {
        is_quoted ^= letter == '"';
        !is_quoted && letter == char::from(delimiter)
    });
    let ranges = cells.map(move |cell| {
        let first = start + cell.len() - cell.trim_start().len();
        start += cell.len() + 1;
        first..first + cell.trim().len()
    });
    ranges.chain(std::iter::repeat(record.end..record.end))
}
