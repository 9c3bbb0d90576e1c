//! A gateway is optional, and can be anywhere that a real one is.

use serde_json::json;

use super::{following, held};
use crate::support::{Fixture, project};

fn site(network: &str, nodes: &str) -> Fixture {
    project(&format!(
        "networks: {{lan: {{{network}}}}}\ndefaults: {{networks: [lan]}}\nnodes: {{{nodes}}}"
    ))
}

#[test]
fn a_network_that_routes_nothing_gives_up_the_platforms_address_when_it_is_full() {
    for (cidr, nodes, expected) in [
        (
            "10.9.0.0/31",
            "a: {addresses: {lan: 10.9.0.0}}, b: {addresses: {lan: 10.9.0.1}}",
            "a=10.9.0.0 b=10.9.0.1",
        ),
        ("10.9.0.0/31", "a: {}, b: {}", "a=10.9.0.0 b=10.9.0.1"),
        ("10.9.0.0/30", "a: {}, b: {}", "a=10.9.0.2 b=10.9.0.1"),
        ("10.9.0.0/30", "a: {addresses: {lan: 1}}, b: {}", "a=10.9.0.1 b=10.9.0.2"),
        ("'fd00::/127'", "a: {}, b: {}", "a=fd00:: b=fd00::1"),
    ] {
        let run = site(&format!("cidr: {cidr}"), nodes).compile();
        assert_eq!(held(&run), expected);
        assert_eq!(run.ir()["networks"][0]["router"], json!(null));
    }
    assert_eq!(
        site("cidr: 10.9.0.0/30", "a: {}").emit("ir").ir()["networks"][0]["router"],
        "10.9.0.1"
    );
    assert_eq!(
        site("cidr: 10.9.0.0/30, nat: true", "a: {}, b: {}").emit("ir").codes(),
        ["pool-exhausted"]
    );
}

#[test]
fn a_node_keeps_the_address_that_the_platform_gave_up() {
    let run =
        following(&site("cidr: 10.9.0.0/30", "a: {}, b: {}"), site("cidr: 10.9.0.0/30", "b: {}"))
            .emit("ir");
    assert_eq!((held(&run).as_str(), run.short().as_str()), ("b=10.9.0.1", ""));
}

#[test]
fn a_gateway_outside_the_subnet_gives_a_default_route_on_the_link() {
    for (cidr, gateway, codes) in [
        ("203.0.113.45/32", "198.51.100.1", &[][..]),
        ("2001:db8::/64", "fe80::1", &[]),
        ("2001:db8::/64", "2001:db8:1::1", &["outside-subnet"]),
        ("10.0.0.0/24", "10.0.1.1", &["outside-subnet"]),
    ] {
        let run = site(
            &format!("cidr: '{cidr}', gateway: '{gateway}', default_route: true"),
            "a: {virtual: false}",
        )
        .emit("ir");
        assert_eq!(run.codes(), codes);
        assert_eq!(run.ir()["nodes"][0]["routes"][0]["via"], gateway);
    }
    assert!(site("cidr: 10.0.0.0/24, gateway: 'fe80::1'", "a: {}").emit("ir").0.has_errors());
}

#[test]
fn a_platform_says_that_it_cannot_be_a_gateway_outside_the_subnet() {
    let run =
        site("cidr: 10.0.0.0/24, gateway: 169.254.0.1, nat: true", "a: {}").emit("heat,libvirt");
    assert_eq!(run.short().matches("nothing answers at 169.254.0.1").count(), 2, "{}", run.short());
    assert!(!run.file("heat/heat.yaml").contains("169.254"));
}

#[test]
fn a_node_may_be_the_gateway_and_every_target_follows() {
    let nodes = "firewall: {addresses: {lan: 10.0.0.1}}, web: {}";
    let run = site("cidr: 10.0.0.0/24, gateway: 10.0.0.1, default_route: true", nodes).compile();
    let ir = run.ir();
    assert_eq!(
        [&ir["nodes"][0]["routes"], &ir["nodes"][1]["routes"][0]["via"]],
        [&json!([]), &json!("10.0.0.1")]
    );
    let network = run.file("libvirt/networks/site_lan.xml");
    assert!(
        network.contains(r#"address="10.0.0.254""#) && network.contains("option:router,10.0.0.1"),
        "{network}"
    );
    let subnet = &run.data("heat/heat.yaml")["resources"]["lan_subnet"]["properties"];
    assert_eq!(
        [&subnet["gateway_ip"], &subnet["host_routes"][0]["nexthop"]],
        [&serde_json::Value::Null, &"10.0.0.1".into()]
    );
    assert!(!run.file("kickstart/firewall.ks").contains("--gateway"));
}

#[test]
fn only_hardware_takes_the_place_of_a_nat_host_unasked() {
    let codes = |keys: &str| {
        site("cidr: 10.0.0.0/24, nat: true", &format!("a: {{addresses: {{lan: 1}}, {keys}}}"))
            .emit("ir")
            .codes()
    };
    assert_eq!([codes(""), codes("virtual: false")], [vec!["duplicate-address"], vec![]]);
}

#[test]
fn heat_says_what_neutron_cannot_follow() {
    let said = |network: &str, node: &str| {
        let model =
            format!("{{networks: {{lan: {network}}}, nodes: {{a: {{networks: [lan], {node}}}}}}}");
        project(&model).emit("heat").short()
    };
    assert!(said("{cidr: 10.0.0.0/31}", "").contains("Neutron may refuse the addresses"));
    let held = said("{cidr: 10.0.0.0/24, gateway: 1, nat: true}", "addresses: {lan: 1}");
    assert!(held.contains("does not route `lan` through 10.0.0.1"), "{held}");
}

#[test]
fn diff_says_that_a_node_cannot_take_the_address_of_the_cloud_s_router() {
    let site = "networks: {lan: {cidr: 10.0.0.0/24, gateway: 1, nat: true}}\nnodes:\n  a: {networks: [lan]}\n";
    let grown = format!("{site}  b: {{networks: [lan], addresses: {{lan: 1}}}}");
    let changes = crate::diff::changes(&project(site), &project(&grown));
    let added = changes.iter().find(|change| change["name"] == "b").unwrap();
    assert!(added["obstacle"].as_str().unwrap().contains("the cloud's router has it"));
}
