//! The site's floating address stays where it is.

use serde_json::json;

use crate::support::{Fixture, ardana, project};

fn site(nodes: &str) -> Fixture {
    let networks = "{lan: {cidr: 10.0.0.0/24, nat: true}, back: {cidr: 10.1.0.0/24}}";
    project(&format!("networks: {networks}\ndefaults: {{networks: [lan]}}\nnodes: {{{nodes}}}"))
}

fn floated(site: &Fixture) -> serde_json::Value {
    let stack = site.emit("heat").data("heat/heat.yaml");
    let association = &stack["resources"]["admin_floating_ip_assoc"]["properties"];
    json!([association["port_id"]["get_resource"], association["fixed_ip_address"]])
}

fn after(earlier: &Fixture, later: Fixture) -> Fixture {
    later.with("rackc.lock", &earlier.compile().0.lock_file().unwrap().content)
}

#[test]
fn a_node_that_is_listed_first_does_not_take_it() {
    let grown = after(&site("a: {}"), site("z: {}, a: {}"));
    assert_eq!(floated(&grown), json!(["a_eth0_port", "10.0.0.2"]));
    assert_eq!(floated(&after(&grown, site("y: {}, z: {}, a: {}"))), floated(&grown));
    assert_eq!(floated(&after(&site("a: {}, b: {}"), site("b: {}, a: {}"))), floated(&grown));
}

#[test]
fn it_need_not_be_on_the_first_port() {
    assert_eq!(floated(&site("a: {networks: [back, lan]}")), json!(["a_eth1_port", "10.0.0.2"]));
}

#[test]
fn dividing_a_site_that_has_no_lock_file_draws_a_warning() {
    let mut bare = ardana("product: {version: 2}").set("openstack.nodes_per_stack", "1");
    assert!(!bare.emit("heat").short().contains("lock file"));
    bare.files.retain(|(path, _)| path != "rackc.yaml");
    assert!(bare.emit("heat").short().contains("no lock file"));
}
