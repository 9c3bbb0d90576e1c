//! How the project file describes disks, and what is laid out on them.

use crate::decode::{At, Ranged, record, scalars, shorthands};
use crate::ir::{Bus, ByteSize, FileMode};
use crate::source::Text;

record! {
    pub struct DiskSpec(Snake, Error) {
        /// The default is 20GiB.
        size: Option<ByteSize>,
        /// The default is `system` for the first disk, then `disk2` and so on.
        name: Option<At<Text>>,
        /// How the installer finds it on hardware, such as `/dev/disk/by-id/wwn-0x5000*`.
        find: Option<At<Text>>,
        /// How an emulated disk is attached.
        bus: Bus = Bus::Virtio,
        /// Without any, the system disk gets a default layout and any other disk stays raw.
        partitions: Vec<VolumeSpec>,
    }

    /// A partition or a logical volume.
    pub struct VolumeSpec(Snake, Error) {
        /// A size, or for a logical volume a percentage. Without one it takes what is left.
        size: Option<At<Extent>>,
        /// Where it is mounted, or `swap`.
        mount: Option<At<Text>>,
        /// The default for a mounted volume is `xfs`.
        fstype: Option<Text>,
        /// Further arguments for mkfs.
        mkfs_options: Option<Text>,
        /// The mode of the mount point.
        mode: Option<FileMode>,
        /// The volume group that a partition belongs to.
        volume_group: Option<At<Text>>,
    }
}

shorthands!(DiskSpec = "size");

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
