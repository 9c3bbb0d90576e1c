//! The `bus-address` of a port, which Ardana pastes into a udev rule unread.

use std::fmt;
use std::ops::Deref;

use crate::decode::{At, Decode, Shape, Value};
use crate::diagnostic::{NO_EFFECT, Reported, cause};
use crate::ir::PciAddress;
use crate::session::Session;

#[derive(Clone, Copy, Debug)]
pub struct BusAddress(At<PciAddress>);

impl Deref for BusAddress {
    type Target = At<PciAddress>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl fmt::Display for BusAddress {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.value.fmt(out)
    }
}

impl Decode for BusAddress {
    /// Before there were `multi-port` ports, sites went on with the rule after the address.
    fn decode(value: Value<'_>, session: &mut Session<'_>) -> Result<Self, Reported> {
        let before_rule = value.node.text().and_then(|text| text.split_once("/*"));
        let Some(address) = before_rule.and_then(|(start, _)| start.parse::<PciAddress>().ok())
        else {
            return At::decode(value, session).map(BusAddress);
        };
        let diagnostic = cause!(NO_EFFECT, "udev-rule-in-bus-address")
            .at(value.span, format!("rackc reads only {address} of this, and not the udev rule"));
        session
            .report(diagnostic.help("for a card's second port, use `multi-port` and `port-num`"));
        Ok(BusAddress(At::new(address, value.span)))
    }

    fn shape() -> Shape {
        PciAddress::shape()
    }
}
