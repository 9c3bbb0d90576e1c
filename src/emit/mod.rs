//! Targets: the planned IR to files in memory. No target knows which format a model came from.

mod deploy;
mod graph;
mod heat;
mod libvirt;
pub mod lifecycle;
mod pack;
mod registry;
pub mod triton;
mod views;
pub mod yaml;

use std::collections::BTreeMap;

pub use pack::{Manifest, built_in_files};
pub use registry::Targets;

use crate::compile::{FileMode, OutputFile};
use crate::diagnostic::{Diagnostic, Diagnostics, codes};
use crate::ir::{Planned, Secret};
use crate::plan::Lock;
use crate::plan::lock::ZoneVersion;
use crate::project::Project;
use crate::source::{Span, Text};

codes! {
    /// A target has no way to express part of the model, so its output differs from the model in
    /// the way that the message says. Other targets are not affected. If you do not use the
    /// target, leave it out with `-t`.
    pub NOT_EXPRESSIBLE: Warning = "not-expressible" => Project("
        networks: {lan: {}}
        nodes: {switch: {virtual: false, networks: [lan]}}
    ");

    /// An output must hold a secret, but the model is an IR file, which has only a placeholder for
    /// it. Compile this target from the original model.
    pub REDACTED_SECRET: Error = "redacted-secret" => Described;
}

/// What a target is given.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub site: &'a Planned,
    pub project: &'a Project,
    pub lock: &'a Lock,
}

#[derive(Default)]
pub struct Emitted {
    pub files: Vec<OutputFile>,
    /// The targets that ran.
    pub targets: Vec<String>,
    /// What the lock should now say of the zones, if any target used them.
    pub zones: Option<BTreeMap<Text, ZoneVersion>>,
}

impl OutputFile {
    /// `path` starts inside the target's own folder.
    pub(crate) fn new(path: impl Into<std::path::PathBuf>, content: String) -> OutputFile {
        OutputFile { path: path.into(), content, mode: FileMode::Plain }
    }

    pub(crate) fn private_if(self, holds_secret: bool) -> OutputFile {
        if holds_secret { OutputFile { mode: FileMode::Private, ..self } } else { self }
    }
}

/// Says what a target leaves out. Nodes with the same `cause` share one warning.
pub fn cannot_express(
    diagnostics: &mut Diagnostics,
    target: &str,
    cause: impl std::hash::Hash,
    describe: impl FnOnce() -> (Span, String, String),
) {
    diagnostics.push_shared(&NOT_EXPRESSIBLE, (target, cause), |code| {
        let (span, problem, help) = describe();
        code.at(span, format!("{target}: {problem}")).help(help)
    });
}

/// The secret's text, or an error if the model does not have it.
pub fn revealed<'a>(
    secret: &'a Secret,
    at: Span,
    diagnostics: &mut Diagnostics,
) -> Option<&'a str> {
    if secret.reveal().is_none() {
        diagnostics.push_shared(&REDACTED_SECRET, (), |_| redacted(secret.placeholder(), at));
    }
    secret.reveal().map(|text| &**text)
}

fn redacted(placeholder: &str, at: Span) -> Diagnostic {
    REDACTED_SECRET
        .at(at, format!("the output needs `{placeholder}`, which an IR file does not hold"))
        .help("compile this target from the original model, or leave it out with `-t`")
}

fn ir_file(job: Job<'_>, _: &mut crate::session::Session<'_>) -> Vec<OutputFile> {
    let json = serde_json::to_string_pretty(&**job.site);
    json.into_iter().map(|json| OutputFile::new("model.json", json + "\n")).collect()
}
