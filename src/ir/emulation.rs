//! How a cloud sees the site, for the planner and the targets alike.

use std::net::IpAddr;

use super::{Bmc, Duty, Network, Purpose, Site};
use crate::source::Text;

impl Site {
    /// Where the BMC is emulated: on the network that holds its address, or else the likeliest one.
    pub fn network_for(&self, bmc: &Bmc) -> Option<&Network> {
        let wanted: Option<IpAddr> = bmc.address.parse().ok();
        let home = self.networks.iter().find(|network| wanted.is_some_and(|ip| network.holds(ip)));
        let with_purpose =
            |purpose| self.networks.iter().find(|network| network.purpose == purpose);
        home.or_else(|| {
            [Purpose::Bmc, Purpose::Management, Purpose::Provisioning]
                .into_iter()
                .find_map(with_purpose)
        })
    }

    /// The twin whose subnet the network has in a cloud.
    pub fn replacement_of(&self, network: &Network) -> Option<&Network> {
        self.networks
            .iter()
            .find(|twin| twin.replaces_twin && twin.twin_of.as_ref() == Some(&network.name))
    }
}

impl Duty {
    /// The labels that the Ardana Heat generator gives a server with these duties.
    pub fn tags(duties: &[Duty]) -> Vec<Text> {
        let tags: &[&'static str] = match duties.iter().min() {
            Some(Duty::Admin) => &["soc-admin-node"],
            Some(Duty::Controller) => &["soc-controller-node"],
            Some(Duty::Compute) => &["soc-compute-node", "uses-nested-virt"],
            None => &[],
        };
        tags.iter().copied().map(Text::new_static).collect()
    }
}
