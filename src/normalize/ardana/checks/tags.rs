//! The tags of network groups, and their settings.

use super::{DEPRECATED, Facts, SERVICE_PLACEMENT, twice, undefined};
use crate::decode::{At, span_of};
use crate::diagnostic::{
    CONFLICT, Diagnostics, INCONSISTENT, INVALID_VALUE, NO_EFFECT, OUT_OF_RANGE, cause, words,
};
use crate::normalize::ardana::format::{
    ControlPlane, EXTERNAL_BRIDGE_TAG, NetworkGroup, PHYSICAL_NETWORK_KEY, Tagged,
};
use crate::rules::{overlapping, repeats};

const VLAN: &str = "neutron.networks.vlan";
const VXLAN: &str = "neutron.networks.vxlan";
const FLAT: &str = "neutron.networks.flat";
/// For each tag that takes ranges of ids: its key, and the highest id.
const RANGES: [(&str, &str, u32); 2] =
    [(VLAN, "tenant-vlan-id-range", 4094), (VXLAN, "tenant-vxlan-id-range", 16_777_215)];

pub fn check(facts: &Facts<'_, '_>, out: &mut Diagnostics) {
    let index = facts.index;
    let added = index.sections.configuration_data.iter().flat_map(|it| &it.network_tags);
    let own = index.network_groups.values().flat_map(|group| &group.tags);
    for tag in own.chain(added.flat_map(|it| it.tags.iter())) {
        check_name(tag, facts, out);
        check_settings(tag, out);
        check_ranges(tag, out);
    }
    for plane in &index.sections.control_planes {
        check_plane(plane, facts, out);
    }
}

fn check_name(tag: &Tagged, facts: &Facts<'_, '_>, out: &mut Diagnostics) {
    let declared = || facts.index.catalogue.components.values().flat_map(|it| &it.network_tags);
    let name = &tag.name;
    match declared().find(|it| it.name == name.value).map(|it| &it.deprecated) {
        None => _ = out.push(undefined("network tag", name, declared().map(|it| &it.name))),
        Some(Some(advice)) => {
            out.push(
                cause!(DEPRECATED, "retired-tag")
                    .at(name.span, format!("the tag `{name}` is retired"))
                    .help(advice.0.trim()),
            );
        }
        Some(None) => {}
    }
}

fn check_settings(tag: &Tagged, out: &mut Diagnostics) {
    let name = tag.name.as_str();
    if ![VLAN, VXLAN, FLAT, EXTERNAL_BRIDGE_TAG].contains(&name) {
        return;
    }
    let is_physical = name == VLAN || name == FLAT;
    let ranges = RANGES.iter().filter(|it| it.0 == name).map(|it| it.1);
    let keys: Vec<&str> = ranges.chain(is_physical.then_some(PHYSICAL_NETWORK_KEY)).collect();
    let entries = tag.settings.iter().flat_map(|settings| settings.entries());
    let mut has_strangers = false;
    for entry in entries.filter(|entry| !keys.contains(&entry.name())) {
        let message = format!("the tag `{name}` has no setting `{}`", words::excerpt(entry.name()));
        let diagnostic =
            cause!(NO_EFFECT, "unknown-tag-setting").at(entry.key.span, message).help("remove it");
        out.push(diagnostic.suggest(entry.name(), keys.iter().copied()));
        has_strangers = true;
    }
    if is_physical && tag.physical_network().is_none() && !has_strangers {
        let message = format!("the tag `{name}` names no physical network");
        out.push(
            cause!(SERVICE_PLACEMENT, "tag-without-physical-network")
                .at(tag.name.span, message)
                .help(format!("add `{PHYSICAL_NETWORK_KEY}` under it")),
        );
    }
}

