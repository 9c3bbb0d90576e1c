//! Ports of a host that lead to its guests.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::wiring;
use crate::diagnostic::{CONFLICT, Diagnostics};
use crate::emit::{cannot_express, gap};
use crate::ir::{Address, ForwardedPort, HostId, Node, Site};

#[derive(Serialize)]
pub struct Forward<'a> {
    host: &'a HostId,
    node: &'a str,
    /// For messages.
    name: String,
    port: u16,
    /// socat's two addresses.
    from: String,
    to: String,
}

/// The host reaches a guest only on a network where it has an address itself.
pub fn is_reached(address: &Address, site: &Site) -> bool {
    address.link.is_some() && site.networks[&address.network].router.is_some()
}

/// The guest's machine, and its address as seen from there.
fn ends<'a>(node: &'a Node, site: &'a Site) -> Option<(&'a HostId, IpAddr)> {
    let reached = node.addresses.iter().filter(|address| is_reached(address, site));
    let best = reached.min_by_key(|address| Some(address.ip.0) != node.address)?;
    Some((wiring::machine_of(node.host.as_ref()?, site)?, best.ip.0))
}

fn on_host(port: &ForwardedPort) -> SocketAddr {
    SocketAddr::new(port.listen.unwrap_or(Ipv4Addr::LOCALHOST.into()), port.host_port)
}

fn forwarding(site: &Site) -> impl Iterator<Item = (&Node, &ForwardedPort)> {
    site.nodes.iter().flat_map(|node| node.forwarded_ports.iter().map(move |port| (node, port)))
}

pub fn all(site: &Site) -> Vec<Forward<'_>> {
    let forwards = forwarding(site).filter_map(|(node, port)| {
        let (host, address) = ends(node, site)?;
        let listener = on_host(port);
        let from = match listener.ip() {
            IpAddr::V4(ip) => format!("TCP4-LISTEN:{},bind={ip}", port.host_port),
            IpAddr::V6(ip) => format!("TCP6-LISTEN:{},bind=[{ip}],ipv6only=1", port.host_port),
        };
        Some(Forward {
            host,
            node: &node.name,
            name: format!("{listener} to {}:{}", node.name, port.guest_port),
            port: port.host_port,
            from: from + ",fork,reuseaddr",
            to: format!("TCP:{}", SocketAddr::new(address, port.guest_port)),
        })
    });
    forwards.collect()
}

pub fn check(site: &Site, diagnostics: &mut Diagnostics) {
    let mut taken: FxHashMap<_, Vec<(&Node, &ForwardedPort)>> = FxHashMap::default();
    for (node, port) in forwarding(site) {
        let Some((host, _)) = ends(node, site) else {
            cannot_express(
                diagnostics,
                "libvirt",
                gap!("libvirt-forward"),
                port.span.direct(),
                || {
                    let help =
                        "only a guest with an address on one of the lab's networks can be reached";
                    (port.span, format!("no port is forwarded to `{}`", node.name), help.into())
                },
            );
            continue;
        };
        let own = on_host(port).ip();
        let others = taken.entry((host, port.host_port, own.is_ipv4())).or_default();
        let overlaps =
            |other: IpAddr| other == own || other.is_unspecified() || own.is_unspecified();
        let Some((first, same)) = others.iter().find(|(_, other)| overlaps(on_host(other).ip()))
        else {
            others.push((node, port));
            continue;
        };
        diagnostics.push_shared(&CONFLICT, port.span.direct(), |code| {
            let (number, one, other) = (port.host_port, &first.name, &node.name);
            code.at(
                port.span,
                format!("the host's port {number} leads to both `{one}` and `{other}`"),
            )
            .also(same.span, format!("forwarded to `{one}`"))
            .help("give each its own port; within a `count`, it rises by one for each node")
        });
    }
}
