//! Brings the output folder up to date, as a whole or not at all.
//!
//! A manifest says which files are rackc's to remove.

mod arrivals;
mod replace;
mod review;
mod staging;
mod transaction;
mod turn;

use std::borrow::Cow;
use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::os::unix::fs::MetadataExt;
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use rustc_hash::FxHashMap;

pub use self::arrivals::Arrivals;
use self::arrivals::State;
pub use self::replace::Replacement;
use self::staging::Staging;
use self::transaction::{STAGING, Transaction};
pub use self::turn::Turns;
use crate::diagnostic::words::count;
use crate::failure::Failure;
use crate::output::{OUTPUT_MANIFEST, OutputFile};

const MANIFEST_HEADER: &str = "# The files that rackc wrote here. It removes no others.\n";

/// What a run has for the output folder.
pub struct Run<'a> {
    /// If some targets were chosen, the files of all others are left alone.
    pub selected: Option<&'a [String]>,
    pub known_targets: Vec<&'a str>,
    /// The files that the run has read.
    pub inputs: Vec<&'a Path>,
    /// Where the lock file is staged.
    pub project_folder: &'a Path,
}

pub struct Changes<'a> {
    folder: PathBuf,
    /// Sorted by path.
    files: Vec<(PathBuf, State)>,
    staging: Option<Staging>,
    held: Vec<(OutputFile, State)>,
    /// What rackc wrote earlier and makes no more.
    removed: Vec<String>,
    old_manifest: String,
    /// What the manifest lists for targets that did not run.
    kept: Vec<String>,
    /// An output that differs from the input at its place, with that input.
    clash: Option<(PathBuf, &'a Path)>,
    project_folder: &'a Path,
    has_all_targets: bool,
}

