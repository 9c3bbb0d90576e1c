//! The script that divides, formats and mounts the further disks of a machine that starts from an
//! image. cloud-init's own `disk_setup` has neither exact sizes, nor LVM, nor RAID.

use std::collections::BTreeSet;

use super::mkfs;
use crate::emit::pack::shell;
use crate::ir::scheme::{Claim, Drive, Part, Scheme};
use crate::ir::{Content, Media, Node, derive, drive_letters};

/// Bash that can run at every boot. Nothing if the node has no image, or no further disk is used.
pub fn further_disks(node: &Node) -> Option<String> {
    let scheme = Scheme::beside_image(node).filter(|_| node.starts_from_image())?;
    let mut script = Script::default();
    script.find(&scheme, node);
    let mut first_disk = 0;
    for drive in &scheme.drives {
        script.divide(drive, first_disk);
        first_disk += drive.disks.len();
    }
    script.make_groups(&scheme);
    Some(script.text())
}

#[derive(Default)]
struct Script<'a> {
    /// Lines that find and inspect the disks.
    finding: Vec<String>,
    /// Programs, each with its package.
    needs: BTreeSet<(&'static str, &'static str)>,
    /// Lines for blank disks alone.
    making: Vec<String>,
    /// Partitions and arrays, each with the shell word for its device.
    parts: Vec<(&'a Part, String)>,
    volumes: Vec<(&'a Content, String)>,
}

/// The name of a disk's first partition, which changes with anything that is made on the disk.
fn label(drive: &Drive<'_>, scheme: &Scheme<'_>) -> String {
    let groups = scheme
        .groups
        .iter()
        .filter(|group| drive.parts.iter().any(|part| part.group.as_ref() == Some(&group.name)));
    let volumes = groups.flat_map(|group| &group.volumes).map(|volume| &volume.content);
    let contents = drive.parts.iter().map(|part| &part.content).chain(volumes);
    let uses: Vec<&str> = contents
        .flat_map(|content| [&content.fstype, &content.mount])
        .map(|text| text.as_deref().unwrap_or_default())
        .collect();
    format!("rackc-{}", derive::hex(&uses, 16))
}

impl<'a> Script<'a> {
    /// libvirt gives a disk its serial. A cloud attaches the disks in order, as virtio.
    fn find(&mut self, scheme: &Scheme<'_>, node: &Node) {
        let mut labels = Vec::new();
        for drive in &scheme.drives {
            for disk in &drive.disks {
                let attached = node.disks.iter().filter(|other| other.media == Media::Disk);
                let position = attached.take_while(|other| other.name != disk.name).count();
                let (serial, letters) = (shell(&disk.serial), drive_letters(position as u32));
                self.finding
                    .push(format!("claim_emulated {serial} || claim_disks 1 /dev/vd{letters}"));
                labels.push(label(drive, scheme));
            }
        }
        self.finding.push(format!("labels=({})", labels.join(" ")));
    }

    fn divide(&mut self, drive: &'a Drive<'_>, first_disk: usize) {
        let indices = first_disk..first_disk + drive.disks.len();
        for index in indices.clone() {
            self.making.push(format!("sfdisk --quiet --wipe-partitions always \"${{claimed[{index}]}}\" <<END\nlabel: gpt"));
            for part in &drive.parts {
                let size = part.grows_from.map_or(format!("size={}MiB, ", part.mib), |_| "".into());
                let kind = partition_type(part);
                self.making.push(format!("{size}type={kind}, name=${{labels[{index}]}}"));
            }
            self.making.push("END".into());
        }
        self.making.push("udevadm settle".into());
        for (part, number) in drive.parts.iter().zip(1..) {
            let members = indices
                .clone()
                .map(|index| format!("\"$(partition \"${{claimed[{index}]}}\" {number})\""));
            let mut device = members.collect::<Vec<_>>().join(" ");
            if let Some(level) = part.level {
                let (array, count) = (format!("/dev/md/{}", part.array_name()), indices.len());
                self.needs.insert(("mdadm", "mdadm"));
                self.making.push(format!(
                    "mdadm --create {array} --run --homehost=any --level={level} --raid-devices={count} {device}"
                ));
                device = array;
            }
            self.volumes.push((&part.content, device.clone()));
            self.parts.push((part, device));
        }
    }

    fn make_groups(&mut self, scheme: &'a Scheme<'_>) {
        for group in &scheme.groups {
            let name = &group.name;
            let members = self.parts.iter().filter(|(part, _)| part.group.as_ref() == Some(name));
            let devices: Vec<&str> = members.map(|(_, device)| device.as_str()).collect();
            self.needs.insert(("vgcreate", "lvm2"));
            self.making.push(format!("vgcreate {name} {}", devices.join(" ")));
            for volume in &group.volumes {
                let size = match volume.claim {
                    Claim::Percent(share) => format!("--extents {share}%VG"),
                    Claim::Rest => "--extents 100%FREE".into(),
                    Claim::Fixed => format!("--size {}m", volume.mib),
                };
                self.making.push(format!("lvcreate --yes --name {} {size} {name}", volume.name));
                self.volumes.push((&volume.content, format!("/dev/{name}/{}", volume.name)));
            }
        }
    }

    fn text(mut self) -> String {
        // A mount point comes before those below it.
        self.volumes.sort_by_key(|(content, _)| content.mount.as_ref().map(|mount| mount.len()));
        let mut attaching = Vec::new();
        for (content, device) in &self.volumes {
            let Some((command, fstype)) = mkfs(content).zip(content.fstype.as_deref()) else {
                continue;
            };
            self.needs.extend((fstype == "xfs").then_some(("mkfs.xfs", "xfsprogs")));
            let words: Vec<_> = command.iter().map(|word| shell(word)).collect();
            self.making.push(format!("{} {device}", words.join(" ")));
            let place = content.mount.as_deref().or((fstype == "swap").then_some("none"));
            let Some(place) = place.map(shell) else { continue };
            attaching.push(format!("attach {device} {} {place}", shell(fstype)));
            if let Some(mode) = content.mode.as_ref().filter(|_| content.mount.is_some()) {
                attaching
                    .push(format!("[ \"$is_new\" = false ] || chmod -- {} {place}", shell(mode)));
            }
        }
        let helpers = [
            include_str!("further.sh"),
            include_str!("claim_disks.sh"),
            include_str!("claim_emulated.sh"),
        ];
        let mut lines = vec![helpers.concat().replace("#!/bin/bash\n", "")];
        lines.extend(self.finding);
        lines.push("inspect \"${labels[@]}\"".into());
        lines.extend(
            self.needs.iter().map(|(program, package)| format!("need {program} {package}")),
        );
        lines.push("if [ \"$is_new\" = true ]; then".into());
        lines.extend(self.making);
        lines.push("fi".into());
        let has = |program| self.needs.iter().any(|(needed, _)| *needed == program);
        // The tools may have come after the disks, too late for udev to start anything.
        lines.extend(has("mdadm").then(|| "mdadm --assemble --scan 2>/dev/null || true".into()));
        lines.extend(has("vgcreate").then(|| "vgchange --quiet --activate ay".into()));
        lines.push("udevadm settle".into());
        lines.extend(attaching);
        lines.join("\n") + "\n"
    }
}

fn partition_type(part: &Part) -> &str {
    let guid = part.type_guid.as_deref();
    match part.content.fstype.as_deref() {
        _ if part.level.is_some() => "R",
        _ if part.group.is_some() => "V",
        Some("swap") => "S",
        _ => guid
            .filter(|guid| guid.chars().all(|c| c.is_ascii_hexdigit() || c == '-'))
            .unwrap_or("L"),
    }
}
