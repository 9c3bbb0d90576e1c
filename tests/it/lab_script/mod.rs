//! What `lab.sh` is told about a model, and what it does without a real libvirt.
//! `tests/live` runs it against one.

#[cfg(target_os = "linux")]
mod changes;
mod editions;
#[cfg(target_os = "linux")]
mod guards;
#[cfg(target_os = "linux")]
mod lab;
mod model;
mod names;
#[cfg(target_os = "linux")]
mod running;
#[cfg(target_os = "linux")]
mod saving;
#[cfg(target_os = "linux")]
mod seeds;
#[cfg(target_os = "linux")]
mod surprises;
