//! Hover: a key's documentation, a variable's value, and what was allocated for a name.

use std::ops::Range;

use gen_lsp_types as lsp;

use super::declared::Declared;
use super::navigate::{self, Subject};
use super::{Context, markdown};
use crate::decode::{Field, Shape};
use crate::diagnostic::words;
use crate::lsp::syntax::View;
use crate::lsp::text;
use crate::session::ANCHOR;
use crate::source::{Sources, Span, VariableUse, mentions_secret};

const LONGEST_VALUE: usize = 1000;

/// A paragraph of Markdown, and the text that it is about.
type Section = (Range<usize>, String);

pub fn at(context: &Context<'_>, cursor: usize) -> Option<lsp::Hover> {
    let view = context.view();
    let sections = [
        view.as_ref().and_then(|view| key(view, cursor)),
        variable(context, cursor),
        name(context, cursor).or_else(|| allocation(context, view.as_ref()?, cursor)),
    ];
    let (ranges, texts): (Vec<_>, Vec<_>) = sections.into_iter().flatten().unzip();
    let range = Some(text::range(context.file, ranges.first()?));
    let value = texts.iter().map(|text| text.trim_end()).collect::<Vec<_>>().join("\n\n---\n\n");
    Some(lsp::Hover { contents: lsp::Contents::MarkupContent(markdown(value)), range })
}

fn key(view: &View<'_>, cursor: usize) -> Option<Section> {
    let slot = view.slot_at(cursor);
    let range = view.slots[slot].key.clone().filter(|key| text::touches(key, cursor))?;
    let (_, field) = view.field(slot)?;
    Some((range, format!("`{}`: {}\n\n{}", field.key, summary(&field), field.description())))
}

/// Such as "an IP address (required)".
pub fn summary(field: &Field) -> String {
    let required = if (field.is_required)() { " (required)" } else { "" };
    format!("{}{required}", expectation(&(field.shape)()))
}

fn expectation(shape: &Shape) -> String {
    match shape {
        Shape::Any => "any value".into(),
        Shape::Scalar { what, .. } => (*what).into(),
        Shape::Choice(words) => {
            words.iter().map(|word| format!("`{word}`")).collect::<Vec<_>>().join(" | ")
        }
        Shape::Name { kind, .. } => format!("{} name", kind.noun),
        Shape::List(item) => format!("a list, each item {}", expectation(item)),
        Shape::Map { .. } | Shape::Record(_) => "a mapping".into(),
        Shape::Optional(shape) => expectation(shape),
        Shape::Either(shapes) => {
            let mut each: Vec<_> = shapes.iter().map(expectation).collect();
            each.dedup();
            each.join(", or ")
        }
    }
}

fn variable(context: &Context<'_>, cursor: usize) -> Option<Section> {
    let sources = &context.model?.compilation.sources;
    let (span, found) = sources.variables().find(|it| context.is_under_cursor(it.0, cursor))?;
    let state = match &found.value {
        Some(_) if is_secret(sources, found) => "is set. Its value is a secret.".into(),
        Some(value) => {
            let shown = &value[..value.floor_char_boundary(LONGEST_VALUE)];
            let cut = if shown.len() < value.len() { "…" } else { "" };
            format!("is set to:\n\n    {}{cut}", shown.replace('\n', "\n    "))
        }
        None if found.has_default => "is not set, so the default is used.".into(),
        None => "is not set.".into(),
    };
    Some((span.range(), format!("The variable `{}` {state}", found.name)))
}

/// A variable is secret everywhere if any use of it is. A broken model marks none, so the words
/// around each use count too, as does a URL with a password in it.
fn is_secret(sources: &Sources, variable: &VariableUse) -> bool {
    let line_of = |span: Span| {
        let file = sources.file(span.file);
        &file.text[file.line_range(file.line_index(span.start as usize)).start..span.end as usize]
    };
    let value = variable.value.as_deref().unwrap_or_default();
    let mut uses = sources.variables().filter(|(_, other)| other.name == variable.name);
    mentions_secret(value)
        || uses.any(|(span, _)| sources.is_secret(span) || mentions_secret(line_of(span)))
}

fn name(context: &Context<'_>, cursor: usize) -> Option<Section> {
    let (Subject::Name(symbol), place) = navigate::subject(context, cursor)? else { return None };
    let (model, namesakes) = (context.model?, navigate::namesakes(context, symbol));
    let definition = namesakes.iter().find(|it| it.defines)?;
    let mut uses: Vec<_> =
        namesakes.iter().filter(|it| !it.defines).map(|it| it.span.direct()).collect();
    uses.sort_unstable();
    uses.dedup();
    // A name that a variable gave is the variable's value, which is shown only where that is safe.
    let sources = &model.compilation.sources;
    let is_hidden = sources.variable_at(symbol.span).is_some_and(|it| is_secret(sources, it));
    let mut text = format!("**{}** `{}`", symbol.kind.noun, symbol.name);
    if let Some(place) = context.place(definition.span) {
        let line = place.lsp_range().start.line + 1;
        text += &format!(", from `{}:{line}`", navigate::file_name(place.path));
    }
    if !uses.is_empty() {
        text += &format!(", used in {}", words::count(uses.len(), "place"));
    }
    if *symbol.kind != ANCHOR {
        text += &format!("\n\n{}", Declared::at(model, definition.span).describe());
    }
    (!is_hidden).then_some((place.range, text))
}

/// For a node that no symbol names, as in an inventory, and for the keys of a network.
fn allocation(context: &Context<'_>, view: &View<'_>, cursor: usize) -> Option<Section> {
    let slot = &view.slots[view.slot_at(cursor)];
    let parts = [&slot.key, &slot.scalar, &slot.tag];
    let word = parts.into_iter().flatten().find(|part| text::touches(part, cursor))?;
    let is_beside = |name: Span| slot.parent == Some(view.entry_named_at(name.range()));
    let all = Declared::in_file(context);
    let (_, declared) = all.iter().find(|(span, declared)| {
        span.range().contains(&cursor) || (!declared.networks.is_empty() && is_beside(**span))
    })?;
    Some((word.clone(), declared.describe())).filter(|(_, text)| !text.is_empty())
}
