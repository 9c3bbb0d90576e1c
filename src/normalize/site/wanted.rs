//! Which nodes a project asks for: those of `nodes`, of each `count`, and of the spreadsheet.

use std::borrow::Cow;
use std::rc::Rc;

use indexmap::IndexMap;

use super::capacity;
use super::profiles::Profiles;
use crate::decode::{At, Scalar};
use crate::diagnostic::{INVALID_VALUE, codes, duplicate, words};
use crate::ir::{Place, address, names, number};
use crate::load::LIMIT_EXCEEDED;
use crate::normalize::inventory::Inventory;
use crate::normalize::spreadsheet::Row;
use crate::project::Project;
use crate::project::site::NodeSpec;
use crate::session::Session;
use crate::source::{Span, Text};

codes! {
    /// An entry is named like the nodes of a `count` but is none of them, so it adds a node where
    /// it was probably meant to change one.
    OUTSIDE_COUNT: Warning = "outside-count" => Project("
        nodes:
          web: {count: 3}
          web-03: {memory: 4GiB}
    ");
}

const MOST_NODES: usize = 1_000_000;

pub struct Wanted<'p> {
    pub span: Span,
    /// What the nodes of its `count` share, and its position among them.
    counted: Option<(Rc<NodeSpec>, usize)>,
    /// What is said of this node alone.
    own: Vec<&'p NodeSpec>,
    pub rows: Vec<&'p Row>,
}

impl Wanted<'_> {
    pub fn spec(&self, profiles: &Profiles<'_>) -> Cow<'_, NodeSpec> {
        match &self.counted {
            None => Cow::Owned(profiles.merge(&self.own)),
            Some((shared, index)) if self.own.is_empty() => nth(shared, *index),
            Some((shared, index)) => {
                Cow::Owned(profiles.merge_onto(nth(shared, *index).into_owned(), &self.own))
            }
        }
    }
}

/// Each further node of a `count` gets the next address, the next forwarded port and the next rack.
fn nth(shared: &NodeSpec, index: usize) -> Cow<'_, NodeSpec> {
    if shared.addresses.is_empty()
        && shared.bmc.0.address.is_none()
        && shared.forward_ports.is_empty()
        && shared.rack.as_ref().is_none_or(|racks| racks.len() < 2)
    {
        return Cow::Borrowed(shared);
    }
    let mut spec = shared.clone();
    let raised = |first| address(number(first).saturating_add(index as u128), first);
    for place in spec.addresses.0.iter_mut().flat_map(|(_, places)| &mut places.0) {
        place.value = match place.value {
            Place::Index(first) => Place::Index(first.saturating_add(index as i128)),
            Place::Address(first) => Place::Address(raised(first)),
        };
    }
    for pair in &mut spec.forward_ports {
        let step = u16::try_from(index).unwrap_or(u16::MAX);
        pair.value.host_port = pair.host_port.saturating_add(step);
    }
    if let Some(bmc) = &mut spec.bmc.0.address {
        bmc.value = match Place::parse(bmc) {
            Some(Place::Address(first)) => raised(first).to_string().into(),
            Some(Place::Index(first)) => first.saturating_add(index as i128).to_string().into(),
            None => bmc.value.clone(),
        };
    }
    if let Some(racks) = spec.rack.as_mut().filter(|racks| !racks.is_empty()) {
        racks.0 = vec![racks[index % racks.len()].clone()];
    }
    Cow::Owned(spec)
}

/// The number goes on the first label of a full domain name.
pub fn numbered(name: &str, index: usize) -> Text {
    let (label, domain) = name.split_at(name.find('.').unwrap_or(name.len()));
    smol_str::format_smolstr!("{label}-{}{domain}", index + 1)
}

