//! Nodes from CSV, as spreadsheets and NetBox save it.

mod cells;
mod columns;

use indexmap::IndexMap;

use super::format::Format;
use super::site::{BOOT_PORT, NUMBERED_PORT};
use crate::decode::{At, Decode, Value};
use crate::diagnostic::{MISSING_KEY, WRONG_TYPE, duplicate};
use crate::load::{self, Entry, Kind, Node};
use crate::project::site::NodeSpec;
use crate::session::Session;
use crate::source::{FileId, Span, Text};
use cells::{Cell, filled, rows};
use columns::Column;

/// How far down the header may be.
const MOST_TITLE_ROWS: usize = 20;

pub struct Row {
    pub name: At<Text>,
    pub spec: NodeSpec,
}

pub static FORMAT: Format = Format {
    title: "a spreadsheet",
    claims_text: |file| file.path.extension().is_some_and(|extension| extension == "csv"),
    inventory: Some(|sheet, inventory, session| inventory.rows.extend(read(sheet.file, session))),
    ..Format::BLANK
};

fn read(file: FileId, session: &mut Session<'_>) -> Vec<Row> {
    let text = session.sources.file(file).text.clone();
    if let Some(conflict) = load::merge_conflict(&text, &|range| Span::new(file, range)) {
        session.report(conflict);
        session.lose_track();
        return Vec::new();
    }
    // The right delimiter is the one that splits the header into the most cells.
    let candidates = b",;\t|".iter().filter_map(|&delimiter| {
        let (line, header) = rows(&text, file, delimiter)
            .take(MOST_TITLE_ROWS)
            .enumerate()
            .filter(|(_, row)| columns::is_header(row))
            .max_by_key(|(line, row)| (filled(row), usize::MAX - line))?;
        Some((filled(&header), delimiter, line, header))
    });
    let Some((_, delimiter, line, header)) = candidates.rev().max_by_key(|(cells, ..)| *cells)
    else {
        let diagnostic = MISSING_KEY
            .at(Span::new(file, 0..0), "the spreadsheet has no header with a `name` column");
        session.report(diagnostic.help("start it with a row such as `name,profile,rack,mac,bmc`"));
        session.lose_track();
        return Vec::new();
    };
    let columns = columns::read(&header, session);
    let mut found: IndexMap<String, Row> = IndexMap::new();
    for cells in rows(&text, file, delimiter).skip(line + 1).filter(|cells| filled(cells) > 0) {
        let Some(row) = row(&cells, &columns, session) else { continue };
        let (name, span) = (row.name.value.clone(), row.name.span);
        if let Some(first) = found.insert(name.to_lowercase(), row) {
            session.report(duplicate("node", &name, span, first.name.span));
        }
    }
    found.into_values().collect()
}

/// NetBox has its own words for where a device is in its life.
fn status(written: &str) -> &str {
    match written.to_lowercase().as_str() {
        "active" => "allocated",
        "planned" => "incomplete",
        "staged" => "provisioned",
        "inventory" => "unallocated",
        "offline" | "failed" => "maintenance",
        "decommissioning" => "cancelled",
        _ => written,
    }
}

/// Each of the values in a cell, which has its own place unless quotes have moved it.
fn values(cell: &Cell, separators: &[char], session: &Session<'_>) -> Vec<Node> {
    let raw = session.sources.text(cell.span);
    let words = cell.text.split(separators).map(str::trim).filter(|word| !word.is_empty());
    let nodes = words.map(|word| {
        let start = raw.find(word).map(|at| cell.span.start as usize + at);
        Node::string(
            start.map_or(cell.span, |start| Span::new(cell.span.file, start..start + word.len())),
            word,
        )
    });
    nodes.collect()
}

/// Builds the mapping that the row would be in YAML, so that both are read by the same rules.
fn row(cells: &[Cell], columns: &[Option<Column>], session: &mut Session<'_>) -> Option<Row> {
    let mut name = None;
    let [mut keys, mut bmc, mut macs, mut addresses, mut attributes] = [const { Vec::new() }; 5];
    for (index, cell) in cells.iter().enumerate().filter(|(_, cell)| !cell.text.is_empty()) {
        let raw = session.sources.text(cell.span);
        if raw.starts_with('"') && raw.matches('"').count() % 2 == 1 {
            let diagnostic = WRONG_TYPE
                .at(cell.span, "this quote is never closed, so the cell takes in the rows below");
            session.report(diagnostic.help("close it; a quote inside a cell is written twice"));
        }
        let entry = |key: &str, value| Entry { key: Node::string(cell.span, key), value };
        let plain = |text: &str| Node::string(cell.span, text);
        // NetBox writes an address with its prefix length, and `#N/A` is a failed formula.
        let address = || match cell.text.split_once('/') {
            Some((address, _)) if !cell.text.starts_with('#') => plain(address),
            _ => plain(&cell.text),
        };
        match columns.get(index).and_then(Option::as_ref) {
            Some(Column::Name) => name = Some(plain(&cell.text)),
            Some(Column::Status) => keys.push(entry("status", plain(status(&cell.text)))),
            Some(Column::BmcAddress) => bmc.push(entry("address", address())),
            Some(Column::BmcUser) => bmc.push(entry("user", plain(&cell.text))),
            Some(Column::Key(key)) => keys.push(entry(key, plain(&cell.text))),
            Some(Column::List(key)) => {
                let kind = Kind::List(values(cell, &[',', ';'], session).into());
                keys.push(entry(key, Node { span: cell.span, kind }));
            }
            Some(Column::Mac(port)) => macs.push(entry(port, plain(&cell.text))),
            Some(Column::Macs) => {
                match &values(cell, &[',', ';', ' ', '\n'], session)[..] {
                    [only] => macs.push(entry(BOOT_PORT, only.clone())),
                    all => macs.extend(all.iter().zip(1..).map(|(mac, number)| {
                        entry(&format!("{NUMBERED_PORT}{number}"), mac.clone())
                    })),
                }
            }
            Some(Column::Address(network)) => addresses.push(entry(network, address())),
            Some(Column::Attribute(key)) => {
                attributes.push(entry(key, plain(&cell.text.replace(['\r', '\n', '\t'], " "))))
            }
            Some(Column::Secret) => session.sources.mark_secret(cell.span),
            None => {
                _ = session.report(
                    WRONG_TYPE
                        .at(cell.span, "this cell is in a column without a header")
                        .help("name the column, or quote a cell that holds the delimiter"),
                )
            }
        }
    }
    let first = cells.iter().find(|cell| !cell.text.is_empty())?.span;
    let Some(name) = name else {
        session.report(
            MISSING_KEY
                .at(first, "this row has no name")
                .help("fill in its name, or delete the row"),
        );
        return None;
    };
    let maps = [("bmc", bmc), ("macs", macs), ("addresses", addresses), ("attributes", attributes)];
    keys.extend(maps.map(|(key, entries)| Entry {
        key: Node::string(first, key),
        value: Node::map(first, entries),
    }));
    let name = At::decode(Value::root(&name), session);
    let spec = NodeSpec::decode(Value::root(&Node::map(first, keys)), session);
    Some(Row { name: name.ok()?, spec: spec.ok()? })
}
