//! Reading plugins, merging them, and their settings.

use insta::assert_snapshot;

use super::{deploy, site};
use crate::support::folder;

#[test]
fn roles_are_plain_labels_until_the_project_asks() {
    let fixture = site("nodes: {one: {role: [controller, compute], disks: [1GiB]}}");
    let run = fixture.emit("ir");
    assert_eq!(run.codes(), [""; 0]);
    assert!(run.ir()["deployment"].is_null());
    assert!(fixture.emit("deploy").human().contains("--set release="));
    assert!(fixture.set("release", "newton-10.0").emit("ir").codes().contains(&"role-conflict"));
}

#[test]
fn a_mistake_in_a_condition_is_shown_inside_it() {
    let run = deploy(&site(
        r#"
        plugins: [a]
        nodes: {one: {role: x}}
        #> a/node_roles.yaml
        x:
          name: X
          description: X
          restrictions:
            - "cluster:mode == \"ha\" and cluster:n > 2"
            - 'cluster:mode == ''ha'' or cluster:mode == True'
            - condition: >-
                cluster:mode? == 'multinode' or
                settings:storage.image_ceph.value
            - (true
            - {condition: 'settings:gone.value', strict: false}
        "#,
    ));
    assert_snapshot!(run.human());
}

#[test]
fn what_the_builder_never_read_is_only_a_warning() {
    let run = deploy(&site(
        "
        plugins: [a]
        nodes: {one: {role: base-os}}
        #> a/volumes.yaml
        volumes: [{id: v, type: vg, min_size: {generator: calc_by_magic}, colour: red}]
        volumes_roles_mapping: {base-os: [{id: v, allocate_size: all}]}
        #> a/deployment_tasks.yaml
        - {id: t, type: reboot, role: '*', cross_depends: [{name: hosts}], strategy: {type: fast}}
        - {id: u, type: reboot, role: '/(?!virt)/', required_for: {yaql_exp: $.later}}
        ",
    ));
    assert!(!run.0.has_errors());
    assert_snapshot!(run.short());
}

#[test]
fn two_plugins_cannot_define_one_thing() {
    let files = "
        #> P/node_roles.yaml
        x: {name: X, description: X}
        #> P/deployment_tasks.yaml
        - {id: hosts, type: skipped}
        #> P/volumes.yaml
        {volumes: [{id: logs, type: vg}], volumes_roles_mapping: {}}
        #> P/network_roles.yaml
        - id: r
          default_mapping: management
          properties: {subnet: true, gateway: false, vip: [{name: v, alias: P}]}";
    let text = format!(
        "
        plugins: [a, b]
        networks: {{lan: {{}}}}
        nodes: {{one: {{networks: [lan]}}}}{}{}",
        files.replace('P', "a"),
        files.replace('P', "b")
    );
    assert_snapshot!(deploy(&site(&text)).short());
}

#[test]
fn settings_are_checked_against_the_plugins_form() {
    let fixture = folder("testdata/plugin-site").edit(
        "rackc.yaml",
        "{retention_days: 90, engine: columnar}",
        "{retention_days: 0, engine: colunmar, dashboard: true, dashboards: maybe}",
    );
    assert_snapshot!(fixture.emit("deploy").short());
}

#[test]
fn a_password_reaches_only_the_nodes_private_files() {
    let fixture = folder("testdata/plugin-site")
        .edit("rackc.yaml", "{retention_days: 90,", "{dashboards: true, token: !os_env TOKEN ,")
        .with("unused", "#> $TOKEN=open: sesame");
    let run = fixture.emit("deploy,ir");
    assert_eq!(run.data("deploy/nodes/head.json")["settings"]["metrics"]["token"], "open: sesame");
    for file in run.0.files() {
        let is_private = file.mode == rackc::FileMode::Private;
        assert_eq!(file.content.contains("sesame"), is_private, "{}", file.path.display());
    }
}

#[test]
fn one_error_names_every_incompatible_plugin() {
    let fixture = site("{plugins: [a, b], nodes: {one: {}}}");
    assert_snapshot!(deploy(&fixture.clone().set("release", "ocata-11.0")).human());
    let fixture =
        fixture.set("plugins", "[a]").edit("a/metadata.yaml", "newton-10.0", "2015.1-7.0");
    for (release, mode, fits) in [
        ("2015.1.0-7.0", "ha_compact", true),
        ("2015.1.0-7.1", "ha_compact", false),
        ("2015.1.0-7.0", "multinode", false),
        ("{version: 2015.1-7.0, os: Ubuntu}", "ha", true),
        ("{version: 2015.1-7.0, os: centos}", "ha", false),
    ] {
        let run = deploy(&fixture.clone().set("release", release).set("cluster.mode", mode));
        assert_eq!(!run.0.has_errors(), fits, "{release} {mode}");
    }
}

#[test]
fn an_ir_file_keeps_the_plan() {
    let first = folder("testdata/plugin-site").emit("deploy,ir");
    let fixture = crate::support::project("model: model.json")
        .with("model.json", first.file("ir/model.json"));
    let second = fixture.emit("deploy");
    for path in second.paths() {
        assert_eq!(first.file(path), second.file(path));
    }
    assert!(second.paths().contains(&"deploy/nodes/store-1.json"), "{}", second.human());
}

#[test]
fn a_slip_in_a_plugins_own_setting_is_noticed_in_a_yml_file_too() {
    let text = "
        plugins: [a]
        nodes: {web: {}}
        #> a/environment_config.yaml
        attributes: {verify: {type: checkbox, label: Verify, weight: 1, value: true}}
        #> a/deployment_tasks.yml
        - {id: check, type: skipped, version: 2.0.0, roles: '*', condition: 'settings:a.PATH'}
    ";
    for (path, expected) in [
        ("verify.value", None),
        ("metadata.enabled", None),
        ("verfy.value", Some("did you mean `verify`?")),
        ("verify", Some("write `settings:a.verify.value`")),
    ] {
        let mut fixture = site(&text.replace("PATH", path));
        fixture.files.retain(|(path, _)| path != "a/deployment_tasks.yaml");
        let shown = deploy(&fixture).human();
        assert!(expected.map_or(shown.is_empty(), |help| shown.contains(help)), "{path}: {shown}");
    }
}

#[test]
fn a_misspelt_conflict_is_noticed() {
    let text = "
        plugins: [a]
        nodes: {web: {role: cache}}
        #> a/node_roles.yaml
        cache: {name: Cache, description: A cache, conflicts: [controler, of-another-plugin]}
    ";
    let shown = deploy(&site(text)).human();
    assert!(shown.contains("did you mean `controller`?"), "{shown}");
    assert!(!shown.contains("no role named `of-another-plugin`"), "{shown}");
}

#[test]
fn a_file_that_is_nearly_one_of_a_plugins_own_is_reported() {
    for name in ["node_role.yaml", "Node-Roles.yml"] {
        let said = super::site("plugins: [a]\nnodes: {n: {}}")
            .with(&format!("a/{name}"), "{}")
            .compile()
            .human();
        assert!(said.contains("rename it to `node_roles.yaml`"), "{said}");
    }
}
