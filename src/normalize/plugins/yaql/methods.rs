//! What is called as `receiver.name(...)`.

use super::Stop;
use super::evaluate::{Evaluator, Outcome, index};
use super::parse::Expression;
use super::value::{Map, Value};

impl Evaluator {
    pub fn method(
        &mut self,
        receiver: &Value,
        name: &str,
        arguments: &[Expression],
        this: &Value,
    ) -> Outcome {
        if let Some(items) = receiver.items()
            && let ("where" | "select" | "selectMany" | "any" | "all", [each]) = (name, arguments)
        {
            return self.query(items, name, each);
        }
        let arguments = self.values(arguments, this)?;
        match (receiver, name, &arguments[..]) {
            (_, "isUndef", []) => Ok(Value::Bool(matches!(receiver, Value::Undefined))),
            (Value::Map(_), "get", [key]) => index(receiver, &[key.clone(), Value::Null]),
            (Value::Map(_), "get", [_, _]) => index(receiver, &arguments),
            (Value::Map(map), ..) => self.of_map(map, name, &arguments),
            (Value::Text(text), ..) => self.of_text(text, name, &arguments),
            (_, "contains", [item]) if receiver.items().is_some() => {
                self.operate("in", item, receiver)
            }
            (Value::List(items) | Value::Stream(items), ..) => {
                self.of_list(items, name, &arguments)
            }
            _ => Err(Stop::Unknown),
        }
    }

    /// In `each`, `$` is the item.
    fn query(&mut self, items: &[Value], name: &str, each: &Expression) -> Outcome {
        if name == "any" || name == "all" {
            let wanted = name == "any";
            let found = self.any(items, |own, item| Ok(own.truth(each, item)? == wanted))?;
            return Ok(Value::Bool(found == wanted));
        }
        let mut results = Vec::new();
        for item in items {
            if name == "where" {
                results.extend(self.truth(each, item)?.then(|| item.clone()));
                continue;
            }
            let result = self.value(each, item)?;
            match result.items().filter(|_| name == "selectMany") {
                Some(inner) => {
                    self.spend(inner.len())?;
                    results.extend_from_slice(inner);
                }
                None => results.push(result),
            }
        }
        Ok(Value::Stream(results.into()))
    }

    fn of_map(&mut self, map: &Map, name: &str, arguments: &[Value]) -> Outcome {
        self.spend(map.entries.len())?;
        Ok(match (name, arguments) {
            ("containsKey", [Value::Text(key)]) => Value::Bool(map.find(key)?.is_some()),
            ("len", []) => count(map.whole()?.len()),
            ("keys", []) => Value::List(map.whole()?.keys().cloned().map(Value::Text).collect()),
            ("values", []) => Value::List(map.whole()?.values().cloned().collect()),
            _ => return Err(Stop::Unknown),
        })
    }

    fn of_text(&mut self, text: &str, name: &str, arguments: &[Value]) -> Outcome {
        self.spend(text.len())?;
        Ok(match (name, arguments) {
            ("len", []) => count(text.chars().count()),
            ("isEmpty", []) => Value::Bool(text.trim().is_empty()),
            ("trim", []) => Value::text(text.trim()),
            ("toLower", []) => Value::text(text.to_lowercase()),
            ("toUpper", []) => Value::text(text.to_uppercase()),
            ("matches", [Value::Text(pattern)]) => Value::Bool(self.search(text, pattern)?),
            ("startsWith", [Value::Text(start)]) => Value::Bool(text.starts_with(start.as_str())),
            ("endsWith", [Value::Text(end)]) => Value::Bool(text.ends_with(end.as_str())),
            ("split", [Value::Text(separator)]) if !separator.is_empty() => {
                Value::Stream(text.split(separator.as_str()).map(Value::text).collect())
            }
            _ => return Err(Stop::Unknown),
        })
    }

    fn of_list(&mut self, items: &[Value], name: &str, arguments: &[Value]) -> Outcome {
        self.spend(items.len())?;
        let or_default = |found: Option<&Value>| {
            let empty = || Stop::Mistake(format!("`{name}()` follows an empty list"));
            found.or(arguments.first()).cloned().ok_or_else(empty)
        };
        Ok(match (name, arguments) {
            ("len" | "count", []) => count(items.len()),
            ("any", []) => Value::Bool(!items.is_empty()),
            ("all", []) => Value::Bool(!self.any(items, |_, item| Ok(!item.is_true()?))?),
            ("first", [] | [_]) => or_default(items.first())?,
            ("last", [] | [_]) => or_default(items.last())?,
            ("toList", []) => Value::List(items.into()),
            ("flatten", []) => {
                let mut flat = Vec::new();
                self.flatten(items, &mut flat)?;
                Value::Stream(flat.into())
            }
            _ => return Err(Stop::Unknown),
        })
    }

    fn flatten(&mut self, items: &[Value], flat: &mut Vec<Value>) -> Outcome<()> {
        self.spend(items.len())?;
        for item in items {
            match item {
                Value::List(inner) | Value::Stream(inner) => self.flatten(inner, flat)?,
                Value::Unknown => return Err(Stop::Unknown),
                _ => flat.push(item.clone()),
            }
        }
        Ok(())
    }
}

fn count(number: usize) -> Value {
    Value::Whole(number as i64)
}
