//! The stamp that a finished installation leaves on the disk, so that a mark wipes a machine once.
//!
//! The mark's id becomes the GUID of the boot disk, which PXELINUX and the installers can read.
//! GRUB can search only for a file, so the EFI partition also gets one that is named after it.

use serde::Serialize;
use uuid::Uuid;

use crate::ir::Node;

#[derive(Serialize)]
pub struct Stamp {
    id: Uuid,
    /// Its path on the EFI partition.
    file: String,
    /// A script that fails if a disk has the stamp.
    pub look: String,
    /// A script that stamps the system that is mounted at `$root`.
    pub write: String,
}

pub fn stamp(node: &Node) -> Option<Stamp> {
    let id = node.mark?;
    let script = |text: &str| {
        let lines = text.lines().filter(|line| !line.starts_with("# shellcheck"));
        lines.fold(format!("mark={id}"), |script, line| script + "\n" + line)
    };
    Some(Stamp {
        id,
        file: format!("/rackc-{id}"),
        look: script(include_str!("look.sh")),
        write: script(include_str!("write.sh")),
    })
}
