//! `extends`

use crate::support::{Fixture, project, rackc};

fn folder(staging: &str) -> Fixture {
    let base = "
        name: shop
        networks: {lan: {cidr: 10.0.0.0/24}}
        defaults: {networks: [lan]}
        inventory: nodes.csv
        nodes: {web: {count: 3, memory: 8GiB}, backup.example.net: {}}
        #> nodes.csv
        name
        db
    ";
    project(base).with("staging.yaml", staging)
}

const STAGING: &str = "
    extends: rackc.yaml
    name: shop-staging
    without: [nodes.backup.example.net]
    nodes: {web: {count: 1}}
";

#[test]
fn a_variant_changes_its_base_and_has_its_own_lock() {
    let folder = folder(STAGING).on_disk();
    let read = |name: &str| std::fs::read_to_string(folder.path().join(name)).unwrap();
    assert_eq!(rackc(&folder, "compile -t ir").status, 0);
    let production = read("rackc.lock");
    let ran = rackc(&folder, "compile staging.yaml -t ir -o staging --deny-warnings");
    assert!(ran.status == 0 && !ran.stderr.contains("lock-"), "{}", ran.stderr);
    assert_eq!(read("rackc.lock"), production);
    insta::assert_snapshot!(read("staging.yaml.lock"), @r#"
    # rackc compile keeps this file, so that nothing moves when the model changes.
    # Commit it. Delete an entry to have it allocated afresh.
    version: 1
    project: staging.yaml
    networks:
      lan:
        subnet: 10.0.0.0/24
    nodes:
      db:
        addresses:
          lan: "10.0.0.3"
      web-1:
        addresses:
          lan: "10.0.0.2"
    # End of the lock file.
    "#);
    assert!(read("staging/ir/model.json").contains("8589934592"));

    // Production goes on writing its own file, however much it changes.
    assert_eq!(rackc(&folder, "compile -t ir --set networks.lan.cidr=10.7.0.0/24").status, 0);
    assert!(read("rackc.lock").contains("10.7.0.0/24"));
}

#[test]
fn paths_start_at_the_file_that_holds_them() {
    let nested = folder("").with("qa/rackc.yaml", "{extends: ../rackc.yaml, name: qa}");
    let run = nested.option(|options| options.model = "qa".into()).emit("ir");
    assert_eq!(super::node(&run.ir(), "db")["fqdn"], "db.qa.internal");
    assert_eq!(run.0.lock_file().unwrap().path.to_str(), Some("qa/rackc.lock"));
}

#[test]
fn mistakes_in_a_variant_are_located() {
    let said = [
        "extends: rackc.yaml",
        "{extends: staging.yaml, name: s}",
        "{extends: missing.yaml, name: s}",
        "{extends: nodes.csv, name: s}",
        "{extends: rackc.yaml, name: s, without: [nodes.wbe]}",
        "{nodes: {a: {}}, without: [nodes]}",
    ];
    let compile =
        |text| folder(text).option(|options| options.model = "staging.yaml".into()).emit("ir");
    insta::assert_snapshot!(said.map(|text| compile(text).short()).concat(), @r"
    staging.yaml:1:10: warning[inconsistent]: this variant has the name of the site that it extends
    staging.yaml:1:11: error[invalid-value]: the project ends up extending itself
    staging.yaml:1:11: error[unreadable-file]: cannot read `missing.yaml`: there is no such file
    nodes.csv:1:1: error[wrong-type]: this needs a mapping here, but has a single value
    staging.yaml:1:42: error[unknown-name]: there is no key named `wbe`
    staging.yaml:1:28: error[invalid-value]: there is nothing to take this from
    ");
}

#[test]
fn a_variant_has_its_own_output_folder() {
    let folder = folder(STAGING).on_disk();
    for arguments in
        ["compile", "compile staging.yaml", "compile --check", "compile staging.yaml --check"]
    {
        assert_eq!(rackc(&folder, &format!("{arguments} -t ir")).status, 0, "{arguments}");
    }
    assert!(folder.path().join("out/variants/staging/ir/model.json").exists());
}

#[test]
fn a_variant_that_missed_a_rename_is_told() {
    let renamed = folder(STAGING)
        .edit("nodes.csv", "db", "pg")
        .with(
            "rackc.lock",
            "{version: 1, nodes: {pg: {addresses: {lan: 10.0.0.9}}}, identities: {pg: db}}",
        )
        .with("staging.yaml.lock", "{version: 1, nodes: {db: {addresses: {lan: 10.0.0.9}}}}")
        .option(|options| options.model = "staging.yaml".into());
    assert_eq!(renamed.emit("ir").codes(), ["missed-rename"]);
    assert_eq!(renamed.set("nodes.pg.renamed_from", "db").emit("ir").short(), "");
}
