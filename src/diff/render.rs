//! Changes as text: for a terminal, a pull-request comment or a program.

use std::cmp::Reverse;
use std::fmt::Write;

use serde::Serialize;
use serde_json::Value;

use super::{Action, Change, Detail, Impact};
use crate::diagnostic::words;
use crate::ir::ByteSize;

/// GitHub refuses a comment of more than 65,536 characters.
const LONGEST_COMMENT: usize = 60_000;

/// The fields that say most about an object, in the order in which they are shown.
const TELLING_FIELDS: [&str; 15] = [
    "ip", "mac", "device", "size", "backing", "source", "via", "value", "address", "first", "last",
    "bind", "port", "mount", "networks",
];

#[derive(Serialize)]
struct Summary {
    add: usize,
    change: usize,
    remove: usize,
    reboot: usize,
    destructive: usize,
    forbidden: usize,
}

impl Summary {
    fn of(changes: &[Change]) -> Summary {
        let with_action = |action| changes.iter().filter(|it| it.action == action).count();
        let with_impact = |impact| changes.iter().filter(|it| it.impact == impact).count();
        Summary {
            add: with_action(Action::Add),
            change: with_action(Action::Change),
            remove: with_action(Action::Remove),
            reboot: with_impact(Impact::Reboot),
            destructive: with_impact(Impact::Destructive),
            forbidden: changes.iter().filter(|it| it.forbidden.is_some()).count(),
        }
    }
}

/// The totals, in one line.
pub fn summary(changes: &[Change]) -> String {
    if changes.is_empty() {
        return "No changes.".into();
    }
    let Summary { add, change, remove, reboot, destructive, forbidden } = Summary::of(changes);
    let mut text = format!("{add} to add, {change} to change, {remove} to remove.");
    for (count, one, many) in [
        (reboot, "needs a reboot", "need a reboot"),
        (destructive, "destroys data", "destroy data"),
        (forbidden, "breaks the lifecycle", "break the lifecycle"),
    ] {
        if count > 0 {
            _ = write!(text, " {count} {}.", if count == 1 { one } else { many });
        }
    }
    text
}

/// Each thing on one line, followed by its details if they are wanted.
pub fn plain(changes: &[Change], with_details: bool) -> String {
    let mut text = String::new();
    for change in changes {
        let is_itemised = with_details && change.action == Action::Change;
        _ = write!(text, "{} {} {}", sign(change.action), change.kind, change.name);
        if let Some(former) = &change.renamed_from {
            _ = write!(text, " (renamed from {former})");
        }
        if !is_itemised {
            _ = write!(text, "  [{}]", change.cost());
        }
        text.push('\n');
        for it in change.details.iter().filter(|_| with_details) {
            _ = write!(text, "    {}", detail(it));
            if is_itemised {
                _ = write!(text, "  [{}]", cost(it.impact, it.reason.as_deref(), it.misses_guests));
            }
            text.push('\n');
        }
        for objection in change.forbidden.iter().chain(&change.obstacle) {
            _ = writeln!(text, "    ! {objection}");
        }
    }
    text
}

/// A table with the worst first, so that a long one loses only the least when it is cut.
pub fn markdown(changes: &[Change]) -> String {
    let mut text = format!("**rackc diff:** {}\n", summary(changes));
    if changes.is_empty() {
        return text;
    }
    text.push_str("\n| Impact | Action | What | Details |\n|---|---|---|---|\n");
    let mut sorted: Vec<&Change> = changes.iter().collect();
    sorted.sort_by_key(|change| Reverse((change.impact, change.forbidden.is_some())));
    for (index, change) in sorted.iter().enumerate() {
        let row = markdown_row(change);
        if text.len() + row.len() > LONGEST_COMMENT {
            let rest = words::count(sorted.len() - index, "more change");
            _ = writeln!(text, "\nAnd {rest}. `rackc diff` lists them all.");
            break;
        }
        text.push_str(&row);
    }
    text
}

