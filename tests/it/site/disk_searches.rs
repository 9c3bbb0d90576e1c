//! Telling disks apart. `tests/install/storage_cases.yaml` runs the same searches on stand-in disks.

use insta::assert_snapshot;

use crate::support::project;

fn searches(disks: &str) -> String {
    let node = format!("{{os: rocky9, virtual: false, networks: [lan], disks: [{disks}]}}");
    let run = project(&format!("networks: {{lan: {{}}}}\nnodes:\n  a: {node}")).emit("kickstart");
    let calls = run.file("kickstart/a.ks").split_inclusive('\n');
    let calls: String = calls.filter(|line| line.contains("claim_disks ")).collect();
    format!("{disks}\n{calls}{}", run.short())
}

#[test]
fn a_disk_that_is_kept_is_not_taken_for_one_that_is_cleared() {
    let cases = [
        "{size: 960GB, find: {size: 960GB}}, {size: 960GB, find: {size: 960GB}}",
        "{size: 960GB, raid: 1}, 960GB, 4TB",
        "{size: 960GB, raid: 1}, {size: 960GB, find: {serial: D1}}",
        "{size: 960GB, find: {size: 960GB, rotational: false}}, {size: 960GB, find: {rotational: true}}",
    ];
    assert_snapshot!(cases.map(searches).join("\n"));
}

#[test]
fn sizes_tell_disks_with_one_find_apart() {
    let said = searches(
        "{size: 480GB, find: &ssd {rotational: false}}, {size: 4TB, find: *ssd, partitions: [{mount: /srv}]}",
    );
    assert!(said.contains("claim_disks 1 '' SIZE=480000000000 ROTA=0\n"), "{said}");
}

#[test]
fn a_search_that_cannot_succeed_is_reported() {
    assert!(searches("{size: 480GB, raid: 1, find: /dev/sda}").contains("but /dev/sda is one"));
    assert!(searches("{size: 8TB, find: {size: 480GB}}").contains("but looks for a disk of"));
    assert!(!searches("{size: 20GB, find: {size: 480GB}}").contains("warning"));
}
