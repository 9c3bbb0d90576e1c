//! Which of the project's networks holds an address.

use std::collections::{BTreeMap, BTreeSet};
use std::net::IpAddr;

use ipnet::IpNet;

use crate::decode::Ref;
use crate::ir::Subnet;
use crate::project::Project;
use crate::project::site::NetworkName;
use crate::source::Span;

pub struct Subnets<'p> {
    /// The name of each network, and where it is defined.
    networks: BTreeMap<IpNet, Vec<(&'p str, Span)>>,
    prefixes: BTreeSet<u8>,
}

impl<'p> Subnets<'p> {
    pub fn of(project: &'p Project) -> Self {
        let whole = project
            .networks
            .iter()
            .filter_map(|(name, spec)| Some((&**name, name.span, spec.cidr.as_ref()?)));
        let parts = project.racks.iter().flat_map(|(_, rack)| rack.networks.iter());
        let mut networks: BTreeMap<IpNet, Vec<_>> = BTreeMap::new();
        for (name, span, subnets) in
            whole.chain(parts.map(|(name, part)| (&**name, name.span, &part.cidr)))
        {
            let blocks = subnets.iter().flat_map(|subnet| match &subnet.value {
                Subnet::Given(given) => std::slice::from_ref(given),
                Subnet::Within { blocks, .. } => blocks,
            });
            blocks.for_each(|block| networks.entry(block.trunc()).or_default().push((name, span)));
        }
        Subnets { prefixes: networks.keys().map(IpNet::prefix_len).collect(), networks }
    }

    /// The narrowest first.
    pub fn holders(&self, address: IpAddr) -> impl Iterator<Item = Ref<NetworkName>> {
        let around =
            self.prefixes.iter().rev().filter_map(move |prefix| IpNet::new(address, *prefix).ok());
        let found = around.filter_map(|subnet| self.networks.get(&subnet.trunc())).flatten();
        found.map(|(name, span)| Ref::implied(name, *span))
    }

    pub fn holds(&self, address: IpAddr) -> bool {
        self.holders(address).next().is_some()
    }

    pub fn has_any_within(&self, outer: IpNet) -> bool {
        self.networks.range(outer..).next().is_some_and(|(next, _)| outer.contains(next))
    }
}
