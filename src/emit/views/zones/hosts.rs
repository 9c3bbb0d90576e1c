//! The names that nodes have in DNS, and the zones that those need.

use rustc_hash::FxHashSet;
use smol_str::format_smolstr;

use crate::ir::{Address, Node, Site, derive, names};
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

/// The plain name for the primary address and its twin, the model's own names, or else one made
/// from the network.
pub fn address_names(node: &Node, index: usize, site: &Site) -> Vec<Text> {
    let address = &node.addresses[index];
    let Some(fqdn) = &node.fqdn else { return Vec::new() };
    let network = &site.networks[&address.network];
    let is_primary = |other: &Address| Some(other.ip.0) == node.address;
    let is_twin = |other: &Address| {
        other.link == address.link
            && other.network == *network.domain()
            && other.ip.0.is_ipv4() != address.ip.0.is_ipv4()
    };
    let is_plain = is_primary(address)
        || node.addresses.iter().any(|other| is_primary(other) && is_twin(other));
    let mut own: Vec<Text> = is_plain.then(|| fqdn.clone()).into_iter().collect();
    own.extend(
        address
            .names
            .iter()
            .map(|name| Text::from(names::qualified(name, &site.domain)))
            .filter(|name| !is_plain || name != fqdn),
    );
    if own.is_empty() {
        let (label, domain) = fqdn.split_once('.').unwrap_or((fqdn, &site.domain));
        let is_same = |other: &&Address| {
            site.networks[&other.network].group == network.group
                && (network.group.is_some() || other.network == address.network)
        };
        let earlier = node.addresses[..index]
            .iter()
            .filter(is_same)
            .filter(|other| other.ip.0.is_ipv4() == address.ip.0.is_ipv4())
            .count();
        let suffix = if earlier > 0 { format!("-{}", earlier + 1) } else { String::new() };
        let long =
            format!("{label}-{}{suffix}", network.group.as_deref().unwrap_or(network.domain()));
        // Cutting at 63 characters alone could give two addresses one name.
        let short = if long.len() > 63 {
            format!("{}-{}", &long[..long.floor_char_boundary(56)], derive::hex(&[&long], 6))
        } else {
            long
        };
        own.push(format_smolstr!("{}.{domain}", names::dns_label(&short)));
    }
    own
}
