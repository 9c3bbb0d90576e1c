//! Compares each file with the output folder as it is made, and keeps it only if it differs.

use std::fs;
use std::path::{Path, PathBuf};

use super::staging::Staging;
use super::{Turns, replace};
use crate::output::{Destination, Gathered, OutputFile};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum State {
    Unchanged,
    Changed,
    Added,
}

pub struct Arrivals {
    pub folder: PathBuf,
    has_files: bool,
    pub(super) states: Gathered<(PathBuf, State)>,
    /// A run that only compares has none.
    pub(super) staging: Option<Staging>,
    /// Such a run holds the files that differ, to show them.
    pub(super) held: Gathered<(OutputFile, State)>,
}

impl Arrivals {
    pub fn open(folder: PathBuf, only_compares: bool, turns: &mut Turns) -> Arrivals {
        let mut staging = (!only_compares).then(|| Staging::new(&folder));
        turns.wait_for(&folder);
        staging.iter_mut().for_each(Staging::note_leftovers);
        // Whoever had the turn before may have filled a folder that this run made.
        let has_files = fs::read_dir(&folder).is_ok_and(|mut entries| entries.next().is_some());
        Arrivals {
            folder,
            has_files,
            states: Gathered::default(),
            staging,
            held: Gathered::default(),
        }
    }
}

impl Destination for Arrivals {
    fn take(&self, file: OutputFile) {
        let state =
            if self.has_files { state(&self.folder.join(&file.path), &file) } else { State::Added };
        match &self.staging {
            _ if state == State::Unchanged => {}
            Some(staging) => staging.add(&file),
            None => self.held.push((file.clone(), state)),
        }
        self.states.push((file.path, state));
    }
}

fn state(path: &Path, file: &OutputFile) -> State {
    let Ok(found) = fs::metadata(path) else { return State::Added };
    let is_same = found.is_file()
        && found.len() == file.content.len() as u64
        && replace::has_mode(&found, file.mode)
        && fs::read(path).is_ok_and(|bytes| bytes == file.content.as_bytes());
    if is_same { State::Unchanged } else { State::Changed }
}
