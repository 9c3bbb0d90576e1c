//! Conditions in YAQL.

use insta::assert_snapshot;
use serde_json::{Value, json};

use super::{deploy, items, site};
use crate::support::{Fixture, Run};

/// The task `t<number>` has the condition at that position, and is on every node.
fn with_conditions(conditions: &[&str]) -> Fixture {
    let tasks = conditions.iter().enumerate().map(|(number, text)| {
        let condition = json!({"yaql_exp": text});
        format!("- {{id: t{number}, type: reboot, roles: '*', condition: {condition}}}\n")
    });
    let fixture = site(
        "
        plugins: [a]
        nodes: {store: {role: store, count: 2}, other: {role: other}}
        #> a/node_roles.yaml
        store: {name: S, description: S}
        other: {name: O, description: O}
        #> a/environment_config.yaml
        attributes:
          engine: {type: text, label: E, weight: 1, value: red}
          copies: {type: text, label: C, weight: 1, value: '3'}
          fast: {type: checkbox, label: F, weight: 1, value: true}
        ",
    );
    let fixture = fixture.edit("a/metadata.yaml", "name: a", "name: probe");
    fixture.with("a/deployment_tasks.yaml", &tasks.collect::<String>())
}

fn verdict(run: &Run, node: &str, number: usize) -> &'static str {
    let node = run.data(&format!("deploy/nodes/{node}.json"));
    let step = items(&node["steps"]).find(|step| step["task"] == format!("t{number}")).unwrap();
    match (&step["wave"], step["conditional"] == true) {
        (Value::Null, _) => "false",
        (_, true) => "?",
        _ => "true",
    }
}

#[test]
fn each_listed_expression_has_its_verdict() {
    let lines = include_str!("../../yaql/expressions.txt").lines();
    let rows =
        lines.filter(|line| !line.starts_with('#')).map(|line| line.split_once(' ').unwrap());
    let (verdicts, conditions): (Vec<_>, Vec<_>) = rows.unzip();
    let run = deploy(&with_conditions(&conditions));
    assert_eq!(run.short(), "");
    for (number, expected) in verdicts.into_iter().enumerate() {
        assert_eq!(verdict(&run, "store-1", number), expected, "{}", conditions[number]);
    }
}

#[test]
fn the_plan_shows_what_is_skipped_and_what_stays_open() {
    let conditions = ["$.probe.engine = blue", "store in $.roles", "store in $.roles or $.debug"];
    let run = deploy(&with_conditions(&conditions));
    let on = |node| [0, 1, 2].map(|number| verdict(&run, node, number));
    assert_eq!([on("store-2"), on("other")], [["false", "true", "true"], ["false", "false", "?"]]);
    let plan = run.data("deploy/plan.json");
    assert_eq!(plan["tasks"]["t0"]["type"], "skipped");
    assert_eq!(
        ["t0", "t1", "t2"].map(|id| &plan["tasks"][id]["conditional"]),
        [false, false, true]
    );
    let runs = items(&plan["waves"]).flat_map(|wave| items(&wave["runs"]));
    let open: Vec<_> = runs.filter(|run| run["conditional"] == true).collect();
    assert_eq!(
        open,
        [&json!({"task": "t2", "nodes": ["other"], "at_most": null, "conditional": true})]
    );
    assert!(run.file("deploy/plan.txt").contains("t2 on other, if its condition holds\n"));
}

#[test]
fn a_mistake_is_a_warning_and_leaves_the_task_conditional() {
    let run =
        deploy(&with_conditions(&["$.probe.engin = red", "$.a == 1", "(1", "$.probe.copies > 1"]));
    assert_snapshot!(run.short(), @"
    a/deployment_tasks.yaml:1:61: warning[invalid-condition]: the condition of `t0` cannot be evaluated: there is no key `engin`; did you mean `engine`?
    a/deployment_tasks.yaml:2:61: warning[invalid-condition]: the condition of `t1` cannot be evaluated: `=` cannot stand there
    a/deployment_tasks.yaml:3:61: warning[invalid-condition]: the condition of `t2` cannot be evaluated: it ends too early
    a/deployment_tasks.yaml:4:61: warning[invalid-condition]: the condition of `t3` cannot be evaluated: `>` compares a text with a number, which needs `int()`
    ");
    assert_eq!([0, 1, 2, 3].map(|number| verdict(&run, "other", number)), ["?"; 4]);
}

#[test]
fn expressions_that_are_too_deep_or_too_costly_stay_conditional() {
    let (nested, chained) = ("(".repeat(50_000), format!("1{}", " + 1".repeat(50_000)));
    let doubling = format!("[a]{}.any()", ".select($ + $)".repeat(60));
    let sharing = format!("[a]{}.flatten().any()", ".select([$, $])".repeat(60));
    let run = deploy(&with_conditions(&[&nested, &chained, &doubling, &sharing]));
    assert_eq!([0, 1, 2, 3].map(|number| verdict(&run, "other", number)), ["?"; 4]);
}
