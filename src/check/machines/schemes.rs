//! What would stop any installer from making a node's layout.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::diagnostic::{Diagnostics, INCONSISTENT, OUT_OF_RANGE, cause, words};
use crate::ir::scheme::{self, Claim, EFI_MOUNT, Scheme};
use crate::ir::{ByteSize, Content, Node, Site};
use crate::source::Span;

/// A GPT has no more entries.
const MOST_PARTITIONS: usize = 128;

/// Nodes share layouts, so each is read once.
pub fn check(site: &Site, diagnostics: &mut Diagnostics) {
    let mut seen = FxHashSet::default();
    // Sizes that are plainly too large have been reported where they are written.
    let is_overfull = diagnostics.has_errors();
    for node in &site.nodes {
        let is_new = node.layout.as_ref().is_some_and(|layout| seen.insert(Arc::as_ptr(layout)));
        if is_new || node.disks.iter().any(|disk| disk.raid.is_some()) {
            check_node(node, is_overfull, diagnostics);
        }
    }
}

fn check_node(node: &Node, is_overfull: bool, diagnostics: &mut Diagnostics) {
    check_names(node, diagnostics);
    let scheme = if node.starts_from_image() {
        Scheme::beside_image(node)
    } else {
        Scheme::to_install(node)
    };
    let Some(scheme) = scheme else { return };
    if !is_overfull {
        check_room(&scheme, node, diagnostics);
    }
    let span = node.system_disk().map_or(node.span, |disk| disk.span.or(node.span));
    check_contents(&scheme, span, diagnostics);
    for drive in &scheme.drives {
        let (disk, count) = (drive.disks[0], drive.disks.len());
        let mut refuse = |problem: String, help: &str| {
            diagnostics.push_shared(&OUT_OF_RANGE, (&problem, disk.span.direct()), |code| {
                code.at(disk.span.or(node.span), &problem).help(help)
            });
        };
        if drive.parts.len() > MOST_PARTITIONS {
            let problem = format!("`{}` has more than {MOST_PARTITIONS} partitions", disk.name);
            refuse(problem, "use logical volumes");
        }
        if let Some(raid) = disk.raid.as_ref().filter(|raid| !raid.level.takes(count)) {
            let problem =
                format!("RAID {} cannot be made of {}", raid.level, words::count(count, "disk"));
            refuse(
                problem,
                "levels 0 and 1 need 2 disks, 5 needs 3, 6 needs 4, and 10 an even number from 4",
            );
        }
    }
}

fn check_names(node: &Node, diagnostics: &mut Diagnostics) {
    let span = node.system_disk().map_or(node.span, |disk| disk.span.or(node.span));
    for group in node.layout.iter().flat_map(|layout| &layout.volume_groups) {
        let volumes =
            group.volumes.iter().map(|volume| (&volume.name, scheme::volume_name(&volume.name)));
        let names = volumes.chain([(&group.name, scheme::group_name(&group.name))]);
        for (written, made) in names.filter(|(written, made)| *written != made) {
            diagnostics.push_shared(cause!(INCONSISTENT, "lvm-name"), written, |code| {
                let written = words::excerpt(written);
                code.at(span, format!("LVM cannot use the name `{written}`, so it becomes `{made}`"))
                    .help("choose a short name of letters, digits, `.`, `_` and `-` that LVM and /dev do not reserve")
            });
        }
    }
}

fn check_room(scheme: &Scheme<'_>, node: &Node, diagnostics: &mut Diagnostics) {
    let on_disks = scheme.drives.iter().map(|drive| (drive, &drive.disks[0].name, drive.shortfall));
    let in_groups = scheme.groups.iter().filter_map(|group| {
        Some((scheme.physical_volumes(group).next()?.0, &group.name, group.shortfall))
    });
    let mut overfull = on_disks
        .chain(in_groups)
        .filter(|(drive, _, shortfall)| *shortfall > 0 && drive.disks[0].volume.size.is_some());
    let Some((drive, name, shortfall)) = overfull.next() else { return };
    let (span, lack) = (drive.disks[0].span.or(node.span), ByteSize::mib(shortfall.min(1 << 40)));
    diagnostics.push_shared(cause!(INCONSISTENT, "volumes-exceed-disks"), (name, lack), |code| {
        code.at(span, format!("`{name}` is {lack} too small for what is to be on it"))
            .note("boot partitions, a root volume, and the records of LVM and RAID take room too")
            .help("make a disk larger, or a volume smaller")
    });
}

fn check_contents(scheme: &Scheme<'_>, span: Span, diagnostics: &mut Diagnostics) {
    let mut warn = |problem: String, help: &str| {
        diagnostics.push_shared(cause!(INCONSISTENT, "unusable-volume"), &problem, |code| {
            code.at(span, &problem).help(help)
        });
    };
    let parts = scheme.parts().filter_map(|(_, part)| Some((&part.content, part.stated?)));
    let fixed = scheme.logical_volumes().filter(|volume| volume.claim == Claim::Fixed);
    for (content, mib) in parts.chain(fixed.map(|volume| (&volume.content, volume.mib))) {
        let least = content.smallest_mib();
        if let Some(fstype) = content.fstype.as_ref().filter(|_| mib < least) {
            let problem =
                format!("a volume of {mib}MiB is too small for {fstype}, which needs {least}MiB");
            warn(problem, "make it larger, or use ext4");
        }
    }
    let is_efi = |content: &Content| content.mount.as_deref() == Some(EFI_MOUNT);
    let on_first =
        scheme.drives.iter().take(1).any(|drive| drive.parts.iter().any(|part| part.is_efi()));
    if scheme.contents().any(is_efi) && !on_first {
        let problem =
            format!("{EFI_MOUNT} is not a partition of the first disk, so nothing would boot");
        warn(problem, "move it there, or leave it out");
    }
}
