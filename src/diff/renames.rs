//! Lets a renamed node be compared with what it was.

use std::borrow::Cow;

use rustc_hash::FxHashMap;
use serde_json::Value;

use crate::ir::{NodeId, Secret, Site};

/// The name under which each node of the old site is compared, if it is not its own.
#[derive(Default)]
pub struct Renames {
    later: FxHashMap<NodeId, NodeId>,
    earlier: FxHashMap<NodeId, NodeId>,
}

impl Renames {
    pub fn between(old: &Site, new: &Site) -> Renames {
        let mut renames = Renames::default();
        if old.nodes.iter().chain(&new.nodes).all(|node| node.identity.is_none()) {
            return renames;
        }
        let present: FxHashMap<&str, &NodeId> =
            new.nodes.iter().map(|node| (node.identity(), &node.name)).collect();
        for node in &old.nodes {
            if let Some(&name) = present.get(node.identity()).filter(|name| ***name != node.name) {
                renames.later.insert(node.name.clone(), name.clone());
                renames.earlier.insert(name.clone(), node.name.clone());
            }
        }
        // A node that goes, and whose name another takes, has to be told from that one.
        for name in renames.earlier.keys().filter(|name| old.nodes.get(name).is_some()) {
            let label = || NodeId::new(&format!("{name} (former)"));
            renames.later.entry(name.clone()).or_insert_with(label);
        }
        renames
    }

    pub fn earlier(&self, name: &NodeId) -> Option<&NodeId> {
        self.earlier.get(name)
    }

    pub fn follow(&self, name: &mut NodeId) {
        if let Some(later) = self.later.get(name) {
            name.clone_from(later);
        }
    }

    /// The old site with the new one's names.
    pub fn align<'s>(&self, old: &'s Site) -> Cow<'s, Site> {
        if self.later.is_empty() {
            return Cow::Borrowed(old);
        }
        let mut site = Site { nodes: Default::default(), ..old.clone() };
        for mut node in old.nodes.iter().cloned() {
            node.identity = Some(node.identity().into());
            self.follow(&mut node.name);
            site.nodes.insert(node);
        }
        for balancer in &mut site.balancers {
            let backends =
                balancer.listeners.iter_mut().flat_map(|listener| &mut listener.backends);
            let named = backends.map(|backend| &mut backend.node).chain(&mut balancer.nodes);
            named.for_each(|name| self.follow(name));
        }
        site.vips.iter_mut().flat_map(|vip| &mut vip.nodes).for_each(|name| self.follow(name));
        Cow::Owned(site)
    }

    /// A secret's placeholder names its node, and is no change by itself.
    pub fn placeholder<'p>(&self, old: &'p str) -> Cow<'p, str> {
        let renamed = Secret::owner_in(old)
            .and_then(|(start, owner)| Some((start, self.later.get(&NodeId::new(owner))?)));
        renamed.map_or(old.into(), |(start, owner)| format!("{start} of {owner}>").into())
    }

    pub fn align_placeholders(&self, old: &mut Value) {
        match old {
            _ if self.later.is_empty() => {}
            Value::String(text) => *text = self.placeholder(text).into_owned(),
            Value::Array(items) => items.iter_mut().for_each(|item| self.align_placeholders(item)),
            Value::Object(fields) => {
                fields.values_mut().for_each(|field| self.align_placeholders(field));
            }
            _ => {}
        }
    }
}