impl<'a> Changes<'a> {
    pub fn find(arrivals: Arrivals, run: &Run<'a>) -> Result<Self, Failure> {
        let Arrivals { folder, states, mut staging, held, .. } = arrivals;
        staging.iter_mut().try_for_each(Staging::check)?;
        let files = states.sorted_by(|(path, _)| path);
        let held = held.sorted_by(|(file, _)| &file.path);
        let manifest = folder.join(OUTPUT_MANIFEST);
        let old_manifest = match fs::read(&manifest) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => {
                return Err(Failure::io("read", &manifest, &error));
            }
            other => String::from_utf8_lossy(&other.unwrap_or_default()).into_owned(),
        };
        let inputs: FxHashMap<_, _> =
            run.inputs.iter().filter_map(|input| Some((identity(input)?, *input))).collect();
        let input_at = |path: &Path| inputs.get(&identity(&folder.join(path))?).copied();
        let is_made = |path: &str| {
            files.binary_search_by(|(made, _)| made.as_os_str().cmp(path.as_ref())).is_ok()
        };
        let listed = old_manifest.lines().filter(|line| !line.starts_with('#') && !is_made(line));
        let listed = listed.filter(|line| is_ours(&folder, Path::new(line), &run.known_targets));
        // On a file system that ignores case, a name that is now spelt otherwise is the same file.
        let by_lower_case = LazyCell::new(|| {
            let made = files.iter().map(|(path, _)| (path.as_os_str().to_ascii_lowercase(), path));
            made.collect::<FxHashMap<_, _>>()
        });
        let listed = listed.filter(|line| {
            let respelt = by_lower_case.get(OsStr::new(&line.to_ascii_lowercase()));
            respelt.is_none_or(|made| identity(&folder.join(made)) != identity(&folder.join(line)))
        });
        let is_stale = |path: &String| {
            let (path, chosen) = (Path::new(path), run.selected);
            chosen.is_none_or(|targets| targets.iter().any(|target| path.starts_with(target)))
                && input_at(path).is_none()
        };
        let (removed, kept) = listed.map(String::from).partition(is_stale);
        drop(by_lower_case);
        let mut changed = files.iter().filter(|(_, state)| *state == State::Changed);
        let clash = changed.find_map(|(path, _)| Some((folder.join(path), input_at(path)?)));
        Ok(Changes {
            folder,
            files,
            staging,
            held,
            removed,
            old_manifest,
            kept,
            clash,
            project_folder: run.project_folder,
            has_all_targets: run.selected.is_none(),
        })
    }

    pub fn file_count(&self) -> usize {
        self.files.len()
    }

    fn pending(&self) -> usize {
        self.files.iter().filter(|(_, state)| *state != State::Unchanged).count()
    }

    pub fn summary(&self) -> String {
        let written = self.pending();
        let mut summary = format!("{} written", count(written, "file"));
        for (number, what) in
            [(self.files.len() - written, "unchanged"), (self.removed.len(), "removed")]
        {
            summary.extend((number > 0).then(|| format!(", {number} {what}")));
        }
        summary
    }

    fn manifest(&self, also: &[String]) -> String {
        let made = self.files.iter().filter_map(|(path, _)| path.to_str());
        let mut paths: Vec<&str> =
            made.chain(self.kept.iter().chain(also).map(String::as_str)).collect();
        paths.sort();
        paths.into_iter().fold(MANIFEST_HEADER.to_owned(), |text, path| text + path + "\n")
    }

    /// The lock file changes together with the folder.
    pub fn apply(mut self, lock: Option<&OutputFile>) -> Result<(), Failure> {
        if let Some((output, input)) = &self.clash {
            let message = format!(
                "writing `{}` would replace `{}`, which this run reads",
                output.display(),
                input.display()
            );
            return Err(Failure::new(message)
                .help("copy that file elsewhere, or name another folder with `-o`"));
        }
        let Some(mut staging) = self.staging.take() else { return Ok(()) };
        let manifest = self.manifest(&[]);
        if self.pending() > 0 || manifest != self.old_manifest || lock.is_some() {
            staging.mark();
            staging.check()?;
            self.transaction(lock, &manifest, &mut staging)?.commit()?;
        }
        if staging.has_leftovers {
            self.remove_leftovers();
            // Targets that did not run may have leftovers in folders that this run does not know.
            if !self.has_all_targets {
                _ = fs::create_dir(self.folder.join(STAGING));
            }
        }
        let folders: BTreeSet<_> =
            self.removed.iter().flat_map(|path| folders_above(Path::new(path))).collect();
        // Only an empty folder goes, and never a link to one.
        folders.iter().rev().for_each(|folder| _ = fs::remove_dir(self.folder.join(folder)));
        Ok(())
    }

    /// In an order in which a run that is killed forgets no address and no file.
    fn transaction(
        &self,
        lock: Option<&OutputFile>,
        manifest: &str,
        staging: &mut Staging,
    ) -> Result<Transaction, Failure> {
        let (mut transaction, listing) =
            (Transaction::default(), self.folder.join(OUTPUT_MANIFEST));
        if let Some(lock) = lock {
            transaction.replace(Replacement::prepare(&lock.path, lock.content.as_bytes())?);
        }
        let until_removed: Cow<str> = if self.removed.is_empty() {
            manifest.into()
        } else {
            self.manifest(&self.removed).into()
        };
        if until_removed != self.old_manifest {
            transaction.replace(Replacement::prepare(&listing, until_removed.as_bytes())?);
        }
        self.removed.iter().for_each(|path| transaction.remove(self.folder.join(path)));
        staging.hand_over(&mut transaction)?;
        if !self.removed.is_empty() {
            transaction.replace(Replacement::prepare(&listing, manifest.as_bytes())?);
        }
        Ok(transaction)
    }

    /// A run that was killed has left its staged files beside their places.
    fn remove_leftovers(&self) {
        let listed = self.old_manifest.lines().map(Path::new).filter(|path| is_plain(path));
        let paths = self.files.iter().map(|(path, _)| path.as_path()).chain(listed);
        let folders: BTreeSet<_> = paths.flat_map(folders_above).chain([Path::new("")]).collect();
        let entries = folders
            .into_iter()
            .rev()
            .map(|folder| self.folder.join(folder))
            .chain([self.project_folder.to_owned()])
            .flat_map(fs::read_dir)
            .flatten()
            .flatten();
        for entry in
            entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(STAGING))
        {
            _ = fs::remove_file(entry.path()).or_else(|_| fs::remove_dir_all(entry.path()));
        }
    }
}

/// The same for every name of one file.
fn identity(path: &Path) -> Option<(u64, u64)> {
    fs::metadata(path).ok().map(|found| (found.dev(), found.ino()))
}

fn folders_above(path: &Path) -> impl Iterator<Item = &Path> {
    path.ancestors().skip(1).filter(|folder| !folder.as_os_str().is_empty())
}

fn is_plain(path: &Path) -> bool {
    path.components().all(|part| matches!(part, Component::Normal(_)))
}

/// The manifest may have been edited, so it leads through a link only inside a target's folder.
fn is_ours(folder: &Path, listed: &Path, targets: &[&str]) -> bool {
    let is_a_targets = targets.iter().any(|target| listed.starts_with(target));
    is_plain(listed)
        && (is_a_targets || !folders_above(listed).any(|above| folder.join(above).is_symlink()))
        && folder.join(listed).symlink_metadata().is_ok_and(|found| !found.is_dir())
}
