//! The tags of pools that share an interface with another network.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{NetworkId, Site, Vlan};
use crate::lock::Lock;

/// Switches often keep the lowest ids for themselves.
const FIRST_FREE_VLAN: u16 = 100;

pub struct Vlans<'a> {
    lock: &'a Lock,
    /// The tags that the template gives.
    declared: FxHashMap<NetworkId, Vlan>,
    chosen: FxHashMap<NetworkId, Vlan>,
    used: FxHashSet<u16>,
    locked: FxHashSet<u16>,
}

impl<'a> Vlans<'a> {
    pub fn new(site: &Site, lock: &'a Lock) -> Self {
        let (mut declared, mut used) = (FxHashMap::default(), FxHashSet::default());
        for segment in &site.segments {
            for uplink in segment.uplinks.iter().filter(|uplink| uplink.vlan.is_tagged()) {
                used.insert(uplink.vlan.id());
                // Only with its parent's tag does a guest's traffic reach this device.
                let network = segment.network.clone().filter(|_| uplink.segment.is_some());
                declared.extend(network.map(|network| (network, uplink.vlan)));
            }
        }
        for network in site.networks.iter().filter(|network| network.vlan.is_tagged()) {
            let last = network.last_vlan.unwrap_or_default().max(network.vlan);
            used.extend(network.vlan.id()..=last.id());
            declared.insert(network.name.clone(), network.vlan);
        }
        let locked = site.networks.names().filter_map(|name| lock.vlan(name)).map(Vlan::id);
        Vlans { lock, declared, chosen: FxHashMap::default(), used, locked: locked.collect() }
    }

    /// The pool's own tag. Without one it is untagged where there is room for that, and elsewhere
    /// it has its tag in the lock file, or the lowest that nothing uses or has locked.
    pub fn tag(&mut self, network: &NetworkId, may_be_untagged: bool) -> Vlan {
        match self.declared.get(network) {
            Some(declared) => *declared,
            None if may_be_untagged => Vlan::UNTAGGED,
            None => *self.chosen.entry(network.clone()).or_insert_with(|| {
                let ids = (FIRST_FREE_VLAN..=4094).chain(2..FIRST_FREE_VLAN);
                let unlocked = ids.filter(|id| !self.locked.contains(id));
                let mut ids = self.lock.vlan(network).map(Vlan::id).into_iter().chain(unlocked);
                let id = ids.find(|&id| self.used.insert(id));
                id.and_then(|id| id.try_into().ok()).unwrap_or(Vlan::UNTAGGED)
            }),
        }
    }
}
