//! The routes that guests need.

use ipnet::{IpNet, Ipv4Net, Ipv6Net};
use rustc_hash::FxHashSet;

use crate::ir::{Ip, Network, Node, Route, Site, Table};

pub fn add_to_nodes(site: &mut Site) {
    for node in site.nodes.iter_mut().filter(|node| node.routes.is_empty()) {
        node.routes = routes_of(node, &site.networks);
    }
}

fn routes_of(node: &Node, networks: &Table<Network>) -> Vec<Route> {
    let attached = node.addresses.iter().filter_map(|it| Some((it, networks.get(&it.network)?)));
    let attached: Vec<_> = attached.collect();
    let mut reached = FxHashSet::default();
    let mut routes: Vec<Route> = Vec::new();
    for (address, network) in &attached {
        let gateway =
            network.gateway.filter(|gateway| node.addresses.iter().all(|it| it.ip.0 != *gateway));
        let Some((gateway, link)) = gateway.zip(address.link.as_ref()) else { continue };
        // A node that is in the target's group reaches it through that group's own gateway.
        let is_nearer = |target: &Network| {
            attached.iter().any(|(_, own)| {
                own.name == target.name
                    || (own.group.is_some()
                        && own.group == target.group
                        && own.group != network.group)
            })
        };
        let targets = network.routes.iter().filter_map(|name| networks.get(name));
        let everywhere = if gateway.is_ipv4() {
            IpNet::V4(Ipv4Net::default())
        } else {
            IpNet::V6(Ipv6Net::default())
        };
        let subnets = targets.filter(|target| !is_nearer(target)).filter_map(|target| target.cidr);
        for to in subnets.chain(network.default_route.then_some(everywhere)) {
            if everywhere.contains(&to) && reached.insert(to) {
                routes.push(Route { to, via: Ip(gateway), link: link.clone() });
            }
        }
    }
    routes
}
