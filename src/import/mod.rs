//! `rackc import`: the files of a site that already runs, to a project and its lock file.
//!
//! Each step compares what it has read with what the project compiles to, and writes only the
//! difference. So a second run changes nothing. Edits collect in a [`Workspace`], and count only
//! once the project has been compiled through it.

mod ardana;
mod dhcp;
mod draft;
mod found;
mod statements;
mod zones;

use std::fmt::Display;
use std::path::PathBuf;

use self::draft::{Draft, Stop};
use self::found::Found;
use crate::compile::{Compilation, Options};
use crate::diagnostic::{cause, codes};
use crate::failure::Failure;
use crate::ir::Site;
use crate::project::Project;
use crate::rewrite::Workspace;
use crate::session::Session;
use crate::source::Span;

codes! {
    /// `rackc import` could not carry this over, so the project's output will lack it. The rest is
    /// imported. Check each of these before you replace the running configuration.
    NOT_IMPORTED by cause: Warning = "not-imported" => Described;

    /// `rackc import` does not know what kind of file this is, or cannot tell which zone or model
    /// it belongs to. Nothing is imported.
    CANNOT_IMPORT: Error = "cannot-import" => Described;

    /// The files did not say it outright, so `rackc import` chose. The message says what.
    IMPORT_CHOICE: Note = "import-choice" => Described;
}

pub struct Request<'a> {
    pub paths: &'a [PathBuf],
    /// For a zone file that does not name its own.
    pub origin: Option<&'a str>,
}

/// Reports a line that a reader has understood, but that a project has no way to say.
fn unsupported(at: Span, what: impl Display, help: &str, session: &mut Session<'_>) {
    let message = format!("{what} is not carried over");
    session.report(cause!(NOT_IMPORTED, "unsupported").at(at, message).help(help));
}

/// Reports a line that the program which it is for would refuse too.
fn unreadable(at: Span, problem: impl Display, help: &str, session: &mut Session<'_>) {
    let message = format!("{problem}, so this is not carried over");
    session.report(cause!(NOT_IMPORTED, "unreadable").at(at, message).help(help));
}

/// Reports a line that disagrees with the project, or with another line.
fn contradicted(at: Span, problem: impl Display, help: &str, session: &mut Session<'_>) {
    let message = format!("{problem}, so this is not carried over");
    session.report(cause!(NOT_IMPORTED, "contradicted").at(at, message).help(help));
}

/// Imports into the project in the working folder. The workspace must not be written if any
/// report has an error. The first is about the imported files, and a second about the project.
pub fn import(
    workspace: &mut Workspace<'_>,
    request: &Request<'_>,
    options: &Options,
) -> Result<Vec<Compilation>, Failure> {
    let originals = workspace.clone();
    let mut session = Session::new(&originals);
    let found = Found::read(request, &mut session)?;
    let mut reports = Vec::new();
    if !session.diagnostics.has_errors() {
        match carry_over(&found, Draft::open(workspace, options), &mut session) {
            Ok(moves) => reports.extend(moves),
            Err(Stop::Refused(compilation)) => reports.push(*compilation),
            Err(Stop::Failed(failure)) => return Err(failure),
        }
    }
    reports.insert(0, Compilation::of_checks(session, options.deny_warnings));
    Ok(reports)
}

fn carry_over(
    found: &Found,
    mut draft: Draft<'_, '_>,
    session: &mut Session<'_>,
) -> Result<Option<Compilation>, Stop> {
    draft.start(found)?;
    if let Some(state) = &found.state {
        ardana::carry_over(state, &mut draft, session)?;
    }
    let new_addresses = dhcp::carry_over(&found.dhcp, &found.zones, &mut draft, session)?;
    zones::carry_over(&found.zones, &new_addresses, &mut draft, session)?;
    if session.diagnostics.has_errors() {
        Ok(None)
    } else {
        draft.finish(&found.inventories).map(Some)
    }
}

/// The site of a project that has no content yet.
fn blank_site(project: &Project) -> Site {
    let mut site = Site { name: "site".into(), ..Site::default() };
    crate::normalize::settings::name(project, &mut site);
    site
}
