//! Nodes get the fewest routes that reach the networks which the model routes to.

use std::net::IpAddr;

use insta::assert_snapshot;
use ipnet::IpNet;
use serde_json::Value;

use crate::support::project;

/// `web` is in the first rack, with one port on `lan` and one on `wan`.
fn routes(networks: &str, racks: &[String]) -> Vec<(IpNet, IpAddr)> {
    let racks =
        racks.iter().enumerate().map(|(at, cidr)| format!("r{at}: {{networks: {{lan: {cidr}}}}}"));
    let racks = racks.collect::<Vec<_>>().join(", ");
    let site = format!(
        "{{networks: {{{networks}}}, racks: {{{racks}}}, nodes: {{web: {{rack: r0, networks: [lan, wan]}}}}}}"
    );
    let ir = project(&site).emit("ir").ir();
    let route = |route: &Value| {
        (
            route["to"].as_str().unwrap().parse().unwrap(),
            route["via"].as_str().unwrap().parse().unwrap(),
        )
    };
    ir["nodes"][0]["routes"].as_array().unwrap().iter().map(route).collect()
}

fn shown(networks: &str, racks: &[u8]) -> String {
    let racks: Vec<_> = racks.iter().map(|third| format!("10.0.{third}.0/24")).collect();
    let routes = routes(networks, &racks).into_iter().map(|(to, via)| format!("{to} via {via}"));
    routes.collect::<Vec<_>>().join(", ")
}

#[test]
fn the_default_route_stands_for_those_through_its_gateway() {
    assert_snapshot!(shown("lan: {default_route: true}, wan: {}", &[0, 1, 7]), @"0.0.0.0/0 via 10.0.0.1");
    assert_snapshot!(shown("lan: {}, wan: {nat: true}", &[0, 7]), @"10.0.7.0/24 via 10.0.0.1, 0.0.0.0/0 via 10.200.0.1");
}

#[test]
fn neighbouring_subnets_share_a_route() {
    let plain = "lan: {}, wan: {}";
    assert_snapshot!(shown(plain, &[0, 1]), @"10.0.1.0/24 via 10.0.0.1");
    assert_snapshot!(shown(plain, &[2, 0, 1, 3]), @"10.0.0.0/22 via 10.0.2.1");
    assert_snapshot!(shown(plain, &[0, 4, 5, 9]), @"10.0.4.0/23 via 10.0.0.1, 10.0.9.0/24 via 10.0.0.1");
}

#[test]
fn a_route_stays_if_a_wider_subnet_would_take_its_traffic() {
    let networks = "lan: {default_route: true}, wan: {routes: [far]}, far: {cidr: 10.0.4.0/22}";
    assert_snapshot!(shown(networks, &[0, 5]), @"10.0.5.0/24 via 10.0.0.1, 0.0.0.0/0 via 10.0.0.1, 10.0.4.0/22 via 10.200.0.1");
}

#[test]
fn every_rack_is_reached_and_nothing_else() {
    for seed in 0..40 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut thirds: Vec<u8> = (0..16).collect();
        random.shuffle(&mut thirds);
        let (racks, unused) = thirds.split_at(random.usize(1..=16));
        let subnets: Vec<_> = racks.iter().map(|third| format!("10.0.{third}.0/24")).collect();
        let routes = routes("lan: {}, wan: {nat: true}", &subnets);
        let gateway_to = |third: u8| {
            let matching =
                routes.iter().filter(|(to, _)| to.contains(&IpAddr::from([10, 0, third, 9])));
            matching.max_by_key(|(to, _)| to.prefix_len()).unwrap().1
        };
        let (own, outside) = (IpAddr::from([10, 0, racks[0], 1]), IpAddr::from([10, 200, 0, 1]));
        assert!(racks[1..].iter().all(|third| gateway_to(*third) == own), "{racks:?}: {routes:?}");
        assert!(unused.iter().all(|third| gateway_to(*third) == outside), "{racks:?}: {routes:?}");
    }
}
