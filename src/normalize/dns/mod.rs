//! The project's `dns` settings to the IR.

mod names;
mod records;
mod text;

use ipnet::IpNet;

use self::names::Scope;
pub use self::names::looks_full;
pub use self::text::can_be_plain;
use super::settings::{set, set_some};
use crate::decode::At;
use crate::diagnostic::{INVALID_VALUE, duplicate};
use crate::ir::{self, DnsZone, Site, Soa, reverse, zone_syntax};
use crate::project::dns::{Dns, Seconds, SoaSpec, ZoneSpec};
use crate::session::Session;
use crate::source::Text;

pub fn apply(given: &Dns, site: &mut Site, session: &mut Session<'_>) {
    let (dns, domain) = (&mut site.dns, &site.domain);
    let everywhere = Scope { domain, zone: None };
    dns.span = given.span;
    set_some(&mut dns.serial, given.serial.map(|serial| serial.value));
    set(&mut dns.serial_span, given.serial.map(|serial| serial.span));
    set_some(&mut dns.ttl, seconds(given.ttl));
    let contact = given.contact.as_ref().and_then(|name| everywhere.mailbox(name, session));
    set_some(&mut dns.contact, contact);
    let servers = given.nameservers.iter().map(|name| everywhere.server_named(&name.0));
    replace_if_any(&mut dns.nameservers, servers);
    lay_soa(&given.soa, &mut dns.soa, everywhere, session);
    replace_if_any(&mut dns.secondaries, given.secondaries.iter().copied());
    set_some(&mut dns.directory, given.directory.as_ref().map(|path| path.0.clone()));

    let mut listed = vec![(None, &given.records)];
    let mut zones: Vec<DnsZone> = Vec::new();
    for (name, spec) in given.zones.iter() {
        let Some(zone) = zone(name, spec, domain, session) else { continue };
        listed.push((Some(zone.origin.clone()), &spec.records));
        match zones.iter().find(|first| first.origin == zone.origin) {
            Some(first) => {
                _ = session.report(duplicate("zone", &zone.origin, zone.span, first.span))
            }
            None => zones.push(zone),
        }
    }
    replace_if_any(&mut dns.zones, zones);
    let mut made = Vec::new();
    for (zone, specs) in listed {
        let scope = Scope { domain, zone: zone.as_deref() };
        made.extend(specs.iter().filter_map(|spec| records::read(spec, scope, dns, session)));
    }
    replace_if_any(&mut dns.records, made);
    add_classless_zones(dns);
    let omitted = given.omit.iter().filter_map(|name| everywhere.owner(name, true, session));
    replace_if_any(&mut dns.omit, omitted);
}

fn replace_if_any<T>(field: &mut Vec<T>, items: impl IntoIterator<Item = T>) {
    set(field, Some(Vec::from_iter(items)).filter(|items| !items.is_empty()));
}

fn seconds(time: Option<Seconds>) -> Option<u32> {
    time.map(|time| time.0)
}

fn lay_soa(given: &SoaSpec, soa: &mut Soa, scope: Scope<'_>, session: &mut Session<'_>) {
    set_some(&mut soa.primary, given.primary.as_ref().and_then(|name| scope.server(name, session)));
    set_some(&mut soa.refresh, seconds(given.refresh));
    set_some(&mut soa.retry, seconds(given.retry));
    set_some(&mut soa.expire, seconds(given.expire));
    set_some(&mut soa.minimum, seconds(given.minimum));
    set_some(&mut soa.ttl, seconds(given.ttl));
}

/// The origin that a key of `dns.zones` stands for.
pub fn origin(key: &str) -> Option<Text> {
    match key.parse::<IpNet>() {
        Ok(subnet) => reverse::origin(subnet),
        Err(_) => names::in_full(key, "").filter(|name| !name.is_empty() && !name.contains('*')),
    }
}

fn zone(
    name: &At<Text>,
    spec: &ZoneSpec,
    domain: &str,
    session: &mut Session<'_>,
) -> Option<DnsZone> {
    let Some(origin) = origin(name) else {
        let help = match name.parse::<IpNet>() {
            Ok(IpNet::V4(_)) => "name each /24 of it; a reverse zone is a /8, /16, /24 or smaller",
            Ok(IpNet::V6(_)) => "name its parts, whose prefix lengths must be multiples of 4",
            Err(_) => "write a full domain name, or a subnet",
        };
        session
            .report(INVALID_VALUE.at(name.span, format!("`{name}` cannot be a zone")).help(help));
        return None;
    };
    let scope = Scope { domain, zone: Some(&origin) };
    let mut soa = Soa::default();
    lay_soa(&spec.soa, &mut soa, scope, session);
    Some(DnsZone {
        ttl: seconds(spec.ttl),
        nameservers: spec
            .nameservers
            .iter()
            .filter_map(|name| scope.server(name, session))
            .collect(),
        nameserver_ttl: seconds(spec.nameserver_ttl),
        contact: spec.contact.as_ref().and_then(|name| scope.mailbox(name, session)),
        soa,
        lenient: spec.lenient,
        span: name.span,
        origin,
    })
}

/// To write a pointer under an RFC 2317 name is to ask for that zone.
fn add_classless_zones(dns: &mut ir::Dns) {
    let pointers = dns.records.iter().filter(|record| record.kind == ir::RecordType::Ptr);
    for record in pointers.filter(|record| record.zone.is_none()) {
        let parent = zone_syntax::lineage(&record.name).nth(1);
        if let Some(origin) = parent.filter(|origin| reverse::classless_subnet(origin).is_some())
            && dns.zones.iter().all(|zone| zone.origin != origin)
        {
            dns.zones.push(DnsZone {
                origin: origin.into(),
                span: record.span,
                ..DnsZone::default()
            });
        }
    }
}
