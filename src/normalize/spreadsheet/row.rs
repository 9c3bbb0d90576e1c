//! One row to a node's keys.

use std::net::IpAddr;

use indexmap::IndexMap;
use ipnet::IpNet;

use super::MISREAD_SHEET;
use super::attachment::{Attachment, Card};
use super::cells::Cell;
use super::columns::{Checked, Column, Fact, Meaning};
use super::disks;
use super::sizes::{self, Unit};
use crate::decode::{At, Decode, Scalar, Value};
use crate::diagnostic::{MISSING_KEY, cause, words};
use crate::ir::{Architecture, ByteSize, Mac};
use crate::load::{Entry, Kind, Node};
use crate::normalize::site::{ANY_NETWORK, BOOT_PORT, NUMBERED_PORT};
use crate::project::site::NodeSpec;
use crate::session::Session;
use crate::source::{Span, Text};

pub struct Row {
    pub name: At<Text>,
    pub spec: NodeSpec,
    /// These two change the system disk and leave the rest of `disks`, which no node key can do.
    pub disk_device: Option<At<Text>>,
    pub disk_size: Option<At<ByteSize>>,
    pub expected: Vec<(Fact, At<Text>)>,
    /// The addresses for which it names no network. The node's host name stands for the first.
    pub attachments: Vec<Attachment>,
    /// The cards whose MACs count if the node has a port of that name.
    pub cards: Vec<Card>,
    /// The name that its BMC has in DNS already.
    pub bmc_name: Option<Text>,
    /// It is from a program that knows the node's wiring better than `networks` does.
    pub is_exported: bool,
}

impl Row {
    /// The position of the attachment with this address.
    pub fn attachment(&self, address: IpAddr) -> Option<usize> {
        self.attachments.iter().position(|own| own.address.addr() == address)
    }
}

/// Where in the node a value goes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Section {
    Name,
    Keys,
    Bmc,
    Macs,
    Addresses,
    Attributes,
    SystemDisk,
}

/// Builds the mapping that the row would be in YAML, so that both are read by the same rules.
struct Builder<'s, 'i> {
    values: IndexMap<(Section, Text), Node>,
    expected: Vec<(Fact, At<Text>)>,
    attachments: IndexMap<Text, At<IpNet>>,
    session: &'s mut Session<'i>,
}

/// `cells` are the filled ones.
pub fn read<'r>(
    cells: impl Iterator<Item = (&'r Column, &'r Cell)>,
    session: &mut Session<'_>,
) -> Option<Row> {
    let mut builder = Builder {
        values: IndexMap::new(),
        expected: Vec::new(),
        attachments: IndexMap::new(),
        session,
    };
    let mut cells = cells.peekable();
    let first = cells.peek()?.1.span;
    let (mut unapplied_disks, mut is_disk_settled) = (Vec::new(), false);
    for (column, cell) in cells {
        builder.add(column, cell);
        is_disk_settled |= disks::settles_choice(column, cell);
        if disks::is_unapplied(column, cell) {
            unapplied_disks.push((column, cell));
        }
    }
    let Builder { values, expected, mut attachments, .. } = builder;
    attachments.sort_keys();
    let value = |section, key: &str| values.get(&(section, Text::new(key)));
    let Some(name) = value(Section::Name, "name") else {
        let diagnostic = MISSING_KEY.at(first, "this row has no name");
        session.report(diagnostic.help("fill in its name, or delete the row"));
        return None;
    };
    let entries = |wanted: Section| -> Vec<Entry> {
        let own = values.iter().filter(|((section, _), _)| *section == wanted);
        own.map(|((_, key), value)| Entry {
            key: Node::string(value.span, key),
            value: value.clone(),
        })
        .collect()
    };
    let mut keys = entries(Section::Keys);
    let maps = [
        ("bmc", Section::Bmc),
        ("macs", Section::Macs),
        ("addresses", Section::Addresses),
        ("attributes", Section::Attributes),
    ];
    keys.extend(maps.map(|(key, section)| Entry {
        key: Node::string(first, key),
        value: Node::map(first, entries(section)),
    }));
    let name = At::decode(Value::root(name), session);
    let spec = NodeSpec::decode(Value::root(&Node::map(first, keys)), session);
    let of_disk = |key| value(Section::SystemDisk, key).map(Value::root);
    if !is_disk_settled {
        unapplied_disks
            .into_iter()
            .for_each(|(column, cell)| disks::report_unapplied(column, cell, session));
    }
    Some(Row {
        disk_device: of_disk("install disk").and_then(|device| device.read(session).ok()),
        disk_size: of_disk("disk size").and_then(|size| size.read(session).ok()),
        name: name.ok()?,
        spec: spec.ok()?,
        expected,
        attachments: attachments.into_values().map(Attachment::primary).collect(),
        cards: Vec::new(),
        bmc_name: None,
        is_exported: false,
    })
}

