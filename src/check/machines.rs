//! NUMA cells, disks and what is laid out on them.

mod files;
mod logins;
mod schemes;

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::have_own_names;
use crate::diagnostic::{
    CONFLICT, Diagnostics, INCONSISTENT, INVALID_VALUE, OUT_OF_RANGE, cause, words,
};
use crate::ir::{ByteSize, CpuSet, Layout, Node, Site};
use crate::rules::{overlapping, repeats};

pub fn check(node: &Node, diagnostics: &mut Diagnostics) {
    files::check(node, diagnostics);
    logins::check(node, diagnostics);
    let disks = node.disks.iter().map(|disk| (disk.name.as_str(), disk.span));
    have_own_names("disk", disks, node, diagnostics);
    check_memory(node, diagnostics);
    if !node.machine.numa.is_empty() {
        check_cell_processors(node, diagnostics);
        check_cell_memory(node, diagnostics);
    }
}

/// No system that rackc deploys starts in less, so a smaller size is a slip of the unit.
const LEAST_MEMORY: ByteSize = ByteSize::mib(64);

fn check_memory(node: &Node, diagnostics: &mut Diagnostics) {
    let (memory, at) = (node.machine.memory, node.machine.memory_span);
    if memory < LEAST_MEMORY {
        let cause = cause!(INCONSISTENT, "too-little-memory");
        diagnostics.push_shared(cause, (memory, at.direct()), |code| {
            code.at(
                at.or(node.span),
                format!("`{}` cannot boot with {memory} of memory", node.name),
            )
            .help(format!("check the unit; even a small Linux needs {LEAST_MEMORY}"))
        });
    }
}

/// libvirt refuses a domain that breaks either rule.
fn check_cell_processors(node: &Node, diagnostics: &mut Diagnostics) {
    let (name, count) = (&node.name, node.machine.cpus);
    let mut ranges = Vec::new();
    for cell in &node.machine.numa {
        let at = cell.cpus_span.or(node.span);
        match cell.cpus.parse() {
            Ok(CpuSet(own)) => ranges.extend(own.into_iter().map(|range| (range, at))),
            Err(()) => diagnostics.push_shared(&INVALID_VALUE, &cell.cpus, |code| {
                let written = words::excerpt(&cell.cpus);
                code.at(at, format!("a NUMA cell of `{name}` has the CPUs `{written}`"))
                    .help("write numbers and rising ranges, such as 0,4-7")
            }),
        }
    }
    let highest = ranges.iter().map(|&((_, last), at)| (last, at)).max();
    if let Some((last, at)) = highest.filter(|(last, _)| *last >= count) {
        diagnostics.push_shared(&OUT_OF_RANGE, (last, count), |code| {
            let has = words::count(count, "CPU");
            code.at(at, format!("`{name}` has {has}, but a NUMA cell names CPU {last}"))
                .help("CPUs are numbered from 0; correct the cell, or add CPUs")
        });
    }
    if let Some(&((_, first), ((cpu, _), at))) = overlapping(ranges, |(range, _)| range).first() {
        diagnostics.push_shared(&CONFLICT, ("cell", cpu), |code| {
            code.at(at, format!("CPU {cpu} of `{name}` is in two NUMA cells"))
                .also(first, "the other cell")
                .help("put each CPU in one cell")
        });
    }
}

fn check_cell_memory(node: &Node, diagnostics: &mut Diagnostics) {
    let total: ByteSize = node.machine.numa.iter().map(|cell| cell.memory).sum();
    let stated = node.machine.memory;
    if total != stated {
        diagnostics.push_shared(cause!(INCONSISTENT, "numa-memory"), (total, stated), |code| {
            let name = &node.name;
            let at = node.machine.memory_span.or(node.span);
            code.at(at, format!("`{name}` has {stated}, but its NUMA cells hold {total}"))
                .label(format!("the guest gets {total}"))
                .help("make the cells add up to the node's memory")
        });
    }
}

/// Nodes share layouts, so each is read once.
pub fn check_layouts(site: &Site, diagnostics: &mut Diagnostics) {
    let mut seen = FxHashSet::default();
    for node in &site.nodes {
        if let Some(layout) = node.layout.as_ref().filter(|it| seen.insert(Arc::as_ptr(it))) {
            check_layout(layout, node, diagnostics);
        }
    }
    schemes::check(site, diagnostics);
}

fn check_layout(layout: &Layout, node: &Node, diagnostics: &mut Diagnostics) {
    // A layout has no text of its own, so its disks stand for it.
    let disk = |name: &str| node.disks.iter().find(|disk| disk.name == name);
    let place_of = |group: &str| {
        let mut parts = layout.partitions.iter();
        let part = parts.find(|it| it.volume_group.as_deref() == Some(group));
        part.and_then(|it| disk(&it.disk)).map_or(node.span, |disk| disk.span.or(node.span))
    };
    for group in &layout.volume_groups {
        let name = &group.name;
        let share: u64 = group.volumes.iter().filter_map(|it| it.percent).map(u64::from).sum();
        if share > 100 {
            let message = format!("the logical volumes of `{name}` take {share}% of the group");
            let help = format!("shrink them by {}% in all", share - 100);
            diagnostics.push(OUT_OF_RANGE.at(place_of(name), message).help(help));
        }
        for (_, volume) in repeats(&group.volumes, |volume| &volume.name) {
            let message = format!("`{name}` has two logical volumes named `{}`", volume.name);
            diagnostics.push(CONFLICT.at(place_of(name), message).help("rename one of them"));
        }
    }
    let partitions = layout.partitions.iter().map(|it| {
        let span = disk(&it.disk).map_or(node.span, |disk| disk.span.or(node.span));
        (format!("a partition of `{}`", it.disk), &it.content, span)
    });
    let volumes = layout.volume_groups.iter().flat_map(|group| {
        let span = place_of(&group.name);
        // A repeated name has been reported.
        let mut names = FxHashSet::default();
        let named = group.volumes.iter().filter(move |it| names.insert(&it.name));
        named.map(move |it| (format!("`{}`", it.name), &it.content, span))
    });
    let mounted: Vec<_> = partitions
        .chain(volumes)
        .filter_map(|(what, content, span)| Some((what, content.mount.as_ref()?, span)))
        .filter(|(_, mount, _)| mount.starts_with('/'))
        .collect();
    for ((first, ..), (again, mount, span)) in repeats(&mounted, |(_, mount, _)| mount) {
        let both = if first == again {
            format!("{first} and another")
        } else {
            format!("{first} and {again}")
        };
        let message = format!("{both} are both mounted at {mount}");
        let help = "one would hide the other; move or remove it";
        diagnostics.push(cause!(INCONSISTENT, "repeated-mount").at(*span, message).help(help));
    }
}
