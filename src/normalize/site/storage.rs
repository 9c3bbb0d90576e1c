//! A node's `disks`, `volume_groups` and `image`.

use std::sync::Arc;

use crate::decode::At;
use crate::diagnostic::{INVALID_VALUE, OUT_OF_RANGE, unknown};
use crate::ir::{
    BootDevice, Bus, ByteSize, Content, DeviceNames, Disk, Image, ImageId, Layout, LogicalVolume,
    Media, Node, Partition, Seed, Site, Volume, VolumeFormat, VolumeGroup, derive,
};
use crate::project::site::NodeSpec;
use crate::project::storage::{DiskSpec, Extent, VolumeSpec};
use crate::session::Session;
use crate::source::{Span, Text};

const DEFAULT_SIZE: ByteSize = ByteSize::gib(20);
const SYSTEM_DISK: &str = "system";
const SEED_DISK: &str = "seed";

pub fn default_disks(span: Span) -> Vec<Disk> {
    vec![Disk { name: SYSTEM_DISK.into(), ..Disk::blank("/dev/vda", Some(DEFAULT_SIZE), span) }]
}

pub fn apply(spec: &NodeSpec, node: &mut Node, site: &mut Site, session: &mut Session<'_>) {
    let count = node.disks.len();
    if let Some(disks) = &spec.disks {
        let disks = disks.iter().enumerate().map(|(index, it)| disk(index, it, it.span, session));
        (node.disks, node.seed) = (disks.collect(), None);
    }
    if spec.disks.is_some() || !spec.volume_groups.is_empty() {
        node.layout = layout(spec, node, session).map(Arc::new);
    }
    let is_cloud_image = spec.image.as_ref().is_some_and(|image| add_image(image, node, site));
    if (is_cloud_image || spec.user_data.is_some()) && node.seed.is_none() {
        // A virtio disk, because kernels made for clouds often have no CD-ROM driver.
        let volume =
            Volume { size: Some(ByteSize::mib(2)), format: VolumeFormat::Raw, source: None };
        node.disks.push(Disk {
            name: SEED_DISK.into(),
            volume,
            span: node.span,
            ..Disk::default()
        });
        node.seed = Some(Seed { disk: SEED_DISK.into(), ..Seed::default() });
    }
    let mut names = DeviceNames::default();
    for (index, disk) in node.disks.iter_mut().enumerate() {
        let device = names.next(disk);
        if spec.disks.is_some() || index >= count {
            disk.device = device;
        }
    }
}

fn disk(index: usize, spec: &DiskSpec, span: Span, session: &mut Session<'_>) -> Disk {
    let name = match &spec.name {
        Some(name) => name.value.clone(),
        None if index == 0 => SYSTEM_DISK.into(),
        None => format!("disk{}", index + 1).into(),
    };
    let path = spec.find.as_ref().filter(|it| is_device_path(it, session));
    Disk {
        name,
        selector: path.map(|it| it.value.clone()),
        bus: spec.bus,
        volume: Volume { size: Some(spec.size.unwrap_or(DEFAULT_SIZE)), ..Volume::default() },
        span,
        ..Disk::default()
    }
}

fn is_device_path(path: &At<Text>, session: &mut Session<'_>) -> bool {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "/_.:+@=-*?".contains(c);
    let is_valid =
        path.starts_with("/dev/") && path.chars().all(is_allowed) && !path.contains("..");
    if !is_valid {
        let diagnostic = INVALID_VALUE.at(path.span, format!("`{path}` is not a device's path"));
        session.report(
            diagnostic.help("write a path below /dev, in which `*` and `?` match anything"),
        );
    }
    is_valid
}

