//! An interface model to a server's ports, bonds and links.

use rustc_hash::FxHashSet;

use super::format::{BondData, BondProvider, Interface, NetworkGroup, Server};
use super::index::Index;
use super::members::Group;
use super::networks::Cabling;
use crate::decode::Scalar;
use crate::ir::{Bond, BondMode, Link, Network, NetworkId, Node, Port, Purpose, Table};
use crate::rules::repeats;

/// The network groups that the components of a cluster need.
pub fn needed_groups<'m>(group: &Group<'m>, index: &Index<'m>) -> FxHashSet<&'m str> {
    let listening = group.components.iter().filter_map(|component| index.endpoint_group(component));
    let known = group.components.iter().filter_map(|name| index.catalogue.component(name));
    let owned: FxHashSet<&str> =
        known.flat_map(|it| &it.network_tags).map(|tag| tag.name.as_str()).collect();
    let tagged = index.network_groups.values().copied().filter(|network_group| {
        let tags = index.tags(network_group, std::slice::from_ref(group.plane));
        tags.iter().any(|tag| owned.contains(tag.name.as_str()))
    });
    let balancing =
        index.balancers(group.plane).into_iter().filter(|(it, _)| group.runs(&it.provider));
    let needed = listening.map(|(it, _)| it).chain(tagged).chain(balancing.map(|(_, it)| it));
    needed.map(|it| &*it.name).collect()
}

/// Cables the node, and returns each link that takes an address, with the link's group.
pub fn connect<'m>(
    node: &mut Node,
    server: &'m Server,
    needed: Option<&FxHashSet<&str>>,
    index: &Index<'m>,
    cabling: &Cabling<'_>,
    networks: &Table<Network>,
) -> Vec<(Link, &'m NetworkGroup)> {
    let mut addressed = Vec::new();
    for interface in
        index.interface_model(server).into_iter().flat_map(|it| it.network_interfaces.iter())
    {
        // A device that is used twice has been reported, and must not clash with itself.
        let names = || {
            interface
                .ports()
                .into_iter()
                .chain(interface.bond_data.as_ref().map(|_| &interface.device.name))
        };
        let is_taken = names().any(|name| node.leading_port(name).is_some());
        if is_taken || repeats(names(), |name| &name.value).next().is_some() {
            continue;
        }
        add_ports(node, interface, server, index);
        let device = &interface.device;
        for name in interface.groups() {
            let Some(&group) = index.network_groups.get(&**name) else { continue };
            let lists = |names: &[crate::decode::Ref<_>]| names.iter().any(|it| **it == **name);
            let is_wanted = needed.is_some_and(|needed| {
                lists(&interface.forced_network_groups)
                    || (lists(&interface.network_groups) && needed.contains(&**name))
            });
            let own = index.network_for(server, name).filter(|it| !it.lacks_tag()).filter(|it| {
                node.links
                    .iter()
                    .all(|link| *link.network != *it.name || link.device != *device.name)
            });
            if let Some(network) = own {
                let mut link = Link::new(
                    &device.name,
                    network.vlan(),
                    &NetworkId::new(&network.name),
                    name.span,
                );
                link.configured = is_wanted || lists(&interface.passthrough_network_groups);
                // Every server keeps its `ip-addr`, even one that no cluster picks.
                let is_home = network.cidr.is_some_and(|cidr| cidr.contains(&server.ip_addr.value));
                link.configured |= is_home;
                if is_home || (is_wanted && network.cidr.is_some() && !device.is_given_away()) {
                    addressed.push((link.clone(), group));
                }
                // A group that is only passed through takes no tag from the device's own networks.
                let is_passed = !interface.own_groups().any(|own| **own == **name);
                let has_its_tag =
                    |other: &Link| (&other.device, other.vlan) == (&link.device, link.vlan);
                if is_home || !is_passed || !node.links.iter().any(has_its_tag) {
                    node.links.push(link);
                }
                let provided =
                    cabling.get(&**name).into_iter().flatten().filter_map(|it| networks.get(it));
                node.links.extend(provided.map(|it| Link {
                    configured: false,
                    ..Link::new(&device.name, it.vlan, &it.name, name.span)
                }));
            }
        }
    }
    order_ports(node, networks);
    addressed
}

fn add_ports(node: &mut Node, interface: &Interface, server: &Server, index: &Index<'_>) {
    let mapping = index.nic_mapping(server);
    for name in interface.ports() {
        let mut port = Port::new(name.value.clone(), name.span);
        port.bond = interface.bond_data.as_ref().map(|_| interface.device.name.value.clone());
        if let Some(physical) = mapping.and_then(|mapping| mapping.port(name)) {
            (port.pci, port.pci_span) =
                (Some(physical.bus_address.value), physical.bus_address.span);
            port.pci_port = physical.port_attributes.port_num.map(|number| number.value);
        }
        let device = &interface.device;
        let features = [("sriov", device.vf_count.is_some()), ("pci-pt", device.pci_pt)];
        port.features =
            features.into_iter().filter(|(_, has)| *has).map(|(it, _)| it.into()).collect();
        node.ports.push(port);
    }
    if let Some(data) = &interface.bond_data {
        let ports: Vec<_> = data.devices.iter().map(|device| device.name.value.clone()).collect();
        let is_linux = matches!(data.provider, None | Some(BondProvider::Linux));
        let others = data.options.iter().filter(|(key, _)| {
            is_linux && !["mode", "bond_mode", "primary"].contains(&key.as_str())
        });
        node.bonds.push(Bond {
            name: interface.device.name.value.clone(),
            mode: bond_mode(data).unwrap_or_default(),
            primary: data
                .options
                .find("primary")
                .map(|it| it.value.clone())
                .filter(|it| ports.contains(it)),
            option_spans: others.clone().map(|(_, value)| value.span).collect(),
            options: others.map(|(key, value)| (key.clone(), value.value.clone())).collect(),
            ports,
            span: interface.device.name.span,
        });
    }
}

/// The modes that a provider other than Linux has, each with its nearest Linux mode.
pub fn foreign_modes(provider: BondProvider) -> &'static [(&'static str, BondMode)] {
    match provider {
        BondProvider::Linux => &[],
        BondProvider::OpenVSwitch => &[
            ("active-backup", BondMode::ActiveBackup),
            ("balance-tcp", BondMode::Lacp),
            ("balance-slb", BondMode::BalanceTlb),
        ],
        BondProvider::Windows => &[
            ("SwitchIndependent", BondMode::BalanceTlb),
            ("Static", BondMode::BalanceXor),
            ("LACP", BondMode::Lacp),
        ],
    }
}

pub fn bond_mode(data: &BondData) -> Option<BondMode> {
    let written = data.mode()?;
    match data.provider {
        None | Some(BondProvider::Linux) => BondMode::parse(written),
        Some(other) => {
            foreign_modes(other).iter().find(|(name, _)| **name == **written).map(|it| it.1)
        }
    }
}

/// Images ask for an address on their first port, so the conf network's port leads.
fn order_ports(node: &mut Node, networks: &Table<Network>) {
    let is_conf = |link: &&Link| {
        networks.get(&link.network).is_some_and(|it| it.purpose == Purpose::Provisioning)
    };
    let boot = node
        .links
        .iter()
        .find(is_conf)
        .and_then(|link| node.leading_port(&link.device))
        .map(|port| port.name.clone());
    node.ports.sort_by(|one, other| {
        let is_later = |port: &Port| Some(&port.name) != boot.as_ref();
        (is_later(one), &one.name).cmp(&(is_later(other), &other.name))
    });
    if let Some(first) = node.ports.first_mut() {
        first.boot = true;
    }
}
