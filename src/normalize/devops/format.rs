//! The fuel-devops template format, in both its dialects.

use super::nodes::Nodes;
pub use super::values::{Aggregation, DriverParams, Feature, Ranges};
use crate::decode::{
    At, Def, Ignored, Lines, List, Map, OneOrMany, Password, Ranged, Ref, Verbatim, choice,
    name_kinds, record,
};
use crate::ir::{
    Architecture, BootDevice, Bus, Hypervisor, Mac, Media, Place, Position, Subnet, Vlan,
    VolumeFormat,
};
use crate::source::{Span, Text};

name_kinds! {
    PoolName = "address pool",
    GroupName = "group",
    DeviceName = "l2 network device",
    NodeName = "node",
}

record! {
    /// A fuel-devops template. A bare file holds the settings at its top level instead.
    pub struct Document(Snake, Open) {
        /// The sections for fuel-devops and other tools.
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
        /// The pool's VLANs, named addresses and named ranges.
        params: PoolParams,
    }

    /// What a pool holds besides its subnet.
    pub struct PoolParams(Snake, Error) {
        /// The pool's VLAN, or the first of its range.
        vlan_start: Option<At<Vlan>>,
        /// The last VLAN of the pool's range.
        vlan_end: Option<At<Vlan>>,
        /// The VLAN, if `vlan_start` is unset or 0.
        tag: Option<At<Vlan>>,
        /// The same as `ip_reserved.gateway`.
        gateway: Option<At<Place>>,
        /// Named addresses. `gateway`, `l2_network_device` and `<group>_<node>` have an effect.
        ip_reserved: Map<Text, At<Option<Position>>>,
        /// Named ranges, of which `dhcp` has an effect. In a list, empty items share the pool evenly.
        ip_ranges: Ranges,
    }

    /// Nodes and network devices that one driver manages.
    pub struct Group(Snake, Open) {
        /// The group's name, which is also its nodes' rack.
        name: Def<GroupName>,
        /// What runs the nodes: a libvirt host, or real hardware.
        driver: Driver,
        /// The pool behind each network that `network_config` names.
        network_pools: Map<Text, Ref<PoolName>>,
        /// Bridges or switches, by name.
        l2_network_devices: Map<Def<DeviceName>, At<Option<Device>>>,
        /// Volumes that this group's nodes can use as `backing_store`.
        group_volumes: Vec<Volume>,
        /// The nodes, which get their addresses in this order: a list, or a mapping by name.
        nodes: Nodes,
    }

    /// What runs a group's nodes.
    pub struct Driver(Snake, Open) {
        /// `devops.driver.libvirt` makes virtual machines. Every other driver stands for hardware.
        name: At<Text>,
        /// The driver's own settings.
        params: Option<DriverParams>,
    }

    /// The parameters of the libvirt driver.
    pub struct LibvirtParams(Snake, Error) {
        /// The libvirt URI of the group's host.
        connection_string: Text = "qemu:///system".into(),
        /// The libvirt storage pool that holds the group's volumes.
        storage_pool_name: Text = "default".into(),
        /// Whether bridges run the spanning tree protocol.
        stp: bool = true,
        /// Whether guests have a high-precision timer.
        hpet: bool = true,
        /// Whether guests see the host's processor model.
        use_host_cpu: bool = true,
        /// Whether guests have ACPI, which a clean shutdown needs.
        enable_acpi: bool = false,
        /// Whether each network and NIC gets a traffic filter.
        enable_nwfilters: bool = false,
        /// Whether guests' memory is backed by huge pages.
        use_hugepages: bool = false,
        /// Milliseconds before a guest that found nothing to boot tries again.
        reboot_timeout: Option<Ranged<0, 65535>>,
        /// The password of the guests' consoles. It is treated as a secret.
        vnc_password: Option<Verbatim>,
    }

