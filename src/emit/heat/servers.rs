//! Nova servers and their volumes.

use std::net::IpAddr;

use rustc_hash::FxHashSet;
use smol_str::format_smolstr;

use super::networks::Fabric;
use super::resource::{FixedIp, Key, Nic, Properties, Seconds, Server, UserData, Value};
use super::{Stack, joined, ports};
use crate::emit::{cloud_init, gap};
use crate::ir::names::{Distinct, slug};
use crate::ir::{ByteSize, Disk, EmulatedBmcs, Media, Network, Node, Purpose, drive_letters};
use crate::source::Text;

/// OpenStack's traditional flavors: name, CPUs, MiB of memory and GiB of disk.
const FLAVORS: [(&str, u32, u64, u64); 4] = [
    ("m1.small", 1, 2048, 20),
    ("m1.medium", 2, 4096, 40),
    ("m1.large", 4, 8192, 80),
    ("m1.xlarge", 8, 16384, 160),
];
/// A volume attached before the guest has booted gets its name out of order.
const SETTLING_SECONDS: u32 = 30;
/// Nova takes 65535 bytes, in base64.
const LARGEST_USER_DATA: usize = 65535 / 4 * 3;
const UNKNOWN_VOLUME_SIZE: ByteSize = ByteSize::gib(20);

/// A node that became a server.
pub struct Instance<'a> {
    pub node: &'a Node,
    pub key: Key,
    pub conf: Option<(Key, &'a Network)>,
    pub bmc_port: Option<Key>,
}

pub fn add<'a>(stack: &mut Stack<'a>, fabric: &Fabric<'_>) -> Vec<Instance<'a>> {
    let site = stack.site;
    let key_name = site.cloud.key_name.as_ref().map(|it| {
        stack.parameter("key_name", "Key pair", "The key pair to put on each server", it)
    });
    let (mut stems, mut bmc_addresses) = (Distinct::default(), FxHashSet::default());
    let mut instances = Vec::with_capacity(site.nodes.len());
    for node in &site.nodes {
        if !is_emulated(node, stack) {
            continue;
        }
        let stem = stems.claim(slug(&node.name), &node.name);
        let ports = ports::add(stack, fabric, node, &stem);
        let volumes = add_volumes(stack, node, &stem);
        let bmcs = site.cloud.emulated_bmcs.as_ref().filter(|_| node.bmc.is_some());
        let server = Server {
            name: Key::default(),
            image: bmcs.map_or_else(|| image(stack, node), |it| Value::Text(it.boot_image.clone())),
            flavor: flavor(stack, node),
            key_name: key_name.clone(),
            availability_zone: node.instance.availability_zone.clone(),
            networks: ports.parents.iter().map(|port| Nic { port: Value::of(port) }).collect(),
            tags: node.instance.tags.clone(),
            user_data: user_data(stack, node),
        };
        let depends_on =
            ports.trunks.into_iter().chain(volumes.iter().map(|(key, _)| key.clone())).collect();
        let key = stack.add(joined(&[&stem, "server"]), depends_on, |name| {
            Properties::Server(Server { name, ..server }.into())
        });
        attach_volumes(stack, &key, volumes);
        let bmc_port = bmcs.and_then(|bmcs| {
            add_bmc(stack, fabric, (node, &stem), bmcs, &key_name, &mut bmc_addresses)
        });
        instances.push(Instance { node, key, conf: ports.conf, bmc_port });
    }
    instances
}

fn is_emulated(node: &Node, stack: &mut Stack<'_>) -> bool {
    if node.host.is_none() {
        // The model itself says so, so there is nothing to put right.
        stack.diagnostics.push_shared(gap!("heat-hardware"), (), |code| {
            code.at(
                node.span,
                format!("heat: `{}` is hardware, so the stack has no server for it", node.name),
            )
            .severity(crate::diagnostic::Severity::Note)
        });
        return false;
    }
    let mut leave_out = |gap, span, problem: &str, help: &str| {
        stack.cannot_express(gap, "", || {
            (span, problem.replace("NODE", &format!("`{}`", node.name)), help.into())
        });
    };
    if node.ports.is_empty() {
        leave_out(
            gap!("heat-no-port"),
            node.span,
            "NODE has no network interface, so the stack has no server for it",
            "connect it to a network",
        );
        return false;
    }
    if !node.machine.numa.is_empty() {
        leave_out(
            gap!("heat-numa"),
            node.span,
            "the NUMA cells of NODE are left out",
            "choose a flavor that has `hw:numa_nodes`",
        );
    }
    if let Some(disk) = node.disks.iter().find(|disk| disk.multipath.is_some()) {
        leave_out(
            gap!("heat-multipath"),
            disk.span,
            "the disks of NODE have only one path",
            "use libvirt to test multipath",
        );
    }
    true
}

