//! rackc compiles one description of a site into everything needed to build or emulate it.
//!
//! [`compile`] is a pure function from files and variables, which it reads through [`Inputs`],
//! to files and diagnostics. `docs/architecture.md` describes the stages.

mod check;
mod cli;
mod compile;
mod decode;
mod diagnostic;
mod diff;
mod disk;
mod emit;
mod failure;
mod import;
mod ir;
mod load;
mod lock;
mod lsp;
mod normalize;
mod output;
mod plan;
mod project;
mod resolve;
mod rewrite;
mod rules;
mod schema;
mod session;
mod source;

pub use cli::main;
pub use compile::{Compilation, Diagnostic, Options, compile};
pub use diagnostic::Severity;
pub use diagnostic::render::Format;
pub use failure::Failure;
pub use output::{FileMode, OutputFile};
pub use source::{EntryKind, Inputs, MemoryInputs};

/// Imports `paths` in memory, and returns the diagnostics. Only the fuzzer's build has it.
#[cfg(fuzzing)]
pub fn import(
    inputs: &dyn Inputs,
    paths: &[std::path::PathBuf],
) -> Result<Vec<Compilation>, Failure> {
    let request = import::Request { paths, origin: None };
    import::import(&mut rewrite::Workspace::new(inputs), &request, &Options::default())
}
