//! Forward and reverse DNS zones.

use std::collections::BTreeMap;
use std::collections::hash_map::Entry;
use std::net::IpAddr;

use rustc_hash::FxHashMap;
use serde::Serialize;
use smol_str::format_smolstr;

use crate::diagnostic::{Diagnostics, codes};
use crate::ir::{Address, Node, RecordType, Site, Status, derive, names, number};
use crate::lock::{Lock, ZoneVersion};
use crate::source::{Span, Text};

codes! {
    /// Two things have the same DNS name, so a look-up would return either; or an alias shares its
    /// name with another record; or a name server in the zone has no address. Names are compared
    /// after they are adapted to DNS, in which `a_b` and `A-B` are the same.
    DNS_CLASH: Error = "dns-clash" => Project("
        networks: {lan: {}}
        nodes: {web: {networks: [lan]}}
        dns: {records: [{name: web, value: 192.0.2.7}]}
    ");

    /// `dns.serial` is lower than the serial that a zone had, or is the same although the zone has
    /// changed. Secondary servers then keep what they have. Raise it, or remove it so that the lock
    /// file counts. If the fall is meant, delete the zone's entry from the lock file.
    STALE_SERIAL: Warning = "stale-serial" => Project("
        networks: {lan: {}}
        nodes: {web: {networks: [lan]}}
        dns: {serial: 7}
        #> rackc.lock
        version: 1
        zones: {site.internal: {serial: 9, records: 706b2bb1382d1840}}
    ");
}

const DEFAULT_TTL: u32 = 3600;

#[derive(Serialize)]
pub struct Zone {
    pub origin: Text,
    reverse: bool,
    serial: u32,
    ttl: u32,
    nameservers: Vec<Text>,
    contact: Text,
    /// Sorted by name, or in a reverse zone by address.
    records: Vec<Record>,
    #[serde(skip)]
    digest: Text,
}

#[derive(Serialize, PartialEq, Eq, PartialOrd, Ord)]
struct Record {
    #[serde(skip)]
    address: Option<IpAddr>,
    /// Relative to the origin, or `@`.
    name: Text,
    #[serde(rename = "type")]
    kind: RecordType,
    value: Text,
}

/// Who has a name.
struct Owner<'a> {
    name: &'a str,
    span: Span,
    kinds: Vec<RecordType>,
}

struct Builder<'a, 'd> {
    site: &'a Site,
    owners: FxHashMap<Text, Owner<'a>>,
    zones: BTreeMap<Text, Vec<Record>>,
    /// The forward origins, none of which is inside another.
    origins: rustc_hash::FxHashSet<Text>,
    diagnostics: &'d mut Diagnostics,
}

/// The name of the user's own records' owner, in messages.
const OWN_RECORD: &str = "dns.records";

pub fn zones(site: &Site, lock: &Lock, diagnostics: &mut Diagnostics) -> Vec<Zone> {
    let mut builder = Builder {
        site,
        owners: FxHashMap::default(),
        zones: BTreeMap::new(),
        origins: origins(site),
        diagnostics,
    };
    // A site whose nodes are all new still gets its own zone, so that a name server can load it.
    if site.nodes.iter().any(|node| node.address.is_some()) {
        let origin = builder.origin_of(&site.domain).unwrap_or(site.domain.clone());
        builder.zones.entry(origin).or_default();
    }
    for node in site.nodes.iter().filter(|node| node.status.is_in_dns()) {
        for (index, address) in node.addresses.iter().enumerate() {
            builder.add_address(
                address_names(node, index, site),
                address.ip.0,
                address.prefix,
                &node.name,
                node.span,
            );
        }
    }
    for node in site.nodes.iter().filter(|node| node.status != Status::Decommissioned) {
        let Some((bmc, (network, ip))) =
            node.bmc.as_ref().and_then(|bmc| Some((bmc, bmc.place()?)))
        else {
            continue;
        };
        let prefix = site.networks[network].cidr.map_or(0, |cidr| cidr.prefix_len());
        builder.add_address(bmc.fqdn.iter().cloned().collect(), ip, prefix, &node.name, node.span);
    }
    for vip in &site.vips {
        let own =
            vip.names.iter().map(|name| names::qualified(name, &site.domain).into()).collect();
        let prefix = site.networks[&vip.network].cidr.map_or(0, |cidr| cidr.prefix_len());
        builder.add_address(own, vip.ip.0, prefix, &vip.name, vip.span);
    }
    builder.add_own_records();
    let zones = std::mem::take(&mut builder.zones);
    let zones: Vec<_> =
        zones.into_iter().map(|(origin, records)| finish(origin, records, site, lock)).collect();
    for (zone, served) in zones.iter().filter_map(|zone| Some((zone, zone.still_served(lock)?))) {
        let (origin, serial) = (&zone.origin, zone.serial);
        let message = match served.serial {
            same if same == serial => {
                format!("the zone `{origin}` changes, but its serial stays {serial}")
            }
            higher => format!("the serial of `{origin}` falls from {higher} to {serial}"),
        };
        let help = format!("write a serial above {}, or remove it", served.serial);
        diagnostics.push(STALE_SERIAL.at(site.dns.serial_span.or(site.span), message).help(help));
    }
    zones
}

impl Zone {
    /// The locked version, if this one differs and a secondary server would not take it for newer.
    fn still_served<'l>(&self, lock: &'l Lock) -> Option<&'l ZoneVersion> {
        let locked = lock.zones.get(&self.origin)?;
        // Serials wrap around, as RFC 1982 describes.
        let is_newer = (1..1 << 31).contains(&self.serial.wrapping_sub(locked.serial));
        (!is_newer && (locked.serial, &locked.records) != (self.serial, &self.digest))
            .then_some(locked)
    }
}

