//! `stacks.json`: what `stack.py` needs to know besides the templates.

use std::borrow::Cow;
use std::net::IpAddr;

use serde::Serialize;

use super::resource::Key;
use super::stack::{file_name, suffix};
use crate::ir::{Assigner, Entrance, Node, Site, names};
use crate::output::OutputFile;

#[derive(Serialize)]
struct Manifest<'a> {
    format: u32,
    /// The first stack's name, unless the user gives another.
    name: String,
    stacks: Vec<Part>,
    /// The subnet whose DHCP ports are the site's resolvers.
    home_subnet: Option<&'a Key>,
    /// The login that has the floating address.
    entrance: Option<Cow<'a, str>>,
    logins: Vec<Login<'a>>,
}

#[derive(Serialize)]
struct Part {
    template: String,
    suffix: String,
}

#[derive(Serialize)]
struct Login<'a> {
    host: Cow<'a, str>,
    address: IpAddr,
    user: Option<&'a str>,
}

pub fn file(
    site: &Site,
    parts: impl Iterator<Item = u32>,
    nodes: &[&Node],
    entrance: Option<Entrance<'_>>,
    home_subnet: Option<&Key>,
) -> OutputFile {
    let manifest = Manifest {
        format: 1,
        name: stack_name(&site.cloud.prefix),
        stacks: parts
            .map(|part| Part { template: file_name(part), suffix: suffix(part) })
            .collect(),
        home_subnet,
        entrance: entrance.map(|entrance| names::file_name(&entrance.node.name)),
        logins: nodes.iter().filter_map(|node| login(node, site, entrance?)).collect(),
    };
    let json = serde_json::to_string_pretty(&manifest).unwrap_or_default();
    OutputFile::new("stacks.json", json + "\n")
}

/// Heat wants a letter first, and then only letters, digits, `_`, `.` and `-`.
fn stack_name(prefix: &str) -> String {
    let name = names::file_name(prefix).replace('+', "_");
    if name.starts_with(|first: char| first.is_ascii_alphabetic()) {
        name
    } else {
        format!("site-{name}")
    }
}

/// The address that the entrance is surest to reach: one on its network, or else on its router.
fn login<'a>(node: &'a Node, site: &Site, entrance: Entrance<'_>) -> Option<Login<'a>> {
    let address =
        node.addresses.iter().filter(|address| address.link.is_some()).min_by_key(|address| {
            let network = &site.networks[&address.network];
            (
                network.name != entrance.network.name,
                !network.external,
                network.assigned_by != Assigner::Platform,
            )
        })?;
    // Only rackc's own user data makes the model's accounts.
    let has_accounts = node.seed.as_ref().map_or(node.has_setup(), |seed| seed.user_data.is_none());
    let user =
        node.users.iter().filter(|_| has_accounts).min_by_key(|user| user.ssh_keys.is_empty());
    Some(Login {
        host: names::file_name(&node.name),
        address: address.ip.0,
        user: user.map(|user| user.name.as_str()),
    })
}
