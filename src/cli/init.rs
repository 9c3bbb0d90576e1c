//! `rackc init`

use std::path::{Path, PathBuf};

use include_dir::{Dir, include_dir};

use super::{Outcome, files, report};
use crate::diagnostic::words;
use crate::failure::Failure;
use crate::source::tidy_path;

static STARTERS: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/stdlib/starters");
const FORMATS: [&str; 3] = ["rackc", "devops", "ardana"];

#[derive(clap::Args)]
pub struct Args {
    /// The folder to write to
    #[arg(default_value = ".")]
    folder: PathBuf,
    /// The format of the model
    #[arg(long, value_name = "FORMAT", default_value = "rackc", value_parser = FORMATS)]
    from: String,
}

pub fn run(args: &Args) -> Result<Outcome, Failure> {
    let starter: Vec<_> = STARTERS.get_dir(&args.from).into_iter().flat_map(Dir::files).collect();
    let place = |path: &Path| tidy_path(&args.folder.join(path.file_name().unwrap_or_default()));
    let paths: Vec<_> = starter.iter().map(|file| place(file.path())).collect();
    let help = "start in another folder, as in `rackc init lab`";
    files::ensure_free(paths.iter().map(PathBuf::as_path), help)?;
    files::create_folder(&args.folder)?;
    files::write_all(paths.iter().zip(starter.iter().map(|file| file.contents())))?;
    let names: Vec<_> = paths.iter().map(|path| path.display()).collect();
    let go_there = if args.folder == Path::new(".") {
        String::new()
    } else {
        format!("cd {} && ", args.folder.display())
    };
    report::say(&format!("Wrote {}. Next: {go_there}rackc compile", words::listed(&names)));
    Ok(Outcome::Success)
}
