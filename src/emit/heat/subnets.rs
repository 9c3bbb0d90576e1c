//! Neutron subnets: their gateways, DHCP and the addresses that Neutron may hand out.

use std::net::IpAddr;

use super::Stack;
use super::resource::{AllocationPool, HostRoute, Key, Subnet, Value};
use crate::emit::{gap, warn_of_outside_gateway};
use crate::ir::{Assigner, IpRange, Network, Purpose};

/// The addresses on a network that are spoken for.
#[derive(Default)]
pub struct Held {
    pub by_nodes: Vec<IpAddr>,
    pub by_bmcs: Vec<IpAddr>,
    /// How many ports carry the network. Neutron gives each an address.
    pub ports: usize,
}

/// Nova refuses a port on a network without a subnet, so each gets one that means nothing.
pub fn unaddressed(stack: &mut Stack<'_>, net: &Key) -> Subnet {
    let is_ipv6 = stack.site.cloud.ipv6;
    let default = if is_ipv6 { "2001::/64" } else { "1.1.1.0/24" };
    Subnet {
        name: Key::default(),
        network: Value::of(net),
        cidr: stack.parameter(
            "default_subnet_cidr",
            "Default subnet",
            "The subnet of networks that have none in the model",
            default,
        ),
        ip_version: if is_ipv6 { 6 } else { 4 },
        enable_dhcp: false,
        gateway_ip: None,
        allocation_pools: Vec::new(),
        host_routes: Vec::new(),
        dns_nameservers: Vec::new(),
        ipv6_ra_mode: None,
        ipv6_address_mode: None,
    }
}

pub fn of(stack: &mut Stack<'_>, network: &Network, net: &Key, held: Held) -> Subnet {
    let mut subnet = Subnet { enable_dhcp: network.dhcp, ..unaddressed(stack, net) };
    let Some(cidr) = network.cidr else { return subnet };
    let is_ipv4 = cidr.addr().is_ipv4();
    (subnet.cidr, subnet.ip_version) = (Value::Subnet(cidr), if is_ipv4 { 4 } else { 6 });
    let is_pinned = network.assigned_by == Assigner::Platform;
    // Neutron's gateway is its router. Where a node is the gateway, DHCP says so with a route.
    let router = network
        .router
        .or(network.gateway)
        .filter(|ip| cidr.contains(ip) && !held.by_nodes.contains(ip));
    // Left to itself, Neutron would take the first address, which a port may be pinned to.
    subnet.gateway_ip =
        (router.is_some() || is_pinned || !held.by_bmcs.is_empty()).then_some(router);
    warn_of_outside_gateway(stack.site, network, "heat", stack.diagnostics);
    if let Some(nexthop) =
        network.gateway.filter(|gateway| Some(*gateway) != router && cidr.contains(gateway))
    {
        subnet
            .host_routes
            .push(HostRoute { destination: if is_ipv4 { "0.0.0.0/0" } else { "::/0" }, nexthop });
        // Neutron's DHCP serves that route only for IPv4, and only if the subnet has no gateway.
        if is_pinned && is_ipv4 && !stack.site.is_routed(network) {
            subnet.gateway_ip = Some(None);
        } else if is_pinned {
            warn_of_bypassed_gateway(stack, network, nexthop);
        }
    }
    let is_tiny = cidr.max_prefix_len() - cidr.prefix_len() < 2;
    if is_tiny && (is_ipv4 || held.by_nodes.contains(&cidr.network())) {
        stack.cannot_express(gap!("heat-tiny-subnet"), &network.name, || {
            let problem = format!("Neutron may refuse the addresses of {cidr}, and the stack fail");
            (network.span, problem, "give a cloud a subnet of four addresses or more".into())
        });
    }
    let (ports, pools) = (held.ports, pools(network, router, held));
    subnet.allocation_pools =
        pools.iter().map(|pool| AllocationPool { start: pool.first, end: pool.last }).collect();
    if network.external && is_ipv4 {
        subnet.dns_nameservers =
            stack.site.cloud.resolvers.iter().copied().filter(IpAddr::is_ipv4).collect();
    }
    if !is_ipv4 && network.dhcp && network.purpose != Purpose::Bmc {
        (subnet.ipv6_ra_mode, subnet.ipv6_address_mode) =
            (Some("dhcpv6-stateful"), Some("dhcpv6-stateful"));
    }
    if !is_pinned {
        check_room(
            stack,
            network,
            ports,
            &if pools.is_empty() { vec![IpRange::hosts(cidr)] } else { pools },
        );
    } else if subnet.enable_dhcp && (pools.is_empty() || is_tiny) {
        // The DHCP port would take a node's address, or Neutron would refuse so small a subnet.
        (subnet.enable_dhcp, subnet.ipv6_ra_mode, subnet.ipv6_address_mode) = (false, None, None);
        stack.cannot_express(gap!("heat-no-room-for-dhcp"), &network.name, || {
            let problem = format!(
                "`{}` has no DHCP, because {cidr} has no room for a DHCP port",
                network.name
            );
            let help =
                "widen the subnet, or set `dhcp: false` and let guests read their config drive";
            (network.span, problem, help.into())
        });
    }
    subnet
}

fn warn_of_bypassed_gateway(stack: &mut Stack<'_>, network: &Network, gateway: IpAddr) {
    stack.cannot_express(gap!("heat-gateway-on-node"), &network.name, || {
        let problem = format!("Neutron's DHCP does not route `{}` through {gateway}", network.name);
        (network.span, problem, "set the default route inside the guests".into())
    });
}

/// What the plan leaves to the platform, without any address that the template gives to a port.
fn pools(network: &Network, router: Option<IpAddr>, held: Held) -> Vec<IpRange> {
    let is_pinned = network.assigned_by == Assigner::Platform;
    let mut left = match &network.platform_ranges[..] {
        [] if !is_pinned => network.dynamic.into_iter().collect(),
        ranges => ranges.to_vec(),
    };
    let mut holes = held.by_bmcs;
    holes.extend(router.into_iter().chain(held.by_nodes.into_iter().filter(|_| is_pinned)));
    for ip in holes {
        if let Some(position) = left.iter().position(|range| range.contains(ip)) {
            let rest = left.swap_remove(position).without(IpRange { first: ip, last: ip });
            left.extend(rest);
        }
    }
    left.sort_by_key(|range| range.first);
    left
}

fn check_room(stack: &mut Stack<'_>, network: &Network, ports: usize, pools: &[IpRange]) {
    let room = pools.iter().map(|pool| pool.size()).fold(0, u128::saturating_add);
    if room < ports as u128 {
        stack.cannot_express(gap!("heat-too-few-addresses"), &network.name, || {
            let problem = format!(
                "Neutron gives each of the {ports} ports on `{}` an address, but only {room} \
                 are free for that",
                network.name
            );
            let help = "widen the subnet, or the stack will fail while it is created";
            (network.span, problem, help.into())
        });
    }
}
