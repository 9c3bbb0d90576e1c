//! rackc's own way to describe networks, racks and nodes.

use super::forwarding::PortPair;
use super::layers::{Appended, Layer, layered};
use super::setup::{Files, PackageName};
use super::storage::{DiskSpec, VolumeSpec};
use super::variables::{GroupName, VariableName};
use crate::decode::{
    At, Data, Def, Lines, Map, OneOrMany, Password, Ranged, Ref, Short, Verbatim, name_kinds,
    record, scalars, shorthands,
};
use crate::ir::{
    Architecture, BmcProtocol, BondMode, BootDevice, ByteSize, Ends, Firmware, Mac, Place, Status,
    Subnet, Vlan,
};
use crate::project::DomainName;
use crate::source::Text;

name_kinds! {
    NetworkName = "site network",
    ProfileName = "profile",
    RackName = "rack",
}

record! {
    /// A network. With no keys at all it is an isolated one with a subnet of rackc's choosing.
    pub struct NetworkSpec(Snake, Error) {
        /// A subnet, or one of each family. `10.0.0.0/16:24` means any free /24 in that block.
        cidr: Option<OneOrMany<At<Subnet>>>,
        /// Whether the network has no subnet at all.
        layer2: bool = false,
        /// Whether the network reaches the outside through the host.
        nat: bool = false,
        /// The router's address or index, for each subnet. The default is the first host.
        gateway: Option<OneOrMany<At<Place>>>,
        /// Whether nodes have their default route here. The default follows `nat`.
        default_route: Option<bool>,
        /// Networks that are reached through the gateway.
        routes: Vec<Ref<NetworkName>>,
        /// The tag that the network has where an interface lists it under `vlans`.
        vlan: Option<At<Vlan>>,
        /// The largest packet, in bytes.
        mtu: Option<At<Ranged<68, 65535>>>,
        /// The first and last address or index that nodes are given.
        pool: Option<Ends>,
        /// Whether an emulated network answers DHCP requests.
        dhcp: bool = true,
        /// The first and last address or index for machines that the model does not know.
        dynamic: Option<Ends>,
        /// A bridge that the host already has, to use in place of a new one.
        bridge: Option<At<Text>>,
    }

    pub struct RackSpec(Snake, Error) {
        /// The failure zone that the rack is in.
        zone: Option<Text>,
        /// The rack's own subnet of each network that is split by rack.
        networks: Map<Ref<NetworkName>, Short<RackNetwork>>,
    }

    pub struct RackNetwork(Snake, Error) {
        /// A subnet, or one of each family.
        cidr: OneOrMany<At<Subnet>>,
        /// The default is the network's.
        gateway: Option<OneOrMany<At<Place>>>,
        /// The default is the network's.
        vlan: Option<At<Vlan>>,
    }

    pub struct InterfaceSpec(Snake, Error) {
        /// The untagged network.
        network: Option<Ref<NetworkName>>,
        /// The tagged networks.
        vlans: Vec<Ref<NetworkName>>,
        /// The members, which make the interface a bond.
        ports: Vec<At<Text>>,
        /// The bond's mode. The default is `active-backup`.
        mode: Option<At<BondMode>>,
        /// The member that a bond prefers.
        primary: Option<At<Text>>,
        /// Options of the Linux bonding driver, such as `lacp_rate: fast`.
        options: Map<At<Text>, At<Text>>,
        /// Whether the node boots from the network here. The default is the first interface.
        boot: bool = false,
    }

    pub struct BmcSpec(Snake, Error) {
        /// An address or a host name. With `network`, an address or an index.
        address: Option<At<Text>>,
        /// The network on which it gets an address and a name. Of several, the one that holds its address.
        network: Option<OneOrMany<Ref<NetworkName>>>,
        /// Its MAC, for a DHCP reservation.
        mac: Option<At<Mac>>,
        /// The account to log in to.
        user: Option<Text>,
        /// The port, if it is not 623 for IPMI or 443 for Redfish.
        port: Option<Ranged<1, 65535>>,
        /// `!os_env NAME` tells scripts which variable to read. rackc never writes the password.
        password: Option<Password>,
        /// The default is `ipmi`.
        protocol: Option<BmcProtocol>,
        /// The Redfish id of the node, such as `1`. It is needed only if the BMC has several systems.
        system: Option<Text>,
        /// `false` lets Redfish take any certificate.
        verify: Option<bool>,
    }

    pub struct UserSpec(Snake, Error) {
        /// Public keys that open the account.
        ssh_keys: Vec<SshKey>,
        /// Whether the user may become root without a password.
        sudo: bool = true,
    }
}

impl Layer for Short<BmcSpec> {
    fn lay_over(&self, below: &mut Self) {
        self.0.address.lay_over(&mut below.0.address);
        self.0.network.lay_over(&mut below.0.network);
        self.0.mac.lay_over(&mut below.0.mac);
        self.0.user.lay_over(&mut below.0.user);
        self.0.port.lay_over(&mut below.0.port);
        self.0.password.lay_over(&mut below.0.password);
        self.0.protocol.lay_over(&mut below.0.protocol);
        self.0.system.lay_over(&mut below.0.system);
        self.0.verify.lay_over(&mut below.0.verify);
    }
}

