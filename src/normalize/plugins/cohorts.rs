//! Which nodes have which defined roles, and who is each role's primary.

use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use smol_str::format_smolstr;

use super::catalogue::{Catalogue, PRIMARY};
use super::rules::ROLE_CONFLICT;
use crate::ir::{Cohort, Duty, Node, Site, Status};
use crate::session::Session;
use crate::source::Text;

/// The name by which tasks select the admin node.
pub const MASTER: &str = "master";

pub struct Assignment<'a> {
    /// Each node that has a defined role, with those roles in its own order.
    pub nodes: Vec<(crate::ir::NodeId, Vec<&'a Text>)>,
    /// For each role, the positions in `nodes` of those that have it.
    holders: FxHashMap<&'a Text, Vec<usize>>,
    pub cohorts: Vec<Cohort>,
}

pub fn is_deployed(node: &Node) -> bool {
    !matches!(node.status, Status::Cancelled | Status::Decommissioned)
}

impl<'a> Assignment<'a> {
    pub fn of(site: &Site, catalogue: &Catalogue<'a>, session: &mut Session<'_>) -> Self {
        let deployed = || site.nodes.iter().filter(|node| is_deployed(node));
        let primaries = choose_primaries(deployed(), catalogue, session);
        let admin = deployed().find(|node| node.duties.contains(&Duty::Admin));
        let admin = admin.or(site.nodes.get(MASTER)).map(|node| &node.name);
        let mut assignment =
            Assignment { nodes: Vec::new(), holders: FxHashMap::default(), cohorts: Vec::new() };
        let mut cohorts: IndexMap<_, Cohort> = IndexMap::new();
        for node in deployed() {
            let roles = node.roles.iter().filter_map(|label| Some(catalogue.role(label)?.0));
            let roles: indexmap::IndexSet<&Text> = roles.collect();
            let master = admin == Some(&node.name);
            if roles.is_empty() && !master {
                continue;
            }
            let leads = |role| primaries.get(role).is_some_and(|it| it.name == node.name);
            let mut held: Vec<_> = roles.iter().map(|role| (*role, leads(*role))).collect();
            held.sort_unstable();
            let entry = cohorts.entry((held, master));
            let cohort = entry.or_insert_with_key(|(held, _)| cohort(held, master, catalogue));
            cohort.nodes.push(node.name.clone());
            if !roles.is_empty() {
                for role in &roles {
                    assignment.holders.entry(role).or_default().push(assignment.nodes.len());
                }
                assignment.nodes.push((node.name.clone(), roles.into_iter().collect()));
            }
        }
        assignment.cohorts.extend(cohorts.into_values());
        if !assignment.cohorts.iter().any(|cohort| cohort.master) {
            assignment.cohorts.push(Cohort { master: true, ..Cohort::default() });
        }
        assignment
    }

    pub fn count(&self, role: &Text) -> usize {
        self.holders.get(role).map_or(0, Vec::len)
    }

    pub fn holders<'s>(
        &'s self,
        role: &Text,
        site: &'s Site,
    ) -> impl Iterator<Item = &'s Node> + use<'s, 'a> {
        let positions = self.holders.get(role).into_iter().flatten();
        positions.map(|&position| &site.nodes[&self.nodes[position].0])
    }
}

/// The cohort of nodes that have these roles, each with whether they are its primary.
pub fn cohort(held: &[(&Text, bool)], master: bool, catalogue: &Catalogue<'_>) -> Cohort {
    let mut cohort = Cohort { master, ..Cohort::default() };
    for &(role, is_primary) in held {
        let label = |name: &Text| {
            if is_primary { format_smolstr!("{PRIMARY}{name}") } else { name.clone() }
        };
        cohort.roles.push(label(role));
        let tags = catalogue.roles.get(role).map_or(&[][..], |it| it.item.tags.items());
        cohort.tags.extend(tags.iter().filter(|tag| *tag != role).map(label));
    }
    cohort
}

/// The node that is named as primary, or else the first that is in service, or else the first.
fn choose_primaries<'a, 'n>(
    nodes: impl Iterator<Item = &'n Node>,
    catalogue: &Catalogue<'a>,
    session: &mut Session<'_>,
) -> FxHashMap<&'a Text, &'n Node> {
    let mut best: FxHashMap<&Text, ((bool, bool), &Node)> = FxHashMap::default();
    for node in nodes {
        let roles = node.roles.iter().filter_map(|label| catalogue.role(label));
        for (role, is_named) in roles.filter(|(role, _)| catalogue.roles[role].item.has_primary) {
            let claim = (is_named, node.status == Status::Allocated);
            let (other_claim, other) = *best.entry(role).or_insert((claim, node));
            if is_named && other_claim.0 && other.name != node.name {
                session.diagnostics.push_shared(&ROLE_CONFLICT, role, |code| {
                    code.at(node.span, format!("`{}` is a second `{PRIMARY}{role}`", node.name))
                        .also(other.span, format!("`{}` is the first", other.name))
                        .help(format!("give all but one of them the role `{role}`"))
                });
            } else if claim > other_claim {
                best.insert(role, (claim, node));
            }
        }
    }
    best.into_iter().map(|(role, (_, node))| (role, node)).collect()
}
