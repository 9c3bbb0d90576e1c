//! `rackc rewrite`

use std::path::PathBuf;
use std::time::{Duration, Instant};

use similar::algorithms::{Capture, Compact, Replace, myers};
use similar::udiff::UnifiedHunkHeader;
use similar::{DiffableStr, group_diff_ops};

use super::args::ModelArgs;
use super::{Outcome, files, report};
use crate::compile::Compilation;
use crate::diagnostic::render::Format;
use crate::diagnostic::words::count;
use crate::failure::Failure;
use crate::rewrite::{Revision, Workspace, rewrite};

const CONTEXT_LINES: usize = 3;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  rackc rewrite cloud/ --check                         Show the edits to an Ardana model
  rackc rewrite cloud/ --set 'dns_servers=[10.0.0.2]'  Make them, and set its DNS servers
  rackc rewrite lab.yaml                               Move a template to the shipped dialect
  rackc rewrite plugins/cache                          Move a plugin to the current format")]
pub struct Args {
    /// An Ardana folder, a devops template, a project that names one, or a plugin [default: .]
    model: Option<PathBuf>,
    /// Write nothing; print the edits as a unified diff, and fail if there are any
    #[arg(long)]
    check: bool,
    /// For images without LVM: move the root volume group of an Ardana model to an added disk
    #[arg(long)]
    move_root_volumes: bool,
    #[command(flatten)]
    common: ModelArgs,
}

pub fn run(args: &Args) -> Result<Outcome, Failure> {
    let options = args.common.input.options(args.model.as_deref())?;
    if options.legacy_env {
        return Err(
            Failure::new("`--legacy-env` gives no file to rewrite").help("name the template")
        );
    }
    let inputs = args.common.input.inputs()?;
    let mut workspace = Workspace::new(&inputs);
    let reports = report::with_progress("Rewriting", || {
        rewrite(&mut workspace, &options, args.move_root_volumes)
    })?;
    conclude(&workspace, &reports, args.check, args.common.format, ["rewrite", "Rewrote"])
}

/// Prints the reports, and then the edits if `is_check`, or else makes them.
pub fn conclude(
    workspace: &Workspace<'_>,
    reports: &[Compilation],
    is_check: bool,
    format: Format,
    [verb, done]: [&str; 2],
) -> Result<Outcome, Failure> {
    let all: Vec<_> = reports.iter().map(Compilation::findings).collect();
    report::diagnostics(format, &all)?;
    let tally = report::tally(&all);
    if reports.iter().any(Compilation::has_errors) {
        report::say(&format!("Stopped by {}. No file was changed.", tally.unwrap_or_default()));
        return Ok(Outcome::Refused);
    }
    let tally = tally.map(|tally| format!("; {tally}")).unwrap_or_default();
    let changed = workspace.revisions().count();
    let files = count(changed, "file");
    if changed == 0 {
        report::say(&format!("Nothing to {verb}{tally}."));
    } else if is_check {
        let text: String = workspace.revisions().map(diff).collect();
        report::result(format, &text)?;
        report::say(&format!("{files} would change{tally}. Run without `--check` to accept."));
    } else {
        save(workspace)?;
        for revision in workspace.revisions() {
            let verb = match revision.old {
                _ if revision.is_removal => "removed",
                Some(_) => "changed",
                None => "added",
            };
            report::say(&format!("{verb}: {}", revision.path.display()));
        }
        report::say(&format!("{done} {files}{tally}."));
    }
    Ok(Outcome::refused_if(is_check && changed > 0))
}

pub fn save(workspace: &Workspace<'_>) -> Result<(), Failure> {
    let (removals, mut revisions): (Vec<_>, Vec<_>) =
        workspace.revisions().partition(|revision| revision.is_removal);
    // New files go first, so that a run that is killed leaves no reference to nothing.
    revisions.sort_by_key(|revision| revision.old.is_some());
    files::write_all(revisions.into_iter().map(|revision| (&revision.path, revision.bytes())))?;
    removals.into_iter().try_for_each(|Revision { path, .. }| {
        std::fs::remove_file(path).map_err(|error| Failure::io("remove", path, &error))
    })
}

fn diff(revision: &Revision) -> String {
    let path = revision.path.display().to_string();
    let old_path = if revision.old.is_some() { &path } else { "/dev/null" };
    let (old, new) = (revision.old.clone().unwrap_or_default(), &revision.new);
    let new_path = if revision.is_removal { "/dev/null" } else { &path };
    unified_diff([old_path, new_path], [&old.text, &new.text], [&old.masked, &new.masked])
}

/// Each pair is the old and the new. The diff is worked out on `texts` and shows the lines of
/// `masked`, so a change that a mask hides is still seen to be one.
pub fn unified_diff(paths: [&str; 2], texts: [&str; 2], masked: [&str; 2]) -> String {
    let [old_lines, new_lines] = masked.map(DiffableStr::tokenize_lines);
    let [old, new] = texts.map(DiffableStr::tokenize_lines);
    // `TextDiff` would compile every one of the crate's algorithms.
    let mut steps = Compact::new(Replace::new(Capture::new()), &old, &new);
    let deadline = Some(Instant::now() + Duration::from_secs(2));
    let Ok(()) = myers::diff_deadline(&mut steps, &old, 0..old.len(), &new, 0..new.len(), deadline);
    let mut text = format!("--- {}\n+++ {}\n", paths[0], paths[1]);
    for hunk in group_diff_ops(steps.into_inner().into_inner().into_ops(), CONTEXT_LINES) {
        text += &format!("{}\n", UnifiedHunkHeader::new(&hunk));
        for change in hunk.iter().flat_map(|step| step.iter_changes(&old, &new)) {
            let new_line = change.new_index().and_then(|index| new_lines.get(index));
            let line = new_line.or(change.old_index().and_then(|index| old_lines.get(index)));
            text += &format!("{}{}", change.tag(), line.copied().unwrap_or_default());
            if !change.value().ends_with_newline() {
                text += "\n\\ No newline at end of file\n";
            }
        }
    }
    text
}
