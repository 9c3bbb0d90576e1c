//! What the picture says, in labels that are ready to draw and without any geometry.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxHashMap, FxHashSet};

use super::kinds::{self, Kind, Look};
use super::spread::Spread;
use super::text::{self, label};
use crate::diagnostic::words::count;
use crate::ir::{Forward, Link, Network, Node, Port, Segment, Site, Status, Vlan};

/// Each colour is dark enough to carry white text.
const COLOURS: [&str; 10] = [
    "#2563eb", "#c2410c", "#15803d", "#9333ea", "#0e7490", "#be185d", "#a16207", "#3730a3",
    "#4d7c0f", "#b91c1c",
];
const SWITCH_COLOUR: &str = "#64748b";

pub struct Topology {
    pub name: String,
    pub summary: String,
    /// The networks in the site's order, then the switches that have no network of their own.
    pub buses: Vec<Bus>,
    pub routers: Vec<Router>,
    pub racks: Vec<Rack>,
}

pub struct Bus {
    pub name: String,
    pub facts: Vec<String>,
    pub colour: &'static str,
    /// The only rack that uses the bus, in a site that has several.
    pub rack: Option<usize>,
}

pub struct Router {
    pub name: String,
    pub buses: Vec<usize>,
}

pub struct Rack {
    pub name: String,
    pub summary: String,
    pub units: Vec<Unit>,
}

/// A node, or several identical ones.
pub struct Unit {
    pub name: String,
    pub count: usize,
    pub facts: Vec<String>,
    pub wires: Vec<Wire>,
}

/// A port or a bond, and the buses that it reaches.
pub struct Wire {
    pub ports: Vec<String>,
    /// The bond's name and mode.
    pub bond: Option<[String; 2]>,
    pub taps: Vec<Tap>,
}

pub struct Tap {
    pub bus: usize,
    pub vlan: Vlan,
    /// Otherwise the bus is only cabled.
    pub is_configured: bool,
    pub addresses: String,
}

impl Topology {
    pub fn of(site: &Site) -> Topology {
        let mut wiring = Wiring { site, switches: IndexMap::new() };
        let sorted = kinds::sort(site);
        let rack_count: usize = sorted.iter().map(|racks| racks.names.len()).sum();
        let racks = sorted.iter().map(|racks| {
            let nodes: usize = racks.kinds.iter().map(|kind| kind.nodes.len()).sum();
            let nodes = count(nodes, "node");
            Rack {
                name: match racks.names.len() {
                    0 if rack_count > 0 => "no rack".to_owned(),
                    _ => text::summary(racks.names.iter().copied()),
                },
                summary: match racks.names.len() {
                    0 | 1 => nodes,
                    several => format!("{several} racks, {nodes}"),
                },
                units: racks.kinds.iter().map(|kind| wiring.unit(kind)).collect(),
            }
        });
        let racks = racks.collect();
        let totals =
            [(site.nodes.len(), "node"), (rack_count, "rack"), (site.networks.len(), "network")];
        let totals = totals.iter().filter(|(number, _)| *number > 0);
        let switches = wiring.switches.values().map(|segment| switch(segment));
        let mut topology = Topology {
            name: label(&site.name),
            summary: dotted(totals.map(|(number, noun)| count(number, noun))),
            buses: networks(site).into_iter().chain(switches).collect(),
            routers: routers(site),
            racks,
        };
        if topology.racks.len() > 1 {
            topology.find_local_buses();
        }
        topology
    }

    /// A rack's own bus is drawn far from the routers, so it names its router in words.
    fn find_local_buses(&mut self) {
        let mut users: FxHashMap<usize, Option<usize>> = FxHashMap::default();
        for (index, rack) in self.racks.iter().enumerate() {
            for tap in rack.taps() {
                users.entry(tap.bus).or_insert(Some(index)).take_if(|first| *first != index);
            }
        }
        users.into_iter().for_each(|(bus, rack)| self.buses[bus].rack = rack);
        for router in &self.routers {
            for &bus in &router.buses {
                let Bus { rack, facts, .. } = &mut self.buses[bus];
                facts.extend(rack.map(|_| format!("to {}", router.name)));
            }
        }
    }

    pub fn taps(&self) -> impl Iterator<Item = &Tap> {
        self.racks.iter().flat_map(Rack::taps)
    }
}

impl Rack {
    pub fn taps(&self) -> impl Iterator<Item = &Tap> {
        self.units.iter().flat_map(|unit| &unit.wires).flat_map(|wire| &wire.taps)
    }
}

fn dotted(parts: impl IntoIterator<Item = String>) -> String {
    parts.into_iter().collect::<Vec<_>>().join(" · ")
}