/// Ranges are written `FIRST:LAST`, with commas between them.
fn check_ranges(tag: &Tagged, out: &mut Diagnostics) {
    let Some(&(name, key, highest)) = RANGES.iter().find(|it| it.0 == tag.name.value) else {
        return;
    };
    let Some(node) = tag.settings.as_ref().and_then(|it| it.get(key)).filter(|it| !it.is_null())
    else {
        return;
    };
    let Some(text) = node.text() else { return };
    let ranges = text.split(',').map(|range| {
        let (first, last) = range.split_once(':')?;
        Some((first.trim().parse::<u32>().ok()?, last.trim().parse::<u32>().ok()?))
            .filter(|it| it.0 <= it.1)
    });
    let Some(ranges) = ranges.collect::<Option<Vec<_>>>() else {
        let message = format!("`{key}` needs rising ranges, not `{}`", words::excerpt(text));
        out.push(
            INVALID_VALUE
                .at(node.span, message)
                .help("write FIRST:LAST, such as 1000:1100,2000:2100"),
        );
        return;
    };
    let lowest = u32::from(name == VLAN);
    if let Some((first, last)) = ranges.iter().find(|it| it.0 < lowest || it.1 > highest) {
        let diagnostic =
            OUT_OF_RANGE.at(node.span, format!("{first}:{last} has ids that do not exist"));
        out.push(diagnostic.help(format!("stay within {lowest}:{highest}")));
    }
    for (one, other) in overlapping(ranges, |range| range) {
        let message = format!("{}:{} overlaps {}:{}", other.0, other.1, one.0, one.1);
        out.push(CONFLICT.at(node.span, message).help("join them into one range"));
    }
}

fn check_plane<'m>(plane: &'m ControlPlane, facts: &Facts<'_, 'm>, out: &mut Diagnostics) {
    let index = facts.index;
    let mut physical: Vec<(&NetworkGroup, At<&str>)> = Vec::new();
    let mut tunnelled = Vec::new();
    for &group in index.network_groups.values() {
        let (tags, name) = (index.tags(group, std::slice::from_ref(plane)), &group.name);
        for (first, again) in repeats(&tags, |tag| &tag.name.value) {
            let message = format!("`{name}` has the tag `{}` twice", again.name);
            out.push(twice(
                cause!(INCONSISTENT, "repeated-tag"),
                first.name.span,
                again.name.span,
                message,
            ));
        }
        let declared = tags.iter().filter(|it| it.name.value != EXTERNAL_BRIDGE_TAG);
        let mut declared = declared.filter_map(|tag| tag.physical_network());
        if let Some(first) = declared.next() {
            if let Some(other) = declared.find(|it| it.value != first.value) {
                let message =
                    format!("`{name}` is both the physical network `{first}` and `{other}`");
                out.push(
                    twice(&CONFLICT, first.span, other.span, message).help("use one name for both"),
                );
            }
            physical.push((group, first));
        }
        tunnelled
            .extend(tags.iter().find(|tag| tag.name.value == VXLAN).map(|tag| (name, &tag.name)));
        tags.iter().for_each(|tag| check_networks(group, tag, facts, out));
    }
    for ((one, first), (other, again)) in repeats(&physical, |it| it.1.value) {
        let message =
            format!("`{}` and `{}` are both the physical network `{again}`", one.name, other.name);
        out.push(
            twice(&CONFLICT, first.span, again.span, message).help("give each group its own name"),
        );
    }
    if let [(one, first), (other, again), ..] = tunnelled[..] {
        let message = format!("`{one}` and `{other}` both carry the tunnels of `{}`", plane.name);
        out.push(twice(
            cause!(SERVICE_PLACEMENT, "two-tunnel-groups"),
            first.span,
            again.span,
            message,
        ));
    }
}

/// What Neutron needs of the networks in a tagged group.
fn check_networks(
    group: &NetworkGroup,
    tag: &Tagged,
    facts: &Facts<'_, '_>,
    out: &mut Diagnostics,
) {
    for network in facts.index.networks_in(&group.name) {
        let (at, problem, help) = match tag.name.as_str() {
            VXLAN if network.cidr.is_none() => {
                (network.name.span, "carries tunnels, but has no `cidr`", "give it a `cidr`")
            }
            VLAN if network.vlan().is_tagged() => (
                span_of(&network.vlanid),
                "carries Neutron's VLANs, but is itself tagged",
                "write `tagged-vlan: false`",
            ),
            _ => continue,
        };
        let diagnostic = cause!(SERVICE_PLACEMENT, "tag-on-unsuitable-network")
            .at(at, format!("`{}` {problem}", network.name));
        out.push(diagnostic.also(tag.name.span, "because of this tag").help(help));
    }
}
