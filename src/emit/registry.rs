//! The targets that exist, and which of them run.

use std::path::Path;

use indexmap::IndexMap;

use super::pack::{self, Pack};
use super::views::Views;
use super::{Emitted, Job, deploy, graph, heat, ir_file, libvirt, lifecycle, triton};
use crate::compile::{Failure, OutputFile};
use crate::diagnostic::words;
use crate::ir::Planned;
use crate::plan::Lock;
use crate::project::Project;
use crate::session::Session;

/// A target, or the part of one, that is serialized from typed values.
struct Serialized {
    name: &'static str,
    summary: &'static str,
    /// Whether it runs when the user names no targets.
    is_default: fn(Job<'_>) -> bool,
    emit: fn(Job<'_>, &mut Session<'_>) -> Vec<OutputFile>,
}

const SERIALIZED: &[Serialized] = &[
    Serialized {
        name: "heat",
        summary: "A Heat template that emulates the site on OpenStack",
        is_default: |job| !job.site.nodes.is_empty(),
        emit: heat::emit,
    },
    Serialized {
        name: "libvirt",
        summary: "Networks, volumes and domains, with lab.sh to run them",
        is_default: |job| !job.site.nodes.is_empty(),
        emit: libvirt::emit,
    },
    Serialized {
        name: "deploy",
        summary: "The order of each node's deployment tasks",
        is_default: deploy::is_default,
        emit: deploy::emit,
    },
    Serialized {
        name: "graph",
        summary: "A picture of the site, as SVG and DOT",
        is_default: graph::is_default,
        emit: graph::emit,
    },
    Serialized {
        name: "lifecycle",
        summary: "What happens next to each asset, and why",
        is_default: lifecycle::is_default,
        emit: lifecycle::emit,
    },
    Serialized {
        name: "triton",
        summary: "Tasks for Triton's compute-node agents",
        is_default: triton::is_default,
        emit: triton::emit,
    },
    Serialized {
        name: "ir",
        summary: "The planned site as JSON",
        is_default: |_| true,
        emit: ir_file,
    },
];

#[derive(Default)]
struct Target {
    serialized: Option<&'static Serialized>,
    pack: Option<Pack>,
}

pub struct Targets {
    all: IndexMap<String, Target>,
    /// `None` means the default targets.
    selected: Option<Vec<String>>,
}

impl Targets {
    /// The built-in targets, with the project's own laid over them.
    pub fn load(project: &Project, session: &mut Session<'_>) -> Targets {
        let mut all: IndexMap<String, Target> = IndexMap::new();
        for serialized in SERIALIZED {
            all.entry(serialized.name.into()).or_default().serialized = Some(serialized);
        }
        for (name, pack) in pack::load_all(project, session) {
            all.entry(name).or_default().pack = Some(pack);
        }
        all.sort_keys();
        Targets { all, selected: None }
    }

    /// Each target's name and what it writes.
    pub fn summaries(&self) -> impl Iterator<Item = (&str, &str)> {
        self.all.iter().map(|(name, target)| {
            let own = target.serialized.map(|it| it.summary);
            (name.as_str(), own.or(target.pack.as_ref().map(Pack::summary)).unwrap_or_default())
        })
    }

    pub fn select(
        mut self,
        names: Option<&[String]>,
        session: &Session<'_>,
    ) -> Result<Targets, Failure> {
        let unknown = names.into_iter().flatten().find(|name| !self.all.contains_key(*name));
        // A project with an error may have been about to define the target.
        if let Some(name) = unknown.filter(|_| !session.diagnostics.has_errors()) {
            let meant = words::did_you_mean(name, self.all.keys().map(String::as_str));
            let help = meant.unwrap_or("`rackc targets` lists them".into());
            return Err(Failure::new(format!("there is no target `{name}`")).help(help));
        }
        self.selected = names.map(<[String]>::to_vec);
        Ok(self)
    }

    pub fn emit(
        &self,
        site: &Planned,
        project: &Project,
        lock: &Lock,
        session: &mut Session<'_>,
    ) -> Emitted {
        let job = Job { site, project, lock };
        let is_default = |target: &Target| match (target.serialized, &target.pack) {
            (Some(serialized), _) => (serialized.is_default)(job),
            (None, pack) => pack.as_ref().is_some_and(Pack::is_default),
        };
        let defaults = || {
            self.all
                .iter()
                .filter(|(_, target)| is_default(target))
                .map(|(name, _)| name.clone())
                .collect()
        };
        let mut names: indexmap::IndexSet<String> =
            self.selected.clone().unwrap_or_else(defaults).into_iter().collect();
        let (mut files, mut views) = (Vec::new(), Views::new(job));
        let mut next = 0;
        while let Some((name, target)) =
            names.get_index(next).and_then(|name| self.all.get_key_value(name))
        {
            next += 1;
            let mut own = target.serialized.map(|it| (it.emit)(job, session)).unwrap_or_default();
            if let Some(pack) = &target.pack {
                let rendered = pack.render(name, &mut views, session);
                own.extend(rendered.files);
                names.extend(rendered.required_targets);
                views.forget();
            }
            own.sort_unstable_by(|one, other| one.path.as_os_str().cmp(other.path.as_os_str()));
            pack::check_paths(name, &own, target.pack.as_ref(), &mut session.diagnostics);
            files.extend(
                own.into_iter()
                    .map(|file| OutputFile { path: Path::new(name).join(&file.path), ..file }),
            );
        }
        files.sort_by(|one, other| one.path.as_os_str().cmp(other.path.as_os_str()));
        Emitted { files, targets: names.into_iter().collect(), zones: views.zone_versions() }
    }
}
