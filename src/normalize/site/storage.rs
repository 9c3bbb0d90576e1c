//! A node's `disks`, `volume_groups` and `image`.

mod layout;

use std::sync::Arc;

use crate::decode::At;
use crate::diagnostic::INVALID_VALUE;
use crate::ir::{
    Architecture, BootDevice, Bus, ByteSize, Criteria, DeviceNames, Disk, Image, ImageId, Media,
    Node, Raid, Seed, Site, Volume, VolumeFormat, cloud_images, derive,
};
use crate::project::site::NodeSpec;
use crate::project::storage::DiskSpec;
use crate::session::Session;
use crate::source::{Span, Text, redact_urls};

const DEFAULT_SIZE: ByteSize = ByteSize::gib(20);
const SYSTEM_DISK: &str = "system";
const SEED_DISK: &str = "seed";

pub fn default_disks(span: Span) -> Vec<Disk> {
    vec![Disk { name: SYSTEM_DISK.into(), ..Disk::blank("/dev/vda", Some(DEFAULT_SIZE), span) }]
}

pub fn apply(spec: &NodeSpec, node: &mut Node, site: &mut Site, session: &mut Session<'_>) {
    let count = node.disks.len();
    if let Some(disks) = &spec.disks {
        let disks = disks.iter().enumerate();
        let disks = disks.flat_map(|(index, disk)| members(index, disk, disk.span, session));
        (node.disks, node.seed) = (disks.collect(), None);
    }
    if spec.disks.is_some() || !spec.volume_groups.is_empty() {
        node.layout = layout::layout(spec, node, session).map(Arc::new);
        layout::check_shares_have_basis(spec, node, session);
    }
    let architecture = spec.arch.map_or(node.machine.architecture, |arch| arch.value);
    let is_cloud_image =
        spec.image.as_ref().is_some_and(|image| add_image(image, architecture, node, site));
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

fn disk_name(index: usize, spec: &DiskSpec) -> Text {
    match &spec.name {
        Some(name) => name.value.clone(),
        None if index == 0 => SYSTEM_DISK.into(),
        None => format!("disk{}", index + 1).into(),
    }
}

fn stated_size(spec: &DiskSpec) -> Option<ByteSize> {
    spec.size.or_else(|| spec.find.as_ref()?.size)
}

/// The disk, or each member of a RAID set.
fn members(index: usize, spec: &DiskSpec, span: Span, session: &mut Session<'_>) -> Vec<Disk> {
    let name = disk_name(index, spec);
    let path = spec.find.as_ref().and_then(|find| find.path.as_ref());
    let size = stated_size(spec).unwrap_or(DEFAULT_SIZE);
    let first = Disk {
        name: name.clone(),
        selector: path
            .filter(|path| check_device_path(path, session))
            .map(|path| path.value.clone()),
        criteria: criteria(spec, size, session),
        raid: spec.raid.as_ref().map(|raid| Raid { set: name.clone(), level: raid.level }),
        bus: spec.bus,
        volume: Volume { size: Some(size), ..Volume::default() },
        span,
        ..Disk::default()
    };
    let count = spec
        .raid
        .as_ref()
        .map_or(1, |raid| raid.count.map_or(raid.level.fewest_disks(), |count| count.0 as usize));
    let others =
        (2..=count).map(|nth| Disk { name: format!("{name}-{nth}").into(), ..first.clone() });
    std::iter::once(first.clone()).chain(others).collect()
}

fn criteria(spec: &DiskSpec, size: ByteSize, session: &mut Session<'_>) -> Option<Criteria> {
    let Some(find) = &spec.find else {
        // No one device name can stand for a set, so its members are known by their size.
        return spec.raid.as_ref().map(|_| Criteria { size: Some(size), ..Criteria::default() });
    };
    let criteria = Criteria {
        size: find.size,
        model: find.model.clone(),
        serials: find.serial.iter().flat_map(|serials| serials.0.clone()).collect(),
        rotational: find.rotational,
        has_device_name: false,
    };
    let says_more = criteria != Criteria::default();
    if !says_more && find.path.is_none() {
        let diagnostic = INVALID_VALUE.at(find.span, "`find` says nothing about the disk");
        session.report(diagnostic.help("give a `path`, `size`, `model`, `serial` or `rotational`"));
    }
    says_more.then_some(criteria)
}

pub fn is_device_path(path: &str) -> bool {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "/_.:+@=-*?[]".contains(c);
    path.starts_with("/dev/") && path.chars().all(is_allowed) && !path.contains("..")
}

fn check_device_path(path: &At<Text>, session: &mut Session<'_>) -> bool {
    let is_valid = is_device_path(path);
    if !is_valid {
        let diagnostic = INVALID_VALUE.at(path.span, format!("`{path}` is not a device's path"));
        session.report(
            diagnostic.help("write a path below /dev, in which `*` and `?` match anything"),
        );
    }
    is_valid
}

/// Returns whether the image is a system that boots by itself, and not an installer.
fn add_image(
    path: &At<Text>,
    architecture: Architecture,
    node: &mut Node,
    site: &mut Site,
) -> bool {
    // A token in a URL's query must not become part of the image's name.
    let shown = redact_urls(path);
    let file = shown.rsplit('/').next().unwrap_or_default();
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
    // A name from the catalogue stands for another file on ARM.
    let is_for_arm =
        architecture == Architecture::Aarch64 && cloud_images::find(path, architecture).is_some();
    let suffix = if is_for_arm { "_arm" } else { "" };
    let name = ImageId::new(&format!("image_{stem}_{}{suffix}", derive::hex(&[&host, path], 4)));
    (disk.backing, disk.volume.source, disk.volume.format) =
        (Some(name.clone()), None, VolumeFormat::Qcow2);
    site.images.insert(Image { name, host, volume, span: path.span });
    true
}
