//! `environment_config.yaml`, the three files of form fields, and restrictions.

use super::{Lenient, WithTree};
use crate::decode::{At, Decode, Ignored, Lines, Map, Shape, Value, choice, record};
use crate::diagnostic::Reported;
use crate::load::Node;
use crate::normalize::plugins::condition::Condition;
use crate::session::Session;
use crate::source::Text;

record! {
    /// The settings that a project can give the plugin.
    pub struct EnvironmentConfig(Snake, Open) {
        /// Each setting by name. The name `metadata` describes the plugin as a whole.
        attributes: Section,
    }

    /// One setting.
    pub struct Attribute(Snake, Open) {
        /// `text`, `textarea`, `password`, `checkbox`, `radio`, `select`, `text_list`, `number`,
        /// `file` or `hidden`.
        kind as "type": Text,
        /// A name for people.
        _label: Lines,
        /// Its place in Fuel's form. Required in `environment_config.yaml`.
        weight: Option<i128>,
        /// The default. Write a number in quotes.
        value: Node,
        /// What the setting does.
        _description: Ignored,
        /// The choices of a `radio` or `select`.
        values: Lenient<Vec<Alternative>>,
        /// What a text must contain.
        regex: Lenient<Validation>,
        /// When the setting does not apply.
        restrictions: Vec<Restriction>,
    }

    /// One choice of a setting.
    pub struct Alternative(Snake, Open) {
        /// The value.
        data: Node,
        /// A name for people.
        _label: Ignored,
        /// When it cannot be chosen.
        restrictions: Vec<Restriction>,
    }

    /// A check on a setting's text.
    pub struct Validation(Snake, Open) {
        /// A regular expression that must be found somewhere in the text.
        source: At<Lines>,
        /// What to tell whoever gave a wrong value.
        error: Option<Lines>,
    }

    /// What holds for a whole group of settings. Further keys reach the nodes unchanged.
    pub struct SectionMetadata(Snake, Ignore) {
        /// When the plugin should not be enabled.
        restrictions: Vec<Restriction>,
    }

    /// A condition under which something is not available.
    pub struct RestrictionRule(Snake, Open) {
        /// The restriction applies when this is true.
        condition: Condition,
        /// Why it applies.
        message: Option<Lines>,
        /// What Fuel's form does about it.
        _action: Lenient<Action>,
        /// Whether reading a missing setting is an error. Otherwise it gives null.
        strict: bool = true,
    }
}

choice! {
    pub enum Action {
        Disable = "disable",
        Hide = "hide",
        None = "none",
    }
}

/// `"condition"`, `{"condition": "message"}`, or a [`RestrictionRule`] in full.
#[derive(Clone, Debug)]
pub struct Restriction(pub RestrictionRule);

impl Decode for Restriction {
    fn decode(value: Value<'_>, session: &mut Session<'_>) -> Result<Self, Reported> {
        let is_own_key =
            |key: &str| RestrictionRule::record().fields.iter().any(|it| it.key == key);
        let (condition, message) = match value.entries().next() {
            None => (value, None),
            Some((key, message)) if value.node.entries().len() == 1 && !is_own_key(message.key) => {
                (key, message.read(session)?)
            }
            Some(_) => return RestrictionRule::decode(value, session).map(Restriction),
        };
        Ok(Restriction(RestrictionRule {
            span: value.span,
            condition: Condition::decode(condition, session)?,
            message,
            _action: Lenient(None),
            strict: true,
        }))
    }

    fn shape() -> Shape {
        let short = Map::<Condition, Lines>::shape();
        Shape::Either(vec![Condition::shape(), RestrictionRule::shape(), short])
    }
}

/// Settings that belong together.
#[derive(Clone, Debug, Default)]
pub struct Section {
    pub metadata: Option<WithTree<SectionMetadata>>,
    pub attributes: Vec<(At<Text>, Attribute)>,
}

impl Decode for Section {
    fn decode(value: Value<'_>, session: &mut Session<'_>) -> Result<Self, Reported> {
        let mut section = Section::default();
        for (name, tree) in Map::<At<Text>, Node>::decode(value, session)?.0 {
            let content = value.child(&tree, &name);
            if name.value == "metadata" {
                section.metadata = content.read(session).unwrap_or_default();
            } else if let Ok(attribute) = content.read(session) {
                section.attributes.push((name, attribute));
            }
        }
        Ok(section)
    }

    fn absent() -> Option<Self> {
        Some(Section::default())
    }

    fn shape() -> Shape {
        let value = Shape::Either(vec![Attribute::shape(), SectionMetadata::shape()]);
        Shape::Map { key: Text::shape().into(), value: value.into() }
    }
}

impl Section {
    pub fn attribute(&self, name: &str) -> Option<&Attribute> {
        self.attributes.iter().find(|(key, _)| key.value == name).map(|(_, attribute)| attribute)
    }
}
