//! Puts deployment tasks in order.
//!
//! A vertex is one task on one cohort, and an order between two sets of them passes through one
//! junction. So the graph grows with the number of role combinations, not with that of nodes.

mod cycles;
mod graph;
mod waves;

use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::ir::{DeploymentRequest, Site};
use graph::TaskGraph;

pub fn order(site: &mut Site, request: DeploymentRequest, diagnostics: &mut Diagnostics) {
    match TaskGraph::build(&request) {
        Ok(graph) => site.deployment = Some(waves::schedule(&graph, request)),
        Err(graph) => {
            cycles::report(&graph, &request).into_iter().for_each(|it| _ = diagnostics.push(it))
        }
    }
}

/// An error for each cycle, for whoever needs no plan.
pub fn cycles(request: &DeploymentRequest) -> Vec<Diagnostic> {
    TaskGraph::build(request).err().map_or(Vec::new(), |graph| cycles::report(&graph, request))
}
