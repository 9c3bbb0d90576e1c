//! Schemas of single values.
//!
//! rackc reads a value from its text, but a validator sees what a YAML 1.1 loader made of that
//! text. So a name may arrive as a number, a MAC as a number in base 60, and a number in quotes.

use std::net::IpAddr;

use ipnet::IpNet;
use serde_json::{Value, json};

use crate::decode::{JsonType, Scalar};
use crate::ir::{Mac, Vlan};
use crate::load::scalar;
use crate::source::Text;

const ADDRESS: &str = r"(((25[0-5]|2[0-4][0-9]|1?[0-9]?[0-9])\.){3}(25[0-5]|2[0-4][0-9]|1?[0-9]?[0-9])|[0-9a-fA-F]*:[0-9a-fA-F:.]+)";
const INTEGER: &str = r"^\s*[-+]?(0x[0-9a-fA-F_]+|0b[01_]+|[0-9][0-9_:]*)\s*$";
const NUMBER: &str = r"^\s*[-+]?(0x[0-9a-fA-F_]+|0b[01_]+|[0-9.][0-9_:.]*([eE][-+][0-9]+)?)\s*$";

/// The name and content of the definition for a scalar.
pub fn definition(kind: JsonType, what: &str) -> (&'static str, Value) {
    match kind {
        _ if what == IpAddr::WHAT => ("address", in_base_60(8, &format!(r"^\s*{ADDRESS}\s*$"))),
        _ if what == IpNet::WHAT => {
            ("subnet", json!({"type": "string", "pattern": format!(r"^\s*{ADDRESS}/[0-9]+\s*$")}))
        }
        _ if what == Mac::WHAT => ("mac", in_base_60(6, r"^\s*[0-9a-fA-F:.-]{11,17}\s*$")),
        _ if what == Vlan::WHAT => {
            let types = ["integer", "string"];
            ("vlan", json!({"type": types, "pattern": INTEGER, "minimum": 0, "maximum": 4094}))
        }
        JsonType::Text => ("text", json!({"type": ["string", "number", "boolean"]})),
        JsonType::Integer => {
            ("integer", json!({"type": ["integer", "string"], "pattern": INTEGER}))
        }
        JsonType::Number => ("number", json!({"type": ["number", "string"], "pattern": NUMBER})),
        JsonType::Boolean => {
            let quoted =
                any_case(&["true", "false", "yes", "no", "on", "off", "0", "1"].map(Text::new));
            ("boolean", json!({"anyOf": [{"type": "boolean"}, {"enum": [0, 1]}, quoted]}))
        }
    }
}

/// Text with colons, which a loader may have read as a number of so many places.
fn in_base_60(places: u32, pattern: &str) -> Value {
    json!({"type": ["string", "integer"], "pattern": pattern, "minimum": 60_u64.pow(places - 1)})
}

pub fn name() -> (&'static str, Value) {
    ("name", json!({"type": ["string", "number", "boolean"], "pattern": r"\S"}))
}

/// The list is what editors offer, and the pattern takes the same words in any case.
pub fn choice(words: &[Text]) -> Value {
    let mut values: Vec<Value> = words.iter().map(|word| json!(word)).collect();
    for word in words {
        let number = scalar::integer(word).and_then(|it| i64::try_from(it).ok()).map(Value::from);
        let loaded = scalar::boolean(word).map(Value::from).or(number);
        values.extend(loaded.filter(|value| !values.contains(value)));
    }
    json!({"anyOf": [{"enum": values}, any_case(words)]})
}

/// JSON Schema's patterns have no flag for ignoring case.
fn any_case(words: &[Text]) -> Value {
    let letter = |letter: char| match letter {
        '.' | '+' | '*' | '?' | '(' | ')' | '|' | '$' => format!("[{letter}]"),
        _ if letter.is_ascii_alphabetic() => {
            format!("[{}{}]", letter.to_ascii_lowercase(), letter.to_ascii_uppercase())
        }
        _ => letter.to_string(),
    };
    let words: Vec<String> = words.iter().map(|word| word.chars().map(letter).collect()).collect();
    json!({"type": "string", "pattern": format!("^({})$", words.join("|"))})
}
