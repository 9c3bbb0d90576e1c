//! Ordered tasks for the agents on Triton's compute nodes.

mod datasets;
mod disks;
mod handover;
mod nics;
mod payload;
mod placed;
mod plan;
mod requests;
mod settings;
mod update;
mod vm;
mod wire;

use self::settings::Settings;

use self::placed::PlacedSite;
use self::requests::Requests;
use self::settings::Transport;
use super::Job;
use super::descriptor::{Descriptor, View};
use super::settings::SettingsType;
use crate::diagnostic::{Diagnostics, INCOMPLETE, MISSING_KEY, unknown};
use crate::diff::Loss;
use crate::ir::Site;
use crate::output::OutputFile;

pub static TARGET: Descriptor = Descriptor {
    name: "triton",
    summary: Some("Tasks for Triton's compute-node agents"),
    is_default: Some(|job| job.own_settings::<Settings>().is_some()),
    settings: Some(SettingsType { is_top_level_too: true, ..SettingsType::of::<Settings>() }),
    views: &[View::OfSite("triton", view)],
    losses,
    files,
    ..Descriptor::BLANK
};

fn files(job: Job<'_>, diagnostics: &mut Diagnostics) {
    tasks(job, diagnostics).into_iter().for_each(|file| job.write(file));
}

fn tasks(job: Job<'_>, diagnostics: &mut Diagnostics) -> Option<OutputFile> {
    let settings = job.own_settings::<Settings>();
    let Some(new) = settings.and_then(|settings| PlacedSite::new(job.site, settings)) else {
        let at = settings.map_or(job.site.span, |settings| settings.span);
        let help =
            "give `triton.owner` and `triton.compute_nodes`; `docs/triton.md` has an example";
        diagnostics.push(INCOMPLETE.at(at, "triton: the project names no compute node").help(help));
        return None;
    };
    let settings = new.settings;
    let previous = match &settings.previous {
        Some(path) => Some(job.other_site(path)?),
        None => None,
    };
    // An IR file does not say how it was placed, so today's settings stand in for its own.
    let old = previous.as_ref().and_then(|previous| {
        PlacedSite::new(&previous.site, previous.settings.of_type().unwrap_or(settings))
    });
    let sites: Vec<&Site> = old.iter().chain([&new]).map(|it| it.site).collect();
    check_names(settings, &sites, diagnostics);
    check_servers(settings, diagnostics);

    let mut plan = plan::plan(old.as_ref(), &new, diagnostics);
    let mut requests = Requests { placed: &new, standing: &plan.standing, diagnostics };
    plan.steps.extend(settings.requests.iter().filter_map(|request| requests.step(request)));
    let content = wire::document(&job.site.name, settings, &plan.steps);
    let holds_secret = plan.holds_secret || !job.site.credentials.is_empty();
    Some(OutputFile::new("tasks.json", content).private_if(holds_secret))
}

/// A new rack or a new setting can cost a VM, although the node is the same.
fn losses([(old, before), (new, after)]: [(&Site, &super::Settings); 2]) -> Vec<Loss> {
    let Some(settings) = after.of_type::<Settings>() else { return Vec::new() };
    let old = PlacedSite::new(old, before.of_type().unwrap_or(settings));
    let Some(new) = PlacedSite::new(new, settings) else { return Vec::new() };
    let steps = plan::plan(old.as_ref(), &new, &mut Diagnostics::default()).steps;
    let lost = steps.into_iter().filter_map(|step| step.node.zip(step.loss));
    lost.map(|(node, loss)| Loss {
        target: TARGET.name,
        node,
        reason: format!("Triton {loss}").into(),
    })
    .collect()
}

/// A node or network that only the previous site has still needs its settings.
fn check_names(settings: &Settings, sites: &[&Site], diagnostics: &mut Diagnostics) {
    let known: rustc_hash::FxHashSet<&str> = sites
        .iter()
        .flat_map(|site| &site.networks)
        .flat_map(|network| [Some(&*network.name), network.group.as_deref()])
        .flatten()
        .collect();
    for (name, _) in settings.nic_tags.iter().filter(|(name, _)| !known.contains(name.as_str())) {
        let names = sites.last().into_iter().flat_map(|site| site.networks.names());
        diagnostics.push(unknown("network", name, name.span, names));
    }
    for (name, _) in settings.nodes.iter() {
        if sites.iter().all(|site| site.nodes.get(name).is_none()) {
            let names = sites.last().into_iter().flat_map(|site| site.nodes.names());
            diagnostics.push(unknown("node", name, name.span, names));
        }
    }
}

fn check_servers(settings: &Settings, diagnostics: &mut Diagnostics) {
    let of_nodes = settings.nodes.iter().flat_map(|(_, own)| &own.compute_node);
    let of_requests = settings.requests.iter().flat_map(|request| &request.compute_node);
    for name in of_nodes.chain(of_requests).filter(|name| settings.server(name).is_none()) {
        let names = settings.servers().map(|server| server.name.as_str());
        diagnostics.push(unknown("compute node", name, name.span, names));
    }
    for (name, server) in settings.compute_nodes.iter() {
        if settings.transport == Transport::Http && server.address.is_none() {
            let message = format!("the compute node `{name}` has no `address`, which HTTP needs");
            let help = "add its address on the admin network";
            diagnostics.push(MISSING_KEY.at(server.span, message).help(help));
        }
    }
}

fn view(job: Job<'_>, _: &mut Diagnostics) -> tera::Value {
    #[derive(serde::Serialize)]
    struct View {
        transport: Option<Transport>,
    }

    let transport = job.own_settings::<Settings>().map(|settings| settings.transport);
    tera::Value::from_serializable(&View { transport })
}
