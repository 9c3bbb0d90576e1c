//! Which components run together. The hardware does not depend on it, so all are warnings.

use indexmap::{IndexMap, IndexSet};

use super::{DEPRECATED, Facts, SERVICE_PLACEMENT, twice};
use crate::decode::At;
use crate::diagnostic::{Diagnostics, cause, words};
use crate::normalize::ardana::balancers::Plane;
use crate::normalize::ardana::members::Group;
use crate::rules::repeats;
use crate::source::Text;

pub fn check(facts: &Facts<'_, '_>, out: &mut Diagnostics) {
    let mut are_all_known = true;
    for plane in &facts.index.sections.control_planes {
        for listed in plane
            .common_service_components
            .iter()
            .chain(plane.groups().flat_map(|it| &it.service_components))
        {
            are_all_known &= facts.component(&listed.name, out).is_some();
        }
    }
    check_retired(facts, out);
    // An unknown name may be a slip for the very component that is missing.
    if are_all_known {
        facts.groups.iter().for_each(|group| check_neighbours(group, facts, out));
        facts.planes.iter().for_each(|plane| check_consumed(plane, facts, out));
        check_instances(facts, out);
    }
}

/// One warning for the model, since an old one has a dozen such components.
fn check_retired(facts: &Facts<'_, '_>, out: &mut Diagnostics) {
    let listed = facts.groups.iter().flat_map(|group| facts.listed(group));
    let mut by_advice: IndexMap<String, IndexSet<&Text>> = IndexMap::new();
    let mut first = None;
    for (name, component) in listed.filter(|(_, component)| !component.warnings.is_empty()) {
        let advice: Vec<_> =
            component.warnings.iter().flat_map(|text| text.0.split_whitespace()).collect();
        by_advice.entry(advice.join(" ")).or_default().insert(&component.name);
        first.get_or_insert(name);
    }
    let Some(first) = first else { return };
    let message = match by_advice.values().map(IndexSet::len).sum::<usize>() - 1 {
        0 => format!("the component `{first}` is retired"),
        more => format!("`{first}` and {} are retired", words::count(more, "more component")),
    };
    let mut diagnostic = cause!(DEPRECATED, "retired-component").at(first.span, message);
    for (advice, names) in by_advice {
        let names: Vec<_> = names.iter().map(|name| format!("`{name}`")).collect();
        diagnostic = diagnostic.note(format!("{}: {advice}", names.join(", ")));
    }
    out.push(
        diagnostic
            .help("they still get their names and ports; remove them when the cloud is upgraded"),
    );
}

fn check_neighbours<'m>(group: &Group<'m>, facts: &Facts<'_, 'm>, out: &mut Diagnostics) {
    let (cluster, catalogue) = (&group.cluster.name, facts.index.catalogue);
    for (name, component) in facts.listed(group) {
        let excluded = component.conflicts.iter().map(|it| catalogue.canonical(&it.name));
        for other in excluded.filter(|other| group.runs(other)) {
            let at = facts
                .listed(group)
                .find(|(_, it)| it.name.value == *other)
                .map_or(name.span, |it| it.0.span);
            let (first, again) = (at.min(name.span), at.max(name.span));
            let mut pair = [&component.name.value, other];
            pair.sort();
            let message = format!("{} cannot run on the same server", words::listed(&pair));
            out.push(twice(
                cause!(SERVICE_PLACEMENT, "exclusive-components"),
                first,
                again,
                message,
            ));
        }
    }
    for everywhere in catalogue
        .components
        .values()
        .filter(|it| it.must_be_on_all_servers && !group.runs(&it.name))
    {
        let (name, plane) = (&everywhere.name, &group.plane.name);
        let diagnostic = cause!(SERVICE_PLACEMENT, "component-on-every-server")
            .at(plane.span, format!("`{name}` must run on every server of `{plane}`"));
        out.push(
            diagnostic
                .also(cluster.span, "this lacks it")
                .help("add it to `common-service-components`"),
        );
    }
}

fn check_consumed<'m>(plane: &Plane<'_, 'm>, facts: &Facts<'_, 'm>, out: &mut Diagnostics) {
    let mut missing: IndexMap<&Text, (At<&Text>, IndexSet<&Text>)> = IndexMap::new();
    for (name, component) in
        plane.groups.iter().filter(|it| !it.members.is_empty()).flat_map(|it| facts.listed(it))
    {
        let receivers = component
            .provides_data
            .iter()
            .flat_map(|it| &it.to)
            .filter_map(|it| facts.index.catalogue.component(&it.name));
        // Data can be handed to a component in any control plane.
        let absent = receivers.filter(|it| !facts.planes.iter().any(|plane| plane.runs(&it.name)));
        for needed in facts.consumed(component).chain(absent) {
            // One that must be somewhere or everywhere has a rule of its own.
            let has_own_rule = needed.must_be_on_a_server || needed.must_be_on_all_servers;
            if !has_own_rule && facts.supplier(plane.plane, &needed.name).is_none() {
                missing
                    .entry(&needed.name)
                    .or_insert((name, IndexSet::new()))
                    .1
                    .insert(&component.name);
            }
        }
    }
    for (needed, (first, users)) in missing {
        let diagnostic = cause!(SERVICE_PLACEMENT, "missing-dependency")
            .at(
                first.span,
                format!("`{first}` needs `{needed}`, which `{}` does not have", plane.plane.name),
            )
            .help("add it to a cluster, or take it from another control plane with `uses`");
        let others: Vec<_> = users.into_iter().skip(1).collect();
        out.push(if others.is_empty() {
            diagnostic
        } else {
            diagnostic.note(format!("it is also needed by {}", words::listed(&others)))
        });
    }
}

fn check_instances(facts: &Facts<'_, '_>, out: &mut Diagnostics) {
    let single =
        facts.groups.iter().flat_map(|group| facts.listed(group).map(move |it| (group, it)));
    let single = single.filter(|(_, (_, component))| component.can_only_have_one_instance);
    for ((one, (first, _)), (other, (again, _))) in repeats(single, |(_, (_, it))| &it.name.value) {
        if one.key != other.key {
            let message = format!(
                "`{again}` can run in one cluster only, but is in `{}` and `{}`",
                one.cluster.name, other.cluster.name
            );
            out.push(twice(
                cause!(SERVICE_PLACEMENT, "single-cluster-component"),
                first.span,
                again.span,
                message,
            ));
        }
    }
    let Some(plane) = facts.index.sections.control_planes.first() else { return };
    for component in facts.index.catalogue.components.values().filter(|it| it.must_be_on_a_server) {
        if !facts.planes.iter().any(|plane| plane.runs(&component.name)) {
            let diagnostic = cause!(SERVICE_PLACEMENT, "required-component")
                .at(plane.name.span, format!("no server runs `{}`", component.name));
            out.push(diagnostic.help("add it to the `service-components` of a cluster"));
        }
    }
}
