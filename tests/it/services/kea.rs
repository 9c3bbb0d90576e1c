//! The `kea` target.

use serde_json::{Value, json};

use super::assert_reports;
use crate::support::{Fixture, Run, project};

fn site() -> Fixture {
    project(
        "
        networks:
          lan: {cidr: [10.0.0.0/24, 'fd00::/64'], nat: true}
          far: {cidr: 10.1.0.0/24}
        defaults: {networks: [lan]}
        nodes: {boot: {}, web: {networks: [far]}}
        settings: {kea: {node: boot}}
    ",
    )
}

fn config(run: &Run, version: u8) -> Value {
    let text = run.file(&format!("kea/kea-dhcp{version}.conf"));
    let lines: String = text.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
    serde_json::from_str::<Value>(&lines).unwrap()[format!("Dhcp{version}")].take()
}

#[test]
fn it_has_the_reservations_that_dnsmasq_has() {
    let run = site().compile();
    let subnets = [config(&run, 4)["subnet4"].take(), config(&run, 6)["subnet6"].take()];
    let subnets = subnets.iter().flat_map(|family| family.as_array().unwrap());
    let line = |own: &Value| {
        let ip = own["ip-address"].as_str().map_or(own["ip-addresses"].to_string(), String::from);
        format!("dhcp-host={},{ip},{}", own["hw-address"], own["hostname"]).replace('"', "")
    };
    let mut lines: Vec<_> =
        subnets.flat_map(|own| own["reservations"].as_array().unwrap()).map(line).collect();
    let of_dnsmasq =
        run.file("dhcp/dnsmasq.conf").lines().filter(|own| own.starts_with("dhcp-host"));
    let mut wanted: Vec<_> = of_dnsmasq.collect();
    lines.sort();
    wanted.sort();
    assert!(lines == wanted && lines.len() == 3, "{lines:?}\n{wanted:?}");
}

#[test]
fn a_subnet_keeps_its_id_when_another_leaves() {
    let [both, one] =
        [site(), site().set("nodes.boot.networks", "[far]")].map(|own| config(&own.compile(), 4));
    assert_eq!(both["subnet4"][1]["id"], one["subnet4"][0]["id"]);
    assert_ne!(both["subnet4"][0]["id"], both["subnet4"][1]["id"]);
}

#[test]
fn the_servers_interfaces_follow_from_its_node() {
    let config = config(&site().compile(), 6);
    assert_eq!(config["interfaces-config"]["interfaces"], json!(["eth0/fd00::2"]));
    assert_eq!(config["subnet6"][0]["interface"], "eth0");
}

#[test]
fn a_marked_node_is_told_a_tftp_server() {
    let marked =
        site().set("nodes.web.status", "provisioning").set("defaults.os_url", "http://m/rocky");
    let marked = marked.set("install.url", "http://files/site");
    let next_server =
        |site: &Fixture| config(&site.emit("kea"), 4)["client-classes"][2]["next-server"].take();
    assert_eq!(next_server(&marked), "10.0.0.2");
    assert_eq!(next_server(&marked.clone().set("install.boot_server", "10.0.0.9")), "10.0.0.9");
    let unnamed = marked.edit("rackc.yaml", "node: boot", "interfaces: [eth0]").emit("kea");
    assert!(unnamed.short().contains("not told their TFTP server"), "{}", unnamed.short());
    assert!(unnamed.paths().contains(&"dhcp/tftp/grub.cfg"));
}

#[test]
fn it_says_what_would_not_work() {
    assert_reports(&site().edit("rackc.yaml", "node: boot", ""), "DHCPv6 answers nobody");
    assert_reports(
        &site().set("settings.kea", "{node: bot, interfaces: [eth0]}"),
        "no node named `bot`",
    );
    assert_reports(&site().set("settings.kea.attached.lna", "eth0"), "no network named `lna`");
    assert_reports(&site().set("install.tftp_root", "/srv/tftp"), "does not serve");
}
