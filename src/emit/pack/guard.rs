//! Stops a user's template that would run without end.
//!
//! Tera has no limit of its own and no hook in its loops, so a template gets calls that count.

use std::cell::Cell;

use tera::{Kwargs, State, Tera, TeraResult, Value};

use super::origins::Edit;
use super::tags::Tag;
use crate::ir::Site;

/// For one file of a small site.
const MOST_STEPS: u64 = 5_000_000;
/// A variable that doubles in a loop passes this long before it fills the memory.
const LARGEST_VALUE: usize = 1 << 26;

thread_local! {
    static STEPS: Cell<u64> = const { Cell::new(0) };
}

/// A template may compare each node or network with each other one, several times over.
pub fn most_steps(site: &Site) -> u64 {
    let things = (site.nodes.len() + site.networks.len()) as u64;
    MOST_STEPS.saturating_add(things.saturating_mul(things).saturating_mul(10))
}

/// Call this before each file. A render stays on one thread.
pub fn reset() {
    STEPS.set(0);
}

pub fn register(tera: &mut Tera, limit: u64) {
    tera.register_filter(
        "rackc_steps",
        move |looped: &Value, _: Kwargs, _: &State| -> TeraResult<Value> {
            STEPS.set(STEPS.get().saturating_add(looped.len().unwrap_or(1) as u64));
            if STEPS.get() > limit {
                let message =
                    format!("the template is stopped after {limit} steps, as it may never end");
                return Err(tera::Error::message(message));
            }
            Ok(looped.clone())
        },
    );
    tera.register_filter("rackc_size", |kept: &Value, _: Kwargs, _: &State| -> TeraResult<Value> {
        let size = kept.as_str().map(str::len).or(kept.as_array().map(size_of_val));
        if size.is_some_and(|bytes| bytes > LARGEST_VALUE) {
            return Err(tera::Error::message(
                "the template is stopped, as this value may never end growing",
            ));
        }
        Ok(kept.clone())
    });
}

/// What makes the tag count its loops, includes and component calls, and weigh what it sets.
pub fn edits(tag: &Tag<'_>, text: &str) -> Vec<Edit> {
    let mut edits = Vec::new();
    let mut pass_through = |filter: &str, index: usize, ends: &[&str]| {
        let expression = &tag.tokens[tag.expression_after(index, ends)];
        if let Some((first, last)) = expression.first().zip(expression.last()) {
            edits.push(Edit::insert(first.start, "(".into()));
            edits.push(Edit::insert(last.end(), format!(") | {filter}")));
        }
    };
    for start in tag.positions(&["for"]) {
        // `for item in` or `for key, item in`. Only in a comprehension does `if` end the list.
        let ends: &[&str] = if start == 0 { &[] } else { &["if"] };
        let word_in = [start + 2, start + 4].into_iter().find(|&index| tag.text(index) == "in");
        word_in.into_iter().for_each(|index| pass_through("rackc_steps", index, ends));
    }
    let trims = |at: usize| if text.as_bytes()[at] == b'-' { "-" } else { "" };
    let step = |before, after| format!("{{%{before} if 1 | rackc_steps %}}{{% endif {after}%}}");
    match (tag.keyword(), tag.tokens.last()) {
        ("set" | "set_global", _) if tag.text(2) == "=" => pass_through("rackc_size", 2, &[]),
        ("set" | "set_global", Some(last)) => {
            edits.push(Edit::insert(last.end(), " | rackc_size".into()))
        }
        ("include", _) => {
            edits.push(Edit::insert(tag.range.start, step(trims(tag.range.start + 2), "")))
        }
        ("component", _) => {
            edits.push(Edit::insert(tag.range.end, step("", trims(tag.range.end - 3))))
        }
        _ => {}
    }
    edits
}
