//! Which networks the platform joins.

use indexmap::IndexMap;
use petgraph::unionfind::UnionFind;

use super::{Network, NetworkId, Router, Site};

impl Site {
    /// The networks that the router holds, and those whose place in a cloud one of them takes.
    pub fn joined_by<'a>(&'a self, router: &'a Router) -> impl Iterator<Item = &'a NetworkId> {
        let held = router.networks.iter().filter_map(|name| self.networks.get(name));
        held.flat_map(|network| network.replaced().into_iter().chain([&network.name]))
    }

    /// Whether a cloud joins the network to a router.
    pub fn is_routed(&self, network: &Network) -> bool {
        let mut joined = self.routers.iter().flat_map(|router| self.joined_by(router));
        network.external || joined.any(|name| *name == network.name)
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
