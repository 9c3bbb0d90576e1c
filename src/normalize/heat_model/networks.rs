//! A heat model's networks and routers.

use std::net::IpAddr;

use super::format::{self, HeatModel};
use crate::decode::At;
use crate::diagnostic::{INVALID_VALUE, Severity};
use crate::ir::{
    Assigner, Draft, Dynamic, IpRange, Network, NetworkId, NetworkRequest, Place, Purpose, Subnet,
};
use crate::rules::{OUTSIDE_SUBNET, backward};
use crate::session::Session;

pub fn add(model: &HeatModel, draft: &mut Draft, session: &mut Session<'_>) {
    let is_ipv6 = |source: &format::Network| source.cidr.is_some_and(|cidr| cidr.addr().is_ipv6());
    draft.site.cloud.ipv6 =
        model.networks.iter().any(|(_, source)| source.is_conf && is_ipv6(source));
    for (name, source) in model.networks.iter() {
        let purpose = purpose(name, source);
        let routers =
            model.routers.iter().filter(|router| router.iter().any(|end| **end == **name));
        let others =
            routers.flatten().filter(|end| ***end != **name && model.networks.find(end).is_some());
        let routes: indexmap::IndexSet<_> = others.map(|end| NetworkId::new(end)).collect();
        let is_routed = source.external || !routes.is_empty();
        let pools = source.allocation_pools.iter();
        let network = Network {
            name: NetworkId::new(name),
            vlan: source.vlan.unwrap_or_default(),
            purpose,
            assigned_by: if source.is_conf { Assigner::Platform } else { Assigner::Guest },
            external: source.external,
            default_route: source.is_conf && source.external,
            routes: routes.into_iter().collect(),
            dhcp: purpose != Purpose::General,
            platform_ranges: pools.filter_map(|pool| range(pool, source, session)).collect(),
            span: name.span,
            ..Network::default()
        };
        let any = At::new(Subnet::any(draft.site.cloud.ipv6), name.span);
        let gateway = source.gateway.map(|gateway| gateway.map(Place::Address));
        let gateway = gateway.or(is_routed.then_some(Place::implied(1)));
        let request = NetworkRequest {
            network: network.name.clone(),
            subnet: (source.cidr.map(|cidr| cidr.map(Subnet::Given)))
                .or((is_routed || source.is_conf).then_some(any)),
            gateway,
            router: gateway,
            dynamic: if purpose == Purpose::Management { Dynamic::Spare } else { Dynamic::Nothing },
            ..NetworkRequest::default()
        };
        if draft.site.networks.insert(network).is_some() {
            draft.networks.push(request);
        }
    }
    draft.site.connect_routers();
}

fn purpose(name: &str, source: &format::Network) -> Purpose {
    if source.is_conf {
        Purpose::Provisioning
    } else if source.is_mgmt {
        Purpose::Management
    } else if name.to_lowercase().contains("bmc") {
        Purpose::Bmc
    } else {
        Purpose::General
    }
}

fn range(
    pool: &At<Vec<At<IpAddr>>>,
    source: &format::Network,
    session: &mut Session<'_>,
) -> Option<IpRange> {
    let diagnostic = match (&pool.value[..], source.cidr) {
        ([first, last], Some(cidr)) => {
            let (range, hosts) =
                (IpRange { first: first.value, last: last.value }, IpRange::hosts(cidr.value));
            match [first, last].into_iter().find(|end| !hosts.contains(end.value)) {
                Some(end) => OUTSIDE_SUBNET
                    .at(end.span, format!("{end} is not a host address of {cidr}"))
                    .also(cidr.span, "the subnet comes from here")
                    .help(format!("the hosts of this subnet are {hosts}")),
                None if range.size() == 0 => {
                    backward(range, first.span, last.span).severity(Severity::Error)
                }
                None => return Some(range),
            }
        }
        ([_, _], None) => {
            INVALID_VALUE.at(pool.span, "a pool needs a subnet").help("give the network a `cidr`")
        }
        _ => INVALID_VALUE.at(pool.span, "a pool is two addresses").help("write `[FIRST, LAST]`"),
    };
    session.report(diagnostic);
    None
}
