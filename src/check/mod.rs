//! Checks on the planned IR. A rule written here holds for every input format.
//!
//! They run even after an error, so a reference may lead nowhere: look things up with `get`.

mod balancers;
mod identities;
mod machines;
mod networks;
mod ports;
mod routes;

use std::collections::hash_map::Entry;
use std::hash::Hash;

use rustc_hash::FxHashMap;

pub use identities::LONGEST_INTERFACE_NAME;
pub use networks::overlap;
pub use routes::NO_ROUTE;

use crate::decode::duplicate;
use crate::diagnostic::{Diagnostics, codes};
use crate::ir::{Node, Site};
use crate::source::Span;

codes! {
    /// Something is written that changes nothing: it is unused, or cannot apply where it stands.
    /// Either it is left over and can go, or something that should use it is missing.
    pub NO_EFFECT: Warning = "no-effect" => Devops("
        env_name: lab
        address_pools: {admin: {net: 10.0.0.0/24, params: {ip_reserved: {spare: }}}}
        groups: []
    ");

    /// A number is outside what its setting allows, given the other settings.
    pub OUT_OF_RANGE: Error = "out-of-range" => Ardana("
        firewall-rules:
          - network-groups: [MANAGEMENT]
            rules: [{protocol: icmp, port-range-min: 300, port-range-max: 0}]
    ");

    /// One setting needs another that is not there.
    pub INCOMPLETE: Error = "incomplete", whole_model => Ardana("
        networks: [{name: SPARE-NET, network-group: MANAGEMENT, tagged-vlan: true}]
    ");

    /// Two settings cannot both hold, so the site cannot be built as it is written.
    pub CONFLICT: Error = "conflict" => Ardana("
        server-groups:
          - {name: ZONE1, server-groups: [RACK]}
          - {name: ZONE2, server-groups: [RACK]}
          - {name: RACK}
    ");

    /// Settings disagree, or leave something to chance. rackc can build the site, but the result
    /// is probably not what was meant.
    pub INCONSISTENT: Warning = "inconsistent" => Ardana("
        memory-models:
          - {name: BIG-PAGES, default-huge-page-size: 1G, huge-pages: [{size: 2M, count: 512}]}
    ");

    /// Something is defined that nothing uses. Either it is left over and can go, or whatever
    /// should use it names something else.
    pub UNUSED: Warning = "unused", whole_model => Ardana("
        network-groups: [{name: STORAGE}]
        networks: [{name: STORAGE-NET, network-group: STORAGE, vlanid: 7, cidr: 10.7.0.0/24}]
    ");
}

pub fn run(site: &Site, diagnostics: &mut Diagnostics) {
    for node in &site.nodes {
        ports::check(node, site, diagnostics);
        machines::check(node, diagnostics);
        routes::check_node(node, site, diagnostics);
    }
    machines::check_layouts(site, diagnostics);
    networks::check(site, diagnostics);
    routes::check_networks(site, diagnostics);
    identities::check(site, diagnostics);
    balancers::check(site, diagnostics);
}

/// Each item whose key an earlier one has, after the first item with that key.
pub fn repeats<T: Copy, K: Hash + Eq>(
    items: impl IntoIterator<Item = T>,
    key: impl Fn(T) -> K,
) -> impl Iterator<Item = (T, T)> {
    let items = items.into_iter();
    let mut firsts = FxHashMap::with_capacity_and_hasher(items.size_hint().0, Default::default());
    items.filter_map(move |item| match firsts.entry(key(item)) {
        Entry::Occupied(first) => Some((*first.get(), item)),
        Entry::Vacant(free) => {
            free.insert(item);
            None
        }
    })
}

/// Each item that starts inside another, after that other. `bounds` includes both ends.
pub fn overlapping<T: Copy, K: Ord>(
    items: impl IntoIterator<Item = T>,
    bounds: impl Fn(T) -> (K, K),
) -> Vec<(T, T)> {
    let mut items: Vec<T> = items.into_iter().collect();
    items.sort_by_key(|item| bounds(*item).0);
    let (mut pairs, mut furthest) = (Vec::new(), None::<T>);
    for item in items {
        let (first, last) = bounds(item);
        pairs.extend(furthest.filter(|it| first <= bounds(*it).1).map(|it| (it, item)));
        furthest = furthest.filter(|it| last <= bounds(*it).1).or(Some(item));
    }
    pairs
}

/// Reports the parts of a node that share a name, and returns whether there are none.
fn have_own_names<'a>(
    noun: &str,
    parts: impl IntoIterator<Item = (&'a str, Span)>,
    node: &Node,
    diagnostics: &mut Diagnostics,
) -> bool {
    let mut are_distinct = true;
    for ((_, first), (name, again)) in repeats(parts, |(name, _)| name) {
        are_distinct = false;
        diagnostics.push_shared(&CONFLICT, (noun, name, again.direct()), |_| {
            duplicate(&format!("{noun} of `{}`", node.name), name, again.or(node.span), first)
        });
    }
    are_distinct
}
