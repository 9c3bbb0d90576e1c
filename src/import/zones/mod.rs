//! BIND's zone files.

mod cautions;
mod entries;
mod generate;
mod lenience;
mod origin;
mod records;
mod spelling;

use std::sync::LazyLock;

use regex::Regex;

pub use self::records::carry_over;
pub use self::spelling::Place;
use super::statements::{self, Statement};
use super::{CANNOT_IMPORT, contradicted, found, unsupported};
use crate::ir::zone_syntax::{self, full_name};
use crate::ir::{DnsRecord, DnsZone, names, reverse};
use crate::session::Session;
use crate::source::{FileId, Span};

pub struct ZoneFile {
    /// With every setting given.
    pub head: DnsZone,
    pub serial: u32,
    /// All but the SOA record and the zone's own name servers. Each has its TTL.
    pub records: Vec<Line>,
}

pub struct Line {
    pub record: DnsRecord,
    pub comment: Option<String>,
}

pub fn recognises(text: &str) -> bool {
    let is_soa = |word: &&str| word.eq_ignore_ascii_case("SOA");
    let is_directive =
        |word: &&str| ["$ORIGIN", "$TTL"].iter().any(|known| known.eq_ignore_ascii_case(word));
    zone_syntax::entries(text).take(16).any(|entry| {
        let is_remark = entry.words.first().is_some_and(|word| word.starts_with(['#', '/']));
        !is_remark
            && (entry.words.first().is_some_and(is_directive)
                || entry.words.iter().take(4).any(is_soa))
    })
}

pub fn is_named_conf(text: &str) -> bool {
    static SIGN: LazyLock<Option<Regex>> = LazyLock::new(|| {
        Regex::new(r#"(?m)^\s*(zone\s+"[^"]*"[^{;]*\{[^}]*(type|file)\s|options\s*\{|view\s+\S+[^;]*\{|include\s+"[^"]*named[^"]*")"#).ok()
    });
    SIGN.as_ref().is_some_and(|sign| sign.is_match(text))
}

/// `given` is the origin that `named.conf` has for the file, and `fallback` that of `--origin`.
pub fn read(
    file: FileId,
    given: Option<&str>,
    fallback: Option<&str>,
    zones: &mut Vec<ZoneFile>,
    session: &mut Session<'_>,
) {
    let origin = given.map(String::from).or_else(|| origin::find(file, fallback, session));
    let Some(zone) = origin.and_then(|origin| entries::read(file, &origin, session)) else {
        return;
    };
    match zones.iter().find(|first| first.head.origin == zone.head.origin) {
        Some(first) => {
            let problem = format!(
                "`{}` has given the zone `{}`",
                session.sources.file(first.head.span.file).path.display(),
                zone.head.origin
            );
            contradicted(
                zone.head.span,
                problem,
                "import each view of a zone into a project of its own",
                session,
            );
        }
        None => zones.push(zone),
    }
}

/// Reads each zone of which the server has the original.
pub fn read_named_conf(file: FileId, zones: &mut Vec<ZoneFile>, session: &mut Session<'_>) {
    read_statements(&statements::read(file, session), zones, session);
}

fn read_statements(all: &[Statement], zones: &mut Vec<ZoneFile>, session: &mut Session<'_>) {
    const HELP: &str =
        "keep it in your own `named.conf`, beside an `include` of the one that rackc writes";
    let views =
        all.iter().filter(|statement| matches!(statement.words()[..], ["view", ..])).count();
    for statement in all {
        let is_primary = matches!(statement.setting("type"), Some("master" | "primary"));
        match (&statement.words()[..], statement.setting("file")) {
            (["view", ..], _) if views > 1 => {
                let help = "import each view's zone files into a project of its own";
                refuse(
                    statement.span,
                    "a project has one view, so internal names would become public",
                    help,
                    session,
                );
            }
            (["view", ..], _) => read_statements(&statement.block, zones, session),
            (["zone", name, ..], Some(path)) if is_primary => {
                let origin = full_name(name, "");
                let file = found::open_named(path, statement.span, session);
                if let Some((file, origin)) = file.zip(origin) {
                    read(file, Some(&origin), None, zones, session);
                }
                for inner in statement
                    .block
                    .iter()
                    .filter(|inner| !matches!(inner.words()[..], ["type" | "file", ..]))
                {
                    let help = "`dns.secondaries` allows transfers; for anything else, keep your own `zone` statement";
                    let what = match inner.words()[..] {
                        ["dnssec-policy" | "auto-dnssec" | "inline-signing", ..] => {
                            "signing, without which resolvers may refuse the zone,"
                        }
                        ["allow-query" | "allow-transfer", ..] => {
                            "this limit on who may read the zone"
                        }
                        ["allow-update" | "update-policy", ..] => "the right to update the zone",
                        _ => "this setting of the zone",
                    };
                    unsupported(inner.span, what, help, session);
                }
            }
            (["zone", name, ..], _) => unsupported(
                statement.span,
                format!("the zone `{name}`, which has its original elsewhere,"),
                HELP,
                session,
            ),
            (words, _) => unsupported(
                statement.span,
                format!("`{}`", words.first().unwrap_or(&"{")),
                HELP,
                session,
            ),
        }
    }
}

/// The domain for a new project: the one that DHCP hands out, or else the largest forward zone.
pub fn main_domain<'z>(zones: &'z [ZoneFile], of_dhcp: Option<&'z str>) -> Option<&'z str> {
    let origins = zones.iter().map(|zone| (zone.head.origin.as_str(), zone.records.len()));
    let forward =
        origins.filter(|(origin, _)| !reverse::is_reverse(origin) && names::is_dns_name(origin));
    of_dhcp.or(forward.rev().max_by_key(|(_, size)| *size).map(|(origin, _)| origin))
}

fn refuse(at: Span, message: impl std::fmt::Display, help: &str, session: &mut Session<'_>) {
    session.report(CANNOT_IMPORT.at(at, message).help(help));
}
