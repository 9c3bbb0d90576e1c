//! Networks that overlap, are split in two, or are not used.

use rustc_hash::FxHashSet;

use crate::diagnostic::{Diagnostics, INCONSISTENT, UNUSED, cause};
use crate::ir::{NetworkId, Purpose, Site};
use crate::rules::{overlap, overlapping, repeats};

pub fn check(site: &Site, diagnostics: &mut Diagnostics) {
    let subnets = site.networks.iter().filter_map(|network| Some((network, network.cidr?)));
    for (network, subnet) in subnets.clone() {
        let kind = match subnet.addr() {
            first if first.is_multicast() => "multicast",
            first if first.is_loopback() => "loopback",
            _ => continue,
        };
        let message = format!("`{}` is {subnet}, which holds {kind} addresses", network.name);
        let help = "nodes cannot reach each other there; use a subnet such as 10.0.0.0/24";
        diagnostics.push(
            cause!(INCONSISTENT, "unusable-subnet").at(network.subnet_span(), message).help(help),
        );
    }
    for ((one, _), (other, _)) in overlapping(subnets, |(_, it)| (it.network(), it.broadcast())) {
        diagnostics.push(overlap(one, other));
    }
    check_bridges(site, diagnostics);
    // An error may be what keeps the nodes off a network.
    if diagnostics.has_errors() {
        return;
    }
    // A project may be there for its zones alone.
    let is_for_zones =
        site.networks.is_empty() && !(site.dns.records.is_empty() && site.dns.zones.is_empty());
    if site.nodes.is_empty() && !is_for_zones {
        let diagnostic = cause!(INCONSISTENT, "no-nodes").at(site.span, "the model has no nodes");
        diagnostics.push(diagnostic.help("add some, or check that the file or export is whole"));
    } else {
        check_use(site, diagnostics);
    }
}

/// Each bridge brings its subnet's route to the host, and two groups may be on one host.
fn check_bridges(site: &Site, diagnostics: &mut Diagnostics) {
    let own = site.segments.iter().filter(|segment| segment.has_own_bridge());
    let own =
        own.filter_map(|it| Some((it, it.network.as_ref()?, site.hosts.get(it.host.as_ref()?)?)));
    for ((first, ..), (again, network, _)) in
        repeats(own, |(_, network, host)| (network, &host.connection))
    {
        let (one, other) = (&first.name, &again.name);
        let diagnostic = cause!(INCONSISTENT, "subnet-on-two-bridges")
            .at(
                again.span,
                format!("`{network}` is on two bridges of one host, `{one}` and `{other}`"),
            )
            .label("the host can route the subnet to only one of them")
            .also(first.span, "the other bridge");
        diagnostics.push(
            diagnostic.help("give each bridge a subnet of its own, or take the subnet off one"),
        );
    }
}

fn check_use(site: &Site, diagnostics: &mut Diagnostics) {
    // A group's networks may wait for racks or roles that have no nodes yet.
    let single = site.networks.iter().filter(|network| network.group.is_none());
    let mut unused: FxHashSet<&NetworkId> = single.map(|it| &it.name).collect();
    let reached = site.networks.iter().flat_map(|network| &network.routes);
    let joined = site.segments.iter().filter(|it| !it.uplinks.is_empty() || !it.has_own_bridge());
    let balanced = site.vips.iter().map(|vip| &vip.network);
    let of_nodes = site.nodes.iter().flat_map(|node| {
        let addressed = node.addresses.iter().map(|address| &address.network);
        node.links.iter().map(|link| &link.network).chain(addressed)
    });
    for name in reached.chain(joined.flat_map(|it| &it.network)).chain(balanced).chain(of_nodes) {
        unused.remove(name);
        if unused.is_empty() {
            return;
        }
    }
    let bmcs = site.nodes.iter().filter_map(|node| node.bmc.as_deref()?.address.parse().ok());
    let bmcs: std::collections::BTreeSet<std::net::IpAddr> = bmcs.collect();
    for network in site.networks.iter().filter(|it| unused.contains(it.domain())) {
        let holds_bmc = network
            .cidr
            .is_some_and(|it| bmcs.range(it.network()..=it.broadcast()).next().is_some());
        if unused.contains(&network.name) && !holds_bmc && network.purpose != Purpose::Bmc {
            let message = format!("no node is connected to `{}`", network.name);
            let help = "put it on an interface, or remove it";
            diagnostics
                .push(cause!(UNUSED, "network-without-nodes").at(network.span, message).help(help));
        }
    }
}
