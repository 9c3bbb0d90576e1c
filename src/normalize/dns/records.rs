//! One of the project's own DNS records.

use std::net::IpAddr;

use super::names::{Scope, looks_full};
use super::text;
use crate::diagnostic::{INVALID_VALUE, cause, words};
use crate::ir::{DOUBTFUL_RECORD, Dns, DnsRecord, Flaw, RecordType, names, reverse, zone_syntax};
use crate::project::dns::RecordSpec;
use crate::session::Session;
use crate::source::Text;

pub fn read(
    spec: &RecordSpec,
    scope: Scope<'_>,
    dns: &Dns,
    session: &mut Session<'_>,
) -> Option<DnsRecord> {
    let written = &*spec.value.0;
    let kind = spec.kind.unwrap_or_else(|| implied_type(written.trim(), scope));
    let name = scope.owner(&spec.name, kind == RecordType::Ptr, session)?;
    let mut record = DnsRecord {
        name: in_classless_zone(&name, dns)
            .filter(|_| kind == RecordType::Ptr && scope.zone.is_none())
            .unwrap_or(name),
        kind,
        ttl: spec.ttl.map(|ttl| ttl.0),
        zone: scope.zone.map(Text::new),
        span: spec.name.span,
        value_span: spec.value.span,
        ..DnsRecord::default()
    };
    let read = match kind {
        RecordType::Txt => text::read(written, &mut record, session),
        _ => read_data(written, &mut record, scope, session),
    };
    let zone = scope.zone.map_or_else(|| dns.zone_holding(&record.name), |origin| dns.zone(origin));
    let is_lenient = zone.is_some_and(|zone| zone.lenient);
    let (at, text, what, help) = match read
        .map_or_else(|form| Some(Flaw::Value(form)), |()| record.flaw())
    {
        Some(Flaw::Value(form)) => (spec.value.span, written, "the value", form),
        Some(Flaw::Target) if !is_lenient => {
            (spec.value.span, written, "the value", "name a host, in letters, digits and hyphens")
        }
        Some(Flaw::Name) if !is_lenient => (
            spec.name.span,
            spec.name.as_str(),
            "the name",
            "use letters, digits and hyphens; only other types than A, AAAA and MX can have `_`",
        ),
        _ => {
            check_final_dot(&spec.name, &record, scope, dns, session);
            return Some(record);
        }
    };
    let message = format!("`{}` cannot be {what} of a record of type {kind}", words::excerpt(text));
    session.report(INVALID_VALUE.at(at, message).help(help));
    session.diagnostics.mark_model_partial();
    None
}

fn implied_type(value: &str, scope: Scope<'_>) -> RecordType {
    match value.parse() {
        Ok(IpAddr::V4(_)) => RecordType::A,
        Ok(IpAddr::V6(_)) => RecordType::Aaaa,
        // A mistyped address must not pass for a name.
        Err(_) if value.chars().all(|letter| letter.is_ascii_digit() || letter == '.') => {
            RecordType::A
        }
        Err(_) if scope.zone.is_some_and(reverse::is_reverse) => RecordType::Ptr,
        Err(_) => RecordType::Cname,
    }
}

/// Where the pointer of an address is, if the address has an RFC 2317 zone.
fn in_classless_zone(name: &str, dns: &Dns) -> Option<Text> {
    let ip = reverse::address(name).filter(|ip| reverse::name(*ip) == name)?;
    reverse::classless_name(ip, dns.zones.iter().map(|zone| zone.origin.as_str()))
}

/// Fills in the record's value, with every name in full. Fails with the form that it should have.
fn read_data(
    written: &str,
    record: &mut DnsRecord,
    scope: Scope<'_>,
    session: &mut Session<'_>,
) -> Result<(), &'static str> {
    let mut given = Vec::new();
    for entry in zone_syntax::entries(written) {
        if entry.fault.is_some() {
            return Err("close each quote and parenthesis");
        }
        // What follows a pasted key is a remark. Anywhere else, half of the value would be lost.
        if entry.comment.is_some() && !written.contains('(') {
            return Err("put a text that holds `;` in double quotes");
        }
        given.extend(entry.words);
    }
    let mut data = Vec::new();
    for (position, word) in given.iter().enumerate() {
        let is_name = record.kind.has_name_at(position, &given);
        match is_name.then(|| scope.target(word)) {
            None => data.push(zone_syntax::escaped(word)),
            Some(None) => {
                return Err("write a domain name in letters, digits, `-` and `_`, without quotes");
            }
            Some(Some((name, is_assumed_full))) => {
                if word.ends_with('.')
                    && !name.is_empty()
                    && !name.contains('.')
                    && name != "localhost"
                {
                    let message = format!("`{word}` is published as a top-level domain");
                    let diagnostic =
                        cause!(DOUBTFUL_RECORD, "stray-dot").at(record.value_span, message);
                    session
                        .report(diagnostic.help(format!("for a host of the zone, write `{name}`")));
                }
                data.push(format!("{name}."));
                record.assumed_full.extend(is_assumed_full.then_some(name));
            }
        }
    }
    record.value = data.join(" ").into();
    Ok(())
}

/// A name of another domain that lacks its final dot ends up inside this one.
fn check_final_dot(
    written: &str,
    record: &DnsRecord,
    scope: Scope<'_>,
    dns: &Dns,
    session: &mut Session<'_>,
) {
    let name = written.to_lowercase();
    let was_extended = !name.ends_with('.') && !names::is_within(&name, scope.origin());
    let is_foreign = looks_full(&name) || dns.zone_holding(&name).is_some();
    if was_extended && is_foreign && !reverse::is_reverse(&record.name) {
        let message = format!("`{written}` is published as `{}`", record.name);
        let help =
            format!("write `{written}.` for a full name, or `{}.` if this is meant", record.name);
        session.report(cause!(DOUBTFUL_RECORD, "missing-dot").at(record.span, message).help(help));
    }
}
