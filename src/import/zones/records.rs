//! Adds to the project what its zones lack of the imported ones.

use std::net::IpAddr;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxHashMap, FxHashSet};

use super::lenience::lenient_zones;
use super::spelling::{Place, zone_key};
use super::{Line, ZoneFile, cautions};
use crate::diagnostic::{Diagnostics, words};
use crate::emit::{self, Zone, ZoneHead, ZoneRecord};
use crate::import::draft::{Draft, Entries, Stop};
use crate::import::{IMPORT_CHOICE, blank_site, contradicted};
use crate::ir::{DnsZone, RecordType, Site, names, reverse};
use crate::lock::Lock;
use crate::normalize::dns;
use crate::rewrite::Data;
use crate::session::Session;
use crate::source::Text;

/// What one zone needs.
#[derive(Default)]
struct Difference<'z> {
    added: Vec<&'z Line>,
    /// Full names for which rackc would make a record that the file does not have.
    omitted: IndexSet<Text>,
}

/// `new_addresses` are those of the nodes that this import has added.
pub fn carry_over(
    files: &[ZoneFile],
    new_addresses: &FxHashSet<IpAddr>,
    draft: &mut Draft<'_, '_>,
    session: &mut Session<'_>,
) -> Result<(), Stop> {
    if files.is_empty() {
        return Ok(());
    }
    let current = draft.compile_cleanly()?;
    let Some(project) = &current.analysis.project else { return Ok(()) };
    let mut site = current.analysis.site.as_deref().cloned().unwrap_or_else(|| blank_site(project));
    let (mut top, domain) = (Entries::new(), site.domain.clone());
    let at_top = Place { origin: &domain, home: &domain };
    if let Some(main) = files
        .iter()
        .find(|file| file.head.origin == domain)
        .filter(|main| can_lead(&main.head, &site))
    {
        top = lead_with(&main.head, at_top, &mut site);
    }
    let heads: Vec<_> =
        files.iter().map(|file| ZoneHead::new(file.head.origin.clone(), &site)).collect();
    let declared: FxHashSet<Text> = site.dns.zones.iter().map(|zone| zone.origin.clone()).collect();
    site.dns.zones.retain(|zone| files.iter().all(|file| file.head.origin != zone.origin));
    site.dns.zones.extend(files.iter().map(|file| file.head.clone()));

    let zones = emit::zones(&site, &Lock::default(), &mut Diagnostics::default());
    let is_new = |name: &str, record: &ZoneRecord| {
        let address = record.value.parse().ok().or(reverse::address(name));
        address.map_or(!declared.contains(name) && record.kind == RecordType::Ns, |ip| {
            new_addresses.contains(&ip)
        })
    };
    let differences: Vec<_> =
        files.iter().map(|file| difference(file, &zones, &is_new, session)).collect();
    for Difference { added, omitted } in &differences {
        site.dns.records.extend(added.iter().map(|line| line.record.clone()));
        site.dns.omit.extend(omitted.iter().cloned());
    }
    cautions::report(
        files,
        &differences
            .iter()
            .flat_map(|zone| &zone.added)
            .map(|line| &line.record)
            .collect::<Vec<_>>(),
        project,
        &site,
        session,
    );
    let lenient = lenient_zones(files, &mut site, session);

    let (mut own_records, mut by_zone) = (Vec::new(), Entries::new());
    for ((file, now), Difference { added, .. }) in files.iter().zip(&heads).zip(&differences) {
        let origin = &file.head.origin;
        let place =
            Place { origin, home: if reverse::is_reverse(origin) { &domain } else { origin } };
        let mut entries = place.settings(&file.head, now);
        entries.extend(
            (lenient.contains(origin) && !now.lenient)
                .then(|| ("lenient".into(), Data::Flag(true))),
        );
        let mut records = Vec::new();
        for line in added {
            let holder = site.dns.zone_holding(&line.record.name).map(|zone| &zone.origin);
            let list = if *origin == domain && holder == Some(origin) {
                &mut own_records
            } else {
                &mut records
            };
            list.push(place.record(line, file.head.ttl, &site.dns));
        }
        entries.extend((!records.is_empty()).then(|| ("records".into(), Data::List(records))));
        // The domain has a zone anyway, once it has a node or a record and is inside no other.
        let is_inner = site
            .dns
            .zones
            .iter()
            .any(|zone| zone.origin != *origin && names::is_within(origin, &zone.origin));
        let is_implied = *origin == domain && !is_inner && !file.records.is_empty();
        if !entries.is_empty() || !(is_implied || declared.contains(origin)) {
            let mut keys = project.dns.zones.iter().map(|(key, _)| key);
            let key = keys.find(|key| dns::origin(key).as_ref() == Some(origin));
            by_zone.push((
                key.map_or_else(|| zone_key(origin), ToString::to_string),
                Data::Table(entries),
            ));
        }
    }
    let omitted = differences.iter().flat_map(|difference| &difference.omitted);
    let omitted: Vec<_> = omitted
        .map(|name| {
            reverse::address(name)
                .map_or_else(|| at_top.owner(name, &site.dns), |ip| ip.to_string())
        })
        .collect();
    top.extend((!omitted.is_empty()).then(|| ("omit".into(), Data::texts(&omitted))));
    top.extend((!own_records.is_empty()).then(|| ("records".into(), Data::List(own_records))));
    top.extend((!by_zone.is_empty()).then(|| ("zones".into(), Data::Table(by_zone))));
    if !top.is_empty() {
        draft.add(&vec![("dns".into(), Data::Table(top))])?;
    }
    keep_serials_above(files, draft)
}

