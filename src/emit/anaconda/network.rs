//! Kickstart's `network` lines, and how its scripts find a node's cards.
//!
//! The lines bring the installer's network up. They cannot say all that a model can, and each
//! release applies them differently, so the installed system gets `profiles` in their place.

use serde::Serialize;

use crate::emit::views::guest::{self, Interface, Kind, real_mac};
use crate::ir::{Mac, Node, Port, Site};
use crate::source::Text;

/// What a script knows a port by.
#[derive(Serialize)]
pub struct Card<'a> {
    name: &'a Text,
    mac: Option<Mac>,
    /// The PCI address, with `/NUMBER` for one of several ports that share it.
    place: Option<String>,
}

pub fn cards(node: &Node) -> Vec<Card<'_>> {
    let is_used = |port: &&Port| node.links_of(port).any(|link| link.configured);
    let cards = node.ports.iter().filter(is_used).map(|port| Card {
        name: &port.name,
        mac: real_mac(node, port),
        place: port.pci.map(|pci| match port.pci_port {
            Some(number) => format!("{pci}/{number}"),
            None => pci.to_string(),
        }),
    });
    cards.filter(|card| card.mac.is_some() || card.place.is_some()).collect()
}

/// A MAC that the port has wherever the file is used. A model that gives a port's PCI address
/// describes hardware, even if a lab emulates it, and there no card has a MAC that rackc made up.
pub fn certain_mac(node: &Node, port: &Port) -> Option<Mac> {
    real_mac(node, port).filter(|_| !port.mac_is_derived || port.pci.is_none())
}

/// A VLAN `leads` only if it can have its device's line: kickstart takes one for each `--device`.
pub fn interfaces<'a>(node: &'a Node, site: &'a Site) -> Vec<Interface<'a>> {
    let mut interfaces = guest::interfaces(node, site);
    for interface in &mut interfaces {
        interface.leads &= interface.parent.is_some_and(|device| !needs_own_name(node, device));
    }
    interfaces
}

fn mac_of(node: &Node, device: &str) -> Option<Mac> {
    certain_mac(node, node.port(device)?)
}

/// A device with addresses has a line, which names it unless its MAC can.
fn needs_own_name(node: &Node, device: &Text) -> bool {
    mac_of(node, device).is_none()
        && node.addresses.iter().any(|address| address.link.as_ref() == Some(device))
}

#[derive(Serialize)]
pub struct LineOption {
    name: &'static str,
    value: Option<String>,
}

pub fn lines(node: &Node, site: &Site) -> Vec<Vec<LineOption>> {
    let interfaces = interfaces(node, site);
    let has_line = |interface: &&Interface<'_>| match interface.kind {
        Kind::Vlan => interface.leads,
        // A VLAN's line makes the bond under it, and a bond's line covers its ports.
        Kind::Bond => {
            !interfaces.iter().any(|vlan| vlan.leads && vlan.parent == Some(interface.name))
        }
        Kind::Port if interface.parent.is_some() => false,
        Kind::Port => {
            let carries_mtu = interface.mtu.is_some() && mac_of(node, interface.name).is_some();
            interface.has_addresses() || carries_mtu
        }
    };
    interfaces.iter().filter(has_line).map(|interface| line(interface, node)).collect()
}

fn line(interface: &Interface<'_>, node: &Node) -> Vec<LineOption> {
    let with = |name, value: &dyn ToString| LineOption { name, value: Some(value.to_string()) };
    let flag = |name| LineOption { name, value: None };
    let device = interface.parent.unwrap_or(interface.name);
    let mut line = Vec::new();
    if interface.kind == Kind::Vlan {
        line.push(with("device", device));
        line.extend([with("vlanid", &interface.vlan), with("interfacename", interface.name)]);
    } else {
        line.push(mac_of(node, device).map_or(with("device", device), |mac| with("device", &mac)));
    }
    if let Some(bond) = node.bond(device) {
        let options = guest::bond_options(bond);
        // Anaconda splits at commas unless it finds a semicolon.
        let between = if options.iter().any(|option| option.contains(',')) { ";" } else { "," };
        line.push(with("bondslaves", &bond.ports.join(",")));
        line.push(with("bondopts", &options.join(between)));
    }
    if let Some(address) = interface.ipv4.addresses.first() {
        line.extend([with("bootproto", &"static"), with("ip", &address.ip)]);
        line.extend(address.netmask.map(|netmask| with("netmask", &netmask)));
        line.push(interface.ipv4.gateway.map_or(flag("nodefroute"), |via| with("gateway", &via)));
    } else {
        line.push(flag("noipv4"));
    }
    if let Some(address) = interface.ipv6.addresses.first() {
        line.push(with("ipv6", address));
        line.extend(interface.ipv6.gateway.map(|via| with("ipv6gateway", &via)));
    } else {
        line.push(flag("noipv6"));
    }
    let resolvers: Vec<_> = interface.resolvers.iter().map(ToString::to_string).collect();
    line.extend((!resolvers.is_empty()).then(|| with("nameserver", &resolvers.join(","))));
    line.extend(interface.mtu.map(|mtu| with("mtu", &mtu)));
    line
}
