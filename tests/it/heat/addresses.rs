//! The addresses that Neutron may take for itself.

use serde_json::{Value, json};

use super::{after, properties, tiny_ardana};
use crate::support::{Fixture, Run, project};

fn lab(cidr: &str, nodes: &str) -> Fixture {
    project(&format!(
        "networks: {{lan: {{cidr: '{cidr}', nat: true}}}}\ndefaults: {{networks: [lan]}}\nnodes: {{{nodes}}}"
    ))
}

fn pools(run: &Run, key: &str) -> Vec<String> {
    let pools = properties(run, key)["allocation_pools"].take();
    let text = |pool: &Value| format!("{}-{}", pool["start"], pool["end"]).replace('"', "");
    pools.as_array().into_iter().flatten().map(text).collect()
}

fn address(run: &Run, node: &str) -> Value {
    properties(run, &format!("{node}_eth0_port"))["fixed_ips"][0]["ip_address"].take()
}

#[test]
fn the_pool_stays_at_the_top_while_the_site_grows() {
    for (cidr, most, pool) in [
        ("10.0.0.0/24", 245, "10.0.0.247-10.0.0.254"),
        ("10.0.0.0/29", 4, "10.0.0.6-10.0.0.6"),
        ("fd00::/64", 300, "fd00::ffff:ffff:ffff:fff7-fd00::ffff:ffff:ffff:fffe"),
    ] {
        for count in [1, 2, most] {
            let run = lab(cidr, &format!("web: {{count: {count}}}")).emit("heat");
            assert_eq!(pools(&run, "lan_subnet"), [pool]);
        }
    }
}

#[test]
fn the_pool_goes_round_what_the_model_names() {
    let run =
        lab("10.0.0.0/24", "web: {addresses: {lan: 10.0.0.250}}").set("resolvers", "[10.0.0.254]");
    assert_eq!(
        pools(&run.emit("heat"), "lan_subnet"),
        ["10.0.0.245-10.0.0.249", "10.0.0.251-10.0.0.253"]
    );
}

#[test]
fn a_freed_address_is_given_before_the_platforms() {
    let replaced = after(
        &lab("10.0.0.0/29", "web: {count: 3}, old: {}"),
        lab("10.0.0.0/29", "web: {count: 3}, new: {}"),
    );
    let run = replaced.emit("heat");
    assert_eq!(address(&run, "new"), "10.0.0.5");
    assert_eq!(pools(&run, "lan_subnet"), ["10.0.0.6-10.0.0.6"]);
}

#[test]
fn a_full_subnet_keeps_its_nodes_and_loses_dhcp() {
    for (cidr, nodes, last) in [
        ("10.0.0.0/30", "last: {}", "10.0.0.2"),
        ("10.0.0.0/29", "web: {count: 4}, last: {}", "10.0.0.6"),
    ] {
        let run = lab(cidr, nodes).emit("heat");
        assert_eq!(address(&run, "last"), last);
        assert_eq!(properties(&run, "lan_subnet")["enable_dhcp"], false);
        assert!(run.short().contains("has no room for a DHCP port"), "{}", run.short());
    }
}

#[test]
fn an_ardana_model_has_the_generators_pool_until_a_project_names_it() {
    assert_eq!(pools(&tiny_ardana().emit("heat"), "lan_subnet"), ["10.5.0.11-10.5.0.254"]);
    let named = tiny_ardana().with("rackc.yaml", "model: .");
    assert_eq!(pools(&named.emit("heat"), "lan_subnet"), ["10.5.0.247-10.5.0.254"]);
}

#[test]
fn no_pool_holds_an_emulated_bmcs_address() {
    for (bmc, subnet, expected) in [
        ("10.7.0.2", "bmc_subnet", &["10.7.0.247-10.7.0.254"][..]),
        ("10.7.0.254", "bmc_subnet", &["10.7.0.246-10.7.0.253"]),
        ("10.5.0.12", "lan_subnet", &["10.5.0.11-10.5.0.11", "10.5.0.13-10.5.0.254"]),
    ] {
        let run = tiny_ardana()
            .edit("cloud.yml", "10.7.0.2", bmc)
            .set("pxe_boot_enabled", "true")
            .emit("heat");
        assert_eq!(properties(&run, "one_osbmc_port")["fixed_ips"][0]["ip_address"], json!(bmc));
        assert_eq!(pools(&run, subnet), expected);
    }
}
