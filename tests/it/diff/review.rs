//! What a pull request shows, and what lets it pass.

use insta::assert_snapshot;

use super::{SITE, diff};
use crate::support::{Fixture, project};

fn fleet(settings: &str) -> Fixture {
    project(&format!(
        "networks: {{lan: {{cidr: 10.0.0.0/16}}}}\nnodes: {{web: {{count: 132, networks: [lan]}}}}\n{settings}"
    ))
}

#[test]
fn one_change_to_many_nodes_is_one_row() {
    let comment = |new: &Fixture| diff(&fleet(""), new, "--format markdown").stdout;
    let larger = fleet("defaults: {memory: 4GiB}").edit(
        "rackc.yaml",
        "}}\ndefaults",
        "}, web-7: {memory: 1GiB}}\ndefaults",
    );
    assert_snapshot!(comment(&larger), @r"
    **rackc diff:** 0 to add, 132 to change, 0 to remove. 132 need a reboot.

    | Impact | Action | What | Details |
    |---|---|---|---|
    | needs a reboot | change | 131 nodes: `web-1` to `web-6`, `web-8` to `web-132` | `~ machine.memory: 2GiB -> 4GiB` |
    | needs a reboot | change | node `web-7` | `~ machine.memory: 2GiB -> 1GiB` |
    ");
    assert_snapshot!(comment(&fleet("domain: example.net").edit("rackc.yaml", "132", "120")), @r"
    **rackc diff:** 0 to add, 121 to change, 12 to remove. 12 destroy data.

    | Impact | Action | What | Details |
    |---|---|---|---|
    | **destroys data:** the node goes, with its disks | remove | 12 nodes: `web-121` to `web-132` | The values differ. For `web-121`:<br>`- addresses.lan: ip 10.0.0.122, port eth0`<br>`- disks.system: device /dev/vda, size 20GiB` |
    | live; running guests never receive it | change | site `site` | `~ domain: site.internal -> example.net` |
    | live; running guests never receive it | change | 120 nodes: `web-1` to `web-120` | The values differ. For `web-1`:<br>`~ fqdn: web-1.site.internal -> web-1.example.net` |
    ");
}

/// `db` goes, and `web` loses part of a disk and gets another system.
fn harmful() -> Fixture {
    let edits = [("  db: {", "  # db: {"), ("50GiB", "40GiB"), ("rocky9", "rocky10")];
    edits.iter().fold(project(SITE), |site, (old, new)| site.edit("rackc.yaml", old, new))
}

#[test]
fn the_gate_passes_for_what_is_approved_alone() {
    for (names, status) in [
        ("db,web", 0),
        ("node/db,w*:disks.data,web:os", 0),
        ("web", 1),
        ("db,web:disks.data", 1),
        ("db,web:disks.dat,web:os", 1),
        ("db:disks,db:addresses,web", 1),
        ("network/db,web", 1),
    ] {
        let ran =
            diff(&project(SITE), &harmful(), &format!("--fail-on destructive --approve {names}"));
        assert_eq!(ran.status, status, "{names}");
    }
    let ran = diff(&project(SITE), &harmful(), "--fail-on destructive --approve db,web:os,wbe");
    assert_snapshot!(ran.stdout + &ran.stderr, @r"
    - node db  [destroys data: the node goes, with its disks; approved]
        - addresses.lan: ip 10.0.0.11, port eth0
        - disks.system: device /dev/vda, size 20GiB
    ~ node web
        ~ disks.data.volume.size: 50GiB -> 40GiB  [destroys data: the disk shrinks]
        ~ os.name: rocky9 -> rocky10  [destroys data: installing the node erases its disks; approved]
        ~ os.enterprise_linux: 9 -> 10  [destroys data: installing the node erases its disks; approved]
        ! Heat cannot shrink `data`: remove it in an update of its own
    `wbe` is approved, but is no change.
    0 to add, 1 to change, 1 to remove. 2 destroy data. 1 is approved.
    If this is intended, approve `web:disks.data.volume.size` with `--approve`.
    ");
}

#[test]
fn the_projects_approval_counts_only_when_it_is_added() {
    let approving =
        |site: Fixture| site.edit("rackc.yaml", "name: shop", "name: shop\napprove: [db, web]");
    let status = |old: &Fixture| diff(old, &approving(harmful()), "--fail-on destructive").status;
    assert_eq!([status(&project(SITE)), status(&approving(project(SITE)))], [0, 1]);
}
