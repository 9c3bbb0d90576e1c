//! The `lab` variable: what `lab.sh` and `ssh_config` need to know about the site.

use std::borrow::Cow;
use std::net::IpAddr;

use ipnet::IpNet;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::names::Names;
use super::traffic::Traffic;
use super::{domain, forwards, network, presence, wiring};
use crate::emit::views::value;
use crate::ir::cloud_images::{self, Download};
use crate::ir::names::file_name;
use crate::ir::{
    self, Architecture, Bmc, BmcProtocol, Firmware, HostId, Hypervisor, Media, Site, VolumeFormat,
};

#[derive(Serialize)]
struct Lab<'a> {
    name: &'a str,
    /// Marks everything on a host that is this lab's.
    id: String,
    hosts: Vec<Host<'a>>,
    networks: Vec<Network<'a>>,
    /// The networks' filters.
    filters: Vec<Object<'a>>,
    links: Vec<wiring::Link<'a>>,
    routers: Vec<wiring::Router<'a>>,
    images: Vec<Volume<'a>>,
    /// Each is a [`Node`], converted at once so that a large site is not held in two forms.
    nodes: Vec<tera::Value>,
    has_logins: bool,
    forwards: Vec<forwards::Forward<'a>>,
    /// The names in the catalogue of images.
    image_names: Vec<&'static str>,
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
struct Network<'a> {
    name: String,
    host: &'a HostId,
    bridge: &'a str,
    /// Those on which the host has an address.
    subnets: Vec<IpNet>,
}

#[derive(Serialize)]
struct Volume<'a> {
    name: String,
    host: &'a HostId,
    format: VolumeFormat,
    /// In bytes. 0 leaves it to the source or the backing volume.
    size: u64,
    source: Option<&'a str>,
    /// Where to get a source that is a name from the catalogue.
    download: Option<&'static Download>,
    backing: Option<String>,
    /// The folder of the `cloud-init` target whose files the volume holds.
    seed: Option<Cow<'a, str>>,
    /// The guest opens it through several paths, so it is raw whatever the model says.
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
    redfish: Option<Redfish>,
    login: Option<Login<'a>>,
}

#[derive(Serialize)]
struct Redfish {
    url: String,
    /// As it is in a URL.
    system: Option<String>,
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
    /// It has nothing to boot.
    is_blank: bool,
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
    let (names, traffic) = (&Names::new(site), &Traffic::of(site));
    let own_addresses = site.networks.iter().filter_map(|network| network.router).collect();
    let nodes = site.nodes.iter().map(|own| node(own, &own_addresses, site, names));
    let has_logins = nodes.clone().any(|node| node.login.is_some());
    let brought_up = presence::emulated_segments(site);
    let segments: Vec<_> =
        site.segments.iter().filter(|segment| brought_up.contains(&segment.name)).collect();
    let emulated =
        || segments.iter().filter_map(|segment| Some((*segment, segment.host.as_ref()?)));
    let architectures: FxHashMap<_, _> = site
        .nodes
        .iter()
        .flat_map(|node| {
            node.disks
                .iter()
                .filter_map(|disk| Some((disk.backing.as_ref()?, node.machine.architecture)))
        })
        .collect();
    value(&Lab {
        name: &site.name,
        id: names.lab_id(),
        hosts: site.hosts.iter().map(|it| host(it, names)).collect(),
        networks: emulated()
            .map(|(segment, host)| Network {
                name: names.network(&segment.name),
                host,
                bridge: names.bridge(&segment.name),
                subnets: traffic.subnets(segment),
            })
            .collect(),
        filters: emulated()
            .filter(|(segment, _)| network::is_filtered(segment, site))
            .map(|(segment, host)| Object { name: names.network_filter(&segment.name), host })
            .collect(),
        links: wiring::links(&segments, traffic, names),
        routers: wiring::routers(&segments, traffic, names),
        images: site
            .images
            .iter()
            .map(|image| {
                let architecture = architectures.get(&image.name).unwrap_or(&Architecture::X86_64);
                volume(names.image(image), &image.host, &image.volume, *architecture)
            })
            .collect(),
        has_logins,
        nodes: nodes.map(|node| value(&node)).collect(),
        forwards: forwards::all(site),
        image_names: cloud_images::names().collect(),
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

fn volume<'a>(
    name: String,
    host: &'a HostId,
    volume: &'a ir::Volume,
    architecture: Architecture,
) -> Volume<'a> {
    let (size, source) = (volume.size.unwrap_or_default().0, volume.source.as_deref());
    Volume {
        name,
        host,
        format: volume.format,
        size,
        source,
        download: source.and_then(|name| cloud_images::find(name, architecture)),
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
        bmc.protocol == BmcProtocol::Ipmi
            && bmc.port.is_some()
            && bmc.address.parse().is_ok_and(|it| own_addresses.contains(&it))
    };
    Node {
        name: &node.name,
        redfish: node
            .bmc
            .as_deref()
            .filter(|bmc| bmc.protocol == BmcProtocol::Redfish)
            .map(redfish),
        uefi: node.machine.firmware == Firmware::Uefi,
        arm: node.machine.is_arm(),
        install: node.install,
        guest: node.host.as_ref().map(|host| guest(node, host, site, names)),
        // Any other BMC of a guest belongs to the hardware that it emulates, and is left alone.
        bmc: node.bmc.as_deref().filter(|bmc| node.host.is_none() || is_virtual(bmc)),
        login: login(node, site).filter(|_| !node.appliance),
    }
}

fn redfish(bmc: &Bmc) -> Redfish {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');
    let host = if bmc.address.contains(':') {
        format!("[{}]", bmc.address)
    } else {
        bmc.address.to_string()
    };
    let port = bmc.port.map(|port| format!(":{port}")).unwrap_or_default();
    Redfish {
        url: format!("https://{host}{port}"),
        system: bmc.system.as_ref().map(|id| utf8_percent_encode(id, RESERVED).to_string()),
    }
}

fn guest<'a>(node: &'a ir::Node, host: &'a HostId, site: &Site, names: &Names<'_>) -> Guest<'a> {
    let volumes = node.disks.iter().map(|disk| {
        let plain = volume(names.volume(node, disk), host, &disk.volume, node.machine.architecture);
        if node.seed.as_ref().is_some_and(|seed| seed.disk == disk.name) {
            return Volume {
                seed: Some(file_name(&node.name)),
                size: 0,
                source: None,
                download: None,
                ..plain
            };
        }
        let image = disk.backing.as_ref().map(|image| names.image(&site.images[image]));
        let backing = image.or(disk.shared_backing.as_ref().map(ToString::to_string));
        if domain::is_shareable(disk) {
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
        has_system: node.system_disk().is_some_and(presence::has_content),
        is_blank: presence::has_nothing_to_boot(node, site),
    }
}

fn login<'a>(node: &'a ir::Node, site: &'a Site) -> Option<Login<'a>> {
    let is_reached = |address| node.host.is_none() || forwards::is_reached(address, site);
    let addresses = node.addresses.iter();
    let best = addresses
        .min_by_key(|address| (!is_reached(*address), Some(address.ip.0) != node.address))?;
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
