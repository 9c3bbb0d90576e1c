//! A floating address: who holds it, and on which subnets.

use indexmap::IndexMap;
use smol_str::format_smolstr;

use crate::decode::{At, span_of};
use crate::diagnostic::{
    CONFLICT, INCOMPLETE, INVALID_VALUE, Reported, codes, duplicate, unknown, words,
};
use crate::ir::{Draft, Network, Node, Place, Site, Subnet, Vip, VipRequest, names};
use crate::project::SiteName;
use crate::project::balancers::FloatingAddress;
use crate::session::Session;
use crate::source::Text;

codes! {
    /// No node can hold the floating address, so nothing answers on it. A holder has the role, is
    /// in the pool if one is named, and is provisioning, provisioned, allocated or in maintenance.
    NO_HOLDERS: Warning = "no-holders", whole_model => Project("
        networks: {lan: {}}
        nodes: {lb: {role: balancer, networks: [lan]}}
        floating_addresses: {www: {network: lan, role: balancr}}
    ");
}

pub fn add(
    name: &At<SiteName>,
    spec: &FloatingAddress,
    draft: &mut Draft,
    session: &mut Session<'_>,
) {
    match requests(name, spec, draft, session) {
        Ok(requests) => draft.vips.extend(requests),
        Err(Reported) => session.diagnostics.mark_model_partial(),
    }
}

/// One for each half of a dual stack.
fn requests(
    name: &At<SiteName>,
    spec: &FloatingAddress,
    draft: &Draft,
    session: &mut Session<'_>,
) -> Result<Vec<VipRequest>, Reported> {
    let site = &draft.site;
    let holders = holders(name, spec, site, session);
    let networks = networks(&spec.network, &holders, draft, session)?;
    let own_name = || vec![names::qualified(&name.0, &site.domain).into()];
    let host_names = spec.names.as_ref().map_or_else(own_name, |written| {
        written.iter().map(|pattern| pattern.in_domain(&site.domain)).collect()
    });
    let (plain, aliases): (Vec<Text>, _) =
        host_names.into_iter().partition(|host| !host.starts_with('*') && *host != site.domain);
    let mut open: Vec<_> = spec.address.iter().flat_map(|places| places.iter()).collect();
    let mut requests = Vec::new();
    for (position, network) in networks.iter().enumerate() {
        let is_ipv6 = is_ipv6(network, draft);
        let suits = |place: &&At<Place>| match place.value {
            Place::Address(address) => networks.len() == 1 || address.is_ipv6() == is_ipv6,
            Place::Index(_) => true,
        };
        // An index fixes both halves, unless each has a place of its own.
        let fixed = match open.iter().position(suits) {
            Some(found) => Some(*open.remove(found)),
            None => spec.address.iter().flat_map(|places| places.iter()).find(suits).copied(),
        };
        let vip = Vip {
            name: if position == 0 { name.0.clone() } else { format_smolstr!("{}-v6", name.0) },
            twin_of: (position > 0).then(|| name.0.clone()),
            network: network.name.clone(),
            names: plain.clone(),
            nodes: holders.iter().map(|node| node.name.clone()).collect(),
            router_id: spec.router_id.map(|id| id.0 as u8),
            span: name.span,
            router_id_span: span_of(&spec.router_id),
            ..Vip::default()
        };
        if let Some(first) = draft.vips.iter().find(|first| first.vip.name == vip.name) {
            let diagnostic = duplicate("floating address", &vip.name, name.span, first.vip.span);
            return Err(session.report(diagnostic));
        }
        requests.push(VipRequest { vip, fixed, aliases: aliases.clone() });
    }
    if let Some(surplus) = open.first() {
        let message = format!("`{}` has no subnet left for {surplus}", spec.network);
        session.report(INVALID_VALUE.at(surplus.span, message).help("give one for each family"));
    }
    Ok(requests)
}

fn is_ipv6(network: &Network, draft: &Draft) -> bool {
    let request = draft.networks.iter().find(|request| request.network == network.name);
    match request.and_then(|request| request.subnet.as_deref()) {
        Some(Subnet::Given(subnet)) => subnet.addr().is_ipv6(),
        _ => network.twin_of.is_some(),
    }
}

fn holders<'s>(
    name: &At<SiteName>,
    spec: &FloatingAddress,
    site: &'s Site,
    session: &mut Session<'_>,
) -> Vec<&'s Node> {
    let is_in_pool = |node: &Node| {
        let is_its =
            |pool: &Text| node.pool.as_ref().is_some_and(|own| own.eq_ignore_ascii_case(pool));
        spec.pool.as_ref().is_none_or(is_its)
    };
    let with_role: Vec<_> = site.nodes.iter().filter(|node| node.has_role(&spec.role)).collect();
    let qualifies = |node: &&Node| is_in_pool(node) && node.status.is_configured();
    let holders: Vec<_> = with_role.iter().copied().filter(qualifies).collect();
    if holders.is_empty() {
        let diagnostic = NO_HOLDERS.at(spec.role.span, format!("no node holds `{}`", name.0));
        let roles = site.nodes.iter().flat_map(|node| &node.roles).map(Text::as_str);
        session.report(match with_role.len() {
            0 => diagnostic.help("give the role to a node").suggest(&spec.role, roles),
            _ => diagnostic.help("put a node with this role in service, and in the pool"),
        });
    }
    holders
}

