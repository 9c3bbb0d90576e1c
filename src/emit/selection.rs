//! Which targets run.

use indexmap::IndexSet;

use super::{DESCRIPTORS, Settings, Targets};
use crate::decode::{At, FilePath};
use crate::diagnostic::{unknown, words};
use crate::failure::Failure;
use crate::project::Emit;
use crate::session::Session;
use crate::source::{Sources, Text};

pub struct Selection {
    /// These run whatever their default rule says.
    pub(super) named: IndexSet<String>,
    /// These run if their default rule says so.
    pub(super) candidates: Vec<String>,
    /// What the project file names, whether or not this run writes it.
    pub(super) of_project: Vec<String>,
}

impl Targets {
    /// `asked` is what the caller names, which beats what the project file says.
    pub fn select(
        &self,
        asked: Option<&[String]>,
        emit: &Emit,
        session: &mut Session<'_>,
    ) -> Result<Selection, Failure> {
        let names = || self.all.keys().map(String::as_str);
        let only = emit.only.iter().flat_map(|only| only.iter());
        for name in only.clone().chain(&emit.also).chain(&emit.except) {
            if self.is_whole && !self.all.contains_key(name.as_str()) {
                session.report(unknown("target", name, name.span, names()));
            }
        }
        let is_wanted = |name: &&str| emit.except.iter().all(|unwanted| unwanted.as_str() != *name);
        let named = only.chain(&emit.also).map(|name: &At<Text>| name.as_str());
        let of_project: Vec<_> = named.filter(is_wanted).map(String::from).collect();
        if let Some(asked) = asked {
            let stranger = asked.iter().find(|name| !self.all.contains_key(*name));
            // A project with an error may have been about to define the target.
            if let Some(name) = stranger.filter(|_| !session.diagnostics.has_errors()) {
                let help = words::did_you_mean(name, names())
                    .unwrap_or("`rackc targets` lists them".into());
                return Err(Failure::new(format!("there is no target `{name}`")).help(help));
            }
            return Ok(Selection {
                named: asked.iter().cloned().collect(),
                candidates: Vec::new(),
                of_project,
            });
        }
        let candidates = names().filter(|_| emit.only.is_none());
        Ok(Selection {
            named: of_project.iter().cloned().collect(),
            candidates: candidates.filter(is_wanted).map(String::from).collect(),
            of_project,
        })
    }

    /// The second sites that the run may need. Another target's may not even exist yet.
    pub fn other_sites<'s>(
        &self,
        selection: &Selection,
        settings: &'s Settings,
        sources: &Sources,
    ) -> Vec<&'s FilePath> {
        let candidates =
            selection.candidates.iter().filter(|name| self.all[*name].may_be_default());
        let mut involved: IndexSet<&str> =
            selection.named.iter().chain(candidates).map(String::as_str).collect();
        let mut next = 0;
        while let Some(name) = involved.get_index(next) {
            next += 1;
            let Some(pack) = self.all.get(*name).and_then(|target| target.pack.as_ref()) else {
                continue;
            };
            let lenders = DESCRIPTORS.iter().filter(|descriptor| descriptor.settings.is_some());
            let lenders = lenders.filter(|lender| {
                lender.views.iter().any(|view| pack.mentions(view.name(), sources))
            });
            involved
                .extend(lenders.map(|lender| -> &str { lender.name }).chain(pack.requirements()));
        }
        involved.into_iter().flat_map(|target| settings.other_sites_of(target)).collect()
    }
}
