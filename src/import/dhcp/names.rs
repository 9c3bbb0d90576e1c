//! The names that dnsmasq answers for, and the project's records for machines that become nodes.

use std::net::IpAddr;

use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::format_smolstr;

use crate::import::draft::{Draft, Stop};
use crate::import::zones::{Line, Place};
use crate::import::{blank_site, contradicted, unsupported};
use crate::ir::{DnsRecord, RecordType, names, reverse};
use crate::rewrite::Data;
use crate::session::Session;
use crate::source::{Span, Text};

/// The records of a `host-record`, `cname` or `address` line.
pub fn read(key: &str, values: &[&str], span: Span) -> Option<Vec<DnsRecord>> {
    let ttl = values.last().and_then(|last| last.parse::<u32>().ok()).filter(|ttl| *ttl < 1 << 31);
    let values = &values[..values.len() - usize::from(ttl.is_some())];
    let (owners, targets): (Vec<&str>, Vec<&str>) = match (key, values) {
        ("host-record", _) => values.iter().partition(|value| value.parse::<IpAddr>().is_err()),
        ("cname", [aliases @ .., target]) => (aliases.to_vec(), vec![target]),
        ("address", [only]) => {
            let (domains, address) = only.strip_prefix('/')?.rsplit_once('/')?;
            (domains.split('/').collect(), vec![address])
        }
        _ => return None,
    };
    let mut records = Vec::new();
    for (owner, target) in
        owners.iter().flat_map(|owner| targets.iter().map(move |target| (owner, target)))
    {
        let (kind, value) = match target.parse::<IpAddr>() {
            Ok(ip) if key != "cname" => (
                if ip.is_ipv4() { RecordType::A } else { RecordType::Aaaa },
                format_smolstr!("{ip}"),
            ),
            Err(_) if key == "cname" && names::is_dns_name(target) => {
                (RecordType::Cname, target.to_lowercase().into())
            }
            _ => return None,
        };
        let name: Text = names::is_dns_name(owner).then(|| owner.to_lowercase().into())?;
        let record = DnsRecord { name, kind, value, ttl, span, ..DnsRecord::default() };
        // `address` answers for every name below, too.
        let below = (key == "address")
            .then(|| DnsRecord { name: format_smolstr!("*.{}", record.name), ..record.clone() });
        records.extend([record].into_iter().chain(below));
    }
    Some(records).filter(|records| !records.is_empty())
}

pub fn in_full(records: &[DnsRecord], domain: &str) -> Vec<DnsRecord> {
    let full = |name: &Text| {
        if name.contains('.') { name.clone() } else { format_smolstr!("{name}.{domain}") }
    };
    let completed = |record: &DnsRecord| DnsRecord {
        name: full(&record.name),
        value: if record.kind.is_address() {
            record.value.clone()
        } else {
            format_smolstr!("{}.", full(&record.value))
        },
        ..record.clone()
    };
    records.iter().map(completed).collect()
}

/// Adds the records that neither a node nor a written one gives already.
pub fn carry_over(
    served: &[DnsRecord],
    draft: &mut Draft<'_, '_>,
    session: &mut Session<'_>,
) -> Result<(), Stop> {
    if served.is_empty() {
        return Ok(());
    }
    let current = draft.compile_cleanly()?;
    let Some(project) = &current.analysis.project else { return Ok(()) };
    let site = current.analysis.site.as_deref().cloned().unwrap_or_else(|| blank_site(project));
    let mut known: FxHashMap<&str, Vec<Text>> = FxHashMap::default();
    for node in site.nodes.iter() {
        let addresses = node.addresses.iter().map(|address| format_smolstr!("{}", address.ip.0));
        known.entry(node.fqdn.as_deref().unwrap_or_default()).or_default().extend(addresses);
    }
    site.dns
        .records
        .iter()
        .for_each(|record| known.entry(&record.name).or_default().push(record.value.clone()));
    let (place, mut added, mut seen) =
        (Place { origin: &site.domain, home: &site.domain }, Vec::new(), FxHashSet::default());
    for record in served.iter().filter(|record| seen.insert((&record.name, &record.value))) {
        let name = &record.name;
        match known.get(name.as_str()) {
            Some(values) if values.contains(&record.value) => {}
            Some(_) => contradicted(
                record.span,
                format!("the project says otherwise of `{name}`"),
                "if the file is right, change the project",
                session,
            ),
            None if names::is_within(name, &site.domain) => added.push(place.record(
                &Line { record: record.clone(), comment: None },
                None,
                &site.dns,
            )),
            None => unsupported(
                record.span,
                "a name outside the site's domain",
                "a zone would hide the rest of that domain; keep this line",
                session,
            ),
        }
    }
    if added.is_empty() {
        return Ok(());
    }
    draft.add(&vec![("dns".into(), Data::Map(vec![("records", Data::List(added))]))])
}

/// An earlier import may have written records for the machines that are now nodes. Those that
/// say just what the node does are removed, and any that say otherwise keep their names.
pub fn settle_records(
    new_addresses: &FxHashSet<IpAddr>,
    draft: &mut Draft<'_, '_>,
) -> Result<(), Stop> {
    let current = draft.compile_cleanly()?;
    let Some(site) = current.analysis.site.as_ref().filter(|site| !site.dns.records.is_empty())
    else {
        return Ok(());
    };
    let mut written: FxHashMap<&str, Vec<&DnsRecord>> = FxHashMap::default();
    site.dns
        .records
        .iter()
        .for_each(|record| written.entry(&record.name).or_default().push(record));
    let (mut repeated, mut omitted) = (FxHashSet::default(), Vec::new());
    for node in site.nodes.iter() {
        let Some((ip, name)) =
            node.address.filter(|ip| new_addresses.contains(ip)).zip(node.fqdn.as_deref())
        else {
            continue;
        };
        let kind = if ip.is_ipv4() { RecordType::A } else { RecordType::Aaaa };
        let of = |name: &str, kind| {
            Vec::from_iter(
                written.get(name).into_iter().flatten().filter(|record| record.kind == kind),
            )
        };
        let (own, pointers) = (of(name, kind), of(&reverse::name(ip), RecordType::Ptr));
        for (set, value) in [(&own, ip.to_string()), (&pointers, format!("{name}."))] {
            if let [only] = set[..]
                && only.value == value
                && only.ttl.is_none()
            {
                repeated.insert(place(only.span, &current.sources));
            }
        }
        let is_elsewhere =
            !own.is_empty() && own.iter().all(|record| record.value.parse() != Ok(ip));
        omitted.extend(
            (is_elsewhere || !of(name, RecordType::Cname).is_empty()).then(|| format!("{name}.")),
        );
    }
    draft.edit(|root, editor| {
        let dns = root.get("dns");
        let zones = dns
            .and_then(|dns| dns.get("zones"))
            .into_iter()
            .flat_map(|zones| zones.entries())
            .map(|entry| &entry.value);
        for holder in dns.into_iter().chain(zones) {
            let sources = editor.sources;
            editor.remove_items(holder, "records", |item| {
                item.get("name").is_some_and(|name| repeated.contains(&place(name.span, sources)))
            });
        }
    })?;
    if omitted.is_empty() {
        return Ok(());
    }
    draft.add(&vec![("dns".into(), Data::Map(vec![("omit", Data::texts(omitted))]))])
}

/// A place that holds across two readings of the same files.
fn place(span: Span, sources: &crate::source::Sources) -> (Text, u32) {
    (sources.file(span.file).path.to_string_lossy().into(), span.start)
}
