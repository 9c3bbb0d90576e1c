//! Matches the items of an old and a new collection.

use std::hash::Hash;

use indexmap::IndexMap;

/// One thing on either side of a comparison, or on both.
#[derive(Clone, Copy)]
pub enum Pair<T> {
    Added(T),
    Kept(T, T),
    Removed(T),
}

impl<T: Copy> Pair<T> {
    pub fn before(self) -> Option<T> {
        match self {
            Pair::Kept(old, _) | Pair::Removed(old) => Some(old),
            Pair::Added(_) => None,
        }
    }

    pub fn after(self) -> Option<T> {
        match self {
            Pair::Kept(_, new) | Pair::Added(new) => Some(new),
            Pair::Removed(_) => None,
        }
    }

    pub fn latest(self) -> T {
        let (Pair::Added(item) | Pair::Kept(_, item) | Pair::Removed(item)) = self;
        item
    }
}

/// Matches things by key: those of `new` in their order, then those that only `old` has.
pub fn pairs<T: Copy, K: Hash + Eq>(
    old: impl IntoIterator<Item = T>,
    new: impl IntoIterator<Item = T>,
    key: impl Fn(T) -> K,
) -> Vec<Pair<T>> {
    let old: IndexMap<_, _> = numbered(old, &key).collect();
    let new: IndexMap<_, _> = numbered(new, &key).collect();
    let present = new
        .iter()
        .map(|(key, &item)| old.get(key).map_or(Pair::Added(item), |&old| Pair::Kept(old, item)));
    let gone = old.iter().filter(|(key, _)| !new.contains_key(*key));
    present.chain(gone.map(|(_, &item)| Pair::Removed(item))).collect()
}

/// Things that share a key are told apart by their order.
fn numbered<T: Copy, K: Hash + Eq>(
    items: impl IntoIterator<Item = T>,
    key: &impl Fn(T) -> K,
) -> impl Iterator<Item = ((K, u32), T)> {
    let mut seen = rustc_hash::FxHashMap::default();
    items.into_iter().map(move |item| {
        let count = seen.entry(key(item)).or_insert(0);
        *count += 1;
        ((key(item), *count), item)
    })
}
