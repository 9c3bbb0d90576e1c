//! The `machine_update` that turns one VM into another.

use super::nics::DEFAULT_MTU;
use super::payload::{Brand, DiskUpdate, Flat, Machine, Nic, NicUpdate, Update};
use super::vm::Vm;
use crate::diagnostic::{Diagnostic, codes};
use crate::diff::{Pair, pairs};
use crate::source::Text;

codes! {
    /// The Triton agent cannot make this change to a VM that exists, short of losing data that the
    /// model keeps. It knows a disk only by its position, so disks can be added and removed only at
    /// the end. It cannot resize a disk under kvm, or let two VMs exchange addresses. Make the change
    /// in steps that it can take, or rename the node to have it made anew.
    pub UNSUPPORTED_CHANGE: Error = "unsupported-change" => Project("
        nodes: {web: {disks: [20GiB, 60GiB]}}
        triton:
          owner: 930896af-0000-4000-8000-000000000001
          compute_nodes: {cn1: {uuid: 564df87e-0000-4000-8000-000000000001, address: 192.0.2.7}}
          default_image: 0d9c7a52-0000-4000-8000-000000000001
          brand: kvm
          previous: old.yaml
        name: lab
        #> old.yaml
        name: lab
        nodes: {web: {disks: [20GiB, 50GiB]}}
    ");
}

/// What differs that no update can change, if anything does.
pub fn reason_to_replace(old: &Vm<'_>, new: &Vm<'_>) -> Option<&'static str> {
    let image = |vm: &Vm<'_>| vm.machine.disks.first().and_then(|disk| disk.image_uuid);
    let reasons = [
        (old.machine.uuid != new.machine.uuid, "the site's name changes"),
        (old.server.settings.uuid != new.server.settings.uuid, "its compute node changes"),
        (old.machine.brand != new.machine.brand, "its brand changes"),
        (image(old) != image(new), "its image changes"),
    ];
    reasons.into_iter().find_map(|(differs, reason)| differs.then_some(reason))
}

fn changed<T: PartialEq + Clone>(old: &T, new: &T) -> Option<T> {
    (old != new).then(|| new.clone())
}

/// The keys to remove and the entries to set.
fn changed_entries(old: &Flat, new: &Flat) -> (Vec<Text>, Flat) {
    let removed = old.keys().filter(|key| !new.contains_key(*key)).cloned().collect();
    let set = new.iter().filter(|(key, value)| old.get(*key) != Some(value));
    (removed, set.map(|(key, value)| (key.clone(), value.clone())).collect())
}

/// The update, with a phrase for each loss of data in it.
pub fn between(before: &Vm<'_>, after: &Vm<'_>) -> Result<(Update, Vec<String>), Box<Diagnostic>> {
    let (old, new) = (&before.machine, &after.machine);
    let mut update = Update {
        uuid: new.uuid,
        alias: changed(&old.alias, &new.alias),
        hostname: changed(&old.hostname, &new.hostname),
        owner_uuid: changed(&old.owner_uuid, &new.owner_uuid),
        ram: changed(&old.ram, &new.ram),
        vcpus: changed(&old.vcpus, &new.vcpus),
        autoboot: changed(&old.autoboot, &new.autoboot),
        bootrom: changed(&old.bootrom, &new.bootrom).flatten(),
        cpu_type: changed(&old.cpu_type, &new.cpu_type).flatten(),
        flexible_disk_size: changed(&old.flexible_disk_size, &new.flexible_disk_size).flatten(),
        resolvers: changed(&old.resolvers, &new.resolvers),
        ..Update::default()
    };
    (update.remove_routes, update.set_routes) = changed_entries(&old.routes, &new.routes);
    (update.remove_tags, update.set_tags) = changed_entries(&old.tags, &new.tags);
    (update.remove_customer_metadata, update.set_customer_metadata) =
        changed_entries(&old.customer_metadata, &new.customer_metadata);
    (update.remove_internal_metadata, update.set_internal_metadata) =
        changed_entries(&old.internal_metadata, &new.internal_metadata);
    change_nics(old, new, &mut update);
    let losses = change_disks(before, after, &mut update)?;
    Ok((update, losses))
}

fn change_nics(old: &Machine, new: &Machine, update: &mut Update) {
    for pair in pairs(&old.nics, &new.nics, |nic| nic.mac) {
        match pair {
            // An update cannot take a NIC's last address away.
            Pair::Kept(old, new) if !new.ips.is_empty() || old.ips.is_empty() => {
                update.update_nics.extend(changed_nic(old, new));
            }
            _ => {
                update.remove_nics.extend(pair.before().map(|nic| nic.mac));
                update.add_nics.extend(pair.after().cloned());
            }
        }
    }
}

