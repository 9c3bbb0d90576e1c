//! Applies the fixes that diagnostics carry.

use rustc_hash::FxHashMap;

use super::editor::Editor;
use super::{Workspace, refusal};
use crate::compile::{Compilation, Options, compile};
use crate::diagnostic::{Diagnostic, Fix};
use crate::failure::Failure;
use crate::session::ANCHOR;
use crate::source::Span;

/// A corrected key reveals the mistakes below it, so each level of a model can take a round.
const MOST_ROUNDS: usize = 100;

pub struct Fixed {
    /// The model as it is after the fixes.
    pub compilation: Compilation,
    /// One line for each fix, with its place.
    pub applied: Vec<String>,
}

impl Fixed {
    /// How many diagnostics still offer a fix.
    pub fn held_back(&self) -> usize {
        self.compilation.diagnostics.iter().filter(|it| it.fix.is_some()).count()
    }
}

/// Fixes until no safe fix is left. If an edit fails its checks, `workspace` is as it was.
pub fn fix(workspace: &mut Workspace<'_>, options: &Options) -> Result<Fixed, Failure> {
    let (mut edited, mut applied) = (workspace.clone(), Vec::new());
    let mut fault = None;
    for _ in 0..MOST_ROUNDS {
        let compilation = compile(&edited, options)?;
        let mut editor = Editor::new(&compilation.sources);
        let fixes = safe_fixes(&compilation);
        let made: Vec<_> =
            fixes.into_iter().filter(|it| editor.correct(it.span, &it.replacement)).collect();
        if made.is_empty() {
            *workspace = edited;
            return Ok(Fixed { compilation, applied });
        }
        applied.extend(made.iter().map(|fix| describe(fix, &compilation)));
        match editor.revisions() {
            Ok(revisions) => edited.add(revisions),
            Err(refusal) => {
                fault = Some(refusal);
                break;
            }
        }
    }
    // A span in an edited text would point amiss in the text that stays.
    let mut compilation = compile(workspace, options)?;
    let with_fix = compilation.diagnostics.iter().find(|it| it.fix.is_some());
    let span = with_fix.map_or(Span::NONE, |it| it.primary.span);
    let mut fault: Box<Diagnostic> = fault.unwrap_or_else(|| refusal(span, "the fixes never end"));
    fault.primary.span = span;
    compilation.diagnostics.push(*fault);
    Ok(Fixed { compilation, applied: Vec::new() })
}

/// Through an anchor, one text can be read in several ways. It is changed only if all readings
/// agree on the change and none of them defines a name.
fn safe_fixes(compilation: &Compilation) -> Vec<Fix> {
    let mut offers: FxHashMap<Span, Option<&Fix>> = FxHashMap::default();
    for fix in compilation.diagnostics.iter().filter_map(|it| it.fix.as_ref()) {
        let offer = offers.entry(fix.span.direct()).or_insert(Some(fix));
        *offer = offer.filter(|first| fix.safe && first.replacement == fix.replacement);
    }
    // Only the first unknown names get a suggestion, so it is passed on to the name's other uses.
    let symbols = &compilation.analysis.symbols.all;
    let uses = || symbols.iter().filter(|it| !it.defines && *it.kind != ANCHOR);
    let by_name: FxHashMap<_, &Fix> = uses()
        .filter_map(|it| Some(((it.kind, &it.name), (*offers.get(&it.span.direct())?)?)))
        .collect();
    for symbol in uses() {
        if let Some(fix) = by_name.get(&(symbol.kind, &symbol.name)) {
            offers.entry(symbol.span.direct()).or_insert(Some(fix));
        }
    }
    symbols.iter().filter(|it| it.defines).for_each(|it| _ = offers.remove(&it.span.direct()));
    let placed = offers.into_iter().filter_map(|(span, fix)| Some(Fix { span, ..fix?.clone() }));
    let mut fixes: Vec<Fix> = placed.collect();
    fixes.sort_by_key(|fix| fix.span);
    fixes
}

fn describe(fix: &Fix, compilation: &Compilation) -> String {
    let file = compilation.sources.file(fix.span.file);
    let line = file.line_index(fix.span.range().start) + 1;
    let old = compilation.sources.text(fix.span).trim_matches(['"', '\'']);
    format!("{}:{line}: changed `{old}` to `{}`", file.path.display(), fix.replacement)
}
