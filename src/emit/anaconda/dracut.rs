//! The arguments with which dracut brings the installer's network up.

use std::net::IpAddr;

use ipnet::IpNet;

use crate::emit::installer::Booting;
use crate::emit::views::guest::{bond_options, real_mac};

pub fn bracketed(ip: IpAddr) -> String {
    if ip.is_ipv6() { format!("[{ip}]") } else { ip.to_string() }
}

pub fn network_arguments(Booting { node, site, address, link }: &Booting<'_>) -> Vec<String> {
    let network = &site.networks[&address.network];
    let named = node.ports.iter().filter_map(|port| Some((&port.name, real_mac(node, port)?)));
    let mut arguments: Vec<_> = named.map(|(name, mac)| format!("ifname={name}:{mac}")).collect();
    let mtu = network.mtu.map(|mtu| format!(":{mtu}")).unwrap_or_default();
    if let Some(bond) = node.bond(&link.device) {
        let (ports, options) = (bond.ports.join(","), bond_options(bond).join(","));
        arguments.push(format!("bond={}:{ports}:{options}{mtu}", bond.name));
    }
    if link.vlan.is_tagged() {
        arguments.push(format!("vlan={}:{}", link.name, link.device));
    }
    let ip = address.ip.0;
    let mask = match IpNet::new(ip, address.prefix) {
        Ok(IpNet::V4(subnet)) => subnet.netmask().to_string(),
        _ => address.prefix.to_string(),
    };
    let gateway = network.gateway.map(bracketed).unwrap_or_default();
    let host = node.fqdn.as_deref().unwrap_or_default();
    arguments.push(format!(
        "ip={}::{gateway}:{mask}:{host}:{}:none{mtu}",
        bracketed(ip),
        link.name
    ));
    arguments.extend(site.resolvers.iter().map(|resolver| format!("nameserver={resolver}")));
    arguments
}
