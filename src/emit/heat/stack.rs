//! One template, as it is built.

use std::hash::BuildHasher;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};
use smol_str::format_smolstr;

use super::Guest;
use super::limits::Size;
use super::resource::{Key, Output, Parameter, Properties, Resource, Value};
use super::writer::Writer;
use crate::diagnostic::{Code, Diagnostics};
use crate::emit::cannot_express;
use crate::ir::{FIRST_PART, Node, Site, derive};
use crate::output::OutputFile;
use crate::source::{Span, Text};

pub struct Stack<'a> {
    pub site: &'a Site,
    pub diagnostics: &'a mut Diagnostics,
    pub outputs: IndexMap<&'static str, Output>,
    pub holds_secret: bool,
    part: u32,
    nodes: usize,
    parameters: IndexMap<Text, Parameter>,
    /// The hash of each resource's key. At worst, a key is varied that did not need it.
    resources: FxHashSet<u64>,
    writer: Writer,
}

impl<'a> Stack<'a> {
    pub fn new(
        site: &'a Site,
        part: u32,
        guests: &[Guest<'_>],
        diagnostics: &'a mut Diagnostics,
    ) -> Self {
        let expected = guests.iter().map(|(node, _)| expected_resources(node)).sum();
        Stack {
            site,
            diagnostics,
            outputs: IndexMap::new(),
            holds_secret: false,
            part,
            nodes: guests.len(),
            parameters: IndexMap::new(),
            resources: FxHashSet::with_capacity_and_hasher(expected, FxBuildHasher),
            writer: Writer::new(expected),
        }
    }

    /// Adds a resource under `wanted`, or under a variation of it if two names gave the same key.
    /// `properties` gets the name that the object has in the cloud.
    pub fn add(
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

    pub fn named(&self, name: &str) -> Text {
        joined(&[&self.site.cloud.prefix, name])
    }

    pub fn parameter(
        &mut self,
        name: &str,
        label: &str,
        description: &str,
        default: &str,
    ) -> Value {
        if !self.parameters.contains_key(name) {
            let parameter = Parameter {
                kind: "string",
                label: label.into(),
                description: description.into(),
                default: Some(default.into()),
            };
            self.parameters.insert(name.into(), parameter);
        }
        Value::parameter(name)
    }

    pub fn default_of(&self, parameter: &str) -> Option<&str> {
        self.parameters.get(parameter)?.default.as_deref()
    }

    /// A network or subnet. The first part has it, and the others are given its id.
    pub fn shared(&mut self, key: &Key) -> Value {
        if self.part == FIRST_PART {
            return Value::of(key);
        }
        self.parameters.entry(key.clone()).or_insert_with(|| Parameter {
            kind: "string",
            label: key.to_string(),
            description: "An id from the first stack's output shared-ids".into(),
            default: None,
        });
        Value::parameter(key)
    }

    pub fn floating_network(&mut self) -> Value {
        let description = "The network that gives NAT and floating addresses";
        self.parameter("floating_network", "Floating IP network", description, "floating")
    }

    pub fn finish(self) -> (OutputFile, Size) {
        let text = self.writer.finish(&self.site.description, &self.parameters, &self.outputs);
        let size = Size { nodes: self.nodes, resources: self.resources.len(), bytes: text.len() };
        (OutputFile::new(file_name(self.part), text).private_if(self.holds_secret), size)
    }

    pub fn cannot_express(
        &mut self,
        gap: &'static Code,
        sharing: &str,
        describe: impl FnOnce() -> (Span, String, String),
    ) {
        cannot_express(self.diagnostics, "heat", gap, sharing, describe);
    }
}

pub fn joined(parts: &[&str]) -> Text {
    parts.join("_").into()
}

/// What the part adds to the names of its file and its stack.
pub fn suffix(part: u32) -> String {
    if part == FIRST_PART { String::new() } else { format!("-part-{part}") }
}

pub fn file_name(part: u32) -> String {
    format!("heat{}.yaml", suffix(part))
}

fn expected_resources(node: &Node) -> usize {
    1 + node.ports.len() + node.links.len() + 2 * node.disks.len()
}
