//! Networks (layer 3), segments (layer 2) and routers.

use std::net::IpAddr;

use indexmap::IndexMap;
use ipnet::IpNet;

use super::{HostId, IpRange, NetworkId, SegmentId, Vlan, ir};
use crate::decode::choice;
use crate::source::{Span, Text};

ir! {
    /// A subnet, or a broadcast domain that needs none.
    pub struct Network {
        /// Unique among its kind.
        pub name: NetworkId,
        /// The subnet. A network without one is layer 2 only.
        #[schemars(with = "Option<String>")]
        pub cidr: Option<IpNet>,
        /// The tag that the network has on a trunk.
        pub vlan: Vlan,
        /// The last of a range of tags that starts at `vlan` and is kept for tenants.
        pub last_vlan: Option<Vlan>,
        /// The network whose broadcast domain this one shares, as the IPv6 half of a dual stack does.
        pub twin_of: Option<NetworkId>,
        /// In a cloud, the network that this one is a twin of has this subnet in place of its own.
        pub replaces_twin: bool,
        /// Networks of one group do the same job in different racks.
        pub group: Option<Text>,
        /// What the network is for.
        pub purpose: Purpose,
        /// Who gives nodes their addresses.
        pub assigned_by: Assigner,
        /// Where guests send traffic for other networks. It may be a node, or outside the subnet.
        pub gateway: Option<IpAddr>,
        /// The platform's own address on the network.
        pub router: Option<IpAddr>,
        /// The platform connects the network to the outside.
        pub external: bool,
        /// Guests have their default route here.
        pub default_route: bool,
        /// The networks that guests reach through the gateway.
        pub routes: Vec<NetworkId>,
        /// The platform answers DHCP requests.
        pub dhcp: bool,
        /// What DHCP may hand to machines that it does not know.
        pub dynamic: Option<IpRange>,
        /// What a cloud may take for ports of its own. Nodes are given these last.
        pub platform_ranges: Vec<IpRange>,
        /// Addresses that the model has named.
        pub reserved: IndexMap<Text, IpAddr>,
        /// Ranges that the model has named.
        pub ranges: IndexMap<Text, IpRange>,
        /// The largest packet, in bytes.
        pub mtu: Option<u32>,
        #[serde(skip)]
        pub span: Span,
        #[serde(skip)]
        pub written: NetworkSpans,
    }

    /// A switch that ports plug into. Tagged frames pass through it untouched.
    pub struct Segment {
        /// Unique among its kind.
        pub name: SegmentId,
        /// The host that emulates the segment. A physical switch has none.
        pub host: Option<HostId>,
        /// The network that is untagged here.
        pub network: Option<NetworkId>,
        /// The segment exists only to carry tagged networks.
        pub tagged_only: bool,
        /// How the host passes traffic on. Without it, the segment is isolated.
        pub forward: Option<Forward>,
        /// The platform answers DHCP requests here.
        pub dhcp: bool,
        /// The bridge runs the spanning tree protocol.
        pub stp: bool,
        /// Links that join the segment to others, or to the host's own interfaces.
        pub uplinks: Vec<Uplink>,
        /// Tags for which the host makes an interface on this segment.
        pub vlan_interfaces: Vec<Vlan>,
        /// The platform's DHCP server offers network boot.
        pub pxe: bool,
        /// The folder that the platform serves by TFTP.
        pub tftp_root: Option<Text>,
        #[serde(skip)]
        pub span: Span,
    }

    /// Exactly one of `segment` and `host_interface` is set.
    pub struct Uplink {
        /// The other segment.
        pub segment: Option<SegmentId>,
        /// The host's interface.
        pub host_interface: Option<Text>,
        /// The tag that this segment's traffic has on the other side.
        pub vlan: Vlan,
    }

    /// Networks between which the platform forwards traffic.
    pub struct Router {
        /// The networks that it joins.
        pub networks: Vec<NetworkId>,
    }

    /// An address that belongs to a service and can move between nodes.
    pub struct Vip {
        /// Unique among its kind.
        pub name: Text,
        /// The network that it is on.
        pub network: NetworkId,
        /// The address.
        pub ip: Ip,
        /// Its host names. One without a dot is in the site's domain.
        pub names: Vec<Text>,
        /// The VIP whose IPv6 half this one is. What listens on that one listens here too.
        pub twin_of: Option<Text>,
        /// The nodes that can hold it, the preferred one first.
        pub nodes: Vec<super::NodeId>,
        /// The number by which its holders know it on the link, as VRRP needs.
        pub router_id: Option<u8>,
        /// The model's own tools move it, so nothing is written for its holders unless asked for.
        pub implied: bool,
        #[serde(skip)]
        pub router_id_span: Span,
        #[serde(skip)]
        pub span: Span,
    }
}

