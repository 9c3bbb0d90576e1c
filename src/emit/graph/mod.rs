//! A picture of the site: `topology.svg`, laid out here, and `topology.dot` for Graphviz.

mod balancers;
mod dot;
mod kinds;
mod layout;
mod spread;
mod svg;
mod text;
mod topology;
mod units;

use super::Job;
use super::descriptor::Descriptor;
use crate::diagnostic::Diagnostics;
use crate::output::OutputFile;
use topology::Topology;

pub static TARGET: Descriptor = Descriptor {
    name: "graph",
    summary: Some("A picture of the site, as SVG and DOT"),
    is_default: Some(|job| !job.site.nodes.is_empty()),
    files,
    ..Descriptor::BLANK
};

fn files(job: Job<'_>, _: &mut Diagnostics) {
    let topology = Topology::of(job.site);
    job.write(OutputFile::new("topology.dot", dot::write(&topology)));
    job.write(OutputFile::new("topology.svg", svg::write(&topology)));
}
