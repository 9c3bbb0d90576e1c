//! Host names, interface names and BMC addresses, each of which must stand for one thing.

use rustc_hash::FxHashSet;

use crate::diagnostic::{Diagnostics, codes, differs_in_case, words};
use crate::ir::{Node, Site, Status};
use crate::rules::{NAME_TOO_LONG, repeats};
use crate::source::Span;

codes! {
    /// Two nodes have the same name in DNS. Names are put in lower case, characters that DNS cannot
    /// hold become hyphens, and each label is cut at 63 characters, so names that differ in the
    /// model can still meet.
    NAME_COLLISION: Warning = "name-collision" => Ardana("
        servers:
          - {id: web1, ip-addr: 10.78.0.31, role: WORKER-ROLE, hostname: web_a}
          - {id: web2, ip-addr: 10.78.0.32, role: WORKER-ROLE, hostname: WEB-A}
    ");

    /// Two nodes have the same BMC address and port, so a command that is meant for one of them
    /// may power off or reinstall the other.
    DUPLICATE_BMC: Warning = "duplicate-bmc" => Ardana("
        servers:
          - {id: web1, ip-addr: 10.78.0.31, role: WORKER-ROLE, ilo-ip: 10.9.0.7}
          - {id: web2, ip-addr: 10.78.0.32, role: WORKER-ROLE, ilo-ip: 10.9.0.7}
    ");
}

const LONGEST_LABEL: usize = 63;
const LONGEST_DOMAIN_NAME: usize = 253;
const IPMI_PORT: u16 = 623;

pub fn check(site: &Site, diagnostics: &mut Diagnostics) {
    // The successor of a retired node often takes over its name and its addresses.
    let live = || site.nodes.iter().filter(|node| node.status != Status::Decommissioned);
    live().for_each(|node| check_lengths(node, diagnostics));

    let named = live().filter_map(|node| Some((node, node.fqdn.as_ref()?)));
    for ((first, _), (node, fqdn)) in repeats(named, |(_, fqdn)| fqdn) {
        diagnostics.push_shared(&NAME_COLLISION, fqdn, |code| {
            let called = |it: &Node| format!("named `{}`", it.hostname.as_ref().unwrap_or(fqdn));
            code.at(
                node.hostname_span.or(node.span),
                format!("`{}` and `{}` are both {fqdn} in DNS", first.name, node.name),
            )
            .label(called(node))
            .also(first.hostname_span.or(first.span), called(first))
            .help("give one of them another host name")
        });
    }

    check_case(live(), diagnostics);

    let managed = live().filter_map(|node| Some((node, node.bmc.as_deref()?)));
    let same =
        repeats(managed, |(_, bmc)| (&bmc.address, bmc.port.unwrap_or(IPMI_PORT), &bmc.system));
    for ((first, first_bmc), (node, bmc)) in same {
        diagnostics.push_shared(&DUPLICATE_BMC, (&bmc.address, bmc.port), |code| {
            let (one, other, address) = (&first.name, &node.name, &bmc.address);
            code.at(
                bmc.span.or(node.span),
                format!("`{one}` and `{other}` both have the BMC {address}"),
            )
            .label(format!("the BMC of `{other}`"))
            .also(first_bmc.span, format!("the BMC of `{one}`"))
            .help("give each node the address of its own BMC")
        });
    }
}

/// Names that the model defines are compared as they are read. Nodes and labels come from anywhere.
fn check_case<'a>(nodes: impl Iterator<Item = &'a Node> + Clone, diagnostics: &mut Diagnostics) {
    // Two that also meet in DNS have been reported.
    let twins = repeats(nodes.clone(), |node| node.name.to_lowercase());
    for (first, again) in twins.filter(|(first, again)| first.fqdn != again.fqdn) {
        diagnostics.push(differs_in_case(
            "node",
            (&again.name, again.span),
            (&first.name, first.span),
        ));
    }
    check_labels(
        "rack",
        nodes.clone().filter_map(|node| Some((node.rack.as_deref()?, node.span))),
        diagnostics,
    );
    check_labels(
        "pool",
        nodes.filter_map(|node| Some((node.pool.as_deref()?, node.span))),
        diagnostics,
    );
}

fn check_labels<'a>(
    noun: &str,
    labels: impl Iterator<Item = (&'a str, Span)>,
    diagnostics: &mut Diagnostics,
) {
    let mut seen = FxHashSet::default();
    let spellings = labels.filter(|(label, _)| seen.insert(*label));
    for (first, again) in repeats(spellings, |(label, _)| label.to_lowercase()) {
        diagnostics.push(differs_in_case(noun, again, first));
    }
}

fn check_lengths(node: &Node, diagnostics: &mut Diagnostics) {
    let hostname = node.hostname.as_deref().unwrap_or_default();
    let has_long_label = hostname.split('.').any(|label| label.len() > LONGEST_LABEL);
    if has_long_label || node.fqdn.as_ref().is_some_and(|it| it.len() > LONGEST_DOMAIN_NAME) {
        diagnostics.push_shared(&NAME_TOO_LONG, has_long_label, |code| {
            let limit = match has_long_label {
                true => format!("it is cut at {LONGEST_LABEL} characters"),
                false => format!("with its domain it is over {LONGEST_DOMAIN_NAME} characters"),
            };
            code.at(
                node.hostname_span.or(node.span),
                format!("`{}` is too long for DNS", words::excerpt(hostname)),
            )
            .label(limit)
            .help("shorten the name, or the parts that it is made from")
        });
    }
}
