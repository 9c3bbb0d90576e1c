//! Servers that Ardana runs as virtual machines on other servers.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Facts, SERVICE_PLACEMENT, conflict};
use crate::decode::Ref;
use crate::diagnostic::{Diagnostics, INCOMPLETE, INCONSISTENT, OUT_OF_RANGE, cause, words};
use crate::normalize::ardana::format::{InterfaceModel, Server, ServerName};
use crate::normalize::ardana::servers::Pattern;

/// Each disk takes one of the slots of the machine's only PCI bus.
const MOST_DISKS: usize = 30;

pub fn check(facts: &Facts<'_, '_>, out: &mut Diagnostics) {
    let all =
        || facts.patterns.iter().flat_map(|it| it.servers.iter().map(move |server| (*server, it)));
    let wanted: FxHashSet<&str> = all().filter_map(|(it, _)| it.hypervisor_id.as_deref()).collect();
    if wanted.is_empty() {
        return;
    }
    let hosts: FxHashMap<&str, _> =
        all().filter(|(it, _)| wanted.contains(&*it.id)).map(|it| (&*it.0.id, it)).collect();
    for pattern in facts.patterns {
        let guests =
            pattern.servers.iter().filter_map(|it| Some((*it, it.hypervisor_id.as_ref()?)));
        for (position, (guest, link)) in guests.enumerate() {
            if position == 0 {
                check_hardware(guest, pattern, facts, out);
                check_ports(guest, pattern, facts, out);
            }
            if let Some(&host) = hosts.get(&**link) {
                check_host((guest, pattern), link, host, facts, out);
            }
        }
    }
}

type Placed<'a, 'm> = (&'m Server, &'a Pattern<'a, 'm>);

fn check_host(
    (guest, pattern): Placed<'_, '_>,
    link: &Ref<ServerName>,
    (host, host_pattern): Placed<'_, '_>,
    facts: &Facts<'_, '_>,
    out: &mut Diagnostics,
) {
    let name = &guest.id;
    let problem = if guest.ardana_hypervisor {
        Some(format!("`{name}` is both a virtual machine and a hypervisor"))
    } else if host.hypervisor_id.is_some() {
        Some(format!("`{name}` runs on `{link}`, which is itself a virtual machine"))
    } else if !host.ardana_hypervisor {
        Some(format!("`{name}` runs on `{link}`, which lacks `ardana-hypervisor: true`"))
    } else if host.server_group.as_deref() != guest.server_group.as_deref() {
        Some(format!("`{name}` is in another server group than its hypervisor `{link}`"))
    } else {
        None
    };
    if let Some(message) = problem {
        out.push(conflict(link.span, host.id.span, message));
        return;
    }
    if pattern.group.is_some() && host_pattern.group.is_none() {
        let diagnostic = cause!(SERVICE_PLACEMENT, "unused-hypervisor").at(
            host.id.span,
            format!("no cluster or resource group picks the hypervisor `{link}`"),
        );
        out.push(
            diagnostic
                .also(link.span, "this machine is in use")
                .help("add a group that takes its role"),
        );
    }
    if let Some((own, hosts)) =
        facts.index.interface_model(guest).zip(facts.index.interface_model(host))
    {
        check_passthrough(own, hosts, out);
    }
}

fn check_passthrough(guest: &InterfaceModel, host: &InterfaceModel, out: &mut Diagnostics) {
    for interface in guest.network_interfaces.iter() {
        let groups: Vec<&str> = interface.own_groups().map(|it| &**it).collect();
        let mut offers = host.network_interfaces.iter().map(|it| &it.passthrough_network_groups);
        if !offers.any(|offer| groups.iter().all(|group| offer.iter().any(|it| **it == **group))) {
            let diagnostic = INCOMPLETE
                .at(
                    interface.name.span,
                    format!(
                        "no interface of `{}` passes {} through",
                        host.name,
                        words::listed(&groups)
                    ),
                )
                .also(host.name.span, "the hypervisor's interfaces");
            out.push(
                diagnostic.help("list them in the `passthrough-network-groups` of one interface"),
            );
        }
    }
}

