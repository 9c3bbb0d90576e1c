//! Gives nodes, VIPs and BMCs their addresses: first those in the model, then locked ones, then
//! the rest.

use std::net::IpAddr;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::history;
use super::places::Places;
use super::pool::{Avoided, Holder, Pool, Pools};
use crate::decode::At;
use crate::diagnostic::{Diagnostic, Diagnostics, codes, words};
use crate::ir::{
    AddressRequest, BmcRequest, Ip, IpRange, Network, NetworkId, Place, Site, VipRequest, Yields,
};
use crate::lock::{LOCK_OVERRIDDEN, Lock, RECONFIGURE};
use crate::rules::POOL_EXHAUSTED;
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

pub struct Requests {
    pub nodes: Vec<AddressRequest>,
    pub vips: Vec<VipRequest>,
    pub bmcs: Vec<BmcRequest>,
}

/// One address that is wanted, by a node, a VIP or a BMC.
struct Need<'a> {
    /// A BMC's is its node.
    owner: &'a Text,
    is_bmc: bool,
    network: &'a NetworkId,
    is_hardware: bool,
    fixed: Option<At<Place>>,
    locked: Option<At<IpAddr>>,
    granted: Option<IpAddr>,
}

pub fn assign(
    site: &mut Site,
    Requests { nodes: requests, vips, bmcs }: Requests,
    pools: &mut Pools,
    avoided: &Avoided<'_>,
    lock: &Lock,
    diagnostics: &mut Diagnostics,
) {
    let mut needs = Vec::with_capacity(requests.len() + vips.len());
    let entries = history::entries(&requests, site, lock);
    needs.extend(requests.iter().zip(entries).map(
        |(AddressRequest { node, address, fixed, .. }, entry)| Need {
            owner: &node.0,
            is_bmc: false,
            network: &address.network,
            is_hardware: fixed.is_some()
                && site.nodes.get(node).is_some_and(|node| node.host.is_none()),
            fixed: *fixed,
            locked: entry.map(|entry| entry.ip),
            granted: None,
        },
    ));
    needs.extend(vips.iter().map(|VipRequest { vip, fixed, .. }| Need {
        owner: &vip.name,
        is_bmc: false,
        network: &vip.network,
        is_hardware: false,
        fixed: *fixed,
        locked: lock.vip(&vip.name),
        granted: None,
    }));
    needs.extend(bmcs.iter().map(|BmcRequest { node, network, fixed }| Need {
        owner: &node.0,
        is_bmc: true,
        network,
        is_hardware: true,
        fixed: *fixed,
        locked: lock.bmc(node),
        granted: None,
    }));
    claim_known(&mut needs, site, pools, diagnostics);
    give_back(&mut needs, pools, avoided, lock);
    allocate(&mut needs, site, pools, avoided, diagnostics);
    needs
        .iter()
        .filter_map(|need| moved(need, pools.get(need.network)?))
        .for_each(|moved| _ = diagnostics.push(moved));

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
        // Most nodes have one, and a list would otherwise start with room for four.
        node.addresses.reserve_exact(usize::from(node.addresses.is_empty()));
        node.addresses.push(address);
    }
    for (VipRequest { mut vip, .. }, ip) in vips.into_iter().zip(&mut granted) {
        if let Some(ip) = ip {
            vip.ip = Ip(ip);
            site.vips.push(vip);
        }
    }
    for (request, ip) in bmcs.into_iter().zip(granted) {
        let bmc = site.nodes.get_mut(&request.node).and_then(|node| node.bmc.as_mut());
        if let Some((bmc, ip)) = bmc.zip(ip) {
            (bmc.address, bmc.network) = (ip.to_string().into(), Some(request.network));
        }
    }
}

impl Need<'_> {
    fn is_open(&self) -> bool {
        self.fixed.is_none() && self.granted.is_none()
    }

    /// As a message names it.
    fn title(&self) -> String {
        format!("{}`{}`", if self.is_bmc { "the BMC of " } else { "" }, self.owner)
    }

    fn holder(&self, span: Span) -> Holder {
        Holder { name: if self.is_bmc { self.title().into() } else { self.owner.clone() }, span }
    }

    fn take(&mut self, ip: IpAddr, span: Span, pool: &mut Pool) {
        pool.make_way(ip, Yields::ToAnyone);
        let is_available = pool.is_free(ip) && pool.claim(ip, self.holder(span)).is_ok();
        self.granted = is_available.then_some(ip);
    }
}

