//! Finds the items of a collection that get in each other's way.

use std::collections::hash_map::Entry;
use std::hash::Hash;

use rustc_hash::FxHashMap;

/// Each item whose key an earlier one has, after the first item with that key.
pub fn repeats<T: Copy, K: Hash + Eq>(
    items: impl IntoIterator<Item = T>,
    key: impl Fn(T) -> K,
) -> impl Iterator<Item = (T, T)> {
    let items = items.into_iter();
    let mut firsts = FxHashMap::with_capacity_and_hasher(items.size_hint().0, Default::default());
    items.filter_map(move |item| match firsts.entry(key(item)) {
        Entry::Occupied(first) => Some((*first.get(), item)),
        Entry::Vacant(free) => {
            free.insert(item);
            None
        }
    })
}

/// Each item that starts inside another, after that other. `bounds` includes both ends.
pub fn overlapping<T: Copy, K: Ord>(
    items: impl IntoIterator<Item = T>,
    bounds: impl Fn(T) -> (K, K),
) -> Vec<(T, T)> {
    let mut items: Vec<T> = items.into_iter().collect();
    items.sort_by_key(|item| bounds(*item).0);
    let (mut pairs, mut furthest) = (Vec::new(), None::<T>);
    for item in items {
        let (first, last) = bounds(item);
        pairs.extend(furthest.filter(|it| first <= bounds(*it).1).map(|it| (it, item)));
        furthest = furthest.filter(|it| last <= bounds(*it).1).or(Some(item));
    }
    pairs
}
