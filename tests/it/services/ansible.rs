//! Variables, groups and accounts in the Ansible inventory.

use serde_json::{Value, json};

use super::{assert_has_lines, assert_reports};
use crate::support::{Fixture, project};

const FILE: &str = "inventory/ansible.yaml";

fn site() -> Fixture {
    project(
        "
        networks: {lan: {cidr: 10.0.0.0/24}}
        defaults: {networks: [lan], groups: [fleet], vars: {level: site, version: 1.30}}
        profiles: {web: {groups: [public], vars: {level: profile, ports: [80, 443], debug: no}}}
        nodes:
          one: {profile: web, groups: [public, first], vars: {level: node}}
          two: {}
    ",
    )
}

fn all(site: &Fixture) -> Value {
    site.compile().data(FILE)["all"].take()
}

#[test]
fn the_site_profiles_and_nodes_give_variables_and_groups() {
    insta::assert_snapshot!(site().compile().file(FILE));
}

#[test]
fn only_an_expression_is_left_for_jinja() {
    let site = site().set("nodes.two", r#"{
        attributes: {jinja: "{{ a }}"},
        vars: {plain: ["{{ b }}", {"{{ name }}": "{% c %}"}], asked: [{jinja: "{{ d }}"}], lines: "e\nf"}
    }"#);
    let first = site.compile();
    assert!(first.file(FILE).contains(r#""attributes": {"jinja": !unsafe "{{ a }}"}"#));
    assert_has_lines(
        first.file(FILE),
        &[
            r#""plain": [!unsafe "{{ b }}", {"{{ name }}": !unsafe "{% c %}"}]"#,
            r#""asked": ["{{ d }}"]"#,
            r#""lines": "e\nf""#,
        ],
    );
    let again = project("{model: model.json}").with("model.json", first.file("ir/model.json"));
    assert_eq!(again.compile().file(FILE), first.file(FILE));
}

#[test]
fn a_credential_is_only_in_the_inventory_which_is_then_private() {
    let site =
        site().set("nodes.two.vars", "{db: {password: SEKRIT}, token: {jinja: '{{ vault }}'}}");
    let run = site.set("nodes.two.attributes.root_password", "SEKRIT2").compile();
    let holders = run.0.files().iter().filter(|file| file.content.contains("SEKRIT"));
    let holders: Vec<_> = holders.map(|file| (file.path.to_str().unwrap(), file.mode)).collect();
    assert_eq!((run.short().as_str(), holders), ("", vec![(FILE, rackc::FileMode::Private)]));
    assert_has_lines(
        run.file(FILE),
        &[r#""db": {"password": "SEKRIT"}"#, r#""token": "{{ vault }}""#],
    );
}

#[test]
fn a_credential_keeps_its_exact_value_whatever_it_looks_like() {
    let run = project(
        "
        networks: {lan: {}}
        nodes:
          db: {networks: [lan], vars: {pin_pass: 918273, pw: !os_env A, token: !os_env B, port: !os_env C}}
        #> $A=#1
        #> $B=a: [b
        #> $C=80
        ",
    )
    .compile();
    let lines =
        [r#""pin_pass": 918273"#, r##""pw": "#1""##, r#""token": "a: [b""#, r#""port": 80"#];
    assert_has_lines(run.file(FILE), &lines);
    assert!(!run.file("ir/model.json").contains("918273"));
}

#[test]
fn a_role_with_a_space_has_a_plain_name_besides_the_one_with_a_hash() {
    let groups = all(&site().set("nodes.two.role", "Web Server"))["children"].take();
    assert_eq!(groups["role_web_server"], json!({"hosts": {"two": null}}));
    let mut others =
        groups.as_object().unwrap().iter().filter(|(name, _)| name.starts_with("role_web_server_"));
    assert_eq!(others.next().unwrap().1, &json!({"children": {"role_web_server": null}}));
}

#[test]
fn two_roles_never_share_a_group() {
    let groups = |one, two| {
        all(&site().set("nodes.one.role", one).set("nodes.two.role", two))["children"].take()
    };
    assert_eq!(
        groups("web-server", "Web Server")["role_web_server"],
        json!({"hosts": {"one": null}})
    );
    assert_eq!(groups("C++", "C#")["role_c"], Value::Null);
}

#[test]
fn the_user_is_one_that_exists_and_has_a_key() {
    let user =
        |keys: &str| all(&site().set("nodes.two", keys))["hosts"]["two"]["ansible_user"].take();
    assert_eq!(user("{users: {app: {}, ops: {ssh_keys: [ssh-ed25519 AAAA]}}}"), "ops");
    assert_eq!(user("{image: a.qcow2}"), "rackc");
    assert_eq!(user("{image: a.qcow2, user_data: '#cloud-config'}"), Value::Null);
    assert_eq!(user("{image: a.qcow2, vars: {ansible_user: admin}}"), "admin");
    let for_all =
        all(&site().set("defaults.image", "a.qcow2").set("defaults.vars.ansible_user", "admin"));
    assert_eq!(
        [&for_all["vars"]["ansible_user"], &for_all["hosts"]["two"]["ansible_user"]],
        [&json!("admin"), &Value::Null]
    );
}

#[test]
fn a_name_that_ansible_would_refuse_is_reported() {
    assert_reports(&site().set("nodes.two.vars", "{a-b: 1}"), "a variable's name");
    assert_reports(&site().set("nodes.two.groups", "[all]"), "a group's name");
}
