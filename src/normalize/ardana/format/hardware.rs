//! Servers and the models of their interfaces, disks, processors and memory.

use std::net::IpAddr;

use super::bus_address::BusAddress;
use super::{
    CpuModelName, DiskModelName, InterfaceModelName, MemoryModelName, NetworkGroupName,
    NetworkName, NicMappingName, RoleName, ServerGroupName, ServerName,
};
use crate::decode::{At, Def, Ignored, List, Map, Password, Ranged, Ref, choice, record, scalars};
use crate::ir::{ByteSize, Mac};
use crate::source::Text;

record! {
    pub struct Server(Kebab, Warn) {
        /// The name that the model and the outputs know the server by.
        id: Def<ServerName>,
        /// The address at which the server is installed and first reached.
        ip_addr: At<IpAddr>,
        /// The role, which gives its hardware layout and the clusters that can pick it.
        role: Ref<RoleName>,
        /// The rack or zone that the server is in.
        server_group: Option<Ref<ServerGroupName>>,
        /// The PCI addresses of its ports.
        nic_mapping: Option<Ref<NicMappingName>>,
        /// A host name in place of the generated one.
        hostname: Option<At<Text>>,
        /// The MAC of the interface that boots from the network.
        mac_addr: Option<At<Mac>>,
        /// The address of the BMC.
        ilo_ip: Option<At<IpAddr>>,
        /// The account on the BMC.
        ilo_user: Option<Text>,
        /// Scripts read it from the environment; rackc never writes it.
        ilo_password: Option<Password>,
        /// The distribution to install, such as `rhel75-x86_64`.
        distro_id: Option<At<Text>>,
        /// Further kernel arguments for the installer.
        kopt_extras: Option<Text>,
        /// Marks the admin server where no cluster runs `lifecycle-manager`.
        is_deployer: bool = false,
        /// The server that this one runs on as a virtual machine.
        hypervisor_id: Option<Ref<ServerName>>,
        /// Whether the server hosts other servers.
        ardana_hypervisor: bool = false,
        /// For Ardana's inventory. rackc does not use it.
        _ansible_options: Ignored,
        /// For Cobbler. rackc does not use it.
        _cobbler_profile: Option<Text>,
        /// Whether the system disk is on a SAN. rackc does not use it.
        _boot_from_san: Option<bool>,
        /// Ports for Fibre Channel over Ethernet. rackc does not use them.
        _fcoe_interfaces: Ignored,
        /// Ports whose names the installer fixes. rackc does not use them.
        _persistent_interfaces: Ignored,
        /// Further ipmitool arguments. rackc does not use them.
        _ilo_extras: Option<Text>,
        /// The cartridge and node in a Moonshot chassis. rackc does not use it.
        _moonshot: Ignored,
    }

    pub struct ServerRole(Kebab, Warn) {
        /// The name that others refer to it by.
        name: Def<RoleName>,
        /// The ports and networks of these servers.
        interface_model: Ref<InterfaceModelName>,
        /// Their disks.
        disk_model: Ref<DiskModelName>,
        /// Their processor assignments.
        cpu_model: Option<Ref<CpuModelName>>,
        /// Their huge pages.
        memory_model: Option<Ref<MemoryModelName>>,
    }

    pub struct ServerGroup(Kebab, Warn) {
        /// The name that others refer to it by.
        name: Def<ServerGroupName>,
        /// The groups inside this one.
        server_groups: Vec<Ref<ServerGroupName>>,
        /// The networks that reach the servers in this group and below.
        networks: Vec<Ref<NetworkName>>,
    }

    pub struct InterfaceModel(Kebab, Warn) {
        /// The name that others refer to it by.
        name: Def<InterfaceModelName>,
        /// The ports and bonds.
        network_interfaces: List<Interface>,
        /// Ports for Fibre Channel over Ethernet. rackc does not use them.
        _fcoe_interfaces: Ignored,
        /// Ports that DPDK drives.
        dpdk_devices: Vec<DpdkDevices>,
    }

    pub struct Interface(Kebab, Warn) {
        /// Its name.
        name: At<Text>,
        /// The port, or the name of the bond.
        device: Device,
        /// Groups that are configured if a component on the server needs them.
        network_groups: Vec<Ref<NetworkGroupName>>,
        /// Groups that are always configured.
        forced_network_groups: Vec<Ref<NetworkGroupName>>,
        /// Groups for the virtual machines that the server hosts.
        passthrough_network_groups: Vec<Ref<NetworkGroupName>>,
        /// Makes the interface a bond.
        bond_data: Option<BondData>,
    }

