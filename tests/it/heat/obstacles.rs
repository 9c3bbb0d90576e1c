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
            "nodes: {a: {disks: [9GiB, 2GiB]}}",
            "nodes: {a: {disks: [9GiB, 1GiB]}}",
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
