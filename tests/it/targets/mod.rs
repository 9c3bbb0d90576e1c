//! What the golden files do not show about the line-format targets.

mod conditions;
mod dns;
mod interfaces;
mod packs;
mod selection;
mod settings;
mod whole_zones;

use insta::assert_snapshot;

use crate::support::{folder, project};

fn lines_with(text: &str, words: &[&str]) -> String {
    text.lines()
        .filter(|line| words.iter().any(|word| line.trim_start().starts_with(word)))
        .map(|line| format!("{line}\n"))
        .collect()
}

#[test]
fn kickstart_follows_the_release() {
    let site = "ntp_servers: [a, b]\nnetworks: {lan: {}}\ndefaults: {networks: [lan]}\nnodes: {a: {os: alma8}, b: {os: rhel10.1}, c: {os: sles15}}";
    let run = project(site).emit("kickstart");
    let heads = ["a", "b", "c"]
        .map(|node| lines_with(run.file(&format!("kickstart/{node}.ks")), &["#version", "time"]));
    assert_snapshot!(heads.concat() + &run.short());
}

#[test]
fn kickstart_clears_only_the_disks_that_the_layout_uses() {
    let run = project(
        "
        networks: {a: {vlan: 10, nat: true}, b: {vlan: 20}}
        nodes:
          db:
            interfaces: {bond0: {ports: [p1, p2], vlans: [b, a]}}
            disks: [20GiB, {size: 1TiB, partitions: [{volume_group: data}]}, 2TiB]
            volume_groups: {data: {pg: {size: 60%, mount: /srv/pg, mode: '0700'}, spare: {size: 10GiB}}}
        ",
    )
    .emit("kickstart");
    let words = [
        "network",
        "ignoredisk",
        "clearpart",
        "part",
        "volgroup",
        "logvol",
        "claim_disks 1",
        "lvcreate",
        "chmod",
        "id=",
        "address1",
    ];
    assert_snapshot!(lines_with(run.file("kickstart/db.ks"), &words));
}

#[test]
fn only_marked_nodes_are_offered_an_installer() {
    let site = "networks: {lan: {}}\ndefaults: {networks: [lan], os_url: 'http://m/el'}\nnodes: {a: {status: provisioning}, b: {firmware: uefi}, c: }";
    let fixture = project(site).set("install.kickstart_url", "http://m/ks/");
    let marked = |run: &crate::support::Run| {
        lines_with(run.file("dhcp/dnsmasq.conf"), &["dhcp-host"]).matches("set:install").count()
    };
    assert_eq!(marked(&fixture.emit("dhcp")), 1);
    let run = fixture.clone().set("install.nodes", "b").emit("dhcp");
    assert_eq!(marked(&run), 2);
    assert!(run.0.files().iter().any(|file| file.content.contains(" inst.ks=http://m/ks/b.ks ")));
    assert!(run.0.files().iter().all(|file| !file.content.contains("c.ks")));
    let idle = fixture.edit("rackc.yaml", "provisioning", "provisioned").emit("dhcp");
    assert!(
        idle.paths() == ["dhcp/dnsmasq.conf"]
            && !idle.file("dhcp/dnsmasq.conf").contains("dhcp-boot")
    );
}

#[test]
fn a_proxy_without_backends_says_why_and_is_still_written() {
    let run = folder("testdata/collins-fleet")
        .edit("assets.json", "\"b2\"", "\"c3\"")
        .emit("haproxy,varnish");
    assert_snapshot!(run.human());
    assert!(
        !run.file("haproxy/shop.cfg").contains("\n    server ")
            && run.file("varnish/shop.vcl").contains("backend default none;")
    );
}

#[test]
fn a_proxy_can_use_another_network() {
    let site = "networks: {a: {}, b: {cidr: 'fd00::/64'}}\nnodes: {web: {role: app, networks: [a, b]}}\nproxies: [{name: p, port: 25, role: APP, network: b, protocol: tcp}]";
    let run = project(site).emit("haproxy,varnish");
    assert_eq!(run.paths(), ["haproxy/p.cfg"]);
    assert!(
        run.file("haproxy/p.cfg").ends_with("    mode tcp\n    server web [fd00::2]:25 check\n")
    );
}

#[test]
fn raw_xml_is_checked_and_merged() {
    let with = |xml: &str| {
        project(&format!(
            "networks: {{lan: {{}}}}\nnodes: {{web: {{networks: [lan], xml: '{xml}'}}}}"
        ))
        .emit("libvirt")
    };
    let run = with(
        r#"<cpu mode="host-model"/><devices><rng model="virtio"><backend model="random">/dev/urandom</backend></rng></devices>"#,
    );
    let domain = run.file("libvirt/domains/site_web.xml");
    assert_eq!(
        [
            domain.matches("<cpu ").count(),
            domain.matches("<devices>").count(),
            domain.matches("/dev/urandom<").count()
        ],
        [1, 1, 1]
    );
    for wrong in [
        "<devices>",
        "<rng/>",
        "<name>x</name>",
        "</domain>",
        "<title>&x;</title>",
        "text",
        "<title a=b/>",
    ] {
        assert_eq!(with(wrong).codes(), ["invalid-xml"], "{wrong}");
    }
}
