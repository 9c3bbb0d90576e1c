//! Finds the delimiter, and the header among the titles above it and the nodes below.

use std::net::IpAddr;

use super::cells::{Cell, filled, has_tight_delimiter, quoted_length, rows};
use super::columns::{self, NAME_HEADERS, folded};
use super::{MISREAD_SHEET, mask_after_first};
use crate::decode::Scalar;
use crate::diagnostic::{MISSING_KEY, Reported, Severity, WRONG_TYPE, cause};
use crate::ir::Mac;
use crate::session::Session;
use crate::source::{FileId, Span, is_credential};

const DELIMITERS: &[u8] = b",;\t|";
/// How far down the header may be.
const MOST_TITLE_ROWS: usize = 20;
/// The other words for the name column, such as `server`, are also roles and titles.
const SURE_NAME_HEADERS: [&str; 3] = ["name", "hostname", "host_name"];

pub struct Header {
    pub delimiter: u8,
    /// How many rows are above it.
    pub line: usize,
    pub cells: Vec<Cell>,
}

impl Header {
    /// The first row near the top that passes the test, with any delimiter.
    pub fn first(text: &str, file: FileId, test: impl Fn(&[Cell]) -> bool) -> Option<Header> {
        let found = DELIMITERS.iter().filter_map(|&delimiter| {
            let mut top = rows(text, file, delimiter).take(MOST_TITLE_ROWS).enumerate();
            top.find(|(_, row)| test(row)).map(|(line, cells)| Header { delimiter, line, cells })
        });
        found.min_by_key(|header| header.line)
    }

    pub fn rows_below(&self, text: &str, file: FileId) -> impl Iterator<Item = Vec<Cell>> {
        rows(text, file, self.delimiter).skip(self.line + 1)
    }

    /// A heading that has taken in others leaves their columns unknown, and one may be of passwords.
    pub fn refuse_stray_quote(&self, session: &mut Session<'_>) -> Result<(), Reported> {
        let has_taken_others = |cell: &&Cell| {
            let raw = session.sources.text(cell.span);
            let is_joined = has_tight_delimiter(&cell.text, self.delimiter);
            quoted_length(raw).is_none()
                || (is_joined && (raw.contains('\n') || is_credential(&cell.text)))
        };
        let Some(Span { file, start, .. }) =
            self.cells.iter().find(has_taken_others).map(|cell| cell.span)
        else {
            return Ok(());
        };
        let (start, text) = (start as usize, &session.sources.file(file).text);
        let below = text[start..].find('\n').map_or(text.len(), |at| start + at)..text.len();
        session.sources.mark_secret(Span::new(file, below));
        let diagnostic = WRONG_TYPE
            .at(Span::new(file, start..start + 1), "this quote takes in more than one heading");
        Err(session.report(diagnostic.help("delete it, or close it where the heading ends")))
    }
}

/// How much a row looks like a header.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Likeness {
    pub has_sure_name: bool,
    pub known_columns: usize,
}

pub fn likeness(row: &[Cell]) -> Option<Likeness> {
    let has = |headers: &[&str]| row.iter().any(|cell| headers.contains(&&*folded(&cell.text)));
    let is_data =
        |cell: &Cell| Mac::parse(&cell.text).is_some() || cell.text.parse::<IpAddr>().is_ok();
    (has(&NAME_HEADERS) && !row.iter().any(is_data)).then(|| Likeness {
        has_sure_name: has(&SURE_NAME_HEADERS),
        known_columns: filled(row).filter(|cell| columns::is_known(&cell.text)).count(),
    })
}

fn width(row: &[Cell]) -> usize {
    filled(row).count()
}

pub fn find(text: &str, file: FileId, session: &mut Session<'_>) -> Result<Header, Reported> {
    let readings = DELIMITERS.iter().filter_map(|&delimiter| {
        let top: Vec<_> = rows(text, file, delimiter).take(MOST_TITLE_ROWS).collect();
        let (line, likeness) = choose(&top)?;
        Some(((likeness, width(&top[line]), usize::MAX - line), delimiter, line, top))
    });
    let Some((_, delimiter, line, mut top)) = readings.rev().max_by_key(|(rank, ..)| *rank) else {
        return Err(report_missing(text, file, session));
    };
    top.truncate(line + 1);
    let cells = top.pop().unwrap_or_default();
    let is_joined = |cell: &Cell| has_tight_delimiter(&cell.text, delimiter);
    // A quote has made one cell of the real header.
    if is_doubtful(&cells) && top.iter().flatten().any(is_joined) {
        return Err(report_missing(text, file, session));
    }
    let is_like_a_row = |row: &&Vec<Cell>| width(row) >= width(&cells).max(2);
    for row in top.iter().filter(|row| is_like_a_row(row) || likeness(row).is_some()) {
        mask_after_first(row, session);
        // The real header is the row above, and this is a node whose role is `server`.
        if is_like_a_row(&row) && is_doubtful(&cells) {
            return Err(report_missing(text, file, session));
        }
        let at = filled(row).next().map_or(Span::NONE, |cell| cell.span);
        let diagnostic = cause!(MISREAD_SHEET, "row-above-header")
            .at(at, "this row is taken for a title, and all above the header is left out")
            .also(filled(&cells).next().map_or(Span::NONE, |cell| cell.span), "the header")
            .help("delete the row, or move it below the header");
        session.report(if width(row) == 1 {
            diagnostic.severity(Severity::Note)
        } else {
            diagnostic
        });
    }
    Ok(Header { delimiter, line, cells })
}

/// The first row that could be a header is it, unless a wider one is plainly more like one.
fn choose(top: &[Vec<Cell>]) -> Option<(usize, Likeness)> {
    let candidates = top.iter().enumerate().filter_map(|(line, row)| Some((line, likeness(row)?)));
    candidates.reduce(|first, later| {
        let (title, row) = (&top[first.0], &top[later.0]);
        let is_title = match width(title) {
            1 => later.1 >= first.1,
            _ if first.1.has_sure_name && first.1.known_columns > 1 => false,
            _ => later.1 > first.1 && !is_doubtful(row),
        };
        if is_title && width(row) > width(title) { later } else { first }
    })
}

/// Only a word such as `server` makes it a header, and a node's name could stand before that.
fn is_doubtful(row: &[Cell]) -> bool {
    likeness(row).is_none_or(|likeness| !likeness.has_sure_name && likeness.known_columns < 3)
        && filled(row).next().is_some_and(|first| !columns::is_known(&first.text))
}

fn report_missing(text: &str, file: FileId, session: &mut Session<'_>) -> Reported {
    // Without a header, nothing says which cells are passwords.
    let first_cell = text.find([',', ';', '\t', '|', '\n']).map_or(text.len(), |at| at + 1);
    session.sources.mark_secret(Span::new(file, first_cell..text.len()));
    let diagnostic =
        MISSING_KEY.at(Span::new(file, 0..0), "the spreadsheet has no header with a `name` column");
    session.report(diagnostic.help("start it with a row such as `name,profile,rack,mac,bmc`"))
}
