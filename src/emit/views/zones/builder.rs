//! Puts each record into its zone, and finds those that cannot share a name.

use std::collections::BTreeMap;
use std::net::IpAddr;

use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::format_smolstr;

use super::{Record, hosts};
use crate::diagnostic::{Diagnostics, codes};
use crate::ir::zone_syntax::{lineage, relative_name};
use crate::ir::{DnsRecord, RecordType, Site, Status, names, reverse};
use crate::source::{Span, Text};

codes! {
    /// Two things have the same DNS name, so a look-up would return either; or an alias shares its
    /// name with another record; or a name server in the zone has no address. Names are compared
    /// after they are adapted to DNS, in which `a_b` and `A-B` are the same.
    pub DNS_CLASH: Error = "dns-clash" => Project("
        networks: {lan: {}}
        nodes: {web: {networks: [lan]}}
        dns: {records: [{name: web, value: 192.0.2.7}]}
    ");
}

/// Who has a name.
pub struct Owner<'a> {
    name: &'a str,
    span: Span,
    pub kinds: Vec<RecordType>,
}

/// A zone while it is being filled.
#[derive(Default)]
pub struct Draft<'a> {
    pub records: Vec<Record>,
    /// By full name. The pointers that rackc makes have none, since nothing clashes with them.
    pub owners: FxHashMap<Text, Owner<'a>>,
}

pub struct Builder<'a, 'd> {
    pub site: &'a Site,
    pub zones: BTreeMap<Text, Draft<'a>>,
    /// The forward origins, and those that are asked for.
    origins: FxHashSet<Text>,
    /// The model's own records, by name.
    written: FxHashMap<&'a str, Vec<&'a DnsRecord>>,
    pub omitted: FxHashSet<&'a str>,
    /// The origins of the RFC 2317 zones.
    classless: Vec<&'a str>,
    pub diagnostics: &'d mut Diagnostics,
}

/// The name of the user's own records' owner, in messages.
pub const OWN_RECORD: &str = "dns.records";

impl<'a, 'd> Builder<'a, 'd> {
    pub fn new(site: &'a Site, diagnostics: &'d mut Diagnostics) -> Self {
        let asked_for = || site.dns.zones.iter().map(|zone| zone.origin.as_str());
        let mut written: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for record in &site.dns.records {
            written.entry(record.name.as_str()).or_default().push(record);
        }
        Builder {
            site,
            zones: asked_for().map(|origin| (origin.into(), Draft::default())).collect(),
            origins: hosts::origins(site),
            written,
            omitted: site.dns.omit.iter().map(Text::as_str).collect(),
            classless: asked_for()
                .filter(|name| reverse::classless_subnet(name).is_some())
                .collect(),
            diagnostics,
        }
    }

    /// The innermost zone that can hold the name.
    pub fn origin_of(&self, name: &str) -> Option<Text> {
        let is_origin =
            |name: &&str| self.origins.contains(*name) || self.zones.contains_key(*name);
        lineage(name).find(is_origin).map(Text::new)
    }

    pub fn add_hosts(&mut self) {
        let site = self.site;
        // A site whose nodes are all new still gets its own zone, so that a name server can load it.
        if site.nodes.iter().any(|node| node.address.is_some()) {
            let origin = self.origin_of(&site.domain).unwrap_or(site.domain.clone());
            self.zones.entry(origin).or_default();
        }
        for node in site.nodes.iter().filter(|node| node.status.is_in_dns()) {
            for (address, own) in hosts::named_addresses(node, site) {
                self.add_address(own, address.ip.0, address.prefix, &node.name, node.span);
            }
        }
        for node in site.nodes.iter().filter(|node| node.status != Status::Decommissioned) {
            let Some((bmc, (network, ip))) =
                node.bmc.as_deref().and_then(|bmc| Some((bmc, bmc.place()?)))
            else {
                continue;
            };
            let prefix = site.networks[network].cidr.map_or(0, |cidr| cidr.prefix_len());
            self.add_address(bmc.fqdn.iter().cloned().collect(), ip, prefix, &node.name, node.span);
        }
        for vip in &site.vips {
            let own = vip.names.iter().map(|name| names::qualified(name, &site.domain).into());
            let prefix = site.networks[&vip.network].cidr.map_or(0, |cidr| cidr.prefix_len());
            self.add_address(own.collect(), vip.ip.0, prefix, &vip.name, vip.span);
        }
    }

    fn add_address(&mut self, own: Vec<Text>, ip: IpAddr, prefix: u8, owner: &'a str, span: Span) {
        let Some(first) = own.first() else { return };
        self.add_pointer(ip, prefix, first);
        let kind = if ip.is_ipv4() { RecordType::A } else { RecordType::Aaaa };
        for name in &own {
            // To repeat the address is to take over the name's addresses, for a TTL or for more.
            if !self
                .gives_way(name, |written| written.kind == kind && written.value.parse() == Ok(ip))
            {
                let record = Record { kind, value: format_smolstr!("{ip}"), ..Record::default() };
                self.add(self.origin_of(name), name, record, owner, span);
            }
        }
    }

