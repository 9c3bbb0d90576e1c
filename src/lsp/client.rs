//! What the editor can do, and what it is told that the server can do.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::text;

#[derive(Default)]
pub struct Client {
    pub folders: Vec<PathBuf>,
    pub watches_files: bool,
    pub refreshes_hints: bool,
    pub renames_files: bool,
    pub nests_symbols: bool,
}

impl Client {
    /// Only a few keys are read, so an editor that bends the protocol elsewhere is still served.
    pub fn new(initialize: &Value) -> Client {
        let able = |path: &str| initialize["capabilities"].pointer(path).unwrap_or(&Value::Null);
        let folders = items(&initialize["workspaceFolders"]).map(|folder| &folder["uri"]);
        let uris = folders.chain([&initialize["rootUri"]]);
        let mut folders: Vec<_> = uris.filter_map(|uri| text::path_of(uri.as_str()?)).collect();
        folders.dedup();
        Client {
            folders,
            watches_files: *able("/workspace/didChangeWatchedFiles/dynamicRegistration") == true,
            refreshes_hints: *able("/workspace/inlayHint/refreshSupport") == true,
            renames_files: items(able("/workspace/workspaceEdit/resourceOperations"))
                .any(|operation| operation == "rename"),
            nests_symbols: *able("/textDocument/documentSymbol/hierarchicalDocumentSymbolSupport")
                == true,
        }
    }
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

pub fn initialize_result() -> Value {
    const INCREMENTAL: u8 = 2;
    json!({
        "serverInfo": {"name": "rackc", "version": env!("CARGO_PKG_VERSION")},
        "capabilities": {
            "positionEncoding": "utf-16",
            "textDocumentSync": {"openClose": true, "change": INCREMENTAL, "save": true},
            "codeActionProvider": {"codeActionKinds": ["quickfix"]},
            "completionProvider": {"triggerCharacters": ["*", "!"]},
            "definitionProvider": true,
            "documentSymbolProvider": true,
            "hoverProvider": true,
            "inlayHintProvider": true,
            "referencesProvider": true,
            "renameProvider": {"prepareProvider": true},
        },
    })
}

pub fn watch_registration() -> Value {
    json!({"registrations": [{
        "id": "model-files",
        "method": "workspace/didChangeWatchedFiles",
        "registerOptions": {"watchers": [{"globPattern": "**/*.{yaml,yml,json,csv,lock,tera}"}]},
    }]})
}
