//! Things that have a name, and typed references to them.

use std::borrow::{Borrow, Cow};
use std::hash::Hash;
use std::ops::{Deref, Index};

use indexmap::IndexMap;
use rayon::iter::IndexedParallelIterator;
use rustc_hash::FxBuildHasher;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::source::Text;

pub trait Identified {
    type Id: Clone + Eq + Hash + Borrow<str> + std::fmt::Debug;

    fn id(&self) -> &Self::Id;
}

macro_rules! ids {
    ($($(#[$doc:meta])* $id:ident for $owner:ident;)+) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
        pub struct $id(pub Text);

        impl $id {
            pub fn new(name: &str) -> Self {
                $id(name.into())
            }
        }

        impl Deref for $id {
            type Target = str;

            fn deref(&self) -> &str {
                &self.0
            }
        }

        impl Borrow<str> for $id {
            fn borrow(&self) -> &str {
                &self.0
            }
        }

        impl std::fmt::Display for $id {
            fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                self.0.fmt(out)
            }
        }

        impl Identified for super::$owner {
            type Id = $id;

            fn id(&self) -> &$id {
                &self.name
            }
        }
    )+};
}

ids! {
    /// The name of a host.
    HostId for Host;
    /// The name of a network.
    NetworkId for Network;
    /// The name of a segment.
    SegmentId for Segment;
    /// The name of an image.
    ImageId for Image;
    /// The name of a node: its name, id or tag in the model.
    NodeId for Node;
}

/// Fewer items than this are done sooner than another thread can wake.
const WORTH_A_THREAD: usize = 256;

/// Things in the model's order, found by name. It is written as a list.
#[derive(Clone, Debug)]
pub struct Table<T: Identified>(IndexMap<T::Id, T, FxBuildHasher>);

impl<T: Identified> Table<T> {
    /// Adds the item and returns its position, or nothing if its name is taken.
    pub fn insert(&mut self, item: T) -> Option<usize> {
        match self.0.entry(item.id().clone()) {
            indexmap::map::Entry::Occupied(_) => None,
            indexmap::map::Entry::Vacant(free) => Some(free.insert_entry(item).index()),
        }
    }

    pub fn reserve(&mut self, more: usize) {
        self.0.reserve_exact(more);
    }

    pub fn get(&self, name: &str) -> Option<&T> {
        self.0.get(name)
    }

    pub fn get_mut(&mut self, name: &str) -> Option<&mut T> {
        self.0.get_mut(name)
    }

    pub fn position(&self, name: &str) -> Option<usize> {
        self.0.get_index_of(name)
    }

    pub fn iter(&self) -> indexmap::map::Values<'_, T::Id, T> {
        self.0.values()
    }

    pub fn par_iter(&self) -> impl IndexedParallelIterator<Item = &T>
    where
        T: Sync,
        T::Id: Sync,
    {
        self.0.par_values().with_min_len(WORTH_A_THREAD)
    }

    pub fn par_iter_mut(&mut self) -> impl IndexedParallelIterator<Item = &mut T>
    where
        T: Send,
        T::Id: Send,
    {
        self.0.par_values_mut().with_min_len(WORTH_A_THREAD)
    }

    pub fn iter_mut(&mut self) -> indexmap::map::ValuesMut<'_, T::Id, T> {
        self.0.values_mut()
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(Borrow::borrow)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// Every id in a [`super::Planned`] site resolves, so indexing one cannot fail.
impl<T: Identified> Index<&T::Id> for Table<T> {
    type Output = T;

    fn index(&self, id: &T::Id) -> &T {
        &self.0[id]
    }
}

impl<'a, T: Identified> IntoIterator for &'a Table<T> {
    type Item = &'a T;
    type IntoIter = indexmap::map::Values<'a, T::Id, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<T: Identified> Default for Table<T> {
    fn default() -> Self {
        Table(IndexMap::default())
    }
}

impl<T: Identified + PartialEq> PartialEq for Table<T> {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter())
    }
}

impl<T: Identified + Serialize> Serialize for Table<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self)
    }
}

impl<'de, T: Identified + Deserialize<'de>> Deserialize<'de> for Table<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut table = Table::default();
        for item in Vec::<T>::deserialize(deserializer)? {
            let id = item.id().clone();
            let repeated = || D::Error::custom(format!("the name `{}` is repeated", id.borrow()));
            table.insert(item).ok_or_else(repeated)?;
        }
        Ok(table)
    }
}

impl<T: Identified + JsonSchema> JsonSchema for Table<T> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        Vec::<T>::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        Vec::<T>::json_schema(generator)
    }
}
