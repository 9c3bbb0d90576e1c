//! Whatever the outputs show to be lost in a random edit, `diff` calls destructive.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use serde_json::Value;

use super::changes;
use crate::devops::{items, text};
use crate::support::{Fixture, Run, project};

/// Each setting with the values that an edit chooses from. An empty one leaves it out.
const CHOICES: &[(&str, &[&str])] = &[
    ("name: @", &["shop", "shop", "store"]),
    ("ssh_keys: [@]", &["", "ssh-ed25519 AAAA ann", "ssh-ed25519 BBBB bob"]),
    ("openstack: {key_name: @}", &["", "ops"]),
    (
        "nodes:\n  web: @\n  db:",
        &["{networks: [lan]}", "{networks: [lan], status: decommissioned}", "{count: 2}"],
    ),
    ("    rack: @", &["", "east", "west"]),
    ("    memory: @", &["", "8GiB"]),
    ("    status: @", &["", "maintenance", "decommissioned"]),
    ("    virtual: @", &["", "true", "false"]),
    ("    firmware: @", &["", "bios", "uefi"]),
    ("    image: @", &["", "a.qcow2", "b.qcow2", "c.iso", "d.iso"]),
    ("    user_data: @", &["", "'#!/bin/sh'", "'#!/bin/bash'"]),
    ("    networks: [@]", &["lan", "", "lan, lan", "back, lan"]),
    (
        "    disks: [@]",
        &[
            "100GiB",
            "200GiB",
            "100GiB, {name: data, size: 50GiB}",
            "100GiB, {name: data, size: 60GiB}",
            "100GiB, {name: data, size: 50GiB, bus: scsi}",
            "{name: data, size: 50GiB, bus: scsi}, {name: system, size: 100GiB}",
            "100GiB, {name: logs, size: 9GiB}, {name: data, size: 50GiB}",
            "100GiB, {name: data, size: 50GiB, partitions: [{mount: /data}]}",
            "100GiB, {name: data, size: 50GiB, partitions: [{mount: /data}, {mount: /cache, size: 9GiB}]}",
            "{size: 100GiB, partitions: [{mount: swap, size: 4GiB}]}",
        ],
    ),
    (
        "    volume_groups: {vg: {@}}",
        &[
            "",
            "root: {size: 20GiB, mount: /}, pg: {mount: /srv}",
            "root: {size: 30GiB, mount: /}, pg: {mount: /srv}",
            "root: {size: 20GiB, mount: /}, pg: {mount: /srv}, tmp: {size: 2GiB, mount: /tmp}",
            "root: {size: 20GiB, mount: /}, pg: {size: 10GiB, mount: /srv}",
            "root: {size: 30GiB, mount: /}, pg: {size: 10GiB, mount: /srv}",
            "root: {size: 20GiB, mount: /}, pg: {size: 30%, mount: /srv}",
        ],
    ),
];

const COMMON: &str = "
networks: {lan: {cidr: 10.0.0.0/24, nat: true}, back: {cidr: 10.0.1.0/24}}
triton:
  owner: &id 5b1f0c1e-7c55-4e0a-9d53-0a6c2f4e8b11
  default_image: *id
  default_nic_tag: external
  images: {a: 0d9c7a52-0000-4000-8000-000000000001, b: 0d9c7a52-0000-4000-8000-000000000002}
  compute_nodes:
    east: {uuid: 564df87e-0000-4000-8000-000000000001, address: 192.0.2.11}
    west: {uuid: 564df87e-0000-4000-8000-000000000002, address: 192.0.2.12}
";

fn model(chosen: &[usize]) -> String {
    let values = CHOICES.iter().zip(chosen).map(|((line, values), index)| (line, values[*index]));
    let lines = values
        .filter(|(_, value)| !value.is_empty())
        .map(|(line, value)| line.replace('@', value) + "\n");
    lines.collect::<String>() + COMMON
}

/// What holds data, by a name that it keeps while it is not replaced, with its size.
type Holdings = BTreeMap<String, u64>;

