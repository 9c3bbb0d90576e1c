//! Shell that every way of building a machine shares: finding its disks, and formatting a volume.

mod further;

use indexmap::IndexMap;

pub use further::further_disks;

use super::pack::shell;
use crate::ir::scheme::Scheme;
use crate::ir::{Content, Disk, Node};

/// The disks of a scheme, and how to find them.
pub struct Finder<'a> {
    /// In the order of the script's array `claimed`.
    pub disks: Vec<&'a Disk>,
    /// Bash that fills that array, or else says why not and exits with 1.
    pub script: String,
}

impl<'a> Finder<'a> {
    pub fn new(scheme: &Scheme<'a>, node: &Node) -> Self {
        // Disks that the model cannot tell apart are looked for together.
        let mut searches = IndexMap::<_, Vec<&Disk>>::new();
        for drive in &scheme.drives {
            let tests = tests(drive.disks[0]);
            let by_path_alone = drive.disks[0].criteria.is_none().then_some(&drive.disks[0].name);
            searches.entry((tests, by_path_alone)).or_default().extend(&drive.disks);
        }
        let mut script = String::from(include_str!("claim_disks.sh"));
        if searches.values().any(|disks| disks[0].criteria.is_some()) {
            script.push_str(include_str!("disk_passes.sh"));
        }
        if searches.values().any(|disks| emulated(disks, node).is_some()) {
            script.push_str(include_str!("claim_emulated.sh"));
        }
        for ((tests, _), disks) in &searches {
            let mut words = vec![disks.len().to_string(), shell(&path(disks[0]))];
            words.extend(tests.iter().skip(1).map(|test| shell(test)));
            script.push_str(&emulated(disks, node).unwrap_or_default());
            script.push_str(&format!("claim_disks {}\n", words.join(" ")));
        }
        let script = script.trim_end().replace("#!/bin/bash\n", "");
        Finder { disks: searches.into_values().flatten().collect(), script }
    }

    pub fn position(&self, disk: &Disk) -> usize {
        self.disks.iter().take_while(|other| other.name != disk.name).count()
    }
}

/// A path or pattern that the disk has. Empty if its criteria alone find it.
pub fn path(disk: &Disk) -> String {
    match (&disk.selector, &disk.multipath, &disk.criteria) {
        (Some(selector), ..) => selector.to_string(),
        (_, Some(multipath), _) => {
            format!("/dev/disk/by-id/wwn-0x{}", multipath.wwn.trim_start_matches("0x"))
        }
        (.., Some(criteria)) if !criteria.has_device_name => String::new(),
        _ => disk.device.to_string(),
    }
}

/// Whether the path is enough to name the disk.
pub fn is_named(disk: &Disk) -> bool {
    let path = path(disk);
    !path.is_empty() && !path.contains(['*', '?', '[', ',', '|']) && disk.raid.is_none()
}

/// The path, and then each criterion as `disk_passes` takes it.
fn tests(disk: &Disk) -> Vec<String> {
    let mut tests = vec![path(disk)];
    if let Some(criteria) = &disk.criteria {
        tests.extend(criteria.size.map(|size| format!("SIZE={}", size.0)));
        tests.extend(criteria.rotational.map(|spins| format!("ROTA={}", u8::from(spins))));
        tests.extend(criteria.model.iter().map(|model| format!("MODEL={model}")));
        if !criteria.serials.is_empty() {
            tests.push(format!("SERIAL={}", criteria.serials.join("|")));
        }
    }
    tests
}

/// A guest has none of the hardware's paths and models, but its disks have serials of rackc's making.
fn emulated(disks: &[&Disk], node: &Node) -> Option<String> {
    let is_searched = node.host.is_some() && !is_named(disks[0]) && disks[0].multipath.is_none();
    let serials = disks.iter().map(|disk| shell(&disk.serial));
    is_searched.then(|| format!("claim_emulated {} || ", serials.collect::<Vec<_>>().join(" ")))
}

/// The model's further arguments for mkfs, split as a shell would.
pub fn mkfs_arguments(content: &Content) -> Vec<String> {
    content.mkfs_options.as_deref().and_then(shlex::split).unwrap_or_default()
}

/// The command that formats a device, which is its last argument. Nothing for a raw volume.
pub fn mkfs(content: &Content) -> Option<Vec<String>> {
    let program = match content.fstype.as_deref()? {
        "swap" => "mkswap".into(),
        "efi" => "mkfs.vfat".into(),
        fstype => format!("mkfs.{}", crate::ir::names::file_name(fstype)),
    };
    Some(std::iter::once(program).chain(mkfs_arguments(content)).collect())
}
