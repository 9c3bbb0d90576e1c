//! Snapshots, and suspending.

use super::guards::in_use;
use super::lab::Lab;

const DISK: &str = "host/content/lab_web_data";

fn states(lab: &Lab) -> [String; 2] {
    ["web", "db"].map(|node| {
        let table = lab.succeed(&format!("status {node}")).stdout;
        table.lines().last().unwrap().split_whitespace().nth(1).unwrap().to_owned()
    })
}

/// Whether every command of one kind comes before the first of another.
fn precedes(changes: &str, earlier: &str, later: &str) -> bool {
    changes.rfind(earlier).unwrap() < changes.find(later).unwrap()
}

#[test]
fn no_guest_runs_while_another_is_saved_or_reverted() {
    let lab = in_use();
    lab.succeed("snapshot one");
    let changes = lab.take_changes();
    assert!(precedes(&changes, "suspend", "save") && precedes(&changes, "restore", "resume"));
    lab.write(DISK, "later");
    lab.succeed("revert one");
    let changes = lab.take_changes();
    assert!(precedes(&changes, "destroy", "vol-delete") && precedes(&changes, "restore", "resume"));
    assert_eq!(
        (lab.read(DISK), states(&lab)),
        ("precious".into(), ["running", "running"].map(String::from))
    );
}

#[test]
fn a_snapshot_that_fails_leaves_the_guests_running_and_cannot_be_reverted_to() {
    let lab = in_use();
    lab.write("host/fails-vol-clone", "");
    assert_eq!(lab.run(&["snapshot", "one"], &[]).status, 1);
    assert_eq!(states(&lab), ["running", "running"]);
    lab.refuse("revert one", "there is no snapshot one");
    std::fs::remove_file(lab.path("host/fails-vol-clone")).unwrap();
    lab.succeed("snapshot one");
}

#[test]
fn a_guest_that_is_half_reverted_is_not_started() {
    let lab = in_use();
    lab.succeed("snapshot one");
    lab.write("host/fails-vol-clone", "");
    assert_eq!(lab.run(&["revert", "one"], &[]).status, 1);
    for verb in ["start", "create", "apply", "restart", "snapshot two", "delete-snapshot one"] {
        lab.refuse(verb, "web was left halfway through a revert");
    }
    std::fs::remove_file(lab.path("host/fails-vol-clone")).unwrap();
    lab.succeed("revert one");
    lab.succeed("start");
    assert_eq!(lab.read("host/content/lab_web_system"), "precious");
}

#[test]
fn a_suspended_guest_stays_so() {
    let lab = in_use();
    lab.succeed("suspend db");
    lab.succeed("snapshot one");
    assert_eq!(states(&lab), ["running", "paused"]);
    lab.refuse("wait db", "db is suspended");
    assert!(lab.succeed("resume").stderr.contains("the clock of db is behind"));
    assert_eq!(states(&lab), ["running", "running"]);
}

#[test]
fn a_snapshot_is_for_the_named_nodes_alone() {
    let lab = in_use();
    lab.succeed("snapshot one db");
    lab.succeed("snapshot one.1");
    lab.write(DISK, "later");
    lab.refuse("snapshot one", "db already has a snapshot one");
    lab.refuse("revert one web db", "does not hold web");
    assert!(lab.succeed("revert one").stderr.contains("left alone: web"));
    assert_eq!(lab.read(DISK), "later");
    lab.succeed("delete-snapshot one");
    let table = lab.succeed("snapshots").stdout;
    assert!(
        table.lines().count() == 2 && table.contains("one.1") && table.ends_with("db web\n"),
        "{table}"
    );
}

#[test]
fn a_disk_that_is_not_the_labs_stops_a_snapshot() {
    let lab = in_use();
    lab.edit("host/started/lab_web", "/pool/lab_web_data", "/home/my disk");
    lab.refuse("snapshot one", "web has a disk my disk that is not this lab's");
}

#[test]
fn erase_leaves_no_snapshot() {
    let lab = in_use();
    lab.succeed("snapshot one");
    lab.succeed("erase web");
    assert!(!lab.objects().keys().any(|name| name.contains("lab_web")), "{:?}", lab.objects());
    std::fs::remove_file(lab.path("host/domain/lab_db")).unwrap();
    lab.change_model("lab.yaml", "{name: db,", "{name: other,");
    lab.succeed("erase");
    assert!(!lab.objects().keys().any(|name| name.starts_with("volume/")), "{:?}", lab.objects());
}

#[test]
fn a_snapshot_needs_a_plain_name() {
    let lab = in_use();
    for arguments in [&["snapshot"][..], &["revert", "a@b"], &["delete-snapshot", "../a"]] {
        assert_eq!(lab.run(arguments, &[]).status, 2, "{arguments:?}");
    }
}

#[test]
fn memory_that_lies_on_disk_is_not_passed_over() {
    let lab = in_use();
    lab.succeed("destroy web");
    lab.write("host/saved-lab_web", "");
    lab.refuse("snapshot one", "the host has saved the memory of web");
    lab.write("host/fails-restore", "");
    lab.write("host/fails-resume", "");
    assert_eq!(lab.run(&["snapshot", "one", "db"], &[]).status, 1);
    lab.refuse("snapshot one db", "a snapshot that broke off has the memory of db");
}

#[test]
fn revert_minds_only_the_changes_to_networks_that_were_applied() {
    let lab = in_use();
    lab.succeed("snapshot one");
    lab.change_model("lab.yaml", "lan: {address_pool", "new: {}\n          lan: {address_pool");
    lab.change_model("lab.yaml", "10.0.0.0/24", "10.9.0.0/24");
    lab.succeed("revert one");
    lab.succeed("apply");
    lab.refuse("revert one", "lab_lan had the address 10.0.0.1 at the snapshot one");
    lab.succeed("revert one --yes");
}
