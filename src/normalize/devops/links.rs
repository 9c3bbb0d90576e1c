//! A node's ports, bonds and links, and the addresses that they need.

use rustc_hash::FxHashSet;

use super::format::{Group, NetworkConfig, NodeParams};
use super::pools::Pins;
use crate::check::{INCOMPLETE, NO_EFFECT};
use crate::decode::{At, unknown};
use crate::diagnostic::Severity;
use crate::ir::{
    AddressRequest, Bond, Draft, Link, Network, NetworkId, Node, Port, Purpose, Site, Vlan,
};
use crate::plan::Lock;
use crate::session::Session;
use crate::source::Text;

const FIRST_FREE_VLAN: u16 = 100;
/// The logical name of the network that Fuel installs nodes on.
const ADMIN_NETWORK: &str = "fuelweb_admin";

pub struct Wiring<'a> {
    pins: Pins,
    lock: &'a Lock,
    used_vlans: FxHashSet<u16>,
    /// Addresses that only `network_config` asks for wait until fuel-devops's own are all given.
    later: Vec<AddressRequest>,
}

impl<'a> Wiring<'a> {
    pub fn new(site: &Site, pins: Pins, lock: &'a Lock) -> Self {
        let ranges = site
            .networks
            .iter()
            .map(|it| it.vlan.id()..=it.last_vlan.unwrap_or(it.vlan).max(it.vlan).id());
        Wiring { pins, lock, used_vlans: ranges.flatten().collect(), later: Vec::new() }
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
        add_ports(node, params, &draft.site, session);
        for (label, config) in params.network_config.iter().filter(|(_, it)| !it.parents.is_empty())
        {
            add_bond(node, label, config, session);
        }
        for port in &node.ports {
            let segment = port.segment.as_ref().and_then(|name| draft.site.segments.get(name));
            let Some(network) = segment.and_then(|segment| segment.network.as_ref()) else {
                continue;
            };
            let link = Link::new(port.device(), Vlan::UNTAGGED, network, port.span);
            let mut request = AddressRequest::on(&node.name, &link);
            request.address.port = Some(port.name.clone());
            request.fixed = self.take_pin(network, group, &node.name);
            // Every member of a bond is given an address, but the bond uses only the first.
            if node.links.iter().any(|other| other.name == link.name) {
                request.address.link = None;
            } else {
                node.links.push(link);
            }
            draft.addresses.push(request);
        }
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
                let ports = node.ports.iter().map(|port| port.name.as_str());
                let diagnostic = NO_EFFECT.at(
                    label.span,
                    format!("`network_config` names `{label}`, which is no interface of the node"),
                );
                session.diagnostics.push_shared(&NO_EFFECT, label.span.direct(), |_| {
                    diagnostic.suggest(label, ports)
                });
            }
            return;
        };
        let device = node.port(label).map_or(&label.value, Port::device).clone();
        for name in &config.networks {
            let Some(pool) = group.network_pools.find(name) else {
                let known = group.network_pools.iter().map(|(key, _)| key.as_str());
                session.diagnostics.push_shared(
                    &NO_EFFECT,
                    (&name.value, &group.name.name),
                    |code| {
                        code.at(
                            name.span,
                            format!("`{name}` is not in the `network_pools` of `{}`", group.name),
                        )
                        .label("no link is made for it")
                        .help("add it to `network_pools`")
                        .suggest(name, known)
                    },
                );
                continue;
            };
            if name.value == ADMIN_NETWORK && !node.ports.iter().any(|port| port.boot) {
                node.ports.iter_mut().for_each(|port| port.boot = port.name == leader);
            }
            let locked =
                site.networks.names().filter_map(|name| self.lock.vlan(name)).map(Vlan::id);
            let is_new = |it: &&Network| node.links.iter().all(|link| link.network != it.name);
            let needs_tag = |it: &Network| {
                !it.vlan.is_tagged() && node.links.iter().any(|link| link.name == device)
            };
            let fresh_vlan = site
                .networks
                .get(pool)
                .filter(is_new)
                .filter(|it| needs_tag(it))
                .map(|it| self.free_vlan(&it.name, locked));
            let Some(network) = site.networks.get_mut(pool) else { continue };
            if name.value == ADMIN_NETWORK {
                network.purpose = Purpose::Provisioning;
            }
            if node.links.iter().any(|link| link.network == network.name) {
                continue;
            }
            network.vlan = fresh_vlan.unwrap_or(network.vlan);
            let link = Link::new(&device, network.vlan, &network.name, name.span);
            if node.links.iter().any(|other| other.name == link.name) {
                session.diagnostics.push_shared(&crate::plan::VLAN_CLASH, name.span.direct(), |code| {
                    code.at(name.span, format!("`{name}` needs VLAN {} on `{device}`, which another network has there", link.vlan))
                        .label("no link is made for it")
                        .help("give its pool another `vlan_start`")
                });
                continue;
            }
            let fixed = self.take_pin(&network.name, group, &node.name);
            self.later.push(AddressRequest { fixed, ..AddressRequest::on(&node.name, &link) });
            node.links.push(link);
        }
    }

    /// A reservation pins only the node's first interface in the pool.
    fn take_pin(
        &mut self,
        network: &NetworkId,
        group: &Group,
        node: &str,
    ) -> Option<At<crate::ir::Place>> {
        if self.pins.is_empty() {
            return None;
        }
        self.pins.remove(&(network.clone(), smol_str::format_smolstr!("{}_{node}", group.name)))
    }

    /// The network's VLAN in the lock file, or else the lowest one that nothing uses or has locked.
    fn free_vlan(&mut self, network: &NetworkId, locked: impl Iterator<Item = u16>) -> Vlan {
        let locked: FxHashSet<u16> = locked.collect();
        let unlocked =
            (FIRST_FREE_VLAN..=4094).chain(2..FIRST_FREE_VLAN).filter(|id| !locked.contains(id));
        let mut candidates = self.lock.vlan(network).map(Vlan::id).into_iter().chain(unlocked);
        let id = candidates.find(|&id| self.used_vlans.insert(id));
        id.and_then(|id| id.try_into().ok()).unwrap_or(Vlan::UNTAGGED)
    }
}

