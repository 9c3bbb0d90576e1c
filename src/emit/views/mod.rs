//! The variables that templates see: the keys of `model.json`, and views worked out from them.
//!
//! A view holds the reasoning that a line format needs, so that its template only has to print.

mod guest;

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use tera::Value;

pub use guest::cloud_config;

use super::Job;
use super::pack::{Scope, Secrets};
use crate::diagnostic::Diagnostics;
use crate::ir::{Balancer, Network, Node, Site};
use crate::plan::lock::ZoneVersion;
use crate::source::{Span, Text};

pub struct Views<'a> {
    job: Job<'a>,
    converted: FxHashMap<String, Value>,
    secrets: Secrets,
}

/// One thing that a template is rendered for.
pub enum Item<'a> {
    Site(&'a Site),
    Node(&'a Node, &'a Site),
    Network(&'a Network),
    Balancer(&'a Balancer),
}

fn value(data: &impl serde::Serialize) -> Value {
    Value::from_serializable(data)
}

impl<'a> Views<'a> {
    pub const NAMES: &'static [&'static str] = &["name"];

    pub fn new(job: Job<'a>) -> Self {
        let passwords = job.site.hosts.iter().flat_map(|host| &host.vnc_password);
        let user_data =
            job.site.nodes.iter().filter_map(|node| node.seed.as_ref()?.user_data.as_ref());
        let known = passwords
            .chain(user_data)
            .filter_map(|it| Some((it.placeholder().to_owned(), it.reveal()?.clone())));
        Views { job, converted: FxHashMap::default(), secrets: Secrets::new(known.collect()) }
    }

    pub fn secrets(&self) -> Secrets {
        self.secrets.clone()
    }

    /// A variable that is the same for every item.
    pub fn variable(
        &mut self,
        name: &str,
        _scope: Scope,
        session: &mut crate::session::Session<'_>,
    ) -> Option<Value> {
        if let Some(known) = self.converted.get(name) {
            return Some(known.clone());
        }
        let site = &**self.job.site;
        let converted = match name {
            "name" => value(&site.name),
            "lab" => value(&super::libvirt::lab::view(site, &mut session.diagnostics)),
            "deploy" => super::deploy::view(self.job, session),
            "lifecycle" => super::lifecycle::view(self.job, session),
            "triton" => super::triton::view(self.job, session),
            _ => return None,
        };
        self.converted.insert(name.to_owned(), converted.clone());
        Some(converted)
    }

    pub fn items(&mut self, scope: Scope, _diagnostics: &mut Diagnostics) -> Vec<Item<'a>> {
        let site = &**self.job.site;
        match scope {
            Scope::Site | Scope::Zone => vec![Item::Site(site)],
            Scope::Node => site.nodes.iter().map(|node| Item::Node(node, site)).collect(),
            Scope::Network => site.networks.iter().map(Item::Network).collect(),
            Scope::Balancer => site.balancers.iter().map(Item::Balancer).collect(),
        }
    }

    pub fn zone_versions(&self) -> Option<BTreeMap<Text, ZoneVersion>> {
        None
    }
}

impl Item<'_> {
    pub fn name(&self) -> Option<&str> {
        None
    }

    pub fn span(&self) -> Span {
        Span::NONE
    }

    pub fn variable(&self, _name: &str) -> Option<Value> {
        None
    }
}
