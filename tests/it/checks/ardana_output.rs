//! Names, members and listeners that follow from Ardana's own rules.

use serde_json::Value;

use super::{planes, racks, starter};

fn all<'a>(list: &'a Value, key: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|it| it[key].as_str().unwrap()).collect()
}

#[test]
fn members_are_named_by_plane_cluster_and_number() {
    assert_eq!(
        all(&racks().emit("ir").ir()["nodes"], "hostname"),
        [
            "dc-main-ctl-m1-mgmt",
            "dc-main-ctl-m2-mgmt",
            "dc-main-kvm0001-mgmt",
            "dc-main-kvm0002-mgmt"
        ]
    );
    assert_eq!(all(&planes().emit("ir").ir()["nodes"], "zone"), ["EAST", "WEST", "WEST"]);
}

#[test]
fn declared_vips_go_to_the_balancer_with_their_roles() {
    assert_eq!(all(&racks().emit("ir").ir()["vips"], "ip"), ["10.20.20.5", "203.0.113.60"]);
}

#[test]
fn a_component_brings_those_that_it_requires() {
    let ir = racks().emit("ir").ir();
    assert!(all(&ir["balancers"][0]["listeners"], "name").contains(&"nova-metadata-8775"));
}

#[test]
fn a_plain_listener_speaks_tls_to_a_backend_that_listens_with_it() {
    let ir = racks().edit("data/networks.yml", "[nova-metadata]", "[keystone-api]").emit("ir").ir();
    let listeners = ir["balancers"][0]["listeners"].as_array().unwrap();
    let keystone = listeners.iter().find(|it| it["name"] == "keystone-api-5000").unwrap();
    assert_eq!(
        (&keystone["certificate"], &keystone["backends"][0]["tls"]),
        (&Value::Null, &Value::Bool(true))
    );
}

#[test]
fn the_release_chooses_the_default_image() {
    let ir = starter().set("cloudsource", "GM8+up").emit("ir").ir();
    assert_eq!(ir["nodes"][0]["instance"]["image"], "cleanvm-jeos-lvm-SLE12SP3");
}

#[test]
fn a_locked_member_that_no_longer_fits_is_reported() {
    let lock =
        std::fs::read_to_string(crate::support::root().join("testdata/ardana-racks/rackc.lock"))
            .unwrap();
    let edited = |old, new| {
        racks().with("rackc.lock", &lock).edit("data/control_plane.yml", old, new).emit("ir")
    };
    let moved = edited("[RACK1, RACK2]", "[RACK1]").short();
    assert!(
        moved.contains("`kvm2` stays in `compute`, though it is in none of its failure zones"),
        "{moved}"
    );
    let shrunk = edited("member-count: 2", "member-count: 1").short();
    assert!(shrunk.contains("`control` now takes 1 server, so it loses `control2`"), "{shrunk}");
}
