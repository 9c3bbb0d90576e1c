//! The values of a template that need a reader of their own.

use super::format::{HardwareParams, LibvirtParams};
use crate::decode::{At, Decode, Map, Scalar, Shape, Value};
use crate::diagnostic::{INVALID_VALUE, Reported, Severity};
use crate::ir::{BondMode, Ends};
use crate::load::Node;
use crate::session::Session;
use crate::source::Text;

#[derive(Clone, Debug)]
pub enum Ranges {
    Named(Map<Text, Ends>),
    Listed(Vec<At<Option<Ends>>>),
}

impl Decode for Ranges {
    fn decode(value: Value<'_>, session: &mut Session<'_>) -> Result<Self, Reported> {
        if value.is_list() {
            Vec::decode(value, session).map(Ranges::Listed)
        } else {
            Map::decode(value, session).map(Ranges::Named)
        }
    }

    fn absent() -> Option<Self> {
        Some(Ranges::Listed(Vec::new()))
    }

    fn shape() -> Shape {
        Shape::Either(vec![Map::<Text, Ends>::shape(), Vec::<Option<Ends>>::shape()])
    }
}

/// A word, or `name: value`, which YAML reads as a mapping unless it is quoted.
#[derive(Clone, Debug)]
pub struct Feature(pub Text);

impl Decode for Feature {
    fn decode(value: Value<'_>, session: &mut Session<'_>) -> Result<Self, Reported> {
        let Some((key, content)) = value.entries().next() else {
            return Text::decode(value, session).map(Feature);
        };
        let (key, content) = (Text::decode(key, session)?, Text::decode(content, session)?);
        Ok(Feature(format!("{key}: {content}").into()))
    }

    fn shape() -> Shape {
        Shape::Either(vec![Text::shape(), Map::<Text, Text>::shape()])
    }
}

/// A driver's parameters, which can be read only once the driver is known.
#[derive(Clone, Debug)]
pub struct DriverParams(pub Node);

impl Decode for DriverParams {
    fn decode(value: Value<'_>, session: &mut Session<'_>) -> Result<Self, Reported> {
        Node::decode(value, session).map(DriverParams)
    }

    fn shape() -> Shape {
        Shape::Either(vec![LibvirtParams::shape(), HardwareParams::shape()])
    }
}

/// A bond's mode. fuel-devops took any word, so one that Linux lacks is only a warning.
#[derive(Clone, Copy, Debug)]
pub struct Aggregation(pub BondMode);

impl Decode for Aggregation {
    fn decode(value: Value<'_>, session: &mut Session<'_>) -> Result<Self, Reported> {
        let word = Text::decode(value, session)?;
        Ok(Aggregation(BondMode::parse(&word).unwrap_or_else(|| {
            let diagnostic = INVALID_VALUE
                .at(value.span, format!("Linux has no bond mode `{word}`"))
                .label(format!("`{}` is used in its place", BondMode::default()))
                .suggest(&word, BondMode::CHOICES.iter().copied());
            session.report(diagnostic.severity(Severity::Warning));
            BondMode::default()
        })))
    }

    fn shape() -> Shape {
        BondMode::shape()
    }
}
