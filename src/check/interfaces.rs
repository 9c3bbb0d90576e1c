//! What Linux, NetworkManager and netplan will not set up on a node's interfaces.

use crate::diagnostic::{Diagnostics, INCONSISTENT, NO_EFFECT, cause};
use crate::ir::{Bond, Node, Site};
use crate::rules::{LONGEST_INTERFACE_NAME, NAME_TOO_LONG, bonding};
use crate::source::{Span, Text};

const SMALLEST_IPV6_MTU: u32 = 1280;

pub fn check(node: &Node, site: &Site, diagnostics: &mut Diagnostics) {
    let is_used =
        |device: &Text| node.links.iter().any(|link| link.configured && link.device == *device);
    for port in node.ports.iter().filter(|port| is_used(port.device())) {
        check_name(&port.name, port.span.or(node.span), diagnostics);
    }
    for bond in node.bonds.iter().filter(|bond| is_used(&bond.name)) {
        check_name(&bond.name, bond.span.or(node.span), diagnostics);
        check_options(bond, node, diagnostics);
    }
    check_ipv6_mtu(node, site, diagnostics);
    check_resolvers(node, site, diagnostics);
}

fn check_name(name: &Text, at: Span, diagnostics: &mut Diagnostics) {
    if name.len() > LONGEST_INTERFACE_NAME {
        return diagnostics.push_shared(&NAME_TOO_LONG, name, |code| {
            code.at(at, format!("`{name}` is too long for a Linux interface"))
                .label(format!("at most {LONGEST_INTERFACE_NAME} characters fit"))
                .help("give it a shorter name")
        });
    }
    // The kernel keeps some names, udev refuses numbers, and boot arguments are split at punctuation.
    let is_reserved =
        ["all", "default", "lo", "bonding_masters", ".", ".."].contains(&name.as_str());
    let is_plain =
        name.chars().all(|letter| letter.is_ascii_alphanumeric() || "_-.".contains(letter));
    if is_reserved || !is_plain || name.chars().all(|letter| letter.is_ascii_digit()) {
        diagnostics.push_shared(cause!(INCONSISTENT, "interface-name"), name, |code| {
            code.at(at, format!("a guest cannot call an interface `{name}`"))
                .help("use a name such as `eno1` or `uplink0`")
        });
    }
}

fn check_options(bond: &Bond, node: &Node, diagnostics: &mut Diagnostics) {
    for refused in bonding::settle(bond).refused {
        let Some((option, _)) = bond.options.get_index(refused.position) else { continue };
        let written = bond.option_spans.get(refused.position).copied();
        let at = written.unwrap_or(bond.span).or(node.span);
        diagnostics.push_shared(cause!(NO_EFFECT, "bond-option"), (at.direct(), option), |code| {
            code.at(at, format!("`{option}` {}", refused.problem))
                .label(format!("`{}` is set up without it", bond.name))
                .help(refused.help)
        });
    }
}

fn check_ipv6_mtu(node: &Node, site: &Site, diagnostics: &mut Diagnostics) {
    let ipv6 = node.addresses.iter().filter(|address| address.ip.0.is_ipv6());
    for network in ipv6.filter_map(|address| site.networks.get(&address.network)) {
        let Some(mtu) = network.mtu.filter(|mtu| *mtu < SMALLEST_IPV6_MTU) else { continue };
        diagnostics.push_shared(cause!(INCONSISTENT, "ipv6-mtu"), &network.name, |code| {
            code.at(
                network.span,
                format!("Linux turns IPv6 off on `{}`, whose MTU is {mtu}", network.domain()),
            )
            .help(format!("give it an MTU of at least {SMALLEST_IPV6_MTU}"))
        });
    }
}

fn check_resolvers(node: &Node, site: &Site, diagnostics: &mut Diagnostics) {
    let Some(own) = node.address else { return };
    let mut pairs = node
        .addresses
        .iter()
        .flat_map(|address| site.resolvers.iter().map(move |server| (address, server)));
    if site.resolvers.is_empty()
        || pairs.any(|(address, server)| address.ip.0.is_ipv4() == server.is_ipv4())
    {
        return;
    }
    let family = if own.is_ipv4() { "IPv4" } else { "IPv6" };
    diagnostics.push_shared(cause!(INCONSISTENT, "resolver-family"), family, |code| {
        code.at(
            node.span,
            format!("`{}` has only {family} addresses, so it reaches no resolver", node.name),
        )
        .help(format!("add an {family} address to `resolvers`"))
    });
}
