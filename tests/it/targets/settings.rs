//! A pack's settings, views and default rule.

use insta::assert_snapshot;

use crate::support::{Fixture, project};

fn motd(project_keys: &str, manifest: &str, template: &str) -> Fixture {
    project(&format!(
        "networks: {{lan: {{}}}}\nnodes: {{web: {{networks: [lan]}}}}\ntargets: [motd]\n{project_keys}\n\
         #> motd/target.yaml\nfiles: [{{template: motd.tera, path: motd, for: node}}]\n{manifest}\n\
         #> motd/motd.tera\n{template}"
    ))
}

const GREETING: &str = "settings:\n  greeting: {type: text, default: hello}";

#[test]
fn a_setting_has_its_default_until_the_project_gives_a_value() {
    let greeted = |keys| motd(keys, GREETING, "{{ settings.greeting }}");
    assert_eq!(greeted("").compile().file("motd/motd"), "hello\n");
    assert_eq!(greeted("settings: {motd: {greeting: hoi}}").compile().file("motd/motd"), "hoi\n");
    assert_eq!(greeted("").set("settings.motd.greeting", "no").compile().file("motd/motd"), "no\n");
}

#[test]
fn each_type_reaches_the_template_as_that_type() {
    let manifest = "settings: {on: boolean, port: integer, share: number, ip: address, net: subnet, \
        note: lines, ports: {type: list, of: integer}, labels: mapping, tags: list, unset: text, \
        mode: {choices: [fast, safe]}}";
    let given = "settings: {motd: {on: yes, port: '80', share: 0.5, ip: '::1', net: 10.0.0.0/8, \
        note: \"a\\nb\", ports: [1, 2], labels: {rack: 01}, mode: FAST}}";
    assert_snapshot!(motd(given, manifest, "{{ settings | json }}").compile().file("motd/motd"),
        @r#"{"on":true,"port":80,"share":0.5,"ip":"::1","net":"10.0.0.0/8","note":"a\nb","ports":[1,2],"labels":{"rack":"01"},"tags":[],"unset":null,"mode":"fast"}"#);
}

#[test]
fn settings_are_checked_like_any_other_key() {
    let manifest = "settings: {greeting: text, port: integer, mode: {choices: [fast, safe]}}";
    let mistakes = [
        ("settings: {motd: {greting: hoi}}", manifest),
        ("settings: {motd: {port: many}}", manifest),
        ("settings: {motd: {mode: fsat}}", manifest),
        ("settings: {mtod: {}}", manifest),
        ("settings: {dns: {ttl: 5}}", manifest),
        ("settings: [motd]", manifest),
        ("", "settings: {port: {type: integer, default: many}}"),
        ("", "settings: {port: {type: integer, of: text}}"),
        ("", "settings: {port: {type: integer, required: true}}"),
    ];
    assert_snapshot!(
        mistakes.map(|(keys, manifest)| motd(keys, manifest, "").compile().human()).concat()
    );
}

#[test]
fn a_secret_setting_needs_reveal() {
    let file = |template| {
        let run = motd("settings: {motd: {key: hunter2}}", "settings: {key: secret}", template)
            .emit("motd");
        (run.file("motd/motd").to_owned(), run.0.files()[0].mode)
    };
    assert_eq!(
        file("{{ settings.key }}"),
        ("<redacted: setting key>\n".into(), rackc::FileMode::Plain)
    );
    assert_eq!(file("{{ settings.key | reveal }}"), ("hunter2\n".into(), rackc::FileMode::Private));
    let leaking = "settings: {key: secret}\nviews: {plain: settings.key | reveal}";
    assert_eq!(
        motd("settings: {motd: {key: x}}", leaking, "{{ plain }}").emit("motd").codes(),
        ["template-error"]
    );
}

#[test]
fn a_second_site_is_read_only_for_the_target_that_names_it() {
    let fixture = motd(
        "settings: {motd: {before: old.yaml}}",
        "settings: {before: site}",
        "{{ settings.before.nodes[0].name }}",
    );
    assert_eq!(fixture.emit("motd").codes(), ["unreadable-file"]);
    assert_eq!(fixture.emit("dns").codes(), [""; 0]);
    assert_eq!(fixture.with("old.yaml", "nodes: {db: {}}").emit("motd").file("motd/motd"), "db\n");
}

#[test]
fn a_built_in_target_takes_its_settings_in_either_place() {
    let site = |keys| project(&format!("nodes: {{web: {{}}}}\n{keys}")).compile();
    let (top, below) = (
        site("lifecycle: {now: 2026-03-01T12:00:00Z}"),
        site("settings: {lifecycle: {now: 2026-03-01T12:00:00Z}}"),
    );
    assert_eq!(top.file("lifecycle/plan.json"), below.file("lifecycle/plan.json"));
}

#[test]
fn a_pack_has_views_of_its_own() {
    let views = "views:\n  names: '[node.name for node in nodes]'\n  \
                 line: {for: node, value: 'node.address ~ \" of \" ~ (names | length)'}";
    assert_eq!(motd("", views, "{{ line }}").compile().file("motd/motd"), "10.200.0.2 of 1\n");
}

#[test]
fn a_default_rule_can_be_an_expression() {
    let manifest = format!("default: has_settings\n{GREETING}");
    let runs = |keys| motd(keys, &manifest, "").compile().paths().contains(&"motd/motd");
    assert_eq!(
        [runs(""), runs("settings: {motd: {}}"), runs("emit: {also: [motd]}")],
        [false, true, true]
    );
}

#[test]
fn a_manifest_needs_only_its_settings() {
    let fixture = motd("settings: {motd: {greeting: hoi}}", "", "{{ settings.greeting }}")
        .with("motd/target.yaml", GREETING);
    let run = fixture.emit("motd");
    assert_eq!((run.short().as_str(), run.file("motd/motd")), ("", "hoi\n"));
}

#[test]
fn a_secret_under_a_misspelt_name_is_masked() {
    for keys in ["settings: {modt: {pin: hunter2}}", "settings: {motd: {pim: hunter2}}"] {
        let said = motd(keys, "settings: {pin: secret}", "").compile().human();
        assert!(said.contains("did you mean") && !said.contains("hunter2"), "{said}");
    }
}
