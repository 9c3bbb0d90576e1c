//! Whether anybody could log in to the stack's servers.

use crate::diagnostic::{Diagnostics, INCONSISTENT, cause};
use crate::ir::{Node, Site};

/// A cloud image has no password, and unlike `lab.sh`, Heat adds no key of its own.
pub fn check(site: &Site, diagnostics: &mut Diagnostics) {
    let servers = || site.nodes.iter().filter(|node| node.host.is_some());
    let has_way_in = |node: &Node| {
        node.users.iter().any(|user| !user.ssh_keys.is_empty())
            || node.seed.as_ref().is_some_and(|seed| seed.user_data.is_some())
    };
    if site.cloud.key_name.is_some() || servers().any(has_way_in) {
        return;
    }
    if let Some(node) = servers().find(|node| node.seed.is_some()) {
        diagnostics.push(
            cause!(INCONSISTENT, "stack-without-login")
                .at(node.span, "heat: nobody can log in to the stack, because no server gets a key")
                .help("add a public key to `ssh_keys`, or name a key pair in `openstack.key_name`"),
        );
    }
}
