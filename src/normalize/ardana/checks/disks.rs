//! Disk models, and who consumes their space.

use super::{Facts, SERVICE_PLACEMENT, twice, undefined, unique};
use crate::decode::At;
use crate::diagnostic::{CONFLICT, Diagnostics, INCOMPLETE, INCONSISTENT, cause};
use crate::normalize::ardana::disks::{MOST_PERCENT, whole_disk};
use crate::normalize::ardana::format::DiskModel;
use crate::rules::repeats;
use crate::source::Text;

const OPERATING_SYSTEM: &str = "os";
const HYPERVISOR: &str = "ardana-hypervisor";

pub fn check(facts: &Facts<'_, '_>, out: &mut Diagnostics) {
    let catalogue = facts.index.catalogue;
    for model in facts.index.disk_models.values() {
        check_devices(model, out);
        check_volume_groups(model, out);
        for name in consumers(model).filter(|it| !is_known(it, facts) && it.value != HYPERVISOR) {
            let known = catalogue.services.keys().chain(catalogue.components.keys());
            out.push(undefined("service or component", name, known));
        }
    }
    facts.index.disk_models.values().for_each(|model| check_use(model, facts, out));
}

fn is_known(consumer: &Text, facts: &Facts<'_, '_>) -> bool {
    let catalogue = facts.index.catalogue;
    catalogue.component(consumer).is_some() || catalogue.services.contains_key(consumer)
}

/// A model that several roles share may hold space that only one of them uses.
fn check_use(model: &DiskModel, facts: &Facts<'_, '_>, out: &mut Diagnostics) {
    let catalogue = facts.index.catalogue;
    let users = || {
        facts.patterns.iter().filter(|it| {
            facts.index.disk_model(it.server).is_some_and(|it| std::ptr::eq(it, model))
        })
    };
    let Some(first) = users().find_map(|pattern| pattern.group) else { return };
    for name in consumers(model) {
        let serves = |component: &Text| {
            let service = catalogue.component(component).and_then(|it| it.service.as_ref());
            component == catalogue.canonical(name)
                || service.is_some_and(|it| it.value == name.value)
        };
        let is_used = match name.as_str() {
            HYPERVISOR => users().flat_map(|it| &it.servers).any(|it| it.ardana_hypervisor),
            _ => !is_known(name, facts) || users().any(|it| it.node.components.iter().any(serves)),
        };
        if !is_used {
            let diagnostic = cause!(SERVICE_PLACEMENT, "device-group-without-consumer")
                .at(name.span, format!("`{name}` runs on no server that has `{}`", model.name))
                .label("this space lies idle")
                .also(first.cluster.name.span, "the servers are in here");
            out.push(diagnostic.help("remove the volume or disk, or correct its consumer"));
        }
    }
}

fn consumers(model: &DiskModel) -> impl Iterator<Item = &At<Text>> {
    let groups = model.volume_groups.iter();
    let of_volumes = groups
        .flat_map(|it| it.logical_volumes.iter().map(|it| &it.consumer).chain([&it.consumer]));
    let all = of_volumes.chain(model.device_groups.iter().map(|it| &it.consumer));
    all.flatten().map(|consumer| &consumer.name).filter(|name| name.value != OPERATING_SYSTEM)
}

fn check_devices(model: &DiskModel, out: &mut Diagnostics) {
    for (first, again) in repeats(model.devices(), |device| whole_disk(device)) {
        let message = format!("`{}` uses {} twice", model.name, whole_disk(again));
        out.push(twice(&CONFLICT, first.span, again.span, message));
    }
    let Some(sizes) = &model.vm_size else { return };
    for device in model
        .devices()
        .filter(|device| sizes.disks.iter().all(|it| whole_disk(&it.name) != whole_disk(device)))
    {
        let diagnostic =
            INCOMPLETE.at(device.span, format!("`vm-size` gives no size for {device}"));
        out.push(diagnostic.also(sizes.span, "the sizes").help("add the disk and its size there"));
    }
}

fn check_volume_groups(model: &DiskModel, out: &mut Diagnostics) {
    unique("volume group", model.volume_groups.iter().map(|group| &group.name), out);
    for group in &model.volume_groups {
        let share: u64 = group.logical_volumes.iter().map(|it| u64::from(it.size.0)).sum();
        let (at, problem, help) = match share {
            1.. if group.physical_volumes.is_empty() => (
                group.name.span,
                "has no physical volume, so its volumes are not made".into(),
                "list its disks under `physical-volumes`",
            ),
            101.. => (
                group.name.span,
                format!("is {share}% full, so its volumes are scaled down to {MOST_PERCENT}%"),
                "give the volumes the shares that they are to have",
            ),
            _ if (MOST_PERCENT + 1..=100).contains(&share) => (
                group.logical_volumes.last().map_or(group.name.span, |volume| volume.size.span),
                format!("is {share}% full"),
                "leave 5% free, or rounding may keep the last volume from fitting",
            ),
            _ => continue,
        };
        out.push(
            cause!(INCONSISTENT, "volume-group-space")
                .at(at, format!("the volume group `{}` {problem}", group.name))
                .help(help),
        );
    }
}
