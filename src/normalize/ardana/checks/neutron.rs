//! Configuration data, and the Neutron networks in it.

use rustc_hash::FxHashSet;

use super::networks::outside;
use super::{Facts, SERVICE_PLACEMENT, twice, unique};
use crate::diagnostic::{CONFLICT, Diagnostics, INCONSISTENT, Severity, UNUSED, cause, words};
use crate::ir::{IpRange, subnets_overlap};
use crate::normalize::ardana::format::{
    Configuration, ControlPlane, EXTERNAL_BRIDGE_TAG, NetworkType, NeutronNetwork, ServiceData,
};
use crate::rules::{NO_ROUTE, backward};

pub fn check(facts: &Facts<'_, '_>, out: &mut Diagnostics) {
    let (index, planes) = (facts.index, &facts.index.sections.control_planes);
    let used: FxHashSet<&str> =
        planes.iter().flat_map(|it| index.configurations(it)).map(|it| &*it.name).collect();
    for data in &index.sections.configuration_data {
        data.services.iter().for_each(|name| _ = facts.has_service(name, out));
        data.data.networks().for_each(|network| check_addresses(network, out));
        check_service_keys(data, facts, out);
        if !used.contains(&*data.name) && data.data.networks().next().is_some() {
            let message =
                format!("no control plane names `{}`, so its networks are not built", data.name);
            out.push(
                cause!(UNUSED, "configuration-data")
                    .at(data.name.span, message)
                    .help("add it to a `configuration-data` list, or remove it"),
            );
        }
    }
    for plane in planes {
        unique("Neutron network", index.neutron_networks(plane).map(|it| &it.name), out);
        index.neutron_networks(plane).for_each(|it| check_physical_network(it, plane, facts, out));
        for data in index.configurations(plane).map(|it| &it.data) {
            data.neutron_provider_networks.iter().for_each(|it| check_routes(it, facts, out));
            check_named_networks(data, facts, out);
        }
    }
}

fn check_named_networks(data: &ServiceData, facts: &Facts<'_, '_>, out: &mut Diagnostics) {
    let known = || facts.index.sections.neutron_networks().map(|it| it.name.as_str());
    let named = [&data.cleaning_network, &data.provisioning_network, &data.amp_network_name];
    for name in named.into_iter().flatten().filter(|name| known().all(|it| it != name.value)) {
        let diagnostic = cause!(SERVICE_PLACEMENT, "unknown-neutron-network")
            .at(name.span, format!("there is no Neutron network named `{name}`"))
            .help("define it under `neutron_provider_networks`");
        out.push(diagnostic.suggest(name, known()));
    }
}

fn check_service_keys(data: &Configuration, facts: &Facts<'_, '_>, out: &mut Diagnostics) {
    let name = &data.name;
    let is_for = |service: &str| data.services.iter().any(|it| it.value == service);
    if let Some(tags) = data.network_tags.first().filter(|_| !is_for("neutron")) {
        let diagnostic = cause!(SERVICE_PLACEMENT, "network-tags-outside-neutron")
            .at(tags.span, format!("`{name}` has `network-tags`, but is not for Neutron"));
        out.push(diagnostic.help("move the tags to Neutron's data, or to the network group"));
    }
    if is_for("swift") && data.data.control_plane_rings.is_none() {
        let diagnostic = cause!(SERVICE_PLACEMENT, "swift-without-rings")
            .at(name.span, format!("`{name}` is for Swift, but has no rings"));
        out.push(diagnostic.help("add `control_plane_rings` to its `data`"));
    }
    if let Some((rings, old)) =
        data.data.control_plane_rings.zip(facts.index.sections.ring_specifications.first())
    {
        out.push(twice(
            cause!(SERVICE_PLACEMENT, "swift-rings-twice"),
            old.span,
            rings.span,
            "Swift's rings are given in two ways",
        ));
    }
    let has_dpdk = facts.index.interface_models.values().any(|it| !it.dpdk_devices.is_empty());
    if let Some(setting) = data.data.vlan_transparent.filter(|it| it.value && !has_dpdk) {
        let diagnostic = cause!(SERVICE_PLACEMENT, "vlan-transparent-without-dpdk")
            .at(setting.span, "`vlan_transparent` works only with DPDK");
        out.push(diagnostic.help("add `dpdk-devices` to an interface model, or turn it off"));
    }
}

