//! The names and zones in which addresses are looked up.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use ipnet::{IpNet, Ipv4Net};
use smol_str::format_smolstr;

use crate::ir::{names, number};
use crate::source::Text;

const IPV4_ROOT: &str = "in-addr.arpa";
const IPV6_ROOT: &str = "ip6.arpa";

pub fn is_reverse(name: &str) -> bool {
    names::is_within(name, IPV4_ROOT) || names::is_within(name, IPV6_ROOT)
}

/// How many bits one label stands for, and how many labels an address has.
fn labelling(ip: IpAddr) -> (usize, usize) {
    if ip.is_ipv4() { (8, 4) } else { (4, 32) }
}

/// The name of the address's first `labels` bytes, or in IPv6 digits.
fn name_of_start(ip: IpAddr, labels: usize) -> Text {
    let (width, count) = labelling(ip);
    let digits = (count - labels..count)
        .map(|position| number(ip) >> (position * width) & ((1 << width) - 1));
    let label = |digit| if ip.is_ipv4() { format!("{digit}.") } else { format!("{digit:x}.") };
    let root = if ip.is_ipv4() { IPV4_ROOT } else { IPV6_ROOT };
    format_smolstr!("{}{root}", digits.map(label).collect::<String>())
}

pub fn name(ip: IpAddr) -> Text {
    name_of_start(ip, labelling(ip).1)
}

/// Zones are cut at whole labels: a /22 has four zones, and a /26 uses the zone of its /24.
pub fn usual_origin(ip: IpAddr, prefix: u8) -> Text {
    let (width, count) = labelling(ip);
    name_of_start(ip, usize::from(prefix).div_ceil(width).clamp(1, count - 1))
}

/// The zone of just this subnet. One smaller than a /24 is named as RFC 2317 suggests.
pub fn origin(subnet: IpNet) -> Option<Text> {
    let (start, prefix) = (subnet.network(), usize::from(subnet.prefix_len()));
    let (width, _) = labelling(start);
    match start {
        IpAddr::V4(first) if prefix > 24 => {
            Some(format_smolstr!("{}/{prefix}.{}", first.octets()[3], name_of_start(start, 3)))
        }
        _ => prefix.is_multiple_of(width).then(|| name_of_start(start, prefix / width)),
    }
}

/// The subnet of an RFC 2317 zone, whose first label is as in `128/26`, `128-26` or `128-191`.
pub fn classless_subnet(origin: &str) -> Option<Ipv4Net> {
    let (label, parent) = origin.split_once('.')?;
    let (first, second) = label.split_once(['/', '-'])?;
    let IpAddr::V4(start) = address(&format!("{first}.{parent}"))? else { return None };
    let second: u8 = second.parse().ok()?;
    let mut subnets = (25..=32).filter_map(|prefix| Ipv4Net::new(start, prefix).ok());
    let is_aligned = |subnet: &Ipv4Net| subnet.network() == start;
    let ends_so =
        |subnet: &Ipv4Net| label.contains('-') && subnet.broadcast().octets()[3] == second;
    let as_range = subnets.clone().filter(is_aligned).find(ends_so);
    as_range.or(subnets.find(|subnet| is_aligned(subnet) && subnet.prefix_len() == second))
}

/// The address that has this name, in an RFC 2317 zone or an ordinary one.
pub fn address(name: &str) -> Option<IpAddr> {
    if let Some(digits) = name.strip_suffix(IPV6_ROOT).filter(|digits| digits.len() == 64) {
        let digits: String = digits.rsplit('.').collect();
        return Some(Ipv6Addr::from(u128::from_str_radix(&digits, 16).ok()?).into());
    }
    let bytes = name.strip_suffix(IPV4_ROOT)?.strip_suffix('.')?.rsplit('.');
    let bytes: Vec<_> = bytes.filter(|label| !label.contains(['/', '-'])).collect();
    Some(bytes.join(".").parse::<Ipv4Addr>().ok()?.into())
}

/// The address's name in the first of these zones that is an RFC 2317 one, and holds it.
pub fn classless_name<'o>(ip: IpAddr, mut origins: impl Iterator<Item = &'o str>) -> Option<Text> {
    let IpAddr::V4(ip) = ip else { return None };
    let holds = |origin: &&str| classless_subnet(origin).is_some_and(|subnet| subnet.contains(&ip));
    Some(format_smolstr!("{}.{}", ip.octets()[3], origins.find(holds)?))
}
