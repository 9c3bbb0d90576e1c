//! A node's network in version 2 of the format that netplan and cloud-init share.

use std::net::IpAddr;

use indexmap::IndexMap;
use ipnet::{IpNet, Ipv4Net, Ipv6Net};
use serde::Serialize;
use serde_json::{Value, json};

use super::guest::{self, Family, Interface, Kind};
use crate::ir::{Bond, Mac, Node, OsFamily, Site, Vlan};
use crate::rules::bonding::{self, DEFAULT_MIIMON};
use crate::source::Text;

#[derive(Clone, Copy, PartialEq)]
pub enum Reader {
    Netplan,
    /// It hands the file to netplan or converts it, as the image decides. So it gets only the
    /// words that both take: either stops at one that it does not know.
    CloudInit,
}

/// The bonding options that both readers have, by the driver's name and by theirs.
const SHARED_PARAMETERS: &[(&str, &str)] = &[
    ("ad_select", "ad-select"),
    ("downdelay", "down-delay"),
    ("fail_over_mac", "fail-over-mac-policy"),
    ("lacp_rate", "lacp-rate"),
    ("miimon", "mii-monitor-interval"),
    ("min_links", "min-links"),
    ("mode", "mode"),
    ("num_grat_arp", "gratuitous-arp"),
    ("primary", "primary"),
    ("primary_reselect", "primary-reselect-policy"),
    ("updelay", "up-delay"),
    ("xmit_hash_policy", "transmit-hash-policy"),
];

/// cloud-init spells `arp-ip-targets` in the singular, which rules the whole ARP monitor out.
const NETPLAN_PARAMETERS: &[(&str, &str)] = &[
    ("all_slaves_active", "all-slaves-active"),
    ("arp_all_targets", "arp-all-targets"),
    ("arp_interval", "arp-interval"),
    ("arp_ip_target", "arp-ip-targets"),
    ("arp_validate", "arp-validate"),
    ("lp_interval", "learn-packet-interval"),
    ("packets_per_slave", "packets-per-slave"),
    ("resend_igmp", "resend-igmp"),
];

#[derive(Serialize)]
pub struct Network<'a> {
    /// What goes under a `network` key, or alone in a `network-config` file.
    pub document: Document<'a>,
    /// The bonding options that the reader has no word for.
    pub left_out: Vec<&'static str>,
}

#[derive(Serialize)]
pub struct Document<'a> {
    version: u8,
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    ethernets: IndexMap<&'a Text, Device<'a>>,
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    bonds: IndexMap<&'a Text, Device<'a>>,
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    vlans: IndexMap<&'a Text, Device<'a>>,
}

#[derive(Serialize)]
struct Device<'a> {
    #[serde(flatten)]
    identity: Option<Identity<'a>>,
    dhcp4: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    mtu: Option<u32>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    addresses: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    gateway6: Option<IpAddr>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    routes: Vec<Route>,
    #[serde(skip_serializing_if = "Option::is_none")]
    nameservers: Option<Nameservers<'a>>,
}

#[derive(Serialize)]
#[serde(untagged, rename_all_fields = "kebab-case")]
enum Identity<'a> {
    Port { r#match: Match, set_name: &'a Text },
    Bond { interfaces: &'a [Text], parameters: IndexMap<&'static str, Value> },
    Vlan { id: Vlan, link: &'a Text },
}

#[derive(Serialize)]
struct Match {
    macaddress: Mac,
}

#[derive(Serialize)]
struct Route {
    to: IpNet,
    via: IpAddr,
    #[serde(rename = "on-link", skip_serializing_if = "std::ops::Not::not")]
    on_link: bool,
}

#[derive(Serialize)]
struct Nameservers<'a> {
    addresses: Vec<IpAddr>,
    search: Vec<&'a Text>,
}

