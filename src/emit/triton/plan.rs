//! The order of tasks: datasets, images, updates, creations, then destructions.

use indexmap::IndexMap;
use rustc_hash::FxHashSet;
use uuid::Uuid;

use super::handover::{self, Handover, holdings};
use super::payload::{Disk, Flat, Power, Task, Update};
use super::placed::PlacedSite;
use super::settings::Server;
use super::vm::{USER_DATA, Vm};
use super::{datasets, update};
use crate::diagnostic::Diagnostics;
use crate::diff::{Impact, Pair, pairs};
use crate::emit::{cannot_express, gap, revealed};
use crate::ir::{Node, NodeId};

/// Tasks that make one change together, on one compute node.
pub struct Step<'a> {
    pub server: Server<'a>,
    /// Each with what it does, in words.
    pub tasks: Vec<(String, Task)>,
    pub impact: Impact,
    /// What a destructive step loses.
    pub loss: Option<String>,
    /// The node that loses it, unless the step was asked for.
    pub node: Option<NodeId>,
}

impl<'a> Step<'a> {
    pub fn new(server: Server<'a>, summary: String, task: Task) -> Self {
        Step { server, tasks: vec![(summary, task)], impact: Impact::Live, loss: None, node: None }
    }

    pub fn preceded_by(mut self, summary: String, task: Task) -> Self {
        self.tasks.insert(0, (summary, task));
        self
    }

    pub fn rebooting(self) -> Self {
        Step { impact: Impact::Reboot, ..self }
    }

    pub fn losing(self, loss: String) -> Self {
        Step { impact: Impact::Destructive, loss: Some(loss), ..self }
    }
}

pub struct Plan<'a> {
    pub steps: Vec<Step<'a>>,
    pub holds_secret: bool,
    /// The nodes that have a VM once the steps have run.
    pub standing: FxHashSet<&'a str>,
}

struct Planner<'a, 'd> {
    diagnostics: &'d mut Diagnostics,
    images: IndexMap<(Uuid, Uuid), Server<'a>>,
    updates: Vec<Handover<'a>>,
    creations: Vec<Step<'a>>,
    /// Each with what its VM holds that no other may.
    destructions: Vec<(Step<'a>, Vec<String>)>,
    /// The same, for the VMs that are created or updated.
    claimed: FxHashSet<String>,
    holds_secret: bool,
}

pub fn plan<'a>(
    old: Option<&PlacedSite<'a>>,
    new: &PlacedSite<'a>,
    diagnostics: &mut Diagnostics,
) -> Plan<'a> {
    let mut planner = Planner {
        diagnostics,
        images: IndexMap::new(),
        updates: Vec::new(),
        creations: Vec::new(),
        destructions: Vec::new(),
        claimed: FxHashSet::default(),
        holds_secret: false,
    };
    let mut standing = FxHashSet::default();
    for pair in
        pairs(old.into_iter().flat_map(PlacedSite::nodes), new.nodes(), |node| node.identity())
    {
        let before = old.zip(pair.before());
        // What the old site lacked was said when it was compiled.
        let old_vm = before.and_then(|(old, node)| Vm::of(node, old, &mut Diagnostics::default()));
        let new_vm = pair.after().and_then(|node| Vm::of(node, new, planner.diagnostics));
        standing.extend(
            pair.after().filter(|_| old_vm.is_some() || new_vm.is_some()).map(|it| &*it.name),
        );
        match (before, &old_vm, &new_vm) {
            (Some((old, node)), ..) if pair.after().is_none() => {
                planner.destroy(old, node, old_vm.as_ref(), "it has left the site");
            }
            // A VM stays as it is while its node cannot be expressed.
            (.., None) => {}
            (Some((old, node)), Some(old_vm), Some(new_vm)) => {
                match update::reason_to_replace(old_vm, new_vm) {
                    Some(reason) => {
                        planner.destroy(old, node, Some(old_vm), reason);
                        planner.create(new_vm);
                    }
                    None => planner.update(old_vm, new_vm),
                }
            }
            (_, _, Some(new_vm)) => {
                if matches!(pair, Pair::Kept(..)) {
                    planner.warn_of_unknown_past(new_vm.node);
                }
                planner.create(new_vm);
            }
        }
    }
    let holds_secret = planner.holds_secret;
    let mut steps = datasets::steps(old, new);
    steps.extend(planner.ordered());
    Plan { steps, holds_secret, standing }
}

