//! The arguments with which dracut brings the installer's network up.

use std::net::IpAddr;

use ipnet::IpNet;

use super::network::certain_mac;
use crate::emit::installer::Booting;
use crate::emit::views::guest::{self, DEFAULT_MTU, real_mac};
use crate::ir::{Bond, Node, Port};
use crate::rules::bonding;

pub fn bracketed(ip: IpAddr) -> String {
    if ip.is_ipv6() { format!("[{ip}]") } else { ip.to_string() }
}

pub fn network_arguments(&Booting { node, site, address, link, .. }: &Booting<'_>) -> Vec<String> {
    let interfaces = guest::interfaces(node, site);
    let mtu_of = |name: &str| interfaces.iter().find(|interface| interface.name == name)?.mtu;
    let mtu_field = |name| mtu_of(name).map(|mtu| format!(":{mtu}")).unwrap_or_default();
    let members = nameable_ports(node, &link.device);
    let named = node.ports.iter().filter_map(|port| {
        let is_member = members.iter().any(|member| member.name == port.name);
        let mac = if is_member { real_mac(node, port) } else { certain_mac(node, port) };
        Some(format!("ifname={}:{}", port.name, mac?))
    });
    let mut arguments: Vec<_> = named.collect();
    if let Some(bond) = node.bond(&link.device) {
        let ports: Vec<_> = members.iter().map(|port| port.name.as_str()).collect();
        let (ports, options, mtu) = (ports.join(","), bond_options(bond), mtu_field(&bond.name));
        arguments.push(format!("bond={}:{ports}:{options}{mtu}", bond.name));
    } else if link.vlan.is_tagged() && mtu_of(&link.name).is_some_and(|mtu| mtu > DEFAULT_MTU) {
        // A VLAN's frames are cut to the size of its port's.
        arguments.push(format!("ip={}:off{}", link.device, mtu_field(&link.device)));
        arguments.push(format!("bootdev={}", link.name));
    }
    if link.vlan.is_tagged() {
        arguments.push(format!("vlan={}:{}", link.name, link.device));
    }
    let ip = address.ip.0;
    let mask = match IpNet::new(ip, address.prefix) {
        Ok(IpNet::V4(subnet)) => subnet.netmask().to_string(),
        _ => address.prefix.to_string(),
    };
    let is_another = |gateway: &IpAddr| node.addresses.iter().all(|own| own.ip.0 != *gateway);
    let gateway = site.networks[&address.network].gateway.filter(is_another);
    let gateway = gateway.map(bracketed).unwrap_or_default();
    let (host, name) = (node.fqdn.as_deref().unwrap_or_default(), &link.name);
    arguments.push(format!(
        "ip={}::{gateway}:{mask}:{host}:{name}:none{}",
        bracketed(ip),
        mtu_field(name)
    ));
    let resolvers = site.resolvers.iter().filter(|resolver| resolver.is_ipv4() == ip.is_ipv4());
    arguments.extend(resolvers.map(|resolver| format!("nameserver={resolver}")));
    arguments
}

/// The device's ports that dracut can find. It knows no PCI addresses, and waits for a port that it
/// is told of, so a bond starts without those that `%pre` must find. The boot port has just been
/// known by its MAC.
fn nameable_ports<'a>(node: &'a Node, device: &str) -> Vec<&'a Port> {
    let all = node.ports.iter().filter(|port| port.device() == device);
    let is_nameable = |port: &&Port| port.boot || port.pci.is_none() || !port.mac_is_derived;
    let nameable: Vec<_> = all.clone().filter(is_nameable).collect();
    if nameable.is_empty() { all.collect() } else { nameable }
}

/// A colon would end the field, and a comma the option. dracut puts `;` between a list's items, but
/// NetworkManager refuses the whole bond for that before 1.54. So the installer gets the first.
fn bond_options(bond: &Bond) -> String {
    let options = bonding::settle(bond).options;
    let fitting = options.iter().filter(|(_, value)| !value.contains(':')).map(|(name, value)| {
        format!("{name}={}", value.split_once(',').map_or(value.as_str(), |(first, _)| first))
    });
    fitting.collect::<Vec<_>>().join(",")
}
