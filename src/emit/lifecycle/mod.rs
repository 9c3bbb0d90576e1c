//! What the agents of the asset lifecycle would do next, and why.

mod agents;
mod checks;
mod decommissioner;
mod provider;
mod provisioner;
mod settings;
mod states;
mod step;

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::Serialize;

use self::settings::Settings;

use self::provider::Provider;
use self::settings::Time;
use self::step::{Action, Step};
use super::Job;
use super::descriptor::{Descriptor, View};
use super::settings::SettingsType;
use crate::decode::Decode;
use crate::diagnostic::{Diagnostics, NO_EFFECT, cause, codes};
use crate::ir::Site;
use crate::output::OutputFile;

codes! {
    /// No agent can deal with this asset, so a person has to. Most often the provider has reclaimed
    /// an asset that nobody cancelled: find out why, then cancel it. If it never was the
    /// provider's, say which assets are with `lifecycle.provider_assets`.
    ASSET_NEEDS_ATTENTION: Warning = "asset-needs-attention" => Project("
        nodes: {web: {}, db: {}}
        lifecycle: {provider: provider.yaml}
        #> provider.yaml
        nodes: {web: {}}
    ");
}

#[derive(Serialize)]
struct Plan<'a> {
    format: u32,
    site: &'a str,
    now: Option<Time>,
    steps: Vec<Step>,
}

/// The project's settings, or the defaults.
fn settings<'a>(job: Job<'a>) -> Option<Cow<'a, Settings>> {
    job.own_settings().map(Cow::Borrowed).or_else(|| Settings::absent().map(Cow::Owned))
}

fn plan<'a>(job: Job<'a>, settings: &Settings) -> Plan<'a> {
    let site = job.given.site;
    let other = settings.provider.as_ref().and_then(|path| job.other_site(path));
    let provider = other.as_ref().map(|other| Provider::new(&other.site, settings));
    let steps = agents::steps(site, provider.as_ref(), settings.now);
    Plan { format: 1, site: &site.name, now: settings.now, steps }
}

pub static TARGET: Descriptor = Descriptor {
    name: "lifecycle",
    summary: Some("What happens next to each asset, and why"),
    is_default: Some(|job| job.own_settings::<Settings>().is_some()),
    settings: Some(SettingsType { is_top_level_too: true, ..SettingsType::of::<Settings>() }),
    views: &[View::OfSite("lifecycle", view)],
    files,
    ..Descriptor::BLANK
};

fn files(job: Job<'_>, diagnostics: &mut Diagnostics) {
    let Some(settings) = settings(job) else { return };
    let plan = plan(job, &settings);
    warn_of_assets(job.site, &plan.steps, diagnostics);
    check_classes(job.site, &settings, diagnostics);
    job.write(OutputFile::new("plan.json", format!("{:#}\n", serde_json::json!(plan))));
}

fn warn_of_assets(site: &Site, steps: &[Step], diagnostics: &mut Diagnostics) {
    for Step { asset, reason, .. } in steps.iter().filter(|it| matches!(it.action, Action::Warn)) {
        diagnostics.push_shared(&ASSET_NEEDS_ATTENTION, reason, |code| {
            code.at(site.nodes[asset].span, format!("`{asset}` needs attention: {reason}"))
                .help("no agent acts on this; `lifecycle/report.txt` lists every such asset")
        });
    }
}

/// A misspelt class would let its hosts be allocated untested.
fn check_classes(site: &Site, settings: &Settings, diagnostics: &mut Diagnostics) {
    let classes: std::collections::BTreeSet<String> =
        site.nodes.iter().map(checks::class).collect();
    for (name, _) in settings.checks.iter().filter(|(it, _)| !classes.contains(&it.to_lowercase()))
    {
        let diagnostic = cause!(NO_EFFECT, "checks-without-class")
            .at(name.span, format!("no node has the class `{name}`"))
            .help("a node's class is its NODECLASS attribute, or else its primary role");
        diagnostics.push(diagnostic.suggest(name, classes.iter().map(String::as_str)));
    }
}

fn view(job: Job<'_>, _: &mut Diagnostics) -> tera::Value {
    #[derive(Serialize)]
    struct View<'a> {
        now: Option<Time>,
        /// The steps by agent, or under `warnings`.
        sections: BTreeMap<&'static str, Vec<&'a Step>>,
        scripts: BTreeMap<&'a str, checks::Script<'a>>,
        nagios_url: &'a str,
        opentsdb_url: &'a str,
        opentsdb_metric: &'a str,
    }

    let Some(settings) = settings(job) else { return tera::Value::none() };
    let plan = plan(job, &settings);
    let mut sections: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for step in &plan.steps {
        let section =
            if matches!(step.action, Action::Warn) { "warnings" } else { step.agent.word() };
        sections.entry(section).or_default().push(step);
    }
    let candidates = plan.steps.iter().filter(|it| matches!(it.action, Action::Allocate { .. }));
    tera::Value::from_serializable(&View {
        now: plan.now,
        sections,
        scripts: checks::scripts(candidates.map(|step| &job.site.nodes[&step.asset]), &settings),
        nagios_url: settings.nagios_url.as_deref().unwrap_or_default(),
        opentsdb_url: settings.opentsdb_url.as_deref().unwrap_or_default(),
        opentsdb_metric: &settings.opentsdb_metric,
    })
}
