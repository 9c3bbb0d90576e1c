use serde_json::json;

use super::{SECOND_SERVER, params, site, summaries, tasks};
use crate::support::{Fixture, Run, project};

const NETWORKS: &str = "networks: {a: {cidr: 10.1.0.0/24}, b: {cidr: 10.2.0.0/24}}";

fn model(nodes: &str) -> String {
    format!("{NETWORKS}\nlint: {{allow: [unused]}}\nnodes: {{{nodes}}}")
}

/// `new`, with the IR file of `old` as its previous state.
pub fn after(old: &str, new: &str) -> Fixture {
    let previous = project(&model(old)).emit("ir");
    site(&model(new))
        .with("old.json", previous.file("ir/model.json"))
        .set("triton.previous", "old.json")
}

pub fn change(old: &str, new: &str) -> Run {
    after(old, new).emit("triton")
}

#[test]
fn an_unchanged_site_has_no_tasks() {
    let nodes = "web: {networks: [a, b], user_data: hunter2}";
    assert!(tasks(&change(nodes, nodes)).is_empty());
}

#[test]
fn a_changed_address_does_not_reboot() {
    let with = |index: u32| format!("web: {{networks: [a], addresses: {{a: {index}}}}}");
    let updates = params(&change(&with(5), &with(6)), "machine_update");
    let keys: Vec<_> = updates[0].as_object().unwrap().keys().collect();
    assert_eq!(keys, ["uuid", "update_nics"]);
    assert_eq!(updates[0]["update_nics"][0]["ips"], json!(["10.1.0.6/24"]));
}

#[test]
fn a_changed_mac_replaces_the_nic() {
    let with =
        |last: u32| format!("web: {{networks: [a], macs: {{eth0: 52:54:00:00:00:0{last}}}}}");
    let update = &params(&change(&with(1), &with(2)), "machine_update")[0];
    assert_eq!(update["remove_nics"], json!(["52:54:00:00:00:01"]));
    assert_eq!(update["add_nics"][0]["mac"], "52:54:00:00:00:02");
}

#[test]
fn a_shrinking_disk_is_asked_about_before_the_vm_stops() {
    let run = change("web: {disks: [20GiB, 9GiB]}", "web: {disks: [20GiB, 5GiB]}");
    assert_eq!(summaries(&run), ["shut down web", "update web", "boot web"]);
    let losses: Vec<_> = tasks(&run).iter().map(|task| task["loss"].is_string()).collect();
    assert_eq!(losses, [true, true, false]);
    assert_eq!(
        params(&run, "machine_update")[0]["update_disks"][0]["dangerous_allow_shrink"],
        true
    );
}

#[test]
fn a_gap_among_the_disks_is_refused() {
    let (one, two) = ("{name: one, size: 1GiB}", "{name: two, size: 2GiB}");
    let run = change(
        &format!("web: {{disks: [9GiB, {one}, {two}]}}"),
        &format!("web: {{disks: [9GiB, {two}]}}"),
    );
    assert_eq!(run.codes(), ["unsupported-change"]);
}

#[test]
fn a_vm_is_destroyed_last_unless_it_is_in_the_way() {
    let at =
        |name: &str, index: u32| format!("{name}: {{networks: [a], addresses: {{a: {index}}}}}");
    assert_eq!(
        summaries(&change(&at("old", 5), &at("new", 6)))[1..],
        ["create new", "destroy old"]
    );
    assert_eq!(
        summaries(&change(&at("old", 5), &at("new", 5)))[1..],
        ["destroy old", "create new"]
    );
}

#[test]
fn an_address_is_given_up_before_it_is_taken() {
    let at = |x: u32, y: u32| {
        let node = |index| format!("{{networks: [a], addresses: {{a: {index}}}}}");
        format!("x: {}, y: {}", node(x), node(y))
    };
    let found = summaries(&change(&at(5, 6), &at(6, 7)));
    assert_eq!(found, ["update y, for its next boot", "update x, for its next boot"]);
    assert_eq!(change(&at(5, 6), &at(6, 5)).codes(), ["unsupported-change"]);
}

#[test]
fn a_node_that_can_no_longer_be_expressed_keeps_its_vm() {
    let run = change("web: {}", "web: {image: unknown.qcow2}");
    assert_eq!((run.codes(), tasks(&run)), (vec!["not-expressible"], vec![]));
}

