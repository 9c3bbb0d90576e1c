//! A node's scheme in Anaconda's terms, and what Anaconda would refuse of it.

use serde::Serialize;

use crate::emit::disks::{self, Finder};
use crate::ir::scheme::{self, Claim, Drive, EFI_MOUNT, Part, Scheme};
use crate::ir::{Content, Disk, Node, RaidLevel};
use crate::source::Text;

/// The file systems that RHEL's installer can make.
const FILE_SYSTEMS: [&str; 8] = ["xfs", "ext2", "ext3", "ext4", "vfat", "efi", "swap", "biosboot"];
/// `must_be_on_root` and `must_be_on_linuxfs` in anaconda.conf.
const ON_ROOT: [&str; 8] = ["/bin", "/dev", "/sbin", "/etc", "/lib", "/root", "/mnt", "/proc"];
const ON_LINUX: [&str; 8] =
    ["/", "/boot", "/var", "/tmp", "/usr", "/home", "/usr/share", "/usr/lib"];

#[derive(Serialize)]
pub struct Storage<'a> {
    /// The disks to clear, which are those that the layout uses. The first is booted from.
    disks: Vec<Target<'a>>,
    partitions: Vec<Placed<'a>>,
    arrays: Vec<Array>,
    volume_groups: Vec<Group>,
    /// Bash that puts the device of each of `disks` in the array `claimed`, or fails.
    find_disks: String,
    /// Some disk has no name until that has run.
    is_searched: bool,
    /// An array, or a formatted logical volume, is `late`.
    has_unmounted: bool,
    /// Why the installation would stop.
    refusals: Vec<Refusal>,
}

#[derive(Serialize)]
struct Target<'a> {
    name: &'a Text,
    /// A path or pattern that exactly one device must match.
    path: String,
    /// Its name, or a placeholder for the device that is found.
    device: String,
}

#[derive(Serialize)]
struct Placed<'a> {
    disk: &'a Text,
    path: String,
    device: String,
    /// Without one, the partition takes what is left.
    mib: Option<u64>,
    /// The size from which such a partition grows.
    least_mib: u64,
    /// The number by which a volume group knows this physical volume.
    physical_volume: Option<usize>,
    /// The name by which an array knows this member.
    member: Option<String>,
    type_guid: Option<Text>,
    content: Content,
}

#[derive(Serialize)]
struct Array {
    name: String,
    level: RaidLevel,
    members: Vec<String>,
    physical_volume: Option<usize>,
    content: Content,
    /// Anaconda makes no array that it does not use, so this is a physical volume until `%post`.
    late: Option<Late>,
}

#[derive(Serialize)]
struct Group {
    name: Text,
    physical_volumes: Vec<usize>,
    /// What a growing volume must leave for those that `%post` makes.
    reserved_mib: Option<u64>,
    volumes: Vec<Logical>,
}

#[derive(Serialize)]
struct Logical {
    name: Text,
    mib: Option<u64>,
    percent: Option<u32>,
    content: Content,
    /// Anaconda mounts every volume that it makes, so `%post` makes this one.
    late: Option<Late>,
}

#[derive(Serialize)]
struct Late {
    /// The command that formats it, without the device.
    mkfs: Option<Vec<String>>,
}

#[derive(Serialize)]
struct Refusal {
    problem: String,
    help: &'static str,
}

/// A node without a disk has nothing to install on.
pub fn storage(node: &Node) -> Option<Storage<'_>> {
    let scheme = Scheme::to_install(node)?;
    let finder = Finder::new(&scheme, node);
    let device = |disk: &Disk| match disks::is_named(disk) {
        true => disks::path(disk),
        false => format!("@found-disk-{}@", finder.position(disk)),
    };
    let (mut partitions, mut arrays) = (Vec::new(), Vec::new());
    for (drive, part) in scheme.parts() {
        let members = drive.disks.iter().zip(1..);
        partitions.extend(members.map(|(disk, nth)| placed(part, disk, nth, device(disk))));
        arrays.extend(array(part, drive));
    }
    let targets = finder.disks.iter().map(|disk| Target {
        name: &disk.name,
        path: sufficient_path(disk),
        device: device(disk),
    });
    let is_late = |content| late(content).is_some_and(|late| late.mkfs.is_some());
    Some(Storage {
        has_unmounted: arrays.iter().any(|array| array.late.is_some())
            || scheme.logical_volumes().any(|volume| is_late(&volume.content)),
        disks: targets.collect(),
        partitions,
        arrays,
        volume_groups: scheme.groups.iter().map(|source| group(source, &scheme)).collect(),
        is_searched: !finder.disks.iter().all(|disk| disks::is_named(disk)),
        refusals: refusals(&scheme, node),
        find_disks: finder.script,
    })
}

/// A template that goes by `path` alone must stop, rather than ignore RAID or a disk's criteria.
fn sufficient_path(disk: &Disk) -> String {
    let is_chosen = disk.criteria.as_ref().is_some_and(|criteria| !criteria.has_device_name);
    if is_chosen || disk.raid.is_some() {
        "/dev/this-disk-needs-newer-kickstart-templates".into()
    } else {
        disks::path(disk)
    }
}

fn late(content: &Content) -> Option<Late> {
    let is_used = content.mount.is_some() || content.fstype.as_deref() == Some("swap");
    (!is_used).then(|| Late { mkfs: disks::mkfs(content) })
}

