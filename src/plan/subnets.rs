//! Gives each network its subnet.

use std::collections::BTreeMap;
use std::net::IpAddr;

use ipnet::IpNet;

use super::lock::{LOCK_OVERRIDDEN, Lock};
use crate::decode::At;
use crate::diagnostic::{Diagnostic, Diagnostics, codes, words};
use crate::ir::{NetworkRequest, Site, Subnet, address, number, subnets_overlap};

codes! {
    /// A block of addresses has no free subnet of the wanted size, or a network has no free
    /// address. The message says how many are needed and which prefix would hold them.
    pub POOL_EXHAUSTED: Error = "pool-exhausted" => Project("
        networks: {lan: {cidr: 10.0.0.0/29}}
        nodes: {web: {count: 12, networks: [lan]}}
    ");

    /// A network's fixed subnet overlaps one that `used_subnets` says the host already has, so
    /// libvirt would refuse to start it.
    SUBNET_IN_USE: Warning = "subnet-in-use" => Project("
        used_subnets: [10.0.0.0/16]
        networks: {lan: {cidr: 10.0.1.0/24}}
        nodes: {web: {networks: [lan]}}
    ");
}

/// Subnets that are spoken for, as ranges that do not overlap, by their first address.
#[derive(Default)]
struct Taken(BTreeMap<IpAddr, IpNet>);

impl Taken {
    fn overlapping(&self, subnet: IpNet) -> Option<IpNet> {
        let (_, &below) = self.0.range(..=subnet.broadcast()).next_back()?;
        subnets_overlap(below, subnet).then_some(below)
    }

    fn add(&mut self, subnet: IpNet) {
        while let Some(other) = self.overlapping(subnet) {
            if other.contains(&subnet) {
                return;
            }
            self.0.remove(&other.network());
        }
        self.0.insert(subnet.network(), subnet);
    }

    /// Jumps over what is taken, so that a large block is never walked.
    fn first_free(&self, block: IpNet, prefix: u8) -> Option<IpNet> {
        let mut start = block.network();
        loop {
            let candidate = IpNet::new(start, prefix).ok().filter(|it| block.contains(it))?;
            let Some(other) = self.overlapping(candidate) else { return Some(candidate) };
            let end = candidate.broadcast().max(other.broadcast());
            start = (end < block.broadcast()).then(|| address(number(end) + 1, start))?;
        }
    }
}

/// Fixed subnets come first, then locked ones, then those with only one choice, then the rest.
pub fn choose(
    site: &mut Site,
    requests: &[NetworkRequest],
    used: &[At<IpNet>],
    lock: &Lock,
    diagnostics: &mut Diagnostics,
) {
    let mut taken = Taken::default();
    used.iter().for_each(|subnet| taken.add(subnet.value));
    let mut chosen = Vec::new();
    let mut open = Vec::new();
    for request in requests {
        match &request.subnet {
            Some(At { value: Subnet::Given(subnet), span }) => {
                if let Some(other) = used.iter().find(|other| subnets_overlap(other.value, *subnet))
                {
                    let message = format!("{subnet} overlaps {other}, which the host already uses");
                    let diagnostic =
                        SUBNET_IN_USE.at(*span, message).also(other.span, "listed here");
                    diagnostics.push(diagnostic.help("give the network another subnet"));
                }
                taken.add(*subnet);
                chosen.push((&request.network, *subnet));
            }
            Some(At { value: Subnet::Within { blocks, prefix }, span }) => {
                open.push((&request.network, blocks.as_slice(), *prefix, *span));
            }
            None => {}
        }
    }
    open.retain(|&(network, blocks, prefix, span)| {
        let Some(locked) = lock.subnet(network) else { return true };
        let fits =
            locked.prefix_len() == prefix && blocks.iter().any(|it| it.contains(&locked.value));
        if fits && taken.overlapping(locked.value).is_none() {
            taken.add(locked.value);
            chosen.push((network, locked.value));
            return false;
        }
        let reason = if fits { "is now in use elsewhere" } else { "is not in its pool any more" };
        let message = format!("`{network}` gets a new subnet, because {locked} {reason}");
        diagnostics.push(LOCK_OVERRIDDEN.at(span, message).also(locked.span, "locked here"));
        true
    });
    open.sort_by_key(
        |(_, blocks, prefix, _)| !matches!(blocks, [only] if only.prefix_len() == *prefix),
    );
    for &(network, blocks, prefix, span) in &open {
        match blocks.iter().find_map(|block| taken.first_free(*block, prefix)) {
            Some(subnet) => {
                taken.add(subnet);
                chosen.push((network, subnet));
            }
            None => {
                let asks = |it: &&NetworkRequest| match it.subnet.as_deref() {
                    Some(Subnet::Given(given)) => {
                        blocks.iter().any(|block| subnets_overlap(*block, *given))
                    }
                    Some(Subnet::Within { blocks: theirs, .. }) => theirs == blocks,
                    None => false,
                };
                let needed = requests.iter().filter(asks).count();
                diagnostics.push_shared(&POOL_EXHAUSTED, blocks, |_| {
                    exhausted(At::new(network, span), blocks, prefix, needed)
                });
                diagnostics.mark_model_partial();
            }
        }
    }
    for (network, subnet) in chosen {
        if let Some(network) = site.networks.get_mut(network) {
            network.cidr = Some(subnet);
        }
    }
}

fn exhausted(network: At<&str>, blocks: &[IpNet], prefix: u8, needed: usize) -> Diagnostic {
    let enough = u32::from(prefix).saturating_sub(needed.next_power_of_two().ilog2());
    POOL_EXHAUSTED
        .at(
            network.span,
            format!("no free /{prefix} is left in {} for `{network}`", words::listed(blocks)),
        )
        .label(format!("{} asked for here", words::count(needed, "subnet")))
        .help(format!(
            "a free /{enough} would hold them; widen the block, or ask for smaller subnets"
        ))
}