fn networks(site: &Site) -> Vec<Bus> {
    let mut vips: FxHashMap<&str, Spread> = FxHashMap::default();
    site.vips.iter().for_each(|vip| vips.entry(&vip.network).or_default().add(vip.ip.0));
    let segments = site.segments.iter();
    let forwards: FxHashMap<_, _> =
        segments.filter_map(|it| it.network.as_ref().zip(it.forward)).collect();
    // Networks that do one job in different racks share a colour.
    let mut jobs = IndexSet::new();
    let bus = |network: &Network| {
        let (job, _) = jobs.insert_full(network.group.as_ref().unwrap_or(&network.name.0).clone());
        let vlan = network.vlan.is_tagged().then(|| match network.last_vlan {
            Some(last) if last > network.vlan => format!("VLAN {}–{last}", network.vlan),
            _ => format!("VLAN {}", network.vlan),
        });
        let is_nat = forwards.get(&network.name) == Some(&Forward::Nat);
        let services = [(network.dhcp, "DHCP"), (is_nat, "NAT")];
        let services = services.into_iter().filter(|(is_on, _)| *is_on).map(|it| it.1.to_owned());
        let facts = [
            Some(network.cidr.map_or("no subnet".to_owned(), |cidr| cidr.to_string())),
            network.gateway.map(|gateway| format!("gw {gateway}")),
            vlan,
            Some(dotted(services)).filter(|services| !services.is_empty()),
            vips.get(&*network.name).map(|spread| format!("VIP {spread}")),
        ];
        Bus {
            name: label(&network.name),
            facts: facts.into_iter().flatten().collect(),
            colour: COLOURS[job % COLOURS.len()],
            rack: None,
        }
    };
    site.networks.iter().map(bus).collect()
}

fn switch(segment: &Segment) -> Bus {
    Bus {
        name: label(&segment.name),
        facts: vec!["switch".to_owned()],
        colour: SWITCH_COLOUR,
        rack: None,
    }
}

/// An external network that is on no router reaches the outside by itself.
fn routers(site: &Site) -> Vec<Router> {
    let mut routers: Vec<Router> = Vec::new();
    let mut inner_numbers = 1usize..;
    for router in &site.routers {
        let is_external = router.networks.iter().any(|name| site.networks[name].external);
        routers.push(Router {
            name: match is_external {
                true => "outside router".to_owned(),
                false => format!("router {}", inner_numbers.next().unwrap_or_default()),
            },
            buses: router.networks.iter().filter_map(|name| site.networks.position(name)).collect(),
        });
    }
    let routed: FxHashSet<_> = site.routers.iter().flat_map(|router| &router.networks).collect();
    let direct = site.networks.iter().enumerate();
    let direct = direct.filter(|(_, network)| network.external && !routed.contains(&network.name));
    routers.insert(
        0,
        Router { name: "outside".to_owned(), buses: direct.map(|(bus, _)| bus).collect() },
    );
    routers.retain(|router| !router.buses.is_empty());
    routers
}

struct Wiring<'a> {
    site: &'a Site,
    /// The segments without a network that a port was found to plug into.
    switches: IndexMap<&'a str, &'a Segment>,
}

impl<'a> Wiring<'a> {
    fn unit(&mut self, kind: &Kind<'a>) -> Unit {
        let node = kind.look.node;
        let spreads = spreads(kind);
        let mut devices: IndexMap<&str, Vec<&Port>> = IndexMap::new();
        node.ports.iter().for_each(|port| devices.entry(port.device()).or_default().push(port));
        let mut wires: Vec<Wire> = Vec::new();
        for (device, ports) in devices {
            let links = node.links.iter().zip(&spreads).filter(|(link, _)| link.device == device);
            let mut taps: Vec<Tap> =
                links.filter_map(|(it, spread)| self.tap(it, spread)).collect();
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
        Unit {
            name: text::summary(kind.nodes.iter().map(|node| &*node.name)),
            count: kind.nodes.len(),
            facts: facts(kind),
            wires,
        }
    }

    fn tap(&self, link: &Link, spread: &Spread) -> Option<Tap> {
        let bus = self.site.networks.position(&link.network)?;
        Some(Tap { vlan: link.vlan, ..untagged(bus, link.configured, *spread) })
    }

    /// A segment that only carries tags is left out, since the tags say all there is to say.
    fn switch_of(&mut self, port: &Port) -> Option<usize> {
        let segment = &self.site.segments[port.segment.as_ref()?];
        (segment.network.is_none() && !segment.tagged_only)
            .then(|| self.site.networks.len() + self.switches.insert_full(&segment.name, segment).0)
    }

    fn bmc_wire(&self, kind: &Kind<'_>) -> Option<Wire> {
        let bus = self.site.networks.position(&kind.look.bmc_network?.name)?;
        let mut spread = Spread::default();
        kind.nodes.iter().filter_map(|node| kinds::bmc_address(node)).for_each(|it| spread.add(it));
        let taps = vec![untagged(bus, true, spread)];
        Some(Wire { ports: vec!["BMC".to_owned()], bond: None, taps })
    }
}

fn untagged(bus: usize, is_configured: bool, spread: Spread) -> Tap {
    Tap { bus, vlan: Vlan::UNTAGGED, is_configured, addresses: spread.to_string() }
}

/// The addresses of all the kind's nodes, for each of its links.
fn spreads(kind: &Kind<'_>) -> Vec<Spread> {
    let links = &kind.look.node.links;
    let mut spreads = vec![Spread::default(); links.len()];
    for address in kind.nodes.iter().flat_map(|node| &node.addresses) {
        let is_its =
            |it: &Link| it.network == address.network && address.link.as_ref() == Some(&it.name);
        if let Some(link) = links.iter().position(is_its) {
            spreads[link].add(address.ip.0);
        }
    }
    spreads
}

fn facts(Kind { look: Look { node, .. }, nodes }: &Kind<'_>) -> Vec<String> {
    let roles = (!node.roles.is_empty()).then(|| label(&node.roles.join(", ")));
    let size = match node.host {
        Some(_) => vec![count(node.machine.cpus, "CPU"), node.machine.memory.to_string()],
        None => vec!["hardware".to_owned()],
    };
    let disks = (!node.disks.is_empty()).then(|| count(node.disks.len(), "disk"));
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
