//! Fuel's stock tasks beyond the landmarks. A plan has one only if a plugin names it.

use super::format::{Pattern, Task};
use super::package::{self, Package};
use crate::decode;
use crate::session::Session;

pub fn tasks(session: &mut Session<'_>) -> Vec<Task> {
    let root = package::built_in_file("stock_tasks.yaml", session);
    root.and_then(|root| decode::document(&root, session).ok()).unwrap_or_default()
}

/// Whether a plugin replaces the task, lists it in a group, or is ordered against it.
pub fn is_named(stock: &Task, packages: &[Package]) -> bool {
    let id = stock.name();
    // A pattern that takes every task asks for none in particular.
    let picks = |pattern: &Pattern| pattern.matches(id) && !pattern.matches("");
    let plugins = packages.iter().filter(|package| !package.is_built_in);
    plugins.flat_map(|package| &package.tasks).any(|task| {
        let mut ordered = task.requires.items().iter().chain(task.required_for.items());
        task.name() == id
            || ordered.any(|other| other.0 == *id)
            || task.tasks.items().iter().any(|pattern| picks(pattern))
            || task.cross_edges().into_iter().flatten().any(|edge| picks(&edge.rule.name))
    })
}