impl<'a> Planner<'a, '_> {
    fn ordered(self) -> Vec<Step<'a>> {
        let images = self.images.into_iter().map(|((_, image_uuid), server)| {
            let summary = format!("import the image {image_uuid}");
            Step::new(server, summary, Task::ImageEnsurePresent { image_uuid })
        });
        // A VM goes last, so that a failure loses nothing, unless it is in another's way.
        let is_in_the_way = |held: &[String]| held.iter().any(|it| self.claimed.contains(it));
        let (early, late): (Vec<_>, Vec<_>) =
            self.destructions.into_iter().partition(|(_, held)| is_in_the_way(held));
        let steps = |list: Vec<(Step<'a>, _)>| list.into_iter().map(|(step, _)| step);
        images
            .chain(steps(early))
            .chain(handover::ordered(self.updates, self.diagnostics))
            .chain(self.creations)
            .chain(steps(late))
            .collect()
    }

    fn warn_of_unknown_past(&mut self, node: &Node) {
        cannot_express(self.diagnostics, "triton", gap!("triton-unknown-past"), (), || {
            let problem = "is taken to be new, because its previous form would get no VM";
            let help = "if it has one, keep the images and NIC tags that it had in the settings";
            (node.span, format!("`{}` {problem}", node.name), help.into())
        });
    }

    fn need_images(&mut self, server: Server<'a>, disks: &[Disk]) {
        let images = disks.iter().filter_map(|disk| disk.image_uuid);
        self.images.extend(images.map(|image| ((server.settings.uuid, image), server)));
    }

    fn add_user_data(&mut self, vm: &Vm<'_>, metadata: &mut Flat) {
        if let Some(text) =
            vm.user_data().and_then(|it| revealed(it, vm.node.span, self.diagnostics))
        {
            metadata.insert(USER_DATA.into(), text.to_owned());
            self.holds_secret = true;
        }
    }

    fn create(&mut self, vm: &Vm<'a>) {
        let mut machine = Box::new(vm.machine.clone());
        self.add_user_data(vm, &mut machine.customer_metadata);
        self.need_images(vm.server, &machine.disks);
        self.claimed.extend(holdings(vm));
        let summary = format!("create {}", vm.node.name);
        self.creations.push(Step::new(vm.server, summary, Task::MachineCreate(machine)));
    }

    /// Destroying a VM that does not exist succeeds, so it is asked for even without `vm`.
    fn destroy(&mut self, old: &PlacedSite<'a>, node: &Node, vm: Option<&Vm<'a>>, reason: &str) {
        let (name, uuid) = (&node.name, old.uuid(node));
        if node.host.is_none() {
            return;
        }
        let mut step =
            Step::new(old.server(node), format!("destroy {name}"), Task::MachineDestroy { uuid })
                .losing(format!("deletes {name} with all its disks, because {reason}"));
        step.node = Some(name.clone());
        // For the same reason, asking the wrong compute node would go unnoticed.
        if vm.is_some() && old.settings.compute_nodes.len() > 1 {
            step = step.preceded_by(format!("find {name}"), Task::MachineLoad { uuid });
        }
        self.destructions.push((step, vm.into_iter().flat_map(holdings).collect()));
    }

    fn update(&mut self, old: &Vm<'a>, new: &Vm<'a>) {
        let (mut update, losses) = match update::between(old, new) {
            Ok(found) => found,
            Err(refusal) => {
                self.diagnostics.push(*refusal);
                return;
            }
        };
        self.change_user_data(old, new, &mut update);
        if update.is_empty() {
            return;
        }
        self.need_images(new.server, &update.add_disks);
        self.claimed.extend(holdings(new));
        let step = Step { node: Some(new.node.name.clone()), ..update_step(new, update) };
        let step = if losses.is_empty() { step } else { step.losing(losses.join(" and ")) };
        self.updates.push(Handover::new(step, old, new));
    }

    /// The model's own user data beats any other. An IR file does not say whether it has changed.
    fn change_user_data(&mut self, old: &Vm<'_>, new: &Vm<'_>, update: &mut Update) {
        let (before, after) = (old.user_data(), new.user_data());
        if before.is_none() && after.is_none() {
            return;
        }
        update.set_customer_metadata.remove(USER_DATA);
        update.remove_customer_metadata.retain(|key| key != USER_DATA);
        match (before, after, new.machine.customer_metadata.get(USER_DATA)) {
            (_, None, None) => update.remove_customer_metadata.push(USER_DATA.into()),
            (_, None, Some(plain)) => {
                update.set_customer_metadata.insert(USER_DATA.into(), plain.clone());
            }
            (Some(before), Some(after), _)
                if before.reveal().zip(after.reveal()).is_none_or(|(old, new)| old == new) => {}
            (_, Some(_), _) => self.add_user_data(new, &mut update.set_customer_metadata),
        }
    }
}

fn update_step<'a>(vm: &Vm<'a>, mut update: Update) -> Step<'a> {
    let (name, uuid) = (&vm.node.name, update.uuid);
    let (stops, reboots) = (update.needs_stopped_vm(), update.reboots());
    let effect = match (stops, reboots) {
        (false, true) => ", which reboots it",
        (false, false) if update.waits_for_boot() => ", for its next boot",
        _ => "",
    };
    let mut tasks = Vec::new();
    if stops {
        tasks.push((format!("shut down {name}"), Task::MachineShutdown(Power::of(uuid))));
    }
    // A new disk takes the path of a removed one only once that is gone.
    if !update.add_disks.is_empty() && !update.remove_disks.is_empty() {
        let remove_disks = std::mem::take(&mut update.remove_disks);
        let removal = Update { uuid, remove_disks, ..Update::default() };
        tasks.push((format!("remove disks of {name}"), Task::MachineUpdate(removal.into())));
    }
    tasks.push((format!("update {name}{effect}"), Task::MachineUpdate(update.into())));
    if stops && vm.machine.autoboot {
        tasks.push((format!("boot {name}"), Task::MachineBoot(Power::of(uuid))));
    }
    let impact = if stops || reboots { Impact::Reboot } else { Impact::Live };
    Step { server: vm.server, node: None, tasks, impact, loss: None }
}
