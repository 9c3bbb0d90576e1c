//! Definitions, references and renaming.

use serde_json::json;

use super::editor::Editor;
use super::{ardana, project, template};
use crate::support::rackc;

impl Editor {
    #[track_caller]
    pub fn definition(&mut self, path: &str, place: &str) -> Vec<String> {
        let found = self.ask("definition", path, place, json!({}));
        self.places(&found["result"])
    }

    #[track_caller]
    fn uses(&mut self, path: &str, place: &str) -> Vec<String> {
        let found =
            self.ask("references", path, place, json!({"context": {"includeDeclaration": false}}));
        self.places(&found["result"])
    }

    #[track_caller]
    fn rename(&mut self, path: &str, place: &str, name: &str) {
        let response = self.ask("rename", path, place, json!({"newName": name}));
        assert!(response["error"].is_null(), "{response}");
        self.apply(&response["result"]);
        assert_eq!(self.errors(), [""; 0]);
    }

    #[track_caller]
    fn refusal(&mut self, path: &str, place: &str, name: &str) -> String {
        let response = self.ask("rename", path, place, json!({"newName": name}));
        response["error"]["message"].as_str().unwrap_or_else(|| panic!("{response}")).to_owned()
    }
}

#[test]
fn ardana_names_lead_across_files() {
    let mut editor = Editor::new(&ardana(), &["cloudConfig.yml", "hardware.yml"]);
    assert_eq!(
        editor.definition("cloudConfig.yml", "WORKER-|ROLE"),
        ["hardware.yml:11 `WORKER-ROLE`"]
    );
    assert_eq!(
        editor.definition("hardware.yml", "model: |ONE-DISK"),
        ["hardware.yml:19 `ONE-DISK`"]
    );
    assert_eq!(
        editor.definition("hardware.yml", "model: ONE-PORT|"),
        ["hardware.yml:14 `ONE-PORT`"]
    );
    assert_eq!(
        editor.uses("hardware.yml", "name: |WORKER-ROLE"),
        ["cloudConfig.yml:19 `WORKER-ROLE`", "hardware.yml:7 `WORKER-ROLE`"]
    );
}

#[test]
fn a_rename_reaches_quoted_names_routes_and_the_virtual_configuration() {
    let fixture = ardana()
        .edit("cloudConfig.yml", "WORKER-ROLE", "'WORKER-ROLE'")
        .with("rackc.yaml", "{model: ., virt: {flavors: {WORKER-ROLE: big}}}")
        .with("zz.yml", "network-groups: [{name: SPARE, routes: [MANAGEMENT]}]");
    let mut editor = Editor::new(&fixture, &["hardware.yml"]);
    let prepared = editor.ask("prepareRename", "cloudConfig.yml", "'WOR|KER", json!({}));
    assert_eq!(prepared["result"]["placeholder"], "WORKER-ROLE");
    editor.rename("hardware.yml", "role: WOR|KER", "COMPUTE");
    assert!(editor.text("cloudConfig.yml").contains("server-role: 'COMPUTE'"));
    assert!(editor.text("rackc.yaml").contains("{COMPUTE: big}"));
    editor.rename("zz.yml", "[MANAGE|MENT]", "MGMT");
    assert!(editor.text("zz.yml").contains("routes: [MGMT]"));
    assert!(editor.text("hardware.yml").contains("{name: MANAGEMENT-NET, network-group: MGMT,"));
}

#[test]
fn devops_names_anchors_and_includes_can_be_followed() {
    let mut editor = Editor::new(&template(), &["lab.yaml", "parts/interfaces.yaml"]);
    assert_eq!(editor.definition("parts/interfaces.yaml", "ad|min"), ["lab.yaml:17 `admin`"]);
    assert_eq!(editor.definition("lab.yaml", "pool: admin-|pool"), ["lab.yaml:9 `admin-pool`"]);
    assert_eq!(editor.definition("lab.yaml", "|*small"), ["lab.yaml:2 `small`"]);
    assert_eq!(editor.definition("lab.yaml", "parts/no|des"), ["parts/nodes.yaml:1 ``"]);
    assert_eq!(editor.uses("lab.yaml", " ad|min: {"), ["parts/interfaces.yaml:2 `admin`"]);
    assert_eq!(editor.uses("lab.yaml", "parts/inter|faces").len(), 3);
}

#[test]
fn an_anchor_holds_until_its_name_is_used_again() {
    let fixture = project().with(
        "rackc.yaml",
        "
        nodes:
          a: &size {cpus: 1}
          b: *size
          c: &size {cpus: 2}
          d: {<<: *size}
        ",
    );
    let mut editor = Editor::new(&fixture, &["rackc.yaml"]);
    editor.rename("rackc.yaml", "<<: *si|ze", "big");
    assert!(
        editor.text("rackc.yaml").ends_with("b: *size\n  c: &big {cpus: 2}\n  d: {<<: *big}\n")
    );
}

