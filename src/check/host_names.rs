//! The names that proxies serve, against where DNS sends them.

use std::net::IpAddr;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::diagnostic::{Diagnostics, INCONSISTENT, cause};
use crate::ir::{Listener, Site, names};
use crate::source::{Span, Text};

pub fn check(site: &Site, diagnostics: &mut Diagnostics) {
    let listeners = || site.balancers.iter().flat_map(|balancer| &balancer.listeners);
    if listeners().all(|listener| listener.hosts.is_empty()) {
        return;
    }
    let addresses = addresses_by_name(site);
    let all_names = listeners().flat_map(|listener| &listener.hosts).chain(addresses.keys());
    let wildcards: FxHashSet<_> = all_names.filter_map(|name| name.strip_prefix("*.")).collect();
    for listener in listeners() {
        for (host, &at) in listener.hosts.iter().zip(&listener.host_spans) {
            let full = format!("{host}.{}", site.domain);
            if full.split_once('.').is_some_and(|(_, parent)| wildcards.contains(parent)) {
                let message = format!("`{host}` has a dot, so it is taken for a full name");
                let diagnostic = cause!(INCONSISTENT, "host-outside-domain").at(at, message);
                diagnostics.push(diagnostic.help(format!("write `{full}`")));
            } else if let Some(known) = addresses.get(host) {
                check_address(listener, (host, at), known, site, diagnostics);
            }
        }
    }
}

fn check_address(
    listener: &Listener,
    (host, at): (&Text, Span),
    known: &[IpAddr],
    site: &Site,
    diagnostics: &mut Diagnostics,
) {
    let mut own = site.vips_at(listener.bind).peekable();
    if let Some(vip) = own.peek().copied()
        && own.all(|vip| !known.contains(&vip.ip.0))
    {
        let (proxy, elsewhere) = (&listener.name, known[0]);
        let diagnostic = cause!(INCONSISTENT, "host-leads-elsewhere").at(
            at,
            format!("DNS sends `{host}` to {elsewhere}, but `{proxy}` listens on {}", vip.ip),
        );
        diagnostics.push(diagnostic.help("serve another name, or rename what has this one"));
    }
}

fn addresses_by_name(site: &Site) -> FxHashMap<Text, Vec<IpAddr>> {
    let named = site.nodes.iter().filter(|node| node.status.is_in_dns());
    let of_nodes = named.filter_map(|node| node.fqdn.clone().zip(node.address));
    let of_vips = site.vips.iter().flat_map(|vip| {
        vip.names.iter().map(|name| (names::qualified(name, &site.domain).into(), vip.ip.0))
    });
    let records = site.dns.records.iter();
    let of_records = records.filter_map(|own| Some((own.name.clone(), own.value.parse().ok()?)));
    let mut addresses: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for (name, address) in of_nodes.chain(of_vips).chain(of_records) {
        addresses.entry(name).or_default().push(address);
    }
    addresses
}
