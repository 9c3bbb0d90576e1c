//! A node's partitions and volume groups.

use super::{DEFAULT_SIZE, disk_name, stated_size};
use crate::decode::At;
use crate::diagnostic::{INCONSISTENT, INVALID_VALUE, OUT_OF_RANGE, cause, unknown, words};
use crate::ir::scheme::{Scheme, group_name};
use crate::ir::{ByteSize, Content, Layout, LogicalVolume, Node, Partition, VolumeGroup};
use crate::project::site::NodeSpec;
use crate::project::storage::{DiskSpec, Extent, VolumeSpec};
use crate::session::Session;
use crate::source::Text;

pub fn layout(spec: &NodeSpec, node: &Node, session: &mut Session<'_>) -> Option<Layout> {
    let groups = || spec.volume_groups.iter().map(|(name, _)| name.as_str());
    let mut layout = Layout::default();
    for (index, source) in spec.disks.iter().flatten().enumerate() {
        let disk = disk_name(index, source);
        let needed: ByteSize = source.partitions.iter().filter_map(size).sum();
        if let Some(size) = room(source).filter(|size| *size < needed) {
            let diagnostic = OUT_OF_RANGE.at(
                source.span,
                format!("the partitions of `{disk}` need {needed}, but it has {size}"),
            );
            session.report(diagnostic.help("make the disk larger, or a partition smaller"));
        }
        for partition in &source.partitions {
            if let Some(group) = partition
                .volume_group
                .as_ref()
                .filter(|it| groups().all(|known| known != it.as_str()))
            {
                session.report(unknown("volume group", group, group.span, groups()));
            }
            if let Some(mount) =
                partition.mount.as_ref().filter(|_| partition.volume_group.is_some())
            {
                let message = format!("a physical volume cannot be mounted at {mount}");
                let diagnostic = cause!(INCONSISTENT, "unusable-volume").at(mount.span, message);
                session.report(diagnostic.help("give `mount` to a logical volume of its group"));
            }
            if let Some(At { value: Extent::Percent(_), span }) = partition.size {
                session.report(
                    INVALID_VALUE
                        .at(span, "a partition's size cannot be a percentage")
                        .help("give a size, or none for the rest of the disk"),
                );
            }
            layout.partitions.push(Partition {
                disk: disk.clone(),
                size: size(partition),
                volume_group: partition.volume_group.as_ref().map(|group| group.value.clone()),
                content: content(partition, session),
                type_guid: None,
            });
        }
    }
    for (name, volumes) in spec.volume_groups.iter() {
        if layout.partitions.iter().all(|it| it.volume_group.as_ref() != Some(name)) {
            let disk = node.system_disk()?.name.clone();
            layout.partitions.push(Partition {
                disk,
                volume_group: Some(name.value.clone()),
                ..Partition::default()
            });
        }
        let volumes = volumes.iter().map(|(name, volume)| LogicalVolume {
            name: name.value.clone(),
            size: size(volume),
            percent: volume.size.and_then(|size| {
                if let Extent::Percent(share) = size.value { Some(share) } else { None }
            }),
            content: content(volume, session),
        });
        layout
            .volume_groups
            .push(VolumeGroup { name: name.value.clone(), volumes: volumes.collect() });
    }
    (!layout.partitions.is_empty()).then_some(layout)
}

fn size(spec: &VolumeSpec) -> Option<ByteSize> {
    spec.size.and_then(|size| if let Extent::Size(size) = size.value { Some(size) } else { None })
}

fn content(spec: &VolumeSpec, session: &mut Session<'_>) -> Content {
    let is_swap = spec.mount.as_ref().is_some_and(|mount| mount.value == "swap");
    let mount = spec.mount.as_ref().filter(|_| !is_swap);
    if let Some(mount) = mount.filter(|mount| !mount.starts_with('/')) {
        session.report(
            INVALID_VALUE
                .at(mount.span, format!("`{mount}` is not a mount point"))
                .help("write an absolute path, or `swap`"),
        );
    }
    spec.fstype.iter().for_each(|fstype| check_fstype(fstype, session));
    if let Some(options) = spec.mkfs_options.as_ref().filter(|text| shlex::split(text).is_none()) {
        let message = "the options for mkfs have a quote that is not closed";
        let diagnostic = cause!(INCONSISTENT, "unusable-volume").at(options.span, message);
        session.report(diagnostic.help("write them as for a shell"));
    }
    let default = if is_swap { Some("swap") } else { mount.map(|_| "xfs") };
    Content {
        fstype: spec.fstype.as_ref().map(|fstype| fstype.value.clone()).or(default.map(Text::new)),
        mount: mount.map(|mount| mount.value.clone()),
        mkfs_options: spec.mkfs_options.as_ref().map(|options| options.value.clone()),
        mode: spec.mode.as_ref().map(|mode| mode.0.clone()),
    }
}

/// What the partitions can have in all.
fn room(disk: &DiskSpec) -> Option<ByteSize> {
    let data_disks = disk.raid.as_ref().map_or(1, |raid| {
        raid.level
            .data_disks(raid.count.map_or(raid.level.fewest_disks(), |count| count.0 as usize))
    });
    Some(ByteSize(stated_size(disk)?.0.saturating_mul(data_disks)))
}

fn check_fstype(fstype: &At<Text>, session: &mut Session<'_>) {
    if Content::is_raid_member(fstype) {
        let message = format!("`{fstype}` is no file system, and makes no RAID");
        let help = "write the disks as one, such as `{size: 960GB, raid: {level: 1, count: 2}}`";
        session.report(cause!(INCONSISTENT, "raid-as-fstype").at(fstype.span, message).help(help));
    } else if !Content::FILE_SYSTEMS.contains(&fstype.as_str()) {
        let message = format!("no installer knows the file system `{}`", words::excerpt(fstype));
        let diagnostic = cause!(INCONSISTENT, "unknown-fstype").at(fstype.span, message);
        let diagnostic = diagnostic.help("use xfs, ext4, vfat or swap");
        session.report(diagnostic.suggest(fstype, Content::FILE_SYSTEMS));
    }
}

/// Shares of a disk are worked out from the size that the model gives it.
pub fn check_shares_have_basis(spec: &NodeSpec, node: &Node, session: &mut Session<'_>) {
    let disks = spec.disks.iter().flatten().enumerate();
    for (index, disk) in
        disks.filter(|(_, disk)| disk.find.is_some() && stated_size(disk).is_none())
    {
        let (Some(layout), Some(scheme)) = (&node.layout, Scheme::to_install(node)) else { return };
        let name = disk_name(index, disk);
        let mut open = scheme
            .parts()
            .filter(|(drive, part)| drive.disks[0].name == name && part.stated.is_none());
        let is_shared_out = |group: &VolumeGroup| {
            let count =
                |test: fn(&&LogicalVolume) -> bool| group.volumes.iter().filter(test).count();
            let (fixed, shares) =
                (count(|volume| volume.size.is_some()), count(|volume| volume.percent.is_some()));
            (fixed > 0 && shares > 0) || group.volumes.len() > fixed + shares + 1
        };
        let has_shares = open.any(|(_, part)| {
            let is_own = |group: &&VolumeGroup| part.group == Some(group_name(&group.name));
            part.grows_from.is_none()
                || layout.volume_groups.iter().filter(is_own).any(is_shared_out)
        });
        if has_shares {
            let message = format!("`{name}` is shared out as if it had {DEFAULT_SIZE}");
            let diagnostic = cause!(INCONSISTENT, "share-of-unsized-disk").at(disk.span, message);
            session.report(diagnostic.help("give the disk its real `size`"));
        }
    }
}
