//! The devops front end.

mod defects;
mod dialects;
mod jinja;
mod keys;
mod legacy;
mod network_config;

use serde_json::Value;

use crate::support::{Fixture, Run, devops};

/// A lab with one libvirt group, `rack`. The arguments are the insides of flow collections.
pub fn lab(pools: &str, devices: &str, nodes: &str) -> Fixture {
    devops(&format!(
        "env_name: lab
address_pools: {{{pools}}}
groups:
  - name: rack
    driver: {{name: devops.driver.libvirt, params: {{}}}}
    l2_network_devices: {{{devices}}}
    nodes: [{nodes}]"
    ))
}

/// A lab with the pool and device `lan`, on 10.0.0.0/24.
pub fn lan(pool_params: &str, nodes: &str) -> Fixture {
    let pool = format!("lan: {{net: 10.0.0.0/24, params: {{{pool_params}}}}}");
    lab(&pool, "lan: {address_pool: lan}", nodes)
}

/// A node with an interface on each device, and further `params`.
pub fn node(name: &str, devices: &[&str], params: &str) -> String {
    let interface = |(index, device)| format!("{{label: eth{index}, l2_network_device: {device}}}");
    let interfaces: Vec<_> = devices.iter().enumerate().map(interface).collect();
    let interfaces = interfaces.join(", ");
    format!("{{name: {name}, role: web, params: {{interfaces: [{interfaces}], {params}}}}},")
}

/// Nodes with one interface each, on `lan`. Spaces separate the names.
pub fn nodes(names: &str) -> String {
    names.split(' ').map(|name| node(name, &["lan"], "")).collect()
}

pub fn items(list: &Value) -> &[Value] {
    list.as_array().unwrap()
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

/// `NODE=IP,IP NODE=IP`
#[track_caller]
pub fn addresses(run: &Run) -> String {
    let of = |node: &Value| {
        let ips: Vec<_> = items(&node["addresses"]).iter().map(|it| text(&it["ip"])).collect();
        format!("{}={}", text(&node["name"]), ips.join(","))
    };
    items(&run.ir()["nodes"]).iter().map(of).collect::<Vec<_>>().join(" ")
}

/// `NETWORK=CIDR NETWORK=CIDR`
#[track_caller]
pub fn subnets(run: &Run) -> String {
    let of = |network: &Value| format!("{}={}", text(&network["name"]), text(&network["cidr"]));
    items(&run.ir()["networks"]).iter().map(of).collect::<Vec<_>>().join(" ")
}

/// The diagnostics without their places, and without those that only say a pool is unused.
pub fn messages(run: &Run) -> String {
    let found = run.0.diagnostics().into_iter().filter(|it| !it.code.starts_with("unused"));
    found.map(|it| format!("{:?} {}: {}\n", it.severity, it.code, it.message)).collect()
}

#[track_caller]
pub fn assert_holds(file: &str, pieces: &[&str]) {
    pieces.iter().for_each(|piece| assert!(file.contains(piece), "no {piece} in\n{file}"));
}
