//! What a node's operating system configures on its interfaces.

use std::fmt::{self, Display};
use std::net::IpAddr;

use indexmap::IndexSet;
use ipnet::IpNet;
use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::ir::{self, Address, Bond, ByKey, Mac, Node, Port, Site, Vlan};
use crate::rules::bonding;
use crate::source::Text;

pub const DEFAULT_MTU: u32 = 1500;

/// An interface as the guest has it. Ports come first, then bonds, then VLANs.
#[derive(Serialize)]
pub struct Interface<'a> {
    pub name: &'a Text,
    pub kind: Kind,
    /// A port's MAC, unless it is made up and the node is hardware, where it would match nothing.
    pub mac: Option<Mac>,
    /// The bond that a port belongs to, or the device that a VLAN is on.
    pub parent: Option<&'a Text>,
    pub bond: Option<&'a Bond>,
    /// The bond's mode, primary and options, as `KEY=VALUE`.
    bond_options: Vec<String>,
    pub vlan: Vlan,
    pub mtu: Option<u32>,
    /// The node boots through this port or bond.
    boot: bool,
    /// This is its device's main VLAN.
    pub leads: bool,
    /// The DNS servers that are reached through this interface.
    pub resolvers: Vec<IpAddr>,
    /// The domains to search, on an interface that has resolvers.
    pub search: Vec<&'a Text>,
    pub ipv4: Family,
    pub ipv6: Family,
}

impl Interface<'_> {
    pub fn has_addresses(&self) -> bool {
        !self.ipv4.addresses.is_empty() || !self.ipv6.addresses.is_empty()
    }
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Port,
    Bond,
    Vlan,
}

#[derive(Default, Serialize)]
pub struct Family {
    pub addresses: Vec<Assigned>,
    pub gateway: Option<IpAddr>,
    pub routes: Vec<Route>,
    /// The gateways that are on the link, though in none of its subnets.
    pub on_link: IndexSet<IpAddr>,
}

#[derive(Serialize)]
pub struct Assigned {
    pub ip: IpAddr,
    prefix: u8,
    pub netmask: Option<IpAddr>,
}

impl Display for Assigned {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}/{}", self.ip, self.prefix)
    }
}

#[derive(Serialize)]
pub struct Route {
    pub to: IpNet,
    pub via: IpAddr,
}

/// What the links on one port or bond make of it.
#[derive(Default)]
struct Device<'a> {
    /// A device must carry the largest frame of any VLAN on it.
    largest_mtu: Option<u32>,
    has_link_without_mtu: bool,
    /// The VLAN with the primary address, or else the first.
    leading_vlan: Option<&'a Text>,
}

impl Device<'_> {
    fn mtu(&self) -> Option<u32> {
        self.largest_mtu
            .map(|mtu| if self.has_link_without_mtu { mtu.max(DEFAULT_MTU) } else { mtu })
    }
}

fn used_devices<'a>(node: &'a Node, site: &Site) -> FxHashMap<&'a Text, Device<'a>> {
    let primary = primary_address(node).and_then(|address| address.link.as_ref());
    let mut devices: FxHashMap<_, Device<'_>> = FxHashMap::default();
    for link in node.links.iter().filter(|link| link.configured) {
        let (device, mtu) =
            (devices.entry(&link.device).or_default(), site.networks[&link.network].mtu);
        device.largest_mtu = device.largest_mtu.max(mtu);
        device.has_link_without_mtu |= mtu.is_none();
        if link.vlan.is_tagged() && (device.leading_vlan.is_none() || primary == Some(&link.name)) {
            device.leading_vlan = Some(&link.name);
        }
    }
    devices
}

