//! How a cloud sees the site, for the planner and the targets alike.

use std::net::IpAddr;

use super::{Bmc, ByKey, ByteSize, Duty, Network, NetworkId, Node, Purpose, Site};
use crate::source::Text;

/// What a server has or needs.
#[derive(Clone, Copy)]
pub struct FlavorSize {
    pub cpus: u32,
    pub memory_mib: u64,
    pub disk_gib: u64,
}

/// OpenStack's traditional flavors.
const FLAVORS: [(&str, FlavorSize); 4] = [
    ("m1.small", FlavorSize { cpus: 1, memory_mib: 2048, disk_gib: 20 }),
    ("m1.medium", FlavorSize { cpus: 2, memory_mib: 4096, disk_gib: 40 }),
    ("m1.large", FlavorSize { cpus: 4, memory_mib: 8192, disk_gib: 80 }),
    ("m1.xlarge", FlavorSize { cpus: 8, memory_mib: 16384, disk_gib: 160 }),
];

impl FlavorSize {
    /// The smallest traditional flavor that has as much, or else the largest.
    pub fn usual_flavor(self) -> (&'static str, FlavorSize) {
        let fitting = FLAVORS.into_iter().find(|(_, has)| {
            self.cpus <= has.cpus
                && self.memory_mib <= has.memory_mib
                && self.disk_gib <= has.disk_gib
        });
        fitting.unwrap_or(FLAVORS[3])
    }
}

/// It has the networks and the first nodes, so a site that outgrows one stack keeps that stack.
pub const FIRST_PART: u32 = 1;

impl Node {
    /// Which of the site's stacks it is in.
    pub fn part(&self) -> u32 {
        self.cloud_part.unwrap_or(FIRST_PART)
    }

    /// A cloud makes no server of hardware, and none without a port.
    pub fn is_cloud_server(&self) -> bool {
        self.host.is_some() && !self.ports.is_empty()
    }

    pub fn flavor_size(&self) -> FlavorSize {
        let disk = self.system_disk().and_then(|disk| disk.volume.size);
        FlavorSize {
            cpus: self.machine.cpus,
            memory_mib: self.machine.memory.in_mib(),
            disk_gib: disk.map_or(0, ByteSize::in_gib),
        }
    }
}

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

    /// For each network that has a twin's subnet in a cloud, that twin.
    pub fn replacements(&self) -> ByKey<&NetworkId, &Network> {
        self.networks.iter().filter_map(|twin| Some((twin.replaced()?, twin))).collect()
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
