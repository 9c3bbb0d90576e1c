//! YAML, its tags, and files as people save them.

mod saved;
mod yaml_meaning;

use insta::assert_snapshot;

use crate::support::{devops, project};

#[test]
fn includes_nest_and_use_the_search_path() {
    let fixture = project(
        "
        nodes: !include parts/nodes.yaml
        #> parts/nodes.yaml
        web: !include small.yaml
        db: !include large.yaml
        #> parts/small.yaml
        cpus: 2
        #> shared/small.yaml
        cpus: 3
        #> shared/large.yaml
        cpus: 16
        ",
    );
    assert_eq!(fixture.emit("ir").codes(), ["unreadable-file"]);
    let ir = fixture.option(|it| it.include_dirs.push("shared".into())).emit("ir").ir();
    assert_eq!([&ir["nodes"][0]["machine"]["cpus"], &ir["nodes"][1]["machine"]["cpus"]], [2, 16]);
}

#[test]
fn an_include_cycle_shows_its_chain() {
    let run = project("nodes: !include a.yaml\n#> a.yaml\nweb: !include b.yaml\n#> b.yaml\nattributes: !include a.yaml").compile();
    assert_snapshot!(run.human());
}

#[test]
fn every_missing_variable_is_reported_once_in_one_run() {
    let run = devops(
        "
        aliases: [!os_env UNUSED]
        env_name: !os_env ENV_NAME
        address_pools: {a: {net: !os_env POOL}, b: {net: !os_env POOL}}
        groups: []
        ",
    );
    assert_snapshot!(run.compile().short());
}

#[test]
fn a_variable_is_a_yaml_document_and_wins_even_when_empty() {
    let ir = project(
        "
        nodes:
          web:
            cpus: !os_env CPUS, 1
            role: !os_env ROLES, a
            pool: !os_env EMPTY, default
            secondary_role: !os_env UNSET, a, b
            attributes:
              !os_env KEY: !os_env QUOTED
            disks: !os_env DISKS
        #> $CPUS=0x10
        #> $ROLES=[app, cache] # two
        #> $EMPTY=
        #> $KEY=owner
        #> $QUOTED='a: b'
        #> $DISKS=!include disks.yaml
        #> disks.yaml
        [1GiB, 2GiB]
        ",
    )
    .emit("ir")
    .ir();
    let node = &ir["nodes"][0];
    assert_eq!(node["machine"]["cpus"], 16);
    assert_eq!(node["roles"], serde_json::json!(["app", "cache"]));
    assert!(node["pool"].is_null());
    assert_eq!(node["secondary_role"], "a, b");
    assert_eq!(node["attributes"]["owner"], "a: b");
    assert_eq!(node["disks"][1]["volume"]["size"], 2u64 << 30);
}

#[test]
fn a_diagnostic_shows_the_variable_alias_and_include_behind_a_value() {
    let run = project(
        "
        nodes: !include nodes.yaml
        #> nodes.yaml
        web: &small
          cpus: !os_env CPUS, 1
        db: *small
        #> $CPUS=two
        ",
    );
    assert_snapshot!(run.compile().human());
}

#[test]
fn one_run_reports_every_mistake_and_each_only_once() {
    let run = project(
        "
        networks:
          lan: {cidr: 10.0.0.0/33}
          wan: {nta: true}
        profiles:
          small: {memory: 2048, networks: [lan, wna]}
        nodes:
          web: {profile: small, count: 30}
          db: {profile: smal, status: alocated}
        ",
    );
    assert_snapshot!(run.compile().short());
}

#[test]
fn a_bmc_password_is_not_needed_and_changes_nothing() {
    let model = "nodes: {web: {bmc: {address: 10.0.0.9, password: !os_env BMC_PW}}}";
    let (unset, set) =
        (project(model).compile(), project(&format!("{model}\n#> $BMC_PW=*s3cret: [")).compile());
    assert_eq!(unset.0.files(), set.0.files());
    assert_eq!(unset.ir()["nodes"][0]["bmc"]["password_variable"], "BMC_PW");
}

#[test]
fn secrets_are_verbatim_private_and_masked() {
    let fixture = project(
        "networks: {lan: {}}\nnodes: {web: {networks: [lan], user_data: !os_env DATA}}\n#> $DATA=#!/bin/sh: hunter2 #x",
    );
    let run = fixture.compile();
    assert_eq!(run.file("cloud-init/web/user-data"), "#!/bin/sh: hunter2 #x");
    for file in run.0.files() {
        assert_eq!(
            file.content.contains("hunter2"),
            file.mode == rackc::FileMode::Private,
            "{:?}",
            file.path
        );
    }
    for broken in [
        "nodes: {web: {bmc: {password: hunter2, prot: 1}}}",
        "nodes:\n  web:\n    bmc:\n      password: hunter2\n     user: x",
        "nodes:\n  web:\n    bmc:\n      user: x\n      password hunter2\n      port: 1",
        "nodes:\n  web:\n    user_data: |\n      hunter2\n   cpus: 1",
        "profiles: {a: {bmc: {password: &p hunter2}}}\nnodes: {web: {bmc: {password: *p}, cpus: x}}",
    ] {
        let run = project(broken).compile();
        assert!(run.0.has_errors() && !run.human().contains("hunter2"), "{}", run.human());
    }
}

#[test]
fn warnings_can_be_allowed_or_denied() {
    let model = "name: a\nname: b\nnodes: {web: {}}";
    assert_eq!(project(model).emit("ir").codes(), ["repeated-key"]);
    assert!(project(model).set("lint.allow", "[repeated-key]").emit("ir").codes().is_empty());
    assert!(project(model).set("lint.deny", "[repeated-key]").emit("ir").0.has_errors());
    assert!(project(model).option(|it| it.deny_warnings = true).emit("ir").paths().is_empty());
    for allowed in
        ["name: b # rackc: allow(repeated-key)", "# rackc: allow(no-effect, repeated-key)\nname: b"]
    {
        assert!(project(&model.replace("name: b", allowed)).emit("ir").codes().is_empty());
    }
    assert_eq!(
        project("nodes: {web: {cpus: x}} # rackc: allow(invalid-value)").compile().codes(),
        ["invalid-value"]
    );
    assert_eq!(project(model).set("lint.allow", "[repeated-keys]").emit("ir").codes().len(), 2);
}

#[test]
fn machine_formats() {
    let run = project("model: 'a,é: 100%.yaml'\n#> a,é: 100%.yaml\n{env_name: \"😀\", groups: [{nmae: g, driver: {name: ipmi}}]}").compile();
    assert_snapshot!("json", run.0.render(rackc::Format::Json));
    assert_snapshot!("github", run.0.render(rackc::Format::Github));
    assert_snapshot!("sarif", run.0.render(rackc::Format::Sarif));
}
