//! Which segments the lab brings up, and which of its guests have something to boot.

use std::collections::BTreeSet;
use std::net::IpAddr;

use rustc_hash::FxHashSet;

use super::domain;
use crate::emit::views::netboot::netboot;
use crate::ir::{BootDevice, Disk, NetworkId, Node, Segment, SegmentId, Site};

/// The broadcast domains that nodes are cabled to, or have an address on.
fn networks_of<'a>(nodes: &[&'a Node], site: &'a Site) -> FxHashSet<&'a NetworkId> {
    let of_node = |node: &&'a Node| {
        let links = node.links.iter().map(|link| &link.network);
        links.chain(node.addresses.iter().map(|address| &address.network))
    };
    nodes.iter().flat_map(of_node).map(|network| site.networks[network].domain()).collect()
}

/// The host takes a network's gateway address. Where only hardware is on the network, that address is
/// a real router's, and taking it would cut the host off from the hardware.
pub fn emulated_segments(site: &Site) -> FxHashSet<&SegmentId> {
    let (guests, hardware): (Vec<_>, Vec<_>) =
        site.nodes.iter().partition(|node| node.host.is_some());
    let has_only_hardware = guests.is_empty() && !hardware.is_empty();
    let (with_guests, with_hardware) = (networks_of(&guests, site), networks_of(&hardware, site));
    let plugged: FxHashSet<_> = guests
        .iter()
        .flat_map(|node| &node.ports)
        .filter_map(|port| port.segment.as_ref())
        .collect();
    let with_hardware_ports: FxHashSet<_> = hardware
        .iter()
        .flat_map(|node| &node.ports)
        .filter_map(|port| port.segment.as_ref())
        .collect();
    let bmcs: BTreeSet<IpAddr> =
        hardware.iter().filter_map(|node| node.bmc.as_deref()?.address.parse().ok()).collect();
    let holds_real_bmc = |network: &NetworkId| {
        let subnet = site.networks[network].cidr;
        subnet.is_some_and(|subnet| {
            bmcs.range(subnet.network()..=subnet.broadcast()).next().is_some()
        })
    };
    let is_needed = |segment: &&Segment| {
        let carries = |networks: &FxHashSet<&NetworkId>| {
            segment.network.as_ref().is_some_and(|network| networks.contains(network))
        };
        let is_real = has_only_hardware
            || carries(&with_hardware)
            || with_hardware_ports.contains(&segment.name)
            || segment.network.as_ref().is_some_and(holds_real_bmc);
        // A model that joins the segment to an interface of the host means the host to serve it.
        let is_joined = segment.uplinks.iter().any(|uplink| uplink.host_interface.is_some());
        !is_real || is_joined || plugged.contains(&segment.name) || carries(&with_guests)
    };
    let hosted = site.segments.iter().filter(|segment| segment.host.is_some());
    let mut needed: FxHashSet<_> = hosted.filter(is_needed).map(|segment| &segment.name).collect();
    // So is a trunk that a needed segment rides on, unless it has a real network of its own.
    let trunks = needed.iter().flat_map(|name| &site.segments[*name].uplinks);
    let trunks: Vec<_> = trunks.filter_map(|uplink| uplink.segment.as_ref()).collect();
    let is_bare = |name: &&SegmentId| {
        site.segments[*name].network.as_ref().is_none_or(|network| !with_hardware.contains(network))
    };
    needed.extend(trunks.into_iter().filter(is_bare));
    needed
}

pub fn has_content(disk: &Disk) -> bool {
    disk.volume.source.is_some() || disk.backing.is_some() || disk.shared_backing.is_some()
}

/// Its disks are empty, and nothing that the model knows of would offer it a system.
pub fn has_nothing_to_boot(node: &Node, site: &Site) -> bool {
    // Where the host answers no DHCP, or other machines are in reach, one of those may make an offer.
    let may_offer = |segment: &Segment| {
        segment.pxe
            || !segment.dhcp
            || segment.uplinks.iter().any(|uplink| uplink.host_interface.is_some())
    };
    let may_be_offered = node.machine.boot.contains(&BootDevice::Network)
        && (netboot(node, site).is_some()
            || domain::plugged(node, site).any(|(_, segment)| may_offer(segment)));
    let brings_its_own = |text: &str| text.contains("<kernel") || text.contains("<disk");
    !may_be_offered
        && !node.disks.iter().any(has_content)
        && !node.machine.extra_xml.iter().any(|xml| brings_its_own(&xml.text))
}
