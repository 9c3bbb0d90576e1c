//! What DHCP servers and the boot loaders need besides the shared views. `targets/dhcp` has the templates.

use std::net::Ipv4Addr;

use super::descriptor::{Descriptor, Job, View};
use super::views::{boot_server, leases, netboot, value};
use crate::diagnostic::Diagnostics;
use crate::ir::{Node, Site};

pub static TARGET: Descriptor = Descriptor {
    name: "dhcp",
    views: &[
        View::OfSite("subnets", subnets),
        View::OfSite("boot_urls", |job, _| value(&BootUrls::of(job.site))),
        View::OfSite("loaders", |_, _| value(LOADERS)),
        View::OfNode("suits_ipxe", |node, site| value(&suits_ipxe(node, site))),
    ],
    ..Descriptor::BLANK
};

/// What a kind of firmware is offered.
#[derive(serde::Serialize)]
struct Loader {
    tag: &'static str,
    /// The architecture types by which it names itself, from RFC 4578 and IANA's list.
    types: &'static [u8],
    file: &'static str,
    by_http: bool,
}

/// A BIOS, which comes first, cannot boot over IPv6.
const LOADERS: &[Loader] = &[
    Loader { tag: "bios", types: &[0], file: "pxelinux.0", by_http: false },
    Loader { tag: "uefi-x64", types: &[7, 9], file: "shimx64.efi", by_http: false },
    Loader { tag: "uefi-arm", types: &[11], file: "shimaa64.efi", by_http: false },
    Loader { tag: "http-x64", types: &[16], file: "shimx64.efi", by_http: true },
    Loader { tag: "http-arm", types: &[19], file: "shimaa64.efi", by_http: true },
];

/// The folder of the boot loaders, by each way of reaching it that is known.
#[derive(serde::Serialize)]
struct BootUrls {
    http4: Option<String>,
    http6: Option<String>,
    tftp6: Option<String>,
    /// The TFTP server's IPv4 address, for a DHCP server that is none itself.
    server4: Option<Ipv4Addr>,
}

impl BootUrls {
    fn of(site: &Site) -> BootUrls {
        BootUrls {
            http4: boot_server::http_folder(site, false),
            http6: boot_server::http_folder(site, true),
            tftp6: boot_server::over_ipv6(site).map(|server| format!("tftp://[{server}]")),
            server4: boot_server::over_ipv4(site),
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
