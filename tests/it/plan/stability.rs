//! Random insertions, removals and reorderings move nothing else.

use std::collections::BTreeMap;

use fastrand::Rng;
use serde_json::Value;

use super::in_project;
use crate::devops::{items, lab, node, text};
use crate::support::{Fixture, folder, project};

/// Numbers that name nodes or pools. One that was removed is never used again.
struct Names {
    present: Vec<u32>,
    next: u32,
}

impl Names {
    fn edit(&mut self, random: &mut Rng) {
        for _ in 0..random.usize(..3) {
            self.present.insert(random.usize(..=self.present.len()), self.next);
            self.next += 1;
        }
        if self.present.len() > 1 && random.bool() {
            self.present.remove(random.usize(..self.present.len()));
        }
        if random.bool() {
            random.shuffle(&mut self.present);
        }
    }
}

/// Everything that was allocated, by what it belongs to.
fn allocations(ir: &Value) -> BTreeMap<String, &Value> {
    let mut found = BTreeMap::new();
    for network in items(&ir["networks"]) {
        found.insert(format!("subnet of {}", network["name"]), &network["cidr"]);
    }
    for vip in items(&ir["vips"]) {
        found.insert(format!("VIP {}", vip["name"]), &vip["ip"]);
    }
    for node in items(&ir["nodes"]) {
        let name = text(&node["name"]);
        found.extend(["hostname", "member"].map(|key| (format!("{key} of {name}"), &node[key])));
        for port in items(&node["ports"]) {
            found.insert(format!("MAC of {name} {}", port["name"]), &port["mac"]);
        }
        for link in items(&node["links"]) {
            found.insert(format!("VLAN of {name} on {}", link["network"]), &link["vlan"]);
        }
        for address in items(&node["addresses"]) {
            let key = format!("address of {name} on {} {}", address["network"], address["port"]);
            found.insert(key, &address["ip"]);
        }
    }
    found
}

/// `model` makes a project from the numbers of its nodes and of its pools.
fn assert_stable(model: impl Fn(&[u32], &[u32]) -> Fixture) {
    let mut needs_the_lock = false;
    for seed in 0..5 {
        let mut random = Rng::with_seed(seed);
        let [mut nodes, mut pools] = [(); 2].map(|()| Names { present: vec![1, 2, 3], next: 4 });
        let (mut lock, mut before) = (None::<String>, None::<Value>);
        for step in 0..6 {
            let unlocked = model(&nodes.present, &pools.present);
            let locked = lock.iter().fold(unlocked.clone(), |it, lock| it.with("rackc.lock", lock));
            let run = locked.emit("ir");
            assert!(!run.codes().contains(&"lock-overridden"), "{}", run.human());
            let after = run.ir();
            let now = allocations(&after);
            for (what, old) in before.iter().flat_map(allocations) {
                let new = now.get(&what).unwrap_or(&old);
                assert_eq!(old, *new, "{what} moved at step {step} of seed {seed}");
            }
            needs_the_lock = needs_the_lock || allocations(&unlocked.emit("ir").ir()) != now;
            lock = run.0.lock_file().map(|file| file.content.clone()).or(lock);
            before = Some(after);
            nodes.edit(&mut random);
            pools.edit(&mut random);
        }
    }
    assert!(needs_the_lock, "the edits are too mild to test the lock");
}

fn each(numbers: &[u32], write: impl Fn(u32) -> String) -> String {
    numbers.iter().map(|number| write(*number)).collect()
}

#[test]
fn in_a_devops_lab() {
    assert_stable(|nodes, pools| {
        let block =
            |pool: u32| if pool.is_multiple_of(3) { "fd00::/32:64" } else { "10.0.0.0/16:24" };
        let declared = each(pools, |pool| format!("p{pool}: {{net: '{}'}},", block(pool)));
        let nodes = each(nodes, |number| {
            let named = each(pools, |pool| match (number + pool) % 3 {
                0 => String::new(),
                _ => format!("p{pool},"),
            });
            let config = format!("network_config: {{eth0: {{networks: [{named}]}}}}");
            node(&format!("n{number}"), &["lan", "lan"], &config)
        });
        let named = each(pools, |pool| format!("p{pool}: p{pool},"));
        let declared = format!("{declared} lan: {{net: '10.0.0.0/16:24'}}");
        in_project(lab(&declared, "lan: {address_pool: lan}", &nodes)).edit(
            "lab.yaml",
            "    nodes:",
            &format!("    network_pools: {{{named}}}\n    nodes:"),
        )
    });
}

