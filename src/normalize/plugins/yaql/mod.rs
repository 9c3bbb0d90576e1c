//! The part of YAQL that plugins use in conditions, evaluated for a first deployment.
//!
//! rackc has only some of the data that Fuel gave a node. Whatever depends on the rest, or on a
//! function that is not here, is unknown and never guessed.

mod data;
mod evaluate;
mod functions;
mod methods;
mod operators;
mod parse;
mod value;

pub use data::SiteData;
pub use parse::{Expression, parse};

/// Why an expression has no value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stop {
    /// Fuel might have had one.
    Unknown,
    /// Fuel would have failed on it too.
    Mistake(String),
}