fn member_name(part: &Part, nth: usize) -> String {
    format!("raid.{}{nth:02}", part.number)
}

fn placed<'a>(part: &Part, disk: &'a Disk, nth: usize, device: String) -> Placed<'a> {
    let stands_alone = part.level.is_none();
    // `part None` would be formatted. A member of no array is left as it is.
    let is_raw = part.group.is_none() && part.content.fstype.is_none();
    Placed {
        disk: &disk.name,
        path: sufficient_path(disk),
        device,
        mib: part.grows_from.is_none().then_some(part.mib),
        least_mib: part.grows_from.unwrap_or(part.mib),
        physical_volume: (stands_alone && part.group.is_some()).then_some(part.number),
        member: (is_raw || !stands_alone).then(|| member_name(part, nth)),
        type_guid: part.type_guid.clone(),
        content: if stands_alone { part.content.clone() } else { Content::default() },
    }
}

fn array(part: &Part, drive: &Drive<'_>) -> Option<Array> {
    let late = late(&part.content).filter(|_| part.group.is_none());
    Some(Array {
        name: part.array_name(),
        level: part.level?,
        members: (1..=drive.disks.len()).map(|nth| member_name(part, nth)).collect(),
        physical_volume: (part.group.is_some() || late.is_some()).then_some(part.number),
        content: part.content.clone(),
        late,
    })
}

fn group(source: &scheme::Group, scheme: &Scheme<'_>) -> Group {
    let (afterwards, mut at_once): (Vec<_>, Vec<_>) =
        source.volumes.iter().partition(|volume| late(&volume.content).is_some());
    at_once.sort_by_key(|volume| volume.position);
    let any_at_once = |claim| at_once.iter().any(|volume| volume.claim == claim);
    let reserved: u64 = afterwards.iter().map(|volume| volume.mib).sum();
    let reserved_mib = Some(reserved).filter(|mib| *mib > 0 && any_at_once(Claim::Rest));
    // `--percent` is a share of what fixed and reserved space leaves, not of the group.
    let are_shares_whole = reserved_mib.is_none() && !any_at_once(Claim::Fixed);
    let has_raw = afterwards.iter().any(|volume| volume.content.fstype.is_none());
    let volumes = at_once.iter().chain(&afterwards).map(|volume| {
        let late = late(&volume.content);
        let (mib, percent) = match volume.claim {
            Claim::Percent(share) if are_shares_whole => (None, Some(share)),
            // Raw volumes are made last of all, so one that is formatted late leaves them room.
            Claim::Rest if !(has_raw && late.is_some() && volume.content.fstype.is_some()) => {
                (None, None)
            }
            _ => (Some(volume.mib), None),
        };
        Logical { name: volume.name.clone(), mib, percent, content: volume.content.clone(), late }
    });
    Group {
        name: source.name.clone(),
        physical_volumes: scheme.physical_volumes(source).map(|(_, part)| part.number).collect(),
        reserved_mib,
        volumes: volumes.collect(),
    }
}

fn refusals(scheme: &Scheme<'_>, node: &Node) -> Vec<Refusal> {
    let mut found = Vec::new();
    let mut refuse = |problem, help| found.push(Refusal { problem, help });
    for content in scheme.contents() {
        let Some(fstype) = content.fstype.as_deref() else { continue };
        // What is no file system at all has been reported for every installer.
        if !FILE_SYSTEMS.contains(&fstype) && Content::FILE_SYSTEMS.contains(&fstype) {
            refuse(format!("has {fstype}, which RHEL cannot make"), "use xfs or ext4");
        }
        let Some(mount) = content.mount.as_deref() else { continue };
        if ON_ROOT.contains(&mount) {
            refuse(
                format!("has a volume at {mount}, which Anaconda refuses"),
                "mount it elsewhere",
            );
        } else if fstype == "vfat" && ON_LINUX.contains(&mount) {
            refuse(format!("has vfat at {mount}, which Anaconda refuses"), "use xfs or ext4");
        } else if mount.contains(char::is_whitespace) {
            refuse(
                format!("has a volume at `{mount}`, which breaks its fstab"),
                "remove the space",
            );
        }
    }
    if scheme.logical_volumes().any(|volume| volume.content.mount.as_deref() == Some("/boot")) {
        let problem = "has /boot on a logical volume, which Anaconda refuses";
        refuse(problem.into(), "make it a partition, or leave it out");
    }
    let has_efi = scheme.contents().any(|content| content.mount.as_deref() == Some(EFI_MOUNT));
    if node.machine.known_firmware().is_none() && !has_efi {
        let problem = "has no room for an EFI partition, so it can be installed only with BIOS";
        refuse(problem.into(), "leave 256MiB of its first disk free, or set `firmware: bios`");
    }
    let volumes = scheme.groups.iter().flat_map(|group| {
        group.volumes.iter().map(|volume| format!("{}-{}", group.name, volume.name))
    });
    let names: Vec<_> =
        scheme.groups.iter().map(|group| group.name.to_string()).chain(volumes).collect();
    for (_, name) in crate::rules::repeats(&names, |name| name) {
        let problem = format!("has two volumes or groups that Anaconda would both call `{name}`");
        refuse(problem, "rename one of them");
    }
    found
}
