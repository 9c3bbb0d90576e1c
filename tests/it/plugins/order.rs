//! The task graph.

use std::collections::{BTreeMap, BTreeSet};

use insta::assert_snapshot;

use super::{deploy, items, site, words};
use crate::support::{Fixture, Run, dedent};

/// Two nodes with the role `x`, one with `y`, and these tasks in the plugin `a`.
fn with_tasks(tasks: &str) -> Fixture {
    let fixture = site(
        "
        plugins: [a]
        nodes: {x: {role: x, count: 2}, y: {role: y}}
        #> a/node_roles.yaml
        x: {name: X, description: X}
        y: {name: Y, description: Y}
        ",
    );
    let quiet = "- {id: upload_nodes_info, type: skipped}\n";
    fixture.with("a/deployment_tasks.yaml", &(dedent(tasks) + quiet))
}

/// One line for each wave after the preparation.
fn waves(run: &Run) -> Vec<String> {
    let plan = run.data("deploy/plan.json");
    let shown = |run: &serde_json::Value| {
        format!("{}@{}", run["task"].as_str().unwrap(), words(&run["nodes"]).join(","))
    };
    items(&plan["waves"])
        .filter(|wave| !wave["runs"][0]["task"].as_str().unwrap().ends_with("/scripts"))
        .map(|wave| items(&wave["runs"]).map(shown).collect::<Vec<_>>().join(" "))
        .collect()
}

#[test]
fn requires_holds_on_one_node_and_cross_depends_between_nodes() {
    let fixture = with_tasks(
        "
        - {id: p, type: reboot, version: 2.0.0, roles: [x]}
        - {id: q, type: reboot, version: 2.0.0, roles: [y], requires: [p]}
        ",
    );
    assert_eq!(waves(&deploy(&fixture)), ["p@x-1,x-2 q@y"]);
    for (edge, expected) in [
        ("cross-depends: [{name: p}]", &["p@x-1,x-2", "q@y"][..]),
        ("cross-depends: [{name: '/[pq]$/', policy: any}]", &["p@x-1,x-2", "q@y"]),
        ("cross-depended-by: [{name: p, role: [x]}]", &["q@y", "p@x-1,x-2"]),
        ("cross-depends: [{name: p, role: self}]", &["p@x-1,x-2 q@y"]),
        ("cross-depends: [{name: p, role: [y]}]", &["p@x-1,x-2 q@y"]),
        ("cross-depends: [{name: '/.*/', role: null}]", &["p@x-1,x-2 q@y"]),
    ] {
        let edited = fixture.clone().edit("a/deployment_tasks.yaml", "requires: [p]", edge);
        assert_eq!(waves(&deploy(&edited)), expected, "{edge}");
    }
}

#[test]
fn a_regex_is_anchored_at_its_start_and_never_selects_the_admin_node() {
    let fixture = with_tasks(
        "
        - {id: start, type: reboot, roles: '/zz|x/', required_for: [deploy_end]}
        - {id: inside, type: reboot, roles: '/ong/'}
        - {id: all, type: reboot, roles: '/.*/', requires: [deploy_end]}
        - {id: admin, type: reboot, roles: master, required_for: [deploy_start]}
        ",
    );
    let fixture = fixture.edit("a/node_roles.yaml", "y:", "long:").set("nodes.y.role", "long");
    assert_eq!(waves(&deploy(&fixture)), ["admin@master", "start@x-1,x-2", "all@x-1,x-2,y"]);
}

#[test]
fn a_false_condition_skips_the_task_and_keeps_its_edges() {
    let run = deploy(&with_tasks(
        "
        - {id: r, type: reboot, roles: [y], requires: [q], condition: {yaql_exp: $.debug}}
        - {id: q, type: reboot, roles: [y], cross-depends: [{name: p}], condition: 'settings:a.gone.value'}
        - {id: p, type: reboot, roles: [x]}
        ",
    ));
    assert_eq!(waves(&run), ["p@x-1,x-2", "r@y"]);
    let tasks = &run.data("deploy/plan.json")["tasks"];
    assert_eq!(tasks["q"]["type"], "skipped");
    assert_eq!(
        (&tasks["r"]["conditional"], &tasks["r"]["condition"]),
        (&true.into(), &"$.debug".into())
    );
}

#[test]
fn only_tasks_without_a_version_follow_the_order_of_groups() {
    let fixture = with_tasks(
        "
        - {id: gx, type: group, role: [x], requires: [gy], parameters: {strategy: {type: one_by_one}}}
        - {id: gy, type: group, role: [y], requires: [deploy_start], tasks: [t]}
        - {id: t, type: reboot, groups: [gx]}
        ",
    );
    let run = deploy(&fixture);
    assert_eq!(waves(&run), ["t@y", "t@x-1,x-2"]);
    assert!(run.file("deploy/plan.txt").contains("t on x-1, x-2, 1 at a time"));
    let both = fixture.clone().set("nodes.y.role", "[x, y]");
    assert_eq!(waves(&deploy(&both)), ["t@y", "t@x-1,x-2"]);
    let newer =
        fixture.edit("a/deployment_tasks.yaml", "groups: [gx]", "groups: [x], version: 2.0.0");
    assert_eq!(waves(&deploy(&newer)), ["t@x-1,x-2,y"]);
}

