//! A diagnostic points at the value to change.

use crate::support::{Fixture, ardana, folder, project};

/// The text from where the diagnostic with these words points, to the end of its line.
#[track_caller]
fn pointed_at(fixture: &Fixture, words: &str) -> String {
    let run = fixture.compile();
    let found = run.0.diagnostics().into_iter().find(|found| found.message.contains(words));
    let found = found.unwrap_or_else(|| panic!("no `{words}` in:\n{}", run.short()));
    let (_, bytes) = fixture.files.iter().find(|(path, _)| found.path.ends_with(path)).unwrap();
    let line = str::from_utf8(bytes).unwrap().lines().nth(found.line as usize - 1).unwrap();
    line[found.column as usize - 1..].to_owned()
}

#[track_caller]
fn assert_points(cases: &[(Fixture, &str, &str)]) {
    for (fixture, words, value) in cases {
        let text = pointed_at(fixture, words);
        assert!(text.starts_with(value), "`{words}` points at `{text}`, not at `{value}`");
    }
}

fn networks(networks: &str, node: &str) -> Fixture {
    project(&format!("networks: {{{networks}}}\nnodes: {{web: {{{node}}}}}"))
}

#[test]
fn at_the_value_of_a_network() {
    let (both, trunk) = ("networks: [a, b]", "interfaces: {eth0: {network: a, vlans: [b]}}");
    let two_trunks = "
        networks: {a: {}, b: {vlan: 10}, c: {vlan: 10}}
        nodes:
          web: {interfaces: {eth0: {network: a, vlans: [b]}}}
          db: {interfaces: {eth0: {network: a, vlans: [c]}}}
    ";
    let storage = "
        network-groups: [{name: STORAGE}]
        networks: [{name: STORAGE-NET, network-group: STORAGE, vlanid: 7, cidr: 10.78.0.0/16}]
    ";
    assert_points(&[
        (
            networks("a: {vlan: 10}, b: {vlan: 10}", "interfaces: {eth0: {vlans: [a, b]}}"),
            "both VLAN",
            "10}}",
        ),
        (project(two_trunks), "both use VLAN", "10}}"),
        (
            networks("a: {cidr: 10.0.0.0/16}, b: {cidr: 10.0.1.0/24}", both),
            "overlaps",
            "10.0.1.0/24",
        ),
        (ardana(storage), "overlaps", "10.78.0.0/16"),
        (networks("a: {}, b: {cidr: 224.0.0.0/24}", both), "multicast", "224.0.0.0/24"),
        (networks("a: {}, b: {vlan: 5, mtu: 9000}", trunk), "has the MTU", "9000"),
        (networks("a: {cidr: 10.0.0.0/29}", "count: 9, networks: [a]"), "to give", "10.0.0.0/29"),
        (networks("a: {pool: [5, 6]}", "count: 3, networks: [a]"), "to give", "6]"),
        (
            networks("a: {routes: [b]}, b: {cidr: 'fd00::/64'}", "networks: [a]"),
            "cannot route",
            "b]",
        ),
    ]);
}

#[test]
fn at_the_value_of_a_node() {
    let long = "x".repeat(64);
    let server =
        format!("servers: [{{id: s, ip-addr: 10.78.0.31, role: WORKER-ROLE, hostname: {long}}}]");
    let numa = |cells: &str| {
        let lab =
            folder("stdlib/starters/devops").option(|options| options.model = "lab.yaml".into());
        let text = String::from_utf8(
            lab.files.iter().find(|(path, _)| path == "lab.yaml").unwrap().1.clone(),
        );
        let line = text.unwrap().lines().find(|line| line.contains("vcpu: 2")).unwrap().to_owned();
        lab.edit("lab.yaml", &line, &format!("{line}\n{}", line.replace("vcpu: 2", cells)))
    };
    assert_points(&[
        (project("nodes: {a: {}, b: {hostname: A}}"), "in DNS", "A}"),
        (ardana(&server), "too long for DNS", &long),
        (
            project("profiles: {small: {memory: 2MiB}}\nnodes: {a: {profile: small}}"),
            "cannot boot",
            "2MiB",
        ),
        (numa("numa: [{cpus: 0-7, memory: 512}]"), "names CPU 7", "0-7"),
    ]);
}

#[test]
fn at_the_member_that_closes_a_cycle() {
    let groups = "server-groups: [{name: A, server-groups: [B]}, {name: B, server-groups: [A]}]";
    assert_points(&[
        (ardana(groups), "inside itself", "A]}]"),
        (
            project("profiles: {a: {profile: b}, b: {profile: a}}\nnodes: {n: {}}"),
            "from itself",
            "b}, b",
        ),
    ]);
}

#[test]
fn at_what_is_probably_a_slip() {
    let image = "networks: [a], image: a.qcow2";
    assert_points(&[
        (networks("a: {}, A: {}", "networks: [a, A]"), "only in case", "A: {}"),
        (project("nodes: {web: {}, WEB: {hostname: other}}"), "only in case", "WEB"),
        (project("nodes: {a: {rack: r1}, b: {rack: R1}}"), "only in case", "b:"),
        (project("name: empty\nnodes: {web: {count: 0}}"), "has no nodes", "empty"),
        (networks("a: {}", image), "nobody can log in", "web"),
    ]);
    for (key, value) in [("ssh_keys", "[ssh-ed25519 AAAA ops]"), ("openstack.key_name", "ops")] {
        assert_eq!(networks("a: {}", image).set(key, value).emit("heat").short(), "");
    }
}
