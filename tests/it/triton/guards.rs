//! What keeps the tasks, and `apply.sh`, from destroying a VM or a dataset unasked.

use serde_json::json;

use super::changes::{after, change};
use super::{SECOND_SERVER, summaries, tasks};

#[test]
fn each_task_that_deletes_a_vm_or_a_disk_says_so() {
    for (old, new, loss) in [
        ("web: {}, old: {}", "web: {}", "deletes old with all its disks"),
        ("web: {disks: [9GiB, 5GiB]}", "web: {disks: [9GiB]}", "deletes the disk"),
    ] {
        let first = &tasks(&change(old, new))[0];
        assert_eq!(first["impact"], json!("destructive"));
        assert!(first["loss"].as_str().is_some_and(|text| text.starts_with(loss)), "{first}");
    }
}

#[test]
fn with_several_compute_nodes_a_vm_is_found_before_it_is_destroyed() {
    let fixture = after("web: {}, old: {}", "web: {}");
    let run = fixture.set("triton.compute_nodes.cn2", SECOND_SERVER).emit("triton");
    assert_eq!(summaries(&run), ["find old", "destroy old"]);
}