layered! {
    /// A node, or a profile that nodes start from.
    pub struct NodeSpec {
        /// The profiles to start from. A later one beats an earlier one.
        profile: Option<OneOrMany<Ref<ProfileName>>>,
        /// How many nodes to make, named `NAME-1` and so on.
        count: Option<At<Ranged<0, 1_000_000>>>,
        /// The node's former name, or several, oldest first. It keeps its addresses, MACs and disks.
        renamed_from: Option<OneOrMany<At<Text>>>,
        /// The host name, if it is not the node's name. One with dots is a full domain name.
        hostname: Option<At<DomainName>>,
        /// The rack. With a list, the nodes of a `count` are spread over the racks, one after another.
        rack: Option<OneOrMany<At<Text>>>,
        /// One role or several. The first is the primary role.
        role: Option<OneOrMany<Text>>,
        /// A subgroup of the pool, such as `master`.
        secondary_role: Option<Text>,
        /// The group of nodes that do one job together.
        pool: Option<Text>,
        /// The default is `allocated`. `provisioning` marks the node for installation.
        status: Option<Status>,
        /// Free facts, for inventories and templates.
        attributes: Map<Text, Text>,
        /// Variables for Ansible, of any shape. Only `{jinja: TEXT}` is evaluated there.
        vars: Map<VariableName, Data>,
        /// Ansible groups to be in. They add up through profiles.
        groups: Vec<GroupName>,
        /// The number of processors.
        cpus: Option<Ranged<1, 4096>>,
        /// A size, such as 4GiB.
        memory: Option<At<ByteSize>>,
        /// Each is a size, or a mapping. The default is one disk of 20GiB.
        disks: Option<Vec<At<Short<DiskSpec>>>>,
        /// Logical volumes by group and name. A group that no partition names is on the first disk.
        volume_groups: Map<At<Text>, Map<At<Text>, VolumeSpec>>,
        /// A cloud image that the first disk starts from, as a file, a URL or a name such as `rocky9`; or an ISO to install from.
        image: Option<At<Text>>,
        /// One interface for each network, named `eth0` and so on.
        networks: Option<Vec<Ref<NetworkName>>>,
        /// Interfaces by name. Each is a network, or a mapping for trunks and bonds.
        interfaces: Map<At<Text>, Short<InterfaceSpec>>,
        /// Fixed addresses or indexes by network. With `count`, they rise by one for each node.
        addresses: Map<At<Text>, OneOrMany<At<Place>>>,
        /// MACs by port. Any other port gets one derived from its name.
        macs: Map<At<Text>, At<Mac>>,
        /// The network card to emulate. The default is `virtio`.
        nic_model: Option<Text>,
        /// TCP ports of a lab's host that lead to the node, as `8080:80` or `0.0.0.0:8080:80`. With `count`, the host's port rises by one for each node.
        forward_ports: Vec<At<PortPair>>,
        /// The BMC's address, or a mapping.
        bmc: Short<BmcSpec>,
        /// `false` means hardware that is never emulated, and that `lab.sh` powers through its BMC.
        is_virtual as "virtual": Option<bool>,
        /// `true` for a switch, a PDU or the like. It gets DNS, DHCP and a ping check, and no installer, login or guest.
        appliance: Option<bool>,
        /// The processor's kind. The default is `x86_64`.
        arch: Option<At<Architecture>>,
        /// Without it, a guest has a BIOS and hardware may have either.
        firmware: Option<Firmware>,
        /// The boot order. The default is disk, then network.
        boot: Option<Vec<BootDevice>>,
        /// The system to install, such as `rocky9`, `rhel10` or `ubuntu24.04`.
        os: Option<At<Text>>,
        /// The URL of its installation tree, or for Ubuntu of the live server ISO.
        os_url: Option<Text>,
        /// Further arguments for the installer's kernel.
        kernel_arguments: Option<Text>,
        /// Accounts by name.
        users: Map<At<UserName>, UserSpec>,
        /// Packages to install. They add up through profiles.
        packages: Vec<PackageName>,
        /// Files by absolute path. Each is its text, or a mapping. They add up through profiles.
        files: Files,
        /// Shell commands that run once as root, after packages and files. They add up through profiles.
        run: Vec<At<Lines>>,
        /// cloud-init user data, to which accounts, packages, files and commands are added. It is treated as a secret.
        user_data: Option<At<Verbatim>>,
        /// XML to add to the libvirt domain.
        xml: Appended<At<Lines>>,
    }
}

shorthands!(RackNetwork = "cidr", InterfaceSpec = "network", BmcSpec = "address");

#[derive(Clone, Debug)]
pub struct UserName(pub Text);

impl AsRef<str> for UserName {
    fn as_ref(&self) -> &str {
        &self.0
    }
}

/// A public key itself, not the path of one.
#[derive(Clone, Debug)]
pub struct SshKey(pub Text);

scalars! {
    SshKey: Text, "a public key",
        "write the key's own line, or read it from a file with `!include key.pub`",
        |text| {
            let key = Text::parse(text.trim())?;
            (key.contains(' ') && !key.starts_with(['~', '/', '.', '-'])).then_some(SshKey(key))
        };
    UserName: Text, "a user name",
        "use up to 32 lower-case letters, digits, `_`, `.` and `-`, starting with a letter",
        |text| is_user_name(text).then(|| UserName(text.into()));
}

pub fn is_user_name(text: &str) -> bool {
    let is_allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || "_.-".contains(c);
    let starts_well = text.starts_with(|c: char| c.is_ascii_lowercase() || c == '_');
    starts_well && text.len() <= 32 && text.chars().all(is_allowed)
}

/// The network definitions, by name.
pub type Networks = Map<Def<NetworkName>, NetworkSpec>;
