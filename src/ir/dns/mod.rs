//! What the zones hold besides the nodes and VIPs.

mod record_type;
pub mod reverse;
mod validity;
pub mod zone_syntax;

use std::net::IpAddr;

pub use self::record_type::RecordType;
pub use self::validity::{DOUBTFUL_RECORD, Flaw};
use super::{ir, names};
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
        /// The rest of every zone's SOA record.
        pub soa: Soa,
        /// The zones that the model asks for, besides those that its names and addresses need.
        pub zones: Vec<DnsZone>,
        /// Full names that get only the records which are written for them.
        pub omit: Vec<Text>,
        /// The servers that may copy the zones, and are told of changes.
        pub secondaries: Vec<IpAddr>,
        /// The folder in which the name server finds the zone files.
        pub directory: Option<Text>,
        #[serde(skip)]
        pub serial_span: Span,
        #[serde(skip)]
        pub span: Span,
    }

    /// One zone. What it leaves out is as for every zone.
    pub struct DnsZone {
        /// A full domain name, without the final dot.
        pub origin: Text,
        /// How many seconds an answer may be cached.
        pub ttl: Option<u32>,
        /// Full names of the zone's servers.
        pub nameservers: Vec<Text>,
        /// The TTL of the records that name them.
        pub nameserver_ttl: Option<u32>,
        /// The mailbox of whoever answers for the zone, as a domain name.
        pub contact: Option<Text>,
        /// The rest of the SOA record.
        pub soa: Soa,
        /// It may hold what a name server takes only with its checks turned off.
        pub lenient: bool,
        #[serde(skip)]
        pub span: Span,
    }

    /// The times are in seconds.
    pub struct Soa {
        /// The full name of the server that has the original.
        pub primary: Option<Text>,
        /// How often a secondary server asks for the serial.
        pub refresh: Option<u32>,
        /// How soon it asks again after a failure.
        pub retry: Option<u32>,
        /// How long it goes on answering without the primary.
        pub expire: Option<u32>,
        /// How long the absence of a name may be cached.
        pub minimum: Option<u32>,
        /// The TTL of the SOA record itself.
        pub ttl: Option<u32>,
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
        /// The data of a `TXT` record in zone file syntax, if its plain text does not say it all.
        pub quoted: Option<Text>,
        /// How many seconds it may be cached, if not as long as the rest of its zone.
        pub ttl: Option<u32>,
        /// The origin of its zone. Without it, that is the innermost zone that can hold the name.
        pub zone: Option<Text>,
        /// The names in the value that were taken for full ones, though they had no final dot.
        #[serde(skip)]
        pub assumed_full: Vec<Text>,
        #[serde(skip)]
        pub span: Span,
        #[serde(skip)]
        pub value_span: Span,
    }
}

impl Dns {
    pub fn zone(&self, origin: &str) -> Option<&DnsZone> {
        self.zones.iter().find(|zone| zone.origin == origin)
    }

    /// The innermost of [`Dns::zones`] that can hold the name.
    pub fn zone_holding(&self, name: &str) -> Option<&DnsZone> {
        let holders = self.zones.iter().filter(|zone| names::is_within(name, &zone.origin));
        holders.max_by_key(|zone| zone.origin.len())
    }
}

impl DnsRecord {
    /// Gives a TXT record these strings of a zone file. Fails if an escape is wrong.
    pub fn set_strings(&mut self, words: &[&str]) -> Option<()> {
        const LONGEST_STRING: usize = 255;
        let is_unprintable = |letter: char| {
            letter.is_control()
                || matches!(letter, '\u{2028}' | '\u{2029}' | '\u{FFFE}' | '\u{FFFF}')
        };
        let strings: Vec<_> =
            words.iter().map(|word| zone_syntax::unquoted(word)).collect::<Option<_>>()?;
        let text = String::from_utf8_lossy(&strings.concat()).replace(is_unprintable, "\u{FFFD}");
        // One string that is too long is cut as plain text is.
        let is_plain = !text.contains('\u{FFFD}')
            && (strings.len() == 1
                || text.as_bytes().chunks(LONGEST_STRING).eq(strings.iter().map(Vec::as_slice)));
        self.quoted = (!is_plain).then(|| zone_syntax::escaped(&words.join(" ")).into());
        self.value = text.into();
        (!words.is_empty()).then_some(())
    }

    /// The host that an alias, a delegation, or a mail or service record leads to. The root, which
    /// says that there is none, does not count.
    pub fn target(&self) -> Option<&str> {
        use RecordType::{Cname, Mx, Ns, Srv};
        let last = self.value.rsplit(' ').next()?.strip_suffix('.')?;
        (matches!(self.kind, Cname | Mx | Ns | Srv) && !last.is_empty()).then_some(last)
    }
}