fn in_heat(run: &Run) -> Holdings {
    let template = run.data("heat/heat.yaml");
    let resolved = |value: &Value| {
        value["get_param"]
            .as_str()
            .map_or(value, |name| &template["parameters"][name]["default"])
            .clone()
    };
    let resources =
        template["resources"].as_object().unwrap().iter().filter_map(|(key, resource)| {
            let properties = &resource["properties"];
            let mut fixed =
                vec!["image", "key_name", "availability_zone", "config_drive", "user_data_format"];
            fixed
                .extend((properties["user_data_update_policy"] != "IGNORE").then_some("user_data"));
            let identity: Vec<_> =
                fixed.into_iter().map(|name| resolved(&properties[name]).to_string()).collect();
            ["OS::Nova::Server", "OS::Cinder::Volume"].contains(&text(&resource["type"])).then(
                || (format!("heat {key} {identity:?}"), properties["size"].as_u64().unwrap_or(0)),
            )
        });
    resources.collect()
}

fn in_libvirt(run: &Run) -> Holdings {
    let volumes = run.paths().into_iter().filter(|path| path.starts_with("libvirt/volumes/"));
    let capacity = |xml: &str| xml.split_once("</capacity>")?.0.rsplit('>').next()?.parse().ok();
    volumes.map(|path| (path.to_owned(), capacity(run.file(path)).unwrap_or(0))).collect()
}

/// Shares `room` among the parts: fixed sizes and percentages first, then the rest evenly.
fn shares<'v>(room: u64, parts: &[&'v Value]) -> Vec<(&'v Value, u64)> {
    let stated = |part: &Value| {
        part["mib"].as_u64().or(part["percent"].as_u64().map(|percent| room * percent / 100))
    };
    let rest = room.saturating_sub(parts.iter().filter_map(|part| stated(part)).sum());
    let growing = parts.iter().filter(|part| stated(part).is_none()).count() as u64;
    parts.iter().map(|part| (*part, stated(part).unwrap_or_else(|| rest / growing))).collect()
}

fn file_systems(run: &Run) -> Holdings {
    let Value::Array(both) = run.data("sizes/db") else { panic!() };
    let (disks, storage) = (items(&both[0]), &both[1]);
    // Which of these a new installation gets follows the firmware, and they hold no data.
    let is_for_firmware = |partition: &Value| {
        partition["content"]["mount"] == "/boot/efi" || partition["content"]["fstype"] == "biosboot"
    };
    let partitions = disks.iter().flat_map(|disk| {
        let own = items(&storage["partitions"])
            .iter()
            .filter(|partition| partition["disk"] == disk["name"] && !is_for_firmware(partition));
        shares(disk["volume"]["size"].as_u64().unwrap_or(0) >> 20, &own.collect::<Vec<_>>())
    });
    let partitions: Vec<_> = partitions.collect();
    let volumes = items(&storage["volume_groups"]).iter().flat_map(|group| {
        let members = partitions.iter().filter(|(partition, _)| {
            items(&group["physical_volumes"]).contains(&partition["physical_volume"])
        });
        shares(
            members.map(|(_, size)| size).sum(),
            &items(&group["volumes"]).iter().collect::<Vec<_>>(),
        )
    });
    let all = partitions.iter().copied().chain(volumes);
    all.filter_map(|(part, size)| {
        Some((format!("file system {}", part["content"]["mount"].as_str()?), size))
    })
    .collect()
}

fn compiled(model: &str) -> Fixture {
    project(model)
        .set("targets", "[sizes]")
        .with(
            "sizes/target.yaml",
            "files: [{template: db.tera, path: db, for: node, when: node.name == 'db'}]",
        )
        .with("sizes/db.tera", "{{ [node.disks, storage] | json }}")
}

