//! The tasks that the project asks for by name.

use rustc_hash::FxHashSet;
use smol_str::format_smolstr;

use super::payload::{Manifest, Power, PropertyQuery, Task, flat};
use super::placed::PlacedSite;
use super::plan::Step;
use super::settings::{Request, Requested, Server};
use crate::decode::At;
use crate::diagnostic::{
    Diagnostics, INVALID_VALUE, MISSING_KEY, NO_EFFECT, cause, unknown, words,
};
use crate::ir::{Node, derive};
use crate::source::Text;

impl Requested {
    /// The keys that the task needs, and those that it may have besides its place.
    fn keys(self) -> (&'static [&'static str], &'static [&'static str]) {
        match self {
            Requested::Boot => (&["node"], &[]),
            Requested::Shutdown => (&["node"], &["force", "timeout"]),
            Requested::Reboot => (&["node"], &["force"]),
            Requested::CreateImage => (&["node", "image"], &[]),
            Requested::Clone => (&["dataset", "snapshot", "to"], &[]),
            Requested::Create => (&["dataset"], &[]),
            Requested::Destroy => (&["dataset"], &["snapshot"]),
            Requested::GetProperties => (&[], &["dataset", "property_names"]),
            Requested::SetProperties => (&["dataset", "properties"], &[]),
            Requested::Rename => (&["dataset", "to"], &[]),
            Requested::Rollback | Requested::Snapshot => (&["dataset", "snapshot"], &[]),
            Requested::ListDatasets | Requested::ListPools => (&[], &[]),
        }
    }

    fn is_for_machine(self) -> bool {
        self.keys().0.contains(&"node")
    }
}

pub struct Requests<'a, 'b> {
    pub placed: &'b PlacedSite<'a>,
    /// The nodes that have a VM.
    pub standing: &'b FxHashSet<&'a str>,
    pub diagnostics: &'b mut Diagnostics,
}

impl<'a> Requests<'a, '_> {
    /// Nothing, once a mistake in the request has been reported.
    pub fn step(&mut self, request: &Request) -> Option<Step<'a>> {
        self.check_keys(request)?;
        let node = match &request.node {
            Some(name) => Some(self.node(name)?),
            None => None,
        };
        match node {
            Some(node) if request.task.is_for_machine() => self.machine_step(request, node),
            _ => {
                self.check_datasets(request)?;
                zfs_step(request, self.server(request, node)?)
            }
        }
    }

    fn check_keys(&mut self, request: &Request) -> Option<()> {
        let (task, (required, optional)) = (request.task, request.task.keys());
        let place: &[&str] = if task.is_for_machine() { &[] } else { &["node", "compute_node"] };
        let present = [
            ("node", request.node.is_some()),
            ("compute_node", request.compute_node.is_some()),
            ("dataset", request.dataset.is_some()),
            ("snapshot", request.snapshot.is_some()),
            ("to", request.to.is_some()),
            ("properties", request.properties.is_some()),
            ("property_names", request.property_names.is_some()),
            ("force", request.force.is_some()),
            ("timeout", request.timeout.is_some()),
            ("image", request.image.is_some()),
        ];
        let given: Vec<_> = present.into_iter().filter(|it| it.1).map(|it| it.0).collect();
        let is_taken = |key: &&str| [required, optional, place].iter().any(|it| it.contains(key));
        let unused: Vec<_> = given.iter().filter(|key| !is_taken(key)).collect();
        if !unused.is_empty() {
            let message = format!("`{task}` does not take {}", words::alternatives(&unused));
            self.diagnostics.push(
                cause!(NO_EFFECT, "request-key")
                    .at(task.span, message)
                    .help("remove what it ignores"),
            );
        }
        let missing: Vec<_> = required.iter().filter(|key| !given.contains(key)).collect();
        if !missing.is_empty() {
            let message = format!("`{task}` needs {}", words::listed(&missing));
            self.diagnostics.push(MISSING_KEY.at(task.span, message).help("add it to the request"));
        }
        missing.is_empty().then_some(())
    }

    fn check_datasets(&mut self, request: &Request) -> Option<()> {
        let is_made_or_lost = match *request.task {
            Requested::Create | Requested::Rename => true,
            Requested::Destroy => request.snapshot.is_none(),
            _ => false,
        };
        let mut whole = request.dataset.iter().filter(|_| is_made_or_lost).chain(&request.to);
        let Some(pool) = whole.find(|dataset| !dataset.0.contains('/')) else { return Some(()) };
        let message = format!("`{}` needs a dataset, and `{}` is a pool", request.task, pool.0);
        let help = format!("name a dataset in the pool, such as `{}/data`", pool.0);
        self.diagnostics.push(INVALID_VALUE.at(pool.span, message).help(help));
        None
    }

    fn node(&mut self, name: &At<Text>) -> Option<&'a Node> {
        let nodes = &self.placed.site.nodes;
        let diagnostic = match nodes.get(name) {
            Some(node) if self.standing.contains(&*node.name) => return Some(node),
            Some(_) => INVALID_VALUE
                .at(name.span, format!("`{name}` has no VM for a task to act on"))
                .help("remove the request, or see why the node gets no VM"),
            None => unknown("node", name, name.span, nodes.names()),
        };
        self.diagnostics.push(diagnostic);
        None
    }

    fn server(&mut self, request: &Request, node: Option<&Node>) -> Option<Server<'a>> {
        let settings = self.placed.settings;
        match (&request.compute_node, node) {
            (Some(name), _) => settings.server(name),
            (None, Some(node)) => Some(self.placed.server(node)),
            (None, None) if settings.compute_nodes.len() == 1 => settings.servers().next(),
            (None, None) => {
                let message = format!("`{}` does not say where it runs", request.task);
                let diagnostic = MISSING_KEY.at(request.task.span, message);
                self.diagnostics.push(diagnostic.help("add `compute_node` or `node`"));
                None
            }
        }
    }

    fn machine_step(&self, request: &Request, node: &Node) -> Option<Step<'a>> {
        let (name, uuid) = (&node.name, self.placed.uuid(node));
        let server = self.placed.server(node);
        let step = |verb: &str, task| Step::new(server, format!("{verb} {name}"), task);
        let stop = Power { force: request.force.unwrap_or(false), ..Power::of(uuid) };
        Some(match *request.task {
            Requested::Boot => step("boot", Task::MachineBoot(Power::of(uuid))),
            Requested::Reboot => step("reboot", Task::MachineReboot(stop)).rebooting(),
            Requested::Shutdown => {
                let task = Task::MachineShutdown(Power { timeout: request.timeout, ..stop });
                step("shut down", task).rebooting()
            }
            _ => {
                let image = request.image.clone()?;
                let site = &self.placed.site.name;
                let verb = format!("make the image {} {} from", image.name, image.version);
                let task = Task::MachineCreateImage {
                    uuid,
                    compression: image.compression,
                    incremental: image.incremental,
                    imgapi_url: image.imgapi_url,
                    manifest: Manifest {
                        uuid: derive::uuid(&["triton image", site, &image.name, &image.version]),
                        owner: self.placed.settings.owner,
                        name: image.name,
                        version: image.version,
                    },
                };
                let shutdown = Task::MachineShutdown(Power::of(uuid));
                step(&verb, task).preceded_by(format!("shut down {name}"), shutdown).rebooting()
            }
        })
    }
}

