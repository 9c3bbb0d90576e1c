//! Names as values. Reading a [`Def`] or a [`Ref`] records it in the session's symbols.

use std::marker::PhantomData;

use super::{Decode, Shape, Value};
use crate::diagnostic::{INVALID_VALUE, Reported};
use crate::session::{NameKind, Session, Symbol};
use crate::source::{Span, Text};

pub trait Named {
    const KIND: &'static NameKind;
}

/// Declares marker types for [`Def`] and [`Ref`]. Two markers with one noun share their names.
macro_rules! name_kinds {
    ($($name:ident = $noun:literal),+ $(,)?) => {$(
        #[derive(Clone, Debug)]
        pub enum $name {}

        impl $crate::decode::Named for $name {
            const KIND: &'static $crate::session::NameKind = &$crate::session::NameKind { noun: $noun };
        }
    )+};
}
pub(crate) use name_kinds;

/// A name, where it is defined (`DEFINES`) or where it is used.
#[derive(Clone, Debug)]
pub struct Name<K, const DEFINES: bool> {
    pub name: Text,
    pub span: Span,
    kind: PhantomData<K>,
}

pub type Def<K> = Name<K, true>;
pub type Ref<K> = Name<K, false>;

impl<K: Named, const DEFINES: bool> Decode for Name<K, DEFINES> {
    fn decode(value: Value<'_>, session: &mut Session<'_>) -> Result<Self, Reported> {
        let name = Text::decode(value, session).and_then(|name| match name.trim().is_empty() {
            true => Err(session.report(
                INVALID_VALUE
                    .at(value.span, format!("the name of a {} is empty", K::KIND.noun))
                    .help("give it a name"),
            )),
            false => Ok(name),
        });
        let name = name.inspect_err(|_| {
            if DEFINES {
                session.symbols.mark_partial()
            }
        })?;
        let symbol =
            Symbol { kind: K::KIND, name: name.clone(), span: value.span, defines: DEFINES };
        session.symbols.all.push(symbol);
        Ok(Name { name, span: value.span, kind: PhantomData })
    }

    fn shape() -> Shape {
        Shape::Name { kind: K::KIND, defines: DEFINES }
    }
}

impl<K, const DEFINES: bool> Name<K, DEFINES> {
    /// A name that no file spells out, and that is therefore no symbol.
    pub fn implied(name: &str, span: Span) -> Self {
        Name { name: name.into(), span, kind: PhantomData }
    }
}

impl<K, const DEFINES: bool> std::ops::Deref for Name<K, DEFINES> {
    type Target = str;

    fn deref(&self) -> &str {
        &self.name
    }
}

impl<K, const DEFINES: bool> AsRef<str> for Name<K, DEFINES> {
    fn as_ref(&self) -> &str {
        &self.name
    }
}

impl<K, const DEFINES: bool> std::fmt::Display for Name<K, DEFINES> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.name.fmt(out)
    }
}
