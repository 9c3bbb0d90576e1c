//! Values that the model hands to whatever configures its nodes.

use std::fmt::Display;

use indexmap::IndexMap;
use serde_json::Value;

use super::Secret;
use crate::source::{Text, is_credential};

pub type Variables = IndexMap<Text, Value>;

/// The only key of a mapping that stands for a Jinja expression. All other text is just text.
const EXPRESSION_KEY: &str = "jinja";

/// The text of an expression, if the value is one.
pub fn expression_in(value: &Value) -> Option<&str> {
    value.as_object().filter(|entries| entries.len() == 1)?.get(EXPRESSION_KEY)?.as_str()
}

/// What the name of a secret ends with if its text stands for a number.
const NUMBER_MARK: &str = ", a number";

/// The value that a variable's placeholder stands for. `reveal` gives a secret's text.
pub fn secret_variable(text: &str, reveal: impl FnOnce() -> String) -> Option<Value> {
    let name = text.strip_prefix("<redacted: variable ")?.strip_suffix('>')?;
    let text = reveal();
    let number = text.parse().ok().filter(|_| name.ends_with(NUMBER_MARK));
    Some(number.map_or_else(|| text.into(), Value::Number))
}

/// Leaves a placeholder for each text or number that is below a key which is named like a credential.
pub(super) fn conceal(variables: &mut Variables, owner: &dyn Display, found: &mut Vec<Secret>) {
    for (name, value) in variables {
        conceal_below(value, name, is_credential(name), owner, found);
    }
}

fn conceal_below(
    value: &mut Value,
    path: &str,
    is_secret: bool,
    owner: &dyn Display,
    found: &mut Vec<Secret>,
) {
    if expression_in(value).is_some() {
        return;
    }
    match value {
        Value::String(text) if is_secret && !text.is_empty() => {
            let secret = Secret::without_text(text).unwrap_or_else(|| {
                Secret::new(format_args!("variable {path} of {owner}"), text.as_str().into())
            });
            *text = secret.placeholder().into();
            found.push(secret);
        }
        Value::Number(number) if is_secret => {
            let placeholder = format_args!("variable {path} of {owner}{NUMBER_MARK}");
            let secret = Secret::new(placeholder, number.to_string().into());
            *value = secret.placeholder().into();
            found.push(secret);
        }
        Value::Array(items) => {
            for (index, item) in items.iter_mut().enumerate() {
                conceal_below(item, &format!("{path}[{index}]"), is_secret, owner, found);
            }
        }
        Value::Object(entries) => {
            for (key, item) in entries {
                let path = format!("{path}[{key:?}]");
                conceal_below(item, &path, is_secret || is_credential(key), owner, found);
            }
        }
        _ => {}
    }
}
