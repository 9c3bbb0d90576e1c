//! A node as a libvirt domain.

use std::net::Ipv4Addr;

use super::chipset::Chipset;
use super::extra::Extra;
use super::names::Names;
use super::xml::{Maybe, Xml};
use super::{limits, network};
use crate::ir::{
    BootDevice, Bus, Disk, Firmware, Host, Hypervisor, Machine, Media, Node, Port, Segment, Site,
    VolumeFormat, drive_letters,
};

/// The ports that are plugged into an emulated segment.
pub fn plugged<'a>(
    node: &'a Node,
    site: &'a Site,
) -> impl Iterator<Item = (&'a Port, &'a Segment)> {
    let ports =
        node.ports.iter().filter_map(|port| Some((port, &site.segments[port.segment.as_ref()?])));
    ports.filter(|(_, segment)| segment.host.is_some())
}

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// For `virsh define`, with the disks as fuel-devops wrote them.
    Portable,
    /// With two blanks for what only the host knows: `@DISK_TYPE@` and `@POOL_FOLDER@`.
    ForScript,
}

pub fn xml(node: &Node, form: Form, host: &Host, site: &Site, names: &Names<'_>) -> String {
    let (machine, name) = (&node.machine, names.domain(node));
    let extra = Extra::of(machine);
    let order = BootOrder::of(node, site);
    Xml::document("domain", &[("type", &machine.hypervisor)], |xml| {
        xml.text("name", &[], &name);
        xml.text("uuid", &[], names.uuid("domain", &name));
        xml.text("memory", &[("unit", &"KiB")], machine.memory.0.div_ceil(1024));
        if machine.huge_pages && !extra.replaces("memoryBacking") {
            xml.element("memoryBacking", &[], |xml| xml.empty("hugepages", &[]));
        }
        xml.text("vcpu", &[], machine.cpus);
        let firmware = Maybe((machine.firmware == Firmware::Uefi).then_some("efi"));
        xml.element("os", &[("firmware", &firmware)], |xml| {
            os(xml, machine, &order);
            extra.write_inside("os", xml);
        });
        let has_acpi = machine.acpi || machine.firmware == Firmware::Uefi;
        if has_acpi || extra.replaces("features") {
            xml.element("features", &[], |xml| {
                if has_acpi {
                    xml.empty("acpi", &[]);
                }
                extra.write_inside("features", xml);
            });
        }
        if !extra.replaces("cpu") {
            cpu(xml, machine);
        }
        if !extra.replaces("clock") {
            clock(xml, machine);
        }
        xml.element("devices", &[], |xml| {
            disks(xml, node, form, host, &order, names);
            interfaces(xml, node, &order, site, names);
            console(xml, machine, host);
            extra.write_inside("devices", xml);
        });
        extra.write_others(xml);
    })
}

/// `<boot dev="network">` means the first NIC, so any other boot port needs an order on each device.
enum BootOrder<'a> {
    ByKind,
    ByDevice(Vec<&'a str>),
}

impl<'a> BootOrder<'a> {
    fn of(node: &'a Node, site: &'a Site) -> Self {
        let boot_port = plugged(node, site).position(|(port, _)| port.boot);
        // Firmware tries the other NICs after the first anyway, unless a disk has come before them.
        let waits = node.machine.firmware == Firmware::Bios
            && node.machine.boot.last() != Some(&BootDevice::Network);
        if boot_port.is_none_or(|position| position == 0) || waits {
            return BootOrder::ByKind;
        }
        let first_disk = |media| {
            node.disks.iter().find(|disk| disk.media == media).map(|disk| disk.serial.as_str())
        };
        let devices = node.machine.boot.iter().filter_map(|device| match device {
            BootDevice::Disk => first_disk(Media::Disk),
            BootDevice::Cdrom => first_disk(Media::Cdrom),
            BootDevice::Network => {
                node.ports.iter().find(|port| port.boot).map(|port| port.name.as_str())
            }
            BootDevice::Floppy => None,
        });
        BootOrder::ByDevice(devices.collect())
    }

