//! What `plan.json` holds.

use serde::Serialize;

use super::settings::Time;
use super::states::{Agent, Attempt, Phase};
use crate::ir::transitions::Event;
use crate::ir::{Node, NodeId, Status};
use crate::source::Text;

/// The next thing that an agent does about an asset, or why it does nothing.
#[derive(Serialize)]
pub struct Step {
    pub asset: NodeId,
    pub agent: Agent,
    #[serde(flatten)]
    pub action: Action,
    /// The action in a few words.
    pub summary: String,
    pub reason: String,
}

#[derive(Serialize)]
#[serde(tag = "action", rename_all = "kebab-case")]
pub enum Action {
    Add {
        status: Status,
    },
    /// Copies a value from the provider.
    Set {
        field: Text,
        old: Option<Text>,
        new: Text,
    },
    /// Leaves a value although the provider has another.
    Keep {
        field: Text,
        value: Text,
        provider: Text,
    },
    StartProvisioning(Move),
    Provision {
        kickstart: String,
        stages: Vec<Stage>,
    },
    /// Holds only if the script passes for the asset.
    Allocate {
        #[serde(flatten)]
        change: Move,
        script: String,
    },
    Decommission(Move),
    /// Works towards the next `POWER_STATUS`.
    Clean {
        phase: Option<Phase>,
        #[serde(flatten)]
        attempt: Attempt,
        /// The attribute that gets the time at which the phase is set.
        time_attribute: &'static str,
    },
    /// Records that a phase has begun by now, since nothing says when it did.
    RecordTime {
        time_attribute: &'static str,
    },
    Wait {
        until: Option<Time>,
    },
    /// A person has to look at the asset.
    Warn,
}

/// A change of status. Only the state machine makes one.
#[derive(Clone, Copy, Serialize)]
pub struct Move {
    from: Status,
    to: Status,
}

impl Move {
    pub fn by(event: Event, from: Status) -> Option<Move> {
        Some(Move { from, to: event.leads_from(from)? })
    }
}

/// One part of provisioning.
#[derive(Serialize)]
pub struct Stage {
    pub name: &'static str,
    pub agent: Agent,
    pub summary: String,
}

impl Step {
    pub fn new(node: &Node, agent: Agent, action: Action, reason: impl Into<String>) -> Step {
        let summary = action.summary();
        Step { asset: node.name.clone(), agent, action, summary, reason: reason.into() }
    }

    pub fn wait(node: &Node, agent: Agent, reason: impl Into<String>) -> Step {
        Step::new(node, agent, Action::Wait { until: None }, reason)
    }
}

impl Action {
    fn summary(&self) -> String {
        match self {
            Action::Add { status } => format!("add as {status}"),
            Action::Set { field, new, .. } => format!("set {field} to {new}"),
            Action::Keep { field, value, .. } => format!("keep {field} at {value}"),
            Action::StartProvisioning(Move { from, to })
            | Action::Decommission(Move { from, to }) => {
                format!("move from {from} to {to}")
            }
            Action::Provision { kickstart, .. } => format!("install from {kickstart}"),
            Action::Allocate { change: Move { from, to }, script } => {
                format!("move from {from} to {to} if {script} passes")
            }
            Action::Clean { attempt: Attempt { operation, on_success, on_failure }, .. } => {
                let otherwise = on_failure.map(|phase| format!(", or to {phase} if that fails"));
                let operation = operation.word().replace('-', " ");
                format!(
                    "{operation}, then set POWER_STATUS to {on_success}{}",
                    otherwise.unwrap_or_default()
                )
            }
            Action::RecordTime { time_attribute } => {
                format!("set {time_attribute} to the current time")
            }
            Action::Wait { until: Some(time) } => format!("wait until {time}"),
            Action::Wait { until: None } => "wait".into(),
            Action::Warn => "do nothing".into(),
        }
    }
}

/// An attribute that has a value. Collins writes names in upper case, and other models need not.
pub fn attribute<'a>(node: &'a Node, name: &str) -> Option<&'a str> {
    let (_, value) = node.attributes.iter().find(|(key, _)| key.eq_ignore_ascii_case(name))?;
    Some(value.trim()).filter(|value| !value.is_empty())
}
