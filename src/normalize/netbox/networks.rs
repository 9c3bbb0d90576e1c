//! The networks that an export has addresses in and the project does not declare.

use std::collections::BTreeMap;

use ipnet::IpNet;

use super::UNTIDY_EXPORT;
use crate::decode::{At, Decode, Def, OneOrMany};
use crate::diagnostic::{Diagnostics, cause, words};
use crate::ir::{Place, Subnet, Vlan, names};
use crate::normalize::site::Subnets;
use crate::normalize::spreadsheet::{Attachment, Row};
use crate::project::Project;
use crate::project::site::{NetworkName, NetworkSpec};
use crate::source::Span;

/// NetBox gives each address its prefix length, and so says what the subnet is.
pub fn undeclared(
    rows: &mut [Row],
    project: &Project,
    diagnostics: &mut Diagnostics,
) -> Vec<(Def<NetworkName>, NetworkSpec)> {
    let declared = Subnets::of(project);
    let mut found: BTreeMap<IpNet, (At<IpNet>, Option<Vlan>)> = BTreeMap::new();
    for row in rows {
        drop_second_family(row, &declared, diagnostics);
        for Attachment { address, interface, .. } in &row.attachments {
            if !declared.holds(address.addr()) {
                let (_, vlan) =
                    found.entry(address.trunc()).or_insert((address.map(|own| own.trunc()), None));
                *vlan = vlan.or(interface.as_ref().and_then(|interface| interface.vlan));
            }
        }
    }
    // A subnet sorts before those inside it. One around a declared subnet is more likely a slip.
    let mut subnets: Vec<_> =
        found.into_values().filter(|(subnet, _)| !declared.has_any_within(subnet.value)).collect();
    subnets.dedup_by(|(inner, _), (outer, _)| outer.contains(&inner.value));
    let name = |subnet: &At<IpNet>| names::dns_label(&format!("net-{subnet}"));
    if let Some((first, _)) = subnets.first() {
        let all: Vec<_> = subnets.iter().map(|(subnet, _)| subnet).collect();
        let message = format!("no network of the project has {}", words::listed(&all));
        diagnostics.push(
            cause!(UNTIDY_EXPORT, "undeclared-subnet")
                .at(first.span, message)
                .note(format!(
                    "each becomes a network without a gateway, such as `{}`",
                    name(first)
                ))
                .help(format!("add it to `networks`, as in `lan: {{cidr: {first}, gateway: 1}}`")),
        );
    }
    let networks = subnets.iter().filter_map(|(subnet, vlan)| {
        // The text is a host's address, which as a `cidr` would look like a slip.
        let start = Span { end: subnet.span.start, ..subnet.span };
        let spec = NetworkSpec {
            cidr: Some(OneOrMany(vec![At::new(Subnet::Given(subnet.value), start)])),
            vlan: vlan.map(|vlan| At::new(vlan, subnet.span)),
            ..NetworkSpec::absent()?
        };
        Some((Def::implied(&name(subnet), subnet.span), spec))
    });
    networks.collect()
}

/// An interface is on one network, and only the project can say that two subnets are one.
fn drop_second_family(row: &mut Row, declared: &Subnets<'_>, diagnostics: &mut Diagnostics) {
    let all = row.attachments.clone();
    let is_surplus = |own: &mut Attachment| {
        let is_beside =
            |other: &Attachment| other.address.addr().is_ipv4() && other.place() == own.place();
        own.address.addr().is_ipv6()
            && !declared.holds(own.address.addr())
            && all.iter().any(is_beside)
    };
    for Attachment { address, .. } in row.attachments.extract_if(.., is_surplus) {
        diagnostics.push_shared(cause!(UNTIDY_EXPORT, "undeclared-ipv6"), (), |code| {
            code.at(address.span, format!("{} of `{}` is left out", address.addr(), row.name)).help(
                format!(
                    "add {} to the `cidr` of the network that the interface is on",
                    address.trunc()
                ),
            )
        });
        let (place, prefix) = (Place::Address(address.addr()), address.prefix_len().to_string());
        row.expected.retain(|(_, stated)| stated.value != prefix);
        row.spec.addresses.0.retain(|(_, places)| places.iter().all(|own| own.value != place));
    }
}
