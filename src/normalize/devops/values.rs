//! The values of a template that need a reader of their own.

use ipnet::IpNet;

use super::format::{HardwareParams, LibvirtParams};
use crate::decode::{At, Decode, INVALID_VALUE, Map, Scalar, Shape, Value, scalars};
use crate::diagnostic::{Reported, Severity};
use crate::ir::{BondMode, Place, Subnet};
use crate::load::Node;
use crate::session::Session;
use crate::source::Text;

scalars! {
    Subnet: Text, "a subnet, or a block and a prefix", "write 10.0.0.0/24, or 10.0.0.0/16:24 for any free /24 in that /16", parse_net;
}

fn parse_net(text: &str) -> Option<Subnet> {
    let (start, last_length) = text.rsplit_once('/')?;
    let Some((length, prefix)) = last_length.split_once(':') else {
        return IpNet::parse(text).map(Subnet::Given);
    };
    let prefix: u8 = prefix.trim().parse().ok()?;
    let blocks: Vec<IpNet> =
        format!("{start}/{length}").split(',').map(IpNet::parse).collect::<Option<_>>()?;
    let fits =
        blocks.iter().all(|block| (block.prefix_len()..=block.max_prefix_len()).contains(&prefix));
    fits.then_some(Subnet::Within { blocks, prefix })
}

/// An address, or an index into the pool's subnet.
#[derive(Clone, Copy, Debug)]
pub struct Position(pub Place);

impl Decode for Position {
    fn decode(value: Value<'_>, session: &mut Session<'_>) -> Result<Self, Reported> {
        // fuel-devops took `'+5'` for a literal address and wrote it into the XML as it was.
        if let crate::load::Kind::Scalar(text, crate::load::Style::Quoted) = &value.node.kind
            && text.starts_with('+')
        {
            let diagnostic = INVALID_VALUE
                .at(value.span, format!("`'{text}'` in quotes is neither an address nor an index"));
            return Err(session.report(diagnostic.help("remove the quotes")));
        }
        Place::decode(value, session).map(Position)
    }

    fn shape() -> Shape {
        Place::shape()
    }
}

/// The two ends of a range.
#[derive(Clone, Copy, Debug)]
pub struct Ends(pub [At<Place>; 2]);

impl Decode for Ends {
    fn decode(value: Value<'_>, session: &mut Session<'_>) -> Result<Self, Reported> {
        let ends = Vec::<At<Position>>::decode(value, session)?;
        match ends[..] {
            [first, last] => Ok(Ends([first, last].map(|end| end.map(|position| position.0)))),
            _ if value.node.items().len() == 2 => Err(Reported),
            _ => Err(session.report(
                INVALID_VALUE
                    .at(value.span, "a range needs exactly two ends")
                    .help("write `[first, last]`"),
            )),
        }
    }

    fn shape() -> Shape {
        Vec::<Position>::shape()
    }
}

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
