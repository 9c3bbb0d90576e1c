//! Shell that every way of building a machine shares: finding its disks, and formatting a volume.

mod finder;
mod further;
mod searches;

pub use finder::Finder;
pub use further::further_disks;
pub use searches::{check, is_named, path};

use crate::ir::Content;

/// The model's further arguments for mkfs, split as a shell would.
pub fn mkfs_arguments(content: &Content) -> Vec<String> {
    content.mkfs_options.as_deref().and_then(shlex::split).unwrap_or_default()
}

/// The command that formats a device, which is its last argument. Nothing for a raw volume.
pub fn mkfs(content: &Content) -> Option<Vec<String>> {
    let program = match content.fstype.as_deref()? {
        "swap" => "mkswap".into(),
        "efi" => "mkfs.vfat".into(),
        fstype => format!("mkfs.{}", crate::ir::names::file_name(fstype)),
    };
    Some(std::iter::once(program).chain(mkfs_arguments(content)).collect())
}
