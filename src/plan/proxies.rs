//! Chooses the backends of the project's proxies.

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::diagnostic::{Diagnostics, codes, unknown};
use crate::ir::{Backend, Balancer, ByKey, Node, ProxyRequest, Site, Status};
use crate::source::Text;

codes! {
    /// No node qualifies as a backend of the proxy, so it will answer every request with an error.
    /// A backend must be allocated, have the role and pool, be on the current release, and have an
    /// address. The files are still valid, so that a fleet in mid-deployment compiles.
    NO_BACKENDS: Warning = "no-backends" => Project("
        networks: {lan: {}}
        nodes: {web: {role: APP, status: maintenance, networks: [lan]}}
        proxies: [{name: shop, port: 80, role: APP}]
    ");
}

type Test<'a> = Box<dyn Fn(&Node) -> bool + 'a>;

pub fn add(site: &mut Site, requests: Vec<ProxyRequest>, diagnostics: &mut Diagnostics) {
    if requests.is_empty() {
        return;
    }
    let mut by_role: FxHashMap<String, Vec<&Node>> = FxHashMap::default();
    for node in &site.nodes {
        let roles: FxHashSet<_> = node.roles.iter().map(|role| role.to_ascii_lowercase()).collect();
        roles.into_iter().for_each(|role| by_role.entry(role).or_default().push(node));
    }
    let vips_by_name: FxHashMap<_, _> =
        site.vips.iter().rev().map(|vip| (&vip.name, vip)).collect();
    let vips_by_address: ByKey<_, _> = site.vips.iter().map(|vip| (vip.ip.0, vip)).collect();
    let mut added = IndexMap::new();
    for request in requests {
        let with_role =
            by_role.get(&request.role.to_ascii_lowercase()).cloned().unwrap_or_default();
        let Some(backends) = backends(&request, with_role, site, diagnostics) else { continue };
        let (mut listener, span) = (request.listener, request.span);
        let vip = match &request.floating {
            Some(name) => vips_by_name.get(name).copied(),
            None => listener.bind.and_then(|ip| vips_by_address.first(ip)),
        };
        // An address that could not be had has been reported.
        if request.floating.is_some() && vip.is_none() {
            continue;
        }
        listener.bind = vip.map(|vip| vip.ip.0).or(listener.bind);
        listener.backends = backends;
        let nodes = vip.filter(|vip| !vip.implied);
        let balancer = Balancer {
            name: listener.name.clone(),
            nodes: nodes.map(|vip| vip.nodes.clone()).unwrap_or_default(),
            cacheable: !request.backend_tls,
            listeners: vec![listener],
            span,
        };
        added.shift_remove(&balancer.name);
        added.insert(balancer.name.clone(), balancer);
    }
    site.balancers.retain(|of_model| !added.contains_key(&of_model.name));
    site.balancers.extend(added.into_values());
}

/// Public authorities sign for anyone, so a certificate of theirs proves nothing without a name.
fn tls_name(request: &ProxyRequest, node: &Node) -> Option<Text> {
    let listener = &request.listener;
    let needs_name = listener.backend_ca.is_none() && !listener.trusts_any_backend;
    let name = request.backend_name.as_ref().or(node.fqdn.as_ref().filter(|_| needs_name));
    name.filter(|_| request.backend_tls || listener.check_tls).cloned()
}

fn same(wanted: &Text, held: &Option<Text>) -> bool {
    held.as_ref().is_some_and(|held| held.eq_ignore_ascii_case(wanted))
}

/// `nodes` are those that have the proxy's role.
fn backends(
    request: &ProxyRequest,
    mut nodes: Vec<&Node>,
    site: &Site,
    diagnostics: &mut Diagnostics,
) -> Option<Vec<Backend>> {
    let is_wanted = |network: &str| {
        let group = site.networks.get(network).and_then(|it| it.group.as_deref());
        request.network.as_ref().is_some_and(|it| {
            it.eq_ignore_ascii_case(network)
                || group.is_some_and(|group| it.eq_ignore_ascii_case(group))
        })
    };
    if let Some(network) =
        request.network.as_ref().filter(|_| !site.networks.names().any(is_wanted))
    {
        diagnostics.push(unknown("network", network, network.span, site.networks.names()));
        return None;
    }
    let address = |node: &Node| match request.network {
        Some(_) => node.addresses.iter().find(|it| is_wanted(&it.network)).map(|it| it.ip),
        None => node.address.map(crate::ir::Ip),
    };
    let mut tests: Vec<(String, Test<'_>)> = vec![(
        format!("has the role `{}`", request.role),
        Box::new(|node| node.has_role(&request.role)),
    )];
    if let Some(pool) = &request.pool {
        tests.push((format!("is in the pool `{pool}`"), Box::new(|node| same(pool, &node.pool))));
    }
    if let Some(role) = &request.secondary_role {
        tests.push((
            format!("has the secondary role `{role}`"),
            Box::new(|node| same(role, &node.secondary_role)),
        ));
    }
    tests.push(("is allocated".into(), Box::new(|node| node.status == Status::Allocated)));
    if let Some((asset, attribute)) = &request.release {
        let found = site.configurations.iter().find(|(name, _)| name.eq_ignore_ascii_case(asset));
        let Some((_, values)) = found else {
            diagnostics.push(unknown(
                "configuration asset",
                asset,
                asset.span,
                site.configurations.keys().map(Text::as_str),
            ));
            return None;
        };
        let value_in = |values: &crate::ir::Attributes| {
            values
                .iter()
                .find(|(name, _)| name.eq_ignore_ascii_case(attribute))
                .map(|(_, it)| it.clone())
        };
        let Some(current) = value_in(values) else {
            diagnostics.push(unknown(
                &format!("attribute of `{asset}`"),
                attribute,
                attribute.span,
                values.keys().map(Text::as_str),
            ));
            return None;
        };
        tests.push((
            format!("is on the release `{current}`"),
            Box::new(move |node| value_in(&node.attributes).as_ref() == Some(&current)),
        ));
    }
    tests.push(("has an address".into(), Box::new(|node| address(node).is_some())));

    for (position, (what, test)) in tests.iter().enumerate() {
        let before = nodes.len();
        nodes.retain(|node| test(node));
        if nodes.is_empty() {
            let reason = if position == 0 {
                format!("no node {what}")
            } else {
                format!("none of the {before} that qualify so far {what}")
            };
            let diagnostic = NO_BACKENDS
                .at(request.span, format!("the proxy `{}` has no backends", request.listener.name));
            diagnostics
                .push(diagnostic.label(reason).help("it will answer 503 until a node qualifies"));
            break;
        }
    }
    let backends = nodes.into_iter().filter_map(|node| {
        Some(Backend {
            node: node.name.clone(),
            ip: address(node)?,
            port: request.backend_port,
            tls: request.backend_tls,
            tls_name: tls_name(request, node),
        })
    });
    Some(backends.collect())
}
