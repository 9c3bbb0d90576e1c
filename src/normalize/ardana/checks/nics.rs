//! NIC mappings and device types, and whether they fit the servers' interface models.

use super::servers::for_all;
use super::{Facts, conflict, twice, unique};
use crate::diagnostic::{
    CONFLICT, Code, Diagnostics, INCOMPLETE, INCONSISTENT, OUT_OF_RANGE, cause, words,
};
use crate::normalize::ardana::format::{
    Device, InterfaceModel, NicDeviceFamily, NicMapping, PhysicalPort,
};
use crate::rules::repeats;

const SIMPLE: &str = "simple-port";
const MULTI: &str = "multi-port";

pub fn check(facts: &Facts<'_, '_>, out: &mut Diagnostics) {
    check_types(facts, out);
    for mapping in facts.index.nic_mappings.values() {
        unique("logical name", mapping.physical_ports.iter().map(|it| &it.logical_name), out);
        mapping.physical_ports.iter().for_each(|port| check_port(port, facts, out));
        check_bus_addresses(mapping, out);
    }
    for pattern in facts.patterns {
        let server = pattern.server;
        if let Some((model, mapping)) =
            facts.index.interface_model(server).zip(facts.index.nic_mapping(server))
        {
            check_fit(model, mapping, facts, out);
        } else if server.nic_mapping.is_none()
            && server.hypervisor_id.is_none()
            && !facts.index.nic_mappings.is_empty()
            && facts.is_whole
        {
            let describe = |code: &'static Code| {
                code.at(server.id.span, format!("`{}` has no `nic-mapping`", server.id))
                    .label("which port gets which name is left to the kernel")
                    .help("name one of the model's NIC mappings")
            };
            for_all(pattern, cause!(INCONSISTENT, "no-nic-mapping"), "no mapping", describe, out);
        }
    }
}

fn check_types(facts: &Facts<'_, '_>, out: &mut Diagnostics) {
    let (sections, families) = (facts.index.sections, &facts.index.catalogue.nic_families);
    unique("NIC device family", sections.nic_device_families.iter().map(|it| &it.name), out);
    if unique("NIC device type", sections.nic_device_types.iter().map(|it| &it.name), out) {
        for (first, again) in
            repeats(facts.index.catalogue.nic_types.values(), |it| &it.device_id.value)
        {
            let message = format!("`{}` and `{}` have the same device id", first.name, again.name);
            out.push(twice(&CONFLICT, first.device_id.span, again.device_id.span, message));
        }
    }
    for kind in
        sections.nic_device_types.iter().filter(|it| !families.contains_key(&it.family.value))
    {
        facts.unknown(
            "NIC device family",
            &kind.family,
            families.keys().map(|it| it.as_str()),
            out,
        );
    }
}

fn check_port(port: &PhysicalPort, facts: &Facts<'_, '_>, out: &mut Diagnostics) {
    let (name, kind) = (&port.logical_name, &port.kind);
    let diagnostic = match (kind.as_str(), port.port_attributes.port_num) {
        (SIMPLE, None) | (MULTI, Some(_)) => None,
        (SIMPLE, Some(number)) => Some(conflict(
            number.span,
            kind.span,
            format!("the simple port `{name}` has a `port-num`"),
        )),
        (MULTI, None) => Some(
            INCOMPLETE
                .at(kind.span, format!("`{name}` does not say which port of its card it is"))
                .help("add `port-attributes: {port-num: 0}`"),
        ),
        _ => Some(
            cause!(INCONSISTENT, "port-type")
                .at(kind.span, format!("`{kind}` is no port type"))
                .suggest(kind, [SIMPLE, MULTI]),
        ),
    };
    let is_sound = diagnostic.is_none();
    if let Some(diagnostic) = diagnostic {
        out.push(diagnostic);
    }
    let (Some(wanted), types) = (&port.nic_device_type, &facts.index.catalogue.nic_types) else {
        return;
    };
    match types.get(&wanted.value) {
        None => facts.unknown("NIC device type", wanted, types.keys().map(|it| it.as_str()), out),
        Some(found) if is_sound && found.kind != kind.value => {
            out.push(conflict(
                kind.span,
                wanted.span,
                format!("`{name}` is a {kind}, but `{wanted}` a {}", found.kind),
            ));
        }
        Some(_) => {}
    }
}

