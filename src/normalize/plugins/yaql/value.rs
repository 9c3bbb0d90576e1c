//! YAQL's values, of which rackc may know only a part.

use std::rc::Rc;

use indexmap::IndexMap;
use serde_json::Value as Json;

use super::Stop;
use crate::source::Text;

#[derive(Clone, Debug)]
pub enum Value {
    Null,
    Bool(bool),
    Whole(i64),
    Fraction(f64),
    Text(Text),
    List(Rc<[Value]>),
    /// What `where` and its like give. Like Python's iterators, it is true even if it is empty,
    /// and is not compared by its items.
    Stream(Rc<[Value]>),
    Map(Rc<Map>),
    /// A node's id in Fuel's database, of which all that is known is that no two nodes share one.
    NodeId(usize),
    /// What `old` gives for data that did not exist.
    Undefined,
    /// It exists, and that is all that is known.
    Unknown,
}

#[derive(Clone, Debug, Default)]
pub struct Map {
    pub entries: IndexMap<Text, Value>,
    /// Fuel had more keys here than these.
    pub is_partial: bool,
}

impl Map {
    pub fn find(&self, key: &str) -> Result<Option<Value>, Stop> {
        match self.entries.get(key) {
            None if self.is_partial => Err(Stop::Unknown),
            found => Ok(found.cloned()),
        }
    }

    pub fn whole(&self) -> Result<&IndexMap<Text, Value>, Stop> {
        if self.is_partial { Err(Stop::Unknown) } else { Ok(&self.entries) }
    }
}

impl Value {
    pub fn text(text: impl Into<Text>) -> Value {
        Value::Text(text.into())
    }

    pub fn map<K: Into<Text>>(entries: impl IntoIterator<Item = (K, Value)>) -> Value {
        Value::Map(Rc::new(Map { entries: keyed(entries), is_partial: false }))
    }

    pub fn partial_map<K: Into<Text>>(entries: impl IntoIterator<Item = (K, Value)>) -> Value {
        Value::Map(Rc::new(Map { entries: keyed(entries), is_partial: true }))
    }

    pub fn of_json(json: &Json) -> Value {
        match json {
            Json::Null => Value::Null,
            Json::Bool(flag) => Value::Bool(*flag),
            Json::Number(number) => {
                let whole = number.as_i64().map(Value::Whole);
                whole.or(number.as_f64().map(Value::Fraction)).unwrap_or(Value::Unknown)
            }
            Json::String(text) => Value::text(text),
            Json::Array(items) => Value::List(items.iter().map(Value::of_json).collect()),
            // Fuel made such a setting up at random.
            Json::Object(entries) if entries.contains_key("generator") => Value::Unknown,
            Json::Object(entries) => {
                Value::map(entries.iter().map(|(key, value)| (key, Value::of_json(value))))
            }
        }
    }

    pub fn is_true(&self) -> Result<bool, Stop> {
        Ok(match self {
            Value::Null => false,
            Value::Bool(flag) => *flag,
            Value::Whole(number) => *number != 0,
            Value::Fraction(number) => *number != 0.0,
            Value::Text(text) => !text.is_empty(),
            Value::List(items) => !items.is_empty(),
            Value::Map(map) => !map.entries.is_empty() || !map.whole()?.is_empty(),
            Value::Stream(_) | Value::NodeId(_) | Value::Undefined => true,
            Value::Unknown => return Err(Stop::Unknown),
        })
    }

    pub fn items(&self) -> Option<&Rc<[Value]>> {
        match self {
            Value::List(items) | Value::Stream(items) => Some(items),
            _ => None,
        }
    }

    pub fn number(&self) -> Option<f64> {
        match self {
            Value::Whole(number) => Some(*number as f64),
            Value::Fraction(number) => Some(*number),
            _ => None,
        }
    }
}

fn keyed<K: Into<Text>>(entries: impl IntoIterator<Item = (K, Value)>) -> IndexMap<Text, Value> {
    entries.into_iter().map(|(key, value)| (key.into(), value)).collect()
}
