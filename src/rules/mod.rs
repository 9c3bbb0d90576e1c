//! Rules that more than one stage enforces, each where it can point at the better place.

pub mod bonding;
mod clashes;

pub use clashes::{overlapping, repeats};

use crate::diagnostic::{Diagnostic, codes};
use crate::ir::{IpRange, Network};
use crate::source::Span;

codes! {
    /// An address, an index or a range does not lie in the subnet or pool that it belongs to, or
    /// is the subnet's own or broadcast address. A gateway in the project file may be outside. That
    /// is a warning, unless it is link-local or the subnet has at most two hosts.
    pub OUTSIDE_SUBNET: Error = "outside-subnet" => Project("
        networks: {lan: {cidr: 10.0.0.0/24}}
        nodes: {web: {networks: [lan], addresses: {lan: 10.0.1.7}}}
    ");

    /// A block of addresses has no free subnet of the wanted size, or a network has no free
    /// address. The message says how many are needed and which prefix would hold them.
    pub POOL_EXHAUSTED: Error = "pool-exhausted" => Project("
        networks: {lan: {cidr: 10.0.0.0/29}}
        nodes: {web: {count: 12, networks: [lan]}}
    ");

    /// A range ends before it starts, so it holds no address. This is an error where rackc has to
    /// allocate from the range, and a warning where it is only passed on.
    pub BACKWARD_RANGE: Warning = "backward-range" => Project("
        networks: {lan: {cidr: 10.0.0.0/24, pool: [200, 100]}}
        nodes: {web: {networks: [lan]}}
    ");

    /// Two networks have addresses in common. A router cannot hold both, and neither can a node or
    /// a libvirt host. This is an error where addresses would be handed out twice.
    pub OVERLAPPING_NETWORKS: Warning = "overlapping-networks" => Ardana("
        network-groups: [{name: STORAGE}]
        networks: [{name: STORAGE-NET, network-group: STORAGE, vlanid: 7, cidr: 10.78.0.0/16}]
    ");

    /// Two networks have the same VLAN tag on one interface, or on ports that plug into the same
    /// switch, so their traffic cannot be told apart. On one interface this is an error.
    pub VLAN_CLASH: Warning = "vlan-clash" => Project("
        networks: {a: {vlan: 10}, b: {vlan: 10}}
        nodes: {web: {interfaces: {eth0: {vlans: [a, b]}}}}
    ");

    /// Traffic cannot get where the model needs it: a route has no gateway to go through, or a node
    /// is neither on the network that it must reach nor has a route to it.
    pub NO_ROUTE: Warning = "no-route", whole_model => Ardana("
        network-groups: [{name: STORAGE, routes: [MANAGEMENT]}]
        networks: [{name: STORAGE-NET, network-group: STORAGE, vlanid: 7, cidr: fd00:7::/64}]
    ");

    /// cloud-init text has a placeholder that cannot be filled: an unknown one in meta-data, or an
    /// address when `cloud_init_iface_up` names no interface that has one.
    pub INVALID_PLACEHOLDER: Error = "invalid-placeholder" => Devops("
        env_name: lab
        address_pools: {}
        groups:
          - name: default
            driver: {name: devops.driver.libvirt}
            nodes:
              - name: web
                role: web
                params:
                  cloud_init_volume_name: seed
                  volumes: [{name: seed, capacity: 1, cloudinit_meta_data: 'ip: {address}'}]
    ");

    /// A name is longer than what must hold it. DNS takes 63 characters in a label and 253 in all,
    /// and Linux takes 15 in the name of an interface. A VLAN whose usual name, `DEVICE.TAG`, is too
    /// long is called `vlanTAG`, which is only a note.
    pub NAME_TOO_LONG: Warning = "name-too-long" => Ardana("
        servers:
          - id: web
            ip-addr: 10.78.0.31
            role: WORKER-ROLE
            hostname: the-web-server-that-stands-in-the-third-rack-from-the-loading-bay
    ");
}

pub const LONGEST_INTERFACE_NAME: usize = 15;

pub fn backward(range: IpRange, first: Span, last: Span) -> Diagnostic {
    BACKWARD_RANGE
        .at(first, format!("the range from {} to {} runs backwards", range.first, range.last))
        .also(last, "this end is lower than the start")
        .help("correct or swap the two ends")
}

/// The same whichever network is given first, so that a front end can report it before this check.
pub fn overlap(one: &Network, other: &Network) -> Diagnostic {
    let (first, second) = if one.span <= other.span { (one, other) } else { (other, one) };
    let subnet = |network: &Network| network.cidr.map(|it| it.to_string()).unwrap_or_default();
    OVERLAPPING_NETWORKS
        .at(second.subnet_span(), format!("`{}` overlaps `{}`", second.name, first.name))
        .label(format!("this is {}", subnet(second)))
        .also(first.subnet_span(), format!("this is {}", subnet(first)))
        .help("give one of them another subnet")
}
