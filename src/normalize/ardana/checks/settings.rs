//! Auditing, firewall rules, Swift's old ring section, pass-through data and availability zones.

use super::{Facts, SERVICE_PLACEMENT, conflict, twice};
use crate::decode::At;
use crate::diagnostic::{
    Diagnostics, INCONSISTENT, INVALID_VALUE, NO_EFFECT, OUT_OF_RANGE, Severity, cause, words,
};
use crate::load::Node;
use crate::normalize::ardana::format::{AuditSettings, FirewallRule, IpProtocol, Sections};
use crate::normalize::ardana::index::Index;
use crate::rules::repeats;
use crate::source::{Span, Text};

pub fn check(facts: &Facts<'_, '_>, out: &mut Diagnostics) {
    let (index, sections) = (facts.index, facts.index.sections);
    sections.cloud.iter().for_each(|cloud| check_audit(&cloud.audit_settings, facts, out));
    for set in &sections.firewall_rules {
        if set.network_groups.is_empty() && facts.is_whole {
            let name =
                set.name.as_ref().map_or("these rules".into(), |it| format!("the rules `{it}`"));
            out.push(
                cause!(NO_EFFECT, "firewall-rules-without-group")
                    .at(set.span, format!("{name} are for no network group"))
                    .help("list groups under `network-groups`"),
            );
        }
        set.rules.iter().for_each(|rule| check_rule(rule, out));
    }
    check_rings(sections, out);
    check_pass_through(sections, out);
    if facts.is_whole {
        check_virtual_names(index, out);
    }
}

fn check_virtual_names(index: &Index<'_>, out: &mut Diagnostics) {
    let virt = index.virt;
    let zones = virt.availability_zones.iter().map(|(zone, _)| zone);
    for zone in zones.filter(|it| !index.server_groups.contains_key(it.as_str())) {
        let diagnostic = cause!(NO_EFFECT, "unknown-availability-zone")
            .at(zone.span, format!("the model has no server group named `{zone}`"))
            .help("remove it");
        out.push(diagnostic.suggest(zone, index.server_groups.keys().copied()));
    }
    // One configuration serves many models, so only a near miss is a sign of a mistake.
    let mut check = |name: &At<Text>, noun: &str, known: &[&str]| {
        if !known.contains(&name.as_str()) && words::misspelt(name, known.iter().copied()).is_some()
        {
            let diagnostic = cause!(NO_EFFECT, "virt-setting-for-nothing")
                .at(name.span, format!("the model has no {noun} named `{name}`"));
            out.push(diagnostic.suggest(name, known.iter().copied()));
        }
    };
    let ids = index.sections.servers.iter().map(|server| &*server.id);
    let holders: Vec<&str> = index.roles.keys().copied().chain(ids).collect();
    for name in virt.images.iter().map(|it| &it.0).chain(virt.flavors.iter().map(|it| &it.0)) {
        check(name, "role or server", &holders);
    }
    let disk_models: Vec<&str> = index.disk_models.keys().copied().collect();
    virt.disks.iter().for_each(|(name, _)| check(name, "disk model", &disk_models));
}

fn check_audit(audit: &AuditSettings, facts: &Facts<'_, '_>, out: &mut Diagnostics) {
    if let Some(folder) = audit.audit_dir.as_ref().filter(|it| it.trim().is_empty()) {
        out.push(
            INVALID_VALUE
                .at(folder.span, "`audit-dir` is empty")
                .help("name a folder, or remove the key for /var/audit"),
        );
    }
    let listed = || audit.enabled_services.iter().chain(&audit.disabled_services);
    listed().for_each(|name| _ = facts.has_service(name, out));
    for (first, again) in repeats(listed(), |name| &name.value) {
        out.push(twice(
            cause!(INCONSISTENT, "auditing-twice"),
            first.span,
            again.span,
            format!("the auditing of `{again}` is set twice"),
        ));
    }
}

fn check_rule(rule: &FirewallRule, out: &mut Diagnostics) {
    let (low, high) = (rule.port_range_min, rule.port_range_max);
    if matches!(rule.protocol, Some(IpProtocol::Icmp | IpProtocol::Icmpv6)) {
        for (what, number) in [("type", low), ("code", high)] {
            if let Some(number) = number.filter(|it| it.0 > u8::MAX.into()) {
                let diagnostic =
                    OUT_OF_RANGE.at(number.span, format!("there is no ICMP {what} {}", number.0));
                out.push(
                    diagnostic
                        .help("for ICMP the two numbers are the type and the code, each up to 255"),
                );
            }
        }
    } else if let Some((low, high)) = low.zip(high).filter(|(low, high)| low.0 > high.0) {
        let message = format!("the ports from {} to {} run backwards", low.0, high.0);
        // Ardana's processor lets this pass, and no output of rackc holds the rule.
        let diagnostic = conflict(low.span, high.span, message).severity(Severity::Warning);
        out.push(diagnostic.help("swap the two ends"));
    }
}

fn check_rings(sections: &Sections, out: &mut Diagnostics) {
    let diagnostic = match sections.ring_specifications[..] {
        [first, again, ..] => twice(
            cause!(SERVICE_PLACEMENT, "several-ring-specifications"),
            first.span,
            again.span,
            "`ring-specifications` has more than one entry",
        ),
        [only] if sections.control_planes.len() > 1 => {
            cause!(SERVICE_PLACEMENT, "rings-without-plane")
                .at(only.span, "`ring-specifications` does not say which control plane it is for")
        }
        _ => return,
    };
    out.push(
        diagnostic
            .help("give each control plane Swift configuration data with `control_plane_rings`"),
    );
}

/// Mappings are merged, so only the values at their ends can clash.
fn check_pass_through(sections: &Sections, out: &mut Diagnostics) {
    let (mut leaves, all) = (Vec::new(), &sections.pass_through);
    for global in all.iter().filter_map(|it| it.global.as_ref()) {
        add_leaves(global, "global", &mut leaves);
    }
    for server in all.iter().flat_map(|it| &it.servers) {
        add_leaves(&server.data, &server.id, &mut leaves);
    }
    for ((_, first), (path, again)) in repeats(&leaves, |leaf| &leaf.0) {
        out.push(twice(
            cause!(INCONSISTENT, "pass-through-twice"),
            *first,
            *again,
            format!("the pass-through value `{path}` is set twice"),
        ));
    }
}

fn add_leaves(node: &Node, path: &str, leaves: &mut Vec<(String, Span)>) {
    for entry in node.entries() {
        let path = format!("{path}.{}", entry.name());
        match entry.value.entries() {
            [] => leaves.push((path, entry.key.span)),
            _ => add_leaves(&entry.value, &path, leaves),
        }
    }
}
