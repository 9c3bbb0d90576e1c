//! What each header of a spreadsheet stands for.

use super::cells::Cell;
use super::disks;
use super::sizes::{self, Unit};
use crate::decode::{Decode, Shape};
use crate::diagnostic::{NO_EFFECT, Severity, cause, duplicate, words};
use crate::normalize::site::{ANY_NETWORK, BOOT_PORT, NUMBERED_PORT};
use crate::project::site::NodeSpec;
use crate::session::Session;
use crate::source::{Span, Text, is_credential};

pub const NAME_HEADERS: [&str; 7] =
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
const BMC_WORDS: [&str; 5] = ["bmc", "ipmi", "ilo", "idrac", "oob"];
/// Headers whose cells are too varied to apply, and the column that would be.
const LOOKALIKES: [(&str, &str); 14] = [
    ("platform", "os"),
    ("operating_system", "os"),
    ("cores", "cpus"),
    ("cpu_cores", "cpus"),
    ("boot_mode", "firmware"),
    ("storage", "disk"),
    ("drives", "disk"),
    ("hdd", "disk"),
    ("ssd", "disk"),
    ("ipaddr", "ip"),
    ("ipv", "ip"),
    ("state", "status"),
    ("management_ip", "bmc"),
    ("mgmt_ip", "bmc"),
];

#[derive(Clone)]
pub struct Column {
    /// The header, folded.
    pub name: Text,
    pub meaning: Meaning,
    /// The attribute that the cell is kept as, besides what it means.
    pub attribute: Option<String>,
    pub is_secret: bool,
    pub span: Span,
}

