//! How models write subnets and the places in them.

use ipnet::IpNet;

use super::{Place, Subnet};
use crate::decode::{At, Decode, Scalar, Shape, Value, scalars};
use crate::diagnostic::{INVALID_VALUE, Reported};
use crate::load::{Kind, Style};
use crate::session::Session;

scalars! {
    Subnet: Text, "a subnet, or a block and a prefix",
        "write 10.0.0.0/24, or 10.0.0.0/16:24 for any free /24 in that /16",
        parse_subnet;
}

fn parse_subnet(text: &str) -> Option<Subnet> {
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
        if let Kind::Scalar(text, Style::Quoted) = &value.node.kind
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
