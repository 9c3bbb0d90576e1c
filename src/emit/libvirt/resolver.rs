//! The site's zones, as the dnsmasq of a lab's network can answer for them.
//!
//! libvirt changes a running network's hosts, but no other record. So whatever leads to an address
//! becomes a host, an alias too, and only the rest becomes an option of dnsmasq.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::net::IpAddr;

use ipnet::IpNet;
use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::format_smolstr;

use super::xml::Xml;
use crate::diagnostic::{Code, Diagnostics, Severity};
use crate::emit::descriptor::Job;
use crate::emit::{gap, zones};
use crate::source::Text;

/// Every network lists every host, which a site of many networks and many hosts cannot afford.
const MOST_LISTED_HOSTS: usize = 100_000;
const LONGEST_ALIAS_CHAIN: usize = 8;
/// dnsmasq reads lines of up to 1024 characters.
const LONGEST_OPTION: usize = 1000;

/// A record with its full name.
struct Record {
    name: Text,
    kind: Text,
    value: Text,
}

#[derive(Default)]
pub struct Resolver {
    /// The first name is the one that a reverse look-up gives.
    hosts: BTreeMap<IpAddr, Vec<String>>,
    pub dnsmasq_options: Vec<String>,
    lists_only_neighbours: bool,
}

/// The records of all zones, with full names. Their mistakes are the `dns` target's to report.
fn records(job: Job<'_>) -> Vec<Record> {
    // With zones of its own, the lock file does not record them for this target's sake.
    let zones = zones(job.site, job.lock, &mut Diagnostics::default());
    let all = zones.into_iter().flat_map(|zone| {
        zone.records.into_iter().map(move |record| Record {
            name: match record.name.as_str() {
                "@" => zone.head.origin.clone(),
                relative => format_smolstr!("{relative}.{}", zone.head.origin),
            },
            kind: record.kind.word(),
            value: record.value,
        })
    });
    all.collect()
}

/// Where each name leads.
struct Addresses<'a> {
    own: FxHashMap<&'a str, Vec<IpAddr>>,
    aliases: FxHashMap<&'a str, &'a str>,
}

impl<'a> Addresses<'a> {
    fn new(records: &'a [Record]) -> Self {
        let mut all = Addresses { own: FxHashMap::default(), aliases: FxHashMap::default() };
        for Record { name, kind, value } in records {
            match kind.as_str() {
                "A" | "AAAA" => all.own.entry(name).or_default().extend(value.parse::<IpAddr>()),
                "CNAME" => drop(all.aliases.insert(name, value.trim_end_matches('.'))),
                _ => {}
            }
        }
        all
    }

    fn of(&self, name: &str) -> &[IpAddr] {
        let chain = std::iter::successors(Some(name), |name| self.aliases.get(name).copied());
        let found = chain.take(LONGEST_ALIAS_CHAIN).find_map(|name| self.own.get(name));
        found.map_or(&[], Vec::as_slice)
    }
}