/// Where the model gives a network's values. One that it leaves out has no place.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct NetworkSpans {
    pub subnet: Span,
    /// The end of the range that nodes are given addresses from.
    pub pool: Span,
    pub vlan: Span,
    pub mtu: Span,
    pub routes: Span,
}

/// An IP address, without a prefix length.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    PartialOrd,
    Ord,
    serde::Serialize,
    serde::Deserialize,
    schemars::JsonSchema,
)]
pub struct Ip(pub IpAddr);

impl Default for Ip {
    fn default() -> Self {
        Ip(std::net::Ipv4Addr::UNSPECIFIED.into())
    }
}

impl std::fmt::Display for Ip {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(out)
    }
}

choice! {
    #[derive(Default)]
    pub enum Purpose {
        #[default]
        General = "general",
        /// Nodes are installed and first reached here.
        Provisioning = "provisioning",
        /// Services outside the site also join this network.
        Management = "management",
        /// The nodes' BMCs are here.
        Bmc = "bmc",
    }

    /// Who gives a node its address on a network.
    #[derive(Default)]
    pub enum Assigner {
        /// The platform knows the address and holds it for the port.
        Platform = "platform",
        /// The guest configures the address itself.
        #[default]
        Guest = "guest",
    }

    /// How the host passes a segment's traffic on. Without one, the segment is isolated.
    pub enum Forward {
        Nat = "nat",
        Route = "route",
        /// Routed, with no firewall rules.
        Open = "open",
        /// The segment is a bridge that the host already has.
        Bridge = "bridge",
        Private = "private",
        Vepa = "vepa",
        Passthrough = "passthrough",
        Hostdev = "hostdev",
    }
}

impl Forward {
    /// Whether the host makes a bridge of its own, on which it can have an address.
    pub fn has_own_bridge(self) -> bool {
        matches!(self, Forward::Nat | Forward::Route | Forward::Open)
    }
}

impl Segment {
    pub fn has_own_bridge(&self) -> bool {
        self.forward.is_none_or(Forward::has_own_bridge)
    }
}

impl Network {
    pub fn subnet_span(&self) -> Span {
        self.written.subnet.or(self.span)
    }

    pub fn vlan_span(&self) -> Span {
        self.written.vlan.or(self.span)
    }

    pub fn holds(&self, address: IpAddr) -> bool {
        self.cidr.is_some_and(|cidr| cidr.contains(&address))
    }

    /// The gateway, if it is reached directly on the link and not through the subnet.
    pub fn outside_gateway(&self) -> Option<IpAddr> {
        self.gateway.filter(|gateway| !self.holds(*gateway))
    }

    /// The twin whose subnet this one's takes the place of in a cloud.
    pub fn replaced(&self) -> Option<&NetworkId> {
        self.twin_of.as_ref().filter(|_| self.replaces_twin)
    }

    /// The network that names this one's broadcast domain.
    pub fn domain(&self) -> &NetworkId {
        self.twin_of.as_ref().unwrap_or(&self.name)
    }
}
