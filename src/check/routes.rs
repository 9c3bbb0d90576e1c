//! Routes that lead nowhere, or that compete.

use crate::diagnostic::{Diagnostics, INCONSISTENT, cause};
use crate::ir::{Assigner, Network, Node, Site};
use crate::rules::NO_ROUTE;

pub fn check_networks(site: &Site, diagnostics: &mut Diagnostics) {
    for network in &site.networks {
        let (Some(subnet), name) = (network.cidr, &network.name) else { continue };
        if network.gateway.is_none() && (network.default_route || !network.routes.is_empty()) {
            let diagnostic =
                NO_ROUTE.at(network.span, format!("`{name}` has routes, but no gateway"));
            diagnostics
                .push(diagnostic.label("its nodes get none of them").help("give it a gateway"));
            continue;
        }
        let is_foreign = |target: &&Network| {
            target.cidr.is_some_and(|it| it.addr().is_ipv4() != subnet.addr().is_ipv4())
        };
        let targets = || network.routes.iter().filter_map(|name| site.networks.get(name));
        // A dual-stack target is named as a whole, so one half of it is enough.
        if let Some(target) = targets().next().filter(|_| targets().all(|it| is_foreign(&it))) {
            let diagnostic = NO_ROUTE
                .at(
                    network.written.routes.or(network.span),
                    format!("`{name}` cannot route to `{}`", target.name),
                )
                .label("one is IPv4 and the other IPv6")
                .also(target.subnet_span(), "the target");
            diagnostics.push(diagnostic.help("remove the route, or use one IP version for both"));
        }
    }
}

pub fn check_node(node: &Node, site: &Site, diagnostics: &mut Diagnostics) {
    for route in node.routes.iter().filter(|route| route.to.prefix_len() == 0) {
        let addressed =
            node.addresses.iter().filter_map(|it| Some((it, site.networks.get(&it.network)?)));
        let mut offering = addressed.filter(|(address, network)| {
            network.default_route && network.gateway.is_some() && route.to.contains(&address.ip.0)
        });
        let Some((_, first)) = offering.next() else { continue };
        // Each network that the platform both addresses and forwards offers one, unasked.
        let is_asked =
            |it: &Network| [first, it].iter().any(|it| it.assigned_by == Assigner::Guest);
        if let Some((address, second)) =
            offering.find(|(_, it)| it.name != first.name && is_asked(it))
        {
            diagnostics.push_shared(
                cause!(INCONSISTENT, "two-default-routes"),
                (&first.name, &second.name),
                |code| {
                    let (name, one, other) = (&node.name, &first.name, &second.name);
                    code.at(
                        second.span,
                        format!("`{name}` has default routes on `{one}` and `{other}`"),
                    )
                    .label("this one is left out")
                    .also(first.span, "this one is used")
                    .also(address.span, format!("`{name}` joins `{other}` here"))
                    .help(
                        "keep the default route on one network, and name the targets on the other",
                    )
                },
            );
        }
    }
}
