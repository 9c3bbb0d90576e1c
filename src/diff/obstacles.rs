//! Changes that a plain update of a Heat stack fails at, and what to do instead.

use std::net::IpAddr;

use rustc_hash::FxHashMap;

use super::{Change, Kind};
use crate::ir::{Assigner, Mac, NetworkId, Node, NodeId, Port, Site, address, number};

/// Each of a cloud's DHCP servers takes the lowest free address of its range.
const MOST_DHCP_PORTS: usize = 3;
const SCRIPT: &str = "use `heat/stack.py apply`";

pub fn mark(changes: &mut [Change], old: &Site, new: &Site) {
    let obstacles = Obstacles::new(old, new);
    for change in changes.iter_mut().filter(|change| change.kind == Kind::Node) {
        change.obstacle = obstacles.of(&change.name);
    }
}

struct Obstacles<'a> {
    old: &'a Site,
    new: &'a Site,
    /// A holder without a name is the cloud's DHCP port.
    addresses: FxHashMap<(&'a NetworkId, IpAddr), Option<&'a NodeId>>,
    macs: FxHashMap<Mac, &'a NodeId>,
}

impl<'a> Obstacles<'a> {
    fn new(old: &'a Site, new: &'a Site) -> Self {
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
    fn of(&self, name: &str) -> Option<String> {
        let node = self.new.nodes.get(name).filter(|node| node.host.is_some())?;
        let before = self.old.nodes.get(name).filter(|node| node.host.is_some());
        (before.and_then(|before| shrunk_volume(before, node)))
            .or_else(|| self.taken_mac(node))
            .or_else(|| self.taken_from_router(node))
            .or_else(|| self.taken_address(node))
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

fn changed_trunk(old: &Node, new: &Node) -> Option<String> {
    let is_trunk = |node: &Node, port: &Port| node.links_of(port).any(|link| link.vlan.is_tagged());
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
