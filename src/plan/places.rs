//! Turns the indexes and addresses that a model writes into addresses of one subnet.

use std::net::IpAddr;

use ipnet::IpNet;

use crate::decode::At;
use crate::diagnostic::{Diagnostics, Severity};
use crate::ir::{Bounds, IpRange, Place};
use crate::rules::{OUTSIDE_SUBNET, backward};
use crate::source::Span;

/// Resolves places in one subnet, reporting those that fall outside it.
pub struct Places<'a> {
    pub network: &'a str,
    pub subnet: IpNet,
    pub declared_at: Span,
    pub diagnostics: &'a mut Diagnostics,
}

impl Places<'_> {
    pub fn any(&mut self, place: At<Place>) -> Option<IpAddr> {
        // A default that does not fit a tiny subnet is no mistake of the model's.
        let is_written = !place.span.is_none() || matches!(place.value, Place::Address(_));
        place
            .within(self.subnet)
            .or_else(|| is_written.then(|| self.refuse(place, "is outside"))?)
    }

    pub fn host(&mut self, place: At<Place>) -> Option<IpAddr> {
        let address = self.any(place)?;
        let is_host = IpRange::hosts(self.subnet).contains(address);
        is_host.then_some(address).or_else(|| self.refuse(place, "is not a host address of"))
    }

    /// An address of the subnet's family that lies outside it. Only a gateway can be there.
    pub fn outside(&mut self, place: At<Place>) -> Option<IpAddr> {
        let (Place::Address(ip), network, subnet) = (place.value, self.network, self.subnet) else {
            return None;
        };
        let is_unicast = !ip.is_unspecified() && !ip.is_multicast() && !ip.is_loopback();
        if subnet.contains(&ip) || ip.is_ipv4() != subnet.addr().is_ipv4() || !is_unicast {
            return None;
        }
        let is_link_local = match ip {
            IpAddr::V4(ip) => ip.is_link_local(),
            IpAddr::V6(ip) => ip.is_unicast_link_local(),
        };
        if !is_link_local && IpRange::hosts(subnet).size() > 2 {
            let message =
                format!("the gateway {ip} is outside {subnet}, the subnet of `{network}`");
            let help =
                "correct it if it is a slip; if it is right, add `# rackc: allow(outside-subnet)`";
            let diagnostic = OUTSIDE_SUBNET.at(place.span, message).severity(Severity::Warning);
            self.diagnostics
                .push(diagnostic.label("nodes will look for it directly on the link").help(help));
        }
        Some(ip)
    }

    fn refuse(&mut self, place: At<Place>, relation: &str) -> Option<IpAddr> {
        let (network, subnet) = (self.network, self.subnet);
        let diagnostic = OUTSIDE_SUBNET
            .at(
                place.span.or(self.declared_at),
                format!("{place} {relation} {subnet}, the subnet of `{network}`"),
            )
            .also(self.declared_at, "the subnet comes from here")
            .help(format!("the hosts of this subnet are {}", IpRange::hosts(subnet)));
        self.diagnostics.push(diagnostic);
        self.diagnostics.mark_model_partial();
        None
    }

    fn range(&mut self, [first, last]: &Bounds, is_used: bool) -> Option<IpRange> {
        let ends = (self.any(*first), self.any(*last));
        let range = IpRange { first: ends.0?, last: ends.1? };
        if range.first > range.last && !first.span.or(last.span).is_none() {
            let diagnostic = backward(range, first.span.or(self.declared_at), last.span);
            self.diagnostics.push(if is_used {
                diagnostic.severity(Severity::Error)
            } else {
                diagnostic
            });
        }
        Some(range)
    }

    pub fn named_range(&mut self, bounds: &Bounds) -> Option<IpRange> {
        self.range(bounds, false)
    }

    /// The range without the subnet's own and broadcast addresses.
    pub fn usable_range(&mut self, bounds: &Bounds) -> Option<IpRange> {
        let (range, hosts) = (self.range(bounds, true)?, IpRange::hosts(self.subnet));
        let range =
            IpRange { first: range.first.max(hosts.first), last: range.last.min(hosts.last) };
        (range.first <= range.last).then_some(range)
    }
}
