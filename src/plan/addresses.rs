//! Gives nodes and VIPs their addresses: first those in the model, then locked ones, then the rest.

use std::net::IpAddr;

use indexmap::IndexMap;

use super::pool::{Holder, Places, Pool, Pools};
use super::subnets::POOL_EXHAUSTED;
use crate::decode::At;
use crate::diagnostic::{Diagnostic, Diagnostics, codes, words};
use crate::ir::{AddressRequest, Ip, IpRange, Network, NetworkId, Place, Site, VipRequest};
use crate::lock::{self, LOCK_OVERRIDDEN, Lock, RECONFIGURE};
use crate::source::{Span, Text};

codes! {
    /// Two things claim one address on a network, so at most one of them can be reached.
    DUPLICATE_ADDRESS: Error = "duplicate-address" => Project("
        networks: {lan: {cidr: 10.0.0.0/24}}
        nodes:
          web: {networks: [lan], addresses: {lan: 10.0.0.5}}
          db: {networks: [lan], addresses: {lan: 10.0.0.5}}
    ");
}

/// One address that is wanted, by a node or a VIP.
struct Need<'a> {
    owner: &'a Text,
    network: &'a NetworkId,
    fixed: Option<At<Place>>,
    locked: Option<At<IpAddr>>,
    granted: Option<IpAddr>,
}

pub fn assign(
    site: &mut Site,
    requests: Vec<AddressRequest>,
    vips: Vec<VipRequest>,
    pools: &mut Pools,
    lock: &Lock,
    diagnostics: &mut Diagnostics,
) {
    let mut seen = rustc_hash::FxHashSet::default();
    let mut needs = Vec::with_capacity(requests.len() + vips.len());
    needs.extend(requests.iter().map(|AddressRequest { node, address, fixed, .. }| {
        Need {
            owner: &node.0,
            network: &address.network,
            fixed: *fixed,
            locked: lock
                .knows(node)
                .then(|| {
                    lock.address(
                        node,
                        &lock::address_key(address, seen.insert((node, &address.network))),
                    )
                })
                .flatten(),
            granted: None,
        }
    }));
    needs.extend(vips.iter().map(|VipRequest { vip, fixed }| Need {
        owner: &vip.name,
        network: &vip.network,
        fixed: *fixed,
        locked: lock.vip(&vip.name),
        granted: None,
    }));
    grant(&mut needs, site, pools, diagnostics);

    let mut granted = needs.iter().map(|need| need.granted).collect::<Vec<_>>().into_iter();
    for (request, ip) in requests.into_iter().zip(&mut granted) {
        let (Some(ip), Some(node)) = (ip, site.nodes.get_mut(&request.node)) else { continue };
        let mut address = request.address;
        address.ip = Ip(ip);
        address.prefix = pools.get(&address.network).map_or(0, |pool| pool.subnet.prefix_len());
        address.span = request.fixed.map_or(address.span, |fixed| fixed.span);
        if request.is_primary || node.address.is_none() {
            node.address = Some(ip);
        }
        node.addresses.push(address);
    }
    for (VipRequest { mut vip, .. }, ip) in vips.into_iter().zip(granted) {
        if let Some(ip) = ip {
            vip.ip = Ip(ip);
            site.vips.push(vip);
        }
    }
}

