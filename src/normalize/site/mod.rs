//! rackc's own format: the project file as the model, and its `nodes` laid over any other model.

pub mod format;
mod interfaces;
mod networks;
mod profiles;
mod storage;
mod traits;
mod wanted;

use indexmap::IndexMap;

use super::inventory::Inventory;
use crate::check::NO_EFFECT;
use crate::decode::unknown;
use crate::ir::{Cloud, Draft, Host, Node, NodeId, Site};
use crate::project::Project;
use crate::session::Session;
use crate::source::Span;
use format::NodeSpec;
pub use interfaces::ANY_NETWORK;
use profiles::Profiles;
pub use traits::{BOOT_PORT, NUMBERED_PORT};

const DEFAULT_NAME: &str = "site";

pub fn normalize(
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
    for (name, wanted) in wanted::all(project, inventory, &profiles, session) {
        let (span, spec) = (wanted.span, wanted.spec(&profiles));
        let mut node = Node {
            name: NodeId(name.clone()),
            hostname: Some(name),
            host: Some(Host::local().name),
            span,
            ..Node::default()
        };
        node.disks = storage::default_disks(span);
        traits::place(&spec, &mut node, project, session);
        let requests = interfaces::connect(&spec, &mut node, &networks, &mut draft.site, session);
        let first = draft.addresses.len();
        draft.addresses.extend(requests);
        traits::apply(&spec, &mut node, &mut draft.site, session);
        interfaces::pin(
            &spec,
            &draft.networks,
            &node,
            draft.addresses[first..].iter_mut().collect(),
            &draft.site,
            session,
        );
        draft.site.nodes.insert(node);
    }
    crate::plan::connect(&mut draft.site);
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
        let diagnostic = NO_EFFECT.at(span, "networks and racks come from the `model`");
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
    let mut requests: rustc_hash::FxHashMap<NodeId, Vec<_>> = rustc_hash::FxHashMap::default();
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
            let diagnostic =
                NO_EFFECT.at(span, "the nodes and their interfaces come from the `model`");
            session.report(diagnostic.help("change them in the model"));
        }
        traits::place(spec, node, project, session);
        traits::apply(spec, node, &mut draft.site, session);
        interfaces::pin(
            spec,
            &draft.networks,
            node,
            requests.remove(&node.name).unwrap_or_default(),
            &draft.site,
            session,
        );
    }
    draft.site.nodes = nodes;
}
