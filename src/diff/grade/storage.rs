//! The grades of changes to disks and to what is laid out on them.

use super::rules::REBUILDS_SERVER;
use super::{Case, Grade, LIVE_BY_HAND, REBOOT, REBOOT_BY_HAND, destroys};
use crate::diff::Action;
use crate::ir::{Disk, Layout, Media, Node};

pub const RECREATES_DISK: Grade = destroys("the disk has to be made anew");
pub const REFORMATS: Grade = destroys("the disks have to be divided or formatted anew");
const SQUEEZES: Grade = destroys("the file system that takes the rest has to shrink");

/// A disk that comes or goes, or the order of the disks.
pub fn disk(case: &Case<'_>) -> Grade {
    let Some((old, new)) = case.nodes() else { return RECREATES_DISK };
    let name = |disk: Option<&Disk>| disk.map(|disk| disk.name.clone());
    // A cloud takes the server's image from the first CD-ROM if the system disk has none.
    let installer = |node: &Node| {
        let is_blank = node
            .system_disk()
            .is_none_or(|disk| disk.backing.is_none() && disk.volume.source.is_none());
        name(node.disks.iter().find(|disk| is_blank && disk.media == Media::Cdrom))
    };
    match case.key(1) {
        _ if case.is(Action::Remove) => destroys("the disk is deleted"),
        "" if name(old.system_disk()) != name(new.system_disk()) => {
            destroys("another disk becomes the system disk")
        }
        _ if installer(old) != installer(new) && old.host.is_some() => REBUILDS_SERVER,
        _ => REBOOT,
    }
}

/// A cloud knows a volume such as `sdb` by its device.
pub fn device(case: &Case<'_>) -> Grade {
    let name = case.key(1);
    let is_its_device =
        |device: &serde_json::Value| device.as_str().is_some_and(|device| device.ends_with(name));
    let keeps_its_name = is_its_device(&case.difference.old) == is_its_device(&case.difference.new);
    if keeps_its_name || !name.starts_with("sd") { REBOOT } else { RECREATES_DISK }
}

pub fn disk_size(case: &Case<'_>) -> Grade {
    match case.difference.action() {
        Action::Change if grows(case) => REBOOT,
        Action::Change => destroys("the disk shrinks"),
        _ => destroys("the disk may shrink, since one of its sizes is its image's"),
    }
}

pub fn layout(case: &Case<'_>) -> Grade {
    let takes_only_new_disks = |(old, new): (&Node, &Node)| {
        let mut partitions = new.layout.iter().flat_map(|layout| &layout.partitions);
        partitions.all(|partition| old.disks.iter().all(|disk| disk.name != partition.disk))
            && !moves_root(old, new)
    };
    if case.is(Action::Add) && case.nodes().is_some_and(takes_only_new_disks) {
        LIVE_BY_HAND
    } else {
        REFORMATS
    }
}

pub fn partition(case: &Case<'_>) -> Grade {
    let Some((old, new)) = case.nodes().filter(|_| case.is(Action::Add)) else { return REFORMATS };
    let disk = case.key(2);
    let earlier = || {
        old.layout
            .iter()
            .flat_map(|layout| &layout.partitions)
            .filter(|partition| partition.disk == disk)
    };
    let has_added_root =
        old.system_disk().is_some_and(|system| system.name == disk) && !mounts(old, "/");
    if has_added_root || earlier().any(|partition| partition.size.is_none()) {
        SQUEEZES
    } else if moves_root(old, new)
        || (earlier().next().is_none() && old.disks.iter().any(|own| own.name == disk))
    {
        REFORMATS
    } else {
        LIVE_BY_HAND
    }
}

pub fn volume_group(case: &Case<'_>) -> Grade {
    let is_harmless =
        case.is(Action::Add) && case.nodes().is_some_and(|(old, new)| !moves_root(old, new));
    if is_harmless { LIVE_BY_HAND } else { REFORMATS }
}

pub fn logical_volume(case: &Case<'_>) -> Grade {
    if case.is(Action::Add) { takes_room(case) } else { REFORMATS }
}

pub fn volume_size(case: &Case<'_>) -> Grade {
    if grows(case) { takes_room(case) } else { REFORMATS }
}

pub fn mount(case: &Case<'_>) -> Grade {
    if case.nodes().is_some_and(|(old, new)| moves_root(old, new)) {
        REFORMATS
    } else {
        REBOOT_BY_HAND
    }
}

fn takes_room(case: &Case<'_>) -> Grade {
    let Some((old, new)) = case.nodes() else { return REFORMATS };
    let groups = old.layout.iter().flat_map(|layout| &layout.volume_groups);
    let mut volumes =
        groups.filter(|group| group.name == case.key(2)).flat_map(|group| &group.volumes);
    if volumes.any(|volume| volume.size.is_none() && volume.percent.is_none()) {
        SQUEEZES
    } else if moves_root(old, new) {
        REFORMATS
    } else {
        LIVE_BY_HAND
    }
}

/// An installer adds these file systems where the model has none, and they take room from others.
fn moves_root(old: &Node, new: &Node) -> bool {
    ["/", "/boot", "/boot/efi"].into_iter().any(|mount| mounts(old, mount) != mounts(new, mount))
}

fn mounts(node: &Node, mount: &str) -> bool {
    node.layout.as_deref().is_some_and(|Layout { partitions, volume_groups, .. }| {
        let volumes =
            volume_groups.iter().flat_map(|group| &group.volumes).map(|volume| &volume.content);
        let mut contents = partitions.iter().map(|partition| &partition.content).chain(volumes);
        contents.any(|content| content.mount.as_deref() == Some(mount))
    })
}

fn grows(case: &Case<'_>) -> bool {
    case.difference
        .old
        .as_u64()
        .zip(case.difference.new.as_u64())
        .is_some_and(|(old, new)| new > old)
}
