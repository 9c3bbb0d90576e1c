//! What it costs to bring a running site in line with a change. In doubt, the worse grade holds.

use super::compare::Context;
use super::{Action, Difference, Kind};
use crate::decode::choice;
use crate::ir::{Media, Node, Status};

choice! {
    #[derive(clap::ValueEnum)]
    pub enum Impact {
        /// Nodes keep running
        Live = "live",
        /// A node has to restart
        Reboot = "reboot",
        /// Data on a disk is lost
        Destructive = "destructive",
    }
}

/// An impact, and for a destructive one the reason.
type Grade = (Impact, Option<&'static str>);

const LIVE: Grade = (Impact::Live, None);
const REBOOT: Grade = (Impact::Reboot, None);

const fn destroys(reason: &'static str) -> Grade {
    (Impact::Destructive, Some(reason))
}

const REINSTALLS: Grade = destroys("installing the node erases its disks");
const RECREATES_DISK: Grade = destroys("the disk has to be made anew");

impl Context<'_> {
    pub(super) fn grade_whole(&self, kind: Kind, name: &str, action: Action) -> Grade {
        let is_written_off = |node: &Node| node.status == Status::Decommissioned;
        match kind {
            _ if action == Action::Add => LIVE,
            Kind::Node if self.old.nodes.get(name).is_some_and(is_written_off) => LIVE,
            Kind::Node => destroys("the node goes, with its disks"),
            Kind::Network | Kind::Segment => REBOOT,
            // The nodes that used a host or an image have changes of their own.
            _ => LIVE,
        }
    }

    pub(super) fn grade(&self, kind: Kind, name: &str, difference: &Difference) -> Grade {
        let path: Vec<&str> = difference.path.iter().map(|key| key.as_str()).collect();
        match (kind, &path[..]) {
            (Kind::Site, ["name"]) => destroys("guests and their disks are named after the site"),
            (Kind::Site, ["cloud", "key_name"]) => destroys("a cloud replaces each server"),
            (Kind::Site, ["cloud", ..]) => REBOOT,
            (Kind::Host, ["connection" | "storage_pool"]) => destroys("the disks stay behind"),
            (Kind::Host, _) => REBOOT,
            (
                Kind::Network,
                ["cidr" | "vlan" | "twin_of" | "assigned_by" | "gateway" | "router" | "mtu"],
            ) => REBOOT,
            (Kind::Segment, ["pxe" | "tftp_root"]) => LIVE,
            (Kind::Segment, _) => REBOOT,
            (Kind::Image, _) if self.images_in_use.contains(name) => {
                destroys("the disks that are layered on the image have to be made anew")
            }
            (Kind::Node, ["disks", disk, rest @ ..]) if !self.holds_data(name, disk) => {
                if rest == ["selector"] { LIVE } else { REBOOT }
            }
            (Kind::Node, ["disks", _, rest @ ..]) => disk(rest, difference),
            (Kind::Node, _) => node(&path, difference),
            _ => LIVE,
        }
    }

    /// A new disk, a CD-ROM and a cloud-init seed hold nothing that could be lost.
    fn holds_data(&self, node: &str, disk: &str) -> bool {
        self.old.nodes.get(node).is_some_and(|node| {
            let mut named = node.disks.iter().filter(|it| it.name == disk);
            named.any(|it| it.media == Media::Disk && !node.is_seed(it))
        })
    }
}

fn node(path: &[&str], difference: &Difference) -> Grade {
    let becomes = |status: Status| difference.new == status.word();
    match path {
        ["status"] if becomes(Status::Cancelled) => destroys("a cancelled asset is wiped"),
        ["status"] if becomes(Status::Provisioning) => REINSTALLS,
        ["install"] if difference.new == true => REINSTALLS,
        ["mark"] if difference.action() == Action::Change => REINSTALLS,
        ["host"] if difference.action() != Action::Add => destroys("the disks stay behind"),
        ["os", "name" | "enterprise_linux"] if difference.action() == Action::Change => REINSTALLS,
        ["instance", "image" | "availability_zone"] => destroys("a cloud rebuilds the server"),
        ["layout", rest @ ..] => layout(rest, difference),
        ["ports", _, "boot" | "mac_is_derived" | "features"] | ["addresses", _, "names"] => LIVE,
        ["machine", "firmware_is_assumed"] => LIVE,
        ["machine", "architecture"] => destroys("the installed system cannot run on it"),
        ["os", "kernel_arguments"] | ["instance", "flavor"] => REBOOT,
        [
            "hostname" | "address" | "machine" | "ports" | "bonds" | "links" | "addresses" | "seed",
            ..,
        ] => REBOOT,
        _ => LIVE,
    }
}

fn disk(path: &[&str], difference: &Difference) -> Grade {
    match path {
        [] => destroys("the disk is deleted"),
        ["volume", "size"] if grows(difference) || difference.action() == Action::Add => REBOOT,
        ["volume", "size"] => destroys("the disk shrinks"),
        ["volume", ..] | ["backing" | "shared_backing" | "media"] => RECREATES_DISK,
        ["selector"] => LIVE,
        _ => REBOOT,
    }
}

fn layout(path: &[&str], difference: &Difference) -> Grade {
    let is_new_part = difference.action() == Action::Add && difference.new.is_object();
    match path {
        _ if is_new_part => LIVE,
        [.., "content", "mode"] => LIVE,
        [.., "content", "mount"] => REBOOT,
        ["volume_groups", .., "size" | "percent"] if grows(difference) => LIVE,
        _ => destroys("the disks have to be divided or formatted anew"),
    }
}

fn grows(difference: &Difference) -> bool {
    difference.old.as_u64().zip(difference.new.as_u64()).is_some_and(|(old, new)| new > old)
}
