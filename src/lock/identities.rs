//! Which node is which, after some have been renamed.

use std::collections::BTreeMap;
use std::net::IpAddr;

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

    /// A node is renamed to a name that another has in the lock file. That other node leaves the
    /// site, with its disks. Nothing is lost if it is only the same node, compiled under its new
    /// name before `renamed_from` was written, and never built.
    DISPLACED_NODE: Warning = "displaced-node" => Project("
        networks: {lan: {cidr: 10.0.0.0/24}}
        nodes: {db: {networks: [lan], renamed_from: web}}
        #> rackc.lock
        version: 1
        nodes: {web: {addresses: {lan: 10.0.0.2}}, db: {addresses: {lan: 10.0.0.3}}}
    ");

    /// The project that a variant extends has renamed a node, and `renamed_from` was removed before
    /// the variant was compiled. The variant would build the node anew. Write the key again.
    MISSED_RENAME: Warning = "missed-rename" => Described;
}

/// A node that the model says had other names.
pub struct Rename {
    pub name: Text,
    /// Oldest first, and at least one.
    pub former: Vec<At<Text>>,
}

impl Lock {
    /// Hands what each former name had to the present one. A rename that gives only the node's
    /// first name gains the one that it has had since.
    pub fn follow(&mut self, renames: &mut [Rename], diagnostics: &mut Diagnostics) {
        let mut freed_by: FxHashMap<Text, Vec<usize>> = FxHashMap::default();
        for (position, (_, holder)) in self.freed.iter().enumerate() {
            freed_by.entry(holder.clone()).or_default().push(position);
        }
        let mut heirs: FxHashMap<Text, Text> = self
            .identities
            .iter()
            .map(|(name, identity)| (identity.clone(), name.clone()))
            .collect();
        let (mut displaced, mut unknown, mut matched) =
            (Vec::new(), Vec::new(), FxHashSet::default());
        for Rename { name, former } in renames {
            let is_known = |old: &&At<Text>| {
                self.nodes.contains_key(&old.value)
                    || self.identities.contains_key(&old.value)
                    || freed_by.contains_key(&old.value)
            };
            let is_done = self.identities.contains_key(name);
            if !is_done && former.iter().rfind(is_known).is_none() {
                let since = former
                    .iter()
                    .find_map(|old| Some(At::new(heirs.remove(&old.value)?, old.span)));
                former.extend(since);
            }
            let known = former.iter().rfind(is_known);
            matched
                .extend(former.iter().filter(|_| is_done || known.is_some()).map(|old| old.span));
            match known {
                Some(old) => {
                    displaced.extend(self.hand_over(old, name, diagnostics));
                    for &position in freed_by.get(&old.value).into_iter().flatten() {
                        self.freed[position].1 = name.clone();
                    }
                }
                None if is_done => {}
                None => {
                    unknown.extend(former.last().cloned());
                    self.identities.insert(name.clone(), former[0].value.clone());
                }
            }
        }
        self.freed.splice(..0, displaced);
        // A count may have grown with its rename.
        for old in unknown.iter().filter(|old| !matched.contains(&old.span)) {
            self.report_unknown(old, diagnostics);
        }
    }

    /// Returns the addresses that the lock had under the new name, which are now free.
    fn hand_over(
        &mut self,
        old: &At<Text>,
        name: &Text,
        diagnostics: &mut Diagnostics,
    ) -> Vec<(IpAddr, Text)> {
        let identity = self.identities.remove(&old.value).unwrap_or_else(|| old.value.clone());
        self.identities.insert(name.clone(), identity);
        let other = self.nodes.swap_remove(name);
        if let Some(locked) = self.nodes.swap_remove(&old.value) {
            self.nodes.insert(name.clone(), locked);
            if let Some(other) = &other {
                diagnostics.push_shared(&DISPLACED_NODE, old.span, |code| {
                    code.at(
                        old.span,
                        format!("`{old}` takes the place of `{name}`, which leaves the site"),
                    )
                    .also(other.span, format!("`{name}` is locked here"))
                    .help("if both are to stay, choose another name")
                });
            }
        }
        other.iter().flat_map(|other| other.held()).map(|ip| (ip, name.clone())).collect()
    }

    /// Reports the nodes that the base of this variant knows to be renamed, and this lock does not.
    pub fn check_against(&self, base: &Lock, site: &Site, diagnostics: &mut Diagnostics) {
        let gone = self.nodes.keys().filter(|name| site.nodes.get(name).is_none());
        let gone: FxHashMap<&Text, &Text> =
            gone.map(|name| (self.identities.get(name).unwrap_or(name), name)).collect();
        for (name, identity) in
            base.identities.iter().filter(|(name, _)| !self.nodes.contains_key(*name))
        {
            if let Some((node, old)) = site.nodes.get(name).zip(gone.get(identity)) {
                diagnostics.push_shared(&MISSED_RENAME, (), |code| {
                    code.at(
                        node.span,
                        format!(
                            "this variant still has `{name}` as `{old}`, and would build it anew"
                        ),
                    )
                    .help(format!("give it `renamed_from: {old}`"))
                });
            }
        }
    }

    fn report_unknown(&self, old: &At<Text>, diagnostics: &mut Diagnostics) {
        if self.nodes.is_empty() {
            return;
        }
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
