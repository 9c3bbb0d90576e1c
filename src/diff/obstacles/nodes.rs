//! Changes to a node that a plain update fails at.

use std::net::IpAddr;

use rustc_hash::FxHashMap;

use super::SCRIPT;
use crate::ir::{
    Address, Assigner, Link, Mac, NetworkId, Node, NodeId, Port, Site, Vlan, address, number,
};
use crate::source::Text;

/// Each of a cloud's DHCP servers takes the lowest free address of its range.
const MOST_DHCP_PORTS: usize = 3;

pub struct Obstacles<'a> {
    old: &'a Site,
    new: &'a Site,
    /// A holder without a name is the cloud's DHCP port.
    addresses: FxHashMap<(&'a NetworkId, IpAddr), Option<&'a NodeId>>,
    macs: FxHashMap<Mac, &'a NodeId>,
}

impl<'a> Obstacles<'a> {
    pub fn new(old: &'a Site, new: &'a Site) -> Self {
        let (mut addresses, mut macs) = (FxHashMap::default(), FxHashMap::default());
        for network in old.networks.iter().filter(|network| network.dhcp) {
            let own = network.platform_ranges.iter().flat_map(|range| {
                (number(range.first)..=number(range.last))
                    .map(|number| address(number, range.first))
            });
            addresses.extend(own.take(MOST_DHCP_PORTS).map(|ip| ((&network.name, ip), None)));
        }
        for node in old.nodes.iter().filter(|node| node.host.is_some()) {
            addresses.extend(
                node.addresses.iter().map(|own| ((&own.network, own.ip.0), Some(&node.name))),
            );
            macs.extend(
                node.ports
                    .iter()
                    .filter(|_| old.cloud.keeps_macs)
                    .map(|port| (port.mac, &node.name)),
            );
        }
        Obstacles { old, new, addresses, macs }
    }

    /// Those that the script cannot get round come first.
    pub fn of(&self, name: &str) -> Option<String> {
        let node = self.new.nodes.get(name).filter(|node| node.host.is_some())?;
        let before = self.old.nodes.get(name).filter(|node| node.host.is_some());
        (before.and_then(|before| shrunk_volume(before, node)))
            .or_else(|| shrunk_flavor(before?, node))
            .or_else(|| self.taken_mac(node))
            .or_else(|| self.retagged(before?, node))
            .or_else(|| moved_trunk(before?, node))
            .or_else(|| self.taken_from_router(node))
            .or_else(|| self.taken_address(node))
            .or_else(|| self.moved_address(before?, node))
            .or_else(|| changed_trunk(before?, node))
    }

    fn taken_mac(&self, node: &Node) -> Option<String> {
        node.ports.iter().find_map(|Port { mac, .. }| {
            let holder = self.macs.get(mac).filter(|holder| ***holder != node.name)?;
            Some(format!(
                "Heat cannot use {mac} while `{holder}` has it: free it in an update of its own"
            ))
        })
    }

    /// A port is known by its tag, so Heat makes a second one with the same MAC on the network.
    fn retagged(&self, old: &Node, new: &Node) -> Option<String> {
        let link = new.links.iter().filter(|_| self.new.cloud.keeps_macs).find(|link| {
            let is_same = |was: &&Link| was.network == link.network && was.device == link.device;
            old.links.iter().find(is_same).is_some_and(|was| was.vlan != link.vlan)
        })?;
        Some(format!(
            "Heat cannot change the tag of `{}` on `{}`: remove it in an update of its own",
            link.network, link.device
        ))
    }

    fn moved_address(&self, old: &Node, new: &Node) -> Option<String> {
        let is_pinned =
            |own: &&Address| self.new.networks[&own.network].assigned_by == Assigner::Platform;
        let own = new.addresses.iter().filter(is_pinned).find(|own| {
            let was =
                old.addresses.iter().find(|was| was.ip == own.ip && was.network == own.network);
            was.is_some_and(|was| holder(old, was) != holder(new, own))
        })?;
        Some(format!("Heat cannot move {} to another port: {SCRIPT}", own.ip))
    }

