//! Look-ups over a model. A name that leads nowhere has been reported, and finds nothing here.

use indexmap::{IndexMap, IndexSet};
use ipnet::IpNet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::Model;
use super::catalogue::Catalogue;
use super::format::{
    self, Attachment, Cluster, Configuration, ControlPlane, InterfaceModel, LoadBalancer, Network,
    NetworkGroup, Sections, Server, Tagged,
};
use super::state::Departure;
use super::virt::VirtConfig;
use crate::source::{Span, Text};

pub type ByName<'m, T> = IndexMap<&'m str, &'m T, FxBuildHasher>;

pub struct Index<'m> {
    pub sections: &'m Sections,
    pub catalogue: &'m Catalogue,
    pub virt: &'m VirtConfig,
    pub departures: &'m FxHashMap<Text, Departure>,
    pub roles: ByName<'m, format::ServerRole>,
    pub server_groups: ByName<'m, format::ServerGroup>,
    pub networks: ByName<'m, Network>,
    pub network_groups: ByName<'m, NetworkGroup>,
    pub interface_models: ByName<'m, InterfaceModel>,
    pub nic_mappings: ByName<'m, format::NicMapping>,
    pub disk_models: ByName<'m, format::DiskModel>,
    pub cpu_models: ByName<'m, format::CpuModel>,
    pub memory_models: ByName<'m, format::MemoryModel>,
    pub parents: FxHashMap<&'m str, &'m str>,
    /// The networks that some server group lists.
    pub listed_networks: FxHashSet<&'m str>,
    /// No `cidr` was lost to an error, so an address that is in none of them is a mistake.
    pub has_every_subnet: bool,
    by_group: FxHashMap<&'m str, Vec<&'m Network>>,
}

/// The first of each name.
fn by_name<'m, T>(items: &'m [T], name: impl Fn(&'m T) -> &'m str) -> ByName<'m, T> {
    let mut found = ByName::default();
    for item in items {
        found.entry(name(item)).or_insert(item);
    }
    found
}

impl<'m> Index<'m> {
    pub fn new(model: &'m Model) -> Self {
        let sections = &model.sections;
        let groups = || sections.server_groups.iter();
        let networks = by_name(&sections.networks, |it| &it.name);
        let mut by_group: FxHashMap<&str, Vec<_>> = FxHashMap::default();
        for &network in networks.values() {
            by_group.entry(&network.network_group).or_default().push(network);
        }
        Index {
            sections,
            catalogue: &model.catalogue,
            virt: &model.virt,
            departures: &model.departures,
            roles: by_name(&sections.server_roles, |it| &it.name),
            server_groups: by_name(&sections.server_groups, |it| &it.name),
            network_groups: by_name(&sections.network_groups, |it| &it.name),
            interface_models: by_name(&sections.interface_models, |it| &it.name),
            nic_mappings: by_name(&sections.nic_mappings, |it| &it.name),
            disk_models: by_name(&sections.disk_models, |it| &it.name),
            cpu_models: by_name(&sections.cpu_models, |it| &it.name),
            memory_models: by_name(&sections.memory_models, |it| &it.name),
            parents: groups()
                .flat_map(|it| it.server_groups.iter().map(|child| (&**child, &*it.name)))
                .collect(),
            listed_networks: groups().flat_map(|it| &it.networks).map(|name| &**name).collect(),
            has_every_subnet: model.written_subnets
                == Some(networks.values().filter(|it| it.cidr.is_some()).count()),
            networks,
            by_group,
        }
    }

    pub fn networks_in(&self, group: &str) -> &[&'m Network] {
        self.by_group.get(group).map_or(&[], Vec::as_slice)
    }

    /// The subnet of each network that has one.
    pub fn subnets(&self) -> impl Iterator<Item = IpNet> {
        self.networks.values().filter_map(|network| Some(network.cidr?.value))
    }

    /// The subnets that `baremetal` names.
    pub fn install_subnets(&self) -> impl Iterator<Item = IpNet> {
        self.sections.baremetal.iter().filter_map(format::Baremetal::subnet)
    }

    /// The server group and those above it. A cycle ends the walk.
    pub fn ancestry(&self, group: Option<&'m str>) -> impl Iterator<Item = &'m str> {
        std::iter::successors(group, |group| self.parents.get(group).copied())
            .take(self.server_groups.len() + 1)
    }

    /// The network of `group` that reaches a server: the nearest listed one, or an unlisted one.
    pub fn network_for(&self, server: &'m Server, group: &str) -> Option<&'m Network> {
        let above = self
            .ancestry(server.server_group.as_deref())
            .filter_map(|it| self.server_groups.get(it));
        let mut listed =
            above.flat_map(|it| &it.networks).filter_map(|name| self.networks.get(&**name));
        let unlisted =
            || self.networks_in(group).iter().find(|it| !self.listed_networks.contains(&*it.name));
        listed.find(|network| *network.network_group == *group).or_else(unlisted).copied()
    }

    pub fn interface_model(&self, server: &Server) -> Option<&'m InterfaceModel> {
        self.interface_models.get(&*self.roles.get(&*server.role)?.interface_model).copied()
    }

    pub fn disk_model(&self, server: &Server) -> Option<&'m format::DiskModel> {
        self.disk_models.get(&*self.roles.get(&*server.role)?.disk_model).copied()
    }

