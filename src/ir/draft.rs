//! What a front end hands to the planner: the site as far as it is known, and what it still needs.

use std::net::IpAddr;
use std::sync::Arc;

use ipnet::IpNet;

use super::{Address, Balancer, Link, NetworkId, NodeId, Site, Vip, address, number};
use crate::decode::{At, scalars};
use crate::source::{Span, Text};

#[derive(Debug, Default)]
pub struct Draft {
    pub site: Site,
    pub networks: Vec<NetworkRequest>,
    /// Served in this order.
    pub addresses: Vec<AddressRequest>,
    /// Served after the nodes.
    pub vips: Vec<VipRequest>,
    /// Served after the VIPs.
    pub bmcs: Vec<BmcRequest>,
    pub balancers: Vec<BalancerRequest>,
    pub proxies: Vec<ProxyRequest>,
    pub seeds: Vec<SeedRequest>,
    /// Nodes whose BMC the host emulates, on its own address in this network.
    pub hosted_bmcs: Vec<(NodeId, NetworkId)>,
    /// Subnets that something outside the site already uses.
    pub used_subnets: Vec<At<IpNet>>,
    /// Addresses that the settings of targets name, which a fresh allocation avoids.
    pub mentioned: Vec<IpAddr>,
    pub deployment: Option<super::DeploymentRequest>,
    /// The model names no segments, so they follow from which networks share a port.
    pub needs_segments: bool,
    /// On the provisioning network, the platform has all addresses beyond the last node's.
    pub platform_follows_nodes: bool,
    pub nodes_per_stack: Option<u32>,
}

/// An address, or a position in a subnet that may not be chosen yet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// 0 is the subnet's own address, and -1 its last.
    Index(i128),
    Address(IpAddr),
}

scalars! {
    Place: Text, "an address or an index", "write an address, or a number: 1 is the first host and -2 the last",
        |text| IpAddr::parse(text).map(Place::Address).or_else(|| i128::parse(text).map(Place::Index));
}

impl Place {
    /// The address, if it is in `subnet`.
    pub fn within(self, subnet: IpNet) -> Option<IpAddr> {
        let (low, high) = (number(subnet.network()), number(subnet.broadcast()));
        let found = match self {
            Place::Address(given) => return subnet.contains(&given).then_some(given),
            Place::Index(index @ 0..) => low.checked_add(index.unsigned_abs())?,
            Place::Index(index) => high.checked_sub(index.unsigned_abs() - 1)?,
        };
        (low..=high).contains(&found).then(|| address(found, subnet.addr()))
    }

    /// An index that the model did not write.
    pub fn implied(index: i128) -> At<Place> {
        At::new(Place::Index(index), Span::NONE)
    }
}

impl std::fmt::Display for Place {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Place::Index(index) => write!(out, "index {index}"),
            Place::Address(address) => address.fmt(out),
        }
    }
}

/// The first and the last place of a range.
pub type Bounds = [At<Place>; 2];

#[derive(Clone, Debug)]
pub enum Subnet {
    Given(IpNet),
    /// The first free subnet with this prefix length in these blocks.
    Within {
        blocks: Vec<IpNet>,
        prefix: u8,
    },
}

impl Subnet {
    /// A subnet for a network whose model does not care which.
    pub fn any(ipv6: bool) -> Subnet {
        let (block, prefix) =
            if ipv6 { ("fd72:6163:6b63::/48", 64) } else { ("10.200.0.0/13", 24) };
        Subnet::Within { blocks: block.parse().into_iter().collect(), prefix }
    }
}

/// What DHCP may hand to machines that it does not know.
#[derive(Clone, Debug, Default)]
pub enum Dynamic {
    #[default]
    Nothing,
    Range(Bounds),
    /// Unused addresses at the top of the subnet.
    Spare,
}

