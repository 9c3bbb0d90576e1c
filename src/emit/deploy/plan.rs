//! `plan.json`: the waves, and the order for each set of like nodes.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use serde::Serialize;

use crate::ir::{Cohort, Deployment, Setting, Site, Stage, Step, Task};
use crate::source::Text;

#[derive(Serialize)]
pub struct Plan<'a> {
    site: &'a str,
    release: Option<&'a str>,
    plugins: &'a IndexMap<Text, Text>,
    stages: &'a [Stage],
    waves: Vec<Wave<'a>>,
    orders: Vec<Order<'a>>,
    /// Those that are in some order, and those that replace a built-in one.
    tasks: IndexMap<&'a str, &'a Task>,
    /// Passwords are redacted here.
    settings: &'a IndexMap<Text, IndexMap<Text, Setting>>,
}

/// Tasks that can run at the same time. No node has two of them.
#[derive(Serialize)]
struct Wave<'a> {
    wave: u32,
    /// The last stage that the site has passed.
    stage: Option<&'a str>,
    runs: Vec<Run<'a>>,
}

#[derive(Serialize)]
struct Run<'a> {
    task: &'a str,
    nodes: Vec<&'a str>,
    at_most: Option<u32>,
}

#[derive(Serialize)]
struct Order<'a> {
    nodes: Vec<&'a str>,
    roles: &'a [Text],
    steps: &'a [Step],
}

/// Tasks for the admin node are kept even if it is no part of the site.
fn names(cohort: &Cohort) -> Vec<&str> {
    match &cohort.nodes[..] {
        [] if cohort.master => vec!["master"],
        nodes => nodes.iter().map(|node| &**node).collect(),
    }
}

impl<'a> Plan<'a> {
    pub fn of(site: &'a Site, deployment: &'a Deployment) -> Self {
        let steps = || deployment.cohorts.iter().flat_map(|cohort| &cohort.steps);
        let used: rustc_hash::FxHashSet<_> = steps().map(|step| &step.task).collect();
        let tasks =
            deployment.tasks.iter().filter(|it| used.contains(&it.id) || it.replaces_built_in);
        let orders = deployment.cohorts.iter().map(|it| Order {
            nodes: names(it),
            roles: &it.roles,
            steps: &it.steps,
        });
        Plan {
            site: &site.name,
            release: deployment.release.as_deref(),
            plugins: &deployment.plugins,
            stages: &deployment.stages,
            waves: waves(deployment),
            orders: orders.collect(),
            tasks: tasks.map(|task| (task.id.as_str(), task)).collect(),
            settings: &deployment.settings,
        }
    }
}

fn waves(deployment: &Deployment) -> Vec<Wave<'_>> {
    let mut waves: BTreeMap<u32, IndexMap<_, Vec<&str>>> = BTreeMap::new();
    for cohort in &deployment.cohorts {
        for (wave, step) in cohort.steps.iter().filter_map(|step| Some((step.wave?, step))) {
            let key = (step.task.as_str(), step.at_most);
            waves.entry(wave).or_default().entry(key).or_default().extend(names(cohort));
        }
    }
    let wave = |(wave, runs): (u32, IndexMap<_, _>)| Wave {
        wave,
        stage: deployment.stages.iter().rfind(|it| it.after_wave < wave).map(|it| it.name.as_str()),
        runs: runs
            .into_iter()
            .map(|((task, at_most), nodes)| Run { task, nodes, at_most })
            .collect(),
    };
    waves.into_iter().map(wave).collect()
}