/// The site's domain, and the domain of each full name outside it.
fn origins(site: &Site) -> rustc_hash::FxHashSet<Text> {
    let listed = site
        .nodes
        .iter()
        .flat_map(|node| &node.addresses)
        .flat_map(|it| &it.names)
        .chain(site.vips.iter().flat_map(|it| &it.names));
    let dotted =
        listed.filter(|name| name.contains('.')).map(|name| Text::from(names::dns_name(name)));
    let full = site
        .nodes
        .iter()
        .filter(|node| node.status.is_in_dns())
        .filter_map(|node| node.fqdn.clone())
        .chain(dotted);
    let mut origins: rustc_hash::FxHashSet<Text> =
        full.filter_map(|name| Some(name.split_once('.')?.1.into())).collect();
    origins.insert(site.domain.clone());
    let is_inner = |origin: &Text| {
        origin.match_indices('.').any(|(dot, _)| origins.contains(&origin[dot + 1..]))
    };
    origins.iter().filter(|origin| !is_inner(origin)).cloned().collect()
}

/// The plain name for the primary address and its twin, the model's own names, or else one made
/// from the network.
fn address_names(node: &Node, index: usize, site: &Site) -> Vec<Text> {
    let address = &node.addresses[index];
    let Some(fqdn) = &node.fqdn else { return Vec::new() };
    let network = &site.networks[&address.network];
    let is_primary = |it: &Address| Some(it.ip.0) == node.address;
    let is_twin = |it: &Address| {
        it.link == address.link
            && it.network == *network.domain()
            && it.ip.0.is_ipv4() != address.ip.0.is_ipv4()
    };
    let is_plain =
        is_primary(address) || node.addresses.iter().any(|it| is_primary(it) && is_twin(it));
    let mut own: Vec<Text> = is_plain.then(|| fqdn.clone()).into_iter().collect();
    own.extend(
        address
            .names
            .iter()
            .map(|name| Text::from(names::qualified(name, &site.domain)))
            .filter(|name| !is_plain || name != fqdn),
    );
    if own.is_empty() {
        let (label, domain) = fqdn.split_once('.').unwrap_or((fqdn, &site.domain));
        let is_same = |it: &&Address| {
            site.networks[&it.network].group == network.group
                && (network.group.is_some() || it.network == address.network)
        };
        let earlier = node.addresses[..index]
            .iter()
            .filter(is_same)
            .filter(|it| it.ip.0.is_ipv4() == address.ip.0.is_ipv4())
            .count();
        let suffix = if earlier > 0 { format!("-{}", earlier + 1) } else { String::new() };
        let long =
            format!("{label}-{}{suffix}", network.group.as_deref().unwrap_or(network.domain()));
        // Cutting at 63 characters alone could give two addresses one name.
        let short = if long.len() > 63 {
            format!("{}-{}", &long[..long.floor_char_boundary(56)], derive::hex(&[&long], 6))
        } else {
            long
        };
        own.push(format_smolstr!("{}.{domain}", names::dns_label(&short)));
    }
    own
}

