//! Neutron networks, subnets and routers.

use std::net::IpAddr;

use rustc_hash::{FxHashMap, FxHashSet};

use super::resource::{AllocationPool, ExternalGateway, HostRoute, Key, Properties, Subnet, Value};
use super::{Stack, joined};
use crate::emit::{gap, warn_of_outside_gateway};
use crate::ir::names::{Distinct, slug};
use crate::ir::{
    Assigner, IpRange, Network, NetworkId, Purpose, SegmentId, number, subnets_overlap,
};

/// A Neutron network and one of its subnets.
#[derive(Clone)]
pub struct Attachment {
    pub net: Key,
    pub subnet: Key,
    slug: String,
}

pub struct Fabric<'a> {
    pub networks: FxHashMap<&'a NetworkId, Attachment>,
    /// Segments that have no network of their own.
    pub plain: FxHashMap<&'a SegmentId, Attachment>,
    /// Port security is on here, so a port on it is as dead as an unconfigured switch port.
    pub dummy: Key,
}

pub fn add<'a>(stack: &mut Stack<'a>) -> Fabric<'a> {
    let site = stack.site;
    let network = stack.parameter(
        "floating_network",
        "Floating IP network",
        "The network that gives NAT and floating addresses",
        "floating",
    );
    let router = stack.add("router_ext".into(), vec![], |name| Properties::Router {
        name,
        external_gateway_info: Some(ExternalGateway { network }),
    });
    let name = stack.named("dummy_net");
    let dummy = stack.add("default_network".into(), vec![], |_| Properties::Net {
        name,
        port_security_enabled: true,
    });
    let dead = Subnet { name: stack.named("dummy_subnet"), ..unaddressed_subnet(stack, &dummy) };
    stack.add("default_subnet".into(), vec![], |_| Properties::Subnet(dead.into()));

    let mut held: FxHashMap<&NetworkId, Vec<IpAddr>> = FxHashMap::default();
    for address in site.nodes.iter().flat_map(|node| &node.addresses) {
        held.entry(&address.network).or_default().push(address.ip.0);
    }
    let links = site.nodes.iter().flat_map(|node| &node.links).map(|link| &link.network);
    let used: FxHashSet<_> = site.segments.iter().flat_map(|it| &it.network).chain(links).collect();
    let mut fabric = Fabric { networks: FxHashMap::default(), plain: FxHashMap::default(), dummy };
    let mut slugs = Distinct::default();
    slugs.claim("default".into(), "");
    let (firsts, twins): (Vec<_>, Vec<_>) =
        site.networks.iter().partition(|it| it.twin_of.is_none());
    let mut routable = Vec::new();
    for network in firsts.into_iter().chain(twins).filter(|it| used.contains(it.domain())) {
        let slug = slugs.claim(network_slug(&network.name), &network.name);
        let net = fabric
            .networks
            .get(network.domain())
            .map(|it| it.net.clone())
            .unwrap_or_else(|| add_net(stack, &slug));
        let subnet = subnet(stack, network, &net, held.remove(&network.name).unwrap_or_default());
        if network.cidr.is_some() && subnet.gateway_ip != Some(None) {
            routable.push(network);
        }
        fabric.networks.insert(&network.name, add_subnet(stack, net, subnet, slug));
    }
    for segment in site.segments.iter().filter(|it| it.network.is_none() && !it.tagged_only) {
        let slug = slugs.claim(network_slug(&segment.name), &segment.name);
        let net = add_net(stack, &slug);
        let subnet = unaddressed_subnet(stack, &net);
        fabric.plain.insert(&segment.name, add_subnet(stack, net, subnet, slug));
    }
    if let Some(segment) =
        site.segments.iter().find(|it| it.uplinks.iter().any(|it| it.host_interface.is_some()))
    {
        stack.cannot_express(gap!("heat-uplink"), "", || {
            (
                segment.span,
                format!("`{}` cannot be joined to an interface of the host", segment.name),
                "the stack's networks reach only each other and the outside".into(),
            )
        });
    }
    add_routers(stack, &fabric, &router, &routable);
    fabric
}

fn network_slug(name: &str) -> String {
    let slug = slug(name);
    slug.strip_suffix("_net").unwrap_or(&slug).to_owned()
}

fn add_net(stack: &mut Stack<'_>, slug: &str) -> Key {
    let name = stack.named(&joined(&[slug, "net"]));
    stack.add(joined(&[slug, "network"]), vec![], |_| Properties::Net {
        name,
        port_security_enabled: false,
    })
}

fn add_subnet(stack: &mut Stack<'_>, net: Key, subnet: Subnet, slug: String) -> Attachment {
    let subnet = stack.add(joined(&[&slug, "subnet"]), vec![], |name| {
        Properties::Subnet(Subnet { name, ..subnet }.into())
    });
    Attachment { net, subnet, slug }
}

