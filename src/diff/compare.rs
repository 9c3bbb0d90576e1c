//! Finds the changes between two sites.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;
use serde_json::Value;

use super::grade::Grade;
use super::renames::Renames;
use super::{Action, Change, Detail, Difference, Impact, Kind, Loss, Pair, pairs, tree};
use crate::ir::{NodeId, Site, Status, transitions};
use crate::source::{Span, Text};

/// A named part of a site.
trait Subject: Serialize + Sync {
    const KIND: Kind;

    fn name(&self) -> &str;

    fn span(&self) -> Span;

    /// What differs, but not as one value from another: its name, or the order of its parts.
    fn further_differences(&self, _new: &Self, _renames: &Renames) -> Vec<Difference> {
        Vec::new()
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
    Host, Network, Segment, Image, Vip, Balancer,
    Node {
        fn further_differences(&self, new: &Self, renames: &Renames) -> Vec<Difference> {
            let disks = [self, new].map(|node| node.disks.iter().map(|disk| &disk.name).collect());
            let ports = [self, new].map(|node| node.ports.iter().map(|port| &port.name).collect());
            let system = [self, new].map(|node| node.system_disk().map(|disk| &disk.name));
            let has_new_system_disk = matches!(system, [Some(old), Some(new)] if old != new);
            let name = renames.earlier(&new.name).and_then(|old| text("name", old, &new.name));
            let identity = text("identity", self.identity(), new.identity());
            [name, identity, order("disks", disks, has_new_system_disk), order("ports", ports, false)].into_iter().flatten().collect()
        }
    }
}

fn text(key: &str, old: &str, new: &str) -> Option<Difference> {
    (old != new).then(|| Difference { path: vec![key.into()], old: old.into(), new: new.into() })
}

fn order(list: &str, [old, new]: [Vec<&Text>; 2], is_telling: bool) -> Option<Difference> {
    let (kept_before, kept_after) = (
        old.iter().filter(|name| new.contains(name)),
        new.iter().filter(|name| old.contains(name)),
    );
    (is_telling || kept_before.ne(kept_after)).then(|| Difference {
        path: vec![list.into()],
        old: json(&old),
        new: json(&new),
    })
}

/// What differs, in an order that depends on neither model's.
pub fn compare(old: &Site, new: &Site, mut losses: Vec<Loss>) -> Vec<Change> {
    let renames = Renames::between(old, new);
    let old = &*renames.align(old);
    losses.iter_mut().for_each(|loss| renames.follow(&mut loss.node));
    let context = Context::new(old, new, &renames);
    let mut changes = Vec::new();
    let own = tree::differences(&own_settings(old), &own_settings(new), &context.changed_secrets);
    changes.extend(context.changed(Kind::Site, &new.name, new.span, own));
    changes.extend(context.each(&old.hosts, &new.hosts));
    changes.extend(context.each(&old.networks, &new.networks));
    changes.extend(context.each(&old.segments, &new.segments));
    changes.extend(context.each(&old.images, &new.images));
    changes.extend(context.each(&old.nodes, &new.nodes));
    changes.extend(context.each(&old.vips, &new.vips));
    changes.extend(context.each(&old.balancers, &new.balancers));
    add_losses(&mut changes, losses, new);
    super::obstacles::mark(&mut changes, old, new);
    changes.sort_by(|one, other| (one.kind, &one.name).cmp(&(other.kind, &other.name)));
    changes
}

/// A node that is known to lose data already needs no second reason.
fn add_losses(changes: &mut Vec<Change>, losses: Vec<Loss>, new: &Site) {
    let of_nodes = changes.iter().enumerate().filter(|(_, change)| change.kind == Kind::Node);
    let mut positions: FxHashMap<Text, usize> =
        of_nodes.map(|(position, change)| (change.name.clone(), position)).collect();
    for Loss { target, node, reason } in losses {
        let position = *positions.entry(node.0.clone()).or_insert_with(|| {
            let span = new.nodes.get(&node).map_or(new.span, |node| node.span);
            changes.push(Change::new(Kind::Node, &node, Action::Change, span));
            changes.len() - 1
        });
        let change = &mut changes[position];
        if change.impact < Impact::Destructive {
            let difference = Difference {
                path: vec!["settings".into(), target.into()],
                old: Value::Null,
                new: Value::Null,
            };
            let (impact, reason) = (Impact::Destructive, Some(reason));
            change.add(Detail {
                difference,
                action: Action::Change,
                impact,
                reason,
                misses_guests: false,
                approved: false,
            });
        }
    }
}

impl Change {
    fn new(kind: Kind, name: &str, action: Action, span: Span) -> Change {
        let (name, impact, details) = (name.into(), Impact::Live, Vec::new());
        Change {
            kind,
            name,
            renamed_from: None,
            action,
            impact,
            reason: None,
            misses_guests: false,
            approved: false,
            details,
            forbidden: None,
            obstacle: None,
            span,
        }
    }

