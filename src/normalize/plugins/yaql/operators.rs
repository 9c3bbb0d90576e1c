//! The operators that need both their sides.

use regex::Regex;

use super::Stop;
use super::evaluate::{Evaluator, Outcome};
use super::value::Value;
use crate::source::Text;

/// In steps.
const COST_OF_REGEX: usize = 10_000;

impl Evaluator {
    pub fn operate(&mut self, operator: &str, left: &Value, right: &Value) -> Outcome {
        let truth = match (operator, left, right) {
            ("=", ..) => self.equal(left, right)?,
            ("!=", ..) => !self.equal(left, right)?,
            ("<" | "<=" | ">" | ">=", ..) => compare(operator, left, right)?,
            ("in", Value::Text(part), Value::Text(text)) => text.contains(part.as_str()),
            ("in", _, Value::List(items) | Value::Stream(items)) => {
                self.any(items.iter(), |evaluator, item| evaluator.equal(left, item))?
            }
            ("=~", Value::Text(text), Value::Text(pattern)) => self.search(text, pattern)?,
            ("!~", Value::Text(text), Value::Text(pattern)) => !self.search(text, pattern)?,
            ("+", Value::Text(start), Value::Text(end)) => {
                self.spend(start.len() + end.len())?;
                return Ok(Value::text(format!("{start}{end}")));
            }
            ("+", Value::List(start), Value::List(end)) => {
                self.spend(start.len() + end.len())?;
                return Ok(Value::List([&**start, &**end].concat().into()));
            }
            _ => return calculate(operator, left, right).ok_or(Stop::Unknown),
        };
        Ok(Value::Bool(truth))
    }

    /// One item that passes decides, even if others are unknown.
    pub fn any<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut test: impl FnMut(&mut Self, T) -> Outcome<bool>,
    ) -> Outcome<bool> {
        let mut otherwise = Ok(false);
        for item in items {
            self.spend(1)?;
            match test(self, item) {
                Ok(false) => {}
                Err(Stop::Unknown) => otherwise = Err(Stop::Unknown),
                decided => return decided,
            }
        }
        otherwise
    }

    fn equal(&mut self, left: &Value, right: &Value) -> Outcome<bool> {
        // In Python, `true = 1`.
        let number = |value: &Value| match value {
            Value::Bool(flag) => Some(f64::from(*flag)),
            _ => value.number(),
        };
        let is_vague =
            |value: &Value| matches!(value, Value::Unknown | Value::Stream(_) | Value::NodeId(_));
        Ok(match (left, right) {
            (Value::NodeId(one), Value::NodeId(other)) => one == other,
            _ if is_vague(left) || is_vague(right) => return Err(Stop::Unknown),
            (Value::Null, Value::Null) | (Value::Undefined, Value::Undefined) => true,
            (Value::Whole(one), Value::Whole(other)) => one == other,
            (Value::Text(one), Value::Text(other)) => one == other,
            (Value::List(one), Value::List(other)) => {
                one.len() == other.len() && self.all_equal(one.iter().zip(other.iter()))?
            }
            (Value::Map(one), Value::Map(other)) => {
                let (one, other) = (one.whole()?, other.whole()?);
                one.len() == other.len()
                    && one.keys().all(|key| other.contains_key(key))
                    && self.all_equal(one.iter().map(|(key, value)| (value, &other[key])))?
            }
            _ => number(left).is_some() && number(left) == number(right),
        })
    }

    fn all_equal<'v>(
        &mut self,
        pairs: impl Iterator<Item = (&'v Value, &'v Value)>,
    ) -> Outcome<bool> {
        Ok(!self.any(pairs, |evaluator, (one, other)| Ok(!evaluator.equal(one, other)?))?)
    }

    pub fn search(&mut self, text: &str, pattern: &Text) -> Outcome<bool> {
        if !self.regexes.contains_key(pattern) {
            self.spend(COST_OF_REGEX)?;
            self.regexes.insert(pattern.clone(), Regex::new(pattern).ok());
        }
        self.regexes[pattern].as_ref().map(|regex| regex.is_match(text)).ok_or(Stop::Unknown)
    }
}

fn compare(operator: &str, left: &Value, right: &Value) -> Outcome<bool> {
    let order = match (left, right) {
        (Value::Text(one), Value::Text(other)) => Some(one.cmp(other)),
        (Value::Text(_), number) | (number, Value::Text(_)) if number.number().is_some() => {
            let reason = format!("`{operator}` compares a text with a number, which needs `int()`");
            return Err(Stop::Mistake(reason));
        }
        _ => left.number().zip(right.number()).and_then(|(one, other)| one.partial_cmp(&other)),
    };
    let order = order.ok_or(Stop::Unknown)?;
    Ok(match operator {
        "<" => order.is_lt(),
        "<=" => order.is_le(),
        ">" => order.is_gt(),
        _ => order.is_ge(),
    })
}

fn calculate(operator: &str, left: &Value, right: &Value) -> Option<Value> {
    if let (Value::Whole(one), Value::Whole(other)) = (left, right) {
        let result = match operator {
            "+" => one.checked_add(*other),
            "-" => one.checked_sub(*other),
            "*" => one.checked_mul(*other),
            "/" if *other > 0 => Some(one.div_euclid(*other)),
            "mod" if *other > 0 => Some(one.rem_euclid(*other)),
            _ => None,
        };
        return result.map(Value::Whole);
    }
    let (one, other) = left.number().zip(right.number())?;
    Some(Value::Fraction(match operator {
        "+" => one + other,
        "-" => one - other,
        "*" => one * other,
        "/" if other != 0.0 => one / other,
        _ => return None,
    }))
}
