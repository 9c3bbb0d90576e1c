//! The addresses that a cloud takes for ports of its own, such as its DHCP server's.

use std::cell::LazyCell;
use std::net::IpAddr;

use ipnet::IpNet;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{Assigner, IpRange, Network, NetworkId, Purpose, Site, address, number};

/// A cloud runs up to three DHCP servers on a network, and some routers take a port too.
const MOST_OWN_PORTS: u128 = 8;
const HOSTS_FOR_EACH_PORT: u128 = 8;

/// How many addresses the platform gets. Only the subnet decides, so that they never move.
pub fn share_of(subnet: IpNet) -> usize {
    (IpRange::hosts(subnet).size() / HOSTS_FOR_EACH_PORT).clamp(1, MOST_OWN_PORTS) as usize
}

/// The subnet's host addresses from the top. Nodes are served from the bottom, so they come last.
pub fn downward(subnet: IpNet) -> impl Iterator<Item = IpAddr> {
    let hosts = IpRange::hosts(subnet);
    (number(hosts.first)..=number(hosts.last)).rev().map(move |number| address(number, hosts.first))
}

/// Gives ranges to each network on which ports are pinned to addresses.
pub fn set_ranges(site: &mut Site, mentioned: &FxHashSet<IpAddr>, follows_nodes: bool) {
    let mut held: FxHashMap<NetworkId, FxHashSet<IpAddr>> = FxHashMap::default();
    for address in site.nodes.iter().flat_map(|node| &node.addresses) {
        held.entry(address.network.clone()).or_default().insert(address.ip.0);
    }
    let unpinned = unpinned_ports(site);
    let vips: FxHashSet<_> = site.vips.iter().map(|vip| vip.ip.0).collect();
    for network in site.networks.iter_mut().filter(|network| network.platform_ranges.is_empty()) {
        let Some((subnet, ports)) = network.cidr.zip(unpinned.get(&network.name)) else { continue };
        let mut held = held.remove(&network.name).unwrap_or_default();
        held.extend(network.router.or(network.gateway));
        network.platform_ranges = if follows_nodes && network.purpose == Purpose::Provisioning {
            between(IpRange::hosts(subnet), held).into_iter().collect()
        } else {
            held.extend(network.gateway.iter().chain(network.reserved.values()));
            let is_free =
                |ip: &IpAddr| !held.contains(ip) && !vips.contains(ip) && !mentioned.contains(ip);
            runs(downward(subnet).filter(is_free).take(share_of(subnet) + ports))
        };
    }
}

/// For each network that has pinned ports, how many others a cloud must find an address for.
fn unpinned_ports(site: &Site) -> FxHashMap<NetworkId, usize> {
    let is_pinned = |network: &Network| network.assigned_by == Assigner::Platform;
    let pinned = site.networks.iter().filter(|network| is_pinned(network));
    let mut counts: FxHashMap<_, _> = pinned.map(|network| (network.name.clone(), 0)).collect();
    for node in site.nodes.iter().filter(|node| node.host.is_some()) {
        let addresses = node.addresses_by_link();
        for link in &node.links {
            if let Some(count) = counts.get_mut(&link.network) {
                *count += usize::from(addresses.first(&link.name).is_none());
            }
        }
    }
    let ports = LazyCell::new(|| site.port_counts());
    let bmcs =
        site.nodes.iter().flat_map(|node| &node.bmc).filter(|_| site.cloud.emulated_bmcs.is_some());
    for (bmc, network) in bmcs.filter_map(|bmc| Some((bmc, site.network_for(bmc)?))) {
        if is_pinned(network) || network.dynamic.is_none() {
            let all_ports = || ports.get(&network.name).copied().unwrap_or(0);
            let count = counts.entry(network.name.clone()).or_insert_with(all_ports);
            *count += usize::from(!bmc.address.parse().is_ok_and(|ip| network.holds(ip)));
        }
    }
    counts
}

/// Falling addresses as rising ranges.
fn runs(addresses: impl Iterator<Item = IpAddr>) -> Vec<IpRange> {
    let mut ranges: Vec<IpRange> = Vec::new();
    for ip in addresses {
        match ranges.last_mut().filter(|range| number(range.first) - 1 == number(ip)) {
            Some(range) => range.first = ip,
            None => ranges.push(IpRange { first: ip, last: ip }),
        }
    }
    ranges.reverse();
    ranges
}

/// The Ardana Heat generator's range: each held address cuts off the nearer end.
fn between(hosts: IpRange, held: FxHashSet<IpAddr>) -> Option<IpRange> {
    let mut held: Vec<_> = held.into_iter().map(number).collect();
    held.sort_unstable();
    let (mut low, mut high) = (number(hosts.first), number(hosts.last));
    for address in held {
        if (low..=high).contains(&address) {
            if address - low < high - address {
                low = address + 1
            } else {
                high = address.checked_sub(1)?
            }
        }
    }
    (low <= high).then(|| IpRange::between(low, high, hosts.first))
}
