//! Writes single files so that a reader sees the old content or the new, never a part.

use std::fs;
use std::io::{self, Write};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

use crate::compile::{Failure, FileMode};

/// Creates a new file. A secret is never readable by others, not even for a moment.
pub fn create(path: &Path, content: &[u8], mode: FileMode) -> io::Result<fs::File> {
    let bits = match mode {
        FileMode::Plain => 0o666,
        FileMode::Executable => 0o777,
        FileMode::Private => 0o600,
    };
    let mut file = fs::OpenOptions::new().write(true).create_new(true).mode(bits).open(path)?;
    file.write_all(content)?;
    Ok(file)
}

pub fn has_mode(found: &fs::Metadata, mode: FileMode) -> bool {
    let bits = found.permissions().mode();
    match mode {
        FileMode::Plain => true,
        FileMode::Executable => bits & 0o100 != 0,
        FileMode::Private => bits & 0o077 == 0,
    }
}

/// New content for a file, written beside it. Dropping it leaves the file as it was.
pub struct Replacement {
    staged: PathBuf,
    path: PathBuf,
}

impl Replacement {
    /// A file that exists keeps its permissions, and a link stays a link to it.
    pub fn prepare(path: &Path, content: &[u8], mode: FileMode) -> Result<Replacement, Failure> {
        let real = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let name = real.file_name().unwrap_or_default().to_string_lossy();
        let replacement =
            Replacement { staged: real.with_file_name(format!(".{name}.rackc-new")), path: real };
        _ = fs::remove_file(&replacement.staged);
        let old = fs::metadata(&replacement.path).ok();
        let written = create(
            &replacement.staged,
            content,
            if old.is_some() { FileMode::Private } else { mode },
        )
        .and_then(|file| {
            old.map_or(Ok(()), |old| file.set_permissions(old.permissions()))?;
            file.sync_all()
        });
        written.map(|()| replacement).map_err(|error| Failure::io("write", path, &error))
    }

    pub fn commit(self) -> Result<(), Failure> {
        fs::rename(&self.staged, &self.path)
            .map_err(|error| Failure::io("replace", &self.path, &error))
    }
}

impl Drop for Replacement {
    fn drop(&mut self) {
        _ = fs::remove_file(&self.staged);
    }
}
