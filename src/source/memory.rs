//! Inputs held in memory.

use std::collections::BTreeMap;
use std::io;
use std::path::{Component, Path, PathBuf};

use super::{EntryKind, Inputs};

/// Files and variables held in memory. Relative paths start at `/`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct MemoryInputs {
    files: BTreeMap<PathBuf, Vec<u8>>,
    variables: BTreeMap<String, String>,
}

impl MemoryInputs {
    /// Adds or replaces a file.
    pub fn set_file(&mut self, path: impl AsRef<Path>, content: impl Into<Vec<u8>>) -> &mut Self {
        self.files.insert(self.locate(path.as_ref()), content.into());
        self
    }

    /// Adds or replaces an environment variable.
    pub fn set_variable(&mut self, name: impl Into<String>, value: impl Into<String>) -> &mut Self {
        self.variables.insert(name.into(), value.into());
        self
    }
}

impl Inputs for MemoryInputs {
    fn kind(&self, path: &Path) -> io::Result<EntryKind> {
        let path = self.locate(path);
        match self.files.range(path.clone()..).next() {
            Some((found, _)) if *found == path => Ok(EntryKind::File),
            Some((found, _)) if found.starts_with(&path) => Ok(EntryKind::Folder),
            _ => Err(io::ErrorKind::NotFound.into()),
        }
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.files.get(&self.locate(path)).cloned().ok_or_else(|| io::ErrorKind::NotFound.into())
    }

    fn files_below(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        let root = self.locate(folder);
        let below = self.files.keys().filter_map(|path| path.strip_prefix(&root).ok());
        Ok(below.map(|path| folder.join(path)).collect())
    }

    fn locate(&self, path: &Path) -> PathBuf {
        let mut located = PathBuf::from("/");
        for part in path.components() {
            match part {
                Component::Normal(name) => located.push(name),
                Component::ParentDir => _ = located.pop(),
                _ => {}
            }
        }
        located
    }

    fn variable(&self, name: &str) -> Option<String> {
        self.variables.get(name).cloned()
    }
}
