//! `heat.yaml`: the site as an OpenStack stack, with further stacks if its nodes are in parts.
//!
//! Resource names are those of the Ardana Heat generator, so that its stacks update in place.

mod bmcs;
mod layout;
mod limits;
mod login;
mod losses;
mod manifest;
mod networks;
mod outputs;
mod ports;
mod resource;
mod routers;
mod servers;
mod stack;
mod subnets;
mod volumes;
mod writer;

use std::collections::BTreeMap;

use super::Job;
use super::descriptor::Descriptor;
use crate::diagnostic::Diagnostics;
use crate::ir::names::{Distinct, slug};
use crate::ir::{FIRST_PART, Node, Site};
use bmcs::Bmcs;
use stack::{Stack, joined};

pub static TARGET: Descriptor = Descriptor {
    name: "heat",
    summary: Some("A Heat template that emulates the site on OpenStack"),
    is_default: Some(|job| !job.site.nodes.is_empty()),
    files,
    losses: losses::between,
    ..Descriptor::BLANK
};

/// A node that becomes a server, and what the keys of its resources start with.
type Guest<'a> = (&'a Node, String);

fn files(job: Job<'_>, diagnostics: &mut Diagnostics) {
    let site: &Site = job.site;
    let mut stems = Distinct::default();
    let mut parts = BTreeMap::from([(FIRST_PART, Vec::<Guest<'_>>::new())]);
    let nodes: Vec<_> =
        site.nodes.iter().filter(|node| servers::is_emulated(node, diagnostics)).collect();
    for &node in &nodes {
        let stem = stems.claim(slug(node.identity()), node.identity());
        parts.entry(node.part()).or_default().push((node, stem));
    }
    let bmcs = Bmcs::place(site, &nodes, diagnostics);
    let entrance = site.entrance();
    let is_split = parts.len() > 1;

    let (mut sizes, mut shared) = (Vec::new(), None);
    for (&part, guests) in &parts {
        let mut stack = Stack::new(site, part, guests, diagnostics);
        let fabric = shared.get_or_insert_with(|| networks::add(&mut stack, site, &bmcs));
        let instances = servers::add(&mut stack, guests, fabric, &bmcs);
        outputs::add(&mut stack, &instances, fabric, entrance);
        if is_split && part == FIRST_PART {
            outputs::share(&mut stack, fabric);
        }
        let (file, size) = stack.finish();
        job.write(file);
        sizes.push(size);
    }
    limits::check(site, &sizes, diagnostics);
    login::check(site, diagnostics);
    let home = shared.as_ref().and_then(|fabric| fabric.home_subnet(site, entrance));
    job.write(manifest::file(site, parts.into_keys(), &nodes, entrance, home));
}
