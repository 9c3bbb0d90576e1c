//! Writes new content beside its place, where nothing reads it until a transaction moves it in.
//!
//! It is beside its place because a link or a mount may put that on another file system. A folder
//! that does not exist yet is staged whole, which makes a first run fast.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::{fs, io};

use rustc_hash::FxHashMap;
use tempfile::{Builder, TempDir};

use super::replace;
use super::transaction::{STAGING, Staged, Transaction, beside, no_folder};
use crate::failure::Failure;
use crate::output::{Gathered, OutputFile};

/// Dropping it leaves the output folder as it was.
pub struct Staging {
    folder: PathBuf,
    /// By path below the output folder.
    staged: Gathered<(PathBuf, Staged)>,
    failures: Gathered<(PathBuf, Failure)>,
    /// For each folder that has been met, the one that stands in for it. One that exists has none.
    stand_ins: Mutex<FxHashMap<PathBuf, Option<PathBuf>>>,
    /// A run that was killed has left staged files behind.
    pub has_leftovers: bool,
    /// These come last, so that they are removed after what is in them.
    marker: OnceLock<Scaffold>,
    _made_folders: Vec<Scaffold>,
}

/// A folder that is removed again if it is empty in the end.
struct Scaffold(PathBuf);

impl Drop for Scaffold {
    fn drop(&mut self) {
        _ = fs::remove_dir(&self.0);
    }
}

impl Staging {
    /// Makes the folder. A failure to do so is kept until the model's diagnostics have been shown.
    pub fn new(folder: &Path) -> Staging {
        let missing = folder.ancestors().take_while(|above| !above.exists());
        let made_folders = missing.map(|above| Scaffold(above.to_owned())).collect();
        let failures = Gathered::default();
        if let Err(error) = fs::create_dir_all(folder) {
            let is_taken = error.kind() == io::ErrorKind::AlreadyExists;
            let failure =
                if is_taken { no_folder(folder) } else { Failure::io("create", folder, &error) };
            failures.push((PathBuf::new(), failure));
        }
        Staging {
            folder: folder.to_owned(),
            staged: Gathered::default(),
            failures,
            stand_ins: Mutex::default(),
            has_leftovers: false,
            marker: OnceLock::new(),
            _made_folders: made_folders,
        }
    }

    /// Call this when it is this run's turn, so that a marker cannot be a running compile's.
    pub fn note_leftovers(&mut self) {
        self.has_leftovers = self.folder.join(STAGING).exists();
    }

    /// Tells the next run to look for leftovers, should this one be killed.
    pub fn mark(&self) {
        if self.has_leftovers {
            return;
        }
        self.marker.get_or_init(|| {
            let marker = self.folder.join(STAGING);
            if let Err(error) = fs::create_dir(&marker) {
                self.failures.push((STAGING.into(), Failure::io("write to", &self.folder, &error)));
            }
            Scaffold(marker)
        });
    }

    pub fn add(&self, file: &OutputFile) {
        self.mark();
        if let Err(error) = self.stage(file) {
            let failure = Failure::io("write", &self.folder.join(&file.path), &error);
            self.failures.push((file.path.clone(), failure));
        }
    }

    fn stage(&self, file: &OutputFile) -> io::Result<()> {
        let create = |path: &Path| replace::create(path, file.content.as_bytes(), file.mode);
        let in_new_folder = {
            let mut stand_ins = self.stand_ins.lock().unwrap_or_else(PoisonError::into_inner);
            self.in_stand_in(&file.path, &mut stand_ins)?
        };
        if let Some(path) = in_new_folder {
            return create(&path);
        }
        let path = self.folder.join(&file.path);
        if path.symlink_metadata().is_ok_and(|found| found.is_dir()) {
            return Err(io::ErrorKind::IsADirectory.into());
        }
        self.staged.push((file.path.clone(), Staged::File(beside(&path, create)?)));
        Ok(())
    }

    /// Where the path is for now, if it is below a folder that does not exist yet.
    fn in_stand_in(
        &self,
        path: &Path,
        stand_ins: &mut FxHashMap<PathBuf, Option<PathBuf>>,
    ) -> io::Result<Option<PathBuf>> {
        let parent = path.parent().filter(|parent| !parent.as_os_str().is_empty());
        let Some((parent, name)) = parent.zip(path.file_name()) else { return Ok(None) };
        if let Some(known) = stand_ins.get(parent) {
            return Ok(known.as_ref().map(|stand_in| stand_in.join(name)));
        }
        let real = self.folder.join(parent);
        let stand_in = match self.in_stand_in(parent, stand_ins)? {
            Some(inner) => fs::create_dir(&inner).map(|()| Some(inner))?,
            None if real.is_dir() => None,
            None => {
                let new: TempDir =
                    Builder::new().prefix(STAGING).tempdir_in(real.with_file_name(""))?;
                let stand_in = new.path().to_owned();
                self.staged.push((parent.to_owned(), Staged::Folder(new)));
                Some(stand_in)
            }
        };
        let place = stand_in.as_ref().map(|stand_in| stand_in.join(name));
        stand_ins.insert(parent.to_owned(), stand_in);
        Ok(place)
    }

    /// The first thing that went wrong so far, by path.
    pub fn check(&mut self) -> Result<(), Failure> {
        let failures = std::mem::take(&mut self.failures).sorted_by(|(path, _)| path);
        failures.into_iter().next().map_or(Ok(()), |(_, failure)| Err(failure))
    }

    /// Adds a step for each staged file and folder.
    pub fn hand_over(&mut self, transaction: &mut Transaction) -> Result<(), Failure> {
        let mut staged = std::mem::take(&mut self.staged).sorted_by(|(path, _)| path).into_iter();
        staged.try_for_each(|(path, new)| transaction.put(self.folder.join(path), new))
    }
}
