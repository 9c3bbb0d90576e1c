//! What `lab.sh` keeps off the host, and how it fits in with what is there.

use insta::assert_snapshot;

use super::lab::Lab;
use crate::support::project;

fn started_networks(nodes: &str) -> Vec<String> {
    let networks =
        "{prod: {cidr: 10.1.0.0/24, nat: true}, api: {vlan: 20, routes: [prod]}, test: {}}";
    let lab = Lab::of(&project(&format!("{{name: lab, networks: {networks}, nodes: {nodes}}}")));
    lab.succeed("create");
    let changes = lab.take_changes();
    changes
        .lines()
        .filter_map(|line| line.strip_prefix("virsh net-start lab_"))
        .map(String::from)
        .collect()
}

#[test]
fn a_network_with_only_hardware_on_it_is_not_brought_up() {
    let server = "server: {virtual: false, interfaces: {eth0: {network: prod, vlans: [api]}}}";
    assert_eq!(started_networks(&format!("{{{server}}}")), [""; 0]);
    assert_eq!(started_networks(&format!("{{{server}, vm: {{networks: [test]}}}}")), ["test"]);
    assert_eq!(
        started_networks(&format!("{{{server}, vm: {{networks: [prod]}}}}")),
        ["prod", "test"]
    );
}

#[test]
fn a_subnet_that_the_host_routes_is_refused() {
    let lab = Lab::of(&project(
        "{networks: {lan: {cidr: 10.1.0.0/24}}, nodes: {web: {networks: [lan]}}}",
    ));
    lab.write(
        "host/routes",
        "default via 192.0.2.1 dev eno1\n10.0.0.0/8 via 192.0.2.2 dev tun0 metric 5\n",
    );
    lab.refuse("create", "already routes 10.0.0.0/8 on tun0, which the subnet 10.1.0.0/24");
    lab.succeed("create --ignore-routes");
    lab.succeed("apply");
    lab.succeed("erase");
    lab.write("host/routes", "default via 192.0.2.1 dev eno1\n0.0.0.0/1 dev tun0\n");
    lab.succeed("create");
}

#[test]
fn a_guest_with_nothing_to_boot_is_pointed_out() {
    let lab = Lab::of(&project(
        "
        networks: {lan: {}, own: {dhcp: false}}
        install: {tftp_root: /srv/tftp, url: 'http://192.0.2.1'}
        defaults: {networks: [lan]}
        nodes:
          blank: {}
          from-iso: {image: dvd.iso}
          marked: {status: provisioning, os: rocky9, os_url: 'http://192.0.2.1/os'}
          served: {networks: [own]}
        #> dvd.iso
        the installer
        ",
    ));
    assert_snapshot!(lab.succeed("create").stderr, @"lab.sh: blank has a blank disk and nothing to boot; give it an image, such as rocky9, or mark it for installation");
}

#[test]
fn routes_go_into_libvirts_own_table_where_it_uses_nftables() {
    let lab = Lab::of(&project(
        "{name: lab, networks: {a: {nat: true}, b: {routes: [a]}}, nodes: {web: {networks: [a, b]}}}",
    ));
    lab.write("host/nftables", "jump guest_cross # handle 4\njump rackc-other # handle 8\n");
    lab.succeed("create");
    assert!(!lab.take_changes().contains("iptables-restore"));
    assert_snapshot!(lab.read("host/nft-script"), @r"
    add chain ip libvirt_network rackc-050a78d799fe; flush chain ip libvirt_network rackc-050a78d799fe; delete chain ip libvirt_network rackc-050a78d799fe
    add table ip rackc-050a78d799fe; delete table ip rackc-050a78d799fe
    add chain ip libvirt_network rackc-050a78d799fe; insert rule ip libvirt_network forward jump rackc-050a78d799fe
    add table ip rackc-050a78d799fe; add chain ip rackc-050a78d799fe routes { type nat hook postrouting priority 99; }
    add rule ip libvirt_network rackc-050a78d799fe iifname rk94b72ecf oifname rk94b72ecf accept
    add rule ip rackc-050a78d799fe routes iifname rk94b72ecf ip saddr 10.200.0.0/24 oifname rk94b72ecf snat to ip saddr
    add rule ip libvirt_network rackc-050a78d799fe iifname rk94b72ecf oifname rkb6f97ed8 accept
    add rule ip rackc-050a78d799fe routes iifname rk94b72ecf ip saddr 10.200.0.0/24 oifname rkb6f97ed8 snat to ip saddr
    add rule ip libvirt_network rackc-050a78d799fe iifname rkb6f97ed8 oifname rk94b72ecf accept
    add rule ip rackc-050a78d799fe routes iifname rkb6f97ed8 ip saddr 10.200.1.0/24 oifname rk94b72ecf snat to ip saddr
    add rule ip libvirt_network rackc-050a78d799fe iifname rkb6f97ed8 oifname rkb6f97ed8 accept
    add rule ip rackc-050a78d799fe routes iifname rkb6f97ed8 ip saddr 10.200.1.0/24 oifname rkb6f97ed8 snat to ip saddr
    add chain ip6 libvirt_network rackc-050a78d799fe; flush chain ip6 libvirt_network rackc-050a78d799fe; delete chain ip6 libvirt_network rackc-050a78d799fe
    add table ip6 rackc-050a78d799fe; delete table ip6 rackc-050a78d799fe
    ");
}

#[test]
fn what_follows_the_node_is_the_command_for_ssh() {
    let lab = Lab::of(&project("{networks: {lan: {}}, nodes: {web: {networks: [lan]}}}"));
    lab.succeed("ssh web ls --help -l");
    assert!(lab.take_changes().ends_with("ssh_config -- web ls --help -l\n"));
    assert_eq!(lab.run(&["ssh"], &[]).status, 2);
}
