//! `rackc check`

use std::path::PathBuf;

use super::args::ModelArgs;
use super::{Outcome, report};
use crate::compile::{Compilation, check};
use crate::diagnostic::words::count;
use crate::failure::Failure;
use crate::rewrite::Workspace;
use crate::rewrite::fix::fix;

#[derive(clap::Args)]
pub struct Args {
    /// The models to check [default: .]
    #[arg(value_name = "MODEL")]
    models: Vec<PathBuf>,
    /// Check only what these targets need [default: all that apply to the site]
    #[arg(short, long, value_name = "TARGET,...", value_delimiter = ',')]
    targets: Option<Vec<String>>,
    /// Correct misspelt keys and names that have one clear match, and old spellings, in place
    #[arg(long)]
    fix: bool,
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
    let mut workspace = Workspace::new(&inputs);
    let (mut checked, mut applied, mut held_back) = (Vec::new(), Vec::new(), 0);
    for model in models {
        let mut options = args.common.input.options(model)?;
        options.targets.clone_from(&args.targets);
        if args.fix {
            let fixed = report::with_progress("Fixing", || fix(&mut workspace, &options))?;
            held_back += fixed.held_back();
            applied.extend(fixed.applied);
            checked.push(fixed.compilation);
        } else {
            checked.push(report::with_progress("Checking", || check(&inputs, &options))?);
        }
    }
    super::rewrite::save(&workspace)?;
    applied.iter().for_each(|line| report::say(line));
    if !args.common.format.is_for_machines() {
        checked.iter().filter_map(marked_nodes).for_each(|line| report::say(&line));
    }
    report::checked(args.common.format, &checked, "model")?;
    let fixes = checked.iter().flat_map(|it| &it.diagnostics).filter_map(|it| it.fix.as_ref());
    let safe = fixes.filter(|fix| fix.safe).count();
    if args.fix {
        report::say(&fix_summary(applied.len(), held_back));
    } else if safe > 0 {
        report::say(&format!("`rackc check --fix` can correct {safe} of them."));
    }
    Ok(Outcome::refused_if(checked.iter().any(Compilation::has_errors)))
}

fn marked_nodes(compilation: &Compilation) -> Option<String> {
    let nodes = compilation.analysis.site.as_ref()?.nodes.iter();
    let names: Vec<&str> = nodes.filter(|node| node.install).map(|node| &*node.name).collect();
    (!names.is_empty())
        .then(|| format!("Marked for installation, which erases disks: {}.", names.join(", ")))
}

fn fix_summary(applied: usize, held_back: usize) -> String {
    let applied = count(applied, "fix");
    match held_back {
        0 => format!("Applied {applied}."),
        _ => format!("Applied {applied}, and held back {held_back} that may not be what you mean."),
    }
}
