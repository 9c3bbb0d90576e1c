//! Walks an expression. In each function, `this` is what `$` stands for.

use regex::Regex;
use rustc_hash::FxHashMap;

use super::Stop;
use super::parse::Expression;
use super::value::Value;
use crate::diagnostic::words;
use crate::source::Text;

/// For one condition, over all nodes. What needs more is unknown.
const MOST_STEPS: usize = 2_000_000;

pub type Outcome<T = Value> = Result<T, Stop>;

pub struct Evaluator {
    /// The data of the node at hand.
    pub root: Value,
    pub(super) regexes: FxHashMap<Text, Option<Regex>>,
    steps_left: usize,
}

impl Evaluator {
    pub fn new() -> Self {
        Evaluator { root: Value::Unknown, regexes: FxHashMap::default(), steps_left: MOST_STEPS }
    }

    pub fn spend(&mut self, steps: usize) -> Outcome<()> {
        self.steps_left = self.steps_left.saturating_sub(steps);
        if self.steps_left == 0 { Err(Stop::Unknown) } else { Ok(()) }
    }

    /// One side can decide `and` and `or` even where the value of the whole is unknown.
    pub fn truth(&mut self, expression: &Expression, this: &Value) -> Outcome<bool> {
        match expression {
            Expression::Unary("not", inner) => self.truth(inner, this).map(|truth| !truth),
            Expression::Binary(operator @ ("and" | "or"), sides) => {
                let decisive = *operator == "or";
                match self.truth(&sides[0], this) {
                    Ok(left) if left != decisive => self.truth(&sides[1], this),
                    Err(Stop::Unknown) if self.truth(&sides[1], this) == Ok(decisive) => {
                        Ok(decisive)
                    }
                    left => left,
                }
            }
            _ => self.value(expression, this)?.is_true(),
        }
    }

    pub fn value(&mut self, expression: &Expression, this: &Value) -> Outcome {
        self.spend(1)?;
        let value = match expression {
            Expression::Literal(value) => value.clone(),
            Expression::Variable(name) if name.is_empty() || name == "1" => this.clone(),
            Expression::Variable(_) => Value::Unknown,
            Expression::List(items) => Value::List(self.values(items, this)?.into()),
            Expression::Map(entries) => self.map(entries, this)?,
            Expression::Unary("not", _) => Value::Bool(self.truth(expression, this)?),
            Expression::Unary(sign, inner) => {
                let number = self.value(inner, this)?;
                self.operate(sign, &Value::Whole(0), &number)?
            }
            Expression::Binary(operator, sides) => self.binary(operator, sides, this)?,
            Expression::Call(name, arguments) => self.function(name, arguments, this)?,
            Expression::Index(receiver, arguments) => {
                index(&self.value(receiver, this)?, &self.values(arguments, this)?)?
            }
        };
        if matches!(value, Value::Unknown) { Err(Stop::Unknown) } else { Ok(value) }
    }

    pub fn values(&mut self, expressions: &[Expression], this: &Value) -> Outcome<Vec<Value>> {
        expressions.iter().map(|expression| self.value(expression, this)).collect()
    }

    fn map(&mut self, entries: &[Expression], this: &Value) -> Outcome {
        let entries = entries.iter().map(|entry| match entry {
            Expression::Binary("=>", sides) => match &self.values(&**sides, this)?[..] {
                [Value::Text(key), value] => Ok((key.clone(), value.clone())),
                _ => Err(Stop::Unknown),
            },
            _ => Err(Stop::Unknown),
        });
        entries.collect::<Outcome<Vec<_>>>().map(Value::map)
    }

    fn binary(&mut self, operator: &str, [left, right]: &[Expression; 2], this: &Value) -> Outcome {
        let left = self.value(left, this)?;
        match (operator, right) {
            ("and" | "or", _) if left.is_true()? == (operator == "or") => Ok(left),
            ("and" | "or", _) => self.value(right, this),
            ("?.", _) if matches!(left, Value::Null) => Ok(left),
            ("." | "?.", Expression::Literal(Value::Text(key))) => self.attribute(&left, key),
            ("." | "?.", Expression::Call(name, arguments)) => {
                self.method(&left, name, arguments, this)
            }
            _ => {
                let right = self.value(right, this)?;
                self.operate(operator, &left, &right)
            }
        }
    }

    fn attribute(&mut self, receiver: &Value, key: &Text) -> Outcome {
        self.spend(1)?;
        match receiver {
            Value::List(items) | Value::Stream(items) => {
                let each = items.iter().map(|item| self.attribute(item, key));
                each.collect::<Outcome<_>>().map(Value::Stream)
            }
            Value::Map(_) => index(receiver, &[Value::Text(key.clone())]),
            Value::Unknown | Value::NodeId(_) => Err(Stop::Unknown),
            _ => Err(Stop::Mistake(format!("`.{key}` follows a value that has no keys"))),
        }
    }
}

pub fn index(receiver: &Value, arguments: &[Value]) -> Outcome {
    match (receiver, arguments) {
        (Value::Map(map), [Value::Text(key), default]) => {
            Ok(map.find(key)?.unwrap_or_else(|| default.clone()))
        }
        (Value::Map(map), [Value::Text(key)]) => map.find(key)?.ok_or_else(|| {
            let meant = words::did_you_mean(key, map.entries.keys().map(Text::as_str));
            let meant = meant.map(|question| format!("; {question}")).unwrap_or_default();
            Stop::Mistake(format!("there is no key `{key}`{meant}"))
        }),
        (Value::List(items) | Value::Stream(items), [Value::Whole(position)]) => {
            let from_start = if *position < 0 { position + items.len() as i64 } else { *position };
            let found = usize::try_from(from_start).ok().and_then(|position| items.get(position));
            found.cloned().ok_or_else(|| Stop::Mistake(format!("there is no item {position}")))
        }
        _ => Err(Stop::Unknown),
    }
}
