//! What dnsmasq and the boot loaders need besides the shared views. `targets/dhcp` has the templates.

use super::descriptor::{Descriptor, Job, View};
use super::views::{boot_server, leases, netboot, value};
use crate::diagnostic::Diagnostics;
use crate::ir::{Node, Site};

pub static TARGET: Descriptor = Descriptor {
    name: "dhcp",
    views: &[
        View::OfSite("subnets", subnets),
        View::OfSite("boot_urls", |job, _| value(&BootUrls::of(job.site))),
        View::OfNode("suits_ipxe", |node, site| value(&suits_ipxe(node, site))),
    ],
    ..Descriptor::BLANK
};

/// The folder of the boot loaders, by each way of reaching it that is known.
#[derive(serde::Serialize)]
struct BootUrls {
    http4: Option<String>,
    http6: Option<String>,
    tftp6: Option<String>,
}

impl BootUrls {
    fn of(site: &Site) -> BootUrls {
        BootUrls {
            http4: boot_server::http_folder(site, false),
            http6: boot_server::http_folder(site, true),
            tftp6: boot_server::over_ipv6(site).map(|server| format!("tftp://[{server}]")),
        }
    }
}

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

/// iPXE has no quoting, so it cannot pass on an argument that it would take for its own syntax.
fn suits_ipxe(node: &Node, site: &Site) -> bool {
    let is_syntax = |word: &String| {
        ["||", "&&", ";"].contains(&word.as_str())
            || word.starts_with('#')
            || word.contains("${")
            || word.ends_with('\\')
    };
    netboot::netboot(node, site).is_some_and(|boot| !boot.entry.arguments.iter().any(is_syntax))
}
