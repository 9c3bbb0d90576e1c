//! Load balancers to VIPs and listeners.

mod plane;

use std::net::IpAddr;

use rustc_hash::FxHashSet;
use smol_str::format_smolstr;

pub use plane::Plane;

use super::format::{Component, DeclaredVip, Endpoint, LoadBalancer, Network, NetworkGroup};
use super::haproxy_options;
use super::index::Index;
use super::members::Group;
use crate::decode::At;
use crate::diagnostic::Diagnostics;
use crate::ir::{
    Backend, Balancer, BalancerRequest, Draft, Listener, NetworkId, NodeId, Place, Vip, VipRequest,
    Wiring,
};
use crate::source::{Span, Text};

/// Where Ardana installs a balancer's certificates.
const CERTIFICATE_FOLDER: &str = "/etc/ssl/private";

pub fn add<'m>(
    index: &Index<'m>,
    groups: &[Group<'m>],
    draft: &mut Draft,
    diagnostics: &mut Diagnostics,
) {
    let mut vips = Vips { declared_taken: FxHashSet::default(), requests: &mut draft.vips };
    for plane in Plane::all(groups, index) {
        for &(balancer, on) in &plane.balancers {
            draft.balancers.extend(plane.request(balancer, on, &mut vips, diagnostics));
        }
        plane.add_cluster_addresses(&mut vips);
    }
}

struct Vips<'a> {
    declared_taken: FxHashSet<IpAddr>,
    requests: &'a mut Vec<VipRequest>,
}

impl Vips<'_> {
    /// The VIP of this name, which is added if it is new.
    fn named(&mut self, name: &Text, network: &Network, roles: &[&str], span: Span) -> &mut Vip {
        let known = self.requests.iter().position(|it| it.vip.name == *name);
        let position = known.unwrap_or_else(|| {
            let fixed = self.take_declared(network, roles).map(|it| it.map(Place::Address));
            let network = NetworkId::new(&network.name);
            let vip = Vip { name: name.clone(), network, span, implied: true, ..Vip::default() };
            self.requests.push(VipRequest { vip, fixed, aliases: Vec::new() });
            self.requests.len() - 1
        });
        &mut self.requests[position].vip
    }

    /// A free address that the network declares with the same roles, or else with none.
    fn take_declared(&mut self, network: &Network, roles: &[&str]) -> Option<At<IpAddr>> {
        let free =
            || network.vips.iter().filter(|it| !self.declared_taken.contains(&it.address.value));
        let has_same_roles = |it: &&DeclaredVip| {
            it.roles.len() == roles.len()
                && it.roles.iter().all(|role| roles.contains(&role.as_str()))
        };
        let address =
            free().find(has_same_roles).or(free().find(|it| it.roles.is_empty()))?.address;
        self.declared_taken.insert(address.value);
        Some(address)
    }
}

impl Plane<'_, '_> {
    fn request(
        &self,
        balancer: &LoadBalancer,
        on: &NetworkGroup,
        vips: &mut Vips<'_>,
        diagnostics: &mut Diagnostics,
    ) -> Option<BalancerRequest> {
        let network = self
            .index
            .network_for(self.hosts(&balancer.provider).next()?, &on.name)
            .filter(|it| it.cidr.is_some())?;
        let own_roles: Vec<&str> = balancer.roles.iter().map(|role| role.as_str()).collect();
        let (prefix, span) = (self.index.name_prefix(self.plane), balancer.name.span);
        let shared = format_smolstr!("{}/{}", self.plane.name, balancer.name);
        let nodes: Vec<_> =
            self.hosts(&balancer.provider).map(|server| NodeId::new(&server.id)).collect();
        if balancer.shared_address {
            vips.named(&shared, network, &own_roles, span).nodes.clone_from(&nodes);
        }
        let (mut listeners, mut wiring) = (Vec::new(), Vec::new());
        for component in self.components() {
            for endpoint in component.endpoints.iter().filter(|endpoint| endpoint.has_vip) {
                let roles: Vec<_> = endpoint
                    .roles
                    .iter()
                    .filter(|role| self.serves(balancer, &component.name, role))
                    .collect();
                let Some(port) = endpoint.port.parse().ok().filter(|_| !roles.is_empty()) else {
                    continue;
                };
                let name = if balancer.shared_address {
                    shared.clone()
                } else {
                    format_smolstr!("{shared}/{}", component.name)
                };
                let vip = vips.named(&name, network, &own_roles, span);
                vip.nodes.clone_from(&nodes);
                for role in roles {
                    let infix =
                        if role.value == "internal" { String::new() } else { format!("{role}-") };
                    let name = format_smolstr!(
                        "{prefix}-vip-{infix}{}-{}",
                        component.mnemonic,
                        on.suffix()
                    );
                    if !vip.names.contains(&name) {
                        vip.names.push(name);
                    }
                }
                let (listener, backend_networks) =
                    self.listener(balancer, component, endpoint, port, diagnostics);
                listeners.push(listener);
                wiring.push(Wiring { vip: name, backend_networks });
            }
        }
        let name = format_smolstr!("{}-{}", self.plane.name, balancer.name);
        Some(BalancerRequest {
            balancer: Balancer { name, nodes, cacheable: false, listeners, span },
            wiring,
        })
    }

