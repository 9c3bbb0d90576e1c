//! A node's Neutron ports and trunks.

use smol_str::format_smolstr;

use super::networks::Fabric;
use super::resource::{FixedIp, Key, Properties, SubPort, Value};
use super::{Stack, joined};
use crate::ir::names::slug;
use crate::ir::{Address, Assigner, ByKey, Link, Network, NetworkId, Node, Port};

#[derive(Default)]
pub struct Ports<'a> {
    /// One for each NIC, in order.
    pub parents: Vec<Key>,
    pub trunks: Vec<Key>,
    /// The port at which the node is first reached, and its network.
    pub conf: Option<(Key, &'a Network)>,
    /// Ports that have a planned address, each with its network.
    pub pinned: Vec<(Key, &'a Network)>,
    /// Ports on which the node has only the address that Neutron chooses and serves by DHCP.
    pub leased: Vec<(Key, &'a Network)>,
}

pub fn add<'a>(
    stack: &mut Stack<'a>,
    fabric: &Fabric<'_>,
    node: &'a Node,
    stem: &str,
) -> Ports<'a> {
    let (site, mut ports) = (stack.site, Ports::default());
    let with_domain = |address: &'a Address| (site.networks[&address.network].domain(), address);
    let addresses = &node.addresses.iter().map(with_domain).collect();
    for port in &node.ports {
        let stem = joined(&[stem, &slug(&port.name)]);
        let untagged = node.links_of(port).find(|link| !link.vlan.is_tagged());
        let parent = add_port(
            stack,
            fabric,
            (node, addresses, port),
            untagged,
            joined(&[&stem, "port"]),
            &mut ports,
        );
        let mut sub_ports = Vec::new();
        for link in node.links_of(port).filter(|link| link.vlan.is_tagged()) {
            let key = format_smolstr!("{stem}_vlan{}_port", link.vlan);
            let sub_port =
                add_port(stack, fabric, (node, addresses, port), Some(link), key, &mut ports);
            sub_ports.push(SubPort {
                port: Value::of(&sub_port),
                segmentation_type: "vlan",
                segmentation_id: link.vlan,
            });
        }
        if !sub_ports.is_empty() {
            let trunk = |_| Properties::Trunk { port: Value::of(&parent), sub_ports };
            ports.trunks.push(stack.add(joined(&[&stem, "trunk"]), vec![], trunk));
        }
        ports.parents.push(parent);
    }
    ports
}

fn add_port<'a>(
    stack: &mut Stack<'a>,
    fabric: &Fabric<'_>,
    (node, by_domain, port): (&Node, &ByKey<&'a NetworkId, &Address>, &Port),
    link: Option<&'a Link>,
    key: Key,
    ports: &mut Ports<'a>,
) -> Key {
    let site = stack.site;
    let leads = node.leading_port(port.device()).is_some_and(|leader| leader.name == port.name);
    // A tagged link, or a bond with one address, has it on the leading port.
    let on_link = link.into_iter().flat_map(|link| by_domain.get(&link.network));
    let pinned = on_link.filter(|address| {
        site.networks[&address.network].assigned_by == Assigner::Platform
            && address
                .port
                .as_ref()
                .map_or(leads && address.link.as_ref() == link.map(|it| &it.name), |own| {
                    *own == port.name
                })
    });
    let pinned = pinned.filter_map(|address| {
        Some(FixedIp {
            subnet: stack.shared(&fabric.networks.get(&address.network)?.subnet),
            ip_address: Some(address.ip.0),
        })
    });
    let mut fixed_ips: Vec<FixedIp> = pinned.collect();
    let is_pinned = !fixed_ips.is_empty();

    let network = link.map(|link| &site.networks[&link.network]);
    let attachment = match network {
        // A standby port must not answer for an address that the platform holds for another.
        Some(network) if network.assigned_by == Assigner::Platform && !is_pinned && !leads => None,
        Some(network) => fabric.networks.get(&network.name),
        None => port.segment.as_ref().and_then(|segment| fabric.plain.get(segment)),
    };
    if let Some(attachment) = attachment.filter(|_| !is_pinned) {
        fixed_ips.push(FixedIp { subnet: stack.shared(&attachment.subnet), ip_address: None });
    }
    let is_booted =
        site.cloud.emulated_bmcs.is_some() && node.bmc.is_some() && port.boot && is_pinned;
    let mac_address =
        (site.cloud.keeps_macs && attachment.is_some() || is_booted).then_some(port.mac);
    let net = stack.shared(attachment.map_or(&fabric.dummy, |attachment| &attachment.net));
    let key = stack.add(key, vec![], |name| Properties::Port {
        name,
        network: net,
        mac_address,
        fixed_ips,
    });

    let has_address = |network: &'a Network| {
        by_domain.get(network.domain()).any(|own| own.network == network.name)
    };
    if let Some(network) = network.filter(|network| leads && network.dhcp && !has_address(network))
    {
        ports.leased.push((key.clone(), network));
    }
    if let Some(network) = network.filter(|_| is_pinned) {
        let rank = network.rank_for_access();
        if ports.conf.as_ref().is_none_or(|(_, best)| rank > best.rank_for_access()) {
            ports.conf = Some((key.clone(), network));
        }
        ports.pinned.push((key.clone(), network));
    }
    key
}
