//! An outline together with the shape that the format expects at each slot.

use std::cell::RefCell;
use std::ops::Deref;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Outline, SlotId};
use crate::decode::{Field, Record, Shape};
use crate::session::NameKind;

const MERGE_KEY: &str = "<<";
/// Each anchor that is used only inside another anchor adds steps.
const MOST_STEPS: usize = 500;

pub struct View<'a> {
    outline: Outline<'a>,
    root: Shape,
    aliases: FxHashMap<&'a str, Vec<SlotId>>,
    known: RefCell<Vec<Option<Rc<[Shape]>>>>,
}

impl<'a> Deref for View<'a> {
    type Target = Outline<'a>;

    fn deref(&self) -> &Outline<'a> {
        &self.outline
    }
}

impl<'a> View<'a> {
    pub fn new(outline: Outline<'a>, root: Shape) -> Self {
        let mut aliases: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (id, slot) in outline.slots.iter().enumerate() {
            if let Some(name) = outline.part(&slot.alias) {
                aliases.entry(name).or_default().push(id);
            }
        }
        View { known: RefCell::new(vec![None; outline.slots.len()]), outline, root, aliases }
    }

    /// Another text in the same format.
    pub fn with_text<'b>(self, text: &'b str) -> View<'b> {
        View::new(Outline::new(text), self.root)
    }

    /// What the slot's value may be. There is nothing where the format does not say.
    pub fn shapes(&self, slot: SlotId) -> Rc<[Shape]> {
        self.shapes_within(slot, MOST_STEPS)
    }

    /// The field that the slot's key stands for.
    pub fn field(&self, slot: SlotId) -> Option<(Arc<Record>, Field)> {
        let key = self.key(slot)?;
        self.shapes(self.slots[slot].parent?).iter().find_map(|shape| match shape {
            Shape::Record(record) => Some((record.clone(), record.field(key)?.clone())),
            _ => None,
        })
    }

    /// What the keys of the slot's value may be, if they are of the user's choice.
    pub fn key_shapes(&self, slot: SlotId) -> Vec<Shape> {
        let keys = |shape: &Shape| match shape {
            Shape::Map { key, .. } => key.alternatives(),
            _ => Vec::new(),
        };
        self.shapes(slot).iter().flat_map(keys).collect()
    }

    /// The name that the slot's key or its scalar defines.
    pub fn definition(&self, slot: SlotId) -> Option<(&'static NameKind, &'a str)> {
        let defined = |shapes: &[Shape]| {
            shapes.iter().find_map(|shape| match shape {
                Shape::Name { kind, defines: true } => Some(*kind),
                _ => None,
            })
        };
        let by_key = || {
            let key = self.key(slot).filter(|key| *key != MERGE_KEY)?;
            Some((defined(&self.key_shapes(self.slots[slot].parent?))?, key))
        };
        let scalar = self.scalar(slot).filter(|_| self.tag(slot).is_none());
        by_key().or_else(|| Some((defined(&self.shapes(slot))?, scalar?)))
    }

    fn shapes_within(&self, slot: SlotId, steps: usize) -> Rc<[Shape]> {
        if let Some(known) = &self.known.borrow()[slot] {
            return known.clone();
        }
        let Some(steps) = steps.checked_sub(1) else { return Rc::default() };
        // An alias inside its own anchor leads back here.
        self.known.borrow_mut()[slot] = Some(Rc::default());
        let mut shapes = self.by_position(slot, steps);
        if shapes.is_empty() {
            // Templates keep their anchors in sections that have no format, so the uses decide.
            let anchor = self.part(&self.slots[slot].anchor);
            let uses = anchor.and_then(|name| self.aliases.get(name)).into_iter().flatten();
            let mut used_as = uses.map(|&alias| self.shapes_within(alias, steps));
            shapes = used_as.find(|shapes| !shapes.is_empty()).unwrap_or_default();
        }
        self.known.borrow_mut()[slot] = Some(shapes.clone());
        shapes
    }

    fn by_position(&self, slot: SlotId, steps: usize) -> Rc<[Shape]> {
        let telling = |shape: Shape| {
            shape.alternatives().into_iter().filter(|shape| !matches!(shape, Shape::Any))
        };
        let Some(parent) = self.slots[slot].parent else {
            return telling(self.root.clone()).collect();
        };
        let (outer, key) = (self.shapes_within(parent, steps), self.key(slot));
        if key.or(self.key(parent)) == Some(MERGE_KEY) {
            return outer;
        }
        let inner = |shape: &Shape| match (shape, key) {
            (Shape::Record(record), Some(key)) => record.field(key).map(|field| (field.shape)()),
            (Shape::Map { value: inner, .. }, Some(_)) | (Shape::List(inner), None) => {
                Some((**inner).clone())
            }
            _ => None,
        };
        outer.iter().filter_map(inner).flat_map(telling).collect()
    }
}
