//! The names that nodes have in DNS, and the zones that those need.

use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::format_smolstr;

use crate::ir::{Address, Network, Node, Site, derive, names};
use crate::source::Text;

/// The site's domain, the domain of each full name outside other, and the zones that are asked for.
pub fn origins(site: &Site) -> FxHashSet<Text> {
    let listed = site
        .nodes
        .iter()
        .flat_map(|node| &node.addresses)
        .flat_map(|address| &address.names)
        .chain(site.vips.iter().flat_map(|vip| &vip.names));
    let dotted =
        listed.filter(|name| name.contains('.')).map(|name| Text::from(names::dns_name(name)));
    let full = site
        .nodes
        .iter()
        .filter(|node| node.status.is_in_dns())
        .filter_map(|node| node.fqdn.clone())
        .chain(dotted);
    let mut origins: FxHashSet<Text> =
        full.filter_map(|name| Some(name.split_once('.')?.1.into())).collect();
    origins.insert(site.domain.clone());
    origins.extend(site.dns.zones.iter().map(|zone| zone.origin.clone()));
    let is_inner = |origin: &Text| {
        origin.match_indices('.').any(|(dot, _)| origins.contains(&origin[dot + 1..]))
    };
    let is_kept = |origin: &&Text| !is_inner(origin) || site.dns.zone(origin).is_some();
    origins.iter().filter(is_kept).cloned().collect()
}

/// Each address with its names: the plain name for the primary address and its twin, the model's own
/// names, or else one made from the network.
pub fn named_addresses<'a>(
    node: &'a Node,
    site: &'a Site,
) -> impl Iterator<Item = (&'a Address, Vec<Text>)> {
    let is_primary = |address: &Address| Some(address.ip.0) == node.address;
    let primaries: Vec<_> = node.addresses.iter().filter(|address| is_primary(address)).collect();
    let mut counts: FxHashMap<_, usize> = FxHashMap::default();
    node.addresses.iter().filter_map(move |address| {
        let (fqdn, network) = (node.fqdn.as_ref()?, &site.networks[&address.network]);
        let is_twin = |primary: &&Address| {
            primary.link == address.link
                && primary.network == *network.domain()
                && primary.ip.0.is_ipv4() != address.ip.0.is_ipv4()
        };
        let is_plain = is_primary(address) || primaries.iter().any(is_twin);
        let written =
            address.names.iter().map(|name| Text::from(names::qualified(name, &site.domain)));
        let plain = is_plain.then(|| fqdn.clone());
        let mut own: Vec<Text> =
            plain.into_iter().chain(written.filter(|name| !is_plain || name != fqdn)).collect();
        let job = network.group.as_ref().ok_or(&network.name);
        let count = counts.entry((job, address.ip.0.is_ipv4())).or_default();
        *count += 1;
        if own.is_empty() {
            own.push(name_on(network, *count, fqdn, site));
        }
        Some((address, own))
    })
}

/// `web-storage.example.net`, and `web-storage-2.example.net` for a second address there.
fn name_on(network: &Network, number: usize, fqdn: &str, site: &Site) -> Text {
    let (label, domain) = fqdn.split_once('.').unwrap_or((fqdn, &site.domain));
    let suffix = if number > 1 { format!("-{number}") } else { String::new() };
    let long = format!("{label}-{}{suffix}", network.group.as_deref().unwrap_or(network.domain()));
    // Cutting at 63 characters alone could give two addresses one name.
    let short = if long.len() > 63 {
        format!("{}-{}", &long[..long.floor_char_boundary(56)], derive::hex(&[&long], 6))
    } else {
        long
    };
    format_smolstr!("{}.{domain}", names::dns_label(&short))
}
