//! The "heat model", which the Ardana Heat generator hands to its template.

use std::net::IpAddr;

use ipnet::IpNet;

use crate::decode::{At, Def, Map, Ranged, Ref, name_kinds, record};
use crate::ir::{Mac, Vlan};
use crate::source::Text;

name_kinds!(
    NetworkName = "network",
    InterfaceModelName = "interface model",
    DiskModelName = "disk model",
    ServerName = "server",
);

record! {
    /// A heat model. A bare file holds its keys at the top level instead.
    pub struct Document(Snake, Ignore) {
        /// The model.
        heat_template: HeatModel,
    }

    /// Servers and their networks, in terms that belong to no product.
    pub struct HeatModel(Snake, Warn) {
        /// One line about the site.
        description: Option<Text>,
        /// By name.
        networks: Map<Def<NetworkName>, Network>,
        /// Each item lists networks that reach each other, but not the outside.
        routers: Vec<Vec<Ref<NetworkName>>>,
        /// By name.
        interface_models: Map<Def<InterfaceModelName>, InterfaceModel>,
        /// By name.
        disk_models: Map<Def<DiskModelName>, DiskModel>,
        /// The servers.
        servers: Vec<Server>,
    }

    pub struct Network(Snake, Warn) {
        /// The same as the network's key.
        name: Option<At<Text>>,
        /// The subnet.
        cidr: Option<At<IpNet>>,
        /// The router's address. The default is the first one.
        gateway: Option<At<IpAddr>>,
        /// The tag that the network has on a port.
        vlan: Option<Vlan>,
        /// The network reaches the outside.
        external: bool = false,
        /// Servers have their `ip_addr` here.
        is_conf: bool = false,
        /// Machines from outside the site join this network, so it has DHCP.
        is_mgmt: bool = false,
        /// The first and last address of each range that the cloud may hand out.
        allocation_pools: Vec<At<Vec<At<IpAddr>>>>,
    }

    pub struct InterfaceModel(Snake, Warn) {
        /// The same as the model's key.
        name: Option<At<Text>>,
        /// The network cards, in order.
        ports: Vec<Port>,
    }

    pub struct Port(Snake, Warn) {
        /// The card's name in the guest.
        name: At<Text>,
        /// At most one of them is untagged.
        networks: Vec<Ref<NetworkName>>,
        /// The bond that the port belongs to.
        bond: Option<At<Text>>,
        /// The port is its bond's preferred member.
        primary: bool = true,
    }

    pub struct DiskModel(Snake, Warn) {
        /// The same as the model's key.
        name: Option<At<Text>>,
        /// The disks besides the system disk.
        volumes: Vec<Volume>,
    }

    pub struct Volume(Snake, Warn) {
        /// The volume's name.
        name: At<Text>,
        /// The device that the guest sees. `/dev/vda` and `/dev/vda_root` are the system disk.
        mountpoint: At<Text>,
        /// In GiB.
        size: Ranged<1, 1_000_000>,
    }

    pub struct Server(Snake, Warn) {
        /// The server's name and host name.
        name: Def<ServerName>,
        /// What it is for.
        role: Option<Text>,
        /// Its ports.
        interface_model: Ref<InterfaceModelName>,
        /// Its volumes.
        disk_model: Option<Ref<DiskModelName>>,
        /// The cloud's image.
        image: Option<Text>,
        /// The cloud's flavor.
        flavor: Option<Text>,
        /// Its address on the network that has `is_conf`. The default is the lowest free one.
        ip_addr: Option<At<IpAddr>>,
        /// The address of its BMC.
        ilo_ip: Option<At<IpAddr>>,
        /// The MAC of the port that it boots from.
        mac_addr: Option<At<Mac>>,
        /// Deployment starts here, so it gets the floating address.
        is_admin: bool = false,
        /// It is a controller.
        is_controller: bool = false,
        /// It is a compute node.
        is_compute: bool = false,
    }
}
