//! The expression language of restrictions, limits and task conditions.

mod evaluate;
mod parse;

use std::ops::Range;
use std::sync::Arc;

use serde_json::Value as Json;

pub use evaluate::{Scope, is_true};

use crate::decode::{Decode, JsonType, Lines, Shape, Value};
use crate::diagnostic::{Reported, codes, words};
use crate::load::{Kind, Style, scalar};
use crate::session::Session;
use crate::source::{Sources, Span};

codes! {
    /// A plugin's condition cannot be parsed, reads a setting that does not exist, or uses a value
    /// in a way that its type does not allow. `docs/plugins.md` describes the language.
    pub INVALID_CONDITION: Error = "invalid-condition" => Project("
        plugins: [cache]
        nodes: {web: {}}
        #> cache/metadata.yaml
        {name: cache, title: Cache, description: A cache, version: 1.0.0, package_version: 1.0.0,
         fuel_version: ['10.0'], releases: []}
        #> cache/tasks.yaml
        #> cache/environment_config.yaml
        attributes:
          metadata: {restrictions: ['cluster:mode ==']}
    ");

    /// A condition holds characters that are no part of the language. Fuel skipped them in
    /// silence, and rackc gives the same result, so `!true` is true. A `?` after a path has had
    /// no effect since 2014.
    IGNORED_CHARACTER: Warning = "ignored-character" => Project("
        plugins: [cache]
        nodes: {web: {}}
        #> cache/metadata.yaml
        {name: cache, title: Cache, description: A cache, version: 1.0.0, package_version: 1.0.0,
         fuel_version: ['10.0'], releases: []}
        #> cache/tasks.yaml
        #> cache/environment_config.yaml
        attributes:
          metadata: {restrictions: ['!false']}
    ");
}

/// What restrictions and limits can read.
pub const MODELS: &[&str] = &["settings", "cluster", "version", "networking_parameters"];
pub const TASK_MODELS: &[&str] = &["settings", "cluster"];

#[derive(Clone, Debug)]
pub struct Condition {
    pub text: Arc<str>,
    pub span: Span,
    tree: Expression,
}

/// Ranges are bytes of the condition's text.
#[derive(Clone, Debug)]
enum Expression {
    Literal(Json),
    Path(Range<usize>),
    Not(Box<Expression>),
    /// Operators of one precedence. A list, so that a long chain is not a deep tree.
    Chain(Box<Expression>, Vec<(Operator, Range<usize>, Expression)>),
}

impl Expression {
    /// In the order of the text.
    fn paths(&self) -> Vec<Range<usize>> {
        match self {
            Expression::Literal(_) => Vec::new(),
            Expression::Path(at) => vec![at.clone()],
            Expression::Not(inner) => inner.paths(),
            Expression::Chain(first, rest) => {
                let operands = rest.iter().map(|(.., operand)| operand);
                std::iter::once(&**first).chain(operands).flat_map(Expression::paths).collect()
            }
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Operator {
    Or,
    And,
    Equal,
    Unequal,
    In,
}

/// A mistake in part of a condition's text.
#[derive(Debug)]
struct Fault {
    at: Range<usize>,
    message: String,
    help: String,
}

impl Fault {
    fn new(at: Range<usize>, message: impl Into<String>, help: impl Into<String>) -> Fault {
        Fault { at, message: message.into(), help: help.into() }
    }

    fn report(self, text: &str, whole: Span, session: &mut Session<'_>) -> Reported {
        let at = locate(text, whole, self.at, &session.sources);
        session.report(INVALID_CONDITION.at(at, self.message).help(self.help))
    }
}

impl Condition {
    /// The value, or nothing once the reason has been reported.
    pub fn evaluate(&self, scope: Scope<'_>, session: &mut Session<'_>) -> Option<Json> {
        let value = scope.evaluate(&self.tree, &self.text);
        value.map_err(|fault| fault.report(&self.text, self.span, session)).ok()
    }

    pub fn holds(&self, scope: Scope<'_>, session: &mut Session<'_>) -> Option<bool> {
        self.evaluate(scope, session).map(|value| is_true(&value))
    }

    /// Like [`Condition::holds`], for a condition whose failure is nobody's concern.
    pub fn surely_holds(&self, scope: Scope<'_>) -> bool {
        scope.evaluate(&self.tree, &self.text).is_ok_and(|value| is_true(&value))
    }

    /// Reports a path that starts at none of `models`, which is wrong whatever the settings are.
    pub fn check_models(&self, models: &[&str], session: &mut Session<'_>) {
        let data = models.iter().map(|model| (*model, serde_json::json!({}))).collect();
        let scope = Scope { data: &data, models, is_strict: false };
        if let Err(fault) = scope.probe(&self.tree, &self.text) {
            fault.report(&self.text, self.span, session);
        }
    }

    /// Each path that the condition reads, and its place.
    pub fn paths(&self, sources: &Sources) -> Vec<(&str, Span)> {
        let placed =
            |at: Range<usize>| (&self.text[at.clone()], locate(&self.text, self.span, at, sources));
        self.tree.paths().into_iter().map(placed).collect()
    }

    pub fn is_constant(&self) -> bool {
        matches!(self.tree, Expression::Literal(_))
    }
}

impl Decode for Condition {
    fn decode(value: Value<'_>, session: &mut Session<'_>) -> Result<Self, Reported> {
        let (text, span) = (Lines::decode(value, session)?.0, value.span);
        if let Kind::Scalar(word, Style::Plain) = &value.node.kind
            && let Some(truth) = scalar::boolean(word)
        {
            return Ok(Condition { text, span, tree: Expression::Literal(truth.into()) });
        }
        let (tree, strays) =
            parse::parse(&text).map_err(|fault| fault.report(&text, span, session))?;
        for stray in strays {
            let written = &text[stray.clone()];
            let message = format!("`{}` is ignored in this condition", words::excerpt(written));
            let at = locate(&text, span, stray, &session.sources);
            session.report(IGNORED_CHARACTER.at(at, message).help(parse::advice(written)));
        }
        Ok(Condition { text, span, tree })
    }

    fn shape() -> Shape {
        Shape::Scalar { json: JsonType::Text, what: "a condition" }
    }
}

/// Where part of a condition stands in the file. Quoting and folding add only white space and
/// escapes, so the visible characters are found again in order.
fn locate(text: &str, whole: Span, part: Range<usize>, sources: &Sources) -> Span {
    let written = sources.text(whole);
    let body = match written.chars().next() {
        _ if written == text => 0,
        Some('"' | '\'') => 1,
        Some('|' | '>') => written.find('\n').unwrap_or(0),
        _ => 0,
    };
    let mut letters = written.char_indices().skip_while(|(at, _)| *at < body);
    let mut found: Option<Range<usize>> = None;
    for (index, letter) in text.char_indices().filter(|(_, letter)| !letter.is_whitespace()) {
        if index >= part.end {
            break;
        }
        let Some((at, _)) = letters.find(|(_, other)| *other == letter) else { return whole };
        if index >= part.start {
            found = Some(found.map_or(at, |it| it.start)..at + letter.len_utf8());
        }
    }
    match found.filter(|_| sources.variable_at(whole).is_none()) {
        Some(Range { start, end }) => {
            Span { start: whole.start + start as u32, end: whole.start + end as u32, ..whole }
        }
        None => whole,
    }
}
