//! Records and settings as a person would write them in the project.

use std::net::IpAddr;

use super::Line;
use crate::emit::ZoneHead;
use crate::import::draft::Entries;
use crate::ir::zone_syntax::{self, lineage, relative_name};
use crate::ir::{Dns, DnsRecord, DnsZone, RecordType, names, reverse};
use crate::normalize::dns::{can_be_plain, looks_full};
use crate::rewrite::Data;

/// Where a part of the project is: under a zone, or at the top of `dns`.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    /// What a record's name is relative to.
    pub origin: &'a str,
    /// What a bare label in a value is relative to.
    pub home: &'a str,
}

fn time(seconds: u32) -> Data {
    zone_syntax::with_unit(seconds).map_or(Data::Number(seconds.into()), Data::Text)
}

/// A reverse zone is named by its subnet, if that leads back to it.
pub fn zone_key(origin: &str) -> String {
    let digits = if origin.ends_with("ip6.arpa") { 32 } else { 4 };
    let labels = origin.split('.').count().saturating_sub(2);
    let whole = || {
        let first = reverse::address(&("0.".repeat(usize::checked_sub(digits, labels)?) + origin))?;
        ipnet::IpNet::new(first, (labels * if digits == 4 { 8 } else { 4 }) as u8).ok()
    };
    let subnet = reverse::classless_subnet(origin).map(ipnet::IpNet::V4).or_else(whole);
    let subnet = subnet.filter(|subnet| reverse::origin(*subnet).is_some_and(|own| own == origin));
    subnet.map_or_else(|| origin.to_owned(), |subnet| subnet.to_string())
}

impl Place<'_> {
    fn target(self, name: &str) -> String {
        let label = relative_name(name, self.home)
            .filter(|label| !label.contains('.') && *label != "localhost");
        label.map_or_else(|| format!("{name}."), String::from)
    }

    pub fn owner(self, name: &str, dns: &Dns) -> String {
        let is_clear = |relative: &&str| {
            !looks_full(relative)
                && !names::is_within(relative, self.origin)
                && relative.parse::<IpAddr>().is_err()
                && lineage(relative).all(|above| dns.zone(above).is_none())
        };
        relative_name(name, self.origin)
            .filter(is_clear)
            .map_or_else(|| format!("{name}."), String::from)
    }

    fn value(self, record: &DnsRecord) -> String {
        if record.kind == RecordType::Txt {
            let quoted = || {
                format!(
                    "\"{}\"",
                    zone_syntax::escaped(&record.value.replace('\\', "\\\\").replace('"', "\\\""))
                )
            };
            let plain =
                || if can_be_plain(&record.value) { record.value.to_string() } else { quoted() };
            return record.quoted.as_ref().map_or_else(plain, ToString::to_string);
        }
        let words = zone_syntax::entries(&record.value).next().unwrap_or_default().words;
        let spelt = words.iter().enumerate().map(|(position, word)| match word.strip_suffix('.') {
            Some(name) if record.kind.has_name_at(position, &words) => self.target(name),
            _ => word.to_string(),
        });
        spelt.collect::<Vec<_>>().join(" ")
    }

    pub fn record(self, Line { record, comment }: &Line, zone_ttl: Option<u32>, dns: &Dns) -> Data {
        let (name, value) = (self.owner(&record.name, dns), self.value(record));
        let by_name =
            if reverse::is_reverse(self.origin) { RecordType::Ptr } else { RecordType::Cname };
        let is_implied = match value.parse::<IpAddr>() {
            Ok(_) => record.kind.is_address(),
            Err(_) => {
                record.kind == by_name
                    && value.contains(|letter: char| letter.is_ascii_alphabetic() || letter == '@')
            }
        };
        let number = name.parse::<u8>().ok().filter(|number| number.to_string() == name);
        let mut keys =
            vec![("name", number.map_or(Data::Text(name), |number| Data::Number(number.into())))];
        keys.extend((!is_implied).then(|| ("type", Data::text(record.kind))));
        keys.push(("value", Data::Text(value)));
        keys.extend(record.ttl.filter(|_| record.ttl != zone_ttl).map(|ttl| ("ttl", time(ttl))));
        Data::Line(Data::Map(keys).into(), comment.clone())
    }

    /// The settings that make a zone, which now has the head `now`, into `wanted`.
    pub fn settings(self, wanted: &DnsZone, now: &ZoneHead) -> Entries {
        let mut entries = Entries::new();
        let mut add =
            |key: &str, data: Option<Data>| entries.extend(data.map(|data| (key.to_owned(), data)));
        let differing =
            |wanted: Option<u32>, now: u32| wanted.filter(|wanted| *wanted != now).map(time);
        let ttl = wanted.ttl.unwrap_or(now.ttl);
        add("ttl", differing(wanted.ttl, now.ttl));
        let servers = Data::texts(wanted.nameservers.iter().map(|name| self.target(name)));
        add("nameservers", (wanted.nameservers != now.nameservers).then(|| servers.on_one_line()));
        add("nameserver_ttl", differing(wanted.nameserver_ttl, now.nameserver_ttl.unwrap_or(ttl)));
        add(
            "contact",
            wanted
                .contact
                .as_ref()
                .filter(|contact| **contact != now.contact)
                .map(|contact| Data::Text(mailbox(contact))),
        );

        // Unless it is set, the primary follows the first name server.
        let primary_now =
            if now.has_own_primary { Some(&now.primary) } else { wanted.nameservers.first() };
        let primary = wanted.soa.primary.as_ref().filter(|primary| Some(*primary) != primary_now);
        let mut soa = Entries::from_iter(
            primary.map(|name| ("primary".into(), Data::Text(self.target(name)))),
        );
        let timers = [
            ("refresh", wanted.soa.refresh),
            ("retry", wanted.soa.retry),
            ("expire", wanted.soa.expire),
            ("minimum", wanted.soa.minimum),
        ];
        for ((key, wanted), now) in timers
            .into_iter()
            .zip(now.timers)
            .chain([(("ttl", wanted.soa.ttl), now.soa_ttl.unwrap_or(ttl))])
        {
            soa.extend(differing(wanted, now).map(|time| (key.into(), time)));
        }
        add("soa", (!soa.is_empty()).then(|| Data::Table(soa).on_one_line()));
        entries
    }
}

fn mailbox(name: &str) -> String {
    match name.split_once('.').map(|(user, domain)| (user.replace("\\046", "."), domain)) {
        Some((user, domain)) if !user.contains('\\') && domain.contains('.') => {
            format!("{user}@{domain}")
        }
        _ => format!("{name}."),
    }
}
