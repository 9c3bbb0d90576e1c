//! A group's driver, network devices and shared volumes.

use super::format::{self, Device, Group, HardwareParams, LibvirtParams, Mode};
use super::{pools, volumes};
use crate::decode::{self, At, Decode, Def};
use crate::diagnostic::{NO_EFFECT, WRONG_TYPE, cause, codes};
use crate::ir::{
    Assigner, Draft, Dynamic, Forward, Host, HostId, NetworkId, Secret, Segment, SegmentId, Uplink,
};
use crate::session::Session;

codes! {
    /// The group's driver is none that rackc knows, so it treats the nodes as hardware: they get
    /// addresses and names, but no virtual machines.
    UNKNOWN_DRIVER: Warning = "unknown-driver" => Devops("
        env_name: lab
        groups: [{name: default, driver: {name: devops.driver.libvrit}}]
    ");
}

pub const LIBVIRT_DRIVERS: [&str; 3] =
    ["devops.driver.libvirt", "devops.driver.libvirt.libvirt_driver", "libvirt"];
const SAMPLE_DRIVER: &str = "devops.driver.dummy";
pub const BAREMETAL_DRIVERS: [&str; 4] = [
    "devops.driver.baremetal",
    "devops.driver.baremetal.ipmi_driver",
    "devops.driver.ipmi",
    "ipmi",
];
const OTHER_DRIVERS: [&str; 3] = ["devops.driver.empty", "devops_driver_ironic", SAMPLE_DRIVER];

pub enum Driver {
    Libvirt(LibvirtParams),
    Hardware,
}

impl Driver {
    pub fn read(driver: &format::Driver, session: &mut Session<'_>) -> Driver {
        let (name, params) = (driver.name.as_str(), driver.params.as_ref().map(|params| &params.0));
        if LIBVIRT_DRIVERS.contains(&name) {
            let params = params.and_then(|params| decode::document(params, session).ok());
            return params.or_else(LibvirtParams::absent).map_or(Driver::Hardware, Driver::Libvirt);
        }
        if !BAREMETAL_DRIVERS.contains(&name) && !OTHER_DRIVERS.contains(&name) {
            let diagnostic =
                UNKNOWN_DRIVER.at(driver.name.span, format!("unknown driver `{name}`"));
            let known = [LIBVIRT_DRIVERS[0], BAREMETAL_DRIVERS[0]].into_iter().chain(OTHER_DRIVERS);
            session
                .report(diagnostic.label("its nodes get no virtual machines").suggest(name, known));
        } else if let Some(params) = params {
            _ = decode::document::<HardwareParams>(params, session);
        }
        Driver::Hardware
    }

    /// Each libvirt group is a host, even where several share a connection.
    pub fn host(&self, group: &Group) -> Option<HostId> {
        matches!(self, Driver::Libvirt(_)).then(|| HostId::new(&group.name))
    }
}

pub fn add(group: &Group, driver: &Driver, draft: &mut Draft, session: &mut Session<'_>) {
    if let Driver::Libvirt(params) = driver {
        let password = params.vnc_password.as_ref().filter(|password| !password.0.is_empty());
        draft.site.hosts.insert(Host {
            name: HostId::new(&group.name),
            connection: params.connection_string.clone(),
            storage_pool: params.storage_pool_name.clone(),
            filters: params.enable_nwfilters,
            vnc_listen: None,
            vnc_password: password.map(|it| {
                Secret::new(format_args!("VNC password of {}", group.name), it.0.clone())
            }),
            span: group.name.span,
        });
        volumes::add_images(group, draft, session);
    }
    if *group.driver.name == SAMPLE_DRIVER {
        let claimed = ["192.168.0.0/24", "192.168.1.0/24"].iter().filter_map(|it| it.parse().ok());
        draft.used_subnets.extend(claimed.map(|subnet| At::new(subnet, group.driver.name.span)));
    }
    for (name, device) in group.l2_network_devices.iter() {
        let Some(device) = &device.value else {
            let diagnostic =
                WRONG_TYPE.at(name.span, format!("the l2 network device `{name}` has no settings"));
            session
                .report(diagnostic.help(format!("write `{name}: {{}}` for an isolated network")));
            continue;
        };
        let mut segment = segment(name, device, session);
        segment.host = driver.host(group);
        segment.stp = device.stp.unwrap_or(matches!(driver, Driver::Libvirt(params) if params.stp));
        segment.network =
            segment.network.filter(|network| draft.site.networks.get(network).is_some());
        attach_network(&segment, draft);
        draft.site.segments.insert(segment);
    }
}

fn segment(name: &Def<format::DeviceName>, device: &Device, session: &mut Session<'_>) -> Segment {
    if let Some(params) = device.params {
        let diagnostic = cause!(NO_EFFECT, "l2-device-params")
            .at(params.span, format!("`params` has no effect on the l2 network device `{name}`"));
        session.report(diagnostic.help("VLANs belong in the address pool's `params`"));
    }
    let forward = device.forward.mode.and_then(|mode| match mode.value {
        Mode::Nat => Some(Forward::Nat),
        Mode::Route => Some(Forward::Route),
        Mode::Open => Some(Forward::Open),
        Mode::Bridge => Some(Forward::Bridge),
        Mode::Private => Some(Forward::Private),
        Mode::Vepa => Some(Forward::Vepa),
        Mode::Passthrough => Some(Forward::Passthrough),
        Mode::Hostdev => Some(Forward::Hostdev),
        Mode::HostOnly => None,
    });
    let uplink = device.parent_iface.as_ref().map(|parent| Uplink {
        segment: parent
            .l2_net_dev
            .as_ref()
            .filter(|_| parent.phys_dev.is_none())
            .map(|it| SegmentId::new(it)),
        host_interface: parent.phys_dev.clone(),
        vlan: parent.tag,
    });
    if let Some((forward, mode)) = forward.zip(device.forward.mode) {
        let has_interface = uplink.as_ref().is_some_and(|uplink| uplink.host_interface.is_some());
        let lacking = match forward.has_own_bridge() {
            true => device.address_pool.is_none().then_some("address_pool"),
            false => (!has_interface).then_some("parent_iface.phys_dev"),
        };
        if let Some(key) = lacking {
            let diagnostic = crate::diagnostic::INCOMPLETE
                .at(mode.span, format!("the mode `{mode}` needs `{key}`, which `{name}` lacks"));
            session.report(diagnostic.help(format!("add `{key}`, or remove `forward`")));
        }
    }
    Segment {
        name: SegmentId::new(name),
        network: device.address_pool.as_ref().map(|pool| NetworkId::new(pool)),
        forward,
        dhcp: device.dhcp && device.address_pool.is_some(),
        uplinks: uplink
            .into_iter()
            .filter(|it| it.segment.is_some() || it.host_interface.is_some())
            .collect(),
        vlan_interfaces: device
            .vlan_ifaces
            .iter()
            .copied()
            .filter(|vlan| vlan.is_tagged())
            .collect(),
        pxe: device.has_pxe_server,
        tftp_root: device.tftp_root_dir.clone(),
        span: name.span,
        ..Segment::default()
    }
}

/// What a device says about its pool.
fn attach_network(segment: &Segment, draft: &mut Draft) {
    let Some(id) = &segment.network else { return };
    let request = draft.site.networks.position(id).and_then(|index| draft.networks.get_mut(index));
    let Some((network, request)) = draft.site.networks.get_mut(id).zip(request) else { return };
    network.assigned_by = Assigner::Platform;
    network.external |= segment.forward.is_some();
    network.default_route = network.external;
    if segment.host.is_some() && segment.has_own_bridge() {
        request.router = Some(pools::reservation(request, pools::BRIDGE));
    }
    if segment.dhcp {
        network.dhcp = true;
        request.dynamic = Dynamic::Range(pools::dhcp_range(request));
    }
}
