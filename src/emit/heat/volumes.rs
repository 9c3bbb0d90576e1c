//! Cinder volumes, and the images that disks start from.

use smol_str::format_smolstr;

use super::resource::{Key, Properties, Seconds, Value};
use super::{Stack, joined};
use crate::emit::gap;
use crate::ir::names::slug;
use crate::ir::{ByteSize, Disk, Media, Node, derive, drive_letters};
use crate::source::Text;

/// A volume attached before the guest has booted gets its name out of order.
const SETTLING_SECONDS: u32 = 30;
const UNKNOWN_VOLUME_SIZE: ByteSize = ByteSize::gib(20);

/// The file or shared volume that a disk starts from.
pub fn origin<'a>(disk: &'a Disk, stack: &Stack<'a>) -> Option<&'a Text> {
    let backing = disk.backing.as_ref().map(|image| &stack.site.images[image]);
    let inherited = backing.map(|image| image.volume.source.as_ref().unwrap_or(&image.name.0));
    disk.volume.source.as_ref().or(inherited).or(disk.shared_backing.as_ref())
}

pub fn image_parameter(stack: &mut Stack<'_>, origin: &str) -> Value {
    let file = origin.rsplit('/').next().unwrap_or(origin);
    let name = file.rsplit_once('.').map_or(file, |(stem, _)| stem);
    let mut key = format!("image_{}", slug(name).replace('.', "_"));
    if stack.default_of(&key).is_some_and(|other| other != name) {
        key = format!("{key}_{}", derive::hex(&[name], 4));
    }
    stack.parameter(&key, "Image", &format!("The Glance image made from {file}"), name)
}

/// The disks that become volumes, each with its name in the template and its device.
pub fn disks(node: &Node) -> impl Iterator<Item = (&Disk, Text, Text)> {
    let added =
        node.disks.iter().filter(|disk| disk.media == Media::Disk && !node.is_seed(disk)).skip(1);
    added.zip(1..).map(|(disk, position)| {
        let (name, device) = volume_names(disk, position);
        (disk, name, device)
    })
}

pub fn key(stem: &str, name: &str) -> Key {
    joined(&[stem, name, "vol"])
}

/// Each volume with the device that it is to be.
pub fn add<'a>(stack: &mut Stack<'a>, node: &'a Node, stem: &str) -> Vec<(Key, Text)> {
    let volumes = disks(node).map(|(disk, name, device)| {
        let image = origin(disk, stack).map(|origin| image_parameter(stack, origin));
        let size = volume_size(stack, disk).in_gib();
        let volume = |name| Properties::Volume { name, size, image };
        (stack.add(key(stem, &name), vec![], volume), device)
    });
    volumes.collect()
}

/// Nova attaches everything as virtio, so a disk that is named for its device is renamed.
fn volume_names(disk: &Disk, position: u32) -> (Text, Text) {
    let letters = disk.name.strip_prefix("sd").or(disk.name.strip_prefix("vd"));
    match letters.filter(|_| disk.device.ends_with(&*disk.name)) {
        Some(letters) => (format_smolstr!("vd{letters}"), format_smolstr!("/dev/vd{letters}")),
        None => (slug(&disk.name).into(), format_smolstr!("/dev/vd{}", drive_letters(position))),
    }
}

fn volume_size(stack: &mut Stack<'_>, disk: &Disk) -> ByteSize {
    let inherited = || stack.site.images[disk.backing.as_ref()?].volume.size;
    disk.volume.size.or_else(inherited).unwrap_or_else(|| {
        stack.cannot_express(gap!("heat-unknown-volume-size"), "", || {
            let problem = format!(
                "`{}` gets {UNKNOWN_VOLUME_SIZE}, because the size of its image is not known",
                disk.name
            );
            (disk.span, problem, "give the disk a size".into())
        });
        UNKNOWN_VOLUME_SIZE
    })
}

/// The guest names volumes in the order of arrival, so each waits for the one before.
pub fn attach(stack: &mut Stack<'_>, server: &Key, volumes: Vec<(Key, Text)>) {
    if volumes.is_empty() {
        return;
    }
    let action_wait_secs = Seconds { create: SETTLING_SECONDS, update: SETTLING_SECONDS };
    let mut previous = stack.add(joined(&[server, "wait"]), vec![server.clone()], |_| {
        Properties::Wait { action_wait_secs }
    });
    for (volume, mountpoint) in volumes {
        let attachment = |_| Properties::VolumeAttachment {
            instance_uuid: Value::of(server),
            volume_id: Value::of(&volume),
            mountpoint,
        };
        previous = stack.add(joined(&[&volume, "att"]), vec![previous], attachment);
    }
}
