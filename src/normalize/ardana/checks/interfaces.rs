//! Interface models: devices, bonds, SR-IOV and DPDK.

use super::{Facts, SERVICE_PLACEMENT, conflict, idle, twice, unique};
use crate::decode::Scalar;
use crate::diagnostic::{
    CONFLICT, Diagnostics, INCOMPLETE, INCONSISTENT, INVALID_VALUE, NO_EFFECT, cause, words,
};
use crate::ir::BondMode;
use crate::normalize::ardana::format::{BondData, BondProvider, Interface, InterfaceModel};
use crate::normalize::ardana::interfaces::{bond_mode, foreign_modes};
use crate::rules::repeats;

pub fn check(facts: &Facts<'_, '_>, out: &mut Diagnostics) {
    for &model in facts.index.interface_models.values() {
        let interfaces = || model.network_interfaces.iter();
        unique("interface", interfaces().map(|it| &it.name), out);
        let devices = interfaces().flat_map(|it| {
            it.ports().into_iter().chain(it.bond_data.as_ref().map(|_| &it.device.name))
        });
        for (first, again) in repeats(devices, |name| &name.value) {
            let message = format!("`{}` uses the device `{again}` twice", model.name);
            out.push(twice(&CONFLICT, first.span, again.span, message));
            out.mark_model_partial();
        }
        for interface in interfaces() {
            check_virtual_functions(interface, out);
            check_mtus(interface, facts, out);
            if let Some(bond) = &interface.bond_data {
                check_bond(interface, bond, facts, out);
            }
        }
        check_dpdk(model, facts, out);
    }
    check_dpdk_users(facts, out);
}

fn check_bond(
    interface: &Interface,
    bond: &BondData,
    facts: &Facts<'_, '_>,
    out: &mut Diagnostics,
) {
    let (name, provider) = (&interface.device.name, bond.provider.unwrap_or(BondProvider::Linux));
    match bond.mode() {
        None => {
            let diagnostic = cause!(INCONSISTENT, "bond-without-mode")
                .at(name.span, format!("the bond `{name}` has no mode"));
            out.push(
                diagnostic.label("rackc takes `active-backup`").help("add `mode` to its `options`"),
            );
        }
        Some(mode) if bond_mode(bond).is_none() => {
            let mut known: Vec<&str> = foreign_modes(provider).iter().map(|it| it.0).collect();
            if known.is_empty() {
                known.extend(BondMode::CHOICES.iter().filter(|it| it.len() > 1));
            }
            let diagnostic =
                INVALID_VALUE.at(mode.span, format!("{provider} bonds have no mode `{mode}`"));
            out.push(diagnostic.suggest(mode, known));
        }
        Some(_) => {}
    }
    if let Some(primary) = bond.options.find("primary") {
        let members = || bond.devices.iter().map(|device| device.name.as_str());
        if members().all(|member| member != primary.value) {
            facts.unknown(&format!("device of `{name}`"), primary, members(), out);
        } else if provider == BondProvider::OpenVSwitch {
            let diagnostic = cause!(NO_EFFECT, "ovs-bond-primary")
                .at(primary.span, "Open vSwitch bonds have no `primary`");
            out.push(diagnostic.help("remove it, or use the provider `linux`"));
        }
    }
    if provider == BondProvider::OpenVSwitch && bond.devices.len() == 1 {
        let diagnostic =
            INCOMPLETE.at(name.span, format!("the Open vSwitch bond `{name}` has one device"));
        out.push(diagnostic.help("add a second device, or use the device without a bond"));
    }
    if interface.device.vf_count.is_some() || interface.device.pci_pt {
        let message = format!("the bond `{name}` cannot have `vf-count` or `pci-pt`");
        out.push(conflict(
            interface.device.vf_count.map_or(name.span, |it| it.span),
            bond.span,
            message,
        ));
    }
}

