//! Address pools to networks.

use rustc_hash::FxHashMap;

use super::format::{Mode, Pool, Ranges, Settings};
use super::group::LIBVIRT_DRIVERS;
use super::pins::Pins;
use crate::decode::{At, span_of};
use crate::diagnostic::{INCOMPLETE, OUT_OF_RANGE};
use crate::ir::{
    Bounds, Draft, Ends, Network, NetworkId, NetworkRequest, NetworkSpans, Place, Subnet, Vlan,
};
use crate::session::Session;
use crate::source::Text;

pub const GATEWAY: &str = "gateway";
pub const BRIDGE: &str = "l2_network_device";

pub fn add(settings: &Settings, draft: &mut Draft, session: &mut Session<'_>) -> Pins {
    let groups = settings.groups.iter();
    let node_keys: FxHashMap<String, &str> = groups
        .flat_map(|group| {
            group.nodes.iter().map(|node| (format!("{}_{}", group.name, node.name), &*node.name))
        })
        .collect();
    let mut pins = Pins::default();
    for (name, pool) in settings.address_pools.iter() {
        let (id, params) = (NetworkId::new(name), &pool.params);
        let mut request = NetworkRequest {
            network: id.clone(),
            subnet: Some(pool.net.clone()),
            gateway_is_free: true,
            ..NetworkRequest::default()
        };
        request.reserved.extend(params.gateway.map(|gateway| (GATEWAY.into(), gateway)));
        for (key, position) in params.ip_reserved.iter() {
            let pinned = node_keys.get(key.as_str());
            let Some(place) = position.value.map(|it| At::new(it.0, position.span)) else {
                pins.add_blank(&id, pinned.copied(), At::new(key.clone(), position.span));
                continue;
            };
            if let Some(node) = pinned {
                pins.add(&request, node, place);
            }
            if pinned.is_some() || key == BRIDGE {
                request.withheld.push(place);
            }
            request.reserved.push((key.clone(), place));
        }
        note_guessed_gateway(name, &request, settings, session);
        request.gateway = Some(reservation(&request, GATEWAY));
        request.ranges = named_ranges(pool, request.gateway);
        request.pool = vec![dhcp_range(&request)];

        let given_vlan = params.vlan_start.filter(|vlan| vlan.is_tagged()).or(params.tag);
        let vlan = given_vlan.map_or(Vlan::UNTAGGED, |vlan| vlan.value);
        if let Some(last) = params.vlan_end.filter(|last| last.is_tagged() && last.value < vlan) {
            let message =
                format!("the VLAN range of `{name}` ends at {last}, before its start {vlan}");
            let diagnostic =
                OUT_OF_RANGE.at(last.span, message).help("swap `vlan_start` and `vlan_end`");
            session.report(diagnostic.severity(crate::diagnostic::Severity::Warning));
        }
        let last_vlan = params.vlan_end.map(|last| last.value);
        draft.site.networks.insert(Network {
            name: id,
            vlan,
            last_vlan,
            span: name.span,
            written: NetworkSpans {
                subnet: pool.net.span,
                pool: dhcp_range(&request)[1].span,
                vlan: span_of(&given_vlan),
                ..NetworkSpans::default()
            },
            ..Network::default()
        });
        draft.networks.push(request);
    }
    pins
}

/// Whether the pool is in use, but on no bridge that libvirt makes and gives the first address.
fn is_routed_elsewhere(pool: &str, settings: &Settings) -> bool {
    let mut is_used = false;
    for group in settings.groups.iter() {
        is_used |= group.network_pools.iter().any(|(_, named)| **named == *pool);
        let devices =
            group.l2_network_devices.iter().filter_map(|(_, device)| device.value.as_ref());
        for device in devices.filter(|device| device.address_pool.as_deref() == Some(pool)) {
            let mode = device.forward.mode.map_or(Mode::HostOnly, |mode| mode.value);
            let has_own_bridge =
                matches!(mode, Mode::HostOnly | Mode::Nat | Mode::Route | Mode::Open);
            if has_own_bridge && LIBVIRT_DRIVERS.contains(&group.driver.name.as_str()) {
                return false;
            }
            is_used = true;
        }
    }
    is_used
}

