//! A node's layout worked out in full, for any installer: boot and root volumes added, every size
//! settled, and every name one that LVM takes. Sizes are in MiB.

mod names;
mod space;

pub use names::{group_name, volume_name};

use super::{Content, Disk, LogicalVolume, Media, Partition, RaidLevel, VolumeGroup};
use crate::ir::{ByteSize, Firmware, Node};
use crate::source::Text;

const ROOT_GROUP: &str = "system";
pub const EFI_MOUNT: &str = "/boot/efi";

pub struct Scheme<'a> {
    /// Those that have partitions. For an installation, the first is booted from.
    pub drives: Vec<Drive<'a>>,
    pub groups: Vec<Group>,
}

/// One disk, or the members of a RAID set, which are all divided alike.
pub struct Drive<'a> {
    pub disks: Vec<&'a Disk>,
    /// Those that grow come last.
    pub parts: Vec<Part>,
    /// How much larger each disk would have to be.
    pub shortfall: u64,
}

/// A partition, or on a RAID set an array of one partition from each disk.
pub struct Part {
    /// Unique in the node.
    pub number: usize,
    /// The partition's size, if the disk is as large as the model says.
    pub mib: u64,
    /// Set if the partition takes what the real disk has left: the least that will do.
    pub grows_from: Option<u64>,
    /// Without one, each disk's partition stands alone.
    pub level: Option<RaidLevel>,
    /// The volume group that it is a physical volume of.
    pub group: Option<Text>,
    pub content: Content,
    pub type_guid: Option<Text>,
    /// What the model asks it to hold.
    pub stated: Option<u64>,
}

pub struct Group {
    pub name: Text,
    /// One that takes the rest comes last.
    pub volumes: Vec<Logical>,
    /// How much larger the group would have to be.
    pub shortfall: u64,
}

pub struct Logical {
    /// Its place in the model's list.
    pub position: usize,
    pub name: Text,
    pub claim: Claim,
    /// Its size, if the disks are as large as the model says.
    pub mib: u64,
    pub content: Content,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Claim {
    Fixed,
    /// Of the whole group.
    Percent(u32),
    /// What the others leave. Of several that ask for it, all but one get an equal, fixed share.
    Rest,
}

impl<'a> Scheme<'a> {
    /// What an installer is to make. A node without a disk has nothing to install on.
    pub fn to_install(node: &'a Node) -> Option<Self> {
        if let Some(firmware) = node.machine.known_firmware() {
            return Self::bootable(node, &[firmware]);
        }
        let either = Self::bootable(node, &[Firmware::Bios, Firmware::Uefi])?;
        if either.fits() {
            return Some(either);
        }
        // A layout that fills its disk was made for the firmware that is assumed.
        Self::bootable(node, &[Firmware::Bios]).filter(Self::fits).or(Some(either))
    }

    /// What can be added to a system that is already on the first disk: all that keeps off it.
    pub fn beside_image(node: &'a Node) -> Option<Self> {
        let system = disk_sets(node).into_iter().next()?;
        let layout = node.layout.as_deref().cloned().unwrap_or_default();
        let (left_out, mut partitions): (Vec<_>, Vec<_>) =
            layout.partitions.into_iter().partition(|part| part.disk == system[0].name);
        partitions.retain(|part| {
            part.volume_group.is_none()
                || left_out.iter().all(|other| other.volume_group != part.volume_group)
        });
        let scheme = Self::new(node, partitions, layout.volume_groups);
        (!scheme.drives.is_empty()).then_some(scheme)
    }

    fn bootable(node: &'a Node, firmwares: &[Firmware]) -> Option<Self> {
        let system = &node.system_disk()?.name;
        let layout = node.layout.as_deref().cloned().unwrap_or_default();
        let volumes = layout.volume_groups.iter().flat_map(|group| &group.volumes);
        let plain = layout.partitions.iter().filter(|part| part.volume_group.is_none());
        let contents =
            (plain.map(|part| &part.content)).chain(volumes.map(|volume| &volume.content));
        let mounts: Vec<Text> = contents.filter_map(|content| content.mount.clone()).collect();
        let lacks = |mount: &str| mounts.iter().all(|known| known != mount);
        let added = |mib, fstype, mount| Partition {
            disk: system.clone(),
            size: Some(ByteSize::mib(mib)),
            content: formatted(fstype, mount),
            ..Partition::default()
        };
        let boot = [
            firmwares.contains(&Firmware::Bios).then(|| added(1, "biosboot", None)),
            (firmwares.contains(&Firmware::Uefi) && lacks(EFI_MOUNT))
                .then(|| added(256, "efi", Some(EFI_MOUNT))),
            lacks("/boot").then(|| added(1024, "xfs", Some("/boot"))),
        ];
        let mut partitions: Vec<_> = boot.into_iter().flatten().chain(layout.partitions).collect();
        let mut groups = layout.volume_groups;
        if lacks("/") {
            let mut name = String::from(ROOT_GROUP);
            while groups.iter().any(|group| group.name == name) {
                name.push_str("-root");
            }
            partitions.push(Partition {
                disk: system.clone(),
                volume_group: Some(Text::new(&name)),
                ..Partition::default()
            });
            let root = LogicalVolume {
                name: "root".into(),
                content: formatted("xfs", Some("/")),
                ..LogicalVolume::default()
            };
            groups.insert(0, VolumeGroup { name: name.into(), volumes: vec![root] });
        }
        Some(Self::new(node, partitions, groups))
    }