impl Resolver {
    /// `networks` is how many will list the hosts.
    pub fn new(job: Job<'_>, networks: usize, diagnostics: &mut Diagnostics) -> Resolver {
        let mut resolver = Resolver::default();
        if networks == 0 {
            return resolver;
        }
        let records = records(job);
        let addresses = Addresses::new(&records);
        let mut left_out = None;
        for record in &records {
            if resolver.add(record, &addresses).is_none() {
                left_out = left_out.or(Some(record));
            }
        }
        resolver.order_names(&records, &job.site.domain);
        resolver.lists_only_neighbours =
            networks > 1 && networks * resolver.hosts.len() > MOST_LISTED_HOSTS;

        let mut note = |cause: &'static Code, message: String| {
            let diagnostic = cause.at(job.site.dns.span.or(job.site.span), message);
            let help = "serve the `dns` target's zones, and name that server under `resolvers`";
            diagnostics.push(diagnostic.severity(Severity::Note).help(help));
        };
        if let Some(Record { name, kind, .. }) = left_out {
            let message = format!("libvirt: guests cannot look up the {kind} record of `{name}`");
            note(gap!("libvirt-record"), message);
        }
        if resolver.lists_only_neighbours {
            let message =
                "libvirt: in so large a lab, each network knows only the names of its own subnets";
            note(gap!("libvirt-many-names"), message.into());
        }
        resolver
    }

    /// Nothing if dnsmasq cannot hold the record.
    fn add(&mut self, record: &Record, addresses: &Addresses<'_>) -> Option<()> {
        let Record { name, kind, value } = record;
        let target = value.trim_end_matches('.');
        let leads_to: &[IpAddr] = match kind.as_str() {
            "A" | "AAAA" => &[value.parse().ok()?],
            "CNAME" => addresses.of(name),
            // The hosts answer for these.
            "PTR" if !addresses.of(target).is_empty() => return Some(()),
            _ => &[],
        };
        if let Some(domain) = name.strip_prefix("*.") {
            leads_to.first()?;
            // Without this, a question for another type would leave the lab.
            self.add_option(format!("local=/{}/", plain(domain)?))?;
            return leads_to
                .iter()
                .try_for_each(|ip| self.add_option(format!("address=/{domain}/{ip}")));
        }
        let name = plain(name)?;
        if leads_to.is_empty() {
            return self.add_option(option(name, kind, value)?);
        }
        for ip in leads_to {
            // libvirt's schema has no underscore in a host's name.
            if name.contains('_') {
                self.add_option(format!("host-record={name},{ip}"))?;
            } else {
                self.hosts.entry(*ip).or_default().push(name.into());
            }
        }
        Some(())
    }

    fn add_option(&mut self, option: String) -> Option<()> {
        let fits = option.len() <= LONGEST_OPTION;
        fits.then(|| self.dnsmasq_options.push(option))
    }

    /// Adds the short names, for guests that DHCP has told no domain to search.
    fn order_names(&mut self, records: &[Record], domain: &str) {
        let pointers = records.iter().filter(|record| record.kind == "PTR");
        let canonical: FxHashSet<_> =
            pointers.map(|record| record.value.trim_end_matches('.')).collect();
        let suffix = format!(".{domain}");
        for names in self.hosts.values_mut() {
            names.sort_by_key(|name| !canonical.contains(name.as_str()));
            let labels = names.iter().filter_map(|name| name.strip_suffix(&suffix));
            let labels: Vec<_> =
                labels.filter(|label| !label.contains('.')).map(String::from).collect();
            names.extend(labels);
        }
        let mut seen = FxHashSet::default();
        self.dnsmasq_options.retain(|option| seen.insert(option.clone()));
    }

    pub fn write_hosts(&self, xml: &mut Xml, subnets: &[IpNet]) {
        let hosts: Vec<_> = if self.lists_only_neighbours {
            subnets
                .iter()
                .flat_map(|subnet| self.hosts.range(subnet.network()..=subnet.broadcast()))
                .collect()
        } else {
            self.hosts.iter().collect()
        };
        if hosts.is_empty() {
            return;
        }
        xml.element("dns", &[], |xml| {
            for (ip, names) in hosts {
                xml.element("host", &[("ip", ip)], |xml| {
                    names.iter().for_each(|name| xml.text("hostname", &[], name));
                });
            }
        });
    }
}

/// The name, if nothing in it means something to dnsmasq.
fn plain(name: &str) -> Option<&str> {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "._-".contains(letter);
    Some(name.trim_end_matches('.')).filter(|name| !name.is_empty() && name.chars().all(is_plain))
}

fn option(name: &str, kind: &str, value: &str) -> Option<String> {
    let words: Vec<&str> = value.split(' ').collect();
    // Any text is safe in hexadecimal.
    let raw = |number: u16, data: &[u8]| {
        data.iter().fold(format!("dns-rr={name},{number},"), |mut option, byte| {
            _ = write!(option, "{byte:02x}");
            option
        })
    };
    let counted = |text: &[u8]| [&[text.len() as u8], text].concat();
    Some(match (kind, &words[..]) {
        ("CNAME", [target]) => format!("cname={name},{}", plain(target)?),
        ("PTR", [target]) => format!("ptr-record={name},{}", plain(target)?),
        ("MX", [priority, host]) => format!("mx-host={name},{},{priority}", plain(host)?),
        ("SRV", [priority, weight, port, host]) => {
            format!("srv-host={name},{},{port},{priority},{weight}", plain(host)?)
        }
        ("TXT", _) if value.is_empty() => raw(16, &[0]),
        ("TXT", _) => raw(16, &value.as_bytes().chunks(255).flat_map(counted).collect::<Vec<_>>()),
        ("SSHFP", [algorithm, hash, digest @ ..]) => {
            raw(44, &[algorithm.parse().ok()?, hash.parse().ok()?]) + plain(&digest.concat())?
        }
        ("CAA", [flags, tag, text @ ..]) if !value.contains('\\') => {
            let text = text.join(" ");
            let data = [
                &[flags.parse().ok()?][..],
                &counted(tag.as_bytes()),
                text.trim_matches('"').as_bytes(),
            ];
            raw(257, &data.concat())
        }
        _ => return None,
    })
}
