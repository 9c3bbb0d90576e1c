//! Computes segments for a model that says only which networks each port carries.
//!
//! Each network gets a segment on which it is untagged. A port plugs into the segment of its
//! untagged network, and each tagged network on that port gets an uplink into that segment. Ports
//! with tagged networks alone share a segment with every such port that has a network in common.

use std::collections::hash_map::Entry;

use petgraph::unionfind::UnionFind;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::diagnostic::Diagnostics;
use crate::ir::{Forward, Link, Node, Port, Segment, SegmentId, Site, Uplink};
use crate::rules::VLAN_CLASH;

pub fn compute(site: &mut Site, diagnostics: &mut Diagnostics) {
    add_network_segments(site);
    let position = |link: &Link| site.networks.position(&link.network).unwrap_or_default();
    let mut trunks = UnionFind::<usize>::new(site.networks.len());
    for node in &site.nodes {
        for port in node.ports.iter().filter(|port| untagged(node, port).is_none()) {
            let networks = node.links_of(port).map(position);
            networks.reduce(|first, other| {
                trunks.union(first, other);
                first
            });
        }
    }
    // A trunk is named after its first network by name, so the model's order does not matter.
    let mut trunk_names: FxHashMap<usize, &str> = FxHashMap::default();
    for (index, network) in site.networks.iter().enumerate() {
        let name = trunk_names.entry(trunks.find(index)).or_insert(&network.name);
        *name = (*name).min(&network.name);
    }
    let trunk_of = |link: &Link| {
        let mut name = format!("trunk-{}", trunk_names[&trunks.find(position(link))]);
        while site.networks.get(&name).is_some() {
            name.push('+');
        }
        SegmentId::new(&name)
    };

    let host = site.hosts.iter().next().map(|host| host.name.clone());
    let mut carried = FxHashMap::default();
    for node in site.nodes.iter_mut() {
        for index in 0..node.ports.len() {
            let port = &node.ports[index];
            let Some(first) = node.links_of(port).next() else { continue };
            let segment = untagged(node, port)
                .map_or_else(|| trunk_of(first), |it| SegmentId(it.network.0.clone()));
            if site.segments.get(&segment).is_none() {
                let (name, host) = (segment.clone(), host.clone());
                site.segments.insert(Segment {
                    name,
                    host,
                    tagged_only: true,
                    span: first.span,
                    ..Segment::default()
                });
            }
            for link in node.links_of(port).filter(|link| link.vlan.is_tagged()) {
                match carried.entry((segment.clone(), link.vlan)) {
                    Entry::Vacant(free) => {
                        free.insert(link.network.clone());
                        if let Some(own) = site.segments.get_mut(&link.network) {
                            own.uplinks.push(Uplink {
                                segment: Some(segment.clone()),
                                host_interface: None,
                                vlan: link.vlan,
                            });
                        }
                    }
                    Entry::Occupied(first) => {
                        let other = first.get();
                        // Two on one interface is the interface check's to report.
                        if *other != link.network
                            && !node.links_of(port).any(|it| it.network == *other)
                        {
                            let (network, vlan) = (&site.networks[&link.network], link.vlan);
                            let message = format!(
                                "`{}` and `{other}` both use VLAN {vlan} on the switch of `{segment}`",
                                network.name
                            );
                            let diagnostic = VLAN_CLASH
                                .at(network.vlan_span(), message)
                                .also(site.networks[other].vlan_span(), "the other network");
                            diagnostics.push(diagnostic.help("give one of them another VLAN"));
                        }
                    }
                }
            }
            node.ports[index].segment = Some(segment);
        }
    }
}

fn untagged<'a>(node: &'a Node, port: &'a Port) -> Option<&'a Link> {
    node.links_of(port).find(|link| !link.vlan.is_tagged())
}

fn add_network_segments(site: &mut Site) {
    let routed: FxHashSet<_> = site.routers.iter().flat_map(|router| &router.networks).collect();
    for network in site.networks.iter().filter(|network| network.twin_of.is_none()) {
        let inner = routed.contains(&network.name).then_some(Forward::Open);
        site.segments.insert(Segment {
            name: SegmentId(network.name.0.clone()),
            host: site.hosts.iter().next().map(|host| host.name.clone()),
            network: Some(network.name.clone()),
            forward: network.external.then_some(Forward::Nat).or(inner),
            dhcp: network.dhcp,
            span: network.span,
            ..Segment::default()
        });
    }
}
