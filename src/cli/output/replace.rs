//! Writes single files so that a reader sees the old content or the new, never a part.

use std::fs;
use std::io::{self, Write};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use crate::failure::Failure;
use crate::output::FileMode;
use crate::source::tidy_path;

/// What a new file may be, before the umask.
fn permissions(mode: FileMode) -> fs::Permissions {
    fs::Permissions::from_mode(match mode {
        FileMode::Plain => 0o666,
        FileMode::Executable => 0o777,
        FileMode::Private => 0o600,
        FileMode::PrivateExecutable => 0o700,
    })
}

/// Creates a new file. A secret is never readable by others, not even for a moment.
pub fn create(path: &Path, content: &[u8], mode: FileMode) -> io::Result<()> {
    let bits = permissions(mode).mode();
    let mut file = fs::OpenOptions::new().write(true).create_new(true).mode(bits).open(path)?;
    file.write_all(content).inspect_err(|_| _ = fs::remove_file(path))
}

pub fn has_mode(found: &fs::Metadata, mode: FileMode) -> bool {
    let bits = found.permissions().mode();
    match mode {
        FileMode::Plain => true,
        FileMode::Executable => bits & 0o100 != 0,
        FileMode::Private => bits & 0o077 == 0,
        FileMode::PrivateExecutable => bits & 0o177 == 0o100,
    }
}

/// New content for a file, written beside it. Dropping it leaves the file as it was.
pub struct Replacement {
    pub(super) staged: TempPath,
    pub(super) path: PathBuf,
}

impl Replacement {
    /// A file that exists keeps its permissions, and a link stays a link to it.
    pub fn prepare(path: &Path, content: &[u8]) -> Result<Replacement, Failure> {
        let real = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let old = fs::metadata(&real).ok().map(|old| old.permissions());
        let stage = || {
            let mode = if old.is_some() { FileMode::Private } else { FileMode::Plain };
            let mut staged = tempfile::Builder::new()
                .prefix(super::STAGING)
                .permissions(permissions(mode))
                .tempfile_in(tidy_path(real.parent().unwrap_or(&real)))?;
            staged.write_all(content)?;
            old.map_or(Ok(()), |old| staged.as_file().set_permissions(old))?;
            staged.as_file().sync_all().map(|()| staged.into_temp_path())
        };
        let staged = stage().map_err(|error| Failure::io("write", path, &error))?;
        Ok(Replacement { staged, path: real })
    }

    pub fn commit(self) -> Result<(), Failure> {
        let Replacement { staged, path } = self;
        staged.persist(&path).map_err(|failed| Failure::io("replace", &path, &failed.error))
    }
}
