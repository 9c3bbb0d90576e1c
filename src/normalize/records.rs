//! The project's own DNS records.

use std::net::IpAddr;

use crate::diagnostic::{INVALID_VALUE, words};
use crate::ir::{DnsRecord, Flaw, RecordType};
use crate::project::RecordSpec;
use crate::session::Session;

pub fn read(record: &RecordSpec, domain: &str, session: &mut Session<'_>) -> Option<DnsRecord> {
    let kind = record.kind.unwrap_or(match record.value.parse() {
        Ok(IpAddr::V4(_)) => RecordType::A,
        Ok(IpAddr::V6(_)) => RecordType::Aaaa,
        // A mistyped address must not pass for a name.
        Err(_) if record.value.chars().all(|c| c.is_ascii_digit() || c == '.') => RecordType::A,
        Err(_) => RecordType::Cname,
    });
    let mut words: Vec<String> = record.value.split_whitespace().map(String::from).collect();
    if let Some(target) =
        words.last_mut().filter(|_| !matches!(kind, RecordType::A | RecordType::Aaaa))
    {
        let is_full = target.contains('.') && !target.ends_with('.');
        *target = if is_full { target.to_lowercase() } else { absolute(target, domain) } + ".";
    }
    let value =
        if kind == RecordType::Txt { record.value.value.clone() } else { words.join(" ").into() };
    let made = DnsRecord {
        name: absolute(&record.name, domain).into(),
        kind,
        value,
        span: record.name.span,
    };
    let (at, what, help) = match made.flaw() {
        None => return Some(made),
        Some(Flaw::Name) => (
            &record.name,
            "the name",
            "use letters, digits and hyphens; only other types than A, AAAA and MX can have `_`",
        ),
        Some(Flaw::Value(form)) => (&record.value, "the value", form),
    };
    let message = format!("`{}` cannot be {what} of a record of type {kind}", words::excerpt(at));
    session.report(INVALID_VALUE.at(at.span, message).help(help));
    None
}

/// As in a zone file, only a name that ends with a dot is outside the domain. One that already
/// ends with the domain is taken as it is, since nobody means to repeat it.
fn absolute(name: &str, domain: &str) -> String {
    let name = name.to_lowercase();
    match name.strip_suffix('.') {
        Some(full) => full.to_owned(),
        None if name == "@" => domain.to_owned(),
        None if crate::ir::names::is_within(&name, domain) => name,
        None => format!("{name}.{domain}"),
    }
}
