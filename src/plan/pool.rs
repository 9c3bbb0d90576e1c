//! The addresses of one network: which are taken, and which is the lowest free one.

use std::net::IpAddr;

use ipnet::IpNet;
use rustc_hash::FxHashMap;

use crate::decode::At;
use crate::diagnostic::{Diagnostics, INCONSISTENT, cause};
use crate::ir::{
    Bounds, Dynamic, IpRange, Network, NetworkId, NetworkRequest, Place, Site, address, number,
};
use crate::rules::{OUTSIDE_SUBNET, backward};
use crate::source::{Span, Text};

/// How many addresses a management network keeps for machines from outside the site.
const SPARE_ADDRESSES: u128 = 50;

pub type Pools = FxHashMap<NetworkId, Pool>;

#[derive(Clone, Debug)]
pub struct Holder {
    pub name: Text,
    pub span: Span,
}

pub struct Pool {
    pub subnet: IpNet,
    /// Sorted, so that the lowest free address comes first.
    pub ranges: Vec<IpRange>,
    /// An address without a holder is withheld: free only for whoever names it.
    taken: FxHashMap<IpAddr, Option<Holder>>,
    next_range: usize,
    next_number: u128,
}

impl Pool {
    pub fn covers(&self, address: IpAddr) -> bool {
        self.ranges.iter().any(|range| range.contains(address))
    }

    pub fn is_free(&self, address: IpAddr) -> bool {
        !self.taken.contains_key(&address)
    }

    /// Takes the address, or returns who has it.
    pub fn claim(&mut self, address: IpAddr, holder: Holder) -> Result<(), Holder> {
        match self.taken.entry(address).or_default() {
            Some(first) => Err(first.clone()),
            free => {
                *free = Some(holder);
                Ok(())
            }
        }
    }

    /// The cursor only moves forward, so all allocations together are linear.
    pub fn lowest_free(&mut self) -> Option<IpAddr> {
        while let Some(range) = self.ranges.get(self.next_range) {
            self.next_number = self.next_number.max(number(range.first));
            while self.next_number <= number(range.last) {
                let candidate = address(self.next_number, range.first);
                self.next_number = self.next_number.checked_add(1)?;
                if self.is_free(candidate) {
                    return Some(candidate);
                }
            }
            self.next_range += 1;
        }
        None
    }

    /// Up to `wanted` free addresses in a row: the highest run that is long enough, or the longest.
    fn spare(&self, wanted: u128) -> Option<IpRange> {
        let hosts = IpRange::hosts(self.subnet);
        let mut walls: Vec<u128> =
            self.taken.keys().filter(|it| hosts.contains(**it)).map(|it| number(*it)).collect();
        walls.extend([number(hosts.first).saturating_sub(1), number(hosts.last).saturating_add(1)]);
        walls.sort_unstable();
        let runs = walls
            .windows(2)
            .map(|wall| ((wall[1] - wall[0]).saturating_sub(1).min(wanted), wall[1]));
        let (length, wall) = runs.max().filter(|(length, _)| *length > 0)?;
        Some(IpRange::between(wall - length, wall - 1, hosts.first))
    }
}

/// Turns each network's places into addresses, and opens a pool for it.
pub fn open_all(
    site: &mut Site,
    requests: &[NetworkRequest],
    diagnostics: &mut Diagnostics,
) -> Pools {
    let mut pools = Pools::default();
    for request in requests {
        if let Some(network) = site.networks.get_mut(&request.network)
            && let Some(subnet) = network.cidr
        {
            let mut places = Places {
                network: &request.network,
                subnet,
                declared_at: request.subnet.as_ref().map_or(network.span, |it| it.span),
                diagnostics,
            };
            pools.insert(request.network.clone(), open(network, request, &mut places));
        }
    }
    pools
}

fn open(network: &mut Network, request: &NetworkRequest, places: &mut Places<'_>) -> Pool {
    network.gateway = request.gateway.and_then(|place| places.host(place));
    network.router = request.router.and_then(|place| places.host(place));
    let reserved = request.reserved.iter();
    network.reserved =
        reserved.filter_map(|(name, at)| Some((name.clone(), places.any(*at)?))).collect();
    if let Dynamic::Range(bounds) = &request.dynamic {
        network.dynamic = places.usable_range(bounds).map(servable);
        check_dynamic(network, bounds, places.diagnostics);
    }
    let mut ranges: Vec<IpRange> =
        request.pool.iter().filter_map(|it| places.usable_range(it)).collect();
    if ranges.is_empty() {
        let hosts = IpRange::hosts(places.subnet);
        let rest = network.dynamic.map(|kept| hosts.without(kept)).filter(|rest| !rest.is_empty());
        ranges = rest.unwrap_or(vec![hosts]);
    }
    ranges.sort_by_key(|range| range.first);
    let named = request.ranges.iter();
    network.ranges =
        named.filter_map(|(name, it)| Some((name.clone(), places.named_range(it)?))).collect();

    let withheld = request.withheld.iter().filter_map(|place| place.within(places.subnet));
    let mut taken: FxHashMap<_, _> = withheld.map(|address| (address, None)).collect();
    let holder = |what: &str, place: Option<At<Place>>| {
        let span = place.map_or(Span::NONE, |place| place.span).or(network.span);
        Some(Holder { name: smol_str::format_smolstr!("the {what} of `{}`", network.name), span })
    };
    taken.extend(network.router.map(|router| (router, holder("router", request.router))));
    if !request.gateway_is_free {
        taken.extend(network.gateway.map(|gateway| (gateway, holder("gateway", request.gateway))));
    }
    Pool { subnet: places.subnet, ranges, taken, next_range: 0, next_number: 0 }
}