/// Nova refuses a port on a network without a subnet, so each gets one that means nothing.
fn unaddressed_subnet(stack: &mut Stack<'_>, net: &Key) -> Subnet {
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

fn subnet(stack: &mut Stack<'_>, network: &Network, net: &Key, mut held: Vec<IpAddr>) -> Subnet {
    let mut subnet = Subnet { enable_dhcp: network.dhcp, ..unaddressed_subnet(stack, net) };
    let Some(cidr) = network.cidr else { return subnet };
    let is_ipv4 = cidr.addr().is_ipv4();
    (subnet.cidr, subnet.ip_version) = (Value::Subnet(cidr), if is_ipv4 { 4 } else { 6 });
    let is_pinned = network.assigned_by == Assigner::Platform;
    // Neutron's gateway is its router. Where a node is the gateway, DHCP says so with a route.
    let router =
        network.router.or(network.gateway).filter(|ip| cidr.contains(ip) && !held.contains(ip));
    subnet.gateway_ip = (router.is_some() || is_pinned).then_some(router);
    warn_of_outside_gateway(stack.site, network, "heat", stack.diagnostics);
    if let Some(nexthop) =
        network.gateway.filter(|gateway| Some(*gateway) != router && cidr.contains(gateway))
    {
        subnet
            .host_routes
            .push(HostRoute { destination: if is_ipv4 { "0.0.0.0/0" } else { "::/0" }, nexthop });
    }
    held.extend(router);
    let pool = if is_pinned { clear_of(IpRange::hosts(cidr), held) } else { network.dynamic };
    subnet
        .allocation_pools
        .extend(pool.map(|pool| AllocationPool { start: pool.first, end: pool.last }));
    if network.external && is_ipv4 {
        subnet.dns_nameservers =
            stack.site.cloud.resolvers.iter().copied().filter(IpAddr::is_ipv4).collect();
    }
    if !is_ipv4 && network.dhcp && network.purpose != Purpose::Bmc {
        (subnet.ipv6_ra_mode, subnet.ipv6_address_mode) =
            (Some("dhcpv6-stateful"), Some("dhcpv6-stateful"));
    }
    if !is_pinned {
        let (room, ports) =
            (pool.unwrap_or(IpRange::hosts(cidr)).size(), stack.site.ports_on(&network.name));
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
    subnet
}

/// Cuts the nearer end off `pool` for each held address, so Neutron's own ports take none of them.
fn clear_of(pool: IpRange, mut held: Vec<IpAddr>) -> Option<IpRange> {
    held.sort_unstable();
    let (mut low, mut high) = (number(pool.first), number(pool.last));
    for address in held.into_iter().map(number) {
        if (low..=high).contains(&address) {
            if address - low < high - address {
                low = address + 1
            } else {
                high = address.checked_sub(1)?
            }
        }
    }
    (low <= high).then(|| IpRange::between(low, high, pool.first))
}

fn add_routers(stack: &mut Stack<'_>, fabric: &Fabric<'_>, external: &Key, routable: &[&Network]) {
    let outward: Vec<_> = routable.iter().copied().filter(|network| network.external).collect();
    for attachment in apart(stack, fabric, &outward) {
        attach(stack, joined(&["router_ext", &attachment.slug, "interface"]), external, attachment);
    }
    for router in &stack.site.routers {
        let inner: Vec<_> = routable
            .iter()
            .copied()
            .filter(|it| !it.external && router.networks.contains(&it.name))
            .collect();
        let [first, second, others @ ..] = &apart(stack, fabric, &inner)[..] else { continue };
        let pair = joined(&[&first.slug, &second.slug]);
        let name = stack.named(&joined(&[&pair, "router"]));
        let router = stack.add(joined(&["router", &pair]), vec![], |_| Properties::Router {
            name,
            external_gateway_info: None,
        });
        attach(stack, joined(&["router", &pair, "interface"]), &router, first);
        attach(
            stack,
            joined(&["router", &second.slug, &first.slug, "interface1"]),
            &router,
            second,
        );
        for other in others {
            attach(stack, joined(&["router", &pair, &other.slug, "interface"]), &router, other);
        }
    }
}

/// The subnets that one router can hold: of two that overlap, only the first.
fn apart<'f>(
    stack: &mut Stack<'_>,
    fabric: &'f Fabric<'_>,
    networks: &[&Network],
) -> Vec<&'f Attachment> {
    let mut kept: Vec<&Network> = Vec::new();
    for network in networks {
        match kept.iter().find(|it| {
            it.cidr.zip(network.cidr).is_some_and(|(one, other)| subnets_overlap(one, other))
        }) {
            None => kept.push(network),
            Some(other) => {
                stack.cannot_express(gap!("heat-overlapping-route"), &network.name, || {
                    (
                        network.span,
                        format!(
                            "`{}` is not routed, because it overlaps `{}`",
                            network.name, other.name
                        ),
                        "give the networks separate subnets".into(),
                    )
                })
            }
        }
    }
    kept.into_iter().filter_map(|network| fabric.networks.get(&network.name)).collect()
}

fn attach(stack: &mut Stack<'_>, key: Key, router: &Key, to: &Attachment) {
    stack.is_routed = true;
    stack.add(key, vec![], |_| Properties::RouterInterface {
        router: Value::of(router),
        subnet: Value::of(&to.subnet),
    });
}
