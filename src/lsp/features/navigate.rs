//! What the cursor is on, and where else that is written.

use std::path::Path;

use gen_lsp_types as lsp;

use super::{Context, Place, mentions};
use crate::lsp::text;
use crate::session::{ANCHOR, Symbol};
use crate::source::{EntryKind, Inputs};

pub enum Subject<'a> {
    /// A name or an anchor, by one of its symbols.
    Name(&'a Symbol),
    /// An included file, by its located path.
    File(&'a Path),
}

pub struct Occurrence<'a> {
    pub place: Place<'a>,
    /// A mention has none.
    pub symbol: Option<&'a Symbol>,
}

impl Occurrence<'_> {
    fn defines(&self) -> bool {
        self.symbol.is_some_and(|symbol| symbol.defines)
    }
}

/// The subject, and its text under the cursor.
pub fn subject<'a>(context: &Context<'a>, cursor: usize) -> Option<(Subject<'a>, Place<'a>)> {
    let symbols = &context.model?.compilation.analysis.symbols;
    let include = symbols.includes.iter().find(|(tag, _)| context.is_under_cursor(*tag, cursor));
    if let Some((tag, path)) = include {
        return Some((Subject::File(path), context.place(*tag)?.narrowed(&file_name(path))));
    }
    let under_cursor = symbols.all.iter().filter(|it| context.is_under_cursor(it.span, cursor));
    if let Some(symbol) = under_cursor.min_by_key(|it| (it.span.range().len(), !it.defines)) {
        return Some((Subject::Name(symbol), context.place(symbol.span)?.narrowed(&symbol.name)));
    }
    let view = context.view()?;
    let (range, kinds) = mentions::at(&view, view.slot_at(cursor))?;
    let place = Place::new(context.file, range).filter(|it| text::touches(&it.range, cursor))?;
    let mut defined = symbols.all.iter().filter(|it| it.defines && kinds.contains(&it.kind));
    Some((Subject::Name(defined.find(|symbol| symbol.name == place.text())?), place))
}

pub fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// Every symbol that means the same thing as this one.
pub fn namesakes<'a>(context: &Context<'a>, symbol: &Symbol) -> Vec<&'a Symbol> {
    let all = context.model.into_iter().flat_map(|it| &it.compilation.analysis.symbols.all);
    let mut same: Vec<_> =
        all.filter(|it| it.kind == symbol.kind && it.name == symbol.name).collect();
    if *symbol.kind != ANCHOR {
        return same;
    }
    // An anchor holds in its own file, until its name is given to another.
    same.retain(|other| other.span.file == symbol.span.file);
    let mut scopes = same.chunk_by(|_, next| !next.defines);
    let own = scopes.find(|scope| scope.iter().any(|other| other.span == symbol.span));
    own.unwrap_or_default().to_vec()
}

/// In the order of paths and text, and once each however many aliases lead there.
pub fn occurrences<'a>(context: &Context<'a>, subject: &Subject<'a>) -> Vec<Occurrence<'a>> {
    let mut found = Vec::new();
    match *subject {
        Subject::File(path) => {
            let all =
                context.model.into_iter().flat_map(|it| &it.compilation.analysis.symbols.includes);
            let tags = all.filter(|(_, it)| it == path).filter_map(|(tag, _)| context.place(*tag));
            let name = file_name(path);
            found.extend(tags.map(|tag| Occurrence { place: tag.narrowed(&name), symbol: None }));
        }
        Subject::Name(named) => {
            found.extend(namesakes(context, named).into_iter().filter_map(|symbol| {
                let place = context.place(symbol.span)?.narrowed(&symbol.name);
                Some(Occurrence { place, symbol: Some(symbol) })
            }));
            for (file, view) in context.views_holding(&named.name) {
                let mentioned = view.ids().filter_map(|slot| mentions::at(&view, slot));
                let places = mentioned.filter(|(_, kinds)| kinds.contains(&named.kind));
                let places = places.filter_map(|(range, _)| Place::new(file, range));
                let places = places.filter(|place| place.text() == named.name);
                found.extend(places.map(|place| Occurrence { place, symbol: None }));
            }
        }
    }
    found.sort_by_key(|it| (it.place.path, it.place.range.start, !it.defines()));
    found.dedup_by_key(|it| (it.place.path, it.place.range.start));
    found
}

pub fn definitions(context: &Context<'_>, cursor: usize) -> Option<Vec<lsp::Location>> {
    let top_of = |path: &Path| {
        vec![lsp::Location { uri: context.workspace.uri(path), range: lsp::Range::default() }]
    };
    match subject(context, cursor) {
        Some((Subject::File(path), _)) => Some(top_of(path)),
        Some((name, _)) => {
            let defining = occurrences(context, &name).into_iter().filter(Occurrence::defines);
            Some(defining.map(|it| context.location(&it.place)).collect())
        }
        // A value may be the path of a file, as a project's `model` is.
        None => {
            let (view, inputs) = (context.view()?, &context.workspace.inputs);
            let path = context.path.with_file_name(view.scalar(view.slot_at(cursor))?);
            (inputs.kind(&path).ok()? == EntryKind::File).then(|| top_of(&inputs.locate(&path)))
        }
    }
}

pub fn references(
    context: &Context<'_>,
    cursor: usize,
    with_definitions: bool,
) -> Option<Vec<lsp::Location>> {
    let found = occurrences(context, &subject(context, cursor)?.0);
    let wanted = found.iter().filter(|it| with_definitions || !it.defines());
    Some(wanted.map(|it| context.location(&it.place)).collect())
}
