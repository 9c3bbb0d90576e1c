//! Hands each asset to the agent that its status calls for.

use super::decommissioner::{self, Cancelled};
use super::provider::{self, Provider, Standing};
use super::settings::Time;
use super::states::Agent::Reconciler;
use super::step::{Action, Move, Step};
use super::{checks, provisioner};
use crate::ir::transitions::Event;
use crate::ir::{Node, Site, Status};

/// The steps of each asset in the inventory's order, then the assets to add.
pub fn steps(site: &Site, provider: Option<&Provider<'_>>, now: Option<Time>) -> Vec<Step> {
    let mut steps = Vec::new();
    for node in site.nodes.iter().filter(|node| node.status != Status::Decommissioned) {
        let standing = provider.map_or(Standing::Unrelated, |provider| provider.standing(node));
        if let (Some(provider), Standing::Listed(listed)) = (provider, standing) {
            steps.extend(provider.corrections(node, listed));
        }
        steps.extend(progress(node, standing, now));
        steps.extend(decommissioner::leftover(node));
    }
    steps.extend(provider.into_iter().flat_map(|provider| provider.additions(site)));
    steps
}

fn progress(node: &Node, standing: Standing<'_>, now: Option<Time>) -> Vec<Step> {
    // A reclaimed machine may be somebody else's by now, so nothing is done to it.
    if matches!(standing, Standing::Reclaimed) {
        return vec![reclaimed(node)];
    }
    if let Some(cancelled) = Cancelled::new(node) {
        return vec![cancelled.step(now)];
    }
    if let Some(change) = Move::by(Event::PassChecks, node.status) {
        return vec![promotion(node, change)];
    }
    if Move::by(Event::FinishProvisioning, node.status).is_some() {
        return vec![provisioner::step(node, "it is being provisioned")];
    }
    // An unallocated asset could be provisioned too, but only a user asks for that.
    let start = Move::by(Event::Provision, node.status).filter(|_| node.status == Status::New);
    start.map(|change| activation(node, standing, change)).unwrap_or_default()
}

fn reclaimed(node: &Node) -> Step {
    let (action, reason) = match Move::by(Event::Reclaim, node.status) {
        Some(change) => (Action::Decommission(change), "the provider has reclaimed it".into()),
        None => {
            let status = node.status;
            (
                Action::Warn,
                format!("the provider has reclaimed it, but it is {status}, not cancelled"),
            )
        }
    };
    Step::new(node, Reconciler, action, reason)
}

fn activation(node: &Node, standing: Standing<'_>, change: Move) -> Vec<Step> {
    let (obstacle, reason) = match standing {
        Standing::Listed(listed) => (
            (!provider::is_available(listed)).then_some("the provider has not handed it over yet"),
            "it was requested, and the provider has handed it over",
        ),
        _ => (None, "it was requested, and has an address"),
    };
    if let Some(obstacle) = obstacle.or(provisioner::obstacle(node)) {
        return vec![Step::wait(node, Reconciler, obstacle)];
    }
    let start = Step::new(node, Reconciler, Action::StartProvisioning(change), reason);
    vec![start, provisioner::step(node, "the reconciler starts its provisioning")]
}

fn promotion(node: &Node, change: Move) -> Step {
    let failures = checks::failures(node);
    if !failures.is_empty() {
        return Step::wait(
            node,
            Reconciler,
            format!("it cannot be allocated: {}", failures.join("; ")),
        );
    }
    let script = format!("lifecycle/{}", checks::script_path(&checks::class(node)));
    let reason = "it has a host name and a matching DNS record, and is monitored";
    Step::new(node, Reconciler, Action::Allocate { change, script }, reason)
}
