//! What the Ardana Heat generator got wrong, or crashed on.

use serde_json::{Value, json};

use super::{planes, racks, starter};
use crate::support::Fixture;

#[track_caller]
fn stack(fixture: Fixture) -> Value {
    fixture.emit("heat").data("heat/heat.yaml")
}

fn properties<'a>(stack: &'a Value, key: &str) -> &'a Value {
    &stack["resources"][key]["properties"]
}

fn keys_with<'a>(stack: &'a Value, part: &str) -> Vec<&'a str> {
    let keys = stack["resources"].as_object().unwrap().keys();
    keys.map(String::as_str).filter(|key| key.contains(part)).collect()
}

fn networks(old: &str, new: &str) -> Fixture {
    racks().edit("data/networks.yml", old, new)
}

#[test]
fn the_netmask_picks_one_conf_network_among_those_of_its_class() {
    let run = racks().emit("ir");
    let ir = run.ir();
    let conf =
        ir["networks"].as_array().unwrap().iter().filter(|it| it["purpose"] == "provisioning");
    assert_eq!(conf.map(|it| &it["name"]).collect::<Vec<_>>(), ["INSTALL-NET"]);
}

#[test]
fn each_server_joins_the_network_of_its_rack() {
    let stack = stack(racks());
    assert_eq!(keys_with(&stack, "kvm1_hed1_vlan"), ["kvm1_hed1_vlan20_port"]);
    assert_eq!(
        properties(&stack, "kvm2_hed1_vlan21_port")["network"]["get_resource"],
        "management_rack2_network"
    );
}

#[test]
fn networks_with_one_slug_stay_two() {
    let stack = stack(racks().edit("data/control_plane.yml", "APPLIANCE-NET", "public-net").edit(
        "data/networks.yml",
        "APPLIANCE-NET",
        "public-net",
    ));
    let subnets = keys_with(&stack, "public").into_iter().filter(|key| key.ends_with("_subnet"));
    let mut subnets: Vec<_> =
        subnets.map(|key| properties(&stack, key)["cidr"].as_str().unwrap()).collect();
    subnets.sort_unstable();
    assert_eq!(subnets, ["10.20.60.0/24", "203.0.113.0/26"]);
}

#[test]
fn a_route_follows_a_flat_provider_network_into_its_merge() {
    let stack = stack(racks().edit(
        "data/control_plane.yml",
        "vlan, physical_network: tenants, segmentation_id: 60",
        "flat, physical_network: tenants",
    ));
    assert_eq!(properties(&stack, "tenant_subnet")["cidr"], "10.20.60.0/24");
    assert_eq!(
        properties(&stack, "router_ext_tenant_interface")["subnet"]["get_resource"],
        "tenant_subnet"
    );
    assert!(keys_with(&stack, "appliance").is_empty());
}

#[test]
fn the_management_pool_fits_a_small_subnet() {
    let stack = stack(networks("10.20.21.0/24", "10.20.21.0/28"));
    let pools = &properties(&stack, "management_rack2_subnet")["allocation_pools"];
    assert_eq!(*pools, json!([{"start": "10.20.21.3", "end": "10.20.21.14"}]));
}

#[test]
fn a_server_with_only_clients_has_a_flavor_and_no_tags() {
    let stack = stack(starter().set("clm_flavor", "small"));
    let server = properties(&stack, "worker1_server");
    assert_eq!((&server["flavor"], server.get("tags")), (&json!("small"), None));
}

#[test]
fn a_network_in_no_server_group_is_kept_and_merged() {
    let stack = stack(racks().edit("data/servers.yml", " OUTSIDE-NET,", ""));
    assert_eq!(properties(&stack, "outside_subnet")["cidr"], "198.51.100.0/24");
    assert_eq!(
        properties(&stack, "control1_hed3_port")["network"]["get_resource"],
        "outside_network"
    );
}

#[test]
fn server_groups_configuration_data_and_dns_settings_are_optional() {
    let with_nulls = starter()
        .edit("cloudConfig.yml", "name: demo", "name: demo\n  dns-settings:\n  ntp-servers:")
        .with("zz.yml", "server-groups:\nconfiguration-data:");
    let bare = stack(starter());
    assert_eq!(keys_with(&bare, "_server").len(), 2);
    assert_eq!(stack(with_nulls), bare);
}

#[test]
fn a_mistaken_model_gets_one_located_error() {
    let run = racks()
        .edit("data/control_plane.yml", "flat, physical_network", "flat, physical_netwrok")
        .compile();
    assert_eq!(run.codes(), ["unknown-key"]);
    assert!(run.short().starts_with("data/control_plane.yml:32:"), "{}", run.short());
}

#[test]
fn a_provider_network_has_its_gateway_or_its_next_hop() {
    let gateway = |fixture| properties(&stack(fixture), "appliance_subnet")["gateway_ip"].clone();
    assert_eq!(gateway(racks()), "10.20.60.254");
    let stated = racks().edit(
        "data/control_plane.yml",
        "host_routes",
        "gateway_ip: 10.20.60.9\n          host_routes",
    );
    assert_eq!(gateway(stated), "10.20.60.9");
}

#[test]
fn empty_outputs_are_lists_and_the_floating_network_is_the_parameter() {
    let stack = stack(starter());
    assert_eq!(stack["outputs"]["compute-conf-ips"]["value"], json!([]));
    assert_eq!(
        properties(&stack, "admin_floating_ip")["floating_network"],
        json!({"get_param": "floating_network"})
    );
}

#[test]
fn baremetal_may_be_a_cidr() {
    assert_eq!(
        properties(&stack(planes()), "core1_hed1_port")["fixed_ips"][0]["ip_address"],
        "fd00:10::11"
    );
}

#[test]
fn a_conf_bond_without_a_primary_has_its_address_once() {
    let run = racks().edit("data/servers.yml", "primary: hed1, ", "").emit("heat");
    assert_eq!(run.file("heat/heat.yaml").matches(r#"ip_address: "10.20.0.11""#).count(), 1);
}

#[test]
fn every_neutron_network_of_a_physical_network_gets_ports() {
    let second = "neutron_provider_networks:\n        - {name: LAB, provider: [{network_type: vlan, physical_network: tenants, segmentation_id: 61}]}";
    let stack = stack(racks().edit("data/control_plane.yml", "neutron_provider_networks:", second));
    assert_eq!(keys_with(&stack, "kvm1_hed2_vlan").len(), 2);
}

#[test]
fn routes_in_both_directions_make_one_router() {
    assert_eq!(
        stack(networks("{name: BACKUP}", "{name: BACKUP, routes: [STORAGE]}")),
        stack(racks())
    );
}

#[test]
fn being_external_spreads_along_every_route() {
    let stack = stack(networks("{name: BACKUP}", "{name: BACKUP, routes: [PUBLIC]}"));
    assert_eq!(keys_with(&stack, "router_ext_storage"), ["router_ext_storage_interface"]);
    assert!(keys_with(&stack, "router_storage").is_empty());
}

#[test]
fn any_rhel_gets_the_rhel_image() {
    let stack = stack(racks().edit("data/servers.yml", "rhel9-x86_64", "rhel8-x86_64"));
    assert_eq!(properties(&stack, "kvm2_server")["image"], "rhel-9");
}

#[test]
fn ids_that_differ_only_in_case_stay_two_servers() {
    let stack = stack(racks().edit("data/servers.yml", "id: kvm2", "id: KVM1"));
    let servers = keys_with(&stack, "kvm1").into_iter().filter(|key| key.ends_with("_server"));
    assert_eq!(servers.count(), 2);
}
