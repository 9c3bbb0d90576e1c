//! Model networks and Neutron networks to the networks of the IR.

use std::net::IpAddr;

use ipnet::IpNet;
use rustc_hash::FxHashMap;

use super::format::{self, EXTERNAL_BRIDGE_TAG, NetworkGroup, NetworkType, NeutronNetwork};
use super::index::Index;
use crate::decode::{At, span_of};
use crate::ir::{
    Assigner, Draft, Dynamic, Network, NetworkId, NetworkRequest, NetworkSpans, Place, Purpose,
    Subnet, Vlan,
};
use crate::lock::Lock;
use crate::source::Span;

/// The subnet that Ardana gives the external network when the model defines none.
const DEFAULT_EXTERNAL_SUBNET: &str = "172.31.0.0/16";

/// The tagged Neutron networks that reach every port of each network group.
pub type Cabling<'m> = FxHashMap<&'m str, Vec<NetworkId>>;

pub fn add<'m>(index: &Index<'m>, lock: &Lock, draft: &mut Draft) -> Cabling<'m> {
    for &network in index.networks.values() {
        add_model_network(network, index, draft);
    }
    draft.platform_follows_nodes = true;
    let mut neutron = Neutron { index, cabling: Cabling::default(), by_name: FxHashMap::default() };
    for plane in &index.sections.control_planes {
        for data in index.configurations(plane).map(|it| &it.data) {
            data.neutron_external_networks
                .iter()
                .for_each(|it| neutron.add(it, true, plane, draft));
            data.neutron_provider_networks
                .iter()
                .for_each(|it| neutron.add(it, false, plane, draft));
        }
    }
    if !neutron.by_name.values().any(|(_, is_external)| *is_external) {
        add_default_external(index, draft);
    }
    add_routes(index, &neutron.by_name, draft);
    draft.site.connect_routers();
    add_gateways(index, lock, draft);
    neutron.cabling
}

fn place(address: At<IpAddr>) -> At<Place> {
    address.map(Place::Address)
}

fn add_model_network(source: &format::Network, index: &Index<'_>, draft: &mut Draft) {
    let group = index.network_groups.get(&*source.network_group);
    let purpose = purpose(source, group.copied(), index);
    let mut balancers =
        index.sections.control_planes.iter().flat_map(|plane| index.balancers(plane));
    let is_public = balancers.any(|(balancer, on)| {
        *on.name == *source.network_group && balancer.roles.iter().any(|it| it.value == "public")
    });
    let default_route = group.is_some_and(|group| group.has_default_route());
    let network = Network {
        name: NetworkId::new(&source.name),
        vlan: source.vlan(),
        group: Some(source.network_group.name.clone()),
        purpose,
        assigned_by: if purpose == Purpose::Provisioning {
            Assigner::Platform
        } else {
            Assigner::Guest
        },
        external: purpose != Purpose::General || is_public || default_route,
        default_route,
        dhcp: purpose != Purpose::General || is_for_bmcs(source),
        mtu: group.and_then(|group| group.mtu).map(|mtu| mtu.0),
        span: source.name.span,
        written: NetworkSpans {
            subnet: span_of(&source.cidr),
            pool: source.addresses.last().map_or(span_of(&source.end_address), |range| range.span),
            vlan: span_of(&source.vlanid.filter(|_| source.tagged_vlan)),
            mtu: span_of(&group.and_then(|group| group.mtu)),
            routes: group
                .and_then(|group| group.routes.first())
                .map_or(Span::NONE, |route| route.span),
        },
        ..Network::default()
    };
    let mut pool: Vec<_> = source
        .addresses
        .iter()
        .map(|it| [it.first, it.last].map(|end| place(At::new(end, it.span))))
        .collect();
    if pool.is_empty() && (source.start_address.is_some() || source.end_address.is_some()) {
        pool.push([
            source.start_address.map_or(Place::implied(1), place),
            source.end_address.map_or(Place::implied(-2), place),
        ]);
    }
    // A pool cannot be meant for a subnet that rackc chooses.
    pool.retain(|_| source.cidr.is_some());
    draft.networks.push(NetworkRequest {
        network: network.name.clone(),
        subnet: source.cidr.map(|cidr| cidr.map(Subnet::Given)),
        gateway: source.gateway_ip.map(place),
        pool,
        withheld: source.vips.iter().map(|vip| place(vip.address)).collect(),
        dynamic: if purpose == Purpose::Management { Dynamic::Spare } else { Dynamic::Nothing },
        ..NetworkRequest::default()
    });
    draft.site.networks.insert(network);
}

