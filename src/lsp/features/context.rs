//! The file that a request is about, and places in its model.

use std::ops::Range;
use std::path::{Path, PathBuf};

use gen_lsp_types as lsp;
use serde_json::Value;

use super::{Refusal, read};
use crate::lsp::model::Model;
use crate::lsp::syntax::View;
use crate::lsp::text;
use crate::lsp::workspace::Workspace;
use crate::source::{SourceFile, Span};

pub struct Context<'a> {
    pub workspace: &'a Workspace,
    pub path: PathBuf,
    pub file: &'a SourceFile,
    pub model: Option<&'a Model>,
}

/// A piece of a file on disk or in the editor.
#[derive(Clone)]
pub struct Place<'a> {
    pub path: &'a Path,
    pub file: &'a SourceFile,
    pub range: Range<usize>,
}

impl<'a> Place<'a> {
    pub fn new(file: &'a SourceFile, range: Range<usize>) -> Option<Self> {
        Some(Place { path: file.location.as_deref()?, file, range })
    }

    pub fn text(&self) -> &'a str {
        self.file.text.get(self.range.clone()).unwrap_or_default()
    }

    /// The last `word` in the place, which leaves out quotes, a sigil or a tag.
    pub fn narrowed(self, word: &str) -> Self {
        let start = self.text().rfind(word).map(|at| self.range.start + at);
        Place { range: start.map_or(self.range, |start| start..start + word.len()), ..self }
    }

    pub fn lsp_range(&self) -> lsp::Range {
        text::range(self.file, &self.range)
    }
}

impl<'a> Context<'a> {
    pub fn new(workspace: &'a Workspace, path: PathBuf) -> Option<Self> {
        let model = workspace.model_of(&path).map(|(_, model)| model);
        let open = workspace.documents.get(&path).map(|document| &document.file);
        Some(Context { workspace, file: open.or_else(|| model?.file(&path))?, path, model })
    }

    pub fn cursor(&self, params: &Value) -> Result<usize, Refusal> {
        Ok(text::offset(&self.file.text, read(params, "position")?))
    }

    /// Nothing if the file is in no format of rackc's.
    pub fn view(&self) -> Option<View<'a>> {
        self.workspace.view(&self.path, &self.file.text)
    }

    /// The model's files that hold `word` anywhere.
    pub fn views_holding(&self, word: &str) -> impl Iterator<Item = (&'a SourceFile, View<'a>)> {
        let files = self.model.into_iter().flat_map(|model| model.compilation.sources.files());
        files.filter(move |file| file.text.contains(word)).filter_map(|file| {
            Some((file, self.workspace.view(file.location.as_deref()?, &file.text)?))
        })
    }

    pub fn place(&self, span: Span) -> Option<Place<'a>> {
        Place::new(self.model?.compilation.sources.file(span.file), span.range())
    }

    pub fn holds(&self, span: Span) -> bool {
        self.place(span).is_some_and(|place| place.path == self.path)
    }

    pub fn is_under_cursor(&self, span: Span, cursor: usize) -> bool {
        text::touches(&span.range(), cursor) && self.holds(span)
    }

    pub fn location(&self, place: &Place<'_>) -> lsp::Location {
        lsp::Location { uri: self.workspace.uri(place.path), range: place.lsp_range() }
    }
}
