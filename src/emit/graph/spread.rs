//! The addresses that a set of nodes has on one link, as a short label.

use std::fmt::{self, Display};
use std::net::IpAddr;

use crate::ir::IpRange;

#[derive(Clone, Copy, Default)]
pub struct Spread {
    range: Option<IpRange>,
    count: u128,
}

impl Spread {
    pub fn add(&mut self, address: IpAddr) {
        let IpRange { first, last } =
            self.range.unwrap_or(IpRange { first: address, last: address });
        self.range = Some(IpRange { first: first.min(address), last: last.max(address) });
        self.count += 1;
    }
}

/// `10.0.0.2–.9` is every address between the two, and `10.0.0.2 … .9` only some of them.
impl Display for Spread {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(range) = self.range else { return Ok(()) };
        let joint = match self.count {
            _ if range.size() == 1 => return range.first.fmt(out),
            count if count == range.size() => "–",
            2 => ", ",
            _ => " … ",
        };
        let (first, last) = (range.first.to_string(), range.last.to_string());
        let shared = first.bytes().zip(last.bytes()).take_while(|(one, other)| one == other);
        let own = last[..shared.count()].rfind(['.', ':']).unwrap_or(0);
        write!(out, "{first}{joint}{}", &last[own..])
    }
}