    pub struct Device(Kebab, Warn) {
        /// A logical name from the NIC mapping, or the name of the bond.
        name: At<Text>,
        /// How many SR-IOV virtual functions to make.
        vf_count: Option<At<u32>>,
        /// The device is passed through to instances.
        pci_pt: bool = false,
        /// Only the virtual functions are used.
        sriov_only: bool = false,
    }

    pub struct BondData(Kebab, Warn) {
        /// What implements the bond. The default is `linux`.
        provider: Option<BondProvider>,
        /// The ports in the bond.
        devices: List<DeviceName>,
        /// Driver options. `mode` is required, and `primary` names the preferred member.
        options: Map<Text, At<Text>>,
    }

    pub struct DeviceName(Kebab, Warn) {
        /// The device.
        name: At<Text>,
        /// The DPDK driver. rackc does not use it.
        _driver: Option<Text>,
    }

    pub struct DpdkDevices(Kebab, Warn) {
        /// The components that can drive the devices.
        components: List<At<Text>>,
        /// The ports.
        devices: List<DeviceName>,
        /// Options for DPDK's runtime.
        _eal_options: Ignored,
        /// Options for the component.
        _component_options: Ignored,
    }

    pub struct NicMapping(Kebab, Warn) {
        /// The name that others refer to it by.
        name: Def<NicMappingName>,
        /// The ports and their places.
        physical_ports: Vec<PhysicalPort>,
    }

    pub struct PhysicalPort(Kebab, Warn) {
        /// The device name that interface models use.
        logical_name: At<Text>,
        /// The PCI address, such as `0000:00:03.0`.
        bus_address: BusAddress,
        /// `simple-port`, or `multi-port` for a card with several ports at one address.
        kind as "type": At<Text>,
        /// Which port of a `multi-port` card this is.
        port_attributes: PortAttributes,
        /// The kind of card. SR-IOV and passthrough need it.
        nic_device_type: Option<At<Text>>,
    }

    pub struct PortAttributes(Kebab, Warn) {
        /// The port's number on its card, from 0.
        port_num: Option<At<u32>>,
    }

    pub struct NicDeviceType(Kebab, Open) {
        /// The name that others refer to it by.
        name: At<Text>,
        /// The family of the card.
        family: At<Text>,
        /// The PCI device id.
        device_id: At<Text>,
        /// `simple-port` or `multi-port`.
        kind as "type": Text,
    }

    pub struct NicDeviceFamily(Kebab, Open) {
        /// The name that others refer to it by.
        name: At<Text>,
        /// `driver` if one count holds for all ports, else `port`.
        vf_count_type: Option<Text>,
        /// The most virtual functions that a port can have.
        max_vf_count: Option<u32>,
    }

    pub struct DiskModel(Kebab, Warn) {
        /// The name that others refer to it by.
        name: Def<DiskModelName>,
        /// LVM volume groups.
        volume_groups: Vec<VolumeGroup>,
        /// Disks that stay raw for a service.
        device_groups: Vec<DeviceGroup>,
        /// The disk sizes of a server that is a virtual machine.
        vm_size: Option<VmDisks>,
    }

    pub struct VolumeGroup(Kebab, Warn) {
        /// Its name.
        name: At<Text>,
        /// Whole disks, or `/dev/sda_root` for what is left of the system disk.
        physical_volumes: Vec<At<Text>>,
        /// The volumes in the group.
        logical_volumes: Vec<LogicalVolume>,
        /// Who uses the group.
        consumer: Option<Consumer>,
    }

    pub struct LogicalVolume(Kebab, Warn) {
        /// Its name.
        name: At<Text>,
        /// A share of the volume group, such as `35%`.
        size: At<Percent>,
        /// Without one, the volume stays unformatted.
        fstype: Option<Text>,
        /// Where the volume is mounted.
        mount: Option<Text>,
        /// Further arguments for `mkfs`.
        mkfs_opts: Option<Text>,
        /// The mode of the mount point.
        mode: Option<crate::ir::FileMode>,
        /// Who uses the volume.
        consumer: Option<Consumer>,
    }

    pub struct DeviceGroup(Kebab, Warn) {
        /// A label for the disks.
        _name: Text,
        /// Whole disks.
        devices: List<DeviceName>,
        /// Who uses them.
        consumer: Option<Consumer>,
    }

