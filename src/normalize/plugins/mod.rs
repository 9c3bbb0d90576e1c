//! Fuel plugins as role definitions.
//!
//! [`read`] loads the plugins that a project names and merges them with the built-in roles.
//! [`apply`] gives each node what its roles call for. Nothing in a plugin is ever run.

mod archive;
mod catalogue;
mod check;
mod cohorts;
mod condition;
pub mod format;
mod layout;
mod misnamed;
mod networks;
mod package;
mod payload;
pub mod release;
mod rules;
mod settings;
mod setup;
mod stock;
mod tasks;
mod template;
pub mod validate;
mod yaql;

pub use archive::contained;
pub use check::{check_folder, rehearse};
pub use package::{Package, find_file, is_archive};

use super::Model;
use crate::ir::{Deployment, Draft};
use crate::lock::Lock;
use crate::project::Project;
use crate::project::plugins::Entry;
use crate::session::Session;
use catalogue::Catalogue;
use cohorts::Assignment;
use settings::Settings;
use template::ClusterTemplate;

/// The project's plugins, read.
pub struct Loaded {
    template: Option<ClusterTemplate>,
    /// Without these, every role is a plain label.
    roles: Option<Definitions>,
}

struct Definitions {
    /// The built-in package, then the enabled plugins.
    enabled: Vec<Package>,
    disabled: Vec<(Package, Entry)>,
    settings: Settings,
}

/// Many sites have a role called `compute` and nothing to do with Fuel, so a project must ask.
fn is_wanted(project: &Project) -> bool {
    !project.plugins.is_empty() || project.release.is_some() || project.cluster.is_some()
}

pub fn read(project: &Project, model: &dyn Model, session: &mut Session<'_>) -> Loaded {
    let template = template::read(model, is_wanted(project), session);
    let roles = is_wanted(project).then(|| define(project, template.as_ref(), session));
    Loaded { template, roles }
}

fn define(
    project: &Project,
    template: Option<&ClusterTemplate>,
    session: &mut Session<'_>,
) -> Definitions {
    let built_in = Package::built_in(session);
    let plugins = package::read_all(&project.plugins, session);
    let settings = Settings::merge(project, template, &plugins, session);
    let (enabled, disabled): (Vec<_>, _) = plugins.into_iter().partition(|it| it.1.enabled.value);
    let enabled: Vec<Package> = enabled.into_iter().map(|(package, _)| package).collect();
    release::check(&enabled, project, session);
    Definitions { enabled: built_in.into_iter().chain(enabled).collect(), disabled, settings }
}

pub fn apply(
    loaded: &Loaded,
    project: &Project,
    model: &dyn Model,
    lock: &Lock,
    draft: &mut Draft,
    session: &mut Session<'_>,
) {
    if let Some(template) = &loaded.template {
        template.assign(&mut draft.site, loaded.roles.is_some(), session);
    }
    let Some(Definitions { enabled, disabled, settings }) = &loaded.roles else {
        if draft.site.deployment.is_none() {
            rules::check_withdrawn(&Catalogue::default(), &[], lock, &draft.site, session);
        }
        return;
    };
    let catalogue = Catalogue::merge(enabled, session);
    rules::check_withdrawn(&catalogue, disabled, lock, &draft.site, session);
    let assignment = Assignment::of(&draft.site, &catalogue, session);
    rules::check(&catalogue, &assignment, settings, &draft.site, session);
    layout::apply(&catalogue, &assignment, settings, &mut draft.site, session);
    setup::apply(&catalogue, &assignment, &mut draft.site);
    let network_roles = networks::apply(&catalogue, &assignment, project, model, draft, session);

    let master_ip = project.cluster.as_ref().and_then(|cluster| cluster.master_ip);
    draft.mentioned.extend(master_ip);

    let plugins = enabled.iter().filter(|package| !package.is_built_in);
    let in_use = catalogue.roles.iter().filter(|(name, _)| assignment.count(name) > 0);
    let deployment = Deployment {
        release: project.release.as_ref().map(|release| release.version.0.clone()),
        master_ip,
        plugins: plugins
            .clone()
            .map(|it| (it.name().clone(), it.metadata.version.clone()))
            .collect(),
        plugin_roles: in_use
            .filter_map(|(name, role)| Some(((*name).clone(), role.package.plugin_name()?)))
            .collect(),
        settings: settings.for_nodes(),
        network_roles,
        cohorts: assignment.cohorts,
        ..Deployment::default()
    };
    tasks::review(&catalogue, session);
    let data = yaql::SiteData::new(settings, &deployment, &draft.site);
    let mut request = tasks::request(&catalogue, deployment, Some((settings, &data)), session);
    for package in plugins {
        tasks::prepare(package, release::Platform::of(project), &mut request);
    }
    draft.deployment = Some(request);
}

/// Whether a built-in role, volume, task, VIP or group of settings has this name.
pub fn is_reserved(name: &str) -> bool {
    let inputs = crate::source::MemoryInputs::default();
    let session = &mut Session::new(&inputs);
    let packages = Vec::from_iter(Package::built_in(session));
    let (catalogue, name) =
        (Catalogue::merge(&packages, session), &crate::source::Text::from(name));
    catalogue.roles.contains_key(name)
        || catalogue.volumes.contains_key(name)
        || catalogue.tasks.contains_key(name)
        || packages.iter().flat_map(|package| &package.stock_tasks).any(|task| task.name() == name)
        || catalogue.traffic.values().any(|traffic| traffic.vips.contains_key(name))
        || settings::built_in(session).iter().any(|(group, _)| group.value == *name)
}
