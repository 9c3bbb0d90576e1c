//! The address itself: its allocation, names and holders, and keepalived.

use serde_json::json;

use super::{assert_has_lines, assert_reports, pair};
use crate::support::{Fixture, ardana, project};

fn with_key(key: &str, value: &str) -> Fixture {
    pair("").set(&format!("floating_addresses.www.{key}"), value)
}

#[test]
fn it_is_allocated_after_the_nodes_and_stays_when_they_grow() {
    let first = pair("").compile();
    assert_eq!((first.short().as_str(), &first.ir()["vips"][0]["ip"]), ("", &json!("10.0.0.6")));
    let lock = &first.0.lock_file().unwrap().content;
    let grown = pair("").with("rackc.lock", lock).set("nodes.web.count", "3").compile().ir();
    assert_eq!([&grown["vips"][0]["ip"], &grown["nodes"][4]["address"]], ["10.0.0.6", "10.0.0.7"]);
}

#[test]
fn its_names_and_those_of_its_proxies_are_in_dns() {
    let run = pair("
        proxies: [{name: a, bind: www, port: 80, role: web, hosts: [shop, web-1, mail, shop.example.org]}]
        dns: {records: [{name: mail, value: 192.0.2.1}]}
    ")
    .set("floating_addresses.www.names", "[api, '*.apps', '@']")
    .compile();
    let zone = run.file("dns/example.net.zone");
    let records = zone.lines().filter_map(|line| line.strip_suffix(" IN A 10.0.0.6"));
    assert_eq!(records.collect::<Vec<_>>(), ["*.apps", "@", "api", "shop"]);
    assert_has_lines(run.file("dns/0.0.10.in-addr.arpa.zone"), &["6 IN PTR api.example.net."]);
}

#[test]
fn each_holder_gets_its_own_keepalived_file() {
    let run = pair("proxies: [{name: shop, bind: www, port: 80, role: web}]").compile();
    insta::assert_snapshot!(run.file("keepalived/lb-2/keepalived.conf"));
    assert_has_lines(run.file("keepalived/lb-1/keepalived.conf"), &["priority 200", "10.0.0.3"]);
}

#[test]
fn an_address_without_proxies_does_not_wait_for_haproxy() {
    let run = pair("").compile();
    assert!(!run.file("keepalived/lb-1/keepalived.conf").contains("haproxy"));
    assert!(!run.paths().iter().any(|path| path.starts_with("haproxy/")));
}

#[test]
fn a_node_in_maintenance_yields_and_one_that_is_gone_holds_nothing() {
    let resting = pair("").set("nodes.lb-1.status", "maintenance").compile();
    assert_has_lines(resting.file("keepalived/lb-1/keepalived.conf"), &["priority 100"]);
    let gone = pair("").set("nodes.lb-1.status", "decommissioned").compile();
    assert_eq!(gone.ir()["vips"][0]["nodes"], json!(["lb-2"]));
}

#[test]
fn a_dual_stack_has_an_address_of_each_family() {
    let dual = |address: &str| {
        let site = pair("proxies: [{name: shop, bind: www, port: 80, role: web}]");
        let site = site.set("networks.lan.cidr", "[10.0.0.0/24, 'fd00::/64']");
        site.set("floating_addresses.www.address", address).compile()
    };
    for (address, second) in [("80", "fd00::50"), ("['fd00::9', 10.0.0.80]", "fd00::9")] {
        let binds =
            ["10.0.0.80", &format!("[{second}]")].map(|ip| format!("bind {ip}:80 transparent"));
        let run = dual(address);
        assert_has_lines(run.file("haproxy/lb-1/haproxy.cfg"), &[&binds[0], &binds[1]]);
        assert_has_lines(run.file("dns/example.net.zone"), &[&format!("www IN AAAA {second}")]);
    }
    assert_eq!(dual("[10.0.0.80, 10.0.0.81]").codes(), ["invalid-value"]);
}

#[test]
fn router_ids_differ_where_last_bytes_do_not() {
    let site = with_key("address", "10.0.0.80").set("networks.lan.cidr", "10.0.0.0/22");
    let site = site.set("floating_addresses.api", "{network: lan, role: web, address: 10.0.1.80}");
    let vips = &site.compile().ir()["vips"];
    assert_eq!([&vips[0]["router_id"], &vips[1]["router_id"]], [80, 255]);
    let site = site.set("floating_addresses.www.router_id", "7");
    assert_reports(&site.set("floating_addresses.api.router_id", "7"), "have the router id 7");
}

#[test]
fn a_new_address_never_takes_a_running_ones_router_id() {
    let site = pair("").set("networks.lan.cidr", "10.0.0.0/22");
    let site = site.set("floating_addresses.new", "{network: lan, role: web, address: 10.0.1.80}");
    let lock = site.compile().0.lock_file().unwrap().content.clone();
    let grown = site.with("rackc.lock", &lock).set("floating_addresses.www.address", "10.0.0.80");
    let grown = grown.edit("rackc.lock", "  www: 6\n", "").compile().ir();
    assert_eq!([&grown["vips"][0]["router_id"], &grown["vips"][1]["router_id"]], [255, 80]);
}

#[test]
fn maintenance_moves_the_address_without_preemption_too() {
    let waits = |site: &Fixture| {
        site.compile().file("keepalived/lb-2/keepalived.conf").contains("nopreempt")
    };
    let site = pair("settings: {keepalived: {preempt: false}}");
    assert!(waits(&site) && !waits(&site.set("nodes.lb-1.status", "maintenance")));
}

#[test]
fn answers_leave_through_the_addresss_own_gateway() {
    let file = |site: &Fixture| site.compile().file("keepalived/lb-1/keepalived.conf").to_owned();
    let site = pair("").set("networks.lan.gateway", "1");
    let lines =
        ["0.0.0.0/0 via 10.0.0.1 dev eth0 table 1001", "from 10.0.0.6 table 1001 priority 1001"];
    assert_has_lines(&file(&site), &lines);
    assert!(!file(&site.set("networks.lan.default_route", "true")).contains("table"));
}

#[test]
fn it_is_on_the_subnet_of_its_holders_rack() {
    let site = project(
        "
        networks: {lan: {}}
        racks: {r1: {networks: {lan: 10.0.1.0/24}}, r2: {networks: {lan: 10.0.2.0/24}}}
        nodes: {lb: {count: 2, role: lb, rack: r2, networks: [lan]}}
        floating_addresses: {www: {network: lan, role: lb}}
    ",
    );
    assert_eq!(site.compile().ir()["vips"][0]["ip"], "10.0.2.4");
    assert_reports(
        &site.set("nodes.lb.rack", "[r1, r2]"),
        "cannot move between `lan-r1` and `lan-r2`",
    );
}

#[test]
fn each_mistake_is_reported_once() {
    let proxy = "[{name: shop, bind: www, port: 80, role: web}]";
    for (site, wanted) in [
        (with_key("network", "lna"), "no network named `lna`"),
        (with_key("role", "balancr"), "no node holds `www`"),
        (with_key("address", "9").set("nodes.web-1.addresses.lan", "9"), "assigned twice"),
        (with_key("address", "10.9.0.1"), "10.9.0.1"),
        (with_key("names", "web-1"), "both named `web-1.example.net`"),
        (with_key("names", "a*b"), "needs a host name"),
        (with_key("address", "200").set("networks.lan.dynamic", "[190, 210]"), "DHCP may hand out"),
        (pair("").set("nodes.lb-2.networks", "[]"), "`lb-2` has no address on `lan`"),
    ] {
        assert_reports(&site.set("proxies", proxy), wanted);
    }
}

#[test]
fn a_cloud_neither_hands_the_address_out_nor_filters_it() {
    let heat = with_key("address", "-3").emit("heat").data("heat/heat.yaml");
    assert_eq!(heat["resources"]["lan_network"]["properties"]["port_security_enabled"], false);
    assert_eq!(
        heat["resources"]["lan_subnet"]["properties"]["allocation_pools"],
        json!([{"start": "10.0.0.246", "end": "10.0.0.252"}, {"start": "10.0.0.254", "end": "10.0.0.254"}])
    );
}

#[test]
fn an_ardana_cloud_gets_its_nodes_files_on_request() {
    let run = ardana("").emit("haproxy,keepalived,ir");
    let vip = &run.ir()["vips"][0];
    let (ip, node) = (vip["ip"].as_str().unwrap(), vip["nodes"][0].as_str().unwrap());
    assert_has_lines(run.file(&format!("keepalived/{node}/keepalived.conf")), &[ip, "haproxy"]);
    let bind = format!("bind {ip}:5000 transparent");
    assert_has_lines(run.file(&format!("haproxy/{node}/haproxy.cfg")), &[&bind]);
}
