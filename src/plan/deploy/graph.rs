//! The graph of what must end before what starts.

use petgraph::algo::{DfsSpace, has_path_connecting, toposort};
use petgraph::graph::{DiGraph, NodeIndex};

use crate::ir::{DeploymentRequest, Precedence, Runs, TaskKind};
use crate::source::Span;

#[derive(Clone, Copy, Debug)]
pub enum Vertex {
    /// A task on every node of a cohort, by the position of its placement.
    Run {
        task: usize,
        placement: usize,
    },
    Stage(usize),
    /// The start or end of a group, or where several edges meet.
    Junction,
}

/// Why an edge exists: the two tasks, and the text that orders them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reason {
    pub first: usize,
    pub then: usize,
    pub span: Span,
}

pub struct TaskGraph {
    pub edges: DiGraph<Vertex, Option<Reason>>,
    /// For each task, where it starts and ends on each cohort, by rising cohort.
    ends: Vec<Vec<Ends>>,
}

#[derive(Clone, Copy)]
struct Ends {
    /// A stage or group has none.
    cohort: Option<usize>,
    start: NodeIndex,
    end: NodeIndex,
}

impl TaskGraph {
    /// The error is a graph that has a cycle.
    pub fn build(request: &DeploymentRequest) -> Result<TaskGraph, TaskGraph> {
        let mut graph = TaskGraph::of_vertices(request);
        for precedence in request.precedences.iter().filter(|it| !it.yields) {
            graph.add(precedence, request);
        }
        if toposort(&graph.edges, None).is_err() {
            return Err(graph);
        }
        graph.add_yielding(request);
        Ok(graph)
    }

    fn of_vertices(request: &DeploymentRequest) -> TaskGraph {
        let mut edges = DiGraph::new();
        let tasks = request.deployment.tasks.iter().zip(&request.placements).enumerate();
        let ends = tasks.map(|(task, (described, placements))| match described.kind {
            TaskKind::Stage => {
                let stage = edges.add_node(Vertex::Stage(task));
                vec![Ends { cohort: None, start: stage, end: stage }]
            }
            TaskKind::Group => {
                let [start, end] = [(); 2].map(|()| edges.add_node(Vertex::Junction));
                edges.add_edge(start, end, None);
                vec![Ends { cohort: None, start, end }]
            }
            _ => {
                let runs = placements.iter().enumerate().map(|(placement, on)| {
                    let run = edges.add_node(Vertex::Run { task, placement });
                    Ends { cohort: Some(on.cohort), start: run, end: run }
                });
                runs.collect()
            }
        });
        let ends = ends.collect();
        TaskGraph { edges, ends }
    }

    pub fn start_of(&self, task: usize) -> Option<NodeIndex> {
        self.ends[task].first().map(|ends| ends.start)
    }

    fn select(&self, runs: &Runs) -> Vec<Ends> {
        let is_chosen = |ends: &&Ends| {
            let both = runs.cohorts.as_ref().zip(ends.cohort);
            both.is_none_or(|(chosen, cohort)| chosen.binary_search(&cohort).is_ok())
        };
        self.ends[runs.task].iter().filter(is_chosen).copied().collect()
    }

    fn add(&mut self, precedence: &Precedence, request: &DeploymentRequest) {
        let Precedence { first, then, is_local, span, .. } = precedence;
        let reason = Reason { first: first.task, then: then.task, span: *span };
        let (before, after) = (self.select(first), self.select(then));
        let partner = |ends: &Ends, others: &[Ends]| {
            others
                .binary_search_by_key(&ends.cohort, |it| it.cohort)
                .ok()
                .map(|found| others[found])
        };
        let is_on_nodes = |task: usize| request.deployment.tasks[task].kind.is_on_nodes();
        let are_on_nodes = is_on_nodes(first.task) && is_on_nodes(then.task);
        if *is_local && are_on_nodes {
            for (one, other) in before.iter().filter_map(|it| Some((it, partner(it, &after)?))) {
                self.edges.add_edge(one.end, other.start, Some(reason));
            }
            return;
        }
        // A task never waits for itself on its own node, but two nodes can wait for each other.
        if first.task == then.task && are_on_nodes {
            let (shared, only_before): (Vec<_>, Vec<_>) =
                before.iter().partition(|it| partner(it, &after).is_some());
            let size = |ends: &Ends| {
                ends.cohort.map_or(1, |it| request.deployment.cohorts[it].nodes.len().max(1))
            };
            if shared.iter().map(size).sum::<usize>() <= 1 {
                let only_after: Vec<_> =
                    after.iter().filter(|it| partner(it, &before).is_none()).copied().collect();
                self.join(&only_before, &after, reason);
                self.join(&shared, &only_after, reason);
                return;
            }
        }
        self.join(&before, &after, reason);
    }

    fn join(&mut self, before: &[Ends], after: &[Ends], reason: Reason) {
        if before.is_empty() || after.is_empty() {
            return;
        }
        let junction = self.edges.add_node(Vertex::Junction);
        before.iter().for_each(|it| _ = self.edges.add_edge(it.end, junction, Some(reason)));
        after.iter().for_each(|it| _ = self.edges.add_edge(junction, it.start, None));
    }

    /// A task of the older engine runs in its group's turn. On a node that is in two groups, or
    /// for a task of another stage, not all of that can hold.
    fn add_yielding(&mut self, request: &DeploymentRequest) {
        let (mut closing, mut opening) = (Vec::new(), Vec::new());
        for (placements, runs) in request.placements.iter().zip(&self.ends) {
            for (placement, run) in placements.iter().zip(runs) {
                for group in placement.turns.iter().flat_map(|&group| &self.ends[group]) {
                    closing.push((run.end, group.end));
                    opening.push((group.start, run.start));
                }
            }
        }
        // Only groups and stock tasks have these, so there are few pairs.
        for precedence in request.precedences.iter().filter(|it| it.yields) {
            let others = self.select(&precedence.then);
            for one in self.select(&precedence.first) {
                let is_ordered = |other: &&Ends| {
                    let both = one.cohort.zip(other.cohort).filter(|_| precedence.is_local);
                    both.is_none_or(|(one, other)| one == other)
                };
                opening
                    .extend(others.iter().filter(is_ordered).map(|other| (one.end, other.start)));
            }
        }
        let mut space = DfsSpace::new(&self.edges);
        for (from, to) in closing.into_iter().chain(opening) {
            if !has_path_connecting(&self.edges, to, from, Some(&mut space)) {
                self.edges.add_edge(from, to, None);
            }
        }
    }
}
