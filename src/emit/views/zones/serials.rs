//! A serial rises when, and only when, its zone differs from what the lock recorded.

use std::collections::BTreeMap;

use super::Zone;
use crate::diagnostic::{Diagnostics, codes};
use crate::ir::Site;
use crate::lock::{Lock, ZoneVersion};
use crate::source::Text;

codes! {
    /// `dns.serial` is lower than the serial that a zone had, or is the same although the zone has
    /// changed. Secondary servers then keep what they have. Raise it, or remove it so that the lock
    /// file counts. If the fall is meant, delete the zone's entry from the lock file.
    STALE_SERIAL: Warning = "stale-serial" => Project("
        networks: {lan: {}}
        nodes: {web: {networks: [lan]}}
        dns: {serial: 7}
        #> rackc.lock
        version: 1
        zones: {site.internal: {serial: 9, records: 706b2bb1382d1840}}
    ");
}

pub fn assign(zone: &mut Zone, site: &Site, lock: &Lock, diagnostics: &mut Diagnostics) {
    let locked = lock.zones.get(&zone.head.origin);
    let next = locked.map(|last| last.serial.wrapping_add((last.records != zone.digest).into()));
    zone.head.serial = site.dns.serial.or(next).unwrap_or(1);
    let Some(served) = still_served(zone, lock) else { return };
    let (origin, serial) = (&zone.head.origin, zone.head.serial);
    let message = match served.serial {
        same if same == serial => {
            format!("the zone `{origin}` changes, but its serial stays {serial}")
        }
        higher => format!("the serial of `{origin}` falls from {higher} to {serial}"),
    };
    let help = format!("write a serial above {}, or remove it", served.serial);
    diagnostics.push(STALE_SERIAL.at(site.dns.serial_span.or(site.span), message).help(help));
}

/// The locked version, if this one differs and a secondary server would not take it for newer.
fn still_served<'l>(zone: &Zone, lock: &'l Lock) -> Option<&'l ZoneVersion> {
    let locked = lock.zones.get(&zone.head.origin)?;
    // Serials wrap around, as RFC 1982 describes.
    let is_newer = (1..1 << 31).contains(&zone.head.serial.wrapping_sub(locked.serial));
    let is_same = (locked.serial, &locked.records) == (zone.head.serial, &zone.digest);
    (!is_newer && !is_same).then_some(locked)
}

/// A zone that is gone keeps its entry, so that its serial never goes back if it returns.
/// So does one with a stale serial, which is then reported until it is raised.
pub fn versions(zones: &[Zone], lock: &Lock) -> BTreeMap<Text, ZoneVersion> {
    let current = zones.iter().filter(|zone| still_served(zone, lock).is_none());
    let current = current.map(|Zone { head, digest, .. }| {
        (head.origin.clone(), ZoneVersion { serial: head.serial, records: digest.clone() })
    });
    lock.zones.clone().into_iter().chain(current).collect()
}
