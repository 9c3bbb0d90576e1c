//! Fills in the addresses of listeners and backends.

use crate::ir::{BalancerRequest, Site};

pub fn wire(site: &mut Site, requests: Vec<BalancerRequest>) {
    for BalancerRequest { mut balancer, wiring } in requests {
        let mut wiring = wiring.into_iter();
        balancer.listeners.retain_mut(|listener| {
            let Some(wiring) = wiring.next() else { return false };
            let mut networks = wiring.backend_networks.iter();
            listener.backends.retain_mut(|backend| {
                let node = site.nodes.get(&backend.node).zip(networks.next());
                let address = node.and_then(|(node, network)| node.address_on(network));
                address.map(|address| backend.ip = address.ip).is_some()
            });
            listener.bind = site.vips.iter().find(|vip| vip.name == wiring.vip).map(|vip| vip.ip.0);
            listener.bind.is_some()
        });
        site.balancers.push(balancer);
    }
}
