//! Neutron routers.

use std::collections::{BTreeMap, BTreeSet};
use std::net::IpAddr;

use rustc_hash::{FxHashMap, FxHashSet};

use super::networks::{Attachment, Fabric};
use super::resource::{Key, Properties, Value};
use super::{Stack, joined};
use crate::emit::gap;
use crate::ir::{Network, NetworkId, subnets_overlap};

/// Returns the networks that reach the outside.
pub fn add(
    stack: &mut Stack<'_>,
    fabric: &Fabric<'_>,
    external: &Key,
    routable: &[&Network],
) -> FxHashSet<NetworkId> {
    let attachments = |networks: &[&Network]| -> Vec<&Attachment> {
        networks.iter().filter_map(|network| fabric.networks.get(&network.name)).collect()
    };
    let outward: Vec<_> = routable.iter().copied().filter(|network| network.external).collect();
    let outward = apart(stack, &outward);
    for attachment in attachments(&outward) {
        attach(stack, joined(&["router_ext", &attachment.slug, "interface"]), external, attachment);
    }
    let inward = routable.iter().enumerate().filter(|(_, network)| !network.external);
    let positions: FxHashMap<_, _> = inward.map(|(at, network)| (&network.name, at)).collect();
    for router in &stack.site.routers {
        let held: BTreeSet<_> =
            stack.site.joined_by(router).filter_map(|name| positions.get(name)).collect();
        let inner: Vec<_> = held.into_iter().map(|&at| routable[at]).collect();
        let [first, second, others @ ..] = &attachments(&apart(stack, &inner))[..] else {
            continue;
        };
        let pair = joined(&[&first.slug, &second.slug]);
        let name = stack.named(&joined(&[&pair, "router"]));
        let router = stack.add(joined(&["router", &pair]), vec![], |_| Properties::Router {
            name,
            external_gateway_info: None,
        });
        attach(stack, joined(&["router", &pair, "interface"]), &router, first);
        attach(
            stack,
            joined(&["router", &second.slug, &first.slug, "interface1"]),
            &router,
            second,
        );
        for other in others {
            attach(stack, joined(&["router", &pair, &other.slug, "interface"]), &router, other);
        }
    }
    outward.into_iter().map(|network| network.name.clone()).collect()
}

/// The subnets that one router can hold: of two that overlap, only the first.
fn apart<'n>(stack: &mut Stack<'_>, networks: &[&'n Network]) -> Vec<&'n Network> {
    let (mut kept, mut by_start) = (Vec::new(), BTreeMap::<IpAddr, &Network>::new());
    for &network in networks {
        let Some(subnet) = network.cidr else { continue };
        let below = by_start.range(..=subnet.broadcast()).next_back().map(|(_, other)| *other);
        match below.filter(|other| other.cidr.is_some_and(|own| subnets_overlap(own, subnet))) {
            None => {
                by_start.insert(subnet.network(), network);
                kept.push(network);
            }
            Some(other) => {
                stack.cannot_express(gap!("heat-overlapping-route"), &network.name, || {
                    (
                        network.span,
                        format!(
                            "`{}` is not routed, because it overlaps `{}`",
                            network.name, other.name
                        ),
                        "give the networks separate subnets".into(),
                    )
                })
            }
        }
    }
    kept
}

fn attach(stack: &mut Stack<'_>, key: Key, router: &Key, to: &Attachment) {
    stack.add(key, vec![], |_| Properties::RouterInterface {
        router: Value::of(router),
        subnet: Value::of(&to.subnet),
    });
}