    /// The parameters of the drivers for hardware, which rackc checks but has no use for.
    pub struct HardwareParams(Snake, Error) {
        /// The address of Ironic's API.
        _ironic_url: Option<Text>,
        /// The token for Ironic's API.
        _os_auth_token: Option<Password>,
        /// The kernel of Ironic's deployment agent.
        _agent_kernel_url: Option<Text>,
        /// The ramdisk of Ironic's deployment agent.
        _agent_ramdisk_url: Option<Text>,
        /// A setting of the sample driver.
        _dummy_parameter: Option<u32>,
        /// A setting of the sample driver.
        _choice_parameter: Option<Text>,
        /// Settings of the sample driver.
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
        /// How the device is connected to the outside.
        forward: Forwarding,
        /// VLANs for which the host makes an interface on this bridge.
        vlan_ifaces: Vec<Vlan>,
        /// The interface to join to this bridge.
        parent_iface: Option<Parent>,
        /// This has no effect: a device's keys are written directly.
        params: Option<At<Ignored>>,
        /// A setting of the sample driver.
        _other: Ignored,
    }

    /// How a bridge is connected to the outside.
    pub struct Forwarding(Snake, Error) {
        /// How the host passes traffic on. Without it, the network is isolated.
        mode: Option<At<Mode>>,
    }

    /// The interface that is joined to a bridge.
    pub struct Parent(Snake, Error) {
        /// An interface of the host. In `bridge` mode, a bridge that the host already has.
        phys_dev: Option<Text>,
        /// Another l2 device.
        l2_net_dev: Option<Ref<DeviceName>>,
        /// The VLAN on the parent.
        tag: Vlan = Vlan::UNTAGGED,
    }

    /// A virtual machine or a physical server.
    pub struct Node(Snake, Open) {
        /// The node's name. One with dots is a full domain name.
        name: Def<NodeName>,
        /// A free label, or a role that a plugin defines.
        role: Text,
        /// The node's hardware and connections.
        params: NodeParams,
    }

    /// A node whose name is its key.
    pub struct NodeByName(Snake, Open) {
        /// The same as the key.
        name: Option<At<Text>>,
        /// A free label, or a role that a plugin defines.
        role: Text,
        /// The node's hardware and connections.
        params: NodeParams,
    }

    /// A node's hardware and connections.
    pub struct NodeParams(Snake, Error) {
        /// The network cards, in order.
        interfaces: Vec<Interface>,
        /// The disks, in order.
        volumes: Vec<Volume>,
        /// What the guest configures, by interface label. A new label with `parents` is a bond.
        network_config: Map<At<Text>, NetworkConfig>,
        /// The number of processors. The default is 1.
        vcpu: Option<Ranged<1, 4096>>,
        /// The sample driver's name for `vcpu`.
        cpu: Option<Ranged<1, 4096>>,
        /// Memory in MiB.
        memory: At<Ranged<1, 100_000_000>> = At::new(Ranged(1024), Span::NONE),
        /// The boot order.
        boot: Option<OneOrMany<BootDevice>>,
        /// `kvm`, or `qemu` for software emulation.
        hypervisor: Hypervisor = Hypervisor::Kvm,
        /// Always `hvm`.
        _os_type: Option<OsType>,
        /// The guest's processor architecture.
        architecture: Architecture = Architecture::X86_64,
        /// Whether the guest has a VNC console.
        has_vnc: bool = true,
        /// Whether the guest has a video card.
        has_videocard: bool = true,
        /// Milliseconds for which the boot menu is shown.
        bootmenu_timeout: Ranged<0, 65535> = Ranged(0),
        /// NUMA cells, which share out the processors and the memory.
        numa: Vec<NumaCell>,
        /// The volume that carries the cloud-init data.
        cloud_init_volume_name: Option<At<Text>>,
        /// The label of the interface whose address fills the cloud-init placeholders.
        cloud_init_iface_up: Option<At<Text>>,
        /// With `bmc_port`, the device on whose host address a virtual BMC listens.
        bmc_network: Option<Ref<DeviceName>>,
        /// The UDP port of the virtual BMC.
        bmc_port: Option<Ranged<1, 65535>>,
        /// The user of the virtual BMC.
        bmc_user: Text = "admin".into(),
        /// Scripts read it from the environment; rackc never writes it.
        bmc_password: Option<Password>,
        /// The address or name of the node's BMC.
        ipmi_host: Option<At<Text>>,
        /// The user of the node's BMC.
        ipmi_user: Option<Text>,
        /// Scripts read it from the environment; rackc never writes it.
        ipmi_password: Option<Password>,
        /// The IPMI privilege level. The key is spelt like this in fuel-devops.
        ipmi_previlegies: Text = "OPERATOR".into(),
        /// ipmitool's interface.
        ipmi_lan_interface: Text = "lanplus".into(),
        /// The UDP port of the node's BMC.
        ipmi_port: Ranged<1, 65535> = Ranged(623),
        /// Keys that fuel-devops typed at the boot prompt. rackc does not use them.
        _kernel_cmd: Option<Lines>,
        /// Whether fuel-devops set the boot device at each start. rackc does not use it.
        _force_set_boot: Option<bool>,
        /// A command that tests ran to see that deployment had ended. rackc does not use it.
        _deploy_check_cmd: Option<Lines>,
        /// The port that tests log in on. rackc does not use it.
        _ssh_port: Option<Ranged<1, 65535>>,
        /// Seconds that tests waited for the first boot. rackc does not use it.
        _bootstrap_timeout: Option<u32>,
        /// Seconds that tests waited for deployment. rackc does not use it.
        _deploy_timeout: Option<u32>,
        /// The volume that Ironic deploys to. rackc does not use it.
        _root_volume_name: Option<Text>,
        /// Ironic's driver for the node. rackc does not use it.
        _ironic_driver: Option<Text>,
        /// Seconds to wait for Ironic. rackc does not use it.
        _wait_active_timeout: Option<u32>,
    }

