//! A segment as a libvirt network.

use std::net::IpAddr;

use rustc_hash::FxHashMap;

use super::names::Names;
use super::offer::{self, Offer};
use super::resolver::Resolver;
use super::traffic::Traffic;
use super::xml::{Maybe, Xml};
use super::{facts, presence};
use crate::diagnostic::Diagnostics;
use crate::emit::descriptor::Job;
use crate::emit::views::netboot::asked_addresses;
use crate::ir::{Address, Forward, Network, Node, Port, Segment, SegmentId, Site};
use crate::output::OutputFile;

const DNSMASQ_NAMESPACE: &str = "http://libvirt.org/schemas/network/dnsmasq/1.0";

/// A DHCP reservation.
pub struct Lease<'a> {
    pub node: &'a Node,
    pub port: &'a Port,
    pub address: &'a Address,
}

impl Lease<'_> {
    /// dnsmasq takes one label, and libvirt wants it to start with a letter.
    pub fn host_name(&self) -> Option<&str> {
        let label = self.node.host_label()?;
        label.starts_with(|c: char| c.is_ascii_alphabetic()).then_some(label)
    }
}

/// The reservations on each segment that has DHCP.
pub fn leases(site: &Site) -> FxHashMap<&SegmentId, Vec<Lease<'_>>> {
    let mut leases: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for node in &site.nodes {
        for (address, port) in asked_addresses(node) {
            if let Some(segment) = port.segment.as_ref().filter(|it| site.segments[*it].dhcp) {
                leases.entry(segment).or_default().push(Lease { node, port, address });
            }
        }
    }
    leases
}

pub fn is_filtered(segment: &Segment, site: &Site) -> bool {
    segment.host.as_ref().is_some_and(|host| site.hosts[host].filters)
}

pub fn files(
    job: Job<'_>,
    traffic: &Traffic<'_>,
    names: &Names<'_>,
    diagnostics: &mut Diagnostics,
) {
    let site = &**job.site;
    let (leases, emulated) = (leases(site), presence::emulated_segments(site));
    let answers = |segment: &&Segment| {
        emulated.contains(&segment.name) && traffic.served(segment).next().is_some()
    };
    let resolver = Resolver::new(job, site.segments.iter().filter(answers).count(), diagnostics);
    for segment in &site.segments {
        let Some(host) = &segment.host else { continue };
        let leases = leases.get(&segment.name).map_or(&[][..], Vec::as_slice);
        offer::check(segment, leases, site, diagnostics);
        let name = names.network(&segment.name);
        let xml = xml(segment, leases, answers(&segment).then_some(&resolver), traffic, names);
        if emulated.contains(&segment.name) {
            let path = super::lab_path("networks", host, &name, "facts", names);
            job.write(OutputFile::new(path, facts::of_network(&xml)));
        }
        job.write(OutputFile::new(names.path("networks", host, &name), xml));
        if is_filtered(segment, site) {
            let name = names.network_filter(&segment.name);
            job.write(OutputFile::new(
                names.path("filters", host, &name),
                super::filter(&name, None, names),
            ));
        }
    }
}

