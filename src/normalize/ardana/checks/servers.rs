//! Server groups, and each server's rack, address and chance of being used.

use rustc_hash::FxHashSet;

use super::{Facts, conflict, twice};
use crate::decode::{Def, Ref};
use crate::diagnostic::{
    CONFLICT, Code, Diagnostic, Diagnostics, INCONSISTENT, UNUSED, cause, codes, words,
};
use crate::ir::IpRange;
use crate::normalize::ardana::format::{Network, Server};
use crate::normalize::ardana::servers::Pattern;
use crate::rules::{OUTSIDE_SUBNET, repeats};

codes! {
    /// A server cannot be reached at its `ip-addr`. Either none of its interfaces has the group of
    /// the network that holds the address, or its rack has another network of that group.
    UNREACHABLE_SERVER: Error = "unreachable-server", whole_model => Ardana("
        network-groups: [{name: STORAGE}]
        networks: [{name: STORAGE-NET, network-group: STORAGE, vlanid: 7, cidr: 10.7.0.0/24}]
        servers: [{id: worker2, ip-addr: 10.7.0.21, role: WORKER-ROLE}]
    ");
}

pub fn check(facts: &Facts<'_, '_>, out: &mut Diagnostics) {
    check_tree(facts, out);
    check_rack_networks(facts, out);
    for pattern in facts.patterns {
        check_rack(pattern, facts, out);
        match pattern.home {
            Some(home) => check_home(pattern, home, facts, out),
            None if !facts.index.has_every_subnet => {}
            None => pattern.servers.iter().for_each(|server| homeless(server, facts, out)),
        }
    }
}

/// Reports a problem that every server of the pattern has.
pub fn for_all(
    pattern: &Pattern<'_, '_>,
    code: &'static Code,
    cause: impl std::hash::Hash + Copy,
    describe: impl Fn(&'static Code) -> Diagnostic,
    out: &mut Diagnostics,
) {
    pattern.servers.iter().for_each(|_| out.push_shared(code, cause, &describe));
}

fn check_tree(facts: &Facts<'_, '_>, out: &mut Diagnostics) {
    let groups = || facts.index.server_groups.values();
    let children =
        || groups().flat_map(|it| it.server_groups.iter().map(move |child| (&it.name, child)));
    for ((one, first), (other, again)) in repeats(children(), |(_, child)| &child.name) {
        let code = if one.name == other.name {
            cause!(INCONSISTENT, "server-group-in-two-groups")
        } else {
            &CONFLICT
        };
        out.push(twice(
            code,
            first.span,
            again.span,
            format!("`{again}` is inside both `{one}` and `{other}`"),
        ));
    }
    // Each group is walked through once, so a walk that meets itself has found a new cycle.
    let mut done = FxHashSet::default();
    for (_, child) in children() {
        let walk: Vec<&str> =
            facts.index.ancestry(Some(child)).take_while(|it| done.insert(*it)).collect();
        let next = walk.last().and_then(|last| facts.index.parents.get(last));
        if let Some(start) = walk.iter().position(|it| Some(it) == next) {
            let cycle = &walk[start..];
            let is_step = |(parent, member): &(&Def<_>, &Ref<_>)| {
                cycle.contains(&&***parent) && cycle.contains(&&***member)
            };
            let mut steps: Vec<_> = children().filter(is_step).collect();
            let closing = steps.pop().map_or(child, |(_, member)| member);
            let mut diagnostic = CONFLICT
                .at(closing.span, format!("the server group `{closing}` is inside itself"))
                .note(format!("the cycle is {}", words::listed(cycle)));
            for (parent, member) in steps {
                diagnostic = diagnostic.also(member.span, format!("this is inside `{parent}`"));
            }
            out.push(diagnostic.help("remove one of them from the `server-groups` of its parent"));
            out.mark_model_partial();
        }
    }
}

fn check_rack_networks(facts: &Facts<'_, '_>, out: &mut Diagnostics) {
    let index = facts.index;
    for rack in index.server_groups.values() {
        let listed = rack
            .networks
            .iter()
            .filter_map(|it| Some((it, &index.networks.get(&**it)?.network_group.name)));
        for ((first, _), (again, group)) in repeats(listed, |(_, group)| group) {
            let code = if first.name == again.name {
                cause!(INCONSISTENT, "server-group-networks")
            } else {
                &CONFLICT
            };
            let message = format!(
                "`{}` lists `{first}` and `{again}`, both of the group `{group}`",
                rack.name
            );
            out.push(twice(code, first.span, again.span, message));
        }
    }
    // A group's only network reaches every server, listed or not.
    let unlisted = index.networks.values().filter(|it| !index.listed_networks.contains(&*it.name));
    for (first, again) in repeats(unlisted, |it| &it.network_group.name) {
        let (name, group) = (&again.name, &again.network_group);
        let diagnostic = cause!(UNUSED, "network-without-server-group")
            .at(name.span, format!("no server group lists `{name}`, so no server gets it"))
            .also(first.name.span, format!("servers get this network of `{group}`"));
        out.push(diagnostic.help("list each network in the server group that it reaches"));
    }
}

fn check_rack(pattern: &Pattern<'_, '_>, facts: &Facts<'_, '_>, out: &mut Diagnostics) {
    let (index, server) = (facts.index, pattern.server);
    if server.server_group.is_none() && !index.server_groups.is_empty() && facts.is_whole {
        let describe = |code: &'static Code| {
            code.at(server.id.span, format!("`{}` is in no server group", server.id))
                .label("it is in no failure zone, and gets no network that a server group lists")
                .help("give it a `server-group`")
        };
        for_all(pattern, cause!(INCONSISTENT, "no-server-group"), "no rack", describe, out);
    }
    let is_within = |zones: Vec<&str>| {
        let mut above = index.ancestry(server.server_group.as_deref());
        zones.is_empty() || server.server_group.is_none() || above.any(|it| zones.contains(&it))
    };
    let taking = || facts.groups.iter().filter(|group| group.cluster.takes(&server.role));
    if pattern.group.is_none() && !taking().any(|group| is_within(group.zones())) {
        let describe = |code: &'static Code| {
            let help = match taking().next() {
                Some(group) => format!("move it to {}", words::alternatives(&group.zones())),
                None => format!(
                    "add `{}` to the `server-role` of a cluster or resource group",
                    server.role
                ),
            };
            code.at(
                server.id.span,
                format!("no cluster or resource group can pick `{}`", server.id),
            )
            .help(help)
        };
        for_all(
            pattern,
            cause!(UNUSED, "server-without-cluster"),
            &server.role.name,
            describe,
            out,
        );
    }
}

