//! Kickstart takes one `network` line for each device.

use crate::emit::views::guest::{self, Interface, real_mac};
use crate::ir::{Node, Site};
use crate::source::Text;

/// A VLAN `leads` only if it can have its device's line.
pub fn interfaces<'a>(node: &'a Node, site: &'a Site) -> Vec<Interface<'a>> {
    let mut interfaces = guest::interfaces(node, site);
    for interface in &mut interfaces {
        interface.leads &= interface.parent.is_some_and(|device| !needs_own_name(node, device));
    }
    interfaces
}

/// A device with addresses has a line, which names it unless its MAC can.
fn needs_own_name(node: &Node, device: &Text) -> bool {
    let is_known_by_mac = node.port(device).is_some_and(|port| real_mac(node, port).is_some());
    !is_known_by_mac && node.addresses.iter().any(|address| address.link.as_ref() == Some(device))
}
