//! Checks one plugin without a site.

use std::path::Path;

use indexmap::IndexSet;

use super::catalogue::Catalogue;
use super::format::Pattern;
use super::package::Package;
use super::release::Platform;
use super::{cohorts, tasks};
use crate::diagnostic::{Diagnostic, Severity};
use crate::ir::{Cohort, Deployment, DeploymentRequest, Placement};
use crate::resolve;
use crate::session::Session;
use crate::source::Span;

/// Gives an error for each cycle among the tasks. Ordering them is a later stage's work.
pub type FindCycles = fn(&DeploymentRequest) -> Vec<Diagnostic>;

/// Reports all that is wrong with the plugin alone, or with it and the built-in roles.
pub fn check_folder(folder: &Path, find_cycles: FindCycles, session: &mut Session<'_>) {
    let named_at = Span::new(session.sources.add_text("command line", ""), 0..0);
    let both = Package::built_in(session).ok().zip(Package::read(folder, named_at, session).ok());
    if let Some(packages) = both.map(<[Package; 2]>::from) {
        let catalogue = Catalogue::merge(&packages, session);
        tasks::review(&catalogue, session);
        for cycle in cycles(&catalogue, &packages, find_cycles, session) {
            session.report(cycle);
        }
    }
    resolve::report_variables(session);
}

/// The deployment of the plugin as it is now in `earlier`'s folder, on nodes that suit `earlier`.
pub fn rehearse(earlier: &Package, session: &mut Session<'_>) -> Option<DeploymentRequest> {
    let built_in = Package::built_in(session).ok()?;
    let packages = [built_in, Package::read(&earlier.folder, Span::NONE, session).ok()?];
    let catalogue = Catalogue::merge(&packages, session);
    let deployment =
        Deployment { cohorts: stand_ins(&catalogue, earlier), ..Deployment::default() };
    Some(tasks::request(&catalogue, deployment, None, session))
}

/// Rehearses the deployment, first with the plugin's own tasks and then among the built-in ones.
fn cycles(
    catalogue: &Catalogue<'_>,
    [built_in, plugin]: &[Package; 2],
    find_cycles: FindCycles,
    session: &mut Session<'_>,
) -> Vec<Diagnostic> {
    let deployment =
        || Deployment { cohorts: stand_ins(catalogue, plugin), ..Deployment::default() };
    let mut request = || tasks::request(catalogue, deployment(), None, session);
    for rehearsal in [on_one_node, without_built_in_tasks] {
        let found = find_cycles(&rehearsal(request()));
        if !found.is_empty() {
            return found;
        }
    }
    let mut found = find_cycles(&request());
    // In another release, the built-in tasks may have had another order.
    if let Some(release) =
        built_in.metadata.releases.iter().find(|it| !Platform::named(&it.version).suits(plugin))
    {
        for cycle in &mut found {
            cycle.severity = Severity::Warning;
            cycle.notes.push(format!(
                "this is the order of {}, which the plugin does not list",
                release.version
            ));
        }
    }
    found
}

/// One node for each role, each primary and each other name that the plugin's tasks select.
fn stand_ins(catalogue: &Catalogue<'_>, plugin: &Package) -> Vec<Cohort> {
    let mut all = vec![Cohort { master: true, ..Cohort::default() }];
    for (name, role) in &catalogue.roles {
        let forms = if role.item.has_primary { &[true, false][..] } else { &[false] };
        all.extend(
            forms
                .iter()
                .map(|&is_primary| cohorts::cohort(&[(name, is_primary)], false, catalogue)),
        );
    }
    let selected = plugin
        .tasks
        .iter()
        .flat_map(|task| task.selector())
        .chain(plugin.legacy_tasks.iter().flat_map(|task| task.role.iter()))
        .filter_map(|pattern| Pattern::name(pattern));
    let is_new = |name: &&_| {
        *name != cohorts::MASTER && !all.iter().any(|it| it.labels().any(|label| label == *name))
    };
    let foreign: IndexSet<_> = selected.filter(is_new).collect();
    all.extend(
        foreign.into_iter().map(|name| Cohort { roles: vec![name.clone()], ..Cohort::default() }),
    );
    all
}

/// Tasks that require each other are a mistake even if no role has them all.
fn on_one_node(mut request: DeploymentRequest) -> DeploymentRequest {
    let tasks = &request.deployment.tasks;
    let is_own = |task: usize| tasks[task].plugin.is_some() && tasks[task].kind.is_on_nodes();
    request.precedences.retain(|it| it.is_local && is_own(it.first.task) && is_own(it.then.task));
    for (task, placements) in request.placements.iter_mut().enumerate() {
        let placement = is_own(task).then_some(Placement::default());
        *placements = placement.into_iter().collect();
    }
    request
}

fn without_built_in_tasks(mut request: DeploymentRequest) -> DeploymentRequest {
    let tasks = request.deployment.tasks.iter().zip(&mut request.placements);
    tasks.filter(|(task, _)| task.plugin.is_none()).for_each(|(_, placements)| placements.clear());
    request
}
