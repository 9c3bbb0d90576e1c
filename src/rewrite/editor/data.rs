//! New values, and how they are spelt among old ones.

use std::net::Ipv4Addr;

use crate::ir::PciAddress;
use crate::load::{Kind, Node};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Data {
    Text(String),
    Number(i128),
    Flag(bool),
    List(Vec<Data>),
    Map(Vec<(&'static str, Data)>),
    /// A mapping whose keys are names.
    Table(Vec<(String, Data)>),
    /// A value that stays on one line in block style too, with any comment to follow it there.
    Line(Box<Data>, Option<String>),
}

/// How the text around a new value is written.
#[derive(Clone, Copy, Default)]
pub struct Manner {
    pub in_flow: bool,
    /// The quote that its neighbours have. Following them keeps a JSON file valid.
    pub quote: Option<char>,
}

impl Manner {
    pub fn like(neighbour: &str, in_flow: bool) -> Manner {
        Manner { in_flow, quote: neighbour.chars().next().filter(|it| ['"', '\''].contains(it)) }
    }

    /// A scalar that every YAML 1.1 reader takes back as this text.
    pub fn scalar(self, text: &str) -> String {
        // The writer quotes an IPv4 address needlessly, and only some PCI addresses.
        let is_plain = || {
            let is_bare = crate::output::yaml::to_string(&text).trim_end() == text;
            (is_bare || text.parse::<Ipv4Addr>().is_ok())
                && !(text.contains(':') && text.parse::<PciAddress>().is_ok())
                && !(self.in_flow && text.contains([':', ',', '?', '[', ']', '{', '}']))
        };
        match self.quote {
            None if is_plain() => text.to_owned(),
            Some('\'') if !text.contains(char::is_control) => {
                format!("'{}'", text.replace('\'', "''"))
            }
            None if text.contains(['"', '\\'])
                && text.chars().all(|letter| matches!(letter, ' '..='~')) =>
            {
                Manner { quote: Some('\''), ..self }.scalar(text)
            }
            _ => serde_json::Value::from(text).to_string(),
        }
    }
}

impl Data {
    pub fn text(text: impl ToString) -> Data {
        Data::Text(text.to_string())
    }

    pub fn texts(texts: impl IntoIterator<Item = impl ToString>) -> Data {
        Data::List(texts.into_iter().map(Data::text).collect())
    }

    pub fn on_one_line(self) -> Data {
        Data::Line(self.into(), None)
    }

    /// The entries, if this is a mapping.
    pub fn entries(&self) -> Option<Vec<(String, Data)>> {
        match self {
            Data::Map(entries) => {
                Some(entries.iter().map(|(key, data)| (key.to_string(), data.clone())).collect())
            }
            Data::Table(entries) => Some(entries.clone()),
            Data::Line(inner, _) => inner.entries(),
            _ => None,
        }
    }

    /// Whether the node says just this.
    pub fn is(&self, node: &Node) -> bool {
        match (self, &node.kind) {
            (Data::Text(text), Kind::Scalar(written, _)) => text == written,
            (Data::Number(number), Kind::Scalar(written, _)) => number.to_string() == *written,
            (Data::Flag(flag), Kind::Scalar(written, _)) => flag.to_string() == *written,
            (Data::List(items), Kind::List(written)) => {
                items.len() == written.len() && items.iter().zip(&**written).all(|(a, b)| a.is(b))
            }
            (Data::Map(entries), Kind::Map(written)) => {
                let has = |(key, data): &(&str, Data)| node.get(key).is_some_and(|it| data.is(it));
                entries.len() == written.len() && entries.iter().all(has)
            }
            (Data::Line(inner, _), _) => inner.is(node),
            _ => false,
        }
    }

    /// The value on one line.
    pub fn inline(&self, manner: Manner) -> String {
        let inner = Manner { in_flow: true, ..manner };
        match self {
            Data::Text(text) => manner.scalar(text),
            Data::Number(number) => number.to_string(),
            Data::Flag(flag) => flag.to_string(),
            Data::List(items) => {
                let items: Vec<_> = items.iter().map(|item| item.inline(inner)).collect();
                format!("[{}]", items.join(", "))
            }
            Data::Map(entries) => {
                let entry = |(key, data): &(&str, Data)| data.under(key, inner, "");
                format!("{{{}}}", entries.iter().map(entry).collect::<Vec<_>>().join(", "))
            }
            Data::Table(entries) => {
                let entry = |(key, data): &(String, Data)| data.under(key, inner, "");
                format!("{{{}}}", entries.iter().map(entry).collect::<Vec<_>>().join(", "))
            }
            Data::Line(data, _) => data.inline(manner),
        }
    }

    /// `key: value`. In block style, `margin` is the line break and indentation of the key.
    pub fn under(&self, key: &str, manner: Manner, margin: &str) -> String {
        let key = manner.scalar(key);
        format!("{key}:{}", self.after_colon(manner, margin))
    }

    /// What follows the colon of the value's key.
    pub fn after_colon(&self, manner: Manner, margin: &str) -> String {
        let has_children = match self {
            Data::Map(_) => true,
            Data::Table(entries) => !entries.is_empty(),
            Data::List(items) => !items.is_empty(),
            _ => false,
        };
        let margin = format!("{margin}  ");
        match (manner.in_flow, has_children) {
            (true, _) => format!(" {}", self.inline(manner)),
            (false, false) => format!(" {}", self.block(manner, &margin)),
            (false, true) => format!("{margin}{}", self.block(manner, &margin)),
        }
    }

    /// The value as an item of a list.
    pub fn item(&self, manner: Manner, margin: &str) -> String {
        if manner.in_flow {
            return self.inline(manner);
        }
        format!("- {}", self.block(manner, &format!("{margin}  ")))
    }

    pub fn block(&self, manner: Manner, margin: &str) -> String {
        let lines: Vec<_> = match self {
            Data::List(items) => items.iter().map(|item| item.item(manner, margin)).collect(),
            Data::Map(entries) => {
                entries.iter().map(|(key, data)| data.under(key, manner, margin)).collect()
            }
            Data::Table(entries) => {
                entries.iter().map(|(key, data)| data.under(key, manner, margin)).collect()
            }
            Data::Line(data, Some(comment)) => {
                vec![format!("{}  # {comment}", data.inline(manner))]
            }
            _ => Vec::new(),
        };
        if lines.is_empty() { self.inline(manner) } else { lines.join(margin) }
    }
}
