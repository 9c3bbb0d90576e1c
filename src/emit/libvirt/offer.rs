//! What a lab's network offers to boot while one of its guests is marked for installation.
//!
//! libvirt has one offer for a whole network, and cannot change it while guests run. So every guest
//! is sent to the `dhcp` target's files, and those send all but the marked ones on to their disks.

use std::net::Ipv4Addr;

use super::network::Lease;
use crate::diagnostic::{Diagnostics, cause};
use crate::emit::views::boot_server;
use crate::emit::views::netboot::{NOT_INSTALLABLE, netboot};
use crate::ir::{Segment, Site};

/// The network ROM of a guest with a BIOS is iPXE.
pub const BIOS_FILE: &str = "boot.ipxe";
/// By the processor type that a UEFI client names.
const UEFI_FILES: [(u8, &str); 3] = [(7, "shimx64.efi"), (9, "shimx64.efi"), (11, "shimaa64.efi")];

pub struct Offer<'a> {
    /// The folder that the host itself serves.
    pub tftp_root: Option<&'a str>,
    /// Otherwise, the machine that serves the files.
    pub server: Option<Ipv4Addr>,
}

fn is_waiting(lease: &Lease<'_>, site: &Site) -> bool {
    lease.port.boot && lease.address.ip.0.is_ipv4() && netboot(lease.node, site).is_some()
}

impl<'a> Offer<'a> {
    /// A segment with `pxe` has an offer of the model's own.
    pub fn on(segment: &Segment, leases: &[&Lease<'_>], site: &'a Site) -> Option<Offer<'a>> {
        if segment.pxe || !leases.iter().any(|lease| is_waiting(lease, site)) {
            return None;
        }
        let tftp_root = site.installer.tftp_root.as_deref();
        let server = boot_server::over_ipv4(site).filter(|_| tftp_root.is_none());
        (tftp_root.is_some() || server.is_some()).then_some(Offer { tftp_root, server })
    }

    pub fn dnsmasq_options(&self) -> Vec<String> {
        let server = self.server.map(|server| format!(",,{server}")).unwrap_or_default();
        let by_type = UEFI_FILES.iter().flat_map(|(number, file)| {
            [
                format!("dhcp-match=set:uefi-{number},option:client-arch,{number}"),
                format!("dhcp-boot=tag:uefi-{number},{file}{server}"),
            ]
        });
        // The folder may be filled only after the lab has been created.
        by_type.chain(self.tftp_root.map(|_| "tftp-no-fail".into())).collect()
    }
}

/// Reports a marked guest whose network answers DHCP, but knows no server to send it to.
pub fn check(segment: &Segment, leases: &[Lease<'_>], site: &Site, diagnostics: &mut Diagnostics) {
    for lease in leases.iter().filter(|lease| !segment.pxe && is_waiting(lease, site)) {
        if Offer::on(segment, &[lease], site).is_none() {
            diagnostics.push_shared(cause!(NOT_INSTALLABLE, "no-lab-boot-server"), (), |code| {
                let name = &lease.node.name;
                code.at(
                    lease.node.span,
                    format!("`{name}` is marked for installation, but the lab has no boot server"),
                )
                .help("set `install.tftp_root` to have the host serve the boot files")
            });
        }
    }
}
