//! What is called as `name(...)`.

use super::Stop;
use super::evaluate::{Evaluator, Outcome};
use super::parse::Expression;
use super::value::Value;

impl Evaluator {
    pub fn function(&mut self, name: &str, arguments: &[Expression], this: &Value) -> Outcome {
        match (name, arguments) {
            // Nothing was deployed before, so everything is new.
            ("changed", [_]) | ("changedAny" | "changedAll", [_, ..]) => Ok(Value::Bool(true)),
            ("new" | "added", [inner]) => self.value(inner, &self.root.clone()),
            ("deleted", [_]) => Ok(Value::Null),
            ("old", [inner]) => match self.value(inner, &Value::map::<&str>([])) {
                Err(Stop::Mistake(_)) => Ok(Value::Undefined),
                found => found,
            },
            ("bool", [inner]) => self.truth(inner, this).map(Value::Bool),
            ("switch", cases) => self.switch(cases, this),
            ("coalesce", choices) => {
                let mut values = choices.iter().map(|choice| self.value(choice, this));
                values.find(|value| !matches!(value, Ok(Value::Null))).unwrap_or(Ok(Value::Null))
            }
            ("len" | "isEmpty", [receiver]) => {
                let receiver = self.value(receiver, this)?;
                self.method(&receiver, name, &[], this)
            }
            ("concat", [first, rest @ ..]) => {
                rest.iter().try_fold(self.value(first, this)?, |start, end| {
                    match (&start, self.value(end, this)?) {
                        (Value::Text(_), end) => self.operate("+", &start, &end),
                        _ => Err(Stop::Unknown),
                    }
                })
            }
            ("int" | "float" | "str", [inner]) => {
                convert(name, self.value(inner, this)?).ok_or(Stop::Unknown)
            }
            _ => Err(Stop::Unknown),
        }
    }

    fn switch(&mut self, cases: &[Expression], this: &Value) -> Outcome {
        for case in cases {
            let Expression::Binary("=>", sides) = case else { return Err(Stop::Unknown) };
            if self.truth(&sides[0], this)? {
                return self.value(&sides[1], this);
            }
        }
        Ok(Value::Null)
    }
}

fn convert(kind: &str, value: Value) -> Option<Value> {
    Some(match (kind, value) {
        ("int", Value::Text(text)) => Value::Whole(text.trim().parse().ok()?),
        ("int", Value::Bool(flag)) => Value::Whole(flag.into()),
        ("float", Value::Text(text)) => Value::Fraction(text.trim().parse().ok()?),
        ("float", number) => Value::Fraction(number.number()?),
        ("str", Value::Null) => Value::text("null"),
        ("str", Value::Bool(flag)) => Value::text(flag.to_string()),
        ("str", Value::Whole(number)) => Value::text(number.to_string()),
        ("int", same @ Value::Whole(_)) | ("str", same @ Value::Text(_)) => same,
        _ => return None,
    })
}