/// Only the ports of a multi-port card share an address, each with its own number.
fn check_bus_addresses(mapping: &NicMapping, out: &mut Diagnostics) {
    let ports = &mapping.physical_ports;
    let number = |port: &PhysicalPort| port.port_attributes.port_num.map(|it| it.value);
    let same_card = repeats(ports, |port| port.bus_address.value);
    let same_port = repeats(ports, |port| (port.bus_address.value, number(port)));
    for (first, again) in
        same_card.filter(|(a, b)| a.kind.value != MULTI || b.kind.value != MULTI).chain(same_port)
    {
        let message = format!(
            "`{}` and `{}` are the same port at {}",
            first.logical_name, again.logical_name, again.bus_address
        );
        let diagnostic = twice(&CONFLICT, first.bus_address.span, again.bus_address.span, message);
        out.push(
            diagnostic
                .help("correct one address, or make both `multi-port` with their own `port-num`"),
        );
    }
}

fn check_fit(
    model: &InterfaceModel,
    mapping: &NicMapping,
    facts: &Facts<'_, '_>,
    out: &mut Diagnostics,
) {
    let mut used: Vec<(&Device, &PhysicalPort)> = Vec::new();
    for interface in model.network_interfaces.iter() {
        for name in interface.ports() {
            match mapping.port(name) {
                Some(port) => used.push((&interface.device, port)),
                None => {
                    let names = mapping.physical_ports.iter().map(|it| it.logical_name.as_str());
                    let diagnostic = INCOMPLETE
                        .at(
                            name.span,
                            format!("the NIC mapping `{}` has no `{name}`", mapping.name),
                        )
                        .also(
                            mapping.name.span,
                            format!("servers with `{}` use this mapping", model.name),
                        );
                    let known = words::listed(&names.collect::<Vec<_>>());
                    out.push(
                        diagnostic.help(format!("add the port to the mapping, which has {known}")),
                    );
                }
            }
        }
    }
    for &(device, port) in &used {
        check_virtual_functions(device, port, facts, out);
        let mut neighbours =
            used.iter().filter(|(_, other)| other.bus_address.value == port.bus_address.value);
        if let Some((other, _)) =
            device.pci_pt.then(|| neighbours.find(|(it, _)| !it.is_given_away())).flatten()
        {
            let message =
                format!("`{}` is on the card that `{}` passes through", other.name, device.name);
            out.push(conflict(other.name.span, device.name.span, message));
        }
    }
    let counted = used.iter().filter_map(|(device, port)| {
        let family =
            family(port, facts).filter(|it| it.vf_count_type.as_deref() == Some("driver"))?;
        Some((&family.name.value, device.vf_count?))
    });
    for ((_, first), (family, again)) in
        repeats(counted, |(family, _)| family).filter(|(a, b)| a.1.value != b.1.value)
    {
        out.push(conflict(
            again.span,
            first.span,
            format!("all ports of `{family}` must have the same `vf-count`"),
        ));
    }
}

fn family<'m>(port: &PhysicalPort, facts: &Facts<'_, 'm>) -> Option<&'m NicDeviceFamily> {
    let catalogue = facts.index.catalogue;
    let kind = catalogue.nic_types.get(&port.nic_device_type.as_ref()?.value)?;
    catalogue.nic_families.get(&kind.family.value)
}

fn check_virtual_functions(
    device: &Device,
    port: &PhysicalPort,
    facts: &Facts<'_, '_>,
    out: &mut Diagnostics,
) {
    let name = &port.logical_name;
    if port.nic_device_type.is_none()
        && (device.pci_pt || device.vf_count.is_some())
        && device.name.value == name.value
    {
        let diagnostic = INCOMPLETE
            .at(
                name.span,
                format!("`{name}` is used for SR-IOV or passthrough, but has no `nic-device-type`"),
            )
            .also(device.name.span, "used here");
        out.push(diagnostic.help("name its type, such as `8086:10fb`"));
    }
    if let Some((count, family)) = device.vf_count.zip(family(port, facts))
        && let Some(most) = family.max_vf_count.filter(|most| count.value > *most)
    {
        let diagnostic = OUT_OF_RANGE
            .at(count.span, format!("`{name}` cannot have {count} virtual functions"))
            .also(name.span, format!("this is a card of the family `{}`", family.name));
        out.push(diagnostic.help(format!("ask for at most {most}")));
    }
}
