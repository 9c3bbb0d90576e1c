//! A [`Shape`] as a JSON Schema.
//!
//! A schema refuses only what rackc refuses. So an unknown key that draws a warning passes.

use std::sync::Arc;

use serde_json::{Map, Value, json};

use super::scalars;
use crate::decode::{Field, Record, Shape, Unknown};

pub fn document(title: &str, shape: &Shape) -> Value {
    let mut writer = Writer::default();
    let body = match shape {
        Shape::Record(record) => writer.record(record),
        other => writer.schema(other),
    };
    // An empty file loads as null.
    let body = if shape.takes_null() { or_null(body) } else { body };
    let mut schema = json!({"$schema": "http://json-schema.org/draft-07/schema#", "title": title});
    for (key, value) in body.as_object().into_iter().flatten() {
        schema[key] = value.clone();
    }
    writer.definitions.sort_keys();
    schema["definitions"] = writer.definitions.into();
    schema
}

#[derive(Default)]
struct Writer {
    definitions: Map<String, Value>,
    /// The name of each record's definition. Records of two modules can have one Rust name.
    records: Vec<(Arc<Record>, String)>,
}

impl Writer {
    /// The schema of a value that is not null.
    fn schema(&mut self, shape: &Shape) -> Value {
        match shape {
            Shape::Any => json!({}),
            Shape::Scalar { json, what } => self.shared(scalars::definition(*json, what)),
            Shape::Name { .. } => self.shared(scalars::name()),
            Shape::Choice(words) => scalars::choice(words),
            Shape::List(item) => {
                json!({"type": "array", "items": self.value(item, item.takes_null())})
            }
            Shape::Map { value, .. } => {
                let values = self.value(value, value.takes_null());
                json!({"type": "object", "additionalProperties": values})
            }
            Shape::Record(record) => reference(&self.defined(record)),
            Shape::Either(shapes) => {
                json!({"anyOf": shapes.iter().map(|it| self.schema(it)).collect::<Vec<_>>()})
            }
            Shape::Optional(shape) => self.schema(shape),
        }
    }

    fn value(&mut self, shape: &Shape, takes_null: bool) -> Value {
        let schema = self.schema(shape);
        if takes_null { or_null(schema) } else { schema }
    }

    fn shared(&mut self, (name, schema): (&str, Value)) -> Value {
        self.definitions.insert(name.to_owned(), schema);
        reference(name)
    }

    fn defined(&mut self, record: &Arc<Record>) -> String {
        if let Some((_, name)) = self.records.iter().find(|(it, _)| Arc::ptr_eq(it, record)) {
            return name.clone();
        }
        let name = match self.records.iter().filter(|(it, _)| it.name == record.name).count() {
            0 => record.name.to_owned(),
            earlier => format!("{}{}", record.name, earlier + 1),
        };
        self.records.push((record.clone(), name.clone()));
        let schema = self.record(record);
        self.definitions.insert(name.clone(), schema);
        name
    }

    fn record(&mut self, record: &Record) -> Value {
        let mut schema = described(json!({"type": "object"}), &record.description());
        let mut properties = Map::new();
        let (mut required, mut respelt) = (Vec::new(), Vec::new());
        for field in &record.fields {
            let value = self.value(&(field.shape)(), !(field.is_required)());
            properties.insert(field.key.clone(), described(value.clone(), &field.description()));
            for old in field.old_keys {
                let text = format!("An old spelling of `{}`.", field.key);
                properties.insert((*old).to_owned(), described(value.clone(), &text));
            }
            match ((field.is_required)(), field.old_keys) {
                (false, _) => {}
                (true, []) => required.push(field.key.as_str()),
                (true, _) => respelt.push(any_spelling(field)),
            }
        }
        schema["properties"] = properties.into();
        if !required.is_empty() {
            schema["required"] = required.into();
        }
        if !respelt.is_empty() {
            schema["allOf"] = respelt.into();
        }
        if record.unknown == Unknown::Error {
            schema["additionalProperties"] = false.into();
        }
        schema
    }
}

fn or_null(mut schema: Value) -> Value {
    if let Some(kind) = schema.get_mut("type") {
        *kind = json!([kind, "null"]);
    } else if let Some(Value::Array(alternatives)) = schema.get_mut("anyOf") {
        alternatives.push(json!({"type": "null"}));
    } else if schema != json!({}) {
        return json!({"anyOf": [schema, {"type": "null"}]});
    }
    schema
}

fn any_spelling(field: &Field) -> Value {
    let each: Vec<_> = field.spellings().map(|key| json!({"required": [key]})).collect();
    json!({"anyOf": each})
}

fn reference(name: &str) -> Value {
    json!({"$ref": format!("#/definitions/{name}")})
}

fn described(schema: Value, description: &str) -> Value {
    match schema {
        _ if description.is_empty() => schema,
        // Draft 7 ignores whatever stands beside a reference.
        Value::Object(mut keys) if !keys.contains_key("$ref") => {
            keys.shift_insert(0, "description".into(), description.into());
            keys.into()
        }
        _ => json!({"description": description, "allOf": [schema]}),
    }
}
