//! What each header of a spreadsheet stands for.

use super::cells::Cell;
use crate::diagnostic::{NO_EFFECT, cause, duplicate, words};
use crate::normalize::collins::is_credential;
use crate::normalize::site::{ANY_NETWORK, BOOT_PORT, NUMBERED_PORT};
use crate::session::Session;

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

pub enum Column {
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
    BmcAddress,
    BmcUser,
    Attribute(String),
    Secret,
}

pub fn is_header(row: &[Cell]) -> bool {
    row.iter().any(|cell| NAME_HEADERS.contains(&folded(&cell.text).as_str()))
}

/// A column without a header stands for nothing.
pub fn read(header: &[Cell], session: &mut Session<'_>) -> Vec<Option<Column>> {
    let names: Vec<String> = header.iter().map(|cell| folded(&cell.text)).collect();
    let name_header = NAME_HEADERS.into_iter().find(|it| names.iter().any(|name| name == it));
    let columns = names.iter().zip(header).enumerate().map(|(index, (name, cell))| {
        if name.is_empty() {
            return None;
        }
        if let Some(first) = names[..index].iter().position(|it| it == name) {
            session.report(duplicate("column", &cell.text, cell.span, header[first].span));
        }
        let is_name = Some(name.as_str()) == name_header;
        let column = if is_name { Column::Name } else { column(name, &cell.text) };
        warn_of_slip(cell, name, &names, session);
        Some(column)
    });
    columns.collect()
}

/// Lower case, with one `_` for each run of other characters than letters and digits.
fn folded(header: &str) -> String {
    let lower = header.to_lowercase();
    let words = lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("_")
}

fn warn_of_slip(cell: &Cell, name: &str, all: &[String], session: &mut Session<'_>) {
    let known = PLAIN_KEYS.into_iter().chain(["profile", "hostname"]);
    let absent = known.filter(|key| all.iter().all(|it| it != key));
    let is_plural = |word: &str| word.strip_suffix('s') == Some(name);
    if let Some(meant) = words::closest(name, absent).filter(|it| it.is_clear || is_plural(it.word))
    {
        let message = format!("the column `{}` is read as a free attribute", cell.text);
        let help = format!("did you mean `{}`?", meant.word);
        session.report(cause!(NO_EFFECT, "misspelt-column").at(cell.span, message).help(help));
    }
}

fn column(name: &str, written: &str) -> Column {
    // NetBox puts this before a custom field.
    let name = name.strip_prefix("cf_").unwrap_or(name);
    // Ports and networks keep their own punctuation.
    let after = |prefix: &str| {
        let rest = written.get(written.to_lowercase().find(prefix)? + prefix.len()..)?;
        Some(rest.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase())
    };
    match name {
        "status" => Column::Status,
        "profile" | "profiles" => Column::List("profile"),
        "role" | "roles" | "device_role" | "primary_role" => Column::List("role"),
        "bmc" | "bmc_address" | "bmc_ip" | "ipmi" | "ipmi_address" | "ipmi_ip" | "ilo"
        | "ilo_ip" | "idrac" | "oob_ip" => Column::BmcAddress,
        "hostname" | "host_name" | "fqdn" => Column::Key("hostname"),
        "mac" | "macs" | "mac_address" | "mac_addresses" => Column::Macs,
        "boot_mac" | "pxe_mac" => Column::Mac(BOOT_PORT.into()),
        "ip" | "ip_addr" | "ip_address" | "address" | "primary_ip" | "primary_ipv4"
        | "ipv4_address" => Column::Address(ANY_NETWORK.into()),
        "primary_ipv6" | "ipv6_address" => Column::Address(format!("{ANY_NETWORK} (v6)")),
        "bmc_user" => Column::BmcUser,
        "bmc_mac" | "ipmi_mac" => Column::Attribute(name.into()),
        _ if is_credential(name) => Column::Secret,
        _ => {
            let key = PLAIN_KEYS.into_iter().find(|key| *key == name);
            let port = name
                .strip_prefix("mac")
                .map(|it| it.trim_start_matches("_address").trim_start_matches('_'));
            match (key, port) {
                (Some(key), _) => Column::Key(key),
                (_, Some(number)) if number.parse::<usize>().is_ok() => {
                    Column::Mac(format!("{NUMBERED_PORT}{number}"))
                }
                _ if name.starts_with("mac_") => Column::Mac(after("mac").unwrap_or_default()),
                _ if name.ends_with("_mac") => Column::Mac(name.trim_end_matches("_mac").into()),
                _ if name.starts_with("ip_") => Column::Address(after("ip").unwrap_or_default()),
                _ => Column::Attribute(name.into()),
            }
        }
    }
}
