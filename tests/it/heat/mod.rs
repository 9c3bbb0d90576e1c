//! What the Heat templates must say for a stack to live through changes. `tests/cloud` runs them.

mod addresses;
mod entrance;
mod model;
mod obstacles;
mod parts;

use serde_json::{Value, json};

use crate::support::{Fixture, Run, project};

fn tiny_ardana() -> Fixture {
    crate::support::folder("tests/cloud/models/ardana")
}

#[track_caller]
fn properties(run: &Run, key: &str) -> Value {
    let found = run.data("heat/heat.yaml")["resources"][key]["properties"].take();
    assert!(found.is_object(), "no {key} in {}", run.file("heat/heat.yaml"));
    found
}

/// The fixture, with the lock file that compiling `earlier` leaves.
fn after(earlier: &Fixture, fixture: Fixture) -> Fixture {
    let folder = earlier.on_disk();
    assert_eq!(crate::support::rackc(&folder, "compile -t ir").status, 0);
    fixture.with("rackc.lock", &std::fs::read_to_string(folder.path().join("rackc.lock")).unwrap())
}

#[test]
fn new_user_data_does_not_replace_the_server() {
    let run = project("networks: {lan: {}}\nnodes: {web: {networks: [lan], image: a.qcow2}}")
        .emit("heat");
    assert_eq!(properties(&run, "web_server")["user_data_update_policy"], "IGNORE");
}

#[test]
fn every_node_has_its_addresses_in_an_output_and_a_login_through_the_first() {
    let run = project(
        "
        networks: {back: {cidr: 10.1.0.0/24}, lan: {cidr: [10.0.0.0/24, 'fd00::/64'], nat: true}}
        ssh_keys: [ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIFirstFirstFirstFirstFirstFirstFirstFirstFir]
        nodes: {db: {networks: [back]}, web: {networks: [lan, back], image: a.qcow2}}
        ",
    )
    .emit("heat");
    assert_eq!(
        run.data("heat/heat.yaml")["outputs"]["node-addresses"]["value"],
        json!({
            "db": {"back": ["10.1.0.2"]},
            "web": {"back": ["10.1.0.3"], "lan": ["10.0.0.2"], "lan-v6": ["fd00::2"]},
        })
    );
    let manifest = run.data("heat/stacks.json");
    assert_eq!(
        (&manifest["entrance"], &manifest["home_subnet"]),
        (&json!("web"), &json!("lan_subnet"))
    );
    assert_eq!(manifest["logins"][0], json!({"host": "db", "address": "10.1.0.2", "user": null}));
    assert_eq!(
        manifest["logins"][1],
        json!({"host": "web", "address": "10.0.0.2", "user": "rackc"})
    );
}

#[test]
fn a_flat_neutron_network_takes_the_place_of_its_carriers_subnet() {
    for (list, gateway, is_routed) in [
        ("neutron_external_networks", "gateway", true),
        ("neutron_provider_networks", "gateway_ip", false),
    ] {
        let neutron = format!(
            "configuration-data:
              - name: N
                services: [neutron]
                data:
                  {list}:
                    - {{name: floats, cidr: 172.20.0.0/16, {gateway}: 172.20.0.9,
                        provider: [{{network_type: flat, physical_network: outside}}]}}"
        );
        let tagged =
            "suffix: data, tags: [{neutron.networks.flat: {provider-physical-network: outside}}]";
        let run = tiny_ardana()
            .with("neutron.yml", &format!("product: {{version: 2}}\n{neutron}"))
            .edit("cloud.yml", "suffix: data", tagged)
            .edit("cloud.yml", "    clusters:", "    configuration-data: [N]\n    clusters:")
            .emit("heat,ir");
        let subnet = properties(&run, "data_subnet");
        assert_eq!(
            (&subnet["cidr"], &subnet["gateway_ip"]),
            (&json!("172.20.0.0/16"), &json!("172.20.0.9"))
        );
        let text = run.file("heat/heat.yaml");
        assert!(!text.contains("floats"), "{text}");
        assert_eq!(text.contains("router_ext_data_interface"), is_routed);
        // Ardana still gives its servers addresses from the model's subnet.
        assert!(run.file("ir/model.json").contains("\"10.6.0."));
    }
}
