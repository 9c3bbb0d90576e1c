//! The addresses of one network: which are taken, and which is the lowest free one.

use std::collections::BTreeSet;
use std::net::IpAddr;

use indexmap::IndexMap;
use ipnet::IpNet;
use rustc_hash::{FxHashMap, FxHashSet};

use super::places::Places;
use super::platform;
use crate::decode::At;
use crate::diagnostic::{Diagnostics, INCONSISTENT, cause};
use crate::ir::{
    Bounds, Dynamic, IpRange, Network, NetworkId, NetworkRequest, Place, Site, Yields, address,
    number,
};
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
    /// The platform's own address, until it gives that up.
    router: Option<(IpAddr, Yields)>,
    /// Free addresses that were passed over because they had a holder, with how long ago that was.
    passed_over: BTreeSet<(usize, IpAddr)>,
    /// The free addresses from here up are left to a cloud for as long as possible.
    platform_floor: Option<IpAddr>,
    next_range: usize,
    next_number: u128,
}

/// What a fresh allocation keeps away from, on any network.
pub struct Avoided<'l> {
    /// Something else in the model has these.
    pub mentioned: FxHashSet<IpAddr>,
    /// These had a holder, which others may still remember. The oldest comes first.
    pub freed: IndexMap<IpAddr, &'l Text>,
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

    /// Frees the address if it is the platform's, and the platform yields to this kind of claimant.
    pub fn make_way(&mut self, address: IpAddr, claimant: Yields) {
        if self.router.take_if(|(own, yields)| *own == address && *yields >= claimant).is_some() {
            self.taken.remove(&address);
        }
    }

    /// The lowest address that nothing has had, or else the one that was freed earliest, or else
    /// one that a cloud would take, or else that of a platform that can do without.
    pub fn next_free(&mut self, avoided: &Avoided<'_>) -> Option<IpAddr> {
        let floor = self.platform_floor.unwrap_or_else(|| self.lowest_for_platform(avoided));
        self.platform_floor = Some(floor);
        while let Some(candidate) = self.advance() {
            if self.is_free(candidate) && !avoided.mentioned.contains(&candidate) {
                let last_of_all = (candidate >= floor).then_some(usize::MAX);
                match avoided.freed.get_index_of(&candidate).or(last_of_all) {
                    Some(age) => _ = self.passed_over.insert((age, candidate)),
                    None => return Some(candidate),
                }
            }
        }
        self.passed_over.pop_first().map(|(_, freed)| freed).or_else(|| {
            let (own, _) = self
                .router
                .filter(|(own, _)| self.covers(*own) && !avoided.mentioned.contains(own))?;
            self.make_way(own, Yields::ToAnyone);
            self.is_free(own).then_some(own)
        })
    }

    fn lowest_for_platform(&self, avoided: &Avoided<'_>) -> IpAddr {
        let free = platform::downward(self.subnet)
            .filter(|ip| self.is_free(*ip) && !avoided.mentioned.contains(ip));
        free.take(platform::share_of(self.subnet)).last().unwrap_or(self.subnet.broadcast())
    }

    /// The cursor only moves forward, so all allocations together are linear.
    fn advance(&mut self) -> Option<IpAddr> {
        while let Some(range) = self.ranges.get(self.next_range) {
            let next = self.next_number.max(number(range.first));
            if next <= number(range.last) {
                self.next_number = next.checked_add(1)?;
                return Some(address(next, range.first));
            }
            self.next_range += 1;
        }
        None
    }

    /// The highest address that nothing has. Nodes are served from the bottom, so it stays free.
    fn highest_free(&self, avoided: &Avoided<'_>, dynamic: Option<IpRange>) -> Option<IpAddr> {
        let hosts = IpRange::hosts(self.subnet);
        let ranges = dynamic.map_or(vec![hosts], |kept| hosts.without(kept)).into_iter().rev();
        let numbers = ranges.flat_map(|range| (number(range.first)..=number(range.last)).rev());
        numbers
            .map(|number| address(number, hosts.first))
            .find(|ip| self.is_free(*ip) && !avoided.mentioned.contains(ip))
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
    let outside = request
        .gateway
        .filter(|_| request.gateway_may_be_outside)
        .and_then(|place| places.outside(place));
    network.gateway = outside.or_else(|| places.host(request.gateway?));
    network.router =
        request.router.filter(|_| outside.is_none()).and_then(|place| places.host(place));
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
    let router = network.router.map(|router| (router, request.router_yields));
    Pool {
        subnet: places.subnet,
        ranges,
        taken,
        router,
        passed_over: BTreeSet::new(),
        platform_floor: None,
        next_range: 0,
        next_number: 0,
    }
}

/// Where a node or something outside the subnet is the gateway, the platform takes another address
/// to serve its guests from, if one is left.
pub fn move_routers(
    site: &mut Site,
    requests: &[NetworkRequest],
    pools: &Pools,
    avoided: &Avoided<'_>,
) {
    let is_displaced = |request: &&NetworkRequest| {
        request.router_yields > Yields::Never
            && pools.get(&request.network).is_some_and(|pool| pool.router.is_none())
    };
    for NetworkRequest { network: name, .. } in requests.iter().filter(is_displaced) {
        let has_guests =
            site.nodes.iter().any(|node| node.host.is_some() && node.address_on(name).is_some());
        if let Some(network) = site.networks.get_mut(name) {
            let is_needed = has_guests || network.external;
            network.router =
                pools[name].highest_free(avoided, network.dynamic).filter(|_| is_needed);
        }
    }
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
    let asking = requests.iter().filter(|request| matches!(request.dynamic, Dynamic::Spare));
    let ports = asking.clone().next().map(|_| site.port_counts()).unwrap_or_default();
    let ranges = asking.filter_map(|NetworkRequest { network, .. }| {
        let needed = ports.get(network).copied().unwrap_or(0) as u128 + FOR_THE_PLATFORM;
        Some((network, pools.get(network)?.spare(needed.max(SPARE_ADDRESSES))))
    });
    for (name, range) in ranges.collect::<Vec<_>>() {
        site.networks.get_mut(name).into_iter().for_each(|network| network.dynamic = range);
    }
}
