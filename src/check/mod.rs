//! Checks on the planned IR. A rule written here holds for every input format.
//!
//! They run even after an error, so a reference may lead nowhere: look things up with `get`.

mod addresses;
mod balancers;
mod host_names;
mod identities;
mod interfaces;
mod listeners;
mod machines;
mod networks;
mod ports;
mod routes;

use crate::diagnostic::{CONFLICT, Diagnostics, duplicate};
use crate::ir::{Node, Site};
use crate::rules::repeats;
use crate::source::Span;

pub fn run(site: &Site, diagnostics: &mut Diagnostics) {
    for node in &site.nodes {
        ports::check(node, site, diagnostics);
        interfaces::check(node, site, diagnostics);
        machines::check(node, diagnostics);
        routes::check_node(node, site, diagnostics);
    }
    machines::check_layouts(site, diagnostics);
    networks::check(site, diagnostics);
    routes::check_networks(site, diagnostics);
    identities::check(site, diagnostics);
    addresses::check(site, diagnostics);
    listeners::check(site, diagnostics);
    host_names::check(site, diagnostics);
    balancers::check(site, diagnostics);
}

/// Reports the parts of a node that share a name, and returns whether there are none.
fn have_own_names<'a>(
    noun: &str,
    parts: impl IntoIterator<Item = (&'a str, Span)>,
    node: &Node,
    diagnostics: &mut Diagnostics,
) -> bool {
    let mut are_distinct = true;
    for ((_, first), (name, again)) in repeats(parts, |(name, _)| name) {
        are_distinct = false;
        diagnostics.push_shared(&CONFLICT, (noun, name, again.direct()), |_| {
            duplicate(&format!("{noun} of `{}`", node.name), name, again.or(node.span), first)
        });
    }
    are_distinct
}