fn is_for_bmcs(network: &format::Network) -> bool {
    network.name.to_lowercase().contains("bmc")
}

fn purpose(network: &format::Network, group: Option<&NetworkGroup>, index: &Index<'_>) -> Purpose {
    let is_inside = |cidr: IpNet| index.install_subnets().any(|subnet| subnet.contains(&cidr));
    let holds_server =
        |cidr: IpNet| index.sections.servers.iter().any(|it| cidr.contains(&it.ip_addr.value));
    // Where `baremetal` picks no network, the servers' own addresses do.
    let is_conf = |cidr| is_inside(cidr) || (!index.subnets().any(is_inside) && holds_server(cidr));
    if network.cidr.is_some_and(|cidr| is_conf(cidr.value)) {
        Purpose::Provisioning
    } else if group.is_some_and(|it| it.component_endpoints.iter().any(|it| it.value == "default"))
    {
        Purpose::Management
    } else if is_for_bmcs(network) {
        Purpose::Bmc
    } else {
        Purpose::General
    }
}

struct Neutron<'a, 'm> {
    index: &'a Index<'m>,
    cabling: Cabling<'m>,
    /// The IR network that each Neutron network became, and whether it is external.
    by_name: FxHashMap<&'m str, (NetworkId, bool)>,
}

impl<'m> Neutron<'_, 'm> {
    fn add(
        &mut self,
        source: &'m NeutronNetwork,
        is_external: bool,
        plane: &'m format::ControlPlane,
        draft: &mut Draft,
    ) {
        let vlan = match source.provider.first().map(|it| (it.network_type, it.segmentation_id)) {
            None | Some((NetworkType::Flat, _)) => Vlan::UNTAGGED,
            Some((NetworkType::Vlan, Some(id))) => Vlan::try_from(id.0 as u16).unwrap_or_default(),
            // Neutron chooses the VLAN or tunnels the network, so the hardware never sees it.
            Some(_) => return,
        };
        let declares = |tag: &&format::Tagged| {
            tag.physical_network().is_some_and(|it| it.value == source.physical_network())
        };
        let mut groups = self.index.network_groups.values().copied();
        let group = groups
            .find(|group| self.index.tags(group, std::slice::from_ref(plane)).iter().any(declares));
        let next_hop = source.host_routes.first().map(|route| route.nexthop);
        let gateway = source.gateway.or(source.gateway_ip).or(next_hop).map(place);
        let carrier = group
            .and_then(|group| self.index.networks_in(&group.name).first())
            .filter(|_| !vlan.is_tagged());
        let carrier = carrier.and_then(|it| draft.site.networks.position(&it.name));

        // An untagged Neutron network is its carrier, unless that has another subnet.
        let is_compatible =
            |request: &NetworkRequest| match (request.subnet.as_deref(), source.cidr) {
                (Some(Subnet::Given(own)), Some(cidr)) => *own == cidr.value,
                _ => true,
            };
        let earlier = self.by_name.get(source.name.as_str());
        let same = carrier.or(earlier.and_then(|(id, _)| draft.site.networks.position(id)));
        let position = match same.filter(|&position| is_compatible(&draft.networks[position])) {
            Some(position) => position,
            None => {
                let mut name = source.name.to_string();
                while draft.site.networks.get(&name).is_some() {
                    name.push_str("-neutron");
                }
                let name = NetworkId::new(&name);
                let twin_of = carrier.map(|position| draft.networks[position].network.clone());
                let replaces_twin =
                    twin_of.as_ref().is_some_and(|carrier| self.can_be_replaced(carrier, draft));
                if let Some(group) = group.filter(|_| vlan.is_tagged()) {
                    self.cabling.entry(&group.name).or_default().push(name.clone());
                }
                draft
                    .networks
                    .push(NetworkRequest { network: name.clone(), ..NetworkRequest::default() });
                draft.site.networks.insert(Network {
                    // Routes name it as they would a group.
                    group: Some(name.0.clone()),
                    name,
                    vlan,
                    twin_of,
                    replaces_twin,
                    span: source.name.span,
                    written: NetworkSpans {
                        vlan: span_of(
                            &source.provider.first().and_then(|provider| provider.segmentation_id),
                        ),
                        ..NetworkSpans::default()
                    },
                    ..Network::default()
                });
                draft.networks.len() - 1
            }
        };
        let request = &mut draft.networks[position];
        request.subnet = request.subnet.take().or(source.cidr.map(|cidr| cidr.map(Subnet::Given)));
        request.gateway = gateway.or(request.gateway);
        if let Some(network) = draft.site.networks.get_mut(&request.network) {
            network.external |= is_external;
            network.written.subnet = span_of(&request.subnet);
        }
        self.by_name.insert(&source.name, (request.network.clone(), is_external));
    }

    /// The Heat generator gives a carrier the Neutron network's subnet, and drops the model's own.
    /// That cannot work where the cloud serves addresses from the model's.
    fn can_be_replaced(&self, carrier: &NetworkId, draft: &Draft) -> bool {
        let has_own_subnet =
            self.index.networks.get(&**carrier).is_some_and(|source| source.cidr.is_some());
        let network = &draft.site.networks[carrier];
        let is_replaced = draft.site.networks.iter().any(|twin| twin.replaced() == Some(carrier));
        has_own_subnet && !network.dhcp && !is_replaced
    }
}

