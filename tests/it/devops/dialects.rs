//! The shapes that a template comes in, and its tags.

use serde_json::json;

use super::{addresses, lab, lan, messages, node, nodes, subnets};
use crate::support::devops;

const GROUPS: &str = "
    - name: rack
      driver: {name: DRIVER}
      l2_network_devices: {lan: {address_pool: lan, forward: {mode: MODE}}}
      nodes: [{name: a, role: web, params: {interfaces: [{label: eth0, l2_network_device: lan}]}}]
";

#[test]
fn both_dialects_and_a_bare_file_give_one_site() {
    let settings = |pool: &str, driver, mode| {
        let groups = GROUPS.replace("DRIVER", driver).replace("MODE", mode);
        format!("    env_name: lab\n    address_pools: {{lan: {pool}}}\n    groups:{groups}")
    };
    let spec = settings(
        "{net: 10.0.0.64/26, params: {gateway: 10.0.0.66, tag: 7, ip_ranges: [[10.0.0.70, 10.0.0.80]]}}",
        "devops.driver.libvirt.libvirt_driver",
        "hostonly",
    );
    let shipped = settings(
        "{net: '10.0.0.64/26:26', params: {ip_reserved: {gateway: +2}, vlan_start: 7, ip_ranges: {default: [6, 16]}}}",
        "devops.driver.libvirt",
        "null",
    );
    let bare = devops(&shipped).emit("ir").ir();
    assert_eq!(bare["networks"][0]["gateway"], "10.0.0.66");
    assert_eq!(bare, devops(&format!("template:\n  devops_template:\n{spec}")).emit("ir").ir());
    let included =
        "aliases: {x: 1}\ntemplate: {slaves: 3, devops_settings: !include lab/bare.yaml}";
    assert_eq!(bare, devops(included).with("lab/bare.yaml", &shipped).emit("ir").ir());
}

#[test]
fn empty_ranges_share_what_is_above_the_gateway() {
    let ranges = |params| lan(params, &nodes("a")).emit("ir").ir()["networks"][0]["ranges"].take();
    let range =
        |first, last| json!({"first": format!("10.0.0.{first}"), "last": format!("10.0.0.{last}")});
    assert_eq!(
        ranges("ip_ranges: [~, ~, ~]"),
        json!({"default": range(2, 85), "floating": range(86, 169), "floating-2": range(170, 254)})
    );
    assert_eq!(ranges("gateway: -2, ip_ranges: [~]"), json!({"default": range(1, 253)}));
}

#[test]
fn only_the_dhcp_range_decides_where_addresses_start() {
    let first = |ranges| addresses(&lan(ranges, &nodes("a")).emit("ir"));
    assert_eq!(first("ip_ranges: {rack: [50, 60]}"), "a=10.0.0.2");
    assert_eq!(first("ip_ranges: {rack: [50, 60], dhcp: [+90, -10]}"), "a=10.0.0.90");
}

#[test]
fn a_pool_walks_its_blocks_in_order_and_ignores_host_bits() {
    let pools = "a: &pool {net: '10.9.0.7/24,10.1.0.0/16:24'}, b: *pool, c: *pool";
    assert_eq!(
        subnets(&lab(pools, "", "").emit("ir")),
        "a=10.9.0.0/24 b=10.1.0.0/24 c=10.1.1.0/24"
    );
}

#[test]
fn a_pool_too_small_for_the_defaults_is_no_error() {
    let run = lab("a: {net: '10.0.0.0/24:31'}, b: {net: 10.1.0.1/32}", "", "").emit("ir");
    assert_eq!(subnets(&run), "a=10.0.0.0/31 b=10.1.0.1/32");
}

#[test]
fn a_variable_can_hold_a_list_and_leave_a_value_empty() {
    let mut fixture = lan(
        "",
        "{name: a, role: web, params: {interfaces: !os_env NICS, memory: !os_env 'MEMORY, 512'}}",
    );
    let nics = "[{label: x, l2_network_device: lan, mac_address: 52:54:00:11:22:33}]";
    fixture.variables = vec![("NICS".into(), nics.into()), ("MEMORY".into(), String::new())];
    let node = fixture.emit("ir").ir()["nodes"][0].take();
    assert_eq!(node["ports"][0]["mac"], "52:54:00:11:22:33");
    assert_eq!(node["machine"]["memory"], 1024 << 20);
}

#[test]
fn unknown_keys_are_errors_only_where_fuel_devops_refused_them() {
    let with = |place: &str| {
        let params =
            "volumes: [{name: disk, capacity: 1}], memory: 512, numa: [{cpus: '0', memory: 512}]";
        let fixture = lan("tag: 0", &node("a", &["lan"], params));
        messages(&fixture.edit("lab.yaml", place, &format!("zzz: 1, {place}")).emit("ir"))
    };
    for place in ["tag: 0", "address_pool: lan", "volumes:", "name: disk"] {
        assert_eq!(with(place), "Error unknown-key: unknown key `zzz`\n", "{place}");
    }
    for place in ["net:", "name: devops", "name: a", "label:", "cpus:"] {
        assert_eq!(with(place), "", "{place}");
    }
}

#[test]
fn nodes_can_be_a_mapping_by_name() {
    let listed = super::lab("", "", "{name: b, role: r}, {name: a, role: s, params: {vcpu: 2}}");
    let mapped = listed.clone().edit(
        "lab.yaml",
        "[{name: b, role: r}, {name: a, role: s, params: {vcpu: 2}}]",
        "{b: {role: r}, a: {role: s, params: {vcpu: 2}}}",
    );
    assert_eq!(mapped.emit("ir").ir(), listed.emit("ir").ir());
    assert_eq!(
        mapped.edit("lab.yaml", "{role: r", "{name: c, role: r").emit("ir").codes(),
        ["conflict"]
    );
}

#[test]
fn a_fixed_pool_of_hardware_without_a_gateway_draws_a_note() {
    let pools = "a: {net: 10.1.0.0/26}, b: {net: 10.2.0.0/26, params: {gateway: 10.2.0.9}}, c: {net: '10.3.0.0/16:24'}";
    let lab =
        super::lab(pools, "a: {address_pool: a}, b: {address_pool: b}, c: {address_pool: c}", "");
    assert!(!lab.emit("ir").codes().contains(&"incomplete"));
    let run = lab
        .edit("lab.yaml", "devops.driver.libvirt", "ipmi")
        .set("lint.allow", "[unused, inconsistent]")
        .emit("ir");
    assert_eq!(
        run.short(),
        "lab.yaml:2:26: note[incomplete]: the fixed pool `a` names no gateway\n"
    );
}
