//! Keeps the editor's diagnostics equal to the models'.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;
use serde_json::{Value, json};

use super::workspace::Workspace;
use crate::diagnostic::render::lsp;
use crate::diagnostic::{Diagnostic, Severity};
use crate::resolve::UNSET_VARIABLE;
use crate::source::Sources;

const HINT: u8 = 4;

#[derive(Default)]
pub struct Published {
    by_file: BTreeMap<PathBuf, Vec<Value>>,
    /// The version of each open file that the editor last heard about.
    versions: BTreeMap<PathBuf, i32>,
}

impl Published {
    pub fn of(&self, path: &Path) -> &[Value] {
        self.by_file.get(path).map_or(&[], Vec::as_slice)
    }

    /// The `PublishDiagnosticsParams` of each file that has news. An edited file of a model always
    /// has, so that its ranges are renewed. A file of no model never has.
    pub fn update(&mut self, workspace: &Workspace) -> Vec<Value> {
        let by_file = collect(workspace);
        let owned =
            workspace.documents.iter().filter(|(path, _)| workspace.model_of(path).is_some());
        let versions: BTreeMap<_, _> = owned.map(|(path, it)| (path.clone(), it.version)).collect();
        let paths: BTreeSet<_> =
            by_file.keys().chain(self.by_file.keys()).chain(versions.keys()).collect();
        let has_news = |path: &&PathBuf| {
            by_file.get(*path) != self.by_file.get(*path)
                || versions.get(*path).is_some_and(|it| self.versions.get(*path) != Some(it))
        };
        let news = paths.into_iter().filter(has_news).map(|path| {
            let diagnostics = by_file.get(path).map_or(&[][..], Vec::as_slice);
            let mut params = json!({"uri": workspace.uri(path), "diagnostics": diagnostics});
            if let Some(document) = workspace.documents.get(path) {
                params["version"] = document.version.into();
            }
            params
        });
        let news = news.collect();
        *self = Published { by_file, versions };
        news
    }
}

fn collect(workspace: &Workspace) -> BTreeMap<PathBuf, Vec<Value>> {
    let mut by_file: BTreeMap<PathBuf, Vec<Value>> = BTreeMap::new();
    // Two models that share a file find the same mistakes in it.
    let mut seen = FxHashSet::default();
    for model in workspace.models.values() {
        let sources = &model.compilation.sources;
        let first_file = sources.files().find_map(|file| file.location.as_ref());
        for diagnostic in &model.compilation.diagnostics {
            let span = diagnostic.primary.span;
            let source = sources.file(span.file);
            let mut value = converted(diagnostic, sources);
            if source.location.is_none() {
                // An editor cannot show built-in data or a flag, so the first file stands in.
                value["range"] = json!(gen_lsp_types::Range::default());
                let message = value["message"].as_str().unwrap_or_default();
                value["message"] = format!("in {}: {message}", source.path.display()).into();
                value["data"] = Value::Null;
            }
            if let Some(path) = source.location.as_ref().or(first_file)
                && seen.insert((path, span.range(), &diagnostic.message))
            {
                by_file.entry(path.clone()).or_default().push(value);
            }
        }
    }
    by_file
}

fn converted(diagnostic: &Diagnostic, sources: &Sources) -> Value {
    let mut shown = diagnostic.clone();
    shown.secondary.retain(|label| sources.file(label.span.file).location.is_some());
    let mut value = lsp::diagnostic(&shown, sources);
    if diagnostic.code.name == UNSET_VARIABLE.name && diagnostic.severity == Severity::Note {
        value["severity"] = HINT.into();
    }
    value
}
