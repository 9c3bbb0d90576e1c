//! What the host must set up beside libvirt's networks: links between bridges, and forwarding.

use indexmap::IndexMap;
use ipnet::IpNet;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::names::Names;
use super::traffic::Traffic;
use crate::ir::{Forward, HostId, Segment, Site, Uplink, Vlan, derive};
use crate::rules::LONGEST_INTERFACE_NAME;

/// An interface of the host that carries a segment's traffic.
#[derive(Serialize)]
pub struct Link<'a> {
    name: String,
    host: &'a HostId,
    kind: LinkKind,
    /// The bridge or interface on the far side.
    parent: &'a str,
    vlan: Vlan,
    /// The bridge that the link is a port of.
    bridge: Option<&'a str>,
    mtu: Option<u32>,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum LinkKind {
    Vlan,
    /// One bridge cannot be a port of another, so a veth pair joins them.
    Veth,
    /// The host's own interface, as it is.
    Port,
}

/// Subnets between which a host forwards without NAT.
#[derive(Serialize)]
pub struct Router<'a> {
    host: &'a HostId,
    legs: Vec<Leg<'a>>,
}

#[derive(Serialize)]
struct Leg<'a> {
    bridge: &'a str,
    cidr: IpNet,
}

/// Several hosts of a model may be one machine, for which the first of them then stands.
pub fn machine_of<'a>(host: &HostId, site: &'a Site) -> Option<&'a HostId> {
    let connection = &site.hosts[host].connection;
    site.hosts.iter().find(|host| host.connection == *connection).map(|host| &host.name)
}

fn machine<'a>(segment: &Segment, site: &'a Site) -> Option<&'a HostId> {
    machine_of(segment.host.as_ref()?, site)
}

fn bridge<'a>(segment: &'a Segment, names: &'a Names<'_>) -> Option<&'a str> {
    match segment.forward {
        Some(Forward::Bridge) => segment.uplinks.iter().find_map(|it| it.host_interface.as_deref()),
        _ => segment.has_own_bridge().then(|| names.bridge(&segment.name)),
    }
}

pub fn links<'a>(
    emulated: &[&'a Segment],
    traffic: &Traffic<'a>,
    names: &'a Names<'_>,
) -> Vec<Link<'a>> {
    let (site, mut links) = (traffic.site, IndexMap::new());
    let is_up: FxHashSet<_> = emulated.iter().map(|segment| &segment.name).collect();
    let has_far_side =
        |uplink: &&Uplink| uplink.segment.as_ref().is_none_or(|other| is_up.contains(other));
    for &segment in emulated {
        let Some((host, parent)) = machine(segment, site).zip(bridge(segment, names)) else {
            continue;
        };
        for &vlan in &segment.vlan_interfaces {
            let (name, kind) = (vlan_name(parent, vlan), LinkKind::Vlan);
            let link = Link { name, host, kind, parent, vlan, bridge: None, mtu: None };
            // An uplink may have the same interface, and then says which bridge it joins.
            links.entry((host, link.name.clone())).or_insert(link);
        }
        let uplinks = segment.uplinks.iter().filter(has_far_side);
        for link in uplinks.filter_map(|joint| uplink(segment, joint, site, names)) {
            links.insert((host, link.name.clone()), Link { mtu: traffic.mtu(segment), ..link });
        }
    }
    links.into_values().collect()
}

/// Nothing, if the two ends are not bridges or interfaces of one machine.
pub fn uplink<'a>(
    segment: &'a Segment,
    uplink: &'a Uplink,
    site: &'a Site,
    names: &'a Names<'_>,
) -> Option<Link<'a>> {
    let (host, own, vlan) = (machine(segment, site)?, bridge(segment, names)?, uplink.vlan);
    let parent = match uplink.segment.as_ref().map(|other| &site.segments[other]) {
        Some(other) => bridge(other, names).filter(|_| machine(other, site) == Some(host))?,
        None => uplink.host_interface.as_deref().filter(|_| segment.has_own_bridge())?,
    };
    let (kind, name) = if vlan.is_tagged() {
        (LinkKind::Vlan, vlan_name(parent, vlan))
    } else if uplink.segment.is_some() {
        (LinkKind::Veth, format!("rk{}", derive::hex(&[own, parent], 10)))
    } else {
        (LinkKind::Port, parent.to_owned())
    };
    Some(Link { name, host, kind, parent, vlan, bridge: Some(own), mtu: None })
}

fn vlan_name(parent: &str, vlan: Vlan) -> String {
    let usual = format!("{parent}.{vlan}");
    if usual.len() <= LONGEST_INTERFACE_NAME {
        usual
    } else {
        format!("rk{}.{vlan}", derive::hex(&[parent], 8))
    }
}

pub fn routers<'a>(
    emulated: &[&'a Segment],
    traffic: &Traffic<'a>,
    names: &'a Names<'_>,
) -> Vec<Router<'a>> {
    let site = traffic.site;
    let mut segments: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for &segment in emulated {
        for (network, _) in traffic.served(segment) {
            segments.entry(&network.name).or_default().push(segment);
        }
    }
    let mut routers = Vec::new();
    for router in &site.routers {
        let mut legs: IndexMap<_, Vec<_>> = IndexMap::new();
        for network in &router.networks {
            for segment in segments.get(network).into_iter().flatten() {
                if let Some((host, cidr)) = machine(segment, site).zip(site.networks[network].cidr)
                {
                    let leg = Leg { bridge: names.bridge(&segment.name), cidr };
                    legs.entry((host, cidr.addr().is_ipv6())).or_default().push(leg);
                }
            }
        }
        let joining = legs.into_iter().filter(|(_, legs)| legs.len() > 1);
        routers.extend(joining.map(|((host, _), legs)| Router { host, legs }));
    }
    routers
}
