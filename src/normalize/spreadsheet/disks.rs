//! Recognises the headers and cells that name a disk. One that is missed gets another disk wiped.

use super::cells::Cell;
use super::columns::{Column, Meaning};
use crate::diagnostic::{NO_EFFECT, Severity, cause, words};
use crate::normalize::site::is_device_path;
use crate::session::Session;

/// What the kernel's names for whole disks start with.
const KERNEL_NAMES: [&str; 6] = ["sd", "vd", "hd", "xvd", "nvme", "mmcblk"];
const DISK_WORDS: [&str; 2] = ["disk", "drive"];
const SYSTEM_WORDS: [&str; 6] = ["install", "installation", "system", "boot", "root", "os"];

/// Whether a folded header stands for the system disk, as `drive` and `boot_device` do.
pub fn is_system_header(header: &str) -> bool {
    match header.split_once('_') {
        None => DISK_WORDS.contains(&header),
        Some(("target", noun)) => DISK_WORDS.contains(&noun),
        Some(("install" | "installation", "target")) => true,
        Some((purpose, noun)) => {
            SYSTEM_WORDS.contains(&purpose)
                && (DISK_WORDS.contains(&noun) || matches!(noun, "device" | "dev"))
        }
    }
}

/// `/dev/sda`, also from a bare `sda`.
pub fn device_path(text: &str) -> Option<String> {
    let is_bare = is_kernel_name(text) && text != "hdd";
    let path = if is_bare { format!("/dev/{text}") } else { text.to_owned() };
    is_device_path(&path).then_some(path)
}

fn is_kernel_name(text: &str) -> bool {
    KERNEL_NAMES.iter().any(|start| text.starts_with(start))
}

/// Whether the cell names a disk, and its column has no effect.
pub fn is_unapplied(column: &Column, cell: &Cell) -> bool {
    if column.is_secret || !matches!(column.meaning, Meaning::Nothing) {
        return false;
    }
    match cell.text.strip_prefix("/dev/") {
        Some(name) => is_kernel_name(name) || name.starts_with("disk/"),
        // A bare `sdn` could be anything, so the header has to speak of a disk.
        None => {
            DISK_WORDS.iter().any(|word| column.name.contains(word))
                && device_path(&cell.text).is_some()
        }
    }
}

pub fn report_unapplied(column: &Column, cell: &Cell, session: &mut Session<'_>) {
    session.diagnostics.push_shared(cause!(NO_EFFECT, "column-not-applied"), column.span, |code| {
        let message = format!(
            "`{}` is read as a free attribute, and does not choose the disk to install on",
            words::excerpt(&cell.text)
        );
        let help = "if it should, name the column `install disk`";
        code.at(cell.span, message).severity(Severity::Note).help(help)
    });
}
