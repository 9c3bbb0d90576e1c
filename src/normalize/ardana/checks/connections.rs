//! Whether the servers of each cluster are connected to what their components need.

use indexmap::IndexMap;

use super::servers::for_all;
use super::{Facts, SERVICE_PLACEMENT, twice};
use crate::diagnostic::{Code, Diagnostics, INCONSISTENT, cause};
use crate::normalize::ardana::format::{Component, Interface, InterfaceModel, NetworkGroup};
use crate::normalize::ardana::index::Index;
use crate::normalize::ardana::interfaces::needed_groups;
use crate::normalize::ardana::members::Group;
use crate::normalize::ardana::servers::Pattern;
use crate::rules::{NO_ROUTE, repeats};
use crate::source::Span;

/// A network group that the servers of a cluster need, and the first component that does.
struct Need<'m> {
    on: &'m NetworkGroup,
    user: &'m Component,
    /// The component that is reached there. Without one, `user` itself must be on the group.
    target: Option<&'m Component>,
}

pub fn check(facts: &Facts<'_, '_>, out: &mut Diagnostics) {
    let mut needs = IndexMap::new();
    for pattern in facts.patterns {
        let Some((group, model)) = pattern.group.zip(facts.index.interface_model(pattern.server))
        else {
            continue;
        };
        if !is_served(pattern, group, model, facts.index, out) {
            continue;
        }
        check_host_name(pattern, model.name.span, out);
        check_repeats(pattern, out);
        for need in needs.entry(&group.key).or_insert_with(|| needs_of(group, facts, out)).iter() {
            check_need(need, pattern, group, facts.index, out);
        }
    }
}

/// Whether the servers' rack has a network of each group that they need on their interfaces.
fn is_served<'m>(
    pattern: &Pattern<'_, 'm>,
    group: &Group<'m>,
    model: &InterfaceModel,
    index: &Index<'m>,
    out: &mut Diagnostics,
) -> bool {
    let server = pattern.server;
    let named = model.network_interfaces.iter().flat_map(Interface::own_groups);
    let mut absent = named.filter(|it| index.network_for(server, it).is_none());
    let Some(name) = absent.find(|it| needed_groups(group, index).contains(&***it)) else {
        return true;
    };
    let rack = server.server_group.as_deref().and_then(|it| index.server_groups.get(it));
    let describe = |code: &'static Code| {
        code.at(server.id.span, format!("no network of `{name}` reaches `{}`", server.id))
            .also(name.span, "its components need this group")
            .also(
                rack.map_or(Span::NONE, |it| it.name.span),
                "neither this nor a group above it lists one",
            )
            .help("list one of the group's networks in the server's server group")
    };
    for_all(pattern, &NO_ROUTE, (&name.name, server.server_group.as_deref()), describe, out);
    false
}

fn check_host_name(pattern: &Pattern<'_, '_>, model: Span, out: &mut Diagnostics) {
    let mut naming = pattern.addressed.iter().filter(|(_, it)| it.hostname).map(|(_, it)| &it.name);
    let Some(first) = naming.next() else {
        if let Some(server) = pattern.servers.iter().find(|it| it.hostname.is_none()) {
            let diagnostic = cause!(SERVICE_PLACEMENT, "no-hostname-group")
                .at(model, "these interfaces have no address on a group with `hostname: true`")
                .also(server.id.span, "so the host name of this server has no suffix");
            out.push(diagnostic.help("set `hostname: true` on a group that every server is on"));
        }
        return;
    };
    if let Some(again) = naming.find(|it| it.name != first.name) {
        out.push(twice(
            cause!(INCONSISTENT, "two-hostname-groups"),
            first.span,
            again.span,
            format!("`{first}` and `{again}` both give servers their host name"),
        ));
    }
}

/// Ardana names an interface by its VLAN alone, and gives a server one address on each network.
fn check_repeats(pattern: &Pattern<'_, '_>, out: &mut Diagnostics) {
    for ((first, _), (again, group)) in repeats(&pattern.addressed, |(link, _)| &link.network) {
        let message =
            format!("`{}` is on both `{}` and `{}`", group.name, first.device, again.device);
        let diagnostic =
            twice(cause!(INCONSISTENT, "group-on-two-interfaces"), first.span, again.span, message);
        out.push(diagnostic.help("keep it on one, or bond the two"));
    }
    let tagged = pattern.node.links.iter().filter(|link| link.configured && link.vlan.is_tagged());
    for (first, again) in repeats(tagged, |link| link.vlan) {
        if first.device != again.device && first.network != again.network {
            let message = format!(
                "`{}` and `{}` both have VLAN {} on one server",
                first.network, again.network, again.vlan
            );
            out.push(
                twice(
                    cause!(INCONSISTENT, "vlan-twice-on-server"),
                    first.span,
                    again.span,
                    message,
                )
                .help("give one of them another `vlanid`"),
            );
        }
    }
}

