//! Sorts one machine's listeners by port, and says how each port tells its listeners apart.

use std::cmp::Reverse;
use std::net::IpAddr;

use indexmap::{IndexMap, IndexSet};
use serde::Serialize;

use crate::ir::names::{Distinct, file_name};
use crate::ir::{Balancer, Listener, Protocol, Site};
use crate::source::Text;

/// A listener, under a name that is its own on the machine.
#[derive(Serialize)]
pub struct Service<'a> {
    id: String,
    listener: &'a Listener,
    /// Set if it has its port to itself, so that no frontend stands before it.
    socket: Option<Socket>,
}

#[derive(Clone, Serialize)]
struct Socket {
    /// Empty for every address.
    addresses: Vec<IpAddr>,
    port: u16,
    /// The machine may not have the addresses at the moment.
    is_floating: bool,
}

#[derive(Serialize)]
pub struct Frontend<'a> {
    id: String,
    /// One without a socket gets its connections from the frontend that has the port.
    socket: Option<Socket>,
    reads: Reading,
    certificates: IndexSet<&'a Text>,
    /// The first that matches holds: whole names, then wildcards from the longest.
    routes: Vec<Route<'a>>,
    /// Where other names go.
    fallback: Option<String>,
}

/// Where a frontend finds the name that a client wants.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
enum Reading {
    /// In the `Host` header.
    Http,
    /// In the `Host` header, once TLS is ended.
    Https,
    /// In the handshake of the TLS that it ends.
    Tls,
    /// In the handshake of TLS that passes through.
    Passthrough,
}

#[derive(Serialize)]
struct Route<'a> {
    /// A whole name, or what follows the `*` of a wildcard.
    name: &'a str,
    is_suffix: bool,
    to: String,
}

/// What a port offers for one listener: the service, its cache, or its redirect.
struct Offer<'a> {
    service: usize,
    listener: &'a Listener,
    reads: Reading,
    to: String,
}

pub fn of<'a>(balancers: &[&'a Balancer], site: &Site) -> (Vec<Service<'a>>, Vec<Frontend<'a>>) {
    let (mut services, mut ids) = (Vec::new(), Distinct::default());
    let mut ports: IndexMap<_, Vec<Offer<'_>>> = IndexMap::new();
    for balancer in balancers {
        for listener in &balancer.listeners {
            let id = match balancer.name == listener.name {
                true => word(&listener.name),
                false => format!("{}.{}", word(&balancer.name), word(&listener.name)),
            };
            let id = ids.claim(id, &listener.name);
            let bind = listener.bind.filter(|ip| !ip.is_unspecified() || ip.is_ipv6());
            let mut offer = |port, reads, to| {
                let offer = Offer { service: services.len(), listener, reads, to };
                ports.entry((bind, port)).or_default().push(offer);
            };
            let to = if listener.cached { format!("{id}:cache") } else { id.clone() };
            offer(listener.port, reading(listener), to);
            if let Some(port) = listener.redirect_port {
                offer(port, Reading::Http, format!("{id}:redirect"));
            }
            services.push(Service { id, listener, socket: None });
        }
    }
    let mut frontends = Vec::new();
    for ((bind, port), mut offers) in ports {
        let vips: Vec<_> = site.vips_at(bind).collect();
        let addresses = bind.into_iter().chain(vips.iter().skip(1).map(|twin| twin.ip.0)).collect();
        let socket = Socket { addresses, port, is_floating: !vips.is_empty() };
        let is_alone = offers.len() == 1;
        offers.retain(|offer| {
            let service = &mut services[offer.service];
            let is_plain = is_alone && offer.listener.hosts.is_empty();
            // Raw options may be of either side, so they need a section that is both.
            let is_direct =
                offer.to == service.id && (is_plain || !offer.listener.options.is_empty());
            if is_direct {
                service.socket = Some(socket.clone());
            }
            !is_direct
        });
        let place = match (vips.first(), bind) {
            (Some(vip), _) => word(&vip.name),
            (None, Some(address)) => address.to_string(),
            (None, None) => "any".into(),
        };
        let id = ids.claim(format!("{place}:{port}"), &place);
        frontends.extend(sharing(id, socket, &offers));
    }
    (services, frontends)
}

fn word(name: &str) -> String {
    file_name(name).replace('+', "_")
}

fn reading(listener: &Listener) -> Reading {
    match (listener.protocol, listener.certificate.is_some()) {
        (Protocol::Http, false) => Reading::Http,
        (Protocol::Http, true) => Reading::Https,
        (Protocol::Tcp, true) => Reading::Tls,
        (Protocol::Tcp, false) => Reading::Passthrough,
    }
}

/// Where a port's listeners treat TLS differently, the handshake chooses among inner frontends.
fn sharing<'a>(id: String, socket: Socket, offers: &[Offer<'a>]) -> Vec<Frontend<'a>> {
    let readings: IndexSet<_> = offers.iter().map(|offer| offer.reads).collect();
    let reading_only = |id: String, socket, reads| {
        let own = offers.iter().filter(|offer| offer.reads == reads);
        frontend(id, socket, reads, own.map(|offer| (offer.listener, offer.to.clone())))
    };
    let Some(&first) = readings.first() else { return Vec::new() };
    // Nothing tells plain HTTP from the rest, which has been reported.
    if readings.len() == 1 || readings.contains(&Reading::Http) {
        return vec![reading_only(id, Some(socket), first)];
    }
    let inner_id =
        |reads| format!("{id}:{}", if reads == Reading::Https { "https" } else { "tls" });
    let targets = offers.iter().map(|offer| match offer.reads {
        Reading::Passthrough => (offer.listener, offer.to.clone()),
        ending => (offer.listener, format!("{}:inward", inner_id(ending))),
    });
    let outer = frontend(id.clone(), Some(socket), Reading::Passthrough, targets);
    let ending = readings.iter().filter(|reads| **reads != Reading::Passthrough);
    let inner = ending.map(|&reads| reading_only(inner_id(reads), None, reads));
    [outer].into_iter().chain(inner).collect()
}

fn frontend<'a>(
    id: String,
    socket: Option<Socket>,
    reads: Reading,
    targets: impl Iterator<Item = (&'a Listener, String)>,
) -> Frontend<'a> {
    let (mut certificates, mut routes, mut fallback) = (IndexSet::new(), Vec::new(), None);
    for (listener, to) in targets {
        let ends_tls = matches!(reads, Reading::Https | Reading::Tls);
        let certificate = listener.certificate.as_ref().filter(|_| ends_tls);
        routes.extend(listener.hosts.iter().map(|host| Route {
            name: host.trim_start_matches('*'),
            is_suffix: host.starts_with('*'),
            to: to.clone(),
        }));
        if listener.hosts.is_empty() && fallback.is_none() {
            fallback = Some(to);
            // A client that asks for no known name is shown the first certificate.
            certificate.into_iter().for_each(|own| _ = certificates.shift_insert(0, own));
        }
        certificates.extend(certificate);
    }
    routes.sort_by_key(|route| route.is_suffix.then_some(Reverse(route.name.len())));
    Frontend { id, socket, reads, certificates, routes, fallback }
}
