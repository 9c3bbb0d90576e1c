//! Changes as a table for a pull-request comment.

use std::cmp::Reverse;
use std::fmt::Write;

use indexmap::IndexMap;

use super::render::{detail, summary};
use super::{Change, Detail, Impact};
use crate::diagnostic::words;

/// GitHub refuses a comment of more than 65,536 characters.
const LONGEST_COMMENT: usize = 60_000;
/// With more sets of values than this, one change is told by an example.
const MOST_ROWS_OF_A_CHANGE: usize = 3;

/// Things that change in the same way, and the lines that tell how.
struct Row<'c> {
    changes: Vec<&'c Change>,
    lines: Vec<String>,
}

/// The worst comes first, so that a long table loses only the least when it is cut.
pub fn markdown(changes: &[Change]) -> String {
    let mut text = format!("**rackc diff:** {}\n", summary(changes));
    if changes.is_empty() {
        return text;
    }
    text.push_str("\n| Impact | Action | What | Details |\n|---|---|---|---|\n");
    let mut rows = rows(changes);
    rows.sort_by_key(|row| {
        let first = row.changes[0];
        Reverse((first.impact, !first.approved, first.forbidden.is_some()))
    });
    let mut left = changes.len();
    for row in rows {
        let line = row.text();
        if text.len() + line.len() > LONGEST_COMMENT {
            _ = writeln!(
                text,
                "\nAnd {}. `rackc diff` lists them all.",
                words::count(left, "more change")
            );
            break;
        }
        text.push_str(&line);
        left -= row.changes.len();
    }
    text
}

fn rows(changes: &[Change]) -> Vec<Row<'_>> {
    let mut alike = IndexMap::<_, IndexMap<Vec<String>, Vec<&Change>>>::new();
    for change in changes {
        let fields =
            change.details.iter().map(|own| (&own.difference.path, own.action, own.impact));
        let remarks = (&change.forbidden, change.obstacle.is_some(), change.approved);
        let shape =
            (change.kind, change.action, change.cost(), remarks, fields.collect::<Vec<_>>());
        alike.entry(shape).or_default().entry(lines(change)).or_default().push(change);
    }
    let rows = alike.into_values().flat_map(|by_values| {
        let rows = by_values.into_iter().map(|(lines, changes)| Row { changes, lines });
        let mut rows: Vec<Row<'_>> = rows.collect();
        if rows.len() > MOST_ROWS_OF_A_CHANGE {
            let others: Vec<_> = rows.drain(1..).flat_map(|row| row.changes).collect();
            let example = &mut rows[0];
            example
                .lines
                .insert(0, format!("The values differ. For {}:", code(&example.changes[0].name)));
            example.changes.extend(others);
        }
        rows
    });
    rows.collect()
}

fn lines(change: &Change) -> Vec<String> {
    const MOST_DETAILS: usize = 20;
    let mut details: Vec<&Detail> = change.details.iter().collect();
    details.sort_by_key(|own| Reverse((own.difference.path == ["name"], own.impact)));
    let mut lines: Vec<_> =
        details.iter().take(MOST_DETAILS).map(|own| code(&detail(own))).collect();
    if details.len() > MOST_DETAILS {
        lines.push(format!("and {} more", details.len() - MOST_DETAILS));
    }
    lines.extend(change.forbidden.iter().map(|objection| format!("**Not allowed:** {objection}")));
    lines.extend(change.obstacle.clone());
    lines
}

impl Row<'_> {
    fn text(&self) -> String {
        let first = self.changes[0];
        let impact = match &first.reason {
            Some(reason) if !first.approved => format!("**destroys data:** {reason}"),
            _ => first.cost(),
        };
        let action = if first.renamed_from.is_some() { "rename" } else { first.action.word() };
        format!("| {impact} | {action} | {} | {} |\n", self.subjects(), self.lines.join("<br>"))
    }

    fn subjects(&self) -> String {
        let Change { kind, name, impact, .. } = self.changes[0];
        if self.changes.len() == 1 {
            return format!("{kind} {}", code(name));
        }
        // Whoever reviews a loss has to see whose it is.
        let most = if *impact == Impact::Destructive { 500 } else { 10 };
        let runs = runs(self.changes.iter().map(|change| change.name.as_str()));
        let mut shown: Vec<String> = runs
            .iter()
            .take(most)
            .map(|run| match &run[..] {
                [first, _, .., last] => format!("{} to {}", code(first), code(last)),
                few => few.iter().map(|name| code(name)).collect::<Vec<_>>().join(", "),
            })
            .collect();
        let rest: usize = runs.iter().skip(most).map(Vec::len).sum();
        shown.extend((rest > 0).then(|| format!("and {rest} more")));
        format!("{}: {}", words::count(self.changes.len(), kind.word()), shown.join(", "))
    }
}

/// Names that are numbered without a gap, each such run in order.
fn runs<'n>(names: impl Iterator<Item = &'n str>) -> Vec<Vec<&'n str>> {
    let numbered = names.map(|name| {
        let stem = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
        (stem, name[stem.len()..].parse::<u32>().ok().map(u64::from), name)
    });
    let mut numbered: Vec<_> = numbered.collect();
    numbered.sort_unstable();
    let runs = numbered.chunk_by(|(stem, number, _), (next_stem, next, _)| {
        stem == next_stem && number.is_some_and(|number| Some(number + 1) == *next)
    });
    runs.map(|run| run.iter().map(|(.., name)| *name).collect()).collect()
}

/// A code span in a table cell, in which nothing that a model says is markup.
fn code(text: &str) -> String {
    let longest_run = text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run + 1);
    let margin = if longest_run > 0 { " " } else { "" };
    format!("{fence}{margin}{}{margin}{fence}", text.replace('|', "\\|"))
}
