use super::{findings, planes, racks, starter};
use crate::support::{Fixture, ardana};

fn cloud(old: &str, new: &str) -> Fixture {
    starter().edit("cloudConfig.yml", old, new)
}

fn two_planes(old: &str, new: &str) -> Fixture {
    planes().edit("data/control_planes.yml", old, new)
}

#[test]
fn placement() {
    insta::assert_snapshot!(findings([
        ("an unknown component", cloud("rabbitmq", "rabitmq")),
        ("a missing dependency", cloud("rabbitmq, ", "")),
        ("a dependency of another plane", two_planes("[any]", "[mysql, rabbitmq, memcached]")),
        ("a retired component", cloud("[ntp-client]", "[ceilometer-api]")),
        ("components that exclude each other", cloud("[ntp-client]", "[bind, powerdns]")),
        ("two lifecycle managers", cloud("[ntp-client]", "[lifecycle-manager]")),
        ("no lifecycle manager", cloud("[lifecycle-manager, ", "[")),
        ("not on every server", cloud("common-service-components: [lifecycle-manager-target]", "")),
    ]));
}

#[test]
fn control_planes_and_regions() {
    insta::assert_snapshot!(findings([
        (
            "one plane prefix twice",
            two_planes("- name: edge", "- name: edge\n    control-plane-prefix: shared")
        ),
        ("one cluster name twice", cloud("name: worker", "name: control")),
        (
            "one cluster prefix twice",
            cloud("name: worker", "name: worker\n        resource-prefix: control")
        ),
        (
            "two ways to give a size",
            cloud("member-count: 1", "member-count: 1\n        max-count: 3")
        ),
        (
            "a minimum above the maximum",
            cloud("member-count: 1", "min-count: 2\n        max-count: 1")
        ),
        ("a plane that uses itself", two_planes("uses: [", "uses: [{from: edge}, ")),
        ("using what is not there", two_planes("[any]", "[any, horizon]")),
        ("no region", cloud("region-name: region1", "")),
        ("two kinds of region", two_planes("- name: edge", "- name: edge\n    region-name: east")),
        ("a service that is elsewhere", two_planes("[keystone]", "[glance]")),
        ("an unknown service", two_planes("[keystone]", "[keystoen]")),
        (
            "data for an absent service",
            cloud("region-name", "configuration-data: [DNS]\n    region-name")
                .with("zz.yml", "configuration-data: [{name: DNS, services: [designate]}]")
        ),
    ]));
}

#[test]
fn balancers() {
    let edit = |old, new| racks().edit("data/networks.yml", old, new);
    insta::assert_snapshot!(findings([
        ("one name twice", edit("name: outer", "name: inner")),
        ("an unknown name", planes().edit("data/hardware.yml", "[inner, outer]", "[inner, outre]")),
        ("on no group", planes().edit("data/hardware.yml", "[inner, outer]", "[inner]")),
        ("no role", edit("roles: [public]", "roles: []")),
        ("public with another role", edit("roles: [public]", "roles: [public, admin]")),
        ("a provider that does not run", cloud("ip-cluster, ", "")),
        (
            "hosts that are not on the group",
            racks().edit("data/servers.yml", "MANAGEMENT, PUBLIC]", "MANAGEMENT]")
        ),
        (
            "hosts in two racks",
            racks()
                .edit("data/control_plane.yml", "[ntp-client,", "[ip-cluster, ntp-client,")
                .edit("data/servers.yml", "[INSTALL, MANAGEMENT]", "[INSTALL, MANAGEMENT, PUBLIC]")
        ),
        ("one certificate twice", edit("inner.pem", "outer.pem")),
        ("no default certificate", edit("default: outer.pem, ", "")),
    ]));
}

#[test]
fn settings() {
    let rule = |rest: &str| {
        ardana(&format!("firewall-rules: [{{network-groups: [MANAGEMENT], rules: [{{{rest}}}]}}]"))
    };
    let audit =
        |rest: &str| cloud("name: demo", &format!("name: demo\n  audit-settings: {{{rest}}}"));
    insta::assert_snapshot!(findings([
        ("an empty audit folder", audit("audit-dir: ''")),
        ("an unknown audited service", audit("enabled-services: [keystoen]")),
        ("rules for no group", ardana("firewall-rules: [{name: SSH}]")),
        (
            "an ICMP type past a byte",
            rule("protocol: icmp, port-range-min: 256, port-range-max: 0")
        ),
        ("backward ports", rule("protocol: tcp, port-range-min: 90, port-range-max: 80")),
        (
            "two ring specifications",
            ardana("ring-specifications: [{region-name: a}, {region-name: b}]")
        ),
        (
            "Swift data without rings",
            ardana("configuration-data: [{name: SWIFT, services: [swift]}]")
        ),
        (
            "one pass-through value twice",
            ardana(
                "pass-through: {global: {a: {b: 1, c: 2}}}\n#> more.yml\npass-through: {global: {a: {b: 3, d: 4}}}"
            )
        ),
    ]));
}

#[test]
fn definitions() {
    let own = |rest: &str| {
        ardana(&format!(
            "service-components: [{{name: own, mnemonic: OWN, service: nova, {rest}}}]"
        ))
    };
    insta::assert_snapshot!(findings([
        (
            "one mnemonic twice",
            ardana("services: [{name: a, mnemonic: A}, {name: b, mnemonic: A}]")
        ),
        ("no service", ardana("service-components: [{name: own, mnemonic: OWN}]")),
        ("the old component list", ardana("services: [{name: a, mnemonic: A, components: [own]}]")),
        ("a balanced range", own("endpoints: [{port: '80:90', has-vip: true}]")),
        ("a VIP port without a VIP", own("endpoints: [{port: 80, vip-port: 81}]")),
        ("a TLS port with a VIP", own("endpoints: [{port: 80, tls-port: 81, has-vip: true}]")),
        (
            "one role twice",
            own(
                "endpoints: [{port: 80, has-vip: true, roles: [admin]}, {port: 81, has-vip: true, roles: [admin]}]"
            )
        ),
        ("CPUs without roles", own("supported-resource-allocations: {cpu: true}")),
        ("a bad variable name", own("config-set: [{ansible-vars: [{name: own-port}]}]")),
        (
            "an empty relationship",
            own("consumes-services: [{service-name: mysql, relationship-vars: [{name: user}]}]")
        ),
        (
            "a tag that is required",
            own("network-tags: [{name: own.link, required: true}]").edit(
                "cloudConfig.yml",
                "ntp-client",
                "own"
            )
        ),
        (
            "a port that another has",
            own("endpoints: [{port: 5000, has-vip: true, roles: [internal]}]").edit(
                "cloudConfig.yml",
                "ntp-client",
                "own"
            )
        ),
    ]));
}
