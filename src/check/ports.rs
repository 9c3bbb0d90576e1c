//! One node's ports, bonds and links.

use super::have_own_names;
use crate::diagnostic::{
    CONFLICT, Diagnostics, INCOMPLETE, INCONSISTENT, NO_EFFECT, Severity, cause,
};
use crate::ir::{Bond, BondMode, Link, Network, Node, Purpose, Site};
use crate::rules::{VLAN_CLASH, repeats};

pub fn check(node: &Node, site: &Site, diagnostics: &mut Diagnostics) {
    let ports = node.ports.iter().map(|port| (port.name.as_str(), port.span));
    let bonds = node.bonds.iter().map(|bond| (bond.name.as_str(), bond.span));
    if !have_own_names("port or bond", ports.chain(bonds), node, diagnostics) {
        return;
    }
    node.bonds.iter().for_each(|bond| check_bond(bond, node, diagnostics));
    for (first, again) in repeats(&node.links, |link| (&link.device, link.vlan)) {
        check_shared_tag(first, again, site, diagnostics);
    }
    for link in node.links.iter().filter(|link| link.vlan.is_tagged()) {
        check_mtu(link, node, site, diagnostics);
        check_boot_network(link, node, site, diagnostics);
    }
}

fn check_bond(bond: &Bond, node: &Node, diagnostics: &mut Diagnostics) {
    let (name, at) = (&bond.name, bond.span.or(node.span));
    let mut members = bond.ports.iter().filter_map(|name| node.port(name));
    let Some(first) = members.next() else {
        return diagnostics.push_shared(&INCOMPLETE, at.direct(), |code| {
            code.at(at, format!("the bond `{name}` has no ports")).help("list its ports")
        });
    };
    let elsewhere = members.find_map(|port| {
        let (own, other) = first.segment.as_ref().zip(port.segment.as_ref())?;
        (own != other).then_some((port, own, other))
    });
    if let Some((port, own, other)) = elsewhere {
        diagnostics.push_shared(
            cause!(INCONSISTENT, "bond-on-two-switches"),
            at.direct(),
            |code| {
                code.at(at, format!("the ports of `{name}` plug into `{own}` and `{other}`"))
                    .label("traffic is lost whenever the bond changes port")
                    .also(first.span, format!("`{}` is on `{own}`", first.name))
                    .also(port.span, format!("`{}` is on `{other}`", port.name))
                    .help("plug all ports of a bond into one switch")
            },
        );
    }
    let has_standby =
        matches!(bond.mode, BondMode::ActiveBackup | BondMode::BalanceTlb | BondMode::BalanceAlb);
    if let Some(primary) = bond.primary.as_ref().filter(|_| !has_standby) {
        diagnostics.push_shared(cause!(NO_EFFECT, "bond-primary"), at.direct(), |code| {
            let mode = bond.mode;
            code.at(at, format!("`{name}` prefers `{primary}`, but {mode} uses all ports alike"))
                .help("remove `primary`, or use the mode `active-backup`")
        });
    }
}

/// The two halves of a dual stack are the only networks that may share a tag.
fn check_shared_tag(first: &Link, again: &Link, site: &Site, diagnostics: &mut Diagnostics) {
    let [Some(one), Some(other)] = [first, again].map(|it| site.networks.get(&it.network)) else {
        return;
    };
    if one.domain() == other.domain() {
        return;
    }
    diagnostics.push_shared(&VLAN_CLASH, (&one.name, &other.name, again.span.direct()), |code| {
        let (how, help) = match again.vlan.is_tagged() {
            true => (format!("VLAN {}", again.vlan), "give one of them another VLAN"),
            false => ("untagged".to_owned(), "tag one of them, or move it to another interface"),
        };
        let (first_name, name, device) = (&one.name, &other.name, &again.device);
        // An untagged network has no value to change but the place that brings it.
        let vlan_of = |network: &Network, link: &Link| match link.vlan.is_tagged() {
            true => network.written.vlan.or(link.span),
            false => link.span,
        };
        let message = format!("`{first_name}` and `{name}` are both {how} on `{device}`");
        code.at(vlan_of(other, again), message)
            .label(format!("`{name}` is {how}"))
            .also(vlan_of(one, first), format!("so is `{first_name}`"))
            .also(again.span, format!("this brings `{name}`"))
            .help(help)
            .severity(Severity::Error)
    });
}

/// A VLAN interface cannot have a larger MTU than the device under it.
fn check_mtu(link: &Link, node: &Node, site: &Site, diagnostics: &mut Diagnostics) {
    const DEFAULT_MTU: u32 = 1500;
    let Some(tagged) = site.networks.get(&link.network) else { return };
    let Some(mtu) = tagged.mtu else { return };
    let base = node.links.iter().find(|it| it.device == link.device && !it.vlan.is_tagged());
    let Some(base) = base.and_then(|it| site.networks.get(&it.network)) else { return };
    let limit = base.mtu.unwrap_or(DEFAULT_MTU);
    if mtu > limit {
        let code = if base.mtu.is_some() { &CONFLICT } else { cause!(INCONSISTENT, "vlan-mtu") };
        diagnostics.push_shared(code, (&tagged.name, &base.name), |code| {
            let (name, device) = (&tagged.name, &link.device);
            code.at(
                tagged.written.mtu.or(link.span),
                format!("`{name}` has the MTU {mtu}, but `{}` below it only {limit}", base.name),
            )
            .also(
                base.written.mtu.or(base.span),
                format!("`{}` is untagged on `{device}`", base.name),
            )
            .also(link.span, format!("this brings `{name}`"))
            .help(format!("give `{}` an MTU of at least {mtu}", base.name))
        });
    }
}

fn check_boot_network(link: &Link, node: &Node, site: &Site, diagnostics: &mut Diagnostics) {
    let network = node.bmc.as_deref().and_then(|_| site.networks.get(&link.network));
    if let Some(network) = network.filter(|network| network.purpose == Purpose::Provisioning) {
        diagnostics.push_shared(
            cause!(INCONSISTENT, "tagged-boot-network"),
            ("boot", &network.name),
            |code| {
                let (name, vlan) = (&network.name, link.vlan);
                let message = format!("`{}` is installed over `{name}`, on VLAN {vlan}", node.name);
                code.at(network.vlan_span(), message)
                    .also(link.span, "firmware boots from the network without a tag")
                    .help("make the network untagged, or set the VLAN in each node's firmware")
            },
        );
    }
}
