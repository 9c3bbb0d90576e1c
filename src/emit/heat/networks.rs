//! Neutron networks.

use std::borrow::Cow;
use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::bmcs::Bmcs;
use super::resource::{ExternalGateway, Key, Properties, Subnet};
use super::subnets::{self, Held};
use super::{Stack, joined, routers};
use crate::emit::gap;
use crate::ir::names::{Distinct, slug};
use crate::ir::{Entrance, Network, NetworkId, SegmentId, Site};

/// A Neutron network and one of its subnets.
#[derive(Clone)]
pub struct Attachment {
    pub net: Key,
    pub subnet: Key,
    pub slug: String,
}

pub struct Fabric<'a> {
    pub networks: FxHashMap<&'a NetworkId, Attachment>,
    /// Segments that have no network of their own.
    pub plain: FxHashMap<&'a SegmentId, Attachment>,
    /// Port security is on here, so a port on it is as dead as an unconfigured switch port.
    pub dummy: Key,
    /// The networks on the external router.
    pub outward: FxHashSet<NetworkId>,
}

impl Fabric<'_> {
    /// Each network and subnet that a port can name.
    pub fn keys(&self) -> BTreeSet<&Key> {
        let attachments = self.networks.values().chain(self.plain.values());
        attachments
            .flat_map(|attachment| [&attachment.net, &attachment.subnet])
            .chain([&self.dummy])
            .collect()
    }

    /// Where the site is entered, or else its first subnet with DHCP.
    pub fn home_subnet(&self, site: &Site, entrance: Option<Entrance<'_>>) -> Option<&Key> {
        let served = entrance
            .map(|entrance| entrance.network)
            .into_iter()
            .chain(&site.networks)
            .filter(|network| network.dhcp);
        served
            .filter_map(|network| self.networks.get(&network.name))
            .map(|home| &home.subnet)
            .next()
    }
}

pub fn add<'a>(stack: &mut Stack<'_>, site: &'a Site, bmcs: &Bmcs<'a>) -> Fabric<'a> {
    let network = stack.floating_network();
    let router = stack.add("router_ext".into(), vec![], |name| Properties::Router {
        name,
        external_gateway_info: Some(ExternalGateway { network }),
    });
    let name = stack.named("dummy_net");
    let dummy = stack.add("default_network".into(), vec![], |_| Properties::Net {
        name,
        port_security_enabled: true,
    });
    let dead = Subnet { name: stack.named("dummy_subnet"), ..subnets::unaddressed(stack, &dummy) };
    stack.add("default_subnet".into(), vec![], |_| Properties::Subnet(dead.into()));

    let mut held: FxHashMap<&NetworkId, Held> = FxHashMap::default();
    for address in site.nodes.iter().flat_map(|node| &node.addresses) {
        held.entry(&address.network).or_default().by_nodes.push(address.ip.0);
    }
    for (network, address) in bmcs.addresses() {
        held.entry(network).or_default().by_bmcs.push(address);
    }
    for (network, count) in site.port_counts() {
        held.entry(network).or_default().ports = count;
    }
    let links = site.nodes.iter().flat_map(|node| &node.links).map(|link| &link.network);
    let used: FxHashSet<_> =
        site.segments.iter().flat_map(|segment| &segment.network).chain(links).collect();
    let mut fabric = Fabric {
        networks: FxHashMap::default(),
        plain: FxHashMap::default(),
        dummy,
        outward: FxHashSet::default(),
    };
    let mut slugs = Distinct::default();
    slugs.claim("default".into(), "");
    let (firsts, twins): (Vec<_>, Vec<_>) =
        site.networks.iter().partition(|network| network.twin_of.is_none());
    let twins = twins.into_iter().filter(|twin| !twin.replaces_twin);
    let (replacements, mut routable) = (site.replacements(), Vec::new());
    for network in firsts.into_iter().chain(twins).filter(|network| used.contains(network.domain()))
    {
        let slug = slugs.claim(network_slug(&network.name), &network.name);
        let net = fabric.networks.get(network.domain()).map(|first| first.net.clone());
        let net = net.unwrap_or_else(|| add_net(stack, &slug));
        let emulated = as_emulated(network, replacements.first(&network.name));
        let subnet =
            subnets::of(stack, &emulated, &net, held.remove(&network.name).unwrap_or_default());
        if emulated.cidr.is_some() && subnet.gateway_ip != Some(None) {
            routable.push(emulated);
        }
        fabric.networks.insert(&network.name, add_subnet(stack, net, subnet, slug));
    }
    for segment in
        site.segments.iter().filter(|segment| segment.network.is_none() && !segment.tagged_only)
    {
        let slug = slugs.claim(network_slug(&segment.name), &segment.name);
        let net = add_net(stack, &slug);
        let subnet = subnets::unaddressed(stack, &net);
        fabric.plain.insert(&segment.name, add_subnet(stack, net, subnet, slug));
    }
    if let Some(segment) = site
        .segments
        .iter()
        .find(|segment| segment.uplinks.iter().any(|uplink| uplink.host_interface.is_some()))
    {
        stack.cannot_express(gap!("heat-uplink"), "", || {
            (
                segment.span,
                format!("`{}` cannot be joined to an interface of the host", segment.name),
                "the stack's networks reach only each other and the outside".into(),
            )
        });
    }
    let routable: Vec<&Network> = routable.iter().map(Cow::as_ref).collect();
    fabric.outward = routers::add(stack, &fabric, &router, &routable);
    fabric
}

/// The network, with the subnet of the twin that takes its place.
fn as_emulated<'a>(network: &'a Network, replacement: Option<&Network>) -> Cow<'a, Network> {
    let Some(twin) = replacement else { return Cow::Borrowed(network) };
    Cow::Owned(Network {
        cidr: twin.cidr,
        gateway: twin.gateway,
        router: twin.router,
        external: network.external || twin.external,
        ..network.clone()
    })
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
