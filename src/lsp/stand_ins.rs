//! An unset variable has a stand-in value in the editor, so that checking goes on. What is wrong
//! only with the stand-in is no mistake of the user's.

use rustc_hash::FxHashSet;

use super::syntax::Outline;
use crate::compile::Compilation;
use crate::diagnostic::{Diagnostic, UNKNOWN_NAME};
use crate::resolve::UNSET_VARIABLE;
use crate::rules::OUTSIDE_SUBNET;
use crate::source::Span;

/// Drops the diagnostics that a real value could well have avoided.
pub fn excuse(compilation: &mut Compilation) {
    let Compilation { sources, analysis, diagnostics, .. } = compilation;
    let unset = sources.variables().filter(|(_, it)| it.value.is_none() && !it.has_default);
    let unset: FxHashSet<Span> = unset.map(|(span, _)| span).collect();
    if unset.is_empty() {
        return;
    }
    // A variable that stands for a name may be any name of that kind.
    let symbols = || analysis.symbols.all.iter();
    let open_kinds = symbols().filter(|it| it.defines && unset.contains(&it.span.direct()));
    let open_kinds: FxHashSet<_> = open_kinds.map(|symbol| symbol.kind).collect();
    let open_uses = symbols().filter(|symbol| open_kinds.contains(symbol.kind));
    let open_uses: FxHashSet<Span> = open_uses.map(|symbol| symbol.span.direct()).collect();

    let has_unset_subnet = |network: Span| {
        let outline = Outline::new(&sources.file(network.file).text);
        let entry = &outline.slots[outline.entry_named_at(network.range())].extent;
        unset.iter().any(|it| it.file == network.file && entry.contains(&(it.start as usize)))
    };
    let is_unproven = |Diagnostic { code, primary, secondary, .. }: &Diagnostic| match code.name {
        name if name == UNSET_VARIABLE.name => false,
        _ if unset.contains(&primary.span.direct()) => true,
        name if name == UNKNOWN_NAME.name => open_uses.contains(&primary.span.direct()),
        name if name == OUTSIDE_SUBNET.name => {
            secondary.first().is_some_and(|network| has_unset_subnet(network.span))
        }
        _ => false,
    };
    diagnostics.retain(|diagnostic| !is_unproven(diagnostic));
}