fn needs_of<'m>(group: &Group<'m>, facts: &Facts<'_, 'm>, out: &mut Diagnostics) -> Vec<Need<'m>> {
    let index = facts.index;
    let mut needs = IndexMap::new();
    let mut add = |on: &'m NetworkGroup, user, target: Option<&'m Component>| {
        needs.entry((&on.name.name, target.is_some())).or_insert(Need { on, user, target });
    };
    for (name, user) in facts.listed(group) {
        if let Some((on, _)) =
            index.endpoint_group(&user.name).filter(|_| !user.endpoints.is_empty())
        {
            add(on, user, None);
        }
        for tag in user.network_tags.iter().filter(|tag| tag.required || tag.expected) {
            let has_tag = |it: &&&'m NetworkGroup| {
                index
                    .tags(it, std::slice::from_ref(group.plane))
                    .iter()
                    .any(|it| it.name.value == tag.name)
            };
            match index.network_groups.values().find(has_tag) {
                Some(on) => add(on, user, None),
                None => {
                    let message =
                        format!("`{name}` needs a network group with the tag `{}`", tag.name);
                    out.push(
                        cause!(SERVICE_PLACEMENT, "missing-network-tag")
                            .at(name.span, message)
                            .help("add the tag to a group's `tags`"),
                    );
                }
            }
        }
        for target in facts.consumed(user).filter(|it| !it.endpoints.is_empty()) {
            let Some(plane) = facts.supplier(group.plane, &target.name) else { continue };
            let is_balanced = target.endpoints.iter().any(|endpoint| endpoint.has_vip);
            let balancer = plane
                .balancers
                .iter()
                .find(|it| is_balanced && plane.serves(it.0, &target.name, "internal"));
            if let Some(on) =
                balancer.map(|it| it.1).or_else(|| Some(index.endpoint_group(&target.name)?.0))
            {
                add(on, user, Some(target));
            }
        }
    }
    // A group that the servers must be on needs no route as well.
    let direct: Vec<_> = needs.keys().filter(|key| !key.1).map(|key| key.0).collect();
    needs.into_iter().filter(|(key, _)| !key.1 || !direct.contains(&key.0)).map(|it| it.1).collect()
}

fn check_need(
    need: &Need<'_>,
    pattern: &Pattern<'_, '_>,
    group: &Group<'_>,
    index: &Index<'_>,
    out: &mut Diagnostics,
) {
    let (on, user, cluster) = (&need.on.name, &need.user.name, &group.cluster.name);
    let own = || pattern.addressed.iter().map(|(_, group)| group);
    if own().any(|it| it.name.name == on.name) {
        return;
    }
    // A tag needs only the cable.
    let is_cabled = pattern.node.links.iter().any(|link| {
        index.networks.get(&*link.network).is_some_and(|it| it.network_group.name == on.name)
    });
    let diagnostic = match need.target.map(|target| &target.name) {
        None if need.user.endpoints.is_empty() && is_cabled => return,
        None => cause!(SERVICE_PLACEMENT, "missing-connection")
            .at(
                cluster.span,
                format!("`{user}` needs an address on `{on}`, which servers of `{cluster}` lack"),
            )
            .also(pattern.server.id.span, "one of the servers")
            .help(format!(
                "put `{on}` on an interface, and list one of its networks in the servers' group"
            )),
        Some(_) if own().flat_map(|it| &it.routes).any(|route| route.value == on.name) => return,
        Some(target) => {
            let how = if own().any(|it| it.has_default_route()) {
                "only the default route"
            } else {
                "no route"
            };
            NO_ROUTE
                .at(cluster.span, format!("servers of `{cluster}` have {how} to `{on}`"))
                .label(format!("`{user}` reaches `{target}` there"))
                .help(format!("add `{on}` to the `routes` of a group that they are on"))
        }
    };
    let model = index.interface_model(pattern.server).map_or(Span::NONE, |it| it.name.span);
    out.push(diagnostic.also(model, "their interfaces"));
}
