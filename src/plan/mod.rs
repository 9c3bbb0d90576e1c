//! Allocates what the model leaves open: subnets, addresses, MACs, segments, routes and names.
//!
//! Each step fills only what is missing, so a site that is already planned passes unchanged.

mod addresses;
mod balancers;
pub mod deploy;
mod entrance;
mod floating;
mod history;
mod identity;
mod marks;
mod mentioned;
mod parts;
mod places;
mod platform;
mod pool;
mod proxies;
mod routes;
mod seeds;
mod segments;
mod subnets;
mod vlan_names;

use crate::diagnostic::Diagnostics;
use crate::ir::{Draft, Network, Site};
use crate::lock::Lock;

/// After an error the site is still whole enough to check, but not to emit.
pub fn plan(draft: Draft, lock: &Lock, diagnostics: &mut Diagnostics) -> Site {
    let mut avoided =
        pool::Avoided { mentioned: mentioned::addresses(&draft), freed: lock.former_holders() };
    let aliases = floating::aliases(&draft.vips);
    let mut site = draft.site;
    lock.identify(&mut site);
    let inherited = history::inherited_subnets(&draft.addresses, &site, lock);
    subnets::choose(&mut site, &draft.networks, &draft.used_subnets, &inherited, lock, diagnostics);
    let mut pools = pool::open_all(&mut site, &draft.networks, diagnostics);
    // One network's gateway may lie in the subnet of another.
    avoided.mentioned.extend(site.networks.iter().filter_map(Network::outside_gateway));
    addresses::assign(
        &mut site,
        addresses::Requests { nodes: draft.addresses, vips: draft.vips, bmcs: draft.bmcs },
        &mut pools,
        &avoided,
        lock,
        diagnostics,
    );
    pool::move_routers(&mut site, &draft.networks, &pools, &avoided);
    pool::set_spare_ranges(&mut site, &draft.networks, &pools);
    platform::set_ranges(&mut site, &avoided.mentioned, draft.platform_follows_nodes);
    if let Some(most_nodes) = draft.nodes_per_stack {
        parts::assign(&mut site, most_nodes, lock);
    }
    if draft.needs_segments {
        segments::compute(&mut site, diagnostics);
    }
    routes::add_to_nodes(&mut site);
    vlan_names::shorten(&mut site, diagnostics);
    identity::complete(&mut site, &draft.hosted_bmcs, diagnostics);
    entrance::keep(&mut site, lock);
    marks::identify(&mut site, lock);
    balancers::wire(&mut site, draft.balancers);
    proxies::add(&mut site, draft.proxies, diagnostics);
    floating::number_routers(&mut site, lock, diagnostics);
    floating::add_records(&mut site, aliases);
    seeds::fill(&mut site, &draft.seeds, diagnostics);
    if let Some(request) = draft.deployment {
        deploy::order(&mut site, request, diagnostics);
    }
    site
}
