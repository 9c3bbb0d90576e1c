//! What `lab.sh` is told about a model, and what it does without a real libvirt.
//! `tests/live` runs it against one.

mod model;
#[cfg(target_os = "linux")]
mod running;
