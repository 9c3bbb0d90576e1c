//! The promise that targets rely on: every reference in a site resolves.

use std::ops::Deref;
use std::sync::Arc;

use rayon::prelude::*;

use super::{File, Node, Site};
use crate::diagnostic::{Diagnostics, Reported, codes};

codes! {
    /// An IR file is not a site that rackc could have written: it is not valid JSON, has an unknown
    /// key or a newer `format`, or refers to something that it does not define. `rackc schema ir`
    /// prints the format.
    pub INVALID_IR: Error = "invalid-ir" => Project(r#"
        model: model.json
        #> model.json
        {"format": 1, "name": "lab", "networks": [],
         "nodes": [{"name": "web", "addresses": [{"ip": "10.0.0.2", "network": "lan"}]}]}
    "#);
}

/// A site in which everything is allocated, every reference resolves, and no attribute is a credential.
#[derive(Clone, Debug)]
pub struct Planned(Site);

impl Deref for Planned {
    type Target = Site;

    fn deref(&self) -> &Site {
        &self.0
    }
}

impl Planned {
    pub fn new(mut site: Site, diagnostics: &mut Diagnostics) -> Result<Planned, Reported> {
        site.conceal_credentials();
        site.verify(|_, _| site.span, diagnostics).map(|()| Planned(site))
    }
}

impl Planned {
    /// A copy in which `files_of` has replaced the files of some nodes, which refer to nothing.
    pub fn with_files(&self, mut files_of: impl FnMut(&Node) -> Option<Arc<[File]>>) -> Planned {
        let mut site = self.0.clone();
        for node in site.nodes.iter_mut() {
            if let Some(files) = files_of(node) {
                node.files = files;
            }
        }
        Planned(site)
    }
}

impl Site {
    /// Reports each reference that leads nowhere. `locate` finds it by its owner and its text.
    pub fn verify(
        &self,
        locate: impl Fn(&str, &str) -> crate::source::Span,
        diagnostics: &mut Diagnostics,
    ) -> Result<(), Reported> {
        let mut outcome = Ok(());
        self.references(&mut |owner, noun, name, resolves| {
            if !resolves {
                let message =
                    format!("`{owner}` refers to the {noun} `{name}`, which is not defined");
                let diagnostic = INVALID_IR.at(locate(owner, name), message);
                outcome =
                    Err(diagnostics.push(diagnostic.help("define it, or remove the reference")));
            }
        });
        outcome
    }

    /// Calls `visit` with the owner, kind and name of each reference, and whether it resolves.
    fn references(&self, visit: &mut impl FnMut(&str, &str, &str, bool)) {
        let has_network = |name: &str| self.networks.get(name).is_some();
        for network in &self.networks {
            for other in &network.routes {
                visit(&network.name, "network", other, has_network(other));
            }
            if let Some(twin) = &network.twin_of {
                let is_first = self.networks.get(twin).is_some_and(|it| it.twin_of.is_none());
                visit(&network.name, "first network of a pair", twin, is_first);
            }
        }
        for network in self.routers.iter().flat_map(|router| &router.networks) {
            visit("routers", "network", network, has_network(network));
        }
        for segment in &self.segments {
            if let Some(host) = &segment.host {
                visit(&segment.name, "host", host, self.hosts.get(host).is_some());
            }
            if let Some(network) = &segment.network {
                visit(&segment.name, "network", network, has_network(network));
            }
            for other in segment.uplinks.iter().filter_map(|uplink| uplink.segment.as_ref()) {
                visit(&segment.name, "segment", other, self.segments.get(other).is_some());
            }
        }
        for image in &self.images {
            visit(&image.name, "host", &image.host, self.hosts.get(&image.host).is_some());
        }
        for vip in &self.vips {
            visit(&vip.name, "network", &vip.network, has_network(&vip.network));
            for node in &vip.nodes {
                visit(&vip.name, "node", node, self.nodes.get(node).is_some());
            }
        }
        for balancer in &self.balancers {
            let backends = balancer.listeners.iter().flat_map(|listener| &listener.backends);
            for node in backends.map(|backend| &backend.node).chain(&balancer.nodes) {
                visit(&balancer.name, "node", node, self.nodes.get(node).is_some());
            }
        }
        let is_broken = |node: &&Node| {
            let mut is_broken = false;
            self.node_references(node, &mut |_, _, resolves| is_broken |= !resolves);
            is_broken
        };
        for node in self.nodes.par_iter().filter(is_broken).collect::<Vec<_>>() {
            self.node_references(node, &mut |noun, name, resolves| {
                visit(&node.name, noun, name, resolves)
            });
        }
    }

    fn node_references(&self, node: &Node, visit: &mut impl FnMut(&str, &str, bool)) {
        let links = node.links_by_name();
        let has_link = |name| links.first(name).is_some();
        let has_disk = |name: &str| node.disks.iter().any(|disk| disk.name == name);
        if let Some(host) = &node.host {
            visit("host", host, self.hosts.get(host).is_some());
        }
        for port in &node.ports {
            if let Some(segment) = &port.segment {
                visit("segment", segment, self.segments.get(segment).is_some());
            }
            if let Some(bond) = &port.bond {
                visit("bond", bond, node.bond(bond).is_some());
            }
        }
        for port in node.bonds.iter().flat_map(|bond| bond.ports.iter().chain(&bond.primary)) {
            visit("port", port, node.port(port).is_some());
        }
        for link in &node.links {
            visit("network", &link.network, self.networks.get(&link.network).is_some());
            visit("port or bond", &link.device, node.leading_port(&link.device).is_some());
        }
        for address in &node.addresses {
            let network = self.networks.get(&address.network);
            visit("subnet", &address.network, network.is_some_and(|it| it.holds(address.ip.0)));
            if let Some(link) = &address.link {
                visit("link", link, has_link(link));
            }
            if let Some(port) = &address.port {
                visit("port", port, node.port(port).is_some());
            }
        }
        if let Some(network) = node.bmc.as_deref().and_then(|bmc| bmc.network.as_ref()) {
            visit("network", network, self.networks.get(network).is_some());
        }
        for route in &node.routes {
            visit("link", &route.link, has_link(&route.link));
        }
        for image in node.disks.iter().filter_map(|disk| disk.backing.as_ref()) {
            visit("image", image, self.images.get(image).is_some());
        }
        for partition in node.layout.iter().flat_map(|layout| &layout.partitions) {
            visit("disk", &partition.disk, has_disk(&partition.disk));
        }
        if let Some(seed) = &node.seed {
            visit("disk", &seed.disk, has_disk(&seed.disk));
        }
    }
}
