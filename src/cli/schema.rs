//! `rackc schema`

use super::Outcome;
use crate::compile::Failure;

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: &Args) -> Result<Outcome, Failure> {
    Err(Failure::new("`rackc schema` is not built yet"))
}
