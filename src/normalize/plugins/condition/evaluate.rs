//! Gives an [`Expression`] the value that Python would.

use std::ops::Range;

use serde_json::Value as Json;

use super::{Expression, Fault, Operator};
use crate::diagnostic::words;

/// What a condition can read.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    /// Each model, such as `settings`, by name.
    pub data: &'a Json,
    /// The models that this kind of condition is given.
    pub models: &'a [&'a str],
    /// A missing key is an error, not null.
    pub is_strict: bool,
}

impl Scope<'_> {
    pub(super) fn evaluate(self, expression: &Expression, text: &str) -> Result<Json, Fault> {
        match expression {
            Expression::Literal(value) => Ok(value.clone()),
            Expression::Path(at) => self.look_up(&text[at.clone()], at.start),
            Expression::Not(inner) => Ok((!is_true(&self.evaluate(inner, text)?)).into()),
            Expression::Chain(first, rest) => {
                rest.iter().try_fold(self.evaluate(first, text)?, |left, (operator, at, right)| {
                    let right = || self.evaluate(right, text);
                    match operator {
                        Operator::Or if is_true(&left) => Ok(left),
                        Operator::And if !is_true(&left) => Ok(left),
                        Operator::Or | Operator::And => right(),
                        Operator::Equal => Ok(are_equal(&left, &right()?).into()),
                        Operator::Unequal => Ok((!are_equal(&left, &right()?)).into()),
                        Operator::In => contains(&right()?, &left, at).map(Json::from),
                    }
                })
            }
        }
    }

    /// Looks up every path, whether or not its value would be needed.
    pub(super) fn probe(self, expression: &Expression, text: &str) -> Result<(), Fault> {
        let mut paths = expression.paths().into_iter();
        paths.try_for_each(|at| self.look_up(&text[at.clone()], at.start).map(drop))
    }

    fn look_up(self, path: &str, start: usize) -> Result<Json, Fault> {
        let (model, keys) = path.split_once(':').unwrap_or_default();
        if !self.models.contains(&model) {
            let message = format!("there is no model `{model}` for this condition to read");
            let help = format!("expected {}", words::alternatives(self.models));
            return Err(Fault::new(start..start + model.len() + 1, message, help));
        }
        let (mut found, mut walked) = (&self.data[model], model.len());
        for key in keys.split('.') {
            let (holder, at) =
                (&path[..walked], start + walked + 1..start + walked + 1 + key.len());
            let Some(map) = found.as_object() else {
                let message = format!("`{holder}` is {}, so it has no `{key}`", kind(found));
                return Err(Fault::new(at, message, "a path leads through mappings only"));
            };
            found = match map.get(key) {
                Some(value) => value,
                None if self.is_strict => {
                    let help = match words::did_you_mean(key, map.keys().map(String::as_str)) {
                        Some(question) => question,
                        None => "give it under `cluster.settings` in the project file, or give \
                                 the restriction `strict: false`"
                            .into(),
                    };
                    return Err(Fault::new(at, format!("`{holder}` has no `{key}`"), help));
                }
                None => return Ok(Json::Null),
            };
            walked += key.len() + 1;
        }
        Ok(found.clone())
    }
}

pub fn is_true(value: &Json) -> bool {
    match value {
        Json::Null => false,
        Json::Bool(_) | Json::Number(_) => number(value) != Some(0.0),
        Json::String(text) => !text.is_empty(),
        Json::Array(items) => !items.is_empty(),
        Json::Object(entries) => !entries.is_empty(),
    }
}

fn number(value: &Json) -> Option<f64> {
    value.as_bool().map(f64::from).or(value.as_f64())
}

fn are_equal(left: &Json, right: &Json) -> bool {
    match number(left).zip(number(right)) {
        Some((one, other)) if !(left.is_i64() && right.is_i64()) => one == other,
        _ => left == right,
    }
}

fn contains(whole: &Json, part: &Json, at: &Range<usize>) -> Result<bool, Fault> {
    match (whole, part) {
        (Json::Array(items), _) => Ok(items.iter().any(|item| are_equal(item, part))),
        (Json::Object(entries), _) => Ok(part.as_str().is_some_and(|it| entries.contains_key(it))),
        (Json::String(text), Json::String(part)) => Ok(text.contains(part.as_str())),
        _ => Err(Fault::new(
            at.clone(),
            format!("`in` cannot look for {} in {}", kind(part), kind(whole)),
            "`in` finds an item in a list, a key in a mapping, or text in text",
        )),
    }
}

