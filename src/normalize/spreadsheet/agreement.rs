//! Gives each node its row's system disk, and reports the cells that the site does not follow.

use std::net::IpAddr;

use ipnet::IpNet;
use rustc_hash::FxHashMap;

use super::columns::Fact;
use super::{MISREAD_SHEET, Row};
use crate::decode::At;
use crate::diagnostic::{Diagnostics, cause};
use crate::ir::{AddressRequest, Draft, Network, NetworkRequest, Node, Place, Subnet};
use crate::project::Project;
use crate::source::{Span, Text};

/// `rows` has each row with the position of its node.
pub fn settle(
    rows: &[(usize, &Row)],
    project: &Project,
    draft: &mut Draft,
    diagnostics: &mut Diagnostics,
) {
    let own_disks: FxHashMap<&str, Span> = project
        .nodes
        .iter()
        .filter_map(|(name, spec)| Some((name.as_str(), spec.disks.as_ref()?.first()?.span)))
        .collect();
    let mut requests: FxHashMap<&str, Vec<&AddressRequest>> = FxHashMap::default();
    for request in &draft.addresses {
        requests.entry(&request.node).or_default().push(request);
    }
    let subnets: FxHashMap<&str, &NetworkRequest> =
        draft.networks.iter().map(|request| (&*request.network, request)).collect();
    // A value that was refused is missing for that reason.
    let is_sound = !diagnostics.has_errors();
    let mut nodes: Vec<&mut Node> = draft.site.nodes.iter_mut().collect();
    for &(position, row) in rows {
        let node = &mut *nodes[position];
        if let Some((bmc, name)) = node.bmc.as_mut().zip(row.bmc_name.as_ref()) {
            bmc.fqdn = Some(name.clone());
        }
        match own_disks.get(&*node.name) {
            Some(&winner) => {
                disk_cells(row).for_each(|cell| overridden(cell, winner, node, diagnostics))
            }
            None => set_system_disk(row, node, diagnostics),
        }
        let joined = requests.get(&*node.name).into_iter().flatten().filter_map(|&address| {
            let network = draft.site.networks.get(&address.address.network)?;
            Some(Joined { address, network, request: subnets.get(&*network.name)? })
        });
        if is_sound {
            let joined: Vec<_> = joined.collect();
            check_overridden(row, node, &joined, diagnostics);
            row.expected
                .iter()
                .for_each(|(fact, cell)| check_fact(*fact, cell, &joined, diagnostics));
        }
    }
}

/// One of a node's networks.
struct Joined<'a> {
    address: &'a AddressRequest,
    network: &'a Network,
    request: &'a NetworkRequest,
}

impl Joined<'_> {
    /// One that rackc has yet to choose cannot be contradicted.
    fn subnet(&self) -> Option<IpNet> {
        match self.request.subnet.as_deref()? {
            Subnet::Given(subnet) => Some(subnet.trunc()),
            Subnet::Within { .. } => None,
        }
    }

    fn resolve(&self, place: Place) -> Option<IpAddr> {
        place.within(self.subnet()?)
    }
}

fn disk_cells(row: &Row) -> impl Iterator<Item = Span> {
    row.disk_device.iter().map(|device| device.span).chain(row.disk_size.map(|size| size.span))
}

fn set_system_disk(row: &Row, node: &mut Node, diagnostics: &mut Diagnostics) {
    let Some(cell) = disk_cells(row).next() else { return };
    let name = node.system_disk().map(|disk| disk.name.clone());
    let Some(disk) = node.disks.iter_mut().find(|disk| Some(&disk.name) == name.as_ref()) else {
        return diagnostics.push_shared(cause!(MISREAD_SHEET, "cell-not-applied"), (), |code| {
            code.at(cell, format!("`{}` has no disk that this could describe", node.name))
                .help("give the node a disk, or empty the cell")
        });
    };
    disk.selector =
        row.disk_device.as_ref().map(|path| path.value.clone()).or(disk.selector.take());
    disk.volume.size = row.disk_size.map(|size| size.value).or(disk.volume.size);
}

