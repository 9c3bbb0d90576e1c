//! The admin node's floating address, and the stack's outputs.

use super::Stack;
use super::resource::{Output, Properties, Value};
use super::servers::Instance;
use crate::ir::Duty;

pub fn add(stack: &mut Stack<'_>, instances: &[Instance<'_>]) {
    let with = |duty| instances.iter().filter(move |it| it.node.duties.contains(&duty));
    let has_duties = instances.iter().any(|instance| !instance.node.duties.is_empty());
    // Someone has to be able to log in, so without an admin node the first routed one stands in.
    let routed =
        instances.iter().filter(|it| it.conf.as_ref().is_some_and(|(_, network)| network.external));
    let admin =
        with(Duty::Admin).chain(routed.filter(|_| !has_duties)).find_map(|it| it.conf.as_ref());
    let mut outputs = Vec::new();
    if let Some((port, network)) = admin {
        // Neutron floats only IPv4 addresses.
        if stack.is_routed
            && network.external
            && network.cidr.is_some_and(|cidr| cidr.addr().is_ipv4())
        {
            let floating_network = Value::parameter("floating_network");
            let address = stack.add("admin_floating_ip".into(), vec![], |_| {
                Properties::FloatingIp { floating_network }
            });
            let association = |_| Properties::FloatingIpAssociation {
                floatingip_id: Value::of(&address),
                port_id: Value::of(port),
            };
            stack.add("admin_floating_ip_assoc".into(), vec![], association);
            let value = Value::Attribute { get_attr: (address, "floating_ip_address") };
            outputs.push(("admin-floating-ip", "The admin node's floating address", value));
        }
        outputs.push((
            "admin-conf-ip",
            "The admin node's address on the provisioning network",
            Value::address_of(port),
        ));
    }
    let addresses = |duty| {
        Value::List(
            with(duty).filter_map(|it| Some(Value::address_of(&it.conf.as_ref()?.0))).collect(),
        )
    };
    outputs.push((
        "controller-conf-ips",
        "The controllers' addresses on the provisioning network",
        addresses(Duty::Controller),
    ));
    outputs.push((
        "compute-conf-ips",
        "The compute nodes' addresses on the provisioning network",
        addresses(Duty::Compute),
    ));
    if stack.site.cloud.emulated_bmcs.is_some() {
        let managed = instances
            .iter()
            .filter_map(|it| Some((Value::address_of(it.bmc_port.as_ref()?), Value::of(&it.key))));
        let (bmcs, servers) = managed.unzip();
        outputs.push(("osbmc-server-ips", "The addresses of the emulated BMCs", Value::List(bmcs)));
        outputs.push((
            "osbmc-managed-servers",
            "The server that each of those BMCs manages",
            Value::List(servers),
        ));
    }
    stack.outputs.extend(
        outputs.into_iter().map(|(name, description, value)| (name, Output { description, value })),
    );
}
