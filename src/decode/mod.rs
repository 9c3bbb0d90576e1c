//! Reads typed values from the YAML tree.
//!
//! A format is declared once, with [`record!`] and [`choice!`]. The reader, the key checks, the
//! JSON Schema and the editor's help all come from that declaration.

mod containers;
mod data;
mod names;
mod path;
mod record;
mod scalars;
mod shape;
mod shorthand;

use std::ops::Deref;

pub use containers::{Ignored, List, Map, OneOrMany};
pub use data::Data;
pub(crate) use names::name_kinds;
pub use names::{Def, Named, Ref};
pub use path::FilePath;
pub use record::Fields;
pub(crate) use record::record;
pub use scalars::{Lines, Password, Ranged, Scalar, Verbatim};
pub(crate) use scalars::{choice, scalars};
pub use shape::{Case, Field, JsonType, Record, Shape, Unknown};
pub(crate) use shorthand::shorthands;
pub use shorthand::{Short, Shorthand, under};

use crate::diagnostic::{Reported, WRONG_TYPE, words};
use crate::load::{Kind, Node};
use crate::session::Session;
use crate::source::Span;

pub trait Decode: Sized {
    /// A variable's text is taken as it is, so what YAML would make of it does not count.
    const IS_VERBATIM: bool = false;

    fn decode(value: Value<'_>, session: &mut Session<'_>) -> Result<Self, Reported>;

    /// What a missing or null value means. `None` makes the value required.
    fn absent() -> Option<Self> {
        None
    }

    fn shape() -> Shape;
}

/// A value of this shape could not be read. Unknown names stay unreported only if it might have
/// defined them.
fn lose(shape: &Shape, session: &mut Session<'_>) {
    if shape.can_define_names() {
        session.lose_track()
    } else {
        session.diagnostics.mark_model_partial()
    }
}

/// Decodes a whole document. An empty one counts as absent.
pub fn document<T: Decode>(node: &Node, session: &mut Session<'_>) -> Result<T, Reported> {
    Value::root(node).read(session)
}

/// A node, seen through the aliases that led to it.
#[derive(Clone, Copy)]
pub struct Value<'a> {
    pub node: &'a Node,
    pub span: Span,
    /// The nearest key above, for messages.
    pub key: &'a str,
}

impl<'a> Value<'a> {
    pub fn root(node: &'a Node) -> Self {
        Value { node, span: node.span, key: "" }
    }

    pub fn child(self, node: &'a Node, key: &'a str) -> Value<'a> {
        Value { node, span: Span { via: self.span.via.or(node.span.via), ..node.span }, key }
    }

    pub fn get(self, key: &'a str) -> Option<Value<'a>> {
        self.node.get(key).map(|node| self.child(node, key))
    }

    pub fn items(self) -> impl Iterator<Item = Value<'a>> {
        self.node.items().iter().map(move |item| self.child(item, self.key))
    }

    /// Each key with its value.
    pub fn entries(self) -> impl Iterator<Item = (Value<'a>, Value<'a>)> {
        let entries = self.node.entries().iter();
        entries.map(move |it| (self.child(&it.key, self.key), self.child(&it.value, it.name())))
    }

    pub fn is_map(self) -> bool {
        matches!(self.node.kind, Kind::Map(_))
    }

    pub fn is_list(self) -> bool {
        matches!(self.node.kind, Kind::List(_))
    }

    /// Decodes the value, taking null for absent where the type allows it.
    pub fn read<T: Decode>(self, session: &mut Session<'_>) -> Result<T, Reported> {
        match self.is_absent::<T>(session).then(T::absent).flatten() {
            Some(absent) => Ok(absent),
            None => T::decode(self, session),
        }
    }

    fn is_absent<T: Decode>(self, session: &Session<'_>) -> bool {
        let is_set = || {
            session
                .sources
                .variable_at(self.span)
                .is_some_and(|it| it.value.as_ref().is_some_and(|it| !it.is_empty()))
        };
        self.node.is_null() && !(T::IS_VERBATIM && is_set())
    }

    /// "`key`", or "this" where there is none.
    fn subject(self) -> String {
        if self.key.is_empty() {
            "this".to_owned()
        } else {
            format!("`{}`", words::excerpt(self.key))
        }
    }

    /// Reports that the value is not `expected`, unless it is invalid for a reported reason.
    pub fn mismatch(self, expected: &str, session: &mut Session<'_>) -> Reported {
        let (found, help) = match &self.node.kind {
            Kind::Invalid => return Reported,
            Kind::List(_) => ("a list", "check for a stray `-` or brackets"),
            Kind::Map(_) => {
                ("a mapping", "check the indentation, and for a missing `-` or a stray `:`")
            }
            _ if self.node.is_null() => ("nothing", "fill in the value, or remove the line"),
            _ => ("a single value", "check for a missing `-`, or a missing space after a colon"),
        };
        let message = format!("{} needs {expected} here, but has {found}", self.subject());
        session.report(WRONG_TYPE.at(self.span, message).help(help))
    }
}

/// A value and the text that it came from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct At<T> {
    pub value: T,
    pub span: Span,
}

impl<T> At<T> {
    pub fn new(value: T, span: Span) -> Self {
        At { value, span }
    }

    pub fn map<U>(self, change: impl FnOnce(T) -> U) -> At<U> {
        At { value: change(self.value), span: self.span }
    }
}

/// Where an optional value is written, which is nowhere if it is left out.
pub fn span_of<T>(value: &Option<At<T>>) -> Span {
    value.as_ref().map_or(Span::NONE, |given| given.span)
}

impl<T> Deref for At<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T: std::fmt::Display> std::fmt::Display for At<T> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.value.fmt(out)
    }
}

impl<T: Decode> Decode for At<T> {
    const IS_VERBATIM: bool = T::IS_VERBATIM;

    fn decode(value: Value<'_>, session: &mut Session<'_>) -> Result<Self, Reported> {
        Ok(At::new(value.read(session)?, value.span))
    }

    fn shape() -> Shape {
        T::shape()
    }
}

impl<T: AsRef<str>> AsRef<str> for At<T> {
    fn as_ref(&self) -> &str {
        self.value.as_ref()
    }
}
