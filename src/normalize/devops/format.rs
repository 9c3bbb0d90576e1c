//! The fuel-devops template format, in both its dialects.

use ipnet::IpNet;

use crate::decode::{
    At, Decode, Def, INVALID_VALUE, Ignored, Lines, List, Map, OneOrMany, Password, Ranged, Ref,
    Scalar, Shape, Value, Verbatim, choice, name_kinds, record, scalars,
};
use crate::diagnostic::Reported;
use crate::ir::{
    Architecture, BondMode, BootDevice, Bus, Hypervisor, Mac, Media, Place, Subnet, Vlan,
    VolumeFormat,
};
use crate::session::Session;
use crate::source::Text;

name_kinds! {
    PoolName = "address pool",
    GroupName = "group",
    DeviceName = "l2 network device",
    NodeName = "node",
}

record! {
    /// A fuel-devops template. A bare file holds the settings at its top level instead.
    pub struct Document(Snake, Open) {
        template: Template,
    }

    /// The sections of a template. Those that rackc does not list belong to other tools.
    pub struct Template(Snake, Open) {
        /// The environment.
        devops_settings as "devops_settings" | "devops_template": Settings,
        /// The cluster to deploy on the environment. Its node counts assign roles.
        cluster_template: Option<crate::load::Node>,
    }

    /// A fuel-devops environment.
    pub struct Settings(Snake, Open) {
        /// The name that every network, volume and domain starts with.
        env_name: At<Text>,
        /// Subnets by name. Dynamic ones are allocated in this order.
        address_pools: Map<Def<PoolName>, Pool>,
        /// Sets of nodes, each with its own driver.
        groups: List<Group>,
    }

    /// A subnet, fixed or taken from a larger block.
    pub struct Pool(Snake, Open) {
        /// `CIDR` for a fixed subnet, or `CIDR[,CIDR...]:PREFIX` for the first free one of that size.
        net: At<Subnet>,
        params: PoolParams,
    }

    pub struct PoolParams(Snake, Error) {
        /// The pool's VLAN, or the first of its range.
        vlan_start: Option<Vlan>,
        /// The last VLAN of the pool's range.
        vlan_end: Option<At<Vlan>>,
        /// The VLAN, if `vlan_start` is unset or 0.
        tag: Option<Vlan>,
        /// The same as `ip_reserved.gateway`.
        gateway: Option<At<Place>>,
        /// Named addresses. `gateway`, `l2_network_device` and `<group>_<node>` have an effect.
        ip_reserved: Map<Text, At<Option<Position>>>,
        /// Named ranges, of which `dhcp` has an effect. In a list, empty items share the pool evenly.
        ip_ranges: Ranges,
    }

    /// Nodes and network devices that one driver manages.
    pub struct Group(Snake, Open) {
        name: Def<GroupName>,
        driver: Driver,
        /// The pool behind each network that `network_config` names.
        network_pools: Map<Text, Ref<PoolName>>,
        /// Bridges or switches, by name.
        l2_network_devices: Map<Def<DeviceName>, At<Option<Device>>>,
        /// Volumes that this group's nodes can use as `backing_store`.
        group_volumes: Vec<Volume>,
        nodes: Vec<Node>,
    }

    pub struct Driver(Snake, Open) {
        /// `devops.driver.libvirt` makes virtual machines. Every other driver stands for hardware.
        name: At<Text>,
        params: Option<crate::load::Node>,
    }

    /// The parameters of the libvirt driver.
    pub struct LibvirtParams(Snake, Error) {
        /// The libvirt URI of the group's host.
        connection_string: Text = "qemu:///system".into(),
        storage_pool_name: Text = "default".into(),
        /// Whether bridges run the spanning tree protocol.
        stp: bool = true,
        /// Whether guests have a high-precision timer.
        hpet: bool = true,
        /// Whether guests see the host's processor model.
        use_host_cpu: bool = true,
        enable_acpi: bool = false,
        /// Whether each network and NIC gets a traffic filter.
        enable_nwfilters: bool = false,
        use_hugepages: bool = false,
        /// Milliseconds before a guest that found nothing to boot tries again.
        reboot_timeout: Option<Ranged<0, 65535>>,
        vnc_password: Option<Verbatim>,
    }

    /// The parameters of the drivers for hardware, which rackc checks but has no use for.
    pub struct HardwareParams(Snake, Error) {
        _ironic_url: Option<Text>,
        _os_auth_token: Option<Password>,
        _agent_kernel_url: Option<Text>,
        _agent_ramdisk_url: Option<Text>,
        _dummy_parameter: Option<u32>,
        _choice_parameter: Option<Text>,
        _nested: Ignored,
    }