fn add_default_external(index: &Index<'_>, draft: &mut Draft) {
    let planes = &index.sections.control_planes;
    let tagged = index.network_groups.values().filter(|group| {
        index.tags(group, planes).iter().any(|tag| tag.name.value == EXTERNAL_BRIDGE_TAG)
    });
    let Some(source) = tagged.flat_map(|group| index.networks_in(&group.name)).next() else {
        return;
    };
    let request =
        draft.site.networks.position(&source.name).map(|position| &mut draft.networks[position]);
    if let Some((network, request)) = draft.site.networks.get_mut(&source.name).zip(request) {
        network.external = true;
        let default = DEFAULT_EXTERNAL_SUBNET
            .parse()
            .ok()
            .map(|it| At::new(Subnet::Given(it), source.name.span));
        request.subnet = request.subnet.take().or(default);
    }
}

fn add_routes(index: &Index<'_>, neutron: &FxHashMap<&str, (NetworkId, bool)>, draft: &mut Draft) {
    for source in index.networks.values() {
        let Some(group) = index.network_groups.get(&*source.network_group) else { continue };
        let members =
            |group: &str| index.networks_in(group).iter().map(|it| NetworkId::new(&it.name));
        let siblings = index
            .networks_in(&group.name)
            .iter()
            .filter(|it| source.cidr.is_some() && it.cidr.is_some());
        let named = group.routes.iter().flat_map(|route| {
            members(route).chain(neutron.get(route.as_str()).map(|it| it.0.clone()))
        });
        let targets: indexmap::IndexSet<_> =
            siblings.map(|it| NetworkId::new(&it.name)).chain(named).collect();
        if let Some(network) = draft.site.networks.get_mut(&source.name) {
            network.routes = targets.into_iter().filter(|target| *target != network.name).collect();
        }
    }
}

/// A routed network needs a subnet and a gateway, and the platform plays every gateway.
fn add_gateways(index: &Index<'_>, lock: &Lock, draft: &mut Draft) {
    // Ardana gives out the first address of a network that names no gateway.
    let locked = lock.former_holders();
    let is_ipv6 = index.virt.ipv6.unwrap_or(index.install_subnets().any(|it| it.addr().is_ipv6()));
    for (network, request) in draft.site.networks.iter().zip(&mut draft.networks) {
        if network.external
            || draft.site.routers.iter().any(|router| router.networks.contains(&network.name))
        {
            request.subnet.get_or_insert_with(|| At::new(Subnet::any(is_ipv6), network.span));
            let first = index
                .networks
                .get(&*network.name)
                .and_then(|it| Place::Index(1).within(it.cidr?.value));
            let is_first_taken =
                index.sections.servers.iter().any(|server| Some(server.ip_addr.value) == first)
                    || first.is_some_and(|first| locked.contains_key(&first));
            request.gateway.get_or_insert(Place::implied(if is_first_taken { -2 } else { 1 }));
        }
        request.router = request.gateway;
    }
}