#[test]
fn in_an_ardana_cloud() {
    assert_stable(|nodes, pools| {
        let servers = each(nodes, |number| {
            format!("{{id: w{number}, ip-addr: 10.78.0.{}, role: WORKER-ROLE}},", 100 + number)
        });
        let networks = each(pools, |pool| {
            let subnet = format!("cidr: 10.1.{pool}.0/24, vlanid: {}", 100 + pool);
            format!("{{name: N{pool}, network-group: G{pool}, {subnet}}},")
        });
        let groups = each(pools, |pool| format!("{{name: G{pool}, hostname-suffix: g{pool}}},"));
        let forced = format!("forced-network-groups: [{}], ", each(pools, |it| format!("G{it},")));
        let added =
            format!("servers: [{servers}]\nnetworks: [{networks}]\nnetwork-groups: [{groups}]");
        folder("stdlib/starters/ardana")
            .edit("hardware.yml", "network-groups: [M", &format!("{forced}network-groups: [M"))
            .with("added.yml", &added)
    });
}

#[test]
fn in_a_site_of_rackcs_own_format() {
    assert_stable(|nodes, pools| {
        let networks = each(pools, |pool| match pool % 2 {
            0 => format!("p{pool}: {{}},"),
            _ => format!("p{pool}: {{cidr: ['10.0.0.0/16:24', 'fd00::/32:64']}},"),
        });
        // Interfaces are named after their network, or removing one would rename those after it.
        let interfaces = each(pools, |pool| format!("to-p{pool}: p{pool},"));
        let nodes = each(nodes, |number| {
            format!("n{number}: {{count: {}, interfaces: {{{interfaces}}}}},", 1 + pools.len() % 3)
        });
        project(&format!("name: site\nnetworks: {{{networks}}}\nnodes: {{{nodes}}}"))
    });
}

/// Networks move in and out of a rack, and nodes gain, lose and reorder ports on one network.
#[test]
fn through_edits_that_rename_an_entry() {
    for seed in 0..20 {
        let mut random = Rng::with_seed(seed);
        let [mut nodes, mut ports] = [(); 2].map(|()| Names { present: vec![0, 1, 2], next: 3 });
        let (mut lock, mut holders) = (None::<String>, BTreeMap::new());
        for step in 0..8 {
            let subnet = if seed % 2 == 0 { "10.0.0.0/23" } else { "10.0.0.0/16:23" };
            let rack = ["east", "west"][random.usize(..2)];
            let place = match random.bool() {
                true => format!(
                    "networks: {{lan: }}\nracks: {{{rack}: {{networks: {{lan: '{subnet}'}}}}}}"
                ),
                false => format!("networks: {{lan: {{cidr: '{subnet}'}}}}"),
            };
            let interfaces = each(&ports.present, |port| format!("eth{port}: lan,"));
            let listed = each(&nodes.present, |node| format!("n{node}: ,"));
            let model = project(&format!(
                "{place}\ndefaults: {{rack: {rack}, interfaces: {{{interfaces}}}}}\nnodes: {{{listed}}}"
            ));
            let run =
                lock.iter().fold(model, |model, lock| model.with("rackc.lock", lock)).emit("ir");
            assert_eq!(run.short(), "", "step {step} of seed {seed}");
            for node in items(&run.ir()["nodes"]) {
                for address in items(&node["addresses"]) {
                    let (name, ip) = (text(&node["name"]).to_owned(), text(&address["ip"]));
                    let first = holders.entry(ip.to_owned()).or_insert(name.clone());
                    assert_eq!(*first, name, "{ip} was given again at step {step} of seed {seed}");
                    let port = format!("{name} {}", address["port"]);
                    let first = holders.entry(port.clone()).or_insert(ip.to_owned());
                    assert_eq!(first, ip, "{port} moved at step {step} of seed {seed}");
                }
            }
            lock = run.0.lock_file().map(|file| file.content.clone()).or(lock);
            nodes.edit(&mut random);
            ports.edit(&mut random);
        }
    }
}
