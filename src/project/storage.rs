//! How the project file describes disks, and what is laid out on them.

use crate::decode::{At, OneOrMany, Ranged, Short, record, scalars, shorthands};
use crate::ir::{Bus, ByteSize, FileMode, RaidLevel};
use crate::source::Text;

record! {
    pub struct DiskSpec(Snake, Error) {
        /// The default is the size in `find`, or else 20GiB. With `raid`, the size of each member.
        size: Option<ByteSize>,
        /// The default is `system` for the first disk, then `disk2` and so on.
        name: Option<At<Text>>,
        /// How the installer finds it on hardware, such as `/dev/disk/by-id/wwn-0x5000*` or `{model: "PM893*"}`.
        find: Option<At<Short<FindSpec>>>,
        /// Makes it a software RAID set of several such disks.
        raid: Option<Short<RaidSpec>>,
        /// How an emulated disk is attached.
        bus: Bus = Bus::Virtio,
        /// Without any, the system disk gets a default layout and any other disk stays raw.
        partitions: Vec<VolumeSpec>,
    }

    /// Exactly one disk must match all that is given, or as many as a RAID set has.
    pub struct FindSpec(Snake, Error) {
        /// A path below /dev, in which `*`, `?` and `[...]` match as in a shell.
        path: Option<At<Text>>,
        /// Its size, to within 1%.
        size: Option<ByteSize>,
        /// A pattern for the model that `lsblk` shows.
        model: Option<Text>,
        /// A pattern for the serial number that `lsblk` shows, or a list of them.
        serial: Option<OneOrMany<Text>>,
        /// `true` for a spinning disk, and `false` for a solid-state one.
        rotational: Option<bool>,
    }

    pub struct RaidSpec(Snake, Error) {
        /// 0, 1, 5, 6 or 10.
        level: RaidLevel,
        /// How many disks. The default is the fewest that the level needs.
        count: Option<Ranged<1, 64>>,
    }

    /// A partition or a logical volume.
    pub struct VolumeSpec(Snake, Error) {
        /// A size, or for a logical volume a percentage. Without one it takes what is left.
        size: Option<At<Extent>>,
        /// Where it is mounted, or `swap`.
        mount: Option<At<Text>>,
        /// The default for a mounted volume is `xfs`.
        fstype: Option<At<Text>>,
        /// Further arguments for mkfs.
        mkfs_options: Option<At<Text>>,
        /// The mode of the mount point.
        mode: Option<FileMode>,
        /// The volume group that a partition belongs to.
        volume_group: Option<At<Text>>,
    }
}

shorthands!(DiskSpec = "size", FindSpec = "path", RaidSpec = "level");

#[derive(Clone, Copy, Debug)]
pub enum Extent {
    Size(ByteSize),
    Percent(u32),
}

scalars! {
    Extent: Text, "a size or a percentage", "write a size such as 20GiB, or a share such as 30%",
        |text| match text.strip_suffix('%') {
            Some(share) => Ranged::<1, 100>::parse(share).map(|share| Extent::Percent(share.0)),
            None => ByteSize::parse(text).map(Extent::Size),
        };
}
