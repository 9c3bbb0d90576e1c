//! The YAML tree. Cloning a node is cheap, which is how aliases share their subtree.

use std::sync::Arc;

use crate::source::{Span, Text};

#[derive(Clone, Debug)]
pub struct Node {
    /// The node's own text, without its anchor. What `!os_env` gave has the span of that tag.
    pub span: Span,
    pub kind: Kind,
}

#[derive(Clone, Debug)]
pub enum Kind {
    /// The text is kept as written. The field that reads it decides its type.
    Scalar(Text, Style),
    List(Arc<[Node]>),
    Map(Arc<[Entry]>),
    /// A value that could not be had. The reason has been reported.
    Invalid,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Plain,
    Quoted,
    Block,
}

#[derive(Clone, Debug)]
pub struct Entry {
    /// Always a scalar.
    pub key: Node,
    pub value: Node,
}

impl Entry {
    pub fn name(&self) -> &str {
        self.key.text().unwrap_or_default()
    }
}

impl Node {
    pub fn invalid(span: Span) -> Node {
        Node { span, kind: Kind::Invalid }
    }

    pub fn null(span: Span) -> Node {
        Node { span, kind: Kind::Scalar(Text::default(), Style::Plain) }
    }

    pub fn string(span: Span, text: &str) -> Node {
        Node { span, kind: Kind::Scalar(text.into(), Style::Quoted) }
    }

    pub fn map(span: Span, entries: impl Into<Arc<[Entry]>>) -> Node {
        Node { span, kind: Kind::Map(entries.into()) }
    }

    pub fn is_null(&self) -> bool {
        matches!(&self.kind, Kind::Scalar(text, Style::Plain) if super::scalar::is_null(text))
    }

    pub fn is_invalid(&self) -> bool {
        matches!(self.kind, Kind::Invalid)
    }

    pub fn text(&self) -> Option<&str> {
        match &self.kind {
            Kind::Scalar(text, _) => Some(text),
            _ => None,
        }
    }

    /// A list's items. Any other node has none.
    pub fn items(&self) -> &[Node] {
        match &self.kind {
            Kind::List(items) => items,
            _ => &[],
        }
    }

    /// A mapping's entries. Any other node has none.
    pub fn entries(&self) -> &[Entry] {
        match &self.kind {
            Kind::Map(entries) => entries,
            _ => &[],
        }
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        self.entries().iter().find(|entry| entry.name() == key).map(|entry| &entry.value)
    }

    /// `over` laid on this node: mappings are merged key by key, and anything else is replaced.
    pub fn overlaid(&self, over: &Node) -> Node {
        let (Kind::Map(below), Kind::Map(above)) = (&self.kind, &over.kind) else {
            return if over.is_null() && self.text().is_none() {
                self.clone()
            } else {
                over.clone()
            };
        };
        let mut entries: indexmap::IndexMap<&str, Entry> =
            below.iter().map(|entry| (entry.name(), entry.clone())).collect();
        for entry in above.iter() {
            entries
                .entry(entry.name())
                .and_modify(|kept| kept.value = kept.value.overlaid(&entry.value))
                .or_insert_with(|| entry.clone());
        }
        Node::map(self.span.or(over.span), entries.into_values().collect::<Vec<_>>())
    }
}
