//! Configuration data, of which Neutron's defines networks.

use std::net::IpAddr;

use ipnet::IpNet;

use super::{ConfigurationName, NetworkGroupName, Tagged};
use crate::decode::{At, Def, Ignored, List, Ranged, Ref, choice, record};
use crate::source::Text;

record! {
    pub struct Configuration(Kebab, Warn) {
        /// The name that others refer to it by.
        name: Def<ConfigurationName>,
        /// The services that the data is for.
        services: List<At<Text>>,
        /// The settings.
        data: ServiceData,
        /// Tags for network groups that hold in this control plane only.
        network_tags: Vec<NetworkTags>,
    }

    /// Free-form settings. These are the ones that concern networks.
    pub struct ServiceData(Snake, Open) {
        /// Neutron networks that are on a physical network.
        neutron_provider_networks: Vec<NeutronNetwork>,
        /// Neutron networks that give floating addresses.
        neutron_external_networks: Vec<NeutronNetwork>,
        /// Ironic: the Neutron network on which nodes are cleaned.
        cleaning_network: Option<At<Text>>,
        /// Ironic: the Neutron network on which nodes are provisioned.
        provisioning_network: Option<At<Text>>,
        /// Octavia: the Neutron network of the amphorae.
        amp_network_name: Option<At<Text>>,
        /// Swift: the rings.
        control_plane_rings: Option<At<Ignored>>,
        /// Neutron: tenants may send tagged frames.
        vlan_transparent: Option<At<bool>>,
    }

    pub struct NetworkTags(Kebab, Warn) {
        /// The group to tag.
        network_group: Ref<NetworkGroupName>,
        /// The tags.
        tags: List<Tagged>,
    }

    pub struct NeutronNetwork(Snake, Warn) {
        /// The name that others refer to it by.
        name: At<Text>,
        /// The subnet.
        cidr: Option<At<IpNet>>,
        /// Without one, the network is on the physical network `external`.
        provider: Vec<Provider>,
        /// The gateway of an external network.
        gateway: Option<At<IpAddr>>,
        /// The gateway of a provider network.
        gateway_ip: Option<At<IpAddr>>,
        /// The addresses that Neutron hands out.
        allocation_pools: Vec<AllocationPool>,
        /// Routes that instances are given.
        host_routes: Vec<HostRoute>,
        /// Instances get no default route.
        _no_gateway: Option<bool>,
        /// Neutron answers DHCP requests.
        _enable_dhcp: Option<bool>,
        /// All projects may use the network.
        _shared: Option<bool>,
    }

    pub struct Provider(Snake, Warn) {
        /// How the network is carried. Only `flat` and `vlan` reach the hardware.
        network_type: NetworkType,
        /// The `provider-physical-network` of a network group's tag.
        physical_network: At<Text>,
        /// The VLAN.
        segmentation_id: Option<At<Ranged<1, 4094>>>,
    }

    pub struct AllocationPool(Snake, Warn) {
        /// The first address.
        start: At<IpAddr>,
        /// The last address.
        end: At<IpAddr>,
    }

    pub struct HostRoute(Snake, Warn) {
        /// The subnet to reach.
        destination: At<IpNet>,
        /// The router, in this network.
        nexthop: At<IpAddr>,
        /// The destination is outside the cloud.
        external: bool = false,
    }
}

choice! {
    pub enum NetworkType {
        Vlan = "vlan",
        Flat = "flat",
        Local = "local",
        Vxlan = "vxlan",
        Gre = "gre",
    }
}

pub const EXTERNAL_BRIDGE_TAG: &str = "neutron.l3_agent.external_network_bridge";
pub const PHYSICAL_NETWORK_KEY: &str = "provider-physical-network";
pub const EXTERNAL_PHYSICAL_NETWORK: &str = "external";

impl ServiceData {
    pub fn networks(&self) -> impl Iterator<Item = &NeutronNetwork> {
        self.neutron_external_networks.iter().chain(&self.neutron_provider_networks)
    }
}

impl NeutronNetwork {
    pub fn physical_network(&self) -> &str {
        self.provider.first().map_or(EXTERNAL_PHYSICAL_NETWORK, |it| &it.physical_network)
    }
}

impl Tagged {
    /// The physical network that a network group's tag declares.
    pub fn physical_network(&self) -> Option<At<&str>> {
        if self.name.value == EXTERNAL_BRIDGE_TAG {
            return Some(At::new(EXTERNAL_PHYSICAL_NETWORK, self.name.span));
        }
        let declared = self.settings.as_ref()?.get(PHYSICAL_NETWORK_KEY)?;
        Some(At::new(declared.text()?, declared.span))
    }
}
