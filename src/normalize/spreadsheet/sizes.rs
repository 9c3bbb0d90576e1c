//! Sizes whose unit is in the header, as in `Memory (MB)`.

use crate::ir::ByteSize;

pub type Unit = &'static str;

const UNITS: [Unit; 9] = ["m", "mb", "mib", "g", "gb", "gib", "t", "tb", "tib"];

/// A folded header without the unit at its end, and that unit.
pub fn split_unit(name: &str) -> (&str, Option<Unit>) {
    let split = name.rsplit_once('_').and_then(|(stem, last)| {
        Some((stem.trim_end_matches("_in"), Some(UNITS.into_iter().find(|unit| *unit == last)?)))
    });
    split.unwrap_or((name, None))
}

/// A cell's own unit beats the header's.
pub fn disk(cell: &str, unit: Option<Unit>) -> Option<ByteSize> {
    ByteSize::parse(cell).or_else(|| ByteSize::parse(&format!("{cell}{}", unit?)))
}

/// Memory comes in powers of two, so 8192 under `MB` is 8 GiB.
pub fn memory(cell: &str, unit: Option<Unit>) -> Option<ByteSize> {
    disk(cell, unit.map(|unit| &unit[..1]))
}
