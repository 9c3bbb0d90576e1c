//! Values of any shape, which belong to another program.

use serde_json::Value as Json;

use super::{Decode, Lines, Map, Shape, Value, Verbatim};
use crate::diagnostic::Reported;
use crate::load::{Kind, Style, scalar};
use crate::session::Session;
use crate::source::{Text, is_credential};

/// A plain scalar is a number only if it would be written back the same, so `1.30`, `0644` and a
/// MAC stay text.
#[derive(Clone, Debug)]
pub struct Data(pub Json);

impl Decode for Data {
    const IS_VERBATIM: bool = true;

    fn decode(value: Value<'_>, session: &mut Session<'_>) -> Result<Self, Reported> {
        // A password such as `a: b` or `#1` must not be read as YAML.
        let variable = session.sources.variable_at(value.span);
        if variable.is_some_and(|found| found.value.is_some()) && is_credential(value.key) {
            return Ok(Data(Json::from(&*Verbatim::decode(value, session)?.0)));
        }
        Ok(Data(match &value.node.kind {
            _ if value.node.is_null() => Json::Null,
            Kind::Invalid => return Err(Reported),
            Kind::List(_) => {
                Vec::<Data>::decode(value, session)?.into_iter().map(|item| item.0).collect()
            }
            Kind::Map(_) => {
                let entries = Map::<Text, Data>::decode(value, session)?.0.into_iter();
                entries.map(|(key, content)| (String::from(key), content.0)).collect()
            }
            Kind::Scalar(text, style) => match typed(text).filter(|_| *style == Style::Plain) {
                Some(typed) => typed,
                None => Json::from(&*Lines::decode(value, session)?.0),
            },
        }))
    }

    fn absent() -> Option<Self> {
        Some(Data(Json::Null))
    }

    fn shape() -> Shape {
        Shape::Any
    }
}

fn typed(text: &str) -> Option<Json> {
    let number = text.parse::<serde_json::Number>().ok();
    // YAML 1.1 would read `1e21` back as text.
    let number = number.filter(|number| number.to_string() == text && !text.contains('e'));
    scalar::boolean(text).map(Json::Bool).or(number.map(Json::Number))
}
