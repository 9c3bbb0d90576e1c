//! One node of a group.

use super::format::{self, Group, NodeParams};
use super::group::Driver;
use super::links::Wiring;
use super::{seed, volumes};
use crate::ir::{Bmc, BootDevice, ByteSize, Draft, Duty, Machine, Node, NodeId, NumaCell, Os};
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
    let is_admin = source.role.starts_with("fuel_master") || source.role == "centos_master";
    let kernel_arguments = params
        .kernel_cmd
        .as_ref()
        .map(|it| it.0.split_whitespace().collect::<Vec<_>>().join(" ").into());
    let mut node = Node {
        name: NodeId::new(&source.name),
        hostname: Some(source.name.name.clone()),
        roles: vec![source.role.clone()],
        duties: is_admin.then_some(Duty::Admin).into_iter().collect(),
        rack: Some(group.name.name.clone()),
        machine: machine(params, driver),
        bmc: bmc(params),
        disks: volumes::disks(&params.volumes, group, host.is_some(), session),
        os: Os { kernel_arguments, ..Os::default() },
        host,
        span: source.name.span,
        ..Node::default()
    };
    wiring.connect(&mut node, params, group, draft, session);
    seed::add(&mut node, source, draft, session);
    if let Some((device, port)) = params.bmc_network.as_ref().zip(params.bmc_port)
        && let Some(network) = draft.site.segments.get(device).and_then(|it| it.network.clone())
    {
        node.bmc = Some(Bmc {
            port: Some(port.0 as u16),
            user: Some(params.bmc_user.clone()),
            password_variable: params.bmc_password.as_ref().and_then(|it| it.variable.clone()),
            span: device.span,
            ..Bmc::default()
        });
        draft.hosted_bmcs.push((node.name.clone(), network));
    }
    draft.site.nodes.insert(node);
}

fn machine(params: &NodeParams, driver: &Driver) -> Machine {
    let cells = params.numa.iter();
    let mut machine = Machine {
        cpus: params.vcpu.or(params.cpu).map_or(1, |count| count.0),
        memory: ByteSize::mib(params.memory.0.into()),
        numa: cells
            .map(|it| NumaCell {
                cpus: it.cpus.replace(' ', "").into(),
                memory: ByteSize::mib(it.memory.0.into()),
            })
            .collect(),
        architecture: params.architecture,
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
    })
}
