//! The files that the compiler makes, and where they go.

pub mod yaml;

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

/// The file that lists what rackc wrote, and so marks an output folder.
pub const OUTPUT_MANIFEST: &str = ".rackc-files";

/// Who may do what with a file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum FileMode {
    /// Anyone may read it.
    #[default]
    Plain,
    /// It is a script.
    Executable,
    /// It holds a secret, so only its owner may read it.
    Private,
    /// It is a script that holds a secret, so only its owner may read and run it.
    PrivateExecutable,
}

/// A file that the compiler made.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct OutputFile {
    /// For a target's file, a path below the output folder that starts with the target's name.
    pub path: PathBuf,
    /// The text.
    pub content: String,
    /// Its permissions.
    pub mode: FileMode,
}

impl OutputFile {
    /// `path` starts inside the target's own folder.
    pub(crate) fn new(path: impl Into<PathBuf>, content: String) -> OutputFile {
        OutputFile { path: path.into(), content, mode: FileMode::Plain }
    }

    pub(crate) fn private_if(mut self, holds_secret: bool) -> OutputFile {
        if holds_secret {
            self.make_private();
        }
        self
    }

    pub(crate) fn make_private(&mut self) {
        self.mode = match self.mode {
            FileMode::Plain | FileMode::Private => FileMode::Private,
            FileMode::Executable | FileMode::PrivateExecutable => FileMode::PrivateExecutable,
        };
    }

    pub(crate) fn is_private(&self) -> bool {
        matches!(self.mode, FileMode::Private | FileMode::PrivateExecutable)
    }
}

/// Takes each file as soon as it is made, so that a large site's output is never all in memory.
///
/// Files arrive on several threads, in no fixed order. They count only if the compilation then ends
/// without an error.
pub trait Destination: Sync {
    fn take(&self, file: OutputFile);

    /// If not, a file that cannot cause a diagnostic need not be made.
    fn wants_files(&self) -> bool {
        true
    }
}

/// The destination of a run that wants only the diagnostics.
pub struct Nowhere;

impl Destination for Nowhere {
    fn take(&self, _: OutputFile) {}

    fn wants_files(&self) -> bool {
        false
    }
}

/// A list that several threads add to.
pub struct Gathered<T>(Mutex<Vec<T>>);

impl<T> Gathered<T> {
    pub fn push(&self, item: T) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).push(item);
    }

    /// In the order of the paths' bytes, whichever thread came first.
    pub fn sorted_by(self, path: impl Fn(&T) -> &Path) -> Vec<T> {
        let mut items = self.0.into_inner().unwrap_or_else(PoisonError::into_inner);
        items.sort_unstable_by(|one, other| path(one).as_os_str().cmp(path(other).as_os_str()));
        items
    }
}

impl<T> Default for Gathered<T> {
    fn default() -> Self {
        Gathered(Mutex::default())
    }
}

impl Destination for Gathered<OutputFile> {
    fn take(&self, mut file: OutputFile) {
        file.content.shrink_to_fit();
        self.push(file);
    }
}
