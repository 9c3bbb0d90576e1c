//! Names that LVM accepts, and that blivet leaves as they are.

use crate::ir::{derive, names};
use crate::source::Text;

/// blivet cuts `GROUP-VOLUME` at 96 characters, and refuses either name above 55.
const LONGEST_GROUP: usize = 40;
const LONGEST_VOLUME: usize = 55;

/// A group is a folder in /dev, where these exist already.
const IN_DEV: &str = "block bsg bus char console core cpu disk dri fd full fuse hugepages input kvm \
    log mapper md mem mqueue net null port pts random rtc shm snapshot snd tty vfio zero";
/// LVM keeps these for volumes of its own.
const RESERVED_STARTS: [&str; 2] = ["snapshot", "pvmove"];
const RESERVED_PARTS: &str = "_cdata _cmeta _corig _cpool _cvol _imeta _iorig _mimage _mlog \
    _pmspare _rimage _rmeta _tdata _tmeta _vdata _vorigin _wcorig";

pub fn group_name(written: &str) -> Text {
    let is_taken = IN_DEV.split(' ').any(|name| name == written);
    adapted(written, "vg", LONGEST_GROUP, is_taken)
}

pub fn volume_name(written: &str) -> Text {
    let name = names::file_name(written);
    let is_reserved = RESERVED_STARTS.iter().any(|start| name.starts_with(start))
        || RESERVED_PARTS.split(' ').any(|part| name.contains(part));
    adapted(written, "lv", LONGEST_VOLUME, is_reserved)
}

fn adapted(written: &str, prefix: &str, longest: usize, is_reserved: bool) -> Text {
    let name = names::file_name(written);
    let starts_well = prefix == "lv" || !name.starts_with('_');
    if name.len() <= longest && !name.contains('+') && starts_well && !is_reserved {
        return Text::new(name);
    }
    let letters = written.chars().filter(char::is_ascii_alphanumeric).take(longest - 12);
    format!("{prefix}-{}-{}", letters.collect::<String>(), derive::hex(&[written], 8)).into()
}
