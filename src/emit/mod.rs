//! Targets: the planned IR to files. No target knows which format a model came from.

mod anaconda;
mod cloud_init;
mod composed;
mod deploy;
mod descriptor;
mod dhcp;
mod disks;
mod generated;
mod graph;
mod heat;
mod installer;
mod inventory;
mod ir_file;
mod libvirt;
mod lifecycle;
mod pack;
mod privacy;
mod registry;
mod selection;
mod settings;
mod setup_script;
mod subiquity;
mod triton;
mod views;

use std::collections::BTreeMap;

pub use descriptor::{Given, OtherSite};
pub use pack::{MANIFEST, Manifest, built_in_causes, built_in_files};
pub use registry::Targets;
pub use settings::{Settings, project_keys};
pub use views::zones::{Head as ZoneHead, Record as ZoneRecord, Zone, zones};

use self::descriptor::{Descriptor, Job};
use crate::diagnostic::{Code, Diagnostic, Diagnostics, codes};
use crate::diff::Loss;
use crate::ir::{Network, Planned, Secret, Site};
use crate::lock::ZoneVersion;
use crate::source::{Span, Text};

/// The targets that have code. Every folder of `targets/` is a target too.
static DESCRIPTORS: &[&Descriptor] = &[
    &anaconda::TARGET,
    &cloud_init::TARGET,
    &deploy::TARGET,
    &dhcp::TARGET,
    &graph::TARGET,
    &heat::TARGET,
    &inventory::TARGET,
    &ir_file::TARGET,
    &libvirt::TARGET,
    &lifecycle::TARGET,
    &subiquity::TARGET,
    &triton::TARGET,
];

codes! {
    /// An output must hold a secret, but the model is an IR file, which has only a placeholder for
    /// it. Compile this target from the original model.
    pub REDACTED_SECRET: Error = "redacted-secret" => Described;
}

#[derive(Default)]
pub struct Emitted {
    /// The targets that ran.
    pub targets: Vec<String>,
    /// What the lock should now say of the zones, if any target used them.
    pub zones: Option<BTreeMap<Text, ZoneVersion>>,
    /// The site with the text of its nodes' generated files, if they have any.
    pub site: Option<Planned>,
}

/// What the targets would destroy on the way from the first site to the second.
pub fn losses(sides: [(&Site, &Settings); 2]) -> Vec<Loss> {
    DESCRIPTORS.iter().flat_map(|descriptor| (descriptor.losses)(sides)).collect()
}

/// A cause of `not-expressible`. Its name starts with the target's, unless several targets have it.
macro_rules! gap {
    ($name:literal) => {{
        use $crate::diagnostic::{NOT_EXPRESSIBLE, cause};
        cause!(NOT_EXPRESSIBLE, $name)
    }};
}
use gap;

/// Says what a target leaves out. Nodes with the same `gap` and `sharing` share one warning.
fn cannot_express(
    diagnostics: &mut Diagnostics,
    target: &str,
    gap: &'static Code,
    sharing: impl std::hash::Hash,
    describe: impl FnOnce() -> (Span, String, String),
) {
    diagnostics.push_shared(gap, (target, sharing), |code| {
        let (span, problem, help) = describe();
        code.at(span, format!("{target}: {problem}")).help(help)
    });
}

/// A platform answers only on addresses of the subnet.
fn warn_of_outside_gateway(
    site: &Site,
    network: &Network,
    target: &str,
    diagnostics: &mut Diagnostics,
) {
    let has_guests = || {
        site.nodes
            .iter()
            .any(|node| node.host.is_some() && node.address_on(&network.name).is_some())
    };
    if let Some(gateway) = network.outside_gateway().filter(|_| has_guests()) {
        cannot_express(diagnostics, target, gap!("outside-gateway"), &network.name, || {
            let problem =
                format!("nothing answers at {gateway}, the gateway of `{}`", network.name);
            (
                network.span,
                problem,
                "for guests to get out, give a gateway inside the subnet".into(),
            )
        });
    }
}

/// The secret's text, or an error if the model does not have it.
pub fn revealed<'a>(
    secret: &'a Secret,
    at: Span,
    diagnostics: &mut Diagnostics,
) -> Option<&'a str> {
    if secret.reveal().is_none() {
        diagnostics.push_shared(&REDACTED_SECRET, (), |_| redacted(secret.placeholder(), at));
    }
    secret.reveal().map(|text| &**text)
}

fn redacted(placeholder: &str, at: Span) -> Diagnostic {
    REDACTED_SECRET
        .at(at, format!("the output needs `{placeholder}`, which an IR file does not hold"))
        .help("compile this target from the original model, or leave it out with `-t`")
}