fn zfs_step<'a>(request: &Request, server: Server<'a>) -> Option<Step<'a>> {
    let named = request.dataset.as_ref().map(|it| it.0.clone());
    let dataset = named.clone().unwrap_or_default();
    let snapshot = request.snapshot.as_ref().map(|name| format_smolstr!("{dataset}@{}", name.0));
    let to = request.to.as_ref().map(|it| it.0.clone());
    let step = |summary: String, task| Step::new(server, summary, task);
    Some(match *request.task {
        Requested::Create => step(format!("create {dataset}"), Task::ZfsCreateDataset { dataset }),
        Requested::Destroy => {
            let dataset = snapshot.unwrap_or(dataset);
            let loss = format!("deletes {dataset}");
            step(format!("destroy {dataset}"), Task::ZfsDestroyDataset { dataset }).losing(loss)
        }
        Requested::Snapshot => {
            let dataset = snapshot?;
            step(format!("take the snapshot {dataset}"), Task::ZfsSnapshotDataset { dataset })
        }
        Requested::Rollback => {
            let dataset = snapshot?;
            let loss = format!("discards everything written since {dataset}");
            step(format!("roll back to {dataset}"), Task::ZfsRollbackDataset { dataset })
                .losing(loss)
        }
        Requested::Clone => {
            let (snapshot, dataset) = (snapshot?, to?);
            step(
                format!("clone {snapshot} as {dataset}"),
                Task::ZfsCloneDataset { snapshot, dataset },
            )
        }
        Requested::Rename => {
            let newname = to?;
            step(
                format!("rename {dataset} to {newname}"),
                Task::ZfsRenameDataset { dataset, newname },
            )
        }
        Requested::SetProperties => {
            let properties = flat(request.properties.as_ref()?);
            let summary = format!("set properties of {dataset}");
            step(summary, Task::ZfsSetProperties { dataset, properties })
        }
        Requested::GetProperties => {
            let summary =
                format!("get properties of {}", named.as_deref().unwrap_or("all datasets"));
            let properties = request.property_names.clone().unwrap_or_default();
            step(summary, Task::ZfsGetProperties(PropertyQuery { dataset: named, properties }))
        }
        Requested::ListDatasets => step("list datasets".into(), Task::ZfsListDatasets {}),
        Requested::ListPools => step("list pools".into(), Task::ZfsListPools {}),
        Requested::Boot | Requested::Shutdown | Requested::Reboot | Requested::CreateImage => {
            return None;
        }
    })
}