fn overridden(cell: Span, winner: Span, node: &Node, diagnostics: &mut Diagnostics) {
    diagnostics.push(
        cause!(MISREAD_SHEET, "cell-overridden")
            .at(cell, format!("`{}` does not get the value of this cell", node.name))
            .also(winner, "this is used in its place")
            .help("make the two agree, or remove one"),
    );
}

/// Two columns can name one port or network in different ways, and `nodes` beats them both.
fn check_overridden(row: &Row, node: &Node, joined: &[Joined<'_>], diagnostics: &mut Diagnostics) {
    for (name, mac) in row.spec.macs.iter() {
        if node.ports.iter().all(|port| port.mac != mac.value) {
            let winner = node.port(name).or(node.ports.iter().find(|port| port.boot));
            overridden(mac.span, winner.map_or(Span::NONE, |port| port.span), node, diagnostics);
        }
    }
    let fixed = || joined.iter().filter_map(|joined| Some((joined, joined.address.fixed?)));
    for place in row.spec.addresses.iter().flat_map(|(_, places)| places.iter()) {
        let rivals = || fixed().filter(|(joined, _)| joined.resolve(place.value).is_some());
        let is_used = fixed().any(|(_, used)| used.span == place.span)
            || rivals()
                .any(|(joined, used)| joined.resolve(used.value) == joined.resolve(place.value));
        if let Some((_, winner)) = rivals().next().or(fixed().next()).filter(|_| !is_used) {
            overridden(place.span, winner.span, node, diagnostics);
        }
    }
}

/// A cell agrees with the model if any of the networks that it could be about has its value.
fn check_fact(fact: Fact, cell: &At<Text>, joined: &[Joined<'_>], diagnostics: &mut Diagnostics) {
    // A prefix length that follows an address is about that address's network.
    let is_its_own =
        |joined: &&Joined<'_>| joined.address.fixed.is_some_and(|place| place.span == cell.span);
    let own = joined.iter().find(is_its_own).map(std::slice::from_ref);
    let written = cell.trim_start_matches('/');
    let values = own.unwrap_or(joined).iter().map(|joined| {
        let (spellings, at) = match fact {
            Fact::Netmask => {
                let subnet = joined.subnet()?;
                (
                    vec![subnet.prefix_len().to_string(), subnet.netmask().to_string()],
                    joined.network.subnet_span(),
                )
            }
            Fact::Gateway => {
                let subnet = joined.subnet()?;
                let gateway = joined.request.gateway;
                let address = gateway.and_then(|place| match place.value {
                    Place::Address(address) => Some(address),
                    index => index.within(subnet),
                });
                let at = gateway.map_or(Span::NONE, |place| place.span).or(joined.network.span);
                (vec![address.map_or("none".into(), |address| address.to_string())], at)
            }
            // The switch may untag any VLAN for a network that the model gives no tag.
            Fact::Vlan => {
                let vlan = Some(joined.network.vlan).filter(|vlan| vlan.is_tagged())?;
                (vec![vlan.to_string()], joined.network.vlan_span())
            }
        };
        Some((joined, spellings, at))
    });
    let Some(values) = values.collect::<Option<Vec<_>>>() else { return };
    if values
        .iter()
        .any(|(_, spellings, _)| spellings.iter().any(|value| value.eq_ignore_ascii_case(written)))
    {
        return;
    }
    let is_pinned = |joined: &Joined<'_>| joined.address.fixed.is_some();
    let likeliest = values.iter().find(|(joined, ..)| is_pinned(joined)).or(values.first());
    let Some((joined, spellings, at)) = likeliest else { return };
    let noun = match fact {
        Fact::Netmask => "prefix length",
        Fact::Gateway => "gateway",
        Fact::Vlan => "VLAN",
    };
    let name = &joined.network.name;
    diagnostics.push_shared(
        cause!(MISREAD_SHEET, "cell-contradicts-model"),
        (noun, name, written),
        |code| {
            code.at(
                cell.span,
                format!("the {noun} of `{name}` is {}, and this cell disagrees", spellings[0]),
            )
            .also(*at, "this is used")
            .help("correct the cell or the network")
        },
    );
}