/// A fixed subnet is somebody else's, so its gateway can be anywhere.
fn note_guessed_gateway(
    name: &str,
    request: &NetworkRequest,
    settings: &Settings,
    session: &mut Session<'_>,
) {
    if let Some(At { value: Subnet::Given(subnet), span }) = &request.subnet
        && request.reserved.iter().all(|(key, _)| key != GATEWAY)
        && is_routed_elsewhere(name, settings)
    {
        let diagnostic = INCOMPLETE
            .at(*span, format!("the fixed pool `{name}` names no gateway"))
            .label(format!("the first host address of {subnet} is taken for it"))
            .help("set `gateway` in the pool's `params`");
        session.report(diagnostic.severity(crate::diagnostic::Severity::Note));
    }
}

/// The gateway and the bridge are each at index 1 unless the pool says otherwise.
pub fn reservation(request: &NetworkRequest, name: &str) -> At<Place> {
    let found = request.reserved.iter().rfind(|(key, _)| key == name);
    found.map_or(Place::implied(1), |(_, place)| *place)
}

pub fn dhcp_range(request: &NetworkRequest) -> Bounds {
    let found = request.ranges.iter().find(|(name, _)| name == "dhcp");
    found.map_or([Place::implied(2), Place::implied(-2)], |(_, bounds)| *bounds)
}

/// The name that the list dialect's range at `index` has in the shipped dialect.
pub fn listed_range_name(index: usize) -> Text {
    match index {
        0 => "default".into(),
        1 => "floating".into(),
        _ => format!("floating-{index}").into(),
    }
}

/// Each range with its name. Empty items of a list share everything above the gateway.
pub fn named_ranges(pool: &Pool, gateway: Option<At<Place>>) -> Vec<(Text, Bounds)> {
    let listed = match &pool.params.ip_ranges {
        Ranges::Named(named) => {
            return named.iter().map(|(name, ends)| (name.clone(), ends.0)).collect();
        }
        Ranges::Listed(listed) => listed,
    };
    let size = subnet_size(&pool.net);
    let gateway = gateway.map_or(1, |gateway| offset_in(size, gateway.value));
    // A gateway at the top of the subnet leaves the room below it.
    let (low, high) = if gateway < size / 2 { (gateway + 1, size - 2) } else { (1, gateway - 1) };
    let shares = listed.iter().filter(|item| item.is_none()).count() as i128;
    let boundary = |share: i128| low + (high - low + 1) / shares * share;
    let mut share = 0;
    let ranges = listed.iter().enumerate().map(|(index, item)| {
        let Ends(bounds) = item.value.unwrap_or_else(|| {
            share += 1;
            let last = if share == shares { high } else { boundary(share) - 1 };
            Ends([boundary(share - 1), last].map(|index| At::new(Place::Index(index), item.span)))
        });
        (listed_range_name(index), bounds)
    });
    ranges.collect()
}

/// How many addresses the subnet has, wherever it comes to lie.
pub fn subnet_size(subnet: &Subnet) -> i128 {
    let (block, prefix) = match subnet {
        Subnet::Given(subnet) => (Some(subnet), subnet.prefix_len()),
        Subnet::Within { blocks, prefix } => (blocks.first(), *prefix),
    };
    1 << block.map_or(0, |block| block.max_prefix_len() - prefix).min(120)
}

/// How far a place is from the start of the pool's subnet.
pub fn offset(pool: &NetworkRequest, place: Place) -> i128 {
    offset_in(pool.subnet.as_deref().map_or(1, subnet_size), place)
}

fn offset_in(size: i128, place: Place) -> i128 {
    match place {
        Place::Index(index) => index.rem_euclid(size),
        Place::Address(address) => (crate::ir::number(address) % size.unsigned_abs()) as i128,
    }
}