/// Nothing if either model is wrong.
fn losses(old: &str, new: &str) -> Option<Vec<String>> {
    let runs = [old, new].map(|model| compiled(model).emit("heat,libvirt,sizes"));
    if runs.iter().any(|run| run.0.has_errors()) {
        return None;
    }
    let mut lost = Vec::new();
    for holdings in [in_heat, in_libvirt, file_systems] {
        let [before, after] = runs.each_ref().map(holdings);
        let shrunk =
            before.into_iter().filter(|(name, size)| after.get(name).is_none_or(|now| now < size));
        lost.extend(shrunk.map(|(name, _)| name));
    }
    let triton =
        project(new).with("old.yaml", old).set("triton.previous", "old.yaml").emit("triton");
    let is_destroyed =
        !triton.0.has_errors() && triton.file("triton/tasks.json").contains("machine_destroy");
    lost.extend(is_destroyed.then(|| "triton vm".to_owned()));
    Some(lost)
}

#[test]
fn no_loss_in_the_outputs_is_graded_as_harmless() {
    let (mut kinds, mut harmless) = (BTreeSet::new(), 0);
    for seed in 0..std::env::var("RACKC_EDITS").map_or(120, |count| count.parse().unwrap()) {
        let mut random = Rng::with_seed(seed);
        let mut chosen: Vec<_> = CHOICES
            .iter()
            .map(|(_, values)| if random.bool() { 0 } else { random.usize(..values.len()) })
            .collect();
        let old = model(&chosen);
        // Disks and volumes have the most ways to go wrong.
        let edited = random.usize(..CHOICES.len() + 6);
        let edited = if edited < CHOICES.len() { edited } else { CHOICES.len() - 1 - edited % 2 };
        let count = CHOICES[edited].1.len();
        chosen[edited] = (chosen[edited] + random.usize(1..count)) % count;
        let new = model(&chosen);
        let Some(lost) = losses(&old, &new) else { continue };
        let is_destructive = is_destructive(&old, &new);
        assert!(
            lost.is_empty() || is_destructive,
            "seed {seed} loses {lost:?}:\n{old}\nbecomes\n{new}"
        );
        kinds.extend(lost.iter().map(|name| name.split([' ', '/']).next().unwrap().to_owned()));
        harmless += usize::from(!is_destructive);
    }
    assert_eq!(
        Vec::from_iter(kinds),
        ["file", "heat", "libvirt", "triton"],
        "the edits are too mild"
    );
    assert!(harmless > 15, "only {harmless} edits were graded as harmless");
}

fn is_destructive(old: &str, new: &str) -> bool {
    changes(&project(old), &project(new)).iter().any(|change| change["impact"] == "destructive")
}

#[test]
fn a_heat_key_that_passes_to_another_node_is_a_loss() {
    let site = |nodes: [&str; 2]| {
        format!(
            "{{networks: {{lan: {{}}}}, defaults: {{networks: [lan]}}, nodes: {{{}}}}}",
            nodes.join(", ")
        )
    };
    let db = "db: {addresses: {lan: 5}, disks: [20GiB, {name: log-data}]}";
    let log = "db-log: {addresses: {lan: 6}, disks: [20GiB, {name: data}]}";
    assert!(is_destructive(&site([db, log]), &site([log, db])));
    let other = log.replace("name: data", "name: spool");
    assert!(!is_destructive(&site([db, &other]), &site([&other, db])));
}

#[test]
fn another_name_for_the_stack_is_a_loss() {
    let site = "networks: {lan: {}}\nnodes: {a: {networks: [lan]}}\n";
    assert!(is_destructive(site, &format!("{site}openstack: {{prefix: other}}")));
}

#[test]
fn images_with_one_slug_stay_two() {
    let run = project(
        "{networks: {lan: {}}, defaults: {networks: [lan]}, nodes: {a: {image: r_9.qcow2}, b: {image: r-9.qcow2}}}",
    );
    let held = in_heat(&run.emit("heat"));
    let has = |server, image| held.keys().any(|name| name.contains(server) && name.contains(image));
    assert!(has("a_server", "r_9") && has("b_server", "r-9"), "{held:?}");
}
