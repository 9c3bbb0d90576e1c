//! An index for the parts of one node or site.

/// Items by a key that several may share, in the order in which they were given.
///
/// It is a sorted list. A node with one address pays for one allocation, and a node with a thousand
/// does not search all of them for each link.
pub struct ByKey<K, T>(Vec<(K, T)>);

impl<K: Ord, T> FromIterator<(K, T)> for ByKey<K, T> {
    fn from_iter<I: IntoIterator<Item = (K, T)>>(items: I) -> Self {
        let mut items = Vec::from_iter(items);
        items.sort_by(|(one, _), (other, _)| one.cmp(other));
        ByKey(items)
    }
}

impl<K: Ord + Copy, T: Copy> ByKey<K, T> {
    pub fn get(&self, key: K) -> impl Iterator<Item = T> + Clone {
        let start = self.0.partition_point(|(own, _)| *own < key);
        self.0[start..].iter().take_while(move |(own, _)| *own == key).map(|(_, item)| *item)
    }

    pub fn first(&self, key: K) -> Option<T> {
        self.get(key).next()
    }
}
