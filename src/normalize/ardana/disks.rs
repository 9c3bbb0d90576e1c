//! A disk model to disks and their layout.

use super::format::DiskModel;
use super::virt::VirtConfig;
use crate::ir::{ByteSize, Content, Disk, Layout, LogicalVolume, Partition, VolumeGroup};

/// The suffix that stands for the LVM partition of the system disk.
pub const ROOT_SUFFIX: &str = "_root";

pub fn whole_disk(device: &str) -> &str {
    device.strip_suffix(ROOT_SUFFIX).unwrap_or(device)
}

/// The system disk, then the others in the order in which a guest names them.
pub fn disks(model: &DiskModel, virt: &VirtConfig) -> Vec<Disk> {
    let is_virtio = model.devices().any(|device| device.starts_with("/dev/vd"));
    let root = model.devices().find(|device| device.ends_with(ROOT_SUFFIX));
    let system = root.map_or(if is_virtio { "/dev/vda" } else { "/dev/sda" }, |it| whole_disk(it));
    let mut others: Vec<_> = model.devices().filter(|it| whole_disk(it) != system).collect();
    others.sort_by_key(|device| (device.len(), &device.value));
    others.dedup_by_key(|device| whole_disk(device));

    let stated = |device: &str| {
        let mut sizes = model.vm_size.iter().flat_map(|it| it.disks.iter());
        sizes.find(|it| whole_disk(&it.name) == device).map(|it| it.size)
    };
    let system_size = stated(system).unwrap_or(ByteSize::gib(virt.root_disk_size.0.into()));
    let system = Disk::blank(system, Some(system_size), root.map_or(model.name.span, |it| it.span));
    let others = others.into_iter().map(|device| {
        let mut disk = Disk::blank(whole_disk(device), None, device.span);
        let keys = [&disk.name.replacen("sd", "vd", 1), disk.name.as_str(), "default"];
        let configured = virt
            .disks
            .find(&model.name)
            .and_then(|sizes| keys.iter().find_map(|key| sizes.get(key)));
        let gibibytes = |size: &super::virt::Gibibytes| ByteSize::gib(size.0.into());
        disk.volume.size =
            configured.map(gibibytes).or(stated(device)).or(Some(gibibytes(&virt.disk_size)));
        disk
    });
    std::iter::once(system).chain(others).collect()
}

/// LVM rounds each volume up to whole extents, and Ardana wants room for snapshots.
pub const MOST_PERCENT: u64 = 95;

/// Device groups stay raw, so only the volume groups appear. Ardana deploys a group whose volumes
/// want more than all of it, so those are scaled down.
pub fn layout(model: &DiskModel) -> Layout {
    let mut layout = Layout::default();
    for group in model.volume_groups.iter().filter(|group| !group.physical_volumes.is_empty()) {
        layout.partitions.extend(group.physical_volumes.iter().map(|device| Partition {
            disk: whole_disk(device).rsplit('/').next().unwrap_or_default().into(),
            volume_group: Some(group.name.value.clone()),
            ..Partition::default()
        }));
        let share: u64 = group.logical_volumes.iter().map(|volume| u64::from(volume.size.0)).sum();
        let fitted = |percent: u32| match share {
            ..=100 => percent,
            _ => (u64::from(percent) * MOST_PERCENT / share).max(1) as u32,
        };
        let volumes = group.logical_volumes.iter().map(|volume| LogicalVolume {
            name: volume.name.value.clone(),
            size: None,
            percent: Some(fitted(volume.size.0)),
            content: Content {
                fstype: volume.fstype.clone(),
                mount: volume.mount.clone(),
                mkfs_options: volume.mkfs_opts.clone(),
                mode: volume.mode.as_ref().map(|mode| mode.0.clone()),
            },
        });
        layout
            .volume_groups
            .push(VolumeGroup { name: group.name.value.clone(), volumes: volumes.collect() });
    }
    layout
}
