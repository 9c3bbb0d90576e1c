//! `rackc import`

use std::path::{Path, PathBuf};

use super::args::ModelArgs;
use super::output::Turns;
use super::{Outcome, report, rewrite};
use crate::failure::Failure;
use crate::import::{Request, import};
use crate::normalize::dns;
use crate::rewrite::Workspace;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  rackc import old/db.example.org old/dhcpd.conf  Zones and reservations, to records and nodes
  rackc import old/named.conf --check             Show what a name server's zones would add
  rackc import my_cloud/persistent_state          Keep what Ardana has deployed
  rackc import devices.csv                        Name an inventory in the project")]
pub struct Args {
    /// Zone files, named.conf, dhcpd.conf, dnsmasq.conf, inventories, Ardana's persistent_state, or folders of them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Write nothing; print the edits as a unified diff, and fail if there are any
    #[arg(long)]
    check: bool,
    /// The zone, or its subnet, of a zone file that does not say
    #[arg(long, value_name = "NAME", value_parser = origin)]
    origin: Option<String>,
    #[command(flatten)]
    common: ModelArgs,
}

fn origin(text: &str) -> Result<String, &'static str> {
    dns::origin(text)
        .map(String::from)
        .ok_or("expected a domain name, or the subnet of a reverse zone")
}

pub fn run(args: &Args) -> Result<Outcome, Failure> {
    let options = args.common.input.options(Some(Path::new(".")))?;
    let inputs = args.common.input.inputs()?;
    let mut turns = Turns::default();
    turns.wait_for(Path::new("."));
    let mut workspace = Workspace::new(&inputs);
    let request = Request { paths: &args.paths, origin: args.origin.as_deref() };
    let reports =
        report::with_progress("Importing", || import(&mut workspace, &request, &options))?;
    rewrite::conclude(
        &workspace,
        &reports,
        args.check,
        args.common.format,
        ["import", "Imported into"],
    )
}
