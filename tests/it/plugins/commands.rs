//! `rackc plugin`

use insta::assert_snapshot;

use super::site;
use crate::support::{Fixture, rackc, root};

fn check(fixture: &Fixture) -> (i32, String) {
    let ran = rackc(fixture.on_disk(), "plugin check --format short a");
    (ran.status, ran.stderr)
}

#[test]
fn a_new_plugin_passes_check_and_compiles() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["fuel-plugin-cache", "no", "my_7"] {
        for command in [
            "plugin new DIR",
            "plugin check --deny-warnings DIR",
            "compile --deny-warnings DIR/example",
        ] {
            let ran = rackc(&folder, &command.replace("DIR", name));
            assert_eq!(ran.status, 0, "{command}: {}", ran.stderr);
        }
    }
    let kickstart = std::fs::read_to_string(folder.path().join("out/kickstart/node-1.ks")).unwrap();
    assert!(kickstart.contains("logvol /var/lib/my_7 "));
    for refused in ["no", "Capital", "compute", "storage"] {
        assert_eq!(rackc(&folder, &format!("plugin new {refused}")).status, 2, "{refused}");
    }
}

#[test]
fn check_finds_what_the_old_builder_found() {
    let fixture = site(
        "
        #> a/environment_config.yaml
        attributes:
          port: {type: text, label: Port, weight: 1, value: 80}
          light: {type: text, label: Light, value: ''}
        #> a/node_roles.yaml
        'bad name': {name: B, description: B}
        terse: {name: T}
        #> a/deployment_tasks.yaml
        - {id: p, type: puppet, roles: '/x/', parameters: {puppet_manifest: p.pp}}
        - {id: q, type: python}
        - {id: s, type: reboot}
        #> a/tasks.yaml
        - {role: '*', stage: mid_deployment, type: shell, parameters: {cmd: x, timeout: 1}}
        - {role: '*', stage: pre_deployment, type: shell, parameters: {cmd: x}}
        #> a/components.yaml
        []
        ",
    );
    let fixture = fixture
        .edit("a/metadata.yaml", "5.0.0", "3.0.0")
        .edit("a/metadata.yaml", "'10.0'", "'6.1', '10.0'")
        .edit("a/metadata.yaml", "licenses: []\n", "")
        .edit("a/metadata.yaml", "[ha]", "[ha], repository_path: debs");
    let (status, said) = check(&fixture);
    assert_eq!(status, 1);
    assert_snapshot!(said);
}

#[test]
fn check_finds_what_the_old_builder_missed() {
    let tasks = "deployment_tasks";
    for (file, text, code) in [
        (
            tasks,
            "[{id: p, type: skipped, requires: [q]}, {id: q, type: skipped, requires: [p]}]",
            "task-cycle",
        ),
        (
            tasks,
            "[{id: p, type: reboot, roles: [z], requires: [deploy_end], required_for: [deploy_start]}]",
            "task-cycle",
        ),
        (
            tasks,
            "[{id: p, type: reboot, roles: '*', requires: [hosts], required_for: [hiera]}]",
            "task-cycle",
        ),
        (
            tasks,
            "[{id: p, type: group, role: z, requires: [compute], required_for: [controller]}]",
            "task-cycle",
        ),
        (tasks, "[{id: p, type: skipped}, {id: p, type: skipped}]", "duplicate-name"),
        (tasks, "[{id: p, type: skipped, condition: 'true and'}]", "invalid-condition"),
        (tasks, "[{id: p, type: skipped, condition: 'setings:a.b'}]", "invalid-condition"),
        (
            "volumes",
            "{volumes: [], volumes_roles_mapping: {virt: [{id: v, allocate_size: all}]}}",
            "unknown-name",
        ),
    ] {
        let (status, said) = check(&site("").with(&format!("a/{file}.yaml"), text));
        assert_eq!((status, said.matches("error[").count()), (1, 1), "{text}: {said}");
        assert!(said.contains(&format!("error[{code}]")), "{text}: {said}");
    }
}

#[test]
fn an_old_plugin_is_told_what_to_change() {
    let ran = rackc(root().join("testdata/plugin-site"), "plugin check plugins/banner");
    assert_eq!(ran.status, 0);
    assert_snapshot!(ran.stderr);
}

#[test]
fn list_shows_a_projects_plugins_or_those_named() {
    let list = |arguments: &str| rackc(root().join("testdata/plugin-site"), arguments).stdout;
    assert_snapshot!(
        list("plugin list") + &list("plugin list --release mitaka-9.0 plugins/tracing")
    );
}
