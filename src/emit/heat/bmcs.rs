//! Emulated BMCs: a small server beside each node that has a BMC.

use std::net::IpAddr;

use rustc_hash::{FxHashMap, FxHashSet};

use super::networks::Fabric;
use super::resource::{FixedIp, Key, Nic, Properties, Server, Value};
use super::{Stack, joined};
use crate::diagnostic::Diagnostics;
use crate::emit::{cannot_express, gap};
use crate::ir::{IpRange, Network, NetworkId, Node, NodeId, Site};

/// The network of each node's BMC, and its address there unless Neutron has to choose one.
#[derive(Default)]
pub struct Bmcs<'a>(FxHashMap<&'a NodeId, (&'a Network, Option<IpAddr>)>);

impl<'a> Bmcs<'a> {
    pub fn place(site: &'a Site, nodes: &[&'a Node], diagnostics: &mut Diagnostics) -> Self {
        let mut places = Bmcs::default();
        if site.cloud.emulated_bmcs.is_none() {
            return places;
        }
        let of_nodes =
            site.nodes.iter().flat_map(|node| &node.addresses).map(|address| address.ip.0);
        let mut taken: FxHashSet<_> =
            of_nodes.chain(site.networks.iter().flat_map(|network| network.router)).collect();
        for node in nodes {
            let Some((bmc, network)) =
                node.bmc.as_deref().and_then(|bmc| Some((bmc, site.network_for(bmc)?)))
            else {
                continue;
            };
            let is_host =
                |address| network.cidr.is_some_and(|cidr| IpRange::hosts(cidr).contains(address));
            let address = bmc
                .address
                .parse()
                .ok()
                .filter(|address| is_host(*address) && taken.insert(*address));
            if address.is_none() {
                cannot_express(diagnostics, "heat", gap!("heat-bmc-address"), "", || {
                    let problem = format!(
                        "the BMC of `{}` gets any address on `{}`, because {} is not free on a network \
                         of the model",
                        node.name, network.name, bmc.address
                    );
                    let help = "add a network for the BMCs, or read the output `osbmc-server-ips`";
                    (bmc.span, problem, help.into())
                });
            }
            places.0.insert(&node.name, (network, address));
        }
        places
    }

    pub fn addresses(&self) -> impl Iterator<Item = (&'a NetworkId, IpAddr)> {
        self.0.values().filter_map(|&(network, address)| Some((&network.name, address?)))
    }

    /// Returns the BMC's port.
    pub fn add(
        &self,
        stack: &mut Stack<'_>,
        fabric: &Fabric<'_>,
        (node, stem): (&Node, &str),
        key_name: Option<&Value>,
    ) -> Option<Key> {
        let emulation = stack.site.cloud.emulated_bmcs.as_ref()?;
        let &(network, ip_address) = self.0.get(&node.name)?;
        let attachment = fabric.networks.get(&network.name)?;
        let fixed_ips = vec![FixedIp { subnet: stack.shared(&attachment.subnet), ip_address }];
        let network = stack.shared(&attachment.net);
        let port = stack.add(joined(&[stem, "osbmc_port"]), vec![], |name| Properties::Port {
            name,
            network,
            mac_address: None,
            fixed_ips,
        });
        stack.add(joined(&[stem, "osbmc_server"]), vec![], |name| {
            Properties::Server(Box::new(Server {
                name,
                image: Value::Text(emulation.image.clone()),
                flavor: Value::Text(emulation.flavor.clone()),
                key_name: key_name.cloned(),
                availability_zone: None,
                networks: vec![Nic { port: Value::of(&port) }],
                tags: Vec::new(),
                user_data: None,
            }))
        });
        Some(port)
    }
}
