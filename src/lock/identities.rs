//! Which node is which, after some have been renamed.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Lock;
use crate::decode::At;
use crate::diagnostic::{Diagnostics, codes, words};
use crate::ir::Site;
use crate::source::Text;

codes! {
    /// `renamed_from` names a node that the lock file does not know. If the name is misspelt, the
    /// node is built anew, and the one that it was meant to be is removed with its disks. A node
    /// without any address is in no lock file, and draws this once.
    UNKNOWN_FORMER_NAME: Warning = "unknown-former-name" => Project("
        networks: {lan: {cidr: 10.0.0.0/24}}
        nodes: {www: {networks: [lan], renamed_from: wbe}}
        #> rackc.lock
        version: 1
        nodes: {web: {addresses: {lan: 10.0.0.2}}}
    ");
}

/// A node that the model says had other names.
pub struct Rename {
    pub name: Text,
    /// Oldest first, and at least one.
    pub former: Vec<At<Text>>,
}

impl Lock {
    /// Hands what each former name had to the present one.
    pub fn follow(&mut self, renames: &[Rename], diagnostics: &mut Diagnostics) {
        let mut freed_by: FxHashMap<Text, Vec<usize>> = FxHashMap::default();
        for (position, (_, holder)) in self.freed.iter().enumerate() {
            freed_by.entry(holder.clone()).or_default().push(position);
        }
        let mut displaced = Vec::new();
        for Rename { name, former } in renames {
            let is_known = |old: &&At<Text>| {
                self.nodes.contains_key(&old.value)
                    || self.identities.contains_key(&old.value)
                    || freed_by.contains_key(&old.value)
            };
            let Some(At { value: old, .. }) = former.iter().rfind(is_known) else {
                if !self.identities.contains_key(name) {
                    self.report_unknown(former, diagnostics);
                    self.identities.insert(name.clone(), former[0].value.clone());
                }
                continue;
            };
            let identity = self.identities.remove(old).unwrap_or_else(|| old.clone());
            self.identities.insert(name.clone(), identity);
            // A compile before `renamed_from` was written has given the new name addresses of its own.
            let fresh = self.nodes.swap_remove(name);
            let held = fresh.iter().flat_map(|fresh| fresh.held());
            displaced.extend(held.map(|ip| (ip, name.clone())));
            if let Some(locked) = self.nodes.swap_remove(old) {
                self.nodes.insert(name.clone(), locked);
            }
            for &position in freed_by.get(old).into_iter().flatten() {
                self.freed[position].1 = name.clone();
            }
        }
        self.freed.splice(..0, displaced);
    }

    fn report_unknown(&self, former: &[At<Text>], diagnostics: &mut Diagnostics) {
        let Some(old) = former.last().filter(|_| !self.nodes.is_empty()) else { return };
        diagnostics.push_shared(&UNKNOWN_FORMER_NAME, old.span, |code| {
            let meant = words::did_you_mean(old, self.nodes.keys().map(Text::as_str));
            code.at(old.span, format!("the lock file knows no node `{old}`")).help(
                meant.unwrap_or("write the name that the node had at the last compile".into()),
            )
        });
    }

    /// Gives each renamed node the identity that it was built with. A new node that takes a name
    /// which another has kept as its identity gets a numbered one.
    pub fn identify(&self, site: &mut Site) {
        let mut kept: FxHashSet<Text> = self.identities.values().cloned().collect();
        let names: FxHashSet<Text> = match kept.is_empty() {
            true => return,
            false => site.nodes.names().map(Text::new).collect(),
        };
        for node in site.nodes.iter_mut().filter(|node| node.identity.is_none()) {
            node.identity = self.identities.get(&node.name.0).cloned();
            if node.identity.is_none() && kept.contains(&node.name.0) {
                let mut numbered =
                    (2..).map(|number| Text::from(format!("{}_{number}", node.name)));
                node.identity = numbered.find(|free| !kept.contains(free) && !names.contains(free));
                kept.extend(node.identity.clone());
            }
        }
    }

    /// A node that has left the site keeps its entry, so that it is the same node if it returns.
    pub(super) fn identities_after<'a>(&'a self, site: &'a Site) -> BTreeMap<&'a Text, &'a Text> {
        let present =
            site.nodes.iter().filter_map(|node| Some((&node.name.0, node.identity.as_ref()?)));
        self.identities.iter().chain(present).collect()
    }
}
