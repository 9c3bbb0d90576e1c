//! Addresses that two things answer on.

use std::net::IpAddr;

use rustc_hash::FxHashMap;

use crate::diagnostic::{Diagnostics, INCONSISTENT, cause};
use crate::ir::{Site, Status};

pub fn check(site: &Site, diagnostics: &mut Diagnostics) {
    check_bmcs(site, diagnostics);
}

fn check_bmcs(site: &Site, diagnostics: &mut Diagnostics) {
    let live = || site.nodes.iter().filter(|node| node.status != Status::Decommissioned);
    let bmcs = live().filter_map(|node| {
        let bmc = node.bmc.as_deref()?;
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
