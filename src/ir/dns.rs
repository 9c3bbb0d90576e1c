//! What the zones hold besides the nodes and VIPs.

use std::net::{Ipv4Addr, Ipv6Addr};

use super::{ir, names};
use crate::decode::choice;
use crate::source::{Span, Text};

ir! {
    /// What the zones hold besides the nodes and VIPs.
    pub struct Dns {
        /// The serial of every zone, in place of the one that the lock file keeps.
        pub serial: Option<u32>,
        /// How many seconds an answer may be cached.
        pub ttl: Option<u32>,
        /// Full names of the zones' servers.
        pub nameservers: Vec<Text>,
        /// The mailbox of whoever answers for the zones, as a domain name.
        pub contact: Option<Text>,
        /// Further records.
        pub records: Vec<DnsRecord>,
        #[serde(skip)]
        pub serial_span: Span,
        #[serde(skip)]
        pub span: Span,
    }

    /// A record that the user adds to a zone.
    pub struct DnsRecord {
        /// A full domain name, without the final dot.
        pub name: Text,
        /// The record's type.
        #[serde(rename = "type")]
        pub kind: RecordType,
        /// The record's data in zone file syntax. For `TXT`, the plain text.
        pub value: Text,
        #[serde(skip)]
        pub span: Span,
    }
}

choice! {
    #[derive(Default)]
    pub enum RecordType {
        #[default]
        A = "A",
        Aaaa = "AAAA",
        Cname = "CNAME",
        Mx = "MX",
        Ns = "NS",
        Ptr = "PTR",
        Srv = "SRV",
        Txt = "TXT",
    }
}

/// Why a name server would refuse a record.
pub enum Flaw {
    Name,
    /// With the form that the value should have.
    Value(&'static str),
}

impl DnsRecord {
    pub fn flaw(&self) -> Option<Flaw> {
        let is_host = |name: &str| name.strip_suffix('.').is_some_and(names::is_dns_name);
        // Service and policy names have underscores, which host names may not.
        let is_name = |name: &str| names::is_dns_name(&name.replace('_', "x"));
        let are_numbers = |words: &[&str]| {
            words.iter().all(|it| !it.starts_with('+') && it.parse::<u16>().is_ok())
        };
        let words: Vec<&str> = self.value.split(' ').collect();
        let (is_valid, form) = match (self.kind, &words[..]) {
            (RecordType::A, _) => (self.value.parse::<Ipv4Addr>().is_ok(), "write an IPv4 address"),
            (RecordType::Aaaa, _) => {
                (self.value.parse::<Ipv6Addr>().is_ok(), "write an IPv6 address")
            }
            (RecordType::Txt, _) => (self.value.len() < 60_000, "write a shorter text"),
            (RecordType::Cname, _) => {
                (self.value.strip_suffix('.').is_some_and(is_name), "write one domain name")
            }
            (RecordType::Ns | RecordType::Ptr, _) => (is_host(&self.value), "write one host name"),
            (RecordType::Mx, words) => (
                matches!(words, [numbers @ .., host] if numbers.len() == 1 && are_numbers(numbers) && is_host(host)),
                "write a priority and a host name, such as `10 mail`",
            ),
            (RecordType::Srv, words) => (
                matches!(words, [numbers @ .., host] if numbers.len() == 3 && are_numbers(numbers) && is_host(host)),
                "write a priority, weight, port and host name, such as `0 5 389 ldap`",
            ),
        };
        let owner = self
            .name
            .strip_prefix("*.")
            .filter(|_| self.kind != RecordType::Ns)
            .unwrap_or(&self.name);
        let is_for_hosts = matches!(self.kind, RecordType::A | RecordType::Aaaa | RecordType::Mx);
        if !(if is_for_hosts { names::is_dns_name(owner) } else { is_name(owner) }) {
            return Some(Flaw::Name);
        }
        (!is_valid).then_some(Flaw::Value(form))
    }
}
