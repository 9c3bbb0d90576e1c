//! What libvirt cannot do, or would refuse.

use std::net::IpAddr;

use rustc_hash::FxHashMap;

use super::chipset::Chipset;
use super::names::Names;
use super::traffic::Traffic;
use super::{extra, lab, wiring};
use crate::diagnostic::{Diagnostics, INVALID_VALUE, NO_EFFECT, cause, duplicate};
use crate::emit::{cannot_express, gap, warn_of_outside_gateway};
use crate::ir::{Bmc, BmcProtocol, Bus, DeviceNames, Media, Node, PciAddress, Port, Segment, Site};
use crate::rules::LONGEST_INTERFACE_NAME;
use crate::source::Span;

const IDE_SLOTS: usize = 4;

/// The port's PCI address, if the guest can be made to see it. Firmware numbers every other bus.
pub fn given_pci_address(node: &Node, port: &Port) -> Option<PciAddress> {
    let first_holder = node.ports.iter().find(|other| other.pci == port.pci);
    let is_first = first_holder.is_some_and(|it| it.name == port.name);
    let chipset = Chipset::of(&node.machine);
    port.pci.filter(|pci| {
        is_first
            && (pci.domain, pci.bus, pci.function) == (0, 0, 0)
            && chipset.has_free_slot(pci.slot)
    })
}

pub fn check(traffic: &Traffic<'_>, names: &Names<'_>, diagnostics: &mut Diagnostics) {
    let site = traffic.site;
    let mut volumes: FxHashMap<String, Span> =
        site.images.iter().map(|it| (names.image(it), it.span)).collect();
    for node in site.nodes.iter().filter(|node| node.host.is_some()) {
        node.machine.extra_xml.iter().for_each(|xml| extra::check(xml, diagnostics));
        check_ports(node, site, diagnostics);
        check_disks(node, diagnostics);
        for disk in &node.disks {
            if let Some(first) = volumes.insert(names.volume(node, disk), disk.span) {
                diagnostics.push(duplicate(
                    "libvirt volume",
                    &names.volume(node, disk),
                    disk.span,
                    first,
                ));
            }
        }
    }
    for bmc in site.nodes.iter().filter_map(|node| node.bmc.as_deref()) {
        check_bmc(bmc, diagnostics);
    }
    for host in site
        .hosts
        .iter()
        .filter(|host| host.storage_pool.is_empty() || host.storage_pool.contains('/'))
    {
        let message = format!("`{}` cannot be the name of a storage pool", host.storage_pool);
        diagnostics
            .push(INVALID_VALUE.at(host.span, message).help("give the pool's name, not its path"));
    }
    for host in &site.hosts {
        let is_plain = |it: &str| is_word(it, "_.-@:[]") && !it.starts_with('-');
        if let Some(machine) = lab::ssh_destination(&host.connection).filter(|it| !is_plain(it)) {
            let diagnostic =
                INVALID_VALUE.at(host.span, format!("`{machine}` is not the name of a machine"));
            diagnostics.push(diagnostic.help("write a URI such as `qemu+ssh://user@host/system`"));
        }
    }
    for segment in site.segments.iter().filter(|segment| segment.host.is_some()) {
        check_uplinks(segment, site, names, diagnostics);
        for (network, _) in traffic.served(segment) {
            warn_of_outside_gateway(site, network, "libvirt", diagnostics);
        }
        let interfaces = segment.uplinks.iter().filter_map(|uplink| uplink.host_interface.as_ref());
        for name in
            interfaces.filter(|name| name.len() > LONGEST_INTERFACE_NAME || !is_word(name, "_.-"))
        {
            let diagnostic = INVALID_VALUE.at(
                segment.span,
                format!("`{name}` cannot be the name of an interface of the host"),
            );
            diagnostics.push(diagnostic.help("use up to 15 letters, digits, `_`, `.` and `-`"));
        }
    }
}

fn check_bmc(bmc: &Bmc, diagnostics: &mut Diagnostics) {
    let is_host = is_word(&bmc.address, "_.-") || bmc.address.parse::<IpAddr>().is_ok();
    if bmc.protocol == BmcProtocol::Redfish && !is_host {
        diagnostics.push_shared(&INVALID_VALUE, bmc.span.direct(), |code| {
            code.at(bmc.span, "a BMC's address is a host name or an IP address").help(
                "Redfish is spoken over HTTPS; give any `port` and `system` under their own keys",
            )
        });
    }
    if bmc.protocol == BmcProtocol::Ipmi && (bmc.system.is_some() || bmc.skips_verification) {
        diagnostics.push_shared(cause!(NO_EFFECT, "redfish-key-for-ipmi"), (), |code| {
            code.at(bmc.span, "this BMC is spoken to by IPMI, which has no `system` or `verify`")
                .help("add `protocol: redfish`")
        });
    }
}

