//! Where a task's YAQL condition holds.

use crate::decode::{At, Lines};
use crate::diagnostic::Severity;
use crate::ir::Placement;
use crate::normalize::plugins::condition::INVALID_CONDITION;
use crate::normalize::plugins::yaql::{self, SiteData, Stop};
use crate::session::Session;
use crate::source::Text;

/// Gives each placement its verdict, where there is one. Without `data`, only the syntax counts.
pub fn decide(
    task: &Text,
    condition: &At<Lines>,
    data: Option<&SiteData>,
    placements: &mut [Placement],
    session: &mut Session<'_>,
) {
    let cohorts = placements.iter().map(|placement| placement.cohort);
    let verdicts = match (yaql::parse(&condition.0), data) {
        (Ok(parsed), Some(data)) => data.holds(&parsed, &condition.0, cohorts),
        (Ok(_), None) => return,
        (Err(stop), _) => vec![Err(stop)],
    };
    for (placement, verdict) in placements.iter_mut().zip(&verdicts) {
        placement.holds = verdict.as_ref().ok().copied();
    }
    let mistake = verdicts.into_iter().find(|verdict| matches!(verdict, Err(Stop::Mistake(_))));
    // An earlier error may be what has lost a setting.
    if let Some(Err(Stop::Mistake(reason))) = mistake
        && !session.diagnostics.model_is_partial()
    {
        let diagnostic = INVALID_CONDITION
            .at(condition.span, format!("the condition of `{task}` cannot be evaluated: {reason}"))
            .label("the task stays conditional")
            .help("correct the expression, on which Fuel would fail too");
        session.report(diagnostic.severity(Severity::Warning));
    }
}
