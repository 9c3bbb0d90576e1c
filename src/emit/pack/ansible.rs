//! A value as one line of YAML in which Ansible evaluates nothing by accident.

use std::fmt::Write;

use serde_json::Value;

use crate::ir::{expression_in, secret_variable};

pub struct Writer<'a> {
    /// The values are a model's variables, so `{jinja: TEXT}` is evaluated and secrets are revealed.
    pub are_variables: bool,
    /// Gives a secret's text for its placeholder.
    pub reveal: &'a dyn Fn(&str) -> String,
}

impl Writer<'_> {
    pub fn write(&self, value: &Value) -> String {
        if let Some(expression) = expression_in(value).filter(|_| self.are_variables) {
            return quoted(expression);
        }
        let text = value.as_str().filter(|_| self.are_variables);
        let revealed = text.and_then(|text| secret_variable(text, || (self.reveal)(text)));
        match revealed.as_ref().unwrap_or(value) {
            Value::String(text) => {
                // Everything that Jinja acts on has a brace, but for a header that changes that.
                let is_risky = text.contains('{') || text.starts_with("#jinja2:");
                format!("{}{}", if is_risky { "!unsafe " } else { "" }, quoted(text))
            }
            Value::Array(items) => {
                format!(
                    "[{}]",
                    Vec::from_iter(items.iter().map(|item| self.write(item))).join(", ")
                )
            }
            Value::Object(entries) => {
                let entry =
                    |(key, item): (&String, _)| format!("{}: {}", quoted(key), self.write(item));
                format!("{{{}}}", Vec::from_iter(entries.iter().map(entry)).join(", "))
            }
            other => other.to_string(),
        }
    }
}

/// YAML refuses or folds some characters that JSON leaves as they are.
fn quoted(text: &str) -> String {
    let mut quoted = String::new();
    for letter in Value::from(text).to_string().chars() {
        match letter {
            '\u{7f}'..='\u{9f}'
            | '\u{2028}'
            | '\u{2029}'
            | '\u{feff}'
            | '\u{fffe}'
            | '\u{ffff}' => _ = write!(quoted, "\\u{:04x}", u32::from(letter)),
            _ => quoted.push(letter),
        }
    }
    quoted
}
