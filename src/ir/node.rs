//! Nodes and how they are connected.

use std::net::IpAddr;
use std::sync::Arc;

use ipnet::IpNet;

use super::{
    Attributes, ByKey, Disk, File, HostId, Ip, Layout, Mac, Machine, NetworkId, NodeId, Os,
    PciAddress, Secret, SegmentId, Variables, Vlan, ir, names,
};
use crate::decode::choice;
use crate::source::{Span, Text};

ir! {
    /// A server, physical or virtual.
    pub struct Node {
        /// Unique among its kind.
        pub name: NodeId,
        /// What its MACs, UUID, disks and cloud resources are derived from, if that is not `name`.
        /// A renamed node keeps the one that it was built with.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub identity: Option<Text>,
        /// The host name as the model gives it. An untidy inventory may give none.
        pub hostname: Option<Text>,
        /// The host name as DNS can hold it, with its domain.
        pub fqdn: Option<Text>,
        /// The address that the host name stands for.
        pub address: Option<IpAddr>,
        /// Where the node is in its life.
        pub status: Status,
        /// The next network boot installs the node, which erases its disks.
        pub install: bool,
        /// The id of its mark. A finished installation stamps the disk with it, and is not repeated.
        #[schemars(with = "Option<String>")]
        pub mark: Option<uuid::Uuid>,
        /// It is no server but a switch or the like, so no system is installed on it.
        pub appliance: bool,
        /// The first is the primary role.
        pub roles: Vec<Text>,
        /// A subgroup of the pool.
        pub secondary_role: Option<Text>,
        /// The group of nodes that do one job together.
        pub pool: Option<Text>,
        /// What it is to whoever deploys the site.
        pub duties: Vec<Duty>,
        /// The names of the software components that run on the node.
        pub components: Arc<[Text]>,
        /// The rack or group that it is in.
        pub rack: Option<Text>,
        /// The failure zone.
        pub zone: Option<Text>,
        /// Its place in a cluster.
        pub member: Option<Member>,
        /// Free facts.
        pub attributes: Attributes,
        /// Values for whatever configures it. A mapping with only the key `jinja` is an expression.
        pub variables: Arc<Variables>,
        /// Groups that the model puts it in, besides those of its roles, pool, rack and status.
        pub groups: Vec<Text>,
        /// The host that emulates the node. A node that exists only as hardware has none.
        pub host: Option<HostId>,
        /// Its processor, memory and firmware.
        pub machine: Machine,
        /// Its management controller.
        pub bmc: Option<Box<Bmc>>,
        /// Its network cards, in order.
        pub ports: Vec<Port>,
        /// Its bonded ports.
        pub bonds: Vec<Bond>,
        /// The networks that reach it.
        pub links: Vec<Link>,
        /// Its addresses.
        pub addresses: Vec<Address>,
        /// Its routes.
        pub routes: Vec<Route>,
        /// The ports of its host that lead to it, in a lab.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        pub forwarded_ports: Vec<ForwardedPort>,
        /// The first disk that is no CD-ROM holds the operating system.
        pub disks: Vec<Disk>,
        /// How an installer divides its disks.
        pub layout: Option<Arc<Layout>>,
        /// What to install.
        pub os: Os,
        /// Its accounts. The first is the one to log in to.
        pub users: Arc<[User]>,
        /// The packages to install.
        pub packages: Arc<[Text]>,
        /// The files to write, after the packages are installed.
        pub files: Arc<[File]>,
        /// The lines of a shell script that runs once as root, after the files are written.
        pub run: Arc<[Arc<str>]>,
        /// Its cloud-init data.
        pub seed: Option<Seed>,
        /// What a cloud needs to emulate it.
        pub instance: Instance,
        /// Which of the site's stacks it is in, counted from 1, if the site is divided.
        pub cloud_part: Option<u32>,
        #[serde(skip)]
        pub hostname_span: Span,
        #[serde(skip)]
        pub span: Span,
    }

    /// A node's place in a cluster or another numbered group.
    pub struct Member {
        /// The cluster or resource group.
        pub group: Text,
        /// Counted from 1.
        pub number: u32,
    }

    /// A network interface card.
    pub struct Port {
        /// Unique among its kind.
        pub name: Text,
        /// The hardware address.
        pub mac: Mac,
        /// rackc made the MAC up, so only an emulated port has it.
        pub mac_is_derived: bool,
        /// The switch that it plugs into.
        pub segment: Option<SegmentId>,
        /// The bond that the port belongs to.
        pub bond: Option<Text>,
        /// The node boots from the network through this port.
        pub boot: bool,
        /// The card to emulate, such as `virtio` or `e1000`.
        pub model: Text,
        /// Where the model puts the card.
        pub pci: Option<PciAddress>,
        /// Which port of the card it is, where several share one PCI address.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub pci_port: Option<u32>,
        /// Free labels, such as `sriov`.
        pub features: Vec<Text>,
        #[serde(skip)]
        pub span: Span,
        #[serde(skip)]
        pub pci_span: Span,
    }

    pub struct Bond {
        /// Unique among its kind.
        pub name: Text,
        /// The members.
        pub ports: Vec<Text>,
        /// The mode as Linux names it.
        pub mode: BondMode,
        /// The preferred member.
        pub primary: Option<Text>,
        /// Further options of the Linux bonding driver.
        pub options: Attributes,
        #[serde(skip)]
        pub option_spans: Vec<Span>,
        #[serde(skip)]
        pub span: Span,
    }

    /// A network that reaches the node on a port or bond.
    pub struct Link {
        /// The interface in the guest: the device's name, with `.VLAN` if tagged, or a shorter name if
        /// that is too long.
        pub name: Text,
        /// A port or a bond.
        pub device: Text,
        /// The tag, or 0.
        pub vlan: Vlan,
        /// The network.
        pub network: NetworkId,
        /// The guest brings the interface up. Otherwise the network is only cabled.
        pub configured: bool,
        #[serde(skip)]
        pub span: Span,
    }

    pub struct Address {
        /// The address, without its prefix length.
        pub ip: Ip,
        /// The subnet's prefix length.
        pub prefix: u8,
        /// The network that it is on.
        pub network: NetworkId,
        /// The link that has the address. A spare address of a bonded port has none.
        pub link: Option<Text>,
        /// The port whose MAC asks for the address by DHCP.
        pub port: Option<Text>,
        /// Host names that the model gives this address. One without a dot is in the site's domain.
        pub names: Vec<Text>,
        #[serde(skip)]
        pub span: Span,
    }

    pub struct Route {
        /// A prefix length of 0 makes it a default route.
        #[schemars(with = "String")]
        pub to: IpNet,
        /// The gateway.
        pub via: Ip,
        /// The link that the gateway is on.
        pub link: Text,
    }

    /// A TCP port of the host whose connections are passed on to a guest.
    pub struct ForwardedPort {
        /// The host's address. Without one, it is 127.0.0.1.
        pub listen: Option<IpAddr>,
        /// The port on the host.
        pub host_port: u16,
        /// The port on the guest.
        pub guest_port: u16,
        #[serde(skip)]
        pub span: Span,
    }

    /// A baseboard management controller. Its password is never in the IR.
    pub struct Bmc {
        /// An address or a host name.
        pub address: Text,
        /// The network that it has its address on, if the model says so.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub network: Option<NetworkId>,
        /// Its name in DNS. Only a BMC with a network has one.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub fqdn: Option<Text>,
        /// The hardware address with which it asks for its address by DHCP.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub mac: Option<Mac>,
        /// The port, if it is not the protocol's usual one.
        pub port: Option<u16>,
        /// The account to log in to.
        pub user: Option<Text>,
        /// The environment variable that the model takes the password from.
        pub password_variable: Option<Text>,
        /// ipmitool's interface, such as `lanplus`.
        pub interface: Option<Text>,
        /// The IPMI privilege level.
        pub privilege: Option<Text>,
        /// How it is spoken to. The default is `ipmi`.
        #[serde(skip_serializing_if = "BmcProtocol::is_ipmi")]
        pub protocol: BmcProtocol,
        /// The Redfish id of the node, where the BMC has several systems.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub system: Option<Text>,
        /// Redfish takes any certificate.
        #[serde(skip_serializing_if = "std::ops::Not::not")]
        pub skips_verification: bool,
        #[serde(skip)]
        pub span: Span,
    }


    pub struct User {
        /// Unique among its kind.
        pub name: Text,
        /// Public keys that open the account.
        pub ssh_keys: Vec<Text>,
        /// The user may become root without a password.
        pub sudo: bool,
    }

    /// Data for cloud-init, which the guest finds on a disk.
    pub struct Seed {
        /// The name of that disk.
        pub disk: Text,
        /// The model's own text, in place of what the `cloud-init` target would write.
        pub user_data: Option<Secret>,
        /// The model's own text, in place of what the `cloud-init` target would write.
        pub meta_data: Option<String>,
    }

    /// What a cloud needs to know to emulate the node.
    pub struct Instance {
        /// The cloud's image.
        pub image: Option<Text>,
        /// The cloud's flavor.
        pub flavor: Option<Text>,
        /// The cloud's zone.
        pub availability_zone: Option<Text>,
        /// Labels for the server.
        pub tags: Vec<Text>,
    }
}

