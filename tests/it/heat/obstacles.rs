//! `diff` says what Heat will refuse.

use crate::support::{project, rackc};

fn diff(old: &str, new: &str) -> String {
    let site =
        |rest| format!("networks: {{lan: {{cidr: 10.0.0.0/24}}, data: {{vlan: 20}}}}\n{rest}");
    let folder =
        project("").with("old/rackc.yaml", &site(old)).with("new/rackc.yaml", &site(new)).on_disk();
    rackc(&folder, "diff old new").stdout
}

#[test]
fn each_change_that_an_update_fails_at_is_named() {
    let plain = "nodes: {a: {interfaces: {eth0: lan}}}";
    let trunk = "nodes: {a: {interfaces: {eth0: {network: lan, vlans: [data]}}}}";
    let with_mac = |name| {
        format!("nodes: {{{name}: {{networks: [lan], macs: {{eth0: '52:54:00:00:00:01'}}}}}}")
    };
    for (old, new, said) in [
        (plain, trunk, "cannot add the first VLAN to `eth0`"),
        (trunk, plain, "cannot take the last VLAN from `eth0`"),
        (
            plain,
            "nodes: {b: {networks: [lan], addresses: {lan: 2}}}",
            "cannot use 10.0.0.2 while `a` has it",
        ),
        (
            plain,
            "nodes: {a: {networks: [lan], addresses: {lan: 247}}}",
            "if the cloud's DHCP port has it",
        ),
        (&with_mac("a"), &with_mac("b"), "cannot use 52:54:00:00:00:01 while `a` has it"),
        (
            "nodes: {a: {networks: [lan], disks: [9GiB, 2GiB]}}",
            "nodes: {a: {networks: [lan], disks: [9GiB, 1GiB]}}",
            "Heat cannot shrink",
        ),
    ] {
        let report = diff(old, new);
        assert!(report.contains(said), "{report}");
    }
}

#[test]
fn a_server_that_gets_its_first_user_data_is_lost() {
    let node = |more| format!("nodes: {{a: {{networks: [lan], {more}}}}}");
    assert!(diff(&node(""), &node("packages: [vim]")).contains("a cloud replaces the server"));
    assert!(!diff(&node("packages: [git]"), &node("packages: [vim]")).contains("destroys"));
}

#[test]
fn an_ordinary_change_has_no_obstacle() {
    let report = diff(
        "nodes: {a: {networks: [lan]}}",
        "nodes: {a: {networks: [lan, data]}, b: {networks: [lan]}}",
    );
    assert!(report.contains("+ node b") && !report.contains("Heat cannot"), "{report}");
}

#[test]
fn a_node_that_changes_its_stack_is_lost_but_one_that_stays_in_the_first_is_not() {
    let nodes = "nodes: {a: {networks: [lan]}, b: {networks: [lan]}}";
    let divided = |most| diff(nodes, &format!("{nodes}\nopenstack: {{nodes_per_stack: {most}}}"));
    assert_eq!(divided(1).matches("another stack").count(), 1, "{}", divided(1));
    assert!(!divided(2).contains("destroys"), "{}", divided(2));
}

#[test]
fn each_change_to_a_port_or_flavor_that_the_cloud_refuses_is_named() {
    for (old, new, said) in [
        ("interfaces: {eth0: lan}", "interfaces: {ens3: lan}", "move 10.0.0.2 to another port"),
        (
            "interfaces: {eth0: {vlans: [data]}}",
            "interfaces: {eth0: {network: lan, vlans: [data]}}",
            "change the untagged network of `eth0`",
        ),
        ("networks: [lan], memory: 8GiB", "networks: [lan], memory: 2GiB", "resize m1.large to"),
    ] {
        let report = diff(&format!("nodes: {{a: {{{old}}}}}"), &format!("nodes: {{a: {{{new}}}}}"));
        assert!(report.contains(said), "{report}");
    }
}

#[test]
fn each_change_to_a_network_that_the_cloud_refuses_is_named() {
    let site = "
        networks:
          front: {cidr: 10.0.0.0/24, nat: true}
          six: {cidr: 'fd00::/64'}
          data: {cidr: 10.1.0.0/24, vlan: 20}
        nodes:
          a: {count: 2, interfaces: {eth0: {network: front, vlans: [data]}, eth1: six}}
        ";
    let split = format!("{site}openstack: {{nodes_per_stack: 1}}");
    for (site, old, new, said) in [
        (site, "10.0.0.0/24", "10.0.0.0/23", "make 10.0.0.0/23 while it has 10.0.0.0/24"),
        (site, "nat: true", "nat: true, gateway: 100", "move the gateway"),
        (site, "::/64'", "::/64', dhcp: false", "turn DHCPv6 on or off"),
        (site, "front", "outer", "route 10.0.0.0/24 while `front` has it"),
        (site, "vlan: 20", "vlan: 21", "change the tag of `data`"),
        (site, ", nat: true", "", "keep the site's floating address"),
        (&split, "10.1.0.0", "10.2.0.0", "delete 10.1.0.0/24 while other stacks use it"),
        (site, "10.1.0.0", "10.2.0.0", ""),
    ] {
        let both = project("").with("old/rackc.yaml", site);
        let folder = both.with("new/rackc.yaml", &site.replace(old, new)).on_disk();
        let report = rackc(&folder, "diff old new").stdout;
        assert_eq!(report.contains(&format!("Heat cannot {said}")), !said.is_empty(), "{report}");
    }
}

#[test]
fn a_site_without_ipv4_has_no_floating_address_to_lose() {
    let site = "{networks: {lan: {cidr: 'fd00::/64', nat: true}}, nodes: {a: {networks: [lan]}}}";
    let both = project("").with("old/rackc.yaml", site);
    let folder = both.with("new/rackc.yaml", &site.replace("nat: true", "nat: false")).on_disk();
    let report = rackc(&folder, "diff old new").stdout;
    assert!(report.contains("lan") && !report.contains("floating address"), "{report}");
}
