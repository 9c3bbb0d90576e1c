//! Misspelt names in a pack's conditions, and templates that would never end.

use insta::assert_snapshot;

use super::packs::with_target;

const EACH_NODE: &str = "for: node, path: '{{ node.name }}'";

#[test]
fn a_misspelt_name_in_a_condition_draws_a_warning() {
    let slips = [
        ("path: x", "é {% if domian %}x{% endif %}"),
        ("path: x", "{% if false %}{% elif not has_seed %}x{% endif %}"),
        ("path: x", "{{ 'a' if flavour else 'b' }}"),
        ("path: x, when: netboot", ""),
        (EACH_NODE, "{% if node.hostnmae %}x{% endif %}"),
        (EACH_NODE, "{% if node.machine.cpu is defined %}x{% endif %}"),
        ("path: x", "{{ [one for one in nodes if one.adress] }}"),
        ("for: node, path: '{{ node.name }}', when: node.stauts == 'allocated'", ""),
    ];
    let runs = slips.map(|(rule, template)| with_target(rule, template).emit("mine"));
    assert!(runs.iter().all(|run| run.codes() == ["unknown-variable"]));
    assert_snapshot!(runs.map(|run| run.human()).concat());
}

#[test]
fn what_is_merely_absent_draws_none() {
    let template = "{% set seen = 1 %}{% if seen and node.rack or node.attributes.OWNER or node.bmc?.user %}{% endif %}\
        {% for key, one in networks_by_name %}{% if loop.first and key and one.mtu is not none %}{% endif %}{% endfor %}\
        {% if later_feature is defined %}{% endif %}{# {% if remark %} #}{% raw %}{% if literal %}{% endraw %}\
        {% if name is starting_with(pat='%} if x') or (roles | default(value=[]) | length) > 1 %}{% endif %}";
    let run = with_target(EACH_NODE, template).emit("mine");
    assert_eq!((run.short().as_str(), run.file("mine/web-1")), ("", "{% if literal %}\n"));
}

#[test]
fn a_template_that_would_never_end_is_stopped() {
    let many = "range(end=100000)";
    let endless = [
        format!(
            "{{% set all = {many} %}}{{% for a in all %}}{{% for b in all %}}{{% endfor %}}{{% endfor %}}"
        ),
        format!("{{% set all = {many} %}}{{{{ [[1 for b in all if false] for a in all] }}}}"),
        "{% set s = 'x' %}{% for a in range(end=99) %}{% set_global s = s ~ s %}{% endfor %}"
            .into(),
        "{% set x = 'x' %}{% for a in range(end=999) %}{% set_global x = {'in': x} %}{% endfor %}"
            .into(),
        "{% component c(s) %}{{ <c s={s~s~s~s} /> }}{% endcomponent %}{{ <c s=\"a\" /> }}".into(),
        format!(
            "{{#}}{{% raw %}}#}}{{% set all = {many} %}}{{{{ [[1for b in all if false] for a in all] }}}}"
        ),
    ];
    for template in endless {
        let said = with_target("path: x", &template).emit("mine").short();
        assert!(said.starts_with("mine/t.tera:1:") && said.contains("may never end"), "{said}");
    }
}

#[test]
fn watching_a_template_changes_none_of_its_text() {
    let template = "a\n  {%- include 'part.tera' %}\n{% component shout(word) -%}\n  {{ word }}!{% endcomponent %}\
        {% set block | upper %} b {% endset %}{{ block }}{% set call = <shout word=\"c\" /> %}{{ call }}\
        {% for key, one in {'d': {'e': 1}} -%} {{ key }}{% endfor %}{% for one in [] if false else [2] %}{{ one }}{% endfor %}";
    let run = with_target("path: x", template).with("mine/part.tera", "part").emit("mine");
    assert_eq!(run.file("mine/x"), "apart\n\n B c!d2\n");
}

#[test]
fn a_block_that_calls_itself_is_stopped() {
    let fixture =
        with_target("path: x", "{% extends 'b.tera' %}{% block a %}{{ super() }}{% endblock %}")
            .with("mine/b.tera", "{% block a %}{% include 't.tera' %}{% endblock %}");
    assert!(fixture.emit("mine").short().contains("a block calls itself"));
}

#[test]
fn unusual_templates_that_end_are_left_to_run() {
    let long = (0..40)
        .map(|cpus| format!("nodes[0].machine.cpus == {cpus}"))
        .collect::<Vec<_>>()
        .join(" or ");
    for (template, result) in [
        (
            "{% for a in range(end=80) %}{% for b in range(end=65536) %}{% break %}{% endfor %}{% endfor %}",
            "",
        ),
        ("{% for if in [1, 2] %}{{ if }}{% endfor %}{% set if = 3 %}{{ if }}", "123"),
        ("{% set m = {'if': [4]} %}{{ [x for x in m.if] }}", "[4]"),
        (
            "{% if networks_by_name.wan is defined or later is defined and later.on %}x{% endif %}",
            "",
        ),
        (&format!("{{% if {long} %}}y{{% endif %}}"), "y"),
    ] {
        let run = with_target("path: x", template).emit("mine");
        assert_eq!(
            (run.short().as_str(), run.file("mine/x").trim_end()),
            ("", result),
            "{template}"
        );
    }
}
