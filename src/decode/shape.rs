//! A description of what a type accepts, for schemas and the editor.

use super::NameKind;

#[derive(Clone, Debug)]
pub enum Shape {
    Any,
    Scalar {
        json: JsonType,
        what: &'static str,
    },
    Choice(&'static [&'static str]),
    Name {
        kind: &'static NameKind,
        defines: bool,
    },
    List(Box<Shape>),
    Map {
        key: Box<Shape>,
        value: Box<Shape>,
    },
    Record(&'static Record),
    Either(Vec<Shape>),
    /// The shape, or null.
    Optional(Box<Shape>),
}

/// What a YAML 1.1 loader usually makes of the scalar. rackc also takes each of them quoted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JsonType {
    /// Any scalar, read as text.
    Text,
    Boolean,
    Integer,
    Number,
}

#[derive(Debug)]
pub struct Record {
    pub name: &'static str,
    pub doc: &'static str,
    pub unknown: Unknown,
    pub fields: Vec<Field>,
}

#[derive(Debug)]
pub struct Field {
    pub key: String,
    /// Deprecated spellings of the key.
    pub old_keys: &'static [&'static str],
    pub doc: &'static str,
    pub is_required: fn() -> bool,
    pub shape: fn() -> Shape,
}

/// What an unknown key in a record draws.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unknown {
    Error,
    Warn,
    /// Other tools keep their own keys here, so only a near miss of a known key is a warning.
    Open,
    Ignore,
}

/// How a field's name is spelt as a key.
#[derive(Clone, Copy, Debug)]
pub enum Case {
    Snake,
    Kebab,
    Upper,
}

impl Case {
    /// A leading underscore marks a field that is checked but not used.
    pub fn key(self, field: &str) -> String {
        let field = field.trim_start_matches('_');
        match self {
            Case::Snake => field.to_owned(),
            Case::Kebab => field.replace('_', "-"),
            Case::Upper => field.to_uppercase(),
        }
    }
}
