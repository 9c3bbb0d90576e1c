//! What the planner made of a piece of text.

use std::fmt::Write;

use indexmap::IndexMap;

use super::Context;
use crate::ir::{Network, Node};
use crate::lsp::model::Model;
use crate::source::Span;

const MOST_NODES_LISTED: usize = 10;

/// The things that one name declares. A `count` makes several nodes of one.
#[derive(Default)]
pub struct Declared<'a> {
    pub networks: Vec<&'a Network>,
    pub nodes: Vec<&'a Node>,
}

impl<'a> Declared<'a> {
    /// There is nothing while the model has errors.
    pub fn by_span(model: &'a Model) -> IndexMap<Span, Declared<'a>> {
        let mut all: IndexMap<Span, Declared<'a>> = IndexMap::new();
        if let Some(site) = &model.compilation.analysis.site {
            for network in &site.networks {
                all.entry(network.span.direct()).or_default().networks.push(network);
            }
            for node in &site.nodes {
                all.entry(node.span.direct()).or_default().nodes.push(node);
            }
        }
        all
    }

    pub fn at(model: &'a Model, span: Span) -> Declared<'a> {
        Declared::by_span(model).swap_remove(&span.direct()).unwrap_or_default()
    }

    /// Those whose name is in the file of the request.
    pub fn in_file(context: &Context<'a>) -> IndexMap<Span, Declared<'a>> {
        let mut all = context.model.map(Declared::by_span).unwrap_or_default();
        all.retain(|span, _| !span.range().is_empty() && context.holds(*span));
        all
    }

    /// In Markdown.
    pub fn describe(&self) -> String {
        let mut text: String = self.networks.iter().map(|it| network(it)).collect();
        match self.nodes[..] {
            [only] => text += &node(only),
            _ => text.extend(self.nodes.iter().take(MOST_NODES_LISTED).map(|it| node_line(it))),
        }
        if self.nodes.len() > MOST_NODES_LISTED {
            _ = writeln!(text, "- and {} more", self.nodes.len() - MOST_NODES_LISTED);
        }
        text
    }
}

fn network(network: &Network) -> String {
    let facts = [
        ("Subnet", network.cidr.map(|it| it.to_string())),
        ("VLAN", network.vlan.is_tagged().then(|| network.vlan.to_string())),
        ("Gateway", network.gateway.map(|it| it.to_string())),
        ("DHCP range", network.dynamic.map(|it| it.to_string())),
    ];
    facts
        .into_iter()
        .filter_map(|(what, value)| Some(format!("- {what}: `{}`\n", value?)))
        .collect()
}

fn node(node: &Node) -> String {
    let host = node.fqdn.as_ref().or(node.hostname.as_ref());
    let mut text = host.map(|host| format!("- Host name: `{host}`\n")).unwrap_or_default();
    for address in &node.addresses {
        let link = address.link.as_ref().map(|link| format!(", on `{link}`")).unwrap_or_default();
        _ = writeln!(text, "- `{}/{}` in `{}`{link}", address.ip, address.prefix, address.network);
    }
    text
}

fn node_line(node: &Node) -> String {
    let addresses: String = node.addresses.iter().map(|it| format!(" `{}`", it.ip)).collect();
    format!("- `{}`:{addresses}\n", node.fqdn.as_deref().unwrap_or(&node.name))
}
