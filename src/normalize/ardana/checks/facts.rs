//! What the rules read, and the look-ups that several of them need.

use super::undefined;
use crate::decode::At;
use crate::diagnostic::{Diagnostics, unknown};
use crate::ir::Draft;
use crate::normalize::ardana::balancers::Plane;
use crate::normalize::ardana::format::{Component, ControlPlane};
use crate::normalize::ardana::index::Index;
use crate::normalize::ardana::members::Group;
use crate::normalize::ardana::servers::Pattern;
use crate::source::Text;

pub struct Facts<'a, 'm> {
    pub index: &'a Index<'m>,
    /// The control planes that have a cluster or resource group.
    pub planes: Vec<Plane<'a, 'm>>,
    pub groups: &'a [Group<'m>],
    pub patterns: &'a [Pattern<'a, 'm>],
    pub draft: &'a Draft,
    /// No definition was lost to an earlier error.
    pub is_whole: bool,
}

impl<'a, 'm> Facts<'a, 'm> {
    /// The component, or a warning that there is none.
    pub fn component(&self, name: &At<Text>, out: &mut Diagnostics) -> Option<&'m Component> {
        let catalogue = self.index.catalogue;
        let found = catalogue.component(name);
        if found.is_none() {
            out.push(undefined("component", name, catalogue.components.keys()));
        }
        found
    }

    /// Whether the service exists. If not, there is a warning.
    pub fn has_service(&self, name: &At<Text>, out: &mut Diagnostics) -> bool {
        let services = &self.index.catalogue.services;
        let exists = services.contains_key(&name.value);
        if !exists {
            out.push(undefined("service", name, services.keys()));
        }
        exists
    }

    /// Reports a reference that is not among the model's symbols.
    pub fn unknown<'k>(
        &self,
        noun: &str,
        name: &At<Text>,
        known: impl IntoIterator<Item = &'k str>,
        out: &mut Diagnostics,
    ) {
        if self.is_whole {
            out.push(unknown(noun, name, name.span, known));
        }
        out.mark_model_partial();
    }

    pub fn runs_in(&self, plane: &str, component: &str) -> bool {
        self.plane(plane).is_some_and(|it| it.runs(component))
    }

    fn plane(&self, name: &str) -> Option<&Plane<'a, 'm>> {
        self.planes.iter().find(|it| *it.plane.name == *name)
    }

    /// The control plane whose instance of a component `plane` uses.
    pub fn supplier(&self, plane: &ControlPlane, component: &str) -> Option<&Plane<'a, 'm>> {
        let covers = |name: &At<Text>| {
            ["any", "all", component].contains(&self.index.catalogue.canonical(name).as_str())
        };
        let others = plane
            .uses
            .iter()
            .filter(|it| it.service_components.iter().any(covers))
            .map(|it| &*it.from);
        std::iter::once(&*plane.name)
            .chain(others)
            .filter_map(|it| self.plane(it))
            .find(|it| it.runs(component))
    }

    /// The known components of a group, each with the place that brought it.
    pub fn listed(&self, group: &Group<'m>) -> impl Iterator<Item = (At<&'m Text>, &'m Component)> {
        let catalogue = self.index.catalogue;
        let all = self.index.components(group.plane, group.cluster).into_iter();
        all.filter_map(|(name, at)| Some((At::new(name, at), catalogue.component(name)?)))
    }

    /// What a component cannot do without.
    pub fn consumed(&self, component: &'m Component) -> impl Iterator<Item = &'m Component> {
        let catalogue = self.index.catalogue;
        let service = component.service.as_ref().and_then(|it| catalogue.services.get(&it.value));
        let all = component
            .consumes_services
            .iter()
            .chain(service.into_iter().flat_map(|it| &it.consumes_services));
        all.filter(|it| !it.optional).filter_map(|it| catalogue.component(&it.service_name))
    }
}
