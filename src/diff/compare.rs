//! Finds the changes between two sites.

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde::Serialize;
use serde_json::Value;

use super::{Action, Change, Detail, Difference, Kind, Pair, pairs, tree};
use crate::ir::{Secret, Setting, Site, Status, transitions};
use crate::source::{Span, Text};

/// A named part of a site.
trait Subject: Serialize + Sync {
    const KIND: Kind;

    fn name(&self) -> &str;

    fn span(&self) -> Span;

    /// Its secret, with the path to it. JSON holds only a placeholder.
    fn secret(&self) -> Option<(&'static [&'static str], &Secret)> {
        None
    }
}

macro_rules! subjects {
    ($($name:ident $({ $($more:item)+ })?),+) => {$(
        impl Subject for crate::ir::$name {
            const KIND: Kind = Kind::$name;

            fn name(&self) -> &str {
                &self.name
            }

            fn span(&self) -> Span {
                self.span
            }

            $($($more)+)?
        }
    )+};
}

subjects! {
    Network, Segment, Image, Vip, Balancer,
    Host {
        fn secret(&self) -> Option<(&'static [&'static str], &Secret)> {
            Some((&["vnc_password"], self.vnc_password.as_ref()?))
        }
    },
    Node {
        fn secret(&self) -> Option<(&'static [&'static str], &Secret)> {
            Some((&["seed", "user_data"], self.seed.as_ref()?.user_data.as_ref()?))
        }
    }
}

/// What differs, in an order that depends on neither model's.
pub fn compare(old: &Site, new: &Site) -> Vec<Change> {
    let context = Context::new(old, new);
    let mut changes = Vec::new();
    let mut own = tree::differences(&own_settings(old), &own_settings(new));
    own.extend(changed_secret_settings(old, new));
    changes.extend(context.changed(Kind::Site, &new.name, new.span, own));
    changes.extend(context.each(&old.hosts, &new.hosts));
    changes.extend(context.each(&old.networks, &new.networks));
    changes.extend(context.each(&old.segments, &new.segments));
    changes.extend(context.each(&old.images, &new.images));
    changes.extend(context.each(&old.nodes, &new.nodes));
    changes.extend(context.each(&old.vips, &new.vips));
    changes.extend(context.each(&old.balancers, &new.balancers));
    changes.sort_by(|one, other| (one.kind, &one.name).cmp(&(other.kind, &other.name)));
    changes
}

fn json(value: &impl Serialize) -> Value {
    serde_json::to_value(value).unwrap_or_default()
}

/// The site without the things that are compared one by one.
fn own_settings(site: &Site) -> Value {
    let Site { hosts, networks, segments, images, nodes, vips, balancers, .. } = Site::default();
    json(&Site { hosts, networks, segments, images, nodes, vips, balancers, ..site.clone() })
}

/// The two sites, for grades that depend on more than the changed value.
pub struct Context<'a> {
    pub old: &'a Site,
    new: &'a Site,
    /// The images under disks of the nodes that stay.
    pub images_in_use: FxHashSet<&'a str>,
}

impl<'a> Context<'a> {
    fn new(old: &'a Site, new: &'a Site) -> Self {
        let staying = new.nodes.iter().filter(|node| old.nodes.get(&node.name).is_some());
        let disks = staying.flat_map(|node| &node.disks);
        Context { old, new, images_in_use: disks.filter_map(|it| it.backing.as_deref()).collect() }
    }

    fn each<T: Subject + 'a>(
        &self,
        old: impl IntoIterator<Item = &'a T>,
        new: impl IntoIterator<Item = &'a T>,
    ) -> Vec<Change> {
        let paired = pairs(old, new, T::name);
        paired.into_par_iter().filter_map(|pair| self.one(pair)).collect()
    }

    fn one<T: Subject>(&self, pair: Pair<&T>) -> Option<Change> {
        let (name, span) = (pair.latest().name(), pair.latest().span());
        let action = match pair {
            Pair::Added(_) => Action::Add,
            Pair::Removed(_) => Action::Remove,
            Pair::Kept(old, new) => {
                let mut differences = tree::differences(&json(old), &json(new));
                if let Some(((path, old), (_, new))) = old.secret().zip(new.secret()) {
                    differences.extend(changed_secret(path, old, new));
                }
                return self.changed(T::KIND, name, span, differences);
            }
        };
        let (impact, reason) = self.grade_whole(T::KIND, name, action);
        let outline = |side: Option<&T>| tree::outline(side.map(json));
        let parts = tree::differences(&outline(pair.before()), &outline(pair.after()));
        let details =
            parts.into_iter().map(|difference| Detail { difference, action, impact, reason });
        let (kind, name, details) = (T::KIND, name.into(), details.collect());
        Some(Change { kind, name, action, impact, reason, details, forbidden: None, span })
    }

    fn changed(
        &self,
        kind: Kind,
        name: &str,
        span: Span,
        differences: Vec<Difference>,
    ) -> Option<Change> {
        let graded = differences.into_iter().map(|difference| {
            let (impact, reason) = self.grade(kind, name, &difference);
            Detail { action: difference.action(), difference, impact, reason }
        });
        let details: Vec<Detail> = graded.collect();
        let &Detail { impact, reason, .. } = details.iter().rev().max_by_key(|it| it.impact)?;
        let statuses = self.statuses(name).filter(|_| kind == Kind::Node);
        let forbidden = statuses.and_then(|(from, to)| transitions::objection(from, to));
        let (name, action) = (name.into(), Action::Change);
        Some(Change { kind, name, action, impact, reason, details, forbidden, span })
    }

    fn statuses(&self, node: &str) -> Option<(Status, Status)> {
        Some((self.old.nodes.get(node)?.status, self.new.nodes.get(node)?.status))
    }
}

/// An IR file does not hold a secret's text, so against one a change cannot be seen.
fn changed_secret(path: &[&str], old: &Secret, new: &Secret) -> Option<Difference> {
    (old.reveal()? != new.reveal()?).then(|| Difference {
        path: path.iter().map(Text::new).collect(),
        old: json(old),
        new: json(new),
    })
}

fn changed_secret_settings<'a>(old: &'a Site, new: &'a Site) -> impl Iterator<Item = Difference> {
    let groups = new.deployment.iter().flat_map(|deployment| &deployment.settings);
    groups.flat_map(move |(group, settings)| {
        settings.iter().filter_map(move |(name, after)| {
            match (old.deployment.as_ref()?.settings.get(group)?.get(name)?, after) {
                (Setting::Secret(before), Setting::Secret(after)) => {
                    changed_secret(&["deployment", "settings", group, name], before, after)
                }
                _ => None,
            }
        })
    })
}
