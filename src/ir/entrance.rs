//! The node through which a site in a cloud is reached from outside.

use super::{Assigner, Duty, Network, Node, Purpose, Site};

#[derive(Clone, Copy)]
pub struct Entrance<'a> {
    pub node: &'a Node,
    pub network: &'a Network,
}

impl Entrance<'_> {
    /// Neutron floats only an IPv4 address on the external router.
    pub fn has_floating_address(self, site: &Site) -> bool {
        let is_ipv4 = |network: &Network| network.cidr.is_some_and(|cidr| cidr.addr().is_ipv4());
        self.network.external
            && site.pinned_networks(self.node).any(|network| network.external && is_ipv4(network))
    }
}

impl Network {
    /// How well it suits to reach a node.
    pub fn rank_for_access(&self) -> (bool, bool) {
        (self.purpose == Purpose::Provisioning, self.external)
    }
}

impl Site {
    pub fn entrance(&self) -> Option<Entrance<'_>> {
        let is_chosen = |own: &Entrance<'_>| self.cloud.entrance.as_ref() == Some(&own.node.name);
        let chosen = self.cloud.entrance.as_ref().and_then(|_| self.entrances().find(is_chosen));
        chosen.or_else(|| self.entrances().next())
    }

    /// Those that could be it, the best first. Without an admin node, any routed one stands in.
    pub fn entrances(&self) -> impl Iterator<Item = Entrance<'_>> {
        let servers = || self.nodes.iter().filter(|node| node.is_cloud_server());
        let has_duties = servers().any(|node| !node.duties.is_empty());
        let pinned =
            |node| self.pinned_networks(node).map(move |network| Entrance { node, network });
        let by_first_network = servers()
            .filter(move |node| !has_duties || node.duties.contains(&Duty::Admin))
            .filter_map(move |node| {
                pinned(node).rev().max_by_key(|own| own.network.rank_for_access())
            })
            .filter(move |own| has_duties || own.network.external);
        let by_any = servers()
            .filter(move |_| !has_duties)
            .filter_map(move |node| pinned(node).find(|own| own.network.external));
        by_first_network.chain(by_any)
    }

    fn pinned_networks<'a>(
        &'a self,
        node: &'a Node,
    ) -> impl DoubleEndedIterator<Item = &'a Network> {
        let networks =
            node.addresses.iter().filter_map(|address| self.networks.get(&address.network));
        networks.filter(|network| network.assigned_by == Assigner::Platform)
    }
}
