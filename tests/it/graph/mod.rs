//! The `graph` target.

use quick_xml::events::Event;

use crate::support::{Fixture, ardana, devops, project};

/// Each rack is a list of `(name, memory)`. All nodes share `lan`, and each rack has `own<N>` too.
fn racks(racks: &[Vec<(String, u32)>], has_own_network: bool) -> Fixture {
    let mut pools = String::from("lan: {net: 10.0.0.0/16}");
    let mut groups = String::new();
    for (index, nodes) in racks.iter().enumerate() {
        let mut devices = String::from(if index == 0 { "lan: {address_pool: lan}," } else { "" });
        let mut interfaces = String::from("{label: eth0, l2_network_device: lan}");
        if has_own_network {
            pools += &format!(", own{index}: {{net: '10.1.0.0/16:24'}}");
            devices += &format!("own{index}: {{address_pool: own{index}}}");
            interfaces += &format!(", {{label: eth1, l2_network_device: own{index}}}");
        }
        groups += &format!("- name: rack{index}\n  driver: {{name: devops.driver.libvirt}}\n");
        groups += &format!("  l2_network_devices: {{{devices}}}\n  nodes:\n");
        for (name, memory) in nodes {
            let params = format!("{{memory: {memory}, interfaces: [{interfaces}]}}");
            groups += &format!("  - {{name: {name}, role: web, params: {params}}}\n");
        }
    }
    devops(&format!("env_name: lab\naddress_pools: {{{pools}}}\ngroups:\n{groups}"))
}

fn numbered(prefix: &str, count: usize) -> Vec<(String, u32)> {
    (1..=count).map(|number| (format!("{prefix}{number}"), 1024)).collect()
}

struct Picture {
    width: usize,
    height: usize,
    labels: Vec<Label>,
}

#[derive(Debug)]
struct Label {
    text: String,
    left: usize,
    right: usize,
    baseline: usize,
}

impl Picture {
    /// Fails unless the SVG is well formed and made of shapes and text alone.
    fn of(fixture: &Fixture) -> Picture {
        let run = fixture.emit("graph");
        let mut reader = quick_xml::Reader::from_str(run.file("graph/topology.svg"));
        let mut picture = Picture { width: 0, height: 0, labels: Vec::new() };
        loop {
            let element = match reader.read_event().unwrap() {
                Event::Start(element) | Event::Empty(element) => element,
                Event::Eof => return picture,
                _ => continue,
            };
            let attribute = |key: &str| {
                element.try_get_attribute(key).unwrap().map(|found| found.value.to_string())
            };
            let number = |key| attribute(key).map(|value| value.parse::<usize>().unwrap());
            match element.name().as_ref() {
                "svg" => {
                    (picture.width, picture.height) =
                        number("width").zip(number("height")).unwrap();
                }
                "text" => {
                    let raw = reader.read_text(element.name()).unwrap();
                    let text = quick_xml::escape::unescape(&raw).unwrap().into_owned();
                    let width = text.chars().count() * number("font-size").unwrap_or(11) * 6 / 10;
                    let shift = match attribute("text-anchor").as_deref() {
                        Some("middle") => width / 2,
                        Some("end") => width,
                        _ => 0,
                    };
                    let (left, baseline) = (number("x").unwrap() - shift, number("y").unwrap());
                    picture.labels.push(Label { text, left, right: left + width, baseline });
                }
                other => assert!(["title", "rect", "path", "circle"].contains(&other), "{other}"),
            }
        }
    }

    fn texts(&self) -> Vec<&str> {
        self.labels.iter().map(|label| label.text.as_str()).collect()
    }

    #[track_caller]
    fn shows(&self, wanted: &[&str]) {
        let texts = self.texts();
        wanted.iter().for_each(|text| assert!(texts.contains(text), "no {text:?} in {texts:?}"));
    }

    #[track_caller]
    fn assert_legible(&self) {
        for (index, one) in self.labels.iter().enumerate() {
            assert!(one.right <= self.width && one.baseline < self.height, "{one:?} is cut off");
            for other in &self.labels[..index] {
                let is_beside = one.right <= other.left || other.right <= one.left;
                let is_above = one.baseline.abs_diff(other.baseline) >= 11;
                assert!(is_beside || is_above, "{one:?} overlaps {other:?}");
            }
        }
    }
}

