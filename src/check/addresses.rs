//! Addresses that two things answer on.

use std::net::IpAddr;

use rustc_hash::FxHashMap;

use crate::diagnostic::{Diagnostics, INCONSISTENT, cause};
use crate::ir::{Balancer, Listener, Site, Status};

pub fn check(site: &Site, diagnostics: &mut Diagnostics) {
    check_bmcs(site, diagnostics);
    // After an error, such as a name given twice, two balancers may stand for one.
    if !diagnostics.has_errors() {
        check_listeners(site, diagnostics);
    }
}

fn check_bmcs(site: &Site, diagnostics: &mut Diagnostics) {
    let live = || site.nodes.iter().filter(|node| node.status != Status::Decommissioned);
    let bmcs = live().filter_map(|node| {
        let bmc = node.bmc.as_ref()?;
        Some((bmc.address.parse::<IpAddr>().ok()?, (node, bmc)))
    });
    let bmcs: FxHashMap<_, _> = bmcs.collect();
    let of_nodes = live().flat_map(|node| {
        node.addresses.iter().map(|address| (address.ip, &node.name.0, address.span))
    });
    for (ip, holder, span) in
        of_nodes.chain(site.vips.iter().map(|vip| (vip.ip, &vip.name, vip.span)))
    {
        let Some((node, bmc)) = bmcs.get(&ip.0) else { continue };
        let diagnostic = cause!(INCONSISTENT, "bmc-on-node-address")
            .at(
                bmc.span.or(node.span),
                format!("the BMC of `{}` has {ip}, the address of `{holder}`", node.name),
            )
            .also(span, format!("`{holder}` has it here"));
        diagnostics.push(diagnostic.help("give the BMC or the node another address"));
    }
}

/// A balancer that names no nodes may run anywhere.
fn may_meet(one: &Balancer, other: &Balancer) -> bool {
    one.nodes.is_empty()
        || other.nodes.is_empty()
        || one.nodes.iter().any(|node| other.nodes.contains(node))
}

fn check_listeners(site: &Site, diagnostics: &mut Diagnostics) {
    let mut earlier: FxHashMap<_, Vec<(&Balancer, &Listener)>> = FxHashMap::default();
    for balancer in &site.balancers {
        for listener in &balancer.listeners {
            let (bind, port) = (listener.bind.filter(|ip| !ip.is_unspecified()), listener.port);
            let rivals = earlier.entry((bind, port)).or_default();
            if let Some((owner, first)) =
                rivals.iter().find(|(other, _)| bind.is_some() || may_meet(balancer, other))
            {
                let place = bind.map_or(String::new(), |ip| format!(" of {ip}"));
                let message = format!(
                    "`{}` and `{}` both listen on port {port}{place}",
                    first.name, listener.name
                );
                let diagnostic = cause!(INCONSISTENT, "shared-listener-port")
                    .at(listener.span.or(balancer.span), message)
                    .label("connections go to either of them")
                    .also(first.span.or(owner.span), format!("`{}` listens here", first.name));
                diagnostics.push(diagnostic.help("give one of them another port or address"));
            }
            rivals.push((balancer, listener));
        }
    }
}
