//! Optional values, lists and mappings with free keys. A bad item is reported and left out.

use std::ops::Deref;

use super::{Decode, Shape, Value};
use crate::diagnostic::Reported;
use crate::load::Node;
use crate::session::Session;

impl<T: Decode> Decode for Option<T> {
    const IS_VERBATIM: bool = T::IS_VERBATIM;

    fn decode(value: Value<'_>, session: &mut Session<'_>) -> Result<Self, Reported> {
        T::decode(value, session).map(Some)
    }

    fn absent() -> Option<Self> {
        Some(None)
    }

    fn shape() -> Shape {
        Shape::Optional(Box::new(T::shape()))
    }
}

fn kept<T>(item: Result<T, Reported>, session: &mut Session<'_>) -> Option<T> {
    item.inspect_err(|_| session.diagnostics.mark_model_partial()).ok()
}

impl<T: Decode> Decode for Vec<T> {
    fn decode(value: Value<'_>, session: &mut Session<'_>) -> Result<Self, Reported> {
        if !value.is_list() {
            super::lose(&Self::shape(), session);
            return Err(value.mismatch("a list", session));
        }
        let mut items = Vec::with_capacity(value.node.items().len());
        items.extend(value.items().filter_map(|item| kept(item.read(session), session)));
        Ok(items)
    }

    fn absent() -> Option<Self> {
        Some(Vec::new())
    }

    fn shape() -> Shape {
        Shape::List(Box::new(T::shape()))
    }
}

/// A list whose key must be there, although it may be empty.
#[derive(Clone, Debug)]
pub struct List<T>(pub Vec<T>);

impl<T: Decode> Decode for List<T> {
    fn decode(value: Value<'_>, session: &mut Session<'_>) -> Result<Self, Reported> {
        Vec::decode(value, session).map(List)
    }

    fn shape() -> Shape {
        Vec::<T>::shape()
    }
}

/// A list that may be written as its only item.
#[derive(Clone, Debug)]
pub struct OneOrMany<T>(pub Vec<T>);

impl<T: Decode> Decode for OneOrMany<T> {
    fn decode(value: Value<'_>, session: &mut Session<'_>) -> Result<Self, Reported> {
        let items = if value.is_list() {
            Vec::decode(value, session)?
        } else {
            vec![T::decode(value, session)?]
        };
        Ok(OneOrMany(items))
    }

    fn shape() -> Shape {
        Shape::Either(vec![T::shape(), Vec::<T>::shape()])
    }
}

/// A mapping with keys of the user's choice, in the order written.
#[derive(Clone, Debug)]
pub struct Map<K, V>(pub Vec<(K, V)>);

impl<K: Decode, V: Decode> Decode for Map<K, V> {
    fn decode(value: Value<'_>, session: &mut Session<'_>) -> Result<Self, Reported> {
        if !value.is_map() {
            super::lose(&Self::shape(), session);
            return Err(value.mismatch("a mapping", session));
        }
        let entries = value.entries().filter_map(|(key, content)| {
            let (key, content) = (K::decode(key, session), content.read(session));
            kept(key.and_then(|key| Ok((key, content?))), session)
        });
        Ok(Map(entries.collect()))
    }

    fn absent() -> Option<Self> {
        Some(Map(Vec::new()))
    }

    fn shape() -> Shape {
        Shape::Map { key: Box::new(K::shape()), value: Box::new(V::shape()) }
    }
}

impl<K: AsRef<str>, V> Map<K, V> {
    pub fn find(&self, name: &str) -> Option<&V> {
        self.0.iter().find(|(key, _)| key.as_ref() == name).map(|(_, value)| value)
    }
}

macro_rules! reads_as_slice {
    ($($name:ident<$($parameter:ident),+> of $item:ty;)+) => {$(
        impl<$($parameter),+> Deref for $name<$($parameter),+> {
            type Target = [$item];

            fn deref(&self) -> &[$item] {
                &self.0
            }
        }

        impl<$($parameter),+> Default for $name<$($parameter),+> {
            fn default() -> Self {
                $name(Vec::new())
            }
        }
    )+};
}

reads_as_slice! {
    List<T> of T;
    OneOrMany<T> of T;
    Map<K, V> of (K, V);
}

/// Anything at all: data that belongs to another tool.
#[derive(Clone, Copy, Debug)]
pub struct Ignored;

impl Decode for Ignored {
    fn decode(_: Value<'_>, _: &mut Session<'_>) -> Result<Self, Reported> {
        Ok(Ignored)
    }

    fn absent() -> Option<Self> {
        Some(Ignored)
    }

    fn shape() -> Shape {
        Shape::Any
    }
}

/// A subtree whose meaning is not known yet.
impl Decode for Node {
    fn decode(value: Value<'_>, _: &mut Session<'_>) -> Result<Self, Reported> {
        Ok(Node { span: value.span, kind: value.node.kind.clone() })
    }

    fn shape() -> Shape {
        Shape::Any
    }
}
