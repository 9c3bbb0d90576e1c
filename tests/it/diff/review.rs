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
    assert_snapshot!(comment(&larger), @"");
    assert_snapshot!(comment(&fleet("domain: example.net").edit("rackc.yaml", "132", "120")), @"");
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
    assert_snapshot!(ran.stdout + &ran.stderr, @"");
}

#[test]
fn the_projects_approval_counts_only_when_it_is_added() {
    let approving =
        |site: Fixture| site.edit("rackc.yaml", "name: shop", "name: shop\napprove: [db, web]");
    let status = |old: &Fixture| diff(old, &approving(harmful()), "--fail-on destructive").status;
    assert_eq!([status(&project(SITE)), status(&approving(project(SITE)))], [0, 1]);
}
