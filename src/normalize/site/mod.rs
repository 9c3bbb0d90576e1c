//! rackc's own format: the project file as the model, and its `nodes` laid over any other model.

mod bmc;
mod capacity;
mod interfaces;
mod joining;
mod networks;
mod node;
mod profiles;
pub mod renames;
pub mod setup;
mod storage;
mod subnets;
pub mod variables;
mod wanted;

use std::borrow::Cow;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::format::{Context, Model};
use super::inventory::Inventory;
use crate::diagnostic::{INVALID_VALUE, NO_EFFECT, cause, unknown};
use crate::ir::{Cloud, Draft, Host, Node, NodeId, Site};
use crate::project::Project;
use crate::project::site::NodeSpec;
use crate::session::Session;
use crate::source::Span;
pub use interfaces::ANY_NETWORK;
pub use node::{BOOT_PORT, NUMBERED_PORT};
pub use profiles::Profiles;
pub use storage::is_device_path;
pub use subnets::Subnets;

const DEFAULT_NAME: &str = "site";

/// The project file as the model, which starts here.
pub struct OwnModel(pub Span);

impl Model for OwnModel {
    fn draft(&self, context: Context<'_>, session: &mut Session<'_>) -> Draft {
        let mut project = Cow::Borrowed(context.project);
        for network in &context.inventory.networks {
            project.to_mut().networks.0.push(network.clone());
        }
        normalize(&project, context.inventory, self.0, session)
    }
}

fn normalize(
    project: &Project,
    inventory: &Inventory,
    start: Span,
    session: &mut Session<'_>,
) -> Draft {
    let name = project.name.as_ref().map_or(DEFAULT_NAME.into(), |name| name.0.clone());
    let mut site = Site {
        description: format!("The site {name}").into(),
        cloud: Cloud { prefix: name.clone(), keeps_macs: true, ..Cloud::default() },
        name,
        span: project.name.as_ref().map_or(start, |name| name.span),
        ..Site::default()
    };
    site.hosts.insert(Host::local());
    let mut draft = Draft { site, needs_segments: true, ..Draft::default() };
    let networks = networks::add(project, &mut draft, session);
    let profiles = Profiles::new(project, session);
    let joiner = joining::Joiner { subnets: Subnets::of(project), defaults: &project.defaults };
    let all_wanted = wanted::all(project, inventory, &profiles, session);
    draft.site.nodes.reserve(all_wanted.len());
    draft.addresses.reserve(all_wanted.len());
    for (name, wanted) in all_wanted {
        let (span, mut spec) = (wanted.span, wanted.spec(&profiles));
        let mut wired_by = None;
        for row in &wanted.rows {
            if let Some(joined) = joiner.join(row, &spec, &mut session.diagnostics) {
                (spec, wired_by) = (Cow::Owned(joined), wired_by.or(Some(row)));
            }
        }
        let mut node = Node {
            name: NodeId(name.clone()),
            hostname: Some(name),
            host: Some(Host::local().name),
            span,
            ..Node::default()
        };
        node.disks = storage::default_disks(span);
        node::place(&spec, &mut node, project, session);
        let mut requests =
            interfaces::connect(&spec, &mut node, &networks, &mut draft.site, session);
        node::apply(&spec, &mut node, &mut draft.site, session);
        let own = requests.iter_mut().collect();
        interfaces::pin(&spec, &node, own, &draft.networks, &draft.site, session);
        wired_by.into_iter().for_each(|row| joining::name_addresses(row, &mut requests));
        draft.addresses.extend(requests);
        let bmc = bmc::request(&spec.bmc, &node, &draft, session);
        draft.bmcs.extend(bmc);
        draft.site.nodes.insert(node.compacted());
    }
    bmc::mark_networks(&mut draft);
    setup::share(&mut draft.site);
    draft.site.connect_routers();
    draft
}

/// Lays `defaults`, the spreadsheet and `nodes` over the nodes of another model.
pub fn overlay(
    project: &Project,
    inventory: &Inventory,
    draft: &mut Draft,
    session: &mut Session<'_>,
) {
    let networks = project.networks.iter().map(|(name, _)| name.span);
    if let Some(span) = networks.chain(project.racks.iter().map(|(name, _)| name.span)).next() {
        let diagnostic = cause!(NO_EFFECT, "networks-beside-model")
            .at(span, "networks and racks come from the `model`");
        session.report(diagnostic.help("remove this, or remove `model` to describe the site here"));
    }
    let mut layers: IndexMap<usize, Vec<&NodeSpec>> = inventory.matched_rows(&draft.site, session);
    for (name, spec) in project.nodes.iter() {
        match draft.site.nodes.position(name) {
            Some(position) => layers.entry(position).or_default().push(spec),
            None => _ = session.report(unknown("node", name, name.span, draft.site.nodes.names())),
        }
    }
    if layers.is_empty() && project.defaults.span.is_none() && project.ssh_keys.is_empty() {
        return;
    }
    let profiles = Profiles::new(project, session);
    let common = profiles.merge(&[]);
    let mut requests: FxHashMap<NodeId, Vec<_>> = FxHashMap::default();
    for request in &mut draft.addresses {
        requests.entry(request.node.clone()).or_default().push(request);
    }
    let mut nodes = std::mem::take(&mut draft.site.nodes);
    for (position, node) in nodes.iter_mut().enumerate() {
        let own = layers.get(&position).map(|layers| profiles.merge(layers));
        let spec = own.as_ref().unwrap_or(&common);
        let wiring = spec
            .networks
            .iter()
            .flatten()
            .map(|it| it.span)
            .chain(spec.interfaces.iter().map(|it| it.0.span));
        if let Some(span) = wiring.chain(spec.count.map(|count| count.span)).next() {
            let diagnostic = cause!(NO_EFFECT, "wiring-beside-model")
                .at(span, "the nodes and their interfaces come from the `model`");
            session.report(diagnostic.help("change them in the model"));
        }
        if let Some(network) = spec.bmc.network.as_ref().and_then(|networks| networks.first()) {
            let diagnostic =
                INVALID_VALUE.at(network.span, "beside a `model`, a BMC has no `network`");
            session.report(diagnostic.help("give it an `address`"));
        }
        node::place(spec, node, project, session);
        node::apply(spec, node, &mut draft.site, session);
        let own = requests.remove(&node.name).unwrap_or_default();
        interfaces::pin(spec, node, own, &draft.networks, &draft.site, session);
    }
    draft.site.nodes = nodes;
    setup::share(&mut draft.site);
}
