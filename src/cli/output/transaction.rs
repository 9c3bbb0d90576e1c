//! Changes several files so that either all of them change or none.
//!
//! New content is staged beside its place, since a link or a mount may put that on another file
//! system. What is replaced or removed is kept until the last step has succeeded.

use std::path::{Path, PathBuf};
use std::{fs, io};

use indexmap::IndexMap;
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use tempfile::{Builder, TempDir, TempPath};

use super::replace::{self, Replacement};
use crate::failure::Failure;
use crate::output::OutputFile;
use crate::source::tidy_path;

/// What the name of every temporary file and folder starts with.
pub const STAGING: &str = ".rackc-staging";

#[derive(Default)]
pub struct Transaction {
    steps: Vec<Step>,
    removed: FxHashSet<PathBuf>,
}

/// What is to be at a path.
struct Step {
    path: PathBuf,
    new: Staged,
}

enum Staged {
    Nothing,
    File(TempPath),
    /// A folder that does not exist yet is moved whole, which makes a first run fast.
    Folder(TempDir),
}

/// A step that has been taken, with what was at its path.
struct Taken {
    path: PathBuf,
    old: Option<TempPath>,
}

fn beside<T>(path: &Path, make: impl FnMut(&Path) -> io::Result<T>) -> io::Result<TempPath> {
    let folder = tidy_path(path.parent().unwrap_or(path));
    Ok(Builder::new().prefix(STAGING).make_in(folder, make)?.into_temp_path())
}

impl Transaction {
    pub fn replace(&mut self, Replacement { staged, path }: Replacement) {
        self.steps.push(Step { path, new: Staged::File(staged) });
    }

    pub fn remove(&mut self, path: PathBuf) {
        self.removed.insert(path.clone());
        self.steps.push(Step { path, new: Staged::Nothing });
    }

    /// `files` is sorted by path.
    pub fn write(&mut self, folder: &Path, files: &[&OutputFile]) -> Result<(), Failure> {
        let mut by_new_folder: IndexMap<Option<PathBuf>, Vec<&OutputFile>> = IndexMap::new();
        let mut last_new: Option<PathBuf> = None;
        for neighbours in files.chunk_by(|one, next| one.path.parent() == next.path.parent()) {
            let path = &neighbours[0].path;
            if !last_new.as_ref().is_some_and(|new| path.starts_with(new)) {
                last_new = self.first_missing_folder(folder, path)?;
            }
            by_new_folder.entry(last_new.clone()).or_default().extend(neighbours);
        }
        for (new_folder, files) in by_new_folder {
            match new_folder {
                Some(new) => self.steps.push(stage_folder(folder, &new, &files)?),
                None => {
                    let staged =
                        files.par_iter().map(|file| stage_file(folder.join(&file.path), file));
                    self.steps.extend(staged.collect::<Result<Vec<_>, _>>()?);
                }
            }
        }
        Ok(())
    }

    fn first_missing_folder(&self, folder: &Path, file: &Path) -> Result<Option<PathBuf>, Failure> {
        let mut above = PathBuf::new();
        for name in file.parent().into_iter().flatten() {
            above.push(name);
            let path = folder.join(&above);
            if path.symlink_metadata().is_err() || self.removed.contains(&path) {
                return Ok(Some(above));
            }
            if !path.is_dir() {
                let what =
                    if path.is_symlink() { "a link that leads to no folder" } else { "a file" };
                let failure =
                    Failure::new(format!("`{}` has to be a folder, but is {what}", path.display()));
                return Err(failure.help("move it away; nothing was changed"));
            }
        }
        Ok(None)
    }