/// Whether the zone's settings can become those of every zone. A project's own are left alone.
fn can_lead(head: &DnsZone, site: &Site) -> bool {
    let is_plain =
        |name: &Text| name.contains('.') && names::is_dns_name(name) && *name != site.domain;
    let dns = &site.dns;
    dns.nameservers.is_empty()
        && dns.zones.is_empty()
        && dns.ttl.is_none()
        && dns.contact.is_none()
        && head.nameservers.iter().all(is_plain)
        && head.contact.as_ref().is_some_and(|contact| contact.contains('.'))
}

fn lead_with(head: &DnsZone, place: Place<'_>, site: &mut Site) -> Entries {
    // What singles out one zone's own records stays with that zone.
    let mut shared = DnsZone { nameserver_ttl: None, ..head.clone() };
    shared.soa.ttl = None;
    let entries = place.settings(&shared, &ZoneHead::new(head.origin.clone(), site));
    shared.soa.primary.take_if(|primary| Some(&*primary) == head.nameservers.first());
    let dns = &mut site.dns;
    (dns.ttl, dns.nameservers, dns.contact, dns.soa) =
        (shared.ttl, shared.nameservers, shared.contact, shared.soa);
    entries
}

/// The data and TTL, in a form that can be compared.
fn content(value: &Text, quoted: &Option<Text>, ttl: Option<u32>) -> (Text, Option<u32>) {
    let address = value.parse::<IpAddr>().ok().map(|ip| ip.to_string().into());
    (quoted.clone().or(address).unwrap_or_else(|| value.clone()), ttl)
}

