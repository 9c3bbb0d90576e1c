//! What a node's operating system configures on its interfaces.

use std::net::IpAddr;

use ipnet::IpNet;
use serde::Serialize;

use crate::ir::{Bond, Mac, Node, Port, Site, Vlan};
use crate::source::Text;

/// An interface as the guest has it. Ports come first, then bonds, then VLANs.
#[derive(Serialize)]
pub struct Interface<'a> {
    pub name: &'a Text,
    /// `port`, `bond` or `vlan`.
    kind: &'static str,
    /// A port's MAC, unless it is made up and the node is hardware, where it would match nothing.
    mac: Option<Mac>,
    /// The bond that a port belongs to, or the device that a VLAN is on.
    pub parent: Option<&'a Text>,
    bond: Option<&'a Bond>,
    /// The bond's mode, primary and options, as `KEY=VALUE`.
    bond_options: Vec<String>,
    vlan: Vlan,
    mtu: Option<u32>,
    /// The node boots through this port or bond.
    boot: bool,
    /// This is its device's main VLAN.
    pub leads: bool,
    /// The DNS servers, on the interface that has the node's primary address.
    resolvers: Vec<IpAddr>,
    ipv4: Family,
    ipv6: Family,
}

#[derive(Default, Serialize)]
struct Family {
    addresses: Vec<Assigned>,
    gateway: Option<IpAddr>,
    routes: Vec<Route>,
}

#[derive(Serialize)]
struct Assigned {
    ip: IpAddr,
    prefix: u8,
    netmask: Option<IpAddr>,
}

#[derive(Serialize)]
struct Route {
    to: IpNet,
    via: IpAddr,
}

pub fn interfaces<'a>(node: &'a Node, site: &'a Site) -> Vec<Interface<'a>> {
    let links = || node.links.iter().filter(|link| link.configured);
    let is_used = |device: &Text| links().any(|link| link.device == *device);
    // A device must carry the largest frame of any VLAN on it.
    let device_mtu = |device: &Text| {
        links()
            .filter(|it| it.device == *device)
            .filter_map(|it| site.networks[&it.network].mtu)
            .max()
    };
    let plain = |name: &'a Text, kind| Interface {
        name,
        kind,
        mac: None,
        parent: None,
        bond: None,
        bond_options: Vec::new(),
        vlan: Vlan::UNTAGGED,
        mtu: device_mtu(name),
        boot: node.ports.iter().any(|port| port.boot && port.device() == name),
        leads: false,
        resolvers: resolvers(node, name, site),
        ipv4: family(node, name, true),
        ipv6: family(node, name, false),
    };
    let ports = node.ports.iter().filter(|port| is_used(port.device())).map(|port| Interface {
        mac: real_mac(node, port),
        parent: port.bond.as_ref(),
        mtu: device_mtu(port.device()),
        ..plain(&port.name, "port")
    });
    let bonds = node.bonds.iter().filter(|bond| is_used(&bond.name));
    let bonds = bonds.map(|bond| Interface {
        bond: Some(bond),
        bond_options: bond_options(bond),
        ..plain(&bond.name, "bond")
    });
    let vlans = links().filter(|link| link.vlan.is_tagged()).map(|link| Interface {
        parent: Some(&link.device),
        vlan: link.vlan,
        leads: leading_vlan(node, &link.device) == Some(&link.name),
        // A VLAN would otherwise inherit jumbo frames that its own network does not have.
        mtu: site.networks[&link.network].mtu.or(device_mtu(&link.device).map(|mtu| mtu.min(1500))),
        ..plain(&link.name, "vlan")
    });
    ports.chain(bonds).chain(vlans).collect()
}

/// The VLAN with the primary address, or else the first.
fn leading_vlan<'a>(node: &'a Node, device: &Text) -> Option<&'a Text> {
    let primary = node.addresses.iter().find(|address| Some(address.ip.0) == node.address);
    let links = node.links.iter().filter(|link| link.configured && link.device == *device);
    let mut vlans = links.filter(|link| link.vlan.is_tagged()).map(|link| &link.name);
    let has_primary =
        |name: &&Text| primary.is_some_and(|address| address.link.as_ref() == Some(name));
    vlans.clone().find(has_primary).or(vlans.next())
}

pub fn real_mac(node: &Node, port: &Port) -> Option<Mac> {
    (node.host.is_some() || !port.mac_is_derived).then_some(port.mac)
}

pub fn bond_options(bond: &Bond) -> Vec<String> {
    // Without a link monitor a bond never fails over.
    let has_monitor = ["miimon", "arp_interval"].iter().any(|key| bond.options.contains_key(*key));
    let own = [
        Some(format!("mode={}", bond.mode)),
        (!has_monitor).then(|| "miimon=100".into()),
        bond.primary.as_ref().map(|it| format!("primary={it}")),
    ];
    own.into_iter()
        .flatten()
        .chain(bond.options.iter().map(|(key, value)| format!("{key}={value}")))
        .collect()
}

/// Without resolvers in the model, a guest made from an image asks the host, which answers on its networks.
pub fn resolvers(node: &Node, link: &Text, site: &Site) -> Vec<IpAddr> {
    let primary = node
        .addresses
        .iter()
        .find(|it| Some(it.ip.0) == node.address && it.link.as_ref() == Some(link));
    match primary.map(|address| &site.networks[&address.network]) {
        None => Vec::new(),
        Some(network) if site.resolvers.is_empty() => {
            network.router.filter(|_| network.external && node.seed.is_some()).into_iter().collect()
        }
        Some(_) => site.resolvers.clone(),
    }
}

fn family(node: &Node, link: &Text, is_ipv4: bool) -> Family {
    let addresses = node
        .addresses
        .iter()
        .filter(|it| it.link.as_ref() == Some(link) && it.ip.0.is_ipv4() == is_ipv4);
    let routes =
        || node.routes.iter().filter(|it| it.link == *link && it.via.0.is_ipv4() == is_ipv4);
    let netmask =
        |ip, prefix| IpNet::new(ip, prefix).ok().filter(|_| is_ipv4).map(|it| it.netmask());
    Family {
        addresses: addresses
            .map(|it| Assigned {
                ip: it.ip.0,
                prefix: it.prefix,
                netmask: netmask(it.ip.0, it.prefix),
            })
            .collect(),
        gateway: routes().find(|it| it.to.prefix_len() == 0).map(|it| it.via.0),
        routes: routes()
            .filter(|it| it.to.prefix_len() > 0)
            .map(|it| Route { to: it.to, via: it.via.0 })
            .collect(),
    }
}
