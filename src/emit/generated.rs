//! Files on nodes whose text is the output of a target.
//!
//! Those targets run before the others, which then see a site in which the files have their text.

use std::sync::{Arc, OnceLock};

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::Targets;
use super::descriptor::{Given, Job};
use crate::diagnostic::{CONFLICT, Diagnostics, codes, unknown};
use crate::ir::{File, Node, Planned, Secret, Site, names};
use crate::output::{Gathered, OutputFile};
use crate::source::Sources;

codes! {
    /// A node's file is to be `generated`, but the target writes nothing at that path. The path
    /// starts with the target's name, as it does in the output folder, and `<node>` stands for the
    /// name of the node. Only a node that holds a floating address has a balancer's files.
    NOT_GENERATED: Error = "not-generated" => Project("
        networks: {lan: {}}
        nodes:
          web:
            networks: [lan]
            files: {/etc/haproxy/haproxy.cfg: {generated: haproxy/<node>/haproxy.cfg}}
    ");
}

const NODE: &str = "<node>";

/// The targets whose outputs are wanted.
pub struct Generated(IndexSet<String>);

/// An IR file already has the text.
fn wanted_output(file: &File) -> Option<&str> {
    file.generated.as_deref().filter(|_| file.content.is_none() && file.secret.is_none())
}

fn target_of(output: &str) -> &str {
    output.split('/').next().unwrap_or_default()
}

impl Generated {
    pub fn wanted_by(site: &Site, targets: &Targets, diagnostics: &mut Diagnostics) -> Generated {
        let mut wanted = IndexSet::new();
        for file in site.nodes.iter().flat_map(|node| &*node.files) {
            let Some(target) = wanted_output(file).map(target_of) else { continue };
            if targets.all.contains_key(target) {
                wanted.insert(target.to_owned());
            } else {
                let known = targets.all.keys().map(String::as_str);
                let mut diagnostic = unknown("target", target, file.span.or(site.span), known);
                // The name is only a part of the value.
                diagnostic.fix = None;
                diagnostics.push(diagnostic);
            }
        }
        Generated(wanted)
    }

    pub fn needs(&self, target: &str) -> bool {
        self.0.contains(target)
    }

    /// The site with the text of every generated file, if it has any.
    pub fn fill(
        &self,
        job: Job<'_>,
        sources: &Sources,
        diagnostics: &mut Diagnostics,
    ) -> Option<Planned> {
        if self.0.is_empty() {
            return None;
        }
        // Warnings are for the run that writes a target. Errors cannot wait for one.
        let mut findings = Diagnostics::default();
        let outputs = self.outputs(job, sources, &mut findings);
        if findings.has_errors() {
            self.outputs(job, sources, diagnostics);
            return None;
        }
        let mut filler = Filler { outputs: &outputs, used: FxHashMap::default(), diagnostics };
        let site = job.site.with_files(|node| {
            let is_wanting = node.files.iter().any(|file| wanted_output(file).is_some());
            is_wanting
                .then(|| node.files.iter().filter_map(|file| filler.fill(file, node)).collect())
        });
        let used = filler.used;
        let again = self.outputs(
            Job { given: Given { site: &site, ..job.given }, ..job },
            sources,
            &mut findings,
        );
        for (path, (_, file)) in
            used.iter().filter(|(path, _)| outputs.get(*path) != again.get(*path))
        {
            let diagnostic =
                CONFLICT.at(file.span, format!("`{path}` is itself made from generated files"));
            diagnostics.push(diagnostic.help("copy it to the node in another way"));
        }
        Some(site)
    }

    fn outputs(
        &self,
        job: Job<'_>,
        sources: &Sources,
        diagnostics: &mut Diagnostics,
    ) -> FxHashMap<String, OutputFile> {
        let (zones, files) = (&OnceLock::new(), Gathered::<OutputFile>::default());
        for target in &self.0 {
            let job = Job { target, zones, destination: &files, ..job };
            job.targets.all[target].run(job, sources, diagnostics);
        }
        let files = files.sorted_by(|file| &file.path).into_iter();
        files.map(|file| (file.path.to_string_lossy().into_owned(), file)).collect()
    }
}

struct Filler<'a> {
    outputs: &'a FxHashMap<String, OutputFile>,
    /// By path, the one copy of its text that nodes share, and the first file that has it.
    used: FxHashMap<String, (Arc<str>, File)>,
    diagnostics: &'a mut Diagnostics,
}

impl Filler<'_> {
    fn fill(&mut self, file: &File, node: &Node) -> Option<File> {
        let Some(pattern) = wanted_output(file) else { return Some(file.clone()) };
        let path = pattern.replace(NODE, &names::file_name(&node.name));
        let Some(output) = self.outputs.get(&path) else {
            // A node that is out of service keeps its profile, but is no balancer or the like.
            if node.status.is_configured() {
                self.report_missing(file, node, &path);
            }
            return None;
        };
        let first = || (output.content.as_str().into(), file.clone());
        let text = self.used.entry(path).or_insert_with(first).0.clone();
        Some(match output.is_private() {
            false => File { content: Some(text), ..file.clone() },
            true => File {
                secret: Some(Secret::new(format_args!("{} of {}", file.path, node.name), text)),
                mode: if file.mode == "0644" { "0600".into() } else { file.mode.clone() },
                ..file.clone()
            },
        })
    }

    fn report_missing(&mut self, file: &File, node: &Node, path: &str) {
        let target = target_of(path);
        if !self.outputs.keys().any(|own| target_of(own) == target) && self.diagnostics.has_errors()
        {
            return;
        }
        self.diagnostics.push_shared(&NOT_GENERATED, file.span.direct(), |code| {
            code.at(file.span.or(node.span), format!("rackc writes no `{path}`"))
                .also(node.span, format!("`{}` is to have it", node.name))
                .help(format!("`rackc compile -t {target}` without this file shows what there is"))
        });
    }
}
