//! Finds the site's networks behind the names that plugins use, and asks for addresses on them.

use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::format_smolstr;

use super::catalogue::{Catalogue, Traffic};
use super::cohorts::Assignment;
use super::format;
use crate::diagnostic::{Diagnostic, NO_EFFECT, cause, codes, duplicate, unknown};
use crate::ir::{
    AddressRequest, Draft, NetworkId, NetworkRole, Node, Place, Purpose, RoleVip, Site, Vip,
    VipRequest, names,
};
use crate::normalize::{Model, devops};
use crate::project::Project;
use crate::session::Session;
use crate::source::{Span, Text};

codes! {
    /// A role needs a network that the site does not have by that name, that a node is not
    /// connected to, or that lacks a subnet or gateway. Say which network is meant under
    /// `cluster.networks` in the project file.
    ROLE_NETWORK: Warning = "role-network", whole_model => Project("
        release: newton-10.0
        networks: {front: {}, back: {}}
        nodes: {head: {role: [controller], networks: [front, back]}}
    ");
}

const PUBLIC: &str = "public";

pub fn apply(
    catalogue: &Catalogue<'_>,
    assignment: &Assignment<'_>,
    project: &Project,
    model: &dyn Model,
    draft: &mut Draft,
    session: &mut Session<'_>,
) -> Vec<NetworkRole> {
    let mut mapper = Mapper { catalogue, assignment, project, model, draft, session };
    mapper.check_project();
    mapper.add_public_addresses();
    let mut declared =
        mapper.draft.vips.iter().map(|it| (it.vip.name.clone(), it.vip.span)).collect();
    catalogue.traffic.values().map(|traffic| mapper.network_role(traffic, &mut declared)).collect()
}

struct Mapper<'a, 's, 'i> {
    catalogue: &'a Catalogue<'a>,
    assignment: &'a Assignment<'a>,
    project: &'a Project,
    model: &'a dyn Model,
    draft: &'s mut Draft,
    session: &'s mut Session<'i>,
}

/// The network with this name, or the networks of the group with this name.
fn called(name: &str, site: &Site) -> Vec<NetworkId> {
    let is_it = |other: &str| other.eq_ignore_ascii_case(name);
    let found =
        site.networks.iter().filter(|it| is_it(&it.name) || it.group.as_deref().is_some_and(is_it));
    found.map(|network| network.name.clone()).collect()
}

fn no_public_network(node: &Node, role: &str) -> Diagnostic {
    let name = &node.name;
    let message =
        format!("`{name}` needs a public address as a `{role}`, but is on no `{PUBLIC}` network");
    let help = format!("connect it to one, or name it as `{PUBLIC}` under `cluster.networks`");
    ROLE_NETWORK.at(node.span, message).help(help)
}

