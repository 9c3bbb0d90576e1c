//! Listeners that share a port, and whether anything tells them apart.

use std::net::IpAddr;

use rustc_hash::FxHashMap;

use crate::diagnostic::{CONFLICT, Diagnostics, INCONSISTENT, cause};
use crate::ir::{Balancer, Listener, Site};
use crate::source::{Span, Text};

/// A listener's own port, or the one that it redirects from.
#[derive(Clone, Copy)]
struct Claim<'a> {
    balancer: &'a Balancer,
    listener: &'a Listener,
    is_redirect: bool,
}

impl Claim<'_> {
    fn span(self) -> Span {
        let own = if self.is_redirect { self.listener.redirect_span } else { self.listener.span };
        own.or(self.balancer.span)
    }

    fn is_plain_http(self) -> bool {
        self.is_redirect || self.listener.is_plain_http()
    }

    fn reads_names(self) -> bool {
        self.is_redirect || !self.listener.hosts.is_empty()
    }
}

/// What has been seen on one address and port.
#[derive(Default)]
struct Port<'a> {
    claims: Vec<Claim<'a>>,
    hosts: FxHashMap<&'a Text, (&'a Text, Span)>,
}

pub fn check(site: &Site, diagnostics: &mut Diagnostics) {
    // After an error, such as a name given twice, two balancers may stand for one.
    if diagnostics.has_errors() {
        return;
    }
    let mut ports: FxHashMap<_, Port<'_>> = FxHashMap::default();
    for balancer in &site.balancers {
        for listener in &balancer.listeners {
            let bind = listener.bind.filter(|ip| !ip.is_unspecified());
            let redirect = listener.redirect_port.map(|number| (number, true));
            for (number, is_redirect) in [(listener.port, false)].into_iter().chain(redirect) {
                let claim = Claim { balancer, listener, is_redirect };
                ports.entry((bind, number)).or_default().add(claim, bind, number, diagnostics);
            }
        }
    }
}

impl<'a> Port<'a> {
    fn add(
        &mut self,
        claim: Claim<'a>,
        bind: Option<IpAddr>,
        number: u16,
        diagnostics: &mut Diagnostics,
    ) {
        let place =
            format!("port {number}{}", bind.map_or(String::new(), |ip| format!(" of {ip}")));
        let name = &claim.listener.name;
        let rivals = self.claims.iter().copied();
        let mut rivals =
            rivals.filter(|rival| bind.is_some() || may_meet(claim.balancer, rival.balancer));
        let differs = |rival: &Claim<'_>| {
            (claim.reads_names() || rival.reads_names())
                && claim.is_plain_http() != rival.is_plain_http()
        };
        if let Some(first) = rivals.clone().find(differs) {
            let speech =
                |own: Claim<'_>| if own.is_plain_http() { "plain HTTP" } else { "TLS or TCP" };
            let diagnostic = CONFLICT
                .at(claim.span(), format!("{place} cannot take both plain HTTP and other traffic"))
                .label(format!("`{name}` takes {}", speech(claim)))
                .also(first.span(), format!("`{}` takes {}", first.listener.name, speech(first)));
            diagnostics.push(diagnostic.help("give one of them another port"));
        } else if let Some(first) =
            rivals.find(|rival| are_confused(claim.listener, rival.listener))
        {
            let other = &first.listener.name;
            let diagnostic = cause!(INCONSISTENT, "shared-listener-port")
                .at(claim.span(), format!("`{other}` and `{name}` both listen on {place}"))
                .label("connections go to either of them")
                .also(first.span(), format!("`{other}` listens here"));
            diagnostics
                .push(diagnostic.help("give one of them `hosts`, or another port or address"));
        }
        for (index, host) in claim.listener.hosts.iter().enumerate() {
            let at = claim.listener.host_spans.get(index).copied().unwrap_or(claim.span());
            let (other, first) = *self.hosts.entry(host).or_insert((name, at));
            if other != name {
                let diagnostic = CONFLICT
                    .at(at, format!("`{other}` and `{name}` both serve `{host}`"))
                    .also(first, format!("`{other}` serves it here"));
                diagnostics.push(diagnostic.help("leave the name to one of them"));
            }
        }
        self.claims.push(claim);
    }
}

/// One listener on a port can take whatever names are left. One with raw options needs it all.
fn are_confused(one: &Listener, other: &Listener) -> bool {
    one.hosts.is_empty() && other.hosts.is_empty()
        || !one.options.is_empty()
        || !other.options.is_empty()
}

/// A balancer that names no nodes may run anywhere.
fn may_meet(one: &Balancer, other: &Balancer) -> bool {
    one.nodes.is_empty()
        || other.nodes.is_empty()
        || one.nodes.iter().any(|node| other.nodes.contains(node))
}
