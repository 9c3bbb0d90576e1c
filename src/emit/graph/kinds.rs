//! Sorts the nodes into racks, and each rack's nodes into kinds that are drawn alike.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{Hash, Hasher};
use std::net::IpAddr;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;

use crate::ir::{Media, Network, Node, Purpose, Site};

/// A site with more racks than this has those that hold the same kinds of node drawn as one.
const MOST_SEPARATE_RACKS: usize = 8;

/// One rack, or several that are alike.
#[derive(Default)]
pub struct Racks<'a> {
    /// Empty for the nodes that are in no rack.
    pub names: Vec<&'a str>,
    pub kinds: Vec<Kind<'a>>,
}

pub struct Kind<'a> {
    pub look: Look<'a>,
    pub nodes: Vec<&'a Node>,
}

/// A node, compared by what the picture shows of it apart from its name, status and addresses.
#[derive(Clone, Copy)]
pub struct Look<'a> {
    pub node: &'a Node,
    pub bmc_network: Option<&'a Network>,
}

impl<'a> Look<'a> {
    fn body(self) -> impl Eq + Hash + 'a {
        let Node { roles, machine, host, bmc, .. } = self.node;
        let bmc_network = bmc.as_ref().map(|_| self.bmc_network.map(|network| &network.name));
        (roles, machine.cpus, machine.memory, host.is_some(), disk_count(self.node), bmc_network)
    }

    fn ports(self) -> impl Iterator<Item = impl Eq + Hash + 'a> {
        self.node.ports.iter().map(|port| (&port.name, &port.segment, &port.bond))
    }

    fn bonds(self) -> impl Iterator<Item = impl Eq + 'a> {
        self.node.bonds.iter().map(|bond| bond.mode)
    }

    fn links(self) -> impl Iterator<Item = impl Eq + Hash + 'a> {
        self.node.links.iter().map(|link| (&link.device, &link.network, link.vlan, link.configured))
    }
}

impl PartialEq for Look<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.body() == other.body()
            && self.ports().eq(other.ports())
            && self.bonds().eq(other.bonds())
            && self.links().eq(other.links())
    }
}

impl Eq for Look<'_> {}

impl Hash for Look<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.body().hash(state);
        self.ports().for_each(|port| port.hash(state));
        self.links().for_each(|link| link.hash(state));
    }
}

/// A seed and a CD-ROM hold none of the node's data.
pub fn disk_count(node: &Node) -> usize {
    node.disks.iter().filter(|disk| disk.media == Media::Disk && !node.is_seed(disk)).count()
}

pub fn bmc_address(node: &Node) -> Option<IpAddr> {
    node.bmc.as_deref()?.address.parse().ok()
}

/// Racks and kinds keep the order in which the model first mentions them.
pub fn sort<'a>(site: &'a Site) -> Vec<Racks<'a>> {
    // Of two networks with one subnet, the later in this order is kept.
    let (own, shared): (Vec<_>, Vec<_>) =
        site.networks.iter().partition(|network| network.purpose == Purpose::Bmc);
    let by_subnet = |network: &'a Network| Some((network.cidr?.network(), network));
    let bmc_networks: BTreeMap<IpAddr, &Network> =
        shared.into_iter().chain(own).filter_map(by_subnet).collect();
    let bmc_network = |node| {
        let address = bmc_address(node)?;
        let (_, &network) = bmc_networks.range(..=address).next_back()?;
        network.holds(address).then_some(network)
    };

    let mut looks = IndexSet::<Look<'_>, FxBuildHasher>::default();
    let mut racks = IndexMap::<Option<&str>, Vec<(usize, &Node)>, FxBuildHasher>::default();
    for node in &site.nodes {
        let (look, _) = looks.insert_full(Look { node, bmc_network: bmc_network(node) });
        racks.entry(node.rack.as_deref()).or_default().push((look, node));
    }

    let is_crowded = racks.len() > MOST_SEPARATE_RACKS;
    let mut alike = IndexMap::<_, (Vec<&str>, IndexMap<usize, Vec<&Node>, FxBuildHasher>)>::new();
    for (name, nodes) in racks {
        let key = match name {
            Some(_) if is_crowded => (None, nodes.iter().map(|(look, _)| *look).collect()),
            _ => (name, BTreeSet::new()),
        };
        let (names, kinds) = alike.entry(key).or_default();
        names.extend(name);
        nodes.into_iter().for_each(|(look, node)| kinds.entry(look).or_default().push(node));
    }
    let racks = alike.into_values().map(|(names, kinds)| Racks {
        names,
        kinds: kinds.into_iter().map(|(look, nodes)| Kind { look: looks[look], nodes }).collect(),
    });
    racks.collect()
}
