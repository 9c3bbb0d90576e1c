//! Small models through the public entry point, and the command as a process.
#![allow(clippy::disallowed_methods)]

mod architecture;
mod booting;
mod checks;
mod collins;
mod command;
mod compatibility;
mod devops;
mod diff;
mod examples;
mod golden;
mod graph;
mod heat;
mod import;
mod lab_script;
mod lifecycle;
mod loading;
mod lsp;
mod machines;
mod manual;
mod plan;
mod plugins;
mod rewrite;
mod robustness;
mod schemas;
mod services;
mod site;
mod support;
mod targets;
mod triton;
