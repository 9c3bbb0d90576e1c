//! The deployment plan as JSON. `targets/deploy` makes the readable page from the same view.

mod node;
mod plan;

use super::{Job, cannot_express};
use crate::compile::OutputFile;
use crate::session::Session;
use plan::Plan;

pub fn is_default(job: Job<'_>) -> bool {
    job.site.deployment.is_some()
}

pub fn emit(job: Job<'_>, session: &mut Session<'_>) -> Vec<OutputFile> {
    let Some(deployment) = &job.site.deployment else {
        cannot_express(&mut session.diagnostics, "deploy", (), || {
            let help = "give the project `plugins`, `release` or `cluster`, \
                        as `--set release=newton-10.0` does";
            (job.site.span, "the roles are plain labels, so there are no tasks".into(), help.into())
        });
        return Vec::new();
    };
    let mut files = node::files(job.site, deployment, &mut session.diagnostics);
    files.push(json_file("plan.json", &Plan::of(job.site, deployment)));
    files
}

/// The template variable that has this target's name.
pub fn view(job: Job<'_>, _session: &mut Session<'_>) -> tera::Value {
    tera::Value::from_serializable(&job.site.deployment.as_ref().map(|it| Plan::of(job.site, it)))
}

fn json_file(path: &str, content: &impl serde::Serialize) -> OutputFile {
    OutputFile::new(path, serde_json::to_string_pretty(content).unwrap_or_default() + "\n")
}
