//! All that one machine does as a balancer: the addresses that it holds, and the ports that it serves.

mod frontends;

use std::net::IpAddr;

use indexmap::IndexMap;
use ipnet::IpNet;
use serde::Serialize;

use self::frontends::{Frontend, Service};
use crate::ir::{Balancer, Ip, Listener, Node, NodeId, Site, Status, System, Vip, names};
use crate::source::{Span, Text};

/// Where the proxies that belong to no node are put together.
const SHARED_FOLDER: &str = "_shared";

#[derive(Serialize)]
pub struct BalancerNode<'a> {
    /// The proxies that belong to no node have none.
    name: Option<&'a NodeId>,
    pub folder: String,
    address: Option<IpAddr>,
    system: Option<System>,
    /// The model's own tools configure it.
    implied: bool,
    floating: Vec<Holding<'a>>,
    services: Vec<Service<'a>>,
    frontends: Vec<Frontend<'a>>,
    #[serde(skip)]
    pub span: Span,
}

/// A floating address, as one of its holders sees it.
#[derive(Serialize)]
struct Holding<'a> {
    name: &'a Text,
    ip: Ip,
    link: &'a Text,
    router_id: u8,
    priority: usize,
    /// The holder's own address on the network.
    source: Ip,
    peers: Vec<Ip>,
    /// A proxy listens on it, so it is of no use on a node whose proxy is down.
    is_served: bool,
    /// Another holder is out of service, and has to give the address up to this one.
    relieves: bool,
    /// Set where answers from the address would otherwise leave by another link.
    way_back: Option<WayBack>,
}

#[derive(Serialize)]
struct WayBack {
    subnet: IpNet,
    gateway: IpAddr,
}

#[derive(Default)]
struct Duties<'a> {
    vips: Vec<&'a Vip>,
    balancers: Vec<&'a Balancer>,
}

pub fn nodes(site: &Site) -> Vec<BalancerNode<'_>> {
    let mut duties: IndexMap<&NodeId, Duties<'_>> = IndexMap::new();
    for vip in &site.vips {
        vip.nodes.iter().for_each(|node| duties.entry(node).or_default().vips.push(vip));
    }
    for balancer in &site.balancers {
        let nodes = balancer.nodes.iter();
        nodes.for_each(|node| duties.entry(node).or_default().balancers.push(balancer));
    }
    let of_nodes = duties.iter().map(|(name, duties)| of_node(&site.nodes[*name], duties, site));
    of_nodes.chain(shared(site)).collect()
}

fn of_node<'a>(node: &'a Node, duties: &Duties<'a>, site: &'a Site) -> BalancerNode<'a> {
    let (services, frontends) = frontends::of(&duties.balancers, site);
    let is_served = |vip: &Vip| {
        let mut listeners = duties.balancers.iter().flat_map(|balancer| &balancer.listeners);
        listeners.any(|listener| site.vips_at(listener.bind).any(|own| own.name == vip.name))
    };
    let floating = duties.vips.iter().filter_map(|vip| holding(vip, node, is_served(vip), site));
    BalancerNode {
        name: Some(&node.name),
        folder: names::file_name(&node.name).into_owned(),
        address: node.address,
        system: node.os.system,
        implied: duties.vips.iter().all(|vip| vip.implied),
        floating: floating.collect(),
        services,
        frontends,
        span: node.span,
    }
}

/// A proxy's own file cannot share its port, redirect or cache, so those that do need this one.
fn shared(site: &Site) -> Option<BalancerNode<'_>> {
    let homeless: Vec<_> = site.balancers.iter().filter(|own| own.nodes.is_empty()).collect();
    let needs_more =
        |own: &Listener| !own.hosts.is_empty() || own.redirect_port.is_some() || own.cached;
    let first = homeless.iter().find(|balancer| balancer.listeners.iter().any(needs_more))?;
    let (services, frontends) = frontends::of(&homeless, site);
    Some(BalancerNode {
        name: None,
        folder: SHARED_FOLDER.into(),
        address: None,
        system: None,
        implied: false,
        floating: Vec::new(),
        services,
        frontends,
        span: first.span,
    })
}

fn holding<'a>(
    vip: &'a Vip,
    node: &'a Node,
    is_served: bool,
    site: &'a Site,
) -> Option<Holding<'a>> {
    let on_network = |holder: &'a Node| {
        holder.addresses.iter().find(|own| own.network == vip.network && own.link.is_some())
    };
    let own = on_network(node)?;
    let others = vip.nodes.iter().filter(|name| **name != node.name);
    let position = vip.nodes.iter().position(|name| *name == node.name)?;
    // A node that is not in service has the address only if no other can.
    let is_in_service = |holder: &Node| holder.status == Status::Allocated;
    let highest = if is_in_service(node) { 200 } else { 100 };
    let relieves =
        is_in_service(node) && others.clone().any(|name| !is_in_service(&site.nodes[name]));
    Some(Holding {
        name: &vip.name,
        ip: vip.ip,
        link: own.link.as_ref()?,
        router_id: vip.router_id?,
        priority: highest - position.min(99),
        source: own.ip,
        peers: others.filter_map(|name| Some(on_network(&site.nodes[name])?.ip)).collect(),
        is_served,
        relieves,
        way_back: way_back(vip, node, site),
    })
}

fn way_back(vip: &Vip, node: &Node, site: &Site) -> Option<WayBack> {
    let network = &site.networks[&vip.network];
    let gateway = network.gateway.filter(|gateway| network.holds(*gateway))?;
    let is_default =
        node.routes.iter().any(|route| route.to.prefix_len() == 0 && route.via.0 == gateway);
    let is_own = gateway == vip.ip.0 || node.addresses.iter().any(|own| own.ip.0 == gateway);
    (!is_default && !is_own && !vip.implied).then_some(WayBack { subnet: network.cidr?, gateway })
}