impl Builder<'_, '_> {
    fn add(&mut self, column: &Column, cell: &Cell) {
        let plain = |text: &str| Node::string(cell.span, text);
        if let Some(key) = &column.attribute {
            self.set(Section::Attributes, key, plain(&cell.text.replace(['\r', '\n', '\t'], " ")));
        }
        // NetBox writes an address with its prefix length, and `#N/A` is a failed formula.
        let (address, prefix) = match cell.text.split_once('/') {
            Some((address, prefix)) if !cell.text.starts_with('#') => (address, Some(prefix)),
            _ => (cell.text.as_str(), None),
        };
        match &column.meaning {
            Meaning::Name => self.set(Section::Name, "name", plain(&cell.text)),
            Meaning::Status => self.set(Section::Keys, "status", plain(status(&cell.text))),
            Meaning::Bmc("address") => self.set(Section::Bmc, "address", plain(address)),
            Meaning::Bmc(key) => self.set(Section::Bmc, key, plain(&cell.text)),
            Meaning::Key(key) => self.set(Section::Keys, key, plain(&cell.text)),
            Meaning::List(key) => {
                let kind = Kind::List(self.split(cell, &[',', ';']).into());
                self.set(Section::Keys, key, Node { span: cell.span, kind });
            }
            Meaning::Mac(port) => self.set(Section::Macs, port, plain(&cell.text)),
            Meaning::Macs => match &self.split(cell, &[',', ';', ' ', '\n'])[..] {
                [only] => self.set(Section::Macs, BOOT_PORT, only.clone()),
                all => all.iter().zip(1..).for_each(|(mac, number)| {
                    self.set(Section::Macs, &format!("{NUMBERED_PORT}{number}"), mac.clone());
                }),
            },
            Meaning::Address(network) => {
                // NetBox's `IP Address` is of either family, and stands beside a column for each.
                let family =
                    if network == ANY_NETWORK && address.contains(':') { " (v6)" } else { "" };
                let key = Text::from(format!("{network}{family}"));
                self.set(Section::Addresses, &key, plain(address));
                let bare = || address.parse::<IpAddr>().ok().map(IpNet::from);
                let subnet =
                    cell.text.parse().ok().or_else(bare).filter(|_| network == ANY_NETWORK);
                self.attachments.extend(subnet.map(|subnet| (key, At::new(subnet, cell.span))));
                let prefix = prefix.map(|prefix| At::new(prefix.into(), cell.span));
                self.expected.extend(prefix.map(|prefix| (Fact::Netmask, prefix)));
            }
            Meaning::Checked(key) => self.add_checked(column, cell, *key),
            Meaning::Cpus => match cell.text.parse::<f64>() {
                // NetBox writes `2.00`, and can give a machine part of a processor.
                Ok(count @ 0.01..=4096.0) => {
                    self.set(Section::Keys, "cpus", plain(&count.ceil().to_string()))
                }
                _ => self.pass_over(column, cell, "a number of processors", "write a number"),
            },
            Meaning::Memory(unit) => match sizes::memory(&cell.text, *unit) {
                Some(size) => self.set(Section::Keys, "memory", plain(&format!("{}B", size.0))),
                None => {
                    self.pass_over(column, cell, "a size", "give the unit, as in `Memory (GB)`")
                }
            },
            Meaning::Disk(unit) => self.add_disk(column, cell, *unit),
            Meaning::Expected(fact) => {
                self.expected.push((*fact, At::new(cell.text.as_str().into(), cell.span)));
            }
            Meaning::Nothing => {}
        }
    }

