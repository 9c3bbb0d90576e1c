//! The `lab` variable: what `lab.sh` and `ssh_config` need to know about the site.

use std::borrow::Cow;
use std::net::IpAddr;

use rustc_hash::FxHashSet;
use serde::Serialize;

use super::names::Names;
use super::{domain, network, wiring};
use crate::ir::names::file_name;
use crate::ir::{self, Bmc, Firmware, HostId, Hypervisor, Media, Site, VolumeFormat};

#[derive(Serialize)]
struct Lab<'a> {
    name: &'a str,
    /// Marks everything on a host that is this lab's.
    id: String,
    hosts: Vec<Host<'a>>,
    networks: Vec<Object<'a>>,
    /// The networks' filters.
    filters: Vec<Object<'a>>,
    links: Vec<wiring::Link<'a>>,
    routers: Vec<wiring::Router<'a>>,
    images: Vec<Volume<'a>>,
    nodes: Vec<Node<'a>>,
    has_logins: bool,
}

#[derive(Serialize)]
struct Host<'a> {
    name: &'a HostId,
    uri: &'a str,
    pool: &'a str,
    /// The folder under `domains/` and the others that holds the host's files, if there is one.
    folder: Option<Cow<'a, str>>,
    /// `[user@]host[:port]`, if the host is another machine.
    ssh: Option<&'a str>,
}

#[derive(Serialize)]
struct Object<'a> {
    name: String,
    host: &'a HostId,
}

#[derive(Serialize)]
struct Volume<'a> {
    name: String,
    host: &'a HostId,
    format: VolumeFormat,
    /// In bytes. 0 leaves it to the source or the backing volume.
    size: u64,
    source: Option<&'a str>,
    backing: Option<String>,
    /// The folder of the `cloud-init` target whose files the volume holds.
    seed: Option<Cow<'a, str>>,
    /// The guest opens it through several paths, which QEMU allows only if it is raw and shareable.
    /// The XML keeps the model's format, as fuel-devops wrote it, and `lab.sh` changes it.
    multipath: bool,
}

#[derive(Serialize)]
struct Node<'a> {
    name: &'a str,
    uefi: bool,
    arm: bool,
    install: bool,
    /// Hardware has none.
    guest: Option<Guest<'a>>,
    /// The BMC of hardware, or the VirtualBMC of a guest.
    bmc: Option<&'a Bmc>,
    login: Option<Login<'a>>,
}

#[derive(Serialize)]
struct Guest<'a> {
    domain: String,
    host: &'a HostId,
    hypervisor: Hypervisor,
    volumes: Vec<Volume<'a>>,
    filters: Vec<String>,
    /// Its disk starts with an operating system on it.
    has_system: bool,
}

#[derive(Serialize)]
struct Login<'a> {
    /// The node's name, as `ssh` can take it.
    alias: Cow<'a, str>,
    fqdn: Option<&'a str>,
    address: IpAddr,
    user: Option<&'a str>,
    /// The model gives the guest no key, so `lab.sh` adds one to its seed.
    needs_key: bool,
    /// A key is known to open the account.
    opens: bool,
    jump: Option<&'a str>,
}

pub fn view(site: &Site) -> tera::Value {
    let names = &Names::new(site);
    let own_addresses = site.networks.iter().filter_map(|network| network.router).collect();
    let nodes: Vec<_> = site.nodes.iter().map(|it| node(it, &own_addresses, site, names)).collect();
    let emulated = || site.segments.iter().filter_map(|it| Some((it, it.host.as_ref()?)));
    tera::Value::from_serializable(&Lab {
        name: &site.name,
        id: names.lab_id(),
        hosts: site.hosts.iter().map(|it| host(it, names)).collect(),
        networks: emulated()
            .map(|(segment, host)| Object { name: names.network(&segment.name), host })
            .collect(),
        filters: emulated()
            .filter(|(segment, _)| network::is_filtered(segment, site))
            .map(|(segment, host)| Object { name: names.network_filter(&segment.name), host })
            .collect(),
        links: wiring::links(site, names),
        routers: wiring::routers(site, names),
        images: site
            .images
            .iter()
            .map(|it| volume(names.image(it), &it.host, &it.volume))
            .collect(),
        has_logins: nodes.iter().any(|node| node.login.is_some()),
        nodes,
    })
}

fn host<'a>(host: &'a ir::Host, names: &Names<'_>) -> Host<'a> {
    Host {
        name: &host.name,
        uri: &host.connection,
        pool: &host.storage_pool,
        folder: names.folder(&host.name),
        ssh: ssh_destination(&host.connection),
    }
}

