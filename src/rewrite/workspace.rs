//! Edited files, laid over the real ones until someone writes them.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use super::editor::Revision;
use crate::source::{EntryKind, Inputs};

#[derive(Clone)]
pub struct Workspace<'i> {
    below: &'i dyn Inputs,
    /// By location.
    revisions: BTreeMap<PathBuf, Revision>,
}

impl<'i> Workspace<'i> {
    pub fn new(below: &'i dyn Inputs) -> Self {
        Workspace { below, revisions: BTreeMap::new() }
    }

    pub fn revisions(&self) -> impl Iterator<Item = &Revision> {
        self.revisions.values()
    }

    /// A file that was edited before keeps its first version as the old one.
    pub fn add(&mut self, revisions: Vec<Revision>) {
        for mut revision in revisions {
            let location = self.locate(&revision.path);
            if let Some(earlier) = self.revisions.remove(&location) {
                revision.old = earlier.old;
            }
            let is_undone = !revision.is_removal
                && revision.old.as_ref().is_some_and(|old| old.text == revision.new.text);
            if !is_undone {
                self.revisions.insert(location, revision);
            }
        }
    }

    fn revision(&self, path: &Path) -> Option<&Revision> {
        (!self.revisions.is_empty()).then(|| self.revisions.get(&self.locate(path)))?
    }
}

impl Inputs for Workspace<'_> {
    fn kind(&self, path: &Path) -> io::Result<EntryKind> {
        match self.revision(path) {
            Some(revision) if revision.is_removal => Err(io::ErrorKind::NotFound.into()),
            Some(_) => Ok(EntryKind::File),
            None => self.below.kind(path),
        }
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.revision(path).map_or_else(|| self.below.read(path), |it| Ok(it.bytes()))
    }

    fn files_below(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        let mut files = self.below.files_below(folder)?;
        let start = if folder == Path::new(".") { Path::new("") } else { folder };
        let created = self.revisions().filter(|it| it.old.is_none());
        files.extend(created.filter_map(|it| Some(folder.join(it.path.strip_prefix(start).ok()?))));
        Ok(files)
    }

    fn files_in(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        self.below.files_in(folder)
    }

    fn locate(&self, path: &Path) -> PathBuf {
        self.below.locate(path)
    }

    fn variable(&self, name: &str) -> Option<String> {
        self.below.variable(name)
    }
}
