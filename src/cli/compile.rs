//! `rackc compile`

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use super::args::ModelArgs;
use super::output::{Arrivals, Changes, Run, Turns};
use super::{Outcome, report};
use crate::compile::{Compilation, compile_to};
use crate::diagnostic::words::count;
use crate::failure::Failure;
use crate::output::Destination;
use crate::project::{Project, is_named_project};
use crate::source::tidy_path;

const USUAL_OUTPUT: &str = "out";

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  rackc compile                          The project in this folder, to out/
  rackc compile cloud/ -t heat -o build  An Ardana model, to Heat alone
  rackc compile --check --locked         In CI: fail if out/ or rackc.lock is stale")]
pub struct Args {
    /// A project file or its folder, a devops template, an Ardana folder, a heat model, Collins JSON or an IR file [default: .]
    model: Option<PathBuf>,
    /// The folder to write to [default: out, or out/variants/NAME for a variant]
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    /// The targets to write [default: all that apply to the site]
    #[arg(short, long, value_name = "TARGET,...", value_delimiter = ',')]
    targets: Option<Vec<String>>,
    /// Write nothing; show how DIR differs from what would be written, and fail if it does
    #[arg(long)]
    check: bool,
    /// Fail if the lock file would change
    #[arg(long)]
    locked: bool,
    #[command(flatten)]
    common: ModelArgs,
}

pub fn run(args: &Args) -> Result<Outcome, Failure> {
    let mut options = args.common.input.options(args.model.as_deref())?;
    options.targets.clone_from(&args.targets);
    options.output_dir = Some(args.output.clone().unwrap_or(USUAL_OUTPUT.into()));
    options.locked = args.locked;
    let inputs = args.common.input.inputs()?;
    // From before the lock file is read, or two runs would each give out the same free address.
    let mut turns = Turns::default();
    let model = tidy_path(&options.model);
    let project_folder = if model.is_dir() { model } else { tidy_path(&model.with_file_name("")) };
    turns.wait_for(&project_folder);
    let arrivals = OnceCell::new();
    let mut open = |project: &Project| -> &dyn Destination {
        arrivals
            .get_or_init(|| Arrivals::open(output_folder(args, project), args.check, &mut turns))
    };
    let compilation =
        report::with_progress("Compiling", || compile_to(&inputs, &options, &mut open))?;
    let is_accepted = report::accepted(args.common.format, &compilation)?;
    let outcome = match arrivals.into_inner().filter(|_| is_accepted) {
        Some(arrivals) => finish(args, &compilation, arrivals, &project_folder),
        None => Ok(Outcome::Refused),
    };
    // The process is about to end, and freeing a large site piece by piece takes real time.
    std::mem::forget(compilation);
    outcome
}

/// A variant must not write over what its base has written.
fn output_folder(args: &Args, project: &Project) -> PathBuf {
    let name = args.model.as_ref().filter(|_| project.extends.is_some());
    match (&args.output, name.and_then(|model| variant_name(model))) {
        (Some(given), _) => given.clone(),
        (None, Some(name)) => Path::new(USUAL_OUTPUT).join("variants").join(name),
        (None, None) => USUAL_OUTPUT.into(),
    }
}

/// `staging.yaml`, `staging` and `staging/rackc.yaml` are all `staging`. The working folder's own
/// project has no name.
fn variant_name(model: &Path) -> Option<&std::ffi::OsStr> {
    if is_named_project(model) { model.parent()?.file_name() } else { model.file_stem() }
}

fn finish(
    args: &Args,
    compilation: &Compilation,
    arrivals: Arrivals,
    project_folder: &Path,
) -> Result<Outcome, Failure> {
    let output = arrivals.folder.clone();
    let analysis = &compilation.analysis;
    let read =
        compilation.sources.files().filter(|file| file.location.is_some()).map(|file| &file.path);
    let run = Run {
        project_folder,
        selected: args.targets.as_ref().map(|_| compilation.targets.as_slice()),
        known_targets: analysis.known_targets.iter().map(|(name, _)| name.as_str()).collect(),
        inputs: read
            .chain(&analysis.other_inputs)
            .chain(&args.common.input.env_file)
            .map(PathBuf::as_path)
            .collect(),
    };
    let changes = Changes::find(arrivals, &run)?;
    let folder = output.display();
    if args.check {
        let (text, differing) = changes.review();
        report::result(args.common.format, &text)?;
        report::say(&match differing {
            0 => {
                format!("`{folder}` is up to date ({}).", count(changes.file_count(), "file"))
            }
            _ => format!(
                "{} in `{folder}` would change. Run `rackc compile` to accept.",
                count(differing, "file")
            ),
        });
        return Ok(Outcome::refused_if(differing > 0));
    }
    let mut summary =
        format!("Compiled {} to `{folder}`: {}", subject(compilation), changes.summary());
    report::with_progress("Writing", || changes.apply(compilation.lock_file()))?;
    summary
        .extend(compilation.lock_file().map(|lock| format!("; updated `{}`", lock.path.display())));
    summary.extend(report::tally(&[compilation.findings()]).map(|tally| format!("; {tally}")));
    report::say(&(summary + "."));
    Ok(Outcome::Success)
}

fn subject(compilation: &Compilation) -> String {
    let site = compilation.analysis.site.iter();
    site.map(|site| format!("`{}` ({})", site.name, count(site.nodes.len(), "node"))).collect()
}
