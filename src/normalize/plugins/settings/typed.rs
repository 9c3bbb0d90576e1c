//! Reads a project's value for a setting, as the setting's type and its own check demand.

use regex::Regex;
use serde_json::{Value as Json, json};

use crate::decode::{At, Lines, Value, Verbatim};
use crate::diagnostic::{INVALID_VALUE, NO_EFFECT, Reported, Severity, cause, words};
use crate::load::Node;
use crate::normalize::plugins::format::{self, Attribute};
use crate::session::Session;
use crate::source::Text;

pub fn read(
    attribute: &Attribute,
    name: &str,
    node: &Node,
    session: &mut Session<'_>,
) -> Result<Json, Reported> {
    let value = Value { node, span: node.span, key: name };
    let mut texts = match attribute.kind.as_str() {
        "checkbox" => return value.read::<bool>(session).map(Json::from),
        "radio" | "select" => return chosen(attribute, value, session),
        "number" => {
            let number = value.read::<f64>(session)?;
            return Ok(if number.fract() == 0.0 { json!(number as i64) } else { json!(number) });
        }
        "text_list" | "textarea_list" => value.read::<Vec<At<Lines>>>(session)?,
        "password" => vec![value.read::<At<Verbatim>>(session)?.map(|it| Lines(it.0))],
        "text" | "textarea" => vec![value.read(session)?],
        _ => return Ok(format::json(node)),
    };
    for text in &texts {
        validate(attribute, name, text, session)?;
    }
    Ok(match texts.pop_if(|_| !value.is_list()) {
        Some(only) => Json::from(&*only.0),
        None => texts.iter().map(|text| &*text.0).collect(),
    })
}

fn chosen(
    attribute: &Attribute,
    value: Value<'_>,
    session: &mut Session<'_>,
) -> Result<Json, Reported> {
    let text = value.read::<Text>(session)?;
    let choices = || attribute.values.items().iter().map(|it| &it.data);
    let is_chosen =
        |it: &&Node| it.text() == Some(&text) || format::json(it) == format::json(value.node);
    choices().find(is_chosen).map(format::json).ok_or_else(|| {
        let message = format!("`{}` cannot be `{}`", value.key, words::excerpt(&text));
        let diagnostic = INVALID_VALUE.at(value.span, message);
        session.report(diagnostic.suggest(&text, choices().filter_map(Node::text)))
    })
}

fn validate(
    attribute: &Attribute,
    name: &str,
    text: &At<Lines>,
    session: &mut Session<'_>,
) -> Result<(), Reported> {
    let Some(rule) = attribute.regex.get() else { return Ok(()) };
    match Regex::new(&rule.source.0) {
        Ok(pattern) if pattern.is_match(&text.0) => Ok(()),
        Ok(_) => {
            let reason =
                rule.error.as_ref().map_or("it fails the plugin's check", |it| it.0.trim());
            let message = format!("`{name}` is not valid: {}", words::excerpt(reason));
            let diagnostic =
                INVALID_VALUE.at(text.span, message).also(rule.source.span, "the check");
            Err(session.report(diagnostic.help("give a value that this expression matches")))
        }
        Err(_) => {
            let diagnostic = cause!(NO_EFFECT, "unapplied-setting-check")
                .at(text.span, format!("the plugin's check of `{name}` is not applied"))
                .also(rule.source.span, "rackc reads no look-around or back-references")
                .help("check the value yourself");
            session.report(diagnostic.severity(Severity::Note));
            Ok(())
        }
    }
}
