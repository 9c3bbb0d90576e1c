//! `rackc.lock`: what was allocated before, so that a change moves nothing else.

use std::collections::BTreeMap;
use std::net::IpAddr;

use ipnet::IpNet;
use serde::Serialize;

use crate::decode::{self, At, Map, record};
use crate::diagnostic::codes;
use crate::ir::{Address, Member, Node, Site, Vlan};
use crate::load;
use crate::session::Session;
use crate::source::{Span, Text};

codes! {
    /// Something in the lock file cannot stay where it was: the model now gives it an address, or
    /// its address or subnet has left the pool or been given to something else. Whatever is
    /// already running with the old value needs to be changed too.
    pub LOCK_OVERRIDDEN: Note = "lock-overridden" => Project("
        networks: {lan: {cidr: 10.0.0.0/24}}
        nodes: {web: {networks: [lan]}}
        #> rackc.lock
        version: 1
        nodes: {web: {addresses: {lan: 10.9.0.2}}}
    ");

    /// The lock file is empty, cut short or from a newer rackc. It is never overwritten, because
    /// it may be the only record of addresses in use. Restore it from version control, or delete
    /// it to allocate everything afresh.
    INVALID_LOCK: Error = "invalid-lock" => Project("
        nodes: {web: {}}
        #> rackc.lock
        version: 2
    ");

    /// `--locked` was given, but the model needs the lock file to change. Run `rackc compile`
    /// without the flag and commit the result.
    pub LOCK_OUTDATED: Error = "lock-outdated" => Described;
}

/// The help line of [`LOCK_OVERRIDDEN`].
pub const RECONFIGURE: &str = "reconfigure whatever is still running with the old value";

const VERSION: u32 = 1;
const HEADER: &str = "# rackc compile keeps this file, so that nothing moves when the model changes.\n\
                      # Commit it. Delete an entry to have it allocated afresh.\n";

/// A file that is cut between two entries would otherwise read as a smaller one.
const FOOTER: &str = "# End of the lock file.";

record! {
    /// What rackc allocated, by name.
    pub struct LockFile(Snake, Error) {
        /// The version of this format.
        _version: u32,
        /// By name.
        networks: Map<Text, LockedNetwork>,
        /// By name.
        nodes: Map<Text, LockedNode>,
        /// Each VIP's address, by its name.
        vips: Map<Text, At<IpAddr>>,
        /// The plugin that each role in use came from, so that its removal is noticed.
        roles: Map<Text, At<Text>>,
        /// By origin.
        zones: Map<Text, LockedZone>,
    }

    pub struct LockedNetwork(Snake, Error) {
        /// The network's subnet.
        subnet: Option<At<IpNet>>,
        /// The network's tag on a trunk.
        vlan: Option<Vlan>,
    }

    pub struct LockedNode(Snake, Error) {
        /// The cluster or resource group.
        group: Option<Text>,
        /// The node's number in its group.
        member: Option<decode::Ranged<1, 1_000_000>>,
        /// By network. A node's further addresses on one network have `NETWORK@PORT`.
        addresses: Map<Text, At<IpAddr>>,
    }

    pub struct LockedZone(Snake, Error) {
        /// The zone's serial, which rises when its records change.
        serial: u32,
        /// A digest of the records that the serial stands for.
        records: Text,
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ZoneVersion {
    pub serial: u32,
    pub records: Text,
}

#[derive(Debug, Default)]
pub struct Lock {
    networks: BTreeMap<Text, LockedNetwork>,
    nodes: rustc_hash::FxHashMap<Text, LockedNode>,
    vips: BTreeMap<Text, At<IpAddr>>,
    pub roles: BTreeMap<Text, At<Text>>,
    pub zones: BTreeMap<Text, ZoneVersion>,
}

impl Lock {
    /// A damaged file is reported, and reads as empty so that checking can go on.
    pub fn read(root: &load::Node, session: &mut Session<'_>) -> Lock {
        let text = session.sources.file(root.span.file).text.clone();
        let is_cut = HEADER.lines().all(|line| text.contains(line)) && !text.contains(FOOTER);
        let mut refuse = |span: Span, message: String, help: &str| {
            session.report(INVALID_LOCK.at(span, message).help(help));
            Lock::default()
        };
        let version = root.get("version").and_then(|node| Some((node.text()?, node.span)));
        match version {
            None if root.is_invalid() => return Lock::default(),
            None => {
                let help = "restore it from version control, or delete it to allocate afresh";
                return refuse(root.span, "the lock file has no `version`".into(), help);
            }
            Some((found, span)) if found != VERSION.to_string() => {
                let message =
                    format!("this rackc reads lock files of version {VERSION}, not {found}");
                return refuse(span, message, "use the rackc that wrote it, or a newer one");
            }
            Some(_) if is_cut => {
                let end = text.trim_end().len();
                let help = format!("restore it from version control; its last line is `{FOOTER}`");
                return refuse(
                    Span::new(root.span.file, end..end),
                    "the lock file is cut short".into(),
                    &help,
                );
            }
            Some(_) => {}
        }
        let Ok(file) = decode::document::<LockFile>(root, session) else { return Lock::default() };
        let zones = file.zones.0.into_iter();
        Lock {
            networks: file.networks.0.into_iter().collect(),
            nodes: file.nodes.0.into_iter().collect(),
            vips: file.vips.0.into_iter().collect(),
            roles: file.roles.0.into_iter().collect(),
            zones: zones
                .map(|(origin, it)| {
                    (origin, ZoneVersion { serial: it.serial, records: it.records })
                })
                .collect(),
        }
    }

    pub fn knows(&self, node: &str) -> bool {
        self.nodes.contains_key(node)
    }

    pub fn subnet(&self, network: &str) -> Option<At<IpNet>> {
        self.networks.get(network)?.subnet
    }

    pub fn vlan(&self, network: &str) -> Option<Vlan> {
        self.networks.get(network)?.vlan
    }

    pub fn address(&self, node: &str, key: &str) -> Option<At<IpAddr>> {
        self.nodes.get(node)?.addresses.find(key).copied()
    }

    pub fn vip(&self, name: &str) -> Option<At<IpAddr>> {
        self.vips.get(name).copied()
    }

    pub fn member(&self, node: &str) -> Option<Member> {
        let node = self.nodes.get(node)?;
        Some(Member { group: node.group.clone()?, number: node.member?.0 })
    }
}

/// The network's name. A node's further addresses on that network add their port or link.
pub fn address_key(address: &Address, is_first_on_network: bool) -> Text {
    match address.port.as_ref().or(address.link.as_ref()) {
        Some(place) if !is_first_on_network => {
            smol_str::format_smolstr!("{}@{place}", address.network)
        }
        _ => address.network.0.clone(),
    }
}

fn keyed_addresses(node: &Node) -> BTreeMap<Text, IpAddr> {
    let keyed = node.addresses.iter().enumerate().map(|(index, address)| {
        let is_first = node.addresses[..index].iter().all(|it| it.network != address.network);
        (address_key(address, is_first), address.ip.0)
    });
    keyed.collect()
}

#[derive(Serialize)]
struct Written<'a> {
    version: u32,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    networks: BTreeMap<&'a str, WrittenNetwork>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    nodes: BTreeMap<&'a str, WrittenNode<'a>>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    vips: BTreeMap<&'a str, IpAddr>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    roles: BTreeMap<&'a Text, &'a Text>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    zones: &'a BTreeMap<Text, ZoneVersion>,
}

#[derive(Serialize)]
struct WrittenNetwork {
    #[serde(skip_serializing_if = "Option::is_none")]
    subnet: Option<IpNet>,
    #[serde(skip_serializing_if = "Option::is_none")]
    vlan: Option<Vlan>,
}

#[derive(Serialize)]
struct WrittenNode<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    group: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    member: Option<u32>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    addresses: BTreeMap<Text, IpAddr>,
}

/// The lock file for a planned site.
pub fn text(site: &Site, zones: &BTreeMap<Text, ZoneVersion>) -> String {
    let networks =
        site.networks.iter().filter(|it| it.cidr.is_some() || it.vlan.is_tagged()).map(|it| {
            (
                &*it.name,
                WrittenNetwork { subnet: it.cidr, vlan: it.vlan.is_tagged().then_some(it.vlan) },
            )
        });
    let nodes = site.nodes.iter().filter(|it| it.member.is_some() || !it.addresses.is_empty()).map(
        |node| {
            let written = WrittenNode {
                group: node.member.as_ref().map(|member| member.group.as_str()),
                member: node.member.as_ref().map(|member| member.number),
                addresses: keyed_addresses(node),
            };
            (&*node.name, written)
        },
    );
    let vips = site.vips.iter().map(|vip| (vip.name.as_str(), vip.ip.0)).collect();
    let written = Written {
        version: VERSION,
        networks: networks.collect(),
        nodes: nodes.collect(),
        vips,
        roles: site.deployment.iter().flat_map(|it| &it.plugin_roles).collect(),
        zones,
    };
    format!("{HEADER}{}{FOOTER}\n", crate::output::yaml::to_string(&written))
}
