//! What `lab.sh` is told about a model, and what it does without a real libvirt.
//! `tests/live` runs it against one.

#[cfg(target_os = "linux")]
mod guards;
#[cfg(target_os = "linux")]
mod lab;
mod model;
#[cfg(target_os = "linux")]
mod running;
