//! The parts of a Heat template, as typed values.

use std::net::IpAddr;

use ipnet::IpNet;
use serde::Serialize;
use serde::ser::SerializeMap;

use crate::ir::{Mac, Vlan};
use crate::source::Text;

/// A resource's name in the template.
pub type Key = Text;

/// A value that Heat may have to work out.
#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub enum Value {
    Text(Text),
    Address(IpAddr),
    Subnet(IpNet),
    Resource { get_resource: Key },
    Parameter { get_param: Text },
    FixedIp { get_attr: (Key, &'static str, u8, &'static str) },
    Attribute { get_attr: (Key, &'static str) },
    List(Vec<Value>),
    Map(#[serde(serialize_with = "entries")] Vec<(Text, Value)>),
}

fn entries<S: serde::Serializer>(
    entries: &[(Text, Value)],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_map(entries.iter().map(|(key, value)| (key, value)))
}

impl Value {
    pub fn of(key: &Key) -> Value {
        Value::Resource { get_resource: key.clone() }
    }

    pub fn parameter(name: &str) -> Value {
        Value::Parameter { get_param: name.into() }
    }

    pub fn address_of(port: &Key) -> Value {
        Value::FixedIp { get_attr: (port.clone(), "fixed_ips", 0, "ip_address") }
    }
}

#[derive(Serialize)]
pub struct Parameter {
    #[serde(rename = "type")]
    pub kind: &'static str,
    pub label: String,
    pub description: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub default: Option<Text>,
}

#[derive(Serialize)]
pub struct Output {
    pub description: &'static str,
    pub value: Value,
}

pub struct Resource {
    pub depends_on: Vec<Key>,
    pub properties: Properties,
}

impl Serialize for Resource {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("type", self.properties.resource_type())?;
        if !self.depends_on.is_empty() {
            map.serialize_entry("depends_on", &self.depends_on)?;
        }
        map.serialize_entry("properties", &self.properties)?;
        map.end()
    }
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum Properties {
    Router {
        name: Text,
        #[serde(skip_serializing_if = "Option::is_none")]
        external_gateway_info: Option<ExternalGateway>,
    },
    RouterInterface {
        router: Value,
        subnet: Value,
    },
    Net {
        name: Text,
        port_security_enabled: bool,
    },
    Subnet(Box<Subnet>),
    Port {
        name: Text,
        network: Value,
        #[serde(skip_serializing_if = "Option::is_none")]
        mac_address: Option<Mac>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        fixed_ips: Vec<FixedIp>,
    },
    Trunk {
        port: Value,
        sub_ports: Vec<SubPort>,
    },
    FloatingIp {
        floating_network: Value,
    },
    FloatingIpAssociation {
        floatingip_id: Value,
        port_id: Value,
        /// Without it, the floating address stays behind when the port gets another.
        #[serde(skip_serializing_if = "Option::is_none")]
        fixed_ip_address: Option<IpAddr>,
    },
    Volume {
        name: Text,
        size: u64,
        #[serde(skip_serializing_if = "Option::is_none")]
        image: Option<Value>,
    },
    VolumeAttachment {
        instance_uuid: Value,
        volume_id: Value,
        mountpoint: Text,
    },
    Wait {
        action_wait_secs: Seconds,
    },
    Server(Box<Server>),
}

impl Properties {
    fn resource_type(&self) -> &'static str {
        match self {
            Properties::Router { .. } => "OS::Neutron::Router",
            Properties::RouterInterface { .. } => "OS::Neutron::RouterInterface",
            Properties::Net { .. } => "OS::Neutron::Net",
            Properties::Subnet(_) => "OS::Neutron::Subnet",
            Properties::Port { .. } => "OS::Neutron::Port",
            Properties::Trunk { .. } => "OS::Neutron::Trunk",
            Properties::FloatingIp { .. } => "OS::Neutron::FloatingIP",
            Properties::FloatingIpAssociation { .. } => "OS::Neutron::FloatingIPAssociation",
            Properties::Volume { .. } => "OS::Cinder::Volume",
            Properties::VolumeAttachment { .. } => "OS::Cinder::VolumeAttachment",
            Properties::Wait { .. } => "OS::Heat::TestResource",
            Properties::Server(_) => "OS::Nova::Server",
        }
    }
}

#[derive(Serialize)]
pub struct ExternalGateway {
    pub network: Value,
}

#[derive(Serialize)]
pub struct Subnet {
    pub name: Text,
    pub network: Value,
    pub cidr: Value,
    pub ip_version: u8,
    pub enable_dhcp: bool,
    /// Left out, Neutron takes the first address. Null gives the subnet no gateway.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gateway_ip: Option<Option<IpAddr>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub allocation_pools: Vec<AllocationPool>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub host_routes: Vec<HostRoute>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub dns_nameservers: Vec<IpAddr>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ipv6_ra_mode: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ipv6_address_mode: Option<&'static str>,
}

#[derive(Serialize)]
pub struct AllocationPool {
    pub start: IpAddr,
    pub end: IpAddr,
}

#[derive(Serialize)]
pub struct HostRoute {
    pub destination: &'static str,
    pub nexthop: IpAddr,
}

#[derive(Serialize)]
pub struct FixedIp {
    pub subnet: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ip_address: Option<IpAddr>,
}

#[derive(Serialize)]
pub struct SubPort {
    pub port: Value,
    pub segmentation_type: &'static str,
    pub segmentation_id: Vlan,
}

#[derive(Serialize)]
pub struct Seconds {
    pub create: u32,
    pub update: u32,
}

#[derive(Serialize)]
pub struct Server {
    pub name: Text,
    pub image: Value,
    pub flavor: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key_name: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub availability_zone: Option<Text>,
    pub networks: Vec<Nic>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<Text>,
    #[serde(flatten)]
    pub user_data: Option<UserData>,
}

#[derive(Serialize)]
pub struct Nic {
    pub port: Value,
}

/// Heat can change neither of the first two in place, so a server that gains or loses its user data
/// is replaced.
#[derive(Serialize)]
pub struct UserData {
    pub config_drive: bool,
    pub user_data_format: &'static str,
    /// Heat goes by the new template's policy, so the update that first brings it is safe too.
    pub user_data_update_policy: &'static str,
    pub user_data: String,
}
