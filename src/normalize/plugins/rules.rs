//! Whether nodes may have the roles that they are given: conflicts, restrictions and limits.

use rustc_hash::FxHashMap;
use serde_json::Value as Json;

use super::catalogue::{Catalogue, Defined, PRIMARY};
use super::cohorts::{Assignment, is_deployed};
use super::condition::Condition;
use super::format::{RestrictionRule, Role};
use super::package::Package;
use super::settings::Settings;
use crate::diagnostic::{Diagnostic, INVALID_VALUE, NO_EFFECT, Severity, cause, codes, words};
use crate::ir::Site;
use crate::lock::Lock;
use crate::project::plugins::Entry;
use crate::session::Session;
use crate::source::Text;

codes! {
    /// A node has two roles of which one lists the other under `conflicts`, or two nodes are both
    /// named as a role's primary.
    pub ROLE_CONFLICT: Error = "role-conflict" => Project("
        release: newton-10.0
        nodes: {all-in-one: {role: [controller, compute]}}
    ");

    /// A restriction applies: its condition is true of the cluster's settings. This is an error
    /// for a role, which Fuel refused too, and a warning for a plugin or one of its settings.
    pub RESTRICTED: Error = "restricted", whole_model => Project("
        release: newton-10.0
        nodes: {osd: {role: [ceph-osd]}}
    ");

    /// A role has fewer or more nodes than its `limits` allow. Fuel deployed such a cluster, so
    /// this is a warning. Fewer nodes than recommended draw a note.
    ROLE_LIMIT: Warning = "role-limit", whole_model => Project("
        release: newton-10.0
        nodes: {worker: {role: [compute]}}
    ");

    /// A node has a role whose plugin is disabled, or was in the project when `rackc.lock` was
    /// written and is not any more. Its volumes, VIPs and tasks would vanish. Take the role from
    /// the node first. To keep it as a plain label, delete it from `roles` in the lock file.
    ROLE_WITHDRAWN: Error = "role-withdrawn", whole_model => Project("
        nodes: {web: {role: [cache]}}
        #> rackc.lock
        version: 1
        roles: {cache: cache-plugin}
    ");
}

/// Adds why the restriction applies.
pub fn explained(diagnostic: Diagnostic, rule: &RestrictionRule) -> Diagnostic {
    let mut diagnostic = diagnostic.also(rule.condition.span, "this is true");
    diagnostic.notes.extend(rule.message.iter().map(|it| one_line(&it.0)));
    diagnostic.help("change what the condition reads, under `cluster` or the plugin's `settings`")
}

fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

pub fn check_withdrawn(
    catalogue: &Catalogue<'_>,
    disabled: &[(Package, Entry)],
    lock: &Lock,
    site: &Site,
    session: &mut Session<'_>,
) {
    let mut withdrawn = FxHashMap::default();
    for (role, plugin) in &lock.roles {
        withdrawn.insert(role.as_str(), (&plugin.value, "no longer provides it", plugin.span));
    }
    for (package, entry) in disabled {
        let cause = (package.name(), "is disabled", entry.enabled.span);
        withdrawn.extend(package.roles.iter().map(|(role, _)| (role.0.as_str(), cause)));
    }
    withdrawn.retain(|role, _| catalogue.role(role).is_none());
    if withdrawn.is_empty() {
        return;
    }
    for node in site.nodes.iter().filter(|node| is_deployed(node)) {
        for role in &node.roles {
            let plain = role.strip_prefix(PRIMARY).and_then(|it| withdrawn.get(it));
            let Some(&(plugin, state, at)) = withdrawn.get(role.as_str()).or(plain) else {
                continue;
            };
            session.diagnostics.push_shared(&ROLE_WITHDRAWN, role, |code| {
                let message = format!(
                    "`{}` has the role `{role}`, but the plugin `{plugin}` {state}",
                    node.name
                );
                code.at(node.span, message)
                    .also(at, format!("the role is from `{plugin}`"))
                    .help("bring the plugin back, or take the role from the node")
            });
        }
    }
}

pub fn check(
    catalogue: &Catalogue<'_>,
    assignment: &Assignment<'_>,
    settings: &Settings,
    site: &Site,
    session: &mut Session<'_>,
) {
    conflicts(catalogue, assignment, site, session);
    misspelt_conflicts(catalogue, session);
    // A site that uses only its plugins' roles needs no controller.
    let uses_built_in = catalogue
        .roles
        .iter()
        .any(|(name, it)| it.package.is_built_in && assignment.count(name) > 0);
    for (name, role) in
        catalogue.roles.iter().filter(|(_, it)| uses_built_in || !it.package.is_built_in)
    {
        let restrictions = &role.item.restrictions;
        let barrier = match assignment.count(name) {
            0 => settings.likely_barrier(restrictions),
            _ => settings.barrier(restrictions, session),
        };
        let Some(rule) = barrier else {
            limits(name, role, assignment, settings, site, session);
            continue;
        };
        for node in assignment.holders(name, site) {
            session.diagnostics.push_shared(&RESTRICTED, name, |code| {
                let message =
                    format!("`{}` cannot have the role `{name}` in this cluster", node.name);
                explained(code.at(node.span, message), rule)
            });
        }
    }
}

/// A role may name one of a plugin that is not in use, so only a near miss is reported.
fn misspelt_conflicts(catalogue: &Catalogue<'_>, session: &mut Session<'_>) {
    let known = || catalogue.roles.keys().map(|name| name.as_str());
    let lists = catalogue.roles.values().filter_map(|role| role.item.conflicts.as_ref());
    for name in lists.flat_map(|list| list.iter()) {
        if known().all(|role| role != name.as_str()) && words::misspelt(name, known()).is_some() {
            let diagnostic = cause!(NO_EFFECT, "unknown-role")
                .at(name.span, format!("there is no role named `{name}`"));
            session.report(diagnostic.suggest(name, known()));
        }
    }
}

fn conflicts(
    catalogue: &Catalogue<'_>,
    assignment: &Assignment<'_>,
    site: &Site,
    session: &mut Session<'_>,
) {
    let declared = |role: &Text, other: &Text| {
        let listed = catalogue.roles[role].item.conflicts.as_ref()?;
        listed.iter().find(|it| it.value == *other || it.value == "*")
    };
    for (node, roles) in &assignment.nodes {
        for (index, second) in roles.iter().enumerate() {
            for first in &roles[..index] {
                let Some(rule) = declared(first, second).or(declared(second, first)) else {
                    continue;
                };
                let pair = (first.min(second), first.max(second));
                session.diagnostics.push_shared(&ROLE_CONFLICT, pair, |code| {
                    let message = format!("`{node}` cannot be both `{first}` and `{second}`");
                    code.at(site.nodes[node].span, message)
                        .also(rule.span, "the conflict is declared here")
                        .help("put the roles on different nodes")
                });
            }
        }
    }
}

fn limits(
    name: &Text,
    role: &Defined<'_, Role>,
    assignment: &Assignment<'_>,
    settings: &Settings,
    site: &Site,
    session: &mut Session<'_>,
) {
    let (own, count) = (&role.item.limits, assignment.count(name));
    let mut bounds =
        [&own.min, &own.max, &own.recommended].map(|it| it.as_ref().map(|it| (it, None)));
    for rule in &own.overrides {
        if rule.condition.holds(settings.scope(true), session) == Some(true) {
            for (bound, new) in bounds.iter_mut().zip([&rule.min, &rule.max, &rule.recommended]) {
                *bound = new.as_ref().map(|it| (it, rule.message.as_ref())).or(*bound);
            }
        }
    }
    let [min, max, recommended] = bounds.map(|bound| {
        let (condition, reason) = bound?;
        Some((number(condition, settings, session)?, condition.span, reason)).filter(|it| it.0 > 0)
    });
    let (demand, severity, (bound, declared, reason)) = match (min, max, recommended) {
        (Some(it), ..) if count < it.0 => ("needs at least", Severity::Warning, it),
        (_, Some(it), _) if count > it.0 => ("allows at most", Severity::Warning, it),
        (.., Some(it)) if (1..it.0).contains(&count) => ("works best with", Severity::Note, it),
        _ => return,
    };
    let message =
        format!("the role `{name}` {demand} {}, but has {count}", words::count(bound, "node"));
    let culprit = assignment.holders(name, site).take(bound + 1).last().map(|node| node.span);
    let at = culprit.unwrap_or(if role.package.is_built_in { site.span } else { declared });
    let mut diagnostic = ROLE_LIMIT.at(at, message).also(declared, "the limit").severity(severity);
    diagnostic.notes.extend(reason.map(|it| one_line(&it.0)));
    let (remedy, noun) =
        if count < bound { ("give the role to", "more node") } else { ("take it from", "node") };
    let nodes = words::count(bound.abs_diff(count), noun);
    session.report(diagnostic.help(format!("{remedy} {nodes}")));
}

fn number(bound: &Condition, settings: &Settings, session: &mut Session<'_>) -> Option<usize> {
    let value = bound.evaluate(settings.scope(true), session)?;
    let number = match &value {
        Json::String(text) => text.trim().parse().ok(),
        other => other.as_bool().map(i64::from).or(other.as_i64()),
    };
    if number.is_none() {
        let diagnostic = INVALID_VALUE.at(bound.span, "this limit does not give a whole number");
        session.report(diagnostic.help("write a number, or the path of a setting that holds one"));
    }
    usize::try_from(number?).ok()
}