fn xml(
    segment: &Segment,
    leases: &[Lease<'_>],
    resolver: Option<&Resolver>,
    traffic: &Traffic<'_>,
    names: &Names<'_>,
) -> String {
    let name = names.network(&segment.name);
    let host_interface =
        Maybe(segment.uplinks.iter().find_map(|uplink| uplink.host_interface.as_ref()));
    Xml::document("network", &[], |xml| {
        xml.text("name", &[], &name);
        xml.text("uuid", &[], names.uuid("network", &name));
        match segment.forward {
            Some(Forward::Bridge) => {
                xml.empty("forward", &[("mode", &Forward::Bridge)]);
                xml.empty("bridge", &[("name", &host_interface)]);
            }
            Some(mode) if !mode.has_own_bridge() => {
                xml.element("forward", &[("mode", &mode)], |xml| {
                    xml.empty(
                        if mode == Forward::Hostdev { "pf" } else { "interface" },
                        &[("dev", &host_interface)],
                    );
                })
            }
            _ => own_bridge(xml, segment, leases, resolver, traffic, names),
        }
    })
}

fn own_bridge(
    xml: &mut Xml,
    segment: &Segment,
    leases: &[Lease<'_>],
    resolver: Option<&Resolver>,
    traffic: &Traffic<'_>,
    names: &Names<'_>,
) {
    // libvirt refuses to forward for a network on which the host has no address.
    match segment.forward.filter(|_| traffic.served(segment).next().is_some()) {
        Some(Forward::Nat) if traffic.served(segment).any(|(_, router)| router.is_ipv6()) => {
            xml.element("forward", &[("mode", &Forward::Nat)], |xml| {
                xml.empty("nat", &[("ipv6", &"yes")])
            });
        }
        Some(mode) => xml.empty("forward", &[("mode", &mode)]),
        None => {}
    }
    let stp = if segment.stp { "on" } else { "off" };
    xml.empty("bridge", &[("name", &names.bridge(&segment.name)), ("stp", &stp), ("delay", &0)]);
    if let Some(mtu) = traffic.mtu(segment) {
        xml.empty("mtu", &[("size", &mtu)]);
    }
    let (mut families_with_dhcp, mut other_gateway) = (Vec::new(), None);
    let mut dnsmasq_options = Vec::new();
    if let Some(resolver) = resolver {
        resolver.write_hosts(xml, &traffic.subnets(segment));
        dnsmasq_options.clone_from(&resolver.dnsmasq_options);
    }
    for (network, router) in traffic.served(segment) {
        let family = Maybe(router.is_ipv6().then_some("ipv6"));
        let prefix = Maybe(network.cidr.map(|cidr| cidr.prefix_len()));
        let attributes: super::xml::Attributes<'_> =
            &[("family", &family), ("address", &router), ("prefix", &prefix)];
        let leases: Vec<_> =
            leases.iter().filter(|lease| lease.address.network == network.name).collect();
        // One network can serve DHCP on only one subnet of each family.
        let serves_dhcp =
            segment.dhcp && network.dhcp && !families_with_dhcp.contains(&router.is_ipv6());
        let has_dhcp = serves_dhcp && (network.dynamic.is_some() || !leases.is_empty());
        let offer = Offer::on(segment, &leases, traffic.site).filter(|_| has_dhcp);
        dnsmasq_options.extend(offer.iter().flat_map(Offer::dnsmasq_options));
        let own_root = segment.tftp_root.as_deref().filter(|_| segment.pxe && router.is_ipv4());
        let tftp_root = own_root.or(offer.as_ref().and_then(|offer| offer.tftp_root));
        if !has_dhcp && tftp_root.is_none() {
            xml.empty("ip", attributes);
            continue;
        }
        families_with_dhcp.push(router.is_ipv6());
        let is_a_guest =
            |gateway: &IpAddr| leases.iter().any(|lease| lease.address.ip.0 == *gateway);
        other_gateway = other_gateway
            .or(network.gateway.filter(|gateway| gateway.is_ipv4() && is_a_guest(gateway)));
        xml.element("ip", attributes, |xml| {
            if let Some(root) = tftp_root {
                xml.empty("tftp", &[("root", &root)]);
            }
            if has_dhcp {
                xml.element("dhcp", &[], |xml| {
                    dhcp(xml, network, &leases, segment.pxe && router.is_ipv4());
                    if let Some(Offer { server, .. }) = offer {
                        xml.empty(
                            "bootp",
                            &[("file", &offer::BIOS_FILE), ("server", &Maybe(server))],
                        );
                    }
                });
            }
        });
    }
    // DHCP would otherwise send the guests' traffic to the host.
    dnsmasq_options
        .extend(other_gateway.map(|gateway| format!("dhcp-option=option:router,{gateway}")));
    if !dnsmasq_options.is_empty() {
        xml.element("dnsmasq:options", &[("xmlns:dnsmasq", &DNSMASQ_NAMESPACE)], |xml| {
            for option in &dnsmasq_options {
                xml.empty("dnsmasq:option", &[("value", option)]);
            }
        });
    }
}

fn dhcp(xml: &mut Xml, network: &Network, leases: &[&Lease<'_>], pxe: bool) {
    if let Some(range) = network.dynamic {
        xml.empty("range", &[("start", &range.first), ("end", &range.last)]);
    }
    for lease in leases {
        let (ip, name) = (lease.address.ip, Maybe(lease.host_name()));
        if ip.0.is_ipv4() {
            xml.empty("host", &[("mac", &lease.port.mac), ("name", &name), ("ip", &ip)]);
        } else {
            // DHCPv6 knows clients by DUID, and this is the one made from a MAC alone.
            xml.empty(
                "host",
                &[
                    ("id", &format_args!("00:03:00:01:{}", lease.port.mac)),
                    ("name", &name),
                    ("ip", &ip),
                ],
            );
        }
    }
    if pxe {
        xml.empty("bootp", &[("file", &"pxelinux.0")]);
    }
}
