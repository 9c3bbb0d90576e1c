//! Changes several files so that either all of them change or none.
//!
//! What is replaced or removed is kept until the last step has succeeded.

use std::path::{Path, PathBuf};
use std::{fs, io};

use rustc_hash::FxHashSet;
use tempfile::{Builder, TempDir, TempPath};

use super::replace::Replacement;
use crate::failure::Failure;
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

pub enum Staged {
    Nothing,
    File(TempPath),
    Folder(TempDir),
}

/// A step that has been taken, with what was at its path.
struct Taken {
    path: PathBuf,
    old: Option<TempPath>,
}

pub fn beside<T>(path: &Path, make: impl FnMut(&Path) -> io::Result<T>) -> io::Result<TempPath> {
    let folder = tidy_path(path.parent().unwrap_or(path));
    Ok(Builder::new().prefix(STAGING).make_in(folder, make)?.into_temp_path())
}

pub fn no_folder(path: &Path) -> Failure {
    let what = if path.is_symlink() { "a link that leads to no folder" } else { "a file" };
    let failure = Failure::new(format!("`{}` has to be a folder, but is {what}", path.display()));
    failure.help("move it away; nothing was changed")
}

impl Transaction {
    pub fn replace(&mut self, Replacement { staged, path }: Replacement) {
        self.steps.push(Step { path, new: Staged::File(staged) });
    }

    pub fn remove(&mut self, path: PathBuf) {
        self.removed.insert(path.clone());
        self.steps.push(Step { path, new: Staged::Nothing });
    }

    /// A new folder can take the place only of a file that an earlier step removes.
    pub fn put(&mut self, path: PathBuf, new: Staged) -> Result<(), Failure> {
        let is_in_the_way = || path.symlink_metadata().is_ok() && !self.removed.contains(&path);
        if matches!(new, Staged::Folder(_)) && is_in_the_way() {
            return Err(no_folder(&path));
        }
        self.steps.push(Step { path, new });
        Ok(())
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
    use super::super::staging::Staging;
    use super::*;
    use crate::output::OutputFile;

    /// No file system fails on request, so a staged file is taken away before its turn.
    #[test]
    fn a_step_that_fails_undoes_those_before_it() {
        let folder = tempfile::tempdir().unwrap();
        let place = |name: &str| folder.path().join(name);
        ["changed", "stale"].iter().for_each(|name| fs::write(place(name), "old").unwrap());
        let mut staging = Staging::new(folder.path());
        for path in ["added", "changed", "new/file"] {
            staging.add(&OutputFile::new(path, "new".into()));
        }
        let mut transaction = Transaction::default();
        transaction.remove(place("stale"));
        staging.hand_over(&mut transaction).unwrap();
        let last = Replacement::prepare(&place("last"), b"new").unwrap();
        fs::remove_file(&last.staged).unwrap();
        transaction.replace(last);

        assert!(transaction.commit().is_err());
        drop(staging);
        let entries = fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path());
        let mut left: Vec<_> =
            entries.map(|path| (fs::read_to_string(&path).unwrap(), path)).collect();
        left.sort();
        assert_eq!(left, ["changed", "stale"].map(|name| ("old".to_owned(), place(name))));
    }
}
