//! What dnsmasq needs besides the shared views. `targets/dhcp` has the templates.

use super::descriptor::{Descriptor, Job, View};
use super::views::{leases, value};
use crate::diagnostic::Diagnostics;

pub static TARGET: Descriptor =
    Descriptor { name: "dhcp", views: &[View::OfSite("subnets", subnets)], ..Descriptor::BLANK };

fn subnets(job: Job<'_>, diagnostics: &mut Diagnostics) -> tera::Value {
    let mut subnets = leases::subnets(job, diagnostics);
    for lease in subnets.iter_mut().flat_map(|subnet| &mut subnet.leases) {
        lease.name.take_if(|name| is_misread(name));
    }
    value(&subnets)
}

/// dnsmasq would read a name such as `12h` as a lease time, and `ignore` as an order.
fn is_misread(name: &str) -> bool {
    !name.starts_with(|first: char| first.is_ascii_alphabetic())
        || ["ignore", "infinite"].contains(&name)
}
