//! The targets that exist, and the running of them.

use std::sync::OnceLock;

use indexmap::IndexMap;

use super::descriptor::{Descriptor, Given, Job};
use super::generated::Generated;
use super::pack::{self, Pack, TargetFolder};
use super::privacy::Screen;
use super::selection::Selection;
use super::{DESCRIPTORS, Emitted, ir_file, views};
use crate::decode::Shape;
use crate::diagnostic::Diagnostics;
use crate::output::Destination;
use crate::project::Project;
use crate::session::Session;
use crate::source::Sources;

/// Code, a template pack, or both.
#[derive(Default)]
pub struct Target {
    pub descriptor: Option<&'static Descriptor>,
    pub pack: Option<Pack>,
}

pub struct Targets {
    pub(super) all: IndexMap<String, Target>,
    /// Every target that the project names could be read, so any other name is a mistake.
    pub(super) is_whole: bool,
}

impl Target {
    pub fn summary(&self) -> &str {
        let own = self.descriptor.and_then(|descriptor| descriptor.summary);
        own.or(self.pack.as_ref().map(Pack::summary)).unwrap_or_default()
    }

    pub fn settings_shape(&self) -> Option<Shape> {
        let typed = self.descriptor.and_then(|descriptor| descriptor.settings.as_ref());
        let declared =
            || self.pack.as_ref().filter(|pack| pack.has_settings()).map(Pack::settings_shape);
        typed.map(|typed| (typed.shape)()).or_else(declared)
    }

    pub fn may_be_default(&self) -> bool {
        self.descriptor.is_some_and(|descriptor| descriptor.is_default.is_some())
            || self.pack.as_ref().is_some_and(Pack::may_be_default)
    }

    fn is_default(&self, job: Job<'_>, sources: &Sources, diagnostics: &mut Diagnostics) -> bool {
        match self.descriptor.and_then(|descriptor| descriptor.is_default) {
            Some(rule) => rule(job),
            None => {
                self.pack.as_ref().is_some_and(|pack| pack.is_default(job, sources, diagnostics))
            }
        }
    }

    /// Writes its files, and returns the targets that must run with it.
    pub(super) fn run(
        &self,
        job: Job<'_>,
        sources: &Sources,
        diagnostics: &mut Diagnostics,
    ) -> Vec<String> {
        let folder = TargetFolder::new(job.target, job.destination);
        let job = Job { destination: &folder, ..job };
        self.descriptor.iter().for_each(|own| (own.files)(job, diagnostics));
        let required = self.pack.as_ref().map(|pack| pack.render(job, sources, diagnostics));
        folder.check(self.pack.as_ref(), diagnostics);
        required.unwrap_or_default()
    }
}

impl Targets {
    pub fn built_in(session: &mut Session<'_>) -> Targets {
        let mut all: IndexMap<String, Target> = IndexMap::new();
        for descriptor in DESCRIPTORS {
            all.entry(descriptor.name.into()).or_default().descriptor = Some(descriptor);
        }
        for (name, pack) in pack::built_in(session) {
            all.entry(name).or_default().pack = Some(pack);
        }
        all.sort_keys();
        Targets { all, is_whole: true }
    }

    /// The built-in targets, with the project's own laid over them.
    pub fn load(project: &Project, session: &mut Session<'_>) -> Targets {
        let Targets { mut all, mut is_whole } = Targets::built_in(session);
        for folder in &project.targets {
            let added = pack::name_of(folder, session).and_then(|name| {
                let below = all.get(&name).and_then(|target| target.pack.clone());
                let pack = Pack::read(&name, folder, below, session)?;
                all.entry(name).or_default().pack = Some(pack);
                Ok(())
            });
            is_whole &= added.is_ok();
        }
        all.sort_keys();
        for (name, pack) in
            all.iter().filter_map(|(name, target)| Some((name, target.pack.as_ref()?)))
        {
            session.diagnostics.add_template_causes(pack.causes(name, &session.sources));
            if is_whole {
                pack.check_requirements(all.keys().map(String::as_str).collect(), session);
            }
        }
        Targets { all, is_whole }
    }

    /// Each target's name and what it writes.
    pub fn summaries(&self) -> impl Iterator<Item = (&str, &str)> {
        self.all.iter().map(|(name, target)| (name.as_str(), target.summary()))
    }

    pub fn emit(
        &self,
        selection: &Selection,
        given: Given<'_>,
        destination: &dyn Destination,
        sources: &Sources,
        diagnostics: &mut Diagnostics,
    ) -> Emitted {
        let generated = Generated::wanted_by(given.site, self, diagnostics);
        let named = selection.named.iter().chain(&selection.of_project);
        let is_asked_for = |name: &&String| {
            named.clone().any(|own| own == *name)
                || given.settings.has(name)
                || generated.needs(name)
        };
        let asked_for = &Vec::from_iter(self.all.keys().filter(is_asked_for).cloned());
        let zones = OnceLock::new();
        let screen = Screen::before(destination);
        let first = Job {
            target: "",
            given,
            targets: self,
            asked_for,
            zones: &zones,
            destination: &screen,
        };
        let site = generated.fill(first, sources, diagnostics);
        let given = Given { site: site.as_ref().unwrap_or(given.site), ..given };
        let job = |target| Job { target, given, ..first };
        let mut names = selection.named.clone();
        for name in &selection.candidates {
            if self.all[name].is_default(job(name), sources, diagnostics) {
                names.insert(name.clone());
            }
        }
        // Its one large text would need fresh memory once other targets have left theirs in pieces.
        if let Some(position) = names.get_index_of(ir_file::TARGET.name) {
            names.move_index(position, 0);
        }
        let mut next = 0;
        while let Some(name) = names.get_index(next) {
            next += 1;
            let Some((name, target)) = self.all.get_key_value(name) else { continue };
            names.extend(target.run(job(name), sources, diagnostics));
        }
        screen.report(given.site.span, sources, diagnostics);
        let zones = zones.get().map(|zones| views::zone_versions(zones, given.lock));
        Emitted { targets: names.into_iter().collect(), zones, site }
    }
}
