//! The deployment as it is to be run: the preparation first, and one count of waves.

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;
use serde_json::Value as Json;

use crate::ir::{self, Cohort, Deployment, MASTER_IP, Site, Stage, Task};
use crate::source::Text;

pub struct Timetable<'a> {
    pub deployment: &'a Deployment,
    pub orders: Vec<(&'a Cohort, Vec<Step<'a>>)>,
    pub stages: Vec<Stage>,
    /// Those that are in some order, and those that replace a built-in one.
    pub tasks: Vec<Task>,
    /// Some task needs the admin node's address, and the site does not say it.
    pub lacks_master_ip: bool,
}

#[derive(Serialize)]
pub struct Step<'a> {
    pub task: &'a Text,
    pub wave: Option<u32>,
    pub at_most: Option<u32>,
    /// Whoever runs it must first evaluate the task's condition.
    pub conditional: bool,
}

impl<'a> Timetable<'a> {
    pub fn of(site: &Site, deployment: &'a Deployment) -> Self {
        let with_yaql = deployment.tasks.iter().filter(|task| task.conditional);
        let with_yaql: FxHashSet<_> = with_yaql.map(|task| &task.id).collect();
        let delayed = |step: &'a ir::Step, delay: u32| Step {
            task: &step.task,
            wave: step.wave.map(|wave| wave.saturating_add(delay)),
            at_most: step.at_most,
            conditional: step.wave.is_some() && !step.decided && with_yaql.contains(&step.task),
        };
        let delay = deployment.preparatory_waves();
        let orders = deployment.cohorts.iter().map(|cohort| {
            let preparation = cohort.preparation.iter().map(|step| delayed(step, 0));
            let steps = preparation.chain(cohort.steps.iter().map(|step| delayed(step, delay)));
            (cohort, steps.collect::<Vec<_>>())
        });
        let orders: Vec<_> = orders.collect();
        let stages = deployment.stages.iter().map(|stage| Stage {
            name: stage.name.clone(),
            after_wave: stage.after_wave.saturating_add(delay),
        });
        let mut tasks = tasks_in(&orders, deployment);
        let address = master_ip(site, deployment);
        let mut needs_address = false;
        for value in tasks.iter_mut().flat_map(|task| task.parameters.values_mut()) {
            needs_address |= fill_in(value, address.as_deref().unwrap_or(MASTER_IP));
        }
        let lacks_master_ip = needs_address && address.is_none();
        Timetable { deployment, orders, stages: stages.collect(), tasks, lacks_master_ip }
    }
}

fn tasks_in(orders: &[(&Cohort, Vec<Step<'_>>)], deployment: &Deployment) -> Vec<Task> {
    let mut is_conditional: FxHashMap<&Text, bool> = FxHashMap::default();
    for step in orders.iter().flat_map(|(_, steps)| steps) {
        *is_conditional.entry(step.task).or_default() |= step.conditional;
    }
    let tasks = deployment.tasks.iter().filter_map(|task| {
        let used = is_conditional.get(&task.id).copied();
        let conditional = used.or(task.replaces_built_in.then_some(false))?;
        Some(Task { conditional, ..task.clone() })
    });
    tasks.collect()
}

/// As the host of a URL.
fn master_ip(site: &Site, deployment: &Deployment) -> Option<String> {
    let admin = deployment.cohorts.iter().filter(|cohort| cohort.master);
    let admin = admin.flat_map(|cohort| &cohort.nodes).find_map(|name| site.nodes.get(name));
    let address = deployment.master_ip.or(admin.and_then(|node| node.address))?;
    Some(if address.is_ipv6() { format!("[{address}]") } else { address.to_string() })
}

/// Whether the value asks for the address.
fn fill_in(value: &mut Json, address: &str) -> bool {
    let within = |found, inner: &mut Json| fill_in(inner, address) | found;
    match value {
        Json::String(text) if text.contains(MASTER_IP) => {
            *text = text.replace(MASTER_IP, address);
            true
        }
        Json::Array(items) => items.iter_mut().fold(false, within),
        Json::Object(entries) => entries.values_mut().fold(false, within),
        _ => false,
    }
}
