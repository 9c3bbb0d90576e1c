//! Which releases a plugin works with.

use super::format::ReleaseEntry;
use super::package::Package;
use crate::diagnostic::{codes, words};
use crate::project::Project;
use crate::project::plugins::{Cluster, DEFAULT_OS};
use crate::session::Session;

codes! {
    /// An enabled plugin does not list the project's `release`. One of its entries must have the
    /// same operating system, a mode that the cluster's starts with, and a version whose two
    /// halves the release's halves start with. Before an upgrade, run
    /// `rackc check --set release=NAME` to hear of every plugin that stands in the way.
    INCOMPATIBLE_PLUGIN: Error = "incompatible-plugin" => Project("
        release: newton-10.0
        plugins: [cache]
        nodes: {web: {}}
        #> cache/metadata.yaml
        {name: cache, title: Cache, description: A cache, version: 1.0.0, package_version: 1.0.0,
         fuel_version: ['6.0'], releases: [{os: ubuntu, version: 2014.2-6.0, mode: [ha]}]}
        #> cache/tasks.yaml
        #> cache/environment_config.yaml
    ");
}

/// What a plugin is to run on.
#[derive(Clone, Copy)]
pub struct Platform<'a> {
    pub version: &'a str,
    pub os: &'a str,
    pub mode: &'a str,
}

impl<'a> Platform<'a> {
    pub fn named(version: &'a str) -> Self {
        Platform { version, os: DEFAULT_OS, mode: Cluster::mode_of(None) }
    }

    pub fn of(project: &'a Project) -> Option<Self> {
        let release = project.release.as_ref()?;
        let mode = Cluster::mode_of(project.cluster.as_ref());
        Some(Platform { version: &release.version.0, os: &release.os, mode })
    }

    pub fn suits(self, package: &Package) -> bool {
        package.metadata.releases.iter().any(|release| self.is_covered_by(release))
    }

    pub fn is_covered_by(self, release: &ReleaseEntry) -> bool {
        let halves = self.version.split_once('-').zip(release.version.split_once('-'));
        let has_mode = |modes: &[super::format::Mode]| {
            modes.iter().any(|mode| self.mode.starts_with(mode.word()))
        };
        halves
            .is_some_and(|(own, listed)| own.0.starts_with(listed.0) && own.1.starts_with(listed.1))
            && release.os.as_ref().is_none_or(|os| os.eq_ignore_ascii_case(self.os))
            && release.mode.as_deref().is_none_or(has_mode)
    }
}

fn describe(release: &ReleaseEntry) -> String {
    let modes = release.mode.iter().flat_map(|modes| modes.iter()).map(|mode| mode.word());
    let details: Vec<&str> = release.os.iter().map(|os| os.as_str()).chain(modes).collect();
    format!("{} ({})", release.version, details.join(", "))
}

pub fn check(plugins: &[Package], project: &Project, session: &mut Session<'_>) {
    let Some((release, platform)) = project.release.as_ref().zip(Platform::of(project)) else {
        return;
    };
    let unfit: Vec<&Package> = plugins.iter().filter(|it| !platform.suits(it)).collect();
    if unfit.is_empty() {
        return;
    }
    let Platform { version, os, mode } = platform;
    let names: Vec<_> = unfit.iter().map(|it| it.name()).collect();
    let verb = if names.len() == 1 { "does" } else { "do" };
    let message = format!("{} {verb} not support {version} ({os}, {mode})", words::listed(&names));
    let mut diagnostic = INCOMPATIBLE_PLUGIN.at(release.version.span, message);
    for package in unfit {
        let listed: Vec<_> = package.metadata.releases.iter().map(describe).collect();
        let listed = if listed.is_empty() { "no release".into() } else { listed.join(", ") };
        let (name, own) = (package.name(), &package.metadata.version);
        diagnostic = diagnostic
            .also(package.metadata.name.span, "this plugin")
            .note(format!("`{name}` {own} supports {listed}"));
    }
    session.report(diagnostic.help("update or disable each of them, or keep the old release"));
}
