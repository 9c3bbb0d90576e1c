//! DHCP reservations, by subnet.

use std::net::IpAddr;

use indexmap::IndexMap;
use ipnet::IpNet;
use serde::Serialize;

use super::guest::real_mac;
use crate::diagnostic::Diagnostics;
use crate::emit::cannot_express;
use crate::ir::{Firmware, Ip, IpRange, Mac, NetworkId, Purpose, Site, Status};

#[derive(Serialize)]
pub struct Subnet<'a> {
    network: &'a NetworkId,
    cidr: IpNet,
    first: IpAddr,
    prefix: u8,
    ipv6: bool,
    /// The gateway, where machines should have their default route through it.
    router: Option<IpAddr>,
    dynamic: Option<IpRange>,
    mtu: Option<u32>,
    leases: Vec<Lease<'a>>,
}

#[derive(Serialize)]
struct Lease<'a> {
    mac: Mac,
    ip: Ip,
    /// The first label of the host name.
    name: Option<&'a str>,
    /// The firmware to offer an installer for. Only the boot port of a marked node has one.
    install: Option<Firmware>,
}

pub fn subnets<'a>(site: &'a Site, diagnostics: &mut Diagnostics) -> Vec<Subnet<'a>> {
    let mut leases: IndexMap<&NetworkId, Vec<Lease<'_>>> = IndexMap::new();
    let mut reserved = rustc_hash::FxHashSet::default();
    for node in site.nodes.iter().filter(|node| node.status != Status::Decommissioned) {
        for (address, port) in
            node.addresses.iter().filter_map(|it| Some((it, node.port(it.port.as_ref()?)?)))
        {
            let problem = match real_mac(node, port) {
                Some(mac) if reserved.insert(address.ip) => {
                    let name = node.fqdn.as_deref().and_then(|name| name.split('.').next());
                    // dnsmasq would read a name such as `12h` as a lease time, and `ignore` as an order.
                    let name = name.filter(|it| {
                        it.starts_with(|c: char| c.is_ascii_alphabetic())
                            && !["ignore", "infinite"].contains(it)
                    });
                    let install = (node.install && port.boot).then_some(node.machine.firmware);
                    leases.entry(&address.network).or_default().push(Lease {
                        mac,
                        ip: address.ip,
                        name,
                        install,
                    });
                    continue;
                }
                Some(_) => {
                    ("its address is also on another network", "give the networks separate subnets")
                }
                None if !port.boot => continue,
                None => ("its MAC is not known", "give the hardware's MAC in the model"),
            };
            cannot_express(diagnostics, "dhcp", problem, || {
                (
                    node.span,
                    format!(
                        "`{}` of `{}` gets no reservation, because {}",
                        port.name, node.name, problem.0
                    ),
                    problem.1.into(),
                )
            });
        }
    }
    let subnets = site.networks.iter().filter_map(|network| {
        let cidr = network.cidr?;
        Some(Subnet {
            network: &network.name,
            cidr,
            first: cidr.network(),
            prefix: cidr.prefix_len(),
            ipv6: cidr.addr().is_ipv6(),
            router: network
                .gateway
                .filter(|_| network.default_route || network.purpose == Purpose::Provisioning),
            dynamic: network.dynamic,
            mtu: network.mtu,
            leases: leases.swap_remove(&network.name)?,
        })
    });
    subnets.collect()
}
