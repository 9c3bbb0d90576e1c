//! Backends that their balancer cannot reach.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::diagnostic::Diagnostics;
use crate::ir::{Backend, Balancer, Network, NetworkId, Node, Site};
use crate::rules::NO_ROUTE;

pub fn check(site: &Site, diagnostics: &mut Diagnostics) {
    site.balancers.iter().for_each(|balancer| check_reach(balancer, site, diagnostics));
}

fn check_reach(balancer: &Balancer, site: &Site, diagnostics: &mut Diagnostics) {
    if balancer.nodes.is_empty() {
        return;
    }
    // One backend stands for all on its network.
    let mut targets: IndexMap<&NetworkId, &Backend, FxBuildHasher> = IndexMap::default();
    for backend in balancer.listeners.iter().flat_map(|listener| &listener.backends) {
        let mut addresses = site.nodes.get(&backend.node).into_iter().flat_map(|it| &it.addresses);
        if let Some(address) = addresses.find(|address| address.ip == backend.ip) {
            targets.entry(&address.network).or_insert(backend);
        }
    }
    for (network, backend) in targets {
        let Some(network) = site.networks.get(network) else { continue };
        let hosts = balancer.nodes.iter().filter_map(|name| site.nodes.get(name));
        for host in hosts.filter(|host| !reaches(host, network, backend)) {
            diagnostics.push_shared(&NO_ROUTE, (&balancer.name, &network.name), |code| {
                let (name, target) = (&host.name, &network.name);
                code.at(
                    balancer.span,
                    format!("`{name}` has no route to the backends on `{target}`"),
                )
                .label(format!("`{name}` runs this balancer"))
                .also(network.span, format!("`{}` is served here", backend.node))
                .help(format!("connect `{name}` to `{target}`, or add a route to it"))
            });
        }
    }
}

fn reaches(host: &Node, network: &Network, backend: &Backend) -> bool {
    host.address_on(&network.name).is_some()
        || host.routes.iter().any(|route| route.to.contains(&backend.ip.0))
}
