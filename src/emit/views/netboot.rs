//! How a node that is marked for installation reaches its installer.

use serde::Serialize;

use super::guest::real_mac;
use crate::diagnostic::Diagnostics;
use crate::emit::installer::{BootEntry, Booting, Installer};
use crate::emit::{Job, cannot_express, gap};
use crate::ir::{Address, Link, Mac, Node, Port, Site, Status};

#[derive(Serialize)]
pub struct Netboot {
    /// The MAC that asks for the boot file.
    mac: Mac,
    #[serde(flatten)]
    entry: BootEntry,
}

fn boot_port(node: &Node) -> Option<(&Port, Mac)> {
    let port = node
        .ports
        .iter()
        .find(|port| port.boot)
        .filter(|_| node.install && node.status != Status::Decommissioned)?;
    Some((port, real_mac(node, port)?))
}

/// The installer uses the network that the node booted on, or else the node's primary one.
fn uplink<'a>(node: &'a Node, port: &Port) -> Option<(&'a Address, &'a Link)> {
    let linked = || {
        node.addresses.iter().filter_map(|it| {
            Some((it, node.links.iter().find(|link| Some(&link.name) == it.link.as_ref())?))
        })
    };
    let booted = linked().find(|(_, link)| link.device == *port.device() && !link.vlan.is_tagged());
    booted.or_else(|| linked().find(|(address, _)| Some(address.ip.0) == node.address))
}

pub fn netboot(node: &Node, site: &Site) -> Option<Netboot> {
    let (port, mac) = boot_port(node)?;
    let (address, link) = uplink(node, port)?;
    let mut entry = (Installer::of(node)?.boot_entry)(&Booting { node, site, address, link })?;
    // A space would start another argument.
    entry.arguments.iter_mut().for_each(|argument| *argument = argument.replace(' ', "%20"));
    let own = node.os.kernel_arguments.iter().flat_map(|text| text.split_whitespace());
    entry.arguments.extend(own.map(String::from));
    Some(Netboot { mac, entry })
}

/// Says what is missing for an installation, and returns whether any node is marked for one.
pub fn check(job: Job<'_>, diagnostics: &mut Diagnostics) -> bool {
    let site = job.site;
    let marked = || site.nodes.iter().filter(|node| node.install && node.address.is_some());
    for node in marked() {
        let (gap, problem, help) = if netboot(node, site).is_none() {
            (
                gap!("install-without-boot"),
                "cannot be installed from the network",
                "it needs a boot port with a known MAC, an address, and `install.kickstart_url`",
            )
        } else if site.installer.kickstart_url.is_none() {
            (
                gap!("install-guessed-url"),
                "looks for its kickstart file under /kickstart on the boot server or gateway",
                "set `install.kickstart_url`",
            )
        } else if node.os.url.is_none() {
            (
                gap!("install-without-tree"),
                "has no installation tree to install from",
                "set `os_url` for the node, its profile or `defaults`",
            )
        } else {
            continue;
        };
        cannot_express(diagnostics, job.target, gap, (), || {
            (node.span, format!("`{}` {problem}", node.name), help.into())
        });
    }
    marked().next().is_some()
}

pub fn booting<'a>(node: &'a Node, site: &'a Site) -> Option<Booting<'a>> {
    let (address, link) = uplink(node, boot_port(node)?.0)?;
    Some(Booting { node, site, address, link })
}
