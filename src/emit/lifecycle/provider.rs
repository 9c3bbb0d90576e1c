//! The reconciler's work against the provider's inventory.

use indexmap::IndexMap;

use super::decommissioner::{PHASE, PHASE_TIME};
use super::settings::Settings;
use super::states::Agent::Reconciler;
use super::step::{Action, Step, attribute};
use crate::diagnostic::words;
use crate::ir::{Node, Site, Status};
use crate::source::{Text, is_credential};

/// What the provider says of an asset.
#[derive(Clone, Copy)]
pub enum Standing<'a> {
    /// There is no provider, or the asset is not one of its own.
    Unrelated,
    Listed(&'a Node),
    Reclaimed,
}

pub struct Provider<'a> {
    /// By tag in lower case, since Collins looks tags up without regard to case.
    assets: IndexMap<String, &'a Node>,
    settings: &'a Settings,
}

/// Whether the provider has handed the asset over.
pub fn is_available(listed: &Node) -> bool {
    !matches!(listed.status, Status::Incomplete | Status::New)
}

impl<'a> Provider<'a> {
    pub fn new(site: &'a Site, settings: &'a Settings) -> Self {
        let held = site.nodes.iter().filter(|node| node.status != Status::Decommissioned);
        Provider { assets: held.map(|node| (node.name.to_lowercase(), node)).collect(), settings }
    }

    pub fn standing(&self, node: &Node) -> Standing<'a> {
        let has = |(name, value): &(Text, Text)| {
            attribute(node, name).is_some_and(|it| it.eq_ignore_ascii_case(value))
        };
        match self.assets.get(&node.name.to_lowercase()) {
            Some(listed) => Standing::Listed(listed),
            None if self.settings.provider_assets.iter().all(has) => Standing::Reclaimed,
            None => Standing::Unrelated,
        }
    }

    /// The provider's assets that the inventory lacks.
    pub fn additions(&self, site: &Site) -> Vec<Step> {
        let known: rustc_hash::FxHashSet<_> = site.nodes.names().map(str::to_lowercase).collect();
        let unknown = self.assets.iter().filter(|(tag, _)| !known.contains(*tag));
        let added = unknown.map(|(_, listed)| {
            let (status, reason) = match is_available(listed) {
                true => (Status::Unallocated, "the provider lists it as ready for use"),
                false => (Status::Incomplete, "the provider lists it, but it has to be requested"),
            };
            Step::new(listed, Reconciler, Action::Add { status }, reason)
        });
        added.collect()
    }

    /// Fills what is empty. In a conflict the inventory wins, except on where the asset stands.
    pub fn corrections(&self, node: &Node, listed: &Node) -> Vec<Step> {
        let fields = self.fields(node).into_iter().zip(self.fields(listed));
        let steps = fields.filter_map(|((field, own), (_, theirs))| {
            let provider = theirs?;
            let (action, reason) = match own {
                Some(value) if value.eq_ignore_ascii_case(&provider) => return None,
                // Hardware cannot be changed once it is stored.
                Some(_) if field == HARDWARE => return None,
                None => (Action::Set { field, old: None, new: provider }, "it is empty".into()),
                Some(value) if matches!(&*field, "rack" | "RACK" | "RACK_POSITION") => {
                    let reason =
                        format!("it is {value}, but the provider knows where its assets are");
                    (Action::Set { field, old: Some(value), new: provider }, reason)
                }
                Some(value) => {
                    let reason =
                        format!("the provider has {provider}, but the inventory is trusted");
                    (Action::Keep { field, value, provider }, reason)
                }
            };
            Some(Step::new(node, Reconciler, action, reason))
        });
        steps.collect()
    }

    fn fields(&self, node: &Node) -> Vec<(Text, Option<Text>)> {
        let bmc = node.bmc.as_deref();
        let own = [
            ("hostname", node.hostname.clone()),
            ("address", node.address.map(|address| address.to_string().into())),
            ("bmc.address", bmc.map(|bmc| bmc.address.clone())),
            ("bmc.user", bmc.and_then(|bmc| bmc.user.clone())),
            ("rack", node.rack.clone()),
            (HARDWARE, hardware(node)),
        ];
        let names = self.settings.provider_attributes.iter().map(|name| name.to_uppercase());
        // Only the decommissioner may say how far a wipe has come.
        let attributes = names
            .filter(|name| name != PHASE && name != PHASE_TIME && !is_credential(name))
            .map(|name| (Text::new(&name), attribute(node, &name).map(Text::new)));
        own.into_iter().map(|(name, value)| (name.into(), value)).chain(attributes).collect()
    }
}

const HARDWARE: &str = "hardware";

/// An asset without disks has not been inventoried, and its processors and memory are defaults.
fn hardware(node: &Node) -> Option<Text> {
    let (cpus, disks) = (node.machine.cpus, node.disks.len());
    let (cpus, memory) = (words::count(cpus, "CPU"), node.machine.memory);
    (disks > 0).then(|| format!("{cpus}, {memory}, {}", words::count(disks, "disk")).into())
}