fn check_virtual_functions(interface: &Interface, out: &mut Diagnostics) {
    let (device, name) = (&interface.device, &interface.device.name);
    if device.sriov_only && device.pci_pt {
        out.push(conflict(
            name.span,
            name.span,
            format!("`{name}` is both `sriov-only` and `pci-pt`"),
        ));
    } else if device.sriov_only && device.vf_count.is_none() {
        let diagnostic =
            INCOMPLETE.at(name.span, format!("`{name}` is `sriov-only`, but has no `vf-count`"));
        out.push(diagnostic.help("say how many virtual functions it has"));
    }
    if let Some(group) =
        interface.passthrough_network_groups.first().filter(|_| device.is_given_away())
    {
        let message = format!("`{name}` belongs to instances, so it cannot pass `{group}` through");
        out.push(conflict(group.span, name.span, message));
    }
}

/// A larger MTU on a tagged network than on its device is found on the IR.
fn check_mtus(interface: &Interface, facts: &Facts<'_, '_>, out: &mut Diagnostics) {
    let groups = || interface.groups().filter_map(|name| facts.index.network_groups.get(&**name));
    let is_untagged = |name: &str| facts.index.networks_in(name).iter().any(|it| !it.tagged_vlan);
    let Some((base, mtu)) =
        groups().find_map(|it| Some((&it.name, it.mtu.filter(|_| is_untagged(&it.name))?)))
    else {
        return;
    };
    let unset: Vec<_> = groups().filter(|it| it.mtu.is_none()).map(|it| &it.name).collect();
    if !unset.is_empty() {
        let diagnostic = cause!(INCONSISTENT, "shared-interface-mtu")
            .at(mtu.span, format!("`{base}` shares an interface with groups that have no `mtu`"))
            .label(format!("there it also holds for {}", words::listed(&unset)))
            .also(interface.name.span, "the interface");
        out.push(diagnostic.help("give every group on the interface an `mtu`"));
    }
}

fn check_dpdk(model: &InterfaceModel, facts: &Facts<'_, '_>, out: &mut Diagnostics) {
    for set in &model.dpdk_devices {
        set.components.iter().for_each(|name| _ = facts.component(name, out));
        for name in set.devices.iter().map(|device| &device.name) {
            match model.interface_with(name) {
                None => {
                    let ports = model.network_interfaces.iter().flat_map(Interface::ports);
                    facts.unknown(
                        &format!("device of `{}`", model.name),
                        name,
                        ports.map(|it| it.as_str()),
                        out,
                    );
                }
                Some(interface) if interface.device.is_given_away() => {
                    let message = format!("`{name}` belongs to instances, so DPDK cannot drive it");
                    out.push(conflict(name.span, interface.device.name.span, message));
                }
                Some(_) => {}
            }
        }
    }
}

fn check_dpdk_users(facts: &Facts<'_, '_>, out: &mut Diagnostics) {
    for pattern in facts.patterns {
        let Some((group, model)) = pattern.group.zip(facts.index.interface_model(pattern.server))
        else {
            continue;
        };
        let home = pattern.home.map(|network| &network.network_group.name);
        for set in &model.dpdk_devices {
            let mut users =
                set.components.iter().filter(|it| group.runs(facts.index.catalogue.canonical(it)));
            let cluster = &group.cluster.name;
            match (users.next(), users.next()) {
                (None, _) => {
                    out.push(idle("DPDK devices", set.span, cluster));
                    continue;
                }
                (Some(first), Some(again)) => {
                    let message =
                        format!("`{first}` and `{again}` both drive these devices in `{cluster}`");
                    out.push(twice(
                        cause!(SERVICE_PLACEMENT, "two-device-drivers"),
                        first.span,
                        again.span,
                        message,
                    ));
                }
                _ => {}
            }
            for name in set.devices.iter().map(|device| &device.name) {
                let mut groups =
                    model.interface_with(name).into_iter().flat_map(Interface::own_groups);
                if let Some(home) = groups.find(|it| Some(&it.name) == home) {
                    let message =
                        format!("DPDK would take `{name}`, through which the servers are reached");
                    out.push(conflict(name.span, home.span, message));
                }
            }
        }
    }
}