/// Pools are only passed on, so a mistake in one is a warning.
fn check_addresses(network: &NeutronNetwork, out: &mut Diagnostics) {
    for pool in &network.allocation_pools {
        let range = IpRange { first: pool.start.value, last: pool.end.value };
        let stray = network.cidr.and_then(|cidr| {
            [pool.start, pool.end].into_iter().find_map(|it| outside(it, cidr, &network.name))
        });
        if range.first > range.last {
            out.push(backward(range, pool.start.span, pool.end.span));
        } else if let Some(diagnostic) = stray {
            out.push(diagnostic.severity(Severity::Warning));
        }
    }
    let Some(cidr) = network.cidr else { return };
    let hops = network.host_routes.iter().map(|route| route.nexthop);
    for address in [network.gateway, network.gateway_ip].into_iter().flatten().chain(hops) {
        if let Some(diagnostic) = outside(address, cidr, &network.name) {
            out.push(diagnostic);
        }
    }
}

fn check_physical_network<'m>(
    network: &NeutronNetwork,
    plane: &'m ControlPlane,
    facts: &Facts<'_, 'm>,
    out: &mut Diagnostics,
) {
    let provider = network.provider.first();
    if provider.is_some_and(|it| !matches!(it.network_type, NetworkType::Vlan | NetworkType::Flat))
    {
        return;
    }
    let groups = facts.index.network_groups.values();
    let tags = groups.flat_map(|group| facts.index.tags(group, std::slice::from_ref(plane)));
    let declared: Vec<&str> = tags.filter_map(|tag| Some(tag.physical_network()?.value)).collect();
    let (name, wanted) = (&network.name, network.physical_network());
    if declared.contains(&wanted) {
        return;
    }
    out.push(match provider.map(|it| it.physical_network.span) {
        Some(at) => cause!(SERVICE_PLACEMENT, "unknown-physical-network")
            .at(at, format!("no network group is the physical network `{wanted}`"))
            .label(format!("`{name}` reaches no server"))
            .help("tag a group with it, as its `provider-physical-network`")
            .suggest(wanted, declared),
        None => cause!(SERVICE_PLACEMENT, "neutron-network-without-provider")
            .at(name.span, format!("`{name}` has no `provider`, so it reaches no server"))
            .help(format!("give it a `provider`, or tag a group with `{EXTERNAL_BRIDGE_TAG}`")),
    });
}

fn check_routes(network: &NeutronNetwork, facts: &Facts<'_, '_>, out: &mut Diagnostics) {
    let (index, name) = (facts.index, &network.name);
    if let Some(group) = index.network_groups.get(name.as_str()) {
        let message =
            format!("a route to `{name}` could mean the Neutron network or the network group");
        out.push(twice(&CONFLICT, group.name.span, name.span, message).help("rename one of them"));
    }

    for route in network.host_routes.iter().filter(|route| !route.external) {
        let to = route.destination;
        if facts.is_whole && !index.subnets().any(|it| subnets_overlap(it, to.value)) {
            let known = words::alternatives(&index.subnets().collect::<Vec<_>>());
            let diagnostic = cause!(INCONSISTENT, "route-outside-model")
                .at(to.span, format!("{to} is no network of the model"));
            out.push(diagnostic.help(format!("write {known}, or mark the route `external: true`")));
        }
    }
    // Host routes show that the network's instances talk to the servers, which must answer.
    let mut routes = index.network_groups.values().flat_map(|group| &group.routes);
    if let Some(route) = network.host_routes.iter().find(|route| !route.external)
        && !routes.any(|route| route.value == name.value)
    {
        let has_default = index.network_groups.values().any(|group| group.has_default_route());
        let how = if has_default { "only the default route leads" } else { "no route leads" };
        let diagnostic = NO_ROUTE
            .at(name.span, format!("{how} back to `{name}`"))
            .also(route.destination.span, "its instances send traffic here");
        out.push(diagnostic.help(format!("add `{name}` to the `routes` of that network's group")));
    }
}
