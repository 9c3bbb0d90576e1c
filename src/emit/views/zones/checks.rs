//! What the written records lead to, once every zone is filled.

use rustc_hash::{FxHashMap, FxHashSet};

use super::builder::{Builder, DNS_CLASH};
use crate::diagnostic::{Diagnostic, Severity, cause, unknown};
use crate::ir::zone_syntax::lineage;
use crate::ir::{DOUBTFUL_RECORD, DnsRecord, RecordType, names, reverse};
use crate::source::{Span, Text};

/// The endings of full names that are not a country's two letters, as far as they are common.
const TOP_LEVEL_DOMAINS: &str = "app arpa aws biz cloud com corp dev edu email example goog google gov \
    home info int internal invalid lan local localdomain localhost microsoft mil name net network \
    online org page site tech test xyz";

impl Builder<'_, '_> {
    pub fn check(&mut self) {
        let dns = &self.site.dns;
        let mut found = Vec::new();
        let branches = self.branches();
        for record in &dns.records {
            let Some(origin) = self.zone_of(record) else { continue };
            let mut relative = record.assumed_full.iter();
            found.extend(relative.find_map(|name| self.meant_as_relative(name, record, &branches)));
            found.extend(self.hidden(record, &origin));
            found.extend(record.target().and_then(|target| match record.kind {
                RecordType::Cname => self.dangling(target, record.span),
                RecordType::Ns if record.name != origin => {
                    self.lacking_glue(target, record, &origin)
                }
                _ => self.lacking_address(target, record.span, record.kind, &origin),
            }));
        }
        let own = dns.zones.iter().map(|zone| (&zone.nameservers, zone.span, &zone.origin));
        for (servers, span, origin) in own.chain([(&dns.nameservers, dns.span, &self.site.domain)])
        {
            let lacking =
                |server: &Text| self.lacking_address(server, span, RecordType::Ns, origin);
            found.extend(servers.iter().filter_map(lacking));
        }
        found.extend(unequal_ttls(&dns.records));
        found.extend(dns.records.iter().find(|record| record.kind == RecordType::RRSIG).map(
            |first| {
                cause!(DOUBTFUL_RECORD, "signatures")
                    .at(
                        first.span,
                        "these signatures expire, and do not cover the zone's new serial",
                    )
                    .help("remove the records of DNSSEC, and have the name server sign the zone")
            },
        ));
        found.into_iter().for_each(|diagnostic| _ = self.diagnostics.push(diagnostic));
    }