fn check_dynamic(network: &Network, [first, _]: &Bounds, diagnostics: &mut Diagnostics) {
    let Some((range, gateway)) = network.dynamic.zip(network.gateway) else { return };
    if range.contains(gateway) && !first.span.is_none() {
        let message = format!("the DHCP range of `{}` holds its gateway, {gateway}", network.name);
        let help = "narrow the range, so that no client is offered that address";
        diagnostics
            .push(cause!(INCONSISTENT, "gateway-in-dhcp-range").at(first.span, message).help(help));
    }
}

/// libvirt refuses a DHCP range whose ends differ in more than their last 16 bits.
fn servable(range: IpRange) -> IpRange {
    IpRange { last: range.last.min(address(number(range.first) | 0xffff, range.first)), ..range }
}

/// The range grows with the site, because a cloud serves each port on the network from it.
pub fn set_spare_ranges(site: &mut Site, requests: &[NetworkRequest], pools: &Pools) {
    const FOR_THE_PLATFORM: u128 = 5;
    for request in requests.iter().filter(|request| matches!(request.dynamic, Dynamic::Spare)) {
        let wanted =
            SPARE_ADDRESSES.max(site.ports_on(&request.network) as u128 + FOR_THE_PLATFORM);
        if let Some((network, pool)) =
            site.networks.get_mut(&request.network).zip(pools.get(&request.network))
        {
            network.dynamic = pool.spare(wanted);
        }
    }
}

/// Resolves places in one subnet, reporting those that fall outside it.
pub struct Places<'a> {
    pub network: &'a str,
    pub subnet: IpNet,
    pub declared_at: Span,
    pub diagnostics: &'a mut Diagnostics,
}

impl Places<'_> {
    fn any(&mut self, place: At<Place>) -> Option<IpAddr> {
        // A default that does not fit a tiny subnet is no mistake of the model's.
        let is_written = !place.span.is_none() || matches!(place.value, Place::Address(_));
        place
            .within(self.subnet)
            .or_else(|| is_written.then(|| self.refuse(place, "is outside"))?)
    }

    pub fn host(&mut self, place: At<Place>) -> Option<IpAddr> {
        let address = self.any(place)?;
        let is_host = IpRange::hosts(self.subnet).contains(address);
        is_host.then_some(address).or_else(|| self.refuse(place, "is not a host address of"))
    }

    fn refuse(&mut self, place: At<Place>, relation: &str) -> Option<IpAddr> {
        let (network, subnet) = (self.network, self.subnet);
        let diagnostic = OUTSIDE_SUBNET
            .at(
                place.span.or(self.declared_at),
                format!("{place} {relation} {subnet}, the subnet of `{network}`"),
            )
            .also(self.declared_at, "the subnet comes from here")
            .help(format!("the hosts of this subnet are {}", IpRange::hosts(subnet)));
        self.diagnostics.push(diagnostic);
        self.diagnostics.mark_model_partial();
        None
    }

    fn range(&mut self, [first, last]: &Bounds, is_used: bool) -> Option<IpRange> {
        let ends = (self.any(*first), self.any(*last));
        let range = IpRange { first: ends.0?, last: ends.1? };
        if range.first > range.last && !first.span.or(last.span).is_none() {
            let diagnostic = backward(range, first.span.or(self.declared_at), last.span);
            self.diagnostics.push(if is_used {
                diagnostic.severity(crate::diagnostic::Severity::Error)
            } else {
                diagnostic
            });
        }
        Some(range)
    }

    fn named_range(&mut self, bounds: &Bounds) -> Option<IpRange> {
        self.range(bounds, false)
    }

    /// The range without the subnet's own and broadcast addresses.
    fn usable_range(&mut self, bounds: &Bounds) -> Option<IpRange> {
        let (range, hosts) = (self.range(bounds, true)?, IpRange::hosts(self.subnet));
        let range =
            IpRange { first: range.first.max(hosts.first), last: range.last.min(hosts.last) };
        (range.first <= range.last).then_some(range)
    }
}