    fn write(&self, xml: &mut Xml, device: &str) {
        if let BootOrder::ByDevice(devices) = self
            && let Some(position) = devices.iter().position(|it| *it == device)
        {
            xml.empty("boot", &[("order", &(position + 1))]);
        }
    }
}

fn os(xml: &mut Xml, machine: &Machine, order: &BootOrder<'_>) {
    let machine_type = Maybe(Chipset::of(machine).machine_type());
    xml.text("type", &[("arch", &machine.architecture), ("machine", &machine_type)], "hvm");
    if machine.firmware == Firmware::Uefi {
        // Otherwise libvirt may pick a firmware that refuses unsigned boot loaders.
        xml.element("firmware", &[], |xml| {
            xml.empty("feature", &[("enabled", &"no"), ("name", &"secure-boot")])
        });
    }
    for device in machine.boot.iter().filter(|_| matches!(order, BootOrder::ByKind)) {
        xml.empty(
            "boot",
            &[("dev", &if *device == BootDevice::Disk { "hd" } else { device.word() })],
        );
    }
    if let Some(timeout) = machine.reboot_timeout_ms {
        xml.empty("bios", &[("rebootTimeout", &timeout)]);
    }
    if machine.boot_menu_ms > 0 {
        xml.empty("bootmenu", &[("enable", &"yes"), ("timeout", &machine.boot_menu_ms)]);
    }
}

fn cpu(xml: &mut Xml, machine: &Machine) {
    // Software emulation has no host processor to pass through.
    let mode = if machine.hypervisor == Hypervisor::Qemu { "maximum" } else { "host-passthrough" };
    let mode = Maybe(machine.host_cpu.then_some(mode));
    if !machine.numa.is_empty() {
        xml.element("cpu", &[("mode", &mode)], |xml| {
            xml.element("numa", &[], |xml| {
                for cell in &machine.numa {
                    xml.empty(
                        "cell",
                        &[
                            ("cpus", &cell.cpus),
                            ("memory", &cell.memory.0.div_ceil(1024)),
                            ("unit", &"KiB"),
                        ],
                    );
                }
            });
        });
    } else if machine.host_cpu {
        xml.empty("cpu", &[("mode", &mode)]);
    }
}

fn clock(xml: &mut Xml, machine: &Machine) {
    // The timers below are a PC's.
    if machine.is_arm() {
        return xml.empty("clock", &[("offset", &"utc")]);
    }
    xml.element("clock", &[("offset", &"utc")], |xml| {
        xml.element(
            "timer",
            &[("name", &"rtc"), ("tickpolicy", &"catchup"), ("track", &"wall")],
            |xml| {
                xml.empty("catchup", &[("threshold", &123), ("slew", &120), ("limit", &10000)]);
            },
        );
        xml.empty("timer", &[("name", &"pit"), ("tickpolicy", &"delay")]);
        xml.empty(
            "timer",
            &[("name", &"hpet"), ("present", &if machine.hpet { "yes" } else { "no" })],
        );
    });
}

