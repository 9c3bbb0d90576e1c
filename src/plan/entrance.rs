//! Keeps a cloud's floating address with the node that has it.

use crate::ir::{Entrance, Site};
use crate::lock::Lock;

/// Failing that, it stays among the nodes that are running, and in the first stack.
pub fn keep(site: &mut Site, lock: &Lock) {
    let order = |Entrance { node, .. }: &Entrance<'_>| {
        let is_holder = lock.entrance.as_deref() == Some(node.identity())
            || site.cloud.entrance.as_ref() == Some(&node.name);
        (!is_holder, lock.addresses(&node.name).next().is_none(), node.cloud_part)
    };
    let name = |entrance: Entrance<'_>| entrance.node.name.clone();
    let chosen = site.entrances().min_by_key(order).map(name);
    let first = site.entrances().next().map(name);
    site.cloud.entrance = chosen.filter(|chosen| Some(chosen) != first.as_ref());
}