choice! {
    /// Where a node is in its life.
    #[derive(Default)]
    pub enum Status {
        Incomplete = "incomplete",
        New = "new",
        Unallocated = "unallocated",
        Provisioning = "provisioning",
        Provisioned = "provisioned",
        #[default]
        Allocated = "allocated",
        Maintenance = "maintenance",
        Cancelled = "cancelled",
        Decommissioned = "decommissioned",
    }

    /// How a BMC is spoken to.
    #[derive(Default)]
    pub enum BmcProtocol {
        #[default]
        Ipmi = "ipmi",
        Redfish = "redfish",
    }

    /// What a node is to whoever deploys the site.
    pub enum Duty {
        /// Deployment starts here.
        Admin = "admin",
        Controller = "controller",
        Compute = "compute",
    }

    #[derive(Default)]
    pub enum BondMode {
        BalanceRr = "balance-rr" | "0",
        #[default]
        ActiveBackup = "active-backup" | "1",
        BalanceXor = "balance-xor" | "2",
        Broadcast = "broadcast" | "3",
        Lacp = "802.3ad" | "4" | "lacp",
        BalanceTlb = "balance-tlb" | "5",
        BalanceAlb = "balance-alb" | "6",
    }
}

impl Node {
    /// Whatever has to outlive a rename is derived from this, and never from `name`.
    pub fn identity(&self) -> &str {
        self.identity.as_deref().unwrap_or(&self.name)
    }

