//! Changes as text: for a terminal or a program.

use std::fmt::Write;

use serde::Serialize;
use serde_json::Value;

pub use super::markdown::markdown;
use super::{Action, Change, Detail, Impact};
use crate::diagnostic::words;
use crate::ir::ByteSize;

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
    #[serde(skip)]
    approved: usize,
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
            approved: changes.iter().filter(|change| change.approved).count(),
            forbidden: changes.iter().filter(|it| it.forbidden.is_some()).count(),
        }
    }
}

/// The totals, in one line.
pub fn summary(changes: &[Change]) -> String {
    if changes.is_empty() {
        return "No changes.".into();
    }
    let Summary { add, change, remove, reboot, destructive, forbidden, approved } =
        Summary::of(changes);
    let mut text = format!("{add} to add, {change} to change, {remove} to remove.");
    for (count, one, many) in [
        (reboot, "needs a reboot", "need a reboot"),
        (destructive, "destroys data", "destroy data"),
        (forbidden, "breaks the lifecycle", "break the lifecycle"),
        (approved, "is approved", "are approved"),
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
                _ = write!(
                    text,
                    "  [{}]",
                    cost(it.impact, it.reason.as_deref(), it.misses_guests, it.approved)
                );
            }
            text.push('\n');
        }
        for objection in change.forbidden.iter().chain(&change.obstacle) {
            _ = writeln!(text, "    ! {objection}");
        }
    }
    text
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
        cost(self.impact, self.reason.as_deref(), self.misses_guests, self.approved)
    }
}

fn cost(impact: Impact, reason: Option<&str>, misses_guests: bool, approved: bool) -> String {
    let remark = if misses_guests { "; running guests never receive it" } else { "" };
    let cost = match impact {
        Impact::Live => format!("live{remark}"),
        Impact::Reboot => format!("needs a reboot{remark}"),
        Impact::Destructive => format!("destroys data: {}", reason.unwrap_or_default()),
    };
    if approved { cost + "; approved" } else { cost }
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