fn changed_nic(old: &Nic, new: &Nic) -> Option<NicUpdate> {
    let mtu = |nic: &Nic| nic.mtu.unwrap_or(DEFAULT_MTU);
    let update = NicUpdate {
        mac: new.mac,
        nic_tag: changed(&old.nic_tag, &new.nic_tag),
        model: changed(&old.model, &new.model),
        vlan_id: changed(&old.vlan_id, &new.vlan_id),
        // The flag can only be set, which takes it from the NIC that had it.
        primary: new.primary && !old.primary,
        ips: changed(&old.ips, &new.ips),
        gateways: changed(&old.gateways, &new.gateways),
        mtu: changed(&mtu(old), &mtu(new)),
        allowed_ips: changed(&old.allowed_ips, &new.allowed_ips),
        allow_ip_spoofing: changed(&old.allow_ip_spoofing, &new.allow_ip_spoofing),
    };
    changed(&NicUpdate { mac: new.mac, ..NicUpdate::default() }, &update)
}

/// A disk's path holds its position at creation. With no gaps ever made, that is its position in
/// the model, so a path can never name the wrong disk.
fn change_disks(
    old: &Vm<'_>,
    new: &Vm<'_>,
    update: &mut Update,
) -> Result<Vec<String>, Box<Diagnostic>> {
    let refuse = |name: &Text, problem: &str, help: &str| {
        let disk = new.node.disks.iter().find(|disk| disk.name == *name);
        let span = disk.map(|disk| disk.span).unwrap_or_default().or(new.node.span);
        let message = format!("triton: the disk `{name}` of `{}` {problem}", new.node.name);
        Err(Box::new(UNSUPPORTED_CHANGE.at(span, message).help(help)))
    };
    let (brand, uuid) = (new.machine.brand, new.machine.uuid);
    let separator = if brand == Brand::Bhyve { '/' } else { '-' };
    let path = |index: usize| format!("/dev/zvol/rdsk/zones/{uuid}{separator}disk{index}");
    let (before, after) = (old.disk_names.iter().enumerate(), new.disk_names.iter().enumerate());
    let mut losses = Vec::new();
    for pair in pairs(before, after, |(_, name)| name) {
        let (index, name) = pair.latest();
        match pair {
            Pair::Added(_) | Pair::Removed(_) if index == 0 => {
                return refuse(
                    name,
                    "takes the place of the boot disk",
                    "keep the first disk's name",
                );
            }
            Pair::Added(_) => update.add_disks.push(new.machine.disks[index].clone()),
            Pair::Removed(_) => {
                update.remove_disks.push(path(index));
                losses.push(format!("deletes the disk {name} of {}", new.node.name));
            }
            Pair::Kept((former, _), _) if former != index => {
                return refuse(
                    name,
                    "changes its position",
                    "add and remove disks only at the end",
                );
            }
            Pair::Kept(..) => {
                let (was, is) = (&old.machine.disks[index], &new.machine.disks[index]);
                let size = changed(&was.size, &is.size).flatten();
                if was.image_uuid != is.image_uuid {
                    return refuse(name, "changes its image", "remove the disk, then add it again");
                } else if size.is_some() && brand == Brand::Kvm {
                    return refuse(name, "changes its size under kvm", "add another disk instead");
                }
                let shrinks = size.zip(was.size).is_some_and(|(size, former)| size < former);
                losses.extend(
                    shrinks.then(|| format!("shrinks the disk {name} of {}", new.node.name)),
                );
                let model = changed(&was.model, &is.model);
                if size.is_some() || model.is_some() {
                    let (path, dangerous_allow_shrink) = (path(index), shrinks);
                    update.update_disks.push(DiskUpdate {
                        path,
                        model,
                        size,
                        dangerous_allow_shrink,
                    });
                }
            }
        }
    }
    Ok(losses)
}

impl Update {
    pub fn is_empty(&self) -> bool {
        *self == Update { uuid: self.uuid, ..Update::default() }
    }

    pub fn needs_stopped_vm(&self) -> bool {
        !(self.add_disks.is_empty() && self.update_disks.is_empty() && self.remove_disks.is_empty())
    }

    pub fn reboots(&self) -> bool {
        !(self.add_nics.is_empty() && self.remove_nics.is_empty())
    }

    /// Whether the guest sees part of it only when it next boots.
    pub fn waits_for_boot(&self) -> bool {
        let Update { ram, vcpus, bootrom, cpu_type, hostname, update_nics, .. } = self;
        let of_machine =
            ram.is_some() || vcpus.is_some() || bootrom.is_some() || cpu_type.is_some();
        of_machine || hostname.is_some() || !update_nics.is_empty()
    }
}
