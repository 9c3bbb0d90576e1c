//! Servers and volumes that an update would hand from one node to another.

use rustc_hash::FxHashMap;

use super::{joined, volumes};
use crate::diff::Loss;
use crate::emit::Settings;
use crate::ir::names::slug;
use crate::ir::{Node, Site};
use crate::source::Text;

/// Different names can make the same resource key, which goes to the first node that wants it.
fn owners(site: &Site) -> FxHashMap<Text, &Node> {
    let mut owners = FxHashMap::default();
    for node in site.nodes.iter().filter(|node| node.is_cloud_server()) {
        let stem = slug(node.identity());
        let volumes = volumes::disks(node).map(|(_, name, _)| volumes::key(&stem, &name));
        for key in volumes.chain([joined(&[&stem, "server"])]) {
            owners.entry(key).or_insert(node);
        }
    }
    owners
}

pub fn between([(old, _), (new, _)]: [(&Site, &Settings); 2]) -> Vec<Loss> {
    let now = owners(new);
    let mut moved: Vec<_> = owners(old).into_iter().collect();
    moved.sort_by(|one, other| one.0.cmp(&other.0));
    let losses = moved.into_iter().filter_map(|(key, before)| {
        let after = now.get(&key).filter(|after| after.identity() != before.identity())?;
        let reason = format!("Heat gives its `{key}` to `{}`", after.name).into();
        Some(Loss { target: "heat", node: before.name.clone(), reason })
    });
    losses.collect()
}