/// How to log in to the machine behind a libvirt URI. This machine needs no login.
pub fn ssh_destination(uri: &str) -> Option<&str> {
    let (scheme, rest) = uri.split_once("://")?;
    let authority = rest.split(['/', '?']).next().filter(|it| !it.is_empty())?;
    // A login with a password is libvirt's own: ssh takes none, and would show it.
    let own_login = authority.rsplit_once('@').filter(|(login, _)| login.contains(':'));
    let authority = own_login.map_or(authority, |(_, machine)| machine);
    if scheme.contains("ssh") {
        return Some(authority);
    }
    // The port of any other transport is libvirt's own.
    let machine = authority.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok());
    let machine = machine.map_or(authority, |(machine, _)| machine);
    (!matches!(machine, "localhost" | "127.0.0.1" | "[::1]")).then_some(machine)
}

fn volume<'a>(name: String, host: &'a HostId, volume: &'a ir::Volume) -> Volume<'a> {
    let (size, source) = (volume.size.unwrap_or_default().0, volume.source.as_deref());
    Volume {
        name,
        host,
        format: volume.format,
        size,
        source,
        backing: None,
        seed: None,
        multipath: false,
    }
}

fn node<'a>(
    node: &'a ir::Node,
    own_addresses: &FxHashSet<IpAddr>,
    site: &'a Site,
    names: &Names<'_>,
) -> Node<'a> {
    let is_virtual = |bmc: &Bmc| {
        bmc.port.is_some() && bmc.address.parse().is_ok_and(|it| own_addresses.contains(&it))
    };
    Node {
        name: &node.name,
        uefi: node.machine.firmware == Firmware::Uefi,
        arm: node.machine.is_arm(),
        install: node.install,
        guest: node.host.as_ref().map(|host| guest(node, host, site, names)),
        // Any other BMC of a guest belongs to the hardware that it emulates, and is left alone.
        bmc: node.bmc.as_ref().filter(|bmc| node.host.is_none() || is_virtual(bmc)),
        login: login(node, site).filter(|_| !node.appliance),
    }
}

fn guest<'a>(node: &'a ir::Node, host: &'a HostId, site: &Site, names: &Names<'_>) -> Guest<'a> {
    let volumes = node.disks.iter().map(|disk| {
        let plain = volume(names.volume(node, disk), host, &disk.volume);
        if node.seed.as_ref().is_some_and(|seed| seed.disk == disk.name) {
            return Volume { seed: Some(file_name(&node.name)), size: 0, source: None, ..plain };
        }
        let image = disk.backing.as_ref().map(|image| names.image(&site.images[image]));
        let backing = image.or(disk.shared_backing.as_ref().map(ToString::to_string));
        if disk.paths() > 1 && backing.is_none() {
            return Volume { format: VolumeFormat::Raw, multipath: true, ..plain };
        }
        let is_as_large_as_its_source = disk.media == Media::Cdrom && plain.source.is_some();
        Volume { backing, size: if is_as_large_as_its_source { 0 } else { plain.size }, ..plain }
    });
    let filters = domain::plugged(node, site)
        .filter(|(_, segment)| network::is_filtered(segment, site))
        .map(|(port, segment)| names.port_filter(&segment.name, port));
    Guest {
        domain: names.domain(node),
        host,
        hypervisor: node.machine.hypervisor,
        volumes: volumes.collect(),
        filters: filters.collect(),
        has_system: node.system_disk().is_some_and(|disk| {
            disk.volume.source.is_some() || disk.backing.is_some() || disk.shared_backing.is_some()
        }),
    }
}

fn login<'a>(node: &'a ir::Node, site: &'a Site) -> Option<Login<'a>> {
    // The host reaches a guest only on a network where it has an address itself.
    let is_reached = |it: &ir::Address| {
        node.host.is_none() || (it.link.is_some() && site.networks[&it.network].router.is_some())
    };
    let addresses = node.addresses.iter();
    let best = addresses.min_by_key(|it| (!is_reached(it), Some(it.ip.0) != node.address))?;
    let seed = node.seed.as_ref().filter(|_| node.host.is_some());
    // Beside the model's own user data, the key in the meta-data goes to the image's account.
    let is_generated = seed.is_none_or(|seed| seed.user_data.is_none());
    let users = node.users.iter().filter(|user| is_generated || !user.ssh_keys.is_empty());
    let user = users.min_by_key(|user| user.ssh_keys.is_empty());
    let has_keys = user.is_some_and(|user| !user.ssh_keys.is_empty());
    let needs_key = !has_keys && seed.is_some_and(|it| it.meta_data.is_none());
    Some(Login {
        alias: file_name(&node.name),
        fqdn: node.fqdn.as_deref().filter(|fqdn| **fqdn != *node.name),
        address: best.ip.0,
        user: user.map(|user| user.name.as_str()),
        needs_key,
        opens: has_keys || (needs_key && user.is_some()),
        jump: node.host.as_ref().and_then(|host| ssh_destination(&site.hosts[host].connection)),
    })
}
