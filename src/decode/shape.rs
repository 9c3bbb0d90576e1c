//! A description of what a type accepts, for schemas and the editor.

use std::sync::Arc;

use crate::session::NameKind;
use crate::source::Text;

#[derive(Clone)]
pub enum Shape {
    Any,
    Scalar {
        json: JsonType,
        what: &'static str,
    },
    Choice(Arc<[Text]>),
    Name {
        kind: &'static NameKind,
        defines: bool,
    },
    List(Box<Shape>),
    Map {
        key: Box<Shape>,
        value: Box<Shape>,
    },
    Record(Arc<Record>),
    Either(Vec<Shape>),
    /// The shape, or null.
    Optional(Box<Shape>),
}

impl Shape {
    /// The shapes that a value can have, with no `Either` or `Optional` among them.
    pub fn alternatives(&self) -> Vec<Shape> {
        match self {
            Shape::Either(shapes) => shapes.iter().flat_map(Shape::alternatives).collect(),
            Shape::Optional(shape) => shape.alternatives(),
            plain => vec![plain.clone()],
        }
    }

    /// Whether a value of this shape can hold the definition of a name.
    pub fn can_define_names(&self) -> bool {
        match self {
            Shape::Any | Shape::Scalar { .. } | Shape::Choice(_) => false,
            Shape::Name { defines, .. } => *defines,
            Shape::List(inner) | Shape::Optional(inner) => inner.can_define_names(),
            Shape::Map { key, value } => key.can_define_names() || value.can_define_names(),
            Shape::Record(record) => record.fields.iter().any(|it| (it.shape)().can_define_names()),
            Shape::Either(shapes) => shapes.iter().any(Shape::can_define_names),
        }
    }

    /// Whether null stands for an empty or default value of this shape.
    pub fn takes_null(&self) -> bool {
        match self {
            Shape::Any | Shape::Optional(_) | Shape::List(_) | Shape::Map { .. } => true,
            Shape::Scalar { .. } | Shape::Choice(_) | Shape::Name { .. } => false,
            Shape::Record(record) => record.fields.iter().all(|field| !(field.is_required)()),
            Shape::Either(shapes) => shapes.iter().any(Shape::takes_null),
        }
    }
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

#[derive(Clone)]
pub struct Record {
    pub name: &'static str,
    pub doc: &'static str,
    pub unknown: Unknown,
    pub fields: Vec<Field>,
}

#[derive(Clone)]
pub struct Field {
    pub key: String,
    /// Deprecated spellings of the key.
    pub old_keys: &'static [&'static str],
    pub doc: Text,
    pub is_required: fn() -> bool,
    /// Worked out on demand, since a record may hold itself.
    pub shape: Arc<dyn Fn() -> Shape + Send + Sync>,
}

impl Record {
    pub fn description(&self) -> String {
        paragraph(self.doc)
    }

    /// The field that a key stands for, in any of its spellings.
    pub fn field(&self, key: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.spellings().any(|spelling| spelling == key))
    }

    /// The field in whose value `key` would be known, which is where a slip in indentation left it.
    pub fn field_holding(&self, key: &str) -> Option<&Field> {
        fn holds(shape: &Shape, key: &str) -> bool {
            shape.alternatives().iter().any(|shape| match shape {
                Shape::Record(record) => record.field(key).is_some(),
                Shape::List(item) => holds(item, key),
                _ => false,
            })
        }
        self.fields.iter().find(|field| holds(&(field.shape)(), key))
    }
}

impl Field {
    /// An optional key that no `record!` declares.
    pub fn new(key: &str, doc: &str, shape: Shape) -> Field {
        let shape = Arc::new(move || shape.clone());
        Field { key: key.into(), old_keys: &[], doc: doc.into(), is_required: || false, shape }
    }

    pub fn spellings(&self) -> impl Iterator<Item = &str> {
        std::iter::once(self.key.as_str()).chain(self.old_keys.iter().copied())
    }

    /// The field's own text, or else what its type has to say. It may be empty.
    pub fn description(&self) -> String {
        let own = Some(paragraph(&self.doc)).filter(|text| !text.is_empty());
        own.or_else(|| implied_description(&(self.shape)())).unwrap_or_default()
    }
}

fn implied_description(shape: &Shape) -> Option<String> {
    shape.alternatives().iter().find_map(|shape| match shape {
        Shape::Record(record) => Some(record.description()).filter(|text| !text.is_empty()),
        Shape::Name { kind, defines: true } => Some(format!("The name of this {}.", kind.noun)),
        Shape::Name { kind, defines: false } => Some(format!("Which {} to use.", kind.noun)),
        Shape::List(item) => implied_description(item),
        _ => None,
    })
}

/// A doc comment's lines as running text.
fn paragraph(doc: &str) -> String {
    doc.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// What an unknown key in a record draws.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unknown {
    Error,
    Warn,
    /// Other tools keep their own keys here, so only a misspelt or misplaced key is a warning.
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