/// `is_new` says whether a record that rackc makes comes from this import.
fn difference<'z>(
    file: &'z ZoneFile,
    zones: &[Zone],
    is_new: &dyn Fn(&str, &ZoneRecord) -> bool,
    session: &mut Session<'_>,
) -> Difference<'z> {
    let origin = &file.head.origin;
    let mut now: IndexMap<Text, Vec<&ZoneRecord>> = IndexMap::new();
    for record in
        zones.iter().filter(|zone| zone.head.origin == *origin).flat_map(|zone| &zone.records)
    {
        let name = if record.name == "@" {
            origin.clone()
        } else {
            format!("{}.{origin}", record.name).into()
        };
        now.entry(name).or_default().push(record);
    }
    let mut wanted: FxHashMap<(&str, RecordType), FxHashSet<_>> = FxHashMap::default();
    for Line { record, .. } in &file.records {
        wanted.entry((&record.name, record.kind)).or_default().insert(content(
            &record.value,
            &record.quoted,
            record.ttl,
        ));
    }
    let content_of =
        |record: &ZoneRecord| content(&record.value, &record.quoted, record.ttl.or(file.head.ttl));
    let is_in_file = |name: &str, record: &ZoneRecord| {
        wanted
            .get(&(name, record.kind))
            .is_some_and(|set| set.iter().any(|(data, _)| *data == content_of(record).0))
    };
    let mut difference = Difference::default();
    for (name, records) in &now {
        let is_chosen = |record: &ZoneRecord| {
            record.kind == RecordType::Ptr && wanted.contains_key(&(name.as_str(), record.kind))
        };
        let is_delegated = |record: &ZoneRecord| {
            record.kind == RecordType::Ns && wanted.contains_key(&(name.as_str(), record.kind))
        };
        let mut made = records
            .iter()
            .filter(|record| !record.is_written && !is_chosen(record) && !is_delegated(record));
        if made.any(|record| is_new(name, record) && !is_in_file(name, record)) {
            difference.omitted.insert(name.clone());
        }
    }
    for line in &file.records {
        let (name, kind) = (&line.record.name, line.record.kind);
        let is_omitted = difference.omitted.contains(name);
        let present =
            now.get(name).into_iter().flatten().filter(|record| record.is_written || !is_omitted);
        let (same, others): (Vec<&ZoneRecord>, Vec<&ZoneRecord>) =
            present.partition(|record| record.kind == kind);
        let set = &wanted[&(name.as_str(), kind)];
        let own = content(&line.record.value, &line.record.quoted, line.record.ttl);
        let is_there = same.iter().any(|record| content_of(record) == own);
        if is_there && (same.len() == set.len() || same.iter().all(|record| record.is_written)) {
            continue;
        }
        let stays = |record: &&ZoneRecord| match record.is_written {
            true => !set.contains(&content_of(record)),
            false => kind.is_address() && !is_in_file(name, record),
        };
        let excludes = |other: &&ZoneRecord| match (kind, other.kind) {
            (RecordType::Cname, RecordType::Ptr) => other.is_written,
            (RecordType::Cname, beside) | (beside, RecordType::Cname) => !beside.can_join_alias(),
            _ => false,
        };
        match same.into_iter().find(stays).or(others.into_iter().find(excludes)) {
            Some(other) => {
                let problem = format!(
                    "the project gives `{name}` the record `{} {}`",
                    other.kind,
                    words::excerpt(&other.value)
                );
                contradicted(
                    line.record.span,
                    problem,
                    "if the file is right, change or remove that in the project",
                    session,
                );
            }
            None => difference.added.push(line),
        }
    }
    if !difference.omitted.is_empty() {
        let names = words::listed(&difference.omitted.iter().collect::<Vec<_>>());
        let message = format!("rackc would add records for {names}, so `dns.omit` holds them back");
        session.report(
            IMPORT_CHOICE
                .at(file.head.span, message)
                .help("to publish one, remove it from `dns.omit`"),
        );
    }
    difference
}

/// A digest that no zone has makes the next serial one above the imported one.
fn keep_serials_above(files: &[ZoneFile], draft: &mut Draft<'_, '_>) -> Result<(), Stop> {
    draft.change_lock(|lock| {
        for ZoneFile { head, serial, .. } in files {
            let entry = &mut lock["zones"][head.origin.as_str()];
            let locked = entry["serial"].as_str().and_then(|serial| serial.parse::<u32>().ok());
            // Serials wrap around, as RFC 1982 describes.
            if !locked.is_some_and(|locked| (1..1 << 31).contains(&locked.wrapping_sub(*serial))) {
                *entry = serde_json::json!({"serial": serial.to_string(), "records": "imported"});
            }
        }
    })
}
