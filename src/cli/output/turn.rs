//! Compiles that run at once take turns.

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};

use crate::cli::report;

/// The folders that this run has to itself, until it is dropped.
#[derive(Default)]
pub struct Turns(Vec<(PathBuf, File)>);

impl Turns {
    /// A folder that does not exist needs no turn, and a file system without locks has none to give.
    pub fn wait_for(&mut self, folder: &Path) {
        let Ok(location) = folder.canonicalize() else { return };
        let Ok(handle) = File::open(&location) else { return };
        if self.0.iter().all(|(held, _)| *held != location) {
            if let Err(TryLockError::WouldBlock) = handle.try_lock() {
                report::say(&format!("Waiting for another compile in `{}`.", folder.display()));
                _ = handle.lock();
            }
            self.0.push((location, handle));
        }
    }
}