#[test]
fn renaming_a_node_or_its_group_keeps_its_pinned_address() {
    let mut editor = Editor::new(&template(), &["lab.yaml"]);
    editor.rename("parts/nodes.yaml", "d|b", "store");
    editor.rename("lab.yaml", "name: def|ault", "main");
    editor.rename("lab.yaml", "admin-|pool:", "pxe");
    assert!(editor.text("lab.yaml").contains("{main_store: 50}"));
    assert!(editor.text("lab.yaml").contains("address_pool: pxe,"));
}

#[test]
fn renaming_an_include_renames_the_file() {
    let mut editor = Editor::new(&template(), &["lab.yaml"]);
    let response =
        editor.ask("rename", "lab.yaml", "parts/inter|faces", json!({"newName": "nics.yaml"}));
    let steps = &response["result"]["documentChanges"];
    let changes = |step: usize| {
        let uri = steps[step]["textDocument"]["uri"].as_str().unwrap();
        json!({"changes": {uri: steps[step]["edits"]}})
    };
    let (old, new) = (editor.uri("parts/interfaces.yaml"), editor.uri("parts/nics.yaml"));
    assert_eq!(steps[2], json!({"kind": "rename", "oldUri": old, "newUri": new}));
    assert!(
        editor.refusal("lab.yaml", "parts/inter|faces", "nodes.yaml").contains("already exists")
    );
    std::fs::rename(editor.root.join("parts/interfaces.yaml"), editor.root.join("parts/nics.yaml"))
        .unwrap();
    (0..2).for_each(|step| editor.apply(&changes(step)));
    assert_eq!(editor.errors(), [""; 0]);
}

#[test]
fn project_names_and_paths_can_be_followed() {
    let mut editor = Editor::new(&project(), &["rackc.yaml"]);
    assert_eq!(editor.definition("rackc.yaml", "profile: s|mall"), ["rackc.yaml:8 `small`"]);
    assert_eq!(editor.definition("rackc.yaml", "rack: e|ast"), ["rackc.yaml:6 `east`"]);
    assert_eq!(
        editor.uses("rackc.yaml", "s|torage: {cidr"),
        ["rackc.yaml:14 `storage`", "rackc.yaml:15 `storage`"]
    );

    let mut editor =
        Editor::new(&template().with("rackc.yaml", "model: lab.yaml"), &["rackc.yaml"]);
    assert_eq!(editor.definition("rackc.yaml", "la|b"), ["lab.yaml:1 ``"]);
}

#[test]
fn the_lock_file_follows_a_rename() {
    let fixture = project()
        .edit("rackc.yaml", "east: {}", "east: {networks: {lan: 10.8.0.0/24}}")
        .edit("rackc.yaml", "count: 3", "count: 3, rack: east");
    let mut editor = Editor::new(&fixture, &[]);
    assert_eq!(rackc(&editor.root, "compile -t ir").status, 0);
    editor.open("rackc.yaml");
    editor.rename("rackc.yaml", "l|an: {nat", "front");
    editor.rename("rackc.yaml", "e|ast:", "west");
    for path in ["rackc.yaml", "rackc.lock"] {
        std::fs::write(editor.root.join(path), editor.text(path)).unwrap();
    }
    let renamed = editor.text("rackc.lock");
    assert_eq!(rackc(&editor.root, "compile -t ir").status, 0);
    let compiled = std::fs::read_to_string(editor.root.join("rackc.lock")).unwrap();
    let data = |text: &str| serde_yaml::from_str::<serde_json::Value>(text).unwrap();
    assert_eq!(data(&renamed), data(&compiled));
}

#[test]
fn an_unsafe_rename_is_refused_with_its_reason() {
    let fixture = template()
        .edit("parts/nodes.yaml", "name: web", "name: !os_env WEB")
        .with("unused.txt", "#> $WEB=www");
    let mut editor = Editor::new(&fixture, &["lab.yaml"]);
    let mut reasons = vec![
        editor.refusal("lab.yaml", "name: sp|are", "default"),
        editor.refusal("lab.yaml", "name: sp|are", "a: b"),
        editor.refusal("lab.yaml", "vc|pu", "cpus"),
        editor.refusal("parts/nodes.yaml", "W|EB", "front"),
    ];
    editor.open_with("parts/interfaces.yaml", "- {label: [");
    reasons.push(editor.refusal("lab.yaml", " ad|min: {", "pxe"));
    insta::assert_snapshot!(reasons.join("\n"), @r"
    the group `default` already exists
    `a: b` cannot be the new name: use letters, digits, `-`, `_` and `.`
    there is no name, anchor or included file here
    `www` comes from the variable `WEB`
    part of the model cannot be read, and may use the name: mend it first
    ");
}
