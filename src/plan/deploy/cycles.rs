//! Explains why tasks cannot be put in order.

use petgraph::algo::{astar, kosaraju_scc};
use petgraph::graph::NodeIndex;
use petgraph::visit::EdgeRef;
use rustc_hash::FxHashSet;

use super::graph::{Reason, TaskGraph};
use crate::diagnostic::{Diagnostic, codes};
use crate::ir::DeploymentRequest;

codes! {
    /// Deployment tasks wait for each other, so none of them can start. Each edge of the cycle is
    /// shown where it is declared. A task that is skipped, or whose condition is false, keeps its
    /// edges.
    TASK_CYCLE: Error = "task-cycle" => Project("
        plugins: [cache]
        nodes: {web: {role: [base-os]}}
        #> cache/metadata.yaml
        {name: cache, title: Cache, description: A cache, version: 1.0.0, package_version: 3.0.0,
         fuel_version: ['7.0'], releases: [], licenses: [], authors: [], homepage: '', groups: []}
        #> cache/environment_config.yaml
        #> cache/deployment_tasks.yaml
        - {id: restart, type: reboot, role: '*', requires: [netconfig], required_for: [hiera]}
    ");
}

/// One error for each knot. The same edges on several cohorts are one mistake.
pub fn report(graph: &TaskGraph, request: &DeploymentRequest) -> Vec<Diagnostic> {
    let mut seen = FxHashSet::default();
    let cycles = kosaraju_scc(&graph.edges).into_iter().filter_map(|knot| cycle_in(&knot, graph));
    let new = cycles.filter(|cycle| cycle.first().is_some_and(|edge| seen.insert(edge.span)));
    new.map(|cycle| describe(&cycle, request)).collect()
}

/// The shortest cycle through the edge that is declared last, which is never a built-in one.
fn cycle_in(knot: &[NodeIndex], graph: &TaskGraph) -> Option<Vec<Reason>> {
    let edges = &graph.edges;
    let members: FxHashSet<_> = knot.iter().collect();
    let inner =
        knot.iter().flat_map(|&it| edges.edges(it)).filter(|it| members.contains(&it.target()));
    let (last, reason) =
        inner.filter_map(|it| Some((it, (*it.weight())?))).max_by_key(|it| it.1.span)?;
    let cost = |edge: petgraph::graph::EdgeReference<'_, Option<Reason>>| {
        u32::from(edge.weight().is_some())
    };
    let (_, back) = astar(edges, last.target(), |it| it == last.source(), cost, |_| 0)?;
    let steps = back.windows(2).filter_map(|pair| edges[edges.find_edge(pair[0], pair[1])?]);
    Some(std::iter::once(reason).chain(steps).collect())
}

fn describe(cycle: &[Reason], request: &DeploymentRequest) -> Diagnostic {
    let id = |task: usize| &request.deployment.tasks[task].id;
    let label = |edge: &Reason| match edge.first == edge.then {
        true => format!("`{}` comes before itself", id(edge.first)),
        false => format!("`{}` comes before `{}`", id(edge.first), id(edge.then)),
    };
    let tasks = cycle.iter().chain(&cycle[..1]).map(|edge| format!("`{}`", id(edge.first)));
    let message = format!("tasks wait for each other: {}", tasks.collect::<Vec<_>>().join(" -> "));
    let diagnostic = TASK_CYCLE.at(cycle[0].span, message).label(label(&cycle[0]));
    let diagnostic =
        cycle[1..].iter().fold(diagnostic, |all, edge| all.also(edge.span, label(edge)));
    diagnostic.help("remove one of these edges, or narrow a `cross-depends` with `role`")
}
