//! Kinds of value that several of a plugin's files use.

use regex::Regex;
use serde_json::Value as Json;

use crate::decode::{At, Decode, Lines, Shape, Value, record, scalars};
use crate::diagnostic::{Diagnostic, Levels, Reported, Severity};
use crate::load::{Kind, Node, Style, scalar};
use crate::session::Session;
use crate::source::{Span, Text};

/// The name of a role or task.
#[derive(Clone, Debug)]
pub struct Id(pub Text);

/// The name of a plugin, VIP or namespace.
#[derive(Clone, Debug)]
pub struct LowerId(pub Text);

fn is_id(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '-')
}

scalars! {
    Id: Text, "a name", "use letters, digits, `_` and `-`",
        |text| is_id(text).then(|| Id(text.into()));
    LowerId: Text, "a name in lower case", "use lower-case letters, digits, `_` and `-`",
        |text| (is_id(text) && text == text.to_lowercase()).then(|| LowerId(text.into()));
}

/// A name, `*`, or `/regex/`.
#[derive(Clone, Debug)]
pub enum Pattern {
    Name(Text),
    All,
    Regex(Regex),
    /// A regex with look-around or back-references. It matches nothing.
    Unsupported,
}

scalars! {
    Pattern: Text, "a name, `*` or `/regex/`", "write it on one line",
        |text| Some(match text.strip_prefix('/').and_then(|it| it.strip_suffix('/')) {
            // Python's `re.match` is anchored at the start only.
            Some(source) => Regex::new(source)
                .and_then(|_| Regex::new(&format!("^(?:{source})")))
                .map_or(Pattern::Unsupported, Pattern::Regex),
            None if text == "*" => Pattern::All,
            None => Pattern::Name(Text::parse(text)?),
        });
}

impl Pattern {
    pub fn matches(&self, candidate: &str) -> bool {
        match self {
            Pattern::Name(name) => name == candidate,
            Pattern::All => true,
            Pattern::Regex(regex) => regex.is_match(candidate),
            Pattern::Unsupported => false,
        }
    }

    pub fn name(&self) -> Option<&Text> {
        match self {
            Pattern::Name(name) => Some(name),
            _ => None,
        }
    }
}

/// Runs `work` and hands back what it would have reported.
pub fn captured<T>(
    session: &mut Session<'_>,
    work: impl FnOnce(&mut Session<'_>) -> T,
) -> (T, Vec<Diagnostic>) {
    let diagnostics = std::mem::take(&mut session.diagnostics);
    let symbols = std::mem::take(&mut session.symbols);
    let result = work(session);
    session.symbols = symbols;
    let found = std::mem::replace(&mut session.diagnostics, diagnostics);
    (result, found.finish(&session.sources, &Levels::default(), Span::NONE))
}

/// A value that the plugin builder never looked at. A bad one draws a warning and is left out.
#[derive(Clone, Debug)]
pub struct Lenient<T>(pub Option<T>);

impl<T: Decode> Decode for Lenient<T> {
    fn decode(value: Value<'_>, session: &mut Session<'_>) -> Result<Self, Reported> {
        let (read, found) = captured(session, |session| T::decode(value, session));
        for diagnostic in found {
            let severity = match diagnostic.severity {
                Severity::Error => Severity::Warning,
                milder => milder,
            };
            session.report(diagnostic.severity(severity));
        }
        Ok(Lenient(read.ok()))
    }

    fn absent() -> Option<Self> {
        Some(Lenient(None))
    }

    fn shape() -> Shape {
        Option::<T>::shape()
    }
}

impl<T> Lenient<T> {
    pub fn get(&self) -> Option<&T> {
        self.0.as_ref()
    }
}

impl<T> Lenient<Vec<T>> {
    pub fn items(&self) -> &[T] {
        self.0.as_deref().unwrap_or_default()
    }
}

record! {
    /// A value that Fuel works out while it deploys. rackc keeps the text.
    pub struct Yaql(Snake, Ignore) {
        /// The expression, in YAQL.
        yaql_exp: At<Lines>,
    }
}

/// A value of a task, or YAQL in its place.
#[derive(Clone, Debug)]
pub enum OrYaql<T> {
    Known(T),
    Yaql(At<Lines>),
}

impl<T: Decode> Decode for OrYaql<T> {
    fn decode(value: Value<'_>, session: &mut Session<'_>) -> Result<Self, Reported> {
        match value.get("yaql_exp") {
            Some(_) => Yaql::decode(value, session).map(|it| OrYaql::Yaql(it.yaql_exp)),
            None => T::decode(value, session).map(OrYaql::Known),
        }
    }

    fn absent() -> Option<Self> {
        T::absent().map(OrYaql::Known)
    }

    fn shape() -> Shape {
        Shape::Either(vec![T::shape(), Yaql::shape()])
    }
}

impl<T> OrYaql<T> {
    pub fn known(&self) -> Option<&T> {
        match self {
            OrYaql::Known(value) => Some(value),
            OrYaql::Yaql(_) => None,
        }
    }

    pub fn yaql(&self) -> Option<&At<Lines>> {
        match self {
            OrYaql::Known(_) => None,
            OrYaql::Yaql(text) => Some(text),
        }
    }
}

impl<T> OrYaql<Vec<T>> {
    pub fn items(&self) -> &[T] {
        self.known().map_or(&[], Vec::as_slice)
    }
}

/// A value that is read, and also passed on whole.
#[derive(Clone, Debug)]
pub struct WithTree<T> {
    pub value: T,
    pub tree: Node,
}

impl<T: Decode> Decode for WithTree<T> {
    fn decode(value: Value<'_>, session: &mut Session<'_>) -> Result<Self, Reported> {
        Ok(WithTree { value: T::decode(value, session)?, tree: Node::decode(value, session)? })
    }

    fn shape() -> Shape {
        T::shape()
    }
}

/// The data as Fuel's YAML 1.1 loader typed it.
pub fn json(node: &Node) -> Json {
    match &node.kind {
        Kind::Invalid => Json::Null,
        _ if node.is_null() => Json::Null,
        Kind::Scalar(text, Style::Plain) => {
            let whole = || i64::try_from(scalar::integer(text)?).ok().map(Json::from);
            let typed = scalar::boolean(text).map(Json::from).or_else(whole);
            typed.or_else(|| scalar::float(text).map(Json::from)).unwrap_or(text.as_str().into())
        }
        Kind::Scalar(text, _) => text.as_str().into(),
        Kind::List(items) => items.iter().map(json).collect(),
        Kind::Map(entries) => entries.iter().map(|it| (it.name(), json(&it.value))).collect(),
    }
}
