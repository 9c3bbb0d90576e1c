//! What a plan needs in order to run: scripts, repositories and Fuel's stock tasks.

use serde_json::json;

use super::{deploy, items, site};
use crate::support::{Fixture, Run};

fn with_payload(os: &str) -> Fixture {
    let paths = "deployment_scripts_path: ./scripts, repository_path: repo/";
    site(
        "
        plugins: [a]
        networks: {lan: {cidr: 10.0.0.0/24}}
        nodes:
          master: {networks: [lan], addresses: {lan: 10.0.0.2}}
          used: {role: base-os}
          unused: {role: compute}
        #> a/deployment_tasks.yaml
        - {id: early, type: shell, roles: [base-os, master], required_for: [pre_deployment_start], parameters: {cmd: sh go.sh}}
        #> a/scripts/go.sh
        #> a/repo/Packages
        #> a/repo/tool.rpm
        #> a/repo/Release
        Label: a
        ",
    )
    .edit("a/metadata.yaml", "os: ubuntu", &format!("os: {os}, {paths}"))
}

fn steps(run: &Run, node: &str) -> Vec<String> {
    let node = run.data(&format!("deploy/nodes/{node}.json"));
    items(&node["steps"]).map(|step| step["task"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn scripts_and_packages_reach_a_node_before_any_task() {
    let run = deploy(&with_payload("ubuntu"));
    let first = ["a/scripts", "a/repository", "a/repository-pin", "a/repository-update", "early"];
    assert_eq!(steps(&run, "used")[..5], first);
    assert_eq!(steps(&run, "master"), ["a/scripts", "early"]);
    assert_eq!(steps(&run, "unused")[0], "hiera");
    let plan = run.data("deploy/plan.json");
    let waves = items(&plan["waves"]).map(|wave| &wave["runs"][0]["task"]);
    assert_eq!(waves.take(5).collect::<Vec<_>>(), first);
    let parameters = |id: &str| &plan["tasks"][id]["parameters"];
    assert_eq!(parameters("a/scripts")["src"], "rsync://10.0.0.2:/plugins/a-1.2/scripts/");
    assert_eq!(parameters("a/scripts")["dst"], parameters("early")["cwd"]);
    let source = "deb [trusted=yes] http://10.0.0.2:8080/plugins/a-1.2/repo/ /\n";
    assert_eq!(parameters("a/repository")["data"], source);
}

#[test]
fn centos_gets_a_repository_for_yum_from_the_named_server() {
    let run = deploy(&with_payload("centos").set("cluster.master_ip", "10.9.9.9"));
    assert_eq!(steps(&run, "used")[..3], ["a/scripts", "a/repository", "early"]);
    let written = &run.data("deploy/plan.json")["tasks"]["a/repository"]["parameters"];
    assert!(run.short().contains("`repo/` has packages but no index"));
    assert_eq!(written["path"], "/etc/yum.repos.d/a-1.2.repo");
    assert!(written["data"].as_str().unwrap().contains("baseurl=http://10.9.9.9:8080/plugins/"));
}

fn with_task(task: &str) -> Fixture {
    site("{plugins: [a], nodes: {head: {role: controller}}}").with("a/deployment_tasks.yaml", task)
}

#[test]
fn a_stock_task_joins_the_plan_when_a_plugin_names_it() {
    let task =
        "- {id: t, type: reboot, version: 2.0.0, roles: '*', requires: [neutron-db, sahara-db]}";
    let run = deploy(&with_task(task));
    assert!(!run.codes().contains(&"unknown-task"));
    let order = steps(&run, "head");
    let position = |id| order.iter().position(|step| step == id);
    assert!(position("primary-database") < position("neutron-db"));
    assert!(position("neutron-db") < position("t"));
    assert_eq!(position("nova-db"), None);
    assert_eq!(run.data("deploy/plan.json")["tasks"]["sahara-db"]["type"], "skipped");
}

#[test]
fn the_order_of_a_stock_task_gives_way_to_a_plugin_s() {
    let task = "- {id: t, type: reboot, version: 2.0.0, roles: '*', requires: [nova-db], required_for: [hiera]}";
    let run = deploy(&with_task(task));
    assert_eq!(steps(&run, "head")[..4], ["a/scripts", "nova-db", "t", "hiera"]);
}

#[test]
fn the_stock_tasks_are_ordered_only_against_tasks_that_exist() {
    let text = include_str!("../../../stdlib/roles/stock_tasks.yaml");
    let tasks: serde_json::Value = serde_yaml::from_str(text).unwrap();
    let lists = items(&tasks).flat_map(|task| ["requires", "required_for"].map(|key| &task[key]));
    let named = lists.filter_map(|list| list.as_array()).flatten();
    let ids: Vec<_> = named.chain(items(&tasks).map(|task| &task["id"])).collect();
    let task = json!([{"id": "t", "type": "skipped", "requires": ids}]);
    let run = deploy(&with_task(&task.to_string()));
    assert!(!run.0.has_errors() && !run.codes().contains(&"unknown-task"), "{}", run.short());
}
