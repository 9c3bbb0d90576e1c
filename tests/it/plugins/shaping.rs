//! The disks and addresses that roles give their nodes.

use insta::assert_snapshot;

use super::{items, site};

/// Each partition and logical volume of the only node, with its size in MiB.
fn layout(node: &str, storage: &str) -> String {
    let text = format!("{{cluster: {{settings: {{storage: {storage}}}}}, nodes: {{one: {node}}}}}");
    let fixture = site(&text).set("networks.lan", "{}").set("nodes.one.networks", "[lan]");
    let run = fixture.emit("kickstart");
    let lines = run.file("kickstart/one.ks").lines();
    let lines = lines
        .filter(|line| ["part ", "volgroup ", "logvol "].iter().any(|it| line.starts_with(it)));
    lines.map(|line| format!("{line}\n")).collect()
}

#[test]
fn minimums_spill_over_and_the_rest_goes_to_all() {
    // Each disk loses 500 + 5 x 64, which leaves 55500. `os` is 15 GiB and 3 of swap.
    assert_snapshot!(layout("{role: controller, memory: 3GiB, disks: [55GiB, 55GiB]}", "{}"));
}

#[test]
fn a_full_disk_volume_takes_each_unused_disk() {
    let node = "{role: [compute, ceph-osd], memory: 128GiB, disks: [1000GiB, 10GiB, 10GiB]}";
    assert_snapshot!(layout(node, "{volumes_ceph: true}"));
}

#[test]
fn images_in_ceph_need_no_volume() {
    let node = "{role: controller, disks: [200GiB]}";
    assert!(layout(node, "{}").contains("/var/lib/glance"));
    assert!(!layout(node, "{images_ceph: true}").contains("/var/lib/glance"));
}

#[test]
fn swap_follows_memory() {
    for (memory, swap) in [(1, 2), (2, 4), (8, 8), (10, 5), (64, 32), (65, 4)] {
        let made = layout(&format!("{{role: base-os, memory: {memory}GiB, disks: [99GiB]}}"), "{}");
        assert!(made.contains(&format!("--name=swap --size={} ", swap * 1024)), "{memory}: {made}");
    }
}

#[test]
fn volumes_that_do_not_fit_are_one_warning() {
    let fixture =
        site("{release: newton-10.0, nodes: {one: {role: base-os, count: 4, disks: [10GiB]}}}");
    assert_snapshot!(fixture.set("lint.allow", "[role-limit]").emit("ir").human());
}

#[test]
fn vips_are_united_cleared_and_kept_by_the_lock() {
    let fixture = site(
        "
        plugins: [a]
        networks: {management: {cidr: 10.1.0.0/24}, public: {cidr: 10.2.0.0/24}}
        nodes: {head: {role: controller, networks: [management, public]}}
        #> a/node_roles.yaml
        idle: {name: I, description: I}
        #> a/network_roles.yaml
        - {id: public/vip, default_mapping: public, properties: {subnet: true, gateway: false, vip: []}}
        - id: mgmt/vip
          default_mapping: public
          properties: {subnet: true, gateway: false, vip: [{name: head}, {name: spare, node_roles: [idle]}]}
        ",
    );
    let vips = |run: &crate::support::Run| -> Vec<String> {
        items(&run.ir()["vips"])
            .map(|it| format!("{} {}", it["names"][0], it["ip"]).replace('"', ""))
            .collect()
    };
    let first = fixture.emit("ir");
    assert_eq!(vips(&first), ["management 10.1.0.3", "head-vip 10.1.0.4"]);
    let grown = fixture.with("rackc.lock", &first.0.lock_file().unwrap().content);
    assert_eq!(vips(&grown.set("nodes.more.networks", "[management]").emit("ir")), vips(&first));
}

#[test]
fn a_missing_network_is_named_with_its_remedy() {
    let fixture = site(
        "
        release: newton-10.0
        networks: {front: {}, back: {}}
        nodes: {head: {role: controller, count: 3, disks: [100GiB], networks: [front, back]}}
        ",
    );
    assert_snapshot!(fixture.emit("ir").short());
    let mapped = fixture.set("cluster.networks", "{management: back, public: front}").emit("ir");
    assert_eq!(mapped.codes(), [""; 0]);
}

#[test]
fn a_role_brings_packages_files_and_commands_below_the_node_s_own() {
    let fixture = site(
        "
        plugins: [a]
        nodes: {one: {role: x, packages: [vim, redis], files: {/etc/motd: own}, run: [echo own]}, two: {}}
        #> a/node_roles.yaml
        x:
          name: X
          description: X
          packages: [redis]
          files: {/etc/motd: role, /etc/redis.conf: {source: redis.conf}}
          run: [echo role]
        #> a/redis.conf
        port 1
        ",
    );
    let ir = fixture.set("lint.allow", "[volumes-do-not-fit]").emit("ir").ir();
    let (one, two) = (&ir["nodes"][0], &ir["nodes"][1]);
    assert_eq!(super::words(&one["packages"]), ["redis", "vim"]);
    assert_eq!(super::words(&one["run"]), ["echo role", "echo own"]);
    let contents: Vec<_> = super::items(&one["files"]).map(|file| &file["content"]).collect();
    assert_eq!(contents, ["port 1\n", "own"]);
    assert!(two["packages"].as_array().is_none_or(Vec::is_empty));
}
