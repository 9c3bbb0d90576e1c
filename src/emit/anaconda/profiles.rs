//! The installed system's network, as one NetworkManager profile for each interface.

use std::net::IpAddr;

use indexmap::IndexMap;
use ipnet::IpNet;
use serde::Serialize;

use crate::emit::views::guest::{self, Family, Interface, Kind};
use crate::ir::{Mac, Node, Site};
use crate::rules::bonding;
use crate::source::Text;

#[derive(Serialize)]
pub struct Profile<'a> {
    name: &'a Text,
    /// The keyfile's sections, each with its `KEY=VALUE` lines.
    sections: IndexMap<&'static str, Vec<String>>,
}

pub fn profiles<'a>(node: &'a Node, site: &'a Site) -> Vec<Profile<'a>> {
    guest::interfaces(node, site).iter().map(|interface| profile(interface, node)).collect()
}

fn profile<'a>(interface: &Interface<'a>, node: &Node) -> Profile<'a> {
    let name = interface.name;
    let mut sections: IndexMap<_, Vec<_>> = IndexMap::new();
    let mut set = |section, line: String| sections.entry(section).or_default().push(line);
    let kind = match interface.kind {
        Kind::Port => "ethernet",
        Kind::Bond => "bond",
        Kind::Vlan => "vlan",
    };
    set("connection", format!("id={name}"));
    set("connection", format!("type={kind}"));
    match mac_in_place_of_name(node, name) {
        Some(mac) => set("ethernet", format!("mac-address={mac}")),
        None => set("connection", format!("interface-name={name}")),
    }
    interface.mtu.iter().for_each(|mtu| set("ethernet", format!("mtu={mtu}")));
    for (option, value) in interface.bond.iter().flat_map(|bond| bonding::settle(bond).options) {
        set("bond", format!("{option}={value}"));
    }
    match (interface.kind, interface.parent) {
        (Kind::Port, Some(bond)) => {
            set("connection", format!("master={bond}"));
            set("connection", "slave-type=bond".into());
            return Profile { name, sections };
        }
        (Kind::Vlan, Some(device)) => {
            set("vlan", format!("id={}", interface.vlan));
            match mac_in_place_of_name(node, device) {
                Some(mac) => set("ethernet", format!("mac-address={mac}")),
                None => set("vlan", format!("parent={device}")),
            }
        }
        _ => {}
    }
    sections.insert("ipv4", family(interface, &interface.ipv4, IpAddr::is_ipv4));
    sections.insert("ipv6", family(interface, &interface.ipv6, IpAddr::is_ipv6));
    Profile { name, sections }
}

/// The kernel gives out names such as `eth0` itself, and udev cannot swap two. On hardware such a
/// name may so stay with the wrong card.
fn mac_in_place_of_name(node: &Node, name: &str) -> Option<Mac> {
    let is_kernel_name = name.strip_prefix("eth").is_some_and(|rest| rest.parse::<u32>().is_ok());
    let port = node.port(name).filter(|port| port.pci.is_none() && !port.mac_is_derived)?;
    (is_kernel_name && node.ports.len() > 1).then_some(port.mac)
}

fn family(interface: &Interface<'_>, family: &Family, is_own: fn(&IpAddr) -> bool) -> Vec<String> {
    if family.addresses.is_empty() {
        return vec!["method=disabled".into()];
    }
    let mut lines = vec!["method=manual".to_owned()];
    lines.extend(
        (1..).zip(&family.addresses).map(|(number, address)| format!("address{number}={address}")),
    );
    lines.extend(family.gateway.map(|via| format!("gateway={via}")));
    let to_gateways = family.on_link.iter().map(|via| IpNet::from(*via).to_string());
    let beyond = family.routes.iter().map(|route| format!("{},{}", route.to, route.via));
    lines.extend(
        (1..)
            .zip(to_gateways.chain(beyond))
            .map(|(number, route)| format!("route{number}={route}")),
    );
    let resolvers = interface.resolvers.iter().filter(|server| is_own(server));
    let resolvers: String = resolvers.map(|server| format!("{server};")).collect();
    if !resolvers.is_empty() {
        let domains: String = interface.search.iter().map(|domain| format!("{domain};")).collect();
        lines.extend([format!("dns={resolvers}"), format!("dns-search={domains}")]);
    }
    lines
}
