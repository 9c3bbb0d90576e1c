//! A user's own targets, and the IR file as an input.

use insta::assert_snapshot;

use crate::support::{Fixture, folder, project};

pub fn with_target(rule: &str, template: &str) -> Fixture {
    let site = "networks: {lan: {}}\nnodes: {web: {count: 2, role: app, networks: [lan], user_data: '#!hunter2'}}\ntargets: [mine]";
    project(&format!(
        "{site}\n#> mine/target.yaml\nfiles: [{{template: t.tera, {rule}}}]\n#> mine/t.tera\n{template}"
    ))
}

#[test]
fn a_template_is_rendered_once_for_each_thing_in_its_scope() {
    let scopes = [
        ("site", "name", 1),
        ("node", "node.name", 2),
        ("network", "network.name", 1),
        ("zone", "zone.origin", 2),
        ("group", "group.name", 1),
    ];
    for (scope, name, files) in scopes {
        let run = with_target(
            &format!("for: {scope}, path: '{{{{ {name} }}}}'"),
            &format!("{{{{ {name} }}}}"),
        )
        .emit("mine");
        assert_eq!(run.paths().len(), files, "{scope}: {}", run.human());
        assert!(run.0.files().iter().all(|file| file.path.ends_with(file.content.trim_end())));
    }
}

#[test]
fn every_key_of_the_ir_file_is_a_variable() {
    let ir = with_target("path: x", "").emit("ir").ir();
    for (key, value) in ir.as_object().unwrap() {
        assert_eq!(
            &with_target("path: x", &format!("{{{{ {key} | json }}}}")).emit("mine").data("mine/x"),
            value,
            "{key}"
        );
    }
}

#[test]
fn one_template_of_a_built_in_target_can_be_overridden() {
    let fixture = folder("testdata/laptop-lab")
        .set("targets", "[own/kickstart]")
        .with("own/kickstart/storage.tera", "autopart # {{ node.name }}");
    assert_eq!(
        fixture.clone().with("own/kickstart/storge.tera", "").emit("kickstart").codes(),
        ["no-effect"]
    );
    let run = fixture.emit("kickstart");
    let file = run.file("kickstart/db.ks");
    assert!(
        file.contains("autopart # db\n")
            && file.contains("rootpw --lock")
            && !file.contains("clearpart")
    );
}

#[test]
fn a_mistake_is_located_in_the_template() {
    let mistakes = [
        ("for: node, path: '{{ node.name }}'", "é\n  {{ node.hostnmae }}"),
        ("path: x", "{{ domian }}"),
        ("path: x", "é {{ name | shout }}"),
        ("path: x", "{% for node in nodes %}"),
        ("path: x, when: 'name =='", ""),
        ("for: node, path: '../{{ node.name }}'", ""),
        ("path: /etc/motd", ""),
    ];
    assert_snapshot!(
        mistakes.map(|(rule, template)| with_target(rule, template).emit("mine").human()).concat()
    );
}

#[test]
fn only_reveal_gives_a_secret_and_it_makes_the_file_private() {
    let file = |template| with_target("path: x", template).emit("mine").0.files()[0].clone();
    let (plain, revealed) =
        (file("{{ nodes[0].seed.user_data }}"), file("{{ nodes[0].seed.user_data | reveal }}"));
    assert_eq!(
        (plain.content.as_str(), plain.mode),
        ("<redacted: user data of web-1>\n", rackc::FileMode::Plain)
    );
    assert_eq!(
        (revealed.content.as_str(), revealed.mode),
        ("#!hunter2\n", rackc::FileMode::Private)
    );
}

fn from_ir(ir: &str) -> Fixture {
    Fixture::default().with("model.json", ir).option(|it| it.model = "model.json".into())
}

#[test]
fn an_ir_file_gives_the_same_output_as_its_model() {
    for path in [
        "stdlib/starters/rackc",
        "stdlib/starters/ardana",
        "stdlib/starters/devops",
        "testdata/collins-fleet",
        "testdata/two-racks",
    ] {
        let direct = folder(path).compile();
        assert!(
            from_ir(direct.file("ir/model.json")).compile().0.files() == direct.0.files(),
            "{path}"
        );
    }
}

#[test]
fn a_wrong_ir_file_is_refused() {
    let run = with_target("path: x", "").emit("ir");
    let ir = run.file("ir/model.json");
    let edits = [
        ("\"format\": 1", "\"format\": 2"),
        ("\"cpus\"", "\"cpu\""),
        ("\"segment\": \"lan\"", "\"segment\": \"wan\""),
        ("\"app\"", "\"a\\nb\""),
    ];
    let said = edits.map(|(old, new)| from_ir(ir).edit("model.json", old, new).emit("ir").short());
    let short =
        |text: String| text.chars().take(150).collect::<String>().trim_end().to_owned() + "\n";
    assert_snapshot!(said.map(short).concat() + &from_ir(ir).emit("cloud-init").short());
}