/// To whom the platform gives up its own address on a network.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Yields {
    #[default]
    Never,
    /// To a machine that is not emulated, if the model gives it that address.
    ToHardware,
    /// To any node that the model gives that address.
    ToWritten,
    /// Also to a node for which the subnet has no other.
    ToAnyone,
}

#[derive(Clone, Debug, Default)]
pub struct NetworkRequest {
    pub network: NetworkId,
    pub subnet: Option<At<Subnet>>,
    pub gateway: Option<At<Place>>,
    /// The gateway's address may be handed to a node.
    pub gateway_is_free: bool,
    /// The gateway may be outside the subnet, and is then reached directly on the link.
    pub gateway_may_be_outside: bool,
    pub router: Option<At<Place>>,
    pub router_yields: Yields,
    /// Where addresses come from. Empty means every host address outside the dynamic range.
    pub pool: Vec<Bounds>,
    /// Addresses in the pool that are only for whoever asks for them by name.
    pub withheld: Vec<At<Place>>,
    pub reserved: Vec<(Text, At<Place>)>,
    pub ranges: Vec<(Text, Bounds)>,
    pub dynamic: Dynamic,
}

#[derive(Clone, Debug)]
pub struct AddressRequest {
    pub node: NodeId,
    /// Everything but `ip` and `prefix`.
    pub address: Address,
    pub fixed: Option<At<Place>>,
    /// The node's host name stands for this address. Without such a request, the first one does.
    pub is_primary: bool,
}

impl AddressRequest {
    pub fn on(node: &NodeId, link: &Link) -> AddressRequest {
        let address = Address {
            network: link.network.clone(),
            link: Some(link.name.clone()),
            span: link.span,
            ..Address::default()
        };
        AddressRequest { node: node.clone(), address, fixed: None, is_primary: false }
    }
}

#[derive(Clone, Debug)]
pub struct VipRequest {
    /// Everything but `ip`.
    pub vip: Vip,
    pub fixed: Option<At<Place>>,
    /// Full names for it that no host can have, such as a wildcard. They become records.
    pub aliases: Vec<Text>,
}

#[derive(Clone, Debug)]
pub struct BmcRequest {
    pub node: NodeId,
    pub network: NetworkId,
    pub fixed: Option<At<Place>>,
}

/// A balancer whose addresses are not known yet.
#[derive(Clone, Debug)]
pub struct BalancerRequest {
    pub balancer: Balancer,
    /// One for each listener.
    pub wiring: Vec<Wiring>,
}

#[derive(Clone, Debug)]
pub struct Wiring {
    /// The name of the VIP to listen on.
    pub vip: Text,
    /// For each backend, the network on which it is reached.
    pub backend_networks: Vec<NetworkId>,
}

/// A listener whose backends are whichever nodes qualify.
#[derive(Clone, Debug)]
pub struct ProxyRequest {
    pub listener: super::Listener,
    /// The name of the VIP to listen on.
    pub floating: Option<Text>,
    pub backend_port: u16,
    pub backend_tls: bool,
    pub backend_name: Option<Text>,
    pub role: Text,
    pub pool: Option<Text>,
    pub secondary_role: Option<Text>,
    /// A configuration, and the attribute that a backend must share with it.
    pub release: Option<(At<Text>, At<Text>)>,
    pub network: Option<At<Text>>,
    pub span: Span,
}

/// cloud-init text that mentions a port's address.
#[derive(Clone, Debug)]
pub struct SeedRequest {
    pub node: NodeId,
    pub port: Option<Text>,
    pub user_data: Option<At<Arc<[Piece]>>>,
    pub meta_data: Option<At<Arc<[Piece]>>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Piece {
    Text(String),
    NodeName,
    PortName,
    Address,
    Subnet,
    Netmask,
    Gateway,
}

impl Address {
    /// What tells the address from the node's others on its network: its port, or else its link.
    pub fn place(&self) -> Option<&Text> {
        self.port.as_ref().or(self.link.as_ref())
    }
}
