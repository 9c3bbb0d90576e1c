//! A DHCP server's subnets to the project's networks.

use std::collections::BTreeSet;
use std::net::IpAddr;

use indexmap::IndexMap;
use ipnet::IpNet;
use rustc_hash::FxHashSet;

use super::nodes::Reservation;
use super::{Config, Options, Subnet};
use crate::decode::At;
use crate::diagnostic::Severity;
use crate::import::draft::Entries;
use crate::import::{IMPORT_CHOICE, contradicted, unsupported};
use crate::ir::{Mac, Site, names, number};
use crate::rewrite::Data;
use crate::session::Session;

#[derive(Default)]
pub struct Networks {
    /// The name by which a node joins each subnet, the project's own included.
    names: Vec<(IpNet, String)>,
    /// The new ones.
    pub entries: Entries,
}

impl Networks {
    pub fn holding(&self, ip: IpAddr) -> Option<&str> {
        self.names.iter().find(|(subnet, _)| subnet.contains(&ip)).map(|(_, name)| name.as_str())
    }
}

pub fn plan(
    config: &Config,
    hosts: &[Reservation<'_>],
    site: &Site,
    can_add: bool,
    session: &mut Session<'_>,
) -> Networks {
    let own = site.networks.iter().filter_map(|network| {
        Some((network.cidr?, network.group.as_deref().unwrap_or(network.domain()).to_owned()))
    });
    let mut networks = Networks { names: own.collect(), ..Networks::default() };
    let mut parts: IndexMap<IpNet, Vec<&Subnet>> = IndexMap::new();
    config.subnets.iter().for_each(|subnet| parts.entry(subnet.cidr).or_default().push(subnet));
    let macs = |subnet: &IpNet| -> BTreeSet<Mac> {
        hosts.iter().filter(|host| subnet.contains(&host.ip)).map(|host| host.mac).collect()
    };
    let mut taken: FxHashSet<String> = site.networks.names().map(String::from).collect();
    let mut order: Vec<_> = parts.iter().collect();
    order.sort_by_key(|(cidr, _)| cidr.addr().is_ipv6());
    for (cidr, declarations) in order {
        let first = declarations[0];
        let overlapping =
            networks.names.iter().find(|(known, _)| known.contains(cidr) || cidr.contains(known));
        match overlapping {
            Some((known, _)) if known == cidr => continue,
            Some((known, name)) => {
                contradicted(
                    first.span,
                    format!("{cidr} overlaps {known} of `{name}`"),
                    "correct one of the two",
                    session,
                );
                continue;
            }
            None if !can_add => {
                contradicted(
                    first.span,
                    format!("the model has no network {cidr}"),
                    "add it to the model",
                    session,
                );
                continue;
            }
            None => {}
        }
        // Each node of a network gets an address of each family, so only the same hosts can share one.
        let held = macs(cidr);
        let is_twin = |other: &&IpNet| {
            cidr.addr().is_ipv4() != other.addr().is_ipv4()
                && !held.is_empty()
                && macs(other) == held
        };
        let twin =
            parts.keys().find(is_twin).filter(|twin| networks.holding(twin.addr()).is_none());
        let name = name_for(first, parts.len() - usize::from(twin.is_some()) == 1, &mut taken);
        let subnets: Vec<_> = [cidr].into_iter().chain(twin).collect();
        networks.names.extend(subnets.iter().map(|subnet| (**subnet, name.clone())));

        let options = declarations
            .iter()
            .fold(Options::default(), |all, subnet| all.over(&subnet.options))
            .over(&config.options);
        let mut keys =
            vec![("cidr", if twin.is_some() { Data::texts(&subnets) } else { Data::text(cidr) })];
        match options.router {
            Some(router) if cidr.contains(&router.value) => {
                keys.extend([("gateway", Data::text(router)), ("default_route", Data::Flag(true))])
            }
            Some(router) if first.options.router.is_some() && cidr.addr().is_ipv4() => {
                contradicted(
                    router.span,
                    format!("the router is outside {cidr}"),
                    "if it is on the link, write it as the network's `gateway`",
                    session,
                );
            }
            None if first.is_routed_by_server && !options.has_no_router => {
                let help = format!(
                    "write its address as the `gateway` of `{name}`, with `default_route: true`"
                );
                unsupported(
                    first.span,
                    "the router, which is the dnsmasq host itself,",
                    &help,
                    session,
                );
            }
            _ => {}
        }
        keys.extend(options.mtu.map(|mtu| ("mtu", Data::Number(mtu.into()))));
        let ranges = subnets
            .iter()
            .flat_map(|subnet| &parts[*subnet])
            .flat_map(|subnet| subnet.ranges.iter().copied());
        let dynamic = one_range(ranges.collect(), session);
        keys.extend(dynamic.map(|ends| ("dynamic", Data::texts(ends))));
        if held.is_empty() && dynamic.is_some() {
            let message =
                format!("`{name}` has no reservation, so the `dhcp` target does not serve it yet");
            session.report(
                IMPORT_CHOICE
                    .at(first.span, message)
                    .severity(Severity::Warning)
                    .help("add a node to it, or keep this subnet in a file of your own"),
            );
        }
        networks.entries.push((name, Data::Map(keys).on_one_line()));
    }
    networks
}

fn name_for(subnet: &Subnet, is_only: bool, taken: &mut FxHashSet<String>) -> String {
    let given = subnet.name.as_deref().map(|name| {
        names::dns_label(
            name.strip_prefix("net-")
                .filter(|rest| rest.starts_with(char::is_alphabetic))
                .unwrap_or(name),
        )
    });
    let by_address = names::dns_label(&format!("net-{}", subnet.cidr.addr()));
    let wanted =
        given.or(is_only.then(|| "lan".to_owned())).into_iter().chain([by_address.clone()]);
    let numbered = (2..).map(|count| format!("{by_address}-{count}"));
    wanted.chain(numbered).find(|name| taken.insert(name.clone())).unwrap_or_default()
}

/// A network has one dynamic range: the first, with those that continue it.
fn one_range(mut ranges: Vec<At<[IpAddr; 2]>>, session: &mut Session<'_>) -> Option<[IpAddr; 2]> {
    ranges.sort_by_key(|range| range.value);
    let [first, mut last] = ranges.first()?.value;
    for At { value: [start, end], span } in ranges {
        if start.is_ipv4() == last.is_ipv4() && number(start) <= number(last).saturating_add(1) {
            last = last.max(end);
        } else {
            let help =
                "a network has one `dynamic` range; use `pool` to keep new nodes out of this one";
            unsupported(span, "this further range", help, session);
        }
    }
    Some([first, last])
}
