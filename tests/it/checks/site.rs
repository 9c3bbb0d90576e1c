//! The rules on the IR, drawn through formats other than Ardana's.

use super::findings;
use crate::support::{Fixture, devops, project};

/// A template with two switches and one node, which has these parameters.
fn node(params: &str) -> Fixture {
    devops(&format!("
        env_name: lab
        address_pools: {{a: {{net: 10.0.1.0/24}}}}
        groups:
          - name: rack
            driver: {{name: devops.driver.libvirt}}
            l2_network_devices: {{a: {{address_pool: a}}, b: {{}}}}
            nodes:
              - name: web
                role: web
                params:
                  interfaces: [{{label: eth0, l2_network_device: a}}, {{label: eth1, l2_network_device: b}}]
                  {params}
    "))
}

fn cells(cells: &str) -> Fixture {
    node(&format!("vcpu: 2\n                  memory: 2048\n                  numa: [{cells}]"))
}

#[test]
fn machines() {
    insta::assert_snapshot!(findings([
        (
            "one disk name twice",
            node("volumes: [{name: system, capacity: 9}, {name: system, capacity: 9}]")
        ),
        ("a bond across switches", node("network_config: {bond0: {parents: [eth0, eth1]}}")),
        (
            "a cell with a CPU too many",
            cells("{cpus: '0', memory: 1024}, {cpus: 1-2, memory: 1024}")
        ),
        ("a CPU in two cells", cells("{cpus: 0-1, memory: 1024}, {cpus: '1', memory: 1024}")),
        ("cells that do not add up", cells("{cpus: '0', memory: 1024}, {cpus: '1', memory: 512}")),
        ("a cell that is no range", cells("{cpus: all, memory: 2048}")),
    ]));
}

#[test]
fn networks() {
    let site = |networks: &str, nodes: &str| {
        project(&format!("networks: {{{networks}}}\nnodes: {{{nodes}}}"))
    };
    insta::assert_snapshot!(findings([
        ("one pool on two bridges", node("").edit("lab.yaml", "b: {}", "b: {address_pool: a}")),
        (
            "an unused pool",
            node("").edit("lab.yaml", "{a: {net", "{spare: {net: 10.0.2.0/24}, a: {net")
        ),
        (
            "overlapping subnets",
            site("a: {cidr: 10.0.0.0/16}, b: {cidr: 10.0.1.0/24}", "web: {networks: [a, b]}")
        ),
        (
            "one VLAN twice",
            site("a: {vlan: 10}, b: {vlan: 10}", "web: {interfaces: {eth0: {vlans: [a, b]}}}")
        ),
        (
            "a VLAN above its port's MTU",
            site(
                "a: {mtu: 1400}, b: {vlan: 10, mtu: 9000}",
                "web: {interfaces: {eth0: {network: a, vlans: [b]}}}"
            )
        ),
    ]));
}

#[test]
fn names_that_meet_in_dns() {
    let twin = "nodes:\n      - {name: WEB_, role: web, params: {interfaces: [{label: eth0, l2_network_device: a}]}}";
    insta::assert_snapshot!(node("").edit("lab.yaml", "nodes:", twin).emit("ir").human());
}

#[test]
fn a_warning_can_be_allowed_on_its_line() {
    let spare = "{spare: {net: 10.0.2.0/24}, a: {net: 10.0.1.0/24}} # rackc: allow(unused)";
    assert_eq!(node("").edit("lab.yaml", "{a: {net: 10.0.1.0/24}}", spare).emit("ir").short(), "");
}
