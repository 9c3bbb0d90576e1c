//! Bytes to a YAML tree in which every node has a span.
//!
//! The tree is built in one pass. Whatever gives it meaning beyond its syntax (aliases, merge
//! keys, tags) is handed to a [`Meaning`] as it is met, so a shared subtree is built only once.

mod parser;
pub mod scalar;
mod syntax_error;
mod tree;

pub use parser::{Meaning, Measure, parse};
pub use syntax_error::{UNRENDERED_TEMPLATE, merge_conflict, unrendered};
pub use tree::{Entry, Kind, Node, Style};

use crate::diagnostic::codes;

codes! {
    /// The input is far larger or deeper than any real model, which is how an alias bomb or an
    /// include bomb looks. `docs/diagnostics.md` lists the limits.
    pub LIMIT_EXCEEDED: Error = "limit-exceeded" => Devops("
        a: &a [x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x]
        b: &b [*a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a]
        c: &c [*b, *b, *b, *b, *b, *b, *b, *b, *b, *b, *b, *b, *b, *b, *b, *b, *b, *b, *b, *b]
        d: &d [*c, *c, *c, *c, *c, *c, *c, *c, *c, *c, *c, *c, *c, *c, *c, *c, *c, *c, *c, *c]
        e: &e [*d, *d, *d, *d, *d, *d, *d, *d, *d, *d, *d, *d, *d, *d, *d, *d, *d, *d, *d, *d]
        f: &f [*e, *e, *e, *e, *e, *e, *e, *e, *e, *e, *e, *e, *e, *e, *e, *e, *e, *e, *e, *e]
    ");
}