/// An entry or row that names a node of a `count` adds to that node.
pub fn all<'p>(
    project: &'p Project,
    inventory: &'p Inventory,
    profiles: &Profiles<'_>,
    session: &mut Session<'_>,
) -> IndexMap<Text, Wanted<'p>> {
    let mut wanted: IndexMap<Text, Wanted<'_>> = IndexMap::new();
    for (name, shared, count) in counts(project, inventory, profiles, session) {
        wanted.reserve(count.value);
        for index in 0..count.value {
            let numbered = numbered(name, index);
            let node = Wanted {
                span: name.span,
                counted: Some((shared.clone(), index)),
                own: Vec::new(),
                rows: Vec::new(),
            };
            if let Some(first) = wanted.insert(numbered.clone(), node) {
                session.report(duplicate("node", &numbered, name.span, first.span));
            }
        }
    }
    let rows = inventory.rows.iter().map(|row| (&row.name, &row.spec));
    let singles = project
        .nodes
        .iter()
        .filter(|(_, spec)| spec.count.is_none())
        .map(|(name, spec)| (name, spec));
    let named: Vec<_> =
        rows.chain(singles).filter(|(name, _)| is_valid_name(name, session)).collect();
    for (name, spec) in named {
        let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
        let first = wanted
            .get(format!("{stem}1").as_str())
            .filter(|it| it.counted.is_some() && stem != name.value);
        if let Some(first) = first.filter(|_| !wanted.contains_key(&name.value)) {
            let diagnostic = OUTSIDE_COUNT
                .at(name.span, format!("`{name}` is a new node, not one of the count"));
            session.report(
                diagnostic
                    .also(first.span, format!("this count starts at `{stem}1`"))
                    .help("correct the number, or raise the count"),
            );
        }
        wanted
            .entry(name.value.clone())
            .or_insert(Wanted { span: name.span, counted: None, own: Vec::new(), rows: Vec::new() })
            .own
            .push(spec);
    }
    for row in &inventory.rows {
        wanted.get_mut(&row.name.value).into_iter().for_each(|node| node.rows.push(row));
    }
    // Addresses are given in the order of the text.
    wanted.sort_by_key(|_, node| node.span.direct());
    wanted
}

/// The entries with a `count` whose nodes can be made, each with what those share.
fn counts<'p>(
    project: &'p Project,
    inventory: &Inventory,
    profiles: &Profiles<'_>,
    session: &mut Session<'_>,
) -> Vec<(&'p At<Text>, Rc<NodeSpec>, At<usize>)> {
    let (mut counts, mut total) = (Vec::new(), 0);
    for (name, spec) in project.nodes.iter() {
        let Some(count) = spec.count.filter(|_| is_valid_name(name, session)) else { continue };
        if total + count.0 as usize > MOST_NODES {
            let diagnostic =
                LIMIT_EXCEEDED.at(count.span, format!("the site has more than {MOST_NODES} nodes"));
            session.report(diagnostic.help("split it into several projects"));
            continue;
        }
        let shared = Rc::new(profiles.merge(&[spec]));
        let single =
            shared.hostname.as_ref().map(|it| it.span).or(shared.macs.first().map(|it| it.1.span));
        let single = single.or(shared.bmc.mac.map(|mac| mac.span));
        if let Some(single) = single.filter(|_| count.0 > 1) {
            let diagnostic = INVALID_VALUE
                .at(single, format!("the {} nodes of `{name}` cannot share this", count.0));
            session.report(
                diagnostic
                    .also(count.span, "the count")
                    .help(format!("add an entry for each node, such as `{name}-1`")),
            );
            session.diagnostics.mark_model_partial();
            continue;
        }
        total += count.0 as usize;
        counts.push((name, shared, At::new(count.0 as usize, count.span)));
    }
    let exceptions = project.nodes.len() - counts.len() + inventory.rows.len();
    let demands = counts.iter().map(|(_, shared, count)| (&**shared, *count));
    let fits = capacity::check(demands, exceptions, project, &mut session.diagnostics);
    if fits.is_ok() { counts } else { Vec::new() }
}

/// A name in rackc's own files must work in every target as it is.
fn is_valid_name(name: &At<Text>, session: &mut Session<'_>) -> bool {
    let is_valid = names::is_dns_name(name);
    if !is_valid {
        let message = format!("`{}` cannot be a host name", words::excerpt(name));
        let help = format!("use letters, digits and hyphens, as in `{}`", names::dns_name(name));
        session.report(INVALID_VALUE.at(name.span, message).help(help));
        session.diagnostics.mark_model_partial();
    }
    is_valid
}
