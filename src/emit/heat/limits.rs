//! Whether a stock Heat takes each template.

use crate::diagnostic::{Diagnostics, codes};
use crate::ir::Site;

codes! {
    /// A stack is larger than Heat accepts by default: 1000 resources, or 524288 bytes of
    /// template. Set `openstack.nodes_per_stack` to divide the site among several stacks, or ask
    /// the cloud's operator to raise the setting that the message names.
    HEAT_LIMIT: Warning = "heat-limit" => Project("
        networks: {lan: {cidr: 10.0.0.0/22}}
        nodes: {web: {count: 600, networks: [lan]}}
    ");
}

const MOST_RESOURCES: usize = 1000;
const MOST_BYTES: usize = 524_288;
/// How full the suggested stacks are. Nodes never leave theirs, so they need room to grow.
const SUGGESTED_PERCENT: usize = 60;

pub struct Size {
    pub nodes: usize,
    pub resources: usize,
    pub bytes: usize,
}

type Measure = fn(&Size) -> usize;

const LIMITS: [(Measure, usize, &str, &str); 2] = [
    (|size| size.resources, MOST_RESOURCES, "resources", "max_resources_per_stack"),
    (|size| size.bytes, MOST_BYTES, "bytes", "max_template_size"),
];

pub fn check(site: &Site, sizes: &[Size], diagnostics: &mut Diagnostics) {
    let fitting = LIMITS.iter().flat_map(|&(measure, limit, ..)| {
        let oversized = sizes.iter().filter(move |size| measure(size) > limit);
        oversized.map(move |size| {
            size.nodes.saturating_mul(limit * SUGGESTED_PERCENT / 100) / measure(size)
        })
    });
    let Some(fitting) = fitting.min() else { return };
    let which = if sizes.len() == 1 { "the stack" } else { "the largest stack" };
    for (measure, limit, unit, setting) in LIMITS {
        let Some(size) = sizes.iter().map(measure).max().filter(|size| *size > limit) else {
            continue;
        };
        let message = format!("{which} has {size} {unit}, but Heat takes {limit} by default");
        let raise = format!("raise `{setting}` in the cloud's `heat.conf`");
        let help = match fitting {
            0 => raise,
            _ => format!(
                "divide the site with `openstack: {{nodes_per_stack: {fitting}}}`, or {raise}"
            ),
        };
        diagnostics.push(HEAT_LIMIT.at(site.span, message).help(help));
    }
}
