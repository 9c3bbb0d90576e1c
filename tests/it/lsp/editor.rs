//! A scripted editor. A place in a file is given as a piece of its text, with `|` at the cursor.

use std::collections::BTreeMap;
use std::io::{BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::{Fixture, command};

/// Only a server that hangs takes this long.
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Editor {
    _folder: tempfile::TempDir,
    pub root: PathBuf,
    pub server: Child,
    messages: Receiver<Value>,
    buffers: BTreeMap<String, String>,
    counter: i32,
    /// Every notification and request from the server, oldest first.
    pub heard: Vec<Value>,
}

impl Editor {
    /// An editor with every capability, and with these files open.
    pub fn new(fixture: &Fixture, open: &[&str]) -> Editor {
        let mut editor = Editor::unintroduced(fixture, &[]);
        editor.introduce(&json!({
            "workspace": {
                "didChangeWatchedFiles": {"dynamicRegistration": true},
                "workspaceEdit": {"resourceOperations": ["rename"]},
            },
            "textDocument": {"documentSymbol": {"hierarchicalDocumentSymbolSupport": true}},
        }));
        open.iter().for_each(|path| editor.open(path));
        editor
    }

    pub fn unintroduced(fixture: &Fixture, flags: &[&str]) -> Editor {
        let folder = fixture.on_disk();
        let root = folder.path().canonicalize().unwrap();
        let mut command = command(&root);
        command.arg("lsp").args(flags).envs(fixture.variables.iter().cloned());
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (sender, messages) = mpsc::channel();
        let mut output = BufReader::new(server.stdout.take().unwrap());
        std::thread::spawn(move || {
            while let Some(message) = read_message(&mut output) {
                _ = sender.send(message);
            }
        });
        let (buffers, heard) = Default::default();
        Editor { _folder: folder, root, server, messages, buffers, counter: 0, heard }
    }

    pub fn introduce(&mut self, capabilities: &Value) {
        self.request("initialize", json!({"rootUri": self.uri(""), "capabilities": capabilities}));
        self.notify("initialized", json!({}));
    }

    pub fn uri(&self, path: &str) -> String {
        format!("file://{}/{}", self.root.display(), path.replace(' ', "%20"))
    }

    fn path(&self, uri: &Value) -> String {
        uri.as_str().unwrap().strip_prefix(&self.uri("")).unwrap().replace("%20", " ")
    }

    pub fn text(&self, path: &str) -> String {
        let saved = || std::fs::read_to_string(self.root.join(path)).unwrap();
        self.buffers.get(path).cloned().unwrap_or_else(saved)
    }

    pub fn write(&mut self, bytes: impl AsRef<[u8]>) {
        self.server.stdin.as_mut().unwrap().write_all(bytes.as_ref()).unwrap();
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.write(framed(
            &json!({"jsonrpc": "2.0", "method": method, "params": params}).to_string(),
        ));
    }

    /// The whole response.
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.counter += 1;
        let id = self.counter;
        let request = json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params});
        self.write(framed(&request.to_string()));
        self.wait_for(|message| message["id"] == id && message["method"].is_null())
    }

    pub fn wait_for(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            let message = self.messages.recv_timeout(PATIENCE).expect("the server went quiet");
            self.heard.extend(message["method"].is_string().then(|| message.clone()));
            if is_wanted(&message) {
                return message;
            }
        }
    }

    pub fn open(&mut self, path: &str) {
        self.open_with(path, &self.text(path));
    }

    pub fn open_with(&mut self, path: &str, text: &str) {
        self.buffers.insert(path.into(), text.into());
        let item = json!({"uri": self.uri(path), "languageId": "yaml", "version": 0, "text": text});
        self.notify("textDocument/didOpen", json!({"textDocument": item}));
    }

    pub fn close(&mut self, path: &str) {
        self.buffers.remove(path);
        self.notify("textDocument/didClose", json!({"textDocument": {"uri": self.uri(path)}}));
    }

    /// Replaces the first `old` in a buffer, by an incremental change.
    #[track_caller]
    pub fn edit(&mut self, path: &str, old: &str, new: &str) {
        let text = self.text(path);
        let start = text.find(old).unwrap_or_else(|| panic!("{path} does not hold {old:?}"));
        let range =
            json!({"start": position(&text, start), "end": position(&text, start + old.len())});
        self.buffers.insert(path.into(), text.replacen(old, new, 1));
        self.counter += 1;
        let document = json!({"uri": self.uri(path), "version": self.counter});
        let changes = json!([{"range": range, "text": new}]);
        self.notify(
            "textDocument/didChange",
            json!({"textDocument": document, "contentChanges": changes}),
        );
    }

    /// The response to a request about a place. `more` holds its other parameters.
    #[track_caller]
    pub fn ask(&mut self, feature: &str, path: &str, place: &str, mut more: Value) -> Value {
        let text = self.text(path);
        let start = text.find(&place.replace('|', "")).unwrap_or_else(|| panic!("no {place:?}"));
        more["position"] = position(&text, start + place.find('|').unwrap());
        more["textDocument"] = json!({"uri": self.uri(path)});
        self.request(&format!("textDocument/{feature}"), more)
    }

    /// The result of a request about a whole file.
    pub fn ask_of_file(&mut self, feature: &str, path: &str) -> Value {
        let end = json!({"line": u32::MAX, "character": 0});
        let range = json!({"start": {"line": 0, "character": 0}, "end": end});
        let (document, context) = (json!({"uri": self.uri(path)}), json!({"diagnostics": []}));
        let params = json!({"textDocument": document, "range": range, "context": context});
        self.request(&format!("textDocument/{feature}"), params)["result"].take()
    }

    /// What is published for each file, once the server has dealt with all that it was sent.
    pub fn published(&mut self) -> BTreeMap<String, Vec<Value>> {
        self.ask_of_file("documentSymbol", "nothing");
        let all = self.heard.iter().filter(|it| it["method"] == "textDocument/publishDiagnostics");
        let of_file =
            |params: &Value| (self.path(&params["uri"]), items(&params["diagnostics"]).to_vec());
        all.map(|message| of_file(&message["params"])).collect()
    }

    /// Each error as its file, line, text and code.
    pub fn errors(&mut self) -> Vec<String> {
        let published = self.published();
        let all = published.iter().flat_map(|(path, all)| all.iter().map(move |it| (path, it)));
        let errors = all.filter(|(_, it)| it["severity"] == 1);
        let shown = |(path, it): (&String, &Value)| {
            format!("{} {}", self.shown(path, &it["range"]), it["code"].as_str().unwrap())
        };
        errors.map(shown).collect()
    }

    /// Each location as its file, line and text.
    pub fn places(&self, locations: &Value) -> Vec<String> {
        items(locations).iter().map(|it| self.shown(&self.path(&it["uri"]), &it["range"])).collect()
    }

    fn shown(&self, path: &str, range: &Value) -> String {
        let (text, line) = (self.text(path), range["start"]["line"].as_u64().unwrap() + 1);
        format!("{path}:{line} `{}`", &text[bytes(&text, range)])
    }

    /// Applies the `changes` of a workspace edit to buffers.
    pub fn apply(&mut self, edit: &Value) {
        for (uri, edits) in edit["changes"].as_object().unwrap_or_else(|| panic!("{edit}")) {
            let path = self.path(&json!(uri));
            let mut text = self.text(&path);
            for edit in items(edits).iter().rev() {
                text.replace_range(bytes(&text, &edit["range"]), edit["newText"].as_str().unwrap());
            }
            self.open_with(&path, &text);
        }
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        _ = self.server.kill();
        _ = self.server.wait();
    }
}

#[track_caller]
pub fn items(list: &Value) -> &[Value] {
    list.as_array().unwrap_or_else(|| panic!("{list} is no list"))
}

pub fn framed(body: &str) -> String {
    format!("Content-Length: {}\r\n\r\n{body}", body.len())
}

fn read_message(output: &mut impl std::io::BufRead) -> Option<Value> {
    let mut header = String::new();
    output.read_line(&mut header).ok()?;
    let mut body =
        vec![0; header.strip_prefix("Content-Length: ")?.trim().parse::<usize>().ok()? + 2];
    output.read_exact(&mut body).ok()?;
    serde_json::from_slice(&body).ok()
}

pub fn position(text: &str, offset: usize) -> Value {
    let line = text[..offset].rsplit('\n').next().unwrap();
    json!({"line": text[..offset].matches('\n').count(), "character": line.encode_utf16().count()})
}

pub fn bytes(text: &str, range: &Value) -> std::ops::Range<usize> {
    let offset = |wanted: &Value| {
        let mut offsets = (0..=text.len()).filter(|at| text.is_char_boundary(*at));
        offsets.find(|at| position(text, *at) == *wanted).unwrap_or_else(|| panic!("no {wanted}"))
    };
    offset(&range["start"])..offset(&range["end"])
}
