//! `node_roles.yaml` and `network_roles.yaml`

use super::{Lenient, LowerId, Restriction};
use crate::decode::{At, Ignored, Lines, List, OneOrMany, name_kinds, record};
use crate::normalize::plugins::condition::Condition;
use crate::project::setup::{Files, PackageName};
use crate::source::Text;

name_kinds! {
    RoleName = "node role",
}

record! {
    /// A role that nodes can have.
    pub struct Role(Snake, Open) {
        /// A name for people.
        _name: Lines,
        /// What a node with this role does.
        _description: Lines,
        /// One node gets `primary-<role>` in place of the role, so tasks must name both.
        has_primary: bool = false,
        /// The node needs an address on the `public` network.
        public_ip_required: bool = false,
        /// Its place in Fuel's list of roles.
        _weight: Option<i128>,
        /// Roles that cannot share a node with this one, or `*` for all.
        conflicts: Option<OneOrMany<At<Text>>>,
        /// How many nodes may have the role.
        limits: Limits,
        /// When the role cannot be used.
        restrictions: Vec<Restriction>,
        /// Further names by which tasks find the role's nodes.
        tags: Lenient<Vec<Text>>,
        /// Packages that its nodes get when they are installed. Fuel ignores this key.
        packages: Lenient<Vec<PackageName>>,
        /// Files that its nodes get, by absolute path. Fuel ignores this key.
        files: Lenient<Files>,
        /// Shell commands that its nodes run once, before their own. Fuel ignores this key.
        run: Lenient<Vec<At<Lines>>>,
        /// Roles that Fuel deploys again when this one is added.
        _update_required: Ignored,
        /// Roles that Fuel deploys again when this one is first added.
        _update_once: Ignored,
    }

    /// Bounds on the number of nodes. Each is a number or a condition that gives one; 0 is no bound.
    pub struct Limits(Snake, Open) {
        /// The fewest nodes.
        min: Option<Condition>,
        /// The most nodes.
        max: Option<Condition>,
        /// How many nodes are advisable.
        recommended: Option<Condition>,
        /// Other bounds for special cases.
        overrides: Vec<LimitOverride>,
    }

    /// Bounds that replace the role's own while a condition is true.
    pub struct LimitOverride(Snake, Open) {
        /// When these bounds apply.
        condition: Condition,
        /// The fewest nodes.
        min: Option<Condition>,
        /// The most nodes.
        max: Option<Condition>,
        /// How many nodes are advisable.
        recommended: Option<Condition>,
        /// Why they apply.
        message: Option<Lines>,
    }

    /// A kind of traffic, and the network that carries it.
    pub struct NetworkRole(Snake, Open) {
        /// Its name.
        id: At<Text>,
        /// The network: `fuelweb_admin`, `management`, `public`, `storage`, `private` or `baremetal`.
        default_mapping: At<Text>,
        /// What the traffic needs.
        properties: NetworkProperties,
    }

    /// What a kind of traffic needs of its network.
    pub struct NetworkProperties(Snake, Open) {
        /// The network must have a subnet.
        subnet: At<bool>,
        /// The network must have a gateway.
        gateway: At<bool>,
        /// Addresses to allocate. An empty list takes away those that others gave this role.
        vip: List<Vip>,
    }

    /// An address that moves between nodes.
    pub struct Vip(Snake, Open) {
        /// Its name in the plan, the lock file and DNS.
        name: At<LowerId>,
        /// The network namespace that holds it on a node.
        namespace: Option<LowerId>,
        /// Another name for it in the nodes' settings.
        alias: Lenient<Text>,
        /// The roles whose nodes can hold it.
        node_roles: Lenient<Vec<Text>>,
    }
}
