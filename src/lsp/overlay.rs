//! The disk, with the editor's buffers laid over it.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::disk::DiskInputs;
use crate::source::{self, EntryKind, Inputs};

/// A clone is a cheap snapshot of the buffers.
#[derive(Clone)]
pub struct Overlay {
    pub disk: Arc<DiskInputs>,
    /// By located path.
    pub buffers: BTreeMap<PathBuf, Arc<str>>,
}

impl Overlay {
    /// The text of a buffer or a regular file.
    pub fn text(&self, path: &Path) -> Option<String> {
        source::text_of(path, self)
    }
}

impl Inputs for Overlay {
    fn kind(&self, path: &Path) -> io::Result<EntryKind> {
        self.disk.kind(path).or_else(|error| match self.buffers.contains_key(&self.locate(path)) {
            true => Ok(EntryKind::File),
            false => Err(error),
        })
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        match self.buffers.get(&self.locate(path)) {
            Some(text) => Ok(text.as_bytes().to_vec()),
            None => self.disk.read(path),
        }
    }

    fn files_below(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        let mut files = self.disk.files_below(folder)?;
        let location = self.locate(folder);
        let unsaved = self.buffers.keys().filter(|path| self.disk.kind(path).is_err());
        files.extend(unsaved.filter_map(|it| Some(folder.join(it.strip_prefix(&location).ok()?))));
        Ok(files)
    }

    fn files_in(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        self.disk.files_in(folder)
    }

    fn locate(&self, path: &Path) -> PathBuf {
        self.disk.locate(path)
    }

    fn variable(&self, name: &str) -> Option<String> {
        self.disk.variable(name)
    }
}
