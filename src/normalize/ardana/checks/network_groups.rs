//! Network groups: their endpoints, their routes, and whether anything uses them.

use rustc_hash::FxHashSet;

use super::{Facts, SERVICE_PLACEMENT, twice};
use crate::decode::Named;
use crate::diagnostic::{
    CONFLICT, Diagnostics, INCOMPLETE, INCONSISTENT, NO_EFFECT, UNUSED, cause, unknown, words,
};
use crate::ir::names::dns_label;
use crate::normalize::ardana::format::{NetworkGroup, NetworkGroupName, Sections};
use crate::normalize::ardana::interfaces::needed_groups;
use crate::rules::repeats;
use crate::session::Session;

/// A route that is neither `default` nor a Neutron network refers to a network group.
pub fn refer_to_route_targets(sections: &Sections, session: &mut Session<'_>) {
    let neutron = sections.neutron_networks();
    let others: FxHashSet<&str> = neutron.map(|it| it.name.as_str()).chain(["default"]).collect();
    let groups: FxHashSet<&str> = sections.network_groups.iter().map(|it| &*it.name).collect();
    let routes = sections.network_groups.iter().flat_map(|group| &group.routes);
    for route in routes.filter(|route| !others.contains(route.as_str())) {
        let is_slip = !groups.contains(route.as_str())
            && words::misspelt(route, others.iter().copied()).is_some();
        if is_slip {
            session.report(unknown("route target", route, route.span, others.iter().copied()));
            session.diagnostics.mark_model_partial();
        } else {
            session.symbols.refer(NetworkGroupName::KIND, route.value.clone(), route.span);
        }
    }
}

pub fn check(facts: &Facts<'_, '_>, out: &mut Diagnostics) {
    let (index, groups) = (facts.index, || facts.index.network_groups.values().copied());
    let interfaces = index.interface_models.values().flat_map(|it| it.network_interfaces.iter());
    let cabled: FxHashSet<&str> = interfaces.flat_map(|it| it.groups()).map(|it| &**it).collect();
    let routed: FxHashSet<&str> =
        groups().flat_map(|it| &it.routes).map(|it| it.as_str()).collect();
    for group in groups() {
        let name = &group.name;
        if let Some(route) = group.routes.iter().find(|route| route.value == name.name) {
            let diagnostic = cause!(NO_EFFECT, "route-to-itself")
                .at(route.span, format!("`{name}` has a route to itself"));
            out.push(diagnostic.help("remove it; the networks of a group always reach each other"));
        }
        let is_cabled = cabled.contains(&**name);
        if index.networks_in(name).is_empty() {
            let is_missed = is_cabled && is_wanted(name, facts);
            let code =
                if is_missed { &INCOMPLETE } else { cause!(UNUSED, "group-without-network") };
            let diagnostic = code.at(name.span, format!("the group `{name}` has no network"));
            out.push(diagnostic.help(format!("add a network with `network-group: {name}`")));
            if is_missed {
                out.mark_model_partial();
            }
        } else if !is_cabled && (!routed.contains(&**name) || !group.load_balancers.is_empty()) {
            let diagnostic = cause!(UNUSED, "group-without-interface")
                .at(name.span, format!("no interface model has the group `{name}`"));
            out.push(diagnostic.help("add it to an interface's `network-groups`, or remove it"));
        }
    }
    check_endpoints(facts, out);
    check_suffixes(facts, out);
    if let Some(first) =
        groups().next().filter(|_| !index.network_groups.contains_key("MANAGEMENT"))
    {
        let diagnostic = cause!(SERVICE_PLACEMENT, "no-management-group")
            .at(first.name.span, "no network group is named `MANAGEMENT`");
        out.push(
            diagnostic.help("Ardana's playbooks look for that name; give it to the main group"),
        );
    }
}

/// Whether a server would take an address in the group.
fn is_wanted(name: &str, facts: &Facts<'_, '_>) -> bool {
    facts.patterns.iter().any(|pattern| {
        let Some((group, model)) = pattern.group.zip(facts.index.interface_model(pattern.server))
        else {
            return false;
        };
        let is_needed = needed_groups(group, facts.index).contains(name);
        model.network_interfaces.iter().any(|interface| {
            interface.forced_network_groups.iter().any(|forced| **forced == *name)
                || is_needed && interface.network_groups.iter().any(|listed| **listed == *name)
        })
    })
}

fn check_endpoints(facts: &Facts<'_, '_>, out: &mut Diagnostics) {
    let groups = facts.index.network_groups.values();
    let listed =
        || groups.clone().flat_map(|group| group.endpoints().map(move |it| (&group.name, it)));
    for (_, name) in listed().filter(|(_, name)| name.value != "default") {
        facts.component(name, out);
    }
    for ((one, first), (other, again)) in
        repeats(listed(), |(_, it)| facts.index.catalogue.canonical(it))
    {
        if one.name != other.name {
            let message = format!("`{again}` is an endpoint of both `{one}` and `{other}`");
            out.push(twice(&CONFLICT, first.span, again.span, message));
        }
    }
}

/// A server's addresses are named by their groups' suffixes.
fn check_suffixes(facts: &Facts<'_, '_>, out: &mut Diagnostics) {
    for pattern in facts.patterns.iter().filter(|pattern| pattern.group.is_some()) {
        let groups = pattern.addressed.iter().map(|(_, group)| *group);
        for (first, again) in repeats(groups, |it: &NetworkGroup| dns_label(it.suffix())) {
            let (one, other, suffix) = (&first.name, &again.name, again.suffix());
            if one.name != other.name {
                let message = format!(
                    "addresses on `{one}` and `{other}` get the same name, ending in `{suffix}`"
                );
                let diagnostic = twice(
                    cause!(INCONSISTENT, "repeated-hostname-suffix"),
                    one.span,
                    other.span,
                    message,
                );
                out.push(diagnostic.help("give each group its own `hostname-suffix`"));
            }
        }
    }
}
