//! Gives each network its subnet.

use std::collections::BTreeMap;
use std::net::IpAddr;

use ipnet::IpNet;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::decode::At;
use crate::diagnostic::{Diagnostic, Diagnostics, codes, words};
use crate::ir::{NetworkId, NetworkRequest, Site, Subnet, address, number, subnets_overlap};
use crate::lock::{LOCK_OVERRIDDEN, Lock, RECONFIGURE};
use crate::rules::POOL_EXHAUSTED;
use crate::source::Span;

codes! {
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
struct Taken {
    subnets: BTreeMap<IpAddr, IpNet>,
    /// By block and prefix length, where the last search ended. Nothing below that becomes free.
    searched_to: FxHashMap<(IpNet, u8), IpAddr>,
}

impl Taken {
    fn overlapping(&self, subnet: IpNet) -> Option<IpNet> {
        let (_, &below) = self.subnets.range(..=subnet.broadcast()).next_back()?;
        subnets_overlap(below, subnet).then_some(below)
    }

    fn add(&mut self, subnet: IpNet) {
        while let Some(other) = self.overlapping(subnet) {
            if other.contains(&subnet) {
                return;
            }
            self.subnets.remove(&other.network());
        }
        self.subnets.insert(subnet.network(), subnet);
    }

    /// Jumps over what is taken, so that a large block is never walked.
    fn first_free(&mut self, block: IpNet, prefix: u8) -> Option<IpNet> {
        let mut start = self.searched_to.get(&(block, prefix)).copied().unwrap_or(block.network());
        loop {
            self.searched_to.insert((block, prefix), start);
            let candidate = IpNet::new(start, prefix).ok().filter(|it| block.contains(it))?;
            let Some(other) = self.overlapping(candidate) else { return Some(candidate) };
            let end = candidate.broadcast().max(other.broadcast());
            start = (end < block.broadcast()).then(|| address(number(end) + 1, start))?;
        }
    }
}

/// A network that takes any free subnet of one size in its blocks.
struct Open<'a> {
    network: &'a NetworkId,
    blocks: &'a [IpNet],
    prefix: u8,
    span: Span,
}

impl Open<'_> {
    /// `10.0.0.0/26:26` is how a devops template writes a fixed subnet.
    fn has_one_choice(&self) -> bool {
        matches!(self.blocks, [only] if only.prefix_len() == self.prefix)
    }

    fn fits(&self, subnet: IpNet) -> bool {
        subnet.prefix_len() == self.prefix
            && self.blocks.iter().any(|block| block.contains(&subnet))
    }

    fn overlaps(&self, subnet: IpNet) -> bool {
        self.blocks.iter().any(|block| subnets_overlap(*block, subnet))
    }
}

struct Chooser<'a> {
    requests: &'a [NetworkRequest],
    used: &'a [At<IpNet>],
    taken: Taken,
    chosen: Vec<(&'a NetworkId, At<IpNet>)>,
    /// Each full block is reported once.
    exhausted: FxHashSet<&'a [IpNet]>,
    diagnostics: &'a mut Diagnostics,
}

/// Fixed subnets come first, then those with only one choice, then locked ones, then the rest.
pub fn choose(
    site: &mut Site,
    requests: &[NetworkRequest],
    used: &[At<IpNet>],
    inherited: &FxHashMap<NetworkId, Vec<At<IpNet>>>,
    lock: &Lock,
    diagnostics: &mut Diagnostics,
) {
    let mut chooser = Chooser {
        requests,
        used,
        taken: Taken::default(),
        chosen: Vec::new(),
        exhausted: FxHashSet::default(),
        diagnostics,
    };
    used.iter().for_each(|subnet| chooser.taken.add(subnet.value));
    let mut open = Vec::new();
    for NetworkRequest { network, subnet, .. } in requests {
        match subnet {
            Some(At { value: Subnet::Given(subnet), span }) => {
                chooser.take_given(network, At::new(*subnet, *span));
            }
            Some(At { value: Subnet::Within { blocks, prefix }, span }) => {
                open.push(Open { network, blocks, prefix: *prefix, span: *span });
            }
            None => {}
        }
    }
    let (single, mut rest): (Vec<_>, Vec<_>) = open.into_iter().partition(Open::has_one_choice);
    single.iter().for_each(|wish| chooser.take_first_free(wish));
    for &(network, subnet) in &chooser.chosen {
        if let Some(locked) = lock.subnet(network).filter(|locked| locked.value != subnet.value) {
            let message =
                format!("`{network}` moves from {locked} to {subnet}, the subnet in the model");
            let diagnostic = LOCK_OVERRIDDEN.at(subnet.span, message).help(RECONFIGURE);
            chooser.diagnostics.push(diagnostic.also(locked.span, "locked here"));
        }
    }
    rest.retain(|wish| !lock.subnet(wish.network).is_some_and(|it| chooser.take_locked(wish, it)));
    rest.retain(|wish| {
        !inherited
            .get(wish.network)
            .into_iter()
            .flatten()
            .any(|former| chooser.keep(wish, former.value))
    });
    rest.iter().for_each(|wish| chooser.take_first_free(wish));
    for (network, subnet) in chooser.chosen {
        if let Some(network) = site.networks.get_mut(network) {
            network.cidr = Some(subnet.value);
        }
    }
}

