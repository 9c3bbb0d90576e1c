//! Places the merged tasks on the cohorts, and turns their names and patterns into precedences.

mod conditions;
mod edges;
mod preparation;
mod review;

use serde_json::{Map, Value as Json};

pub use preparation::add as prepare;
pub use review::review;

use super::catalogue::{Catalogue, Defined};
use super::cohorts::MASTER;
use super::format::{self, LegacyTask, OrYaql, PackageVersion, Parameters, Pattern, WithTree};
use super::package::Package;
use super::settings::Settings;
use super::yaql::SiteData;
use crate::decode::At;
use crate::ir::{Cohort, Deployment, DeploymentRequest, Placement, Task, TaskKind};
use crate::session::Session;

/// Without the settings and data of a site, every condition counts as true.
pub fn request(
    catalogue: &Catalogue<'_>,
    mut deployment: Deployment,
    site: Option<(&Settings, &SiteData)>,
    session: &mut Session<'_>,
) -> DeploymentRequest {
    let (settings, data) = site.unzip();
    let cohorts = &deployment.cohorts;
    let groups = Group::all(catalogue, cohorts);
    let mut placements = Vec::new();
    for task in catalogue.tasks.values() {
        let mut described = describe(task, settings, session);
        let mut placed = place(task.item, &groups, cohorts);
        if let Some(condition) = task.item.condition.as_ref().and_then(OrYaql::yaql) {
            conditions::decide(&described.id, condition, data, &mut placed, session);
            if !placed.is_empty() && placed.iter().all(|place| place.holds == Some(false)) {
                (described.kind, described.conditional) = (TaskKind::Skipped, false);
            }
        }
        deployment.tasks.push(described);
        placements.push(placed);
    }
    for &(package, number, task) in &catalogue.legacy_tasks {
        deployment.tasks.push(Task {
            id: task.id(package.name(), number),
            kind: task.kind.value,
            plugin: package.plugin_name(),
            parameters: parameters(Some(&task.parameters), task.kind.value, package),
            ..Task::default()
        });
        placements.push(place_legacy(task, package, cohorts));
    }
    let precedences = edges::collect(catalogue, cohorts, &placements);
    let default_stage = edges::position(catalogue, edges::DEPLOY_START);
    DeploymentRequest { deployment, placements, precedences, default_stage }
}

fn describe(
    task: &Defined<'_, format::Task>,
    settings: Option<&Settings>,
    session: &mut Session<'_>,
) -> Task {
    let (written, kind) = (task.item, task.item.kind.value);
    let condition = written.condition.as_ref();
    let known = condition.and_then(OrYaql::known).zip(settings);
    let is_false =
        known.is_some_and(|(it, settings)| it.holds(settings.task_scope(), session) == Some(false));
    Task {
        id: written.name().clone(),
        kind: if is_false && kind.is_on_nodes() { TaskKind::Skipped } else { kind },
        plugin: task.package.plugin_name(),
        replaces_built_in: task.replaces_built_in,
        condition: condition.map(|it| match it {
            OrYaql::Known(condition) => condition.text.trim().to_owned(),
            OrYaql::Yaql(text) => text.0.trim().to_owned(),
        }),
        conditional: condition.and_then(OrYaql::yaql).is_some(),
        parameters: parameters(written.parameters.as_ref(), kind, task.package),
    }
}

fn parameters(
    written: Option<&WithTree<Parameters>>,
    kind: TaskKind,
    package: &Package,
) -> Map<String, Json> {
    let mut all = match written.map(|it| format::json(&it.tree)) {
        Some(Json::Object(all)) => all,
        _ => Map::new(),
    };
    if matches!(kind, TaskKind::Puppet | TaskKind::Shell) && !package.is_built_in {
        all.entry("cwd").or_insert_with(|| package.folder_on_nodes().into());
    }
    all
}

/// Only its name selects the admin node; `*` and `/.*/` mean the nodes that have roles.
fn selects(selector: &[At<Pattern>], cohort: &Cohort) -> bool {
    selector.iter().any(|pattern| {
        (cohort.master && pattern.name().is_some_and(|name| name == MASTER))
            || cohort.labels().any(|label| pattern.matches(label))
    })
}

struct Group<'a> {
    position: usize,
    task: &'a format::Task,
    /// For each cohort, whether it is in the group.
    covers: Vec<bool>,
}

impl<'a> Group<'a> {
    fn all(catalogue: &Catalogue<'a>, cohorts: &[Cohort]) -> Vec<Self> {
        let tasks = catalogue.tasks.values().map(|it| it.item).enumerate();
        let groups = tasks.filter(|(_, task)| task.kind.value == TaskKind::Group);
        let covers =
            |task: &format::Task| cohorts.iter().map(|it| selects(task.selector(), it)).collect();
        groups.map(|(position, task)| Group { position, task, covers: covers(task) }).collect()
    }

    fn lists(&self, task: &format::Task) -> bool {
        self.task.tasks.items().iter().any(|pattern| pattern.matches(task.name()))
    }

    fn is_named_by(&self, task: &format::Task) -> bool {
        let named = task.groups.as_ref().and_then(OrYaql::known);
        named.is_some_and(|it| it.iter().any(|pattern| pattern.matches(self.task.name())))
    }
}

fn place(task: &format::Task, groups: &[Group<'_>], cohorts: &[Cohort]) -> Vec<Placement> {
    if !task.kind.is_on_nodes() {
        return Vec::new();
    }
    let own: Vec<_> = groups.iter().filter(|it| it.lists(task) || it.is_named_by(task)).collect();
    // To the newer engine, `groups` is only one more way to name roles.
    let placing: Vec<_> = own.iter().filter(|it| task.follows_groups() || it.lists(task)).collect();
    let placement = |(cohort, members): (usize, &Cohort)| {
        let here = || own.iter().filter(|group| group.covers[cohort]);
        let is_placed =
            selects(task.selector(), members) || placing.iter().any(|it| it.covers[cohort]);
        is_placed.then(|| Placement {
            cohort,
            at_most: task.at_most().or(here().filter_map(|group| group.task.at_most()).min()),
            turns: here().filter(|_| task.follows_groups()).map(|group| group.position).collect(),
            holds: None,
        })
    };
    cohorts.iter().enumerate().filter_map(placement).collect()
}

fn place_legacy(task: &LegacyTask, package: &Package, cohorts: &[Cohort]) -> Vec<Placement> {
    let mut selector = task.role.to_vec();
    let names_controller =
        selector.iter().any(|it| it.name().is_some_and(|name| name == "controller"));
    if names_controller && package.format() == PackageVersion::V1 {
        selector.push(At::new(Pattern::Name("primary-controller".into()), task.span));
    }
    let chosen = cohorts.iter().enumerate().filter(|(_, cohort)| selects(&selector, cohort));
    chosen.map(|(cohort, _)| Placement { cohort, ..Placement::default() }).collect()
}
