//! The Ardana input model format.

mod bus_address;
mod cloud;
mod hardware;
mod network;
mod neutron;
mod services;

pub use cloud::*;
pub use hardware::*;
pub use network::*;
pub use neutron::*;
pub use services::*;

use crate::decode::{At, Decode, Ignored, Map, Shape, Value, name_kinds, record};
use crate::diagnostic::{Reported, WRONG_TYPE};
use crate::load::Node;
use crate::session::Session;
use crate::source::Text;

name_kinds! {
    ServerName = "server",
    RoleName = "server role",
    ServerGroupName = "server group",
    NetworkName = "network",
    NetworkGroupName = "network group",
    InterfaceModelName = "interface model",
    NicMappingName = "NIC mapping",
    DiskModelName = "disk model",
    CpuModelName = "CPU model",
    MemoryModelName = "memory model",
    ControlPlaneName = "control plane",
    RegionName = "region",
    ConfigurationName = "configuration data set",
}

/// Declares the file record, and a way to join the files of a model into one.
macro_rules! sections {
    (single { $($(#[doc = $one_doc:literal])* $one:ident: $one_type:ty,)+ }
     lists { $($(#[doc = $doc:literal])* $list:ident: $item:ty,)+ }) => {
        record! {
            /// One file of an Ardana input model. Any section can be in any file.
            pub struct File(Kebab, Warn) {
                /// Which format the file is in.
                product: Option<Product>,
                $($(#[doc = $one_doc])* $one: Option<$one_type>,)+
                $($(#[doc = $doc])* $list: Vec<$item>,)+
                /// Data that is handed to services unchanged.
                pass_through: Option<PassThrough>,
            }
        }

        /// All files of a model. Lists are joined in the order of the files' paths.
        #[derive(Debug, Default)]
        pub struct Sections {
            $(pub $one: Vec<$one_type>,)+
            $(pub $list: Vec<$item>,)+
            pub pass_through: Vec<PassThrough>,
        }

        impl Sections {
            pub fn add(&mut self, file: File) {
                $(self.$one.extend(file.$one);)+
                $(self.$list.extend(file.$list);)+
                self.pass_through.extend(file.pass_through);
            }
        }
    };
}

sections! {
    single {
        /// The cloud's name and site-wide settings.
        cloud: Cloud,
        /// The network on which servers are installed.
        baremetal: Baremetal,
    }
    lists {
        /// The machines, physical or virtual.
        servers: Server,
        /// What hardware layout each kind of server has.
        server_roles: ServerRole,
        /// Racks and failure zones, as a tree.
        server_groups: ServerGroup,
        /// Subnets and VLANs.
        networks: Network,
        /// Networks that do the same job, and the traffic that uses them.
        network_groups: NetworkGroup,
        /// How ports are bonded, and which network groups each carries.
        interface_models: InterfaceModel,
        /// The PCI address of each device name.
        nic_mappings: NicMapping,
        /// Kinds of network card, besides the built-in ones.
        nic_device_types: NicDeviceType,
        /// Families of network card, besides the built-in ones.
        nic_device_families: NicDeviceFamily,
        /// How disks are divided.
        disk_models: DiskModel,
        /// Which processors are kept for which components.
        cpu_models: CpuModel,
        /// Huge pages, and the memory of virtual machines.
        memory_models: MemoryModel,
        /// Which services run on which servers.
        control_planes: ControlPlane,
        /// Which services of each control plane are in which region.
        regions: Region,
        /// Settings for services, which count where a control plane names them.
        configuration_data: Configuration,
        /// Traffic to admit besides that of the services.
        firewall_rules: FirewallRules,
        /// Swift rings.
        ring_specifications: At<Ignored>,
        /// Definitions of the site's own services.
        services: Service,
        /// Definitions of the site's own components.
        service_components: Component,
    }
}

impl Sections {
    /// Every Neutron network, whether or not a control plane uses it.
    pub fn neutron_networks(&self) -> impl Iterator<Item = &NeutronNetwork> {
        self.configuration_data.iter().flat_map(|it| it.data.networks())
    }
}

record! {
    pub struct Product(Kebab, Open) {
        /// The version of the model format, which is 2.
        version: At<f64>,
    }
}

/// A name, or a mapping from one name to its settings.
#[derive(Clone, Debug)]
pub struct Tagged {
    pub name: At<Text>,
    pub settings: Option<Node>,
}

impl Decode for Tagged {
    fn decode(value: Value<'_>, session: &mut Session<'_>) -> Result<Self, Reported> {
        let mut entries = value.entries();
        let Some((key, settings)) = entries.next() else {
            return Ok(Tagged { name: At::decode(value, session)?, settings: None });
        };
        if let Some((extra, _)) = entries.next() {
            let message = format!("this entry of `{}` has more than one name", value.key);
            let help =
                format!("indent the settings further than `{}`, or start a new item", settings.key);
            return Err(session.report(WRONG_TYPE.at(extra.span, message).help(help)));
        }
        Ok(Tagged { name: At::decode(key, session)?, settings: settings.read(session)? })
    }

    fn shape() -> Shape {
        Shape::Either(vec![Text::shape(), Map::<Text, Ignored>::shape()])
    }
}