fn check_uplinks(segment: &Segment, site: &Site, names: &Names<'_>, diagnostics: &mut Diagnostics) {
    for uplink in &segment.uplinks {
        // libvirt itself attaches a segment that has no bridge to its untagged host interface.
        let needs_link = uplink.segment.is_some() || uplink.vlan.is_tagged();
        if needs_link && wiring::uplink(segment, uplink, site, names).is_none() {
            cannot_express(
                diagnostics,
                "libvirt",
                gap!("libvirt-uplink"),
                segment.span.direct(),
                || {
                    let far_side = uplink.segment.as_deref().or(uplink.host_interface.as_deref());
                    let (name, far_side) = (&segment.name, far_side.unwrap_or_default());
                    let problem = if uplink.vlan.is_tagged() {
                        format!("`{name}` is not joined to VLAN {} of `{far_side}`", uplink.vlan)
                    } else {
                        format!("`{name}` is not joined to `{far_side}`")
                    };
                    let help = "`lab.sh` joins a bridge of its own to a bridge or interface of the same host";
                    (segment.span, problem, help.into())
                },
            );
        }
    }
}

fn is_word(text: &str, punctuation: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || punctuation.contains(c))
}

/// QEMU's cards differ from build to build, so only a near miss of a common one is reported.
fn misspelt_card(model: &str) -> Option<&'static str> {
    const COMMON: [&str; 5] = ["virtio", "e1000", "e1000e", "rtl8139", "vmxnet3"];
    if COMMON.contains(&model) {
        return None;
    }
    crate::diagnostic::words::misspelt(model, COMMON.into_iter())
}

fn check_ports(node: &Node, site: &Site, diagnostics: &mut Diagnostics) {
    if let Some((port, pci)) = node
        .ports
        .iter()
        .find_map(|it| Some((it, it.pci.filter(|_| given_pci_address(node, it).is_none())?)))
    {
        cannot_express(diagnostics, "libvirt", gap!("libvirt-pci-address"), (), || {
            let problem = format!(
                "`{}` of `{}` cannot be at {pci}, so libvirt chooses its address",
                port.name, node.name
            );
            let help = "only 0000:00:03.0 to 0000:00:1f.0 can be given; `rackc rewrite` moves a \
                        model's ports there";
            (port.pci_span, problem, help.into())
        });
    }
    let connection = |host: &crate::ir::HostId| &site.hosts[host].connection;
    for port in &node.ports {
        if !is_word(&port.model, "_-") {
            let diagnostic = INVALID_VALUE
                .at(port.span, format!("`{}` is not the name of a network card", port.model));
            diagnostics.push(diagnostic.help("write a model such as `virtio` or `e1000`"));
        } else if let Some(meant) = misspelt_card(&port.model) {
            diagnostics.push_shared(&INVALID_VALUE, &port.model, |code| {
                code.at(port.span, format!("QEMU has no network card `{}`", port.model))
                    .severity(crate::diagnostic::Severity::Warning)
                    .help(format!("did you mean `{meant}`?"))
            });
        }
        let segment = port.segment.as_ref().map(|segment| &site.segments[segment]);
        let host = segment.and_then(|segment| segment.host.as_ref());
        if host.map(connection) != node.host.as_ref().map(connection) {
            cannot_express(
                diagnostics,
                "libvirt",
                gap!("libvirt-foreign-network"),
                &port.segment,
                || {
                    let outcome = if host.is_some() {
                        "plugs into a network on another host"
                    } else {
                        "is left out, since it is on no emulated network"
                    };
                    (
                        port.span,
                        format!("`{}` of `{}` {outcome}", port.name, node.name),
                        "connect it to a network of the node's own host".into(),
                    )
                },
            );
        }
    }
}

fn check_disks(node: &Node, diagnostics: &mut Diagnostics) {
    let mut seen_as = DeviceNames::default();
    for disk in &node.disks {
        let device = seen_as.next(disk);
        if device != disk.device {
            cannot_express(
                diagnostics,
                "libvirt",
                gap!("libvirt-disk-name"),
                disk.span.direct(),
                || {
                    (
                        disk.span,
                        format!("the guest will see {} as {device}", disk.device),
                        "guests name disks in order, so leave no gap in the names".into(),
                    )
                },
            );
        }
        if disk.media == Media::Cdrom && disk.bus == Bus::Virtio {
            cannot_express(diagnostics, "libvirt", gap!("libvirt-virtio-cdrom"), (), || {
                (
                    disk.span,
                    format!("QEMU has no virtio CD-ROM, so `{}` will not start", node.name),
                    "put the disk on the `ide`, `sata` or `scsi` bus".into(),
                )
            });
        }
        if disk.paths() > 1 && (disk.backing.is_some() || disk.shared_backing.is_some()) {
            cannot_express(diagnostics, "libvirt", gap!("libvirt-layered-multipath"), (), || {
                (
                    disk.span,
                    format!(
                        "QEMU opens a layered disk only once, so `{}` will not start",
                        node.name
                    ),
                    "give the disk a source image, or a single path".into(),
                )
            });
        }
        if !is_word(&disk.serial, "_.+- ") {
            let diagnostic = INVALID_VALUE
                .at(disk.span, format!("`{}` cannot be a disk's serial number", disk.serial));
            diagnostics.push(diagnostic.help("use letters, digits, spaces, `_`, `.`, `+` and `-`"));
        }
    }
    let chipset = Chipset::of(&node.machine);
    let mut on_ide = node.disks.iter().filter(|disk| chipset.bus(disk.bus) == Bus::Ide);
    if let Some(disk) = on_ide.nth(IDE_SLOTS) {
        cannot_express(diagnostics, "libvirt", gap!("libvirt-ide-slots"), (), || {
            (
                disk.span,
                format!("the IDE bus holds {IDE_SLOTS} disks, so `{}` will not start", node.name),
                "put this disk on another bus".into(),
            )
        });
    }
}
