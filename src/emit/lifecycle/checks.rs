//! What stands between provisioned and allocated: rackc's own checks, and scripts for the rest.

use std::collections::BTreeMap;
use std::net::IpAddr;

use serde::Serialize;

use super::settings::Settings;
use super::step::attribute;
use crate::ir::{Node, NodeId, names};
use crate::source::Text;

/// The kind of setup that the node is provisioned with, in lower case.
pub fn class(node: &Node) -> String {
    let role = node.roles.first().map(Text::as_str);
    attribute(node, "NODECLASS").or(role).unwrap_or("default").to_lowercase()
}

/// Where the class's script is, in the target's folder.
pub fn script_path(class: &str) -> String {
    format!("checks/{}.sh", names::file_name(class))
}

/// The tests that the node fails on what the inventory says alone.
pub fn failures(node: &Node) -> Vec<String> {
    let mut failures = Vec::new();
    match node.hostname.as_ref().zip(node.fqdn.as_ref()) {
        None => failures.push("it has no host name".into()),
        Some((name, record)) if !names::is_dns_name(name.trim_end_matches('.')) => {
            failures
                .push(format!("its DNS record, {record}, does not match its host name, {name}"));
        }
        Some(_) => {}
    }
    if node.address.is_none() {
        failures.push("it has no address, so it is neither in DNS nor monitored".into());
    }
    failures
}

#[derive(Serialize)]
pub struct Script<'a> {
    class: String,
    path: String,
    hosts: Vec<Host<'a>>,
    tests: Vec<Test<'a>>,
}

#[derive(Serialize)]
struct Host<'a> {
    asset: &'a NodeId,
    fqdn: Option<&'a Text>,
    address: Option<IpAddr>,
}

#[derive(Serialize)]
struct Test<'a> {
    name: &'a Text,
    command: &'a str,
}

/// A script for each class among the nodes. A pack renders by node, so each script is listed
/// under the name of its first.
pub fn scripts<'a>(
    nodes: impl Iterator<Item = &'a Node>,
    settings: &'a Settings,
) -> BTreeMap<&'a str, Script<'a>> {
    let mut by_class: BTreeMap<String, Vec<Host<'a>>> = BTreeMap::new();
    for node in nodes {
        let host = Host { asset: &node.name, fqdn: node.fqdn.as_ref(), address: node.address };
        by_class.entry(class(node)).or_default().push(host);
    }
    let scripts = by_class.into_iter().filter_map(|(class, hosts)| {
        let own = settings.checks.iter().filter(|(name, _)| name.to_lowercase() == class);
        let tests = own.flat_map(|(_, tests)| tests.iter());
        let tests =
            tests.map(|(name, command)| Test { name, command: command.0.trim_end() }).collect();
        let first: &'a NodeId = hosts.first()?.asset;
        Some((&**first, Script { path: script_path(&class), class, hosts, tests }))
    });
    scripts.collect()
}
