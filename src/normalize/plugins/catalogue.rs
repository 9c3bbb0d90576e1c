//! The built-in definitions and those of the enabled plugins, merged.

use indexmap::IndexMap;
use indexmap::map::Entry;

use super::format::{Allocation, LegacyTask, NetworkRole, Role, RoleName, Task, Vip, Volume};
use super::package::Package;
use super::stock;
use crate::decode::Named;
use crate::diagnostic::{Diagnostic, NO_EFFECT, cause, codes, duplicate, unknown};
use crate::session::Session;
use crate::source::{Span, Text};

codes! {
    /// Two plugins, or a plugin and the built-in definitions, describe one network role or one VIP
    /// in different ways. A plugin can add VIPs to a network role, but cannot change the rest.
    PLUGIN_CONFLICT: Error = "plugin-conflict" => Project("
        plugins: [cache]
        nodes: {web: {}}
        #> cache/metadata.yaml
        {name: cache, title: Cache, description: A cache, version: 1.0.0, package_version: 3.0.0,
         fuel_version: ['7.0'], releases: [], licenses: [], authors: [], homepage: '', groups: []}
        #> cache/deployment_tasks.yaml
        #> cache/environment_config.yaml
        #> cache/network_roles.yaml
        - {id: mgmt/vip, default_mapping: management, properties: {subnet: false, gateway: false, vip: []}}
    ");
}

/// Something that a package defines.
pub struct Defined<'a, T> {
    pub item: &'a T,
    pub package: &'a Package,
    /// Where its name is written.
    pub span: Span,
    pub replaces_built_in: bool,
}

impl Defined<'_, Task> {
    pub fn is_stock(&self) -> bool {
        self.package.stock_tasks.iter().any(|task| task.name() == self.item.name())
    }
}

pub struct Traffic<'a> {
    /// The first definition, whose network holds.
    pub role: &'a NetworkRole,
    pub vips: IndexMap<&'a Text, &'a Vip>,
}

type Table<'a, T> = IndexMap<&'a Text, Defined<'a, T>>;

#[derive(Default)]
pub struct Catalogue<'a> {
    pub roles: Table<'a, Role>,
    pub volumes: Table<'a, Volume>,
    /// Each role's volumes.
    pub allocations: IndexMap<&'a Text, &'a [Allocation]>,
    pub traffic: IndexMap<&'a Text, Traffic<'a>>,
    pub tasks: Table<'a, Task>,
    /// Each with its number in its file, in the order in which they run.
    pub legacy_tasks: Vec<(&'a Package, usize, &'a LegacyTask)>,
}

impl<'a> Catalogue<'a> {
    pub fn merge(packages: &'a [Package], session: &mut Session<'_>) -> Self {
        let mut all = Catalogue::default();
        let mut components = Table::default();
        for package in packages {
            let mut merger = Merger { package, session };
            for (name, role) in package.roles.iter() {
                merger.add("role", &mut all.roles, &name.0, name.span, role);
                // For the editor. Names have been checked by now, so this reports nothing.
                merger.session.symbols.define(RoleName::KIND, name.0.clone(), name.span);
            }
            for it in &package.components {
                merger.add("component", &mut components, &it.name.0, it.name.span, it);
            }
            let stock = package.stock_tasks.iter().filter(|task| stock::is_named(task, packages));
            for task in package.tasks.iter().chain(stock) {
                match all.tasks.get_mut(task.name()).filter(|it| it.package.is_built_in) {
                    Some(old) => {
                        let span = task.id.span;
                        *old = Defined { item: task, package, span, replaces_built_in: true };
                    }
                    None => merger.add("task", &mut all.tasks, task.name(), task.id.span, task),
                }
            }
            if let Some(file) = &package.volumes {
                for it in file.volumes.iter() {
                    merger.add("volume", &mut all.volumes, &it.id, it.id.span, it);
                }
                let mapped = file.volumes_roles_mapping.iter();
                all.allocations.extend(mapped.map(|(role, list)| (&role.0, &list[..])));
            }
            package.network_roles.iter().for_each(|role| all.add_traffic(role, session));
            let numbered = package.legacy_tasks.iter().zip(1..);
            all.legacy_tasks.extend(numbered.map(|(task, number)| (package, number, task)));
        }
        all.legacy_tasks.sort_by(|one, other| {
            let [first, second] = [one, other].map(|(.., task)| task.priority());
            first.total_cmp(&second).then(one.0.name().cmp(other.0.name()))
        });
        packages.iter().for_each(|package| all.check_mappings(package, session));
        all
    }

