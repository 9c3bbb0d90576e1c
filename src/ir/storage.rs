//! Disks, and what is laid out on them.

pub mod scheme;

use super::{ByteSize, HostId, ImageId, Node, ir};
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
        /// What else the real disk must be like.
        pub criteria: Option<Criteria>,
        /// Set if the disk is a member of a software RAID set.
        pub raid: Option<Raid>,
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

    /// How a real disk is told from the others. All that is given must hold.
    pub struct Criteria {
        /// In bytes, to within 1%.
        pub size: Option<ByteSize>,
        /// A pattern for its model.
        pub model: Option<Text>,
        /// Patterns, one of which its serial number matches.
        pub serials: Vec<Text>,
        /// Whether it spins.
        pub rotational: Option<bool>,
        /// Its `selector`, or else its `device`, names it, and the rest only confirms that.
        pub has_device_name: bool,
    }

    /// Each partition of a RAID set is an array across all of its members.
    pub struct Raid {
        /// The name of the first member, on which the layout puts the partitions.
        pub set: Text,
        /// How data is spread over the members.
        pub level: RaidLevel,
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
    pub enum RaidLevel {
        Stripe = "0",
        #[default]
        Mirror = "1",
        Parity = "5",
        DoubleParity = "6",
        StripedMirrors = "10",
    }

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

impl RaidLevel {
    pub fn fewest_disks(self) -> usize {
        match self {
            RaidLevel::Stripe | RaidLevel::Mirror => 2,
            RaidLevel::Parity => 3,
            RaidLevel::DoubleParity | RaidLevel::StripedMirrors => 4,
        }
    }

    /// Installers miscount the size of a RAID 10 on an odd number of disks.
    pub fn takes(self, disks: usize) -> bool {
        disks >= self.fewest_disks()
            && (self != RaidLevel::StripedMirrors || disks.is_multiple_of(2))
    }

    /// How many disks' worth of data an array of so many holds.
    pub fn data_disks(self, disks: usize) -> u64 {
        let count = match self {
            RaidLevel::Stripe => disks,
            RaidLevel::Mirror => 1,
            RaidLevel::Parity => disks.saturating_sub(1),
            RaidLevel::DoubleParity => disks.saturating_sub(2),
            RaidLevel::StripedMirrors => disks / 2,
        };
        count.max(1) as u64
    }
}

impl Content {
    /// The words for `fstype` that some installer knows.
    pub const FILE_SYSTEMS: [&str; 12] = [
        "xfs", "ext4", "ext3", "ext2", "btrfs", "f2fs", "jfs", "ntfs", "vfat", "efi", "biosboot",
        "swap",
    ];

    /// Other tools ask for RAID with such an `fstype`.
    pub fn is_raid_member(fstype: &str) -> bool {
        let words = ["raid", "mdraid", "mdmember", "linux_raid_member", "software raid"];
        words.iter().any(|word| word.eq_ignore_ascii_case(fstype))
    }

    /// The least that its file system can be made on.
    pub fn smallest_mib(&self) -> u64 {
        match self.fstype.as_deref() {
            Some("xfs") => 300,
            Some("btrfs") => 256,
            Some("efi") => 50,
            Some("swap" | "biosboot") | None => 1,
            Some(_) => 2,
        }
    }
}

impl Node {
    /// Its system is on its first disk from the start, and no installer divides that disk.
    pub fn starts_from_image(&self) -> bool {
        self.seed.is_some() && self.system_disk().is_some_and(|disk| disk.backing.is_some())
    }
}
