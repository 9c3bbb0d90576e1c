use insta::assert_snapshot;

use crate::support::{Fixture, devops, project};

/// The lines of the script that describe things of these kinds.
pub fn lines(fixture: &Fixture, kinds: &[&str]) -> String {
    let run = fixture.emit("libvirt");
    let is_wanted =
        |line: &&str| kinds.iter().any(|kind| line.starts_with(&format!("add {kind} ")));
    run.file("libvirt/lab.sh").lines().filter(is_wanted).collect::<Vec<_>>().join("\n")
}

fn devices(text: &str) -> Fixture {
    devops(&format!(
        "
        template:
          devops_settings:
            env_name: lab
            address_pools: {{admin: {{net: '10.0.0.0/24:24'}}}}
            groups: {text}
        "
    ))
}

#[test]
fn a_cloud_image_is_uploaded_once_and_each_guest_gets_a_seed() {
    let fixture = project(
        "{name: lab, networks: {lan: {}}, nodes: {web: {count: 2, image: a b.qcow2, networks: [lan]}}}",
    );
    assert_snapshot!(lines(&fixture, &["image", "volume"]), @r"
    add image lab_image_a_b_b97f-5b4a4021 host=default
    add volume lab_image_a_b_b97f-5b4a4021 format=qcow2 size=0 source='a b.qcow2'
    add volume lab_web-1_system format=qcow2 size=21474836480 backing=lab_image_a_b_b97f-5b4a4021
    add volume lab_web-1_seed format=raw size=0 seed=web-1 keys=yes
    add volume lab_web-2_system format=qcow2 size=21474836480 backing=lab_image_a_b_b97f-5b4a4021
    add volume lab_web-2_seed format=raw size=0 seed=web-2 keys=yes
    ");
    assert!(fixture.emit("libvirt").paths().contains(&"cloud-init/web-2/user-data"));
}

#[test]
fn a_lab_without_seeds_needs_no_other_target() {
    let run = project("{networks: {lan: {}}, nodes: {web: {networks: [lan]}}}").emit("libvirt");
    assert!(run.paths().iter().all(|path| path.starts_with("libvirt/")), "{:?}", run.paths());
}

#[test]
fn trunks_and_routes_are_wired_for_each_family() {
    let fixture = project(
        "
        name: lab
        networks:
          lan: {cidr: [10.0.0.0/24, 'fd00::/64'], nat: true}
          api: {cidr: [10.0.1.0/24, 'fd01::/64'], vlan: 20, routes: [lan]}
          apart: {cidr: 10.0.2.0/24, vlan: 30}
        nodes:
          web: {interfaces: {eth0: {network: lan, vlans: [api, apart]}}}
        ",
    );
    assert_snapshot!(lines(&fixture, &["link", "router"]), @r"
    add link 1 host=default kind=vlan name=rk83fb479d.20 parent=rk83fb479d vlan=20 bridge=rkf98e88df
    add link 2 host=default kind=vlan name=rk83fb479d.30 parent=rk83fb479d vlan=30 bridge=rke42837dd
    add router 1 host=default legs='rk83fb479d,10.0.0.0/24 rkf98e88df,10.0.1.0/24'
    add router 2 host=default legs='rk83fb479d,fd00::/64 rkf98e88df,fd01::/64'
    ");
}

#[test]
fn a_trunk_is_never_narrower_than_its_untagged_network() {
    let run = project(
        "
        name: lab
        networks: {lan: {}, tunnel: {vlan: 20, mtu: 1400}}
        nodes: {web: {interfaces: {eth0: {network: lan, vlans: [tunnel]}}}}
        ",
    )
    .emit("libvirt");
    assert!(!run.file("libvirt/networks/lab_lan.xml").contains("<mtu"));
    assert!(run.file("libvirt/networks/lab_tunnel.xml").contains(r#"<mtu size="1400"/>"#));
}

#[test]
fn each_kind_of_parent_gets_its_kind_of_link() {
    let fixture = devices(
        "[{name: one, driver: {name: devops.driver.libvirt}, nodes: [{name: a, role: a, params: {}}], l2_network_devices: {
            early: {parent_iface: {l2_net_dev: trunk, tag: 100}},
            trunk: {vlan_ifaces: [100, 101], parent_iface: {phys_dev: eno1}},
            annex: {parent_iface: {l2_net_dev: trunk}},
            long: {parent_iface: {phys_dev: enx001122334455, tag: 7}},
            theirs: {forward: {mode: bridge}, parent_iface: {phys_dev: br0}},
            rider: {parent_iface: {l2_net_dev: theirs, tag: 8}}}}]",
    );
    assert_snapshot!(lines(&fixture, &["link"]), @r"
    add link 1 host=one kind=vlan name=rk7df94568.100 parent=rk7df94568 vlan=100 bridge=rkd499398d
    add link 2 host=one kind=vlan name=rk7df94568.101 parent=rk7df94568 vlan=101
    add link 3 host=one kind=port name=eno1 parent=eno1 bridge=rk7df94568
    add link 4 host=one kind=veth name=rk78ca8042f4 parent=rk7df94568 bridge=rkcdf04c02
    add link 5 host=one kind=vlan name=rk4b8f3aa4.7 parent=enx001122334455 vlan=7 bridge=rkd1dc97bd
    add link 6 host=one kind=vlan name=br0.8 parent=br0 vlan=8 bridge=rk5e4aa5f0
    ");
}

#[test]
fn a_link_between_two_machines_draws_a_warning() {
    let fixture = devices(
        "[{name: one, driver: {name: devops.driver.libvirt}, l2_network_devices: {near: {}},
           nodes: [{name: a, role: a, params: {}}]},
          {name: two, driver: {name: devops.driver.libvirt, params: {connection_string: 'qemu+ssh://me@far:2222/system'}},
           l2_network_devices: {far: {parent_iface: {l2_net_dev: near, tag: 5}}}}]",
    );
    assert!(fixture.emit("libvirt").short().contains("`far` is not joined to VLAN 5 of `near`"));
    assert_snapshot!(lines(&fixture, &["host", "link"]), @r"
    add host one uri=qemu:///system pool=default folder=one
    add host two uri=qemu+ssh://me@far:2222/system pool=default folder=two ssh=me@far:2222
    ");
}

#[test]
fn a_connection_says_how_to_reach_its_machine() {
    let lab = project("nodes: {web: {}}");
    for (uri, login) in [
        ("qemu:///system", None),
        ("qemu+unix:///system?socket=/run/a", None),
        ("qemu+tcp://localhost:16509/system", None),
        ("qemu+tls://far:16514/system", Some("far")),
        ("qemu+ssh://me@far:2222/system?keyfile=/k", Some("me@far:2222")),
    ] {
        let line = lines(&lab.clone().set("libvirt.connection", uri), &["host"]);
        assert_eq!(line.split_once(" ssh=").map(|(_, login)| login), login, "{uri}");
    }
    let run = lab.set("libvirt.connection", "qemu+ssh://two words/system").emit("libvirt");
    assert_eq!(run.codes(), ["invalid-value"]);
}

#[test]
fn the_hardware_that_a_guest_emulates_is_out_of_reach() {
    let fixture = project(
        "
        networks: {lan: {cidr: 10.0.0.0/24, nat: true}}
        defaults: {networks: [lan]}
        nodes:
          emulated: {bmc: {address: 192.0.2.1, port: 623}}
          hosted: {bmc: {address: 10.0.0.1, port: 6230}}
          real: {virtual: false, bmc: 192.0.2.3}
        ",
    );
    assert_snapshot!(lines(&fixture, &["bmc"]), @r"
    add bmc hosted address=10.0.0.1 port=6230
    add bmc real address=192.0.2.3
    ");
}

#[test]
fn ssh_config_names_the_account_that_opens() {
    let fixture = project(
        "
        name: lab
        networks: {lan: {cidr: 10.0.0.0/24, nat: true}}
        defaults: {networks: [lan]}
        nodes:
          plain: {image: a.qcow2}
          keyed: {image: a.qcow2, users: {locked: {}, ops: {ssh_keys: [ssh-ed25519 AAAA]}}}
          own: {image: a.qcow2, user_data: '#cloud-config'}
          real: {virtual: false}
        ",
    );
    assert_snapshot!(fixture.emit("libvirt").file("libvirt/ssh_config"));
}
