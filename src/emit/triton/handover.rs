//! A MAC or an address that passes from one VM to another has to be given up first.

use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::DfsPostOrder;
use rustc_hash::FxHashMap;

use super::plan::Step;
use super::update::UNSUPPORTED_CHANGE;
use super::vm::Vm;
use crate::diagnostic::Diagnostics;
use crate::ir::Node;

/// The UUID, MACs and addresses of a VM.
pub fn holdings<'v>(vm: &'v Vm<'_>) -> impl Iterator<Item = String> + 'v {
    let macs = vm.machine.nics.iter().map(|nic| nic.mac.to_string());
    let addresses = vm.node.addresses.iter().map(|address| address.ip.to_string());
    macs.chain(addresses).chain([vm.machine.uuid.to_string()])
}

/// An update, with what its VM holds before and after.
pub struct Handover<'a> {
    step: Step<'a>,
    node: &'a Node,
    before: Vec<String>,
    after: Vec<String>,
}

impl<'a> Handover<'a> {
    pub fn new(step: Step<'a>, old: &Vm<'a>, new: &Vm<'a>) -> Self {
        let (before, after) = (holdings(old).collect(), holdings(new).collect());
        Handover { step, node: new.node, before, after }
    }
}

/// The updates in their own order, except that each follows those whose holdings it takes over.
pub fn ordered<'a>(updates: Vec<Handover<'a>>, diagnostics: &mut Diagnostics) -> Vec<Step<'a>> {
    let mut waits_for: DiGraph<&Handover<'_>, &str> = DiGraph::new();
    let mut holders: FxHashMap<&String, NodeIndex> = FxHashMap::default();
    for update in &updates {
        let index = waits_for.add_node(update);
        holders.extend(update.before.iter().map(|held| (held, index)));
    }
    for (taker, update) in waits_for.node_indices().zip(&updates) {
        for held in &update.after {
            if let Some(&giver) = holders.get(held).filter(|&&giver| giver != taker) {
                waits_for.add_edge(taker, giver, held);
            }
        }
    }
    let (mut search, mut turns, mut turn) =
        (DfsPostOrder::empty(&waits_for), vec![0; updates.len()], 0);
    for start in waits_for.node_indices() {
        search.move_to(start);
        while let Some(next) = search.next(&waits_for) {
            turn += 1;
            turns[next.index()] = turn;
        }
    }
    // Only in a cycle does an update come before one that it waits for.
    for edge in waits_for.raw_edges() {
        if turns[edge.source().index()] < turns[edge.target().index()] {
            let (taker, giver) = (waits_for[edge.source()].node, waits_for[edge.target()].node);
            let message = format!(
                "triton: `{}` takes {} from `{}` in an exchange, so neither can go first",
                taker.name, edge.weight, giver.name
            );
            let diagnostic = UNSUPPORTED_CHANGE.at(taker.span, message);
            let diagnostic = diagnostic.also(giver.span, "it holds that until it is updated");
            diagnostics.push(diagnostic.help("move one of them to a free address first"));
        }
    }
    let mut numbered: Vec<_> = turns.into_iter().zip(updates).collect();
    numbered.sort_by_key(|(turn, _)| *turn);
    numbered.into_iter().map(|(_, update)| update.step).collect()
}
