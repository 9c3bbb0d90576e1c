//! A picture of the site: `topology.svg`, laid out here, and `topology.dot` for Graphviz.

mod dot;
mod kinds;
mod layout;
mod spread;
mod svg;
mod text;
mod topology;
mod units;

use super::Job;
use crate::compile::OutputFile;
use crate::session::Session;
use topology::Topology;

pub fn is_default(job: Job<'_>) -> bool {
    !job.site.nodes.is_empty()
}

pub fn emit(job: Job<'_>, _: &mut Session<'_>) -> Vec<OutputFile> {
    let topology = Topology::of(job.site);
    vec![
        OutputFile::new("topology.dot", dot::write(&topology)),
        OutputFile::new("topology.svg", svg::write(&topology)),
    ]
}
