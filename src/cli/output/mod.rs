//! Brings the output folder up to date, without ever leaving a file half written.
//!
//! New content is first written to a staging folder inside it. Only when all of that has
//! succeeded is anything moved into place. A manifest says which files are rackc's to remove.

mod replace;
mod review;

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use rayon::prelude::*;

pub use replace::Replacement;

use crate::failure::Failure;
use crate::output::{OUTPUT_MANIFEST, OutputFile};

const STAGING: &str = ".rackc-staging";
const MANIFEST_HEADER: &str = "# The files that rackc wrote here. It removes no others.\n";

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Unchanged,
    Changed,
    Added,
}

pub struct Changes<'a> {
    folder: &'a Path,
    files: Vec<(&'a OutputFile, State)>,
    /// What rackc wrote earlier and makes no more.
    removed: Vec<String>,
    old_manifest: String,
    /// What the manifest lists for targets that did not run.
    kept: Vec<String>,
}

impl<'a> Changes<'a> {
    /// With `selected`, the files of all other targets are left alone.
    pub fn find(
        folder: &'a Path,
        files: &'a [OutputFile],
        selected: Option<&[String]>,
    ) -> Result<Self, Failure> {
        let manifest = folder.join(OUTPUT_MANIFEST);
        let old_manifest = match fs::read(&manifest) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => {
                return Err(Failure::io("read", &manifest, &error));
            }
            other => String::from_utf8_lossy(&other.unwrap_or_default()).into_owned(),
        };
        let is_made = |path: &str| {
            files.binary_search_by(|file| file.path.as_os_str().cmp(path.as_ref())).is_ok()
        };
        let listed = old_manifest
            .lines()
            .filter(|line| !line.starts_with('#') && !is_made(line) && is_inside(folder, line));
        let has_run = |path: &String| {
            selected.is_none_or(|targets| targets.iter().any(|it| Path::new(path).starts_with(it)))
        };
        let (removed, kept) = listed.map(String::from).partition(has_run);
        let exists = folder.exists();
        let files = files.par_iter().map(|file| {
            (file, if exists { state(&folder.join(&file.path), file) } else { State::Added })
        });
        Ok(Changes { folder, files: files.collect(), removed, old_manifest, kept })
    }

    fn pending(&self) -> impl Iterator<Item = &'a OutputFile> {
        self.files.iter().filter(|(_, state)| *state != State::Unchanged).map(|(file, _)| *file)
    }

    pub fn summary(&self) -> String {
        let written = self.pending().count();
        let mut summary = format!("{} written", crate::diagnostic::words::count(written, "file"));
        for (number, what) in
            [(self.files.len() - written, "unchanged"), (self.removed.len(), "removed")]
        {
            summary.extend((number > 0).then(|| format!(", {number} {what}")));
        }
        summary
    }

    fn manifest(&self, also: &[String]) -> String {
        let made = self.files.iter().filter_map(|(file, _)| file.path.to_str());
        let mut paths: Vec<&str> =
            made.chain(self.kept.iter().chain(also).map(String::as_str)).collect();
        paths.sort();
        paths.into_iter().fold(MANIFEST_HEADER.to_owned(), |text, path| text + path + "\n")
    }

    pub fn apply(&self) -> Result<(), Failure> {
        let is_current = self.pending().next().is_none() && self.manifest(&[]) == self.old_manifest;
        if is_current && self.leftovers().next().is_none() {
            return Ok(());
        }
        let is_new = !self.folder.exists();
        fs::create_dir_all(self.folder)
            .map_err(|error| Failure::io("create", self.folder, &error))?;
        // Two runs on one folder take turns. Where the file system has no locks, they cannot.
        let turn = fs::File::open(self.folder).inspect(|folder| _ = folder.lock());
        self.leftovers().for_each(|staging| _ = fs::remove_dir_all(staging));
        let outcome = tempfile::TempDir::with_prefix_in(STAGING, self.folder)
            .map_err(|error| Failure::io("write", self.folder, &error))
            .and_then(|staging| {
                self.stage(staging.path()).and_then(|()| self.commit(staging.path()))
            });
        if outcome.is_err() && is_new {
            _ = fs::remove_dir(self.folder);
        }
        drop(turn);
        outcome
    }

    /// The staging folders of runs that were killed.
    fn leftovers(&self) -> impl Iterator<Item = PathBuf> {
        let entries = fs::read_dir(self.folder).into_iter().flatten().flatten();
        let staged =
            entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(STAGING));
        staged.map(|entry| entry.path())
    }

    fn stage(&self, staging: &Path) -> Result<(), Failure> {
        let pending: Vec<_> = self.pending().collect();
        let mut folders: Vec<_> =
            pending.iter().filter_map(|file| file.path.parent()).chain([Path::new("")]).collect();
        folders.dedup_by_key(|folder| folder.as_os_str());
        let failed = |path: &Path, error| Failure::io("write", &self.folder.join(path), &error);
        folders.into_iter().try_for_each(|it| {
            fs::create_dir_all(staging.join(it)).map_err(|error| failed(it, error))
        })?;
        pending.par_iter().try_for_each(|file| {
            let destination = || self.folder.join(&file.path);
            if !self.old_manifest.is_empty() && destination().is_dir() {
                return Err(failed(&file.path, io::ErrorKind::IsADirectory.into()));
            }
            replace::create(&staging.join(&file.path), file.content.as_bytes(), file.mode)
                .map_err(|error| failed(&file.path, error))
        })
    }

    fn commit(&self, staging: &Path) -> Result<(), Failure> {
        let write_manifest = |also| {
            let (staged, path) = (staging.join(OUTPUT_MANIFEST), self.folder.join(OUTPUT_MANIFEST));
            fs::write(&staged, self.manifest(also))
                .and_then(|()| fs::rename(&staged, &path))
                .map_err(|error| Failure::io("write", &path, &error))
        };
        // Until the old files are gone the manifest lists them too, so a killed run forgets none.
        write_manifest(&self.removed)?;
        let mut emptied = BTreeSet::new();
        for path in &self.removed {
            let full = self.folder.join(path);
            match fs::remove_file(&full) {
                Err(error) if error.kind() != io::ErrorKind::NotFound => {
                    return Err(Failure::io("remove", &full, &error));
                }
                _ => emptied
                    .extend(Path::new(path).ancestors().skip(1).filter(|it| *it != Path::new(""))),
            }
        }
        emptied.iter().rev().for_each(|folder| _ = fs::remove_dir(self.folder.join(folder)));
        move_into(staging, self.folder)?;
        if self.removed.is_empty() { Ok(()) } else { write_manifest(&[]) }
    }
}

