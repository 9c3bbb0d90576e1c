//! `rackc schema`

use super::{Outcome, report, table};
use crate::diagnostic::words;
use crate::failure::Failure;
use crate::normalize::format::FileKind;
use crate::schema::{self, FILE_KINDS};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  rackc schema                               List the formats
  rackc schema project > rackc.schema.json   For an editor or a validator")]
pub struct Args {
    /// The format [default: list them]
    name: Option<String>,
}

pub fn run(args: &Args) -> Result<Outcome, Failure> {
    let text = match &args.name {
        Some(name) => format!("{:#}\n", schema::of(named(name)?)),
        None => {
            table::aligned(FILE_KINDS.iter().map(|kind| [kind.name.clone(), kind.title.clone()]))
        }
    };
    report::print(&text).map(|()| Outcome::Success)
}

fn named(name: &str) -> Result<&'static FileKind, Failure> {
    schema::named(name).ok_or_else(|| {
        let meant = words::did_you_mean(name, FILE_KINDS.iter().map(|kind| kind.name.as_str()));
        let help = meant.unwrap_or("`rackc schema` alone lists them".into());
        Failure::new(format!("there is no schema `{name}`")).help(help)
    })
}
