//! Disks and images as storage volumes.
//!
//! Compiling reads no image and asks no host. So a size that only an image knows is written as 0,
//! and a backing store by its volume's name. `lab.sh` does not read these files.

use super::names::Names;
use super::xml::Xml;
use crate::ir::{Disk, Image, Site, Volume, VolumeFormat};

pub fn image(name: &str, image: &Image) -> String {
    xml(name, &image.volume, None)
}

pub fn disk(name: &str, disk: &Disk, site: &Site, names: &Names<'_>) -> String {
    let image = disk.backing.as_ref().map(|image| &site.images[image]);
    let shared = disk.shared_backing.as_ref().map(|name| (name.to_string(), disk.volume.format));
    let backing = image.map(|image| (names.image(image), image.volume.format)).or(shared);
    let size = disk.volume.size.or(image.and_then(|image| image.volume.size));
    xml(name, &Volume { size, ..disk.volume.clone() }, backing)
}

fn xml(name: &str, volume: &Volume, backing: Option<(String, VolumeFormat)>) -> String {
    Xml::document("volume", &[], |xml| {
        xml.text("name", &[], name);
        xml.text("capacity", &[("unit", &"bytes")], volume.size.unwrap_or_default().0);
        xml.text("allocation", &[], 0);
        xml.element("target", &[], |xml| {
            xml.empty("format", &[("type", &volume.format)]);
            xml.element("permissions", &[], |xml| xml.text("mode", &[], "0644"));
        });
        if let Some((volume, format)) = backing {
            xml.element("backingStore", &[], |xml| {
                xml.text("path", &[], format_args!("/{volume}"));
                xml.empty("format", &[("type", &format)]);
            });
        }
    })
}