    fn taken_from_router(&self, node: &Node) -> Option<String> {
        let own = node.addresses.iter().find(|own| {
            self.old.networks.get(&own.network).is_some_and(|network| {
                self.old.is_routed(network) && network.router == Some(own.ip.0)
            })
        })?;
        Some(format!(
            "Heat cannot use {} while the cloud's router has it: detach the subnet from the router first",
            own.ip
        ))
    }

    fn taken_address(&self, node: &Node) -> Option<String> {
        let mut pinned = node
            .addresses
            .iter()
            .filter(|own| self.new.networks[&own.network].assigned_by == Assigner::Platform);
        pinned.find_map(|own| match self.addresses.get(&(&own.network, own.ip.0))? {
            Some(holder) if **holder == node.name => None,
            Some(holder) => {
                Some(format!("Heat cannot use {} while `{holder}` has it: {SCRIPT}", own.ip))
            }
            None => Some(format!(
                "Heat cannot use {} if the cloud's DHCP port has it: {SCRIPT}",
                own.ip
            )),
        })
    }
}

/// The card and the tag of the Neutron port that has the address.
fn holder<'a>(node: &'a Node, address: &'a Address) -> Option<(&'a Text, Vlan)> {
    let link = node.links.iter().find(|link| Some(&link.name) == address.link.as_ref())?;
    let leader = || node.leading_port(&link.device).map(|port| &port.name);
    Some((address.port.as_ref().or_else(leader)?, link.vlan))
}

fn is_trunk(node: &Node, port: &Port) -> bool {
    node.links_of(port).any(|link| link.vlan.is_tagged())
}

/// A port on another network is a new port, and a trunk cannot change its port.
fn moved_trunk(old: &Node, new: &Node) -> Option<String> {
    let native = |node: &Node, port: &Port| {
        node.links_of(port).find(|link| !link.vlan.is_tagged()).map(|link| link.network.clone())
    };
    let port = new.ports.iter().filter(|port| is_trunk(new, port)).find(|port| {
        let was = old.port(&port.name);
        was.is_some_and(|was| is_trunk(old, was) && native(old, was) != native(new, port))
    })?;
    Some(format!(
        "Heat cannot change the untagged network of `{}`: remove its VLANs in an update of their own",
        port.name
    ))
}

fn shrunk_flavor(old: &Node, new: &Node) -> Option<String> {
    let usual =
        |node: &Node| node.instance.flavor.is_none().then(|| node.flavor_size().usual_flavor());
    let ((was, had), (now, has)) = usual(old).zip(usual(new))?;
    (has.disk_gib < had.disk_gib).then(|| {
        format!("Nova cannot resize {was} to {now}, whose disk is smaller: choose a flavor with as much disk")
    })
}

fn changed_trunk(old: &Node, new: &Node) -> Option<String> {
    let is_changed = |port: &&Port| {
        old.port(&port.name).is_some_and(|was| is_trunk(old, was) != is_trunk(new, port))
    };
    let port = new.ports.iter().find(is_changed)?;
    let change =
        if is_trunk(new, port) { "add the first VLAN to" } else { "take the last VLAN from" };
    Some(format!("Heat cannot {change} `{}` while it is plugged in: {SCRIPT}", port.name))
}

/// The system disk is no volume: the flavor gives it.
fn shrunk_volume(old: &Node, new: &Node) -> Option<String> {
    let mut volumes = new
        .disks
        .iter()
        .filter(|disk| new.system_disk().is_some_and(|system| system.name != disk.name));
    let disk = volumes.find(|disk| {
        let was =
            old.disks.iter().find(|was| was.name == disk.name).and_then(|was| was.volume.size);
        was.zip(disk.volume.size).is_some_and(|(was, now)| now.in_gib() < was.in_gib())
    })?;
    Some(format!("Heat cannot shrink `{}`: remove it in an update of its own", disk.name))
}
