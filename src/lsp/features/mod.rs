//! The requests about a file. Each is a pure function of the settled workspace.

mod completion;
mod context;
mod declared;
mod derived_keys;
mod fixes;
mod hints;
mod hover;
mod mentions;
mod navigate;
mod rename;
mod symbols;

use gen_lsp_types as lsp;
use lsp_server::ErrorCode;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::client::Client;
use super::publish::Published;
use super::workspace::Workspace;
use context::{Context, Place};

/// Why a request has no answer.
pub struct Refusal {
    pub code: ErrorCode,
    pub reason: String,
}

pub fn answer(
    method: &str,
    params: Value,
    workspace: &Workspace,
    client: &Client,
    published: &Published,
) -> Result<Value, Refusal> {
    let feature: &dyn Fn(&Context<'_>) -> Result<Value, Refusal> = match method {
        "textDocument/codeAction" => {
            &|it| Ok(json!(fixes::actions(it, published, read(&params, "range")?)))
        }
        "textDocument/completion" => &|it| Ok(json!(completion::items(it, it.cursor(&params)?))),
        "textDocument/definition" => {
            &|it| Ok(json!(navigate::definitions(it, it.cursor(&params)?)))
        }
        "textDocument/documentSymbol" => &|it| Ok(json!(symbols::of(it, client.nests_symbols))),
        "textDocument/hover" => &|it| Ok(json!(hover::at(it, it.cursor(&params)?))),
        "textDocument/inlayHint" => &|it| Ok(json!(hints::within(it, read(&params, "range")?))),
        "textDocument/prepareRename" => &|it| Ok(json!(rename::prepare(it, it.cursor(&params)?))),
        "textDocument/references" => &|it| {
            let with_definitions = params["context"]["includeDeclaration"] != false;
            Ok(json!(navigate::references(it, it.cursor(&params)?, with_definitions)))
        },
        "textDocument/rename" => &|it| {
            let new_name: String = read(&params, "newName")?;
            rename::edit(it, it.cursor(&params)?, &new_name, client)
                .map_err(|reason| Refusal { code: ErrorCode::RequestFailed, reason })
        },
        _ => {
            let reason = format!("rackc does not answer `{method}`");
            return Err(Refusal { code: ErrorCode::MethodNotFound, reason });
        }
    };
    let document: lsp::TextDocumentIdentifier = read(&params, "textDocument")?;
    let context = workspace.path(&document.uri).and_then(|path| Context::new(workspace, path));
    context.map_or(Ok(Value::Null), |context| feature(&context))
}

fn read<T: DeserializeOwned>(params: &Value, key: &str) -> Result<T, Refusal> {
    T::deserialize(&params[key]).map_err(|error| Refusal {
        code: ErrorCode::InvalidParams,
        reason: format!("`{key}`: {error}"),
    })
}

fn markdown(value: String) -> lsp::MarkupContent {
    lsp::MarkupContent { kind: lsp::MarkupKind::Markdown, value }
}
