//! `networks` and `racks` to the networks of the IR.

use ipnet::IpNet;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::decode::{At, span_of};
use crate::diagnostic::{INCONSISTENT, INVALID_VALUE, cause, duplicate};
use crate::ir::{
    Assigner, Bounds, ByKey, Draft, Dynamic, Ends, Forward, Host, Network, NetworkId,
    NetworkRequest, NetworkSpans, Place, Segment, SegmentId, Site, Subnet, Uplink, Yields, names,
};
use crate::project::Project;
use crate::project::site::{NetworkSpec, RackNetwork};
use crate::session::Session;
use crate::source::{Span, Text};

/// The IR networks behind each name, in each rack or in none. The second of two is the IPv6 twin.
pub type Names<'p> = FxHashMap<(&'p str, Option<&'p str>), Vec<NetworkId>>;

pub fn add<'p>(project: &'p Project, draft: &mut Draft, session: &mut Session<'_>) -> Names<'p> {
    let mut made = Names::default();
    let parts = project
        .racks
        .iter()
        .flat_map(|(rack, spec)| spec.networks.iter().map(move |part| (&*part.0, (&**rack, part))));
    let in_racks: ByKey<&str, _> = parts.collect();
    let routed_to: FxHashSet<&str> = project
        .networks
        .iter()
        .flat_map(|(_, spec)| &spec.routes)
        .map(|target| &**target)
        .collect();
    for (name, spec) in project.networks.iter() {
        if names::file_name(name) != **name {
            let diagnostic =
                INVALID_VALUE.at(name.span, format!("`{name}` cannot be the name of a network"));
            session.report(diagnostic.help("use letters, digits, `-` and `_`"));
        }
        let parts: Vec<_> = in_racks.get(name).collect();
        let is_routed = !parts.is_empty() || !spec.routes.is_empty() || routed_to.contains(&**name);
        let mut builder = Builder {
            spec,
            group: (!parts.is_empty()).then(|| name.name.clone()),
            is_routed,
            draft,
            session,
        };
        if parts.is_empty() || spec.cidr.is_some() {
            made.insert((name, None), builder.add(name, name.span, None));
        }
        for (rack, (at, part)) in parts {
            made.insert(
                (name, Some(rack)),
                builder.add(&format!("{name}-{rack}"), at.span, Some(&part.0)),
            );
        }
    }
    add_routes(project, &made, &mut draft.site);
    made
}

/// Each part of a network reaches its other parts, and all parts of those that it names.
fn add_routes(project: &Project, made: &Names<'_>, site: &mut Site) {
    let parts: ByKey<&str, _> = made.iter().map(|((name, _), ids)| (*name, ids)).collect();
    let with_parts = project
        .networks
        .iter()
        .flat_map(|(name, spec)| parts.get(name).map(move |own| (&**name, spec, own)));
    for (name, spec, own) in with_parts {
        let wanted: FxHashSet<&str> =
            spec.routes.iter().map(|named| &**named).chain([name]).collect();
        let others =
            wanted.into_iter().flat_map(|other| parts.get(other)).filter(|ids| *ids != own);
        let mut targets: Vec<_> = others.flatten().cloned().collect();
        targets.sort_by_cached_key(|target| site.networks.position(target));
        for id in own {
            if let Some(network) = site.networks.get_mut(id) {
                network.routes.clone_from(&targets);
            }
        }
    }
}

struct Builder<'a, 's, 'i> {
    spec: &'a NetworkSpec,
    group: Option<Text>,
    is_routed: bool,
    draft: &'a mut Draft,
    session: &'s mut Session<'i>,
}

/// `10.0.0.128/24` is more likely a slip for `/25` than a way to write `10.0.0.0/24`.
fn check_host_bits(at: Span, session: &mut Session<'_>) {
    let written = session.sources.text(at).trim_matches(['"', '\'']).parse::<IpNet>();
    if let Some(written) = written.ok().filter(|it| *it != it.trunc()) {
        let subnet = written.trunc().to_string();
        let diagnostic =
            cause!(INCONSISTENT, "host-bits").at(at, format!("{written} is read as {subnet}"));
        let help = format!("write {subnet}, or correct the prefix length");
        session.report(diagnostic.help(help).replace_with(&subnet, false));
    }
}

fn is_ipv6(subnet: &Subnet) -> bool {
    match subnet {
        Subnet::Given(subnet) => subnet.addr().is_ipv6(),
        Subnet::Within { blocks, .. } => blocks.iter().any(|block| block.addr().is_ipv6()),
    }
}

/// Whether a place can be meant for a subnet of this family. An index is meant for both.
pub fn suits(place: Place, is_ipv6: bool) -> bool {
    !matches!(place, Place::Address(address) if address.is_ipv6() != is_ipv6)
}

