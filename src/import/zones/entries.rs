//! The entries of a zone file to records, with BIND's rules for what an entry leaves out.
//!
//! The `domain` crate judges the data of each record. It stops at a file's first mistake, and knows
//! neither `$GENERATE` nor times such as `1h`, so it is given one record at a time.

use std::net::IpAddr;

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Line, ZoneFile, generate, refuse};
use crate::import::{found, unreadable, unsupported};
use crate::ir::zone_syntax::{self, Entry, GENERIC_MARKER, full_name, seconds};
use crate::ir::{DnsRecord, DnsZone, Flaw, RecordType, Soa, names};
use crate::project::dns::LONGEST_TTL;
use crate::session::Session;
use crate::source::{FileId, Span, Text};

/// A problem, and the help for it.
type Mistake = (String, &'static str);

const CHECK: &str = "correct it; `named-checkzone` tells more";

struct Reader<'z> {
    zone: &'z str,
    /// What `$TTL` said.
    default_ttl: Option<u32>,
    last_ttl: Option<u32>,
    lines: Vec<Line>,
}

/// What `$INCLUDE` leaves as it was.
#[derive(Clone)]
struct Position {
    origin: String,
    owner: Option<String>,
}

pub fn read(file: FileId, zone: &str, session: &mut Session<'_>) -> Option<ZoneFile> {
    let start = Span::new(file, 0..0);
    if zone.is_empty() {
        unsupported(start, "the root zone", "keep its file as it is", session);
        return None;
    }
    let mut reader = Reader { zone, default_ttl: None, last_ttl: None, lines: Vec::new() };
    reader.read_file(
        file,
        Position { origin: zone.to_owned(), owner: Some(zone.to_owned()) },
        session,
    );
    let read = assembled(zone, reader.lines, session);
    if read.is_none() {
        let help =
            "a zone needs both; if this file is a part of one, import the file that includes it";
        refuse(start, format!("`{zone}` lacks an SOA record or a name server"), help, session);
    }
    read
}

impl Reader<'_> {
    fn read_file(&mut self, file: FileId, mut position: Position, session: &mut Session<'_>) {
        let text = session.sources.file(file).text.clone();
        for entry in zone_syntax::entries(&text) {
            let line_end =
                text[entry.range.clone()].find('\n').map(|length| entry.range.start + length);
            let span = Span::new(file, entry.range.start..line_end.unwrap_or(entry.range.end));
            if let Err((problem, help)) = self.read_entry(&entry, span, &mut position, session) {
                unreadable(span, problem, help, session);
            }
        }
    }

    fn read_entry(
        &mut self,
        entry: &Entry<'_>,
        span: Span,
        position: &mut Position,
        session: &mut Session<'_>,
    ) -> Result<(), Mistake> {
        if let Some(fault) = entry.fault {
            return Err((fault.into(), CHECK));
        }
        let Some((first, rest)) = entry.words.split_first() else { return Ok(()) };
        match (first.to_uppercase().as_str(), rest) {
            ("$ORIGIN", [name]) => position.origin = name_in(name, &position.origin)?,
            ("$TTL", [time]) => {
                self.default_ttl = Some(ttl(time).ok_or((format!("`{time}` is no time"), CHECK))?)
            }
            ("$INCLUDE", [path, origin @ ..]) => {
                let origin = name_in(origin.first().unwrap_or(&"@"), &position.origin)?;
                if let Some(file) = found::open_named(path.trim_matches('"'), span, session) {
                    self.read_file(file, Position { origin, ..position.clone() }, session);
                }
            }
            ("$GENERATE", _) => {
                let help = "write `FIRST-LAST NAME TYPE VALUE`, for up to 65536 records";
                for words in generate::records(rest)
                    .ok_or(("`$GENERATE` cannot be read".to_owned(), help))?
                {
                    let words: Vec<&str> = words.iter().map(String::as_str).collect();
                    let owner = name_in(words[0], &position.origin)?;
                    self.add_record(owner, &words[1..], &position.origin, span, None)?;
                }
            }
            (directive, _) if directive.starts_with('$') => {
                return Err((format!("`{first}` is no directive, or lacks its value"), CHECK));
            }
            _ => {
                if !entry.is_indented {
                    position.owner = None;
                    position.owner = Some(name_in(first, &position.origin)?);
                }
                let owner = position
                    .owner
                    .clone()
                    .ok_or(("the name above cannot be read".to_owned(), CHECK))?;
                let words = if entry.is_indented { &entry.words[..] } else { rest };
                self.add_record(owner, words, &position.origin, span, entry.comment)?;
            }
        }
        Ok(())
    }

    /// `words` are those after the owner.
    fn add_record(
        &mut self,
        owner: String,
        mut words: &[&str],
        origin: &str,
        span: Span,
        comment: Option<&str>,
    ) -> Result<(), Mistake> {
        let mut own_ttl = None;
        let kind = loop {
            let (word, rest) =
                words.split_first().ok_or(("the record has no type".to_owned(), CHECK))?;
            words = rest;
            match ttl(word) {
                Some(time) if own_ttl.is_none() => own_ttl = Some(time),
                _ if ["IN", "CLASS1"].iter().any(|class| class.eq_ignore_ascii_case(word)) => {}
                _ => {
                    break RecordType::parse(word)
                        .ok_or((format!("`{word}` is no type of the class IN"), CHECK))?;
                }
            }
        };
        let mut record = DnsRecord {
            name: owner.into(),
            kind,
            zone: Some(self.zone.into()),
            span,
            value_span: span,
            ..DnsRecord::default()
        };
        set_value(&mut record, words, origin)?;
        if kind == RecordType::SOA && own_ttl.or(self.default_ttl).or(self.last_ttl).is_none() {
            self.default_ttl = words.last().and_then(|minimum| ttl(minimum));
        }
        self.last_ttl = own_ttl.or(self.last_ttl);
        record.ttl = own_ttl.or(self.default_ttl).or(self.last_ttl);
        if record.ttl.is_none() {
            return Err(("the record has no TTL".into(), "add a `$TTL` line above it"));
        }
        if !names::is_within(&record.name, self.zone) {
            return Err((
                format!("`{}` is outside `{}`", record.name, self.zone),
                "BIND ignores it too",
            ));
        }
        if let Some(Flaw::Value(form)) = record.flaw().filter(|_| kind != RecordType::SOA) {
            return Err((format!("the value does not suit the type {kind}"), form));
        }
        let comment =
            comment.filter(|text| !text.is_empty()).map(|text| text.replace(char::is_control, " "));
        self.lines.push(Line { record, comment });
        Ok(())
    }
}

