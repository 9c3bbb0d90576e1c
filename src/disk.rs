//! The real file system and environment, as the compiler's inputs.
#![allow(clippy::disallowed_methods)]

use std::collections::HashMap;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::source::{EntryKind, Inputs};

const LARGEST_FILE: u64 = 1 << 30;

pub struct DiskInputs {
    /// These beat the environment.
    pub variables: HashMap<String, String>,
    pub sees_environment: bool,
}

impl DiskInputs {
    /// For the commands that take no flags about variables.
    pub fn with_environment() -> DiskInputs {
        DiskInputs { variables: HashMap::new(), sees_environment: true }
    }
}

impl Inputs for DiskInputs {
    fn kind(&self, path: &Path) -> io::Result<EntryKind> {
        let kind = std::fs::metadata(path)?.file_type();
        Ok(match (kind.is_file(), kind.is_dir()) {
            (true, _) => EntryKind::File,
            (_, true) => EntryKind::Folder,
            _ => EntryKind::Special,
        })
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let file = std::fs::File::open(path)?;
        let size = file.metadata()?.len();
        if size > LARGEST_FILE {
            return Err(io::Error::other("it is larger than 1 GiB"));
        }
        // Reading stops at the stated size, so a file in /proc that never ends reads as empty.
        let mut bytes = Vec::with_capacity(size as usize);
        file.take(size).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn files_below(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        let walk = WalkDir::new(folder).follow_links(true).into_iter();
        let visible = walk.filter_entry(|entry| entry.depth() == 0 || !is_hidden(entry.path()));
        let mut files = Vec::new();
        for entry in visible {
            match entry {
                Ok(entry) if entry.file_type().is_dir() => {}
                Ok(entry) => files.push(entry.into_path()),
                // A broken link matters only if it is a model file, and reading it will say so.
                Err(error)
                    if error.depth() > 0
                        && error.loop_ancestor().is_none()
                        && error.path().is_some_and(Path::is_symlink) =>
                {
                    files.extend(error.path().map(Path::to_owned));
                }
                Err(error) => return Err(io::Error::other(error.to_string())),
            }
        }
        Ok(files)
    }

    fn files_in(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        let paths = std::fs::read_dir(folder)?.flatten().map(|entry| entry.path());
        Ok(paths.filter(|path| !is_hidden(path) && !path.is_dir()).collect())
    }

    fn locate(&self, path: &Path) -> PathBuf {
        path.canonicalize().unwrap_or_else(|_| match path.parent().zip(path.file_name()) {
            Some((parent, name)) => self.locate(&crate::source::tidy_path(parent)).join(name),
            None => std::path::absolute(path).unwrap_or_else(|_| path.to_owned()),
        })
    }

    fn variable(&self, name: &str) -> Option<String> {
        let inherited = || std::env::var_os(name).map(|value| value.to_string_lossy().into_owned());
        self.variables.get(name).cloned().or_else(|| self.sees_environment.then(inherited)?)
    }
}

fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}
