//! Changes that a plain update of a Heat stack fails at, and what to do instead.

mod networks;
mod nodes;

use super::{Change, Kind};
use crate::ir::{Entrance, Site};

const SCRIPT: &str = "use `heat/stack.py apply`";

pub fn mark(changes: &mut [Change], old: &Site, new: &Site) {
    if !old.nodes.iter().any(|node| node.is_cloud_server()) {
        return;
    }
    let of_nodes = nodes::Obstacles::new(old, new);
    for change in changes.iter_mut() {
        change.obstacle = match change.kind {
            Kind::Node => of_nodes.of(&change.name),
            Kind::Network => networks::obstacle(&change.name, old, new),
            _ => None,
        };
    }
    let Some(was) = old.entrance().filter(|was| was.has_floating_address(old)) else { return };
    let is_cause = |change: &&mut Change| match change.kind {
        Kind::Node => change.name == was.node.name.0,
        kind => kind == Kind::Network && change.name == was.network.name.0,
    };
    if let Some(change) =
        changes.iter_mut().find(is_cause).filter(|change| change.obstacle.is_none())
    {
        change.obstacle =
            of_floating_address(was, new.entrance().filter(|now| now.has_floating_address(new)));
    }
}

fn of_floating_address(was: Entrance<'_>, now: Option<Entrance<'_>>) -> Option<String> {
    let part = |entrance: Entrance<'_>| entrance.node.part();
    let Some(now) = now.filter(|now| part(*now) == part(was)) else {
        return Some("Heat cannot keep the site's floating address, and releases it".into());
    };
    let address = |entrance: Entrance<'_>| {
        entrance.node.address_on(&entrance.network.name).map(|address| address.ip)
    };
    // The old generator's template does not name the address that is floated.
    let stays_behind = !now.node.duties.is_empty()
        && now.node.name == was.node.name
        && address(now) != address(was);
    stays_behind.then(|| format!("Heat cannot move the site's floating address along: {SCRIPT}"))
}