impl<'a> Builder<'a, '_> {
    fn origin_of(&self, name: &str) -> Option<Text> {
        let mut suffixes =
            std::iter::once(name).chain(name.match_indices('.').map(|(dot, _)| &name[dot + 1..]));
        suffixes
            .find_map(|suffix| {
                self.origins.get(suffix).or_else(|| self.zones.get_key_value(suffix).map(|it| it.0))
            })
            .cloned()
    }

    fn add_address(&mut self, own: Vec<Text>, ip: IpAddr, prefix: u8, owner: &'a str, span: Span) {
        let Some(first) = own.first() else { return };
        let (name, origin) = reverse_name(ip, prefix);
        let pointer = Record {
            address: Some(ip),
            name,
            kind: RecordType::Ptr,
            value: format_smolstr!("{first}."),
        };
        self.zones.entry(origin).or_default().push(pointer);
        let (kind, value) =
            (if ip.is_ipv4() { RecordType::A } else { RecordType::Aaaa }, format_smolstr!("{ip}"));
        own.iter().for_each(|name| self.add(name, kind, value.clone(), owner, span));
    }

    fn add(&mut self, name: &Text, kind: RecordType, value: Text, owner: &'a str, span: Span) {
        let Some(origin) = self.origin_of(name).filter(|_| name.len() <= 253) else {
            let diagnostic =
                DNS_CLASH.at(span, format!("`{name}` is too long, or in none of the site's zones"));
            self.diagnostics.push(diagnostic.help(format!("use a name in `{}`", self.site.domain)));
            return;
        };
        let relative =
            name.strip_suffix(origin.as_str()).and_then(|it| it.strip_suffix('.')).unwrap_or("@");
        let first = match self.owners.entry(name.clone()) {
            Entry::Occupied(first) => first.into_mut(),
            Entry::Vacant(free) => free.insert(Owner { name: owner, span, kinds: Vec::new() }),
        };
        let is_address = |kind: &RecordType| matches!(kind, RecordType::A | RecordType::Aaaa);
        let is_taken = is_address(&kind)
            && first.kinds.contains(&kind)
            && (first.name != owner || owner != OWN_RECORD);
        let is_alias = kind == RecordType::Cname && (!first.kinds.is_empty() || relative == "@")
            || first.kinds.contains(&RecordType::Cname);
        if is_taken || is_alias {
            let message = if is_alias {
                format!("the alias `{name}` cannot share its name with another record")
            } else {
                format!("`{}` and `{owner}` are both named `{name}`", first.name)
            };
            self.diagnostics.push(
                DNS_CLASH
                    .at(span, message)
                    .also(first.span, "the name is taken here")
                    .help("rename one of them"),
            );
        }
        first.kinds.push(kind);
        self.zones.entry(origin).or_default().push(Record {
            address: None,
            name: relative.into(),
            kind,
            value,
        });
    }

    fn add_own_records(&mut self) {
        let dns = &self.site.dns;
        for record in dns.records.iter() {
            self.add(&record.name, record.kind, record.value.clone(), OWN_RECORD, record.span);
        }
        for alias in dns.records.iter().filter(|it| it.kind == RecordType::Cname) {
            let target = alias.value.trim_end_matches('.');
            if self.origin_of(target).is_some() && !self.owners.contains_key(target) {
                let diagnostic = crate::diagnostic::unknown("host", target, alias.span, [])
                    .severity(crate::diagnostic::Severity::Warning);
                self.diagnostics.push(
                    diagnostic.help("point the alias at a node in service, or at another record"),
                );
            }
        }
        let served = dns
            .records
            .iter()
            .filter(|it| matches!(it.kind, RecordType::Mx | RecordType::Ns | RecordType::Srv));
        let targets = served
            .filter_map(|it| Some((it.value.rsplit(' ').next()?.trim_end_matches('.'), it.span)));
        for (target, span) in
            targets.chain(dns.nameservers.iter().map(|name| (name.as_str(), dns.span)))
        {
            let has_address = self.owners.get(target).is_some_and(|it| {
                it.kinds.iter().any(|it| matches!(it, RecordType::A | RecordType::Aaaa))
            });
            if !has_address && self.origin_of(target).is_some() {
                let diagnostic = DNS_CLASH.at(
                    span,
                    format!("`{target}` is named as a server, but has no address in its zone"),
                );
                self.diagnostics.push(
                    diagnostic.help("name a node, or add an address record; an alias will not do"),
                );
            }
        }
    }
}

