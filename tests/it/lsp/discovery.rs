//! Which model an open file belongs to.

use serde_json::{Value, json};

use super::editor::Editor;
use super::{ardana, template};
use crate::support::{self, Fixture};

fn below(folder: &str, mut fixture: Fixture) -> Fixture {
    fixture.files.iter_mut().for_each(|(path, _)| *path = std::path::Path::new(folder).join(&path));
    fixture
}

#[test]
fn a_file_two_includes_deep_finds_its_template() {
    let fixture = template().edit("lab.yaml", "!include parts/interfaces.yaml", "[]");
    let mut editor = Editor::new(&below("my lab", fixture), &["my lab/parts/interfaces.yaml"]);
    editor.edit("my lab/parts/interfaces.yaml", "admin", "gone");
    assert_eq!(editor.errors(), ["my lab/parts/interfaces.yaml:2 `gone` unknown-name"]);
}

#[test]
fn a_project_beside_the_model_adds_its_settings() {
    let fixture = below("models", template())
        .edit("models/lab.yaml", "parts/nodes.yaml", "nodes.yaml")
        .with("site/rackc.yaml", "{model: ../models/lab.yaml, include_dirs: [../models/parts]}");
    let mut editor = Editor::new(&fixture, &["models/lab.yaml"]);
    assert_eq!(editor.errors(), [""; 0]);
    assert!(editor.published().contains_key("models/lab.yaml"));
}

#[test]
fn a_new_project_file_takes_its_model_over() {
    let fixture = template().edit("lab.yaml", "parts/nodes.yaml", "nodes.yaml");
    let mut editor = Editor::new(&fixture, &["lab.yaml"]);
    assert_eq!(editor.errors().len(), 1);
    let project = editor.root.join("rackc.yaml");
    let event = |kind: u8| json!({"changes": [{"uri": editor.uri("rackc.yaml"), "type": kind}]});
    let (created, deleted) = (event(1), event(3));
    std::fs::write(&project, "{model: lab.yaml, include_dirs: [parts]}").unwrap();
    editor.notify("workspace/didChangeWatchedFiles", created);
    assert_eq!(editor.errors(), [""; 0]);
    std::fs::remove_file(&project).unwrap();
    editor.notify("workspace/didChangeWatchedFiles", deleted);
    assert_eq!(editor.errors().len(), 1);
}

#[test]
fn flags_reach_the_compiler() {
    let fixture = template().edit("lab.yaml", "parts/nodes.yaml", "nodes.yaml").edit(
        "lab.yaml",
        "vcpu: 2",
        "vcpu: !os_env CPUS",
    );
    let flags = ["--stdio", "--include-dir", "parts", "--env", "CPUS=many"];
    let mut editor = Editor::unintroduced(&fixture, &flags);
    editor.introduce(&json!({}));
    editor.open("lab.yaml");
    assert_eq!(editor.errors(), ["lab.yaml:3 `!os_env CPUS` invalid-value"]);
}

#[test]
fn a_file_that_was_never_saved_joins_its_ardana_folder() {
    let mut editor = Editor::new(&ardana().with("data/empty.yml", ""), &[]);
    editor.open_with("data/more.yml", "servers: [{id: new, ip-addr: 10.78.0.30, role: NONE}]\n");
    assert_eq!(editor.errors(), ["data/more.yml:1 `NONE` unknown-name"]);
}

#[test]
fn an_ardana_folder_needs_no_particular_file_names() {
    let mut fixture = ardana().edit("hardware.yml", "role: WORKER-ROLE", "role: NONE");
    fixture.files[0].0 = "site.yml".into();
    let mut editor = Editor::new(&fixture, &["hardware.yml"]);
    assert_eq!(editor.errors(), ["hardware.yml:7 `NONE` unknown-name"]);
}

#[test]
fn a_file_stays_with_its_template_while_that_does_not_parse() {
    let mut editor = Editor::new(&template(), &["parts/nodes.yaml", "lab.yaml"]);
    assert_eq!(editor.errors(), [""; 0]);
    editor.edit("lab.yaml", "aliases:", "aliases: [}");
    assert_eq!(editor.errors().len(), 1);
    let hover = editor.ask("hover", "parts/nodes.yaml", "ro|le", json!({}));
    assert!(hover["result"]["contents"]["value"].as_str().unwrap().starts_with("`role`"));
}

#[test]
fn an_empty_buffer_becomes_a_template_as_it_is_typed() {
    let mut editor = Editor::new(&Fixture::default(), &[]);
    editor.open_with("new.yaml", "\n");
    assert!(editor.published().is_empty());
    editor.edit("new.yaml", "\n", "env_name: lab\ngroups: 7\n");
    assert_eq!(editor.errors(), ["new.yaml:2 `7` wrong-type"]);
}

#[test]
fn unrelated_yaml_gets_nothing() {
    let fixture = support::project(
        "
        nodes: {web: {count: nonsense}}
        #> compose.yaml
        name: shop
        services: {web: {image: nginx}}
        networks: {front: {}}
        #> .github/workflows/ci.yml
        name: CI
        on: [push
        #> kind.yaml
        kind: Cluster
        nodes: [{role: worker}]
        #> alerts.yml
        groups: [{name: disks, rules: []}]
        #> chat.yaml
        model: large
        ",
    );
    let unrelated =
        ["compose.yaml", ".github/workflows/ci.yml", "kind.yaml", "alerts.yml", "chat.yaml"];
    let mut editor = Editor::new(&fixture, &unrelated);
    for path in unrelated {
        editor.edit(path, "\n", "\n\n");
        assert_eq!(editor.ask_of_file("documentSymbol", path), Value::Null, "{path}");
        assert_eq!(editor.ask("completion", path, "\n|\n", json!({}))["result"], Value::Null);
    }
    assert!(editor.published().is_empty());
}

#[cfg(unix)]
#[test]
fn diagnostics_go_to_the_name_under_which_a_file_was_opened() {
    let mut editor = Editor::new(&below("real", template()), &[]);
    std::os::unix::fs::symlink("real", editor.root.join("link")).unwrap();
    editor.open("link/lab.yaml");
    editor.edit("link/lab.yaml", "vcpu: 2", "vcpu: two");
    assert_eq!(editor.errors(), ["link/lab.yaml:3 `two` invalid-value"]);
}
