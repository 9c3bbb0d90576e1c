//! The rules that are about Ardana's own vocabulary. The rest are in `check`, on the IR.
//!
//! A rule reads each definition once, or each [`Pattern`] of servers, so its cost does not grow
//! with the servers. It points at the definition, so a shared cause is reported once.

mod balancers;
mod connections;
mod definitions;
mod disks;
mod facts;
mod interfaces;
mod network_groups;
mod networks;
mod neutron;
mod nics;
mod placement;
mod planes;
mod processors;
mod servers;
mod settings;
mod tags;
mod virtual_machines;

use std::fmt::Display;

pub use network_groups::refer_to_route_targets;

use super::balancers::Plane;
use super::index::Index;
use super::members::Group;
use super::servers::Pattern;
use crate::decode::At;
use crate::diagnostic::{CONFLICT, Code, Diagnostic, Diagnostics, cause, codes, duplicate, words};
use crate::ir::Draft;
use crate::rules::repeats;
use crate::source::{Span, Text};
use facts::Facts;

codes! {
    /// The model names a service, component or network tag that rackc has no definition of, so it
    /// gets no ports or VIP names and needs no network of its own. If it is the site's own, pass
    /// the folder of its definition with `--services`.
    UNKNOWN_SERVICE: Warning = "unknown-service" => Ardana("
        cpu-models:
          - name: PINNED
            assignments: [{components: [nova-compute-kmv], cpu: [{processor-ids: 2-7, role: vm}]}]
    ");

    /// The services are placed in a way that Ardana would refuse or could not run: one lacks
    /// another that it needs, two exclude each other, or one has no balancer, region or network.
    /// The hardware can be built regardless.
    SERVICE_PLACEMENT by cause: Warning = "service-placement", whole_model => Ardana("
        regions: [{name: east, includes: [{control-plane: main, services: [swift]}]}]
    ");

    /// Ardana still reads this setting, component or tag, but has retired or replaced it.
    DEPRECATED by cause: Warning = "deprecated" => Ardana("
        network-groups: [{name: STORAGE, tags: [nova.compute.iscsi]}]
    ");
}

pub fn run<'m>(
    index: &Index<'m>,
    groups: &[Group<'m>],
    patterns: &[Pattern<'_, 'm>],
    draft: &Draft,
    out: &mut Diagnostics,
) {
    let planes = Plane::all(groups, index).collect();
    let facts = Facts { index, planes, groups, patterns, draft, is_whole: !out.has_errors() };
    // A rule whose error leaves a hole comes before those that would fall into it.
    let rules = [
        definitions::check,
        networks::check,
        network_groups::check,
        interfaces::check,
        servers::check,
        tags::check,
        neutron::check,
        nics::check,
        disks::check,
        processors::check,
        virtual_machines::check,
        planes::check,
        balancers::check,
        placement::check,
        connections::check,
        settings::check,
    ];
    rules.into_iter().for_each(|rule| rule(&facts, out));
}

fn undefined<'k>(noun: &str, name: &At<Text>, known: impl Iterator<Item = &'k Text>) -> Diagnostic {
    let diagnostic = UNKNOWN_SERVICE.at(name.span, format!("rackc knows no {noun} named `{name}`"));
    match words::closest(name, known.map(Text::as_str)) {
        Some(near) => {
            diagnostic.help(format!("did you mean `{}`?", near.word)).replace_with(near.word, false)
        }
        None => diagnostic.help("if it is the site's own, pass its definition with `--services`"),
    }
}

/// Reports each name that is given twice, and returns whether there is none.
fn unique<'n>(
    noun: &str,
    names: impl IntoIterator<Item = &'n At<Text>>,
    out: &mut Diagnostics,
) -> bool {
    let mut are_distinct = true;
    for (first, again) in repeats(names, |name| &name.value) {
        out.push(duplicate(noun, again, again.span, first.span));
        out.mark_model_partial();
        are_distinct = false;
    }
    are_distinct
}

/// Something that may be written once, and is written again.
fn twice(code: &'static Code, first: Span, again: Span, message: impl Display) -> Diagnostic {
    code.at(again, message)
        .label("again here")
        .also(first, "first here")
        .help("keep only one of them")
}

/// Two settings that exclude each other.
fn conflict(at: Span, other: Span, message: impl Display) -> Diagnostic {
    CONFLICT
        .at(at, message)
        .also(other, "this rules it out")
        .help("change or remove one of the two")
}

/// Hardware that is set aside for components of which none runs in the cluster.
fn idle(what: &str, at: Span, cluster: &At<Text>) -> Diagnostic {
    cause!(SERVICE_PLACEMENT, "idle-hardware")
        .at(at, format!("nothing in `{cluster}` uses these {what}"))
        .also(cluster.span, "the servers are in here")
        .help("name a component that runs there")
}
