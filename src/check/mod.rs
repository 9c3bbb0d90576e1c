//! Checks on the planned IR. A rule written here holds for every input format.

use crate::diagnostic::{Diagnostics, codes};
use crate::ir::Site;

codes! {
    /// Something is written that changes nothing: it is unused, or cannot apply where it stands.
    /// Either it is left over and can go, or something that should use it is missing.
    pub NO_EFFECT: Warning = "no-effect" => Devops("
        env_name: lab
        address_pools: {admin: {net: 10.0.0.0/24, params: {ip_reserved: {spare: }}}}
        groups: []
    ");

    /// A number is outside what its setting allows, given the other settings.
    pub OUT_OF_RANGE: Error = "out-of-range" => Ardana("
        firewall-rules:
          - network-groups: [MANAGEMENT]
            rules: [{protocol: icmp, port-range-min: 300, port-range-max: 0}]
    ");

    /// One setting needs another that is not there.
    pub INCOMPLETE: Error = "incomplete", whole_model => Ardana("
        networks: [{name: SPARE-NET, network-group: MANAGEMENT, tagged-vlan: true}]
    ");
}

pub fn run(_site: &Site, _diagnostics: &mut Diagnostics) {}
