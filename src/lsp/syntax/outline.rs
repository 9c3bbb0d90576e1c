//! The keys and items of a YAML text, as written: no alias, merge key or tag is resolved.

use std::ops::Range;

pub type SlotId = usize;

/// The slot of the document itself.
pub const ROOT: SlotId = 0;

/// A place for a value: the document, an entry of a mapping, or an item of a list.
#[derive(Clone, Debug, Default)]
pub struct Slot {
    pub parent: Option<SlotId>,
    pub children: Vec<SlotId>,
    /// From the key or the dash to the end of the value.
    pub extent: Range<usize>,
    /// Keys and scalars are without their quotes.
    pub key: Option<Range<usize>>,
    pub scalar: Option<Range<usize>>,
    /// Anchors and aliases are without their `&` or `*`.
    pub anchor: Option<Range<usize>>,
    pub alias: Option<Range<usize>>,
    pub tag: Option<Range<usize>>,
}

pub struct Outline<'a> {
    pub text: &'a str,
    /// In the order of the text.
    pub slots: Vec<Slot>,
}

impl<'a> Outline<'a> {
    pub fn new(text: &'a str) -> Self {
        Outline { text, slots: super::scanner::scan(text) }
    }

    pub fn part(&self, range: &Option<Range<usize>>) -> Option<&'a str> {
        self.text.get(range.clone()?)
    }

    pub fn key(&self, slot: SlotId) -> Option<&'a str> {
        self.part(&self.slots[slot].key)
    }

    pub fn scalar(&self, slot: SlotId) -> Option<&'a str> {
        self.part(&self.slots[slot].scalar)
    }

    pub fn tag(&self, slot: SlotId) -> Option<&'a str> {
        self.part(&self.slots[slot].tag)
    }

    pub fn ids(&self) -> Range<SlotId> {
        0..self.slots.len()
    }

    pub fn children(&self, slot: SlotId) -> impl Iterator<Item = SlotId> {
        self.slots[slot].children.iter().copied()
    }

    pub fn child(&self, slot: SlotId, key: &str) -> Option<SlotId> {
        self.children(slot).find(|&child| self.key(child) == Some(key))
    }

    /// Whether the keys lead somewhere from the top of the document.
    pub fn has(&self, keys: &[&str]) -> bool {
        keys.iter().try_fold(ROOT, |slot, key| self.child(slot, key)).is_some()
    }

    /// The mapping that a name stands for: the name is its key, or one of its values.
    pub fn entry_named_at(&self, name: Range<usize>) -> SlotId {
        let slot = self.slot_at(name.start);
        let is_key = self.slots[slot].key.as_ref().is_some_and(|key| name.contains(&key.start));
        if is_key { slot } else { self.slots[slot].parent.unwrap_or(ROOT) }
    }

    /// The innermost slot that holds the offset, or ends at it.
    pub fn slot_at(&self, offset: usize) -> SlotId {
        let started = self.slots.partition_point(|slot| slot.extent.start <= offset);
        let mut outwards =
            std::iter::successors(started.checked_sub(1), |&slot| self.slots[slot].parent);
        outwards.find(|&slot| offset <= self.slots[slot].extent.end).unwrap_or(ROOT)
    }
}
