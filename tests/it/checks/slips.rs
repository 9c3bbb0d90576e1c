//! Slips that leave a model well-formed, and messages that must name the real cause.

use super::findings;
use crate::support::{Fixture, ardana, devops, folder, project};

fn sheet(rows: &str) -> Fixture {
    project(
        "{inventory: hosts.csv, networks: {lan: {cidr: 10.0.0.0/24}}, defaults: {networks: [lan]}}",
    )
    .with("hosts.csv", rows)
}

fn network(keys: &str) -> Fixture {
    project(&format!("networks: {{lan: {{{keys}}}}}\nnodes: {{web: {{networks: [lan]}}}}"))
}

fn node(keys: &str) -> Fixture {
    project(&format!("nodes: {{web: {{{keys}}}}}"))
}

#[test]
fn values_that_cannot_be_meant() {
    let twice = "disks: [{partitions: [{size: 1GiB, mount: /a}, {mount: /a}]}]";
    insta::assert_snapshot!(findings([
        ("a DHCP range over the gateway", network("cidr: 10.0.0.0/24, nat: true, dynamic: [1, 9]")),
        ("host bits", network("cidr: 10.0.0.128/24")),
        ("a multicast subnet", network("cidr: 224.0.0.0/24")),
        ("a volume beyond its disk", node("volume_groups: {d: {a: {size: 100GiB, mount: /a}}}")),
        ("two partitions at one place", node(twice)),
        ("user data without a header", node("user_data: 'packages: [nginx]'")),
        ("a URL without a scheme", node("").set("install.kickstart_url", "192.0.2.1/ks")),
        ("a misspelt role", ardana("").set("flavors", "{WROKER-ROLE: big, OTHER-ROLE: big}")),
        ("a misspelt code", project("nodes: {web: {}} # rackc: allow(no-effect, unsued)")),
        (
            "the project left out",
            folder("stdlib/starters/devops").option(|it| it.model = "lab.yaml".into())
        ),
    ]));
}

#[test]
fn causes_that_are_easily_misnamed() {
    insta::assert_snapshot!(findings([
        (
            "no space after a colon",
            project("networks:\n  lan:\n    cidr:10.0.0.0/24\n    nat: true")
        ),
        ("a target for a folder", node("").set("targets", "[heat]")),
        ("an address outside the subnet", sheet("name,IP Addr\nweb,10.1.0.9")),
        ("a spreadsheet's error value", sheet("name,ip\nweb,#N/A")),
        ("a column in the singular", sheet("name,cpu\nweb,4")),
        ("a conflict in a spreadsheet", sheet("name\n<<<<<<< ours\nweb\n=======\n>>>>>>> theirs")),
        (
            "a spreadsheet as the model",
            sheet("name\nweb").option(|it| it.model = "hosts.csv".into())
        ),
    ]));
}

#[test]
fn help_names_the_cure() {
    let lab = |more: &str| devops(&format!("env_name: lab\naddress_pools: {{}}\n{more}"));
    let group = "groups: [{name: a, driver: {name: devops.driver.libvirt}, nodes: [NODE]}]";
    for (fixture, help) in [
        (lab("groups: []\nnodes: []"), "`nodes` belongs under `groups`"),
        (lab(&group.replace("NODE", "{name: n, role: r, vcpu: 2}")), "belongs under `params`"),
        (node("hostname: !os_env HOST web"), "`!os_env HOST, web`"),
        (node("hostname: !os_env HOST, web"), "`!os_env 'HOST, VALUE'`"),
    ] {
        let shown = fixture.emit("ir").human();
        assert!(shown.contains(help), "{shown}");
    }
}

#[test]
fn slips_in_what_goes_to_libvirt() {
    let web = |key, value| network("").set(key, value).emit("libvirt").human();
    assert!(web("nodes.web.nic_model", "virito").contains("did you mean `virtio`?"));
    assert_eq!(web("nodes.web.nic_model", "ne2k_pci"), "");
    assert!(web("nodes.web.xml", "<devices><rng></devices>").contains("expected `</rng>`"));
}

#[test]
fn a_password_under_a_misspelt_key_is_masked() {
    let shown = node("bmc: {address: 10.0.0.9, pasword: hunter2}").compile().human();
    assert!(shown.contains("did you mean `password`?") && !shown.contains("hunter2"), "{shown}");
}

#[test]
fn a_comment_allows_a_shared_cause_for_its_own_node_only() {
    let allow = " # rackc: allow(not-expressible)";
    for [a, b] in [[allow, ""], ["", allow]] {
        let run = project(&format!("nodes:\n  a: {{}}{a}\n  b: {{}}{b}")).emit("heat");
        let reported = if a.is_empty() { "`a` has no" } else { "`b` has no" };
        assert_eq!(run.codes(), ["not-expressible"]);
        assert!(run.short().contains(reported) && !run.human().contains("more node"));
    }
}

#[test]
fn a_saved_ir_file_is_no_part_of_an_ardana_model() {
    let before = ardana("").emit("ir");
    let after = ardana("").with("before.json", before.file("ir/model.json")).emit("ir");
    assert_eq!((after.short(), after.ir()), (String::new(), before.ir()));
}