    fn add_checked(&mut self, column: &Column, cell: &Cell, key: Checked) {
        let text = cell.text.to_lowercase();
        let (section, key, is_valid, wanted, help) = match key {
            Checked::Appliance => (
                Section::Keys,
                "appliance",
                bool::parse(&text).is_some(),
                "yes or no",
                "write `yes` or `no`",
            ),
            Checked::Architecture => {
                let is_valid = Architecture::parse(&text).is_some();
                (
                    Section::Keys,
                    "arch",
                    is_valid,
                    "an architecture",
                    "write `x86_64`, `i686` or `aarch64`",
                )
            }
            Checked::BmcMac => (
                Section::Bmc,
                "mac",
                Mac::parse(&text).is_some(),
                "a MAC",
                "write six bytes, as in 52:54:00:ab:cd:ef",
            ),
        };
        match is_valid {
            true => self.set(section, key, Node::string(cell.span, &text)),
            false => self.pass_over(column, cell, wanted, help),
        }
    }

    fn add_disk(&mut self, column: &Column, cell: &Cell, unit: Option<Unit>) {
        let plain = |text: &str| Node::string(cell.span, text);
        if let Some(path) = disks::device_path(&cell.text) {
            self.set(Section::SystemDisk, "install disk", plain(&path));
        } else if let Some(size) = sizes::disk(&cell.text, unit) {
            self.set(Section::SystemDisk, "disk size", plain(&format!("{}B", size.0)));
        } else {
            let help = "write a path such as /dev/nvme0n1, or a size such as 80GB";
            self.pass_over(column, cell, "a device or a size", help);
        }
    }

    fn pass_over(&mut self, column: &Column, cell: &Cell, wanted: &str, help: &str) {
        let cause = cause!(MISREAD_SHEET, "cell-not-applied");
        self.session.diagnostics.push_shared(cause, column.span, |code| {
            code.at(
                cell.span,
                format!(
                    "`{}` is not {wanted}, so it is only an attribute",
                    words::excerpt(&cell.text)
                ),
            )
            .help(help)
        });
    }

    /// Of two columns that give one value, the later counts.
    fn set(&mut self, section: Section, key: &str, later: Node) {
        let Some(earlier) = self.values.insert((section, key.into()), later.clone()) else {
            return;
        };
        if normal_form(&earlier) != normal_form(&later) {
            let what = if section == Section::Bmc { format!("BMC {key}") } else { key.into() };
            self.session.report(
                cause!(MISREAD_SHEET, "columns-disagree")
                    .at(earlier.span, format!("two columns disagree about `{what}`"))
                    .label("this one is ignored")
                    .also(later.span, "this one is used")
                    .help("correct or empty one of the cells"),
            );
        }
    }

    /// Each of the values in a cell, which has its own place unless quotes have moved it.
    fn split(&self, cell: &Cell, separators: &[char]) -> Vec<Node> {
        let raw = self.session.sources.text(cell.span);
        let words = cell.text.split(separators).map(str::trim).filter(|word| !word.is_empty());
        let nodes = words.map(|word| {
            let start = raw.find(word).map(|at| cell.span.start as usize + at);
            let own = start.map(|start| Span::new(cell.span.file, start..start + word.len()));
            Node::string(own.unwrap_or(cell.span), word)
        });
        nodes.collect()
    }
}

/// The same for two ways to write one value.
fn normal_form(value: &Node) -> String {
    let Some(text) = value.text() else {
        return value.items().iter().map(normal_form).collect::<Vec<_>>().join(",");
    };
    Mac::parse(text)
        .map(|mac| mac.to_string())
        .or_else(|| text.parse::<IpAddr>().ok().map(|ip| ip.to_string()))
        .or_else(|| ByteSize::parse(text).map(|size| size.0.to_string()))
        .unwrap_or_else(|| text.to_lowercase())
}

/// NetBox has its own words for where a device is in its life.
pub fn status(written: &str) -> &str {
    match written.to_lowercase().as_str() {
        "active" => "allocated",
        "planned" => "incomplete",
        "staged" => "provisioned",
        "inventory" => "unallocated",
        "offline" | "failed" | "paused" => "maintenance",
        "decommissioning" => "cancelled",
        _ => written,
    }
}
