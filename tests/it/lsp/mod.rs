//! `rackc lsp` as a process, driven by a scripted editor.

mod completion;
mod diagnostics;
mod discovery;
mod editor;
mod information;
mod navigation;
mod plugins;
mod protocol;

use crate::support::{self, Fixture};

/// The starter model, without its project file.
fn ardana() -> Fixture {
    let mut fixture = support::folder("stdlib/starters/ardana");
    fixture.files.retain(|(path, _)| path != "rackc.yaml");
    fixture
}

fn template() -> Fixture {
    support::devops(
        "
        aliases:
          small: &small
            vcpu: 2
            interfaces: !include parts/interfaces.yaml
        template:
          devops_settings:
            env_name: !os_env ENV_NAME, lab
            address_pools:
              admin-pool:
                net: 10.109.0.0/16:24
                params:
                  ip_reserved: {default_db: 50}
            groups:
              - name: default
                driver: {name: devops.driver.libvirt, params: {enable_acpi: true}}
                l2_network_devices:
                  admin: {address_pool: admin-pool, dhcp: true, forward: {mode: nat}}
                nodes: !include parts/nodes.yaml
              - name: spare
                driver: {name: devops.driver.libvirt, params: {enable_acpi: true}}
                nodes:
                  - {name: extra, role: slave, params: *small}
        #> parts/nodes.yaml
        - name: web
          role: slave
          params:
            interfaces: !include interfaces.yaml
        - name: db
          role: slave
          params:
            interfaces: !include interfaces.yaml
        #> parts/interfaces.yaml
        - label: eth0
          l2_network_device: admin
        ",
    )
}

fn project() -> Fixture {
    support::project(
        "
        name: demo
        networks:
          lan: {nat: true}
          storage: {cidr: 10.5.0.0/24}
        racks:
          east: {}
        profiles:
          small: {cpus: 2, disks: [10GiB], networks: [lan]}
        nodes:
          web: {profile: small, count: 3}
          db:
            profile: small
            rack: east
            networks: [lan, storage]
            addresses: {storage: 10.5.0.9}
        ",
    )
}
