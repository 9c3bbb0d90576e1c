//! Divides the emulated nodes among the stacks of a cloud. A node that moved would be made anew.

use rustc_hash::FxHashMap;

use crate::ir::Site;
use crate::lock::Lock;

/// Locked nodes stay while their part has room. The others fill the lowest parts that have any.
pub fn assign(site: &mut Site, most_nodes: u32, lock: &Lock) {
    let mut sizes: FxHashMap<u32, u32> = FxHashMap::default();
    let mut admits = |part: &u32| {
        let size = sizes.entry(*part).or_default();
        let has_room = *size < most_nodes;
        *size += u32::from(has_room);
        has_room
    };
    let mut nodes: Vec<_> = site.nodes.iter_mut().filter(|node| node.host.is_some()).collect();
    for node in &mut nodes {
        node.cloud_part = lock.part(&node.name).or(node.cloud_part).filter(&mut admits);
    }
    // A node that the lock knows from before the division is already running in the first stack.
    nodes.sort_by_key(|node| lock.addresses(&node.name).next().is_none());
    let mut lowest = 1;
    for node in nodes.into_iter().filter(|node| node.cloud_part.is_none()) {
        while !admits(&lowest) {
            lowest += 1;
        }
        node.cloud_part = Some(lowest);
    }
}
