//! `dns`: the settings and further records of the zones.

use std::net::IpAddr;

use super::DomainName;
use crate::decode::{At, Lines, Map, record, scalars};
use crate::ir::{RecordType, zone_syntax};
use crate::source::Text;

record! {
    pub struct Dns(Snake, Error) {
        /// The serial of every zone. Without it, the lock file keeps one for each.
        serial: Option<At<u32>>,
        /// How long an answer may be cached, in seconds or as in `1h`. The default is 3600.
        ttl: Option<Seconds>,
        /// The zones' name servers. The default is `localhost`.
        nameservers: Vec<DomainName>,
        /// Who answers for the zones, such as `hostmaster@example.net`.
        contact: Option<At<Text>>,
        /// The rest of every zone's SOA record.
        soa: SoaSpec,
        /// Further records.
        records: Vec<RecordSpec>,
        /// Further zones, and settings for single ones. Each is named by its origin, or by a subnet.
        zones: Map<At<Text>, ZoneSpec>,
        /// Names that get only the records written for them. An address stands for its `PTR` record.
        omit: Vec<At<Text>>,
        /// The addresses of the servers that may copy the zones, and are told of changes.
        secondaries: Vec<IpAddr>,
        /// The folder in which BIND finds the zone files. The default is its own working folder.
        directory: Option<Directory>,
    }

    /// One zone. What it leaves out is as for every zone.
    pub struct ZoneSpec(Snake, Error) {
        /// How long an answer may be cached.
        ttl: Option<Seconds>,
        /// The zone's name servers.
        nameservers: Vec<At<Text>>,
        /// The TTL of the records that name them.
        nameserver_ttl: Option<Seconds>,
        /// Who answers for the zone.
        contact: Option<At<Text>>,
        /// The rest of the SOA record.
        soa: SoaSpec,
        /// Whether it may have `_` in host names, and mail or service records that lead to no address.
        lenient: bool = false,
        /// Records, whose names are inside this zone.
        records: Vec<RecordSpec>,
    }

    pub struct SoaSpec(Snake, Error) {
        /// The server that has the original. The default is the first name server.
        primary: Option<At<Text>>,
        /// How often a secondary server asks for the serial. The default is `1h`.
        refresh: Option<Seconds>,
        /// How soon it asks again after a failure. The default is `15m`.
        retry: Option<Seconds>,
        /// How long it goes on answering without the primary. The default is `2w`.
        expire: Option<Seconds>,
        /// How long the absence of a name may be cached. The default is `5m`.
        minimum: Option<Seconds>,
        /// The TTL of the SOA record itself.
        ttl: Option<Seconds>,
    }

    pub struct RecordSpec(Snake, Error) {
        /// A name in the domain, `@` for the domain itself, or a full name that ends with a dot.
        name: At<Text>,
        /// Any record type. The default is `A` or `AAAA` for an address, and `CNAME` for a name.
        kind as "type": Option<RecordType>,
        /// The data, such as `10 mail`. A name with a dot is a full one. For `TXT`, the plain text.
        value: At<Lines>,
        /// How long the record may be cached, if not as long as the rest of its zone.
        ttl: Option<Seconds>,
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Seconds(pub u32);

/// RFC 2181 gives a TTL 31 bits.
pub const LONGEST_TTL: u32 = (1 << 31) - 1;

#[derive(Clone, Debug)]
pub struct Directory(pub Text);

scalars! {
    Seconds: Text, "a time", "write seconds, or a time such as `30m`, `1h` or `2d`, of under 68 years",
        |text| u32::parse(text).or(zone_syntax::seconds(text)).filter(|time| *time <= LONGEST_TTL).map(Seconds);
    Directory: Text, "a folder", "write a path without quotes or backslashes in it",
        |text| Text::parse(text).filter(|path| !path.is_empty() && !path.contains(['"', '\\'])).map(Directory);
}
