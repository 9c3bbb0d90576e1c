//! What the picture says, in labels that are ready to draw and without any geometry.

use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};

use super::spread::Spread;
use super::text::{self, dotted, label};
use super::units::{OtherBus, Wiring};
use super::{balancers, kinds};
use crate::diagnostic::words::count;
use crate::ir::{Forward, Network, Purpose, Site, Vlan};

/// Each colour is dark enough to carry white text.
const COLOURS: [&str; 10] = [
    "#2563eb", "#c2410c", "#15803d", "#9333ea", "#0e7490", "#be185d", "#a16207", "#3730a3",
    "#4d7c0f", "#b91c1c",
];
const SWITCH_COLOUR: &str = "#64748b";

pub struct Topology {
    pub name: String,
    pub summary: String,
    /// The networks in the site's order, then the buses that are no network.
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
        let mut wiring = Wiring { site, others: IndexSet::new() };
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
        let others = wiring.others.iter().map(|other| grey_bus(*other));
        let mut topology = Topology {
            name: label(&site.name),
            summary: dotted(totals.map(|(number, noun)| count(number, noun))),
            buses: networks(site).into_iter().chain(others).collect(),
            routers: routers(site),
            racks,
        };
        let has_several_racks = topology.racks.len() > 1;
        topology.racks.extend(balancers::rack(site));
        if has_several_racks {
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

fn networks(site: &Site) -> Vec<Bus> {
    let mut vips: FxHashMap<&str, Spread> = FxHashMap::default();
    site.vips.iter().for_each(|vip| vips.entry(&vip.network).or_default().add(vip.ip.0));
    let segments = site.segments.iter();
    let forwards: FxHashMap<_, _> =
        segments.filter_map(|it| it.network.as_ref().zip(it.forward)).collect();
    // Networks that do one job in different racks share a colour.
    let mut jobs = IndexSet::new();
    let bus = |network: &Network| {
        let (job, _) =
            jobs.insert_full(network.group.as_ref().unwrap_or(&network.domain().0).clone());
        let vlan = network.vlan.is_tagged().then(|| match network.last_vlan {
            Some(last) if last > network.vlan => format!("VLAN {}–{last}", network.vlan),
            _ => format!("VLAN {}", network.vlan),
        });
        let is_nat = forwards.get(network.domain()) == Some(&Forward::Nat);
        let services =
            [(network.dhcp, "DHCP"), (is_nat, "NAT"), (network.purpose == Purpose::Bmc, "BMCs")];
        let services = services.into_iter().filter(|(is_on, _)| *is_on).map(|it| it.1.to_owned());
        let facts = [
            Some(network.cidr.map_or("no subnet".to_owned(), |cidr| cidr.to_string())),
            network.gateway.map(|gateway| format!("gw {gateway}")),
            (network.default_route && network.gateway.is_some())
                .then(|| "default route".to_owned()),
            routes(network, site),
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

/// What nodes reach through the gateway. The parts of a network that is split by rack count as one.
fn routes(network: &Network, site: &Site) -> Option<String> {
    let is_ipv4 = network.gateway?.is_ipv4();
    let targets = network.routes.iter().map(|name| &site.networks[name]);
    let targets =
        targets.filter(|own| own.cidr.is_some_and(|cidr| cidr.addr().is_ipv4() == is_ipv4));
    let names: IndexSet<&str> =
        targets.map(|own| own.group.as_deref().unwrap_or(&own.name)).collect();
    (!names.is_empty()).then(|| format!("routes to {}", text::summary(names.iter().copied())))
}

fn grey_bus(other: OtherBus<'_>) -> Bus {
    let (name, fact) = match other {
        OtherBus::Switch(name) => (name, "switch"),
        OtherBus::Bmcs => ("BMCs", "not in the model"),
    };
    Bus { name: label(name), facts: vec![fact.to_owned()], colour: SWITCH_COLOUR, rack: None }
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
