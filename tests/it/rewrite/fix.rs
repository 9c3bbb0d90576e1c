use insta::assert_snapshot;
use serde_json::Value;

use super::{Checkout, cloud, starter};
use crate::support::devops;

#[test]
fn keys_names_and_old_spellings_are_corrected_in_rounds() {
    let fixture = cloud(
        "
        product: {version: 2}
        srevers:  # hides the mistakes below
          - {id: &name a, 'ip_addr': 10.78.0.31, role: \"WORKER-ROEL\", hostname: *name}
        ",
    );
    let checkout = Checkout::of(&fixture.edit("cloudConfig.yml", "clusters", "member-groups"));
    let hint = checkout.read_only("check -t heat", 0).stderr;
    assert!(hint.contains("`rackc check --fix` can correct 2"), "{hint}");
    let said = checkout.settle("check --fix -t heat --format short").stderr;
    let said: String = said.split_inclusive('\n').filter(|it| !it.contains("warning")).collect();
    assert_snapshot!(said + &checkout.text("zz.yml"), @r#"
    cloudConfig.yml:10: changed `member-groups` to `clusters`
    zz.yml:2: changed `srevers` to `servers`
    zz.yml:3: changed `ip_addr` to `ip-addr`
    zz.yml:3: changed `WORKER-ROEL` to `WORKER-ROLE`
    Checked 1 model: no problems.
    Applied 4 fixes.
    product: {version: 2}
    servers:  # hides the mistakes below
      - {id: &name a, 'ip-addr': 10.78.0.31, role: "WORKER-ROLE", hostname: *name}
    "#);
}

#[test]
fn a_doubtful_fix_is_held_back_and_counted() {
    let checkout =
        Checkout::of(&cloud("servers: [{id: a, ip-addr: 10.78.0.31, role: WORKER-ROLE2}]"));
    let said = checkout.read_only("check --fix", 1).stderr;
    assert!(said.contains("Applied 0 fixes, and held back 1"), "{said}");
}

#[test]
fn a_fix_never_repeats_a_key() {
    let server = "{id: a, ip-addr: 10.78.0.31, role: WORKER-ROLE, hostnmae: b, hsotname: c}";
    let empty = "{id: d, ip-addr: 10.78.0.32, role: WORKER-ROLE, hostname: , hostnmae: e}";
    let checkout = Checkout::of(&cloud(&format!("servers: [{server}, {empty}]")));
    let before = checkout.text("zz.yml");
    checkout.settle("check --fix");
    assert_eq!(checkout.text("zz.yml"), before.replacen("hostnmae", "hostname", 1));
}

#[test]
fn a_name_that_an_anchor_also_defines_is_left() {
    let text = "servers: [{id: &name WORKER-ROEL, ip-addr: 10.78.0.31, role: *name}]";
    let said = Checkout::of(&cloud(text)).read_only("check --fix", 1).stderr;
    assert!(said.contains("held back 1"), "{said}");
}

#[test]
fn a_value_from_a_variable_is_left() {
    let text = "servers: [{id: a, ip-addr: 10.78.0.31, role: !os_env 'ROLE, WORKER-ROEL'}]";
    Checkout::of(&cloud(text)).read_only("check --fix", 1);
}

#[test]
fn a_misspelt_alias_is_corrected() {
    let text =
        "aliases: [&driver {name: libvirt}]\nenv_name: lab\ngroups: [{name: a, driver: *drivre}]";
    let checkout = Checkout::of(&devops(text));
    checkout.settle("check lab.yaml --fix");
    assert!(checkout.text("lab.yaml").contains("driver: *driver}"));
}

#[test]
fn one_mistake_in_hundreds_of_places_is_corrected_in_all() {
    let server = |it| format!("- {{id: s{it}, ip-addr: 10.78.0.{it}, role: WORKER-ROEL}}\n");
    let servers: String = (30..240).map(server).collect();
    let checkout = Checkout::of(&starter().with("zz.yml", &format!("servers:\n{servers}")));
    let said = checkout.run("check --fix -t heat").stderr;
    assert!(said.contains("Applied 210 fixes."), "{said}");
}

#[test]
fn models_that_share_a_file_are_fixed_together() {
    let model = "env_name: lab\ngroups: !include groups.yaml";
    let fixture = devops(model).with("other.yaml", model);
    let checkout =
        Checkout::of(&fixture.with("groups.yaml", "- {name: a, drivre: {name: libvirt}}"));
    let said = checkout.settle("check lab.yaml other.yaml --fix").stderr;
    assert!(said.contains("Applied 1 fix."), "{said}");
}

#[test]
fn fixes_appear_in_json_and_sarif() {
    let checkout =
        Checkout::of(&cloud("servers: [{id: a, ip-addr: 10.78.0.31, role: WORKER-ROEL}]"));
    let report = |format| -> Value {
        let ran = checkout.read_only(&format!("check --format {format}"), 1);
        serde_json::from_str(&ran.stdout).unwrap()
    };
    let each = |list: &Value| list.as_array().unwrap().clone();
    let json = each(&report("json")).into_iter().flat_map(|file| each(&file["diagnostics"]));
    let fix = json.filter_map(|it| it["data"].get("fix").cloned()).next().unwrap();
    assert_eq!((&fix["safe"], &fix["edits"][0]["newText"]), (&true.into(), &"WORKER-ROLE".into()));
    let inserted = "/fixes/0/artifactChanges/0/replacements/0/insertedContent/text";
    let results = each(&report("sarif")["runs"][0]["results"]);
    assert_eq!(results.iter().find_map(|it| it.pointer(inserted)).unwrap(), "WORKER-ROLE");
}
