//! Anaconda, the installer of RHEL and its rebuilds. `targets/kickstart` has the templates.

mod boot;
mod dracut;
mod network;
mod profiles;
mod storage;

use super::composed::{Composed, has_secret_file};
use super::descriptor::{Descriptor, View};
use super::installer::{self, Installer};
use super::views::value;
use super::{disks, setup_script};
use crate::ir::{InstallerKind, Node};

pub static TARGET: Descriptor = Descriptor {
    name: "kickstart",
    views: &[
        View::OfNode("interfaces", |node, site| value(&network::interfaces(node, site))),
        View::OfNode("cards", |node, _| value(&network::cards(node))),
        View::OfNode("network_lines", |node, site| value(&network::lines(node, site))),
        View::OfNode("profiles", |node, site| value(&profiles::profiles(node, site))),
        View::OfNode("storage", |node, _| value(&storage::storage(node))),
        View::OfNode("setup", |node, _| value(&setup(node))),
    ],
    secret_of_node: |node, _| has_secret_file(node).then(|| setup(node).secret)?,
    files: |job, diagnostics| {
        for node in job.site.nodes.iter().filter(|node| node.can_be_installed()) {
            installer::check(node, diagnostics);
            if node.os.installer() == Some(InstallerKind::Anaconda) {
                disks::check(node, job.target, diagnostics);
            }
        }
    },
    installer: Some(Installer { kind: InstallerKind::Anaconda, boot_entry: boot::entry }),
    ..Descriptor::BLANK
};

/// The end of `%post`. Anaconda has installed the packages and made the accounts by then.
fn setup(node: &Node) -> Composed {
    let script = setup_script::after_accounts(node).map(|steps| steps.concat());
    Composed::new("setup script", node, has_secret_file(node), script)
}
