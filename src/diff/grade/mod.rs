//! What it costs to bring a running site in line with a change. In doubt, the worse grade holds.

mod rules;
mod storage;
mod table;

use super::compare::Context;
use super::{Action, Difference, Kind};
use crate::decode::choice;
use crate::ir::{Node, Status};

choice! {
    #[derive(clap::ValueEnum)]
    pub enum Impact {
        /// Nodes keep running
        Live = "live",
        /// A node has to restart
        Reboot = "reboot",
        /// Data on a disk is lost
        Destructive = "destructive",
    }
}

#[derive(Clone, Copy)]
pub struct Grade {
    pub impact: Impact,
    /// Why it is destructive.
    pub reason: Option<&'static str>,
    /// A guest is configured when it is built, and nothing hands it this change later.
    pub misses_guests: bool,
}

const LIVE: Grade = Grade { impact: Impact::Live, reason: None, misses_guests: false };
const REBOOT: Grade = Grade { impact: Impact::Reboot, ..LIVE };
const LIVE_BY_HAND: Grade = Grade { misses_guests: true, ..LIVE };
const REBOOT_BY_HAND: Grade = Grade { misses_guests: true, ..REBOOT };

const fn destroys(reason: &'static str) -> Grade {
    Grade { impact: Impact::Destructive, reason: Some(reason), ..LIVE }
}

enum Rule {
    Always(Grade),
    Depends(fn(&Case<'_>) -> Grade),
}

/// One difference in the thing of this name.
struct Case<'a> {
    context: &'a Context<'a>,
    name: &'a str,
    difference: &'a Difference,
}

impl Case<'_> {
    /// The node before and after.
    fn nodes(&self) -> Option<(&Node, &Node)> {
        self.context.old.nodes.get(self.name).zip(self.context.new.nodes.get(self.name))
    }

    /// The key at this depth of the path, which starts inside the thing.
    fn key(&self, depth: usize) -> &str {
        self.difference.path.get(depth).map_or("", |key| key)
    }

    fn is(&self, action: Action) -> bool {
        self.difference.action() == action
    }
}

impl Context<'_> {
    pub(super) fn grade_whole(&self, kind: Kind, name: &str, action: Action) -> Grade {
        // A platform keeps the guest of a decommissioned node for as long as the model lists it.
        let is_gone = |node: &Node| node.status == Status::Decommissioned && node.host.is_none();
        let is_marked = |node: &Node| node.install && node.host.is_none();
        match (kind, action) {
            (Kind::Node, Action::Add) if self.new.nodes.get(name).is_some_and(is_marked) => {
                rules::REINSTALLS
            }
            (_, Action::Add) => LIVE,
            (Kind::Node, _) if self.old.nodes.get(name).is_some_and(is_gone) => LIVE,
            (Kind::Node, _) => destroys("the node goes, with its disks"),
            (Kind::Image, _) => destroys("its volume is deleted"),
            (Kind::Network | Kind::Segment, _) => REBOOT,
            // The nodes that used a host have changes of their own.
            (Kind::Site | Kind::Host | Kind::Vip | Kind::Balancer, _) => LIVE,
        }
    }

    pub(super) fn grade(&self, kind: Kind, name: &str, difference: &Difference) -> Grade {
        let owner = match kind {
            Kind::Site => Vec::new(),
            other => vec![table::list_of(other), name],
        };
        let path: Vec<&str> =
            owner.into_iter().chain(difference.path.iter().map(|key| key.as_str())).collect();
        match table::rule_for(&path) {
            Some(Rule::Always(grade)) => *grade,
            Some(Rule::Depends(rule)) => rule(&Case { context: self, name, difference }),
            None => destroys("rackc does not know what this change does"),
        }
    }
}
