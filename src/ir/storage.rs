//! Disks, and what is laid out on them.

use super::{ByteSize, HostId, ImageId, ir};
use crate::decode::choice;
use crate::source::{Span, Text};

ir! {
    /// A volume that disks on one host are layered on.
    pub struct Image {
        /// Unique among its kind.
        pub name: ImageId,
        /// The host that holds it.
        pub host: HostId,
        /// What it holds.
        pub volume: Volume,
        #[serde(skip)]
        pub span: Span,
    }

    /// What a disk or image holds when it is made.
    pub struct Volume {
        /// Without one, the size is that of the source or of the backing image.
        pub size: Option<ByteSize>,
        /// How it is stored.
        pub format: VolumeFormat,
        /// A file or URL whose content is copied in.
        pub source: Option<Text>,
    }

    pub struct Disk {
        /// Unique among its kind.
        pub name: Text,
        /// The device that the guest sees, such as `/dev/vdb`.
        pub device: Text,
        /// A path or pattern, such as `/dev/disk/by-id/wwn-0x5000*`, that finds it on real hardware.
        pub selector: Option<Text>,
        /// A disk or a CD-ROM.
        pub media: Media,
        /// How it is attached.
        pub bus: Bus,
        /// What it holds at first.
        pub volume: Volume,
        /// The image that the disk starts as a copy-on-write layer on.
        pub backing: Option<ImageId>,
        /// A volume that the host already has, used in the same way.
        pub shared_backing: Option<Text>,
        /// The serial number that the guest sees.
        pub serial: Text,
        /// Set if the disk is attached through several paths.
        pub multipath: Option<Multipath>,
        #[serde(skip)]
        pub span: Span,
    }

    pub struct Multipath {
        /// How many times the disk is attached.
        pub paths: u32,
        /// The world-wide name that all paths share.
        pub wwn: Text,
    }

    /// How an installer divides the disks. Boot partitions are added where they are missing.
    pub struct Layout {
        /// In the order in which they are made.
        pub partitions: Vec<Partition>,
        /// The LVM groups.
        pub volume_groups: Vec<VolumeGroup>,
    }

    pub struct Partition {
        /// The name of the disk.
        pub disk: Text,
        /// Without one, the partition takes what is left of the disk.
        pub size: Option<ByteSize>,
        /// The partition is a physical volume of this group.
        pub volume_group: Option<Text>,
        /// What it is formatted as.
        pub content: Content,
        /// A GPT partition type.
        pub type_guid: Option<Text>,
    }

    pub struct VolumeGroup {
        /// Unique among its kind.
        pub name: Text,
        /// Its logical volumes.
        pub volumes: Vec<LogicalVolume>,
    }

    /// With neither `size` nor `percent`, the volume takes what is left of its group.
    pub struct LogicalVolume {
        /// Unique among its kind.
        pub name: Text,
        /// In bytes.
        pub size: Option<ByteSize>,
        /// A share of the group.
        pub percent: Option<u32>,
        /// What it is formatted as.
        pub content: Content,
    }

    /// What a partition or logical volume is formatted as.
    pub struct Content {
        /// A file system, or `swap`. Without one the space stays raw.
        pub fstype: Option<Text>,
        /// Where it is mounted.
        pub mount: Option<Text>,
        /// Further arguments for mkfs.
        pub mkfs_options: Option<Text>,
        /// The mode of the mount point, as `chmod` takes it.
        pub mode: Option<Text>,
    }
}

choice! {
    #[derive(Default)]
    pub enum VolumeFormat {
        #[default]
        Qcow2 = "qcow2",
        Raw = "raw",
    }

    #[derive(Default)]
    pub enum Media {
        #[default]
        Disk = "disk",
        Cdrom = "cdrom",
    }

    #[derive(Default)]
    pub enum Bus {
        #[default]
        Virtio = "virtio",
        Scsi = "scsi",
        Sata = "sata",
        Ide = "ide",
        Usb = "usb",
    }
}

/// Hands out device names in the order in which a Linux guest does.
#[derive(Default)]
pub struct DeviceNames {
    virtio: u32,
    scsi: u32,
    optical: u32,
}

impl DeviceNames {
    /// The name of the next disk, which takes one name for each of its paths.
    pub fn next(&mut self, disk: &Disk) -> Text {
        let (counter, prefix) = match (disk.media, disk.bus) {
            (Media::Cdrom, _) => (&mut self.optical, "sr"),
            (Media::Disk, Bus::Virtio) => (&mut self.virtio, "vd"),
            (Media::Disk, _) => (&mut self.scsi, "sd"),
        };
        let index = *counter;
        *counter += disk.paths();
        match disk.media {
            Media::Cdrom => smol_str::format_smolstr!("/dev/{prefix}{index}"),
            Media::Disk => smol_str::format_smolstr!("/dev/{prefix}{}", drive_letters(index)),
        }
    }
}

/// `a` to `z`, then `aa`, `ab` and so on.
pub fn drive_letters(index: u32) -> String {
    let last = char::from(b'a' + (index % 26) as u8);
    let mut letters = if index < 26 { String::new() } else { drive_letters(index / 26 - 1) };
    letters.push(last);
    letters
}

impl Disk {
    pub fn paths(&self) -> u32 {
        self.multipath.as_ref().map_or(1, |multipath| multipath.paths)
    }

    /// An empty disk for a node that is known by its device names.
    pub fn blank(device: &str, size: Option<ByteSize>, span: Span) -> Disk {
        let name = device.rsplit('/').next().unwrap_or(device);
        Disk {
            name: name.into(),
            device: device.into(),
            bus: if name.starts_with("vd") { Bus::Virtio } else { Bus::Scsi },
            volume: Volume { size, ..Volume::default() },
            span,
            ..Disk::default()
        }
    }
}