fn add_ports(node: &mut Node, params: &NodeParams, site: &Site, session: &mut Session<'_>) {
    node.ports.reserve_exact(params.interfaces.len());
    for interface in &params.interfaces {
        let mut port = Port::new(interface.label.value.clone(), interface.label.span);
        let device = interface.l2_network_device.as_ref();
        port.segment = device.and_then(|name| site.segments.get(name)).map(|it| it.name.clone());
        port.features = interface.features.iter().map(|feature| feature.0.clone()).collect();
        if let Some(model) = &interface.interface_model {
            port.model = model.value.clone();
        }
        if let Some(mac) = interface.mac_address {
            (port.mac, port.span) = (mac.value, mac.span);
        }
        if device.is_none() && node.host.is_some() {
            let message =
                format!("the virtual interface `{}` is plugged into nothing", interface.label);
            session.report(
                INCOMPLETE.at(interface.label.span, message).help("give it an `l2_network_device`"),
            );
        }
        node.ports.push(port);
    }
}

/// fuel-devops never read `network_config`, so nothing in it can be more than a warning.
fn add_bond(node: &mut Node, label: &At<Text>, config: &NetworkConfig, session: &mut Session<'_>) {
    let mut bond = Bond {
        name: label.value.clone(),
        mode: config.aggregation.unwrap_or_default(),
        span: label.span,
        ..Bond::default()
    };
    if node.port(label).is_some() {
        let diagnostic = NO_EFFECT
            .at(label.span, format!("`{label}` is an interface, so it cannot have `parents`"));
        session.report(diagnostic.help("give the bond a label of its own, such as `bond0`"));
        return;
    }
    for parent in &config.parents {
        match node.ports.iter_mut().find(|port| port.name == parent.value && port.bond.is_none()) {
            Some(port) => {
                port.bond = Some(bond.name.clone());
                bond.ports.push(port.name.clone());
            }
            None => {
                let free = node
                    .ports
                    .iter()
                    .filter(|port| port.bond.is_none())
                    .map(|port| port.name.as_str());
                let diagnostic = unknown("unbonded interface", parent, parent.span, free);
                session.report(
                    diagnostic.label(format!("left out of `{label}`")).severity(Severity::Warning),
                );
            }
        }
    }
    if !bond.ports.is_empty() {
        node.bonds.push(bond);
    }
}
