//! A node's network in kickstart, boot arguments and cloud-init. `tests/install/replay_network.py`
//! gives the same files to the real programs.

use insta::assert_snapshot;
use serde_json::{Value, json};

use super::lines_with;
use crate::support::{Fixture, dedent, project};

const HARDWARE: &str = "
    install: {kickstart_url: 'http://192.0.2.10/ks'}
    ssh_keys: [ssh-ed25519 AAAA ops]
    defaults: {os: rocky9, os_url: 'http://192.0.2.10/r9', status: provisioning, virtual: false}
";
const TWO_MACS: &str = "macs: {p1: '02:00:00:00:00:01', p2: '02:00:00:00:00:02'}";

/// The node `a`, marked for installation.
fn server(site: &str, node: &str) -> Fixture {
    let node = format!("nodes: {{a: {{disks: [{{size: 1TB, find: /dev/sda}}], {node}}}}}");
    project(&[dedent(HARDWARE), dedent(site), node].join("\n"))
}

fn bonded(keys: &str) -> Fixture {
    let bond = format!("interfaces: {{bond0: {{ports: [p1, p2], network: lan, {keys}}}}}");
    server(
        "networks: {lan: {cidr: 10.1.0.0/24}}",
        &format!("{TWO_MACS},\n{bond}").replace('\n', " "),
    )
}

fn boot_arguments(fixture: Fixture) -> String {
    let manifest =
        "{description: x, files: [{template: a.tera, for: node, path: '{{ node.name }}'}]}";
    let run = fixture
        .with("boot/target.yaml", manifest)
        .with("boot/a.tera", "{{ (netboot?.arguments or []) | join(sep=' ') }}")
        .set("targets", "[boot]")
        .emit("boot");
    let starts = ["ifname=", "bond=", "vlan=", "ip=", "bootdev=", "nameserver="];
    let words = run.paths().into_iter().flat_map(|path| run.file(path).split_whitespace());
    let of_network = words.filter(|word| starts.iter().any(|start| word.starts_with(start)));
    of_network.collect::<Vec<_>>().join(" ")
}

/// The `network` lines, and each profile on a line.
fn kickstart(fixture: &Fixture) -> String {
    let run = fixture.emit("kickstart");
    let text = run.file("kickstart/a.ks");
    let profiles = text.split("<<'END_OF_PROFILE'\n").skip(1);
    let profiles = profiles.filter_map(|rest| rest.split_once("END_OF_PROFILE"));
    let profiles: String =
        profiles.map(|(profile, _)| profile.trim().replace('\n', " ") + "\n").collect();
    lines_with(text, &["network --activate"]) + &profiles
}

fn network_config(fixture: &Fixture) -> Value {
    fixture.emit("cloud-init").data("cloud-init/a/network-config")
}

#[test]
fn a_bond_carries_the_largest_frame_of_its_vlans() {
    let fixture = server(
        "
        networks:
          mgmt: {cidr: 10.1.0.0/24, vlan: 10, default_route: true}
          storage: {cidr: 10.2.0.0/24, vlan: 30, mtu: 9000}
        ",
        &format!(
            "{TWO_MACS}, interfaces: {{bond0: {{ports: [p1, p2], mode: lacp, vlans: [mgmt, storage]}}}}"
        ),
    );
    assert_snapshot!(kickstart(&fixture) + &boot_arguments(fixture));
}

#[test]
fn a_port_carries_the_frames_of_the_vlan_that_it_boots_on() {
    let fixture = server(
        "networks: {lan: {cidr: 10.1.0.0/24, vlan: 10, mtu: 9000}}",
        "macs: {p1: '02:00:00:00:00:01'}, interfaces: {p1: {vlans: [lan]}}",
    );
    assert!(boot_arguments(fixture).contains("ip=p1:off:9000 bootdev=p1.10 vlan=p1.10:p1"));
}

#[test]
fn a_small_vlan_does_not_shrink_the_network_under_it() {
    let fixture = server(
        "networks: {lan: {}, tunnel: {vlan: 10, mtu: 1400}}",
        "interfaces: {p1: {network: lan, vlans: [tunnel]}}",
    );
    let config = network_config(&fixture);
    assert_eq!([&config["ethernets"]["p1"]["mtu"], &config["vlans"]["p1.10"]["mtu"]], [1500, 1400]);
}

#[test]
fn a_resolver_goes_to_an_interface_of_its_family() {
    let site = "
        resolvers: [192.0.2.53, '2001:db8::53']
        networks: {old: {cidr: 10.1.0.0/24, default_route: true}, new: {cidr: '2001:db8:1::/64'}}
    ";
    assert_snapshot!(kickstart(&server(site, "networks: [old, new]")));
    let only_old = network_config(&server(site, "networks: [old]"));
    assert_eq!(only_old["ethernets"]["eth0"]["nameservers"]["addresses"], json!(["192.0.2.53"]));
}

#[test]
fn arp_targets_are_written_as_each_program_splits_them() {
    let fixture = bonded("options: {arp_interval: 200, arp_ip_target: '10.1.0.1, 10.1.0.254'}");
    let parameters = &network_config(&fixture)["bonds"]["bond0"]["parameters"];
    assert_eq!(*parameters, json!({"mode": "active-backup", "mii-monitor-interval": 100}));
    let warning = fixture.emit("cloud-init").short();
    assert_snapshot!(kickstart(&fixture) + &warning + &boot_arguments(fixture));
}

