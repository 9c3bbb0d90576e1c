//! The keys of a lock file.

use std::net::IpAddr;

use ipnet::IpNet;

use super::marks::LockedMark;
use crate::decode::{self, At, Map, record};
use crate::ir::Vlan;
use crate::source::Text;

record! {
    /// What rackc allocated, by name.
    pub struct LockFile(Snake, Error) {
        /// The version of this format.
        _version: u32,
        /// The project file that this one serves, if that is not `rackc.yaml`.
        project: Option<Text>,
        /// By name.
        networks: Map<Text, LockedNetwork>,
        /// By name.
        nodes: Map<Text, LockedNode>,
        /// The node that has the site's floating address in a cloud.
        entrance: Option<Text>,
        /// Each VIP's address, by its name.
        vips: Map<Text, At<IpAddr>>,
        /// Each floating address's VRRP router id, by its name.
        router_ids: Map<Text, decode::Ranged<1, 255>>,
        /// Addresses that were given up, oldest first, each with who had it. They are given out
        /// again only to that holder, or when their pool has no other.
        freed: Map<IpAddr, Text>,
        /// The plugin that each role in use came from, so that its removal is noticed.
        roles: Map<Text, At<Text>>,
        /// The nodes that have been renamed, each with the name that its ids are derived from.
        identities: Map<Text, Text>,
        /// The nodes that have been marked for installation, by the name that they were built with.
        marks: Map<Text, LockedMark>,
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
        /// The port that has each network's first address, if it is not `eth0`.
        ports: Map<Text, Text>,
        /// The address of its BMC.
        bmc: Option<At<IpAddr>>,
        /// Which of the site's Heat stacks the node is in.
        part: Option<decode::Ranged<1, 1_000_000>>,
    }

    pub struct LockedZone(Snake, Error) {
        /// The zone's serial, which rises when its records change.
        serial: u32,
        /// A digest of the records that the serial stands for.
        records: Text,
    }
}

impl LockedNode {
    /// Its own addresses and its BMC's.
    pub fn held(&self) -> impl Iterator<Item = IpAddr> {
        self.addresses.iter().map(|(_, ip)| ip).chain(&self.bmc).map(|ip| ip.value)
    }
}
