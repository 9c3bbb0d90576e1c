//! A VM's disks, and the images on them.

use std::path::Path;

use uuid::Uuid;

use super::payload::{self, Brand, DiskModel};
use super::vm::Builder;
use crate::emit::gap;
use crate::ir::{Bus, Disk, Media};
use crate::source::Text;

/// bhyve finds places for this many disks. Each further PCI device holds as many again.
const DISKS_PER_DEVICE: usize = 8;
/// The PCI devices that bhyve's brand keeps nothing else in.
const FREE_DEVICES: std::ops::Range<usize> = 8..28;

impl<'a> Builder<'a, '_> {
    /// Each disk with its name in the model. The first has an image, as the agent demands.
    pub fn disks(&mut self) -> Option<Vec<(&'a Text, payload::Disk)>> {
        let node = self.node;
        let mut disks = Vec::new();
        // Metadata takes the place of a seed.
        for disk in node.disks.iter().filter(|disk| !node.is_seed(disk)) {
            if disk.media == Media::Cdrom {
                let problem = format!("gets no CD-ROM `{}`", disk.name);
                self.warn(
                    gap!("triton-cdrom"),
                    &problem,
                    "the agent cannot copy an ISO file to a compute node",
                );
            } else {
                disks.push((&disk.name, self.disk(disk, disks.len())?));
            }
        }
        if disks.is_empty() {
            return self.refuse(
                gap!("triton-no-disk"),
                "it has no disk",
                "the agent creates a VM only from an image",
            );
        }
        // A size beside an image needs a flexible disk size, which is the sum of every size.
        if self.brand == Brand::Kvm || disks.iter().any(|(_, disk)| disk.size.is_none()) {
            for (name, disk) in disks.iter_mut().filter(|(_, disk)| disk.image_uuid.is_some()) {
                if disk.size.take().is_some() {
                    let problem = format!("gets its disk `{name}` at the size of the image");
                    self.warn(
                        gap!("triton-image-disk-size"),
                        &problem,
                        "use the brand `bhyve`, and give every disk a size",
                    );
                }
            }
        }
        Some(disks)
    }

    fn disk(&mut self, disk: &Disk, index: usize) -> Option<payload::Disk> {
        let image_uuid = self.image(disk, index == 0)?;
        let size = disk.volume.size.map(|size| size.in_mib()).filter(|&size| size > 0);
        if image_uuid.is_none() && size.is_none() {
            let reason = format!("its disk `{}` has neither an image nor a size", disk.name);
            return self.refuse(gap!("triton-unknown-disk-size"), &reason, "give the disk a size");
        }
        if disk.multipath.is_some() {
            let problem = format!("gets one path to its disk `{}`", disk.name);
            self.warn(gap!("triton-multipath"), &problem, "the agent has no key for multipath");
        }
        let mut pci_slot = None;
        if self.brand == Brand::Bhyve && index >= DISKS_PER_DEVICE {
            let Some(device) = FREE_DEVICES.clone().nth(index / DISKS_PER_DEVICE - 1) else {
                return self.refuse(
                    gap!("triton-disk-slots"),
                    "it has more disks than bhyve has slots",
                    "use fewer disks",
                );
            };
            pci_slot = Some(format!("0:{device}:{}", index % DISKS_PER_DEVICE));
        }
        // Each of these gives the guest the device name that the model's bus does.
        let model = match (disk.bus, self.brand) {
            (Bus::Virtio, _) => DiskModel::Virtio,
            (_, Brand::Bhyve) => DiskModel::Ahci,
            (Bus::Ide | Bus::Sata, Brand::Kvm) => DiskModel::Ide,
            (Bus::Scsi | Bus::Usb, Brand::Kvm) => DiskModel::Scsi,
        };
        Some(payload::Disk { model, boot: index == 0, image_uuid, size, pci_slot })
    }

    /// The disk's image, or `Some(None)` for a blank disk.
    fn image(&mut self, disk: &Disk, is_first: bool) -> Option<Option<Uuid>> {
        let (placed, node) = (self.placed, self.node);
        let settings = placed.settings;
        if let Some(own) = placed.own_settings(node).and_then(|it| it.image).filter(|_| is_first) {
            return Some(Some(own));
        }
        let backing = disk.backing.as_ref().map(|image| &placed.site.images[image]);
        let of_disk = [
            backing.and_then(|image| image.volume.source.as_ref()),
            backing.map(|image| &image.name.0),
            disk.volume.source.as_ref(),
            disk.shared_backing.as_ref(),
        ];
        let of_node = [node.instance.image.as_ref(), node.os.name.as_ref()];
        let names: Vec<&Text> =
            of_disk.into_iter().chain(of_node.into_iter().filter(|_| is_first)).flatten().collect();
        let known = |name: &&Text| {
            settings.images.find(name).or_else(|| settings.images.find(stem(name))).copied()
        };
        match (names.iter().find_map(known), names.first()) {
            (Some(uuid), _) => Some(Some(uuid)),
            (None, Some(name)) => self.refuse(
                gap!("triton-unknown-image"),
                &format!("its image `{name}` has no UUID"),
                &format!("add `{}` to `triton.images`", stem(name)),
            ),
            (None, None) if !is_first => Some(None),
            (None, None) => settings.default_image.map(Some).or_else(|| {
                let help = "the agent cannot create a blank VM; set `triton.default_image`";
                self.refuse(gap!("triton-no-image"), "it has no image", help)
            }),
        }
    }
}

/// The name of an image file without its folder and type.
fn stem(name: &str) -> &str {
    let file = Path::new(name).file_name().and_then(|it| it.to_str()).unwrap_or(name);
    [".qcow2", ".img", ".raw"].iter().find_map(|ending| file.strip_suffix(ending)).unwrap_or(file)
}
