//! What an installer declares about itself. Boot loaders know only the entry that it gives.

use serde::Serialize;

use super::DESCRIPTORS;
use crate::ir::{Address, InstallerKind, Link, Node, Site};

pub struct Installer {
    pub kind: InstallerKind,
    /// Nothing if the installer could not find its files.
    pub boot_entry: fn(&Booting<'_>) -> Option<BootEntry>,
}

/// A node that boots from the network, and the address that its installer is to use.
pub struct Booting<'a> {
    pub node: &'a Node,
    pub site: &'a Site,
    pub address: &'a Address,
    pub link: &'a Link,
}

/// What any boot loader needs to start an installer.
#[derive(Serialize)]
pub struct BootEntry {
    /// Paths on the boot server.
    pub kernel: String,
    pub initrd: String,
    pub arguments: Vec<String>,
}

impl Installer {
    /// A node whose system is not known gets Anaconda.
    pub fn of(node: &Node) -> Option<&'static Installer> {
        let kind =
            node.os.system.and_then(|system| system.installer).unwrap_or(InstallerKind::Anaconda);
        let mut all = DESCRIPTORS.iter().filter_map(|descriptor| descriptor.installer.as_ref());
        all.find(|installer| installer.kind == kind)
    }
}