    /// A bridge or switch.
    pub struct Device(Snake, Error) {
        /// The pool that gives each attached interface an address.
        address_pool: Option<Ref<PoolName>>,
        /// Whether the host answers DHCP requests.
        dhcp: bool = false,
        /// Whether the bridge runs the spanning tree protocol. The default is the driver's.
        stp: Option<bool>,
        /// Whether DHCP offers `pxelinux.0`.
        has_pxe_server: bool = false,
        /// The folder that the host serves by TFTP.
        tftp_root_dir: Option<Text>,
        forward: Forwarding,
        /// VLANs for which the host makes an interface on this bridge.
        vlan_ifaces: Vec<Vlan>,
        /// The interface to join to this bridge.
        parent_iface: Option<Parent>,
        /// This has no effect: a device's keys are written directly.
        params: Option<At<Ignored>>,
        _other: Ignored,
    }

    pub struct Forwarding(Snake, Error) {
        /// How the host passes traffic on. Without it, the network is isolated.
        mode: Option<At<Mode>>,
    }

    pub struct Parent(Snake, Error) {
        /// An interface of the host. In `bridge` mode, a bridge that the host already has.
        phys_dev: Option<Text>,
        /// Another l2 device.
        l2_net_dev: Option<Ref<DeviceName>>,
        /// The VLAN on the parent.
        tag: Vlan = Vlan::UNTAGGED,
    }

    pub struct Node(Snake, Open) {
        /// The node's name. One with dots is a full domain name.
        name: Def<NodeName>,
        /// A free label, or a role that a plugin defines.
        role: Text,
        params: NodeParams,
    }

    pub struct NodeParams(Snake, Error) {
        interfaces: Vec<Interface>,
        volumes: Vec<Volume>,
        /// What the guest configures, by interface label. A new label with `parents` is a bond.
        network_config: Map<At<Text>, NetworkConfig>,
        vcpu: Option<Ranged<1, 4096>>,
        /// The sample driver's name for `vcpu`.
        cpu: Option<Ranged<1, 4096>>,
        /// Memory in MiB.
        memory: Ranged<1, 100_000_000> = Ranged(1024),
        /// The boot order.
        boot: Option<OneOrMany<BootDevice>>,
        hypervisor: Hypervisor = Hypervisor::Kvm,
        _os_type: Option<OsType>,
        architecture: Architecture = Architecture::X86_64,
        has_vnc: bool = true,
        has_videocard: bool = true,
        /// Milliseconds for which the boot menu is shown.
        bootmenu_timeout: Ranged<0, 65535> = Ranged(0),
        numa: Vec<NumaCell>,
        /// The volume that carries the cloud-init data.
        cloud_init_volume_name: Option<At<Text>>,
        /// The label of the interface whose address fills the cloud-init placeholders.
        cloud_init_iface_up: Option<At<Text>>,
        /// With `bmc_port`, the device on whose host address a virtual BMC listens.
        bmc_network: Option<Ref<DeviceName>>,
        bmc_port: Option<Ranged<1, 65535>>,
        bmc_user: Text = "admin".into(),
        /// Scripts read it from the environment; rackc never writes it.
        bmc_password: Option<Password>,
        /// The address or name of the node's BMC.
        ipmi_host: Option<At<Text>>,
        ipmi_user: Option<Text>,
        /// Scripts read it from the environment; rackc never writes it.
        ipmi_password: Option<Password>,
        /// The IPMI privilege level. The key is spelt like this in fuel-devops.
        ipmi_previlegies: Text = "OPERATOR".into(),
        ipmi_lan_interface: Text = "lanplus".into(),
        ipmi_port: Ranged<1, 65535> = Ranged(623),
        /// Kernel arguments for the installer.
        kernel_cmd: Option<Lines>,
        _force_set_boot: Option<bool>,
        _deploy_check_cmd: Option<Lines>,
        _ssh_port: Option<Ranged<1, 65535>>,
        _bootstrap_timeout: Option<u32>,
        _deploy_timeout: Option<u32>,
        _root_volume_name: Option<Text>,
        _ironic_driver: Option<Text>,
        _wait_active_timeout: Option<u32>,
    }

    pub struct NumaCell(Snake, Error) {
        /// Processor numbers and ranges, such as `0,1` or `2-3`.
        cpus: At<Text>,
        /// Memory in MiB.
        memory: Ranged<1, 100_000_000>,
    }

    /// A network interface card.
    pub struct Interface(Snake, Open) {
        /// The interface's name in the guest.
        label: At<Text>,
        /// The device that it plugs into, in any group.
        l2_network_device: Option<Ref<DeviceName>>,
        /// The card to emulate, such as `virtio` or `e1000`.
        interface_model: Option<At<Text>>,
        /// Without one, a MAC is derived from the names.
        mac_address: Option<At<Mac>>,
        /// Labels such as `sriov`, `dpdk` or `dpdk_pci: ADDRESS`.
        features: Vec<Feature>,
    }

    pub struct NetworkConfig(Snake, Open) {
        /// Names from the group's `network_pools`.
        networks: Vec<At<Text>>,
        /// The bond's mode.
        aggregation: Option<BondMode>,
        /// The labels of the bond's members.
        parents: Vec<At<Text>>,
    }