/// Returns whether the image is a system that boots by itself, and not an installer.
fn add_image(path: &At<Text>, node: &mut Node, site: &mut Site) -> bool {
    let file = path.rsplit('/').next().unwrap_or_default();
    let (stem, extension) = file.rsplit_once('.').unwrap_or((file, ""));
    let is_installer = extension.eq_ignore_ascii_case("iso");
    let format = if is_installer || extension.eq_ignore_ascii_case("raw") {
        VolumeFormat::Raw
    } else {
        VolumeFormat::Qcow2
    };
    let volume = Volume { size: None, format, source: Some(path.value.clone()) };
    if is_installer {
        node.disks.push(Disk {
            name: "installer".into(),
            media: Media::Cdrom,
            bus: Bus::Sata,
            volume,
            span: path.span,
            ..Disk::default()
        });
        node.machine.boot = vec![BootDevice::Disk, BootDevice::Cdrom];
        return false;
    }
    let Some((disk, host)) =
        node.disks.iter_mut().find(|it| it.media == Media::Disk).zip(node.host.clone())
    else {
        return false;
    };
    let name = ImageId::new(&format!("image_{stem}_{}", derive::hex(&[&host, path], 4)));
    (disk.backing, disk.volume.source, disk.volume.format) =
        (Some(name.clone()), None, VolumeFormat::Qcow2);
    site.images.insert(Image { name, host, volume, span: path.span });
    true
}

fn layout(spec: &NodeSpec, node: &Node, session: &mut Session<'_>) -> Option<Layout> {
    let groups = || spec.volume_groups.iter().map(|(name, _)| name.as_str());
    let mut layout = Layout::default();
    for (source, disk) in spec.disks.iter().flatten().zip(&node.disks) {
        let needed: ByteSize = source.partitions.iter().filter_map(size).sum();
        if let Some(size) = source.size.filter(|size| *size < needed) {
            let diagnostic = OUT_OF_RANGE.at(
                source.span,
                format!("the partitions of `{}` need {needed}, but it has {size}", disk.name),
            );
            session.report(diagnostic.help("make the disk larger, or a partition smaller"));
        }
        for partition in &source.partitions {
            if let Some(group) = partition
                .volume_group
                .as_ref()
                .filter(|it| groups().all(|known| known != it.as_str()))
            {
                session.report(unknown("volume group", group, group.span, groups()));
            }
            if let Some(At { value: Extent::Percent(_), span }) = partition.size {
                session.report(
                    INVALID_VALUE
                        .at(span, "a partition's size cannot be a percentage")
                        .help("give a size, or none for the rest of the disk"),
                );
            }
            layout.partitions.push(Partition {
                disk: disk.name.clone(),
                size: size(partition),
                volume_group: partition.volume_group.as_ref().map(|group| group.value.clone()),
                content: content(partition, session),
                type_guid: None,
            });
        }
    }
    for (name, volumes) in spec.volume_groups.iter() {
        if layout.partitions.iter().all(|it| it.volume_group.as_ref() != Some(name)) {
            let disk = node.system_disk()?.name.clone();
            layout.partitions.push(Partition {
                disk,
                volume_group: Some(name.value.clone()),
                ..Partition::default()
            });
        }
        let volumes = volumes.iter().map(|(name, volume)| LogicalVolume {
            name: name.value.clone(),
            size: size(volume),
            percent: volume.size.and_then(|size| {
                if let Extent::Percent(share) = size.value { Some(share) } else { None }
            }),
            content: content(volume, session),
        });
        layout
            .volume_groups
            .push(VolumeGroup { name: name.value.clone(), volumes: volumes.collect() });
    }
    (!layout.partitions.is_empty()).then_some(layout)
}

fn size(spec: &VolumeSpec) -> Option<ByteSize> {
    spec.size.and_then(|size| if let Extent::Size(size) = size.value { Some(size) } else { None })
}

fn content(spec: &VolumeSpec, session: &mut Session<'_>) -> Content {
    let is_swap = spec.mount.as_ref().is_some_and(|mount| mount.value == "swap");
    let mount = spec.mount.as_ref().filter(|_| !is_swap);
    if let Some(mount) = mount.filter(|mount| !mount.starts_with('/')) {
        session.report(
            INVALID_VALUE
                .at(mount.span, format!("`{mount}` is not a mount point"))
                .help("write an absolute path, or `swap`"),
        );
    }
    let default = if is_swap { Some("swap") } else { mount.map(|_| "xfs") };
    Content {
        fstype: spec.fstype.clone().or(default.map(Text::new)),
        mount: mount.map(|mount| mount.value.clone()),
        mkfs_options: spec.mkfs_options.clone(),
        mode: spec.mode.as_ref().map(|mode| mode.0.clone()),
    }
}
