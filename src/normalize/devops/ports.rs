//! A node's interfaces to ports, and the bonds that `network_config` makes of them.

use super::format::{Aggregation, Interface, NetworkConfig, NodeParams};
use crate::decode::At;
use crate::diagnostic::{INCOMPLETE, NO_EFFECT, Severity, cause, duplicate, unknown};
use crate::ir::{Bond, Node, Port, Site};
use crate::session::Session;
use crate::source::Text;

pub fn add(node: &mut Node, params: &NodeParams, site: &Site, session: &mut Session<'_>) {
    node.ports.reserve_exact(params.interfaces.len());
    for interface in &params.interfaces {
        let mut port = Port::new(free_name(interface, params, node, session), interface.label.span);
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
    for (label, config) in params.network_config.iter().filter(|(_, it)| !it.parents.is_empty()) {
        add_bond(node, label, config, session);
    }
}

/// fuel-devops let two interfaces share a label, so the later one is renamed and not refused.
fn free_name(
    interface: &Interface,
    params: &NodeParams,
    node: &Node,
    session: &mut Session<'_>,
) -> Text {
    let label = &interface.label;
    let labelled = |name: &str| params.interfaces.iter().find(|it| *it.label == name);
    let Some(first) = node.port(label).and_then(|_| labelled(label)) else {
        return label.value.clone();
    };
    let mut names = (2usize..).map(|number| smol_str::format_smolstr!("{label}_{number}"));
    let name = names.find(|name| node.port(name).is_none() && labelled(name).is_none());
    let name = name.unwrap_or_default();
    let diagnostic = duplicate("interface", label, label.span, first.label.span);
    session.report(diagnostic.label(format!("renamed to `{name}`")).severity(Severity::Warning));
    name
}

/// fuel-devops never read `network_config`, so nothing in it can be more than a warning.
fn add_bond(node: &mut Node, label: &At<Text>, config: &NetworkConfig, session: &mut Session<'_>) {
    if node.port(label).is_some() {
        let diagnostic = cause!(NO_EFFECT, "interface-parents")
            .at(label.span, format!("`{label}` is an interface, so it cannot have `parents`"));
        session.report(diagnostic.help("give the bond a label of its own, such as `bond0`"));
        return;
    }
    let mut bond = Bond {
        name: label.value.clone(),
        mode: config.aggregation.map(|Aggregation(mode)| mode).unwrap_or_default(),
        span: label.span,
        ..Bond::default()
    };
    for parent in &config.parents {
        match node.ports.iter_mut().find(|port| port.name == parent.value && port.bond.is_none()) {
            Some(port) => {
                port.bond = Some(bond.name.clone());
                bond.ports.push(port.name.clone());
            }
            None => {
                let free = node.ports.iter().filter(|port| port.bond.is_none());
                let free = free.map(|port| port.name.as_str());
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
