//! Gives each task the earliest wave in which its predecessors have ended and its nodes are free.

use petgraph::Direction::Incoming;
use petgraph::algo::toposort;
use petgraph::graph::NodeIndex;
use petgraph::visit::{Dfs, Reversed, Walker};
use rustc_hash::FxHashSet;

use super::graph::{TaskGraph, Vertex};
use crate::ir::{Deployment, DeploymentRequest, Stage, Step, TaskKind};

pub fn schedule(graph: &TaskGraph, request: DeploymentRequest) -> Deployment {
    let DeploymentRequest { mut deployment, placements, default_stage, .. } = request;
    let mut edges = graph.edges.clone();
    if let Some(stage) = default_stage.and_then(|task| graph.start_of(task)) {
        for loose in unanchored(graph, stage) {
            edges.add_edge(stage, loose, None);
        }
    }
    let before = |vertex| edges.neighbors_directed(vertex, Incoming);

    // Going by depth, then by position, keeps the order steady when an unrelated task is added.
    let mut order = toposort(&edges, None).unwrap_or_default();
    let mut depth = vec![0; edges.node_count()];
    for &vertex in &order {
        depth[vertex.index()] = before(vertex).map(|it| depth[it.index()] + 1).max().unwrap_or(0);
    }
    order.sort_unstable_by_key(|vertex| (depth[vertex.index()], *vertex));

    let mut ended = vec![0_u32; edges.node_count()];
    let mut busy_until = vec![0; deployment.cohorts.len()];
    for vertex in order {
        let mut wave = before(vertex).map(|it| ended[it.index()]).max().unwrap_or(0);
        match edges[vertex] {
            Vertex::Junction => {}
            Vertex::Stage(task) => {
                deployment
                    .stages
                    .push(Stage { name: deployment.tasks[task].id.clone(), after_wave: wave });
            }
            Vertex::Run { task, placement } => {
                let (on, task) = (&placements[task][placement], &deployment.tasks[task]);
                let runs = task.kind != TaskKind::Skipped && on.holds != Some(false);
                if runs {
                    wave = wave.max(busy_until[on.cohort]) + 1;
                    busy_until[on.cohort] = wave;
                }
                let step = Step {
                    task: task.id.clone(),
                    wave: runs.then_some(wave),
                    at_most: on.at_most.filter(|_| runs),
                    decided: on.holds.is_some(),
                };
                deployment.cohorts[on.cohort].steps.push(step);
            }
        }
        ended[vertex.index()] = wave;
    }
    deployment.stages.sort_by_key(|stage| stage.after_wave);
    deployment.cohorts.retain(|cohort| !cohort.roles.is_empty() || !cohort.steps.is_empty());
    deployment
}

/// The runs that follow no stage, as happens when all that they require is unknown, and that need
/// not precede `stage` either.
fn unanchored(graph: &TaskGraph, stage: NodeIndex) -> Vec<NodeIndex> {
    let edges = &graph.edges;
    let mut anchored: FxHashSet<_> =
        Dfs::new(Reversed(edges), stage).iter(Reversed(edges)).collect();
    let mut onward = Dfs::empty(edges);
    onward.stack.extend(edges.node_indices().filter(|&it| matches!(edges[it], Vertex::Stage(_))));
    anchored.extend(onward.iter(edges));
    let runs = edges.node_indices().filter(|&it| matches!(edges[it], Vertex::Run { .. }));
    runs.filter(|run| !anchored.contains(run)).collect()
}
