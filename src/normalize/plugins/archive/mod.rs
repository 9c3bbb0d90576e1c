//! A packed plugin, read as if it were a folder. Nothing is unpacked to disk.

mod unpack;

use std::collections::BTreeMap;
use std::io;
use std::path::{Component, Path, PathBuf};

use super::format::is_metadata_file;
use crate::session::{Access, Session};
use crate::source::{EntryKind, Inputs};

#[derive(Clone)]
enum Member {
    Folder,
    File(Vec<u8>),
    /// Its target, from the top of the archive.
    Link(PathBuf),
    /// It is listed, and this says why it cannot be read.
    Unread(&'static str),
}

/// Each member's path starts with that of the archive, and no other path leads anywhere.
pub struct Archive<'a> {
    path: &'a Path,
    members: BTreeMap<PathBuf, Member>,
    outer: &'a dyn Inputs,
}

impl<'a> Archive<'a> {
    pub fn open(path: &'a Path, outer: &'a dyn Inputs) -> io::Result<Self> {
        Ok(Archive { path, members: unpack::members(&outer.read(path)?)?, outer })
    }

    /// The topmost folder that has a plugin's metadata.
    pub fn plugin_folder(&self) -> io::Result<PathBuf> {
        let found = self.members.keys().filter(|path| is_metadata_file(path));
        let mut folders: Vec<&Path> = found.filter_map(|path| path.parent()).collect();
        let topmost = folders.iter().map(|folder| folder.iter().count()).min();
        folders.retain(|folder| Some(folder.iter().count()) == topmost);
        folders.dedup();
        match folders[..] {
            [only] => Ok(self.path.join(only)),
            [] => Err(io::Error::other("the archive has no `metadata.yaml`")),
            _ => Err(io::Error::other("the archive holds several plugins")),
        }
    }

    /// Runs `work` in the session, with the archive as all that can be read.
    pub fn enter<T>(
        &self,
        session: &mut Session<'_>,
        work: impl FnOnce(&mut Session<'_>) -> T,
    ) -> T {
        let (inputs, access) = (session.inputs, session.access.clone());
        let earlier_files = session.sources.files().count();
        let outside = std::mem::replace(session, Session::new(inputs));
        let own = Access { include_dirs: Vec::new(), confined_to: None, ..access };
        let mut inside = Session { inputs: self, access: own, ..outside };
        let result = work(&mut inside);
        inside.sources.drop_locations_after(earlier_files);
        *session = Session { inputs, access, ..inside };
        result
    }

    /// The path from the top of the archive, with links followed.
    fn inner(&self, path: &Path) -> io::Result<PathBuf> {
        const MOST_LINKS: usize = 16;
        let outside = || io::Error::other("it leads out of the archive");
        let mut inner = path.strip_prefix(self.path).map_err(|_| outside())?.to_owned();
        for _ in 0..MOST_LINKS {
            inner = contained(&inner).ok_or_else(outside)?;
            let followed = inner.ancestors().find_map(|start| match self.members.get(start) {
                Some(Member::Link(target)) => Some(target.join(inner.strip_prefix(start).ok()?)),
                _ => None,
            });
            let Some(followed) = followed else { return Ok(inner) };
            inner = followed;
        }
        Err(io::Error::other("it is a loop of links"))
    }

    fn below<'s>(&'s self, folder: &'s Path) -> impl Iterator<Item = (&'s PathBuf, &'s Member)> {
        let onwards = self.members.range(folder.to_owned()..);
        onwards.take_while(move |(path, _)| path.starts_with(folder))
    }
}

/// The path without `.` and `..`, unless it leaves the folder that it starts in.
pub fn contained(path: &Path) -> Option<PathBuf> {
    let mut inner = PathBuf::new();
    for part in path.components() {
        match part {
            Component::Normal(name) => inner.push(name),
            Component::CurDir => {}
            Component::ParentDir if inner.pop() => {}
            _ => return None,
        }
    }
    Some(inner)
}

impl Inputs for Archive<'_> {
    fn kind(&self, path: &Path) -> io::Result<EntryKind> {
        let inner = self.inner(path)?;
        match self.below(&inner).next() {
            Some((found, Member::File(_) | Member::Unread(_))) if *found == inner => {
                Ok(EntryKind::File)
            }
            Some(_) => Ok(EntryKind::Folder),
            None => Err(io::ErrorKind::NotFound.into()),
        }
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        match self.members.get(&self.inner(path)?) {
            Some(Member::File(content)) => Ok(content.clone()),
            Some(Member::Unread(reason)) => Err(io::Error::other(*reason)),
            _ => Err(io::ErrorKind::NotFound.into()),
        }
    }

    fn files_below(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        let inner = self.inner(folder)?;
        let files = self.below(&inner).filter(|(_, member)| !matches!(member, Member::Folder));
        Ok(files
            .filter_map(|(path, _)| Some(folder.join(path.strip_prefix(&inner).ok()?)))
            .collect())
    }

    fn locate(&self, path: &Path) -> PathBuf {
        self.outer.locate(self.path).join(self.inner(path).unwrap_or_default())
    }

    fn variable(&self, name: &str) -> Option<String> {
        self.outer.variable(name)
    }
}
