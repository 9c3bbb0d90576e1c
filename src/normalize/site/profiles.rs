//! Profiles, and the order in which a node's layers apply.

use petgraph::graph::DiGraph;
use rustc_hash::FxHashMap;

use crate::decode::At;
use crate::diagnostic::{NO_EFFECT, cause, codes, words};
use crate::project::Project;
use crate::project::layers::Layer;
use crate::project::site::{NodeSpec, UserName, UserSpec};
use crate::session::Session;
use crate::source::Text;

codes! {
    /// Profiles start from each other in a circle, so none of them has a beginning.
    PROFILE_CYCLE: Error = "profile-cycle" => Project("
        profiles:
          small: {profile: base}
          base: {profile: small}
        nodes: {web: {profile: small}}
    ");
}

/// The account that the project's top-level `ssh_keys` open.
pub const DEFAULT_USER: &str = "rackc";

pub struct Profiles<'p> {
    base: NodeSpec,
    specs: FxHashMap<&'p str, &'p NodeSpec>,
}

impl<'p> Profiles<'p> {
    pub fn new(project: &'p Project, session: &mut Session<'_>) -> Self {
        check(project, session);
        let mut base = project.defaults.clone();
        // These are the site's, so that they are stored once.
        base.vars.0.clear();
        if !project.ssh_keys.is_empty() && base.users.find(DEFAULT_USER).is_none() {
            let user =
                UserSpec { span: project.span, ssh_keys: project.ssh_keys.clone(), sudo: true };
            base.users.0.insert(0, (At::new(UserName(DEFAULT_USER.into()), project.span), user));
        }
        Profiles {
            base,
            specs: project.profiles.iter().map(|(name, spec)| (&**name, spec)).collect(),
        }
    }

    /// `defaults`, then every profile after those that it starts from, then the node's own layers.
    pub fn merge(&self, own: &[&NodeSpec]) -> NodeSpec {
        self.merge_onto(self.base.clone(), own)
    }

    fn is_default_interface(&self, name: &At<Text>) -> bool {
        self.base.interfaces.iter().any(|(default, _)| default.span == name.span)
    }

    pub fn merge_onto(&self, mut merged: NodeSpec, own: &[&NodeSpec]) -> NodeSpec {
        let parents = |spec: &NodeSpec| -> Vec<&'p NodeSpec> {
            spec.profile
                .iter()
                .flat_map(|names| names.iter())
                .filter_map(|name| self.specs.get(&**name).copied())
                .collect()
        };
        let roots = std::iter::once(&merged).chain(own.iter().copied()).flat_map(parents);
        let mut waiting: Vec<(&NodeSpec, bool)> = roots.map(|spec| (spec, false)).collect();
        waiting.reverse();
        let mut seen = rustc_hash::FxHashSet::default();
        while let Some((spec, is_ready)) = waiting.pop() {
            if is_ready {
                spec.lay_over(&mut merged);
            } else if seen.insert(std::ptr::from_ref(spec)) {
                waiting.push((spec, true));
                waiting.extend(parents(spec).into_iter().rev().map(|parent| (parent, false)));
            }
        }
        merged.count = None;
        own.iter().for_each(|layer| layer.lay_over(&mut merged));
        merged.profile = None;
        // Interfaces add up, so a switch with networks of its own would get every server's bond.
        let first_network = |spec: &NodeSpec| Some(spec.networks.as_ref()?.first()?.span);
        if merged.appliance == Some(true) && first_network(&merged) != first_network(&self.base) {
            merged.interfaces.0.retain(|(name, _)| !self.is_default_interface(name));
        }
        merged
    }
}

fn check(project: &Project, session: &mut Session<'_>) {
    let profiles = &project.profiles;
    for count in profiles
        .iter()
        .map(|(_, spec)| spec)
        .chain([&project.defaults])
        .filter_map(|spec| spec.count)
    {
        session.report(
            cause!(NO_EFFECT, "inherited-count")
                .at(count.span, "`count` is not inherited")
                .help("put it in the entry under `nodes`"),
        );
    }
    let mut graph = DiGraph::<usize, ()>::new();
    let indexes: FxHashMap<&str, _> =
        profiles.iter().enumerate().map(|(at, (name, _))| (&**name, graph.add_node(at))).collect();
    for (name, spec) in profiles.iter() {
        for parent in
            spec.profile.iter().flat_map(|names| names.iter()).filter_map(|it| indexes.get(&**it))
        {
            graph.add_edge(indexes[&**name], *parent, ());
        }
    }
    for mut circle in petgraph::algo::kosaraju_scc(&graph) {
        circle.sort();
        let names: Vec<_> = circle.iter().map(|&index| &profiles[graph[index]].0).collect();
        if circle.len() > 1 || graph.contains_edge(circle[0], circle[0]) {
            let parents = circle.iter().flat_map(|&index| &profiles[graph[index]].1.profile);
            let mut steps = parents
                .flat_map(|parents| parents.iter())
                .filter(|parent| names.iter().any(|name| ***name == ***parent));
            let diagnostic = PROFILE_CYCLE.at(
                steps.next().map_or(names[0].span, |parent| parent.span),
                format!("the profile `{}` ends up starting from itself", names[0]),
            );
            let diagnostic = steps
                .fold(diagnostic, |so_far, parent| so_far.also(parent.span, "part of the circle"));
            session.report(
                diagnostic.help(format!("remove `profile` from {}", words::alternatives(&names))),
            );
        }
    }
}