fn name_in(word: &str, origin: &str) -> Result<String, Mistake> {
    full_name(word, origin).ok_or((format!("`{word}` is no domain name"), CHECK))
}

/// RFC 2181 has a TTL with its top bit set count as 0.
fn ttl(word: &str) -> Option<u32> {
    seconds(word).map(|time| if time > LONGEST_TTL { 0 } else { time })
}

fn set_value(record: &mut DnsRecord, words: &[&str], origin: &str) -> Result<(), Mistake> {
    let is_text = record.kind == RecordType::Txt;
    let is_generic = matches!(words, [GENERIC_MARKER, length, ..] if length.parse::<u16>().is_ok());
    let mut data = Vec::new();
    for (position, word) in words.iter().enumerate() {
        data.push(if record.kind.has_name_at(position, words) {
            name_in(word, origin)? + "."
        } else if is_text && !is_generic && !word.starts_with('"') {
            format!("\"{}\"", zone_syntax::escaped(word))
        } else {
            zone_syntax::escaped(word)
        });
    }
    if is_text {
        let strings: Vec<&str> = data.iter().map(String::as_str).collect();
        return record
            .set_strings(&strings)
            .ok_or(("the text is missing, or has a wrong escape".into(), CHECK));
    }
    let value = data.join(" ");
    record.value = value.parse::<IpAddr>().map_or(value, |ip| ip.to_string()).into();
    Ok(())
}

/// Takes the zone's settings out of its records.
fn assembled(origin: &str, mut lines: Vec<Line>, session: &mut Session<'_>) -> Option<ZoneFile> {
    let mut seen = FxHashSet::default();
    lines.retain(|Line { record, .. }| {
        seen.insert((record.name.clone(), record.kind, record.value.clone(), record.quoted.clone()))
    });
    // BIND gives the records of one name and type the TTL of the first.
    let mut first_ttls = FxHashMap::default();
    for Line { record, .. } in lines.iter_mut().filter(|line| line.record.kind != RecordType::RRSIG)
    {
        record.ttl = *first_ttls.entry((record.name.clone(), record.kind)).or_insert(record.ttl);
    }
    let mut counts: IndexMap<Option<u32>, usize> = IndexMap::new();
    lines.iter().for_each(|line| *counts.entry(line.record.ttl).or_default() += 1);
    let usual_ttl = *counts.iter().rev().max_by_key(|(_, count)| **count)?.0;

    let is_head = |record: &DnsRecord| {
        record.kind == RecordType::SOA || (record.kind == RecordType::Ns && record.name == origin)
    };
    let (heads, records): (Vec<_>, Vec<_>) =
        lines.into_iter().partition(|line| is_head(&line.record));
    let of_kind =
        |kind| heads.iter().map(|line| &line.record).filter(move |record| record.kind == kind);
    let soa = of_kind(RecordType::SOA).find(|soa| soa.name == origin)?;
    for surplus in of_kind(RecordType::SOA).filter(|other| *other != soa) {
        unreadable(surplus.span, "a zone has one SOA record", CHECK, session);
    }
    let name = |word: &str| Some(Text::new(word.strip_suffix('.')?));
    let words: Vec<&str> = soa.value.split(' ').collect();
    let [primary, contact, serial, refresh, retry, expire, minimum] = words[..] else {
        return None;
    };
    let time = |word| Some(Some(seconds(word)?.min(LONGEST_TTL)));
    let head = DnsZone {
        origin: origin.into(),
        ttl: usual_ttl,
        nameservers: of_kind(RecordType::Ns).filter_map(|server| name(&server.value)).collect(),
        nameserver_ttl: of_kind(RecordType::Ns).next()?.ttl,
        contact: name(contact),
        soa: Soa {
            primary: name(primary),
            refresh: time(refresh)?,
            retry: time(retry)?,
            expire: time(expire)?,
            minimum: time(minimum)?,
            ttl: soa.ttl,
        },
        lenient: false,
        span: soa.span,
    };
    Some(ZoneFile { head, serial: serial.parse().ok()?, records })
}
