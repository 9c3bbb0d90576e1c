//! What a row knows of a node's wiring: addresses, and perhaps the cards that they are on.

use ipnet::IpNet;

use crate::decode::At;
use crate::ir::{Mac, Vlan};
use crate::source::Text;

/// An address, on whichever network holds it.
#[derive(Clone)]
pub struct Attachment {
    pub address: At<IpNet>,
    /// It is not among the row's `addresses`, which has only the primary ones.
    pub is_further: bool,
    pub interface: Option<Interface>,
    pub dns_name: Option<Text>,
}

#[derive(Clone)]
pub struct Interface {
    pub card: Card,
    /// With any, it is a bond.
    pub members: Vec<Card>,
    /// It is said to be a bond or a bridge, but not of what.
    pub lacks_members: bool,
    /// The tag under which it carries the address.
    pub vlan: Option<Vlan>,
}

#[derive(Clone)]
pub struct Card {
    pub name: At<Text>,
    pub mac: Option<At<Mac>>,
}

impl Attachment {
    pub fn primary(address: At<IpNet>) -> Attachment {
        Attachment { address, is_further: false, interface: None, dns_name: None }
    }

    pub fn further(address: At<IpNet>) -> Attachment {
        Attachment { is_further: true, ..Attachment::primary(address) }
    }

    /// Equal for two addresses on one link.
    pub fn place(&self) -> Option<(&Text, Option<Vlan>)> {
        self.interface.as_ref().map(|interface| (&interface.card.name.value, interface.vlan))
    }
}
