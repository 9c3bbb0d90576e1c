//! Nova servers.

use super::bmcs::Bmcs;
use super::networks::Fabric;
use super::ports::{self, Ports};
use super::resource::{Key, Nic, Properties, Server, UserData, Value};
use super::volumes::{self, image_parameter, origin};
use super::{Guest, Stack, joined};
use crate::diagnostic::Diagnostics;
use crate::emit::{cannot_express, cloud_init, gap};
use crate::ir::{Media, Node};

/// Nova takes 65535 bytes, in base64.
const LARGEST_USER_DATA: usize = 65535 / 4 * 3;

/// A node that became a server.
pub struct Instance<'a> {
    pub node: &'a Node,
    pub key: Key,
    pub ports: Ports<'a>,
    pub bmc_port: Option<Key>,
}

pub fn add<'a>(
    stack: &mut Stack<'a>,
    guests: &[Guest<'a>],
    fabric: &Fabric<'_>,
    bmcs: &Bmcs<'_>,
) -> Vec<Instance<'a>> {
    let site = stack.site;
    let key_name = site.cloud.key_name.as_ref().map(|name| {
        stack.parameter("key_name", "Key pair", "The key pair to put on each server", name)
    });
    let mut instances = Vec::with_capacity(guests.len());
    for &(node, ref stem) in guests {
        let ports = ports::add(stack, fabric, node, stem);
        let volumes = volumes::add(stack, node, stem);
        let emulation = site.cloud.emulated_bmcs.as_ref().filter(|_| node.bmc.is_some());
        let server = Server {
            name: Key::default(),
            image: emulation.map_or_else(
                || image(stack, node),
                |emulation| Value::Text(emulation.boot_image.clone()),
            ),
            flavor: flavor(stack, node),
            key_name: key_name.clone(),
            availability_zone: node.instance.availability_zone.clone(),
            networks: ports.parents.iter().map(|port| Nic { port: Value::of(port) }).collect(),
            tags: node.instance.tags.clone(),
            user_data: user_data(stack, node),
        };
        let depends_on =
            ports.trunks.iter().chain(volumes.iter().map(|(key, _)| key)).cloned().collect();
        // Nova renames a server in place, as long as its key stays.
        let present_name =
            || stack.named(&joined(&[&crate::ir::names::slug(&node.name), "server"]));
        let renamed = node.identity.is_some().then(present_name);
        let key = stack.add(joined(&[stem, "server"]), depends_on, |name| {
            Properties::Server(Server { name: renamed.unwrap_or(name), ..server }.into())
        });
        volumes::attach(stack, &key, volumes);
        let bmc_port = bmcs.add(stack, fabric, (node, stem), key_name.as_ref());
        instances.push(Instance { node, key, ports, bmc_port });
    }
    instances
}

pub fn is_emulated(node: &Node, diagnostics: &mut Diagnostics) -> bool {
    if node.host.is_none() {
        // The model itself says so, so there is nothing to put right.
        diagnostics.push_shared(gap!("heat-hardware"), (), |code| {
            code.at(
                node.span,
                format!("heat: `{}` is hardware, so the stack has no server for it", node.name),
            )
            .severity(crate::diagnostic::Severity::Note)
        });
        return false;
    }
    let mut leave_out = |gap, span, problem: &str, help: &str| {
        cannot_express(diagnostics, "heat", gap, "", || {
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
    if let Some(disk) = node.system_disk().filter(|disk| disk.raid.is_some() && node.install) {
        leave_out(
            gap!("heat-raid"),
            disk.span,
            "the first RAID member of NODE has its flavor's size, and may not be found",
            "choose a flavor whose disk has the member's size, or use libvirt to test RAID",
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
    let size = node.flavor_size();
    let (cpus, memory, disk) = (size.cpus, size.memory_mib, size.disk_gib);
    let description = format!(
        "A flavor with at least {cpus} CPUs, {memory} MiB of memory and {disk} GiB of disk"
    );
    stack.parameter(
        &format!("flavor_{cpus}c_{memory}m_{disk}g"),
        "Flavor",
        &description,
        size.usual_flavor().0,
    )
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
