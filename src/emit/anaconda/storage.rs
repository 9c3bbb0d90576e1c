//! How Anaconda divides a node's disks, with what a bootable system needs added.

use serde::Serialize;

use crate::ir::{
    ByteSize, Content, Disk, Firmware, LogicalVolume, Media, Node, Partition, VolumeGroup,
};
use crate::source::Text;

const ROOT_GROUP: &str = "system";

#[derive(Serialize)]
pub struct Storage<'a> {
    /// The disks to clear, which are those that the layout uses. The first is booted from.
    disks: Vec<Target<'a>>,
    partitions: Vec<Placed<'a>>,
    volume_groups: Vec<Group>,
}

#[derive(Serialize)]
struct Target<'a> {
    name: &'a Text,
    /// A path or pattern that exactly one device must match.
    path: String,
}

#[derive(Serialize)]
struct Placed<'a> {
    disk: &'a Text,
    path: String,
    /// Without one, the partition takes what is left.
    mib: Option<u64>,
    /// The number by which a volume group knows this physical volume.
    physical_volume: Option<usize>,
    type_guid: Option<Text>,
    content: Content,
}

#[derive(Serialize)]
struct Group {
    name: Text,
    physical_volumes: Vec<usize>,
    volumes: Vec<Logical>,
}

#[derive(Serialize)]
struct Logical {
    name: Text,
    mib: Option<u64>,
    percent: Option<u32>,
    content: Content,
}

fn path(disk: &Disk) -> String {
    match (&disk.selector, &disk.multipath) {
        (Some(selector), _) => selector.to_string(),
        (None, Some(multipath)) => {
            format!("/dev/disk/by-id/wwn-0x{}", multipath.wwn.trim_start_matches("0x"))
        }
        (None, None) => disk.device.to_string(),
    }
}

fn content(fstype: &str, mount: Option<&str>) -> Content {
    Content { fstype: Some(fstype.into()), mount: mount.map(Text::new), ..Content::default() }
}

/// A node without a disk has nothing to install on.
pub fn storage(node: &Node) -> Option<Storage<'_>> {
    let disks: Vec<&Disk> =
        node.disks.iter().filter(|disk| disk.media == Media::Disk && !node.is_seed(disk)).collect();
    let system = *disks.first()?;
    let layout = node.layout.as_deref().cloned().unwrap_or_default();
    let volumes =
        layout.volume_groups.iter().flat_map(|group| &group.volumes).map(|volume| &volume.content);
    let mounts: Vec<Text> = layout
        .partitions
        .iter()
        .map(|it| &it.content)
        .chain(volumes)
        .filter_map(|it| it.mount.clone())
        .collect();
    let lacks = |mount: &str| mounts.iter().all(|it| it != mount);
    let on_system = |mib: u64, content| Partition {
        disk: system.name.clone(),
        size: Some(ByteSize::mib(mib)),
        content,
        ..Partition::default()
    };
    let boot = [
        match node.machine.firmware {
            Firmware::Uefi => {
                lacks("/boot/efi").then(|| on_system(256, content("efi", Some("/boot/efi"))))
            }
            Firmware::Bios => Some(on_system(1, content("biosboot", None))),
        },
        lacks("/boot").then(|| on_system(1024, content("xfs", Some("/boot")))),
    ];
    let mut partitions: Vec<Partition> =
        boot.into_iter().flatten().chain(layout.partitions).collect();
    let mut groups = layout.volume_groups;
    if lacks("/") {
        let is_taken = groups.iter().any(|group| group.name == ROOT_GROUP);
        let name: Text =
            if is_taken { format!("{ROOT_GROUP}-root").into() } else { ROOT_GROUP.into() };
        partitions.push(Partition {
            disk: system.name.clone(),
            volume_group: Some(name.clone()),
            ..Partition::default()
        });
        let root = LogicalVolume {
            name: "root".into(),
            content: content("xfs", Some("/")),
            ..LogicalVolume::default()
        };
        groups.insert(0, VolumeGroup { name, volumes: vec![root] });
    }

    let members = |group: &Text| {
        partitions
            .iter()
            .zip(1..)
            .filter(|(it, _)| it.volume_group.as_ref() == Some(group))
            .map(|(_, number)| number)
            .collect()
    };
    let volume_groups = groups.into_iter().map(|group| Group {
        physical_volumes: members(&group.name),
        name: group.name,
        volumes: group
            .volumes
            .into_iter()
            .map(|it| Logical {
                name: it.name,
                mib: it.size.map(ByteSize::in_mib),
                percent: it.percent,
                content: it.content,
            })
            .collect(),
    });
    let volume_groups =
        volume_groups.filter(|group: &Group| !group.physical_volumes.is_empty()).collect();
    let used = disks.iter().filter(|disk| partitions.iter().any(|it| it.disk == disk.name));
    let targets = used.map(|disk| Target { name: &disk.name, path: path(disk) }).collect();
    let placed = partitions.into_iter().zip(1..).filter_map(|(partition, number)| {
        let disk = disks.iter().find(|disk| disk.name == partition.disk)?;
        Some(Placed {
            disk: &disk.name,
            path: path(disk),
            mib: partition.size.map(ByteSize::in_mib),
            physical_volume: partition.volume_group.map(|_| number),
            type_guid: partition.type_guid,
            content: partition.content,
        })
    });
    Some(Storage { disks: targets, partitions: placed.collect(), volume_groups })
}
