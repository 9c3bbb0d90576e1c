//! What `requires`, `cross-depends`, their opposites and legacy priorities say about order.

use super::selects;
use crate::ir::{Cohort, Placement, Precedence, Runs, TaskKind};
use crate::normalize::plugins::catalogue::Catalogue;
use crate::normalize::plugins::format::{CrossEdge, Hook, Policy, Task};
use crate::source::{Span, Text};

pub const DEPLOY_START: &str = "deploy_start";

/// The role that stands for the node on which the declaring task runs.
const SELF: &str = "self";

pub fn position(catalogue: &Catalogue<'_>, id: &str) -> Option<usize> {
    catalogue.tasks.get_index_of(&Text::from(id))
}

pub fn collect(
    catalogue: &Catalogue<'_>,
    cohorts: &[Cohort],
    placements: &[Vec<Placement>],
) -> Vec<Precedence> {
    let mut edges = Edges { catalogue, cohorts, placements, found: Vec::new() };
    for (own, task) in catalogue.tasks.values().enumerate() {
        let earlier = edges.found.len();
        edges.add_requirements(own, task.item);
        for (rules, is_before) in task.item.cross_edges().into_iter().zip([true, false]) {
            rules.iter().for_each(|rule| edges.add_crossing(own, rule, is_before));
        }
        // Their order is that of one release, and the plugin may be written for another.
        if task.is_stock() {
            edges.found[earlier..].iter_mut().for_each(|edge| edge.yields = true);
        }
    }
    edges.add_queue(Hook::Before);
    edges.add_queue(Hook::After);
    edges.found
}

struct Edges<'a> {
    catalogue: &'a Catalogue<'a>,
    cohorts: &'a [Cohort],
    placements: &'a [Vec<Placement>],
    found: Vec<Precedence>,
}

fn precedence(other: Runs, own: usize, is_before: bool, span: Span) -> Precedence {
    let (first, then) = if is_before { (other, Runs::all(own)) } else { (Runs::all(own), other) };
    Precedence { first, then, is_local: false, yields: false, span }
}

impl Edges<'_> {
    fn add_requirements(&mut self, own: usize, task: &Task) {
        for (ids, is_before) in [(&task.requires, true), (&task.required_for, false)] {
            for id in ids.items() {
                let Some((other, _, found)) = self.catalogue.tasks.get_full(&id.0) else {
                    continue;
                };
                // A task and a group order each other only in the older engine.
                let pair = [(task, found.item), (found.item, task)];
                let bridged = pair.into_iter().find(|(one, group)| {
                    one.kind.is_on_nodes() && group.kind.value == TaskKind::Group
                });
                if bridged.is_none_or(|(one, _)| one.follows_groups()) {
                    let edge = precedence(Runs::all(other), own, is_before, id.span);
                    self.found.push(Precedence {
                        is_local: true,
                        yields: bridged.is_some(),
                        ..edge
                    });
                }
            }
        }
    }

    fn add_crossing(&mut self, own: usize, edge: &CrossEdge, is_before: bool) {
        let (rule, roles) = (&edge.rule, edge.rule.roles());
        let is_local = matches!(roles, [only] if only.name().is_some_and(|name| name == SELF));
        let named = self.catalogue.tasks.values().enumerate();
        for (other, task) in named.filter(|(_, it)| rule.name.matches(it.item.name())) {
            let cohorts = match task.item.kind.value {
                TaskKind::Group => continue,
                TaskKind::Stage if edge.is_for_stages || rule.name.name().is_some() => None,
                TaskKind::Stage => continue,
                _ if edge.is_for_stages || (is_local && other == own) => continue,
                _ if is_local => None,
                _ => {
                    let placed = self.placements[other].iter().map(|it| it.cohort);
                    let chosen =
                        placed.filter(|&it| roles.is_empty() || selects(roles, &self.cohorts[it]));
                    Some(match rule.policy {
                        Policy::All => chosen.collect(),
                        // One node of a cohort cannot go ahead of the others.
                        Policy::Any => {
                            let can_lead =
                                |&it: &usize| other != own || self.cohorts[it].nodes.len() <= 1;
                            chosen.filter(can_lead).take(1).collect()
                        }
                    })
                }
            };
            let edge = precedence(Runs { task: other, cohorts }, own, is_before, rule.name.span);
            self.found.push(Precedence { is_local, ..edge });
        }
    }

    /// Legacy tasks run one at a time, between two stages.
    fn add_queue(&mut self, hook: Hook) {
        let (after, before) = hook.between();
        let queue = self.catalogue.legacy_tasks.iter().zip(self.catalogue.tasks.len()..);
        let queue = queue.filter(|((.., task), own)| {
            task.stage.hook == hook && !self.placements[*own].is_empty()
        });
        let mut previous = position(self.catalogue, after);
        let next = before.and_then(|id| position(self.catalogue, id));
        for ((.., task), own) in queue {
            for (other, is_before) in [(previous, true), (next, false)] {
                let edge =
                    other.map(|it| precedence(Runs::all(it), own, is_before, task.stage.span));
                self.found.extend(edge);
            }
            previous = Some(own);
        }
    }
}
