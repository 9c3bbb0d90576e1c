//! Zones and their serials.

use insta::assert_snapshot;

use crate::support::{Fixture, Run, devops, project};

fn serial(run: &Run, origin: &str) -> String {
    run.file(&format!("dns/{origin}.zone"))
        .lines()
        .find(|it| it.contains(" SOA "))
        .unwrap()
        .split(' ')
        .nth(5)
        .unwrap()
        .to_owned()
}

fn locked_by(fixture: Fixture, run: &Run) -> Fixture {
    fixture.with("rackc.lock", &run.0.lock_file().unwrap().content)
}

#[test]
fn the_serial_rises_when_and_only_when_the_records_change() {
    let site =
        project("networks: {a: {}, b: {}}\nnodes: {web: {networks: [a]}, db: {networks: [b]}}");
    let first = site.emit("dns");
    assert_eq!(serial(&first, "site.internal"), "1");
    let site = locked_by(site, &first).set("nodes.web.cpus", "4");
    assert!(site.emit("dns").0.lock_file().is_none());

    let site = site.set("nodes.cache.networks", "[a]");
    // A run that writes no zones leaves their entries alone.
    let site = locked_by(site.clone(), &site.emit("ir"));
    let second = site.emit("dns");
    assert_eq!(
        ["site.internal", "0.200.10.in-addr.arpa", "1.200.10.in-addr.arpa"]
            .map(|it| serial(&second, it)),
        ["2", "2", "1"]
    );
    assert_eq!(serial(&locked_by(site.clone(), &second).emit("dns"), "site.internal"), "2");
    assert_eq!(
        serial(&site.set("dns.serial", "2026010100").emit("dns"), "site.internal"),
        "2026010100"
    );
}

#[test]
fn reverse_zones_for_any_prefix() {
    let site = "networks: {a: {cidr: 10.0.0.0/8}, b: {cidr: 172.16.4.0/22}, c: {cidr: 192.0.2.64/26}, d: {cidr: '2001:db8::/46'}}
nodes: {web: {networks: [a, b, c, d], addresses: {b: 172.16.7.9}}}";
    let run = project(site).emit("dns");
    let last_lines =
        run.0.files().iter().filter(|file| !file.path.ends_with("named.conf")).map(|file| {
            format!("{}: {}\n", file.path.display(), file.content.lines().last().unwrap())
        });
    assert_snapshot!(last_lines.collect::<String>());
}

#[test]
fn names_are_adapted_and_a_clash_is_an_error() {
    let lab = |second: &str| {
        devops(&format!(
            "
            env_name: My_Lab
            address_pools: {{p: {{net: 10.0.0.0/24}}}}
            groups:
              - name: g
                driver: {{name: devops.driver.libvirt}}
                l2_network_devices: {{l: {{address_pool: p}}}}
                nodes:
                  - {{name: ironic_master, role: r, params: &p {{interfaces: [{{label: e, l2_network_device: l}}]}}}}
                  - {{name: {second}, role: r, params: *p}}
            "
        ))
    };
    let run = lab("db.example.org").emit("dns");
    assert!(run.file("dns/my-lab.internal.zone").contains("\nironic-master IN A 10.0.0.2\n"));
    assert!(run.file("dns/example.org.zone").contains("\ndb IN A 10.0.0.3\n"));
    assert!(lab("Ironic-Master").emit("dns").codes().contains(&"dns-clash"));
}

#[test]
fn records_that_a_name_server_would_refuse() {
    let records = [
        "{name: a, value: 10.0.0.300}",
        "{name: a, value: nobody}",
        "{name: a_b, value: 10.0.0.9}",
        "{name: mail, type: MX, value: mail}",
        "{name: web, value: elsewhere.example.}",
        "{name: '@', type: MX, value: 10 nowhere}",
        "{name: www.example.org., value: 10.0.0.9}",
    ];
    let said = records.map(|it| {
        project(&format!(
            "networks: {{a: {{}}}}\nnodes: {{web: {{networks: [a]}}}}\ndns: {{records: [{it}]}}"
        ))
        .emit("dns")
        .short()
    });
    assert_snapshot!(said.concat());
}
