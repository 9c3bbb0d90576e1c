//! The names that disks have in a guest.

use super::{model_of, sections};
use crate::ir::drive_letters;
use crate::load::Node;
use crate::normalize::ardana::Model;
use crate::normalize::ardana::disks::ROOT_SUFFIX;
use crate::normalize::ardana::format::DiskModel;
use crate::normalize::ardana::virt::PerKey;
use crate::rewrite::editor::{Data, Editor};
use crate::rewrite::step::State;

pub const SCSI: &str = "/dev/sd";
pub const VIRTIO: &str = "/dev/vd";

/// Services name disks too, so every value counts, not only those of disk models.
pub fn rename(node: &Node, editor: &mut Editor<'_>) {
    if node.text().is_some_and(|text| text.contains(SCSI)) {
        editor.substitute(node.span, SCSI, VIRTIO);
    }
    let entries = node.entries().iter().filter(|entry| !entry.name().contains("password"));
    node.items().iter().chain(entries.map(|entry| &entry.value)).for_each(|it| rename(it, editor));
}

/// Names a size in the virtual configuration that a renamed disk would no longer get.
pub fn stale_size(model: &Model) -> Option<String> {
    model.virt.disks.iter().find_map(|(disk_model, sizes)| {
        let PerKey::Each(sizes) = sizes else { return None };
        let letters = sizes.iter().find_map(|(name, _)| name.strip_prefix("sd"))?;
        let given = format!("the virtual configuration sizes `sd{letters}` of `{disk_model}`");
        Some(format!("{given}, which must be called `vd{letters}` there"))
    })
}

/// Puts a new disk in the place of the system disk's partition, so that the image needs no LVM.
pub fn move_root(state: State<'_>, editor: &mut Editor<'_>) {
    let Some(model) = model_of(state) else { return };
    let written = sections(model, "disk-models").flat_map(Node::items);
    for (disk_model, written) in model.sections.disk_models.iter().zip(written) {
        let mut volumes = disk_model.volume_groups.iter().flat_map(|it| &it.physical_volumes);
        let Some(root) = volumes.find(|it| it.ends_with(ROOT_SUFFIX)) else { continue };
        let added = next_device(disk_model);
        editor.replace(root.span, &added);
        // A virtual machine's model must give the size of every disk that it uses.
        let sizes = written.get("vm-size").and_then(|it| it.get("disks"));
        let Some(sizes) = sizes.filter(|_| editor.can_edit(root.span)) else { continue };
        let size_of = |device: &str| {
            let is_named = |it: &&Node| it.get("name").and_then(Node::text) == Some(device);
            sizes.items().iter().find(is_named)?.get("size")?.text()
        };
        if let (Some(size), None) = (size_of(root), size_of(&added)) {
            let entry = vec![("name", Data::text(&added)), ("size", Data::text(size))];
            editor.push(sizes.span, &[Data::Map(entry)]);
        }
    }
}

/// A guest names disks in the order of arrival, and the added one comes last.
fn next_device(model: &DiskModel) -> String {
    let order = |letters: &str| (letters.len(), letters.to_owned());
    let used = model.devices().filter_map(|it| it.strip_prefix(VIRTIO).or(it.strip_prefix(SCSI)));
    let used =
        used.map(|name| name.split(|it: char| !it.is_ascii_lowercase()).next().unwrap_or(name));
    // No guest has a disk with more letters, and the search below must end soon.
    let last = used.filter(|letters| letters.len() <= 2).map(order).max().unwrap_or_default();
    let next = (1..).map(drive_letters).find(|letters| order(letters) > last);
    format!("{VIRTIO}{}", next.unwrap_or_default())
}

/// Each node keeps its disks and logical volumes, and gains one disk at most.
pub fn only_added(old: State<'_>, new: State<'_>) -> Result<(), String> {
    for (old, new) in old.site.nodes.iter().zip(&new.site.nodes) {
        let groups =
            |node: &crate::ir::Node| node.layout.as_ref().map(|it| it.volume_groups.clone());
        let is_kept = |name| new.disks.iter().skip(1).any(|disk| disk.name == name);
        let keeps_disks = old.disks.iter().skip(1).all(|disk| is_kept(disk.name.as_str()));
        if groups(old) != groups(new) || !keeps_disks || new.disks.len() > old.disks.len() + 1 {
            return Err(format!("the other disks of `{}` would change", old.name));
        }
    }
    Ok(())
}
