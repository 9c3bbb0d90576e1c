//! The requests about a file. Each is a pure function of the settled workspace.

mod completion;
mod facts;
mod fixes;
mod followers;
mod hints;
mod hover;
mod mentions;
mod navigate;
mod rename;
mod symbols;

use std::ops::Range;
use std::path::{Path, PathBuf};

use gen_lsp_types as lsp;
use lsp_server::ErrorCode;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::client::Client;
use super::model::Model;
use super::publish::Published;
use super::syntax::View;
use super::text;
use super::workspace::Workspace;
use crate::source::{SourceFile, Span};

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

/// The file that a request is about.
struct Context<'a> {
    workspace: &'a Workspace,
    path: PathBuf,
    file: &'a SourceFile,
    model: Option<&'a Model>,
}

/// A piece of a file on disk or in the editor.
#[derive(Clone)]
struct Place<'a> {
    path: &'a Path,
    file: &'a SourceFile,
    range: Range<usize>,
}

impl<'a> Place<'a> {
    fn new(file: &'a SourceFile, range: Range<usize>) -> Option<Self> {
        Some(Place { path: file.location.as_deref()?, file, range })
    }

    fn text(&self) -> &'a str {
        self.file.text.get(self.range.clone()).unwrap_or_default()
    }

    /// The last `word` in the place, which leaves out quotes, a sigil or a tag.
    fn narrowed(self, word: &str) -> Self {
        let start = self.text().rfind(word).map(|at| self.range.start + at);
        Place { range: start.map_or(self.range, |start| start..start + word.len()), ..self }
    }

    fn lsp_range(&self) -> lsp::Range {
        text::range(self.file, &self.range)
    }
}

impl<'a> Context<'a> {
    fn new(workspace: &'a Workspace, path: PathBuf) -> Option<Self> {
        let model = workspace.model_of(&path).map(|(_, model)| model);
        let open = workspace.documents.get(&path).map(|document| &document.file);
        Some(Context { workspace, file: open.or_else(|| model?.file(&path))?, path, model })
    }

    fn cursor(&self, params: &Value) -> Result<usize, Refusal> {
        Ok(text::offset(&self.file.text, read(params, "position")?))
    }

    /// Nothing if the file is in no format of rackc's.
    fn view(&self) -> Option<View<'a>> {
        self.workspace.view(&self.path, &self.file.text)
    }

    /// The model's files that hold `word` anywhere.
    fn views_holding(&self, word: &str) -> impl Iterator<Item = (&'a SourceFile, View<'a>)> {
        let files = self.model.into_iter().flat_map(|model| model.compilation.sources.files());
        files.filter(move |file| file.text.contains(word)).filter_map(|file| {
            Some((file, self.workspace.view(file.location.as_deref()?, &file.text)?))
        })
    }

    fn place(&self, span: Span) -> Option<Place<'a>> {
        Place::new(self.model?.compilation.sources.file(span.file), span.range())
    }

    fn holds(&self, span: Span) -> bool {
        self.place(span).is_some_and(|place| place.path == self.path)
    }

    fn is_under_cursor(&self, span: Span, cursor: usize) -> bool {
        text::touches(&span.range(), cursor) && self.holds(span)
    }

    fn location(&self, place: &Place<'_>) -> lsp::Location {
        lsp::Location { uri: self.workspace.uri(place.path), range: place.lsp_range() }
    }
}

fn markdown(value: String) -> lsp::MarkupContent {
    lsp::MarkupContent { kind: lsp::MarkupKind::Markdown, value }
}
