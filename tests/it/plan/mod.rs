//! The planner and the lock file.

mod lock;
mod pools;
mod stability;
mod wiring;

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
