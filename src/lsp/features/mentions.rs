//! Places that may hold a name but need not, so that reading them records no reference.

use std::ops::Range;

use crate::decode::{Named, Record};
use crate::lsp::syntax::{Slot, SlotId, View};
use crate::normalize::ardana::format::{
    DiskModelName, NetworkGroup, NetworkGroupName, NetworkName, RoleName, ServerGroupName,
    ServerName,
};
use crate::normalize::ardana::virt::VirtConfig;
use crate::normalize::devops::format::{Node, NodeName, PoolName};
use crate::normalize::plugins::format as plugin;
use crate::project::Project;
use crate::project::balancers::{FloatingAddress, Proxy};
use crate::project::site::{self as site, NodeSpec, RackName};

use crate::session::NameKind;

/// A project names the networks of whichever model it has.
const NETWORKS: &[&NameKind] = &[site::NetworkName::KIND, NetworkName::KIND, PoolName::KIND];
const NODE_ROLES: &[&NameKind] = &[plugin::RoleName::KIND, RoleName::KIND];

/// The kinds of name that the slot's scalar, its list's items or its mapping's keys may be.
pub fn kinds_within(view: &View<'_>, slot: SlotId) -> &'static [&'static NameKind] {
    let Some((record, field)) = view.field(slot) else { return &[] };
    let is = |other: &Record| std::ptr::eq(&*record, other);
    match field.key.as_str() {
        "routes" if is(NetworkGroup::record()) => &[NetworkGroupName::KIND],
        "images" | "flavors" if is(VirtConfig::record()) => &[ServerName::KIND, RoleName::KIND],
        "disks" if is(VirtConfig::record()) => &[DiskModelName::KIND],
        "availability_zones" if is(VirtConfig::record()) => &[ServerGroupName::KIND],
        "nodes" if record.name == Project::record().name => &[ServerName::KIND, NodeName::KIND],
        "rack" if is(NodeSpec::record()) => &[RackName::KIND, ServerGroupName::KIND],
        "addresses" if is(NodeSpec::record()) => NETWORKS,
        "network" if is(Proxy::record()) || is(FloatingAddress::record()) => NETWORKS,
        "role" if is(FloatingAddress::record()) => NODE_ROLES,
        "role" if is(NodeSpec::record()) || is(Proxy::record()) || is(Node::record()) => NODE_ROLES,
        "role" | "roles" | "groups" if is(plugin::Task::record()) => NODE_ROLES,
        "role" if is(plugin::LegacyTask::record()) || is(plugin::CrossRule::record()) => NODE_ROLES,
        "conflicts" if is(plugin::Role::record()) => NODE_ROLES,
        "volumes_roles_mapping" if is(plugin::Volumes::record()) => NODE_ROLES,
        _ => &[],
    }
}

/// The slot's key or scalar, and the kinds of name that it may be.
pub fn at(view: &View<'_>, slot: SlotId) -> Option<(Range<usize>, &'static [&'static NameKind])> {
    let Slot { key, scalar, parent, .. } = &view.slots[slot];
    match kinds_within(view, slot) {
        [] => Some((key.clone().or(scalar.clone())?, kinds_within(view, (*parent)?))),
        kinds => Some((scalar.clone()?, kinds)),
    }
}
