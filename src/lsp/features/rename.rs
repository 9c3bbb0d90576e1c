//! Renames a name, an anchor or an included file, or says why that would not be safe.

use std::collections::BTreeMap;
use std::path::Path;

use gen_lsp_types as lsp;
use serde_json::{Value, json};

use super::navigate::{self, Occurrence, Subject};
use super::{Context, Place, derived_keys};
use crate::compile::Compilation;
use crate::decode::Named;
use crate::diagnostic::{Code, Severity};
use crate::load::scalar;
use crate::lsp::client::Client;
use crate::lsp::model::{Model, is_whole};
use crate::normalize::plugins::format::RoleName;
use crate::session::{ANCHOR, Symbol};
use crate::source::Inputs;

/// A place and its new text.
pub type Edit<'a> = (Place<'a>, String);

pub fn prepare(context: &Context<'_>, cursor: usize) -> Option<lsp::PrepareRenamePlaceholder> {
    let (_, place) = navigate::subject(context, cursor)?;
    Some(lsp::PrepareRenamePlaceholder {
        range: place.lsp_range(),
        placeholder: place.text().into(),
    })
}

/// The `WorkspaceEdit`, or the reason to show to the user.
pub fn edit(
    context: &Context<'_>,
    cursor: usize,
    new: &str,
    client: &Client,
) -> Result<Value, String> {
    let Some((model, (subject, _))) = context.model.zip(navigate::subject(context, cursor)) else {
        return Err("there is no name, anchor or included file here".into());
    };
    // These need no quotes anywhere in YAML, and can be an anchor or a file name.
    let is_plain = new.starts_with(|c: char| c.is_alphanumeric() || c == '_')
        && new.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c));
    if !is_plain || scalar::is_null(new) {
        return Err(format!(
            "`{new}` cannot be the new name: use letters, digits, `-`, `_` and `.`"
        ));
    }
    if !is_whole(&model.compilation) || has_unread_text(&model.compilation) {
        return Err("part of the model cannot be read, and may use the name: mend it first".into());
    }
    let occurrences = navigate::occurrences(context, &subject);
    let renamed = occurrences.iter().map(|it| (it.place.clone(), new.to_owned()));
    let mut edits: Vec<Edit<'_>> = renamed.collect();
    match subject {
        Subject::File(path) => file_edit(context, path, new, &edits, client),
        Subject::Name(symbol) => {
            check_name(context, model, symbol, new, &occurrences)?;
            let before = &model.compilation;
            edits.extend(derived_keys::pins(context, before, symbol, new));
            let after = trial(context, before, &edits)?;
            edits.extend(derived_keys::lock_entries(context, [before, &after], &symbol.name)?);
            let changes: BTreeMap<_, _> = text_edits(context, &edits).collect();
            Ok(json!({"changes": changes}))
        }
    }
}

/// Text that can define no name may still use one.
fn has_unread_text(compilation: &Compilation) -> bool {
    const CODES: &[&str] = &[
        "yaml-syntax",
        "merge-conflict",
        "unrendered-template",
        "invalid-tag",
        "include-cycle",
        "limit-exceeded",
        "outside-confinement",
        "invalid-encoding",
        "unreadable-file",
        "wrong-type",
    ];
    debug_assert!(CODES.iter().all(|name| Code::named(name).is_some()));
    compilation.diagnostics.iter().any(|diagnostic| CODES.contains(&diagnostic.code.name))
}

