//! The networks that reach a node's ports and bonds, and the addresses that they need.

use super::format::{Group, NetworkConfig, NodeParams};
use super::vlans::Vlans;
use crate::decode::At;
use crate::diagnostic::{NO_EFFECT, cause};
use crate::ir::{AddressRequest, Draft, Link, Network, Node, Port, Purpose, Site, Vlan};
use crate::lock::Lock;
use crate::rules::VLAN_CLASH;
use crate::session::Session;
use crate::source::Text;

/// The logical name of the network that Fuel installs nodes on.
const ADMIN_NETWORK: &str = "fuelweb_admin";

pub struct Wiring<'a> {
    vlans: Vlans<'a>,
    /// Addresses that only `network_config` asks for wait until fuel-devops's own are all given.
    later: Vec<AddressRequest>,
}

impl<'a> Wiring<'a> {
    pub fn new(site: &Site, lock: &'a Lock) -> Self {
        Wiring { vlans: Vlans::new(site, lock), later: Vec::new() }
    }

    pub fn finish(self, draft: &mut Draft) {
        draft.addresses.extend(self.later);
    }

    pub fn connect(
        &mut self,
        node: &mut Node,
        params: &NodeParams,
        group: &Group,
        draft: &mut Draft,
        session: &mut Session<'_>,
    ) {
        add_cabled(node, draft);
        for (label, config) in params.network_config.iter() {
            self.add_configured(node, label, config, group, &mut draft.site, session);
        }
        if !node.ports.iter().any(|port| port.boot)
            && let Some(port) = node.ports.first_mut()
        {
            port.boot = true;
        }
    }

    fn add_configured(
        &mut self,
        node: &mut Node,
        label: &At<Text>,
        config: &NetworkConfig,
        group: &Group,
        site: &mut Site,
        session: &mut Session<'_>,
    ) {
        let Some(leader) = node.leading_port(label).map(|port| port.name.clone()) else {
            if !config.networks.is_empty() && config.parents.is_empty() {
                session.diagnostics.push_shared(
                    cause!(NO_EFFECT, "unknown-interface-label"),
                    label.span.direct(),
                    |code| {
                        let message = format!(
                            "`network_config` names `{label}`, which is no interface of the node"
                        );
                        code.at(label.span, message)
                            .help("add the interface, or give a bond its `parents`")
                            .suggest(label, node.ports.iter().map(|port| port.name.as_str()))
                    },
                );
            }
            return;
        };
        let device = node.port(label).map_or(&label.value, Port::device).clone();
        for name in &config.networks {
            let pool = pool_of(name, group, session);
            let Some(network) = pool.and_then(|pool| site.networks.get_mut(pool)) else { continue };
            if name.value == ADMIN_NETWORK {
                network.purpose = Purpose::Provisioning;
                if !node.ports.iter().any(|port| port.boot) {
                    node.ports.iter_mut().for_each(|port| port.boot = port.name == leader);
                }
            }
            if node.links.iter().all(|link| link.network != network.name) {
                self.add_link(node, &device, name, network, session);
            }
        }
    }

    fn add_link(
        &mut self,
        node: &mut Node,
        device: &Text,
        name: &At<Text>,
        network: &mut Network,
        session: &mut Session<'_>,
    ) {
        let is_taken = |name: &Text| node.links.iter().any(|link| link.name == *name);
        let vlan = self.vlans.tag(&network.name, !is_taken(device));
        if vlan.is_tagged() {
            network.vlan = vlan;
        }
        let link = Link::new(device, vlan, &network.name, name.span);
        if is_taken(&link.name) {
            session.diagnostics.push_shared(&VLAN_CLASH, name.span.direct(), |code| {
                let message = format!(
                    "`{name}` needs VLAN {vlan} on `{device}`, which another network has there"
                );
                code.at(name.span, message)
                    .label("no link is made for it")
                    .help("give its pool another `vlan_start`")
            });
            return;
        }
        self.later.push(AddressRequest::on(&node.name, &link));
        node.links.push(link);
    }
}

/// Each port whose device has a pool gets an address, as in fuel-devops.
fn add_cabled(node: &mut Node, draft: &mut Draft) {
    for port in &node.ports {
        let segment = port.segment.as_ref().and_then(|name| draft.site.segments.get(name));
        let Some(network) = segment.and_then(|segment| segment.network.as_ref()) else { continue };
        let link = Link::new(port.device(), Vlan::UNTAGGED, network, port.span);
        let mut request = AddressRequest::on(&node.name, &link);
        request.address.port = Some(port.name.clone());
        // Every member of a bond is given an address, but the bond uses only the first.
        if node.links.iter().any(|other| other.name == link.name) {
            request.address.link = None;
        } else {
            node.links.push(link);
        }
        draft.addresses.push(request);
    }
}

fn pool_of<'g>(name: &At<Text>, group: &'g Group, session: &mut Session<'_>) -> Option<&'g str> {
    let pool = group.network_pools.find(name);
    if pool.is_none() {
        session.diagnostics.push_shared(
            cause!(NO_EFFECT, "network-outside-pools"),
            (&name.value, &group.name.name),
            |code| {
                code.at(
                    name.span,
                    format!("`{name}` is not in the `network_pools` of `{}`", group.name),
                )
                .label("no link is made for it")
                .help("add it to `network_pools`")
                .suggest(name, group.network_pools.iter().map(|(key, _)| key.as_str()))
            },
        );
    }
    pool.map(|pool| &**pool)
}
