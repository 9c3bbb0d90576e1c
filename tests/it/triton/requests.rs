use super::{SECOND_SERVER, site, tasks};
use crate::support::{Fixture, dedent};

fn asking(requests: &str) -> Fixture {
    site("nodes: {web: {}, switch: {status: decommissioned}}")
        .set("triton.requests", &dedent(requests))
}

#[test]
fn each_task_has_the_parameters_that_the_agent_reads() {
    let run = asking(
        "
        - {task: machine_boot, node: web}
        - {task: machine_shutdown, node: web, timeout: 30}
        - {task: machine_reboot, node: web, force: true}
        - {task: machine_create_image, node: web, image: {name: web, version: 1.0, imgapi_url: 'http://imgapi.example.net'}}
        - {task: zfs_create_dataset, dataset: zones/a}
        - {task: zfs_set_properties, dataset: zones/a, properties: {atime: off}}
        - {task: zfs_get_properties, dataset: zones/a, property_names: [atime]}
        - {task: zfs_snapshot_dataset, dataset: zones/a, snapshot: one}
        - {task: zfs_rollback_dataset, dataset: zones/a, snapshot: one}
        - {task: zfs_clone_dataset, dataset: zones/a, snapshot: one, to: zones/b}
        - {task: zfs_rename_dataset, dataset: zones/b, to: zones/c}
        - {task: zfs_destroy_dataset, dataset: zones/c}
        - {task: zfs_destroy_dataset, dataset: zones/a, snapshot: one}
        - {task: zfs_list_datasets}
        - {task: zfs_list_pools, node: web}
        ",
    )
    .emit("triton");
    let lines: Vec<_> = tasks(&run)[2..]
        .iter()
        .map(|it| format!("{} {}", it["impact"], it["http"]["body"]))
        .collect();
    insta::assert_snapshot!(lines.join("\n"), @r#"
    "live" {"task":"machine_boot","params":{"uuid":"efbb4d06-b117-33ad-869d-38949cfb3b02","idempotent":true}}
    "reboot" {"task":"machine_shutdown","params":{"uuid":"efbb4d06-b117-33ad-869d-38949cfb3b02","idempotent":true,"timeout":30}}
    "reboot" {"task":"machine_reboot","params":{"uuid":"efbb4d06-b117-33ad-869d-38949cfb3b02","idempotent":true,"force":true}}
    "reboot" {"task":"machine_shutdown","params":{"uuid":"efbb4d06-b117-33ad-869d-38949cfb3b02","idempotent":true}}
    "reboot" {"task":"machine_create_image","params":{"uuid":"efbb4d06-b117-33ad-869d-38949cfb3b02","compression":"gzip","incremental":false,"imgapi_url":"http://imgapi.example.net","manifest":{"uuid":"addf5509-a807-3549-9dd8-7888e226ca49","owner":"930896af-0000-4000-8000-000000000001","name":"web","version":"1.0"}}}
    "live" {"task":"zfs_create_dataset","params":{"dataset":"zones/a"}}
    "live" {"task":"zfs_set_properties","params":{"dataset":"zones/a","properties":{"atime":"off"}}}
    "live" {"task":"zfs_get_properties","params":{"dataset":"zones/a","properties":["atime"]}}
    "live" {"task":"zfs_snapshot_dataset","params":{"dataset":"zones/a@one"}}
    "destructive" {"task":"zfs_rollback_dataset","params":{"dataset":"zones/a@one"}}
    "live" {"task":"zfs_clone_dataset","params":{"snapshot":"zones/a@one","dataset":"zones/b"}}
    "live" {"task":"zfs_rename_dataset","params":{"dataset":"zones/b","newname":"zones/c"}}
    "destructive" {"task":"zfs_destroy_dataset","params":{"dataset":"zones/c"}}
    "destructive" {"task":"zfs_destroy_dataset","params":{"dataset":"zones/a@one"}}
    "live" {"task":"zfs_list_datasets","params":{}}
    "live" {"task":"zfs_list_pools","params":{}}
    "#);
}

#[test]
fn a_repeated_request_has_an_id_of_its_own() {
    let found = tasks(
        &asking("[{task: machine_reboot, node: web}, {task: machine_reboot, node: web}]")
            .emit("triton"),
    );
    assert_ne!(found[2]["id"], found[3]["id"]);
}

#[test]
fn a_wrong_request_gives_one_diagnostic() {
    let cases = [
        ("{task: machine_boot}", "missing-key"),
        ("{task: machine_boot, node: wbe}", "unknown-name"),
        ("{task: machine_boot, node: switch}", "invalid-value"),
        ("{task: machine_boot, node: web, force: true}", "no-effect"),
        ("{task: machine_bot, node: web}", "invalid-value"),
        ("{task: zfs_destroy_dataset, node: web, dataset: zones}", "invalid-value"),
        ("{task: zfs_destroy_dataset, node: web, dataset: zones/a@b}", "invalid-value"),
        (
            "{task: zfs_destroy_dataset, node: web, dataset: zones/a, snapshot: '@b'}",
            "invalid-value",
        ),
        ("{task: zfs_rollback_dataset, node: web, dataset: zones/a}", "missing-key"),
        ("{task: zfs_list_pools}", "missing-key"),
        ("{task: zfs_list_pools, compute_node: cn9}", "unknown-name"),
    ];
    for (request, code) in cases {
        let fixture =
            asking(&format!("[{request}]")).set("triton.compute_nodes.cn2", SECOND_SERVER);
        assert_eq!(fixture.emit("triton").codes(), [code], "{request}");
    }
}