/// The subnets of the one broadcast domain that all holders are in. A network that is split by rack
/// has several, and an address cannot move between them.
fn networks<'d>(
    wanted: &At<Text>,
    holders: &[&Node],
    draft: &'d Draft,
    session: &mut Session<'_>,
) -> Result<Vec<&'d Network>, Reported> {
    let site = &draft.site;
    let is_named = |network: &&Network| {
        let mut own = [&network.name.0, &network.domain().0].into_iter().chain(&network.group);
        own.any(|name| name.eq_ignore_ascii_case(wanted))
    };
    let named: Vec<_> = site.networks.iter().filter(is_named).collect();
    let Some(first) = named.first() else {
        return Err(session.report(unknown("network", wanted, wanted.span, site.networks.names())));
    };
    let has_pool = |network: &Network| {
        draft.networks.iter().any(|own| own.network == network.name && own.subnet.is_some())
    };
    if !has_pool(first) {
        let diagnostic =
            CONFLICT.at(wanted.span, format!("`{wanted}` has no addresses to give out"));
        let help = "use a network with a subnet; those of an IR file are planned already";
        return Err(session.report(diagnostic.help(help)));
    }
    let mut domains = IndexMap::new();
    for node in holders {
        let own = draft.addresses.iter().filter(|request| request.node == node.name);
        let mut linked = own.filter(|request| request.address.link.is_some());
        let network = linked.find_map(|request| {
            named.iter().find(|network| network.name == request.address.network)
        });
        let Some(network) = network else {
            let message = format!("`{}` has no address on `{wanted}`", node.name);
            let diagnostic = INCOMPLETE.at(wanted.span, message).also(node.span, "it has the role");
            return Err(session.report(diagnostic.help("connect every holder to the network")));
        };
        domains.entry(network.domain()).or_insert(&node.name);
    }
    if domains.len() > 1 {
        let places = domains.iter().map(|(network, node)| format!("`{node}` is on `{network}`"));
        let message = format!(
            "an address cannot move between {}",
            words::listed(&Vec::from_iter(domains.keys()))
        );
        let diagnostic = CONFLICT.at(wanted.span, message).note(Vec::from_iter(places).join(", "));
        let help = "put its holders in one rack, or use a network that reaches all of them";
        return Err(session.report(diagnostic.help(help)));
    }
    let domain = domains.first().map_or(first.domain(), |(domain, _)| *domain);
    Ok(named.iter().copied().filter(|network| network.domain() == domain).collect())
}