    pub struct Volume(Snake, Error) {
        name: At<Text>,
        /// The size in GiB. Without it, the size is that of `source_image` or `backing_store`.
        capacity: Option<At<f64>>,
        format: VolumeFormat = VolumeFormat::Qcow2,
        /// A file whose content is copied into the volume.
        source_image: Option<Text>,
        /// A group volume of the same group to layer this one on.
        backing_store: Option<At<Text>>,
        /// A volume already in the storage pool to layer this one on.
        shared_backing_store_name: Option<Text>,
        /// How many times the volume is attached, on the SCSI bus.
        multipath_count: Ranged<0, 64> = Ranged(0),
        serial: Option<At<Text>>,
        wwn: Option<At<Text>>,
        /// cloud-init meta-data, with placeholders such as `{address}`.
        cloudinit_meta_data: Option<At<Lines>>,
        /// cloud-init user data, with the same placeholders. It is treated as a secret.
        cloudinit_user_data: Option<At<Verbatim>>,
        device: Media = Media::Disk,
        bus: Bus = Bus::Virtio,
        _source_image_checksum: Option<Text>,
        _size: Option<u32>,
    }
}

choice! {
    pub enum Mode {
        Nat = "nat",
        Route = "route",
        Bridge = "bridge",
        Private = "private",
        Vepa = "vepa",
        Passthrough = "passthrough",
        Hostdev = "hostdev",
        Open = "open",
        /// The same as no mode.
        HostOnly = "hostonly",
    }

    pub enum OsType {
        Hvm = "hvm",
    }
}

scalars! {
    Subnet: Text, "a subnet, or a block and a prefix", "write 10.0.0.0/24, or 10.0.0.0/16:24 for any free /24 in that /16", parse_net;
}

fn parse_net(text: &str) -> Option<Subnet> {
    let (start, last_length) = text.rsplit_once('/')?;
    let Some((length, prefix)) = last_length.split_once(':') else {
        return IpNet::parse(text).map(Subnet::Given);
    };
    let prefix: u8 = prefix.trim().parse().ok()?;
    let blocks: Vec<IpNet> =
        format!("{start}/{length}").split(',').map(IpNet::parse).collect::<Option<_>>()?;
    let fits =
        blocks.iter().all(|block| (block.prefix_len()..=block.max_prefix_len()).contains(&prefix));
    fits.then_some(Subnet::Within { blocks, prefix })
}

/// An address, or an index into the pool's subnet.
#[derive(Clone, Copy, Debug)]
pub struct Position(pub Place);

impl Decode for Position {
    fn decode(value: Value<'_>, session: &mut Session<'_>) -> Result<Self, Reported> {
        // fuel-devops took `'+5'` for a literal address and wrote it into the XML as it was.
        if let crate::load::Kind::Scalar(text, crate::load::Style::Quoted) = &value.node.kind
            && text.starts_with('+')
        {
            let diagnostic = INVALID_VALUE
                .at(value.span, format!("`'{text}'` in quotes is neither an address nor an index"));
            return Err(session.report(diagnostic.help("remove the quotes")));
        }
        Place::decode(value, session).map(Position)
    }

    fn shape() -> Shape {
        Place::shape()
    }
}

/// The two ends of a range.
#[derive(Clone, Copy, Debug)]
pub struct Ends(pub [At<Place>; 2]);

impl Decode for Ends {
    fn decode(value: Value<'_>, session: &mut Session<'_>) -> Result<Self, Reported> {
        let ends = Vec::<At<Position>>::decode(value, session)?;
        match ends[..] {
            [first, last] => Ok(Ends([first, last].map(|end| end.map(|position| position.0)))),
            _ if value.node.items().len() == 2 => Err(Reported),
            _ => Err(session.report(
                INVALID_VALUE
                    .at(value.span, "a range needs exactly two ends")
                    .help("write `[first, last]`"),
            )),
        }
    }

    fn shape() -> Shape {
        Vec::<Position>::shape()
    }
}

#[derive(Clone, Debug)]
pub enum Ranges {
    Named(Map<Text, Ends>),
    Listed(Vec<At<Option<Ends>>>),
}

impl Decode for Ranges {
    fn decode(value: Value<'_>, session: &mut Session<'_>) -> Result<Self, Reported> {
        if value.is_list() {
            Vec::decode(value, session).map(Ranges::Listed)
        } else {
            Map::decode(value, session).map(Ranges::Named)
        }
    }

    fn absent() -> Option<Self> {
        Some(Ranges::Listed(Vec::new()))
    }

    fn shape() -> Shape {
        Shape::Either(vec![Map::<Text, Ends>::shape(), Vec::<Option<Ends>>::shape()])
    }
}

/// A word, or `name: value`, which YAML reads as a mapping unless it is quoted.
#[derive(Clone, Debug)]
pub struct Feature(pub Text);

impl Decode for Feature {
    fn decode(value: Value<'_>, session: &mut Session<'_>) -> Result<Self, Reported> {
        let Some((key, content)) = value.entries().next() else {
            return Text::decode(value, session).map(Feature);
        };
        let (key, content) = (Text::decode(key, session)?, Text::decode(content, session)?);
        Ok(Feature(format!("{key}: {content}").into()))
    }

    fn shape() -> Shape {
        Shape::Either(vec![Text::shape(), Map::<Text, Text>::shape()])
    }
}
