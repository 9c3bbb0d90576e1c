//! The tasks that deploy the nodes' roles.

use std::net::IpAddr;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::{NetworkId, NodeId, Secret, ir};
use crate::decode::choice;
use crate::source::{Span, Text};

/// In a task's parameters, this stands for the address of the admin node.
pub const MASTER_IP: &str = "{MASTER_IP}";

ir! {
    /// What runs on which nodes, and in what order.
    pub struct Deployment {
        pub release: Option<Text>,
        /// The version of each enabled plugin.
        pub plugins: IndexMap<Text, Text>,
        /// For each role that a node has from a plugin, that plugin.
        pub plugin_roles: IndexMap<Text, Text>,
        /// The settings that nodes receive, by group. A plugin's group has its name.
        pub settings: IndexMap<Text, IndexMap<Text, Setting>>,
        pub network_roles: Vec<NetworkRole>,
        pub tasks: Vec<Task>,
        pub stages: Vec<Stage>,
        pub cohorts: Vec<Cohort>,
        /// Where nodes fetch the plugins from, if not from the admin node.
        pub master_ip: Option<IpAddr>,
    }

    /// A kind of traffic.
    pub struct NetworkRole {
        pub name: Text,
        /// The networks that carry it. Each rack may have its own.
        pub networks: Vec<NetworkId>,
        pub vips: Vec<RoleVip>,
    }

    /// How the nodes hold one of the site's VIPs.
    pub struct RoleVip {
        pub name: Text,
        pub alias: Option<Text>,
        /// A network namespace.
        pub namespace: Option<Text>,
        /// The roles whose nodes can hold it.
        pub roles: Vec<Text>,
    }

    pub struct Task {
        pub id: Text,
        #[serde(rename = "type")]
        pub kind: TaskKind,
        /// A built-in task has no plugin.
        pub plugin: Option<Text>,
        pub replaces_built_in: bool,
        /// The text of its condition. Where rackc found it false, the type is `skipped`.
        pub condition: Option<String>,
        /// The condition is YAQL, which whoever runs a step must evaluate unless the step is `decided`.
        pub conditional: bool,
        pub parameters: serde_json::Map<String, serde_json::Value>,
    }

    /// A point that the whole site passes together.
    pub struct Stage {
        pub name: Text,
        /// The last wave before it, or 0.
        pub after_wave: u32,
    }

    /// Nodes that have the same roles, and so the same steps.
    pub struct Cohort {
        /// A primary has `primary-` before its role.
        pub roles: Vec<Text>,
        /// Further names by which tasks find these nodes.
        pub tags: Vec<Text>,
        /// This is the admin node. If the site has none, `nodes` is empty.
        pub master: bool,
        pub nodes: Vec<NodeId>,
        /// These bring the plugins to the nodes. They have waves of their own, before all others.
        pub preparation: Vec<Step>,
        pub steps: Vec<Step>,
    }

    /// One task in a node's order.
    pub struct Step {
        pub task: Text,
        /// Waves count from 1, and each starts when the one before has ended. A skipped task has none.
        pub wave: Option<u32>,
        /// The most nodes that may run the task at once.
        pub at_most: Option<u32>,
        /// rackc has evaluated the task's YAQL for these nodes. If it is false, there is no wave.
        pub decided: bool,
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(untagged)]
pub enum Setting {
    Secret(Secret),
    Plain(serde_json::Value),
}

choice! {
    #[derive(Default)]
    pub enum TaskKind {
        Puppet = "puppet",
        Shell = "shell",
        Reboot = "reboot",
        CopyFiles = "copy_files",
        Sync = "sync",
        UploadFile = "upload_file",
        /// It does nothing, but still orders other tasks.
        #[default]
        Skipped = "skipped",
        /// It places tasks on the nodes of a role.
        Group = "group",
        Stage = "stage",
    }
}

impl TaskKind {
    /// Stages and groups belong to the site as a whole.
    pub fn is_on_nodes(self) -> bool {
        !matches!(self, TaskKind::Group | TaskKind::Stage)
    }
}

impl Deployment {
    pub fn preparatory_waves(&self) -> u32 {
        let steps = self.cohorts.iter().flat_map(|cohort| &cohort.preparation);
        steps.filter_map(|step| step.wave).max().unwrap_or(0)
    }

    pub fn secrets(&self) -> impl Iterator<Item = &Secret> {
        self.settings.values().flat_map(IndexMap::values).filter_map(|setting| match setting {
            Setting::Secret(secret) => Some(secret),
            Setting::Plain(_) => None,
        })
    }
}

impl Cohort {
    pub fn labels(&self) -> impl Iterator<Item = &Text> {
        self.roles.iter().chain(&self.tags)
    }
}

/// Tasks whose order is not known yet. Tasks and cohorts are given by their position.
#[derive(Debug, Default)]
pub struct DeploymentRequest {
    /// Everything but the stages and the steps.
    pub deployment: Deployment,
    /// For each task, where it runs.
    pub placements: Vec<Vec<Placement>>,
    pub precedences: Vec<Precedence>,
    /// The stage that a task follows if nothing else ties it to one.
    pub default_stage: Option<usize>,
}

#[derive(Clone, Debug, Default)]
pub struct Placement {
    pub cohort: usize,
    pub at_most: Option<u32>,
    /// The groups in whose turn it runs here, as far as its other edges allow.
    pub turns: Vec<usize>,
    /// Whether its YAQL condition is true here, if it has one and that can be known.
    pub holds: Option<bool>,
}

/// `first` ends before `then` starts.
#[derive(Clone, Debug)]
pub struct Precedence {
    pub first: Runs,
    pub then: Runs,
    /// It holds within each node, and says nothing of one node against another.
    pub is_local: bool,
    /// It is left out if it would close a cycle.
    pub yields: bool,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Runs {
    pub task: usize,
    /// Without a list, wherever the task runs.
    pub cohorts: Option<Vec<usize>>,
}

impl Runs {
    pub fn all(task: usize) -> Runs {
        Runs { task, cohorts: None }
    }
}