fn homeless(server: &Server, facts: &Facts<'_, '_>, out: &mut Diagnostics) {
    out.push_shared(&OUTSIDE_SUBNET, server.server_group.as_deref(), |code| {
        let subnets: Vec<_> = facts.index.networks.values().filter_map(|it| it.cidr).collect();
        let (name, address) = (&server.id, server.ip_addr);
        code.at(address.span, format!("no network holds {address}, the address of `{name}`")).help(
            format!("correct it, or add its network; the model has {}", words::listed(&subnets)),
        )
    });
    out.mark_model_partial();
}

fn check_home<'m>(
    pattern: &Pattern<'_, 'm>,
    home: &Network,
    facts: &Facts<'_, 'm>,
    out: &mut Diagnostics,
) {
    let (server, address, group) = (pattern.server, pattern.server.ip_addr, &home.network_group);
    let Some(model) = facts.index.interface_model(server) else { return };
    let subnet_of = |name: &str| facts.index.networks.get(name)?.cidr;
    let carrier = pattern
        .addressed
        .iter()
        .find(|(link, _)| subnet_of(&link.network).is_some_and(|it| it.contains(&address.value)));
    let Some((link, _)) = carrier else {
        let describe = |code: &'static Code| {
            let message =
                format!("{address} is on `{}`, which does not reach `{}`", home.name, server.id);
            let diagnostic = code.at(address.span, message);
            if !model
                .network_interfaces
                .iter()
                .flat_map(|it| it.groups())
                .any(|it| it.name == group.name)
            {
                let help = format!("add `{group}` to an interface, or correct the address");
                return diagnostic
                    .also(model.name.span, format!("no interface here has `{group}`"))
                    .help(help);
            }
            let rack = server.server_group.as_ref().map_or(server.id.span, |it| it.span);
            let instead = facts.index.network_for(server, group).map(|it| format!("`{}`", it.name));
            diagnostic
                .also(
                    rack,
                    format!(
                        "of `{group}`, this gets {}",
                        instead.as_deref().unwrap_or("no network")
                    ),
                )
                .help("correct the address or the server group, or list the network there")
        };
        let cause = (&home.name.name, &model.name.name, server.server_group.as_deref());
        return for_all(pattern, &UNREACHABLE_SERVER, cause, describe, out);
    };
    let mut devices = model.network_interfaces.iter().map(|interface| &interface.device);
    if let Some(device) = devices.find(|it| it.name.value == link.device && it.is_given_away()) {
        let message =
            format!("`{}` belongs to instances, so servers cannot be reached on it", device.name);
        out.push(conflict(link.span, device.name.span, message));
        out.mark_model_partial();
    }
    check_pool(pattern, home, out);
}

/// rackc can give a server any address of the subnet, but Ardana only one of the pool.
fn check_pool(pattern: &Pattern<'_, '_>, home: &Network, out: &mut Diagnostics) {
    let pool = home.pool();
    let is_host = |server: &&&Server| {
        home.cidr.is_some_and(|it| IpRange::hosts(it.value).contains(*server.ip_addr))
    };
    let strays =
        pattern.servers.iter().filter(|it| !pool.iter().any(|range| range.contains(*it.ip_addr)));
    for server in strays.filter(|it| is_host(it) && !pool.is_empty()) {
        out.push_shared(
            cause!(INCONSISTENT, "address-outside-pool"),
            ("pool", &home.name.name),
            |code| {
                code.at(
                    server.ip_addr.span,
                    format!("{} is outside the pool of `{}`", server.ip_addr, home.name),
                )
                .also(home.name.span, format!("this has {}", words::listed(&pool)))
                .help("Ardana refuses such an address; widen the pool, or move the server into it")
            },
        );
    }
}