    fn listener(
        &self,
        balancer: &LoadBalancer,
        component: &Component,
        endpoint: &Endpoint,
        port: u16,
        diagnostics: &mut Diagnostics,
    ) -> (Listener, Vec<NetworkId>) {
        let (name, catalogue) = (component.name.as_str(), self.index.catalogue);
        let has_tls_for = |name| catalogue.lists(&balancer.tls_components, name);
        let is_tls = !catalogue.lists(&balancer.components, name)
            && (has_tls_for(name) || has_tls_for("default"));
        let front = endpoint
            .vip_tls_port
            .filter(|_| is_tls)
            .or(endpoint.vip_port)
            .map_or(port, |it| it.0 as u16);
        let certificate = (is_tls && endpoint.vip_tls_terminator).then(|| {
            let file = balancer
                .cert_file
                .as_ref()
                .and_then(|files| files.of(name))
                .unwrap_or(&balancer.name);
            if file.starts_with('/') {
                file.clone()
            } else {
                format_smolstr!("{CERTIFICATE_FOLDER}/{file}")
            }
        });
        let mut listener = Listener {
            name: format_smolstr!("{name}-{front}"),
            port: front,
            certificate,
            single_active: endpoint.vip_backup_mode,
            ..Listener::default()
        };
        haproxy_options::apply(endpoint, &mut listener, diagnostics);
        let mut networks = Vec::new();
        if let Some((group, listens_with_tls)) = self.index.endpoint_group(name) {
            for server in self.hosts(name) {
                let Some(network) = self.index.network_for(server, &group.name) else { continue };
                networks.push(NetworkId::new(&network.name));
                listener.backends.push(Backend {
                    node: NodeId::new(&server.id),
                    port: if listens_with_tls { front } else { port },
                    tls: listens_with_tls && endpoint.vip_tls_terminator,
                    ..Backend::default()
                });
            }
        }
        (listener, networks)
    }

    /// The address that each cluster has for a component with `needs-cluster-ip`.
    fn add_cluster_addresses(&self, vips: &mut Vips<'_>) {
        for component in
            self.components().into_iter().filter(|component| component.needs_cluster_ip)
        {
            let Some((on, _)) = self.index.endpoint_group(&component.name) else { continue };
            for group in self.groups.iter().filter(|group| group.runs(&component.name)) {
                let network = group
                    .members
                    .first()
                    .and_then(|it| self.index.network_for(it.server, &on.name));
                let Some(network) = network.filter(|network| network.cidr.is_some()) else {
                    continue;
                };
                let (prefix, own) = (self.index.name_prefix(self.plane), group.cluster.prefix());
                let vip = vips.named(
                    &format_smolstr!("{}/{}", group.key, component.name),
                    network,
                    &[],
                    group.cluster.name.span,
                );
                vip.nodes = group.members.iter().map(|own| NodeId::new(&own.server.id)).collect();
                vip.names.push(format_smolstr!(
                    "{prefix}-{own}-vip-{}-{}",
                    component.mnemonic,
                    on.suffix()
                ));
            }
        }
    }
}
