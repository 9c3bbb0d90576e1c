//! How the keys of defaults, profiles and nodes are laid over each other.

use crate::decode::{Decode, Map, Shape, Value};
use crate::diagnostic::Reported;
use crate::session::Session;

/// How a later layer changes a key of an earlier one.
pub trait Layer: Clone {
    fn lay_over(&self, below: &mut Self);
}

impl<T: Clone> Layer for Option<T> {
    fn lay_over(&self, below: &mut Self) {
        if self.is_some() {
            below.clone_from(self);
        }
    }
}

impl<T: Clone> Layer for Vec<T> {
    fn lay_over(&self, below: &mut Self) {
        below.extend_from_slice(self);
    }
}

impl<K: Clone + AsRef<str>, V: Clone> Layer for Map<K, V> {
    fn lay_over(&self, below: &mut Self) {
        for entry in self.iter() {
            match below.0.iter_mut().find(|(key, _)| key.as_ref() == entry.0.as_ref()) {
                Some(old) => old.clone_from(entry),
                None => below.0.push(entry.clone()),
            }
        }
    }
}

/// One value in each layer, all of which count.
#[derive(Clone, Debug)]
pub struct Appended<T>(pub Vec<T>);

impl<T: Decode> Decode for Appended<T> {
    fn decode(value: Value<'_>, session: &mut Session<'_>) -> Result<Self, Reported> {
        T::decode(value, session).map(|one| Appended(vec![one]))
    }

    fn absent() -> Option<Self> {
        Some(Appended(Vec::new()))
    }

    fn shape() -> Shape {
        T::shape()
    }
}

impl<T: Clone> Layer for Appended<T> {
    fn lay_over(&self, below: &mut Self) {
        self.0.lay_over(&mut below.0);
    }
}

/// Declares a record together with the way in which one is laid over another.
macro_rules! layered {
    ($(#[doc = $doc:literal])* pub struct $name:ident {
        $($(#[doc = $field_doc:literal])* $field:ident $(as $key:literal)?: $type:ty,)+
    }) => {
        $crate::decode::record! {
            $(#[doc = $doc])*
            pub struct $name(Snake, Error) {
                $($(#[doc = $field_doc])* $field $(as $key)?: $type,)+
            }
        }

        impl $crate::project::layers::Layer for $name {
            fn lay_over(&self, below: &mut Self) {
                $(self.$field.lay_over(&mut below.$field);)+
            }
        }
    };
}
pub(super) use layered;