impl Mapper<'_, '_, '_> {
    fn check_project(&mut self) {
        let Some(cluster) = &self.project.cluster else { return };
        let site = &self.draft.site;
        for (_, name) in cluster.networks.iter().filter(|(_, name)| called(name, site).is_empty()) {
            self.session.report(unknown("network", name, name.span, site.networks.names()));
            self.session.diagnostics.mark_model_partial();
        }
        let vips =
            || self.catalogue.traffic.values().flat_map(|it| it.vips.keys()).map(|it| it.as_str());
        for (name, _) in cluster.vips.iter().filter(|(name, _)| vips().all(|it| name.value != it)) {
            let message = format!("no enabled plugin has a VIP named `{name}`");
            self.session.report(
                cause!(NO_EFFECT, "unknown-vip").at(name.span, message).suggest(name, vips()),
            );
        }
    }

    /// The networks that plugins mean by `name`: one, or one for each rack.
    fn meant_by(&self, name: &str) -> Vec<NetworkId> {
        let site = &self.draft.site;
        if let Some(chosen) = self.project.cluster.as_ref().and_then(|it| it.networks.find(name)) {
            return called(chosen, site);
        }
        let template = self.model.of_type::<devops::Model>();
        let groups = template.map_or(&[][..], |template| &template.settings.groups);
        let pools =
            groups.iter().filter_map(|group| site.networks.get(group.network_pools.find(name)?));
        let pools: indexmap::IndexSet<_> = pools.map(|it| it.name.clone()).collect();
        let purpose = match name {
            "fuelweb_admin" => Some(Purpose::Provisioning),
            "management" => Some(Purpose::Management),
            _ => None,
        };
        let fitting = site
            .networks
            .iter()
            .filter(|it| Some(it.purpose) == purpose || site.networks.len() == 1);
        let guesses = [
            pools.into_iter().collect(),
            called(name, site),
            fitting.map(|it| it.name.clone()).collect(),
        ];
        guesses.into_iter().find(|found: &Vec<_>| !found.is_empty()).unwrap_or_default()
    }

    fn add_public_addresses(&mut self) {
        let public = self.meant_by(PUBLIC);
        let Draft { site, addresses, .. } = &mut *self.draft;
        let requested = addresses.iter().filter(|it| public.contains(&it.address.network));
        let served: FxHashSet<_> = requested.map(|it| it.node.clone()).collect();
        for (name, roles) in self.assignment.nodes.iter().filter(|it| !served.contains(&it.0)) {
            let needy =
                roles.iter().find(|role| self.catalogue.roles[**role].item.public_ip_required);
            let Some((role, node)) = needy.zip(site.nodes.get_mut(name)) else { continue };
            let has_address = public.iter().any(|network| node.address_on(network).is_some());
            match node.links.iter_mut().find(|link| public.contains(&link.network)) {
                _ if has_address => {}
                Some(link) => {
                    link.configured = true;
                    addresses.push(AddressRequest::on(name, link));
                }
                None => {
                    let describe = |_| no_public_network(node, role);
                    self.session.diagnostics.push_shared(&ROLE_NETWORK, role, describe);
                }
            }
        }
    }

    /// The first node that can hold the VIP, and whether the VIP is wanted at all.
    fn holder(&self, vip: &format::Vip) -> (Option<&Node>, bool) {
        let site = &self.draft.site;
        let roles = vip.node_roles.items().iter().filter_map(|label| self.catalogue.role(label));
        let roles: Vec<_> = roles.map(|(role, _)| role).collect();
        let own = roles.iter().find_map(|role| self.assignment.holders(role, site).next());
        let any = self.assignment.nodes.first().map(|(name, _)| &site.nodes[name]);
        (own.or(any), own.is_some() || roles.is_empty())
    }

    fn network_role(
        &mut self,
        traffic: &Traffic<'_>,
        declared: &mut FxHashMap<Text, Span>,
    ) -> NetworkRole {
        let networks = self.meant_by(&traffic.role.default_mapping);
        let mut vips = Vec::new();
        for (&name, vip) in &traffic.vips {
            if let Some(first) = declared.insert(name.clone(), vip.name.span) {
                self.session.report(duplicate("VIP", name, vip.name.span, first));
            } else if let Some(network) = self.home_of(vip, traffic.role, &networks) {
                self.request(vip, network);
                vips.push(RoleVip {
                    name: name.clone(),
                    alias: vip.alias.get().cloned(),
                    namespace: vip.namespace.as_ref().map(|it| it.0.clone()),
                    roles: vip.node_roles.items().to_vec(),
                });
            }
        }
        if !vips.is_empty() || traffic.vips.is_empty() {
            networks.iter().for_each(|network| self.check_properties(traffic.role, network));
        }
        NetworkRole { name: traffic.role.id.value.clone(), networks, vips }
    }

    /// Whether the network will have a subnet, and whether it will have a gateway.
    fn offers(&self, name: &NetworkId) -> (bool, bool) {
        let planned = self.draft.site.networks.get(name);
        let asked = self.draft.networks.iter().find(|it| it.network == *name);
        (
            planned.is_some_and(|it| it.cidr.is_some())
                || asked.is_some_and(|it| it.subnet.is_some()),
            planned.is_some_and(|it| it.gateway.is_some())
                || asked.is_some_and(|it| it.gateway.is_some()),
        )
    }

    fn check_properties(&mut self, role: &format::NetworkRole, network: &NetworkId) {
        let (has_subnet, has_gateway) = self.offers(network);
        let needs = [
            ("subnet", role.properties.subnet, has_subnet),
            ("gateway", role.properties.gateway, has_gateway),
        ];
        if let Some((what, need, _)) = needs.into_iter().find(|(_, need, has)| need.value && !has) {
            let message =
                format!("`{network}` has no {what}, which the network role `{}` needs", role.id);
            let diagnostic = ROLE_NETWORK.at(self.draft.site.networks[network].span, message);
            self.session.report(
                diagnostic.also(need.span, "needed here").help(format!("give it a {what}")),
            );
        }
    }

    /// The network for a VIP that is wanted. Of several, it is the one in its first holder's rack.
    fn home_of(
        &mut self,
        vip: &format::Vip,
        role: &format::NetworkRole,
        networks: &[NetworkId],
    ) -> Option<NetworkId> {
        let (holder, true) = self.holder(vip) else { return None };
        let at = holder.map_or(role.default_mapping.span, |node| node.span);
        let reached = || holder.into_iter().flat_map(|node| &node.links).map(|link| &link.network);
        let usable = |network: &&NetworkId| self.offers(network).0;
        let proper = reached().filter(|it| networks.contains(it)).chain(networks).find(usable);
        if proper.is_some() {
            return proper.cloned();
        }
        let (fallback, wanted) = (reached().find(usable).cloned(), &role.default_mapping);
        let outcome =
            fallback.as_ref().map_or("get no address".into(), |it| format!("go on `{it}`"));
        let message =
            format!("the site has no `{wanted}` subnet, so the VIPs of `{}` {outcome}", role.id);
        let diagnostic = ROLE_NETWORK.at(at, message).also(wanted.span, "asked for here");
        self.session
            .report(diagnostic.help(format!("name one as `{wanted}` under `cluster.networks`")));
        fallback
    }

    fn request(&mut self, vip: &format::Vip, network: NetworkId) {
        let name = &vip.name.0;
        let label = names::dns_label(name);
        let mut hosts = self.draft.site.nodes.iter().filter_map(|node| node.hostname.as_ref());
        let is_taken = hosts.any(|host| names::dns_label(host) == label);
        let host_name = if is_taken { format_smolstr!("{label}-vip") } else { label.into() };
        let fixed = self
            .project
            .cluster
            .iter()
            .flat_map(|it| it.vips.iter())
            .find(|it| it.0.value == *name);
        self.draft.vips.push(VipRequest {
            vip: Vip {
                name: name.clone(),
                network,
                names: vec![host_name],
                span: vip.name.span,
                ..Vip::default()
            },
            fixed: fixed.map(|(_, address)| address.map(Place::Address)),
            aliases: Vec::new(),
        });
    }
}
