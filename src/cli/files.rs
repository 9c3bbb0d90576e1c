//! Writes a set of files outside the output folder: starters, and edited models.

use std::path::Path;

use super::output::Replacement;
use crate::failure::Failure;

/// Fails if anything is at one of the paths, even a broken link.
pub fn ensure_free<'a>(
    paths: impl IntoIterator<Item = &'a Path>,
    help: &str,
) -> Result<(), Failure> {
    match paths.into_iter().find(|path| path.symlink_metadata().is_ok()) {
        Some(taken) => {
            Err(Failure::new(format!("`{}` already exists", taken.display())).help(help))
        }
        None => Ok(()),
    }
}

pub fn create_folder(folder: &Path) -> Result<(), Failure> {
    std::fs::create_dir_all(folder).map_err(|error| Failure::io("create", folder, &error))
}

/// No file is replaced until all have been written beside their places.
pub fn write_all(
    files: impl IntoIterator<Item = (impl AsRef<Path>, impl AsRef<[u8]>)>,
) -> Result<(), Failure> {
    let mut staged = Vec::new();
    for (path, content) in files {
        staged.push(Replacement::prepare(path.as_ref(), content.as_ref())?);
    }
    staged.into_iter().try_for_each(Replacement::commit)
}