fn check_name(
    context: &Context<'_>,
    model: &Model,
    symbol: &Symbol,
    new: &str,
    occurrences: &[Occurrence<'_>],
) -> Result<(), String> {
    let (old, Compilation { analysis, sources, .. }) = (&symbol.name, &model.compilation);
    if symbol.kind == RoleName::KIND {
        return Err(format!("the scripts and task patterns of its plugin may rely on `{old}`"));
    }
    let in_scope = |other: &Symbol| *symbol.kind != ANCHOR || other.span.file == symbol.span.file;
    let mut defined = analysis.symbols.all.iter().filter(|it| it.defines && it.kind == symbol.kind);
    if old != new && defined.any(|other| other.name == new && in_scope(other)) {
        return Err(format!("the {} `{new}` already exists", symbol.kind.noun));
    }
    if navigate::namesakes(context, symbol).iter().any(|it| context.place(it.span).is_none()) {
        return Err(format!("`{old}` is also in rackc's built-in data or in a flag"));
    }
    // A variable's default is text like any other, but its value is out of reach.
    let mut variables = occurrences.iter().filter_map(|it| sources.variable_at(it.symbol?.span));
    match variables.find(|it| it.value.is_some() || !it.has_default) {
        Some(variable) => Err(format!("`{old}` comes from the variable `{}`", variable.name)),
        None => Ok(()),
    }
}

/// Compiles the edited model, which catches a use of the name that nothing recorded.
fn trial(
    context: &Context<'_>,
    before: &Compilation,
    edits: &[Edit<'_>],
) -> Result<Compilation, String> {
    let (root, _) = context.workspace.model_of(&context.path).ok_or("the file has no model")?;
    let mut job = context.workspace.job(root);
    for (path, edits) in by_file(edits) {
        let (mut text, mut done, old) = (String::new(), 0, &edits[0].0.file.text);
        for (place, new) in edits {
            text.extend([old.get(done..place.range.start).unwrap_or_default(), new]);
            done = place.range.end;
        }
        job.inputs.buffers.insert(path.to_owned(), (text + &old[done..]).into());
    }
    let after = job.check().map_err(|failure| failure.message)?;
    let is_known = |code| {
        before.diagnostics.iter().any(|it| it.severity == Severity::Error && it.code.name == code)
    };
    let mut errors = after.diagnostics.iter().filter(|it| it.severity == Severity::Error);
    match errors.find(|error| !is_known(error.code.name)) {
        Some(error) => Err(format!("the new name would break the model: {}", error.message)),
        None => Ok(after),
    }
}

fn file_edit(
    context: &Context<'_>,
    path: &Path,
    new: &str,
    edits: &[Edit<'_>],
    client: &Client,
) -> Result<Value, String> {
    let (workspace, old, new_path) =
        (context.workspace, navigate::file_name(path), path.with_file_name(new));
    if !client.renames_files {
        return Err("this editor cannot rename files for a language server".into());
    }
    if workspace.inputs.kind(&new_path).is_ok() {
        return Err(format!("`{}` already exists", new_path.display()));
    }
    if edits.iter().any(|(place, _)| place.text() != old) {
        return Err(format!("`{old}` is included through a link or a variable"));
    }
    let texts = text_edits(context, edits)
        .map(|(uri, edits)| json!({"textDocument": {"uri": uri, "version": null}, "edits": edits}));
    let (old_uri, new_uri) = (workspace.uri(path), workspace.uri(&new_path));
    let file = json!({"kind": "rename", "oldUri": old_uri, "newUri": new_uri});
    Ok(json!({"documentChanges": texts.chain([file]).collect::<Vec<_>>()}))
}

/// Each file's edits, in the order of its text.
fn by_file<'e, 'a>(edits: &'e [Edit<'a>]) -> BTreeMap<&'a Path, Vec<&'e Edit<'a>>> {
    let mut files: BTreeMap<_, Vec<&Edit<'_>>> = BTreeMap::new();
    edits.iter().for_each(|edit| files.entry(edit.0.path).or_default().push(edit));
    files.values_mut().for_each(|edits| edits.sort_by_key(|(place, _)| place.range.start));
    files
}

fn text_edits(
    context: &Context<'_>,
    edits: &[Edit<'_>],
) -> impl Iterator<Item = (String, Vec<lsp::TextEdit>)> {
    let converted =
        |(place, new): &Edit<'_>| lsp::TextEdit { range: place.lsp_range(), new_text: new.clone() };
    by_file(edits).into_iter().map(move |(path, edits)| {
        (context.workspace.uri(path).0, edits.into_iter().map(converted).collect())
    })
}
