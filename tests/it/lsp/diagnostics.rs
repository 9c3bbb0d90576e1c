//! Diagnostics as the user types, and their fixes.

use serde_json::json;

use super::editor::{Editor, items};
use super::{ardana, project, template};
use crate::support;

#[test]
fn an_unsaved_edit_draws_an_error_in_another_file_until_it_is_undone() {
    let mut editor = Editor::new(&ardana(), &["hardware.yml"]);
    assert_eq!(editor.errors(), [""; 0]);
    editor.edit("hardware.yml", "name: WORKER-ROLE", "name: WORKER-ROLES");
    editor.edit("hardware.yml", "role: WORKER-ROLE}", "role: WORKER-ROLES}");
    assert_eq!(editor.errors(), ["cloudConfig.yml:19 `WORKER-ROLE` unknown-name"]);
    editor.edit("hardware.yml", "WORKER-ROLES", "WORKER-ROLE");
    editor.edit("hardware.yml", "WORKER-ROLES", "WORKER-ROLE");
    assert_eq!(editor.errors(), [""; 0]);
}

#[test]
fn a_conflict_points_at_its_other_side() {
    let mut editor = Editor::new(&ardana(), &["hardware.yml"]);
    editor.edit("hardware.yml", "10.78.0.20", "10.78.0.10");
    let published = editor.published();
    let error = published["hardware.yml"].iter().find(|it| it["severity"] == 1).unwrap();
    let related = json!([error["relatedInformation"][0]["location"]]);
    assert_eq!(editor.places(&related), ["hardware.yml:6 `10.78.0.10`"]);
}

#[test]
fn a_quick_fix_mends_each_format() {
    let slips = [
        (ardana(), "hardware.yml", "disk-model: ONE-DISK", "disk-model: ONE-DSIK"),
        (template(), "parts/interfaces.yaml", "device: admin", "device: admni"),
        (project(), "rackc.yaml", "cpus: 2", "cpsu: 2"),
    ];
    for (fixture, path, right, wrong) in slips {
        let mut editor = Editor::new(&fixture, &[path]);
        let before = editor.text(path);
        editor.edit(path, right, wrong);
        assert_eq!(editor.errors().len(), 1, "{path}");
        let actions = editor.ask_of_file("codeAction", path);
        assert_eq!((items(&actions).len(), &actions[0]["kind"]), (1, &json!("quickfix")));
        editor.apply(&actions[0]["edit"]);
        assert_eq!((editor.text(path), editor.errors()), (before, Vec::new()));
    }
}

#[test]
fn an_unset_variable_is_a_hint_and_hides_nothing() {
    let fixture = template()
        .edit("lab.yaml", "ENV_NAME, lab", "ENV_NAME")
        .edit("lab.yaml", "vcpu: 2", "vcpu: !os_env CPUS")
        .edit("lab.yaml", "net: 10.109.0.0/16:24", "net: !os_env POOL");
    let mut editor = Editor::new(&fixture, &["lab.yaml"]);
    let published = editor.published();
    let unset = published["lab.yaml"].iter().filter(|it| it["code"] == "unset-variable");
    assert_eq!(unset.map(|it| &it["severity"]).collect::<Vec<_>>(), [4, 4, 4]);
    assert_eq!(editor.errors(), [""; 0]);
    editor.edit("lab.yaml", "name: spare", "name: default");
    editor.edit("lab.yaml", "address_pool: admin-pool", "address_pool: nowhere");
    assert_eq!(
        editor.errors(),
        ["lab.yaml:17 `nowhere` unknown-name", "lab.yaml:19 `default` duplicate-name"]
    );
}

