//! The `<group>_<node>` reservations, which give a node a fixed address.

use std::collections::hash_map::Entry;

use rustc_hash::{FxHashMap, FxHashSet};

use super::pools::{BRIDGE, GATEWAY, offset};
use crate::decode::At;
use crate::diagnostic::{MISSING_KEY, NO_EFFECT, cause, codes};
use crate::ir::{AddressRequest, NetworkId, NetworkRequest, NodeId, Place};
use crate::session::Session;
use crate::source::Text;

codes! {
    /// An address pool reserves one address for two nodes, or for a node and the host's bridge.
    /// fuel-devops gave it to both, so at most one could be reached. rackc leaves it with the
    /// bridge or the first node, and gives the other a free address.
    DUPLICATE_RESERVATION: Warning = "duplicate-reservation" => Devops("
        env_name: lab
        address_pools: {admin: {net: 10.0.0.0/24, params: {ip_reserved: {rack_web: 1}}}}
        groups:
          - name: rack
            driver: {name: devops.driver.libvirt}
            l2_network_devices: {admin: {address_pool: admin}}
            nodes:
              - name: web
                role: web
                params: {interfaces: [{label: eth0, l2_network_device: admin}]}
    ");
}

struct Pin {
    place: At<Place>,
    /// The same number for an index and for the address that it stands for.
    offset: i128,
}

#[derive(Default)]
pub struct Pins {
    unused: FxHashMap<(NetworkId, NodeId), Pin>,
    /// Reservations that have no value, each with the node that it names.
    blank: Vec<(NetworkId, Option<NodeId>, At<Text>)>,
}

impl Pins {
    pub fn add(&mut self, pool: &NetworkRequest, node: &str, place: At<Place>) {
        let pin = Pin { place, offset: offset(pool, place.value) };
        self.unused.insert((pool.network.clone(), NodeId::new(node)), pin);
    }

    pub fn add_blank(&mut self, pool: &NetworkId, node: Option<&str>, key: At<Text>) {
        self.blank.push((pool.clone(), node.map(NodeId::new), key));
    }

    /// A reservation without a value is an error only if fuel-devops would have used it.
    fn report_blank(
        &self,
        pools: &[NetworkRequest],
        requests: &[AddressRequest],
        session: &mut Session<'_>,
    ) {
        if self.blank.is_empty() {
            return;
        }
        let cabled = requests.iter().filter(|request| request.address.port.is_some());
        let cabled: FxHashSet<_> = cabled.map(|it| (&it.address.network, &it.node)).collect();
        for (network, node, key) in &self.blank {
            let is_used = match (key.as_str(), node) {
                (GATEWAY, _) => true,
                (BRIDGE, _) => pools.iter().any(|it| it.network == *network && it.router.is_some()),
                (_, node) => node.as_ref().is_some_and(|node| cabled.contains(&(network, node))),
            };
            let code = if is_used { &MISSING_KEY } else { cause!(NO_EFFECT, "empty-reservation") };
            let diagnostic = code.at(key.span, format!("the reservation `{key}` has no address"));
            session.report(diagnostic.help("give it an address, or remove it"));
        }
    }

    /// Fixes each node's first address in a pool that pins it.
    pub fn apply(
        mut self,
        pools: &[NetworkRequest],
        requests: &mut [AddressRequest],
        session: &mut Session<'_>,
    ) {
        self.report_blank(pools, requests, session);
        if self.unused.is_empty() {
            return;
        }
        // Who has each place. Without a node, it is the host's bridge.
        let mut holders = FxHashMap::default();
        for (pool, bridge) in pools.iter().filter_map(|pool| Some((pool, pool.router?))) {
            let place = (pool.network.clone(), offset(pool, bridge.value));
            holders.insert(place, (None, bridge.span));
        }
        for AddressRequest { node, address, fixed, .. } in requests {
            let network = &address.network;
            let Some(pin) = self.unused.remove(&(network.clone(), node.clone())) else { continue };
            match holders.entry((network.clone(), pin.offset)) {
                Entry::Vacant(free) => {
                    free.insert((Some(node.clone()), pin.place.span));
                    *fixed = Some(pin.place);
                }
                Entry::Occupied(taken) => {
                    let (first, span) = taken.get();
                    let first = first.as_ref().map_or("the bridge".into(), |it| format!("`{it}`"));
                    let message =
                        format!("`{node}` and {first} both have {} of `{network}`", pin.place);
                    let diagnostic = DUPLICATE_RESERVATION
                        .at(pin.place.span, message)
                        .label(format!("`{node}` gets a free address in its place"))
                        .also(*span, format!("{first} keeps it"))
                        .help("reserve another address for one of them");
                    session.report(diagnostic);
                }
            }
        }
    }
}