#[test]
fn a_removed_node_is_destroyed_even_without_its_image() {
    let run = change("web: {}, old: {image: forgotten.qcow2}", "web: {}");
    assert_eq!(summaries(&run), ["destroy old"]);
}

#[test]
fn a_previous_project_brings_its_own_settings() {
    let old = site("nodes: {web: {}}").edit(
        "rackc.yaml",
        "  owner",
        "  metadata: {stage: test}\n  owner",
    );
    let new = site("nodes: {web: {}}")
        .with("old/rackc.yaml", str::from_utf8(&old.files[0].1).unwrap())
        .set("triton.previous", "old");
    let update = &params(&new.emit("triton"), "machine_update")[0];
    assert_eq!(update["remove_customer_metadata"], json!(["stage"]));

    let moved = new
        .set("triton.compute_nodes.cn2", SECOND_SERVER)
        .set("triton.nodes.web.compute_node", "cn2");
    let found = tasks(&moved.emit("triton"));
    assert_eq!(
        found[1]["loss"],
        "deletes web with all its disks, because its compute node changes"
    );
    assert_eq!([&found[1]["compute_node"], &found[2]["compute_node"]], ["cn1", "cn2"]);
}

#[test]
fn confinement_holds_for_the_previous_site() {
    let fixture = Fixture::default()
        .with(
            "site/rackc.yaml",
            &format!("nodes: {{web: {{}}}}{}  previous: ../old", super::SETTINGS),
        )
        .with("old/rackc.yaml", "nodes: {web: {}}")
        .option(|it| it.model = "site".into());
    assert!(tasks(&fixture.emit("triton")).is_empty());
    assert_eq!(
        fixture.option(|it| it.confine = true).emit("triton").codes(),
        ["outside-confinement"]
    );
}

/// Addresses are fixed, because without a lock file two nodes could exchange theirs.
fn random_nodes(random: &mut fastrand::Rng) -> String {
    let nodes = [("x", 5), ("y", 6), ("z", 7)].map(|(name, index)| {
        let networks: Vec<_> = ["a", "b"].into_iter().filter(|_| random.bool()).collect();
        let addresses: serde_json::Map<_, _> =
            networks.iter().map(|it| (it.to_string(), json!(index))).collect();
        let disks: Vec<_> =
            (0..random.usize(1..4)).map(|_| format!("{}GiB", random.u8(8..10))).collect();
        let memory = format!("{}GiB", random.u8(1..3));
        let node =
            json!({"memory": memory, "networks": networks, "addresses": addresses, "disks": disks});
        (name == "x" || random.u8(..4) > 0).then(|| format!("{name}: {node}"))
    });
    nodes.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

#[test]
fn tasks_agree_with_the_diff_and_hold_no_empty_list() {
    let mut random = fastrand::Rng::with_seed(9);
    for _ in 0..25 {
        let (old, new) = (random_nodes(&mut random), random_nodes(&mut random));
        let (found, run) = (
            crate::diff::changes(&project(&model(&old)), &project(&model(&new))),
            change(&old, &new),
        );
        for name in ["x", "y", "z"] {
            let is_own = |summary: &str| summary.split([' ', ',']).any(|word| word == name);
            let own: Vec<_> = tasks(&run)
                .into_iter()
                .filter(|it| is_own(it["summary"].as_str().unwrap()))
                .collect();
            let change = found.iter().find(|it| it["kind"] == "node" && it["name"] == name);
            assert_eq!(change.is_some(), !own.is_empty(), "{name}: {old} -> {new}");
            // Heat has no server without a port, which is a loss that Triton does not share.
            let details = change.into_iter().flat_map(|it| it["details"].as_array().unwrap());
            let is_lost = change.is_some_and(|it| it["action"] == "remove")
                || details
                    .filter(|detail| detail["path"][0] != "ports")
                    .any(|detail| detail["impact"] == "destructive");
            assert_eq!(
                is_lost,
                own.iter().any(|task| task["loss"].is_string()),
                "{name}: {old} -> {new}"
            );
        }
        for update in params(&run, "machine_update") {
            assert!(update.as_object().unwrap().values().all(|it| *it != json!([])), "{update}");
        }
    }
}
