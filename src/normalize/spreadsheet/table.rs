//! Decides which of the rows below the header are nodes, and have their cells where they belong.

use super::cells::{Cell, filled, has_tight_delimiter, quoted_length};
use super::columns::{self, Column, Meaning, folded};
use super::header::{self, Header};
use super::{MISREAD_SHEET, mask_after_first};
use crate::diagnostic::{Diagnostic, Severity, WRONG_TYPE, cause, words};
use crate::ir::names;
use crate::session::Session;
use crate::source::Span;

const TOTAL_WORDS: [&str; 5] = ["total", "totals", "subtotal", "sum", "average"];

pub struct Table<'a> {
    pub header: &'a Header,
    /// A column without a header stands for nothing.
    pub columns: &'a [Option<Column>],
}

impl Table<'_> {
    /// Whether the row is to be read as a node. If not, that has been reported.
    pub fn admits(&self, row: &[Cell], session: &mut Session<'_>) -> bool {
        for (column, cell) in self.named(row) {
            if column.is_secret {
                session.sources.mark_secret(cell.span);
            }
        }
        let misfit = self.stray_quote(row, session).or_else(|| self.stray_cell(row));
        let is_short = (2..self.width()).contains(&row.len());
        // Its cells may have moved, so any of them could be the password.
        if (misfit.is_some() || is_short) && self.has_secrets() {
            mask_after_first(row, session);
        }
        if let Some(diagnostic) = misfit {
            let is_error = diagnostic.severity == Severity::Error;
            session.report(diagnostic);
            if is_error {
                session.diagnostics.mark_model_partial();
            }
            return !is_error;
        }
        if let Some(diagnostic) = self.other_header(row).or_else(|| self.total(row)) {
            session.report(diagnostic);
            return false;
        }
        if let Some(last) = row.last().filter(|_| is_short) {
            self.report_short_row(last, row.len(), session);
        }
        true
    }

    /// The filled cells that have a header.
    pub fn named<'r>(&self, row: &'r [Cell]) -> impl Iterator<Item = (&Column, &'r Cell)> {
        let cells = self.columns.iter().zip(row).filter(|(_, cell)| !cell.text.is_empty());
        cells.filter_map(|(column, cell)| Some((column.as_ref()?, cell)))
    }

    fn has_secrets(&self) -> bool {
        self.columns.iter().flatten().any(|column| column.is_secret)
    }

    /// Up to the last column that has a header.
    fn width(&self) -> usize {
        self.columns.iter().rposition(Option::is_some).map_or(0, |last| last + 1)
    }

    fn stray_quote(&self, row: &[Cell], session: &Session<'_>) -> Option<Diagnostic> {
        row.iter().enumerate().find_map(|(index, cell)| {
            let raw = Some(session.sources.text(cell.span)).filter(|raw| raw.starts_with('"'))?;
            let quote_at = |offset: usize| {
                let start = cell.span.start as usize + offset;
                Span::new(cell.span.file, start..start + 1)
            };
            let mut help = "close it; a quote inside a cell is written twice";
            let Some(length) = quoted_length(raw) else {
                let message = "this quote is never closed, so the cell takes in the rows below";
                return Some(WRONG_TYPE.at(quote_at(0), message).help(help));
            };
            let (lines, ends_early) = (raw[..length].lines().count(), length < raw.len());
            let taken = match lines {
                1 if ends_early && raw.as_bytes()[..length].contains(&self.header.delimiter) => {
                    "the next cell".into()
                }
                1 if self.has_secrets() && self.holds_cells(&cell.text, index, row.len()) => {
                    help = "delete the quotes; if it is one cell, write a delimiter for each empty one";
                    "the next cell".into()
                }
                2.. if ends_early || self.holds_rows(&cell.text, index, row.len()) => {
                    format!("{} below", words::count(lines - 1, "row"))
                }
                _ => return None,
            };
            // A cell that is properly closed may be a note that only looks like rows. But if it
            // has taken in a password, that must not go on into the outputs.
            let code = match (ends_early && lines > 1) || self.has_secrets() {
                true => &WRONG_TYPE,
                false => cause!(MISREAD_SHEET, "stray-quote"),
            };
            let diagnostic = code.at(quote_at(0), format!("this quote takes in {taken}"));
            Some(diagnostic.also(quote_at(length - 1), "it ends here").help(help))
        })
    }

    /// Whether a cell of one line stands for several: it is a name, or it has all that its row lacks.
    fn holds_cells(&self, text: &str, index: usize, length: usize) -> bool {
        let delimiters = text.matches(char::from(self.header.delimiter)).count();
        let fills_row = (length + 1..=length + delimiters).contains(&self.width());
        let mut covered = self.columns.iter().skip(index).take(delimiters + 1).flatten();
        has_tight_delimiter(text, self.header.delimiter)
            && match self.columns.get(index).and_then(Option::as_ref).map(|own| &own.meaning) {
                Some(Meaning::Name) => true,
                // A list is meant to hold delimiters.
                Some(Meaning::List(_) | Meaning::Macs) => {
                    fills_row && covered.any(|column| column.is_secret)
                }
                _ => fills_row,
            }
    }

    /// Whether the lines of a cell have the cells of rows. It is at `index` in a row of `length` cells.
    fn holds_rows(&self, text: &str, index: usize, length: usize) -> bool {
        let delimiter = char::from(self.header.delimiter);
        let lines: Vec<Vec<_>> = text.lines().map(|line| line.split(delimiter).collect()).collect();
        // In prose, a space follows a comma.
        let is_tabular = |cells: &Vec<&str>| !cells.iter().any(|cell| cell.starts_with(' '));
        let has_name = |cells: &Vec<&str>| {
            self.columns.iter().zip(cells).any(|(column, cell)| {
                column.as_ref().is_some_and(Column::is_name) && names::is_dns_name(cell.trim())
            })
        };
        let cells_without_quotes = length - 1 + lines.iter().map(Vec::len).sum::<usize>();
        let fills_rows =
            self.width() > 1 && cells_without_quotes == lines.len() * self.header.cells.len();
        (fills_rows && lines.iter().all(is_tabular))
            || (lines.iter().skip(1))
                .any(|cells| cells.len() > index.max(1) && is_tabular(cells) && has_name(cells))
    }

    fn stray_cell(&self, row: &[Cell]) -> Option<Diagnostic> {
        let (_, cell) = row.iter().enumerate().find(|(index, cell)| {
            !cell.text.is_empty() && self.columns.get(*index).is_none_or(Option::is_none)
        })?;
        let diagnostic = WRONG_TYPE.at(cell.span, "this cell is in a column without a header");
        Some(diagnostic.help("name the column, or quote a cell that holds the delimiter"))
    }

    /// A program writes every cell, so a missing one may be missing from the middle.
    fn report_short_row(&self, last: &Cell, length: usize, session: &mut Session<'_>) {
        let cause = cause!(MISREAD_SHEET, "short-row");
        session.diagnostics.push_shared(cause, last.span.file, |code| {
            let (cells, columns) = (words::count(length, "cell"), self.width());
            code.at(last.span, format!("this row has {cells}, but the header has {columns}"))
                .label("the columns after this one are taken to be empty")
                .help("write a delimiter for each empty cell, so that none can have moved")
        });
    }

    /// Joined exports repeat their header, and a second table may have another.
    fn other_header(&self, row: &[Cell]) -> Option<Diagnostic> {
        let likeness = header::likeness(row)?;
        let (at, first) = (filled(row).next()?.span, filled(&self.header.cells).next()?.span);
        let headings = |cells: &[Cell]| -> Vec<String> {
            cells.iter().take(self.width()).map(|cell| folded(&cell.text)).collect()
        };
        if headings(row) == headings(&self.header.cells) {
            let diagnostic = cause!(MISREAD_SHEET, "repeated-header")
                .at(at, "this row repeats the header, and is left out");
            return Some(diagnostic.severity(Severity::Note).help("delete the row"));
        }
        let (_, name) = self.named(row).find(|(column, _)| column.is_name())?;
        let is_heading = |cell: &Cell| {
            let heading = folded(&cell.text);
            self.header.cells.iter().any(|own| folded(&own.text) == heading)
        };
        let is_header = match is_heading(name) {
            true => {
                likeness.known_columns > 1
                    || filled(row).filter(|cell| is_heading(cell)).count() > 1
            }
            false => likeness.has_sure_name && columns::is_known(&name.text),
        };
        is_header.then(|| {
            WRONG_TYPE
                .at(at, "this row is a second header, with other columns than the first")
                .also(first, "the first header")
                .help("put each table in a file of its own, and list both under `inventory`")
        })
    }

    /// A machine that is really called `total` has an address, a MAC or a profile.
    fn total(&self, row: &[Cell]) -> Option<Diagnostic> {
        let name = self.named(row).find(|(column, _)| column.is_name()).map(|(_, cell)| cell);
        let label = name.or(filled(row).next())?;
        let lower = label.text.to_lowercase();
        let lower = lower.replace("-total", " total");
        let mut label_words = lower.split([' ', ':', '(']);
        let is_machine = || {
            self.named(row).any(|(column, cell)| {
                column.identifies_machine() && cell.text.parse::<f64>().is_err()
            })
        };
        (label_words.any(|word| TOTAL_WORDS.contains(&word)) && !is_machine()).then(|| {
            let message = format!(
                "`{}` is taken for a row of totals, and left out",
                words::excerpt(&label.text)
            );
            cause!(MISREAD_SHEET, "total-row")
                .at(label.span, message)
                .severity(Severity::Note)
                .help("delete the row; if it is a node, give it a profile, a role or a MAC")
        })
    }
}

impl Column {
    fn is_name(&self) -> bool {
        matches!(self.meaning, Meaning::Name)
    }

    fn identifies_machine(&self) -> bool {
        use Meaning::*;
        matches!(self.meaning, List(_) | Mac(_) | Macs | Address(_) | Bmc(_) | Key("hostname"))
    }
}
