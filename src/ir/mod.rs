//! The intermediate representation: one site, in terms that belong to no format and no platform.
//!
//! `model.json` is a [`Site`] written out, so the doc comments here are its schema's descriptions.

mod balancer;
mod by_key;
pub mod cloud_images;
mod credentials;
mod deploy;
pub mod derive;
mod dns;
mod draft;
mod emulation;
mod entrance;
mod machine;
pub mod names;
mod network;
mod node;
mod os;
mod places;
mod routers;
mod scalars;
mod secret;
mod setup;
mod storage;
mod table;
pub mod transitions;
mod values;
mod variables;
mod verify;

use std::net::IpAddr;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

pub use balancer::*;
pub use by_key::ByKey;
pub use credentials::ATTRIBUTE_PLACEHOLDER;
pub use deploy::*;
pub use dns::*;
pub use draft::*;
pub use emulation::FIRST_PART;
pub use entrance::Entrance;
pub use machine::*;
pub use network::*;
pub use node::*;
pub use os::*;
pub use places::{Ends, Position};
pub use secret::Secret;
pub use setup::File;
pub use storage::*;
pub use table::{HostId, ImageId, NetworkId, NodeId, SegmentId, Table};
pub use values::*;
pub use variables::{Variables, expression_in, secret_variable};
pub use verify::{INVALID_IR, Planned};

use crate::source::{Span, Text};

/// The version of `model.json`.
pub const FORMAT: u32 = 1;

/// Declares IR structs. Every field is always written, and any may be left out when read.
macro_rules! ir {
    ($($item:item)+) => {$(
        #[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        #[serde(default, deny_unknown_fields)]
        $item
    )+};
}
pub(crate) use ir;

pub type Attributes = IndexMap<Text, Text>;

ir! {
    /// A site, with everything allocated.
    pub struct Site {
        /// The version of this format.
        pub format: u32,
        /// The site's name, which the names of its objects start with.
        pub name: Text,
        /// One line about the site.
        pub description: Text,
        /// The DNS domain of hosts whose names have no dot.
        pub domain: Text,
        /// The DNS servers that nodes use.
        pub resolvers: Vec<IpAddr>,
        /// Further domains that nodes search.
        pub search_domains: Vec<Text>,
        /// The time servers that nodes use.
        pub ntp_servers: Vec<Text>,
        /// Where nodes are emulated.
        pub hosts: Table<Host>,
        /// Subnets and other broadcast domains.
        pub networks: Table<Network>,
        /// The switches that ports plug into.
        pub segments: Table<Segment>,
        /// The networks that are joined to each other.
        pub routers: Vec<Router>,
        /// Volumes that disks are layered on.
        pub images: Table<Image>,
        /// The servers, in the model's order.
        pub nodes: Table<Node>,
        /// Addresses that move between nodes.
        pub vips: Vec<Vip>,
        /// Load balancers and proxies.
        pub balancers: Vec<Balancer>,
        /// Named sets of attributes that belong to no node, such as the current release.
        pub configurations: IndexMap<Text, Attributes>,
        /// Values for whatever configures the nodes. A node's own variables beat them.
        pub variables: Variables,
        /// The order in which the nodes' roles are deployed, if the project has plugins.
        pub deployment: Option<Deployment>,
        /// Settings for the zones.
        pub dns: Dns,
        /// Settings for network installation.
        pub installer: Installer,
        /// Settings for emulating the site in a cloud.
        pub cloud: Cloud,
        /// The attributes that are secrets, by their placeholders.
        #[serde(skip)]
        pub credentials: IndexMap<Text, Secret>,
        #[serde(skip)]
        pub span: Span,
    }

    /// A virtualization host, and how to reach it.
    pub struct Host {
        /// Unique among its kind.
        pub name: HostId,
        /// A libvirt URI.
        pub connection: Text,
        /// The libvirt pool that holds the volumes.
        pub storage_pool: Text,
        /// Each network and NIC gets a traffic filter, which tests can later fill.
        pub filters: bool,
        /// Where consoles listen. The default is loopback.
        pub vnc_listen: Option<IpAddr>,
        /// The consoles' password.
        pub vnc_password: Option<Secret>,
        #[serde(skip)]
        pub span: Span,
    }

    /// Where nodes that are being installed fetch their files.
    pub struct Installer {
        /// The TFTP server, if it is not the DHCP server.
        pub boot_server: Option<IpAddr>,
        /// The folder that the DHCP server offers by TFTP.
        pub tftp_root: Option<Text>,
        /// The URL under which the output folder is served.
        pub url: Option<Text>,
        /// The URL under which the kickstart files are served.
        pub kickstart_url: Option<Text>,
        /// The time zone of installed nodes.
        pub timezone: Option<Text>,
    }

    /// How the site is emulated in a cloud.
    pub struct Cloud {
        /// What the name of each object in the cloud starts with.
        pub prefix: Text,
        /// The key pair to put on each server.
        pub key_name: Option<Text>,
        /// The resolvers that the cloud's DHCP servers hand out.
        pub resolvers: Vec<IpAddr>,
        /// Networks without a subnet get an IPv6 one.
        pub ipv6: bool,
        /// Ports have the MACs of the IR, not the cloud's own.
        pub keeps_macs: bool,
        /// Nodes with a BMC boot from the network, and each gets an emulated BMC.
        pub emulated_bmcs: Option<EmulatedBmcs>,
        /// The node that keeps the floating address, though another would be chosen afresh.
        pub entrance: Option<NodeId>,
    }

    pub struct EmulatedBmcs {
        /// The image that makes a node boot from the network.
        pub boot_image: Text,
        /// The image of each BMC's server.
        pub image: Text,
        /// The flavor of each BMC's server.
        pub flavor: Text,
    }
}

impl Host {
    /// The machine that the user is sitting at.
    pub fn local() -> Host {
        Host {
            name: HostId::new("default"),
            connection: "qemu:///system".into(),
            storage_pool: "default".into(),
            ..Host::default()
        }
    }
}

impl Site {
    pub fn secrets(&self) -> impl Iterator<Item = &Secret> {
        let passwords = self.hosts.iter().flat_map(|host| &host.vnc_password);
        let user_data = self.nodes.iter().filter_map(|node| node.seed.as_ref()?.user_data.as_ref());
        let files = self.nodes.iter().flat_map(|node| &*node.files).flat_map(|file| &file.secret);
        let settings = self.deployment.iter().flat_map(Deployment::secrets);
        passwords.chain(user_data).chain(files).chain(settings).chain(self.credentials.values())
    }

    /// How many ports carry each network, counting each member of a bond.
    pub fn port_counts(&self) -> FxHashMap<&NetworkId, usize> {
        let mut counts = FxHashMap::default();
        for node in &self.nodes {
            for link in node.ports.iter().flat_map(|port| node.links_of(port)) {
                *counts.entry(&link.network).or_default() += 1;
            }
        }
        counts
    }
}