fn markdown_row(change: &Change) -> String {
    const MOST_DETAILS: usize = 20;
    let mut details: Vec<&Detail> = change.details.iter().collect();
    details.sort_by_key(|it| Reverse(it.impact));
    let mut lines: Vec<_> = details.iter().take(MOST_DETAILS).map(|it| code(&detail(it))).collect();
    if details.len() > MOST_DETAILS {
        lines.push(format!("and {} more", details.len() - MOST_DETAILS));
    }
    lines.extend(change.forbidden.iter().map(|objection| format!("**Not allowed:** {objection}")));
    lines.extend(change.obstacle.clone());
    let impact = match &change.reason {
        Some(reason) => format!("**destroys data:** {reason}"),
        None => change.cost(),
    };
    let Change { action, kind, name, .. } = change;
    format!("| {impact} | {action} | {kind} {} | {} |\n", code(name), lines.join("<br>"))
}

/// A code span in a table cell, in which nothing that a model says is markup.
fn code(text: &str) -> String {
    let longest_run = text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run + 1);
    let margin = if longest_run > 0 { " " } else { "" };
    format!("{fence}{margin}{}{margin}{fence}", text.replace('|', "\\|"))
}

/// `diagnostics` is what any other command prints as JSON.
pub fn json(changes: &[Change], diagnostics: &Value) -> String {
    let document = serde_json::json!({
        "format": 1,
        "summary": Summary::of(changes),
        "changes": changes,
        "diagnostics": diagnostics,
    });
    format!("{document:#}\n")
}

fn sign(action: Action) -> char {
    match action {
        Action::Add => '+',
        Action::Change => '~',
        Action::Remove => '-',
    }
}

impl Change {
    pub(super) fn cost(&self) -> String {
        cost(self.impact, self.reason.as_deref(), self.misses_guests)
    }
}

fn cost(impact: Impact, reason: Option<&str>, misses_guests: bool) -> String {
    let remark = if misses_guests { "; running guests never receive it" } else { "" };
    match impact {
        Impact::Live => format!("live{remark}"),
        Impact::Reboot => format!("needs a reboot{remark}"),
        Impact::Destructive => format!("destroys data: {}", reason.unwrap_or_default()),
    }
}

pub(super) fn detail(Detail { difference, action, .. }: &Detail) -> String {
    let key = difference.path.last().map_or("", |key| key);
    let (old, new) = (&difference.old, &difference.new);
    let value = match (action, shown(key, old), shown(key, new)) {
        (Action::Add, _, value) | (Action::Remove, value, _) => value,
        (Action::Change, before, after) if before != after => format!("{before} -> {after}"),
        _ if old.is_number() => format!("{old} -> {new}"),
        _ => "changed".into(),
    };
    let separator = if value.is_empty() { "" } else { ": " };
    format!("{} {}{separator}{value}", sign(*action), difference.path.join("."))
}

fn shown(key: &str, value: &Value) -> String {
    match value {
        Value::Number(bytes) if matches!(key, "size" | "memory") => {
            ByteSize(bytes.as_u64().unwrap_or_default()).to_string()
        }
        Value::String(text) if text.is_empty() => "\"\"".into(),
        Value::String(text) if text.contains(char::is_control) => words::excerpt(text),
        Value::String(text) => text.clone(),
        Value::Array(items) => {
            let items: Vec<_> = items.iter().map(|item| shown(key, item)).collect();
            format!("[{}]", items.join(", "))
        }
        Value::Object(_) => brief(value),
        other => other.to_string(),
    }
}

/// An object in a few words, or in none if its name says it all.
fn brief(object: &Value) -> String {
    let field = |key| {
        let holders = [object, &object["volume"], &object["content"]];
        let found = holders.into_iter().map(|holder| &holder[key]).find(|it| !it.is_null())?;
        Some(format!("{key} {}", shown(key, found)))
    };
    let backends = object["backends"].as_array().map(|backends| {
        let nodes: Vec<_> = backends.iter().map(|backend| backend["node"].clone()).collect();
        format!("backends {}", shown("", &nodes.into()))
    });
    TELLING_FIELDS.into_iter().filter_map(field).chain(backends).collect::<Vec<_>>().join(", ")
}
