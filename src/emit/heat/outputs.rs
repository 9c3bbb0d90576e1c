//! The admin node's floating address, and the stack's outputs.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::Stack;
use super::networks::Fabric;
use super::resource::{Output, Properties, Value};
use super::servers::Instance;
use crate::ir::{Duty, Entrance, NetworkId};

pub fn add(
    stack: &mut Stack<'_>,
    instances: &[Instance<'_>],
    fabric: &Fabric<'_>,
    entrance: Option<Entrance<'_>>,
) {
    let is_entrance = |instance: &&Instance<'_>| {
        entrance.is_some_and(|entrance| entrance.node.name == instance.node.name)
    };
    if let Some(admin) = instances.iter().find(is_entrance) {
        add_floating_address(stack, admin, fabric);
        if let Some((port, _)) = &admin.ports.conf {
            let description = "The admin node's address on the provisioning network";
            output(stack, "admin-conf-ip", description, Value::address_of(port));
        }
    }
    for (duty, name, description) in [
        (
            Duty::Controller,
            "controller-conf-ips",
            "The controllers' addresses on the provisioning network",
        ),
        (
            Duty::Compute,
            "compute-conf-ips",
            "The compute nodes' addresses on the provisioning network",
        ),
    ] {
        let having = instances.iter().filter(|instance| instance.node.duties.contains(&duty));
        let ports = having.filter_map(|instance| instance.ports.conf.as_ref());
        output(
            stack,
            name,
            description,
            Value::List(ports.map(|(port, _)| Value::address_of(port)).collect()),
        );
    }
    if stack.site.cloud.emulated_bmcs.is_some() {
        let managed = instances.iter().filter_map(|instance| {
            Some((Value::address_of(instance.bmc_port.as_ref()?), Value::of(&instance.key)))
        });
        let (bmcs, servers) = managed.unzip();
        output(stack, "osbmc-server-ips", "The addresses of the emulated BMCs", Value::List(bmcs));
        let description = "The server that each of those BMCs manages";
        output(stack, "osbmc-managed-servers", description, Value::List(servers));
    }
    let nodes =
        instances.iter().map(|instance| (instance.node.name.0.clone(), addresses(instance)));
    output(
        stack,
        "node-addresses",
        "Each node's addresses, by network",
        Value::Map(nodes.collect()),
    );
}

fn add_floating_address(stack: &mut Stack<'_>, admin: &Instance<'_>, fabric: &Fabric<'_>) {
    // The old generator floats only the provisioning port, and does not name its address.
    let is_generators = !admin.node.duties.is_empty();
    let others = admin.ports.pinned.iter().filter(|_| !is_generators);
    // Neutron floats only IPv4 addresses.
    let Some((port, network)) = admin.ports.conf.iter().chain(others).find(|(_, network)| {
        fabric.outward.contains(&network.name)
            && network.cidr.is_some_and(|cidr| cidr.addr().is_ipv4())
    }) else {
        return;
    };
    let floating_network = stack.floating_network();
    let address = stack
        .add("admin_floating_ip".into(), vec![], |_| Properties::FloatingIp { floating_network });
    let fixed = admin.node.address_on(&network.name).filter(|_| !is_generators);
    stack.add("admin_floating_ip_assoc".into(), vec![], |_| Properties::FloatingIpAssociation {
        floatingip_id: Value::of(&address),
        port_id: Value::of(port),
        fixed_ip_address: fixed.map(|fixed| fixed.ip.0),
    });
    let value = Value::Attribute { get_attr: (address, "floating_ip_address") };
    output(stack, "admin-floating-ip", "The admin node's floating address", value);
}

/// The planned addresses, and where there is none, the one that Neutron's DHCP gives.
fn addresses(instance: &Instance<'_>) -> Value {
    let planned = instance
        .node
        .addresses
        .iter()
        .map(|address| (&address.network, Value::Address(address.ip.0)));
    let leased = instance
        .ports
        .leased
        .iter()
        .map(|(port, network)| (&network.name, Value::address_of(port)));
    let mut by_network: IndexMap<&NetworkId, Vec<Value>, FxBuildHasher> = IndexMap::default();
    for (network, address) in planned.chain(leased) {
        by_network.entry(network).or_insert_with(|| Vec::with_capacity(1)).push(address);
    }
    let lists =
        by_network.into_iter().map(|(name, addresses)| (name.0.clone(), Value::List(addresses)));
    Value::Map(lists.collect())
}

/// Offers the networks and subnets to the further parts.
pub fn share(stack: &mut Stack<'_>, fabric: &Fabric<'_>) {
    let ids = fabric.keys().into_iter().map(|key| (key.clone(), Value::of(key)));
    output(
        stack,
        "shared-ids",
        "The parameters of the site's further stacks",
        Value::Map(ids.collect()),
    );
}

fn output(stack: &mut Stack<'_>, name: &'static str, description: &'static str, value: Value) {
    stack.outputs.insert(name, Output { description, value });
}