#[test]
fn legacy_tasks_go_by_priority_then_plugin_then_position() {
    let task = |role, stage| {
        format!("- {{role: {role}, stage: {stage}, type: reboot, parameters: {{timeout: 1}}}}\n")
    };
    let (post, pre) = ("post_deployment", "pre_deployment");
    let fixture =
        with_tasks("- {id: t, type: reboot, roles: [y], required_for: [pre_deployment_end]}")
            .set("plugins", "[b, a]")
            .with(
                "a/tasks.yaml",
                &[task("[x]", post), task("[y]", post), task("[x]", pre)].concat(),
            )
            .with(
                "b/tasks.yaml",
                &[task("[y]", post), task("[none]", post), task("[y]", "post_deployment/-0.5")]
                    .concat(),
            );
    assert_eq!(
        waves(&deploy(&fixture)),
        [
            "t@y",
            "a/pre_deployment/3@x-1,x-2",
            "b/post_deployment/3@y",
            "a/post_deployment/1@x-1,x-2",
            "a/post_deployment/2@y",
            "b/post_deployment/1@y"
        ]
    );
}

#[test]
fn a_cycle_shows_each_edge_once() {
    let run = deploy(&with_tasks(
        "
        - {id: p, type: reboot, roles: '*', requires: [r, elsewhere]}
        - {id: q, type: skipped, roles: '*', requires: [p], required_for: [r]}
        - {id: r, type: reboot, roles: '*'}
        ",
    ));
    assert_snapshot!(run.human());
}

#[test]
fn a_task_waits_for_itself_only_on_other_nodes() {
    let fixture =
        with_tasks("- {id: p, type: reboot, roles: '*', cross-depends: [{name: p, role: y}]}");
    assert_eq!(waves(&deploy(&fixture)), ["p@y", "p@x-1,x-2"]);
    assert_eq!(deploy(&fixture.set("nodes.y.count", "2")).codes(), ["task-cycle"]);
}

#[test]
fn the_plan_grows_in_step_with_the_nodes() {
    let fixture = with_tasks(
        "
        - {id: p, type: reboot, roles: [x]}
        - {id: q, type: reboot, roles: [x], cross-depends: [{name: p}]}
        ",
    );
    let size =
        |count| deploy(&fixture.clone().set("nodes.x.count", count)).file("deploy/plan.json").len();
    assert!(size("800") < 4 * size("200"));
}

/// Random acyclic graphs, against the rules spelt out node by node.
#[test]
fn every_edge_is_honoured_and_no_node_runs_two_tasks_at_once() {
    let mut random = fastrand::Rng::with_seed(8);
    for _ in 0..40 {
        let (mut lines, mut edges) = (Vec::new(), Vec::new());
        for task in 0..8 {
            let mut earlier = |is_local| -> Vec<usize> {
                let chosen: Vec<_> = (0..task).filter(|_| random.u8(..4) == 0).collect();
                edges.extend(chosen.iter().map(|&first| (first, task, is_local)));
                chosen
            };
            let local: Vec<_> = earlier(true).iter().map(|it| format!("t{it}")).collect();
            let cross: Vec<_> =
                earlier(false).iter().map(|it| format!("{{name: t{it}}}")).collect();
            let (local, cross, roles) =
                (local.join(", "), cross.join(", "), ["x", "y", "x, y"][random.usize(..3)]);
            lines.push(format!("- {{id: t{task}, type: reboot, roles: [{roles}], requires: [{local}], cross-depends: [{cross}]}}"));
        }
        random.shuffle(&mut lines);
        let run = deploy(&with_tasks(&lines.join("\n")));
        let mut wave_of = BTreeMap::new();
        for node in ["x-1", "x-2", "y"] {
            let (file, mut used) =
                (run.data(&format!("deploy/nodes/{node}.json")), BTreeSet::new());
            for step in items(&file["steps"]).filter(|step| step["task"] != "a/scripts") {
                let wave = step["wave"].as_u64().unwrap();
                assert!(used.last() < Some(&wave) && used.insert(wave), "{lines:#?}");
                wave_of.insert(
                    (step["task"].as_str().unwrap()[1..].parse::<usize>().unwrap(), node),
                    wave,
                );
            }
        }
        for ((&(first, one), before), (&(then, other), after)) in
            wave_of.iter().flat_map(|it| wave_of.iter().map(move |other| (it, other)))
        {
            let is_ordered = edges.contains(&(first, then, false))
                || (one == other && edges.contains(&(first, then, true)));
            assert!(
                !is_ordered || before < after,
                "t{first} on {one}, t{then} on {other}: {lines:#?}"
            );
        }
    }
}
