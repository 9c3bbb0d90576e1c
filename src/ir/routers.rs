//! Which networks the platform joins.

use indexmap::IndexMap;
use petgraph::unionfind::UnionFind;

use super::{Network, Router, Site};

impl Site {
    /// Whether the router holds the network, or the twin that takes its place in a cloud.
    pub fn joins(&self, router: &Router, network: &Network) -> bool {
        let names = [Some(network), self.replacement_of(network)];
        names.into_iter().flatten().any(|network| router.networks.contains(&network.name))
    }

    /// Puts networks that have routes between them on one router.
    ///
    /// A subnet has one gateway and so one router. All external networks therefore share a router,
    /// and so does every network that has a route to or from one of them, which makes it external too.
    pub fn connect_routers(&mut self) {
        let outside = self.networks.len();
        let mut joined = UnionFind::<usize>::new(outside + 1);
        for (index, network) in self.networks.iter().enumerate() {
            if network.external {
                joined.union(index, outside);
            }
            for other in network.routes.iter().filter_map(|other| self.networks.position(other)) {
                joined.union(index, other);
            }
        }
        let mut routers: IndexMap<usize, Router> = IndexMap::new();
        for (index, network) in self.networks.iter_mut().enumerate() {
            network.external = joined.equiv(index, outside);
            routers.entry(joined.find(index)).or_default().networks.push(network.name.clone());
        }
        self.routers = routers.into_values().filter(|router| router.networks.len() > 1).collect();
    }
}