/// The address's name and its zone. Zones are cut at whole bytes, or in IPv6 at whole digits: a
/// /22 has four zones, and a /26 uses the zone of its /24.
fn reverse_name(ip: IpAddr, prefix: u8) -> (Text, Text) {
    let (width, count, suffix) =
        if ip.is_ipv4() { (8, 4, "in-addr.arpa") } else { (4, 32, "ip6.arpa") };
    let in_origin = usize::from(prefix).div_ceil(width).clamp(1, count - 1);
    let labels: Vec<String> = (0..count)
        .map(|position| number(ip) >> (position * width) & ((1 << width) - 1))
        .map(|digit| if ip.is_ipv4() { digit.to_string() } else { format!("{digit:x}") })
        .collect();
    let (own, shared) = labels.split_at(count - in_origin);
    (own.join(".").into(), format_smolstr!("{}.{suffix}", shared.join(".")))
}

/// The serial rises when, and only when, the zone's content differs from what the lock recorded.
fn finish(origin: Text, mut records: Vec<Record>, site: &Site, lock: &Lock) -> Zone {
    records.sort_unstable();
    records.dedup();
    let dns = &site.dns;
    let nameservers =
        if dns.nameservers.is_empty() { vec!["localhost".into()] } else { dns.nameservers.clone() };
    let contact =
        dns.contact.clone().unwrap_or_else(|| format_smolstr!("hostmaster.{}", site.domain));
    let ttl = dns.ttl.unwrap_or(DEFAULT_TTL);
    let head = format!("{ttl} {contact} {}", nameservers.join(" "));
    let content =
        records.iter().flat_map(|it| [it.name.as_str(), it.kind.word(), it.value.as_str()]);
    let digest: Text = derive::hex(&content.chain([head.as_str()]).collect::<Vec<_>>(), 16).into();
    let locked = lock
        .zones
        .get(&origin)
        .map(|it| if it.records == digest { it.serial } else { it.serial.wrapping_add(1) });
    Zone {
        reverse: origin.ends_with(".arpa"),
        serial: dns.serial.or(locked).unwrap_or(1),
        origin,
        ttl,
        nameservers,
        contact,
        records,
        digest,
    }
}

/// A zone that is gone keeps its entry, so that its serial never goes back if it returns.
/// So does one with a stale serial, which is then reported until it is raised.
pub fn versions(zones: &[Zone], lock: &Lock) -> BTreeMap<Text, ZoneVersion> {
    let current = zones.iter().filter(|zone| zone.still_served(lock).is_none()).map(|it| {
        (it.origin.clone(), ZoneVersion { serial: it.serial, records: it.digest.clone() })
    });
    lock.zones.clone().into_iter().chain(current).collect()
}
