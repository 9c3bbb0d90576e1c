//! What is on each segment's bridge: the networks that the host serves, and the largest frame.

use std::net::IpAddr;

use ipnet::IpNet;

use crate::ir::{ByKey, Network, NetworkId, Segment, SegmentId, Site};

const ETHERNET_MTU: u32 = 1500;

pub struct Traffic<'a> {
    pub site: &'a Site,
    by_domain: ByKey<&'a NetworkId, &'a Network>,
    /// For each trunk, the segments that have an uplink into it.
    riders: ByKey<&'a SegmentId, &'a Segment>,
}

impl<'a> Traffic<'a> {
    pub fn of(site: &'a Site) -> Self {
        let riders = site.segments.iter().flat_map(|rider| {
            rider.uplinks.iter().filter_map(move |uplink| Some((uplink.segment.as_ref()?, rider)))
        });
        let by_domain = site.networks.iter().map(|network| (network.domain(), network));
        Traffic { site, by_domain: by_domain.collect(), riders: riders.collect() }
    }

    /// The networks on which the host has an address in this segment, with that address.
    pub fn served(&self, segment: &'a Segment) -> impl Iterator<Item = (&'a Network, IpAddr)> {
        let domain = segment.network.iter().filter(|_| segment.has_own_bridge());
        let here = domain.flat_map(|domain| self.by_domain.get(domain));
        here.filter_map(|network| Some((network, network.router?)))
    }

    pub fn subnets(&self, segment: &'a Segment) -> Vec<IpNet> {
        self.served(segment).filter_map(|(network, _)| network.cidr).collect()
    }

    /// A trunk must carry the largest frame of any network that passes through it.
    pub fn mtu(&self, segment: &'a Segment) -> Option<u32> {
        let carried = self.riders.get(&segment.name).chain([segment]);
        let networks = carried.filter_map(|carried| carried.network.as_ref());
        let sizes = networks.map(|network| self.site.networks[network].mtu);
        // A network that names no size still needs the usual one.
        sizes.max_by_key(|size| size.unwrap_or(ETHERNET_MTU))?
    }
}
