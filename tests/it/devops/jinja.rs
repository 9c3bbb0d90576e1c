//! Templates that are Jinja first.

use insta::assert_snapshot;

use super::lab;
use crate::support::{Fixture, devops, project};

const LAB: &str = "
    {% set domain = os_env('DOMAIN', 'lab.test') %}
    {% import 'lab/seed.yaml' as SEED with context %}
    aliases: [{{ undefined }}]
    seed: &seed {{ SEED }}
    env_name: {{ domain.split('.')[0] }}
    address_pools: {pool: {net: '10.1.0.0/16:24'}}
    groups:
      - name: rack
        driver: {name: devops.driver.libvirt}
        l2_network_devices: {net: {address_pool: pool}}
        nodes:
        {%- for number in range(os_env('COUNT', 2) | int) %}
          - name: n{{ number }}
            role: web
            params:
              vcpu: !os_env CPUS, 3
              cloud_init_volume_name: iso
              cloud_init_iface_up: eth0
              interfaces: [{label: eth0, l2_network_device: net}]
              volumes: [{name: iso, capacity: 1, device: cdrom, bus: ide, format: raw, cloudinit_user_data: *seed}]
        {%- endfor %}
    #> lab/seed.yaml
    |
      #cloud-config
      fqdn: host.{{ domain }}
      ssh_authorized_keys:
      {%- for key in config.underlay.ssh_keys %}
        - ssh-rsa {{ key['public'] }}
      {%- endfor %}
";

fn templated() -> Fixture {
    Fixture::default()
        .with("lab/lab.yaml", LAB)
        .option(|options| options.model = "lab/lab.yaml".into())
}

fn edited(old: &str, new: &str) -> Fixture {
    templated().edit("lab/lab.yaml", old, new)
}

#[test]
fn a_template_is_rendered_before_its_tags_are_read() {
    let run = templated()
        .with("unused", "#> $COUNT=3")
        .option(|options| options.confine = true)
        .emit("ir,cloud-init");
    let ir = run.ir();
    assert_eq!((&ir["name"], &ir["nodes"][2]["name"]), (&"lab".into(), &"n2".into()));
    assert_eq!(ir["nodes"][0]["machine"]["cpus"], 3);
    assert!(
        run.file("cloud-init/n0/user-data").contains("fqdn: host.lab.test\nssh_authorized_keys:\n")
    );
}

#[test]
fn the_project_s_keys_keep_their_own_type() {
    let keys = "{model: lab/lab.yaml, ssh_keys: [ssh-rsa AAAAB3 one, ssh-ed25519 AAAAC3 two]}";
    let run = project(keys).with("lab/lab.yaml", LAB).emit("cloud-init");
    let data = run.file("cloud-init/n0/user-data");
    let own = "ssh_authorized_keys:\n  - ssh-rsa AAAAB3 one\n  - ssh-ed25519 AAAAC3 two\n";
    assert!(data.contains(own), "{data}");
}

#[test]
fn mistakes_are_shown_in_the_template() {
    let cases = [
        edited("cloud_init_iface_up", "cloud_init_iface_upp"),
        edited("'10.1.0.0/16:24'", "{{ domain }}"),
        edited("'DOMAIN', 'lab.test')", "'DOMAIN') + os_env('TOP')"),
        edited("{%- endfor %}", "{%- endif %}"),
        edited("lab/seed.yaml", "gone.yaml"),
        edited("lab/seed.yaml", "other/seed.yaml").option(|options| options.confine = true),
        templated().edit("lab/seed.yaml", "{{ domain }}", "{{ domain | nonsense }}"),
    ];
    let expected = [
        ("lab/lab.yaml:18:", "unknown-key"),
        ("lab/lab.yaml:6:", "invalid-value"),
        ("lab/lab.yaml:1:", "unset-variable"),
        ("lab/lab.yaml:21:", "jinja-error"),
        ("lab/lab.yaml:2:", "unreadable-file"),
        ("lab/lab.yaml:2:", "outside-confinement"),
        ("lab/seed.yaml:3:", "jinja-error"),
    ];
    for (case, (place, code)) in cases.iter().zip(expected) {
        let report = case.emit("ir").short();
        assert!(
            report.lines().any(|line| line.starts_with(place) && line.contains(code)),
            "{report}"
        );
    }
}

