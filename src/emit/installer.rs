//! What an installer declares about itself. Boot loaders know only the entry that it gives.

use serde::Serialize;

use super::{DESCRIPTORS, gap};
use crate::diagnostic::Diagnostics;
use crate::ir::{Address, InstallerKind, Link, Node, OsFamily, Site};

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
    pub fn of(node: &Node) -> Option<&'static Installer> {
        // Such an Anaconda stops at the file that rackc writes.
        let is_too_old = node.os.major_of(OsFamily::EnterpriseLinux).is_some_and(|major| major < 8);
        let kind = node.os.installer().filter(|_| !node.appliance && !is_too_old)?;
        let mut all = DESCRIPTORS.iter().filter_map(|descriptor| descriptor.installer.as_ref());
        all.find(|installer| installer.kind == kind)
    }
}

/// Reports each system that has no installer here, once.
pub fn check(node: &Node, diagnostics: &mut Diagnostics) {
    let os = &node.os;
    let Some(system) =
        os.name.as_ref().or(os.implied.as_ref()).filter(|_| os.installer().is_none())
    else {
        return;
    };
    diagnostics.push_shared(gap!("kickstart-other-system"), system, |code| {
        let message = format!(
            "kickstart: `{}` is to run {system}, for which rackc has no installer",
            node.name
        );
        code.at(os.span.or(node.span), message)
            .note("its kickstart file is for RHEL 9, and it is never offered at boot")
            .help(
                "choose a system such as `rocky9` or `ubuntu24.04` with `os` in rackc.yaml, or \
                 leave the files out with `emit: {except: [kickstart]}`",
            )
    });
}
