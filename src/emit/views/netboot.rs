//! How a node that is marked for installation reaches its installer.

use std::net::IpAddr;

use ipnet::IpNet;
use serde::Serialize;

use super::boot_server;
use super::guest::real_mac;
use crate::diagnostic::{Code, Diagnostics, cause, codes};
use crate::emit::installer::{BootEntry, Booting, Installer};
use crate::emit::{Job, cannot_express, gap};
use crate::ir::{Address, InstallerKind, Link, Mac, Node, Port, Site, Status, names};

codes! {
    /// A node is marked for installation, but it cannot get a DHCP lease, a boot file or a
    /// resolver, so it will never be installed. Give it what the message names, or clear its mark.
    pub NOT_INSTALLABLE by cause: Warning = "not-installable" => Project("
        networks: {lan: {cidr: 10.0.0.0/24}}
        nodes: {web: {virtual: false, networks: [lan], status: provisioning}}
    ");
}

#[derive(Serialize)]
pub struct Netboot {
    /// The MAC that asks for the boot file.
    mac: Mac,
    #[serde(flatten)]
    pub entry: BootEntry,
}

fn is_marked(node: &Node) -> bool {
    node.install && node.status != Status::Decommissioned
}

fn boot_port(node: &Node) -> Option<(&Port, Mac)> {
    let port = node.ports.iter().find(|port| port.boot).filter(|_| is_marked(node))?;
    Some((port, real_mac(node, port)?))
}

fn linked(node: &Node) -> impl Iterator<Item = (&Address, &Link)> {
    let links = node.links_by_name();
    let addresses = node.addresses.iter();
    addresses.filter_map(move |address| Some((address, links.first(address.link.as_ref()?)?)))
}

/// The installer uses the network that the node booted on, or else the node's primary one.
fn uplink<'a>(node: &'a Node, port: &Port) -> Option<(&'a Address, &'a Link)> {
    let booted =
        linked(node).find(|(_, link)| link.device == *port.device() && !link.vlan.is_tagged());
    let primary = || linked(node).find(|(address, _)| Some(address.ip.0) == node.address);
    booted.or_else(primary)
}

/// The addresses that are asked for by DHCP, each with the port whose MAC asks.
pub fn asked_addresses(node: &Node) -> impl Iterator<Item = (&Address, &Port)> {
    let stand_in = stand_in(node);
    node.addresses.iter().filter_map(move |address| {
        let on_its_link = stand_in.filter(|(link, _)| address.link.as_ref() == Some(&link.name));
        let port = address.port.as_ref().map_or(on_its_link.unzip().1, |name| node.port(name));
        Some((address, port?))
    })
}

/// Firmware knows no bonds or VLANs. So the boot port of a marked node asks for the address of the
/// link that it is part of, unless it has an address itself.
fn stand_in(node: &Node) -> Option<(&Link, &Port)> {
    let (port, _) = boot_port(node)?;
    let has_its_own = node.addresses.iter().any(|own| own.port.as_ref() == Some(&port.name));
    let (_, link) = linked(node)
        .filter(|(_, link)| link.device == *port.device())
        .min_by_key(|(own, link)| (link.vlan.is_tagged(), Some(own.ip.0) != node.address))?;
    (!has_its_own).then_some((link, port))
}

/// The addresses that a marked node's firmware can be given.
pub fn boot_addresses(node: &Node) -> impl Iterator<Item = &Address> {
    asked_addresses(node).filter(|(_, port)| port.boot).map(|(address, _)| address)
}

fn has_room_for_spares(address: &Address) -> bool {
    address.prefix <= 64
}

/// DHCPv6 leases an address to one identity, and UEFI firmware asks under a new one at each stage of
/// a boot. So it gets a block of its own, with its MAC in the middle. That takes a whole /64.
pub fn spare_addresses(address: &Address, mac: Mac) -> Option<IpNet> {
    let IpAddr::V6(ip) = address.ip.0 else { return None };
    let mut octets = ip.octets();
    octets[8..14].copy_from_slice(&mac.0);
    octets[14..].copy_from_slice(&[0xff, 0]);
    IpNet::new(octets.into(), 120).ok().filter(|_| has_room_for_spares(address))
}

/// Mirrors name the processor in a tree's URL, which tells it where `arch` is left out.
fn installs_arm(node: &Node) -> bool {
    let path = node.os.url.iter().flat_map(|url| url.split('/').skip(3));
    let mut words = path.flat_map(|folder| folder.split(['-', '.']));
    node.machine.is_arm() || words.any(|word| ["aarch64", "arm64"].contains(&word))
}

