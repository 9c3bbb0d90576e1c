//! The planner and the lock file.

mod gateways;
mod history;
mod lock;
mod mentioned;
mod pools;
mod projects;
mod routes;
mod stability;
mod wiring;

use crate::devops::{items, text};
use crate::support::{Fixture, Run};

/// The devops lab as a project, so that it has a lock file.
fn in_project(lab: Fixture) -> Fixture {
    lab.with("rackc.yaml", "model: lab.yaml").option(|it| it.model = "rackc.yaml".into())
}

/// The lock file that the run wrote.
#[track_caller]
fn lock_of(run: &Run) -> &str {
    &run.0.lock_file().unwrap_or_else(|| panic!("no lock was written\n{}", run.human())).content
}

/// `after`, with the lock file that `before` leaves behind.
#[track_caller]
fn following(before: &Fixture, after: Fixture) -> Fixture {
    after.with("rackc.lock", lock_of(&before.emit("ir")))
}

/// Each node with its addresses, as `web=10.0.0.2,10.0.1.2`.
#[track_caller]
fn held(run: &Run) -> String {
    let ir = run.ir();
    let nodes = items(&ir["nodes"]).iter().map(|node| {
        let own: Vec<_> =
            items(&node["addresses"]).iter().map(|address| text(&address["ip"])).collect();
        format!("{}={}", text(&node["name"]), own.join(","))
    });
    nodes.collect::<Vec<_>>().join(" ")
}
