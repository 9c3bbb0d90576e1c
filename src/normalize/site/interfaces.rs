//! A node's `networks`, `interfaces` and `addresses`.

use super::networks::{Names, suits};
use crate::decode::{At, Ref};
use crate::diagnostic::{INCOMPLETE, INVALID_VALUE, NO_EFFECT, cause, unknown, words};
use crate::ir::{
    AddressRequest, Bond, Link, NetworkId, NetworkRequest, Node, Place, Port, Purpose, Site,
    Subnet, Vlan,
};
use crate::project::site::{InterfaceSpec, NetworkName, NodeSpec};
use crate::rules::LONGEST_INTERFACE_NAME;
use crate::session::Session;
use crate::source::Text;

pub fn connect(
    spec: &NodeSpec,
    node: &mut Node,
    names: &Names<'_>,
    site: &mut Site,
    session: &mut Session<'_>,
) -> Vec<AddressRequest> {
    let mut cabler = Cabler { node, names, site, session, requests: Vec::new() };
    for (index, network) in spec.networks.iter().flatten().enumerate() {
        let name = smol_str::format_smolstr!("eth{index}");
        // An interface of the same name says more, so it takes this one's place.
        if spec.interfaces.find(&name).is_none() {
            cabler.node.ports.push(Port::new(name.clone(), network.span));
            cabler.link(&name, network, false);
        }
    }
    for (name, interface) in spec.interfaces.iter() {
        cabler.add(name, &interface.0);
    }
    let requests = cabler.requests;
    let marked = spec
        .interfaces
        .iter()
        .find(|(_, it)| it.0.boot)
        .and_then(|(name, _)| node.leading_port(name));
    let boot = marked.or(node.ports.first()).map(|port| port.name.clone());
    node.ports.iter_mut().for_each(|port| port.boot = Some(&port.name) == boot.as_ref());
    let booted = node
        .ports
        .iter()
        .filter(|port| port.boot && spec.appliance != Some(true))
        .flat_map(|port| node.links_of(port));
    for link in booted.filter(|link| !link.vlan.is_tagged()) {
        if let Some(network) = site.networks.get_mut(&link.network) {
            network.purpose = Purpose::Provisioning;
        }
    }
    requests
}

struct Cabler<'a, 's, 'i> {
    node: &'a mut Node,
    names: &'a Names<'a>,
    site: &'a Site,
    session: &'s mut Session<'i>,
    requests: Vec<AddressRequest>,
}

impl Cabler<'_, '_, '_> {
    fn add(&mut self, name: &At<Text>, spec: &InterfaceSpec) {
        let is_allowed = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
        for name in spec.ports.iter().chain([name]) {
            if name.is_empty()
                || name.len() > LONGEST_INTERFACE_NAME
                || !name.chars().all(is_allowed)
            {
                let diagnostic = INVALID_VALUE
                    .at(name.span, format!("`{name}` cannot be the name of an interface"));
                self.session.report(diagnostic.help("use up to 15 letters, digits, `_` and `-`"));
            }
        }
        if spec.ports.is_empty() {
            self.node.ports.push(Port::new(name.value.clone(), name.span));
            let bond_keys = spec
                .mode
                .map(|it| it.span)
                .or(spec.primary.as_ref().map(|it| it.span))
                .or(spec.options.first().map(|it| it.0.span));
            if let Some(span) = bond_keys {
                self.session.report(
                    INCOMPLETE
                        .at(span, format!("`{name}` has a bond's settings but no `ports`"))
                        .help("list the bond's members under `ports`"),
                );
            }
        } else {
            self.add_bond(name, spec);
        }
        spec.network.iter().for_each(|network| self.link(name, network, false));
        spec.vlans.iter().for_each(|network| self.link(name, network, true));
    }

    fn add_bond(&mut self, name: &At<Text>, spec: &InterfaceSpec) {
        let members = spec.ports.iter().map(|it| Port {
            bond: Some(name.value.clone()),
            ..Port::new(it.value.clone(), it.span)
        });
        self.node.ports.extend(members);
        let ports: Vec<Text> = spec.ports.iter().map(|port| port.value.clone()).collect();
        if let Some(primary) = spec.primary.as_ref().filter(|primary| !ports.contains(primary)) {
            self.session.report(unknown(
                "member of the bond",
                primary,
                primary.span,
                ports.iter().map(Text::as_str),
            ));
        }
        self.node.bonds.push(Bond {
            name: name.value.clone(),
            mode: spec.mode.map(|mode| mode.value).unwrap_or_default(),
            primary: spec
                .primary
                .as_ref()
                .map(|it| it.value.clone())
                .filter(|it| ports.contains(it)),
            options: spec
                .options
                .iter()
                .map(|(key, value)| (key.value.clone(), value.value.clone()))
                .collect(),
            option_spans: spec.options.iter().map(|(key, _)| key.span).collect(),
            ports,
            span: name.span,
        });
    }

    fn link(&mut self, device: &Text, name: &Ref<NetworkName>, is_tagged: bool) {
        let in_rack = self
            .names
            .get(&(&**name, self.node.rack.as_deref()))
            .or(self.names.get(&(&**name, None)));
        let Some((ids, first)) =
            in_rack.and_then(|ids| Some((ids, self.site.networks.get(ids.first()?)?)))
        else {
            return self.report_wrong_rack(name);
        };
        if is_tagged && !first.vlan.is_tagged() {
            let diagnostic = INCOMPLETE
                .at(name.span, format!("`{name}` is listed under `vlans`, but has no `vlan`"));
            self.session.report(
                diagnostic.also(first.span, "defined here").help("give the network a `vlan`"),
            );
            return;
        }
        let vlan = if is_tagged { first.vlan } else { Vlan::UNTAGGED };
        let link = Link::new(device, vlan, &first.name, name.span);
        let port =
            self.node.leading_port(device).filter(|_| !is_tagged).map(|port| port.name.clone());
        for (position, network) in ids.iter().enumerate() {
            let mut request = AddressRequest::on(&self.node.name, &link);
            (request.address.network, request.address.port) = (network.clone(), port.clone());
            request.is_primary = position == 0
                && first.default_route
                && !self.requests.iter().any(|it| it.is_primary);
            self.requests.push(request);
        }
        self.node.links.push(link);
    }

    /// A network that is in no rack either is unknown, and has been reported as that.
    fn report_wrong_rack(&mut self, network: &Ref<NetworkName>) {
        let parts = self.names.keys().filter(|(name, _)| *name == &**network);
        let mut racks: Vec<_> = parts.filter_map(|(_, rack)| *rack).collect();
        if racks.is_empty() {
            return;
        }
        racks.sort_unstable();
        let Node { name, rack, span, .. } = &*self.node;
        self.session.diagnostics.push_shared(&INCOMPLETE, (network.span.direct(), rack), |code| {
            let racks = words::alternatives(&racks);
            code.at(*span, format!("`{name}` is in no rack that has a subnet of `{network}`"))
                .also(network.span, "it is connected here")
                .help(format!("put it in {racks}, or give the network a `cidr`"))
        });
    }
}