    /// The service or component that uses the space.
    pub struct Consumer(Kebab, Ignore) {
        /// A service or component, or `os`.
        name: At<Text>,
    }

    pub struct VmDisks(Kebab, Warn) {
        /// The size of each disk.
        disks: List<VmDisk>,
    }

    pub struct VmDisk(Kebab, Warn) {
        /// The device, as the disk model writes it.
        name: Text,
        /// Its size, such as `40G`.
        size: ByteSize,
    }

    pub struct CpuModel(Kebab, Warn) {
        /// The name that others refer to it by.
        name: Def<CpuModelName>,
        /// The size of a server that is a virtual machine.
        vm_size: Option<VmCpus>,
        /// Processors that are kept for components.
        assignments: Vec<CpuAssignment>,
    }

    pub struct VmCpus(Kebab, Warn) {
        /// How many processors it has.
        vcpus: At<Ranged<1, 4096>>,
    }

    pub struct CpuAssignment(Kebab, Warn) {
        /// The components that get the processors.
        components: List<At<Text>>,
        /// The processors, by role.
        cpu: List<Processors>,
    }

    pub struct Processors(Kebab, Warn) {
        /// Numbers and ranges, such as `0,4-7`.
        processor_ids: At<crate::ir::CpuSet>,
        /// What the component uses them for, such as `vm` or `pmd`.
        role: At<Text>,
    }

    pub struct MemoryModel(Kebab, Warn) {
        /// The name that others refer to it by.
        name: Def<MemoryModelName>,
        /// The size of a server that is a virtual machine.
        vm_size: Option<VmMemory>,
        /// The size that is used unless another is asked for.
        default_huge_page_size: Option<At<PageSize>>,
        /// Pages to reserve at boot.
        huge_pages: Vec<HugePages>,
    }

    pub struct VmMemory(Kebab, Warn) {
        /// Its memory, such as `16G`.
        ram: At<ByteSize>,
    }

    pub struct HugePages(Kebab, Warn) {
        /// The size of each page.
        size: At<PageSize>,
        /// How many pages.
        _count: Ranged<1, 100_000_000>,
        /// The NUMA node to take them from. The default is all.
        numa_node: Option<u32>,
    }
}

choice! {
    pub enum BondProvider {
        Linux = "linux",
        Windows = "windows",
        OpenVSwitch = "openvswitch",
    }

    pub enum PageSize {
        Small = "4K",
        Large = "2M",
        Giant = "1G",
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Percent(pub u32);

scalars! {
    Percent: Text, "a percentage", "write a whole percentage, such as 35%",
        |text| {
            let share = text.strip_suffix('%')?.trim().parse().ok()?;
            (1..=100).contains(&share).then_some(Percent(share))
        };
}

impl InterfaceModel {
    /// The interface that has the port, alone or in its bond.
    pub fn interface_with(&self, port: &str) -> Option<&Interface> {
        self.network_interfaces.iter().find(|it| it.ports().iter().any(|it| it.value == port))
    }
}

impl Device {
    /// The device is for instances, so the server has no address on it.
    pub fn is_given_away(&self) -> bool {
        self.pci_pt || self.sriov_only
    }
}

impl NicMapping {
    pub fn port(&self, name: &str) -> Option<&PhysicalPort> {
        self.physical_ports.iter().find(|port| port.logical_name.value == name)
    }
}

impl Interface {
    /// The groups that the server itself may use, in the order that ports list them.
    pub fn own_groups(&self) -> impl Iterator<Item = &Ref<NetworkGroupName>> {
        self.network_groups.iter().chain(&self.forced_network_groups)
    }

    pub fn groups(&self) -> impl Iterator<Item = &Ref<NetworkGroupName>> {
        self.own_groups().chain(&self.passthrough_network_groups)
    }

    /// The bond's members, or the device itself.
    pub fn ports(&self) -> Vec<&At<Text>> {
        match &self.bond_data {
            Some(bond) => bond.devices.iter().map(|device| &device.name).collect(),
            None => vec![&self.device.name],
        }
    }
}

impl BondData {
    pub fn mode(&self) -> Option<&At<Text>> {
        self.options.find("mode").or(self.options.find("bond_mode"))
    }
}

impl DiskModel {
    pub fn devices(&self) -> impl Iterator<Item = &At<Text>> {
        let raw =
            self.device_groups.iter().flat_map(|group| group.devices.iter().map(|it| &it.name));
        self.volume_groups.iter().flat_map(|group| &group.physical_volumes).chain(raw)
    }
}
