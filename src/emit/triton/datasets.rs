//! The ZFS datasets that compute nodes and VMs need.

use std::collections::BTreeMap;

use uuid::Uuid;

use super::payload::{Flat, Task, flat};
use super::placed::PlacedSite;
use super::plan::Step;
use super::settings::Server;
use crate::source::Text;

/// By compute node and name, so that a parent comes before its children.
fn datasets<'a>(placed: &PlacedSite<'a>) -> BTreeMap<(Uuid, &'a Text), (Server<'a>, Flat)> {
    let of_servers = placed.settings.servers().map(|server| (server, &server.settings.datasets));
    let of_nodes = placed
        .nodes()
        .filter_map(|node| Some((placed.server(node), &placed.own_settings(node)?.datasets)));
    let mut all = BTreeMap::new();
    for (server, datasets) in of_servers.chain(of_nodes) {
        for (name, properties) in datasets.iter() {
            let entry = all.entry((server.settings.uuid, &name.value.0));
            entry.or_insert((server, Flat::new())).1.extend(flat(properties));
        }
    }
    all
}

/// A dataset is destroyed only on request.
pub fn steps<'a>(old: Option<&PlacedSite<'a>>, new: &PlacedSite<'a>) -> Vec<Step<'a>> {
    let existing = old.map(datasets).unwrap_or_default();
    let mut steps = Vec::new();
    for (key @ (_, name), (server, mut properties)) in datasets(new) {
        match existing.get(&key) {
            Some((_, former)) => properties.retain(|key, value| former.get(key) != Some(value)),
            // A pool has its own dataset from the start.
            None if !name.contains('/') => {}
            None => {
                let task = Task::ZfsCreateDataset { dataset: name.clone() };
                steps.push(Step::new(server, format!("create {name}"), task));
            }
        }
        if !properties.is_empty() {
            let task = Task::ZfsSetProperties { dataset: name.clone(), properties };
            steps.push(Step::new(server, format!("set properties of {name}"), task));
        }
    }
    steps
}
