//! How a node that is marked for installation reaches its installer and its kickstart file.

use std::net::IpAddr;

use ipnet::IpNet;
use serde::Serialize;

use super::guest::{bond_options, real_mac};
use crate::diagnostic::Diagnostics;
use crate::emit::cannot_express;
use crate::ir::{Address, Link, Mac, Node, Port, Site, Status, names};

#[derive(Serialize)]
pub struct Netboot {
    /// The MAC that asks for the boot file.
    mac: Mac,
    /// Paths on the TFTP server.
    kernel: String,
    initrd: String,
    arguments: Vec<String>,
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
    let network = &site.networks[&address.network];
    let bracketed = |ip: IpAddr| if ip.is_ipv6() { format!("[{ip}]") } else { ip.to_string() };
    let server = site.installer.boot_server.or(network.router).or(network.gateway).map(bracketed);
    let guessed = || Some(format!("http://{}/kickstart", server?));
    let folder = site.installer.kickstart_url.as_ref().map(ToString::to_string).or_else(guessed)?;
    let mut arguments = vec![format!("inst.ks={folder}/{}.ks", names::file_name(&node.name))];
    arguments.extend(node.os.url.iter().map(|url| format!("inst.repo={url}")));
    arguments.extend(
        node.ports
            .iter()
            .filter_map(|port| Some(format!("ifname={}:{}", port.name, real_mac(node, port)?))),
    );
    let mtu = network.mtu.map(|mtu| format!(":{mtu}")).unwrap_or_default();
    if let Some(bond) = node.bond(&link.device) {
        arguments.push(format!(
            "bond={}:{}:{}{mtu}",
            bond.name,
            bond.ports.join(","),
            bond_options(bond).join(",")
        ));
    }
    if link.vlan.is_tagged() {
        arguments.push(format!("vlan={}:{}", link.name, link.device));
    }
    let ip = address.ip.0;
    let mask = IpNet::new(ip, address.prefix)
        .ok()
        .filter(|_| ip.is_ipv4())
        .map_or(address.prefix.to_string(), |it| it.netmask().to_string());
    let (gateway, host) = (
        network.gateway.map(bracketed).unwrap_or_default(),
        node.fqdn.as_deref().unwrap_or_default(),
    );
    arguments.push(format!(
        "ip={}::{gateway}:{mask}:{host}:{}:none{mtu}",
        bracketed(ip),
        link.name
    ));
    arguments.extend(site.resolvers.iter().map(|resolver| format!("nameserver={resolver}")));
    // A space would start another argument.
    arguments.iter_mut().for_each(|argument| *argument = argument.replace(' ', "%20"));
    arguments.extend(
        node.os.kernel_arguments.iter().flat_map(|text| text.split_whitespace()).map(String::from),
    );
    let system = names::file_name(node.os.name.as_deref().unwrap_or("default"));
    Some(Netboot {
        mac,
        kernel: format!("/images/{system}/vmlinuz"),
        initrd: format!("/images/{system}/initrd.img"),
        arguments,
    })
}

/// Says what is missing for an installation, and returns whether any node is marked for one.
pub fn check(site: &Site, diagnostics: &mut Diagnostics) -> bool {
    let marked = || site.nodes.iter().filter(|node| node.install && node.address.is_some());
    for node in marked() {
        let (problem, help) = if netboot(node, site).is_none() {
            (
                "cannot be installed from the network",
                "it needs a boot port with a known MAC, an address, and `install.kickstart_url`",
            )
        } else if site.installer.kickstart_url.is_none() {
            (
                "looks for its kickstart file under /kickstart on the boot server or gateway",
                "set `install.kickstart_url`",
            )
        } else if node.os.url.is_none() {
            (
                "has no installation tree to install from",
                "set `os_url` for the node, its profile or `defaults`",
            )
        } else {
            continue;
        };
        cannot_express(diagnostics, "dhcp", problem, || {
            (node.span, format!("`{}` {problem}", node.name), help.into())
        });
    }
    marked().next().is_some()
}
