//! `rackc schema`

use super::{Outcome, report, table};
use crate::compile::Failure;
use crate::diagnostic::words;
use crate::schema::{self, Format};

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
    let formats = schema::formats();
    let text = match &args.name {
        Some(name) => format!("{:#}\n", named(&formats, name)?.schema()),
        None => table::aligned(formats.into_iter().map(|format| [format.name, format.title])),
    };
    report::print(&text).map(|()| Outcome::Success)
}

fn named<'a>(formats: &'a [Format], name: &str) -> Result<&'a Format, Failure> {
    formats.iter().find(|format| format.name == name).ok_or_else(|| {
        let meant = words::did_you_mean(name, formats.iter().map(|format| format.name.as_str()));
        let help = meant.unwrap_or("`rackc schema` alone lists them".into());
        Failure::new(format!("there is no schema `{name}`")).help(help)
    })
}
