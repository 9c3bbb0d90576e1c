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
mod emit;
mod ir;
mod load;
mod lsp;
mod normalize;
mod plan;
mod project;
mod resolve;
mod rewrite;
mod schema;
mod session;
mod source;

pub use cli::main;
pub use compile::{Compilation, Diagnostic, Failure, FileMode, Options, OutputFile, compile};
pub use diagnostic::Severity;
pub use diagnostic::render::Format;
pub use source::{EntryKind, Inputs, MemoryInputs};
