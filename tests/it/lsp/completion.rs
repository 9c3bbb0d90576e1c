//! Completion, mostly of text that does not parse.

use serde_json::{Value, json};

use super::editor::{Editor, bytes, items};
use super::{ardana, project, template};
use crate::support::Fixture;

/// Types `new`, which has the cursor, in place of `old`. Returns the items and the text.
#[track_caller]
fn completions(fixture: &Fixture, path: &str, old: &str, new: &str) -> (Vec<Value>, String) {
    let mut editor = Editor::new(fixture, &[path]);
    editor.published();
    editor.edit(path, old, &new.replace('|', ""));
    let response = editor.ask("completion", path, new, json!({}));
    (items(&response["result"]).to_vec(), editor.text(path))
}

#[track_caller]
fn offered(fixture: &Fixture, path: &str, old: &str, new: &str) -> Vec<String> {
    let (items, _) = completions(fixture, path, old, new);
    items.iter().map(|item| item["label"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn keys_that_are_there_already_are_left_out() {
    let keys = offered(&ardana(), "hardware.yml", "role: WORKER-ROLE}", "role: WORKER-ROLE, |");
    assert!(keys.contains(&"mac-addr".into()) && !keys.contains(&"ip-addr".into()), "{keys:?}");
    let keys = offered(&template(), "parts/interfaces.yaml", "eth0\n", "eth0\n  mac|\n");
    assert_eq!(keys, ["interface_model", "mac_address", "features"]);
    let keys = offered(&project(), "rackc.yaml", "east: {}", "east:\n    |");
    assert_eq!(keys, ["zone", "networks"]);
}

#[test]
fn keys_are_known_at_the_top_in_a_new_item_and_in_an_anchor() {
    assert!(offered(&project(), "rackc.yaml", "demo\n", "demo\n|\n").contains(&"domain".into()));
    let keys = offered(&template(), "parts/nodes.yaml", "- name: db", "- |\n- name: db");
    assert_eq!(keys, ["name", "role", "params"]);
    assert!(offered(&template(), "lab.yaml", "vcpu: 2", "mem|").contains(&"memory".into()));
}

#[test]
fn values_are_the_words_of_a_choice() {
    assert_eq!(offered(&template(), "lab.yaml", "dhcp: true", "dhcp: |"), ["true", "false"]);
    assert!(offered(&template(), "lab.yaml", "mode: nat}}", "mode: r|").contains(&"route".into()));
    let policies = offered(&ardana(), "cloudConfig.yml", "member-count: 1", "allocation-policy: |");
    assert_eq!(policies, ["strict", "any"]);
}

#[test]
fn names_come_from_the_whole_model() {
    let roles = offered(&ardana(), "cloudConfig.yml", "role: WORKER-ROLE", "role: [\"|");
    assert_eq!(roles, ["CONTROLLER-ROLE", "WORKER-ROLE"]);
    assert_eq!(
        offered(&ardana(), "hardware.yml", "routes: [default]", "routes: [|"),
        ["MANAGEMENT"]
    );
    assert_eq!(
        offered(&template(), "parts/interfaces.yaml", "device: admin", "device: '|"),
        ["admin"]
    );
    assert_eq!(offered(&project(), "rackc.yaml", "[lan, storage]", "[lan, s|"), ["lan", "storage"]);
    assert_eq!(offered(&project(), "rackc.yaml", "rack: east", "rack: |"), ["east"]);
}

#[test]
fn names_are_known_in_a_file_that_has_never_parsed() {
    let broken = project().edit("rackc.yaml", "name: demo", "name: \"demo");
    assert_eq!(offered(&broken, "rackc.yaml", "    profile: small", "    profile: |"), ["small"]);
}

#[test]
fn aliases_and_tags_are_offered_after_their_signs() {
    assert_eq!(offered(&template(), "lab.yaml", "*small}", "*|"), ["small"]);
    assert_eq!(offered(&template(), "lab.yaml", "vcpu: 2", "vcpu: !|"), ["!include", "!os_env"]);
}

#[test]
fn an_item_replaces_the_word_and_adds_only_a_missing_colon() {
    for (typed, expected) in [("ra|", "rack: \n"), ("r|ak: east", "rack: east\n")] {
        let (items, mut text) =
            completions(&project(), "rackc.yaml", "    rack: east\n", &format!("    {typed}\n"));
        let edit = &items.iter().find(|item| item["label"] == "rack").unwrap()["textEdit"];
        text.replace_range(bytes(&text, &edit["range"]), edit["newText"].as_str().unwrap());
        assert!(text.contains(&format!("small\n    {expected}    networks")), "{text}");
    }
}

#[test]
fn a_key_that_tells_the_format_is_replaced_whole() {
    let fixture = Fixture::default().with("virt.yml", "images: {}\nflavors: {}\ndisks: {}");
    let (items, text) = completions(&fixture, "virt.yml", "disks", "di|sks");
    assert_eq!(&text[bytes(&text, &items[0]["textEdit"]["range"])], "disks");
}

#[test]
fn a_packs_settings_are_completed_and_explained() {
    let fixture = crate::support::project(
        "
        nodes: {web: {}}
        targets: [motd]
        settings:
          motd: {greeting: hoi}
        #> motd/target.yaml
        settings:
          greeting: {type: text, default: hello, description: The first word.}
          tone: {choices: [warm, dry]}
        files: []
        ",
    );
    assert_eq!(offered(&fixture, "rackc.yaml", "hoi}", "hoi, |"), ["tone"]);
    assert_eq!(offered(&fixture, "rackc.yaml", "hoi}", "hoi, tone: |}"), ["warm", "dry"]);
    assert_eq!(
        offered(&fixture, "rackc.yaml", "hoi}", "hoi}\n  |"),
        ["haproxy", "kea", "keepalived", "lifecycle", "prometheus", "triton", "varnish"]
    );
    assert_eq!(
        Editor::new(&fixture, &["rackc.yaml"]).hover("rackc.yaml", "gree|ting"),
        "`greeting`: one line of text\n\nThe first word. The default is `hello`."
    );
}
