//! Which nodes get a VM, and on which compute node.

use std::net::IpAddr;

use rustc_hash::FxHashMap;
use uuid::Uuid;

use super::settings::{NodeSettings, Server, Settings};
use crate::ir::{Node, Site, Status, derive};

/// A site with the settings that place it on Triton.
pub struct PlacedSite<'a> {
    pub site: &'a Site,
    pub settings: &'a Settings,
    first_server: Server<'a>,
    own: FxHashMap<&'a str, &'a NodeSettings>,
    /// The addresses that each node's balancers listen on.
    pub floating: FxHashMap<&'a str, Vec<IpAddr>>,
}

impl<'a> PlacedSite<'a> {
    /// There is none without a compute node.
    pub fn new(site: &'a Site, settings: &'a Settings) -> Option<Self> {
        let mut floating: FxHashMap<&str, Vec<IpAddr>> = FxHashMap::default();
        for balancer in &site.balancers {
            for node in &balancer.nodes {
                let bound = balancer.listeners.iter().filter_map(|listener| listener.bind);
                floating.entry(node).or_default().extend(bound);
            }
        }
        let own = settings.nodes.iter().map(|(name, own)| (name.as_str(), own)).collect();
        Some(PlacedSite { site, settings, first_server: settings.servers().next()?, own, floating })
    }

    /// The nodes that should have a VM.
    pub fn nodes(&self) -> impl Iterator<Item = &'a Node> + use<'a> {
        self.site
            .nodes
            .iter()
            .filter(|node| node.status != Status::Decommissioned && !node.appliance)
    }

    pub fn own_settings(&self, node: &Node) -> Option<&'a NodeSettings> {
        self.own.get(&*node.name).copied()
    }

    pub fn uuid(&self, node: &Node) -> Uuid {
        derive::uuid(&["triton", &self.site.name, node.identity()])
    }

    /// No other node has a say in this, so that adding one moves no VM.
    pub fn server(&self, node: &Node) -> Server<'a> {
        let chosen = self.own_settings(node).and_then(|own| own.compute_node.as_deref());
        let names = [chosen, node.rack.as_ref(), node.host.as_ref().map(|host| &host.0)];
        let mut known = names.into_iter().flatten().filter_map(|name| self.settings.server(name));
        known.next().unwrap_or(self.first_server)
    }
}
