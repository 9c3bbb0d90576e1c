//! Ardana's `persistent_state`.

use insta::assert_snapshot;

use super::Folder;
use crate::support::{Fixture, ardana, rackc};

/// The starter model with a second worker, which Ardana made the first member.
fn deployed() -> Fixture {
    ardana(
        "
        servers: [{id: worker2, ip-addr: 10.78.0.21, role: WORKER-ROLE}]
        #> persistent_state/server_allocations.yml
        control1: {cp_name: main, cluster_name: control, member_id: 1, state: allocated}
        worker1: {cp_name: main, resource_name: worker, member_id: 7, state: allocated}
        worker2: {cp_name: main, resource_name: worker, member_id: 1, state: allocated}
        worker3: {cp_name: main, resource_name: worker, member_id: 2, state: deleted}
        #> persistent_state/ip_addresses.yml
        10.78.0.20: {used-by: server, host: demo-main-worker0007, server-id: worker1, free: false}
        10.78.0.22: {used-by: server, host: demo-main-worker0002, server-id: worker3, free: false}
        10.78.0.3: {used-by: vip lb, host: demo-main-vip-lb-mgmt, server-id: null, free: false}
        10.78.0.90: {used-by: vip extlb, host: demo-main-vip-extlb-mgmt, server-id: null, free: false}
        10.78.0.91: {used-by: '', host: '', free: true}
        #> persistent_state/private_data.yml
        ] SEKRIT, and no YAML
        ",
    )
}

#[test]
fn members_and_vips_stay_as_they_were_deployed() {
    let folder = Folder(deployed().on_disk());
    // A lock file that was made before the import has other places and addresses.
    assert!(rackc(&folder.0, "compile").stderr.contains("rackc import persistent_state"));
    assert_snapshot!(folder.import("persistent_state"));
    assert!(!rackc(&folder.0, "check").stderr.contains("state-not-imported"));
    let zone = folder.file("out/dns/demo.internal.zone");
    for record in [
        "demo-main-worker0007-mgmt IN A 10.78.0.20",
        "demo-main-worker0001-mgmt IN A 10.78.0.21",
        "demo-main-vip-key-api-mgmt IN A 10.78.0.3",
        "demo-main-vip-public-key-api-mgmt IN A 10.78.0.90",
    ] {
        assert!(zone.contains(record), "{record}\n{zone}");
    }
}

#[test]
fn a_name_or_an_address_that_the_model_would_not_give_is_kept_too() {
    let state = "persistent_state/ip_addresses.yml";
    let cloud = deployed()
        .edit(state, "demo-main-worker0007", "old-cp-kvm0007")
        .edit(state, "10.78.0.3:", "10.78.0.1:")
        .edit(state, "10.78.0.91: {used-by: '', host: '', free: true}", "10.9.0.7: {used-by: server, host: old-cp-kvm0007, server-id: worker1}")
        .edit("hardware.yml", ", gateway-ip: 10.78.0.1", "")
        .edit("hardware.yml", "[MANAGEMENT]}", "[MANAGEMENT, SAN]}")
        .with("san.yml", "network-groups: [{name: SAN}]\nnetworks: [{name: SAN-NET, network-group: SAN, vlanid: 9, cidr: 10.9.0.0/24}]");
    let folder = Folder(cloud.on_disk());
    assert!(folder.import("persistent_state").contains("would rename `worker1`"));
    let zone = folder.file("out/dns/demo.internal.zone");
    assert!(zone.contains("old-cp-kvm0007-san IN A 10.9.0.7"), "{zone}");
    assert!(zone.contains("old-cp-kvm0007-mgmt IN A 10.78.0.20"), "{zone}");
    assert!(zone.contains("demo-main-vip-key-api-mgmt IN A 10.78.0.1\n"), "{zone}");
}

#[test]
fn a_new_project_names_the_model_beside_the_state() {
    let mut cloud = deployed();
    cloud.files.retain(|(path, _)| path != "rackc.yaml");
    for (path, _) in &mut cloud.files {
        let folder =
            if path.starts_with("persistent_state") { "cloud" } else { "cloud/definition" };
        *path = std::path::Path::new(folder).join(&*path);
    }
    let folder = Folder(cloud.on_disk());
    assert!(rackc(&folder.0, "check cloud/definition").stderr.contains("state-not-imported"));
    folder.import("cloud/persistent_state");
    assert_eq!(folder.file("rackc.yaml"), "model: cloud/definition\n");
}

#[test]
fn a_server_and_its_component_do_not_swap_their_addresses() {
    let cloud = deployed()
        .edit("cloudConfig.yml", "[ntp-client]", "[vsa]")
        .edit("hardware.yml", "[MANAGEMENT]}", "[MANAGEMENT, SAN]}")
        .edit(
            "persistent_state/ip_addresses.yml",
            "10.78.0.91:",
            "10.9.0.7: {used-by: vsa, host: demo-main-worker0007}\n\
             10.9.0.8: {used-by: server, host: demo-main-worker0007, server-id: worker1}\n10.78.0.91:",
        )
        .with("san.yml", "network-groups: [{name: SAN, component-endpoints: [vsa]}]\nnetworks: [{name: SAN-NET, network-group: SAN, vlanid: 9, cidr: 10.9.0.0/24}]");
    let folder = Folder(cloud.on_disk());
    folder.import("persistent_state");
    let zone = folder.file("out/dns/demo.internal.zone");
    assert!(zone.contains("demo-main-worker0007-san IN A 10.9.0.8"), "{zone}");
    assert!(zone.contains("demo-main-worker0007-vsa-blk-san IN A 10.9.0.7"), "{zone}");
}
