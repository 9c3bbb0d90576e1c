//! How an asset is installed.

use super::checks::class;
use super::states::Agent;
use super::step::{Action, Stage, Step};
use crate::ir::{Node, names};

/// The provisioner works over SSH, and the kickstart file sets the network up.
pub fn obstacle(node: &Node) -> Option<&'static str> {
    node.address.is_none().then_some("it has no address, so it cannot be reached by SSH")
}

pub fn step(node: &Node, reason: &str) -> Step {
    if let Some(obstacle) = obstacle(node) {
        return Step::wait(node, Agent::Provisioner, obstacle);
    }
    let address = node.address.map(|address| address.to_string()).unwrap_or_default();
    let kickstart = format!("kickstart/{}.ks", names::file_name(&node.name));
    let hostname = match &node.fqdn {
        Some(name) => format!("make sure that the inventory and the provider both call it {name}"),
        None => "give it a host name, in the inventory and at the provider".into(),
    };
    let own = [
        ("verify", format!("check that SSH reaches {address}")),
        ("register", format!("replace its entry on the install server with one for {kickstart}")),
        ("hostname", hostname),
        ("status", "set the status to provisioning".into()),
        ("class", format!("set NODECLASS to {}", class(node))),
        ("reboot", format!("reboot into the installer with {kickstart}, which erases its disks")),
        ("certificates", "remove its old Puppet and func certificates and facts".into()),
        ("ports", "reset its switch ports".into()),
    ];
    let own =
        own.into_iter().map(|(name, summary)| Stage { name, agent: Agent::Provisioner, summary });
    let summary = "Puppet moves it to provisioned after its first good run".into();
    let stages =
        own.chain([Stage { name: "provisioned", agent: Agent::Puppet, summary }]).collect();
    let action = Action::Provision { kickstart, stages };
    Step::new(node, Agent::Provisioner, action, reason)
}