#[test]
fn the_alias_of_an_import_must_be_a_name() {
    for alias in ["SEED('a')", "1", "none", "[SEED, 1]", "SEED is as x", "SEED | trim", ""] {
        let import = format!("{{% import 'lab/seed.yaml' as {alias} %}}");
        let cases = [
            (edited("as SEED with", &format!("as {alias} with")), "lab/lab.yaml:2:1"),
            (templated().edit("lab/seed.yaml", "{{ domain }}", &import), "lab/seed.yaml:3:14"),
        ];
        for (case, place) in cases {
            let report = case.emit("ir").short();
            assert!(report.starts_with(place) && report.contains("`as NAME`"), "{alias}: {report}");
        }
    }
    let hidden =
        "{# {% import 'a' as 1 %} #}# {% raw %}{% import 'a' as 1 %}{% endraw %}\nenv_name:";
    assert_eq!(edited("env_name:", hidden).emit("ir").ir()["name"], "lab");
}

#[test]
fn a_mistake_in_pasted_text_is_shown_as_rendered() {
    let pools =
        "{% macro pools() %}\n  one: {net: '10.1.0.0/16:24'}\n  two: {net: wrong}\n{% endmacro %}
env_name: lab\naddress_pools: {{ pools() }}\ngroups: []";
    assert_snapshot!(devops(pools).compile().human());
}

#[test]
fn steps_and_text_are_bounded() {
    let loops = "{% for a in range(99999) %}{% for b in range(99999) %}{{ 'x' * 9999 }}{% endfor %}{% endfor %}";
    let doubling = format!("{{% set a = 'x' %}}{}", "{% set a = a + a %}".repeat(64));
    for endless in [loops, &doubling] {
        assert_eq!(
            devops(&format!("{endless}\nenv_name: lab")).compile().codes(),
            ["limit-exceeded"]
        );
    }
    assert_eq!(
        devops("{% include 'lab.yaml' %}\nenv_name: lab").compile().codes(),
        ["jinja-error"]
    );
}

#[test]
fn braces_in_a_file_that_needs_no_rendering_stay() {
    let text = "{{% if x %}} {{{{ v1.local_hostname }}}}";
    let volume = format!("{{name: iso, capacity: 1, cloudinit_user_data: '{text}'}}");
    let params = format!("cloud_init_volume_name: iso, volumes: [{volume}]");
    let run =
        lab("", "", &format!("{{name: n, role: r, params: {{{params}}}}}")).emit("cloud-init");
    assert!(run.file("cloud-init/n/user-data").contains("{% if x %} {{ v1.local_hostname }}"));
}

#[test]
fn quoted_jinja_is_rendered_if_it_is_no_value() {
    let run = lab(r#"pool: {net: "{{ os_env('NET', '10.7.0.0/16:24') }}"}"#, "", "").emit("ir");
    assert_eq!(run.ir()["networks"][0]["name"], "pool");
    let run = lab("", "", r#"{name: n, role: "{{ os_env('ROLE') }}"}"#).emit("ir");
    assert!(run.short().contains("valid without Jinja"), "{}", run.short());
}

#[test]
fn rewrite_and_fix_leave_the_template_alone() {
    let old = edited("devops.driver.libvirt", "libvirt");
    for (fixture, command) in [(old, "rewrite"), (edited("vcpu", "vcpus"), "check --fix")] {
        let folder = fixture.on_disk();
        let ran = crate::support::rackc(&folder, &format!("{command} lab/lab.yaml --format short"));
        assert!(ran.stderr.starts_with("lab/lab.yaml:"), "{}", ran.stderr);
        #[allow(clippy::disallowed_methods)]
        let now = std::fs::read(folder.path().join("lab/lab.yaml")).unwrap();
        assert!(fixture.files.iter().any(|(_, before)| *before == now));
    }
}

#[test]
fn a_mistake_in_a_loop_is_reported_once() {
    assert_eq!(
        templated().edit("lab/lab.yaml", "vcpu:", "vpcu:").emit("ir").codes(),
        ["unknown-key"]
    );
}
