//! Moving a plugin to the current format.

use insta::assert_snapshot;

use super::Checkout;
use crate::support::{Fixture, project};

const QUEUE: &str = "
    ---
    # The queue.
    - &first
      role: [controller] # only here
      stage: post_deployment # late
      type: shell
      parameters: {cmd: one, timeout: 5}
    - {role: '*', stage: pre_deployment, type: shell, parameters: {cmd: two, timeout: 5}}
    # Nobody has this role.
    - <<: *first
      role: [nobody]
    - stage: post_deployment
      role: master
      type: shell
      parameters: {cmd: four, timeout: 5}
";

fn old_plugin(format: &str) -> Fixture {
    let text = format!(
        "
        plugins: [old]
        nodes: {{head: {{role: controller, count: 2}}, worker: {{role: compute}}}}
        #> old/environment_config.yaml
        #> old/metadata.yaml
        name: old
        title: Old
        description: Old
        version: 1.0.0
        package_version: '{format}' # the format
        fuel_version: ['8.0', '9.0']
        releases: []
        "
    );
    let keys = "{releases: [], licenses: [], authors: [], homepage: '', groups: []}";
    let keys = if format == "1.0.0" {
        "releases: []".into()
    } else {
        keys[1..keys.len() - 1].replace(", ", "\n")
    };
    project(&text).edit("old/metadata.yaml", "releases: []", &keys).with("old/tasks.yaml", QUEUE)
}

/// The nodes and the command of each run, by wave.
fn waves(checkout: &Checkout) -> Vec<String> {
    checkout.succeed("compile -t deploy -o out");
    let plan: serde_json::Value =
        serde_json::from_str(&checkout.text("out/deploy/plan.json")).unwrap();
    let runs = plan["waves"].as_array().unwrap().iter().flat_map(|wave| {
        wave["runs"].as_array().unwrap().iter().map(|run| {
            let command = &plan["tasks"][run["task"].as_str().unwrap()]["parameters"]["cmd"];
            format!("{} {command} {}", wave["wave"], run["nodes"])
        })
    });
    runs.collect()
}

#[test]
fn the_queue_becomes_a_graph_with_the_same_order_and_comments() {
    let checkout = Checkout::of(&old_plugin("1.0.0"));
    let before = waves(&checkout);
    assert!(
        checkout
            .read_only("rewrite old --check", 1)
            .stdout
            .contains("--- old/tasks.yaml\n+++ /dev/null")
    );
    let said = checkout.settle("rewrite old --format short").stderr;
    assert_eq!(waves(&checkout), before);
    checkout.succeed("plugin check --deny-warnings old");
    assert_snapshot!(
        [said, checkout.text("old/metadata.yaml"), checkout.text("old/deployment_tasks.yaml")]
            .join("\n")
    );
}

#[test]
fn priorities_hold_and_the_tasks_join_those_of_the_graph() {
    let graph = "# Ours.\n  - {id: old-post-1, type: shell, role: '*', parameters: {cmd: own}}";
    let fixture = old_plugin("3.0.0").with("old/deployment_tasks.yaml", graph);
    let checkout = Checkout::of(&fixture.edit(
        "old/tasks.yaml",
        "- stage: post_deployment",
        "- stage: post_deployment/-5",
    ));
    let before = waves(&checkout);
    let said = checkout.settle("rewrite old").stderr;
    assert_eq!(waves(&checkout), before);
    assert!(said.contains("priorities no longer") && said.contains("order of groups"), "{said}");
    assert!(checkout.text("old/deployment_tasks.yaml").starts_with(graph));
    assert!(!checkout.path("old/tasks.yaml").exists());
}

#[test]
fn what_would_change_the_deployment_is_left_or_refused() {
    let dormant = old_plugin("1.0.0").with("old/node_roles.yaml", "x: {name: X, description: X}");
    assert!(Checkout::of(&dormant).read_only("rewrite old", 1).stderr.contains("unsafe-edit"));
    let repeated =
        old_plugin("1.0.0").edit("old/tasks.yaml", "- <<: *first\n  role: [nobody]", "- *first");
    let checkout = Checkout::of(&repeated);
    let before = waves(&checkout);
    assert!(checkout.settle("rewrite old").stderr.contains("an alias repeats"));
    assert_eq!(waves(&checkout), before);
}
