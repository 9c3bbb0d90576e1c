//! Keeps the addresses that only `network_config` asks for from exhausting a pool.
//!
//! fuel-devops gave out none of them, so a template that it built may have no room for them.

use rustc_hash::{FxHashMap, FxHashSet};

use super::pools::{dhcp_range, offset};
use crate::diagnostic::{NO_EFFECT, cause};
use crate::ir::{AddressRequest, Draft, NetworkRequest, Place};
use crate::session::Session;

/// The link stays, without an address. Requests with a port are left for the planner to refuse.
pub fn drop_excess(draft: &mut Draft, session: &mut Session<'_>) {
    let mut room: FxHashMap<_, _> =
        draft.networks.iter().map(|pool| (&pool.network, capacity(pool))).collect();
    draft.addresses.retain(|AddressRequest { node, address, fixed, .. }| {
        let network = &address.network;
        let Some(left) = room.get_mut(network).filter(|_| fixed.is_none()) else { return true };
        *left -= 1;
        let is_kept = *left >= 0 || address.port.is_some();
        if !is_kept {
            session.diagnostics.push_shared(
                cause!(NO_EFFECT, "link-without-address"),
                ("no room", network),
                |code| {
                    code.at(address.span, format!("`{network}` has no address left for `{node}`"))
                    .label("the link is made without one")
                    .help("widen the pool or its `dhcp` range, or reserve an address for the node")
                },
            );
        }
        is_kept
    });
}

/// How many addresses the pool can hand out by itself.
fn capacity(pool: &NetworkRequest) -> i128 {
    let [first, last] = dhcp_range(pool).map(|end| offset(pool, end.value));
    let hosts = first.max(1)..=last.min(offset(pool, Place::Index(-2)));
    let kept = pool.withheld.iter().chain(&pool.router).map(|place| offset(pool, place.value));
    let kept: FxHashSet<i128> = kept.filter(|offset| hosts.contains(offset)).collect();
    hosts.end() - hosts.start() + 1 - kept.len() as i128
}
