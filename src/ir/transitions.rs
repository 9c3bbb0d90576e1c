//! Which status can follow which in the life of a node.

use std::collections::VecDeque;

use super::Status;

/// What moves an asset to another status.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    Activate,
    /// The hardware has been taken in, and nobody has asked for it yet.
    Stock,
    Provision,
    FinishProvisioning,
    PassChecks,
    StartMaintenance,
    EndMaintenance(Status),
    Cancel,
    Reclaim,
}

impl Event {
    /// The status that the event leads to, if it can happen to an asset in this one.
    pub fn leads_from(self, status: Status) -> Option<Status> {
        use Status::*;
        let is_in_service = |status| !matches!(status, Maintenance | Cancelled | Decommissioned);
        match (self, status) {
            (Event::Activate, Incomplete) => Some(New),
            (Event::Stock, New) => Some(Unallocated),
            (Event::Provision, New | Unallocated) => Some(Provisioning),
            (Event::FinishProvisioning, Provisioning) => Some(Provisioned),
            (Event::PassChecks, Provisioned) => Some(Allocated),
            (Event::StartMaintenance, _) if is_in_service(status) => Some(Maintenance),
            (Event::EndMaintenance(next), Maintenance) if is_in_service(next) => Some(next),
            (Event::Cancel, _) if is_in_service(status) || status == Maintenance => Some(Cancelled),
            (Event::Reclaim, Cancelled) => Some(Decommissioned),
            _ => None,
        }
    }
}

/// The events of an asset's ordinary life, which has no maintenance in it.
const ORDINARY: [Event; 7] = [
    Event::Activate,
    Event::Stock,
    Event::Provision,
    Event::FinishProvisioning,
    Event::PassChecks,
    Event::Cancel,
    Event::Reclaim,
];

/// Why no single event leads from one status to the other, if none does.
pub fn objection(from: Status, to: Status) -> Option<String> {
    let mut events =
        ORDINARY.into_iter().chain([Event::StartMaintenance, Event::EndMaintenance(to)]);
    if from == to || events.any(|event| event.leads_from(from) == Some(to)) {
        return None;
    }
    let reason = match statuses_between(from, to) {
        Some(between) => format!("it skips {}", between.join(", ")),
        None if Event::StartMaintenance.leads_from(from).is_some() => {
            "the way back is through maintenance".to_owned()
        }
        None => format!("there is no way back from {from}"),
    };
    Some(format!("the lifecycle does not allow {from} -> {to}: {reason}"))
}

/// The shortest ordinary way. Ordinary events form no cycle, so the search ends.
fn statuses_between(from: Status, to: Status) -> Option<Vec<&'static str>> {
    let mut ways = VecDeque::from([(from, Vec::new())]);
    while let Some((status, passed)) = ways.pop_front() {
        for next in ORDINARY.into_iter().filter_map(|event| event.leads_from(status)) {
            if next == to {
                return Some(passed);
            }
            ways.push_back((next, [&passed[..], &[next.word()]].concat()));
        }
    }
    None
}
