//! The deployment plan as JSON. `targets/deploy` makes the readable page from the same view.

mod node;
mod plan;
mod timetable;

use super::descriptor::{Descriptor, View};
use super::{Job, cannot_express, gap};
use crate::diagnostic::Diagnostics;
use crate::output::OutputFile;
use plan::Plan;
use timetable::Timetable;

pub static TARGET: Descriptor = Descriptor {
    name: "deploy",
    summary: Some("The order of each node's deployment tasks"),
    is_default: Some(|job| job.site.deployment.is_some()),
    views: &[View::OfSite("deploy", view)],
    files,
    ..Descriptor::BLANK
};

fn files(job: Job<'_>, diagnostics: &mut Diagnostics) {
    let Some(deployment) = &job.site.deployment else {
        cannot_express(diagnostics, "deploy", gap!("deploy-plain-roles"), (), || {
            let help = "give the project `plugins`, `release` or `cluster`, \
                        as `--set release=newton-10.0` does";
            (job.site.span, "the roles are plain labels, so there are no tasks".into(), help.into())
        });
        return;
    };
    let timetable = Timetable::of(job.site, deployment);
    node::files(job, &timetable, diagnostics);
    job.write(json_file("plan.json", &Plan::of(job.site, &timetable)));
}

fn view(job: Job<'_>, _: &mut Diagnostics) -> tera::Value {
    let timetable = job.site.deployment.as_ref().map(|found| Timetable::of(job.site, found));
    tera::Value::from_serializable(&timetable.as_ref().map(|found| Plan::of(job.site, found)))
}

fn json_file(path: &str, content: &impl serde::Serialize) -> OutputFile {
    OutputFile::new(path, serde_json::to_string_pretty(content).unwrap_or_default() + "\n")
}
