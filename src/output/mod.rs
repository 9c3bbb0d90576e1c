//! The files that the compiler makes, held in memory.

pub mod yaml;

use std::path::PathBuf;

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
