//! Floating addresses and what is served on them, as boxes in a rack of their own.

use indexmap::IndexMap;

use super::spread::Spread;
use super::text::{self, label};
use super::topology::{Rack, Tap, Unit, Wire};
use crate::diagnostic::words::count;
use crate::ir::{Listener, NodeId, Site, Vip, Vlan};

const MOST_LISTENERS: usize = 6;

#[derive(Default)]
struct Served<'a> {
    nodes: &'a [NodeId],
    vips: IndexMap<&'a str, &'a Vip>,
    listeners: Vec<&'a Listener>,
}

pub fn rack(site: &Site) -> Option<Rack> {
    let mut boxes: IndexMap<&str, Served<'_>> = IndexMap::new();
    for vip in site.vips.iter().filter(|vip| vip.is_held() && !vip.implied) {
        let served = boxes.entry(vip.twin_of.as_ref().unwrap_or(&vip.name)).or_default();
        served.nodes = &vip.nodes;
        served.vips.insert(&vip.name, vip);
    }
    for balancer in &site.balancers {
        for listener in &balancer.listeners {
            let vips = site.vips_at(listener.bind);
            // A model that implies its VIPs may have one for each service.
            let name = match vips.clone().next() {
                Some(vip) if !vip.implied => &vip.name,
                _ if balancer.nodes.is_empty() => "on no node",
                _ => &balancer.name,
            };
            let served = boxes.entry(name).or_default();
            served.nodes = &balancer.nodes;
            served.vips.extend(vips.map(|vip| (vip.name.as_str(), vip)));
            served.listeners.push(listener);
        }
    }
    let listeners: usize = boxes.values().map(|served| served.listeners.len()).sum();
    (!boxes.is_empty()).then(|| Rack {
        name: "balancers".to_owned(),
        summary: count(listeners, "service"),
        units: boxes.iter().map(|(name, served)| unit(name, served, site)).collect(),
    })
}

fn unit(name: &str, served: &Served<'_>, site: &Site) -> Unit {
    let holders = text::summary(served.nodes.iter().map(|node| &**node));
    let mut facts = Vec::from_iter((!holders.is_empty()).then(|| format!("held by {holders}")));
    facts.extend(served.listeners.iter().take(MOST_LISTENERS).map(|own| describe(own)));
    let hidden = served.listeners.len().saturating_sub(MOST_LISTENERS);
    facts.extend((hidden > 0).then(|| format!("and {hidden} more")));
    let mut spreads: IndexMap<usize, Spread> = IndexMap::new();
    for vip in served.vips.values() {
        if let Some(bus) = site.networks.position(&vip.network) {
            spreads.entry(bus).or_default().add(vip.ip.0);
        }
    }
    let tap = |(bus, spread): (usize, Spread)| Tap {
        bus,
        vlan: Vlan::UNTAGGED,
        is_configured: true,
        addresses: spread.to_string(),
    };
    let taps: Vec<_> = spreads.into_iter().map(tap).collect();
    let wire = (!taps.is_empty()).then(|| Wire { ports: vec!["VIP".to_owned()], bond: None, taps });
    Unit { name: label(name), count: 1, facts, wires: wire.into_iter().collect() }
}

fn describe(listener: &Listener) -> String {
    let backends = match &listener.backends[..] {
        [only] => label(&only.node),
        all if all.len() < 2 || all.iter().any(|own| own.node.len() > 16) => {
            count(all.len(), "node")
        }
        all => text::summary(all.iter().map(|backend| &*backend.node)),
    };
    format!(":{} {} → {backends}", listener.port, label(&listener.name))
}
