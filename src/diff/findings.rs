//! Changes as diagnostics, for the formats that annotate a model's text.

use super::{Action, Change, Impact, render};
use crate::diagnostic::{Diagnostic, codes};
use crate::source::Span;

codes! {
    /// `rackc diff` found a change that loses no data. The message says whether a node has to
    /// restart for it.
    SITE_CHANGE: Note = "site-change" => Described;

    /// `rackc diff` found a change that destroys data when the site is brought in line with it,
    /// such as a removed node, a smaller disk or a cancelled asset. `docs/diff.md` has the rules.
    DESTRUCTIVE_CHANGE: Warning = "destructive-change" => Described;

    /// `rackc diff` found a node whose status has moved in a way that no user or agent moves it.
    /// Either a step was skipped, or the two inventories are several steps apart.
    /// `docs/lifecycle.md` lists the steps.
    FORBIDDEN_STATUS_CHANGE: Warning = "forbidden-status-change" => Described;
}

/// A change that has no place of its own is put at `fallback`.
pub fn diagnostics(change: &Change, fallback: Span) -> impl Iterator<Item = Diagnostic> {
    let Change { kind, name, action, impact, .. } = change;
    let span = change.span.or(fallback);
    let verb = match action {
        Action::Add => "added".into(),
        Action::Change => change
            .renamed_from
            .as_ref()
            .map_or("changed".into(), |former| format!("renamed from `{former}`")),
        Action::Remove => "removed".into(),
    };
    let is_alarming = *impact == Impact::Destructive && !change.approved;
    let code = if is_alarming { &DESTRUCTIVE_CHANGE } else { &SITE_CHANGE };
    let cost = change.cost();
    let mut main = code.at(span, format!("{kind} `{name}` is {verb} ({cost})"));
    main.notes.extend(change.details.iter().map(render::detail));
    main.notes.extend(change.obstacle.clone());
    if *impact == Impact::Destructive {
        main = main.help("save what is needed before the change is applied");
    }
    let forbidden = change.forbidden.as_ref().map(|objection| {
        FORBIDDEN_STATUS_CHANGE
            .at(span, format!("`{name}`: {objection}"))
            .help("find out who changed the status, and what was skipped")
    });
    std::iter::once(main).chain(forbidden)
}
