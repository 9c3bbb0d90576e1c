//! Refuses a large `count` that its networks cannot hold, before any of its nodes is made.

use indexmap::IndexMap;

use crate::decode::At;
use crate::diagnostic::{Diagnostics, Reported};
use crate::ir::Subnet;
use crate::project::Project;
use crate::project::site::NodeSpec;
use crate::rules::POOL_EXHAUSTED;
use crate::source::Span;

/// With fewer nodes, the planner is quick enough, and can say exactly which get no address.
const MANY_NODES: usize = 10_000;

/// `counts` has what the nodes of each count share. Up to `exceptions` nodes have keys of their own,
/// which may take them off a network.
pub fn check<'s>(
    counts: impl Iterator<Item = (&'s NodeSpec, At<usize>)>,
    exceptions: usize,
    project: &Project,
    diagnostics: &mut Diagnostics,
) -> Result<(), Reported> {
    let mut demands: IndexMap<&str, (usize, Span)> = IndexMap::new();
    for (spec, count) in counts {
        networks_of(spec)
            .for_each(|name| demands.entry(name).or_insert((0, count.span)).0 += *count);
    }
    let mut outcome = Ok(());
    for (name, (wanted, count_span)) in demands {
        let needed = wanted.saturating_sub(exceptions);
        let Some(room) =
            Some(name).filter(|_| needed > MANY_NODES).and_then(|name| room(name, project))
        else {
            continue;
        };
        if room.value < needed as u128 {
            let prefix = 32 - (wanted + 3).next_power_of_two().ilog2().min(32);
            let message = format!(
                "`{name}` needs {wanted} addresses, but its subnets have only {room} in all"
            );
            let diagnostic = POOL_EXHAUSTED
                .at(room.span, message)
                .also(count_span, "these nodes are connected to it");
            outcome = Err(diagnostics.push(diagnostic.help(format!("an IPv4 /{prefix} would do"))));
            diagnostics.mark_model_partial();
        }
    }
    outcome
}

/// An interface such as `eth0` takes the place of an entry of `networks`, so those count only alone.
fn networks_of(spec: &NodeSpec) -> impl Iterator<Item = &str> {
    let plain = spec.networks.iter().flatten().filter(|_| spec.interfaces.is_empty());
    let of_interfaces =
        spec.interfaces.iter().flat_map(|(_, own)| own.0.network.iter().chain(&own.0.vlans));
    plain.chain(of_interfaces).map(|name| &**name)
}

/// The size of all the network's subnets together, at the first of them. Layer 2 has no limit.
fn room(name: &str, project: &Project) -> Option<At<u128>> {
    let (key, spec) = project.networks.iter().find(|(key, spec)| &**key == name && !spec.layer2)?;
    let in_racks =
        project.racks.iter().filter_map(|(_, rack)| Some(&rack.networks.find(name)?.0.cidr));
    // Of two halves of a dual stack, the smaller is the limit.
    let unwritten = At::new(size(&Subnet::any(false)), key.span);
    let smallest = spec.cidr.iter().chain(in_racks).map(|subnets| {
        let sizes = subnets.iter().map(|subnet| At::new(size(subnet), subnet.span));
        sizes.min_by_key(|size| size.value).unwrap_or(unwritten)
    });
    let all = smallest.reduce(|first, next| At::new(first.saturating_add(*next), first.span));
    Some(all.unwrap_or(unwritten))
}

fn size(subnet: &Subnet) -> u128 {
    let host_bits = match subnet {
        Subnet::Given(given) => given.max_prefix_len() - given.prefix_len(),
        Subnet::Within { blocks, prefix } => blocks
            .iter()
            .map(|block| block.max_prefix_len().saturating_sub(*prefix))
            .max()
            .unwrap_or(0),
    };
    1_u128.checked_shl(host_bits.into()).unwrap_or(u128::MAX)
}