    /// Whether a record that rackc would make is omitted, or a written one takes its place.
    pub fn gives_way(&self, name: &str, replaces: impl Fn(&DnsRecord) -> bool) -> bool {
        let mut written = self.written.get(name).into_iter().flatten();
        self.omitted.contains(name) || written.any(|record| replaces(record))
    }

    fn add_pointer(&mut self, ip: IpAddr, prefix: u8, host: &str) {
        let usual_name = reverse::name(ip);
        let classless = reverse::classless_name(ip, self.classless.iter().copied());
        let name = classless.as_ref().unwrap_or(&usual_name);
        let asked_for = self.site.dns.zone_holding(name).map(|zone| zone.origin.clone());
        let origin = asked_for.unwrap_or_else(|| reverse::usual_origin(ip, prefix));
        let is_chosen =
            |written: &DnsRecord| matches!(written.kind, RecordType::Ptr | RecordType::Cname);
        if self.omitted.contains(usual_name.as_str()) {
            return;
        }
        let pointer = (!self.gives_way(name, is_chosen)).then(|| Record {
            address: Some(ip),
            name: relative_name(name, &origin).unwrap_or(name).into(),
            kind: RecordType::Ptr,
            value: format_smolstr!("{host}."),
            ..Record::default()
        });
        self.zones.entry(origin).or_default().records.extend(pointer);
    }

    pub fn add_written_records(&mut self) {
        for written in &self.site.dns.records {
            let DnsRecord { kind, value, quoted, ttl, .. } = written.clone();
            let record = Record { kind, value, quoted, ttl, is_written: true, ..Record::default() };
            self.add(self.zone_of(written), &written.name, record, OWN_RECORD, written.span);
        }
    }

    /// What delegates a zone belongs to the zone above it.
    pub fn zone_of(&self, record: &DnsRecord) -> Option<Text> {
        let own = record.zone.clone().or_else(|| self.origin_of(&record.name))?;
        let delegates = matches!(record.kind, RecordType::Ns | RecordType::DS)
            && record.zone.is_none()
            && own == record.name;
        self.parent_of(&own).filter(|_| delegates).or(Some(own))
    }

    pub fn parent_of(&self, origin: &str) -> Option<Text> {
        self.origin_of(origin.split_once('.')?.1)
    }

    /// `name` is the record's full name.
    pub fn add(
        &mut self,
        origin: Option<Text>,
        name: &Text,
        record: Record,
        owner: &'a str,
        span: Span,
    ) {
        let relative = origin.as_ref().and_then(|origin| relative_name(name, origin));
        // An escape is longer than its byte, and such a name was measured when it was read.
        let fits = name.len() <= 253 || name.contains('\\');
        let Some((origin, relative)) = origin.zip(relative).filter(|_| fits) else {
            let message = format!("`{name}` is too long, or in none of the site's zones");
            let help = format!(
                "use a name in `{}`, or put the record under its zone in `dns.zones`",
                self.site.domain
            );
            self.diagnostics.push(DNS_CLASH.at(span, message).help(help));
            return;
        };
        let (zone, kind) = (self.zones.entry(origin).or_default(), record.kind);
        let first = zone.owners.entry(name.clone()).or_insert(Owner {
            name: owner,
            span,
            kinds: Vec::new(),
        });
        let is_taken = kind.is_address()
            && first.kinds.contains(&kind)
            && (first.name != owner || owner != OWN_RECORD);
        let is_shared = relative == "@" || first.kinds.iter().any(|other| !other.can_join_alias());
        let is_alias = kind == RecordType::Cname && is_shared
            || first.kinds.contains(&RecordType::Cname) && !kind.can_join_alias();
        if is_taken || is_alias {
            let message = if is_alias {
                format!("the alias `{name}` cannot share its name with another record")
            } else {
                format!("`{}` and `{owner}` are both named `{name}`", first.name)
            };
            let help = match is_taken && record.is_written {
                true => {
                    "rename one of them, or write a record for each address that the name is to have"
                }
                false => "rename one of them",
            };
            let diagnostic = DNS_CLASH.at(span, message).also(first.span, "the name is taken here");
            self.diagnostics.push(diagnostic.help(help));
        }
        if !first.kinds.contains(&kind) {
            first.kinds.push(kind);
        }
        zone.records.push(Record { name: relative.into(), ..record });
    }

    /// The types that a full name has in one zone.
    pub fn kinds(&self, origin: &str, name: &str) -> &[RecordType] {
        let owner = self.zones.get(origin).and_then(|zone| zone.owners.get(name));
        owner.map_or(&[], |owner| &owner.kinds)
    }
}
