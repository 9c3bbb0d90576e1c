//! The variables that templates see: the keys of `model.json`, and views worked out from them.
//!
//! A view holds the reasoning that a line format needs, so that its template only has to print.
//! Those here say what is true of the site. What one consumer needs besides is its target's own.

mod balancing;
pub mod boot_server;
mod cloud_config;
pub mod fleet;
pub mod guest;
pub mod leases;
pub mod netboot;
pub mod netplan;
pub mod stamp;
mod watched;
pub mod zones;

use tera::Value;

pub use cloud_config::{CloudConfig, cloud_config};
pub use netboot::booting;
pub use zones::{Zone, versions as zone_versions};

use self::netplan::Reader;
use super::DESCRIPTORS;
use super::descriptor::{Job, View};
use super::pack::Scope;
use crate::diagnostic::Diagnostics;
use crate::ir::{Node, Site};
use crate::source::{Span, Text};

macro_rules! keys {
    ($($key:ident),+) => {
        &[$(View::OfSite(stringify!($key), |job, _| value(&job.site.$key))),+]
    };
}

static KEYS: &[View] = keys! {
    format, name, description, domain, resolvers, search_domains, ntp_servers, hosts, networks,
    segments, routers, images, nodes, vips, balancers, configurations, variables, deployment, dns, installer,
    cloud
};

static SHARED: &[View] = &[
    View::OfSite("networks_by_name", |job, _| networks_by_name(job.site)),
    View::OfSite("zones", |job, diagnostics| value(zones(job, diagnostics))),
    View::OfSite("zone_heads", |job, diagnostics| {
        value(&zones(job, diagnostics).iter().map(|zone| &zone.head).collect::<Vec<_>>())
    }),
    View::OfSite("groups", |job, _| value(&fleet::groups(job.site))),
    View::OfSite("subnets", |job, diagnostics| value(&leases::subnets(job, diagnostics))),
    View::OfSite("databases", |job, diagnostics| value(&fleet::databases(job, diagnostics))),
    View::OfSite("managed", |job, _| {
        value(&fleet::roster(job.site, |node| node.status.is_in_dns() && !node.appliance))
    }),
    View::OfSite("monitored", |job, _| {
        value(&fleet::roster(job.site, |node| node.status.is_monitored()))
    }),
    View::OfSite("watched", |job, _| value(&watched::nodes(job.site))),
    View::OfSite("balancer_nodes", |job, _| value(&balancing::nodes(job.site))),
    View::OfSite("asked_for", |job, _| value(job.asked_for)),
    View::OfSite("settings_of", |job, _| super::pack::settings_of_all(job)),
    View::OfSite("has_addresses", |job, _| any_node(job.site, |node| node.address.is_some())),
    View::OfSite("has_seeds", |job, _| any_node(job.site, |node| node.seed.is_some())),
    View::OfSite("has_installs", |job, diagnostics| value(&netboot::check(job, diagnostics))),
    View::OfNode("node", |node, _| value(node)),
    View::OfNode("system", |node, _| value(&node.os.system)),
    View::OfNode("interfaces", |node, site| value(&guest::interfaces(node, site))),
    View::OfNode("netplan", |node, site| value(&netplan::network(node, site, Reader::Netplan))),
    View::OfNode("network_config", |node, site| {
        value(&netplan::network(node, site, Reader::CloudInit))
    }),
    View::OfNode("netboot", |node, site| value(&netboot::netboot(node, site))),
    View::OfNode("stamp", |node, _| value(&stamp::stamp(node))),
    View::OfNode("cloud_config", |node, site| value(&cloud_config(node, site))),
];

/// The views that a target's templates see. Of two with one name, the earlier holds.
pub fn visible_to(target: &str) -> impl Iterator<Item = &'static View> {
    let own = DESCRIPTORS.iter().filter(move |descriptor| descriptor.name == target);
    let of_others = DESCRIPTORS.iter().flat_map(|descriptor| descriptor.views);
    own.flat_map(|descriptor| descriptor.views).chain(KEYS).chain(SHARED).chain(of_others)
}

pub fn value(data: &(impl serde::Serialize + ?Sized)) -> Value {
    Value::from_serializable(data)
}

fn any_node(site: &Site, test: fn(&Node) -> bool) -> Value {
    value(&site.nodes.iter().any(test))
}

fn networks_by_name(site: &Site) -> Value {
    let named = site.networks.iter().map(|network| (&network.name, network));
    value(&named.collect::<indexmap::IndexMap<_, _>>())
}

fn zones<'a>(job: Job<'a>, diagnostics: &mut Diagnostics) -> &'a [Zone] {
    job.zones.get_or_init(|| zones::zones(job.site, job.lock, diagnostics))
}

/// One thing that a template is rendered for.
pub enum Item<'a> {
    Site,
    Node(&'a Node),
    Other { name: Text, span: Span, value: Value },
}

pub fn items<'a>(scope: Scope, job: Job<'a>, diagnostics: &mut Diagnostics) -> Vec<Item<'a>> {
    let site = job.given.site;
    let other = |name: &str, span, value| Item::Other { name: name.into(), span, value };
    match scope {
        Scope::Site => vec![Item::Site],
        Scope::Node => site.nodes.iter().map(Item::Node).collect(),
        Scope::Network => site
            .networks
            .iter()
            .map(|network| other(&network.name, network.span, value(network)))
            .collect(),
        Scope::Balancer => site
            .balancers
            .iter()
            .map(|balancer| other(&balancer.name, balancer.span, value(balancer)))
            .collect(),
        Scope::BalancerNode => balancing::nodes(site)
            .iter()
            .map(|own| other(&own.folder, own.span, value(own)))
            .collect(),
        Scope::Zone => zones(job, diagnostics)
            .iter()
            .map(|zone| other(&zone.head.origin, site.span, value(zone)))
            .collect(),
        Scope::Group => fleet::groups(site)
            .iter()
            .map(|group| other(&group.name, site.span, value(group)))
            .collect(),
    }
}

impl Item<'_> {
    pub fn name(&self) -> Option<&str> {
        match self {
            Item::Site => None,
            Item::Node(node) => Some(&node.name),
            Item::Other { name, .. } => Some(name),
        }
    }

    pub fn span(&self) -> Span {
        match self {
            Item::Site => Span::NONE,
            Item::Node(node) => node.span,
            Item::Other { span, .. } => *span,
        }
    }
}
