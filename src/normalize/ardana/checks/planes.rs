//! Control planes, what they take from each other, and regions.

use rustc_hash::FxHashSet;

use super::{Facts, SERVICE_PLACEMENT, conflict, twice, unique};
use crate::decode::{At, Ref};
use crate::diagnostic::{CONFLICT, Diagnostic, Diagnostics, INCONSISTENT, NO_EFFECT, cause};
use crate::normalize::ardana::format::{Cluster, ControlPlane, ControlPlaneName, Region};
use crate::rules::repeats;
use crate::source::Text;

pub fn check(facts: &Facts<'_, '_>, out: &mut Diagnostics) {
    let sections = facts.index.sections;
    for (first, again) in repeats(&sections.control_planes, |plane| plane.prefix().value) {
        if first.name.name != again.name.name {
            out.push(same_prefix([first, again].map(|it| (&*it.name, it.prefix()))));
        }
    }
    for plane in &sections.control_planes {
        check_clusters(plane, out);
        check_uses(plane, facts, out);
        check_configuration(plane, facts, out);
        check_region_name(plane, facts, out);
    }
    sections.regions.iter().for_each(|region| check_region(region, facts, out));
}

/// Takes the name and the prefix of each.
fn same_prefix([(one, first), (other, again)]: [(&str, At<&str>); 2]) -> Diagnostic {
    let message = format!("`{one}` and `{other}` have the same prefix, `{again}`");
    twice(&CONFLICT, first.span, again.span, message).help("give each its own")
}

fn does_not_run(name: &At<Text>, plane: &Ref<ControlPlaneName>) -> Diagnostic {
    cause!(SERVICE_PLACEMENT, "imported-component-absent")
        .at(name.span, format!("`{name}` does not run in `{plane}`"))
        .also(plane.span, "taken from here")
        .help("name the control plane that runs it")
}

fn check_clusters<'m>(plane: &'m ControlPlane, out: &mut Diagnostics) {
    if unique("cluster or resource group", plane.groups().map(|it| &it.name), out) {
        for (first, again) in repeats(plane.groups(), |it| &it.prefix().value) {
            let prefix = |it: &'m Cluster| At::new(it.prefix().as_str(), it.prefix().span);
            out.push(same_prefix([first, again].map(|it| (it.name.as_str(), prefix(it)))));
        }
    }
    plane.groups().for_each(|cluster| check_counts(cluster, out));
}

fn check_counts(cluster: &Cluster, out: &mut Diagnostics) {
    if let Some((count, bound)) = cluster.member_count.zip(cluster.min_count.or(cluster.max_count))
    {
        let diagnostic = cause!(NO_EFFECT, "count-beside-member-count")
            .at(bound.span, format!("`member-count` already sets the size of `{}`", cluster.name));
        out.push(
            diagnostic
                .also(count.span, "this is used")
                .help("keep either `member-count`, or `min-count` and `max-count`"),
        );
    } else if let Some((least, most)) =
        cluster.min_count.zip(cluster.max_count).filter(|(a, b)| a.value > b.value)
    {
        out.push(conflict(
            least.span,
            most.span,
            format!("`{}` needs at least {least} servers, but takes at most {most}", cluster.name),
        ));
    }
}

fn check_uses(plane: &ControlPlane, facts: &Facts<'_, '_>, out: &mut Diagnostics) {
    for uses in &plane.uses {
        let from = &uses.from;
        if from.name == plane.name.name {
            let diagnostic = cause!(NO_EFFECT, "plane-uses-itself")
                .at(from.span, format!("`{from}` takes components from itself"));
            out.push(diagnostic.help("name the control plane that runs them"));
            continue;
        }
        for name in
            uses.service_components.iter().filter(|it| !["any", "all"].contains(&it.as_str()))
        {
            if facts.component(name, out).is_some_and(|it| !facts.runs_in(from, &it.name)) {
                out.push(does_not_run(name, from));
            }
        }
    }
}

/// The services that have a component in the control plane.
fn services_in<'m>(plane: &str, facts: &Facts<'_, 'm>) -> FxHashSet<&'m str> {
    let groups = facts.groups.iter().filter(|group| *group.plane.name == *plane);
    let components = groups
        .flat_map(|it| it.components.iter())
        .filter_map(|it| facts.index.catalogue.component(it));
    components.map(|it| it.service.as_ref().map_or("foundation", |it| it.as_str())).collect()
}

fn check_configuration(plane: &ControlPlane, facts: &Facts<'_, '_>, out: &mut Diagnostics) {
    let (index, present) = (facts.index, services_in(&plane.name, facts));
    let own = plane.configuration_data.iter().map(|name| (name, true));
    for (name, is_own) in
        own.chain(plane.groups().flat_map(|it| &it.configuration_data).map(|name| (name, false)))
    {
        let Some(data) = index.configuration(name) else {
            continue;
        };
        let is_absent = |service: &str| {
            index.catalogue.services.contains_key(service) && !present.contains(service)
        };
        if let Some(service) =
            data.services.first().filter(|_| data.services.iter().all(|it| is_absent(it)))
        {
            let message =
                format!("`{name}` is for `{service}`, which does not run in `{}`", plane.name);
            out.push(
                cause!(SERVICE_PLACEMENT, "configuration-without-service")
                    .at(name.span, message)
                    .help("remove it, or add the service's components"),
            );
        }
        if let Some(tags) = data.network_tags.first().filter(|_| !is_own) {
            let diagnostic = cause!(INCONSISTENT, "configuration-tags")
                .at(name.span, format!("the tags of `{name}` hold for all of `{}`", plane.name));
            out.push(
                diagnostic
                    .also(tags.span, "the tags")
                    .help("name the data in the control plane itself"),
            );
        }
    }
}

fn check_region_name(plane: &ControlPlane, facts: &Facts<'_, '_>, out: &mut Diagnostics) {
    let (sections, name) = (facts.index.sections, &plane.name);
    let diagnostic = match (sections.regions.first(), &plane.region_name) {
        (Some(region), Some(own)) => cause!(SERVICE_PLACEMENT, "region-name-beside-regions")
            .at(own.span, format!("`{name}` has a `region-name`, but the model has `regions`"))
            .also(region.name.span, "the first region")
            .help("remove `region-name`"),
        (None, _)
            if sections.control_planes.get(1).is_some_and(|second| std::ptr::eq(second, plane)) =>
        {
            cause!(SERVICE_PLACEMENT, "planes-without-regions")
                .at(name.span, "the model has several control planes, but no `regions`")
                .help("add `regions`, to say which services of each are in which region")
        }
        (None, None) if sections.control_planes.len() == 1 => {
            cause!(SERVICE_PLACEMENT, "plane-without-region")
                .at(name.span, format!("`{name}` is in no region"))
                .help("give it a `region-name`")
        }
        _ => return,
    };
    out.push(diagnostic);
}

fn check_region(region: &Region, facts: &Facts<'_, '_>, out: &mut Diagnostics) {
    let mut named = Vec::new();
    for part in region.includes.iter() {
        let (plane, present) = (&part.control_plane, services_in(&part.control_plane, facts));
        for service in part.services.iter().filter(|it| it.value != "all") {
            if facts.has_service(service, out) && !present.contains(service.as_str()) {
                out.push(does_not_run(service, plane));
            }
            named.push(service);
        }
    }
    for (first, again) in repeats(named, |service| &service.value) {
        out.push(twice(
            cause!(SERVICE_PLACEMENT, "region-takes-service-twice"),
            first.span,
            again.span,
            format!("`{}` takes `{again}` twice", region.name),
        ));
    }
}