#[test]
fn a_wrong_bonding_option_costs_only_itself() {
    let said = [
        "options: {mimon: 50}",
        "options: {miimon: often}",
        "options: {lacp_rate: fast}",
        "mode: lacp, options: {lacp_rate: 2}",
        "options: {arp_interval: 100}",
        "options: {arp_interval: 100, arp_ip_target: router}",
        "options: {primary: p3}",
        "options: {peer_notif_delay: 150}",
    ]
    .map(|keys| {
        let fixture = bonded(keys);
        let text = kickstart(&fixture);
        let options = text.split_whitespace().find(|word| word.starts_with("--bondopts")).unwrap();
        format!("{keys}\n{options}\n{}\n", fixture.emit("ir").short())
    });
    assert_snapshot!(said.concat());
}

#[test]
fn numbered_values_are_spelt_out() {
    let fixture = bonded("mode: lacp, options: {lacp_rate: 1, xmit_hash_policy: 1}");
    let parameters = &network_config(&fixture)["bonds"]["bond0"]["parameters"];
    assert_eq!(
        [&parameters["lacp-rate"], &parameters["transmit-hash-policy"]],
        ["fast", "layer3+4"]
    );
}

#[test]
fn a_vlan_gets_a_name_that_fits_and_keeps_its_addresses() {
    let fixture = server(
        "networks: {app: {cidr: 10.1.0.0/24, vlan: 210, default_route: true}}",
        "interfaces: {enp175s0f0np0: {vlans: [app]}, enp175s0f1np1: {vlans: [app]}}",
    );
    let run = fixture.compile();
    let node = &run.ir()["nodes"][0];
    assert_eq!([&node["links"][0]["name"], &node["links"][1]["name"]], ["vlan210", "vlan2.210"]);
    assert_eq!(
        [&node["addresses"][1]["link"], &node["routes"][0]["link"]],
        ["vlan2.210", "vlan210"]
    );
    assert!(run.paths().iter().all(|path| !run.file(path).contains("np1.210")));

    let lock = &run.0.lock_file().unwrap().content;
    assert!(lock.contains("app@enp175s0f1np1.210"), "as the release wrote it: {lock}");
    let locked = fixture.with("rackc.lock", &lock.replace("10.1.0.3", "10.1.0.77")).compile();
    assert_eq!(locked.ir()["nodes"][0]["addresses"][1]["ip"], "10.1.0.77");
}

#[test]
fn what_a_guest_cannot_set_up_is_reported() {
    let said = [
        server("networks: {lan: {}}", "interfaces: {default: lan}"),
        server("networks: {lan: {cidr: '2001:db8::/64', mtu: 1000}}", "networks: [lan]"),
        server("resolvers: ['2001:db8::53']\nnetworks: {lan: {}}", "networks: [lan]"),
    ];
    assert_snapshot!(said.map(|fixture| fixture.emit("ir").short()).concat());
}

#[test]
fn a_kernel_name_is_not_trusted_to_stay_with_its_card() {
    let macs = "macs: {eth0: '02:00:00:00:00:01', eth1: '02:00:00:00:00:02'}";
    let node = format!("{macs}, interfaces: {{eth0: a, eth1: {{vlans: [b]}}}}");
    assert_snapshot!(kickstart(&server("networks: {a: {}, b: {vlan: 20}}", &node)));
}

#[test]
fn a_port_with_a_pci_address_does_not_depend_on_a_made_up_mac() {
    let fixture = project("model: site\nnodes: {one: {status: provisioning}}\ninstall: {kickstart_url: 'http://192.0.2.10/ks'}")
        .with("site/site.yml", include_str!("../../install/network/ardana.yml"));
    let run = fixture.emit("kickstart");
    let file = run.file("kickstart/one.ks");
    assert!(file.contains("port_places=( 0000:00:05.0 0000:00:06.0 )"), "{file}");
    let ubuntu = fixture.clone().set("defaults.os", "ubuntu24.04").emit("autoinstall");
    assert!(ubuntu.short().contains("cannot find `p2` of `one` by its PCI address"));
    let arguments = boot_arguments(
        fixture.set("defaults.os", "rocky9").set("defaults.os_url", "http://192.0.2.10/r9"),
    );
    assert!(arguments.starts_with("ifname=p1:00:25:90:00:00:01 bond=bond0:p1:"), "{arguments}");
}

#[test]
fn a_gateway_outside_the_subnet_is_on_the_link() {
    let site = "
        networks:
          wan:
            cidr: [203.0.113.45/32, '2001:db8:1::/64']
            gateway: [198.51.100.1, '2001:db8:ffff::1']
            default_route: true
            dhcp: false
    ";
    let node = "networks: [wan], macs: {eth0: '02:00:00:00:00:01'}";
    let routes = |node: &str| {
        let port = &network_config(&server(site, node))["ethernets"]["eth0"];
        format!("gateway6: {}, routes: {}\n", port["gateway6"], port["routes"])
    };
    let images = routes(node) + &routes(&format!("os: ubuntu24.04, {node}"));
    assert_snapshot!(
        kickstart(&server(site, node)) + &images + &boot_arguments(server(site, node))
    );
}

#[test]
fn the_gateway_does_not_route_through_itself() {
    let fixture = server(
        "networks: {lan: {cidr: 10.1.0.0/24, gateway: 10.1.0.1, default_route: true}}",
        "networks: [lan], addresses: {lan: 10.1.0.1}, macs: {eth0: '02:00:00:00:00:01'}",
    );
    assert!(!kickstart(&fixture).contains("gateway"));
    assert!(boot_arguments(fixture).contains("ip=10.1.0.1:::255.255.255.0:"));
}
