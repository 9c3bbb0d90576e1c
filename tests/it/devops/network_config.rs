//! Links, tags and addresses that only `network_config` asks for.

use insta::assert_snapshot;

use super::{addresses, items, lab, messages, node, text};
use crate::support::{Fixture, Run};

/// `lan` has a device. `tagged`, `plain` and `other` have none, and only `tagged` has a VLAN.
fn configured(nodes: &[String]) -> Fixture {
    let pools = "lan: &pool {net: '10.0.0.0/16:24'}, plain: *pool, other: *pool, \
                 tagged: {<<: *pool, params: {vlan_start: 100, vlan_end: 102}}";
    let named = "{fuelweb_admin: lan, plain: plain, other: other, tagged: tagged}";
    lab(pools, "lan: {address_pool: lan}, trunk: {}", &nodes.concat()).edit(
        "lab.yaml",
        "    nodes:",
        &format!("    network_pools: {named}\n    nodes:"),
    )
}

fn on(name: &str, devices: &[&str], config: &str) -> String {
    node(name, devices, &format!("network_config: {{{config}}}"))
}

fn links(run: &Run, node: &str) -> String {
    let ir = run.ir();
    let node = items(&ir["nodes"]).iter().find(|it| it["name"] == node).unwrap();
    let links = items(&node["links"]).iter();
    let links = links.map(|link| format!("{}={}", text(&link["name"]), text(&link["network"])));
    links.collect::<Vec<_>>().join(" ")
}

#[test]
fn a_bond_carries_pools_that_have_no_device() {
    let bond = "bond0: {parents: [eth0, eth1], networks: [tagged, plain, other]}";
    let run = configured(&[on("a", &["trunk", "trunk"], bond)]).emit("ir");
    assert_eq!(links(&run, "a"), "bond0.100=tagged bond0=plain bond0.103=other");
    assert_eq!(addresses(&run), "a=10.0.3.2,10.0.1.2,10.0.2.2");
}

#[test]
fn these_addresses_come_after_those_of_fuel_devops() {
    let nodes = [on("a", &["trunk"], "eth0: {networks: [fuelweb_admin]}"), on("b", &["lan"], "")];
    assert_eq!(addresses(&configured(&nodes).emit("ir")), "a=10.0.0.3 b=10.0.0.2");
}

#[test]
fn a_pool_without_room_for_them_is_only_a_warning() {
    let nodes = ["a", "b", "c", "d"].map(|name| on(name, &["lan"], "eth0: {networks: [plain]}"));
    let small = "plain: {<<: *pool, params: {ip_ranges: {dhcp: [2, 4]}, ip_reserved: {rack_d: 3}}}";
    let run = configured(&nodes).edit("lab.yaml", "plain: *pool", small).emit("ir");
    assert_eq!(
        addresses(&run),
        "a=10.0.0.2,10.0.1.2 b=10.0.0.3,10.0.1.4 c=10.0.0.4 d=10.0.0.5,10.0.1.3"
    );
    assert_eq!(messages(&run), "Warning no-effect: `plain` has no address left for `c`\n");
}

#[test]
fn whether_a_link_is_tagged_does_not_depend_on_other_nodes() {
    let alone = on("a", &["trunk"], "eth0: {networks: [plain]}");
    let sharing = on("b", &["lan"], "eth0: {networks: [plain]}");
    for nodes in [[alone.clone(), sharing.clone()], [sharing, alone]] {
        let run = configured(&nodes).emit("ir");
        assert_eq!([links(&run, "a"), links(&run, "b")], ["eth0=plain", "eth0=lan eth0.103=plain"]);
    }
}

#[test]
fn a_device_gives_its_pool_the_tag_that_it_has_on_its_parent() {
    let child = "trunk: {address_pool: plain, parent_iface: {l2_net_dev: lan, tag: 7}}";
    let fixture = configured(&[on("a", &["lan"], "eth0: {networks: [plain]}")]);
    let run = fixture.edit("lab.yaml", "trunk: {}", child).emit("ir");
    assert_eq!(links(&run, "a"), "eth0=lan eth0.7=plain");
}

#[test]
fn the_admin_network_chooses_the_boot_port() {
    let node = on("a", &["trunk", "lan"], "eth1: {networks: [fuelweb_admin]}");
    let ports = configured(&[node]).emit("ir").ir()["nodes"][0]["ports"].take();
    assert_eq!([&ports[0]["boot"], &ports[1]["boot"]], [false, true]);
}

#[test]
fn no_mistake_in_it_is_an_error() {
    let config = "eth9: {networks: [plain]}, eth0: {networks: [plian], parents: [eth1]}, \
                  bond0: {parents: [eth1, eth2, eth7], aggregation: balance-slb}";
    let run = configured(&[on("a", &["lan", "trunk", "trunk"], config)]).emit("ir");
    assert!(!run.0.has_errors());
    assert_snapshot!(messages(&run), @r"
    Warning no-effect: `network_config` names `eth9`, which is no interface of the node
    Warning no-effect: `eth0` is an interface, so it cannot have `parents`
    Warning no-effect: `plian` is not in the `network_pools` of `rack`
    Warning unknown-name: there is no unbonded interface named `eth7`
    Warning invalid-value: Linux has no bond mode `balance-slb`
    ");
}