#[derive(Clone)]
pub enum Meaning {
    Name,
    Status,
    /// A key of a node that takes one value.
    Key(&'static str),
    /// A key of a node whose cell may list several values.
    List(&'static str),
    /// The MAC of this port.
    Mac(String),
    /// The MACs of all ports, in order.
    Macs,
    /// The address on this network.
    Address(String),
    /// A key of the BMC.
    Bmc(&'static str),
    /// A key that a cell sets only if it has a value of that key.
    Checked(Checked),
    Cpus,
    Memory(Option<Unit>),
    /// The system disk's device, or its size.
    Disk(Option<Unit>),
    /// Something about the node's network, which the model has to agree with.
    Expected(Fact),
    Nothing,
}

#[derive(Clone, Copy)]
pub enum Checked {
    Appliance,
    Architecture,
    BmcMac,
}

#[derive(Clone, Copy)]
pub enum Fact {
    Netmask,
    Gateway,
    Vlan,
}

impl Column {
    /// A column that a program has named, so that there is no slip to point out.
    pub fn of_export(header: &str, span: Span) -> Column {
        let column = column(&folded(header), header, span);
        match column.name.as_str() {
            "name" => Column { meaning: Meaning::Name, attribute: None, ..column },
            _ => column,
        }
    }

    pub fn is_address(&self) -> bool {
        matches!(self.meaning, Meaning::Address(_) | Meaning::Bmc("address"))
    }
}

/// Whether the header means anything to rackc.
pub fn is_known(header: &str) -> bool {
    let name = folded(header);
    NAME_HEADERS.contains(&name.as_str())
        || !matches!(column(&name, header, Span::NONE).meaning, Meaning::Nothing)
}

/// A column without a header stands for nothing.
pub fn read(header: &[Cell], session: &mut Session<'_>) -> Vec<Option<Column>> {
    let names: Vec<String> = header.iter().map(|cell| folded(&cell.text)).collect();
    let name_header = NAME_HEADERS.into_iter().find(|word| names.iter().any(|name| name == word));
    let columns = names.iter().zip(header).enumerate().map(|(index, (name, cell))| {
        if name.is_empty() {
            return None;
        }
        if let Some(first) = names[..index].iter().position(|earlier| earlier == name) {
            session.report(duplicate("column", &cell.text, cell.span, header[first].span));
        }
        let mut column = column(name, &cell.text, cell.span);
        if Some(name.as_str()) == name_header {
            (column.meaning, column.attribute) = (Meaning::Name, None);
        }
        if let (Meaning::Nothing, Some(attribute)) = (&column.meaning, &column.attribute) {
            report_lookalike(cell, attribute, &names, session);
        }
        Some(column)
    });
    columns.collect()
}

/// Lower case, with one `_` for each run of other characters than letters and digits.
pub fn folded(header: &str) -> String {
    let lower = header.to_lowercase();
    let words = lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("_")
}

/// Says so if a free attribute looks as if it were meant to have an effect.
fn report_lookalike(cell: &Cell, name: &str, all: &[String], session: &mut Session<'_>) {
    let is_absent = |key: &&str| all.iter().all(|header| header != key);
    let absent = PLAIN_KEYS.into_iter().chain(["profile", "hostname"]).filter(is_absent);
    let is_plural = |word: &str| word.strip_suffix('s') == Some(name);
    let message = format!("the column `{}` is read as a free attribute", cell.text);
    let slip = words::closest(name, absent).filter(|meant| meant.is_clear || is_plural(meant.word));
    if let Some(meant) = slip {
        let help = format!("did you mean `{}`?", meant.word);
        session.report(cause!(NO_EFFECT, "misspelt-column").at(cell.span, message).help(help));
        return;
    }
    let stem = sizes::split_unit(name).0.trim_end_matches(|c: char| c.is_numeric() || c == '_');
    let help = match LOOKALIKES.iter().find(|(header, _)| *header == stem) {
        Some((_, key)) if is_absent(key) => format!("to have it applied, name it `{key}`"),
        Some(_) => return,
        None => match node_key(stem) {
            Some(key) => format!("set `{key}` in a profile, and name that in a `profile` column"),
            None => return,
        },
    };
    let diagnostic = cause!(NO_EFFECT, "column-not-applied").at(cell.span, message);
    session.report(diagnostic.severity(Severity::Note).help(help));
}

/// The node key that the name is, in the singular or the plural.
fn node_key(name: &str) -> Option<String> {
    let Shape::Record(record) = NodeSpec::shape() else { return None };
    let mut keys = record.fields.iter().map(|field| field.key.as_str());
    keys.find(|key| *key == name || key.strip_suffix('s') == Some(name)).map(String::from)
}

fn column(name: &str, written: &str, span: Span) -> Column {
    // NetBox puts this before a custom field.
    let name = name.strip_prefix("cf_").unwrap_or(name);
    let is_secret = is_credential(name);
    let (meaning, is_kept) = match strict_meaning(name, written) {
        // No output needs a BMC's password: scripts take it from the environment.
        _ if is_secret => (Meaning::Nothing, !BMC_WORDS.iter().any(|word| name.starts_with(word))),
        Some(meaning) => (meaning, false),
        None => (loose_meaning(name), true),
    };
    Column { name: name.into(), meaning, attribute: is_kept.then(|| name.into()), is_secret, span }
}

/// A column whose every cell must be a value of its key.
fn strict_meaning(name: &str, written: &str) -> Option<Meaning> {
    // Ports and networks keep their own punctuation.
    let after = |prefix: &str| {
        let rest = written.get(written.to_lowercase().find(prefix)? + prefix.len()..)?;
        Some(rest.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase())
    };
    Some(match name {
        "status" => Meaning::Status,
        "renamed_from" => Meaning::List("renamed_from"),
        "profile" | "profiles" => Meaning::List("profile"),
        "role" | "roles" | "device_role" | "primary_role" => Meaning::List("role"),
        "bmc" | "bmc_address" | "bmc_ip" | "ipmi" | "ipmi_address" | "ipmi_ip" | "ilo"
        | "ilo_ip" | "idrac" | "oob_ip" => Meaning::Bmc("address"),
        "hostname" | "host_name" | "fqdn" => Meaning::Key("hostname"),
        "mac" | "macs" | "mac_addr" | "mac_address" | "mac_addresses" => Meaning::Macs,
        "boot_mac" | "pxe_mac" => Meaning::Mac(BOOT_PORT.into()),
        "ip" | "ip_addr" | "ip_address" | "address" | "primary_ip" | "primary_ipv4"
        | "ipv4_address" | "primary_ipv6" | "ipv6_address" => Meaning::Address(ANY_NETWORK.into()),
        "bmc_user" => Meaning::Bmc("user"),
        "bmc_mac" | "ipmi_mac" | "ilo_mac" | "idrac_mac" => return None,
        _ => {
            let key = PLAIN_KEYS.into_iter().find(|key| *key == name);
            let port = name
                .strip_prefix("mac")
                .map(|rest| rest.trim_start_matches("_address").trim_start_matches('_'));
            match (key, port) {
                (Some(key), _) => Meaning::Key(key),
                (_, Some(number)) if number.parse::<usize>().is_ok() => {
                    Meaning::Mac(format!("{NUMBERED_PORT}{number}"))
                }
                _ if name.starts_with("mac_") => Meaning::Mac(after("mac").unwrap_or_default()),
                _ if name.ends_with("_mac") => Meaning::Mac(name.trim_end_matches("_mac").into()),
                _ if name.starts_with("ip_") => Meaning::Address(after("ip").unwrap_or_default()),
                _ => return None,
            }
        }
    })
}

/// A column that other tools fill in their own ways. It is an attribute as well, and a cell that
/// cannot be applied is no error.
fn loose_meaning(name: &str) -> Meaning {
    let (stem, unit) = sizes::split_unit(name);
    match stem.strip_suffix("_size").unwrap_or(stem) {
        "vcpus" | "vcpu" | "cpu_count" => Meaning::Cpus,
        "memory" | "ram" | "mem" => Meaning::Memory(unit),
        header if disks::is_system_header(header) => Meaning::Disk(unit),
        "bmc_username" | "ipmi_user" | "ipmi_username" | "ilo_user" => Meaning::Bmc("user"),
        "bmc_mac" | "ipmi_mac" | "ilo_mac" | "idrac_mac" => Meaning::Checked(Checked::BmcMac),
        "arch" | "architecture" => Meaning::Checked(Checked::Architecture),
        "appliance" => Meaning::Checked(Checked::Appliance),
        "netmask" | "subnet_mask" | "prefix_length" => Meaning::Expected(Fact::Netmask),
        "gateway" | "default_gateway" => Meaning::Expected(Fact::Gateway),
        "vlan" | "vlan_id" => Meaning::Expected(Fact::Vlan),
        _ => Meaning::Nothing,
    }
}
