//! Who may have a role.

use insta::assert_snapshot;

use super::{deploy, items, site, words};
use crate::support::{Run, folder};

fn roles_of(run: &Run, node: &str) -> String {
    words(&run.data(&format!("deploy/nodes/{node}.json"))["roles"]).join(" ")
}

#[test]
fn conflicts_restrictions_and_limits_point_at_the_node() {
    let run = deploy(&site(
        "
        plugins: [a]
        nodes:
          both: {role: [shy, plain], count: 3}
          barred: {role: gated}
        #> a/node_roles.yaml
        plain: {name: P, description: P, limits: {max: 2}}
        shy: {name: S, description: S, conflicts: '*', limits: {min: 'settings:storage.osd_pool_size.value'}}
        gated:
          name: G
          description: G
          restrictions: [{\"cluster:net_provider == 'neutron'\": It is for other networks.}]
        wanted:
          name: W
          description: W
          limits: {min: 9, overrides: [{condition: 'true', min: 2, message: A pair.}]}
        ",
    ));
    assert_snapshot!(run.human());
}

#[test]
fn the_primary_is_the_named_node_or_the_first_in_service() {
    let fixture = site(
        "
        plugins: [a]
        nodes:
          gone: {role: x, status: decommissioned}
          sick: {role: x, status: maintenance}
          well: {role: [x, label]}
          last: {role: x}
        #> a/node_roles.yaml
        x: {name: X, description: X, has_primary: true}
        ",
    );
    let run = deploy(&fixture);
    assert_eq!(["sick", "well", "last"].map(|it| roles_of(&run, it)), ["x", "primary-x", "x"]);
    assert!(!run.paths().contains(&"deploy/nodes/gone.json"));
    let named = fixture.set("nodes.last.role", "primary-x");
    assert_eq!(roles_of(&deploy(&named), "last"), "primary-x");
    assert_eq!(deploy(&named.set("nodes.well.role", "primary-x")).codes(), ["role-conflict"]);
}

#[test]
fn a_plugin_cannot_leave_while_its_role_is_in_use() {
    let fixture = site(
        "
        plugins: [a]
        nodes: {one: {role: x, count: 2}}
        #> a/node_roles.yaml
        x: {name: X, description: X}
        ",
    );
    let disabled = deploy(&fixture.clone().edit("rackc.yaml", "[a]", "[{path: a, enabled: no}]"));
    let lock = deploy(&fixture).0.lock_file().unwrap().content.clone();
    let removed = fixture.with("rackc.lock", &lock).edit("rackc.yaml", "plugins: [a]\n", "");
    assert_snapshot!(disabled.human() + &removed.emit("ir").human());
    assert_eq!(removed.set("nodes.one.role", "y").emit("ir").codes(), [""; 0]);
}

#[test]
fn a_cluster_template_assigns_roles_and_settings() {
    let fixture = folder("stdlib/starters/devops").with(
        "lab.yaml",
        "
        template:
          cluster_template:
            settings: {storages: {volume-ceph: true, replica-ceph: 1}}
            nodes:
              - {roles: [controller], count: 1}
              - {roles: [compute, ceph-osd], count: 1}
          devops_settings:
            env_name: lab
            address_pools: {pool: {net: 10.1.0.0/24}}
            groups:
              - name: default
                driver: {name: devops.driver.libvirt}
                network_pools: {management: pool, public: pool}
                l2_network_devices: {lan: {address_pool: pool}}
                nodes:
                  - {name: admin, role: fuel_master, params: &on {interfaces: [{label: eth0, l2_network_device: lan}]}}
                  - {name: s1, role: fuel_slave, params: *on}
                  - {name: s2, role: base-os, params: *on}
                  - {name: s3, role: fuel_slave, params: *on}
        ",
    );
    let labels = fixture.emit("ir").ir();
    let labels: Vec<_> =
        items(&labels["nodes"]).map(|node| words(&node["roles"]).join(" ")).collect();
    assert_eq!(labels[1..], ["fuel_slave controller", "base-os", "fuel_slave compute ceph-osd"]);

    let run = deploy(&fixture.clone().set("release", "newton-10.0"));
    assert_eq!(
        ["s1", "s2", "s3"].map(|it| roles_of(&run, it)),
        ["primary-controller", "base-os", "ceph-osd compute"]
    );
    assert_eq!(run.data("deploy/nodes/s3.json")["settings"]["storage"]["osd_pool_size"], "1");

    let greedy = fixture.edit("lab.yaml", "[controller], count: 1", "[controller], count: 3");
    assert!(!greedy.emit("ir").0.has_errors());
    assert!(deploy(&greedy.set("release", "newton-10.0")).codes().contains(&"incomplete"));
}
