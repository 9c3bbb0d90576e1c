//! The life cycle, and whatever an editor may send.

use serde_json::{Value, json};

use super::editor::{Editor, framed, position};
use super::{ardana, project, template};

#[test]
fn the_life_cycle_is_kept() {
    let mut editor = Editor::unintroduced(&project(), &[]);
    assert_eq!(editor.request("textDocument/hover", json!({}))["error"]["code"], -32002);
    editor.introduce(&json!({}));
    assert_eq!(editor.request("shutdown", Value::Null).get("result"), Some(&Value::Null));
    assert_eq!(editor.request("textDocument/hover", json!({}))["error"]["code"], -32600);
    editor.notify("exit", Value::Null);
    assert_eq!(editor.server.wait().unwrap().code(), Some(0));
}

#[test]
fn the_server_ends_with_its_input() {
    let mut editor = Editor::new(&project(), &["rackc.yaml"]);
    editor.write("Content-Length: 999999999999999\r\n\r\n{");
    drop(editor.server.stdin.take());
    assert_eq!(editor.server.wait().unwrap().code(), Some(1));
}

#[test]
fn a_malformed_message_gets_an_error_and_the_next_one_an_answer() {
    let mut editor = Editor::new(&project(), &["rackc.yaml"]);
    let error_code =
        |editor: &mut Editor| editor.wait_for(|it| it["error"].is_object())["error"]["code"].take();
    editor.write(framed("{not json"));
    assert_eq!(error_code(&mut editor), -32700);
    editor.write(b"Content-Length: 2\r\n\r\n\xff\xfe");
    assert_eq!(error_code(&mut editor), -32700);
    editor.write(framed(r#"{"jsonrpc": "2.0", "id": 99}"#));
    assert_eq!(error_code(&mut editor), -32600);
    editor.write("no header\r\n\r\nContent-Length: many\r\n\r\n{\"left\": \"over\"}");
    assert_eq!(editor.request("rackc/unknown", json!({}))["error"]["code"], -32601);
    assert_eq!(editor.request("textDocument/hover", json!([7]))["error"]["code"], -32602);
    editor.notify("textDocument/didChange", json!({"textDocument": 7}));
    let untitled = json!({"uri": "untitled:1", "languageId": "yaml", "version": 1, "text": "a"});
    editor.notify("textDocument/didOpen", json!({"textDocument": untitled}));
    editor.edit("rackc.yaml", "cpus: 2", "cpus: two");
    assert_eq!(editor.errors(), ["rackc.yaml:8 `two` invalid-value"]);
}

#[test]
fn a_burst_of_edits_is_compiled_together() {
    const EDITS: usize = 50;
    let mut editor = Editor::new(&project(), &["rackc.yaml"]);
    editor.published();
    let burst = (1..=EDITS).map(|version| {
        let text = editor.text("rackc.yaml").replace("cpus: 2", &format!("cpus: x{version}"));
        let document = json!({"uri": editor.uri("rackc.yaml"), "version": version});
        let params = json!({"textDocument": document, "contentChanges": [{"text": text}]});
        framed(&json!({"method": "textDocument/didChange", "params": params}).to_string())
    });
    editor.write(burst.collect::<String>());
    let last = editor.wait_for(|message| message["params"]["version"] == EDITS);
    assert!(last["params"]["diagnostics"].to_string().contains("`x50`"));
    // Each compilation publishes. A busy machine may stall the server's reader in mid-burst.
    let compilations = editor.heard.iter().filter(|it| it["params"]["version"].as_u64() > Some(0));
    assert!(compilations.count() <= 3);
}

#[test]
fn no_text_makes_a_request_fail() {
    const PIECES: [&str; 24] = [
        "[", "]", "{", "}", ",", ":", ": ", "- ", "\n", "\r\n", "  ", "\t", "\"", "'", "\\", "#",
        "&small ", "*small", "!", "<<: ", "|", "é", "🖥", "",
    ];
    let mut random = fastrand::Rng::with_seed(10);
    for (fixture, path) in
        [(ardana(), "hardware.yml"), (template(), "lab.yaml"), (project(), "rackc.yaml")]
    {
        let mut editor = Editor::new(&fixture, &[path]);
        let original = editor.text(path);
        for _ in 0..40 {
            let (mut text, mut cursor) = (original.clone(), 0);
            for _ in 0..random.usize(1..6) {
                cursor = text.floor_char_boundary(random.usize(..text.len()));
                let end = text.floor_char_boundary(cursor + random.usize(..8));
                text.replace_range(cursor..end, PIECES[random.usize(..PIECES.len())]);
            }
            editor.open_with(path, &text);
            let at = position(&text, cursor);
            let range = json!({"start": position(&text, 0), "end": at});
            let params =
                json!({"textDocument": {"uri": editor.uri(path)}, "position": at, "range": range});
            for feature in
                ["completion", "hover", "definition", "references", "documentSymbol", "inlayHint"]
            {
                let response = editor.request(&format!("textDocument/{feature}"), params.clone());
                assert!(response["error"].is_null(), "{feature} at {at}: {response}\n{text}");
            }
        }
        assert!(editor.heard.iter().all(|message| message["method"] != "window/showMessage"));
    }
}
