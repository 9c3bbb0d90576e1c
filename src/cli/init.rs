//! `rackc init`

use std::path::{Path, PathBuf};

use include_dir::{Dir, include_dir};

use super::output::Replacement;
use super::{Outcome, report};
use crate::compile::{Failure, FileMode};
use crate::diagnostic::words;

static STARTERS: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/stdlib/starters");

#[derive(clap::Args)]
pub struct Args {
    /// The folder to write to
    #[arg(default_value = ".")]
    folder: PathBuf,
    /// The format of the model
    #[arg(long, value_name = "FORMAT", default_value = "rackc", value_parser = ["rackc", "devops", "ardana"])]
    from: String,
}

pub fn run(args: &Args) -> Result<Outcome, Failure> {
    let files: Vec<_> = STARTERS.get_dir(&args.from).into_iter().flat_map(Dir::files).collect();
    let place = |path: &Path| {
        crate::source::tidy_path(&args.folder.join(path.file_name().unwrap_or_default()))
    };
    if let Some(taken) =
        files.iter().map(|file| place(file.path())).find(|path| path.symlink_metadata().is_ok())
    {
        let failure = Failure::new(format!("`{}` already exists", taken.display()));
        return Err(failure.help("start in another folder, as in `rackc init lab`"));
    }
    std::fs::create_dir_all(&args.folder)
        .map_err(|error| Failure::io("create", &args.folder, &error))?;
    let staged = files
        .iter()
        .map(|file| Replacement::prepare(&place(file.path()), file.contents(), FileMode::Plain));
    staged.collect::<Result<Vec<_>, _>>()?.into_iter().try_for_each(Replacement::commit)?;
    let names: Vec<_> = files.iter().map(|file| place(file.path()).display().to_string()).collect();
    let go_there = if args.folder == Path::new(".") {
        String::new()
    } else {
        format!("cd {} && ", args.folder.display())
    };
    report::say(&format!("Wrote {}. Next: {go_there}rackc compile", words::listed(&names)));
    Ok(Outcome::Success)
}
