//! Small typed values.

use std::fmt::{self, Display};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::str::FromStr;

use ipnet::IpNet;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Makes a type with `Display` and `FromStr` a string in JSON.
macro_rules! written_as_text {
    ($($name:ident: $what:literal;)+) => {$(
        impl Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let text = String::deserialize(deserializer)?;
                text.parse().map_err(|()| serde::de::Error::custom(concat!("expected ", $what)))
            }
        }

        impl JsonSchema for $name {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
                schemars::json_schema!({"type": "string", "description": $what})
            }
        }
    )+};
}

written_as_text! {
    Mac: "a MAC address, such as 52:54:00:12:34:56";
    PciAddress: "a PCI address, such as 0000:00:03.0";
}

/// All zeros stands for a MAC that the planner has yet to derive.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Mac(pub [u8; 6]);

impl Mac {
    pub fn is_unicast(self) -> bool {
        self.0[0] & 1 == 0
    }

    /// The twelve digits without colons.
    pub fn digits(self) -> String {
        self.to_string().replace(':', "")
    }
}

/// Takes colons, dashes, Cisco's dots or bare digits, in either case.
impl FromStr for Mac {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        let text = text.trim();
        let width = match text.split([':', '-', '.']).count() {
            6 => 2,
            3 => 4,
            1 => 12,
            _ => return Err(()),
        };
        let number = text.split([':', '-', '.']).try_fold(0, |number, group| {
            let is_hex = group.len() == width && group.bytes().all(|byte| byte.is_ascii_hexdigit());
            Some(number << (4 * width) | u64::from_str_radix(group, 16).ok().filter(|_| is_hex)?)
        });
        let [_, _, bytes @ ..] = number.ok_or(())?.to_be_bytes();
        Ok(Mac(bytes))
    }
}

impl Display for Mac {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        const DIGITS: &[u8; 16] = b"0123456789abcdef";
        let mut text = [b':'; 17];
        for (index, byte) in self.0.into_iter().enumerate() {
            text[3 * index] = DIGITS[usize::from(byte >> 4)];
            text[3 * index + 1] = DIGITS[usize::from(byte & 15)];
        }
        out.pad(str::from_utf8(&text).map_err(|_| fmt::Error)?)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct PciAddress {
    pub domain: u16,
    pub bus: u8,
    pub slot: u8,
    pub function: u8,
}

impl FromStr for PciAddress {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        let (device, function) = text.trim().split_once('.').ok_or(())?;
        let [domain, bus, slot] = device.split(':').collect::<Vec<_>>()[..] else { return Err(()) };
        let byte =
            |text, limit| u8::from_str_radix(text, 16).ok().filter(|&n| n <= limit).ok_or(());
        Ok(PciAddress {
            domain: u16::from_str_radix(domain, 16).map_err(drop)?,
            bus: byte(bus, 255)?,
            slot: byte(slot, 31)?,
            function: byte(function, 7)?,
        })
    }
}

impl Display for PciAddress {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{:04x}:{:02x}:{:02x}.{}", self.domain, self.bus, self.slot, self.function)
    }
}

/// A VLAN id from 1 to 4094, or 0 for untagged.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Hash,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    JsonSchema,
)]
#[serde(try_from = "u16")]
pub struct Vlan(u16);

impl Vlan {
    pub const UNTAGGED: Vlan = Vlan(0);

    pub fn id(self) -> u16 {
        self.0
    }

    pub fn is_tagged(self) -> bool {
        self.0 != 0
    }
}

impl TryFrom<u16> for Vlan {
    type Error = &'static str;

    fn try_from(id: u16) -> Result<Self, Self::Error> {
        if id <= 4094 { Ok(Vlan(id)) } else { Err("a VLAN id is at most 4094") }
    }
}

impl Display for Vlan {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(out)
    }
}

/// A number of bytes.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Hash,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    JsonSchema,
)]
pub struct ByteSize(pub u64);

impl ByteSize {
    /// Far above any disk, and far enough below overflow that sizes can be added.
    const LARGEST: f64 = (1u64 << 56) as f64;

    pub const fn mib(count: u64) -> Self {
        ByteSize(count << 20)
    }

    pub const fn gib(count: u64) -> Self {
        ByteSize(count << 30)
    }

    pub fn of(count: f64, unit: ByteSize) -> Option<Self> {
        let bytes = count * unit.0 as f64;
        (1.0..=Self::LARGEST).contains(&bytes).then_some(ByteSize(bytes as u64))
    }

    /// `GiB` and a bare `G` are powers of 1024, and `GB` a power of 1000, as in libvirt.
    pub fn parse(text: &str) -> Option<Self> {
        let (number, unit) = text.split_at(text.find(|c: char| c.is_ascii_alphabetic())?);
        let unit = unit.trim().to_ascii_lowercase();
        let (scale, rest) = unit.split_at_checked(1)?;
        let power = "bkmgtp".find(scale)? as u32;
        let base: u64 = match rest {
            "" | "i" | "ib" => 1024,
            "b" => 1000,
            _ => return None,
        };
        ByteSize::of(number.trim().parse().ok()?, ByteSize(base.pow(power)))
    }