    pub fn commit(self) -> Result<(), Failure> {
        let mut taken = Vec::new();
        for step in self.steps {
            let path = step.path.clone();
            match step.take() {
                Ok(done) => taken.push(done),
                Err(error) => {
                    let failed =
                        taken.into_iter().rev().filter_map(|done| done.undo().err()).count();
                    let state = match failed {
                        0 => "nothing was changed",
                        _ => "some files could not be put back; compile again once this is mended",
                    };
                    return Err(Failure::io("write", &path, &error).help(state));
                }
            }
        }
        Ok(())
    }
}

fn stage_file(path: PathBuf, file: &OutputFile) -> Result<Step, Failure> {
    let staged = match path.symlink_metadata().is_ok_and(|found| found.is_dir()) {
        true => Err(io::ErrorKind::IsADirectory.into()),
        false => {
            beside(&path, |staged| replace::create(staged, file.content.as_bytes(), file.mode))
        }
    };
    let staged = staged.map_err(|error| Failure::io("write", &path, &error))?;
    Ok(Step { path, new: Staged::File(staged) })
}

fn stage_folder(folder: &Path, new: &Path, files: &[&OutputFile]) -> Result<Step, Failure> {
    let path = folder.join(new);
    let failed = |place: &Path, error| Failure::io("write", &folder.join(place), &error);
    let staging = Builder::new()
        .prefix(STAGING)
        .tempdir_in(path.parent().unwrap_or(folder))
        .map_err(|error| failed(new, error))?;
    let place =
        |file: &OutputFile| staging.path().join(file.path.strip_prefix(new).unwrap_or(&file.path));
    for neighbours in files.chunk_by(|one, next| one.path.parent() == next.path.parent()) {
        let first = neighbours[0];
        fs::create_dir_all(place(first).with_file_name(""))
            .map_err(|error| failed(&first.path, error))?;
    }
    files.par_iter().try_for_each(|file| {
        replace::create(&place(file), file.content.as_bytes(), file.mode)
            .map_err(|error| failed(&file.path, error))
    })?;
    Ok(Step { path, new: Staged::Folder(staging) })
}

impl Step {
    fn take(self) -> io::Result<Taken> {
        let Step { path, new } = self;
        // A second name keeps the old content, while a reader of the path never finds it missing.
        let keep =
            |kept: &Path| fs::hard_link(&path, kept).or_else(|_| fs::copy(&path, kept).map(drop));
        let old = path.symlink_metadata().is_ok().then(|| beside(&path, keep)).transpose()?;
        match new {
            Staged::Nothing => fs::remove_file(&path)?,
            Staged::File(staged) => staged.persist(&path)?,
            Staged::Folder(staged) => {
                fs::rename(staged.path(), &path)?;
                _ = staged.keep();
            }
        }
        Ok(Taken { path, old })
    }
}

impl Taken {
    fn undo(self) -> io::Result<()> {
        match self.old {
            Some(old) => Ok(old.persist(&self.path)?),
            None if self.path.is_dir() => fs::remove_dir_all(&self.path),
            None => fs::remove_file(&self.path),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// No file system fails on request, so a staged file is taken away before its turn.
    #[test]
    fn a_step_that_fails_undoes_those_before_it() {
        let folder = tempfile::tempdir().unwrap();
        let place = |name: &str| folder.path().join(name);
        ["changed", "stale"].iter().for_each(|name| fs::write(place(name), "old").unwrap());
        let files =
            ["added", "changed", "new/file"].map(|path| OutputFile::new(path, "new".into()));
        let mut transaction = Transaction::default();
        transaction.remove(place("stale"));
        transaction.write(folder.path(), &files.each_ref()).unwrap();
        let last = Replacement::prepare(&place("last"), b"new").unwrap();
        fs::remove_file(&last.staged).unwrap();
        transaction.replace(last);

        assert!(transaction.commit().is_err());
        let entries = fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path());
        let mut left: Vec<_> =
            entries.map(|path| (fs::read_to_string(&path).unwrap(), path)).collect();
        left.sort();
        assert_eq!(left, ["changed", "stale"].map(|name| ("old".to_owned(), place(name))));
    }
}
