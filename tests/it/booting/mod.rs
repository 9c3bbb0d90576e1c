//! From marking a node to its first boot.

mod guests;
mod loaders;
mod marks;

use crate::support::{Fixture, project};

/// One server, `db`, that is marked and has all that it needs.
fn marked() -> Fixture {
    project(
        "
        name: s
        ssh_keys: [ssh-ed25519 AAAA ops]
        networks: {lan: {cidr: 10.0.0.0/24, vlan: 10}}
        install: {kickstart_url: 'http://192.0.2.1/ks'}
        defaults: {virtual: false, os: rocky9, os_url: 'http://192.0.2.1/os', disks: [{size: 480GB, find: /dev/sda}]}
        nodes:
          db: {status: provisioning, networks: [lan], macs: {eth0: '02:00:00:00:00:01'}}
        ",
    )
}

const GRUB: &str = "dhcp/tftp/grub.cfg-01-02-00-00-00-00-01";
const PXELINUX: &str = "dhcp/tftp/pxelinux.cfg/01-02-00-00-00-00-01";
const IPXE: &str = "dhcp/tftp/01-02-00-00-00-00-01.ipxe";
