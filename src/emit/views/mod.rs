//! The variables that templates see: the keys of `model.json`, and views worked out from them.
//!
//! A view holds the reasoning that a line format needs, so that its template only has to print.

mod fleet;
mod guest;
mod leases;
mod netboot;
mod storage;
mod zones;

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use tera::Value;

pub use guest::cloud_config;

use super::Job;
use super::pack::{Scope, Secrets};
use crate::diagnostic::Diagnostics;
use crate::ir::{Node, Site, Status};
use crate::plan::lock::ZoneVersion;
use crate::session::Session;
use crate::source::{Span, Text};
use zones::Zone;

type SiteVariable = fn(&mut Views<'_>, &mut Session<'_>) -> Value;
type NodeVariable = fn(&Node, &Site) -> Value;

macro_rules! site_variables {
    (keys: $($key:ident),+; $($name:literal => $view:expr,)+) => {
        &[$((stringify!($key), |views, _| value(&views.job.site.$key)),)+ $(($name, $view)),+]
    };
}

const SITE_VARIABLES: &[(&str, SiteVariable)] = site_variables! {
    keys: format, name, description, domain, resolvers, search_domains, ntp_servers, hosts, networks, segments, routers,
        images, nodes, vips, balancers, configurations, deployment, dns, installer, cloud;
    "networks_by_name" => |views, _| networks_by_name(views.job.site),
    "zones" => |views, session| value(&*views.zones(&mut session.diagnostics)),
    "groups" => |views, _| value(&fleet::groups(views.job.site)),
    "subnets" => |views, session| value(&leases::subnets(views.job.site, &mut session.diagnostics)),
    "databases" => |views, session| value(&fleet::databases(views.job.site, &mut session.diagnostics)),
    "managed" => |views, _| value(&fleet::roster(views.job.site, Status::is_in_dns)),
    "monitored" => |views, _| value(&fleet::roster(views.job.site, Status::is_monitored)),
    "has_addresses" => |views, _| value(&views.job.site.nodes.iter().any(|node| node.address.is_some())),
    "has_seeds" => |views, _| value(&views.job.site.nodes.iter().any(|node| node.seed.is_some())),
    "has_installs" => |views, session| value(&netboot::check(views.job.site, &mut session.diagnostics)),
    "lab" => |views, _| super::libvirt::lab::view(views.job.site),
    "deploy" => |views, session| super::deploy::view(views.job, session),
    "lifecycle" => |views, session| super::lifecycle::view(views.job, session),
    "triton" => |views, session| super::triton::view(views.job, session),
};

const NODE_VARIABLES: &[(&str, NodeVariable)] = &[
    ("interfaces", |node, site| value(&guest::interfaces(node, site))),
    ("storage", |node, _| value(&storage::storage(node))),
    ("netboot", |node, site| value(&netboot::netboot(node, site))),
    ("cloud_config", |node, site| value(&cloud_config(node, site))),
];

fn value(data: &(impl serde::Serialize + ?Sized)) -> Value {
    Value::from_serializable(data)
}

fn networks_by_name(site: &Site) -> Value {
    value(&site.networks.iter().map(|it| (&it.name, it)).collect::<indexmap::IndexMap<_, _>>())
}

pub struct Views<'a> {
    job: Job<'a>,
    converted: FxHashMap<&'static str, Value>,
    secrets: Secrets,
    zones: Option<Arc<[Zone]>>,
}

/// One thing that a template is rendered for.
pub enum Item<'a> {
    Site,
    /// Nodes are many, so each is converted only while it is rendered.
    Node(&'a Node, &'a Site),
    Other {
        scope: Scope,
        name: Text,
        span: Span,
        value: Value,
    },
}

impl<'a> Views<'a> {
    pub fn new(job: Job<'a>) -> Self {
        let passwords = job.site.hosts.iter().flat_map(|host| &host.vnc_password);
        let user_data =
            job.site.nodes.iter().filter_map(|node| node.seed.as_ref()?.user_data.as_ref());
        let settings = job.site.deployment.iter().flat_map(crate::ir::Deployment::secrets);
        let known = passwords
            .chain(user_data)
            .chain(settings)
            .filter_map(|it| Some((it.placeholder().to_owned(), it.reveal()?.clone())));
        Views {
            job,
            converted: FxHashMap::default(),
            secrets: Secrets::new(known.collect()),
            zones: None,
        }
    }

    pub fn names() -> impl Iterator<Item = &'static str> {
        SITE_VARIABLES
            .iter()
            .map(|(name, _)| *name)
            .chain(NODE_VARIABLES.iter().map(|(name, _)| *name))
    }

    pub fn secrets(&self) -> Secrets {
        self.secrets.clone()
    }

    /// A variable that is the same for every item.
    pub fn variable(&mut self, name: &str, session: &mut Session<'_>) -> Option<Value> {
        let (name, view) = SITE_VARIABLES.iter().find(|(known, _)| *known == name)?;
        if !self.converted.contains_key(name) {
            let converted = view(self, session);
            self.converted.insert(name, converted);
        }
        self.converted.get(name).cloned()
    }

    /// Each target's views are large and of little use to the next.
    pub fn forget(&mut self) {
        self.converted.clear();
    }

    fn zones(&mut self, diagnostics: &mut Diagnostics) -> Arc<[Zone]> {
        self.zones
            .get_or_insert_with(|| zones::zones(self.job.site, self.job.lock, diagnostics).into())
            .clone()
    }

    pub fn items(&mut self, scope: Scope, diagnostics: &mut Diagnostics) -> Vec<Item<'a>> {
        let site = &**self.job.site;
        let other = |name: &str, span, value| Item::Other { scope, name: name.into(), span, value };
        match scope {
            Scope::Site => vec![Item::Site],
            Scope::Node => site.nodes.iter().map(|node| Item::Node(node, site)).collect(),
            Scope::Network => {
                site.networks.iter().map(|it| other(&it.name, it.span, value(it))).collect()
            }
            Scope::Balancer => {
                site.balancers.iter().map(|it| other(&it.name, it.span, value(it))).collect()
            }
            Scope::Zone => self
                .zones(diagnostics)
                .iter()
                .map(|it| other(&it.origin, site.span, value(it)))
                .collect(),
            Scope::Group => {
                fleet::groups(site).iter().map(|it| other(&it.name, site.span, value(it))).collect()
            }
        }
    }

    /// What the lock should now say of the zones, if any template used them.
    pub fn zone_versions(&self) -> Option<BTreeMap<Text, ZoneVersion>> {
        self.zones.as_ref().map(|zones| zones::versions(zones, self.job.lock))
    }
}

impl Item<'_> {
    pub fn name(&self) -> Option<&str> {
        match self {
            Item::Site => None,
            Item::Node(node, _) => Some(&node.name),
            Item::Other { name, .. } => Some(name),
        }
    }

    pub fn span(&self) -> Span {
        match self {
            Item::Site => Span::NONE,
            Item::Node(node, _) => node.span,
            Item::Other { span, .. } => *span,
        }
    }

    pub fn variable(&self, wanted: &str) -> Option<Value> {
        match self {
            Item::Site => None,
            Item::Node(node, _) if wanted == Scope::Node.word() => Some(value(node)),
            Item::Node(node, site) => NODE_VARIABLES
                .iter()
                .find(|(name, _)| *name == wanted)
                .map(|(_, view)| view(node, site)),
            Item::Other { scope, value, .. } => (wanted == scope.word()).then(|| value.clone()),
        }
    }
}
