//! Networks, network groups and firewall rules.

use std::net::IpAddr;

use ipnet::IpNet;

use super::{Attachment, NetworkGroupName, NetworkName, Tagged};
use crate::decode::{At, Def, Ranged, Ref, choice, record, scalars};
use crate::ir::{IpRange, Vlan};
use crate::source::Text;

record! {
    pub struct Baremetal(Kebab, Warn) {
        /// The subnet's first address.
        subnet: Option<At<IpAddr>>,
        /// Its mask, such as 255.255.255.0.
        netmask: Option<At<IpAddr>>,
        /// The subnet, in place of `subnet` and `netmask`.
        cidr: Option<IpNet>,
        /// The port that servers boot from. rackc works it out from the networks.
        _server_interface: Option<Text>,
    }

    pub struct Network(Kebab, Warn) {
        /// The name that others refer to it by.
        name: Def<NetworkName>,
        /// The group that the network does the job of.
        network_group: Ref<NetworkGroupName>,
        /// Whether servers see the network with its VLAN tag.
        tagged_vlan: bool = true,
        /// The VLAN. A tagged network needs one.
        vlanid: Option<At<Ranged<1, 4094>>>,
        /// Without one, the network is layer 2 only.
        cidr: Option<At<IpNet>>,
        /// The address of the network's router.
        gateway_ip: Option<At<IpAddr>>,
        /// The addresses and ranges to allocate from. The default is the whole subnet.
        addresses: Vec<At<IpRange>>,
        /// Deprecated in favour of `addresses`.
        start_address: Option<At<IpAddr>>,
        /// Deprecated in favour of `addresses`.
        end_address: Option<At<IpAddr>>,
        /// Fixed addresses for balancers.
        vips: Vec<DeclaredVip>,
    }

    pub struct DeclaredVip(Kebab, Warn) {
        /// An address in the subnet.
        address: At<IpAddr>,
        /// The roles of the balancer that it is for. Without any, it is for any balancer.
        roles: Vec<Text>,
    }

    pub struct NetworkGroup(Kebab, Warn) {
        /// The name that others refer to it by.
        name: Def<NetworkGroupName>,
        /// What the names of addresses in this group end with. The default is its name.
        hostname_suffix: Option<Text>,
        /// Whether a server's host name is the name of its address in this group.
        hostname: bool = false,
        /// The MTU of its networks.
        mtu: Option<At<Ranged<68, 65535>>>,
        /// The components that listen here, or `default` for all that no group lists.
        component_endpoints: Vec<At<Text>>,
        /// The components that listen here with TLS.
        tls_component_endpoints: Vec<At<Text>>,
        /// `default`, other groups, or Neutron provider networks.
        routes: Vec<At<Text>>,
        /// Balancers whose VIPs are here: definitions, or names from a control plane.
        load_balancers: Vec<Attachment>,
        /// What services use the group for, such as `neutron.networks.vxlan`.
        tags: Vec<Tagged>,
    }

    pub struct FirewallRules(Kebab, Warn) {
        /// Its name.
        name: Option<Text>,
        /// The groups that the rules hold on.
        network_groups: Vec<Ref<NetworkGroupName>>,
        /// What to admit.
        rules: Vec<FirewallRule>,
    }

    pub struct FirewallRule(Kebab, Warn) {
        /// Always `allow`.
        _kind as "type": Option<Text>,
        /// The senders to admit.
        _remote_ip_prefix: Option<Senders>,
        /// The protocol.
        protocol: Option<IpProtocol>,
        /// The first port, or the ICMP type.
        port_range_min: Option<At<Ranged<0, 65535>>>,
        /// The last port, or the ICMP code.
        port_range_max: Option<At<Ranged<0, 65535>>>,
    }
}

choice! {
    pub enum IpProtocol {
        Tcp = "tcp",
        Udp = "udp",
        Icmp = "icmp",
        Icmpv6 = "icmpv6",
    }
}

impl Baremetal {
    pub fn subnet(&self) -> Option<IpNet> {
        let masked = || IpNet::with_netmask(self.subnet?.value, self.netmask?.value).ok();
        self.cidr.or_else(masked).map(|subnet| subnet.trunc())
    }
}

impl Network {
    pub fn lacks_tag(&self) -> bool {
        self.tagged_vlan && self.vlanid.is_none()
    }

    /// The ranges that addresses are handed out from, without any that are mistaken.
    pub fn pool(&self) -> Vec<IpRange> {
        let Some(cidr) = self.cidr else { return Vec::new() };
        let mut ranges: Vec<_> = self.addresses.iter().map(|range| range.value).collect();
        if ranges.is_empty() {
            let hosts = IpRange::hosts(cidr.value);
            ranges.push(IpRange {
                first: self.start_address.map_or(hosts.first, |it| it.value),
                last: self.end_address.map_or(hosts.last, |it| it.value),
            });
        }
        ranges.retain(|it| {
            it.first <= it.last && cidr.contains(&it.first) && cidr.contains(&it.last)
        });
        ranges
    }

    pub fn vlan(&self) -> Vlan {
        let id = self.vlanid.filter(|_| self.tagged_vlan);
        id.and_then(|id| Vlan::try_from(id.0 as u16).ok()).unwrap_or(Vlan::UNTAGGED)
    }
}

impl NetworkGroup {
    pub fn suffix(&self) -> &str {
        self.hostname_suffix.as_deref().unwrap_or(&self.name)
    }

    pub fn endpoints(&self) -> impl Iterator<Item = &At<Text>> {
        self.component_endpoints.iter().chain(&self.tls_component_endpoints)
    }

    pub fn has_default_route(&self) -> bool {
        self.routes.iter().any(|route| route.value == "default")
    }
}

/// A subnet or one address. Nothing that rackc writes depends on which.
#[derive(Clone, Debug)]
pub struct Senders;

scalars! {
    Senders: Text, "an address or a subnet", "write 192.0.2.7, or a subnet such as 192.0.2.0/24",
        |text| {
            let text = text.trim();
            let masked = || {
                let (address, mask) = text.split_once('/')?;
                IpNet::with_netmask(address.parse().ok()?, mask.parse().ok()?).ok()
            };
            let is_valid = text.parse::<IpAddr>().is_ok() || text.parse().ok().or_else(masked).is_some();
            is_valid.then_some(Senders)
        };
}