fn disks(
    xml: &mut Xml,
    node: &Node,
    form: Form,
    host: &Host,
    order: &BootOrder<'_>,
    names: &Names<'_>,
) {
    let chipset = Chipset::of(&node.machine);
    xml.empty("controller", &[("type", &"usb"), ("model", &"nec-xhci")]);
    if node.disks.iter().any(|disk| chipset.bus(disk.bus) == Bus::Scsi) {
        xml.empty("controller", &[("type", &"scsi"), ("model", &"virtio-scsi")]);
    }
    let mut used = [0; 3];
    for disk in &node.disks {
        let bus = chipset.bus(disk.bus);
        let (prefix, used) = match bus {
            Bus::Virtio => ("vd", &mut used[0]),
            Bus::Ide => ("hd", &mut used[1]),
            Bus::Scsi | Bus::Sata | Bus::Usb => ("sd", &mut used[2]),
        };
        let volume = names.volume(node, disk);
        let is_shared = form == Form::ForScript && is_shareable(disk);
        let format = if is_shared { VolumeFormat::Raw } else { disk.volume.format };
        // libvirt reads those attributes of the source that go with the type.
        let (kind, file) = match form {
            Form::Portable => ("volume", None),
            Form::ForScript => ("@DISK_TYPE@", Some(format!("@POOL_FOLDER@/{volume}"))),
        };
        for path in 0..disk.paths() {
            let target = format!("{prefix}{}", drive_letters(*used));
            *used += 1;
            xml.element("disk", &[("type", &kind), ("device", &disk.media)], |xml| {
                let cache = Maybe(node.machine.unsafe_disk_cache.then_some("unsafe"));
                xml.empty("driver", &[("name", &"qemu"), ("type", &format), ("cache", &cache)]);
                let file = Maybe(file.as_ref());
                xml.empty(
                    "source",
                    &[("file", &file), ("pool", &host.storage_pool), ("volume", &volume)],
                );
                disk_target(xml, disk, bus, &target);
                if is_shared {
                    xml.empty("shareable", &[]);
                }
                if path == 0 {
                    order.write(xml, &disk.serial);
                }
            });
        }
    }
}

/// QEMU opens a disk through several paths only if it is raw and shareable, which a layer cannot be.
pub fn is_shareable(disk: &Disk) -> bool {
    disk.paths() > 1 && disk.backing.is_none() && disk.shared_backing.is_none()
}

fn disk_target(xml: &mut Xml, disk: &Disk, bus: Bus, target: &str) {
    let is_usb = bus == Bus::Usb;
    xml.empty(
        "target",
        &[("dev", &target), ("bus", &bus), ("removable", &Maybe(is_usb.then_some("on")))],
    );
    if is_usb || disk.media == Media::Cdrom {
        xml.empty("readonly", &[]);
    }
    xml.text("serial", &[], &disk.serial);
    if let Some(multipath) = &disk.multipath {
        xml.text("wwn", &[], &multipath.wwn);
    }
}

fn interfaces(xml: &mut Xml, node: &Node, order: &BootOrder<'_>, site: &Site, names: &Names<'_>) {
    for (port, segment) in plugged(node, site) {
        xml.element("interface", &[("type", &"network")], |xml| {
            xml.empty("mac", &[("address", &port.mac)]);
            xml.empty("source", &[("network", &names.network(&segment.name))]);
            xml.empty("model", &[("type", &port.model)]);
            if network::is_filtered(segment, site) {
                xml.empty("filterref", &[("filter", &names.port_filter(&segment.name, port))]);
            }
            order.write(xml, &port.name);
            if let Some(pci) = limits::given_pci_address(node, port) {
                let slot = format_args!("0x{:02x}", pci.slot);
                xml.empty(
                    "address",
                    &[
                        ("type", &"pci"),
                        ("domain", &"0x0000"),
                        ("bus", &"0x00"),
                        ("slot", &slot),
                        ("function", &"0x0"),
                    ],
                );
            }
        });
    }
}

fn console(xml: &mut Xml, machine: &Machine, host: &Host) {
    xml.element("serial", &[("type", &"pty")], |xml| xml.empty("target", &[("port", &0)]));
    xml.element("console", &[("type", &"pty")], |xml| {
        xml.empty("target", &[("type", &"serial"), ("port", &0)])
    });
    if machine.vnc {
        let listen = host.vnc_listen.unwrap_or(Ipv4Addr::LOCALHOST.into());
        let password = Maybe(host.vnc_password.as_ref().and_then(|password| password.reveal()));
        xml.empty(
            "graphics",
            &[("type", &"vnc"), ("listen", &listen), ("autoport", &"yes"), ("passwd", &password)],
        );
    }
    if machine.video && machine.is_arm() {
        xml.element("video", &[], |xml| xml.empty("model", &[("type", &"virtio")]));
    } else if machine.video {
        xml.element("video", &[], |xml| {
            xml.empty("model", &[("type", &"vga"), ("vram", &9216), ("heads", &1)])
        });
    }
}
