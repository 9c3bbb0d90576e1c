//! The one door through which the compiler sees the world.

use std::io;
use std::path::{Component, Path, PathBuf};

/// What a path leads to, with symbolic links followed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum EntryKind {
    /// A regular file.
    File,
    /// A folder.
    Folder,
    /// A device, pipe or socket. The compiler never reads one.
    Special,
}

/// The files and environment variables that a compilation may read.
pub trait Inputs: Sync {
    /// What is at `path`. A path that leads nowhere is [`io::ErrorKind::NotFound`].
    fn kind(&self, path: &Path) -> io::Result<EntryKind>;

    /// The content of a regular file.
    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;

    /// Everything but folders below `folder`, at any depth and in any order.
    /// Each path starts with `folder`. Hidden entries may be left out.
    fn files_below(&self, folder: &Path) -> io::Result<Vec<PathBuf>>;

    /// Everything but folders in `folder` itself. Override this where listing it all would be slow.
    fn files_in(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        let mut files = self.files_below(folder)?;
        files.retain(|path| path.strip_prefix(folder).is_ok_and(|rest| rest.iter().count() == 1));
        Ok(files)
    }

    /// The absolute path with links followed, so that two names of one file compare equal.
    fn locate(&self, path: &Path) -> PathBuf;

    /// The value of an environment variable.
    fn variable(&self, name: &str) -> Option<String>;
}

/// Drops `.` components, so that paths read well in messages.
pub fn tidy_path(path: &Path) -> PathBuf {
    let tidy: PathBuf = path.components().filter(|part| *part != Component::CurDir).collect();
    if tidy.as_os_str().is_empty() { ".".into() } else { tidy }
}

/// Whether the extension is one that a model's YAML or JSON has.
pub fn is_yaml(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    ["yml", "yaml", "json"].iter().any(|known| extension.eq_ignore_ascii_case(known))
}