/// The addresses in the model, then those in the lock.
fn claim_known(
    needs: &mut [Need<'_>],
    site: &Site,
    pools: &mut Pools,
    diagnostics: &mut Diagnostics,
) {
    for need in needs.iter_mut() {
        if let Some((fixed, pool)) = need.fixed.zip(pools.get_mut(need.network)) {
            need.granted =
                claim_fixed(need, fixed, &site.networks[need.network], pool, diagnostics);
        }
    }
    for need in needs.iter_mut().filter(|need| need.is_open()) {
        if let Some((locked, pool)) = need.locked.zip(pools.get_mut(need.network))
            && pool.covers(locked.value)
        {
            need.take(locked.value, locked.span, pool);
        }
    }
}

/// A node or VIP that returns gets the address that it gave up, if nothing else has it yet.
fn give_back(needs: &mut [Need<'_>], pools: &mut Pools, avoided: &Avoided<'_>, lock: &Lock) {
    let mut given_up: FxHashMap<&Text, Vec<IpAddr>> = FxHashMap::default();
    for (ip, holder) in lock.freed.iter().rev().filter(|(ip, _)| !avoided.mentioned.contains(ip)) {
        given_up.entry(holder).or_default().push(*ip);
    }
    for need in needs.iter_mut().filter(|need| need.is_open()) {
        if let Some((former, pool)) = given_up.get(need.owner).zip(pools.get_mut(need.network))
            && let Some(&ip) = former.iter().find(|ip| pool.covers(**ip) && pool.is_free(**ip))
        {
            need.take(ip, Span::NONE, pool);
        }
    }
}

fn allocate(
    needs: &mut [Need<'_>],
    site: &Site,
    pools: &mut Pools,
    avoided: &Avoided<'_>,
    diagnostics: &mut Diagnostics,
) {
    let mut unserved: IndexMap<&NetworkId, Vec<&Text>> = IndexMap::new();
    for need in needs.iter_mut().filter(|need| need.is_open()) {
        let Some(pool) = pools.get_mut(need.network) else { continue };
        match pool.next_free(avoided) {
            Some(ip) => need.take(ip, Span::NONE, pool),
            None => unserved.entry(need.network).or_default().push(need.owner),
        }
    }
    for (network, owners) in unserved {
        let (pool, needed) =
            (&pools[network], needs.iter().filter(|need| need.network == network).count());
        let mut diagnostic = exhausted(&site.networks[network], pool, needed, &owners);
        let mut kept: Vec<_> =
            avoided.mentioned.iter().filter(|ip| pool.covers(**ip) && pool.is_free(**ip)).collect();
        kept.sort_unstable();
        diagnostic.notes.extend((!kept.is_empty()).then(|| {
            format!("the model uses {} for something else; a node gets one only if it is written for it", words::listed(&kept))
        }));
        diagnostics.push(diagnostic);
        diagnostics.mark_model_partial();
    }
}

fn moved(need: &Need<'_>, pool: &Pool) -> Option<Diagnostic> {
    let (owner, network) = (need.title(), need.network);
    let (locked, ip) = need.locked.zip(need.granted).filter(|(locked, ip)| locked.value != *ip)?;
    let diagnostic = match need.fixed {
        Some(fixed) => LOCK_OVERRIDDEN
            .at(
                fixed.span,
                format!("{owner} moves from {locked} to {ip}, the address in the model"),
            )
            .also(locked.span, "locked here"),
        None => {
            let reason = if pool.covers(locked.value) {
                "is now taken"
            } else {
                "is not in its pool any more"
            };
            let message =
                format!("{owner} gets a new address on `{network}`, because {locked} {reason}");
            LOCK_OVERRIDDEN.at(locked.span, message).label(format!("it moves to {ip}"))
        }
    };
    Some(diagnostic.help(RECONFIGURE))
}

fn claim_fixed(
    need: &Need<'_>,
    fixed: At<Place>,
    network: &Network,
    pool: &mut Pool,
    diagnostics: &mut Diagnostics,
) -> Option<IpAddr> {
    let subnet = pool.subnet;
    let ip = Places { network: need.network, subnet, declared_at: network.span, diagnostics }
        .host(fixed)?;
    pool.make_way(ip, if need.is_hardware { Yields::ToHardware } else { Yields::ToWritten });
    if let Err(first) = pool.claim(ip, need.holder(fixed.span)) {
        let holder = if first.name.contains('`') {
            first.name.to_string()
        } else {
            format!("`{}`", first.name)
        };
        let diagnostic = DUPLICATE_ADDRESS
            .at(fixed.span, format!("{ip} is assigned twice"))
            .label(format!("assigned to {} here", need.title()))
            .also(first.span, format!("already taken by {holder}"));
        diagnostics.push(diagnostic.help("give one of them a free address"));
    }
    Some(ip)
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
