//! `rackc diff`

use std::path::{Path, PathBuf};

use super::args::InputArgs;
use super::{Outcome, report};
use crate::compile::{Compilation, Options, compile};
use crate::diagnostic::render::{Format, lsp};
use crate::diagnostic::{Severity, words};
use crate::diff::{self, Action, Change, Impact, render};
use crate::emit;
use crate::failure::Failure;
use crate::ir::Site;

#[derive(clap::Args)]
pub struct Args {
    /// The model or IR file that describes the site as it is
    old: PathBuf,
    /// The model or IR file that describes it as it should be
    #[arg(required_unless_present = "legacy_env")]
    new: Option<PathBuf>,
    /// How to print the changes and diagnostics
    #[arg(long, value_enum, default_value = "human")]
    format: Output,
    /// Exit with 1 only for a change with this impact, or a worse one
    #[arg(long, value_enum, value_name = "IMPACT", default_value = "live")]
    fail_on: Impact,
    /// Let an intended change pass: a node, NODE:PATH for one part of it, or KIND/NAME
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    approve: Vec<String>,
    #[command(flatten)]
    input: InputArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Output {
    /// Each change with its details
    Human,
    /// One line for each thing that changes
    Short,
    /// One object with the changes, their totals and the diagnostics
    Json,
    /// A table for a pull-request comment
    Markdown,
    /// A SARIF 2.1.0 log
    Sarif,
    /// GitHub Actions workflow annotations
    Github,
}

impl Output {
    fn of_diagnostics(self) -> Format {
        match self {
            Output::Human | Output::Markdown => Format::Human,
            Output::Short => Format::Short,
            Output::Json => Format::Json,
            Output::Sarif => Format::Sarif,
            Output::Github => Format::Github,
        }
    }
}

pub fn run(args: &Args) -> Result<Outcome, Failure> {
    let inputs = args.input.inputs()?;
    let options = Options { targets: Some(Vec::new()), ..args.input.options(args.new.as_deref())? };
    let read = |options: &Options| report::with_progress("Reading", || compile(&inputs, options));
    let (mut old, mut new) = (read(&for_old_model(&args.old, &options))?, read(&options)?);
    // Nobody can mend the old model any more, so only what stops the comparison is told.
    old.diagnostics.retain(|diagnostic| diagnostic.severity == Severity::Error);

    let (Some(before), Some(after)) = (site(&old), site(&new)) else {
        let all = [old.findings(), new.findings()];
        report::diagnostics(args.format.of_diagnostics(), &all)?;
        report::say(&format!("Stopped by {}.", report::tally(&all).unwrap_or_default()));
        return Ok(Outcome::Refused);
    };
    let losses = emit::losses([(before, &old.analysis.settings), (after, &new.analysis.settings)]);
    let mut changes = diff::compare(before, after, losses);
    for name in args.approve.iter().map(|name| name.trim()).chain(new_approvals(&old, &new)) {
        if !name.is_empty() && !diff::approve(name, &mut changes) {
            report::say(&format!("`{}` is approved, but is no change.", words::excerpt(name)));
        }
    }
    if matches!(args.format, Output::Sarif | Output::Github) {
        annotate(&changes, &mut old, &mut new);
    }
    print(args.format, &changes, &old, &new)?;
    let needed: Vec<_> =
        changes.iter().flat_map(|change| change.needed_approvals(args.fail_on)).collect();
    if args.fail_on == Impact::Destructive && !needed.is_empty() {
        report::say(&format!(
            "If this is intended, approve {} with `--approve`.",
            words::listed(&needed)
        ));
    }
    let is_forbidden =
        options.deny_warnings && changes.iter().any(|change| change.forbidden.is_some());
    Ok(Outcome::refused_if(is_forbidden || !needed.is_empty()))
}

/// The project's approvals count only in the change that adds them, so that none is left open.
/// An old model that is no project cannot tell which those are.
fn new_approvals<'c>(old: &Compilation, new: &'c Compilation) -> Vec<&'c str> {
    let written = new.analysis.project.iter().flat_map(|project| &project.approve);
    match old.analysis.project.as_ref().filter(|_| old.analysis.has_project_file) {
        Some(old) => {
            written.filter(|name| !old.approve.contains(name)).map(|name| name.as_str()).collect()
        }
        None => Vec::new(),
    }
}

fn for_old_model(model: &Path, new: &Options) -> Options {
    Options { model: model.to_owned(), legacy_env: false, deny_warnings: false, ..new.clone() }
}

fn site(compilation: &Compilation) -> Option<&Site> {
    compilation.analysis.site.as_deref().filter(|_| !compilation.has_errors())
}

/// Adds each change to the diagnostics of the model whose text it points into.
fn annotate(changes: &[Change], old: &mut Compilation, new: &mut Compilation) {
    for change in changes {
        let side = if change.action == Action::Remove { &mut *old } else { &mut *new };
        let start = site(side).map(|site| site.span).unwrap_or_default();
        side.diagnostics.extend(diff::diagnostics(change, start));
    }
}

fn print(
    output: Output,
    changes: &[Change],
    old: &Compilation,
    new: &Compilation,
) -> Result<(), Failure> {
    let all = [old.findings(), new.findings()];
    if !matches!(output, Output::Json) {
        report::diagnostics(output.of_diagnostics(), &all)?;
    }
    report::print(&match output {
        Output::Human => render::plain(changes, true),
        Output::Short => render::plain(changes, false),
        Output::Json => render::json(changes, &lsp::publish_all(&all)),
        Output::Markdown => render::markdown(changes),
        Output::Sarif | Output::Github => String::new(),
    })?;
    report::say(&render::summary(changes));
    Ok(())
}
