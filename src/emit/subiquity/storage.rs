//! A node's scheme as curtin's actions, and the commands that go with them.

use serde_json::{Value, json};

use crate::diagnostic::Diagnostics;
use crate::emit::disks::{self, Finder};
use crate::emit::pack::shell;
use crate::emit::{cannot_express, gap};
use crate::ir::scheme::{Claim, Drive, Group, Part, Scheme};
use crate::ir::{Content, Firmware, Node};

/// Subiquity's size for the last partition or volume, which takes what is left.
const REST: i64 = -1;
/// No disk has this path, so the installation stops unless the early command has replaced it.
const NOT_FOUND_YET: &str = "/dev/not-found-yet";

/// What the disks add to a node's file.
#[derive(Default)]
pub struct Storage {
    /// Without it, the installer stops and asks.
    pub section: Option<Value>,
    /// Shell commands for before the installer looks at the disks.
    pub early_commands: Vec<String>,
    /// Shell commands for when the new system is mounted at /target.
    pub late_commands: Vec<String>,
}

pub fn storage(node: &Node, diagnostics: &mut Diagnostics) -> Storage {
    let scheme = Scheme::to_install(node);
    report_gaps(scheme.as_ref(), node, diagnostics);
    disks::check(node, "autoinstall", diagnostics);
    let Some(scheme) = scheme else { return Storage::default() };
    let finder = Finder::new(&scheme, node);
    let mut actions = Actions::default();
    let boots_bios = node.machine.known_firmware() != Some(Firmware::Uefi);
    for (index, disk) in finder.disks.iter().enumerate() {
        let is_system = scheme.drives[0].disks.iter().any(|other| other.name == disk.name);
        let path = if disks::is_named(disk) { disks::path(disk) } else { NOT_FOUND_YET.into() };
        actions.made.push(json!({
            "type": "disk", "id": format!("disk{index}"), "path": path, "ptable": "gpt",
            "wipe": "superblock-recursive", "preserve": false, "grub_device": is_system && boots_bios,
        }));
    }
    for drive in &scheme.drives {
        for (part, number) in drive.parts.iter().zip(1..) {
            actions.add_part(part, number, drive, &finder);
        }
    }
    for (index, group) in scheme.groups.iter().enumerate() {
        actions.add_group(group, &format!("group{index}"), &scheme);
    }
    // A mount point comes before those below it.
    actions.mounts.sort_by_key(|mount| mount["path"].as_str().map(str::len));
    let modes = scheme.contents().filter_map(|content| {
        let (mode, mount) = content.mode.as_ref().zip(content.mount.as_ref())?;
        Some(format!("chmod -- {} {}", shell(mode), shell(&format!("/target{mount}"))))
    });
    let name_disks = include_str!("name_disks.py");
    let search = format!(
        "bash <<'END_OF_SEARCH'\n{}\npython3 - \"${{claimed[@]}}\" <<'END'\n{name_disks}END\nEND_OF_SEARCH\n",
        finder.script
    );
    let config = [actions.made, actions.mounts].concat();
    Storage {
        // Ubuntu would add a swap file that the model does not have.
        section: Some(json!({"swap": {"size": 0}, "config": config})),
        early_commands: vec![search],
        late_commands: modes.collect(),
    }
}

fn report_gaps(scheme: Option<&Scheme<'_>>, node: &Node, diagnostics: &mut Diagnostics) {
    let mut report = |gap, problem: &str, help: &str| {
        cannot_express(diagnostics, "autoinstall", gap, (), || {
            (node.span, format!("`{}` {problem}", node.name), help.into())
        });
    };
    let Some(scheme) = scheme else {
        let problem = "has no disk, so its installation will stop and ask";
        return report(gap!("autoinstall-no-disk"), problem, "give the node a disk");
    };
    let mut used = scheme.drives.iter().flat_map(|drive| &drive.disks);
    let is_virtio = used.any(|disk| disks::path(disk).starts_with("/dev/vd"));
    if is_virtio && node.install && node.host.is_none() {
        let problem = "is hardware, but would be installed on a virtio disk";
        report(gap!("autoinstall-virtio-on-hardware"), problem, "give the disk a `find` pattern");
    }
    if scheme.parts().any(|(_, part)| part.type_guid.is_some()) {
        let problem = "has a partition type that is not set";
        let help = "set it with sgdisk after the installation";
        report(gap!("autoinstall-partition-type"), problem, help);
    }
}

