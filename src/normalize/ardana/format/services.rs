//! Service definitions, as far as networks, names and balancers depend on them.

use super::IpProtocol;
use crate::decode::{At, Lines, record};
use crate::load::Node;
use crate::source::Text;

record! {
    pub struct Service(Kebab, Ignore) {
        /// The name that others refer to it by.
        name: At<Text>,
        /// A short name.
        mnemonic: At<Text>,
        /// What every component of the service depends on.
        consumes_services: Vec<Consumed>,
        /// An old way to say which components belong to the service.
        components: Option<At<crate::decode::Ignored>>,
    }

    pub struct Component(Kebab, Ignore) {
        /// The name that others refer to it by.
        name: At<Text>,
        /// The short name in the names of VIPs.
        mnemonic: At<Text>,
        /// The service that it belongs to.
        service: Option<At<Text>>,
        /// Other names that a model may use.
        aliases: Vec<Text>,
        /// The ports that it listens on.
        endpoints: Vec<Endpoint>,
        /// The components that it talks to.
        consumes_services: Vec<Consumed>,
        /// Components that are added to each server that has this one.
        requires: Vec<Partner>,
        /// Components that must not be on the same server.
        conflicts: Vec<Partner>,
        /// The tags of the network groups that the component needs.
        network_tags: Vec<OwnedTag>,
        /// What to tell whoever uses the component.
        warnings: Vec<Lines>,
        /// What a CPU model can give it.
        supported_resource_allocations: Allocations,
        /// Which services may use the component from several control planes at once.
        multi_consumers: Consumers,
        /// Variables for the component's playbooks.
        config_set: Vec<ConfigSet>,
        /// Settings that the component hands to others.
        provides_data: Vec<ProvidedData>,
        /// Each server with the component gets a further address.
        needs_ip: bool = false,
        /// Each cluster with the component gets an address.
        needs_cluster_ip: bool = false,
        /// Some server must run it.
        must_be_on_a_server: bool = false,
        /// Every server must run it.
        must_be_on_all_servers: bool = false,
        /// Only one cluster may run it.
        can_only_have_one_instance: bool = false,
        /// It may run on a server that is a virtual machine.
        can_run_on_a_vm: bool = true,
    }

    pub struct Endpoint(Kebab, Ignore) {
        /// A port, or a range such as `5900:6100`.
        port: At<Text>,
        /// Who uses it: `internal`, `admin`, `public` or a role of its own.
        roles: Vec<At<Text>>,
        /// The protocol.
        protocol: IpProtocol = IpProtocol::Tcp,
        /// Whether a balancer serves the endpoint.
        has_vip: bool = false,
        /// The balancer's port. The default is `port`.
        vip_port: Option<At<crate::decode::Ranged<1, 65535>>>,
        /// The balancer's port under TLS.
        vip_tls_port: Option<At<crate::decode::Ranged<1, 65535>>>,
        /// A second port, for TLS.
        tls_port: Option<At<Text>>,
        /// Whether a proxy on the server ends TLS for it.
        tls_terminator: Option<bool>,
        /// Whether the balancer ends TLS. Otherwise it passes the traffic through.
        vip_tls_terminator: bool = true,
        /// HAProxy lines for the listener.
        vip_options: Vec<At<Text>>,
        /// HAProxy words for each backend.
        vip_check: Option<Text>,
        /// Whether one backend is active and the others stand by.
        vip_backup_mode: bool = false,
    }

    pub struct Consumed(Kebab, Ignore) {
        /// A component's mnemonic or name.
        service_name: Text,
        /// It can do without.
        optional: bool = false,
        /// What the consumer tells the component that it uses.
        relationship_vars: Vec<RelationshipVariable>,
    }

    pub struct RelationshipVariable(Kebab, Ignore) {
        /// Its name.
        name: At<Text>,
        /// A single value.
        value: Option<Node>,
        /// Several sets of variables, in place of `value`.
        vars: Option<Node>,
    }

    pub struct Consumers(Kebab, Ignore) {
        /// Services that may.
        allowed: Vec<At<Text>>,
        /// Services that may not.
        blocked: Vec<At<Text>>,
    }

    pub struct ConfigSet(Kebab, Ignore) {
        /// The variables.
        ansible_vars: Vec<Partner>,
    }

    pub struct ProvidedData(Kebab, Ignore) {
        /// The components that receive the data.
        to: Vec<Partner>,
    }

    pub struct Partner(Kebab, Ignore) {
        /// Its name.
        name: At<Text>,
    }

    pub struct OwnedTag(Kebab, Ignore) {
        /// The tag.
        name: Text,
        /// Some network group must have the tag.
        required: bool = false,
        /// Some network group should have the tag.
        expected: bool = false,
        /// What to do in place of using the tag.
        deprecated: Option<Lines>,
    }

    pub struct Allocations(Kebab, Ignore) {
        /// It can be given processors.
        cpu: bool = false,
        /// What it can use them for.
        cpu_roles: Vec<Text>,
    }
}