fn check_hardware(
    guest: &Server,
    pattern: &Pattern<'_, '_>,
    facts: &Facts<'_, '_>,
    out: &mut Diagnostics,
) {
    let index = facts.index;
    let Some(role) = index.roles.get(&*guest.role).map(|role| &role.name) else { return };
    let sizes = [
        ("cpu-model", index.cpu_model(guest).is_some_and(|it| it.vm_size.is_some())),
        ("memory-model", index.memory_model(guest).is_some_and(|it| it.vm_size.is_some())),
        ("disk-model", index.disk_model(guest).is_some_and(|it| it.vm_size.is_some())),
    ];
    let lacking: Vec<_> = sizes.into_iter().filter(|(_, has)| !has).map(|(key, _)| key).collect();
    if !lacking.is_empty() {
        let diagnostic = INCOMPLETE.at(
            role.span,
            format!("`{role}` is for virtual machines, but does not give their size"),
        );
        let help = format!("it needs {} with a `vm-size`", words::listed(&lacking));
        out.push(diagnostic.also(guest.id.span, "one of the machines").help(help));
    }
    if let Some(disk) = pattern.node.disks.get(MOST_DISKS) {
        let message = format!("a virtual machine cannot have {} disks", pattern.node.disks.len());
        out.push(OUT_OF_RANGE.at(disk.span, message).help(format!("use at most {MOST_DISKS}")));
    }
    let components = pattern.node.components.iter().filter_map(|it| index.catalogue.component(it));
    for name in components.filter(|it| !it.can_run_on_a_vm).map(|it| &it.name) {
        let diagnostic = cause!(SERVICE_PLACEMENT, "component-on-virtual-machine").at(
            guest.id.span,
            format!("`{name}` cannot run on the virtual machine `{}`", guest.id),
        );
        out.push(diagnostic.help("move the component to a cluster of physical servers"));
    }
}

fn check_ports(
    guest: &Server,
    pattern: &Pattern<'_, '_>,
    facts: &Facts<'_, '_>,
    out: &mut Diagnostics,
) {
    let node = &pattern.node;
    for bond in &node.bonds {
        out.push(conflict(
            bond.span,
            guest.id.span,
            format!("a virtual machine cannot have the bond `{}`", bond.name),
        ));
    }
    let Some(mapping) = facts.index.nic_mapping(guest) else {
        let diagnostic = INCOMPLETE
            .at(guest.id.span, format!("the virtual machine `{}` has no `nic-mapping`", guest.id));
        out.push(diagnostic.help("name one; its ports are made at those addresses"));
        return;
    };
    for port in &mapping.physical_ports {
        let (name, address) = (&port.logical_name, port.bus_address);
        if address.function != 0 {
            out.push(conflict(
                address.span,
                guest.id.span,
                format!("{address} is for a virtual machine, so it must end in `.0`"),
            ));
        }
        if node.port(name).is_none() {
            let diagnostic = cause!(INCONSISTENT, "unused-vm-device")
                .at(name.span, format!("no interface of `{}` uses `{name}`", guest.role));
            out.push(
                diagnostic.help("a virtual machine gets only the ports that it uses; remove it"),
            );
        }
    }
    let place = |port: &&crate::ir::Port| port.pci.map(|it| (it.domain, it.bus, it.slot));
    let lowest = node.ports.iter().filter(|port| port.pci.is_some()).min_by_key(place);
    let home =
        pattern.home.and_then(|home| node.links.iter().find(|link| *link.network == *home.name));
    if let Some((port, link)) =
        lowest.zip(home).filter(|(port, link)| *port.device() != link.device)
    {
        let message = format!(
            "a virtual machine is first reached on `{}`, but `{}` is on `{}`",
            port.name, link.network, link.device
        );
        out.push(
            conflict(link.span, port.pci_span, message)
                .help("give that device the lowest bus address"),
        );
    }
}