fn kind(value: &Json) -> &'static str {
    match value {
        Json::Null => "null",
        Json::Bool(_) => "a boolean",
        Json::Number(_) => "a number",
        Json::String(_) => "text",
        Json::Array(_) => "a list",
        Json::Object(_) => "a mapping",
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::super::parse::parse;
    use super::*;

    /// The result when strict and when not, which is said once if they agree.
    fn outcome(text: &str) -> String {
        let data = json!({
            "settings": {
                "db": {"on": {"value": true}, "size": {"value": "3"}, "my-key": {"value": 0}},
            },
            "cluster": {"mode": "ha_compact", "n": 3},
            "version": {"feature_groups": ["advanced"]},
        });
        let Ok((tree, strays)) = parse(text) else { return "syntax error".into() };
        let models = &["settings", "cluster", "version"];
        let mut results = [true, false]
            .map(|is_strict| {
                let value = Scope { data: &data, models, is_strict }.evaluate(&tree, text);
                value.map_or("error".into(), |value| value.to_string())
            })
            .to_vec();
        results.dedup();
        results.extend(strays.into_iter().map(|at| format!("skips {}", &text[at])));
        results.join(", ")
    }

    #[test]
    fn results_are_those_of_fuel() {
        for (text, expected) in [
            ("cluster:mode == 'ha_compact'", "true"),
            ("cluster:n != -3", "true"),
            ("settings:db.size.value == 3", "false"),
            ("settings:db.on.value == 1", "true"),
            ("settings:db.my-key.value == false", "true"),
            ("null == false", "false"),
            ("true or false and false", "true"),
            ("not cluster:n == 5", "false"),
            ("not (cluster:n == 5)", "true"),
            ("not 'x' in version:feature_groups", "false"),
            ("not ('x' in version:feature_groups)", "true"),
            ("'advanced' in version:feature_groups == true", "true"),
            ("'ha' in cluster:mode", "true"),
            ("'on' in settings:db", "true"),
            ("0 or 'b'", "\"b\""),
            ("cluster:n and ''", "\"\""),
            ("2 == 2 == true", "true"),
            ("settings:db.no.value == null", "error, true"),
            ("settings:db.no.value? == null", "error, true, skips ?"),
            ("false and settings:db.no.value", "false"),
            ("other:x == 1", "error"),
            ("cluster:mode.x", "error"),
            ("version:feature_groups.0", "error"),
            ("'a' in cluster:n", "error"),
            ("'a' in settings:db.no", "error"),
            ("cluster:n > 2", "syntax error"),
            ("1.5 == 1", "syntax error"),
            ("mode == 1", "syntax error"),
            ("settings:db.on.value == True", "syntax error"),
            ("", "syntax error"),
            ("'x' not in version:feature_groups", "syntax error"),
            ("cluster:n == 3;", "true, skips ;"),
            ("!true", "true, skips !"),
        ] {
            assert_eq!(outcome(text), expected, "{text}");
        }
    }

    #[test]
    fn depth_is_bounded_but_length_is_not_depth() {
        assert_eq!(outcome(&format!("{}1{}", "(".repeat(2000), ")".repeat(2000))), "syntax error");
        assert_eq!(outcome(&format!("{}1", "not ".repeat(1000))), "syntax error");
        assert_eq!(outcome(&format!("{}1", "(not (1)) or ".repeat(300))), "1");
    }

    #[test]
    fn a_fault_in_any_text_lies_within_it() {
        let pieces = [
            "(",
            ")",
            " ",
            "not",
            "in",
            "and",
            "==",
            "'",
            "é",
            "1",
            "-",
            ".",
            ":",
            "cluster:n",
            "x",
        ];
        let mut random = fastrand::Rng::with_seed(8);
        let data = json!({"cluster": {"n": 3}});
        let scope = Scope { data: &data, models: &["cluster"], is_strict: true };
        for _ in 0..5000 {
            let length = random.usize(..9);
            let text: String = (0..length).filter_map(|_| random.choice(pieces)).collect();
            if let Err(fault) = parse(&text).and_then(|(tree, _)| scope.evaluate(&tree, &text)) {
                assert!(text.get(fault.at).is_some(), "{text}");
            }
        }
    }
}