    pub fn cpu_model(&self, server: &Server) -> Option<&'m format::CpuModel> {
        self.cpu_models.get(self.roles.get(&*server.role)?.cpu_model.as_deref()?).copied()
    }

    pub fn memory_model(&self, server: &Server) -> Option<&'m format::MemoryModel> {
        self.memory_models.get(self.roles.get(&*server.role)?.memory_model.as_deref()?).copied()
    }

    pub fn nic_mapping(&self, server: &Server) -> Option<&'m format::NicMapping> {
        self.nic_mappings.get(server.nic_mapping.as_deref()?).copied()
    }

    pub fn configuration(&self, name: &str) -> Option<&'m Configuration> {
        self.sections.configuration_data.iter().find(|it| *it.name == *name)
    }

    /// The configuration data that the control plane or one of its groups names.
    pub fn configurations(
        &self,
        plane: &'m ControlPlane,
    ) -> impl Iterator<Item = &'m Configuration> {
        let names = plane
            .configuration_data
            .iter()
            .chain(plane.groups().flat_map(|it| &it.configuration_data));
        let names: IndexSet<&str> = names.map(|name| &**name).collect();
        names.into_iter().filter_map(|name| self.configuration(name))
    }

    /// A group's own tags, and those that the control planes' configuration data adds.
    pub fn tags(&self, group: &'m NetworkGroup, planes: &'m [ControlPlane]) -> Vec<&'m Tagged> {
        let added = planes
            .iter()
            .flat_map(|plane| self.configurations(plane))
            .flat_map(|it| &it.network_tags);
        let added =
            added.filter(|it| *it.network_group == *group.name).flat_map(|it| it.tags.iter());
        group.tags.iter().chain(added).collect()
    }

    /// The components on each server of a cluster, by their own names: the listed ones, and those
    /// that they require. Each has the place in the list that brought it.
    pub fn components(
        &self,
        plane: &'m ControlPlane,
        cluster: &'m Cluster,
    ) -> IndexMap<&'m Text, Span> {
        let mut found = IndexMap::new();
        for listed in cluster.service_components.iter().chain(&plane.common_service_components) {
            found.entry(self.catalogue.canonical(&listed.name)).or_insert(listed.name.span);
        }
        let mut next = 0;
        while let Some((&name, &span)) = found.get_index(next) {
            for partner in self.catalogue.component(name).into_iter().flat_map(|it| &it.requires) {
                found.entry(self.catalogue.canonical(&partner.name)).or_insert(span);
            }
            next += 1;
        }
        found
    }

    /// The group on which a component listens, and whether it does so with TLS.
    pub fn endpoint_group(&self, component: &str) -> Option<(&'m NetworkGroup, bool)> {
        let listing = |wanted: &str| {
            let lists = |names| self.catalogue.lists(names, wanted);
            self.network_groups.values().find_map(|&group| {
                let is_plain = lists(&group.component_endpoints);
                (is_plain || lists(&group.tls_component_endpoints)).then_some((group, !is_plain))
            })
        };
        listing(component).or_else(|| listing("default"))
    }

    /// A control plane's balancers, each with the group that it is attached to.
    pub fn balancers(&self, plane: &'m ControlPlane) -> Vec<(&'m LoadBalancer, &'m NetworkGroup)> {
        let attached = self
            .network_groups
            .values()
            .flat_map(|&group| group.load_balancers.iter().map(move |it| (it, group)));
        let found = attached.filter_map(|(attachment, group)| match attachment {
            Attachment::Defined(balancer) => Some((&**balancer, group)),
            Attachment::Named(name) => {
                Some((plane.load_balancers.iter().find(|it| it.name.value == name.value)?, group))
            }
        });
        found.collect()
    }

    /// The Neutron networks that a control plane uses.
    pub fn neutron_networks(
        &self,
        plane: &'m ControlPlane,
    ) -> impl Iterator<Item = &'m format::NeutronNetwork> {
        self.configurations(plane).flat_map(|it| it.data.networks())
    }

    /// What the host names of a control plane start with.
    pub fn name_prefix(&self, plane: &ControlPlane) -> String {
        let cloud = self.sections.cloud.first();
        let own = cloud.and_then(|it| it.hostname_data.as_ref()?.host_prefix.as_deref());
        format!(
            "{}-{}",
            own.or(cloud.map(|it| it.name.as_str())).unwrap_or_default(),
            plane.prefix()
        )
    }
}
