//! What runs in a control plane, and which of its balancers serves what.

use std::collections::BTreeSet;

use crate::normalize::ardana::format::{
    Component, ControlPlane, LoadBalancer, NetworkGroup, Server,
};
use crate::normalize::ardana::index::Index;
use crate::normalize::ardana::members::Group;

/// One control plane, with its allocated groups.
pub struct Plane<'a, 'm> {
    pub plane: &'m ControlPlane,
    pub groups: &'a [Group<'m>],
    pub balancers: Vec<(&'m LoadBalancer, &'m NetworkGroup)>,
    pub index: &'a Index<'m>,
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

    pub fn hosts(&self, component: &'a str) -> impl Iterator<Item = &'m Server> {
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
        let names: BTreeSet<_> = names.collect();
        names.into_iter().filter_map(|name| self.index.catalogue.component(name)).collect()
    }

    pub fn names(&self, balancer: &LoadBalancer, component: &str) -> bool {
        self.index.catalogue.lists(balancer.listed(), component)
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
}