pub fn interfaces<'a>(node: &'a Node, site: &'a Site) -> Vec<Interface<'a>> {
    let devices = used_devices(node, site);
    let is_used = |device: &Text| devices.contains_key(device);
    let device_mtu = |device: &Text| devices.get(device)?.mtu();
    let (addresses, resolvers) = (node.addresses_by_link(), resolvers_by_link(node, site));
    let routes: ByKey<_, _> = node.routes.iter().map(|route| (&route.link, route)).collect();
    let plain = |name: &'a Text, kind| {
        let resolvers: Vec<_> = resolvers.get(name).collect();
        let domains = [&site.domain].into_iter().chain(&site.search_domains);
        let search: IndexSet<_> = domains.filter(|_| !resolvers.is_empty()).collect();
        Interface {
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
            resolvers,
            search: search.into_iter().collect(),
            ipv4: family(addresses.get(name), routes.get(name), true),
            ipv6: family(addresses.get(name), routes.get(name), false),
        }
    };
    let ports = node.ports.iter().filter(|port| is_used(port.device())).map(|port| Interface {
        mac: real_mac(node, port),
        parent: port.bond.as_ref(),
        mtu: device_mtu(port.device()),
        ..plain(&port.name, Kind::Port)
    });
    let bonds = node.bonds.iter().filter(|bond| is_used(&bond.name));
    let bonds = bonds.map(|bond| Interface {
        bond: Some(bond),
        bond_options: bond_options(bond),
        ..plain(&bond.name, Kind::Bond)
    });
    let vlans = node.links.iter().filter(|link| link.configured && link.vlan.is_tagged());
    let vlans = vlans.map(|link| Interface {
        parent: Some(&link.device),
        vlan: link.vlan,
        leads: devices[&link.device].leading_vlan == Some(&link.name),
        // A VLAN would otherwise inherit jumbo frames that its own network does not have.
        mtu: site.networks[&link.network].mtu.or(device_mtu(&link.device).map(|_| DEFAULT_MTU)),
        ..plain(&link.name, Kind::Vlan)
    });
    ports.chain(bonds).chain(vlans).collect()
}

fn primary_address(node: &Node) -> Option<&Address> {
    node.addresses.iter().find(|address| Some(address.ip.0) == node.address)
}

pub fn real_mac(node: &Node, port: &Port) -> Option<Mac> {
    (node.host.is_some() || !port.mac_is_derived).then_some(port.mac)
}

pub fn bond_options(bond: &Bond) -> Vec<String> {
    let options = bonding::settle(bond).options;
    options.iter().map(|(name, value)| format!("{name}={value}")).collect()
}

/// Without resolvers in the model, a guest made from an image asks the host, which answers on its networks.
fn resolvers_by_link<'a>(node: &'a Node, site: &Site) -> ByKey<&'a Text, IpAddr> {
    let Some(primary) = primary_address(node) else { return ByKey::from_iter([]) };
    let network = &site.networks[&primary.network];
    let host =
        network.router.filter(|_| (network.external || node.host.is_some()) && node.seed.is_some());
    let servers = if site.resolvers.is_empty() { host.as_slice() } else { &site.resolvers };
    servers
        .iter()
        .filter_map(|server| Some((link_of_family(node, server.is_ipv4())?, *server)))
        .collect()
}

/// NetworkManager refuses an interface with a resolver of a family that it has no address in. So
/// each goes with the primary address if it can, or else with the family's default route.
fn link_of_family(node: &Node, is_ipv4: bool) -> Option<&Text> {
    let in_family = node.addresses.iter().filter(|address| address.ip.0.is_ipv4() == is_ipv4);
    let mut links = in_family.filter_map(|address| address.link.as_ref());
    let primary = primary_address(node).and_then(|address| address.link.as_ref());
    let mut defaults = node.routes.iter().filter(|route| route.to.prefix_len() == 0);
    let routed = defaults.find(|route| route.via.0.is_ipv4() == is_ipv4).map(|route| &route.link);
    primary.filter(|primary| links.clone().any(|link| link == *primary)).or(routed).or(links.next())
}

fn family<'a>(
    addresses: impl Iterator<Item = &'a Address> + Clone,
    routes: impl Iterator<Item = &'a ir::Route> + Clone,
    is_ipv4: bool,
) -> Family {
    let own = addresses.filter(|address| address.ip.0.is_ipv4() == is_ipv4);
    let subnet = |address: &Address| IpNet::new(address.ip.0, address.prefix).ok();
    let is_reached = |via: &IpAddr| {
        matches!(via, IpAddr::V6(ip) if ip.is_unicast_link_local())
            || own.clone().filter_map(subnet).any(|subnet| subnet.contains(via))
    };
    let routes = routes.filter(|route| route.via.0.is_ipv4() == is_ipv4);
    let assigned = |address: &Address| Assigned {
        ip: address.ip.0,
        prefix: address.prefix,
        netmask: subnet(address).filter(|_| is_ipv4).map(|subnet| subnet.netmask()),
    };
    Family {
        addresses: own.clone().map(assigned).collect(),
        gateway: routes.clone().find(|route| route.to.prefix_len() == 0).map(|route| route.via.0),
        on_link: routes.clone().map(|route| route.via.0).filter(|via| !is_reached(via)).collect(),
        routes: routes
            .filter(|route| route.to.prefix_len() > 0)
            .map(|route| Route { to: route.to, via: route.via.0 })
            .collect(),
    }
}
