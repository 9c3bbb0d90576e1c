//! The files of a model that is a folder.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use crate::diagnostic::Reported;
use crate::output::OUTPUT_MANIFEST;
use crate::project::is_named_project;
use crate::session::{Session, UNREADABLE_FILE, model_files};
use crate::source::{Span, text_of};

/// The model files below `folder`, except those in `foreign` and in any output folder.
pub fn list(
    folder: &Path,
    foreign: &[PathBuf],
    extensions: &[&str],
    named_at: Span,
    session: &mut Session<'_>,
) -> Result<Vec<PathBuf>, Reported> {
    let inputs = session.inputs;
    let mut paths = model_files(inputs, folder, extensions).map_err(|error| {
        let message = format!("cannot list `{}`: {error}", folder.display());
        session.report(
            UNREADABLE_FILE.at(named_at, message).help("check the folder, and any links in it"),
        )
    })?;
    let root = inputs.locate(folder);
    let foreign: Vec<_> = foreign
        .iter()
        .map(|path| inputs.locate(path))
        .filter(|path| !root.starts_with(path))
        .collect();
    // The folder may itself be the output folder, and then only its manifest tells them apart.
    let manifest = text_of(&folder.join(OUTPUT_MANIFEST), inputs).unwrap_or_default();
    let written: FxHashSet<PathBuf> = manifest.lines().map(|line| folder.join(line)).collect();
    let mut seen = FxHashSet::default();
    paths.retain(|path| {
        let mut above = path.ancestors().skip(1).take_while(|it| *it != folder);
        let is_output = written.contains(path)
            || above.any(|it| inputs.kind(&it.join(OUTPUT_MANIFEST)).is_ok());
        let location = inputs.locate(path);
        !is_output
            && !is_named_project(path)
            && !foreign.iter().any(|it| location.starts_with(it))
            && seen.insert(location)
    });
    Ok(paths)
}
