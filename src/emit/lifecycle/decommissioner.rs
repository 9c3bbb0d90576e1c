//! The wiping of cancelled assets, one phase a day.

use super::settings::Time;
use super::states::Agent::Decommissioner;
use super::states::{Attempt, Operation, Phase};
use super::step::{Action, Step, attribute};
use crate::decode::Scalar;
use crate::ir::{Node, Status};

pub const PHASE: &str = "POWER_STATUS";
/// When `POWER_STATUS` was last set.
pub const PHASE_TIME: &str = "POWER_STATUS_AT";

/// A cancelled asset. No other kind can be handed to the decommissioner.
pub struct Cancelled<'a>(&'a Node);

impl<'a> Cancelled<'a> {
    pub fn new(node: &'a Node) -> Option<Self> {
        (node.status == Status::Cancelled).then_some(Cancelled(node))
    }

    pub fn step(&self, now: Option<Time>) -> Step {
        let (action, reason) = self.next(now);
        Step::new(self.0, Decommissioner, action, reason)
    }

    fn next(&self, now: Option<Time>) -> (Action, String) {
        let phase = match attribute(self.0, PHASE).map(|text| Phase::parse(text).ok_or(text)) {
            Some(Err(text)) => {
                return (Action::Warn, format!("{PHASE} is {text}, which is no phase"));
            }
            Some(Ok(phase)) => Some(phase),
            None => None,
        };
        let Some(attempt) = Attempt::after(phase) else {
            return match phase {
                Some(Phase::Cleaned) => {
                    (Action::Wait { until: None }, "it is clean, and waits to be reclaimed".into())
                }
                _ => (Action::Warn, "its power cannot be managed, so wipe it by hand".into()),
            };
        };
        let reason = match phase.map(|phase| self.rested(phase, now)) {
            Some(Err(held)) => return held,
            Some(Ok(reason)) => reason,
            None => "it is cancelled".into(),
        };
        let is_hopeless = attempt.operation == Operation::PowerOff && self.0.bmc.is_none();
        let outlook = if is_hopeless { "; it has no BMC, so expect this to fail" } else { "" };
        (Action::Clean { phase, attempt, time_attribute: PHASE_TIME }, reason + outlook)
    }

    /// Says that the phase has lasted a day, or else what to do until that is certain.
    fn rested(&self, phase: Phase, now: Option<Time>) -> Result<String, (Action, String)> {
        let Some(since) = attribute(self.0, PHASE_TIME).and_then(Time::parse) else {
            let reason = format!("{PHASE} is {phase}, but {PHASE_TIME} does not say since when");
            return Err((Action::RecordTime { time_attribute: PHASE_TIME }, reason));
        };
        let state = match phase {
            Phase::On => format!("it was powered off at {since}"),
            _ => format!("{PHASE} has been {phase} since {since}"),
        };
        let due = since.a_day_later();
        let obstacle = match now {
            Some(now) if now >= due => return Ok(format!("{state}, at least a day ago")),
            Some(_) => "less than a day ago",
            None => "and `lifecycle.now` does not give the current time",
        };
        Err((Action::Wait { until: Some(due) }, format!("{state}, {obstacle}")))
    }
}

/// An old phase would let a later cancellation skip the day without power.
pub fn leftover(node: &Node) -> Option<Step> {
    let is_uncancelled = !matches!(node.status, Status::Cancelled | Status::Decommissioned);
    let phase = attribute(node, PHASE).filter(|_| is_uncancelled)?;
    let reason = format!(
        "it is {}, but {PHASE} is {phase}; remove that, or a cancellation resumes the wipe there",
        node.status
    );
    Some(Step::new(node, Decommissioner, Action::Warn, reason))
}
