//! Finds what the lock says of each address and subnet, also where an edit has renamed its entry.

use ipnet::IpNet;
use rustc_hash::FxHashMap;

use crate::decode::At;
use crate::ir::{Address, AddressRequest, NetworkId, Site};
use crate::lock::{Entry, Lock};

/// For each request, the entry that it takes over. One outside its subnet means that it moves.
pub fn entries<'l>(
    requests: &[AddressRequest],
    site: &Site,
    lock: &'l Lock,
) -> Vec<Option<Entry<'l>>> {
    let mut by_node: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
    for (index, request) in requests
        .iter()
        .enumerate()
        .filter(|(_, request)| lock.addresses(&request.node).next().is_some())
    {
        by_node.entry(&request.node).or_default().push(index);
    }
    let mut found = vec![None; requests.len()];
    for (node, own) in by_node {
        let mut unclaimed: Vec<_> = lock.addresses(node).collect();
        // Of two addresses on one link, the lock names the place of the second alone.
        for (at, &index) in own.iter().enumerate() {
            let wanted = &requests[index].address;
            let is_beside = |other: &usize| requests[*other].address.network == wanted.network;
            let shares_place = |other: &usize| {
                is_beside(other) && requests[*other].address.place() == wanted.place()
            };
            if !own[..at].iter().any(is_beside) && own[at + 1..].iter().any(shares_place) {
                let first = unclaimed.iter().position(|entry| *entry.network == *wanted.network);
                found[index] = first.map(|position| unclaimed.remove(position));
            }
        }
        for (rank, is_meant) in MATCHES.into_iter().enumerate() {
            for &index in &own {
                let is_its = |entry: &Entry<'_>| {
                    let wanted = &requests[index].address;
                    // Nearly all are found in the first round, where the name is the quickest test.
                    (rank > 0 || *entry.network == *wanted.network)
                        && is_meant(Likeness::of(wanted, entry, site))
                };
                if let Some(position) =
                    found[index].is_none().then(|| unclaimed.iter().position(is_its)).flatten()
                {
                    found[index] = Some(unclaimed.remove(position));
                }
            }
        }
    }
    found
}

/// What an address that is wanted has in common with one that the node had.
#[derive(Clone, Copy)]
struct Likeness {
    subnet: bool,
    place: bool,
    network: bool,
    /// The networks do the same job, in different racks or in none.
    group: bool,
}

/// The surest first. An entry that can be kept is never used to explain a move.
const MATCHES: [fn(Likeness) -> bool; 6] = [
    |same| same.subnet && same.place && same.network,
    |same| same.subnet && same.place,
    |same| same.subnet && same.network,
    |same| same.subnet,
    |same| same.network,
    |same| same.place || same.group,
];

impl Likeness {
    fn of(wanted: &Address, had: &Entry<'_>, site: &Site) -> Likeness {
        let network = site.networks.get(&wanted.network);
        let is_ipv4 =
            network.and_then(|network| network.cidr).map(|subnet| subnet.addr().is_ipv4());
        let has_family = is_ipv4.is_none_or(|is_ipv4| is_ipv4 == had.ip.is_ipv4());
        let group = network
            .map_or(&*wanted.network, |network| network.group.as_deref().unwrap_or(&network.name));
        let former_group =
            site.networks.get(had.network).and_then(|former| former.group.as_deref());
        let is_part = had
            .network
            .strip_prefix(group)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with('-'));
        Likeness {
            subnet: network.is_some_and(|network| network.holds(had.ip.value)),
            place: has_family && wanted.place().is_some_and(|place| place == had.place),
            network: *wanted.network == *had.network,
            group: has_family && (is_part || former_group == Some(group)),
        }
    }
}

/// The subnets of networks that have left the site, for each new network that their nodes are on.
pub fn inherited_subnets(
    requests: &[AddressRequest],
    site: &Site,
    lock: &Lock,
) -> FxHashMap<NetworkId, Vec<At<IpNet>>> {
    let mut inherited: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for AddressRequest { node, address, .. } in
        requests.iter().filter(|request| lock.subnet(&request.address.network).is_none())
    {
        let orphans =
            lock.addresses(node).filter(|entry| site.networks.get(entry.network).is_none());
        let related = orphans.filter(|entry| {
            let same = Likeness::of(address, entry, site);
            same.place || same.group
        });
        for subnet in related.filter_map(|entry| lock.subnet(entry.network)) {
            let own = inherited.entry(address.network.clone()).or_default();
            if !own.contains(&subnet) {
                own.push(subnet);
            }
        }
    }
    inherited
}
