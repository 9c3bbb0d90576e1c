//! A node's `bmc`, and its place on a network.

use super::interfaces::could_hold;
use crate::decode::{At, Ref, Scalar};
use crate::diagnostic::{INCOMPLETE, INVALID_VALUE, NO_EFFECT, Severity, cause, words};
use crate::ir::{BmcRequest, Draft, NetworkId, Node, Place, Purpose, Site};
use crate::normalize::settings::{set, set_some};
use crate::project::site::{BmcSpec, NetworkName};
use crate::session::Session;

pub fn apply(spec: &BmcSpec, node: &mut Node) {
    if let Some(given) = &spec.address {
        let bmc = node.bmc.get_or_insert_default();
        (bmc.address, bmc.span) = (given.value.clone(), given.span);
    }
    // A network that all nodes share is no reason to think that a switch has a BMC.
    if let Some(network) = networks(spec).first().filter(|_| !node.appliance) {
        let bmc = node.bmc.get_or_insert_default();
        bmc.span = bmc.span.or(network.span);
    }
    if let Some(bmc) = &mut node.bmc {
        set_some(&mut bmc.user, spec.user.clone());
        set(&mut bmc.protocol, spec.protocol);
        set_some(&mut bmc.system, spec.system.clone());
        set(&mut bmc.skips_verification, spec.verify.map(|verify| !verify));
        set_some(&mut bmc.port, spec.port.map(|port| port.0 as u16));
        set_some(&mut bmc.mac, spec.mac.map(|mac| mac.value));
        set_some(
            &mut bmc.password_variable,
            spec.password.as_ref().and_then(|password| password.variable.clone()),
        );
    }
}

fn networks(spec: &BmcSpec) -> &[Ref<NetworkName>] {
    spec.network.as_deref().unwrap_or_default()
}

/// Asks for the BMC's address, on the first of its networks that can hold it.
pub fn request(
    spec: &BmcSpec,
    node: &Node,
    draft: &Draft,
    session: &mut Session<'_>,
) -> Option<BmcRequest> {
    let Some(named) = networks(spec).first() else {
        report_unused_mac(spec, node, session);
        return None;
    };
    let bmc = node.bmc.as_deref()?;
    let fixed = Place::parse(&bmc.address).map(|place| At::new(place, bmc.span));
    if fixed.is_none() && !bmc.address.is_empty() {
        let message = format!("a BMC on `{named}` needs an address, not a host name");
        let diagnostic = INVALID_VALUE.at(bmc.span, message).also(named.span, "its network");
        session.report(diagnostic.help("write its address, or nothing to have one allocated"));
        return None;
    }
    let own = networks(spec).iter().flat_map(|name| subnets_of(name, node, &draft.site));
    let holds = |network: &&NetworkId| {
        fixed.is_none_or(|place| could_hold(network, place.value, &draft.networks))
    };
    let Some(network) = own.clone().find(holds).or(own.clone().next()) else {
        // A network that is unknown has been reported as that.
        if !session.diagnostics.has_errors() {
            session.diagnostics.push_shared(&INCOMPLETE, (named.span, &node.rack), |code| {
                let names = words::alternatives(networks(spec));
                code.at(node.span, format!("{names} has no subnet for the BMC of `{}`", node.name))
                    .also(named.span, "the BMC's network")
                    .help("give the network a `cidr`, or put the node in a rack that has one")
            });
        }
        return None;
    };
    Some(BmcRequest { node: node.name.clone(), network: network.clone(), fixed })
}

/// The rack's part of the network, or else the whole. Each is followed by its IPv6 twin.
fn subnets_of<'s>(
    name: &str,
    node: &Node,
    site: &'s Site,
) -> impl Iterator<Item = &'s NetworkId> + Clone + use<'s> {
    let part = node.rack.as_ref().and_then(|rack| site.networks.get(&format!("{name}-{rack}")));
    let first = part.filter(|part| part.group.as_deref() == Some(name)).or(site.networks.get(name));
    let first = first.filter(|first| first.assigned_by == crate::ir::Assigner::Platform);
    let twin = first.and_then(|first| site.networks.get(&format!("{}-v6", first.name)));
    let both = first.into_iter().chain(twin.filter(|twin| twin.twin_of.is_some()));
    both.map(|network| &network.name)
}

fn report_unused_mac(spec: &BmcSpec, node: &Node, session: &mut Session<'_>) {
    let Some(mac) = spec.mac else { return };
    session.diagnostics.push_shared(cause!(NO_EFFECT, "bmc-without-network"), (), |code| {
        code.at(mac.span, format!("the BMC of `{}` gets no name or reservation", node.name))
            .severity(Severity::Note)
            .help("name its network, as in `bmc: {network: oob}` in `defaults` or a profile")
    });
}

/// A network that has BMCs is theirs, unless nodes boot from it too.
pub fn mark_networks(draft: &mut Draft) {
    for request in &draft.bmcs {
        let network = draft.site.networks.get_mut(&request.network);
        if let Some(network) = network.filter(|network| network.purpose == Purpose::default()) {
            network.purpose = Purpose::Bmc;
        }
    }
}