impl Builder<'_, '_, '_> {
    fn add(&mut self, name: &str, span: Span, part: Option<&RackNetwork>) -> Vec<NetworkId> {
        let spec = self.spec;
        let subnets = self.subnets(name, span, part);
        let is_dual = subnets.len() == 2;
        let vlan = part.and_then(|part| part.vlan).or(spec.vlan);
        let mut ids: Vec<NetworkId> = Vec::new();
        for subnet in subnets {
            let is_ipv6 = subnet.as_deref().is_some_and(is_ipv6);
            let id = NetworkId::new(&if ids.is_empty() {
                name.to_owned()
            } else {
                format!("{name}-v6")
            });
            let network = Network {
                name: id.clone(),
                vlan: vlan.map(|vlan| vlan.value).unwrap_or_default(),
                twin_of: ids.first().cloned(),
                group: self.group.clone(),
                assigned_by: if subnet.is_some() { Assigner::Platform } else { Assigner::Guest },
                external: spec.nat,
                default_route: spec.default_route.unwrap_or(spec.nat),
                dhcp: spec.dhcp && subnet.is_some() && spec.bridge.is_none(),
                mtu: spec.mtu.map(|mtu| mtu.0),
                span,
                written: NetworkSpans {
                    subnet: span_of(&subnet),
                    pool: spec.pool.map_or(Span::NONE, |Ends([_, last])| last.span),
                    routes: spec.routes.first().map_or(Span::NONE, |route| route.span),
                    vlan: span_of(&vlan),
                    mtu: span_of(&spec.mtu),
                },
                ..Network::default()
            };
            let request =
                self.request(&network, subnet, part, |place| !is_dual || suits(place, is_ipv6));
            if let Some(first) = self.draft.site.networks.get(&id) {
                self.session.report(duplicate("network", &id, span, first.span));
                continue;
            }
            self.draft.site.networks.insert(network);
            self.draft.networks.push(request);
            ids.push(id);
        }
        if let Some((bridge, id)) = spec.bridge.as_ref().zip(ids.first()) {
            self.draft.site.segments.insert(Segment {
                name: SegmentId(id.0.clone()),
                host: Some(Host::local().name),
                network: Some(id.clone()),
                forward: Some(Forward::Bridge),
                uplinks: vec![Uplink {
                    host_interface: Some(bridge.value.clone()),
                    ..Uplink::default()
                }],
                span: bridge.span,
                ..Segment::default()
            });
        }
        ids
    }

    /// IPv4 first. A layer 2 network has one entry, which is empty.
    fn subnets(
        &mut self,
        name: &str,
        span: Span,
        part: Option<&RackNetwork>,
    ) -> Vec<Option<At<Subnet>>> {
        let spec = self.spec;
        let given = part.map(|it| &it.cidr).or(spec.cidr.as_ref()).map_or(&[][..], |it| it);
        let kept = match given {
            [] => return vec![(!spec.layer2).then(|| At::new(Subnet::any(false), span))],
            [_] if !spec.layer2 => given,
            [one, other] if !spec.layer2 && is_ipv6(one) != is_ipv6(other) => given,
            [.., last] => {
                let message = format!("`{name}` has too many subnets");
                let help = "give at most one IPv4 and one IPv6 subnet, and none with `layer2`";
                self.session.report(INVALID_VALUE.at(last.span, message).help(help));
                &given[..1]
            }
        };
        kept.iter().for_each(|subnet| check_host_bits(subnet.span, self.session));
        let mut kept = kept.to_vec();
        kept.sort_by_key(|subnet| is_ipv6(subnet));
        kept.into_iter().map(Some).collect()
    }

    fn request(
        &self,
        network: &Network,
        subnet: Option<At<Subnet>>,
        part: Option<&RackNetwork>,
        is_meant: impl Fn(Place) -> bool,
    ) -> NetworkRequest {
        let spec = self.spec;
        let gateways = part.and_then(|it| it.gateway.as_ref()).or(spec.gateway.as_ref());
        let given =
            gateways.and_then(|all| all.iter().copied().find(|place| is_meant(place.value)));
        let has_gateway =
            given.is_some() || self.is_routed || network.external || network.default_route;
        let router = given.unwrap_or(Place::implied(1));
        let router_yields = match given {
            None if !has_gateway => Yields::ToAnyone,
            // The host is the way out, so a guest on its address is more likely a slip.
            None if network.external => Yields::ToHardware,
            _ => Yields::ToWritten,
        };
        let range = |ends: Option<Ends>| -> Option<Bounds> {
            ends.map(|it| it.0).filter(|it| is_meant(it[0].value))
        };
        let is_one_address = matches!(subnet.as_deref(), Some(Subnet::Given(own)) if own.prefix_len() == own.max_prefix_len());
        NetworkRequest {
            network: network.name.clone(),
            subnet,
            gateway: has_gateway.then_some(router),
            gateway_may_be_outside: true,
            router_yields,
            router: Some(router).filter(|_| has_gateway || !is_one_address),
            pool: range(spec.pool).into_iter().collect(),
            dynamic: range(spec.dynamic).map_or(Dynamic::Nothing, Dynamic::Range),
            ..NetworkRequest::default()
        }
    }
}
