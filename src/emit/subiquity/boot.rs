//! The boot entry that starts Ubuntu's live server ISO, and tells it where its files are.
//!
//! The ISO's initramfs is made by initramfs-tools. It brings up one port or VLAN, with IPv4.

use std::net::IpAddr;

use ipnet::Ipv4Net;

use crate::diagnostic::Diagnostics;
use crate::emit::installer::{BootEntry, Booting};
use crate::emit::pack::shell;
use crate::emit::views::guest::real_mac;
use crate::emit::{cannot_express, gap};
use crate::ir::names::file_name;
use crate::ir::{BondMode, Port, Site};

pub fn entry(booting: &Booting<'_>) -> Option<BootEntry> {
    let Booting { node, site, .. } = booting;
    let folder = format!("{}/autoinstall/{}/", served_at(site)?, file_name(&node.name));
    let mut arguments = vec!["autoinstall".to_owned(), format!("ds=nocloud-net;s={folder}")];
    // cloud-init would take `url` for its own configuration, and load the ISO a second time.
    arguments.push("cloud-config-url=/dev/null".into());
    arguments.extend(node.os.url.iter().map(|url| format!("url={url}")));
    arguments.extend(network_arguments(booting)?);
    let system = file_name(node.os.name.as_deref()?);
    Some(BootEntry {
        kernel: format!("/images/{system}/vmlinuz"),
        initrd: format!("/images/{system}/initrd"),
        arguments,
    })
}

/// Where the output folder is served. Without `url`, the kickstart folder is taken to be in it.
fn served_at(site: &Site) -> Option<&str> {
    let above_kickstart = || {
        let url = site.installer.kickstart_url.as_deref()?;
        let parent = url.rsplit_once('/').map(|(parent, _)| parent);
        Some(parent.filter(|parent| parent.contains("://")).unwrap_or(url))
    };
    site.installer.url.as_deref().or_else(above_kickstart)
}

/// The port that carries the link. Of a bond's, the one that has just booted is known to work.
fn port<'a>(Booting { node, link, .. }: &Booting<'a>) -> Option<&'a Port> {
    let booted = node.ports.iter().find(|port| port.boot && *port.device() == link.device);
    booted.or_else(|| node.leading_port(&link.device))
}

fn network_arguments(booting: &Booting<'_>) -> Option<Vec<String>> {
    let Booting { node, site, address, link } = booting;
    let IpAddr::V4(ip) = address.ip.0 else { return None };
    let port = port(booting)?;
    let (device, found_by) = match real_mac(node, port) {
        _ if link.vlan.is_tagged() => {
            let device = tagged_name(booting, port);
            (device.clone(), Some(format!("vlan={device}:{}", port.name)))
        }
        Some(mac) => (String::new(), Some(format!("BOOTIF=01-{mac}").replace(':', "-"))),
        None => (port.name.to_string(), None),
    };
    let mask = Ipv4Net::new(ip, address.prefix).ok()?.netmask();
    let gateway = site.networks[&address.network].gateway.map(|gateway| gateway.to_string());
    let gateway = gateway.unwrap_or_default();
    let host = node.host_label().unwrap_or_default();
    let resolvers = site.resolvers.iter().filter(|resolver| resolver.is_ipv4()).take(2);
    let resolvers: String = resolvers.map(|resolver| format!(":{resolver}")).collect();
    let configured = format!("ip={ip}::{gateway}:{mask}:{host}:{device}:none{resolvers}");
    Some([configured].into_iter().chain(found_by).collect())
}

/// The initramfs reads the tag from after the dot. Linux allows a name 15 characters.
fn tagged_name(booting: &Booting<'_>, port: &Port) -> String {
    let name = format!("{}.{}", port.name, booting.link.vlan);
    if name.len() <= 15 { name } else { format!("vlan.{}", booting.link.vlan) }
}

/// Removes the initramfs's VLAN where the model's is another link, whose frames it would take.
pub fn handing_over(booting: &Booting<'_>) -> Option<String> {
    let made = tagged_name(booting, port(booting).filter(|_| booting.link.vlan.is_tagged())?);
    (made != booting.link.name).then(|| format!("ip link delete dev {} || true", shell(&made)))
}

/// Says what keeps the initramfs from reaching the installer's files.
pub fn check(booting: &Booting<'_>, diagnostics: &mut Diagnostics) {
    let Booting { node, site, address, link } = booting;
    let mut warn = |gap, span: crate::source::Span, problem: &str, help: &str| {
        cannot_express(diagnostics, "autoinstall", gap, (), || {
            (span.or(node.span), format!("`{}` {problem}", node.name), help.into())
        });
    };
    if site.installer.url.is_none() {
        let help = "set `install.url` to where the output folder is served";
        let problem = match served_at(site) {
            Some(url) => format!("looks for its user-data under {url}/autoinstall"),
            None => "could not find its user-data, so it is not offered the installer".into(),
        };
        warn(gap!("autoinstall-without-url"), node.span, &problem, help);
    }
    if !node.os.url.as_ref().is_some_and(|url| url.ends_with(".iso")) {
        let help = "set `os_url` to the URL of the live server ISO, which must end in `.iso`";
        warn(gap!("autoinstall-without-iso"), node.os.span, "has no ISO to install from", help);
    }
    if address.ip.0.is_ipv6() {
        let problem = "is not offered the installer, whose initramfs takes no IPv6 address";
        let help = "give the network that it boots on an IPv4 subnet too";
        warn(gap!("autoinstall-ipv6"), address.span, problem, help);
    }
    let needs_switch = [BondMode::Lacp, BondMode::BalanceRr, BondMode::BalanceXor];
    if let Some(bond) = node.bond(&link.device).filter(|bond| needs_switch.contains(&bond.mode)) {
        let problem = "fetches its installer over one port, as the initramfs cannot make a bond";
        let help = "let the switch forward on a single port, often called LACP fallback";
        warn(gap!("autoinstall-bond"), bond.span, problem, help);
    }
    if link.vlan.is_tagged() && port(booting).is_some_and(|port| !port.name.starts_with("en")) {
        let problem = "fetches its installer over a VLAN, whose port the initramfs cannot rename";
        let help = "name the port as Ubuntu does, such as `eno1`, or boot on an untagged network";
        warn(gap!("autoinstall-vlan"), link.span, problem, help);
    }
}