    /// Some of the processors, and the memory that is near them.
    pub struct NumaCell(Snake, Open) {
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

    /// The networks on one interface or bond.
    pub struct NetworkConfig(Snake, Open) {
        /// Names from the group's `network_pools`.
        networks: Vec<At<Text>>,
        /// The bond's mode.
        aggregation: Option<Aggregation>,
        /// The labels of the bond's members.
        parents: Vec<At<Text>>,
    }

    /// A node's disk, or a group's shared image.
    pub struct Volume(Snake, Error) {
        /// The volume's name, unique in its node or group.
        name: At<Text>,
        /// The size in GiB. Without it, the size is that of `source_image` or `backing_store`.
        capacity: Option<At<f64>>,
        /// The format of the volume file.
        format: VolumeFormat = VolumeFormat::Qcow2,
        /// A file whose content is copied into the volume.
        source_image: Option<Text>,
        /// A group volume of the same group to layer this one on.
        backing_store: Option<At<Text>>,
        /// A volume already in the storage pool to layer this one on.
        shared_backing_store_name: Option<Text>,
        /// How many times the volume is attached, on the SCSI bus.
        multipath_count: Ranged<0, 64> = Ranged(0),
        /// The serial number that the guest sees. The default derives from the names.
        serial: Option<At<Text>>,
        /// 16 hexadecimal digits for a multipath disk. The default derives from the names.
        wwn: Option<At<Text>>,
        /// cloud-init meta-data, with placeholders such as `{address}`.
        cloudinit_meta_data: Option<At<Lines>>,
        /// cloud-init user data, with the same placeholders. It is treated as a secret.
        cloudinit_user_data: Option<At<Verbatim>>,
        /// Whether the guest sees a disk or a CD-ROM.
        device: Media = Media::Disk,
        /// The bus that the disk is attached to.
        bus: Bus = Bus::Virtio,
        /// The checksum that Ironic verifies. rackc does not use it.
        _source_image_checksum: Option<Text>,
        /// A setting of the sample driver.
        _size: Option<u32>,
    }
}

impl Node {
    /// The admin node that starts from a cloud image and not from Fuel's installer.
    pub fn is_centos_master(&self) -> bool {
        self.role == "centos_master"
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
