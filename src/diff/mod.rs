//! Compares two sites by meaning, and grades what each change costs.
//!
//! The comparison runs over the IR as JSON, so a field that the IR gains is compared without being
//! named here. It needs a rule in [`grade`].

mod approval;
mod compare;
mod findings;
mod grade;
mod markdown;
mod obstacles;
mod pairs;
mod renames;
pub mod render;
mod tree;

use serde::Serialize;

pub use approval::approve;
pub use compare::compare;
pub use findings::diagnostics;
pub use grade::Impact;
pub use pairs::{Pair, pairs};
pub use tree::Difference;

use crate::decode::choice;
use crate::ir::NodeId;
use crate::source::{Span, Text};

choice! {
    pub enum Action {
        Add = "add",
        Change = "change",
        Remove = "remove",
    }

    pub enum Kind {
        Site = "site",
        Host = "host",
        Network = "network",
        Segment = "segment",
        Image = "image",
        Node = "node",
        Vip = "vip",
        Balancer = "balancer",
    }
}

/// Everything that differs about one named thing.
#[derive(Debug, Serialize)]
pub struct Change {
    pub kind: Kind,
    pub name: Text,
    /// The name that a node had in the old site, if it was another.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub renamed_from: Option<Text>,
    pub action: Action,
    /// The worst among the details, or that of adding or removing the whole.
    pub impact: Impact,
    /// Why that impact is destructive.
    pub reason: Option<Text>,
    /// Running guests never receive it, so it has to be made on them by hand.
    pub misses_guests: bool,
    /// Someone has said that what gives it that impact is intended.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub approved: bool,
    /// For a thing that is added or removed, only its main parts.
    pub details: Vec<Detail>,
    /// Why the lifecycle does not allow the node's change of status.
    pub forbidden: Option<String>,
    /// What a plain update of a Heat stack fails at, and what to do instead.
    pub obstacle: Option<String>,
    /// In the new model, or in the old one for a removal.
    #[serde(skip)]
    pub span: Span,
}

#[derive(Debug, Serialize)]
pub struct Detail {
    #[serde(flatten)]
    pub difference: Difference,
    pub action: Action,
    pub impact: Impact,
    pub reason: Option<Text>,
    /// Running guests never receive it, so it has to be made on them by hand.
    pub misses_guests: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub approved: bool,
}

/// Data that a target would destroy for a reason that the sites do not show.
pub struct Loss {
    pub target: &'static str,
    pub node: NodeId,
    pub reason: Text,
}
