//! Anaconda, the installer of RHEL and its rebuilds. `targets/kickstart` has the templates.

mod boot;
mod dracut;
mod network;
mod storage;

use super::descriptor::{Descriptor, View};
use super::installer::Installer;
use super::views::value;
use crate::ir::InstallerKind;

pub static TARGET: Descriptor = Descriptor {
    name: "kickstart",
    views: &[
        View::OfNode("interfaces", |node, site| value(&network::interfaces(node, site))),
        View::OfNode("storage", |node, _| value(&storage::storage(node))),
    ],
    installer: Some(Installer { kind: InstallerKind::Anaconda, boot_entry: boot::entry }),
    ..Descriptor::BLANK
};