fn flavor(stack: &mut Stack<'_>, node: &Node) -> Value {
    if let Some(flavor) = &node.instance.flavor {
        return Value::Text(flavor.clone());
    }
    let (cpus, memory) = (node.machine.cpus, node.machine.memory.in_mib());
    let disk = node.system_disk().and_then(|disk| disk.volume.size).map_or(0, ByteSize::in_gib);
    let fitting = FLAVORS.iter().find(|(_, has_cpus, has_memory, has_disk)| {
        cpus <= *has_cpus && memory <= *has_memory && disk <= *has_disk
    });
    let description = format!(
        "A flavor with at least {cpus} CPUs, {memory} MiB of memory and {disk} GiB of disk"
    );
    stack.parameter(
        &format!("flavor_{cpus}c_{memory}m_{disk}g"),
        "Flavor",
        &description,
        fitting.unwrap_or(&FLAVORS[3]).0,
    )
}

/// The file or shared volume that a disk starts from.
fn origin<'a>(disk: &'a Disk, stack: &Stack<'a>) -> Option<&'a Text> {
    let backing = disk.backing.as_ref().map(|image| &stack.site.images[image]);
    let inherited = backing.map(|image| image.volume.source.as_ref().unwrap_or(&image.name.0));
    disk.volume.source.as_ref().or(inherited).or(disk.shared_backing.as_ref())
}

fn image_parameter(stack: &mut Stack<'_>, origin: &str) -> Value {
    let file = origin.rsplit('/').next().unwrap_or(origin);
    let name = file.rsplit_once('.').map_or(file, |(stem, _)| stem);
    let key = format!("image_{}", slug(name).replace('.', "_"));
    stack.parameter(&key, "Image", &format!("The Glance image made from {file}"), name)
}

/// The system disk's image, or else an installer on CD, or else one that boots from the network.
fn image<'a>(stack: &mut Stack<'a>, node: &'a Node) -> Value {
    if let Some(image) = &node.instance.image {
        return Value::Text(image.clone());
    }
    let installers = node.disks.iter().filter(|disk| disk.media == Media::Cdrom);
    match node.system_disk().into_iter().chain(installers).find_map(|disk| origin(disk, stack)) {
        Some(origin) => image_parameter(stack, origin),
        None => stack.parameter(
            "image_network_boot",
            "Image",
            "A Glance image that boots from the network",
            "ipxe",
        ),
    }
}

/// Each volume with the device that it is to be.
fn add_volumes<'a>(stack: &mut Stack<'a>, node: &'a Node, stem: &str) -> Vec<(Key, Text)> {
    let added =
        node.disks.iter().filter(|disk| disk.media == Media::Disk && !node.is_seed(disk)).skip(1);
    let volumes = added.zip(1..).map(|(disk, position)| {
        let (name, device) = volume_names(disk, position);
        let image = origin(disk, stack).map(|origin| image_parameter(stack, origin));
        let size = volume_size(stack, disk).in_gib();
        let volume = |name| Properties::Volume { name, size, image };
        (stack.add(joined(&[stem, &name, "vol"]), vec![], volume), device)
    });
    volumes.collect()
}

/// Nova attaches everything as virtio, so a disk that is named for its device is renamed.
fn volume_names(disk: &Disk, position: u32) -> (Text, Text) {
    let letters = disk.name.strip_prefix("sd").or(disk.name.strip_prefix("vd"));
    match letters.filter(|_| disk.device.ends_with(&*disk.name)) {
        Some(letters) => (format_smolstr!("vd{letters}"), format_smolstr!("/dev/vd{letters}")),
        None => (slug(&disk.name).into(), format_smolstr!("/dev/vd{}", drive_letters(position))),
    }
}

fn volume_size(stack: &mut Stack<'_>, disk: &Disk) -> ByteSize {
    let inherited = || stack.site.images[disk.backing.as_ref()?].volume.size;
    disk.volume.size.or_else(inherited).unwrap_or_else(|| {
        stack.cannot_express(gap!("heat-unknown-volume-size"), "", || {
            let problem = format!(
                "`{}` gets {UNKNOWN_VOLUME_SIZE}, because the size of its image is not known",
                disk.name
            );
            (disk.span, problem, "give the disk a size".into())
        });
        UNKNOWN_VOLUME_SIZE
    })
}

