//! Text to an [`Expression`].

use std::sync::LazyLock;

use regex::Regex;

use super::Stop;
use super::value::Value;
use crate::source::Text;

#[derive(Debug)]
pub enum Expression {
    Literal(Value),
    /// `$`, or `$name`.
    Variable(Text),
    List(Vec<Expression>),
    /// Its items are `=>` operations.
    Map(Vec<Expression>),
    Unary(&'static str, Box<Expression>),
    Binary(&'static str, Box<[Expression; 2]>),
    Call(Text, Vec<Expression>),
    Index(Box<Expression>, Vec<Expression>),
}

/// The loosest first. All are left-associative.
const LEVELS: [&[&str]; 11] = [
    &["=>"],
    &["->"],
    &["or"],
    &["and"],
    &[],
    &[">", "<", ">=", "<=", "!=", "=", "in"],
    &["+", "-"],
    &["*", "/", "mod"],
    &["=~", "!~"],
    &[],
    &[".", "?."],
];
const NOT_LEVEL: usize = 4;
const SIGN_LEVEL: usize = 9;
/// This bounds the tree's height, and so every recursion over it.
const DEEPEST: usize = 100;

static TOKEN: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let strings = r#"'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|`(?:[^`\\]|\\.)*`"#;
    Regex::new(&format!(r"(?s){strings}|\d+\.\d+|\$\w*|\w+|=>|->|[<>!]=|[=!]~|\?\.|\S")).ok()
});

pub fn parse(text: &str) -> Result<Expression, Stop> {
    let tokens = TOKEN.iter().flat_map(|token| token.find_iter(text));
    let mut tokens: Vec<&str> = tokens.map(|found| found.as_str()).collect();
    tokens.reverse();
    let mut parser = Parser { tokens };
    let expression = parser.expression(1, 0)?;
    parser.tokens.last().map_or(Ok(expression), |token| Err(unexpected(token)))
}

fn unexpected(token: &str) -> Stop {
    Stop::Mistake(format!("`{token}` cannot stand there"))
}

struct Parser<'t> {
    /// Those that are left, the next one last.
    tokens: Vec<&'t str>,
}

impl<'t> Parser<'t> {
    fn next(&mut self) -> Result<&'t str, Stop> {
        self.tokens.pop().ok_or_else(|| Stop::Mistake("it ends too early".into()))
    }

    fn accept(&mut self, wanted: &str) -> bool {
        self.tokens.pop_if(|token| *token == wanted).is_some()
    }

    fn operator_from(&mut self, lowest: usize) -> Option<(&'static str, usize)> {
        let next = *self.tokens.last()?;
        let found = LEVELS.iter().enumerate().skip(lowest).find_map(|(level, operators)| {
            Some((*operators.iter().find(|operator| **operator == next)?, level))
        });
        found.inspect(|_| _ = self.tokens.pop())
    }

    /// An expression whose operators are all of the level `lowest` or tighter.
    fn expression(&mut self, lowest: usize, depth: usize) -> Result<Expression, Stop> {
        let mut left = self.operand(depth + 1)?;
        for depth in depth + 1..DEEPEST {
            left = if lowest < LEVELS.len() && self.accept("[") {
                Expression::Index(left.into(), self.items("]", depth)?)
            } else if let Some((operator, level)) = self.operator_from(lowest) {
                Expression::Binary(operator, [left, self.expression(level + 1, depth)?].into())
            } else {
                return Ok(left);
            };
        }
        Err(Stop::Unknown)
    }

    fn operand(&mut self, depth: usize) -> Result<Expression, Stop> {
        if depth >= DEEPEST {
            return Err(Stop::Unknown);
        }
        let token = self.next()?;
        let is_word = token.starts_with(|first: char| first.is_alphabetic() || first == '_');
        Ok(match token {
            "(" => {
                let inner = self.expression(1, depth)?;
                match self.next()? {
                    ")" => inner,
                    other => return Err(unexpected(other)),
                }
            }
            "[" => Expression::List(self.items("]", depth)?),
            "{" => Expression::Map(self.items("}", depth)?),
            "not" => Expression::Unary("not", self.expression(NOT_LEVEL, depth)?.into()),
            "-" => Expression::Unary("-", self.expression(SIGN_LEVEL, depth)?.into()),
            "+" => Expression::Unary("+", self.expression(SIGN_LEVEL, depth)?.into()),
            "and" | "or" | "in" | "mod" => return Err(unexpected(token)),
            _ if token.starts_with('$') => Expression::Variable(token[1..].into()),
            _ if is_word && self.accept("(") => {
                Expression::Call(token.into(), self.items(")", depth)?)
            }
            "true" | "false" => Expression::Literal(Value::Bool(token == "true")),
            "null" => Expression::Literal(Value::Null),
            _ if is_word => Expression::Literal(Value::text(token)),
            _ => Expression::Literal(literal(token)?),
        })
    }

    fn items(&mut self, closing: &str, depth: usize) -> Result<Vec<Expression>, Stop> {
        let mut items = Vec::new();
        if self.accept(closing) {
            return Ok(items);
        }
        loop {
            items.push(self.expression(0, depth)?);
            match self.next()? {
                "," => {}
                token if token == closing => return Ok(items),
                token => return Err(unexpected(token)),
            }
        }
    }
}

/// A number or a string.
fn literal(token: &str) -> Result<Value, Stop> {
    if token.starts_with(|first: char| first.is_ascii_digit()) {
        let whole = token.parse().map(Value::Whole);
        return whole.or(token.parse().map(Value::Fraction)).map_err(|_| unexpected(token));
    }
    let inner =
        token.strip_prefix(['\'', '"', '`']).and_then(|rest| rest.strip_suffix(&token[..1]));
    match inner {
        Some(inner) if token.starts_with('`') => Ok(Value::text(inner.replace("\\`", "`"))),
        Some(inner) => unescaped(inner).map(Value::text),
        None => Err(unexpected(token)),
    }
}

/// As in Python, a backslash that starts no escape stays, which regular expressions rely on.
fn unescaped(written: &str) -> Result<String, Stop> {
    let (mut text, mut rest) = (String::new(), written.chars());
    while let Some(next) = rest.next() {
        match (next == '\\').then(|| rest.next()).flatten() {
            None => text.push(next),
            Some('n') => text.push('\n'),
            Some('r') => text.push('\r'),
            Some('t') => text.push('\t'),
            Some(quoted @ ('\\' | '\'' | '"')) => text.push(quoted),
            Some('a' | 'b' | 'f' | 'v' | 'x' | 'u' | 'U' | 'N' | '0'..='7') => {
                return Err(Stop::Unknown);
            }
            Some(other) => text.extend(['\\', other]),
        }
    }
    Ok(text)
}
