//! `rackc diff`

mod formats;
mod honesty;
mod review;

use serde_json::Value;

use crate::support::{Fixture, Ran, ardana, project, rackc};

const SITE: &str = "
    name: shop
    networks:
      lan: {cidr: 10.0.0.0/24}
    nodes:
      web:
        role: app
        networks: [lan]
        addresses: {lan: 10}
        disks: [20GiB, {name: data, size: 50GiB}]
        os: rocky9
        attributes: {tier: gold, owner: ann}
      db: {role: store, networks: [lan], addresses: {lan: 11}}
    proxies:
      - {name: front, port: 80, backend_port: 8080, role: app}
";

/// Runs `rackc diff old new` with the fixtures in those folders.
pub fn diff(old: &Fixture, new: &Fixture, flags: &str) -> Ran {
    let mut both = Fixture::default();
    for (folder, fixture) in [("old", old), ("new", new)] {
        let placed = fixture
            .files
            .iter()
            .map(|(path, bytes)| (std::path::Path::new(folder).join(path), bytes.clone()));
        both.files.extend(placed);
    }
    rackc(both.on_disk(), &format!("diff old new {flags}"))
}

#[track_caller]
pub fn changes(old: &Fixture, new: &Fixture) -> Vec<Value> {
    let ran = diff(old, new, "--format json");
    let document: Value = serde_json::from_str(&ran.stdout).unwrap();
    document["changes"].as_array().unwrap_or_else(|| panic!("{}", ran.stdout)).clone()
}

fn edited(old: &str, new: &str) -> Fixture {
    project(SITE).edit("rackc.yaml", old, new)
}

#[test]
fn order_and_includes_are_no_change() {
    let restyled = project(
        "
        proxies: [{role: app, backend_port: 8080, port: 80, name: front}]
        nodes:
          db: {addresses: {lan: 10.0.0.11}, networks: [lan], role: store}
          web: !include web.yaml
        networks: {lan: {cidr: 10.0.0.0/24}}
        name: shop
        #> web.yaml
        attributes: {owner: ann, tier: gold}
        os: rocky9
        disks: [20480MiB, {size: 50GiB, name: data}]
        addresses: {lan: 10}
        networks: [lan]
        role: app
        ",
    );
    let ran = diff(&project(SITE), &restyled, "");
    assert_eq!((ran.status, &*ran.stdout, &*ran.stderr), (0, "", "No changes.\n"));
}

#[test]
fn a_model_equals_its_own_ir_file() {
    let devops = crate::support::folder("stdlib/starters/devops");
    for model in [project(SITE), ardana("product: {version: 2}"), devops] {
        let ir = model.emit("ir").file("ir/model.json").to_owned();
        let folder = model.on_disk();
        std::fs::write(folder.path().join(".before"), ir).unwrap();
        let ran = rackc(&folder, "diff .before .");
        assert_eq!((ran.status, &*ran.stdout), (0, ""), "{}", ran.stderr);
    }
}

#[test]
fn each_change_gets_its_grade() {
    let cases = [
        ("tier: gold", "tier: tin", "live"),
        ("backend_port: 8080", "backend_port: 8081", "live"),
        ("name: shop", "name: shop\ndomain: example.net", "live"),
        ("role: store", "role: store, status: maintenance", "live"),
        ("role: store", "role: store, memory: 8GiB", "reboot"),
        ("role: store", "role: store, macs: {eth0: 52:54:00:00:00:01}", "reboot"),
        ("lan: 11", "lan: 12", "reboot"),
        ("cidr: 10.0.0.0/24", "cidr: 10.0.0.0/24, mtu: 9000", "reboot"),
        ("size: 50GiB}", "size: 60GiB}", "reboot"),
        ("size: 50GiB}", "size: 50GiB}, 5GiB", "reboot"),
        ("size: 50GiB}", "size: 40GiB}", "destructive"),
        (", {name: data, size: 50GiB}", "", "destructive"),
        ("name: data", "name: other", "destructive"),
        ("os: rocky9", "os: rocky10", "destructive"),
        ("role: store", "role: store, image: rocky.qcow2", "destructive"),
        ("role: store", "role: store, status: cancelled", "destructive"),
        ("role: store", "role: store, status: provisioning", "destructive"),
        ("  db:", "  sql:", "destructive"),
        ("name: shop", "name: store", "destructive"),
        ("role: store", "role: store, status: decommissioned", "destructive"),
        (
            "20GiB, {name: data, size: 50GiB}",
            "{name: data, size: 50GiB}, {name: system}",
            "destructive",
        ),
        ("role: store", "role: store, user_data: '#!/bin/sh'", "destructive"),
        ("role: store", "role: store, firmware: uefi", "destructive"),
        ("  db:", "  new: {virtual: false, status: provisioning}\n  db:", "destructive"),
    ];
    for (old, new, expected) in cases {
        let found = changes(&project(SITE), &edited(old, new));
        let has = |impact: &&str| found.iter().any(|change| change["impact"] == *impact);
        let worst = ["destructive", "reboot", "live"].into_iter().find(has);
        assert_eq!(worst, Some(expected), "{old} -> {new}: {found:#?}");
    }
}

#[test]
fn a_new_image_destroys_the_disks_on_it() {
    let with = |image: &str| project(&format!("nodes: {{web: {{image: {image}}}}}"));
    let ran = diff(&with("v1/rocky.qcow2"), &with("v2/rocky.qcow2"), "--fail-on destructive");
    assert_eq!(ran.status, 1, "{}", ran.stdout);
}