#[derive(Default)]
struct Actions {
    made: Vec<Value>,
    mounts: Vec<Value>,
}

fn bytes(mib: u64) -> Value {
    mib.saturating_mul(1 << 20).into()
}

/// The id of the partition, or of the array across several.
fn part_id(part: &Part) -> String {
    format!("part{}", part.number)
}

impl Actions {
    fn add_part(&mut self, part: &Part, number: u32, drive: &Drive<'_>, finder: &Finder<'_>) {
        let id = part_id(part);
        // Ubuntu keeps an EFI partition on each disk up to date by itself, and mounts the first.
        let level = part.level.filter(|_| !part.is_efi());
        let flag = match part.content.fstype.as_deref() {
            _ if part.is_bios_boot() => "bios_grub",
            _ if part.is_efi() => "boot",
            _ if level.is_some() => "raid",
            _ if part.group.is_some() => "lvm",
            Some("swap") => "swap",
            _ => "linux",
        };
        let mut members = Vec::new();
        for (nth, disk) in drive.disks.iter().enumerate() {
            let stands_for_all = nth == 0 && level.is_none();
            let member = if stands_for_all { id.clone() } else { format!("{id}-{}", nth + 1) };
            self.made.push(json!({
                "type": "partition", "id": member, "device": format!("disk{}", finder.position(disk)),
                "number": number, "size": part.grows_from.map_or(bytes(part.mib), |_| REST.into()),
                "flag": flag, "wipe": "superblock", "preserve": false, "grub_device": part.is_efi(),
            }));
            if part.is_efi() && nth > 0 {
                self.format(&member, &Content { mount: None, ..part.content.clone() });
            }
            members.push(member);
        }
        if let Some(level) = level {
            self.made.push(json!({
                "type": "raid", "id": id, "name": format!("md{}", part.number),
                "raidlevel": format!("raid{level}"), "devices": members,
                "wipe": "superblock-recursive", "preserve": false,
            }));
        }
        if !part.is_bios_boot() {
            self.format(&id, &part.content);
        }
    }

    fn add_group(&mut self, group: &Group, id: &str, scheme: &Scheme<'_>) {
        let devices: Vec<_> =
            scheme.physical_volumes(group).map(|(_, part)| part_id(part)).collect();
        self.made.push(json!({
            "type": "lvm_volgroup", "id": id, "name": group.name, "devices": devices, "preserve": false,
        }));
        let shares = group.volumes.iter().map(|volume| match volume.claim {
            Claim::Percent(share) => Some(share),
            _ => None,
        });
        // LVM rounds each share up to whole extents, which a full group has no room for.
        let total = shares.sum::<Option<u32>>();
        for (volume, number) in group.volumes.iter().zip(1..) {
            let is_last = number == group.volumes.len();
            let size = match volume.claim {
                Claim::Percent(_) if is_last && total == Some(100) => REST.into(),
                Claim::Percent(share) if total.is_some_and(|total| total < 100) => {
                    format!("{share}%").into()
                }
                Claim::Rest => REST.into(),
                _ => bytes(volume.mib),
            };
            let volume_id = format!("{id}-{number}");
            self.made.push(json!({
                "type": "lvm_partition", "id": volume_id, "volgroup": id, "name": volume.name,
                "size": size, "wipe": "superblock", "preserve": false,
            }));
            self.format(&volume_id, &volume.content);
        }
    }

    fn format(&mut self, volume: &str, content: &Content) {
        let Some(fstype) = content.fstype.as_deref() else { return };
        let id = format!("{volume}-format");
        let mut action = json!({
            "type": "format", "id": id, "volume": volume, "preserve": false,
            "fstype": if fstype == "efi" { "fat32" } else { fstype },
        });
        if content.mkfs_options.is_some() {
            action["extra_options"] = disks::mkfs_arguments(content).into();
        }
        self.made.push(action);
        if let Some(path) = content.mount.as_deref().or((fstype == "swap").then_some("none")) {
            let mount_id = format!("{volume}-mount");
            self.mounts.push(json!({"type": "mount", "id": mount_id, "device": id, "path": path}));
        }
    }
}
