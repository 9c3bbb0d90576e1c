//! Balancers against their backends, and floating addresses against their networks.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::diagnostic::{Diagnostics, INCONSISTENT, cause};
use crate::ir::{Backend, Balancer, Network, NetworkId, Node, Site, Vip};
use crate::rules::NO_ROUTE;

pub fn check(site: &Site, diagnostics: &mut Diagnostics) {
    for balancer in &site.balancers {
        check_reach(balancer, site, diagnostics);
        check_own_backends(balancer, site, diagnostics);
    }
    site.vips.iter().filter(|vip| vip.is_held() && !vip.implied).for_each(|vip| {
        check_dynamic_range(vip, site, diagnostics);
    });
}

/// Most servers listen on every address. Those of a model that implies its VIPs know better.
fn check_own_backends(balancer: &Balancer, site: &Site, diagnostics: &mut Diagnostics) {
    for listener in &balancer.listeners {
        let ports = [Some(listener.port), listener.redirect_port];
        let is_own =
            |own: &&Backend| ports.contains(&Some(own.port)) && balancer.nodes.contains(&own.node);
        if let Some(Backend { node, port, .. }) = listener.backends.iter().find(is_own)
            && site.vips_at(listener.bind).any(|vip| !vip.implied)
        {
            let message =
                format!("`{node}` runs `{}` and its backend, both on port {port}", listener.name);
            let diagnostic = cause!(INCONSISTENT, "backend-on-balancer-port")
                .at(listener.span.or(balancer.span), message)
                .label("a backend that listens on every address takes this port");
            diagnostics
                .push(diagnostic.help("use two ports, or bind the backend to its node's address"));
        }
    }
}

/// A node's address is safe there because it has a reservation, which a floating one has not.
fn check_dynamic_range(vip: &Vip, site: &Site, diagnostics: &mut Diagnostics) {
    let dynamic = site.networks.get(&vip.network).and_then(|network| network.dynamic);
    if dynamic.is_some_and(|range| range.contains(vip.ip.0)) {
        let message = format!("DHCP may hand out {}, the address of `{}`", vip.ip, vip.name);
        let diagnostic = cause!(INCONSISTENT, "floating-in-dynamic-range").at(vip.span, message);
        diagnostics.push(diagnostic.help("give it an `address` outside the dynamic range"));
    }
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
