//! `rackc.lock`: what was allocated before, so that a change moves nothing else.

mod format;
mod identities;
mod marks;
mod write;

use std::collections::BTreeMap;
use std::net::IpAddr;

use indexmap::IndexMap;
use ipnet::IpNet;
use rustc_hash::FxBuildHasher;
use serde::Serialize;

use self::format::LockedNetwork;
pub use self::format::{LockFile, LockedNode};
pub use self::identities::Rename;
pub use self::marks::Marks;
pub use self::write::Written;
use crate::decode::{self, At};
use crate::diagnostic::codes;
use crate::ir::{Member, Site, Vlan};
use crate::load;
use crate::session::Session;
use crate::source::{Span, Text};

codes! {
    /// Something in the lock file cannot stay where it was: the model now gives it an address or
    /// another network, or its address or subnet has left the pool or been given to something else. Whatever is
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

/// The port that an address is on where the lock names none.
const USUAL_PORT: &str = "eth0";

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ZoneVersion {
    pub serial: u32,
    pub records: Text,
}

/// One address that a node had.
#[derive(Clone, Copy)]
pub struct Entry<'l> {
    pub network: &'l str,
    /// The port or link.
    pub place: &'l str,
    pub ip: At<IpAddr>,
}

#[derive(Debug, Default)]
pub struct Lock {
    pub project: Option<Text>,
    pub entrance: Option<Text>,
    networks: BTreeMap<Text, LockedNetwork>,
    nodes: IndexMap<Text, LockedNode, FxBuildHasher>,
    /// Oldest first.
    pub freed: Vec<(IpAddr, Text)>,
    vips: BTreeMap<Text, At<IpAddr>>,
    pub router_ids: BTreeMap<Text, u8>,
    identities: BTreeMap<Text, Text>,
    pub marks: Marks,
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
            project: file.project,
            entrance: file.entrance,
            freed: file.freed.0,
            identities: file.identities.0.into_iter().collect(),
            marks: Marks::read(file.marks),
            networks: file.networks.0.into_iter().collect(),
            nodes: file.nodes.0.into_iter().collect(),
            vips: file.vips.0.into_iter().collect(),
            router_ids: file.router_ids.0.into_iter().map(|(vip, id)| (vip, id.0 as u8)).collect(),
            roles: file.roles.0.into_iter().collect(),
            zones: zones
                .map(|(origin, it)| {
                    (origin, ZoneVersion { serial: it.serial, records: it.records })
                })
                .collect(),
        }
    }

    pub fn subnet(&self, network: &str) -> Option<At<IpNet>> {
        self.networks.get(network)?.subnet
    }

    pub fn vlan(&self, network: &str) -> Option<Vlan> {
        self.networks.get(network)?.vlan
    }

    pub fn addresses(&self, node: &str) -> impl Iterator<Item = Entry<'_>> {
        self.nodes.get(node).into_iter().flat_map(|locked| {
            locked.addresses.iter().map(|(key, ip)| {
                let first =
                    || (key.as_str(), locked.ports.find(key).map_or(USUAL_PORT, Text::as_str));
                let (network, place) = key.rsplit_once('@').unwrap_or_else(first);
                Entry { network, place, ip: *ip }
            })
        })
    }

    /// Every address in the lock with who had it last. Those that were freed earliest come first.
    pub fn former_holders(&self) -> IndexMap<IpAddr, &Text> {
        let of_nodes =
            self.nodes.iter().flat_map(|(name, node)| node.held().map(move |ip| (ip, name)));
        let of_vips = self.vips.iter().map(|(name, ip)| (ip.value, name));
        self.freed.iter().map(|(ip, name)| (*ip, name)).chain(of_nodes).chain(of_vips).collect()
    }

    /// Whether the site keeps at least half of the locked addresses, as the lock's own project would.
    pub fn suits(&self, site: &Site) -> bool {
        let entries = || {
            self.nodes
                .keys()
                .flat_map(|name| self.addresses(name).map(move |entry| (name, entry.ip.value)))
        };
        let is_kept = |(name, ip): &(&Text, IpAddr)| {
            site.nodes
                .get(name)
                .is_some_and(|node| node.addresses.iter().any(|address| address.ip.0 == *ip))
        };
        2 * entries().filter(is_kept).count() >= entries().count()
    }

    pub fn vip(&self, name: &str) -> Option<At<IpAddr>> {
        self.vips.get(name).copied()
    }

    pub fn bmc(&self, node: &str) -> Option<At<IpAddr>> {
        self.nodes.get(node)?.bmc
    }

    pub fn part(&self, node: &str) -> Option<u32> {
        Some(self.nodes.get(node)?.part?.0)
    }

    pub fn member(&self, node: &str) -> Option<Member> {
        let node = self.nodes.get(node)?;
        Some(Member { group: node.group.clone()?, number: node.member?.0 })
    }
}
