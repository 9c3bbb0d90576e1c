//! The routes that guests need: as few as will reach every network that the model routes to.

use std::net::IpAddr;

use ipnet::{IpNet, Ipv4Net, Ipv6Net};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{Ip, Network, NetworkId, Node, Route, Site, Table};
use crate::rules::overlapping;
use crate::source::Text;

/// All that a node's routes depend on, for one of its addresses.
#[derive(PartialEq, Eq, Hash)]
struct Attachment<'a> {
    network: &'a NetworkId,
    /// The gateway and its link, unless there is none or the node is the gateway itself.
    way_out: Option<(IpAddr, Text)>,
}

/// What a node reaches through one gateway.
struct Hop<'a> {
    via: IpAddr,
    link: &'a Text,
    /// The subnet that the node has on this link.
    own: Option<IpNet>,
    subnets: Vec<IpNet>,
    is_default: bool,
}

pub fn add_to_nodes(site: &mut Site) {
    // The nodes of a rack are attached alike.
    let mut known: FxHashMap<_, Vec<Route>> = FxHashMap::default();
    for node in site.nodes.iter_mut().filter(|node| node.routes.is_empty()) {
        let routes = known.entry(attachments(node, &site.networks));
        node.routes = routes.or_insert_with_key(|own| routes_of(own, &site.networks)).clone();
    }
}

fn attachments<'a>(node: &Node, networks: &'a Table<Network>) -> Vec<Attachment<'a>> {
    let own: FxHashSet<_> = node.addresses.iter().map(|address| address.ip.0).collect();
    let attachments = node.addresses.iter().filter_map(|address| {
        let network = networks.get(&address.network)?;
        let gateway = network.gateway.filter(|gateway| !own.contains(gateway));
        Some(Attachment { network: &network.name, way_out: gateway.zip(address.link.clone()) })
    });
    attachments.collect()
}

fn routes_of(attached: &[Attachment<'_>], networks: &Table<Network>) -> Vec<Route> {
    let mut hops = hops(attached, networks);
    let own: FxHashSet<_> = attached.iter().filter_map(|own| networks[own.network].cidr).collect();
    let all = hops.iter().flat_map(|hop| &hop.subnets).chain(&own);
    // Among subnets that overlap, the longest prefix decides, so no prefix may change.
    if overlapping(all, |subnet| (subnet.network(), subnet.broadcast())).is_empty() {
        hops.iter_mut().for_each(Hop::shorten);
    }
    let routes = hops.iter().flat_map(|hop| {
        let destinations =
            hop.subnets.iter().copied().chain(hop.is_default.then(|| everywhere(hop.via)));
        destinations.map(|to| Route { to, via: Ip(hop.via), link: hop.link.clone() })
    });
    routes.collect()
}

/// Each destination goes through the first gateway that offers it.
fn hops<'a>(attached: &'a [Attachment<'_>], networks: &Table<Network>) -> Vec<Hop<'a>> {
    let own_networks: FxHashSet<_> = attached.iter().map(|own| own.network).collect();
    let own_groups: FxHashSet<_> =
        attached.iter().filter_map(|own| networks[own.network].group.as_ref()).collect();
    let mut reached = FxHashSet::default();
    let hops = attached.iter().filter_map(|attachment| {
        let (network, (via, link)) = (&networks[attachment.network], attachment.way_out.as_ref()?);
        // A node that is in the target's group reaches it through that group's own gateway.
        let is_nearer = |target: &Network| {
            let is_in_group = target.group.as_ref().is_some_and(|group| own_groups.contains(group));
            own_networks.contains(&target.name) || (is_in_group && target.group != network.group)
        };
        let targets = network.routes.iter().filter_map(|name| networks.get(name));
        let subnets = targets.filter(|target| !is_nearer(target)).filter_map(|target| target.cidr);
        let family = everywhere(*via);
        Some(Hop {
            via: *via,
            link,
            own: network.cidr,
            subnets: subnets.filter(|to| family.contains(to) && reached.insert(*to)).collect(),
            is_default: network.default_route && reached.insert(family),
        })
    });
    hops.collect()
}

fn everywhere(family: IpAddr) -> IpNet {
    if family.is_ipv4() { Ipv4Net::default().into() } else { Ipv6Net::default().into() }
}

impl Hop<'_> {
    /// Drops what the default route covers, and joins neighbouring subnets.
    fn shorten(&mut self) {
        if self.is_default {
            return self.subnets.clear();
        }
        // A route may span the node's own subnet, since the route on the link is more specific.
        let mut around_own =
            IpNet::aggregate(&self.subnets.iter().copied().chain(self.own).collect());
        around_own.retain(|subnet| Some(*subnet) != self.own);
        for joined in [IpNet::aggregate(&self.subnets), around_own] {
            if joined.len() < self.subnets.len() {
                self.subnets = joined;
            }
        }
    }
}
