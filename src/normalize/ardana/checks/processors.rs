//! CPU models and memory models.

use super::{Facts, SERVICE_PLACEMENT, idle, twice};
use crate::diagnostic::{CONFLICT, Diagnostics, INCONSISTENT, OUT_OF_RANGE, cause, words};
use crate::normalize::ardana::format::{CpuAssignment, CpuModel, MemoryModel};
use crate::rules::{overlapping, repeats};

pub fn check(facts: &Facts<'_, '_>, out: &mut Diagnostics) {
    let index = facts.index;
    for model in index.cpu_models.values() {
        check_processors(model, out);
        model.assignments.iter().for_each(|it| check_components(it, facts, out));
        let components = model.assignments.iter().flat_map(|it| it.components.iter());
        for (first, again) in repeats(components, |name| index.catalogue.canonical(name)) {
            let message = format!("`{}` assigns CPUs to `{again}` twice", model.name);
            out.push(twice(&CONFLICT, first.span, again.span, message));
        }
    }
    for pattern in facts.patterns {
        let Some((group, model)) = pattern.group.zip(index.cpu_model(pattern.server)) else {
            continue;
        };
        for assignment in &model.assignments {
            let mut known = assignment.components.iter().map(|it| index.catalogue.component(it));
            if known.all(|it| it.is_some_and(|it| !group.runs(&it.name))) {
                out.push(idle("CPUs", assignment.span, &group.cluster.name));
            }
        }
    }
    index.memory_models.values().for_each(|model| check_pages(model, out));
}

fn check_processors(model: &CpuModel, out: &mut Diagnostics) {
    let sets = model.assignments.iter().flat_map(|it| it.cpu.iter()).map(|it| &it.processor_ids);
    let ranges = || sets.clone().flat_map(|set| set.0.iter().map(move |range| (*range, set.span)));
    for ((_, first), ((id, _), again)) in overlapping(ranges(), |(range, _)| range) {
        out.push(twice(&CONFLICT, first, again, format!("processor {id} is assigned twice")));
    }
    let Some(count) = model.vm_size.as_ref().map(|size| size.vcpus) else { return };
    for ((_, id), at) in ranges().filter(|((_, last), _)| *last >= count.0) {
        let diagnostic = OUT_OF_RANGE
            .at(
                at,
                format!("a machine with {} has no processor {id}", words::count(count.0, "CPU")),
            )
            .also(count.span, "the machine's size");
        out.push(
            diagnostic.help("processors are numbered from 0; correct the ids, or raise `vcpus`"),
        );
    }
}

fn check_components(assignment: &CpuAssignment, facts: &Facts<'_, '_>, out: &mut Diagnostics) {
    for name in assignment.components.iter() {
        let Some(component) = facts.component(name, out) else { continue };
        let supported = &component.supported_resource_allocations;
        if !supported.cpu {
            let diagnostic = cause!(SERVICE_PLACEMENT, "component-without-cpus")
                .at(name.span, format!("`{name}` cannot be given CPUs"));
            out.push(diagnostic.help("remove it from the assignment"));
            continue;
        }
        for role in
            assignment.cpu.iter().map(|it| &it.role).filter(|it| !supported.cpu_roles.contains(it))
        {
            let diagnostic = cause!(SERVICE_PLACEMENT, "unknown-cpu-role")
                .at(role.span, format!("`{name}` has no CPU role `{role}`"));
            out.push(diagnostic.suggest(role, supported.cpu_roles.iter().map(|it| it.as_str())));
        }
    }
}

fn check_pages(model: &MemoryModel, out: &mut Diagnostics) {
    let pages = &model.huge_pages;
    for (first, again) in repeats(pages, |it| (it.size.value, it.numa_node)) {
        let diagnostic = twice(
            &CONFLICT,
            first.size.span,
            again.size.span,
            format!("the count of {} pages is given twice", again.size),
        );
        out.push(
            diagnostic
                .help("give each size once for the whole machine, and once for each `numa-node`"),
        );
    }
    let is_given = |size| pages.iter().any(|it| it.size.value == size && it.numa_node.is_none());
    if let Some(size) = model.default_huge_page_size.filter(|it| !is_given(it.value)) {
        let diagnostic = cause!(INCONSISTENT, "default-huge-pages").at(
            size.span,
            format!("`{}` reserves no {size} pages for the whole machine", model.name),
        );
        out.push(diagnostic.help("add that size to `huge-pages`, without a `numa-node`"));
    }
}
