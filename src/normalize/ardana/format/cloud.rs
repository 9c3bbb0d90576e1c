//! The cloud, its control planes and their balancers.

use std::net::IpAddr;

use super::{
    ConfigurationName, ControlPlaneName, RegionName, RoleName, ServerGroupName, ServerName, Tagged,
};
use crate::decode::{
    At, Decode, Def, Ignored, List, Map, OneOrMany, Password, Ranged, Ref, Shape, Value, choice,
    record,
};
use crate::diagnostic::Reported;
use crate::load::Node;
use crate::session::Session;
use crate::source::Text;

record! {
    pub struct Cloud(Kebab, Warn) {
        /// The name of the site.
        name: At<Text>,
        /// How host names are made. Without it they start with the cloud's name and use `-m`.
        hostname_data: Option<HostnameData>,
        /// Time servers.
        ntp_servers: Vec<Text>,
        /// The servers' resolver settings.
        dns_settings: DnsSettings,
        /// The mail relay. rackc does not use it.
        _smtp_settings: SmtpSettings,
        /// The servers' firewall. rackc does not use it.
        _firewall_settings: FirewallSettings,
        /// Which services keep an audit log.
        audit_settings: AuditSettings,
        /// The folder of the other files. It does not affect which are read.
        _data_dir: Option<Text>,
        /// Free text.
        _description: Ignored,
    }

    pub struct HostnameData(Kebab, Warn) {
        /// What every host name starts with.
        host_prefix: Option<Text>,
        /// What stands between a cluster's prefix and a member's number.
        member_prefix: Option<Text>,
    }

    pub struct DnsSettings(Kebab, Warn) {
        /// The addresses of the resolvers.
        nameservers: Vec<IpAddr>,
        /// The domain of the hosts.
        domain: Option<Text>,
        /// Domains to try for a name without a dot.
        search: Vec<Text>,
        /// As in `resolv.conf`.
        _sortlist: Ignored,
        /// As in `resolv.conf`.
        _options: Ignored,
    }

    pub struct SmtpSettings(Kebab, Warn) {
        /// The relay's name or address.
        _server: Option<Text>,
        /// The relay's port.
        _port: Option<Ranged<1, 65535>>,
        /// In seconds.
        _timeout: Option<u32>,
        /// The account on the relay.
        _user: Option<Text>,
        /// Its password. rackc never writes it.
        _password: Option<Password>,
    }

    pub struct FirewallSettings(Kebab, Warn) {
        /// Whether the firewall is on.
        _enable: Option<bool>,
        /// Whether dropped packets are logged.
        _logging: Option<bool>,
    }

    pub struct AuditSettings(Kebab, Warn) {
        /// The folder of the logs.
        audit_dir: Option<At<Text>>,
        /// What holds for a service in neither list.
        _default: Option<Audit>,
        /// Services that keep an audit log.
        enabled_services: Vec<At<Text>>,
        /// Services that keep none.
        disabled_services: Vec<At<Text>>,
    }

    /// A set of clusters and resources that run services together.
    pub struct ControlPlane(Kebab, Warn) {
        /// The name that others refer to it by.
        name: Def<ControlPlaneName>,
        /// Its part of each host name. The default is its name.
        control_plane_prefix: Option<At<Text>>,
        /// The region of a lone control plane. Several need `regions` instead.
        region_name: Option<At<Text>>,
        /// The server groups that servers are taken from.
        failure_zones: Vec<Ref<ServerGroupName>>,
        /// The configuration data that counts here.
        configuration_data: Vec<Ref<ConfigurationName>>,
        /// Components that run on every server.
        common_service_components: Vec<Tagged>,
        /// Groups of servers with a fixed size, such as controllers.
        clusters as "clusters" | "member-groups": Vec<Cluster>,
        /// Groups that grow by adding servers, such as compute nodes.
        resources as "resources" | "resource-nodes": Vec<Cluster>,
        /// Balancers, which network groups attach by name.
        load_balancers: Vec<LoadBalancer>,
        /// Components that are taken from other control planes.
        uses: Vec<Uses>,
    }

    /// A cluster or a resource group.
    pub struct Cluster(Kebab, Warn) {
        /// Its name.
        name: At<Text>,
        /// A cluster's part of each host name. The default is its name.
        cluster_prefix: Option<At<Text>>,
        /// A resource group's part of each host name. The default is its name.
        resource_prefix: Option<At<Text>>,
        /// The roles of the servers that can be members.
        server_role: OneOrMany<Ref<RoleName>>,
        /// Sets both `min-count` and `max-count`.
        member_count: Option<At<u32>>,
        /// The fewest members. The default is 1 for a cluster and 0 for resources.
        min_count: Option<At<u32>>,
        /// The most members. Without it the group takes every free server.
        max_count: Option<At<u32>>,
        /// `strict` takes one server from each zone in turn; `any` empties one zone first.
        allocation_policy: Option<Policy>,
        /// The default is the control plane's.
        failure_zones: Vec<Ref<ServerGroupName>>,
        /// Further configuration data for this group.
        configuration_data: Vec<Ref<ConfigurationName>>,
        /// The components on each member.
        service_components: Vec<Tagged>,
    }