    /// The first label of its full name.
    pub fn host_label(&self) -> Option<&str> {
        self.fqdn.as_deref().map(names::first_label)
    }

    /// Gives back the room that its lists took to grow, which is most of a large site's memory.
    pub fn compacted(mut self) -> Node {
        self.ports.shrink_to_fit();
        self.bonds.shrink_to_fit();
        self.links.shrink_to_fit();
        self.disks.shrink_to_fit();
        self
    }

    pub fn links_by_name(&self) -> ByKey<&Text, &Link> {
        self.links.iter().map(|link| (&link.name, link)).collect()
    }

    pub fn addresses_by_link(&self) -> ByKey<&Text, &Address> {
        self.addresses.iter().filter_map(|own| Some((own.link.as_ref()?, own))).collect()
    }

    pub fn port(&self, name: &str) -> Option<&Port> {
        self.ports.iter().find(|port| port.name == name)
    }

    pub fn bond(&self, name: &str) -> Option<&Bond> {
        self.bonds.iter().find(|bond| bond.name == name)
    }

    /// The links that a port carries, itself or through its bond.
    pub fn links_of<'a>(&'a self, port: &'a Port) -> impl Iterator<Item = &'a Link> + Clone {
        self.links.iter().filter(|link| link.device == *port.device())
    }

    /// The port that speaks for a device: the port itself, or a bond's primary or first member.
    pub fn leading_port(&self, device: &str) -> Option<&Port> {
        match self.bond(device) {
            Some(bond) => self.port(bond.primary.as_ref().or(bond.ports.first())?),
            None => self.port(device),
        }
    }

    pub fn address_on(&self, network: &str) -> Option<&Address> {
        self.addresses.iter().find(|address| *address.network == *network)
    }

    pub fn system_disk(&self) -> Option<&Disk> {
        self.disks.iter().find(|disk| disk.media == super::Media::Disk && !self.is_seed(disk))
    }

    pub fn is_seed(&self, disk: &Disk) -> bool {
        self.seed.as_ref().is_some_and(|seed| seed.disk == disk.name)
    }

    pub fn has_role(&self, role: &str) -> bool {
        self.roles.iter().any(|held| held.eq_ignore_ascii_case(role))
    }
}

impl BmcProtocol {
    fn is_ipmi(&self) -> bool {
        *self == BmcProtocol::Ipmi
    }
}

impl Bmc {
    /// Its network and its address there, if the model puts it on one.
    pub fn place(&self) -> Option<(&NetworkId, IpAddr)> {
        Some((self.network.as_ref()?, self.address.parse().ok()?))
    }
}

impl Port {
    pub fn new(name: Text, span: Span) -> Port {
        Port { name, model: Text::new_static("virtio"), span, ..Port::default() }
    }

    /// The device that the guest configures: the port's bond, or the port itself.
    pub fn device(&self) -> &Text {
        self.bond.as_ref().unwrap_or(&self.name)
    }
}

impl Link {
    pub fn new(device: &Text, vlan: Vlan, network: &NetworkId, span: Span) -> Link {
        let (device, network) = (device.clone(), network.clone());
        let link = Link { name: Text::default(), device, vlan, network, configured: true, span };
        Link { name: link.usual_name(), ..link }
    }

    /// Its name, unless that is too long.
    pub fn usual_name(&self) -> Text {
        if self.vlan.is_tagged() {
            smol_str::format_smolstr!("{}.{}", self.device, self.vlan)
        } else {
            self.device.clone()
        }
    }
}

impl Status {
    /// Collins names an asset from the end of its intake until it is gone.
    pub fn is_in_dns(self) -> bool {
        !matches!(self, Status::New | Status::Incomplete | Status::Decommissioned)
    }

    /// From its installation until it is given up, a node has the configuration of its roles.
    pub fn is_configured(self) -> bool {
        self.is_monitored() || matches!(self, Status::Provisioning | Status::Maintenance)
    }

    pub fn is_monitored(self) -> bool {
        matches!(self, Status::Allocated | Status::Provisioned)
    }
}