impl<'a> Chooser<'a> {
    fn take(&mut self, network: &'a NetworkId, subnet: At<IpNet>) {
        self.taken.add(subnet.value);
        self.chosen.push((network, subnet));
    }

    fn take_given(&mut self, network: &'a NetworkId, subnet: At<IpNet>) {
        if let Some(other) = self.used.iter().find(|it| subnets_overlap(it.value, subnet.value)) {
            let message = format!("{subnet} overlaps {other}, which the host already uses");
            let diagnostic = SUBNET_IN_USE.at(subnet.span, message).also(other.span, "listed here");
            self.diagnostics.push(diagnostic.help("give the network another subnet"));
        }
        self.take(network, subnet);
    }

    /// Returns whether the network can have this subnet, and so has it.
    fn keep(&mut self, wish: &Open<'a>, subnet: IpNet) -> bool {
        let is_possible = wish.fits(subnet) && self.taken.overlapping(subnet).is_none();
        if is_possible {
            self.take(wish.network, At::new(subnet, wish.span));
        }
        is_possible
    }

    /// Returns whether the network keeps its locked subnet.
    fn take_locked(&mut self, wish: &Open<'a>, locked: At<IpNet>) -> bool {
        if self.keep(wish, locked.value) {
            return true;
        }
        let reason = if wish.fits(locked.value) {
            "is now in use elsewhere"
        } else {
            "is not in its pool any more"
        };
        let message = format!("`{}` gets a new subnet, because {locked} {reason}", wish.network);
        let diagnostic = LOCK_OVERRIDDEN.at(wish.span, message).also(locked.span, "locked here");
        self.diagnostics.push(diagnostic.help(RECONFIGURE));
        false
    }

    fn take_first_free(&mut self, wish: &Open<'a>) {
        match wish.blocks.iter().find_map(|block| self.taken.first_free(*block, wish.prefix)) {
            Some(subnet) => self.take(wish.network, At::new(subnet, wish.span)),
            None if self.exhausted.insert(wish.blocks) => {
                self.diagnostics.push(exhausted(wish, self.requests, self.used, &self.chosen));
                self.diagnostics.mark_model_partial();
            }
            None => {}
        }
    }
}

fn exhausted(
    wish: &Open<'_>,
    requests: &[NetworkRequest],
    used: &[At<IpNet>],
    chosen: &[(&NetworkId, At<IpNet>)],
) -> Diagnostic {
    let Open { network, blocks, prefix, span } = *wish;
    let asks = |request: &&NetworkRequest| match request.subnet.as_deref() {
        Some(Subnet::Given(given)) => wish.overlaps(*given),
        Some(Subnet::Within { blocks, .. }) => blocks.iter().any(|block| wish.overlaps(*block)),
        None => false,
    };
    let needed = requests.iter().filter(asks).count();
    let enough = u32::from(prefix).saturating_sub(needed.next_power_of_two().ilog2());
    let message = format!("no free /{prefix} is left in {} for `{network}`", words::listed(blocks));
    let mut diagnostic = POOL_EXHAUSTED
        .at(span, message)
        .label(format!("{} asked for in this block", words::count(needed, "subnet")))
        .help(format!("a free /{enough} would do; widen the block, or ask for smaller subnets"));
    if let Some(other) = used.iter().find(|other| wish.overlaps(other.value)) {
        diagnostic = diagnostic.also(other.span, format!("the host already uses {other}"));
    }
    if let Some((other, subnet)) = chosen.iter().find(|(_, subnet)| wish.overlaps(subnet.value)) {
        diagnostic = diagnostic.also(subnet.span, format!("`{other}` has {subnet}"));
    }
    diagnostic
}
