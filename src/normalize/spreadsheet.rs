//! Nodes from CSV, as spreadsheets and NetBox save it.

use std::ops::Range;

use super::site::format::NodeSpec;
use super::site::{ANY_NETWORK, BOOT_PORT, NUMBERED_PORT};
use crate::check::NO_EFFECT;
use crate::decode::{At, Decode, MISSING_KEY, Value, WRONG_TYPE, duplicate};
use crate::diagnostic::words;
use crate::load::{Entry, Kind, Node};
use crate::session::Session;
use crate::source::{FileId, Span, Text};

const NAME_HEADERS: [&str; 7] =
    ["name", "node", "device", "server", "host", "hostname", "host_name"];
const PLAIN_KEYS: [&str; 13] = [
    "rack",
    "status",
    "pool",
    "secondary_role",
    "firmware",
    "os",
    "os_url",
    "kernel_arguments",
    "cpus",
    "memory",
    "image",
    "nic_model",
    "virtual",
];
/// How far down the header may be.
const MOST_TITLE_ROWS: usize = 20;

pub struct Row {
    pub name: At<Text>,
    pub spec: NodeSpec,
}

#[derive(Clone)]
struct Cell {
    text: String,
    span: Span,
}

enum Column {
    Name,
    /// A key of a node. With `true`, the cell may list several values.
    Key(&'static str, bool),
    /// The MAC of this port.
    Mac(String),
    /// The MACs of all ports, in order.
    Macs,
    /// The address on this network.
    Address(String),
    BmcUser,
    Attribute(String),
    Secret,
}

pub fn read(file: FileId, session: &mut Session<'_>) -> Vec<Row> {
    let text = session.sources.file(file).text.clone();
    let is_header = |row: &Vec<Cell>| {
        row.iter().any(|cell| NAME_HEADERS.contains(&folded(&cell.text).as_str()))
    };
    // The right delimiter is the one that splits the header into the most cells.
    let candidates = b",;\t|".iter().filter_map(|&delimiter| {
        let (line, header) = rows(&text, file, delimiter)
            .take(MOST_TITLE_ROWS)
            .enumerate()
            .filter(|(_, row)| is_header(row))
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
    let columns = columns(&header, session);
    let mut found: indexmap::IndexMap<String, Row> = indexmap::IndexMap::new();
    for cells in rows(&text, file, delimiter).skip(line + 1).filter(|cells| filled(cells) > 0) {
        let Some(row) = row(&cells, &columns, session) else { continue };
        let (name, span) = (row.name.value.clone(), row.name.span);
        if let Some(first) = found.insert(name.to_lowercase(), row) {
            session.report(duplicate("node", &name, span, first.name.span));
        }
    }
    found.into_values().collect()
}

fn filled(row: &[Cell]) -> usize {
    row.iter().filter(|cell| !cell.text.is_empty()).count()
}

fn rows(text: &str, file: FileId, delimiter: u8) -> impl Iterator<Item = Vec<Cell>> {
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

/// Lower case, with one `_` for each run of other characters than letters and digits.
fn folded(header: &str) -> String {
    let lower = header.to_lowercase();
    lower
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join("_")
}

fn columns(header: &[Cell], session: &mut Session<'_>) -> Vec<Option<Column>> {
    let names: Vec<String> = header.iter().map(|cell| folded(&cell.text)).collect();
    let name_header = NAME_HEADERS.into_iter().find(|it| names.iter().any(|name| name == it));
    let columns = names.iter().zip(header).enumerate().map(|(index, (name, cell))| {
        if let Some(first) = names[..index].iter().position(|it| it == name && !name.is_empty()) {
            session.report(duplicate("column", &cell.text, cell.span, header[first].span));
        }
        let known = PLAIN_KEYS
            .into_iter()
            .chain(["profile", "hostname"])
            .filter(|key| names.iter().all(|it| it != key));
        if let Some(meant) = words::closest(name, known).filter(|it| it.is_clear) {
            let diagnostic = NO_EFFECT
                .at(cell.span, format!("the column `{}` is read as a free attribute", cell.text));
            session.report(diagnostic.help(format!("did you mean `{}`?", meant.word)));
        }
        (!name.is_empty()).then(|| {
            if Some(name.as_str()) == name_header { Column::Name } else { column(name, &cell.text) }
        })
    });
    columns.collect()
}

fn column(name: &str, written: &str) -> Column {
    // NetBox puts this before a custom field.
    let name = name.strip_prefix("cf_").unwrap_or(name);
    // Ports and networks keep their own punctuation.
    let rest = |prefix: &str| {
        written
            .get(written.to_lowercase().find(prefix)? + prefix.len()..)
            .map(|it| it.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase())
    };
    match name {
        "profile" | "profiles" => Column::Key("profile", true),
        "role" | "roles" | "device_role" | "primary_role" => Column::Key("role", true),
        "bmc" | "bmc_address" | "bmc_ip" | "ipmi" | "ipmi_address" | "ipmi_ip" | "ilo"
        | "ilo_ip" | "idrac" | "oob_ip" => Column::Key("bmc", false),
        "hostname" | "host_name" | "fqdn" => Column::Key("hostname", false),
        "mac" | "macs" | "mac_address" | "mac_addresses" => Column::Macs,
        "boot_mac" | "pxe_mac" => Column::Mac(BOOT_PORT.into()),
        "ip" | "ip_address" | "address" | "primary_ip" | "primary_ipv4" | "ipv4_address" => {
            Column::Address(ANY_NETWORK.into())
        }
        "primary_ipv6" | "ipv6_address" => Column::Address(format!("{ANY_NETWORK} (v6)")),
        "bmc_user" => Column::BmcUser,
        "bmc_mac" | "ipmi_mac" => Column::Attribute(name.into()),
        _ if super::collins::is_credential(name) => Column::Secret,
        _ => {
            let key = PLAIN_KEYS.into_iter().find(|key| *key == name);
            let port = name
                .strip_prefix("mac")
                .map(|it| it.trim_start_matches("_address").trim_start_matches('_'));
            match (key, port) {
                (Some(key), _) => Column::Key(key, false),
                (_, Some(number)) if number.parse::<usize>().is_ok() => {
                    Column::Mac(format!("{NUMBERED_PORT}{number}"))
                }
                _ if name.starts_with("mac_") => Column::Mac(rest("mac").unwrap_or_default()),
                _ if name.ends_with("_mac") => Column::Mac(name.trim_end_matches("_mac").into()),
                _ if name.starts_with("ip_") => Column::Address(rest("ip").unwrap_or_default()),
                _ => Column::Attribute(name.into()),
            }
        }
    }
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
    let (mut name, mut keys, mut macs, mut addresses, mut attributes) =
        (None, Vec::new(), Vec::new(), Vec::new(), Vec::new());
    let mut bmc = Vec::new();
    for (index, cell) in cells.iter().enumerate().filter(|(_, cell)| !cell.text.is_empty()) {
        let raw = session.sources.text(cell.span);
        if raw.starts_with('"') && raw.matches('"').count() % 2 == 1 {
            let diagnostic = WRONG_TYPE
                .at(cell.span, "this quote is never closed, so the cell takes in the rows below");
            session.report(diagnostic.help("close it; a quote inside a cell is written twice"));
        }
        let entry = |key: &str, value| Entry { key: Node::string(cell.span, key), value };
        let plain = |text: &str| Node::string(cell.span, text);
        // NetBox writes an address with its prefix length.
        let address = || plain(cell.text.split('/').next().unwrap_or_default());
        match columns.get(index).and_then(Option::as_ref) {
            Some(Column::Name) => name = Some(plain(&cell.text)),
            Some(Column::Key("status", _)) => keys.push(entry("status", plain(status(&cell.text)))),
            Some(Column::Key("bmc", _)) => bmc.push(entry("address", address())),
            Some(Column::BmcUser) => bmc.push(entry("user", plain(&cell.text))),
            Some(Column::Key(key, false)) => keys.push(entry(key, plain(&cell.text))),
            Some(Column::Key(key, true)) => keys.push(entry(
                key,
                Node {
                    span: cell.span,
                    kind: Kind::List(values(cell, &[',', ';'], session).into()),
                },
            )),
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
    let (name, spec) = (
        At::decode(Value::root(&name), session),
        NodeSpec::decode(Value::root(&Node::map(first, keys)), session),
    );
    Some(Row { name: name.ok()?, spec: spec.ok()? })
}