    fn add_traffic(&mut self, role: &'a NetworkRole, session: &mut Session<'_>) {
        let merged =
            self.traffic.entry(&role.id).or_insert(Traffic { role, vips: IndexMap::new() });
        let (old, new) = (&merged.role.properties, &role.properties);
        for (key, old, new) in
            [("subnet", old.subnet, new.subnet), ("gateway", old.gateway, new.gateway)]
        {
            if old.value != new.value {
                let subject = format!("`{key}` of the network role `{}`", role.id);
                session.report(conflict(&subject, new.span, old.span));
            }
        }
        if new.vip.is_empty() {
            merged.vips.clear();
        }
        for vip in new.vip.iter() {
            let first = *merged.vips.entry(&vip.name.0).or_insert(vip);
            let body = |it: &'a Vip| {
                (it.namespace.as_ref().map(|it| &it.0), it.alias.get(), it.node_roles.items())
            };
            if body(first) != body(vip) {
                let subject = format!("the VIP `{}`", vip.name.0);
                session.report(conflict(&subject, vip.name.span, first.name.span));
            }
        }
    }

    fn check_mappings(&self, package: &Package, session: &mut Session<'_>) {
        for (role, list) in package.volumes.iter().flat_map(|it| it.volumes_roles_mapping.iter()) {
            for id in
                list.iter().map(|it| &it.id).filter(|id| !self.volumes.contains_key(&id.value))
            {
                let known = self.volumes.keys().map(|name| name.as_str());
                session.report(unknown("volume", id, id.span, known));
            }
            if !self.roles.contains_key(&role.0) {
                let message = format!("`{}` has volumes, but is no known role", role.0);
                let known = self.roles.keys().map(|name| name.as_str());
                session.report(
                    cause!(NO_EFFECT, "volumes-of-unknown-role")
                        .at(role.span, message)
                        .suggest(&role.0, known),
                );
            }
        }
    }

    /// The role that a node's label stands for, and whether the label makes the node its primary.
    pub fn role(&self, label: &str) -> Option<(&'a Text, bool)> {
        let find = |name: &str| self.roles.get_key_value(&Text::from(name));
        if let Some((name, _)) = find(label) {
            return Some((name, false));
        }
        let (name, role) = find(label.strip_prefix(PRIMARY)?)?;
        role.item.has_primary.then_some((name, true))
    }
}

pub const PRIMARY: &str = "primary-";

fn conflict(subject: &str, second: Span, first: Span) -> Diagnostic {
    PLUGIN_CONFLICT
        .at(second, format!("{subject} is defined in two ways"))
        .label("this differs")
        .also(first, "first defined here")
        .help("make the two agree, or use another name")
}

struct Merger<'a, 's, 'i> {
    package: &'a Package,
    session: &'s mut Session<'i>,
}

impl<'a> Merger<'a, '_, '_> {
    fn add<T>(
        &mut self,
        noun: &str,
        table: &mut Table<'a, T>,
        name: &'a Text,
        span: Span,
        item: &'a T,
    ) {
        let package = self.package;
        match table.entry(name) {
            Entry::Vacant(free) => {
                free.insert(Defined { item, package, span, replaces_built_in: false });
            }
            Entry::Occupied(first) => {
                let mut diagnostic = duplicate(noun, name, span, first.get().span);
                if first.get().package.is_built_in {
                    diagnostic =
                        diagnostic.help(format!("rename it; a built-in {noun} cannot be replaced"));
                }
                self.session.report(diagnostic);
            }
        }
    }
}
