//! Forward and reverse DNS zones.

mod builder;
mod checks;
mod delegations;
mod hosts;
mod serials;

use std::net::IpAddr;

use serde::Serialize;
use smol_str::format_smolstr;

use self::builder::Builder;
pub use self::serials::versions;
use crate::diagnostic::Diagnostics;
use crate::ir::{DnsZone, RecordType, Site, Soa, derive, names};
use crate::lock::Lock;
use crate::source::Text;

const DEFAULT_TTL: u32 = 3600;

/// Refresh, retry, expire and minimum.
const DEFAULT_TIMERS: [u32; 4] = [3600, 900, 1_209_600, 300];

#[derive(Serialize)]
pub struct Zone {
    #[serde(flatten)]
    pub head: Head,
    /// Sorted by name, or in a reverse zone by address.
    pub records: Vec<Record>,
    #[serde(skip)]
    digest: Text,
}

/// A zone without its records.
#[derive(Serialize)]
pub struct Head {
    pub origin: Text,
    /// The name of its file.
    file: Text,
    reverse: bool,
    serial: u32,
    pub ttl: u32,
    pub nameservers: Vec<Text>,
    pub nameserver_ttl: Option<u32>,
    pub contact: Text,
    pub primary: Text,
    /// It is set, and does not follow the first name server.
    #[serde(skip)]
    pub has_own_primary: bool,
    /// The last four numbers of the SOA record.
    pub timers: [u32; 4],
    pub soa_ttl: Option<u32>,
    pub lenient: bool,
}

#[derive(Clone, Default, Serialize, PartialEq, Eq, PartialOrd, Ord)]
pub struct Record {
    #[serde(skip)]
    address: Option<IpAddr>,
    /// Relative to the origin, or `@`.
    pub name: Text,
    #[serde(rename = "type")]
    pub kind: RecordType,
    pub value: Text,
    /// The data of a TXT record in zone file syntax, where `value` does not say it all.
    pub quoted: Option<Text>,
    pub ttl: Option<u32>,
    /// The model lists it, as against one that rackc made.
    #[serde(skip)]
    pub is_written: bool,
}

pub fn zones(site: &Site, lock: &Lock, diagnostics: &mut Diagnostics) -> Vec<Zone> {
    let mut builder = Builder::new(site, diagnostics);
    builder.add_hosts();
    builder.add_written_records();
    builder.add_delegations();
    builder.check();
    let drafts = builder.zones.into_iter();
    let mut zones: Vec<_> =
        drafts.map(|(origin, draft)| finish(origin, draft.records, site)).collect();
    zones.iter_mut().for_each(|zone| serials::assign(zone, site, lock, diagnostics));
    zones
}

impl Head {
    pub fn new(origin: Text, site: &Site) -> Head {
        let (dns, unlisted) = (&site.dns, DnsZone::default());
        let own = dns.zone(&origin).unwrap_or(&unlisted);
        let listed = [&own.nameservers, &dns.nameservers].into_iter().find(|all| !all.is_empty());
        let nameservers = listed.cloned().unwrap_or_else(|| vec!["localhost".into()]);
        let contact = own.contact.as_ref().or(dns.contact.as_ref()).cloned();
        let timers = |soa: &Soa| [soa.refresh, soa.retry, soa.expire, soa.minimum];
        let timer = |at: usize| timers(&own.soa)[at].or(timers(&dns.soa)[at]);
        Head {
            file: format_smolstr!("{}.zone", file_stem(&origin)),
            reverse: origin.ends_with(".arpa"),
            serial: 1,
            ttl: own.ttl.or(dns.ttl).unwrap_or(DEFAULT_TTL),
            nameserver_ttl: own.nameserver_ttl,
            contact: contact.unwrap_or_else(|| format_smolstr!("hostmaster.{}", site.domain)),
            primary: (own.soa.primary.as_ref().or(dns.soa.primary.as_ref()))
                .unwrap_or(&nameservers[0])
                .clone(),
            has_own_primary: own.soa.primary.is_some() || dns.soa.primary.is_some(),
            timers: std::array::from_fn(|at| timer(at).unwrap_or(DEFAULT_TIMERS[at])),
            soa_ttl: own.soa.ttl.or(dns.soa.ttl),
            lenient: own.lenient,
            nameservers,
            origin,
        }
    }

    /// A setting that has its default adds nothing, so that older lock files still match.
    fn summary(&self) -> String {
        let Head { ttl, contact, primary, timers, soa_ttl, nameserver_ttl, .. } = self;
        let summary = format!("{ttl} {contact} {}", self.nameservers.join(" "));
        let further = (primary, *timers, soa_ttl.or(*nameserver_ttl));
        match further == (&self.nameservers[0], DEFAULT_TIMERS, None) {
            true => summary,
            false => format!("{summary} {primary} {timers:?} {soa_ttl:?} {nameserver_ttl:?}"),
        }
    }
}

/// The `/` of an RFC 2317 zone cannot be in the name of a file.
fn file_stem(origin: &str) -> String {
    match origin.contains('\\') {
        true => names::file_name(origin).into_owned(),
        false => origin.replace('/', "-"),
    }
}

fn finish(origin: Text, mut records: Vec<Record>, site: &Site) -> Zone {
    records.sort_unstable();
    // The records of one name and type have one TTL, as RFC 2181 asks. Signatures are exempt.
    for set in records.chunk_by_mut(|one, next| (&one.name, one.kind) == (&next.name, next.kind)) {
        let ttl = set.iter().filter_map(|record| record.ttl).min();
        let bound = set.iter_mut().filter(|record| record.kind != RecordType::RRSIG);
        bound.for_each(|record| record.ttl = ttl);
    }
    records.dedup();
    let head = Head::new(origin, site);
    let mut content = Vec::with_capacity(3 * records.len() + 1);
    for Record { name, kind, value, quoted, ttl, .. } in &records {
        content.extend([name.clone(), kind.word(), value.clone()]);
        content.extend(quoted.clone().into_iter().chain(ttl.map(|ttl| format_smolstr!("{ttl}"))));
    }
    content.push(head.summary().into());
    let digest = derive::hex(&content.iter().map(Text::as_str).collect::<Vec<_>>(), 16).into();
    Zone { head, records, digest }
}