    /// The name at which a zone hands this name to other servers.
    fn delegation_of<'n>(&self, name: &'n str, origin: &str) -> Option<&'n str> {
        let mut inside = lineage(name).take_while(|above| above.len() > origin.len());
        inside.find(|above| self.kinds(origin, above).contains(&RecordType::Ns))
    }

    /// The types that a look-up finds, if it is the site's zones that answer it.
    fn answer(&self, name: &str) -> Option<&[RecordType]> {
        let origin = self.origin_of(name).filter(|origin| self.zones.contains_key(origin))?;
        let is_redirected = |above| self.kinds(&origin, above).contains(&RecordType::DNAME);
        if self.delegation_of(name, &origin).is_some() || lineage(name).skip(1).any(is_redirected) {
            return None;
        }
        let wildcards =
            lineage(name).skip(1).map(|above| self.kinds(&origin, &format!("*.{above}")));
        let mut answers = std::iter::once(self.kinds(&origin, name)).chain(wildcards);
        Some(answers.find(|kinds| !kinds.is_empty()).unwrap_or_default())
    }

    fn dangling(&self, target: &str, span: Span) -> Option<Diagnostic> {
        let is_missing = self.answer(target)?.is_empty()
            && !reverse::is_reverse(target)
            && !self.zones.contains_key(target);
        is_missing.then(|| {
            let diagnostic = unknown("host", target, span, []).severity(Severity::Warning);
            diagnostic.help("point the alias at a node in service, or at another record")
        })
    }

    fn lacking_address(
        &self,
        server: &str,
        span: Span,
        kind: RecordType,
        origin: &str,
    ) -> Option<Diagnostic> {
        let is_lacking = !self.answer(server)?.iter().any(|kind| kind.is_address());
        // No setting makes BIND load a zone whose own name server cannot be found in it.
        let is_fatal =
            kind == RecordType::Ns && self.origin_of(server).is_some_and(|own| own == origin);
        is_lacking.then(|| {
            DNS_CLASH
                .at(
                    span,
                    format!("`{server}` is named as a server, but has no address in its zone"),
                )
                .severity(if is_fatal { Severity::Error } else { self.strictness(origin) })
                .help("name a node, or add an address record; an alias will not do")
        })
    }

    fn strictness(&self, origin: &str) -> Severity {
        let is_lenient = self.site.dns.zone(origin).is_some_and(|zone| zone.lenient);
        if is_lenient { Severity::Warning } else { Severity::Error }
    }

    fn lacking_glue(&self, server: &str, record: &DnsRecord, origin: &str) -> Option<Diagnostic> {
        let is_lacking = match names::is_within(server, &record.name) {
            true => self.kinds(origin, server),
            false => self.answer(server)?,
        };
        (!is_lacking.iter().any(|kind| kind.is_address())).then(|| {
            DNS_CLASH
                .at(
                    record.span,
                    format!("`{server}` is named as a server, but has no address in its zone"),
                )
                .severity(self.strictness(origin))
                .help("name a node, or add an address record; an alias will not do")
        })
    }

    /// Below a delegation, a zone answers with nothing but the addresses of name servers.
    fn hidden(&self, record: &DnsRecord, origin: &str) -> Option<Diagnostic> {
        let cut = self.delegation_of(&record.name, origin)?;
        let is_delegating = cut == record.name
            && (matches!(record.kind, RecordType::Ns | RecordType::DS)
                || record.kind.can_join_alias());
        (!is_delegating && !record.kind.is_address()).then(|| {
            cause!(DOUBTFUL_RECORD, "below-delegation")
                .at(
                    record.span,
                    format!("nobody is given this record, because `{cut}` is delegated"),
                )
                .help("move it to the delegated zone")
        })
    }

    /// The names that have other names below them. Only a record with a doubtful name needs them.
    fn branches(&self) -> FxHashSet<&str> {
        if self.site.dns.records.iter().all(|record| record.assumed_full.is_empty()) {
            return FxHashSet::default();
        }
        let owners = self.zones.values().flat_map(|zone| zone.owners.keys());
        owners.flat_map(|name| lineage(name).skip(1)).collect()
    }

    fn meant_as_relative(
        &self,
        name: &str,
        record: &DnsRecord,
        branches: &FxHashSet<&str>,
    ) -> Option<Diagnostic> {
        let forward_zone = record.zone.as_ref().filter(|origin| !reverse::is_reverse(origin));
        let home = forward_zone.unwrap_or(&self.site.domain);
        let (inside, (_, last)) = (format!("{name}.{home}"), name.rsplit_once('.')?);
        let is_top_level = last.len() == 2
            && last.chars().all(|letter| letter.is_ascii_alphabetic())
            || last.starts_with("xn--")
            || TOP_LEVEL_DOMAINS.split(' ').any(|known| known == last);
        let is_likely = !is_top_level || branches.contains(format!("{last}.{home}").as_str());
        let help = match name.parse::<std::net::IpAddr>() {
            Ok(_) => "this type needs a name; give the address a record of its own".to_owned(),
            Err(_) => {
                format!("write `{inside}` for a name in the zone, or `{name}.` if this is meant")
            }
        };
        (is_likely && self.origin_of(name).is_none()).then(|| {
            let message = format!("`{name}` is published as a full name, outside `{home}`");
            cause!(DOUBTFUL_RECORD, "relative-name").at(record.value_span, message).help(help)
        })
    }
}

fn unequal_ttls(records: &[DnsRecord]) -> Vec<Diagnostic> {
    let mut first_of_set = FxHashMap::default();
    let bound = records.iter().filter(|record| record.kind != RecordType::RRSIG);
    let unequal = bound.filter_map(|record| {
        let (set, ttl) = ((&record.zone, &record.name, record.kind), record.ttl?);
        let (first, span) = *first_of_set.entry(set).or_insert((ttl, record.span));
        (first != ttl).then(|| {
            let message =
                format!("every {} record of `{}` gets the shortest TTL", record.kind, record.name);
            let diagnostic = cause!(DOUBTFUL_RECORD, "unequal-ttls").at(record.span, message);
            diagnostic
                .also(span, "this one has another")
                .help("give them one TTL, since they are cached together")
        })
    });
    unequal.collect()
}
