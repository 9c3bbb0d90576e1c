//! A fresh allocation avoids every address that the model gives to something else.

use super::{following, held};
use crate::support::{Fixture, project};

fn site(keys: &str) -> Fixture {
    project(&format!(
        "networks: {{lan: {{cidr: 10.0.0.0/24}}}}\nnodes: {{web: {{networks: [lan], role: web}}}}\n{keys}"
    ))
}

const MENTIONS: [&str; 13] = [
    "install: {url: 'http://10.0.0.2/site'}",
    "resolvers: [10.0.0.2]",
    "ntp_servers: [10.0.0.2]",
    "install: {boot_server: 10.0.0.2}",
    "install: {kickstart_url: 'http://10.0.0.2:8080/ks'}",
    "dns: {records: [{name: nas, value: 10.0.0.2}]}",
    "dns: {records: [{name: 2.0.0.10.in-addr.arpa., type: PTR, value: nas.example.net.}]}",
    "proxies: [{name: www, port: 80, role: web, bind: 10.0.0.2}]",
    "defaults: {os_url: 'nfs:10.0.0.2:/rocky'}",
    "defaults: {bmc: 10.0.0.2}",
    "libvirt: {connection: 'qemu+ssh://root@10.0.0.2/system'}",
    "triton: {owner: &id 5b1f0c1e-7c55-4e0a-9d53-0a6c2f4e8b11, compute_nodes: {cn: {uuid: *id, address: 10.0.0.2}}}",
    "targets: [log]\nsettings: {log: {server: 10.0.0.2}}\n#> log/target.yaml\nsettings: {server: address}",
];

#[test]
fn a_new_node_gets_none_of_them() {
    for keys in MENTIONS {
        assert_eq!(held(&site(keys).emit("ir")), "web=10.0.0.3", "{keys}");
    }
    let dual = site("resolvers: ['fd00::2']\ninstall: {kickstart_url: 'http://[fd00::3]/ks'}");
    assert_eq!(held(&dual.set("networks.lan.cidr", "fd00::/64").emit("ir")), "web=fd00::4");
    let name = format!("2.{}d.f.ip6.arpa.", "0.".repeat(29));
    let pointer =
        site(&format!("dns: {{records: [{{name: {name}, type: PTR, value: nas.net.}}]}}"));
    assert_eq!(held(&pointer.set("networks.lan.cidr", "fd00::/64").emit("ir")), "web=fd00::3");
}

#[test]
fn a_node_that_holds_one_keeps_it() {
    for keys in MENTIONS {
        let written = site(keys).set("nodes.web.addresses.lan", "10.0.0.2");
        for run in [written, following(&site(""), site(keys))].map(|fixture| fixture.emit("ir")) {
            assert_eq!(held(&run), "web=10.0.0.2", "{keys}");
            let expected = if keys.contains("bmc") { &["inconsistent"][..] } else { &[] };
            assert_eq!(run.codes(), expected, "{keys}");
        }
    }
}

#[test]
fn a_pool_that_is_full_without_them_says_why() {
    let said = site("resolvers: [10.0.0.2]")
        .set("networks.lan", "{cidr: 10.0.0.0/30, nat: true}")
        .emit("ir")
        .human();
    assert!(
        said.contains("pool-exhausted") && said.contains("uses `10.0.0.2` for something else"),
        "{said}"
    );
}

#[test]
fn two_listeners_on_one_address_and_port_are_reported() {
    let said = |first: &str, second: &str| {
        site(&format!(
            "proxies: [{{name: shop, role: web, {first}}}, {{name: api, role: web, {second}}}]"
        ))
        .emit("ir")
        .short()
    };
    assert_eq!(
        said("port: 443", "port: 443"),
        "rackc.yaml:3:76: warning[inconsistent]: `shop` and `api` both listen on port 443\n"
    );
    assert!(said("port: 443", "port: 443, bind: 0.0.0.0").contains("both listen"));
    assert!(
        said("port: 443, bind: 10.0.0.9", "port: 443, bind: 10.0.0.9").contains("443 of 10.0.0.9")
    );
    assert_eq!(
        said("port: 443, bind: 10.0.0.8", "port: 443, bind: 10.0.0.9")
            + &said("port: 80", "port: 443"),
        ""
    );
}

#[test]
fn the_server_that_holds_the_plugins_is_avoided() {
    let model = "networks: {lan: {cidr: 10.0.0.0/24}}\nnodes: {a: {networks: [lan], role: controller}}\ncluster: {master_ip: 10.0.0.2}";
    assert_eq!(project(model).emit("ir").ir()["nodes"][0]["address"], "10.0.0.3");
}
