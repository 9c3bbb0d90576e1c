//! Volumes to images and disks.

use super::format::{self, Group};
use crate::decode::At;
use crate::diagnostic::{
    INCOMPLETE, INVALID_VALUE, NO_EFFECT, OUT_OF_RANGE, cause, duplicate, unknown,
};
use crate::ir::{
    Bus, ByteSize, DeviceNames, Disk, Draft, HostId, Image, ImageId, Multipath, Volume,
};
use crate::session::Session;
use crate::source::Text;

fn image_id(group: &Group, name: &str) -> ImageId {
    ImageId(smol_str::format_smolstr!("{}_{name}", group.name))
}

pub fn add_images(group: &Group, draft: &mut Draft, session: &mut Session<'_>) {
    for source in &group.group_volumes {
        if let Some(backing) = &source.backing_store {
            let diagnostic = cause!(NO_EFFECT, "group-volume-backing-store")
                .at(backing.span, "a group volume cannot have a `backing_store`");
            session.report(diagnostic.help("layer the nodes' volumes on it instead"));
        }
        let (name, span) = (image_id(group, &source.name), source.name.span);
        if let Some(first) = draft.site.images.get(&name) {
            session.report(duplicate("group volume", &source.name, span, first.span));
        }
        let volume = volume(source, true, session);
        draft.site.images.insert(Image { name, host: HostId::new(&group.name), volume, span });
    }
}

fn volume(source: &format::Volume, needs_size: bool, session: &mut Session<'_>) -> Volume {
    let size = source.capacity.filter(|capacity| capacity.value != 0.0).and_then(|capacity| {
        ByteSize::of(capacity.value, ByteSize::gib(1)).or_else(|| {
            let diagnostic =
                OUT_OF_RANGE.at(capacity.span, format!("{capacity} GiB is no size for a volume"));
            session.report(diagnostic.help("write a positive number of GiB"));
            session.diagnostics.mark_model_partial();
            None
        })
    });
    let image = source.source_image.clone().filter(|path| !path.is_empty());
    let is_layered = source.backing_store.is_some() || source.shared_backing_store_name.is_some();
    if needs_size && size.is_none() && image.is_none() && !is_layered {
        let diagnostic =
            INCOMPLETE.at(source.name.span, format!("the volume `{}` has no size", source.name));
        session
            .report(diagnostic.help("give it a `capacity`, a `source_image` or a `backing_store`"));
    }
    Volume { size, format: source.format, source: image }
}

pub fn disks(
    volumes: &[format::Volume],
    group: &Group,
    is_virtual: bool,
    session: &mut Session<'_>,
) -> Vec<Disk> {
    let mut names = DeviceNames::default();
    let disks = volumes.iter().map(|source| {
        let backing = source
            .backing_store
            .as_ref()
            .filter(|name| is_virtual && is_group_volume(name, group, session));
        let paths = source.multipath_count.0;
        let wwn = source.wwn.as_ref().filter(|wwn| paths > 0 && is_wwn(wwn, session));
        let mut disk = Disk {
            name: source.name.value.clone(),
            media: source.device,
            bus: if paths > 0 { Bus::Scsi } else { source.bus },
            volume: volume(source, is_virtual, session),
            backing: backing.map(|name| image_id(group, name)),
            shared_backing: source.shared_backing_store_name.clone(),
            serial: source.serial.as_ref().map(|serial| serial.value.clone()).unwrap_or_default(),
            multipath: (paths > 0).then(|| Multipath {
                paths,
                wwn: wwn.map(|it| it.value.clone()).unwrap_or_default(),
            }),
            span: source.name.span,
            ..Disk::default()
        };
        disk.device = names.next(&disk);
        disk
    });
    disks.collect()
}

fn is_group_volume(name: &At<Text>, group: &Group, session: &mut Session<'_>) -> bool {
    let known = || group.group_volumes.iter().map(|volume| volume.name.as_str());
    let exists = known().any(|it| it == name.value);
    if !exists {
        session.report(unknown("group volume", name, name.span, known()));
    }
    exists
}

fn is_wwn(wwn: &At<Text>, session: &mut Session<'_>) -> bool {
    let digits = wwn.strip_prefix("0x").unwrap_or(wwn);
    let is_valid = digits.len() == 16 && digits.bytes().all(|byte| byte.is_ascii_hexdigit());
    if !is_valid {
        let diagnostic = INVALID_VALUE.at(wwn.span, format!("`{wwn}` is not a WWN"));
        session.report(diagnostic.help("write 16 hexadecimal digits"));
    }
    is_valid
}
