//! Routes and segments.

use serde_json::{Value, json};

use crate::devops::{items, lan, nodes, text};
use crate::support::project;

fn routes(node: &Value) -> Vec<String> {
    let line = |route: &Value| ["to", "via", "link"].map(|key| text(&route[key])).join(" ");
    items(&node["routes"]).iter().map(line).collect()
}

#[test]
fn a_node_has_routes_to_the_networks_that_it_is_not_on() {
    let ir = project(
        "
        networks:
          wan: {cidr: [10.0.0.0/24, 'fd00::/64'], nat: true}
          front: {cidr: 10.1.0.0/24, routes: [back]}
          back: {cidr: 10.2.0.0/24}
        nodes:
          web: {networks: [wan, front]}
          both: {networks: [front, back]}
    ",
    )
    .emit("ir")
    .ir();
    let expected = ["0.0.0.0/0 10.0.0.1 eth0", "::/0 fd00::1 eth0", "10.2.0.0/24 10.1.0.1 eth1"];
    assert_eq!(routes(&ir["nodes"][0]), expected);
    assert_eq!(routes(&ir["nodes"][1]), [""; 0]);
    assert!(items(&ir["routers"]).contains(&json!({"networks": ["front", "back"]})));
}

#[test]
fn the_node_that_is_the_gateway_has_no_route_through_itself() {
    let fixture = lan("ip_reserved: {gateway: 2}", &nodes("a b"));
    let ir =
        fixture.edit("lab.yaml", "pool: lan", "pool: lan, forward: {mode: nat}").emit("ir").ir();
    assert_eq!(routes(&ir["nodes"][0]), [""; 0]);
    assert_eq!(routes(&ir["nodes"][1]), ["0.0.0.0/0 10.0.0.2 eth0"]);
}

#[test]
fn a_port_plugs_into_its_untagged_network_or_else_into_a_shared_trunk() {
    let ir = project(
        "
        networks: {lan: {}, a: {vlan: 10}, b: {vlan: 20}, c: {vlan: 30}}
        nodes:
          one: {interfaces: {eth0: {network: lan, vlans: [c]}, eth1: {vlans: [b]}}}
          two: {interfaces: {eth0: {vlans: [b, a]}}}
    ",
    )
    .emit("ir")
    .ir();
    let ports = items(&ir["nodes"]).iter().flat_map(|node| items(&node["ports"]));
    let plugged: Vec<_> = ports.map(|port| text(&port["segment"])).collect();
    assert_eq!(plugged, ["lan", "trunk-a", "trunk-a"]);
    let uplinks = items(&ir["segments"]).iter().flat_map(|segment| {
        let name = text(&segment["name"]);
        let line = move |it: &Value| format!("{name} on {}.{}", text(&it["segment"]), it["vlan"]);
        items(&segment["uplinks"]).iter().map(line)
    });
    assert_eq!(uplinks.collect::<Vec<_>>(), ["a on trunk-a.10", "b on trunk-a.20", "c on lan.30"]);
}

#[test]
fn one_tag_for_two_networks_on_one_switch_is_a_warning() {
    let run = project(
        "
        networks: {lan: {}, a: {vlan: 10}, b: {vlan: 10}}
        nodes:
          one: {interfaces: {eth0: {network: lan, vlans: [a]}}}
          two: {interfaces: {eth0: {network: lan, vlans: [b]}}}
    ",
    )
    .emit("ir");
    assert_eq!(run.codes(), ["vlan-clash"]);
    assert!(!run.0.has_errors());
}
