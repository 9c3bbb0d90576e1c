//! Shares out the disks among partitions, and each group among its volumes.

use super::{Claim, Drive, Group, Part, Scheme};
use crate::ir::{ByteSize, Content};

/// LVM's unit.
pub const EXTENT: u64 = 4;
/// What LVM keeps at the start of a physical volume, at most.
const LVM_LABEL: u64 = 4;
/// GPT's two tables, and alignment.
const PARTITION_TABLES: u64 = 2;
/// For a disk whose size is that of an image.
const UNKNOWN_DISK: ByteSize = ByteSize::gib(20);
/// A minimal system takes about this much.
const SMALLEST_ROOT: u64 = 2048;

pub fn divide(scheme: &mut Scheme<'_>) {
    // Where partitions compete for a disk, it matters what their groups have elsewhere.
    let mut order: Vec<usize> = (0..scheme.drives.len()).collect();
    order.sort_by_key(|&index| scheme.drives[index].open_parts().count());
    for drive in &mut scheme.drives {
        drive.parts.sort_by_key(|part| part.stated.is_none());
        let disks = drive.disks.len();
        for part in &mut drive.parts {
            part.mib = part.stated.map_or(0, |mib| part.size_to_hold(mib, disks));
        }
    }
    for index in order {
        let drive = &scheme.drives[index];
        let wants: Vec<_> = drive.open_parts().map(|part| want(part, drive, scheme)).collect();
        scheme.drives[index].share_out(&wants);
    }
    let sizes: Vec<_> = scheme.groups.iter().map(|group| capacity(group, scheme)).collect();
    scheme.groups.iter_mut().zip(sizes).for_each(|(group, mib)| group.share_out(mib));
}

/// What a partition without a size asks of its disk.
struct Want {
    least: u64,
    /// It has a use for more.
    is_hungry: bool,
}

fn want(part: &Part, drive: &Drive<'_>, scheme: &Scheme<'_>) -> Want {
    let group = scheme.groups.iter().find(|group| part.group.as_ref() == Some(&group.name));
    let Some(group) = group else {
        return Want {
            least: part.size_to_hold(smallest(&part.content), drive.disks.len()),
            is_hungry: true,
        };
    };
    let unsized_parts = scheme.physical_volumes(group).filter(|(_, part)| part.mib == 0).count();
    let missing = group.need().saturating_sub(capacity(group, scheme));
    // The group's other open partitions are on disks that are still whole, or equally contested.
    let own = missing.div_ceil(unsized_parts.max(1) as u64).max(EXTENT).next_multiple_of(EXTENT);
    Want {
        least: part.size_to_hold(own + LVM_LABEL, drive.disks.len()),
        is_hungry: group.volumes.iter().any(|volume| volume.claim != Claim::Fixed),
    }
}

fn smallest(content: &Content) -> u64 {
    match content.mount.as_deref() {
        Some("/") => SMALLEST_ROOT,
        _ => content.smallest_mib().max(EXTENT),
    }
}

fn capacity(group: &Group, scheme: &Scheme<'_>) -> u64 {
    let extents = scheme
        .physical_volumes(group)
        .map(|(drive, part)| part.holds(drive.disks.len()).saturating_sub(LVM_LABEL) / EXTENT);
    extents.sum::<u64>() * EXTENT
}

/// What mdadm keeps on each member: its superblock, a bitmap, and room to reshape.
fn raid_overhead(mib: u64) -> u64 {
    (1 << (mib / 1024).max(1).ilog2()).min(128) + 2
}

impl Part {
    fn size_to_hold(&self, mib: u64, disks: usize) -> u64 {
        let Some(level) = self.level else { return mib };
        let share = mib.div_ceil(level.data_disks(disks));
        share + raid_overhead(share + 2 * raid_overhead(share))
    }

    fn holds(&self, disks: usize) -> u64 {
        let Some(level) = self.level else { return self.mib };
        self.mib.saturating_sub(raid_overhead(self.mib)) * level.data_disks(disks)
    }
}

impl Drive<'_> {
    fn open_parts(&self) -> impl Iterator<Item = &Part> {
        self.parts.iter().filter(|part| part.stated.is_none())
    }

    /// Each open partition gets its least, and the hungry ones equal shares of the rest.
    fn share_out(&mut self, wants: &[Want]) {
        let sizes = self.disks.iter().map(|disk| disk.volume.size.unwrap_or(UNKNOWN_DISK).0 >> 20);
        let room = sizes.min().unwrap_or(0).saturating_sub(PARTITION_TABLES);
        let taken: u64 =
            self.parts.iter().map(|part| part.mib).chain(wants.iter().map(|want| want.least)).sum();
        self.shortfall = taken.saturating_sub(room);
        let are_all_fed = wants.iter().all(|want| !want.is_hungry);
        let shares = |want: &Want| want.is_hungry || are_all_fed;
        let takers = wants.iter().filter(|want| shares(want)).count().max(1) as u64;
        let last_taker = wants.iter().rposition(shares);
        let open = self.parts.iter_mut().filter(|part| part.stated.is_none());
        for (index, (part, want)) in open.zip(wants).enumerate() {
            part.mib = want.least + u64::from(shares(want)) * (room.saturating_sub(taken) / takers);
            // Installers differ in how several partitions grow, so only one does.
            part.grows_from = (Some(index) == last_taker).then_some(want.least);
        }
        self.parts.sort_by_key(|part| part.grows_from.is_some());
    }
}

impl Group {
    /// The smallest group that holds every volume.
    fn need(&self) -> u64 {
        let (mut mib, mut percent) = (0, 0);
        for volume in &self.volumes {
            match volume.claim {
                Claim::Fixed => mib += volume.mib,
                Claim::Percent(share) => percent += u64::from(share),
                Claim::Rest => mib += self.smallest_rest(),
            }
        }
        (mib * 100).div_ceil(100u64.saturating_sub(percent).max(1))
    }

    fn smallest_rest(&self) -> u64 {
        let open = self.volumes.iter().filter(|volume| volume.claim == Claim::Rest);
        open.map(|volume| smallest(&volume.content)).max().unwrap_or(0).next_multiple_of(EXTENT)
    }

    fn share_out(&mut self, capacity: u64) {
        let whole_extents = |mib: u64| (mib / EXTENT).max(1) * EXTENT;
        for volume in &mut self.volumes {
            if let Claim::Percent(share) = volume.claim {
                volume.mib = whole_extents(capacity * u64::from(share) / 100);
            }
        }
        let taken: u64 = self.volumes.iter().map(|volume| volume.mib).sum();
        let open = self.volumes.iter().filter(|volume| volume.claim == Claim::Rest).count() as u64;
        self.shortfall = (taken + open * self.smallest_rest()).saturating_sub(capacity);
        for volume in self.volumes.iter_mut().filter(|volume| volume.claim == Claim::Rest) {
            volume.mib = whole_extents(capacity.saturating_sub(taken) / open);
        }
        // blivet grows several volumes unevenly, and curtin not at all.
        for volume in self.volumes.iter_mut().rev().skip(1) {
            if volume.claim == Claim::Rest {
                volume.claim = Claim::Fixed;
            }
        }
    }
}
