//! Moves a devops template from the dialect of the specification to the one that was shipped.

use super::RANGE_FROZEN;
use super::editor::{Data, Editor};
use super::step::{State, Step, same_output};
use crate::decode::At;
use crate::ir::{Place, Subnet, subnets_overlap};
use crate::load::{Entry, Kind, Node};
use crate::normalize::devops::Model;
use crate::normalize::devops::format::{Mode, Pool, Ranges, Settings};
use crate::normalize::devops::pools::{GATEWAY, named_ranges};

pub(super) const MODERNIZE: Step = Step { edit, verify: same_output };

const RESERVED: &str = "ip_reserved";
const DRIVERS: [(&str, &[&str]); 2] = [
    ("devops.driver.libvirt", &["devops.driver.libvirt.libvirt_driver", "libvirt"]),
    (
        "devops.driver.baremetal",
        &["devops.driver.baremetal.ipmi_driver", "devops.driver.ipmi", "ipmi"],
    ),
];

fn entry<'n>(map: &'n Node, key: &str) -> Option<&'n Entry> {
    map.entries().iter().find(|entry| entry.name() == key)
}

fn edit(state: State<'_>, editor: &mut Editor<'_>) {
    let Some(model) = state.model.of_type::<Model>() else { return };
    let section = model.root.get("template").and_then(|template| {
        entry(template, "devops_settings").or(entry(template, "devops_template"))
    });
    if let Some(old) = section.filter(|it| it.name() == "devops_template") {
        editor.replace(old.key.span, "devops_settings");
    }
    let (tree, settings) = (section.map_or(&model.root, |it| &it.value), &model.settings);
    let written = tree.get("address_pools").map(Node::entries).unwrap_or_default();
    for (index, ((_, pool), written)) in settings.address_pools.iter().zip(written).enumerate() {
        net(index, settings, editor);
        if let Some(params) = written.value.get("params") {
            vlan(params, editor);
            gateway(params, editor);
            ranges(pool, params, editor);
        }
    }
    let written = tree.get("groups").map(Node::items).unwrap_or_default();
    for (group, written) in settings.groups.iter().zip(written) {
        let name = &group.driver.name;
        if let Some((new, _)) = DRIVERS.iter().find(|(_, old)| old.contains(&name.as_str())) {
            editor.replace(name.span, new);
        }
        if let Some(nodes) =
            entry(written, "nodes").filter(|nodes| !nodes.value.entries().is_empty())
        {
            let help = "fuel-devops needs a list in which each node has a `name`";
            editor.leave(nodes.key.span, "`nodes`", "its keys would have to move", help);
        }
        let written = written.get("l2_network_devices").map(Node::entries).unwrap_or_default();
        for ((_, device), written) in group.l2_network_devices.iter().zip(written) {
            let mode = device.value.as_ref().and_then(|it| it.forward.mode);
            let mode = mode.filter(|mode| mode.value == Mode::HostOnly);
            if let Some((mode, forward)) = mode.zip(entry(&written.value, "forward")) {
                // The editor reports a variable, which another run may set to another mode.
                let is_literal = editor.can_edit(mode.span);
                editor.remove(if is_literal { forward.key.span } else { mode.span }, "forward");
            }
        }
    }
}

/// fuel-devops knows only blocks to allocate from, so a fixed subnet is a block of its own size.
fn net(index: usize, settings: &Settings, editor: &mut Editor<'_>) {
    let pools = &settings.address_pools.0;
    let (name, At { value: Subnet::Given(subnet), span }) = (&pools[index].0, &pools[index].1.net)
    else {
        return;
    };
    let rival = pools.iter().enumerate().find(|(other, (_, pool))| match &pool.net.value {
        Subnet::Given(given) => *other != index && subnets_overlap(*given, *subnet),
        Subnet::Within { blocks, .. } => {
            *other < index && blocks.iter().any(|block| subnets_overlap(*block, *subnet))
        }
    });
    let new = format!("{subnet}:{}", subnet.prefix_len());
    match rival {
        Some((_, (rival, _))) => editor.leave(
            *span,
            &format!("the subnet of `{name}`"),
            &format!("as `{new}` it could go to `{rival}` first"),
            &format!("move `{name}` above `{rival}`, or give them blocks that do not overlap"),
        ),
        None => editor.replace(*span, &new),
    }
}

/// Beside `vlan_start`, `tag` is the fallback that the shipped form has too.
fn vlan(params: &Node, editor: &mut Editor<'_>) {
    if let (Some(tag), None) = (entry(params, "tag"), params.get("vlan_start")) {
        editor.replace(tag.key.span, "vlan_start");
    }
}

fn gateway(params: &Node, editor: &mut Editor<'_>) {
    let Some(Entry { key, value }) = entry(params, GATEWAY) else { return };
    let Some(reserved) = entry(params, RESERVED) else {
        return match value.is_null() {
            true => editor.remove(key.span, GATEWAY),
            false => editor.nest(key.span, RESERVED),
        };
    };
    let is_own = [key, &reserved.key].iter().all(|it| editor.is_own_key(params.span, it.span))
        && editor.has_own_value(reserved.key.span)
        && matches!(reserved.value.kind, Kind::Map(_));
    // The order of reservations shows in the output, and the old key decides this one's place.
    let leads = reserved.value.entries().first().is_some_and(|it| it.name() == GATEWAY);
    if value.is_null() || leads {
        editor.remove(key.span, GATEWAY);
    } else if is_own && reserved.value.get(GATEWAY).is_none() {
        editor.move_into(key.span, reserved.value.span, RESERVED);
    } else {
        let reason = "`ip_reserved` is empty, is shared, or has a gateway of its own";
        editor.leave(key.span, "`gateway`", reason, "keep one gateway, in `ip_reserved`");
    }
}

fn ranges(pool: &Pool, params: &Node, editor: &mut Editor<'_>) {
    let list = params.get("ip_ranges").filter(|it| matches!(it.kind, Kind::List(_)));
    let (Ranges::Listed(listed), Some(list)) = (&pool.params.ip_ranges, list) else { return };
    let reserved = pool.params.ip_reserved.find(GATEWAY);
    let reserved = reserved.and_then(|at| Some(At::new(at.value?.0, at.span)));
    let named = named_ranges(pool, reserved.or(pool.params.gateway));
    let end = |end: At<Place>| match end.value {
        Place::Index(index) => Data::Number(index),
        Place::Address(address) => Data::text(address),
    };
    let names = named.iter().zip(listed).map(|((name, bounds), item)| {
        (name.as_str(), item.is_none().then(|| Data::List(bounds.map(end).into())))
    });
    let names: Vec<_> = names.collect();
    if let Some(item) = listed.iter().find(|it| it.is_none() && !editor.can_edit(it.span)) {
        return editor.name_items(item.span, &names);
    }
    editor.name_items(list.span, &names);
    let variable = editor.sources.variable_at(pool.net.span).filter(|_| editor.can_edit(list.span));
    if let Some(variable) = variable.filter(|_| listed.iter().any(|it| it.is_none())) {
        let message =
            format!("the empty ranges get bounds for the size that `{}` gives now", variable.name);
        let diagnostic = RANGE_FROZEN.at(pool.net.span, message);
        editor.diagnostics.push(diagnostic.help("adjust `ip_ranges` if the size changes"));
    }
}
