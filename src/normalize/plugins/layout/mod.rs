//! Turns the volumes of a node's roles into its partition layout.

mod space;

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::catalogue::Catalogue;
use super::cohorts::Assignment;
use super::format::{Share, Size, Volume, VolumeKind};
use super::settings::Settings;
use crate::diagnostic::{NO_EFFECT, NOT_EXPRESSIBLE, Severity, cause, codes, words};
use crate::ir::{
    ByteSize, Content, Layout, LogicalVolume, Media, Node, Partition, Site, VolumeGroup,
};
use crate::session::Session;
use crate::source::Text;
use space::Demand;

codes! {
    /// The volumes of a node's roles do not fit on its disks, or the disks' sizes are not known.
    /// The node gets the installer's default layout, without those volumes. That does for a small
    /// lab; deny this code where it must not happen.
    VOLUMES_DO_NOT_FIT: Warning = "volumes-do-not-fit" => Project("
        release: newton-10.0
        nodes: {head: {role: [controller], disks: [20GiB]}}
    ");
}

/// The volume that holds the operating system.
const SYSTEM: Text = Text::new_static("os");

// What Fuel sets aside on every disk, in MiB.
const BOOT_RECORDS: u64 = 300;
const BOOT: u64 = 200;
const GROUP_METADATA: u64 = 64;

const GIB: u64 = 1024;

/// All that a layout depends on, so that like nodes share one. Sizes are in MiB.
#[derive(PartialEq, Eq, Hash)]
struct Hardware {
    disks: Vec<(Text, u64)>,
    memory: u64,
}

pub fn apply(
    catalogue: &Catalogue<'_>,
    assignment: &Assignment<'_>,
    settings: &Settings,
    site: &mut Site,
    session: &mut Session<'_>,
) {
    let mut made = FxHashMap::default();
    for (name, roles) in &assignment.nodes {
        let Some(node) = site.nodes.get_mut(name) else { continue };
        if node.layout.is_some() {
            session.diagnostics.push_shared(
                cause!(NO_EFFECT, "role-volumes-beside-layout"),
                roles,
                |code| {
                    code.at(
                        node.span,
                        format!("`{name}` has its own layout, so its roles' volumes are not made"),
                    )
                    .severity(Severity::Note)
                    .help("remove the layout to have the roles decide")
                },
            );
            continue;
        }
        let outcome =
            made.entry((roles, Hardware::of(node))).or_insert_with_key(|(_, hardware)| {
                hardware.lay_out(&volumes_of(roles, catalogue, settings, session)).map(Arc::new)
            });
        match outcome {
            Ok(layout) => node.layout = Some(layout.clone()),
            Err(reason) => {
                session.diagnostics.push_shared(&VOLUMES_DO_NOT_FIT, (roles, &*reason), |code| {
                    let message =
                        format!("`{name}` cannot hold the volumes of {}", words::listed(roles));
                    code.at(node.span, message)
                        .label("it gets the default layout")
                        .note(&reason)
                        .help("give the node more or larger disks, each with a size")
                });
            }
        }
    }
}

/// The union over the roles, in the node's order. The first mention of a volume fixes its share.
fn volumes_of<'a>(
    roles: &[&Text],
    catalogue: &Catalogue<'a>,
    settings: &Settings,
    session: &mut Session<'_>,
) -> Vec<(&'a Volume, Share)> {
    let mut shares = IndexMap::new();
    for allocation in
        roles.iter().filter_map(|role| catalogue.allocations.get(role)).copied().flatten()
    {
        if settings.barrier(&allocation.restrictions, session).is_none() {
            shares.entry(allocation.id.value.clone()).or_insert(allocation.allocate_size);
        }
    }
    let default = if shares.is_empty() { Share::All } else { Share::Min };
    shares.shift_insert(0, SYSTEM, shares.get(&SYSTEM).copied().unwrap_or(default));
    let defined =
        shares.iter().filter_map(|(id, share)| Some((catalogue.volumes.get(id)?.item, *share)));
    let volumes: Vec<_> = defined.collect();
    for (volume, _) in volumes.iter().filter(|(it, _)| it.kind.value == VolumeKind::Raid) {
        let message = format!("a layout has no RAID, so `{}` is a plain partition", volume.id);
        session.report(
            cause!(NOT_EXPRESSIBLE, "role-raid-volume")
                .at(volume.kind.span, message)
                .help("make it a `vg` or a `partition`"),
        );
    }
    volumes
}

impl Hardware {
    /// The system disk, then the others by device name. One of unknown size ends the list.
    fn of(node: &Node) -> Hardware {
        let disks = node.disks.iter().filter(|it| it.media == Media::Disk && !node.is_seed(it));
        // The first member of a RAID set stands for it.
        let disks =
            disks.filter(|disk| disk.raid.as_ref().is_none_or(|raid| raid.set == disk.name));
        let mut disks: Vec<_> = disks.collect();
        if let Some((_, others)) = disks.split_first_mut() {
            others.sort_by_key(|disk| (disk.device.len(), &disk.device));
        }
        let sized = disks.iter().map_while(|it| Some((it.name.clone(), it.volume.size?.0 >> 20)));
        Hardware { disks: sized.collect(), memory: node.machine.memory.0 >> 20 }
    }