    fn add(&mut self, detail: Detail) {
        if detail.impact > self.impact {
            (self.impact, self.reason) = (detail.impact, detail.reason.clone());
        }
        self.misses_guests |= detail.misses_guests;
        self.details.push(detail);
    }
}

impl Detail {
    fn new(
        difference: Difference,
        action: Action,
        Grade { impact, reason, misses_guests }: Grade,
    ) -> Detail {
        Detail {
            difference,
            action,
            impact,
            reason: reason.map(Text::new_static),
            misses_guests,
            approved: false,
        }
    }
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
    pub new: &'a Site,
    renames: &'a Renames,
    /// The placeholders of the secrets whose text differs. An IR file does not hold the text.
    changed_secrets: FxHashSet<&'a str>,
    /// The images under disks of the nodes that stay.
    pub images_in_use: FxHashSet<&'a str>,
}

impl<'a> Context<'a> {
    fn new(old: &'a Site, new: &'a Site, renames: &'a Renames) -> Self {
        let staying = new.nodes.iter().filter(|node| old.nodes.get(&node.name).is_some());
        let disks = staying.flat_map(|node| &node.disks);
        let texts = |site: &'a Site| {
            site.secrets().filter_map(|secret| Some((secret.placeholder(), secret.reveal()?)))
        };
        let before: FxHashMap<_, _> = texts(old)
            .map(|(placeholder, text)| (renames.placeholder(placeholder), text))
            .collect();
        let changed = texts(new)
            .filter(|(placeholder, text)| before.get(*placeholder).is_some_and(|old| old != text));
        Context {
            old,
            new,
            renames,
            changed_secrets: changed.map(|(placeholder, _)| placeholder).collect(),
            images_in_use: disks.filter_map(|disk| disk.backing.as_deref()).collect(),
        }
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
                let (mut before, mut after) = (json(old), json(new));
                self.renames.align_placeholders(&mut before);
                // An identity that is left out is the name, so the two are compared as a whole.
                (before["identity"], after["identity"]) = (Value::Null, Value::Null);
                let mut differences = tree::differences(&before, &after, &self.changed_secrets);
                differences.extend(old.further_differences(new, self.renames));
                differences.sort_by_key(|difference| difference.path != ["name"]);
                return self.changed(T::KIND, name, span, differences);
            }
        };
        let grade = self.grade_whole(T::KIND, name, action);
        let outline = |side: Option<&T>| tree::outline(side.map(json));
        let parts = tree::differences(
            &outline(pair.before()),
            &outline(pair.after()),
            &FxHashSet::default(),
        );
        Some(Change {
            impact: grade.impact,
            reason: grade.reason.map(Text::new_static),
            details: parts.into_iter().map(|part| Detail::new(part, action, grade)).collect(),
            ..Change::new(T::KIND, name, action, span)
        })
    }

    fn changed(
        &self,
        kind: Kind,
        name: &str,
        span: Span,
        differences: Vec<Difference>,
    ) -> Option<Change> {
        let mut change = Change::new(kind, name, Action::Change, span);
        for difference in differences {
            let (action, grade) = (difference.action(), self.grade(kind, name, &difference));
            change.add(Detail::new(difference, action, grade));
        }
        let earlier = self.renames.earlier(&NodeId::new(name)).filter(|_| kind == Kind::Node);
        change.renamed_from = earlier.map(|earlier| earlier.0.clone());
        let statuses = self.statuses(name).filter(|_| kind == Kind::Node);
        change.forbidden = statuses.and_then(|(from, to)| transitions::objection(from, to));
        Some(change).filter(|change| !change.details.is_empty())
    }

    fn statuses(&self, node: &str) -> Option<(Status, Status)> {
        Some((self.old.nodes.get(node)?.status, self.new.nodes.get(node)?.status))
    }
}
