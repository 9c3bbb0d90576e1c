//! Stops a user's template that would run without end.
//!
//! Tera has no limit of its own and no hook in its loops, so a template gets calls that count.

use std::cell::Cell;

use tera::{Error, Kwargs, State, Tera, TeraResult, Value};

use super::origins::Edit;
use super::tags::Tag;
use crate::ir::Site;

/// For one file of a small site.
const MOST_STEPS: u64 = 5_000_000;
const DEEPEST_VALUE: usize = 100;
/// Each open block takes much of the stack.
const DEEPEST_BLOCK: usize = 16;
/// A variable that doubles in a loop passes this long before it fills the memory.
const LARGEST_VALUE: usize = 1 << 28;
/// Making or weighing this many values costs about as much as one turn of a loop.
const VALUES_IN_A_STEP: usize = 16;

thread_local! {
    static STEPS: Cell<u64> = const { Cell::new(0) };
    static OPEN_BLOCKS: Cell<usize> = const { Cell::new(0) };
}

/// A template may compare each node or network with each other one, several times over.
pub fn most_steps(site: &Site) -> u64 {
    let things = (site.nodes.len() + site.networks.len()) as u64;
    MOST_STEPS.saturating_add(things.saturating_mul(things).saturating_mul(10))
}

/// Call this before each file. A render stays on one thread.
pub fn reset() {
    STEPS.set(0);
    OPEN_BLOCKS.set(0);
}

fn stopped(reason: impl std::fmt::Display) -> Error {
    Error::message(format!("the template is stopped, as it may never end: {reason}"))
}

pub fn register(tera: &mut Tera, limit: u64) {
    let take = move |steps: usize| {
        STEPS.set(STEPS.get().saturating_add(steps as u64));
        if STEPS.get() > limit {
            Err(stopped(format_args!("it has taken {limit} steps")))
        } else {
            Ok(())
        }
    };
    tera.register_filter("rackc_steps", move |looped: &Value, _: Kwargs, _: &State| {
        take(looped.len().unwrap_or(1)).map(|()| looped.clone())
    });
    tera.register_filter("rackc_made", move |made: &Value, _: Kwargs, _: &State| {
        take(made.len().unwrap_or(0) / VALUES_IN_A_STEP).map(|()| made.clone())
    });
    tera.register_filter("rackc_nest", move |change: i64, _: Kwargs, _: &State| {
        OPEN_BLOCKS.set(OPEN_BLOCKS.get().saturating_add_signed(change as isize));
        if OPEN_BLOCKS.get() > DEEPEST_BLOCK {
            Err(stopped("a block calls itself"))
        } else {
            take(1).map(|()| false)
        }
    });
    tera.register_filter("rackc_size", move |kept: &Value, _: Kwargs, _: &State| {
        let mut room = LARGEST_VALUE;
        weigh(kept, &mut room, DEEPEST_VALUE).ok_or_else(|| stopped("this value keeps growing"))?;
        TeraResult::Ok(kept.clone())
    });
}

/// Takes the value's size out of `room`. Nothing if it does not fit.
fn weigh(value: &Value, room: &mut usize, depth: usize) -> Option<()> {
    *room = room.checked_sub(size_of::<Value>() + value.as_str().map_or(0, str::len))?;
    let fields = value.as_map().into_iter().flat_map(|fields| fields.values());
    let mut inner = value.as_array().into_iter().flatten().chain(fields);
    inner.try_for_each(|inner| weigh(inner, room, depth.checked_sub(1)?))
}

/// What makes the tag count its steps, and weigh the values that it builds.
pub fn edits(tag: &Tag<'_>, text: &str) -> Vec<Edit> {
    let mut edits = Vec::new();
    let mut pass_through = |filter: &str, expression: std::ops::Range<usize>| {
        let tokens = tag.tokens.get(expression).unwrap_or_default();
        if let Some((first, last)) = tokens.first().zip(tokens.last()) {
            edits.push(Edit::insert(first.start, "((".into()));
            edits.push(Edit::insert(last.end(), format!(") | {filter})")));
        }
    };
    // Only what joins values can grow. Weighing every `set` would walk the site again and again.
    let builds = |expression: &std::ops::Range<usize>| {
        expression.clone().any(|index| match tag.text(index) {
            "~" | "{" | "replace" | "join" | "json" | "yaml" => true,
            "[" => !tag.tokens[index - 1].is_name(),
            _ => false,
        })
    };
    if matches!(tag.keyword(), "set" | "set_global") && tag.text(2) == "=" {
        Some(3..tag.tokens.len())
            .filter(builds)
            .into_iter()
            .for_each(|value| pass_through("rackc_size", value));
    }
    // A comprehension has no `break`, so all its turns are counted at its start.
    for start in tag.positions(&["for"]).into_iter().filter(|&start| start > 0) {
        let word_in = [start + 2, start + 4].into_iter().find(|&index| tag.text(index) == "in");
        word_in
            .into_iter()
            .for_each(|index| pass_through("rackc_steps", tag.expression_after(index, &["if"])));
    }
    for index in 0..tag.tokens.len() {
        let inside = || index + 2..tag.tokens.len().min(tag.end_of_bracket(index + 1));
        match (tag.text(index), tag.text(index + 1)) {
            ("range", "(") if tag.keyword() != "component" => {
                pass_through("rackc_made", index..inside().end + 1)
            }
            // An argument of a component.
            ("=", "{")
                if !tag.is_statement
                    && tag.text(0) == "<"
                    && tag.tokens[index].depth == 0
                    && builds(&inside()) =>
            {
                pass_through("rackc_size", inside());
            }
            _ => {}
        }
    }
    let trims = |at: usize| if text.as_bytes()[at] == b'-' { "-" } else { "" };
    let before = |call| {
        Edit::insert(
            tag.range.start,
            format!("{{%{} if {call} %}}{{% endif %}}", trims(tag.range.start + 2)),
        )
    };
    let after = |call| {
        Edit::insert(
            tag.range.end,
            format!("{{% if {call} %}}{{% endif {}%}}", trims(tag.range.end - 3)),
        )
    };
    edits.extend(match (tag.keyword(), tag.tokens.last()) {
        ("set" | "set_global", Some(last)) if tag.text(2) != "=" => {
            Some(Edit::insert(last.end(), " | rackc_size".into()))
        }
        ("for" | "component", _) => Some(after("1 | rackc_steps")),
        ("include", _) => Some(before("1 | rackc_steps")),
        ("block", _) => Some(after("1 | rackc_nest")),
        ("endblock", _) => Some(before("(-1) | rackc_nest")),
        _ => None,
    });
    edits
}
