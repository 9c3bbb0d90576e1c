//! Sites that take several stacks.

use std::collections::BTreeMap;

use super::after;
use crate::support::{Fixture, Run, project};

fn site(nodes: &str) -> Fixture {
    project(&format!(
        "networks: {{lan: {{cidr: 10.0.0.0/20, nat: true}}}}\ndefaults: {{networks: [lan]}}\nnodes: {{{nodes}}}"
    ))
}

fn divided(nodes: &str, most: u32) -> Fixture {
    let mut fixture = site(nodes);
    fixture.files[0].1.extend(format!("openstack: {{nodes_per_stack: {most}}}\n").bytes());
    fixture
}

fn templates(run: &Run) -> Vec<&str> {
    run.paths().into_iter().filter(|path| path.ends_with(".yaml")).collect()
}

/// The nodes of each template, in the order of the parts.
fn members(fixture: Fixture) -> Vec<String> {
    let run = fixture.emit("heat");
    let stacks = run.data("heat/stacks.json")["stacks"].take();
    let of_stack = |stack: &serde_json::Value| {
        let template = run.data(&format!("heat/{}", stack["template"].as_str().unwrap()));
        let keys = template["resources"].as_object().unwrap().keys();
        let mut names: Vec<_> = keys.filter_map(|key| key.strip_suffix("_server")).collect();
        names.sort();
        names.join(" ")
    };
    stacks.as_array().unwrap().iter().map(of_stack).collect()
}

#[test]
fn a_site_that_fits_has_the_template_that_it_has_without_the_setting() {
    let (plain, asked) =
        (site("a: {}, b: {}").emit("heat"), divided("a: {}, b: {}", 2).emit("heat"));
    assert_eq!(templates(&asked), ["heat/heat.yaml"]);
    assert_eq!(asked.file("heat/heat.yaml"), plain.file("heat/heat.yaml"));
}

#[test]
fn the_warning_names_a_size_at_which_every_stack_fits() {
    let nodes = "web: {count: 300, disks: [9GiB, 1GiB]}";
    let whole = site(nodes).emit("heat");
    assert_eq!(templates(&whole), ["heat/heat.yaml"]);
    assert!(whole.human().contains("`openstack: {nodes_per_stack: 119}`"), "{}", whole.human());
    let run = divided(nodes, 119).emit("heat");
    assert_eq!((run.codes(), templates(&run).len()), (vec![], 3));
    assert!(
        divided(nodes, 250).emit("heat").short().contains("the largest stack has 1258 resources")
    );
}

#[test]
fn the_first_stack_offers_every_id_that_a_further_one_needs() {
    let run = divided("a: {}, b: {}", 1).emit("heat");
    let offered = run.data("heat/heat.yaml")["outputs"]["shared-ids"]["value"].take();
    let parameters = run.data("heat/heat-part-2.yaml")["parameters"].take();
    let needed = parameters
        .as_object()
        .unwrap()
        .iter()
        .filter(|(_, parameter)| parameter["default"].is_null());
    let needed: BTreeMap<_, _> =
        needed.map(|(name, _)| (name.as_str(), offered[name]["get_resource"].as_str())).collect();
    assert_eq!(needed, ["lan_network", "lan_subnet"].map(|key| (key, Some(key))).into());
}

#[test]
fn a_node_stays_in_its_part_and_new_ones_fill_the_gaps() {
    let first = divided("a: {}, b: {}, c: {}, d: {}", 2);
    let changed = after(&first, divided("x: {}, y: {}, d: {}, c: {}, b: {}", 2));
    assert_eq!(members(changed), ["b x", "c d", "y"]);
    assert_eq!(
        members(after(&first, divided("a: {}, b: {}, c: {}, d: {}, x: {}", 3))),
        ["a b x", "c d"]
    );
}

#[test]
fn the_nodes_of_a_running_stack_stay_in_it_when_the_site_is_first_divided() {
    let grown = after(&site("a: {}, b: {}"), divided("x: {}, a: {}, b: {}", 2));
    assert_eq!(members(grown), ["a b", "x"]);
}
