//! DHCP reservations, by subnet.

use std::net::IpAddr;

use indexmap::IndexMap;
use ipnet::IpNet;
use serde::Serialize;

use super::guest::real_mac;
use super::netboot::{asked_addresses, netboot, spare_addresses};
use crate::diagnostic::Diagnostics;
use crate::emit::{Job, cannot_express, gap};
use crate::ir::{Firmware, Ip, IpRange, Mac, NetworkId, Purpose, Status, names};

#[derive(Serialize)]
pub struct Subnet<'a> {
    network: &'a NetworkId,
    cidr: IpNet,
    first: IpAddr,
    prefix: u8,
    ipv6: bool,
    /// The gateway, where machines should have their default route through it.
    router: Option<IpAddr>,
    /// The gateway, if it is outside the subnet and so reached directly on the link.
    outside_gateway: Option<IpAddr>,
    dynamic: Option<IpRange>,
    mtu: Option<u32>,
    pub leases: Vec<Lease<'a>>,
}

#[derive(Serialize)]
pub struct Lease<'a> {
    mac: Mac,
    ip: Ip,
    /// The first label of the host name.
    pub name: Option<&'a str>,
    /// The firmware to offer an installer for. Only the boot port of a marked node has one.
    install: Option<Firmware>,
    /// There is a boot entry to offer.
    has_entry: bool,
    /// Further addresses for the firmware, while there is a boot entry.
    spare: Option<IpNet>,
}

pub fn subnets<'a>(job: Job<'a>, diagnostics: &mut Diagnostics) -> Vec<Subnet<'a>> {
    let site = job.given.site;
    let mut leases: IndexMap<&NetworkId, Vec<Lease<'_>>> = IndexMap::new();
    let mut reserved = rustc_hash::FxHashSet::default();
    for node in site.nodes.iter().filter(|node| node.status != Status::Decommissioned) {
        if let Some(bmc) = &node.bmc
            && let Some(((network, ip), mac)) = bmc.place().zip(bmc.mac)
        {
            let name = bmc.fqdn.as_deref().map(names::first_label);
            let lease =
                Lease { mac, ip: Ip(ip), name, install: None, has_entry: false, spare: None };
            leases.entry(network).or_default().push(lease);
        }
        for (address, port) in asked_addresses(node) {
            let (gap, problem, help) = match real_mac(node, port) {
                Some(mac) if reserved.insert(address.ip) => {
                    let name = node.host_label();
                    let install = (node.install && port.boot).then_some(node.machine.firmware);
                    let has_entry = port.boot && netboot(node, site).is_some();
                    leases.entry(&address.network).or_default().push(Lease {
                        mac,
                        ip: address.ip,
                        name,
                        install,
                        has_entry,
                        spare: spare_addresses(address, mac).filter(|_| has_entry),
                    });
                    continue;
                }
                Some(_) => (
                    gap!("reservation-shared-address"),
                    "its address is also on another network",
                    "give the networks separate subnets",
                ),
                None if !port.boot => continue,
                None => (
                    gap!("reservation-unknown-mac"),
                    "its MAC is not known",
                    "give the hardware's MAC in the model",
                ),
            };
            cannot_express(diagnostics, job.target, gap, (), || {
                (
                    node.span,
                    format!(
                        "`{}` of `{}` gets no reservation, because {problem}",
                        port.name, node.name
                    ),
                    help.into(),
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
            router: network.gateway.filter(|_| {
                network.default_route
                    || matches!(network.purpose, Purpose::Provisioning | Purpose::Bmc)
            }),
            outside_gateway: network.outside_gateway(),
            dynamic: network.dynamic,
            mtu: network.mtu,
            leases: leases.swap_remove(&network.name)?,
        })
    });
    subnets.collect()
}
