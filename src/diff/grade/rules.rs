//! The grades that depend on the values, other than those of disks.

use super::{Case, Grade, LIVE, LIVE_BY_HAND, REBOOT, REBOOT_BY_HAND, destroys};
use crate::diff::Action;
use crate::ir::{Node, Status};

pub const REINSTALLS: Grade = destroys("installing the node erases its disks");
pub const REPLACES_SERVER: Grade = destroys("a cloud replaces the server");
pub const REBUILDS_SERVER: Grade = destroys("a cloud rebuilds the server");
pub const STRANDS_DISKS: Grade = destroys("the disks stay behind");

pub fn status(case: &Case<'_>) -> Grade {
    if case.nodes().is_some_and(|(_, new)| new.appliance && new.status == Status::Provisioning) {
        return LIVE;
    }
    match case.nodes().map(|(old, new)| (new.status, old.host.is_some())) {
        Some((Status::Cancelled, _)) => destroys("a cancelled asset is wiped"),
        Some((Status::Provisioning, _)) => REINSTALLS,
        Some((Status::Decommissioned, true)) => {
            destroys("Triton destroys the VM of a decommissioned node")
        }
        _ => LIVE,
    }
}

/// A site that is not divided has all its nodes in the first part.
pub fn cloud_part(case: &Case<'_>) -> Grade {
    let part = Node::part;
    match case.nodes() {
        Some((old, new)) if part(old) == part(new) || old.host.is_none() => LIVE,
        _ => destroys("the node is made anew in another stack"),
    }
}

/// Without a seed, a server has user data only while there is something to set up.
pub fn setup(case: &Case<'_>) -> Grade {
    let has_user_data = |node: &Node| node.seed.is_some() || node.has_setup();
    match case.nodes() {
        Some((old, new)) if old.is_cloud_server() && has_user_data(old) != has_user_data(new) => {
            REPLACES_SERVER
        }
        _ => LIVE_BY_HAND,
    }
}

pub fn install(case: &Case<'_>) -> Grade {
    if case.difference.new == true { REINSTALLS } else { LIVE }
}

/// A mark that comes or goes is graded with `install`. A new one in place of the old installs again.
pub fn mark(case: &Case<'_>) -> Grade {
    if case.is(Action::Change) { REINSTALLS } else { LIVE }
}

pub fn host(case: &Case<'_>) -> Grade {
    if case.is(Action::Add) { LIVE } else { STRANDS_DISKS }
}

/// Naming the system that a node has run all along changes nothing.
pub fn system(case: &Case<'_>) -> Grade {
    if case.is(Action::Change) { REINSTALLS } else { LIVE }
}

/// A cloud image boots either way. An installed system has the boot partition of one firmware.
pub fn firmware(case: &Case<'_>) -> Grade {
    let has_image = |node: &Node| {
        node.system_disk().is_some_and(|disk| disk.backing.is_some()) && node.layout.is_none()
    };
    match case.nodes() {
        Some((old, _)) if has_image(old) => REBOOT,
        _ => destroys("the system has to be installed anew to boot from this firmware"),
    }
}

pub fn bmc(case: &Case<'_>) -> Grade {
    // The node's image then follows from whether it has a BMC.
    if case.context.old.cloud.emulated_bmcs.is_some() { REBUILDS_SERVER } else { LIVE }
}

pub fn port(case: &Case<'_>) -> Grade {
    match case.nodes() {
        Some((old, new)) if new.ports.is_empty() && old.host.is_some() => {
            destroys("a cloud has no server without a port")
        }
        _ => REBOOT_BY_HAND,
    }
}

pub fn image(case: &Case<'_>) -> Grade {
    match case.context.images_in_use.contains(case.name) {
        true => destroys("the disks that are layered on the image have to be made anew"),
        false => destroys("the image has to be made anew"),
    }
}
