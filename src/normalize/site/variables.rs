//! A node's variables and groups, and those of the site.

use std::sync::Arc;

use indexmap::IndexSet;

use crate::ir::{Node, Variables};
use crate::project::site::NodeSpec;

pub fn of(spec: &NodeSpec) -> Variables {
    spec.vars.iter().map(|(name, value)| (name.0.clone(), value.0.clone())).collect()
}

pub fn apply(spec: &NodeSpec, node: &mut Node) {
    if !spec.vars.is_empty() {
        Arc::make_mut(&mut node.variables).extend(of(spec));
    }
    if !spec.groups.is_empty() {
        let added = spec.groups.iter().map(|group| &group.0);
        let unique: IndexSet<_> = node.groups.iter().chain(added).cloned().collect();
        node.groups = unique.into_iter().collect();
    }
}
