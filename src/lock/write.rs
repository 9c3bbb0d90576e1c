//! The lock file for a planned site.

use std::collections::BTreeMap;
use std::net::IpAddr;

use indexmap::IndexMap;
use ipnet::IpNet;
use rustc_hash::FxHashSet;
use serde::Serialize;

use super::{FOOTER, HEADER, Lock, Marks, USUAL_PORT, VERSION, ZoneVersion};
use crate::ir::{Link, Node, Site, Vlan};
use crate::output::yaml;
use crate::source::Text;

#[derive(Serialize)]
pub struct Written<'a> {
    version: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    project: Option<&'a str>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    networks: BTreeMap<&'a str, WrittenNetwork>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    nodes: BTreeMap<&'a str, WrittenNode<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    entrance: Option<&'a str>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    vips: BTreeMap<&'a str, IpAddr>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    router_ids: BTreeMap<&'a Text, u8>,
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    freed: IndexMap<IpAddr, &'a Text>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    roles: BTreeMap<&'a Text, &'a Text>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    identities: BTreeMap<&'a Text, &'a Text>,
    #[serde(skip_serializing_if = "Marks::is_empty")]
    pub marks: Marks,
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
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    ports: BTreeMap<&'a str, &'a Text>,
    #[serde(skip_serializing_if = "Option::is_none")]
    bmc: Option<IpAddr>,
    #[serde(skip_serializing_if = "Option::is_none")]
    part: Option<u32>,
}

impl<'a> Written<'a> {
    /// `project` names the project file, unless that has the usual name.
    pub fn new(
        site: &'a Site,
        old: &'a Lock,
        zones: &'a BTreeMap<Text, ZoneVersion>,
        project: Option<&'a str>,
    ) -> Self {
        let networks = site.networks.iter().filter_map(|network| {
            let (subnet, vlan) = (network.cidr, Some(network.vlan).filter(|vlan| vlan.is_tagged()));
            (subnet.is_some() || vlan.is_some())
                .then_some((&*network.name, WrittenNetwork { subnet, vlan }))
        });
        let nodes = site.nodes.iter().filter(|node| {
            node.member.is_some()
                || node.cloud_part.is_some()
                || !node.addresses.is_empty()
                || bmc_address(node).is_some()
        });
        let declared = site.vips.iter().filter(|vip| !vip.implied);
        Written {
            version: VERSION,
            project,
            networks: networks.collect(),
            nodes: nodes.map(|node| (&*node.name, WrittenNode::new(node))).collect(),
            entrance: entrance(site),
            vips: site.vips.iter().map(|vip| (vip.name.as_str(), vip.ip.0)).collect(),
            router_ids: declared.filter_map(|vip| Some((&vip.name, vip.router_id?))).collect(),
            freed: freed(site, old),
            identities: old.identities_after(site),
            marks: old.marks.after(site),
            roles: site.deployment.iter().flat_map(|deployment| &deployment.plugin_roles).collect(),
            zones,
        }
    }

    /// Without the hints that only help a later edit. A file that lacks them is still up to date.
    pub fn without_hints(mut self) -> Self {
        (self.project, self.entrance) = (None, None);
        self.nodes.values_mut().for_each(|node| node.ports.clear());
        self
    }

    pub fn text(&self) -> String {
        let warning =
            "\n# A node whose entry here is deleted is built anew, without its disks.\nidentities:";
        format!("{HEADER}{}{FOOTER}\n", yaml::to_string(self).replacen("\nidentities:", warning, 1))
    }
}

impl<'a> WrittenNode<'a> {
    fn new(node: &'a Node) -> Self {
        let (mut addresses, mut ports) = (BTreeMap::new(), BTreeMap::new());
        let links = node.links_by_name();
        for address in &node.addresses {
            let network = &address.network;
            // The planner asks for an address before it shortens the link's name.
            let link = address.link.as_ref().and_then(|name| links.first(name));
            let place = address.port.clone().or(link.map(Link::usual_name));
            let key = match place.filter(|_| addresses.contains_key(&network.0)) {
                Some(place) => smol_str::format_smolstr!("{network}@{place}"),
                None => {
                    let unusual = address.port.as_ref().filter(|port| *port != USUAL_PORT);
                    ports.extend(unusual.map(|port| (&**network, port)));
                    network.0.clone()
                }
            };
            addresses.insert(key, address.ip.0);
        }
        let member = node.member.as_ref();
        let (group, member) = member.map(|member| (member.group.as_str(), member.number)).unzip();
        WrittenNode {
            group,
            member,
            addresses,
            ports,
            bmc: bmc_address(node),
            part: node.cloud_part,
        }
    }
}

fn bmc_address(node: &Node) -> Option<IpAddr> {
    Some(node.bmc.as_deref()?.place()?.1)
}

/// Only where there is a choice.
fn entrance(site: &Site) -> Option<&str> {
    let holder = site.entrance()?.node;
    site.entrances().any(|other| other.node.name != holder.name).then(|| holder.identity())
}

/// An address is forgotten once something has it again, or its subnet has left the site.
fn freed<'a>(site: &Site, old: &'a Lock) -> IndexMap<IpAddr, &'a Text> {
    let mut freed = old.former_holders();
    if !freed.is_empty() {
        let of_nodes =
            site.nodes.iter().flat_map(|node| &node.addresses).map(|address| address.ip.0);
        let of_bmcs = site.nodes.iter().filter_map(bmc_address);
        let held: FxHashSet<_> =
            of_nodes.chain(of_bmcs).chain(site.vips.iter().map(|vip| vip.ip.0)).collect();
        freed.retain(|ip, _| {
            !held.contains(ip) && site.networks.iter().any(|network| network.holds(*ip))
        });
    }
    freed
}
