use serde_json::{Value, json};

use super::{SITE, changes, diff, edited};
use crate::support::{Fixture, project};

fn changed() -> Fixture {
    edited("50GiB", "40GiB").edit("rackc.yaml", "tier: gold", "tier: 'a|`b`<c>'").edit(
        "rackc.yaml",
        "db: {role: store",
        "api: {role: app",
    )
}

fn printed(format: &str) -> String {
    diff(&project(SITE), &changed(), &format!("--format {format}")).stdout
}

#[test]
fn for_people() {
    insta::assert_snapshot!(printed("human"), @r"
    + node api  [live]
        + addresses.lan: ip 10.0.0.11, port eth0
        + disks.system: device /dev/vda, size 20GiB
        ! Heat cannot use 10.0.0.11 while `db` has it: use `heat/stack.py apply`
    - node db  [destroys data: the node goes, with its disks]
        - addresses.lan: ip 10.0.0.11, port eth0
        - disks.system: device /dev/vda, size 20GiB
    ~ node web
        ~ attributes.tier: gold -> a|`b`<c>  [live]
        ~ disks.data.volume.size: 50GiB -> 40GiB  [destroys data: the disk shrinks]
        ! Heat cannot shrink `data`: remove it in an update of its own
    ~ balancer front
        + listeners.front.backends.api: ip 10.0.0.11, port 8080  [live]
    ");
    insta::assert_snapshot!(printed("short"), @r"
    + node api  [live]
        ! Heat cannot use 10.0.0.11 while `db` has it: use `heat/stack.py apply`
    - node db  [destroys data: the node goes, with its disks]
    ~ node web  [destroys data: the disk shrinks]
        ! Heat cannot shrink `data`: remove it in an update of its own
    ~ balancer front  [live]
    ");
    insta::assert_snapshot!(printed("markdown"), @r"
    **rackc diff:** 1 to add, 2 to change, 1 to remove. 2 destroy data.

    | Impact | Action | What | Details |
    |---|---|---|---|
    | **destroys data:** the node goes, with its disks | remove | node `db` | `- addresses.lan: ip 10.0.0.11, port eth0`<br>`- disks.system: device /dev/vda, size 20GiB` |
    | **destroys data:** the disk shrinks | change | node `web` | `~ disks.data.volume.size: 50GiB -> 40GiB`<br>`` ~ attributes.tier: gold -> a\|`b`<c> ``<br>Heat cannot shrink `data`: remove it in an update of its own |
    | live | add | node `api` | `+ addresses.lan: ip 10.0.0.11, port eth0`<br>`+ disks.system: device /dev/vda, size 20GiB`<br>Heat cannot use 10.0.0.11 while `db` has it: use `heat/stack.py apply` |
    | live | change | balancer `front` | `+ listeners.front.backends.api: ip 10.0.0.11, port 8080` |
    ");
}

#[test]
fn json_has_the_values_of_the_ir() {
    let found = changes(&project(SITE), &edited("50GiB", "40GiB"));
    let detail = json!({
        "path": ["disks", "data", "volume", "size"], "old": 50u64 << 30, "new": 40u64 << 30,
        "action": "change", "impact": "destructive", "reason": "the disk shrinks",
        "misses_guests": false,
    });
    let change = json!({
        "kind": "node", "name": "web", "action": "change", "impact": "destructive",
        "reason": "the disk shrinks", "details": [detail], "forbidden": null,
        "misses_guests": false,
        "obstacle": "Heat cannot shrink `data`: remove it in an update of its own",
    });
    assert_eq!(found, [change]);
}

#[test]
fn annotations_point_into_the_model_that_has_the_thing() {
    let log: Value = serde_json::from_str(&printed("sarif")).unwrap();
    let results = log["runs"][0]["results"].as_array().unwrap().iter().map(|result| {
        let place = &result["locations"][0]["physicalLocation"];
        format!(
            "{} {} {}",
            result["ruleId"], place["artifactLocation"]["uri"], place["region"]["startLine"]
        )
    });
    insta::assert_snapshot!(results.collect::<Vec<_>>().join("\n"), @r#"
    "destructive-change" "old/rackc.yaml" 12
    "site-change" "new/rackc.yaml" 12
    "destructive-change" "new/rackc.yaml" 5
    "site-change" "new/rackc.yaml" 14
    "#);
    assert!(
        printed("github").starts_with("::warning title=destructive-change,file=old/rackc.yaml")
    );
}

#[test]
fn a_long_comment_is_cut_after_the_worst() {
    let old = project("nodes: {web: {count: 900}, zebra: {}}");
    let unlike =
        (1..=900).map(|number| format!("web-{number}: {{attributes: {{key{number}: value}}}}, "));
    let new = project(&format!("nodes: {{{}}}", unlike.collect::<String>()));
    let ran = diff(&old, &new, "--format markdown");
    assert!(ran.stdout.len() < 65_536);
    assert!(ran.stdout.lines().nth(4).unwrap().contains("`zebra`"));
    assert!(ran.stdout.ends_with("more changes. `rackc diff` lists them all.\n"));
}
