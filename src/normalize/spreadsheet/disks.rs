//! Recognises the headers and cells that name a disk. One that is missed gets another disk wiped.

use super::cells::Cell;
use super::columns::{Column, Meaning};
use crate::diagnostic::{NO_EFFECT, Severity, cause, words};
use crate::normalize::site::is_device_path;
use crate::session::Session;

/// The kernel names a whole disk with one of these and a letter or two.
const LETTERED: [&str; 4] = ["sd", "vd", "hd", "xvd"];
/// What else the path of a disk has after `/dev/`.
const OTHER_PATHS: [&str; 7] = ["nvme", "mmcblk", "disk/", "mapper/", "md", "dm-", "cciss/"];
const DISK_WORDS: [&str; 2] = ["disk", "drive"];
/// These mean a disk only after one of the `SYSTEM_WORDS`.
const DEVICE_WORDS: [&str; 4] = ["device", "dev", "ssd", "volume"];
const SYSTEM_WORDS: [&str; 7] =
    ["install", "installation", "system", "boot", "root", "os", "target"];

/// Whether a folded header stands for the system disk, as `drive` and `boot_device` do.
pub fn is_system_header(header: &str) -> bool {
    let joined = header.strip_suffix("_path").unwrap_or(header).replace('_', "");
    let mut nouns = SYSTEM_WORDS.iter().filter_map(|purpose| joined.strip_prefix(purpose));
    DISK_WORDS.contains(&header)
        || matches!(&*joined, "installto" | "installtarget" | "installationtarget")
        || nouns.any(|noun| DISK_WORDS.contains(&noun) || DEVICE_WORDS.contains(&noun))
}

/// `/dev/sda`, also from a bare `sda`.
pub fn device_path(text: &str) -> Option<String> {
    let is_bare = is_kernel_name(text) && text != "hdd";
    let path = if is_bare { format!("/dev/{text}") } else { text.to_owned() };
    is_device_path(&path).then_some(path)
}

/// `sda` and `nvme0n1` are, and `sdcard` and `nvme` are not.
fn is_kernel_name(text: &str) -> bool {
    let is_number = |digits: &str| digits.parse::<u16>().is_ok();
    let mut letters = LETTERED.iter().filter_map(|start| text.strip_prefix(start));
    let namespace = text.strip_prefix("nvme").and_then(|rest| rest.split_once('n'));
    letters.any(|rest| matches!(rest.as_bytes(), [b'a'..=b'z'] | [b'a'..=b'z', b'a'..=b'z']))
        || namespace.is_some_and(|(controller, number)| is_number(controller) && is_number(number))
        || text.strip_prefix("mmcblk").is_some_and(is_number)
}

/// Whether the cell names a disk under a header that leaves no doubt that it is the system's.
pub fn settles_choice(column: &Column, cell: &Cell) -> bool {
    matches!(column.meaning, Meaning::Disk(_))
        && !DISK_WORDS.contains(&column.name.as_str())
        && device_path(&cell.text).is_some()
}

/// Whether the cell names a disk, and its column has no effect.
pub fn is_unapplied(column: &Column, cell: &Cell) -> bool {
    if column.is_secret || !matches!(column.meaning, Meaning::Nothing) {
        return false;
    }
    match cell.text.strip_prefix("/dev/") {
        Some(name) => LETTERED.iter().chain(&OTHER_PATHS).any(|start| name.starts_with(start)),
        // A bare `sdn` could be anything, so the header has to speak of a disk or an install.
        None => {
            let mut hints = DISK_WORDS.iter().chain(&["ssd", "boot", "install"]);
            hints.any(|word| column.name.contains(word)) && device_path(&cell.text).is_some()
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
