//! One node of a group.

use super::format::{self, Group, NodeParams};
use super::group::Driver;
use super::links::Wiring;
use super::{ports, seed, volumes};
use crate::diagnostic::{NO_EFFECT, cause};
use crate::ir::{Bmc, BootDevice, ByteSize, Draft, Duty, Machine, Node, NodeId, NumaCell};
use crate::session::Session;

pub fn add(
    source: &format::Node,
    group: &Group,
    driver: &Driver,
    wiring: &mut Wiring<'_>,
    draft: &mut Draft,
    session: &mut Session<'_>,
) {
    if draft.site.nodes.get(&source.name).is_some() {
        return;
    }
    let params = &source.params;
    let host = driver.host(group);
    let is_admin = source.role.starts_with("fuel_master") || source.is_centos_master();
    let mut node = Node {
        name: NodeId::new(&source.name),
        hostname: Some(source.name.name.clone()),
        roles: vec![source.role.clone()],
        duties: is_admin.then_some(Duty::Admin).into_iter().collect(),
        rack: Some(group.name.name.clone()),
        machine: machine(params, driver),
        bmc: bmc(params).filter(|_| host.is_none()).map(Box::new),
        disks: volumes::disks(&params.volumes, group, host.is_some(), session),
        host,
        span: source.name.span,
        ..Node::default()
    };
    ports::add(&mut node, params, &draft.site, session);
    wiring.connect(&mut node, params, group, draft, session);
    seed::add(&mut node, source, draft, session);
    add_virtual_bmc(&mut node, params, draft, session);
    draft.site.nodes.insert(node.compacted());
}

fn add_virtual_bmc(
    node: &mut Node,
    params: &NodeParams,
    draft: &mut Draft,
    session: &mut Session<'_>,
) {
    let Some((device, port)) = params.bmc_network.as_ref().zip(params.bmc_port) else { return };
    let Some(segment) = draft.site.segments.get(device) else { return };
    let is_hosted = segment.host.is_some() && segment.has_own_bridge();
    let Some(network) = segment.network.clone().filter(|_| is_hosted) else {
        session.diagnostics.push_shared(
            cause!(NO_EFFECT, "bmc-without-address"),
            device.span.direct(),
            |code| {
                code.at(
                device.span,
                format!("the host has no address on `{device}` for a BMC to listen on"),
            )
            .help("name a libvirt l2 network device with an `address_pool` and a bridge of its own")
            },
        );
        return;
    };
    node.bmc = Some(Box::new(Bmc {
        port: Some(port.0 as u16),
        user: Some(params.bmc_user.clone()),
        password_variable: params.bmc_password.as_ref().and_then(|it| it.variable.clone()),
        span: device.span,
        ..Bmc::default()
    }));
    draft.hosted_bmcs.push((node.name.clone(), network));
}

fn machine(params: &NodeParams, driver: &Driver) -> Machine {
    let cells = params.numa.iter();
    let sample_cpus = params.cpu.filter(|_| matches!(driver, Driver::Hardware));
    let mut machine = Machine {
        cpus: params.vcpu.or(sample_cpus).map_or(1, |count| count.0),
        memory: ByteSize::mib(params.memory.0.into()),
        memory_span: params.memory.span,
        numa: cells
            .map(|it| NumaCell {
                cpus: it.cpus.replace(' ', "").into(),
                memory: ByteSize::mib(it.memory.0.into()),
                cpus_span: it.cpus.span,
            })
            .collect(),
        boot: params.boot.as_ref().map_or_else(
            || vec![BootDevice::Network, BootDevice::Cdrom, BootDevice::Disk],
            |order| order.0.clone(),
        ),
        boot_menu_ms: params.bootmenu_timeout.0,
        hypervisor: params.hypervisor,
        vnc: params.has_vnc,
        video: params.has_videocard,
        unsafe_disk_cache: true,
        ..Machine::default()
    };
    machine.set_architecture(params.architecture);
    if let Driver::Libvirt(driver) = driver {
        machine.host_cpu = driver.use_host_cpu;
        machine.huge_pages = driver.use_hugepages;
        machine.acpi = driver.enable_acpi;
        machine.hpet = driver.hpet;
        machine.reboot_timeout_ms = driver.reboot_timeout.map(|timeout| timeout.0);
    }
    machine
}

fn bmc(params: &NodeParams) -> Option<Bmc> {
    let host = params.ipmi_host.as_ref()?;
    Some(Bmc {
        address: host.value.clone(),
        port: Some(params.ipmi_port.0 as u16),
        user: params.ipmi_user.clone(),
        password_variable: params.ipmi_password.as_ref().and_then(|it| it.variable.clone()),
        interface: Some(params.ipmi_lan_interface.clone()),
        privilege: Some(params.ipmi_previlegies.clone()),
        span: host.span,
        ..Bmc::default()
    })
}