    /// Rounded up.
    pub fn in_mib(self) -> u64 {
        self.0.div_ceil(1 << 20)
    }

    /// Rounded up.
    pub fn in_gib(self) -> u64 {
        self.0.div_ceil(1 << 30)
    }
}

/// Sizes come from the model, so a sum stops at the largest size and does not overflow.
impl std::iter::Sum for ByteSize {
    fn sum<I: Iterator<Item = ByteSize>>(sizes: I) -> ByteSize {
        ByteSize(sizes.map(|size| size.0).fold(0, u64::saturating_add))
    }
}

impl Display for ByteSize {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            bytes if bytes % (1 << 30) == 0 => write!(out, "{}GiB", bytes >> 30),
            bytes if bytes >= 10 << 30 => {
                write!(out, "{:.1}GiB", bytes as f64 / f64::from(1 << 30))
            }
            _ => write!(out, "{}MiB", self.in_mib()),
        }
    }
}

/// Addresses from `first` to `last`, both included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct IpRange {
    /// The lowest address.
    pub first: IpAddr,
    /// The highest address.
    pub last: IpAddr,
}

impl IpRange {
    /// The addresses of `subnet` that a host can have.
    pub fn hosts(subnet: IpNet) -> IpRange {
        let (low, high) = (number(subnet.network()), number(subnet.broadcast()));
        let margin = u128::from(high - low > 1);
        IpRange::between(low + margin, high - margin, subnet.addr())
    }

    pub fn between(first: u128, last: u128, family: IpAddr) -> IpRange {
        IpRange { first: address(first, family), last: address(last, family) }
    }

    pub fn contains(self, address: IpAddr) -> bool {
        self.first <= address && address <= self.last
    }

    /// What is left below and above `hole`.
    pub fn without(self, hole: IpRange) -> Vec<IpRange> {
        let part = |first, last| IpRange::between(first, last, self.first);
        let below =
            (self.first < hole.first).then(|| part(number(self.first), number(hole.first) - 1));
        let above = (hole.last < self.last).then(|| part(number(hole.last) + 1, number(self.last)));
        below.into_iter().chain(above).collect()
    }

    pub fn size(self) -> u128 {
        number(self.last).checked_sub(number(self.first)).map_or(0, |gap| gap.saturating_add(1))
    }
}

impl FromStr for IpRange {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        let (first, last) = text.split_once('-').unwrap_or((text, text));
        Ok(IpRange {
            first: first.trim().parse().map_err(drop)?,
            last: last.trim().parse().map_err(drop)?,
        })
    }
}

impl Display for IpRange {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}-{}", self.first, self.last)
    }
}

/// An address as a number, so that both families share one arithmetic.
pub fn number(address: IpAddr) -> u128 {
    match address {
        IpAddr::V4(address) => address.to_bits().into(),
        IpAddr::V6(address) => address.to_bits(),
    }
}

/// The address with this number, in the same family as `family`.
pub fn address(number: u128, family: IpAddr) -> IpAddr {
    match family {
        IpAddr::V4(_) => Ipv4Addr::from_bits(number as u32).into(),
        IpAddr::V6(_) => Ipv6Addr::from_bits(number).into(),
    }
}

pub fn subnets_overlap(one: IpNet, other: IpNet) -> bool {
    one.contains(&other) || other.contains(&one)
}

/// Processor numbers, as ranges with both ends included.
#[derive(Clone, Debug)]
pub struct CpuSet(pub Vec<(u32, u32)>);

impl FromStr for CpuSet {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        let ranges = text.split(',').map(|range| {
            let (first, last) = range.split_once('-').unwrap_or((range, range));
            let (first, last) = (first.trim().parse().ok()?, last.trim().parse().ok()?);
            (first <= last && last < 65536).then_some((first, last))
        });
        ranges.collect::<Option<_>>().map(CpuSet).ok_or(())
    }
}

/// A mode as `chmod` takes it. It stays text, because YAML would read `1777` as decimal.
#[derive(Clone, Debug)]
pub struct FileMode(pub crate::source::Text);

impl FromStr for FileMode {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        let is_octal =
            (3..=4).contains(&text.len()) && text.bytes().all(|it| (b'0'..=b'7').contains(&it));
        let is_clause = |clause: &str| {
            let change = clause.trim_start_matches(['u', 'g', 'o', 'a']);
            change.starts_with(['+', '-', '='])
                && change.chars().all(|it| "+-=rwxXstugo".contains(it))
        };
        (is_octal || text.split(',').all(is_clause)).then(|| FileMode(text.into())).ok_or(())
    }
}
