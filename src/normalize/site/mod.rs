//! rackc's own format: the project file as the model, and its `nodes` laid over any other model.

pub mod format;
mod interfaces;
mod networks;
mod profiles;
mod storage;
mod traits;

use indexmap::IndexMap;

use super::inventory::Inventory;
use crate::check::NO_EFFECT;
use crate::decode::{At, INVALID_VALUE, duplicate, unknown};
use crate::ir::{Cloud, Draft, Host, Node, NodeId, Site, names};
use crate::project::Project;
use crate::session::Session;
use crate::source::{Span, Text};
use format::{Layer, NodeSpec};
use profiles::Profiles;
pub use traits::{BOOT_PORT, NUMBERED_PORT};

const DEFAULT_NAME: &str = "site";
const MOST_NODES: usize = 1_000_000;

/// One node to make, with all its layers merged.
struct Wanted {
    span: Span,
    spec: std::rc::Rc<NodeSpec>,
    /// Its position among the nodes of a `count`.
    index: usize,
}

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
    for (name, Wanted { span, spec, index }) in wanted(project, inventory, session) {
        let mut node = Node {
            name: NodeId(name.clone()),
            hostname: Some(name),
            host: Some(Host::local().name),
            span,
            ..Node::default()
        };
        node.disks = storage::default_disks(span);
        traits::place(&spec, index, &mut node, project, session);
        let requests = interfaces::connect(&spec, &mut node, &networks, &mut draft.site, session);
        let first = draft.addresses.len();
        draft.addresses.extend(requests);
        traits::apply(&spec, index, &mut node, &mut draft.site, session);
        interfaces::pin(
            &spec,
            index,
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

/// The nodes of `nodes` and of the spreadsheet. An entry that names an existing node adds to it.
fn wanted(
    project: &Project,
    inventory: &Inventory,
    session: &mut Session<'_>,
) -> IndexMap<Text, Wanted> {
    let profiles = Profiles::new(project, session);
    let mut own: IndexMap<Text, (Span, Vec<&NodeSpec>, usize)> = IndexMap::new();
    for (name, spec) in project.nodes.iter() {
        let Some(count) = spec.count.filter(|_| is_valid_name(name, session)) else { continue };
        if own.len() + count.0 as usize > MOST_NODES {
            let diagnostic = crate::load::LIMIT_EXCEEDED
                .at(count.span, format!("the site has more than {MOST_NODES} nodes"));
            session.report(diagnostic.help("split it into several projects"));
            continue;
        }
        if let Some(single) = spec
            .hostname
            .as_ref()
            .map(|it| it.span)
            .or(spec.macs.first().map(|it| it.1.span))
            .filter(|_| count.0 > 1)
        {
            let diagnostic = INVALID_VALUE
                .at(single, format!("the {} nodes of `{name}` cannot share this", count.0));
            session.report(
                diagnostic
                    .also(count.span, "the count")
                    .help(format!("add an entry for each node, such as `{name}-1`")),
            );
        }
        for index in 0..count.0 as usize {
            let numbered = smol_str::format_smolstr!("{name}-{}", index + 1);
            if let Some((first, ..)) = own.insert(numbered.clone(), (name.span, vec![spec], index))
            {
                session.report(duplicate("node", &numbered, name.span, first));
            }
        }
    }
    let rows = inventory.rows.iter().map(|row| (&row.name, &row.spec));
    for (name, spec) in rows.chain(
        project
            .nodes
            .iter()
            .filter(|(_, spec)| spec.count.is_none())
            .map(|(name, spec)| (name, spec)),
    ) {
        if is_valid_name(name, session) {
            own.entry(name.value.clone()).or_insert((name.span, Vec::new(), 0)).1.push(spec);
        }
    }
    // Addresses are given in the order of the text.
    own.sort_by_key(|_, (span, ..)| span.direct());
    let mut previous: Option<(Vec<*const NodeSpec>, std::rc::Rc<NodeSpec>)> = None;
    let merged = own.into_iter().map(|(name, (span, layers, index))| {
        let identity: Vec<_> = layers.iter().map(|layer| std::ptr::from_ref(*layer)).collect();
        let shared = previous.take().filter(|(same, _)| *same == identity).map(|(_, spec)| spec);
        let spec = shared.unwrap_or_else(|| profiles.merge(&layers).into());
        previous = Some((identity, spec.clone()));
        (name, Wanted { span, spec, index })
    });
    merged.collect()
}

/// A name in rackc's own files must work in every target as it is.
fn is_valid_name(name: &At<Text>, session: &mut Session<'_>) -> bool {
    let is_valid = names::is_dns_name(name);
    if !is_valid {
        let message =
            format!("`{}` cannot be a host name", crate::diagnostic::words::excerpt(name));
        let help = format!("use letters, digits and hyphens, as in `{}`", names::dns_name(name));
        session.report(INVALID_VALUE.at(name.span, message).help(help));
        session.diagnostics.mark_model_partial();
    }
    is_valid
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
        traits::place(spec, 0, node, project, session);
        traits::apply(spec, 0, node, &mut draft.site, session);
        interfaces::pin(
            spec,
            0,
            node,
            requests.remove(&node.name).unwrap_or_default(),
            &draft.site,
            session,
        );
    }
    draft.site.nodes = nodes;
}

impl NodeSpec {
    fn with(mut self, layer: &NodeSpec) -> NodeSpec {
        layer.lay_over(&mut self);
        self
    }
}
