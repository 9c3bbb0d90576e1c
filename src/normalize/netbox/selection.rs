//! The project's `netbox` key: which machines to take, and which profiles they get.

use rustc_hash::FxHashSet;

use super::UNTIDY_EXPORT;
use super::object::Object;
use crate::decode::{At, Map, OneOrMany, Ref};
use crate::diagnostic::{Diagnostics, INCOMPLETE, cause, words};
use crate::project::netbox::{Filter, NetBox};
use crate::project::site::ProfileName;
use crate::source::Text;

/// Each column that the filter speaks of, with its values.
fn conditions(filter: &Filter) -> impl Iterator<Item = (&'static str, &[At<Text>])> {
    let Filter { site, role, status, tag, tenant, cluster, name, .. } = filter;
    let all = [
        ("site", site),
        ("role", role),
        ("status", status),
        ("tags", tag),
        ("tenant", tenant),
        ("cluster", cluster),
        ("name", name),
    ];
    all.into_iter().filter_map(|(column, values)| Some((column, &**values.as_ref()?)))
}

pub fn is_selected(machine: &Object, settings: &NetBox) -> bool {
    let meets = |(column, values): (&str, &[At<Text>])| {
        values.iter().any(|value| machine.has(column, value))
    };
    conditions(&settings.select).all(meets) && !conditions(&settings.except).any(meets)
}

pub fn chosen<'s, V>(
    machine: &Object,
    column: &str,
    choices: &'s Map<At<Text>, V>,
) -> Option<&'s V> {
    choices.iter().find(|(value, _)| machine.has(column, value)).map(|(_, choice)| choice)
}

/// The role's profiles, and then the platform's.
pub fn profiles(machine: &Object, settings: &NetBox) -> Vec<Ref<ProfileName>> {
    let lists = [
        chosen(machine, "role", &settings.roles),
        chosen(machine, "platform", &settings.platforms),
    ];
    lists.into_iter().flatten().flat_map(|OneOrMany(names)| names).cloned().collect()
}

/// A misspelt value would silently select nothing, or leave machines without their profile.
pub fn check(machines: &[&Object], settings: &NetBox, diagnostics: &mut Diagnostics) {
    let filters = conditions(&settings.select).chain(conditions(&settings.except));
    let filtered =
        filters.flat_map(|(column, values)| values.iter().map(move |value| (column, value)));
    let mapped = [("role", &settings.roles), ("platform", &settings.platforms)]
        .into_iter()
        .flat_map(|(column, choices)| choices.iter().map(move |(value, _)| (column, value)));
    for (column, value) in filtered.chain(mapped).filter(|_| !machines.is_empty()) {
        if !machines.iter().any(|machine| machine.has_column(column)) {
            diagnostics.push_shared(&INCOMPLETE, column, |code| {
                code.at(value.span, format!("the NetBox export has no `{column}` column"))
                    .help("export it again with \"All Data\", or with that column in the view")
            });
            continue;
        }
        // Statuses and names come and go, so that one which nothing has today is no mistake.
        let is_lasting = !["status", "name"].contains(&column);
        if machines.iter().any(|machine| machine.has(column, value)) {
            continue;
        }
        let known: FxHashSet<&str> =
            machines.iter().flat_map(|machine| machine.spellings(column)).collect();
        let mut known: Vec<&str> = known.into_iter().collect();
        known.sort_unstable();
        let meant = words::did_you_mean(value, known.iter().copied());
        if is_lasting || (column == "status" && meant.is_some()) {
            let noun = column.replace("tags", "tag");
            diagnostics.push(
                cause!(UNTIDY_EXPORT, "value-not-in-export")
                    .at(value.span, format!("nothing in the export has the {noun} `{value}`"))
                    .help(meant.unwrap_or(format!("it has {}", words::listed(&known)))),
            );
        }
    }
}

/// Values that each match something may still have no machine in common.
pub fn check_outcome(machines: &[&Object], settings: &NetBox, diagnostics: &mut Diagnostics) {
    if !machines.is_empty() && !machines.iter().any(|machine| is_selected(machine, settings)) {
        let message = format!("none of {} is selected", words::count(machines.len(), "machine"));
        let diagnostic = cause!(UNTIDY_EXPORT, "nothing-selected").at(settings.span, message);
        diagnostics.push(
            diagnostic.help("a machine has to match every key of `select`, and none of `except`"),
        );
    }
}