/// A folder that does not exist yet is moved whole, which makes a first run fast.
fn move_into(from: &Path, to: &Path) -> Result<(), Failure> {
    let entries: Vec<_> = fs::read_dir(from)
        .and_then(Iterator::collect)
        .map_err(|error| Failure::io("list", from, &error))?;
    entries.into_iter().try_for_each(|entry: fs::DirEntry| {
        let destination = to.join(entry.file_name());
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) && destination.is_dir() {
            return move_into(&entry.path(), &destination);
        }
        fs::rename(entry.path(), &destination)
            .map_err(|error| Failure::io("write", &destination, &error))
    })
}

/// The manifest may have been edited, and a link must not lead a removal out of the folder.
fn is_inside(folder: &Path, listed: &str) -> bool {
    let path = PathBuf::from(listed);
    let is_plain = path.components().all(|part| matches!(part, Component::Normal(_)));
    let through_link =
        || path.ancestors().skip(1).any(|it| it != Path::new("") && folder.join(it).is_symlink());
    is_plain
        && !through_link()
        && folder.join(&path).symlink_metadata().is_ok_and(|it| !it.is_dir())
}

fn state(path: &Path, file: &OutputFile) -> State {
    let Ok(found) = fs::metadata(path) else { return State::Added };
    let is_same = found.is_file()
        && found.len() == file.content.len() as u64
        && replace::has_mode(&found, file.mode)
        && fs::read(path).is_ok_and(|bytes| bytes == file.content.as_bytes());
    if is_same { State::Unchanged } else { State::Changed }
}
