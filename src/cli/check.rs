//! `rackc check`

use std::path::PathBuf;

use super::args::ModelArgs;
use super::{Outcome, report};
use crate::compile::{Compilation, Failure, compile};
use crate::diagnostic::words::count;

#[derive(clap::Args)]
pub struct Args {
    /// The models to check [default: .]
    #[arg(value_name = "MODEL")]
    models: Vec<PathBuf>,
    /// Check only what these targets need [default: all that have something to say]
    #[arg(short, long, value_name = "TARGET,...", value_delimiter = ',')]
    targets: Option<Vec<String>>,
    #[command(flatten)]
    common: ModelArgs,
}

pub fn run(args: &Args) -> Result<Outcome, Failure> {
    let inputs = args.common.input.inputs()?;
    let models: Vec<_> = if args.models.is_empty() {
        vec![None]
    } else {
        args.models.iter().map(|it| Some(it.as_path())).collect()
    };
    let mut checked = Vec::new();
    for model in models {
        let mut options = args.common.input.options(model)?;
        options.targets.clone_from(&args.targets);
        checked.push(report::with_progress("Checking", || compile(&inputs, &options))?);
    }
    let all: Vec<_> = checked.iter().map(Compilation::findings).collect();
    report::diagnostics(args.common.format, &all)?;
    let tally = report::tally(&all).unwrap_or("no problems".into());
    report::say(&format!("Checked {}: {tally}.", count(checked.len(), "model")));
    Ok(Outcome::refused_if(checked.iter().any(Compilation::has_errors)))
}