    fn new(node: &'a Node, mut partitions: Vec<Partition>, groups: Vec<VolumeGroup>) -> Self {
        let sets = disk_sets(node);
        // A RAID set is assembled even if nothing is put on it.
        for disks in sets.iter().skip(1).filter(|disks| disks[0].raid.is_some()) {
            if partitions.iter().all(|part| part.disk != disks[0].name) {
                partitions.push(Partition { disk: disks[0].name.clone(), ..Partition::default() });
            }
        }
        let drives = sets.into_iter().map(|disks| {
            let own = partitions.iter().zip(1..).filter(|(part, _)| part.disk == disks[0].name);
            let parts = own.map(|(partition, number)| Part::new(partition, number, disks[0]));
            Drive { parts: parts.collect(), disks, shortfall: 0 }
        });
        let drives = drives.filter(|drive| !drive.parts.is_empty()).collect();
        let mut scheme = Scheme { drives, groups: groups.iter().map(Group::new).collect() };
        let placed: Vec<_> = scheme.parts().filter_map(|(_, part)| part.group.clone()).collect();
        scheme.groups.retain(|group| placed.contains(&group.name));
        space::divide(&mut scheme);
        scheme
    }

    pub fn fits(&self) -> bool {
        self.drives.iter().all(|drive| drive.shortfall == 0)
            && self.groups.iter().all(|group| group.shortfall == 0)
    }

    pub fn parts(&self) -> impl Iterator<Item = (&Drive<'a>, &Part)> {
        self.drives.iter().flat_map(|drive| drive.parts.iter().map(move |part| (drive, part)))
    }

    pub fn physical_volumes(&self, group: &Group) -> impl Iterator<Item = (&Drive<'a>, &Part)> {
        self.parts().filter(|(_, part)| part.group.as_ref() == Some(&group.name))
    }

    pub fn logical_volumes(&self) -> impl Iterator<Item = &Logical> {
        self.groups.iter().flat_map(|group| &group.volumes)
    }

    /// What each partition and logical volume is formatted as.
    pub fn contents(&self) -> impl Iterator<Item = &Content> {
        let volumes = self.logical_volumes().map(|volume| &volume.content);
        self.parts().map(|(_, part)| &part.content).chain(volumes)
    }
}

/// The disks that can be written to, with the members of each RAID set together.
fn disk_sets(node: &Node) -> Vec<Vec<&Disk>> {
    let mut sets = indexmap::IndexMap::<&Text, Vec<&Disk>>::new();
    for disk in node.disks.iter().filter(|disk| disk.media == Media::Disk && !node.is_seed(disk)) {
        sets.entry(disk.raid.as_ref().map_or(&disk.name, |raid| &raid.set)).or_default().push(disk);
    }
    sets.into_values().collect()
}

fn formatted(fstype: &str, mount: Option<&str>) -> Content {
    Content { fstype: Some(fstype.into()), mount: mount.map(Text::new), ..Content::default() }
}

/// Leaves a mount point only on a file system that can be mounted there.
fn settled(mut content: Content) -> Content {
    if content.mount.as_deref() == Some(EFI_MOUNT) {
        content.fstype = Some("efi".into());
    }
    content.fstype.take_if(|fstype| Content::is_raid_member(fstype));
    let has_files = content.fstype.as_ref().is_some_and(|fstype| fstype != "swap");
    content.mount.take_if(|mount| !has_files || !mount.starts_with('/'));
    content
}

impl Part {
    fn new(partition: &Partition, number: usize, disk: &Disk) -> Part {
        let mut content = partition.content.clone();
        if partition.volume_group.is_some() {
            content = Content::default();
        } else if content.mount.is_some() {
            content.fstype.get_or_insert("xfs".into());
        }
        let content = settled(content);
        // Firmware knows nothing of RAID, so each disk holds all that it takes to boot.
        let level = match (content.fstype.as_deref(), content.mount.as_deref()) {
            (Some("biosboot"), _) => None,
            (_, Some("/boot" | EFI_MOUNT)) => disk.raid.as_ref().map(|_| RaidLevel::Mirror),
            _ => disk.raid.as_ref().map(|raid| raid.level),
        };
        Part {
            number,
            mib: 0,
            grows_from: None,
            level,
            group: partition.volume_group.as_deref().map(group_name),
            content,
            type_guid: partition.type_guid.clone(),
            stated: partition.size.map(ByteSize::in_mib),
        }
    }

    pub fn is_bios_boot(&self) -> bool {
        self.content.fstype.as_deref() == Some("biosboot")
    }

    pub fn is_efi(&self) -> bool {
        self.content.mount.as_deref() == Some(EFI_MOUNT)
    }

    /// The array's name below /dev/md.
    pub fn array_name(&self) -> String {
        format!("array{}", self.number)
    }
}

impl Group {
    fn new(group: &VolumeGroup) -> Group {
        let volumes = group.volumes.iter().enumerate().map(|(position, volume)| Logical {
            position,
            name: volume_name(&volume.name),
            claim: match (volume.size, volume.percent) {
                (Some(_), _) => Claim::Fixed,
                (None, Some(share)) => Claim::Percent(share.min(100)),
                (None, None) => Claim::Rest,
            },
            mib: volume.size.map_or(0, |size| size.in_mib().next_multiple_of(space::EXTENT)),
            content: settled(volume.content.clone()),
        });
        let mut volumes: Vec<_> = volumes.collect();
        volumes.sort_by_key(|volume| volume.claim == Claim::Rest);
        Group { name: group_name(&group.name), volumes, shortfall: 0 }
    }
}