const BONDED: &str = "
    env_name: lab
    address_pools:
      admin: {net: 10.0.0.0/24}
      storage: {net: 'fd00:1::/64', params: {vlan_start: 101}}
    groups:
      - name: rack
        driver: {name: devops.driver.libvirt}
        network_pools: {storage: storage}
        l2_network_devices:
          admin: {address_pool: admin, dhcp: true, forward: {mode: nat}}
          trunk: {}
        nodes:
          - name: a
            role: db
            params: &params
              interfaces:
                - {label: eth0, l2_network_device: admin}
                - {label: eth1, l2_network_device: trunk}
                - {label: eth2, l2_network_device: trunk}
              network_config:
                bond0: {networks: [storage], aggregation: 802.3ad, parents: [eth1, eth2]}
          - {name: b, role: db, params: *params}
";

#[test]
fn both_files_show_bonds_tags_and_addresses() {
    let picture = Picture::of(&devops(BONDED));
    picture.shows(&["bond0", "802.3ad", "101", "10.0.0.2–.3", "fd00:1::2–:3", "×2", "outside"]);
    picture.assert_legible();
    insta::assert_snapshot!(devops(BONDED).emit("graph").file("graph/topology.dot"), @r##"
    graph topology {
      graph [rankdir=LR, ranksep=1.2, labelloc=t, fontname=monospace];
      node [shape=box, style="filled,rounded", fillcolor=white, fontname=monospace, fontsize=11];
      edge [fontname=monospace, fontsize=9];
      label="lab\n2 nodes · 1 rack · 2 networks";
      net0 [label="admin\n10.0.0.0/24\ngw 10.0.0.1\ndefault route\nDHCP · NAT", fillcolor="#2563eb", fontcolor=white];
      net1 [label="storage\nfd00:1::/64\ngw fd00:1::1\nVLAN 101", fillcolor="#c2410c", fontcolor=white];
      net2 [label="trunk\nswitch", fillcolor="#64748b", fontcolor=white];
      router0 [label="outside", shape=ellipse];
      net0 -- router0;
      subgraph cluster_0 {
        label="rack\n2 nodes";
        node0_0 [label="×2 a, b\ndb\n1 CPU · 1GiB", shape=box3d, style=filled];
      }
      node0_0 -- net0 [label="eth0\n10.0.0.2–.3", color="#2563eb", fontcolor="#2563eb"];
      node0_0 -- net1 [label="bond0 (eth1+eth2, 802.3ad) VLAN 101\nfd00:1::2–:3", color="#c2410c", fontcolor="#c2410c", penwidth=2.5];
      node0_0 -- net2 [label="bond0 (eth1+eth2, 802.3ad)", color="#64748b", fontcolor="#64748b", penwidth=2.5, style=dashed];
    }
    "##);
}

#[test]
fn it_is_a_default_target_once_there_is_a_node() {
    assert!(devops(BONDED).compile().paths().contains(&"graph/topology.svg"));
    let empty = devops("{env_name: lab, address_pools: {}, groups: []}");
    assert!(!empty.compile().paths().contains(&"graph/topology.svg"));
    Picture::of(&empty).shows(&["lab"]);
}

#[test]
fn a_thousand_identical_nodes_take_the_room_of_three() {
    let [few, many] = [3, 1000].map(|count| Picture::of(&racks(&[numbered("n", count)], false)));
    few.shows(&["×3", "n1, n2, n3", "10.0.0.2–.4"]);
    many.shows(&["×1000", "n1 … n1000", "10.0.0.2–.3.233"]);
    assert_eq!(few.height, many.height);
}

#[test]
fn a_shared_domain_is_written_once() {
    let site =
        |names: [&str; 2]| Picture::of(&racks(&[names.map(|it| (it.into(), 1024)).into()], false));
    site(["a.example.net", "b.example.net"]).shows(&["a, b", ".example.net"]);
    site(["a.one", "b.two"]).shows(&["a.one, b.two"]);
}

#[test]
fn a_node_that_differs_gets_its_own_box_and_leaves_a_gap_in_the_range() {
    let mut nodes = numbered("n", 4);
    nodes[1].1 = 2048;
    let picture = Picture::of(&racks(&[nodes], false));
    picture.shows(&["×3", "n1, n3, n4", "10.0.0.2 … .5", "n2", "1 CPU · 2GiB", "10.0.0.3"]);
}

#[test]
fn racks_that_are_alike_merge_only_in_a_large_site() {
    let site = |count| {
        let nodes: Vec<_> = (0..count).map(|rack| numbered(&format!("r{rack}n"), 2)).collect();
        Picture::of(&racks(&nodes, false))
    };
    site(8).shows(&["rack0", "rack7", "×2"]);
    site(20).shows(&["rack0 … rack19", "20 racks, 40 nodes", "×40"]);
}

#[test]
fn the_racks_own_networks_share_a_column() {
    let [two, six] = [2, 6].map(|count| {
        let nodes: Vec<_> = (0..count).map(|rack| numbered(&format!("r{rack}n"), 1)).collect();
        Picture::of(&racks(&nodes, true))
    });
    six.shows(&["own0", "own5", "10.1.5.2"]);
    assert_eq!(two.width, six.width);
}

#[test]
fn an_ardana_cloud_shows_its_vip() {
    let picture = Picture::of(&ardana(""));
    picture.shows(&["control1", "MANAGEMENT-NET", "10.78.0.10"]);
    assert!(picture.texts().iter().any(|text| text.starts_with("VIP 10.78.0.")));
    picture.assert_legible();
}

#[test]
fn both_halves_of_a_dual_stack_and_each_status_are_shown() {
    let picture = Picture::of(&project(
        "
        networks: {lan: {cidr: [10.0.0.0/24, 'fd00::/64']}}
        nodes:
          web: {count: 2, networks: [lan]}
          old: {networks: [lan], status: maintenance}
    ",
    ));
    picture.shows(&["×3", "10.0.0.2–.4", "lan-v6", "fd00::2–:4", "1 maintenance"]);
    picture.assert_legible();
}

#[test]
fn balancers_routes_and_bmcs_are_shown_and_a_seed_is_no_disk() {
    let picture = Picture::of(&project(
        "
        networks: {lan: {cidr: 10.0.0.0/24, nat: true, routes: [oob]}, oob: {cidr: 10.1.0.0/24}}
        defaults: {networks: [lan], image: a.qcow2}
        nodes:
          lb: {count: 2, role: lb, bmc: 10.1.0.11}
          web: {count: 3, role: web, bmc: 10.2.0.11}
        floating_addresses: {www: {network: lan, role: lb, address: 80}}
        proxies:
          - {name: shop, bind: www, port: 443, role: web}
          - {name: mail, port: 25, role: web, protocol: tcp}
        ",
    ));
    picture.shows(&["www", "held by lb-1, lb-2", "10.0.0.80", ":443 shop → web-1, web-2, web-3"]);
    picture.shows(&["on no node", "default route", "routes to oob", "1 CPU · 2GiB · 1 disk"]);
    picture.shows(&["10.1.0.11–.12", "BMCs", "10.2.0.11–.13"]);
    picture.assert_legible();
}

#[test]
fn a_name_stays_text() {
    let name = r#"</text><script>&lt;"\N"#;
    let fixture =
        devops(BONDED).edit("lab.yaml", "name: b, role: db", &format!("name: b, role: '{name}'"));
    Picture::of(&fixture).shows(&[name]);
    let dot = fixture.emit("graph").file("graph/topology.dot").to_owned();
    assert!(dot.contains(r#"label="b\n</text><script>&amp;lt;\"\\N\n1 CPU"#), "{dot}");
}

#[test]
fn no_label_overlaps_another_or_leaves_the_page() {
    for seed in 0..30 {
        let mut random = fastrand::Rng::with_seed(seed);
        let site: Vec<Vec<_>> = (0..random.usize(1..12))
            .map(|rack| {
                let prefix = format!("{}{rack}n", "r".repeat(random.usize(1..50)));
                let nodes = numbered(&prefix, random.usize(1..6)).into_iter();
                nodes.map(|(name, memory)| (name, memory * random.u32(1..3))).collect()
            })
            .collect();
        Picture::of(&racks(&site, random.bool())).assert_legible();
    }
}
