//! Which lock file serves a project, and whether it has to be written.
//!
//! The first project of a folder has `rackc.lock`, and any other has `FILE.lock`. A `rackc.lock`
//! that names no project may be anyone's, so in doubt it is read and never written.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::{Options, discover};
use crate::decode::FilePath;
use crate::diagnostic::{INCONSISTENT, Severity, cause, codes};
use crate::ir::Site;
use crate::lock::{LOCK_OUTDATED, Lock, Marks, Written, ZoneVersion};
use crate::output::OutputFile;
use crate::project::{FILE_NAMES, LOCK_FILE_NAME, is_named_project};
use crate::resolve;
use crate::session::Session;
use crate::source::{FileId, Span, Text};

codes! {
    /// Several project files share a folder, and its `rackc.lock` does not say whose it is. This
    /// project has read it, and now gets a lock file of its own. Commit that file. Once every
    /// project has its own, and none is named `rackc.yaml`, delete `rackc.lock`.
    SHARED_LOCK: Note = "shared-lock" => Described;
}

pub fn warn_of_unlocked_parts(at: Span, session: &mut Session<'_>) {
    let message =
        "the site is divided among stacks, but has no lock file to keep each node in its own";
    let diagnostic = cause!(INCONSISTENT, "parts-without-lock").at(at, message);
    session.report(
        diagnostic
            .note("adding or removing one node can have others made anew in another stack")
            .help("write a `rackc.yaml` with `model: .` and the `openstack` settings"),
    );
}

#[derive(Default)]
pub struct LockFile {
    pub lock: Lock,
    project: PathBuf,
    path: PathBuf,
    /// What was read, if the file exists.
    file: Option<FileId>,
    /// It names no project, so it may be a neighbour's.
    is_in_doubt: bool,
}

impl LockFile {
    pub fn read(project: &Path, named_at: Span, session: &mut Session<'_>) -> LockFile {
        let blank = |path| LockFile { project: project.to_owned(), path, ..LockFile::default() };
        let (own, shared) = (own_path(project), project.with_file_name(LOCK_FILE_NAME));
        let path = match (session.is_missing(&own), session.is_missing(&shared)) {
            (true, true)
                if usual_project(project, session).is_some_and(|usual| usual != project) =>
            {
                return blank(own);
            }
            (true, true) => return blank(shared),
            (true, false) => shared,
            (false, _) => own.clone(),
        };
        let Ok(file) = session.read_file(&path, named_at, false) else { return blank(path) };
        let root = resolve::document(session, file);
        let lock = Lock::read(&root, session);
        // A project that was renamed takes its lock file along.
        let owner = lock.project.as_ref().map(|name| project.with_file_name(name.as_str()));
        match owner.filter(|owner| !session.is_missing(owner)) {
            Some(owner) if owner != project && path != own => blank(own),
            owner => LockFile {
                lock,
                file: Some(file),
                is_in_doubt: owner.is_none() && path != own,
                ..blank(path)
            },
        }
    }

    /// A variant never starts from a neighbour's addresses and marks.
    pub fn of_variant(project: &Path, named_at: Span, session: &mut Session<'_>) -> LockFile {
        if is_named_project(project) {
            return LockFile::read(project, named_at, session);
        }
        let (own, shared) = (own_path(project), project.with_file_name(LOCK_FILE_NAME));
        if !session.is_missing(&own) {
            return LockFile::read(project, named_at, session);
        }
        if !session.is_missing(&shared) && usual_project(project, session).is_none() {
            let message = format!(
                "this variant does not use `{}`, and is allocated afresh",
                shared.display()
            );
            let help = format!("if that file is this site's, rename it to `{}`", own.display());
            session
                .report(SHARED_LOCK.at(named_at, message).severity(Severity::Warning).help(help));
        }
        LockFile { project: project.to_owned(), path: own, ..LockFile::default() }
    }

    /// What is wrong with the base's lock file is for the base to report.
    pub fn check_against_base(&self, base: &FilePath, site: &Site, session: &mut Session<'_>) {
        let scratch =
            &mut Session { access: session.access.clone(), ..Session::new(session.inputs) };
        let base = LockFile::read(&base.resolve(&session.sources), Span::NONE, scratch);
        self.lock.check_against(&base.lock, site, &mut session.diagnostics);
    }

    /// The new lock file, unless the old one says the same.
    pub fn update(
        &self,
        site: &Site,
        zones: &BTreeMap<Text, ZoneVersion>,
        options: &Options,
        start: Span,
        session: &mut Session<'_>,
    ) -> Option<OutputFile> {
        let usual = usual_project(&self.project, session);
        let is_usual = usual.as_ref() == Some(&self.project);
        let name = self.project.file_name().and_then(|name| name.to_str()).filter(|_| !is_usual);
        let mut written = Written::new(site, &self.lock, zones, name);
        // A first mark has the same id without its entry, which older lock files do not have.
        if options.locked && self.lock.marks.is_empty() {
            written.marks = Marks::default();
        }
        let (content, old) =
            (written.text(), self.file.map(|file| session.sources.file(file).text.clone()));
        let old_entries = || entries(old.as_deref().unwrap_or_default());
        let is_current = old_entries().eq(entries(&content))
            || (old.is_some() && old_entries().eq(entries(&written.without_hints().text())));
        // `rackc.yaml` may change the shared file at any time, so its neighbours take a copy.
        let is_borrowed = self.is_in_doubt && usual.is_some() && !is_usual;
        if is_current && (options.locked || !is_borrowed) {
            return None;
        }
        if options.locked && !session.diagnostics.has_errors() {
            let changing =
                old_entries().chain([""]).zip(entries(&content)).find(|(old, new)| old != new);
            self.report_outdated(changing.map(|(_, line)| line), start, session);
        }
        let may_be_a_neighbours = self.is_in_doubt
            && !(is_usual && self.lock.suits(site))
            && discover::has_neighbouring_project(&self.project, session);
        if !may_be_a_neighbours {
            return Some(OutputFile::new(&self.path, content));
        }
        let own = own_path(&self.project);
        let message = format!(
            "`{}` may be another project's, so this one gets `{}`",
            self.path.display(),
            own.display()
        );
        session.report(SHARED_LOCK.at(start, message).help("commit the new lock file"));
        Some(OutputFile::new(own, content))
    }

    fn report_outdated(&self, first_change: Option<&str>, start: Span, session: &mut Session<'_>) {
        let at = self.file.map_or(start, |file| Span::new(file, 0..0));
        let state = if self.file.is_some() { "is out of date" } else { "does not exist" };
        let message =
            format!("`{}` {state}, and `--locked` forbids writing it", self.path.display());
        let mut diagnostic = LOCK_OUTDATED.at(at, message);
        diagnostic.notes.extend(
            first_change.map(|line| format!("the first line to change would be `{}`", line.trim())),
        );
        session.report(
            diagnostic.help("run `rackc compile` without `--locked`, and commit the lock file"),
        );
    }
}

fn own_path(project: &Path) -> PathBuf {
    project.with_added_extension("lock")
}

/// The project that naming the folder means.
fn usual_project(project: &Path, session: &Session<'_>) -> Option<PathBuf> {
    FILE_NAMES
        .into_iter()
        .map(|name| project.with_file_name(name))
        .find(|path| !session.is_missing(path))
}

fn entries(text: &str) -> impl Iterator<Item = &str> {
    text.lines().map(str::trim_end).filter(|line| !line.is_empty() && !line.starts_with('#'))
}
