//! What Ardana deployed is never an error.

use crate::support::{Fixture, ardana};

#[track_caller]
fn assert_says(model: Fixture, codes: &[&str]) {
    let run = model.emit("ir");
    assert_eq!(run.codes(), codes, "{}", run.human());
}

#[test]
fn a_firewall_rule_can_admit_one_address() {
    let rule = |keys: &str| {
        ardana(&format!("firewall-rules: [{{network-groups: [MANAGEMENT], rules: [{{{keys}}}]}}]"))
    };
    for senders in ["192.0.2.7", "'::'", "10.0.0.0/255.0.0.0"] {
        assert_says(rule(&format!("remote-ip-prefix: {senders}")), &[]);
    }
    assert_says(rule("remote-ip-prefix: anywhere"), &["invalid-value"]);
    assert!(!rule("port-range-min: 9, port-range-max: 1").emit("ir").0.has_errors());
}

#[test]
fn huge_pages_of_a_numa_node_are_apart_from_the_machines() {
    let pages = "memory-models: [{name: M, huge-pages: [{size: 1G, count: 8, numa-node: 0}, {size: 1G, count: 2}]}]";
    assert_says(ardana(pages), &[]);
}

#[test]
fn groups_that_are_passed_through_or_unneeded_are_no_obstacle() {
    let model = ardana(
        "
        network-groups: [{name: A}, {name: B}, {name: EMPTY}]
        networks:
          - {name: A-NET, network-group: A, tagged-vlan: false}
          - {name: B-NET, network-group: B, tagged-vlan: false}
        ",
    );
    let with = |keys| model.clone().edit("hardware.yml", "network-groups: [MANAGEMENT]}", keys);
    assert_says(
        with("network-groups: [MANAGEMENT, EMPTY], passthrough-network-groups: [A, B]}"),
        &["unused"],
    );
    assert!(
        with("network-groups: [MANAGEMENT], forced-network-groups: [EMPTY]}")
            .emit("ir")
            .0
            .has_errors()
    );
}

#[test]
fn a_virtual_machine_is_in_the_group_of_its_hypervisor() {
    let model = ardana(
        "
        server-groups: [{name: RACK, networks: [MANAGEMENT-NET]}]
        cpu-models: [{name: C, vm-size: {vcpus: 2}}]
        memory-models: [{name: M, vm-size: {ram: 4G}}]
        disk-models: [{name: D, vm-size: {disks: [{name: /dev/vda_root, size: 40G}]}}]
        server-roles: [{name: VM, interface-model: ONE-PORT, disk-model: D, cpu-model: C, memory-model: M}]
        nic-mappings: [{name: N, physical-ports: [{logical-name: hed1, type: simple-port, bus-address: '0000:00:05.0'}]}]
        servers: [{id: guest, ip-addr: 10.78.0.30, role: VM, hypervisor-id: worker1, nic-mapping: N}]
        ",
    )
    .edit("hardware.yml", "role: CONTROLLER-ROLE}", "role: CONTROLLER-ROLE, server-group: RACK}")
    .edit("hardware.yml", "role: WORKER-ROLE}", "role: WORKER-ROLE, server-group: RACK, ardana-hypervisor: true}")
    .edit("hardware.yml", "[MANAGEMENT]}", "[MANAGEMENT], passthrough-network-groups: [MANAGEMENT]}");
    assert_eq!(model.emit("ir").ir()["nodes"][2]["rack"], "RACK");
}

#[test]
fn volumes_that_want_more_than_their_group_are_scaled_down() {
    let volumes =
        "size: 80%, fstype: ext4, mount: /}, {name: log, size: 72%, fstype: ext4, mount: /var/log}";
    let run =
        ardana("").edit("hardware.yml", "size: 80%, fstype: ext4, mount: /}", volumes).emit("ir");
    assert_eq!(run.codes(), ["inconsistent"]);
    let volumes = &run.ir()["nodes"][0]["layout"]["volume_groups"][0]["volumes"];
    assert_eq!([&volumes[0]["percent"], &volumes[1]["percent"]], [50, 45]);
}

#[test]
fn a_bus_address_can_go_on_with_a_udev_rule() {
    let port = r#"{logical-name: hed1, type: simple-port, bus-address: '0000:05:00.0/*", NAME:="hed1" #'}"#;
    let run = ardana(&format!("nic-mappings: [{{name: N, physical-ports: [{port}]}}]")).emit("ir");
    assert!(!run.0.has_errors() && run.short().contains("only 0000:05:00.0"), "{}", run.human());
}

#[test]
fn the_components_of_earlier_releases_are_known_and_named_once() {
    let running = |components| ardana("").edit("cloudConfig.yml", "[ntp-client]", components);
    let release_8 = running("[freezer-agent, nova-console-auth, glance-registry]");
    assert_says(release_8.clone().set("cloudsource", "GM8+up"), &[]);
    assert_says(release_8, &["deprecated"]);
    let run = running("[vsa, cmc-service, freezer-agent]").emit("ir");
    assert_eq!(run.codes(), ["deprecated"]);
    assert_eq!(
        run.ir()["nodes"][1]["addresses"][1]["names"][0],
        "demo-main-worker0001-VSA-BLK-mgmt"
    );
}
