//! Changes to a network that an update fails at. Heat makes a new subnet before it deletes the old.

use crate::ir::{FIRST_PART, Network, Site, subnets_overlap};

const TWO_UPDATES: &str = "remove the network in an update of its own";

pub fn obstacle(name: &str, old: &Site, new: &Site) -> Option<String> {
    let network = new.networks.get(name)?;
    match old.networks.get(name) {
        Some(was) => changed(was, network, old, new),
        None => taken_subnet(network, old, new),
    }
}

fn changed(was: &Network, network: &Network, old: &Site, new: &Site) -> Option<String> {
    let (had, has) = was.cidr.zip(network.cidr)?;
    let is_split = || old.nodes.iter().any(|node| node.part() != FIRST_PART);
    let problem = if had != has && subnets_overlap(had, has) {
        format!("make {has} while it has {had}")
    } else if had != has && is_split() {
        format!("delete {had} while other stacks use it")
    } else if had != has {
        return None;
    } else if has.addr().is_ipv6() && was.dhcp != network.dhcp {
        "turn DHCPv6 on or off".into()
    } else if was.router != network.router && old.is_routed(was) && new.is_routed(network) {
        return Some(
            "Heat cannot move the gateway while the cloud's router has it: \
             turn routing off in an update of its own"
                .into(),
        );
    } else {
        return None;
    };
    Some(format!("Heat cannot {problem}: {TWO_UPDATES}"))
}

/// As when a network is renamed.
fn taken_subnet(network: &Network, old: &Site, new: &Site) -> Option<String> {
    let cidr = network.cidr.filter(|_| new.is_routed(network))?;
    let mut gone = old.networks.iter().filter(|was| new.networks.get(&was.name).is_none());
    let was = gone
        .find(|was| was.cidr.is_some_and(|had| subnets_overlap(had, cidr)) && old.is_routed(was))?;
    Some(format!(
        "Heat cannot route {cidr} while `{}` has it: remove that in an update of its own",
        was.name
    ))
}