/// The guest names volumes in the order of arrival, so each waits for the one before.
fn attach_volumes(stack: &mut Stack<'_>, server: &Key, volumes: Vec<(Key, Text)>) {
    if volumes.is_empty() {
        return;
    }
    let action_wait_secs = Seconds { create: SETTLING_SECONDS, update: SETTLING_SECONDS };
    let mut previous = stack.add(joined(&[server, "wait"]), vec![server.clone()], |_| {
        Properties::Wait { action_wait_secs }
    });
    for (volume, mountpoint) in volumes {
        let attachment = |_| Properties::VolumeAttachment {
            instance_uuid: Value::of(server),
            volume_id: Value::of(&volume),
            mountpoint,
        };
        previous = stack.add(joined(&[&volume, "att"]), vec![previous], attachment);
    }
}

/// What a guest in a lab gets. The cloud supplies the meta-data.
fn user_data(stack: &mut Stack<'_>, node: &Node) -> Option<UserData> {
    if node.seed.is_none() && !node.has_setup() {
        return None;
    }
    let composed = cloud_init::user_data(node, stack.site);
    stack.holds_secret |= composed.secret.is_some();
    let user_data = composed.into_text(node, stack.diagnostics)?;
    if user_data.len() > LARGEST_USER_DATA {
        stack.cannot_express(gap!("heat-user-data-size"), "", || {
            let problem =
                format!("Nova will refuse the user data of `{}`, which is over 48 KiB", node.name);
            (node.span, problem, "fetch large files with `run`".into())
        });
    }
    // By default, Heat would delete the server to give it a new SSH key.
    let user_data_update_policy = "IGNORE";
    Some(UserData {
        config_drive: true,
        user_data_format: "RAW",
        user_data_update_policy,
        user_data,
    })
}

/// Returns the emulated BMC's port.
fn add_bmc(
    stack: &mut Stack<'_>,
    fabric: &Fabric<'_>,
    (node, stem): (&Node, &str),
    bmcs: &EmulatedBmcs,
    key_name: &Option<Value>,
    taken: &mut FxHashSet<IpAddr>,
) -> Option<Key> {
    let (site, bmc) = (stack.site, node.bmc.as_ref()?);
    let wanted: Option<IpAddr> = bmc.address.parse().ok();
    let with_purpose = |purpose| site.networks.iter().find(|network| network.purpose == purpose);
    let home =
        site.networks.iter().find(|network| wanted.is_some_and(|address| network.holds(address)));
    let network = home.or_else(|| {
        [Purpose::Bmc, Purpose::Management, Purpose::Provisioning]
            .into_iter()
            .find_map(with_purpose)
    })?;
    let attachment = fabric.networks.get(&network.name)?;
    if taken.is_empty() {
        taken.extend(
            site.nodes
                .iter()
                .flat_map(|it| &it.addresses)
                .map(|it| it.ip.0)
                .chain(site.networks.iter().flat_map(|it| it.router)),
        );
    }
    let is_host = |address: IpAddr| {
        network.cidr.is_some_and(|cidr| crate::ir::IpRange::hosts(cidr).contains(address))
    };
    let ip_address = wanted.filter(|address| is_host(*address) && taken.insert(*address));
    if ip_address.is_none() {
        stack.cannot_express(gap!("heat-bmc-address"), "", || {
            let problem = format!(
                "the BMC of `{}` gets any address on `{}`, because {} is not free on a network \
                 of the model",
                node.name, network.name, bmc.address
            );
            let help = "add a network for the BMCs, or read the output `osbmc-server-ips`";
            (bmc.span, problem, help.into())
        });
    }
    let fixed_ips = vec![FixedIp { subnet: Value::of(&attachment.subnet), ip_address }];
    let port = stack.add(joined(&[stem, "osbmc_port"]), vec![], |name| Properties::Port {
        name,
        network: Value::of(&attachment.net),
        mac_address: None,
        fixed_ips,
    });
    stack.add(joined(&[stem, "osbmc_server"]), vec![], |name| {
        Properties::Server(Box::new(Server {
            name,
            image: Value::Text(bmcs.image.clone()),
            flavor: Value::Text(bmcs.flavor.clone()),
            key_name: key_name.clone(),
            availability_zone: None,
            networks: vec![Nic { port: Value::of(&port) }],
            tags: Vec::new(),
            user_data: None,
        }))
    });
    Some(port)
}