#[test]
fn an_unset_variable_draws_no_error_wherever_it_stands() {
    let places = [
        ("role: WORKER-ROLE", "role: !os_env ROLE "),
        ("name: WORKER-ROLE", "name: !os_env ROLE "),
        ("ip-addr: 10.78.0.20", "ip-addr: !os_env ADDRESS "),
        ("false, cidr: 10.78.0.0/24", "false, cidr: !os_env SUBNET "),
    ];
    for (value, variable) in places {
        let fixture = ardana().edit("hardware.yml", value, variable);
        let mut editor = Editor::new(&fixture, &["hardware.yml"]);
        assert_eq!(editor.errors(), [""; 0], "{variable}");
        editor.edit("hardware.yml", "model: ONE-DISK", "model: NONE");
        assert_eq!(editor.errors(), ["hardware.yml:10 `NONE` unknown-name"], "{variable}");
    }
}

#[test]
fn an_unset_variable_in_place_of_a_list_hides_no_unknown_name() {
    let fixture = project().edit("rackc.yaml", "name: demo", "ssh_keys: !os_env KEYS");
    let mut editor = Editor::new(&fixture.edit("rackc.yaml", "[lan]", "[wan]"), &["rackc.yaml"]);
    assert_eq!(editor.errors(), ["rackc.yaml:8 `wan` unknown-name"]);
}

#[test]
fn what_the_targets_say_follows_in_a_pause() {
    let fixture = support::project(
        "{networks: {lan: {}}, nodes: {switch: {virtual: false, networks: [lan]}}}",
    );
    let mut editor = Editor::new(&fixture, &["rackc.yaml"]);
    let is_published = |it: &serde_json::Value| it["method"] == "textDocument/publishDiagnostics";
    assert!(!editor.wait_for(is_published).to_string().contains("not-expressible"));
    assert!(editor.wait_for(is_published).to_string().contains("not-expressible"));
}

#[test]
fn positions_count_utf16_units_in_a_file_with_crlf() {
    let text = "# Größe 🖥\r\nnetworks: {lan: {}}\r\nnodes:\r\n  web: {attributes: {note: \"é🖥中\"}, networks: [lan]}\r\n";
    let mut editor = Editor::new(&project(), &[]);
    editor.open_with("rackc.yaml", text);
    editor.edit("rackc.yaml", "[lan]", "[lan, wän]");
    assert_eq!(editor.errors(), ["rackc.yaml:4 `wän` unknown-name"]);
    let found = editor.ask("definition", "rackc.yaml", "[l|an", json!({}));
    assert_eq!(editor.places(&found["result"]), ["rackc.yaml:2 `lan`"]);
}

#[test]
fn closing_a_buffer_goes_back_to_the_saved_file() {
    let mut editor = Editor::new(&template(), &["lab.yaml", "parts/interfaces.yaml"]);
    editor.edit("parts/interfaces.yaml", "admin", "gone");
    assert_eq!(editor.errors(), ["parts/interfaces.yaml:2 `gone` unknown-name"]);
    editor.close("parts/interfaces.yaml");
    assert_eq!(editor.errors(), [""; 0]);
    editor.edit("lab.yaml", "vcpu: 2", "vcpu: two");
    assert_eq!(editor.errors().len(), 1);
    editor.close("lab.yaml");
    assert_eq!(editor.errors(), [""; 0]);
}

#[test]
fn a_deleted_file_is_reported_where_it_is_needed() {
    let mut editor = Editor::new(&template(), &["lab.yaml"]);
    assert_eq!(editor.errors(), [""; 0]);
    assert!(editor.heard.iter().any(|it| it["method"] == "client/registerCapability"));
    let deleted = json!({"changes": [{"uri": editor.uri("parts/nodes.yaml"), "type": 3}]});
    std::fs::remove_file(editor.root.join("parts/nodes.yaml")).unwrap();
    editor.notify("workspace/didChangeWatchedFiles", deleted.clone());
    assert_eq!(editor.errors(), ["lab.yaml:18 `!include parts/nodes.yaml` unreadable-file"]);

    std::fs::remove_dir_all(&editor.root).unwrap();
    editor.notify("workspace/didChangeWatchedFiles", deleted);
    assert_eq!(editor.errors().len(), 2, "the buffer still counts");
}
