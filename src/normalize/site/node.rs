//! The keys of a node that mean the same whichever model the node came from.

use super::profiles::DEFAULT_USER;
use super::{bmc, setup, storage, variables};
use crate::decode::Named;
use crate::diagnostic::{INCONSISTENT, NO_EFFECT, cause, unknown};
use crate::ir::{ExtraXml, Firmware, ForwardedPort, Node, Os, Secret, Site, User};
use crate::normalize::settings::{set, set_some};
use crate::project::Project;
use crate::project::site::{NodeSpec, RackName};
use crate::session::Session;

/// The key of `macs` that stands for whichever port boots, and the start of those that count ports.
pub const BOOT_PORT: &str = "boot MAC";
pub const NUMBERED_PORT: &str = "MAC ";

/// Puts the node in its rack.
pub fn place(spec: &NodeSpec, node: &mut Node, project: &Project, session: &mut Session<'_>) {
    let Some(rack) = spec.rack.as_ref().and_then(|racks| racks.first()) else {
        return;
    };
    node.rack = Some(rack.value.clone());
    match project.racks.find(rack) {
        Some(known) => {
            node.zone.clone_from(&known.zone);
            session.symbols.refer(RackName::KIND, rack.value.clone(), rack.span);
        }
        // Without a list of racks, a rack is only a label.
        None if project.racks.is_empty() => {}
        None => {
            session.report(unknown(
                "rack",
                rack,
                rack.span,
                project.racks.iter().map(|(name, _)| &**name),
            ));
            session.diagnostics.mark_model_partial();
        }
    }
}

pub fn apply(spec: &NodeSpec, node: &mut Node, site: &mut Site, session: &mut Session<'_>) {
    if let Some(hostname) = &spec.hostname {
        (node.hostname, node.fqdn) = (Some(hostname.0.clone()), None);
        node.hostname_span = hostname.span;
    }
    set(&mut node.roles, spec.role.as_ref().map(|roles| roles.0.clone()));
    set_some(&mut node.secondary_role, spec.secondary_role.clone());
    set_some(&mut node.pool, spec.pool.clone());
    set(&mut node.status, spec.status);
    node.attributes.extend(spec.attributes.iter().cloned());
    match spec.is_virtual {
        Some(false) => node.host = None,
        Some(true) if node.host.is_none() => {
            node.host = site.hosts.iter().next().map(|host| host.name.clone())
        }
        _ => {}
    }
    set(&mut node.appliance, spec.appliance);
    ports(spec, node, session);
    bmc::apply(&spec.bmc, node);
    if spec.appliance == Some(true) {
        (node.host, node.disks, node.layout, node.seed) = (None, Vec::new(), None, None);
    }
    // What `defaults` say of servers is not meant for a switch.
    if node.appliance {
        return;
    }
    storage::apply(spec, node, site, session);
    machine(spec, node, session);
    node.forwarded_ports.extend(spec.forward_ports.iter().map(|pair| ForwardedPort {
        listen: pair.listen,
        host_port: pair.host_port,
        guest_port: pair.guest_port,
        span: pair.span,
    }));
    system(spec, node, session);
    setup::apply(spec, node);
    variables::apply(spec, node);
}

fn machine(spec: &NodeSpec, node: &mut Node, session: &mut Session<'_>) {
    let machine = &mut node.machine;
    set(&mut machine.cpus, spec.cpus.map(|cpus| cpus.0));
    spec.memory.into_iter().for_each(|size| machine.set_memory(size));
    if let Some(firmware) = spec.firmware {
        machine.set_firmware(firmware);
    }
    machine.set_architecture(spec.arch.map_or(machine.architecture, |arch| arch.value));
    if let Some(arch) =
        spec.arch.filter(|_| machine.is_arm() && spec.firmware == Some(Firmware::Bios))
    {
        let diagnostic =
            cause!(INCONSISTENT, "arm-bios").at(arch.span, "an ARM machine has no BIOS");
        session.report(diagnostic.help("give it `firmware: uefi`"));
    }
    set(&mut machine.boot, spec.boot.clone());
    machine
        .extra_xml
        .extend(spec.xml.0.iter().map(|xml| ExtraXml { text: xml.0.to_string(), span: xml.span }));
}

fn ports(spec: &NodeSpec, node: &mut Node, session: &mut Session<'_>) {
    node.ports.iter_mut().for_each(|port| set(&mut port.model, spec.nic_model.clone()));
    for (name, mac) in spec.macs.iter() {
        let numbered =
            name.strip_prefix(NUMBERED_PORT).and_then(|number| number.parse::<usize>().ok());
        let position = node.ports.iter().position(|port| {
            port.name.eq_ignore_ascii_case(name) || (port.boot && name.value == BOOT_PORT)
        });
        match position
            .or(numbered.and_then(|it| it.checked_sub(1)))
            .filter(|it| *it < node.ports.len())
        {
            Some(position) => {
                let port = &mut node.ports[position];
                (port.mac, port.mac_is_derived, port.span) = (mac.value, false, mac.span);
            }
            // Without its profile the node has no ports, which is no further mistake.
            None if node.ports.is_empty() && session.diagnostics.has_errors() => {}
            None => {
                let known = node.ports.iter().map(|port| port.name.as_str());
                let mut diagnostic =
                    unknown("port", name.trim_start_matches(NUMBERED_PORT), mac.span, known);
                diagnostic.fix = None;
                let ports: Vec<_> = node.ports.iter().map(|port| &port.name).collect();
                session.diagnostics.push_shared(diagnostic.code, (&name.value, ports), |_| {
                    diagnostic.label(format!("a MAC of `{}`", node.name))
                });
            }
        }
    }
}

fn has_header(user_data: &str) -> bool {
    let text = user_data.trim_start();
    let starts_with =
        |it: &str| text.get(..it.len()).is_some_and(|own| own.eq_ignore_ascii_case(it));
    ["#", "content-type:", "mime-version:"].into_iter().any(starts_with)
}

fn system(spec: &NodeSpec, node: &mut Node, session: &mut Session<'_>) {
    if let Some(name) = &spec.os {
        node.os = Os { kernel_arguments: node.os.kernel_arguments.take(), ..Os::named(name) };
    }
    set_some(&mut node.os.url, spec.os_url.clone());
    set_some(&mut node.os.kernel_arguments, spec.kernel_arguments.clone());
    if !spec.users.is_empty() {
        let users = spec.users.iter().map(|(name, it)| User {
            name: name.0.clone(),
            ssh_keys: it.ssh_keys.iter().map(|key| key.0.clone()).collect(),
            sudo: it.sudo,
        });
        node.users = users.collect();
    } else if spec.image.is_some() && node.seed.is_some() && node.users.is_empty() {
        // Images name their own account differently, and `ssh_config` has to know one.
        node.users = [User { name: DEFAULT_USER.into(), ssh_keys: Vec::new(), sudo: true }].into();
    }
    if let Some((seed, text)) = node.seed.as_mut().zip(spec.user_data.as_ref()) {
        if !has_header(&text.0) {
            let diagnostic = cause!(NO_EFFECT, "user-data-without-header")
                .at(text.span, "cloud-init ignores user data that has no header");
            session.report(
                diagnostic.help("start it with a line such as `#cloud-config` or `#!/bin/sh`"),
            );
        }
        seed.user_data =
            Some(Secret::new(format_args!("user data of {}", node.name), text.0.clone()));
    }
}
