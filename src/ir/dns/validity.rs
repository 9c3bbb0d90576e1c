//! Whether a name server would load a record.

use std::sync::LazyLock;

use domain::zonefile::inplace::Zonefile;
use regex::Regex;

use super::zone_syntax::{self, GENERIC_MARKER};
use super::{DnsRecord, RecordType};
use crate::diagnostic::codes;
use crate::ir::names;

codes! {
    /// A record is valid, but would probably publish something else than was meant. The message
    /// says what is published. A final dot always marks a name as a full one, and double quotes
    /// around a whole text always mark it as a zone file's.
    pub DOUBTFUL_RECORD by cause: Warning = "doubtful-record" => Project("
        networks: {lan: {}}
        nodes: {web: {networks: [lan]}}
        dns: {records: [{name: www.example.com, value: web}]}
    ");
}

/// Why a name server would refuse a record.
#[derive(PartialEq)]
pub enum Flaw {
    /// The record is for a host, and its name is no host name. A server can be told to take it.
    Name,
    /// Likewise for the host that the value names.
    Target,
    /// With the form that the value should have.
    Value(&'static str),
}

const LONGEST_TEXT: usize = 60_000;

enum Reader {
    /// The `domain` crate, as it reads this type.
    Like(&'static str),
    Pattern(&'static str),
}

/// The types, what reads their values, and the help for a value that it refuses.
#[rustfmt::skip]
const FORMS: &[(&str, Reader, &str)] = &[
    ("A", Reader::Like("A"), "write an IPv4 address"),
    ("AAAA", Reader::Like("AAAA"), "write an IPv6 address"),
    ("CNAME DNAME MB MG MR NSAP-PTR", Reader::Like("CNAME"), "write one domain name"),
    ("NS PTR", Reader::Like("NS"), "write one host name"),
    ("MX AFSDB KX LP RT", Reader::Like("MX"), "write a priority and a host name, such as `10 mail`"),
    ("SRV", Reader::Like("SRV"), "write a priority, weight, port and host name, such as `0 5 389 ldap`"),
    ("TXT SPF AVC NINFO RESINFO WALLET", Reader::Like("TXT"), "write strings in double quotes, each of up to 255 bytes"),
    ("CAA", Reader::Like("CAA"), r#"write flags, a tag and a quoted value, such as `0 issue "ca.example.net"`"#),
    ("HINFO", Reader::Like("HINFO"), r#"write two strings, such as `"x86_64" "Linux"`"#),
    ("RP MINFO TALINK", Reader::Like("RP"), "write two domain names"),
    ("NAPTR", Reader::Like("NAPTR"), r#"write an order, a preference, three strings and a name, such as `10 0 "s" "SIP+D2U" "" _sip._udp`"#),
    ("SVCB HTTPS", Reader::Pattern(r#"\d{1,5} \S*\.( (mandatory|alpn|no-default-alpn|port|ipv[46]hint|ech|dohpath|ohttp|tls-supported-groups|key\d+)(=(".*"|\S*))?)*"#), "write a priority, a host name and parameters, such as `1 . alpn=h2,h3`"),
    ("SSHFP", Reader::Like("SSHFP"), "write an algorithm, a digest type and the whole fingerprint, as `ssh-keygen -r` prints them"),
    ("TLSA SMIMEA", Reader::Like("TLSA"), "write a usage, a selector, a matching type and hexadecimal data"),
    ("DS CDS DLV TA", Reader::Like("DS"), "write a key tag, an algorithm, a digest type and the whole digest"),
    ("DNSKEY CDNSKEY", Reader::Like("DNSKEY"), "write flags, a protocol, an algorithm and a key in base 64"),
    ("OPENPGPKEY DHCID", Reader::Like("OPENPGPKEY"), "write data in base 64"),
    ("ZONEMD", Reader::Like("ZONEMD"), "write a serial, a scheme, an algorithm and a digest"),
    ("URI", Reader::Pattern(r#"\d{1,5} \d{1,5} ".*""#), r#"write a priority, a weight and a quoted URI, such as `10 1 "https://example.net/"`"#),
    ("LOC", Reader::Pattern(r"\d+( \d+( [\d.]+)?)? [NS] \d+( \d+( [\d.]+)?)? [EW] [-+]?[\d.]+m?( [\d.]+m?){0,3}"), "write a place and a height, such as `52 22 23 N 4 53 32 E 10m`"),
    ("CERT", Reader::Pattern(r"\w+ \d{1,5} [\w-]+( [\w+/=]+)+"), "write a certificate type, a key tag, an algorithm and data in base 64"),
    ("EUI48", Reader::Pattern(r"([[:xdigit:]]{1,2}-){5}[[:xdigit:]]{1,2}"), "write six hexadecimal bytes with hyphens"),
    ("EUI64", Reader::Pattern(r"([[:xdigit:]]{1,2}-){7}[[:xdigit:]]{1,2}"), "write eight hexadecimal bytes with hyphens"),
];

const GENERIC_FORM: &str = r"write `\#`, the number of bytes, and the bytes in hexadecimal";

impl DnsRecord {
    pub fn flaw(&self) -> Option<Flaw> {
        if let Some(form) = self.wanted_form() {
            return Some(Flaw::Value(form));
        }
        let host = self.name.strip_prefix("*.").unwrap_or(&self.name);
        let is_for_hosts = self.kind.is_address() || self.kind == RecordType::Mx;
        if is_for_hosts && !names::is_dns_name(host) {
            return Some(Flaw::Name);
        }
        // Service discovery has pointers too, which lead to no hosts.
        let names_host =
            self.kind == RecordType::Ptr && super::reverse::address(&self.name).is_some();
        let pointed_at = self.value.strip_suffix('.').filter(|name| names_host && !name.is_empty());
        let server = self.target().filter(|_| self.kind != RecordType::Cname);
        server.or(pointed_at).filter(|name| !names::is_dns_name(name)).map(|_| Flaw::Target)
    }

    /// How the value should be written, if it is not.
    fn wanted_form(&self) -> Option<&'static str> {
        let (word, value) = (self.kind.word(), self.quoted.as_ref().unwrap_or(&self.value));
        if self.kind == RecordType::SOA {
            return Some("rackc writes this record; set its parts under `soa` and `contact`");
        }
        if self.kind == RecordType::Ns && self.name.starts_with("*.") {
            return Some("delegate one name; a wildcard cannot have name servers");
        }
        if self.kind == RecordType::Txt && self.quoted.is_none() {
            return (value.len() >= LONGEST_TEXT).then_some("write a shorter text");
        }
        if value.starts_with(GENERIC_MARKER) {
            return (!is_readable("TYPE65280", value)).then_some(GENERIC_FORM);
        }
        let is_listed = |types: &str| types.split(' ').any(|listed| listed == word);
        let Some(row) = FORMS.iter().position(|(types, ..)| is_listed(types)) else {
            // Nothing here reads the rare types, so their values are the name server's to judge.
            let needs_bytes = word.starts_with("TYPE") || word == "NULL";
            let is_missing = value.is_empty() && word != "APL";
            return (needs_bytes || is_missing).then_some(GENERIC_FORM);
        };
        let is_valid = match &FORMS[row].1 {
            Reader::Like(kind) => is_readable(kind, value) && has_whole_digest(kind, value),
            Reader::Pattern(_) => PATTERNS[row].as_ref().is_some_and(|form| form.is_match(value)),
        };
        (!is_valid || value.len() >= LONGEST_TEXT).then_some(FORMS[row].2)
    }
}

/// By row of [`FORMS`].
static PATTERNS: LazyLock<Vec<Option<Regex>>> = LazyLock::new(|| {
    let compiled = FORMS.iter().map(|(_, reader, _)| match reader {
        Reader::Pattern(pattern) => Regex::new(&format!("(?i)^{pattern}$")).ok(),
        Reader::Like(_) => None,
    });
    compiled.collect()
});

fn is_readable(kind: &str, value: &str) -> bool {
    let line = format!(". 0 IN {kind} {}\n", zone_syntax::escaped(value));
    !value.is_empty() && Zonefile::from(line.as_str()).next_entry().is_ok()
}

/// A digest that lost its end on the way is still hexadecimal, but BIND refuses the whole zone.
fn has_whole_digest(kind: &str, value: &str) -> bool {
    let words: Vec<&str> = value.split(' ').collect();
    let (digest_type, digits) = match (kind, &words[..]) {
        ("SSHFP", [_, digest_type, digits @ ..]) => (*digest_type, digits),
        ("DS", [_, _, digest_type, digits @ ..]) => (*digest_type, digits),
        _ => return true,
    };
    let length = digits.concat().len();
    match (kind, digest_type) {
        (_, "1") => length == 40,
        (_, "2") => length == 64,
        ("DS", "4") => length == 96,
        _ => true,
    }
}
