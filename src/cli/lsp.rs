//! `rackc lsp`

use std::path::Path;

use super::Outcome;
use super::args::InputArgs;
use crate::failure::Failure;

#[derive(clap::Args)]
#[command(after_help = "\
An editor starts this command; docs/editor.md has the settings.

Examples:
  rackc lsp
  rackc lsp --env-file lab.env --include-dir templates")]
pub struct Args {
    /// Some editors pass this to every server
    #[arg(long, hide = true)]
    stdio: bool,
    #[command(flatten)]
    input: InputArgs,
}

pub fn run(args: &Args) -> Result<Outcome, Failure> {
    // Each open file names its own model, so `--legacy-env` is refused as it is beside any model.
    let options = args.input.options(Some(Path::new(".")))?;
    let was_shut_down = crate::lsp::serve(args.input.inputs()?, options)
        .map_err(|error| Failure::new(format!("cannot write to the editor: {error}")))?;
    Ok(Outcome::refused_if(!was_shut_down))
}