    fn swap(&self) -> u64 {
        match self.memory {
            memory if memory <= 2 * GIB => 2 * memory,
            memory if memory <= 8 * GIB => memory,
            memory if memory <= 64 * GIB => memory / 2,
            _ => 4 * GIB,
        }
    }

    /// In MiB, or nothing for what is left.
    fn measure(&self, size: Option<&Size>) -> Option<u64> {
        let first_disk = self.disks.first().map_or(0, |disk| disk.1);
        match size? {
            Size::Mib(count) => Some(*count),
            Size::Rest => None,
            Size::System => Some((first_disk / 5).clamp(15 * GIB, 50 * GIB) + self.swap()),
            Size::Swap => Some(self.swap()),
        }
    }

    fn demand(&self, volume: &Volume, share: Share) -> Demand {
        let parts = volume.volumes.items().iter().filter_map(|it| self.measure(it.size.as_ref()));
        let least = self.measure(volume.min_size.get()).unwrap_or(0).max(parts.sum());
        Demand { share, least, can_span: is_group(volume) || mount(volume.mount.get()).is_none() }
    }

    /// The layout, or why there is none.
    fn lay_out(&self, volumes: &[(&Volume, Share)]) -> Result<Layout, String> {
        let Some((boot_disk, _)) = self.disks.first() else {
            return Err("it has no system disk of a known size".into());
        };
        let groups = volumes.iter().filter(|(volume, _)| is_group(volume)).count() as u64;
        let overhead = BOOT_RECORDS + BOOT + GROUP_METADATA * groups;
        let room: Vec<u64> = self.disks.iter().map(|it| it.1.saturating_sub(overhead)).collect();
        let demands: Vec<_> = volumes.iter().map(|(it, share)| self.demand(it, *share)).collect();
        let pieces = space::divide(&room, &demands).ok_or_else(|| {
            let needs = volumes.iter().zip(&demands).filter(|(_, demand)| demand.least > 0);
            let needs: Vec<_> =
                needs.map(|((it, _), demand)| format!("{} {}", it.id, gib(demand.least))).collect();
            format!(
                "they need at least {}; the disks offer {}",
                needs.join(", "),
                gib(room.iter().sum())
            )
        })?;

        let boot = Partition {
            disk: boot_disk.clone(),
            size: Some(ByteSize::mib(BOOT)),
            content: content(Some(&"/boot".into()), Some(&"ext2".into())),
            ..Partition::default()
        };
        let mut layout = Layout { partitions: vec![boot], volume_groups: Vec::new() };
        for piece in &pieces {
            let (volume, _) = volumes[piece.demand];
            let metadata = if is_group(volume) { GROUP_METADATA } else { 0 };
            layout.partitions.push(Partition {
                disk: self.disks[piece.disk].0.clone(),
                size: Some(ByteSize::mib(piece.size + metadata)),
                volume_group: is_group(volume).then(|| volume.id.value.clone()),
                content: if is_group(volume) {
                    Content::default()
                } else {
                    content(volume.mount.get(), volume.file_system.get())
                },
                type_guid: volume.partition_guid.get().cloned(),
            });
        }
        for (index, (volume, _)) in volumes.iter().enumerate() {
            if is_group(volume) && pieces.iter().any(|piece| piece.demand == index) {
                layout.volume_groups.push(self.group(volume));
            }
        }
        Ok(layout)
    }

    fn group(&self, volume: &Volume) -> VolumeGroup {
        let parts = volume.volumes.items().iter().map(|part| LogicalVolume {
            name: part.name.clone(),
            size: self.measure(part.size.as_ref()).map(ByteSize::mib),
            percent: None,
            content: content(part.mount.as_ref(), part.file_system.as_ref()),
        });
        let volumes = parts.filter(|part| part.size != Some(ByteSize(0))).collect();
        VolumeGroup { name: volume.id.value.clone(), volumes }
    }
}

fn gib(mib: u64) -> String {
    format!("{:.1} GiB", mib as f64 / GIB as f64)
}

fn is_group(volume: &Volume) -> bool {
    volume.kind.value == VolumeKind::Group
}

fn mount(written: Option<&Text>) -> Option<&Text> {
    written.filter(|path| path.starts_with('/'))
}

fn content(place: Option<&Text>, file_system: Option<&Text>) -> Content {
    let given = file_system.filter(|name| *name != "none").cloned();
    let implied = match place.map(Text::as_str) {
        Some("swap") => Some("swap".into()),
        _ => mount(place).map(|_| "xfs".into()),
    };
    Content { fstype: given.or(implied), mount: mount(place).cloned(), ..Content::default() }
}
