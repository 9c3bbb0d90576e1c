//! Describes one kind of node: its box, its wires and where they meet the buses.

use indexmap::{IndexMap, IndexSet};

use super::kinds::{self, Kind, Look};
use super::spread::Spread;
use super::text::{self, dotted, label};
use super::topology::{Tap, Unit, Wire};
use crate::diagnostic::words::count;
use crate::ir::{Address, Link, NetworkId, Node, Port, Site, Status, Vlan};

pub struct Wiring<'a> {
    pub site: &'a Site,
    /// Those that something was found to plug into.
    pub others: IndexSet<OtherBus<'a>>,
}

/// A bus that is no network of the site.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum OtherBus<'a> {
    /// A segment without a network.
    Switch(&'a str),
    /// Wherever the BMCs are whose addresses no network holds.
    Bmcs,
}

impl<'a> Wiring<'a> {
    pub fn unit(&mut self, kind: &Kind<'a>) -> Unit {
        let node = kind.look.node;
        let carried = carried(kind);
        let mut devices: IndexMap<&str, Vec<&Port>> = IndexMap::new();
        node.ports.iter().for_each(|port| devices.entry(port.device()).or_default().push(port));
        let mut wires: Vec<Wire> = Vec::new();
        for (device, ports) in devices {
            let links = node.links.iter().zip(&carried).filter(|(link, _)| link.device == device);
            let mut taps: Vec<Tap> = links.flat_map(|(link, it)| self.taps(link, *it)).collect();
            for port in &ports {
                let bus = self.switch_of(port).filter(|&bus| taps.iter().all(|it| it.bus != bus));
                taps.extend(bus.map(|bus| untagged(bus, false, Spread::default())));
            }
            wires.push(Wire {
                ports: ports.iter().map(|port| label(&port.name)).collect(),
                bond: node.bond(device).map(|bond| [label(device), bond.mode.to_string()]),
                taps,
            });
        }
        wires.extend(self.bmc_wire(kind));
        let domain = shared_domain(&kind.nodes);
        let names =
            kind.nodes.iter().map(|node| node.name.strip_suffix(domain).unwrap_or_default());
        let domain = (!domain.is_empty()).then(|| label(domain));
        let facts = domain.into_iter().chain(facts(kind)).collect();
        Unit { name: text::summary(names), count: kind.nodes.len(), facts, wires }
    }

    fn taps(&self, link: &'a Link, carried: Carried<'a>) -> impl Iterator<Item = Tap> {
        let halves = [(&link.network, carried.own)].into_iter().chain(carried.twin);
        halves.filter_map(|(network, spread)| {
            let bus = self.site.networks.position(network)?;
            Some(Tap { vlan: link.vlan, ..untagged(bus, link.configured, spread) })
        })
    }

    /// A segment that only carries tags is left out, since the tags say all there is to say.
    fn switch_of(&mut self, port: &Port) -> Option<usize> {
        let segment = &self.site.segments[port.segment.as_ref()?];
        (segment.network.is_none() && !segment.tagged_only)
            .then(|| self.position_of(OtherBus::Switch(&segment.name)))
    }

    fn position_of(&mut self, bus: OtherBus<'a>) -> usize {
        self.site.networks.len() + self.others.insert_full(bus).0
    }

    fn bmc_wire(&mut self, kind: &Kind<'_>) -> Option<Wire> {
        kind.look.node.bmc.as_deref()?;
        let bus = match kind.look.bmc_network {
            Some(network) => self.site.networks.position(&network.name)?,
            None => self.position_of(OtherBus::Bmcs),
        };
        let mut spread = Spread::default();
        kind.nodes.iter().filter_map(|node| kinds::bmc_address(node)).for_each(|it| spread.add(it));
        let taps = vec![untagged(bus, true, spread)];
        Some(Wire { ports: vec!["BMC".to_owned()], bond: None, taps })
    }
}

fn untagged(bus: usize, is_configured: bool, spread: Spread) -> Tap {
    Tap { bus, vlan: Vlan::UNTAGGED, is_configured, addresses: spread.to_string() }
}

/// The addresses that the kind's nodes have on one link.
#[derive(Clone, Copy, Default)]
struct Carried<'a> {
    own: Spread,
    /// The other half of a dual stack, which shares the link.
    twin: Option<(&'a NetworkId, Spread)>,
}

fn carried<'a>(kind: &Kind<'a>) -> Vec<Carried<'a>> {
    let links = &kind.look.node.links;
    let mut carried = vec![Carried::default(); links.len()];
    for Address { ip, network, link, .. } in kind.nodes.iter().flat_map(|node| &node.addresses) {
        let is_named = |it: &Link| link.as_ref() == Some(&it.name);
        if let Some(index) = links.iter().position(|it| it.network == *network && is_named(it)) {
            carried[index].own.add(ip.0);
        } else if let Some(index) = links.iter().position(is_named) {
            carried[index].twin.get_or_insert((network, Spread::default())).1.add(ip.0);
        }
    }
    carried
}

/// The `.example.net` that every name ends with, or nothing.
fn shared_domain<'a>(nodes: &[&'a Node]) -> &'a str {
    let mut domains =
        nodes.iter().map(|node| node.name.find('.').map_or("", |dot| &node.name[dot..]));
    let first = domains.next().unwrap_or_default();
    if !first.is_empty() && domains.all(|domain| domain == first) { first } else { "" }
}

fn facts(Kind { look: Look { node, .. }, nodes }: &Kind<'_>) -> Vec<String> {
    let roles = (!node.roles.is_empty()).then(|| label(&node.roles.join(", ")));
    let size = match node.host {
        Some(_) => vec![count(node.machine.cpus, "CPU"), node.machine.memory.to_string()],
        None => vec!["hardware".to_owned()],
    };
    let disks =
        Some(kinds::disk_count(node)).filter(|disks| *disks > 0).map(|disks| count(disks, "disk"));
    roles
        .into_iter()
        .chain([dotted(size.into_iter().chain(disks))])
        .chain(statuses(nodes))
        .collect()
}

/// How many of the nodes are not in service, and why.
fn statuses(nodes: &[&Node]) -> Vec<String> {
    let mut tally: Vec<(Status, usize)> = Vec::new();
    for node in nodes.iter().filter(|node| node.status != Status::Allocated) {
        match tally.iter_mut().find(|(status, _)| *status == node.status) {
            Some((_, number)) => *number += 1,
            None => tally.push((node.status, 1)),
        }
    }
    tally.sort_by_key(|&(status, _)| status as usize);
    let phrase = |&(status, number): &(Status, usize)| match nodes.len() {
        1 => status.to_string(),
        _ => format!("{number} {status}"),
    };
    tally.chunks(2).map(|line| dotted(line.iter().map(phrase))).collect()
}
