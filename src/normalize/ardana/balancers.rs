//! Load balancers to VIPs and listeners.

use rustc_hash::FxHashSet;
use smol_str::format_smolstr;

use super::format::{self, Component, ControlPlane, Endpoint, LoadBalancer, NetworkGroup};
use super::haproxy_options;
use super::index::Index;
use super::members::Group;
use crate::decode::At;
use crate::diagnostic::Diagnostics;
use crate::ir::{
    Backend, Balancer, BalancerRequest, Draft, Listener, NetworkId, NodeId, Place, Vip, VipRequest,
    Wiring,
};
use crate::source::Text;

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
    declared_taken: FxHashSet<std::net::IpAddr>,
    requests: &'a mut Vec<VipRequest>,
}

impl Vips<'_> {
    /// The VIP of this name. A new one takes a declared address with the same roles, or with none.
    fn named(
        &mut self,
        name: &Text,
        network: &format::Network,
        roles: &[&str],
        span: crate::source::Span,
    ) -> &mut Vip {
        let position =
            self.requests.iter().position(|it| it.vip.name == *name).unwrap_or_else(|| {
                let free = || {
                    network
                        .vips
                        .iter()
                        .filter(|it| !self.declared_taken.contains(&it.address.value))
                };
                let same = |it: &&format::DeclaredVip| {
                    it.roles.len() == roles.len()
                        && it.roles.iter().all(|role| roles.contains(&role.as_str()))
                };
                let declared = free()
                    .find(same)
                    .or(free().find(|it| it.roles.is_empty()))
                    .map(|it| it.address);
                self.declared_taken.extend(declared.map(|address| address.value));
                let vip = Vip {
                    name: name.clone(),
                    network: NetworkId::new(&network.name),
                    span,
                    ..Vip::default()
                };
                self.requests
                    .push(VipRequest { vip, fixed: declared.map(|it| it.map(Place::Address)) });
                self.requests.len() - 1
            });
        &mut self.requests[position].vip
    }
}

/// One control plane, with its allocated groups.
pub struct Plane<'a, 'm> {
    pub plane: &'m ControlPlane,
    pub groups: &'a [Group<'m>],
    pub balancers: Vec<(&'m LoadBalancer, &'m NetworkGroup)>,
    index: &'a Index<'m>,
}

impl<'a, 'm> Plane<'a, 'm> {
    /// Each control plane that has a cluster or resource group.
    pub fn all(groups: &'a [Group<'m>], index: &'a Index<'m>) -> impl Iterator<Item = Self> {
        groups.chunk_by(|one, other| std::ptr::eq(one.plane, other.plane)).map(move |groups| {
            let plane = groups[0].plane;
            Plane { plane, groups, balancers: index.balancers(plane), index }
        })
    }

    /// Whether a cluster has the component, even one that is still waiting for servers.
    pub fn runs(&self, component: &str) -> bool {
        self.groups.iter().any(|group| group.runs(component))
    }

    pub fn hosts(&self, component: &'a str) -> impl Iterator<Item = &'m format::Server> {
        let running = self.groups.iter().filter(move |group| group.runs(component));
        running.flat_map(|group| &group.members).map(|member| member.server)
    }

    /// The known components that run here, by name.
    pub fn components(&self) -> Vec<&'m Component> {
        let names = self
            .groups
            .iter()
            .filter(|it| !it.members.is_empty())
            .flat_map(|it| it.components.iter());
        let names: std::collections::BTreeSet<_> = names.collect();
        names.into_iter().filter_map(|name| self.index.catalogue.component(name)).collect()
    }

    fn lists(&self, names: &[At<Text>], wanted: &str) -> bool {
        names.iter().any(|name| self.index.catalogue.canonical(name) == wanted)
    }

    pub fn names(&self, balancer: &LoadBalancer, component: &str) -> bool {
        self.lists(&balancer.components, component)
            || self.lists(&balancer.tls_components, component)
    }

    /// A balancer that names a component takes its roles away from those that say `default`.
    pub fn serves(&self, balancer: &LoadBalancer, component: &str, role: &str) -> bool {
        let has_role = |balancer: &LoadBalancer| balancer.roles.iter().any(|it| it.value == role);
        let is_claimed = || {
            self.balancers.iter().any(|(it, _)| {
                has_role(it) && self.names(it, component) && !self.names(it, "default")
            })
        };
        has_role(balancer)
            && (self.names(balancer, component)
                || (self.names(balancer, "default") && !is_claimed()))
    }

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
        if balancer.shared_address {
            vips.named(&shared, network, &own_roles, span);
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
        let nodes = self.hosts(&balancer.provider).map(|server| NodeId::new(&server.id)).collect();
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
        let name = component.name.as_str();
        let is_tls = !self.lists(&balancer.components, name)
            && (self.lists(&balancer.tls_components, name)
                || self.lists(&balancer.tls_components, "default"));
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
                vip.names.push(format_smolstr!(
                    "{prefix}-{own}-vip-{}-{}",
                    component.mnemonic,
                    on.suffix()
                ));
            }
        }
    }
}