/// The start of a key of `addresses` that stands for whichever network holds the address.
pub const ANY_NETWORK: &str = "IP address";

pub fn could_hold(network: &NetworkId, place: Place, subnets: &[NetworkRequest]) -> bool {
    let own = subnets.iter().find(|it| it.network == *network).and_then(|it| it.subnet.as_deref());
    match own {
        Some(Subnet::Given(subnet)) => place.within(*subnet).is_some(),
        Some(Subnet::Within { blocks, .. }) => {
            blocks.iter().any(|block| place.within(*block).is_some())
        }
        None => false,
    }
}

/// Turns `addresses` into fixed places.
pub fn pin(
    spec: &NodeSpec,
    node: &Node,
    mut requests: Vec<&mut AddressRequest>,
    subnets: &[NetworkRequest],
    site: &Site,
    session: &mut Session<'_>,
) {
    for (name, places) in spec.addresses.iter() {
        let network = |request: &AddressRequest| site.networks.get(&request.address.network);
        let is_named = |request: &AddressRequest| {
            if name.starts_with(ANY_NETWORK) {
                return places
                    .iter()
                    .any(|place| could_hold(&request.address.network, place.value, subnets));
            }
            network(request)
                .is_some_and(|it| it.domain().0 == name.value || it.group.as_ref() == Some(name))
        };
        let mut named: Vec<_> = requests.iter_mut().filter(|request| is_named(request)).collect();
        if named.is_empty() {
            let own: Vec<&str> = requests
                .iter()
                .filter_map(|it| network(it))
                .map(|it| it.group.as_deref().unwrap_or(it.domain()))
                .collect();
            session.diagnostics.push_shared(&INCOMPLETE, name.span.direct(), |code| {
                let node = &node.name;
                match places.first().filter(|_| name.starts_with(ANY_NETWORK)) {
                    Some(place) => code
                        .at(place.span, format!("{place} is in none of the subnets of `{node}`"))
                        .note(format!("`{node}` is connected to {}", words::listed(&own)))
                        .help("correct the address, or connect the node to its network"),
                    None => code
                        .at(
                            name.span,
                            format!("`{node}` has no interface with a subnet for `{name}`"),
                        )
                        .help("connect the node to the network")
                        .suggest(name, own),
                }
            });
            continue;
        }
        let is_ipv6 = |it: &AddressRequest| network(it).is_some_and(|it| it.twin_of.is_some());
        let is_dual = named.iter().any(|it| is_ipv6(it));
        for place in places.iter() {
            let open = named
                .iter_mut()
                .filter(|it| !is_dual || suits(place.value, is_ipv6(it)))
                .filter(|it| it.fixed.is_none() || places.len() == 1);
            // An index fixes both halves of a dual stack.
            let wanted = if is_dual && matches!(place.value, Place::Index(_)) { 2 } else { 1 };
            let mut chosen = open.take(wanted).peekable();
            if chosen.peek().is_none() {
                let message = format!("no interface on `{name}` is left for this address");
                session.report(
                    cause!(NO_EFFECT, "surplus-address").at(place.span, message).help("remove it"),
                );
            }
            chosen.for_each(|request| request.fixed = Some(*place));
        }
    }
}