#[test]
fn only_the_chosen_impact_fails() {
    let statuses = |new: Fixture| {
        ["", "--fail-on reboot", "--fail-on destructive"]
            .map(|flags| diff(&project(SITE), &new, flags).status)
    };
    assert_eq!(statuses(edited("gold", "tin")), [1, 0, 0]);
    assert_eq!(statuses(edited("50GiB", "60GiB")), [1, 1, 0]);
    assert_eq!(statuses(edited("50GiB", "40GiB")), [1, 1, 1]);
}

#[test]
fn a_changed_secret_is_named_and_not_shown() {
    let with =
        |text: &str| project(&format!("nodes: {{web: {{image: a.img, user_data: {text}}}}}"));
    for format in ["human", "json", "markdown", "sarif", "github"] {
        let ran = diff(&with("hunter2"), &with("swordfish"), &format!("--format {format}"));
        let all = ran.stdout + &ran.stderr;
        assert!(ran.status == 1 && all.contains("user_data"), "{all}");
        assert!(!all.contains("hunter2") && !all.contains("swordfish"), "{all}");
    }
}

#[test]
fn a_status_change_outside_the_lifecycle_is_flagged() {
    let inventory = |status: &str| {
        project("model: assets.json")
            .with("assets.json", &format!(r#"[{{"TAG": "srv1", "STATUS": "{status}"}}]"#))
    };
    let objection = |from, to| {
        let found = changes(&inventory(from), &inventory(to));
        found[0]["forbidden"].as_str().map(|text| text.split_once(": ").unwrap().1.to_owned())
    };
    for (from, to) in [
        ("Incomplete", "New"),
        ("New", "Provisioning"),
        ("Unallocated", "Provisioning"),
        ("Provisioning", "Provisioned"),
        ("Provisioned", "Allocated"),
        ("Allocated", "Maintenance"),
        ("Maintenance", "Allocated"),
        ("Allocated", "Cancelled"),
        ("Cancelled", "Decommissioned"),
    ] {
        assert_eq!(objection(from, to), None, "{from} -> {to}");
    }
    for (from, to, reason) in [
        ("Unallocated", "Allocated", "it skips provisioning, provisioned"),
        ("Allocated", "Decommissioned", "it skips cancelled"),
        ("Allocated", "Provisioning", "the way back is through maintenance"),
        ("Cancelled", "Allocated", "there is no way back from cancelled"),
        ("Decommissioned", "Maintenance", "there is no way back from decommissioned"),
    ] {
        assert_eq!(objection(from, to).as_deref(), Some(reason));
    }
    let (old, new) = (inventory("Incomplete"), inventory("Decommissioned"));
    assert_eq!(diff(&old, &new, "--fail-on destructive").status, 0);
    let denied = diff(&old, &new, "--fail-on destructive --deny-warnings");
    assert!(denied.status == 1 && denied.stdout.contains("! the lifecycle"), "{}", denied.stderr);
}

#[test]
fn an_error_in_either_model_stops_the_comparison() {
    let broken = edited("networks: [lan]", "networks: [wan]");
    for (old, new, folder) in [(&broken, &project(SITE), "old"), (&project(SITE), &broken, "new")] {
        let ran = diff(old, new, "--format short --fail-on destructive");
        assert_eq!((ran.status, &*ran.stdout), (1, ""));
        assert!(ran.stderr.starts_with(&format!("{folder}/rackc.yaml:")), "{}", ran.stderr);
    }
    assert_eq!(rackc(project(SITE).on_disk(), "diff gone.json .").status, 2);
}

#[test]
fn a_plugins_settings_are_compared_one_by_one() {
    let with = |settings: &str| {
        crate::support::folder("testdata/plugin-site").edit(
            "rackc.yaml",
            "retention_days: 90",
            settings,
        )
    };
    let (old, new) = ("retention_days: 90, token: hunter2", "retention_days: 30, token: swordfish");
    let printed = diff(&with(old), &with(new), "").stdout;
    assert!(
        printed.contains("~ deployment.settings.metrics.retention_days: 90 -> 30"),
        "{printed}"
    );
    assert!(printed.contains("~ deployment.settings.metrics.token: changed"), "{printed}");
    assert!(!printed.contains("hunter2") && !printed.contains("swordfish"), "{printed}");
}

#[test]
fn a_change_that_running_guests_never_receive_says_so() {
    let with =
        |keys: &str| project(&format!("ssh_keys: [{keys}]\nnodes: {{db: {{image: a.qcow2}}}}"));
    let ran = diff(
        &with("ssh-ed25519 AAAA ann, ssh-ed25519 BBBB bob"),
        &with("ssh-ed25519 AAAA ann"),
        "",
    );
    insta::assert_snapshot!(ran.stdout, @r"
    ~ node db
        - users.rackc.ssh_keys: ssh-ed25519 BBBB bob  [live; running guests never receive it]
    ");
}

#[test]
fn a_volume_can_grow_in_place_only_if_none_takes_the_rest() {
    let impact = |other: &str| {
        let with = |size| {
            project(&format!(
                "nodes: {{db: {{disks: [100GiB], volume_groups: {{vg: {{root: {{size: {size}, mount: /}}, pg: {{{other}}}}}}}}}}}"
            ))
        };
        changes(&with("20GiB"), &with("60GiB"))[0]["impact"].clone()
    };
    assert_eq!([impact("mount: /srv"), impact("mount: /srv, size: 9GiB")], ["destructive", "live"]);
}
