//! Nodes from CSV, as spreadsheets save it.

mod agreement;
mod attachment;
mod cells;
mod columns;
mod disks;
mod header;
mod row;
mod sizes;
mod table;

use indexmap::IndexMap;

use super::format::Format;
use crate::diagnostic::{Reported, codes, duplicate};
use crate::load;
use crate::session::Session;
use crate::source::{FileId, Span};
pub use agreement::settle;
pub use attachment::{Attachment, Card, Interface};
pub use cells::Cell;
use cells::{filled, rows};
pub use columns::{Column, folded};
pub use header::Header;
pub use row::{Row, read as read_row, status};
pub use table::Table;

codes! {
    /// Part of a spreadsheet is left out, or may not be read as it was meant: a row is no node, a
    /// cell may have moved, or a cell disagrees with another or with the model.
    MISREAD_SHEET by cause: Warning = "untidy-spreadsheet" => Project("
        networks: {lan: {cidr: 10.0.0.0/24}}
        defaults: {networks: [lan]}
        inventory: nodes.csv
        #> nodes.csv
        name,ip address,primary ipv4
        web,10.0.0.9,10.0.0.8
    ");
}

pub static FORMAT: Format = Format {
    title: "a spreadsheet",
    claims_text: |file| file.path.extension().is_some_and(|extension| extension == "csv"),
    inventory: Some(|sheet, inventory, session| match read(sheet.file, session) {
        Ok(rows) => inventory.rows.extend(rows),
        Err(Reported) => session.lose_track(),
    }),
    ..Format::BLANK
};

pub fn refuse_merge_conflict(file: FileId, session: &mut Session<'_>) -> Result<(), Reported> {
    let text = session.sources.file(file).text.clone();
    let Some(conflict) = load::merge_conflict(&text, &|range| Span::new(file, range)) else {
        return Ok(());
    };
    // An excerpt can take in the rows between the markers.
    for row in rows(&text, file, b',').filter(|row| !row[0].text.starts_with(['<', '=', '>'])) {
        row.iter().for_each(|cell| session.sources.mark_secret(cell.span));
    }
    Err(session.report(conflict))
}

fn read(file: FileId, session: &mut Session<'_>) -> Result<Vec<Row>, Reported> {
    refuse_merge_conflict(file, session)?;
    let text = session.sources.file(file).text.clone();
    let header = header::find(&text, file, session)?;
    header.refuse_stray_quote(session)?;
    let table = Table { header: &header, columns: &columns::read(&header.cells, session) };
    let mut found: IndexMap<String, Row> = IndexMap::new();
    for cells in header.rows_below(&text, file) {
        if filled(&cells).next().is_none() || !table.admits(&cells, session) {
            continue;
        }
        let Some(row) = row::read(table.named(&cells), session) else { continue };
        let (name, span) = (row.name.value.clone(), row.name.span);
        if let Some(first) = found.insert(name.to_lowercase(), row) {
            session.report(duplicate("node", &name, span, first.name.span));
        }
    }
    Ok(found.into_values().collect())
}

/// Keeps a row out of excerpts, but for the first cell, by which the reader knows it.
fn mask_after_first(row: &[Cell], session: &mut Session<'_>) {
    for (index, cell) in row.iter().enumerate() {
        // A first cell with a stray quote holds the others too.
        if index > 0 || session.sources.text(cell.span).starts_with('"') {
            session.sources.mark_secret(cell.span);
        }
    }
}