    pub struct Uses(Kebab, Warn) {
        /// The control plane that runs them.
        from: Ref<ControlPlaneName>,
        /// Component names, or `any`.
        service_components: Vec<At<Text>>,
    }

    pub struct LoadBalancer(Kebab, Warn) {
        /// The name that others refer to it by.
        name: At<Text>,
        /// The component that runs the balancer.
        provider: At<Text>,
        /// Which endpoints it serves: `internal`, `admin` or `public`.
        roles: At<List<At<Text>>>,
        /// Components that it serves without TLS, or `default` for all others.
        components: Vec<At<Text>>,
        /// Components that it serves with TLS, or `default` for all others.
        tls_components: Vec<At<Text>>,
        /// A certificate's file name, or one for each component and `default`.
        cert_file: Option<At<Certificates>>,
        /// The name by which clients outside reach it.
        external_name: Option<At<Text>>,
        /// Whether all components share one VIP.
        shared_address: bool = true,
    }

    pub struct Region(Kebab, Warn) {
        /// The name that others refer to it by.
        name: Def<RegionName>,
        /// The services that make up the region.
        includes: List<RegionPart>,
    }

    pub struct RegionPart(Kebab, Warn) {
        /// The control plane that runs them.
        control_plane: Ref<ControlPlaneName>,
        /// Service names, or `all`.
        services: List<At<Text>>,
    }

    pub struct PassThrough(Kebab, Warn) {
        /// Data for all servers.
        global: Option<Node>,
        /// Data for single servers.
        servers: Vec<ServerData>,
    }

    pub struct ServerData(Kebab, Warn) {
        /// The server.
        id: Ref<ServerName>,
        /// Any mapping.
        data: Node,
    }
}

choice! {
    pub enum Audit {
        Enabled = "enabled",
        Disabled = "disabled",
    }

    pub enum Policy {
        Strict = "strict",
        Any = "any",
    }
}

#[derive(Clone, Debug)]
pub enum Certificates {
    One(Text),
    ByComponent(Map<Text, Text>),
}

impl Certificates {
    pub fn of(&self, component: &str) -> Option<&Text> {
        match self {
            Certificates::One(file) => Some(file),
            Certificates::ByComponent(files) => files.find(component).or(files.find("default")),
        }
    }
}

impl Decode for Certificates {
    fn decode(value: Value<'_>, session: &mut Session<'_>) -> Result<Self, Reported> {
        if value.is_map() {
            Map::decode(value, session).map(Certificates::ByComponent)
        } else {
            Text::decode(value, session).map(Certificates::One)
        }
    }

    fn shape() -> Shape {
        Shape::Either(vec![Text::shape(), Map::<Text, Text>::shape()])
    }
}

/// A balancer that a network group defines, or the name of one in a control plane.
#[derive(Clone, Debug)]
pub enum Attachment {
    Defined(Box<LoadBalancer>),
    Named(At<Text>),
}

impl Attachment {
    pub fn name(&self) -> &At<Text> {
        match self {
            Attachment::Defined(balancer) => &balancer.name,
            Attachment::Named(name) => name,
        }
    }
}

impl Decode for Attachment {
    fn decode(value: Value<'_>, session: &mut Session<'_>) -> Result<Self, Reported> {
        if value.is_map() {
            LoadBalancer::decode(value, session).map(|it| Attachment::Defined(it.into()))
        } else {
            At::decode(value, session).map(Attachment::Named)
        }
    }

    fn shape() -> Shape {
        Shape::Either(vec![Text::shape(), LoadBalancer::shape()])
    }
}

impl ControlPlane {
    pub fn groups(&self) -> impl Iterator<Item = &Cluster> {
        self.clusters.iter().chain(&self.resources)
    }

    pub fn prefix(&self) -> At<&str> {
        let own = self.control_plane_prefix.as_ref();
        own.map_or(At::new(&self.name, self.name.span), |it| At::new(it.as_str(), it.span))
    }
}

impl LoadBalancer {
    pub fn listed(&self) -> impl Iterator<Item = &At<Text>> {
        self.components.iter().chain(&self.tls_components)
    }
}

impl Cluster {
    pub fn prefix(&self) -> &At<Text> {
        self.cluster_prefix.as_ref().or(self.resource_prefix.as_ref()).unwrap_or(&self.name)
    }

    pub fn takes(&self, role: &str) -> bool {
        self.server_role.iter().any(|taken| **taken == *role)
    }
}