pub fn netboot(node: &Node, site: &Site) -> Option<Netboot> {
    let (port, mac) = boot_port(node)?;
    let (address, link) = uplink(node, port)?;
    let mut entry = (Installer::of(node)?.boot_entry)(&Booting { node, site, address, link })?;
    if installs_arm(node) {
        entry.kernel.insert_str(0, "/aarch64");
        entry.initrd.insert_str(0, "/aarch64");
    }
    // A space would start another argument.
    entry.arguments.iter_mut().for_each(|argument| *argument = argument.replace(' ', "%20"));
    let own = node.os.kernel_arguments.iter().flat_map(|text| text.split_whitespace());
    entry.arguments.extend(own.map(String::from));
    Some(Netboot { mac, entry })
}

/// A cause, what the node lacks, and what to do about it.
type Obstacle = (&'static Code, &'static str, &'static str);

fn obstacle(node: &Node, site: &Site) -> Option<Obstacle> {
    let no_lease = cause!(NOT_INSTALLABLE, "no-lease");
    let no_boot_file = cause!(NOT_INSTALLABLE, "no-boot-file");
    let is_served = |ip: IpAddr| ip.is_ipv4() || boot_server::over_ipv6(site).is_some();
    Some(if !node.ports.iter().any(|port| port.boot) {
        (no_lease, "it has no port to boot from", "connect it to a network")
    } else if boot_port(node).is_none() {
        (no_lease, "the MAC of its boot port is not known", "give the hardware's MAC in the model")
    } else if boot_addresses(node).next().is_none() {
        (no_lease, "its boot port has no address", "boot from a port whose network has a subnet")
    } else if Installer::of(node).is_none() {
        (no_boot_file, "rackc has no installer for its system", "set `os`, or clear the mark")
    } else if netboot(node, site).is_none() {
        (no_boot_file, "its installer could not find its files", "set `install.url` and `os_url`")
    } else if !boot_addresses(node).any(|address| is_served(address.ip.0)) {
        (
            no_boot_file,
            "it boots over IPv6, where the boot server has to be named",
            "set `install.boot_server` to an IPv6 address",
        )
    } else if boot_addresses(node)
        .all(|address| address.ip.0.is_ipv6() && !has_room_for_spares(address))
    {
        (
            no_lease,
            "its firmware needs several IPv6 addresses, for which the subnet has no room",
            "boot it from a /64, or over IPv4",
        )
    } else {
        return None;
    })
}

/// What the installer has to find by name. Its address is static, so DHCP gives it no resolver.
fn need_of_names(node: &Node, site: &Site) -> Option<String> {
    let urls = [&site.installer.url, &site.installer.kickstart_url, &node.os.url];
    let mut hosts = urls.into_iter().flatten().filter_map(|url| names::host_in(url));
    let named = hosts.find(|host| host.parse::<IpAddr>().is_err()).map(String::from);
    let is_ubuntu = node.os.installer() == Some(InstallerKind::Subiquity);
    named.or_else(|| (is_ubuntu && !node.packages.is_empty()).then(|| "Ubuntu's mirror".into()))
}

/// Says what is missing for an installation, and returns whether any node is marked for one.
pub fn check(job: Job<'_>, diagnostics: &mut Diagnostics) -> bool {
    let site = job.site;
    for node in site.nodes.iter().filter(|node| is_marked(node)) {
        if let Some((cause, problem, help)) = obstacle(node, site) {
            diagnostics.push_shared(cause, problem, |code| {
                let message = format!("`{}` is marked for installation, but {problem}", node.name);
                code.at(node.span, message).help(help)
            });
            continue;
        }
        if let Some(need) = site.resolvers.is_empty().then(|| need_of_names(node, site)).flatten() {
            diagnostics.push_shared(cause!(NOT_INSTALLABLE, "no-resolver"), &need, |code| {
                let name = &node.name;
                code.at(node.span, format!("the installer of `{name}` cannot look up {need}"))
                    .help("name a DNS server under `resolvers`")
            });
        }
        let (gap, problem, help) = if site.installer.kickstart_url.is_none() {
            (
                gap!("install-guessed-url"),
                "looks for its kickstart file under /kickstart on the boot server or gateway",
                "set `install.url` to where the output folder is served",
            )
        } else if node.os.url.is_none() {
            (
                gap!("install-without-tree"),
                "has no installation tree to install from",
                "set `os_url` for the node, its profile or `defaults`",
            )
        } else {
            continue;
        };
        cannot_express(diagnostics, job.target, gap, (), || {
            (node.span, format!("`{}` {problem}", node.name), help.into())
        });
    }
    site.nodes.iter().any(|node| node.install && node.address.is_some())
}

pub fn booting<'a>(node: &'a Node, site: &'a Site) -> Option<Booting<'a>> {
    let (address, link) = uplink(node, boot_port(node)?.0)?;
    Some(Booting { node, site, address, link })
}
