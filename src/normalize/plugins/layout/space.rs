//! Divides disks among volumes. Sizes are in MiB.

use crate::normalize::plugins::format::Share;

#[derive(Clone, Copy, Debug)]
pub struct Demand {
    pub share: Share,
    pub least: u64,
    /// A mounted partition must be in one piece.
    pub can_span: bool,
}

/// Disks and demands are given by their position.
#[derive(Debug, PartialEq, Eq)]
pub struct Piece {
    pub disk: usize,
    pub demand: usize,
    pub size: u64,
}

struct Disks {
    free: Vec<u64>,
    pieces: Vec<Piece>,
}

/// The pieces by disk, or nothing if some volume would get less than it needs.
pub fn divide(room: &[u64], demands: &[Demand]) -> Option<Vec<Piece>> {
    let mut disks = Disks { free: room.to_vec(), pieces: Vec::new() };
    let with = |share| demands.iter().enumerate().filter(move |(_, it)| it.share == share);
    for (index, demand) in with(Share::Min) {
        disks.take(index, demand, demand.least);
    }
    let mut sharing: Vec<_> = with(Share::All).collect();
    for (index, demand) in with(Share::FullDisk) {
        // The first disk is never wholly its own, since the node boots from it.
        let unused: Vec<_> =
            (1..room.len()).filter(|&it| disks.free[it] == room[it] && room[it] > 0).collect();
        if unused.is_empty() {
            sharing.push((index, demand));
        }
        for disk in unused.into_iter().take(if demand.can_span { usize::MAX } else { 1 }) {
            disks.cut(disk, index, room[disk]);
        }
    }
    // A volume that needs more than an equal share goes first, and the others share the rest.
    sharing.sort_by_key(|(index, _)| *index);
    while !sharing.is_empty() {
        let share = disks.free.iter().sum::<u64>() / sharing.len() as u64;
        let next = sharing.iter().position(|(_, it)| it.least > share).unwrap_or(0);
        let (index, demand) = sharing.remove(next);
        disks.take(index, demand, share.max(demand.least));
    }
    let given =
        |index| disks.pieces.iter().filter(|it| it.demand == index).map(|it| it.size).sum::<u64>();
    let fits = demands.iter().enumerate().all(|(index, demand)| given(index) >= demand.least);
    disks.pieces.sort_by_key(|piece| piece.disk);
    fits.then_some(disks.pieces)
}

impl Disks {
    /// Takes as much of `size` as there is room for.
    fn take(&mut self, index: usize, demand: &Demand, mut size: u64) {
        let roomiest = self.free.iter().copied().max().unwrap_or(0);
        let smallest_piece = if demand.can_span { 1 } else { size.min(roomiest) };
        for disk in 0..self.free.len() {
            if size > 0 && self.free[disk] >= smallest_piece.max(1) {
                let taken = size.min(self.free[disk]);
                self.cut(disk, index, taken);
                size = if demand.can_span { size - taken } else { 0 };
            }
        }
    }

    fn cut(&mut self, disk: usize, demand: usize, size: u64) {
        self.free[disk] -= size;
        self.pieces.push(Piece { disk, demand, size });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_disk_is_overfilled_and_what_can_fit_does() {
        let mut random = fastrand::Rng::with_seed(8);
        for _ in 0..3000 {
            let room: Vec<u64> = (0..random.usize(1..5)).map(|_| random.u64(..100)).collect();
            let demands: Vec<Demand> = (0..random.usize(1..6))
                .map(|_| Demand {
                    share: [Share::Min, Share::Min, Share::All, Share::FullDisk][random.usize(..4)],
                    least: random.u64(..50),
                    can_span: random.u8(..5) > 0,
                })
                .collect();
            let is_fluid = demands.iter().all(|it| it.can_span && it.share != Share::FullDisk);
            let (needed, offered) =
                (demands.iter().map(|it| it.least).sum::<u64>(), room.iter().sum());
            let Some(pieces) = divide(&room, &demands) else {
                assert!(!is_fluid || needed > offered, "{room:?} {demands:?}");
                continue;
            };
            for (disk, size) in room.iter().enumerate() {
                let used: u64 = pieces.iter().filter(|it| it.disk == disk).map(|it| it.size).sum();
                assert!(used <= *size, "{room:?} {demands:?}");
            }
            for (index, _) in demands.iter().enumerate().filter(|(_, it)| !it.can_span) {
                assert!(pieces.iter().filter(|it| it.demand == index).count() <= 1);
            }
            if is_fluid && demands.iter().any(|it| it.share == Share::All) {
                assert_eq!(pieces.iter().map(|it| it.size).sum::<u64>(), offered);
            }
        }
    }
}
