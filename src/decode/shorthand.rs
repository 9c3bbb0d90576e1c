//! Records that may be written as one of their values.

use std::ops::Deref;

use super::{Decode, Shape, Value};
use crate::diagnostic::Reported;
use crate::load::{Entry, Node};
use crate::session::Session;

/// Declares which key of a record a bare value stands for.
pub trait Shorthand: Decode {
    const KEY: &'static str;
}

macro_rules! shorthands {
    ($($type:ty = $key:literal),+) => {$(
        impl $crate::decode::Shorthand for $type {
            const KEY: &'static str = $key;
        }
    )+};
}
pub(crate) use shorthands;

/// A record, or the value of its main key alone.
#[derive(Clone, Debug)]
pub struct Short<T>(pub T);

impl<T: Shorthand> Decode for Short<T> {
    fn decode(value: Value<'_>, session: &mut Session<'_>) -> Result<Self, Reported> {
        if value.is_map() {
            return T::decode(value, session).map(Short);
        }
        T::decode(Value { node: &under(T::KEY, value), ..value }, session).map(Short)
    }

    fn absent() -> Option<Self> {
        T::absent().map(Short)
    }

    fn shape() -> Shape {
        let Shape::Record(record) = T::shape() else { return T::shape() };
        let main =
            record.fields.iter().filter(|field| field.key == T::KEY).map(|field| (field.shape)());
        Shape::Either(main.chain([T::shape()]).collect())
    }
}

impl<T> Deref for Short<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

/// A mapping that holds only `value`, under `key`.
pub fn under(key: &str, value: Value<'_>) -> Node {
    let entry = Entry { key: Node::string(value.span, key), value: value.node.clone() };
    Node::map(value.span, [entry])
}
