//! The install subnet, and each network's subnet, tag and addresses.

use std::net::IpAddr;

use ipnet::IpNet;

use super::{DEPRECATED, Facts};
use crate::decode::At;
use crate::diagnostic::{
    Diagnostic, Diagnostics, INCOMPLETE, INCONSISTENT, INVALID_VALUE, NO_EFFECT, OUT_OF_RANGE,
    Severity, cause,
};
use crate::ir::{self, IpRange};
use crate::normalize::ardana::format::{Baremetal, Network};
use crate::rules::{OUTSIDE_SUBNET, overlap, overlapping, repeats};

pub fn check(facts: &Facts<'_, '_>, out: &mut Diagnostics) {
    for &network in facts.index.networks.values() {
        check_tag(network, out);
        check_pool(network, out);
        match network.cidr {
            Some(cidr) => check_subnet(network, cidr, facts, out),
            None => check_layer_2(network, out),
        }
    }
    if facts.index.networks.values().any(|network| network.lacks_tag()) {
        out.mark_model_partial();
    }
    check_overlaps(facts, out);
    facts.index.sections.baremetal.iter().for_each(|it| check_baremetal(it, facts, out));
}

/// An address that the subnet of `owner` should hold, if it does not.
pub fn outside(address: At<IpAddr>, subnet: At<IpNet>, owner: &str) -> Option<Diagnostic> {
    (!subnet.contains(&address.value)).then(|| {
        OUTSIDE_SUBNET
            .at(address.span, format!("{address} is outside {subnet}, the subnet of `{owner}`"))
            .also(subnet.span, "the subnet comes from here")
            .help(format!("the hosts of this subnet are {}", IpRange::hosts(subnet.value)))
    })
}

fn check_baremetal(baremetal: &Baremetal, facts: &Facts<'_, '_>, out: &mut Diagnostics) {
    let mut subnets = facts.index.subnets();
    let diagnostic = match (baremetal.subnet(), baremetal.subnet.zip(baremetal.netmask)) {
        (Some(own), _) if !facts.is_whole || subnets.any(|it| own.contains(&it)) => return,
        (Some(own), _) => cause!(INCONSISTENT, "install-subnet-without-network")
            .at(baremetal.span, format!("no network lies within {own}, the install subnet"))
            .label("the networks that hold the servers' addresses are used in its place")
            .help("give the subnet of the network that servers are installed on"),
        (None, Some((subnet, mask))) => INVALID_VALUE
            .at(mask.span, format!("{mask} is no netmask for {subnet}"))
            .help("write a mask such as 255.255.255.0"),
        (None, None) => INCOMPLETE
            .at(baremetal.span, "`baremetal` does not say which subnet it is")
            .help("give `cidr`, or both `subnet` and `netmask`"),
    };
    out.push(diagnostic);
}

fn check_tag(network: &Network, out: &mut Diagnostics) {
    if network.lacks_tag() {
        let diagnostic = INCOMPLETE
            .at(network.name.span, format!("`{}` is tagged, but has no `vlanid`", network.name))
            .help("give it a `vlanid`, or write `tagged-vlan: false`");
        out.push(diagnostic.note("a network is tagged unless it says otherwise"));
    }
}

fn check_pool(network: &Network, out: &mut Diagnostics) {
    if let Some(end) = network.start_address.or(network.end_address) {
        let message = "`start-address` and `end-address` have given way to `addresses`";
        let diagnostic = cause!(DEPRECATED, "start-and-end-address")
            .at(end.span, message)
            .help("write `addresses: [FIRST-LAST]`");
        out.push(match network.addresses.first() {
            Some(range) => diagnostic.label("ignored").also(range.span, "this is used"),
            None => diagnostic,
        });
    }
    let forward = network.addresses.iter().filter(|range| range.first <= range.last);
    for (one, other) in overlapping(forward, |range| (range.first, range.last)) {
        let diagnostic = cause!(INCONSISTENT, "overlapping-ranges")
            .at(other.span, format!("two ranges of `{}` both hold {}", network.name, other.first));
        out.push(diagnostic.also(one.span, "the other range").help("join them into one range"));
    }
    for (first, again) in repeats(&network.vips, |vip| vip.address.value) {
        let message = format!("the VIP {} is declared twice", again.address);
        out.push(super::twice(
            cause!(INCONSISTENT, "repeated-vip"),
            first.address.span,
            again.address.span,
            message,
        ));
    }
}

fn check_subnet(network: &Network, cidr: At<IpNet>, facts: &Facts<'_, '_>, out: &mut Diagnostics) {
    let (name, longest) = (&network.name, cidr.max_prefix_len() - 2);
    if cidr.prefix_len() > longest {
        let diagnostic = OUT_OF_RANGE.at(cidr.span, format!("{cidr} is too small for a network"));
        out.push(diagnostic.help(format!("use a /{longest} or a larger subnet")));
    }
    for diagnostic in network.vips.iter().filter_map(|vip| outside(vip.address, cidr, name)) {
        out.push(diagnostic);
    }
    let Some(group) = facts.index.network_groups.get(&*network.network_group) else { return };
    let has_siblings =
        facts.index.networks_in(&group.name).iter().filter(|it| it.cidr.is_some()).nth(1).is_some();
    if facts.is_whole && network.gateway_ip.is_none() && (has_siblings || !group.routes.is_empty())
    {
        let request =
            facts.draft.site.networks.position(name).and_then(|it| facts.draft.networks.get(it));
        let chosen = request.and_then(|it| it.gateway?.within(cidr.value));
        let reason =
            if has_siblings { "this group has further networks" } else { "this group has routes" };
        let diagnostic = cause!(INCONSISTENT, "routed-without-gateway")
            .at(name.span, format!("`{name}` is routed, but has no `gateway-ip`"))
            .label(chosen.map(|it| format!("rackc takes {it}")).unwrap_or_default())
            .also(group.name.span, reason);
        out.push(diagnostic.help("give the address of the network's router"));
    }
}

fn check_layer_2(network: &Network, out: &mut Diagnostics) {
    let name = &network.name;
    let needing = [
        ("addresses", network.addresses.first().map(|range| range.span)),
        ("vips", network.vips.first().map(|vip| vip.address.span)),
    ];
    for (key, at) in needing.into_iter().filter_map(|(key, at)| Some((key, at?))) {
        let diagnostic = INCOMPLETE.at(at, format!("`{name}` has `{key}`, but no `cidr`"));
        out.push(diagnostic.also(name.span, "the network").help("give the network its `cidr`"));
    }
    if let Some(end) = network.start_address.or(network.end_address) {
        let diagnostic = cause!(NO_EFFECT, "range-without-cidr")
            .at(end.span, format!("`{name}` has no `cidr` to hold {end}"));
        out.push(diagnostic.help("give the network its `cidr`"));
    }
}

/// Networks may share a subnet as long as they hand out different parts of it.
fn check_overlaps(facts: &Facts<'_, '_>, out: &mut Diagnostics) {
    let pools = facts
        .index
        .networks
        .values()
        .flat_map(|&it| it.pool().into_iter().map(move |range| (it, range)));
    let planned = |network: &Network| {
        let own = facts.draft.site.networks.get(&network.name)?;
        Some(ir::Network { cidr: network.cidr.map(|it| it.value), ..own.clone() })
    };
    for ((one, _), (other, _)) in overlapping(pools, |(_, range)| (range.first, range.last)) {
        if let Some((one, other)) =
            planned(one).zip(planned(other)).filter(|(a, b)| a.name != b.name)
        {
            out.push(overlap(&one, &other).severity(Severity::Error));
            out.mark_model_partial();
        }
    }
}
