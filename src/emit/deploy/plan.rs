//! `plan.json`: the waves, and the order for each set of like nodes.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use serde::Serialize;

use super::timetable::{Step, Timetable};
use crate::ir::{Cohort, Setting, Site, Stage, Task};
use crate::source::Text;

#[derive(Serialize)]
pub struct Plan<'a> {
    site: &'a str,
    release: Option<&'a str>,
    plugins: &'a IndexMap<Text, Text>,
    stages: &'a [Stage],
    waves: Vec<Wave<'a>>,
    orders: Vec<Order<'a>>,
    /// Whoever runs the tasks must put an address in place of `{MASTER_IP}`.
    lacks_master_ip: bool,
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
    /// Each node runs it only if the task's condition is true there.
    conditional: bool,
}

#[derive(Serialize)]
struct Order<'a> {
    nodes: Vec<&'a str>,
    roles: &'a [Text],
    steps: &'a [Step<'a>],
}

/// Tasks for the admin node are kept even if it is no part of the site.
fn names(cohort: &Cohort) -> Vec<&str> {
    match &cohort.nodes[..] {
        [] if cohort.master => vec!["master"],
        nodes => nodes.iter().map(|node| &**node).collect(),
    }
}

impl<'a> Plan<'a> {
    pub fn of(site: &'a Site, timetable: &'a Timetable<'a>) -> Self {
        let deployment = timetable.deployment;
        let orders = timetable.orders.iter().map(|(cohort, steps)| Order {
            nodes: names(cohort),
            roles: &cohort.roles,
            steps,
        });
        Plan {
            site: &site.name,
            release: deployment.release.as_deref(),
            plugins: &deployment.plugins,
            stages: &timetable.stages,
            waves: waves(timetable),
            orders: orders.collect(),
            lacks_master_ip: timetable.lacks_master_ip,
            tasks: timetable.tasks.iter().map(|task| (task.id.as_str(), task)).collect(),
            settings: &deployment.settings,
        }
    }
}

fn waves<'a>(timetable: &'a Timetable<'a>) -> Vec<Wave<'a>> {
    let mut waves: BTreeMap<u32, IndexMap<_, Vec<&str>>> = BTreeMap::new();
    for (cohort, steps) in &timetable.orders {
        for (wave, step) in steps.iter().filter_map(|step| Some((step.wave?, step))) {
            let key = (step.task.as_str(), step.at_most, step.conditional);
            waves.entry(wave).or_default().entry(key).or_default().extend(names(cohort));
        }
    }
    let waves = waves.into_iter().map(|(wave, runs)| {
        let passed = timetable.stages.iter().rfind(|stage| stage.after_wave < wave);
        let runs = runs.into_iter().map(|((task, at_most, conditional), nodes)| Run {
            task,
            nodes,
            at_most,
            conditional,
        });
        Wave { wave, stage: passed.map(|stage| stage.name.as_str()), runs: runs.collect() }
    });
    waves.collect()
}
