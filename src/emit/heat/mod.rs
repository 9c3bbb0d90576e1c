//! `heat.yaml`: the site as an OpenStack stack.
//!
//! Resource names are those of the Ardana Heat generator, so that its stacks update in place.

mod layout;
mod networks;
mod outputs;
mod ports;
mod resource;
mod servers;
mod writer;

use std::hash::BuildHasher;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};
use smol_str::format_smolstr;

use super::descriptor::Descriptor;
use super::{Job, cannot_express};
use crate::diagnostic::{Code, Diagnostics, codes};
use crate::ir::{Node, Site, derive};
use crate::output::OutputFile;
use crate::source::{Span, Text};
use resource::{Key, Output, Parameter, Properties, Resource, Value};
use writer::Writer;

codes! {
    /// The stack is larger than Heat accepts by default: 1000 resources, or 524288 bytes of
    /// template. Ask the cloud's operator to raise the setting that the message names.
    HEAT_LIMIT: Warning = "heat-limit" => Project("
        networks: {lan: {cidr: 10.0.0.0/22}}
        nodes: {web: {count: 600, networks: [lan]}}
    ");
}

const MOST_RESOURCES: usize = 1000;
const MOST_BYTES: usize = 524_288;

/// The template being built.
struct Stack<'a> {
    site: &'a Site,
    diagnostics: &'a mut Diagnostics,
    parameters: IndexMap<Text, Parameter>,
    /// The hash of each resource's key. At worst, a key is varied that did not need it.
    resources: FxHashSet<u64>,
    writer: Writer,
    outputs: IndexMap<&'static str, Output>,
    /// Whether any subnet is attached to a router.
    is_routed: bool,
    holds_secret: bool,
}

impl Stack<'_> {
    /// Adds a resource under `wanted`, or under a variation of it if two names gave the same key.
    /// `properties` gets the name that the object has in the cloud.
    fn add(
        &mut self,
        wanted: Key,
        depends_on: Vec<Key>,
        properties: impl FnOnce(Text) -> Properties,
    ) -> Key {
        let mut key = wanted;
        while !self.resources.insert(FxBuildHasher.hash_one(&key)) {
            key = format_smolstr!("{key}_{}", derive::hex(&[&key], 4));
        }
        let properties = properties(self.named(&key));
        self.writer.resource(key.clone(), Resource { depends_on, properties });
        key
    }

    fn named(&self, name: &str) -> Text {
        joined(&[&self.site.cloud.prefix, name])
    }

    fn parameter(&mut self, name: &str, label: &str, description: &str, default: &str) -> Value {
        if !self.parameters.contains_key(name) {
            let parameter = Parameter {
                kind: "string",
                label: label.into(),
                description: description.into(),
                default: default.into(),
            };
            self.parameters.insert(name.into(), parameter);
        }
        Value::parameter(name)
    }

    fn cannot_express(
        &mut self,
        gap: &'static Code,
        sharing: &str,
        describe: impl FnOnce() -> (Span, String, String),
    ) {
        cannot_express(self.diagnostics, "heat", gap, sharing, describe);
    }
}

fn joined(parts: &[&str]) -> Text {
    parts.join("_").into()
}

fn expected_resources(node: &Node) -> usize {
    1 + node.ports.len() + node.links.len() + 2 * node.disks.len()
}

pub static TARGET: Descriptor = Descriptor {
    name: "heat",
    summary: Some("A Heat template that emulates the site on OpenStack"),
    is_default: Some(|job| !job.site.nodes.is_empty()),
    files,
    ..Descriptor::BLANK
};

fn files(job: Job<'_>, diagnostics: &mut Diagnostics) -> Vec<OutputFile> {
    let emulated = job.site.nodes.iter().filter(|node| node.host.is_some());
    let expected = emulated.map(expected_resources).sum();
    let mut stack = Stack {
        site: job.site,
        diagnostics,
        parameters: IndexMap::new(),
        resources: FxHashSet::with_capacity_and_hasher(expected, FxBuildHasher),
        writer: Writer::new(expected),
        outputs: IndexMap::new(),
        is_routed: false,
        holds_secret: false,
    };
    let fabric = networks::add(&mut stack);
    let servers = servers::add(&mut stack, &fabric);
    outputs::add(&mut stack, &servers);
    let text = stack.writer.finish(&job.site.description, &stack.parameters, &stack.outputs);
    let limits = [
        (stack.resources.len(), MOST_RESOURCES, "resources", "max_resources_per_stack"),
        (text.len(), MOST_BYTES, "bytes", "max_template_size"),
    ];
    for (size, limit, unit, setting) in limits.into_iter().filter(|(size, limit, ..)| size > limit)
    {
        let message = format!("the stack has {size} {unit}, but Heat takes {limit} by default");
        let help = format!("raise `{setting}` in the cloud's `heat.conf`");
        stack.diagnostics.push(HEAT_LIMIT.at(job.site.span, message).help(help));
    }
    vec![OutputFile::new("heat.yaml", text).private_if(stack.holds_secret)]
}