fn grant(needs: &mut [Need<'_>], site: &Site, pools: &mut Pools, diagnostics: &mut Diagnostics) {
    for need in needs.iter_mut() {
        if let Some((fixed, pool)) = need.fixed.zip(pools.get_mut(need.network)) {
            need.granted =
                claim_fixed(need, fixed, &site.networks[need.network], pool, diagnostics);
        }
    }
    for need in needs.iter_mut().filter(|need| need.fixed.is_none()) {
        if let Some((locked, pool)) = need.locked.zip(pools.get_mut(need.network)) {
            need.granted = claim_locked(need, locked, pool, diagnostics);
        }
    }
    let mut unserved: IndexMap<&NetworkId, Vec<&Text>> = IndexMap::new();
    for need in needs.iter_mut().filter(|need| need.fixed.is_none() && need.granted.is_none()) {
        let Some(pool) = pools.get_mut(need.network) else { continue };
        need.granted = pool.lowest_free();
        match need.granted {
            Some(ip) => _ = pool.claim(ip, Holder { name: need.owner.clone(), span: Span::NONE }),
            None => unserved.entry(need.network).or_default().push(need.owner),
        }
    }
    for (network, owners) in unserved {
        let needed = needs.iter().filter(|need| need.network == network).count();
        diagnostics.push(exhausted(&site.networks[network], &pools[network], needed, &owners));
        diagnostics.mark_model_partial();
    }
}

fn claim_fixed(
    need: &Need<'_>,
    fixed: At<Place>,
    network: &Network,
    pool: &mut Pool,
    diagnostics: &mut Diagnostics,
) -> Option<IpAddr> {
    let (owner, subnet) = (need.owner, pool.subnet);
    let ip = Places { network: need.network, subnet, declared_at: network.span, diagnostics }
        .host(fixed)?;
    if let Err(first) = pool.claim(ip, Holder { name: owner.clone(), span: fixed.span }) {
        let holder = if first.name.contains('`') {
            first.name.to_string()
        } else {
            format!("`{}`", first.name)
        };
        let diagnostic = DUPLICATE_ADDRESS
            .at(fixed.span, format!("{ip} is assigned twice"))
            .label(format!("assigned to `{owner}` here"))
            .also(first.span, format!("already taken by {holder}"));
        diagnostics.push(diagnostic.help("give one of them a free address"));
    } else if let Some(locked) = need.locked.filter(|locked| locked.value != ip) {
        let message = format!("`{owner}` moves from {locked} to {ip}, the address in the model");
        diagnostics.push(
            LOCK_OVERRIDDEN
                .at(fixed.span, message)
                .also(locked.span, "locked here")
                .help(RECONFIGURE),
        );
    }
    Some(ip)
}

fn claim_locked(
    need: &Need<'_>,
    locked: At<IpAddr>,
    pool: &mut Pool,
    diagnostics: &mut Diagnostics,
) -> Option<IpAddr> {
    let (owner, network) = (need.owner, need.network);
    let is_covered = pool.covers(locked.value);
    if is_covered && pool.is_free(locked.value) {
        _ = pool.claim(locked.value, Holder { name: owner.clone(), span: locked.span });
        return Some(locked.value);
    }
    let reason = if is_covered { "is now taken" } else { "is not in its pool any more" };
    let cause = (network, is_covered.then_some(locked.value));
    diagnostics.push_shared(&LOCK_OVERRIDDEN, cause, |code| {
        code.at(
            locked.span,
            format!("`{owner}` gets a new address on `{network}`, because {locked} {reason}"),
        )
        .help(RECONFIGURE)
    });
    None
}

fn exhausted(network: &Network, pool: &Pool, needed: usize, unserved: &[&Text]) -> Diagnostic {
    let subnet = pool.subnet;
    let size = pool.ranges.iter().map(|range| range.size()).fold(0, u128::saturating_add);
    let hosts = IpRange::hosts(subnet).size();
    // A pool that does not cover every host leaves at least one out, for the gateway.
    let wanted_hosts = size.saturating_add(unserved.len() as u128 + u128::from(size < hosts));
    let bits = wanted_hosts.saturating_add(2).checked_next_power_of_two().map_or(128, u128::ilog2);
    let prefix = u32::from(subnet.max_prefix_len()).saturating_sub(bits);
    let widen = format!("widen the pool by {}", words::count(unserved.len(), "address"));
    let help = if wanted_hosts <= hosts {
        format!("{widen}; the /{} has room", subnet.prefix_len())
    } else if size + 1 < hosts {
        format!("{widen}; a /{prefix} would do")
    } else {
        format!("a /{prefix} would do")
    };
    let available = needed - unserved.len();
    POOL_EXHAUSTED
        .at(
            network.written.pool.or(network.subnet_span()),
            format!(
                "`{}` needs {}, but {subnet} has only {available} to give",
                network.name,
                words::count(needed, "address")
            ),
        )
        .note(format!("none is left for {}", words::listed(unserved)))
        .help(help)
}
