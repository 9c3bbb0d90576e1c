//! The addresses that the model gives to other things than its nodes' interfaces.

use std::net::IpAddr;

use rustc_hash::FxHashSet;

use crate::ir::{Draft, RecordType, names, reverse};

pub fn addresses(draft: &Draft) -> FxHashSet<IpAddr> {
    let site = &draft.site;
    let records = site
        .dns
        .records
        .iter()
        .filter(|record| record.kind.is_address())
        .map(|record| &record.value);
    let pointers = site.dns.records.iter().filter(|record| record.kind == RecordType::Ptr);
    let of_nodes = site
        .nodes
        .iter()
        .flat_map(|node| node.bmc.iter().map(|bmc| &bmc.address).chain(&node.os.url));
    let written = (site.ntp_servers.iter())
        .chain(&site.installer.kickstart_url)
        .chain(&site.installer.url)
        .chain(site.hosts.iter().map(|host| &host.connection))
        .chain(site.images.iter().flat_map(|image| &image.volume.source))
        .chain(records)
        .chain(of_nodes);
    written
        .filter_map(|text| address_in(text))
        .chain(site.resolvers.iter().chain(&site.cloud.resolvers).chain(&draft.mentioned).copied())
        .chain(pointers.filter_map(|record| reverse::address(&record.name)))
        .chain(site.installer.boot_server)
        .chain(site.hosts.iter().filter_map(|host| host.vnc_listen))
        .chain(draft.proxies.iter().filter_map(|proxy| proxy.listener.bind))
        .collect()
}

/// An address, alone or as the host of a URL.
fn address_in(text: &str) -> Option<IpAddr> {
    let after_scheme =
        text.split_once("://").map_or(text.trim_start_matches("nfs:"), |(_, rest)| rest);
    names::host_at_start(after_scheme)?.parse().ok()
}
