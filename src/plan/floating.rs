//! What follows from a floating address once it is allocated: its router id and further DNS names.

use std::net::IpAddr;

use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::format_smolstr;

use crate::diagnostic::{CONFLICT, Diagnostics};
use crate::ir::{DnsRecord, NetworkId, RecordType, Site, Vip, VipRequest, names, number};
use crate::lock::Lock;
use crate::source::{Span, Text};

/// A name that stands for the VIP named second, besides its own.
pub type Alias = (Text, Text, Span);

pub fn aliases(requests: &[VipRequest]) -> Vec<Alias> {
    let of_request = |VipRequest { vip, aliases, .. }: &VipRequest| {
        Vec::from_iter(aliases.iter().map(|name| (name.clone(), vip.name.clone(), vip.span)))
    };
    requests.iter().flat_map(of_request).collect()
}

/// The router ids that an address may get, the best first.
type Candidates<'a> = &'a dyn Fn(&Vip) -> Vec<u8>;

/// Ids in the model come first, then locked ones, then each address's last byte, then any other.
/// Holders that disagree on an id would both take the address.
pub fn number_routers(site: &mut Site, lock: &Lock, diagnostics: &mut Diagnostics) {
    let mut taken: FxHashMap<(NetworkId, u8), Span> = FxHashMap::default();
    for vip in &site.vips {
        let Some(id) = vip.router_id else { continue };
        let at = vip.router_id_span.or(vip.span);
        if let Some(first) = taken.insert((vip.network.clone(), id), at) {
            let diagnostic = CONFLICT.at(at, format!("two addresses have the router id {id}"));
            diagnostics.push(diagnostic.also(first, "the other one").help("give each its own"));
        }
    }
    let rounds: [Candidates<'_>; 3] = [
        &|vip| Vec::from_iter(lock.router_ids.get(&vip.name).copied()),
        &|vip| vec![(number(vip.ip.0) as u8).max(1)],
        &|_| (1..=u8::MAX).rev().collect(),
    ];
    for candidates in rounds {
        for vip in site.vips.iter_mut().filter(|vip| vip.router_id.is_none() && vip.is_held()) {
            let mut ids = candidates(vip).into_iter();
            vip.router_id = ids.find(|id| !taken.contains_key(&(vip.network.clone(), *id)));
            taken.extend(vip.router_id.map(|id| ((vip.network.clone(), id), vip.span)));
        }
    }
    let mut unnumbered = site.vips.iter().filter(|vip| vip.router_id.is_none() && vip.is_held());
    if let Some(vip) = unnumbered.find(|vip| !vip.implied) {
        let message = format!("`{}` has more floating addresses than VRRP's 255", vip.network);
        diagnostics.push(CONFLICT.at(vip.span, message).help("let proxies share an address"));
    }
}

/// Gives records to the aliases, and to each name in the site's domain that a proxy serves on a
/// floating address and that nothing else has.
pub fn add_records(site: &mut Site, aliases: Vec<Alias>) {
    let vip = |name: &Text| site.vips.iter().find(|vip| vip.name == *name);
    let written = aliases.iter().filter_map(|(name, own, at)| Some(record(name, vip(own)?, *at)));
    let mut added: Vec<_> = written.collect();
    let listeners = site.balancers.iter().flat_map(|balancer| &balancer.listeners);
    let mut served = listeners.filter(|listener| !listener.hosts.is_empty()).peekable();
    if served.peek().is_some() {
        let mut taken = names_in_use(site);
        taken.extend(added.iter().map(|record| record.name.clone()));
        for listener in served {
            let vips = site.vips_at(listener.bind);
            for host in listener.hosts.iter().filter(|host| names::is_within(host, &site.domain)) {
                if vips.clone().next().is_some() && taken.insert(host.clone()) {
                    added.extend(vips.clone().map(|vip| record(host, vip, listener.span)));
                }
            }
        }
    }
    site.dns.records.extend(added);
}

fn names_in_use(site: &Site) -> FxHashSet<Text> {
    let of_addresses = site.nodes.iter().flat_map(|node| &node.addresses).map(|own| &own.names);
    let listed = of_addresses.chain(site.vips.iter().map(|vip| &vip.names)).flatten();
    listed
        .map(|name| names::qualified(name, &site.domain).into())
        .chain(site.nodes.iter().filter_map(|node| node.fqdn.clone()))
        .chain(site.dns.records.iter().map(|record| record.name.clone()))
        .collect()
}

fn record(name: &Text, vip: &Vip, span: Span) -> DnsRecord {
    let kind = match vip.ip.0 {
        IpAddr::V4(_) => RecordType::A,
        IpAddr::V6(_) => RecordType::Aaaa,
    };
    DnsRecord {
        name: name.clone(),
        kind,
        value: format_smolstr!("{}", vip.ip),
        span,
        ..DnsRecord::default()
    }
}