pub fn network<'a>(node: &'a Node, site: &'a Site, reader: Reader) -> Network<'a> {
    let (mut ethernets, mut bonds, mut vlans) = (IndexMap::new(), IndexMap::new(), IndexMap::new());
    let mut left_out = Vec::new();
    let is_ubuntu = node.os.system.is_some_and(|system| system.family == OsFamily::Ubuntu);
    let may_be_converted = reader == Reader::CloudInit && !is_ubuntu;
    for interface in guest::interfaces(node, site) {
        let name = interface.name;
        let (section, identity) = match interface.kind {
            Kind::Port => {
                let matched = interface.mac.map(|macaddress| Match { macaddress });
                (&mut ethernets, matched.map(|r#match| Identity::Port { r#match, set_name: name }))
            }
            Kind::Bond => (&mut bonds, interface.bond.map(|own| bond(own, reader, &mut left_out))),
            Kind::Vlan => (
                &mut vlans,
                interface.parent.map(|link| Identity::Vlan { id: interface.vlan, link }),
            ),
        };
        section.insert(name, device(interface, identity, may_be_converted));
    }
    Network { document: Document { version: 2, ethernets, bonds, vlans }, left_out }
}

fn device<'a>(
    Interface { mtu, resolvers, search, ipv4, mut ipv6, .. }: Interface<'a>,
    identity: Option<Identity<'a>>,
    may_be_converted: bool,
) -> Device<'a> {
    // Older versions of cloud-init convert `::/0` to `::/64`. Netplan still takes the deprecated key.
    let gateway6 = ipv6.gateway.take_if(|_| may_be_converted);
    let addresses = ipv4.addresses.iter().chain(&ipv6.addresses);
    Device {
        identity,
        dhcp4: false,
        mtu,
        addresses: addresses.map(ToString::to_string).collect(),
        gateway6,
        routes: routes(&ipv4, Ipv4Net::default().into(), may_be_converted)
            .chain(routes(&ipv6, Ipv6Net::default().into(), may_be_converted))
            .collect(),
        nameservers: (!resolvers.is_empty())
            .then_some(Nameservers { addresses: resolvers, search }),
    }
}

fn routes(
    family: &Family,
    everywhere: IpNet,
    may_be_converted: bool,
) -> impl Iterator<Item = Route> {
    // A converter drops `on-link`, and NetworkManager makes up for that only on a default route.
    let is_stranded = move |via: &&IpAddr| may_be_converted && family.gateway != Some(**via);
    let to_gateways = family.on_link.iter().filter(is_stranded);
    let to_gateways = to_gateways.map(move |via| (IpNet::from(*via), everywhere.addr()));
    let default = family.gateway.map(|via| (everywhere, via));
    let all =
        to_gateways.chain(default).chain(family.routes.iter().map(|route| (route.to, route.via)));
    all.map(|(to, via)| Route { to, via, on_link: family.on_link.contains(&via) })
}

fn bond<'a>(bond: &'a Bond, reader: Reader, left_out: &mut Vec<&'static str>) -> Identity<'a> {
    let further = if reader == Reader::Netplan { NETPLAN_PARAMETERS } else { &[] };
    let mut parameters = IndexMap::new();
    for (option, value) in bonding::settle(bond).options {
        match SHARED_PARAMETERS.iter().chain(further).find(|(known, _)| *known == option) {
            Some((_, parameter)) => drop(parameters.insert(*parameter, typed(option, &value))),
            None if left_out.contains(&option) => {}
            None => left_out.push(option),
        }
    }
    if !parameters.contains_key("arp-ip-targets") {
        let monitor = parameters.entry("mii-monitor-interval").or_insert(json!(DEFAULT_MIIMON));
        // The model turned this monitor off only for the sake of one that is left out.
        if *monitor == 0 && left_out.contains(&"arp_ip_target") {
            *monitor = json!(DEFAULT_MIIMON);
        }
    }
    Identity::Bond { interfaces: &bond.ports, parameters }
}

fn typed(option: &str, value: &str) -> Value {
    match option {
        "arp_ip_target" => value.split(',').collect(),
        "all_slaves_active" => json!(value == "1"),
        "primary" => json!(value),
        _ => value.parse::<u32>().map_or_else(|_| json!(value), Value::from),
    }
}
