//! `packages`, `files` and `run`, and the choice of an installer. tests/install runs the results.

use rackc::FileMode;
use serde_json::json;

use crate::support::{Fixture, Run, ardana, project};

const KEY: &str = "ssh-ed25519 AAAA ops";

fn site(rest: &str) -> Fixture {
    project(&format!(
        "name: s\nssh_keys: [{KEY}]\nnetworks: {{lan: {{cidr: 10.0.0.0/24, nat: true}}}}\n\
         install: {{url: 'http://192.0.2.1/s/'}}\ndefaults: {{networks: [lan]}}\n{rest}"
    ))
}

fn private_files(run: &Run) -> Vec<&str> {
    let private = run.0.files().iter().filter(|file| file.mode == FileMode::Private);
    private.map(|file| file.path.to_str().unwrap()).collect()
}

#[test]
fn they_add_up_through_profiles() {
    let ir = site(
        "profiles: {base: {packages: [a, b], files: {/x: old, /y: kept}, run: [one]}}\n\
         nodes: {n: {count: 1, profile: base}, \
         n-1: {profile: base, packages: [b, c], files: {/x: new}, run: [two]}}",
    )
    .emit("ir")
    .ir();
    let node = &ir["nodes"][0];
    assert_eq!(
        [&node["packages"], &node["run"]],
        [&json!(["a", "b", "c"]), &json!(["one", "two"])]
    );
    assert_eq!([&node["files"][0]["content"], &node["files"][1]["content"]], ["new", "kept"]);
}

#[test]
fn a_secret_file_is_only_in_private_outputs() {
    let run = site(
        "nodes: {r: {image: a.qcow2, files: &f {/k: {source: key, secret: true}}}, \
         u: {os: ubuntu24.04, files: *f}}\n#> key\nhunter2",
    )
    .compile();
    let holding = run.0.files().iter().filter(|file| file.content.contains("hunter2"));
    let holding: Vec<_> = holding.map(|file| file.path.to_str().unwrap()).collect();
    assert_eq!(holding, private_files(&run));
    for path in
        ["autoinstall/u/user-data", "cloud-init/r/user-data", "heat/heat.yaml", "kickstart/r.ks"]
    {
        assert!(holding.contains(&path), "{path}");
    }
    assert_eq!(run.ir()["nodes"][0]["files"][0]["secret"], "<redacted: /k of r>");
}

#[test]
fn a_mistake_beside_a_secret_does_not_show_it() {
    let run =
        site("nodes: {n: {files: {/k: {content: hunter2, mode: rw, secret: true}}}}").compile();
    assert_eq!(run.codes(), ["invalid-value"]);
    assert!(!run.human().contains("hunter2"));
}

#[test]
fn bad_values_are_refused() {
    for (keys, code) in [
        ("packages: ['%end']", "invalid-value"),
        ("files: {etc/motd: x}", "invalid-value"),
        ("files: {/etc/../x: x}", "invalid-value"),
        ("files: {/x: {mode: 0644}}", "missing-key"),
        ("files: {/x: {source: gone}}", "unreadable-file"),
        ("files: {/x: {source: gone, content: x}}", "conflict"),
        ("files: {/home/rackc/.ssh/authorized_keys: x}", "conflict"),
    ] {
        assert_eq!(site(&format!("nodes: {{n: {{{keys}}}}}")).emit("ir").codes(), [code], "{keys}");
    }
}

#[test]
fn own_user_data_keeps_the_keys_in_a_lab_and_a_cloud() {
    let run = site("nodes: {n: {image: a.qcow2, user_data: \"#!/bin/sh\\ntrue\\n\"}}").compile();
    let text = run.file("cloud-init/n/user-data");
    assert!(text.contains("#!/bin/sh\ntrue\n") && text.contains(KEY), "{text}");
    assert_eq!(
        run.data("heat/heat.yaml")["resources"]["n_server"]["properties"]["user_data"],
        text
    );
}

#[test]
fn each_marked_node_is_offered_only_its_own_installer() {
    let run = site(
        "profiles: {m: {status: provisioning, os_url: 'http://192.0.2.1/a.iso'}}\n\
         nodes: {u: {profile: m, os: ubuntu24.04}, d: {count: 2, profile: m, os: debian12}}",
    )
    .emit("dhcp,kickstart");
    let entries = run.0.files().iter().filter(|file| file.content.contains("/vmlinuz"));
    let entries: Vec<_> = entries.map(|file| &file.content).collect();
    assert!(!entries.is_empty());
    for entry in entries {
        assert!(entry.contains("ds=nocloud-net;s=http://192.0.2.1/s/autoinstall/u/"), "{entry}");
        assert!(entry.contains("BOOTIF=01-") && !entry.contains("inst.ks"), "{entry}");
    }
    assert_eq!(
        run.short().matches("for which rackc has no installer").count(),
        1,
        "{}",
        run.short()
    );
    assert!(!run.file("kickstart/u.ks").contains("clearpart"));
}

#[test]
fn an_ardana_server_runs_sles_unless_it_says_otherwise() {
    let said =
        ardana("").edit("rackc.yaml", "defaults: {os: rocky9}", "").emit("kickstart").short();
    assert_eq!(said.matches("is to run SLES").count(), 1, "{said}");
}

#[test]
fn an_installation_that_nobody_could_log_in_to_is_reported() {
    let marked = site("nodes: {n: {status: provisioning}}");
    assert!(marked.emit("ir").codes().is_empty());
    assert_eq!(marked.edit("rackc.yaml", KEY, "").emit("ir").codes(), ["no-login"]);
}

#[test]
fn an_ir_file_keeps_texts_of_several_lines() {
    let model = site(r#"nodes: {n: {files: {/etc/motd: "a\nb\n"}, run: ["true\ntrue"]}}"#);
    let first = model.emit("ir,cloud-init");
    let stored = project("model: model.json").with("model.json", first.file("ir/model.json"));
    let path = "cloud-init/n/user-data";
    assert_eq!(stored.emit("cloud-init").file(path), first.file(path));
}

#[test]
fn a_file_that_could_not_be_written_is_reported_before_any_disk_is_cleared() {
    let said = |keys: &str| site(&format!("nodes: {{n: {{{keys}}}}}")).emit("ir").short();
    assert!(said("files: {/etc/a: x, /etc/a/b: y}").contains("is below `/etc/a`"));
    let owned = "files: {/etc/a: {content: x, owner: app}}";
    assert!(said(&format!("{owned}, run: [useradd -r app]")).contains("before `run` makes"));
    assert_eq!(said(&format!("{owned}, packages: [app], run: [useradd other]")), "");
}

#[test]
fn a_group_of_packages_can_have_spaces_but_no_options() {
    let with = |os, group| site(&format!("nodes: {{n: {{os: {os}, packages: ['{group}']}}}}"));
    let run = with("rocky9", "@Development Tools").emit("kickstart");
    assert!(run.file("kickstart/n.ks").contains("\n@Development Tools\n"));
    assert_eq!(with("rocky9", "@core --optional").compile().codes(), ["invalid-value"]);
    assert!(with("ubuntu24.04", "@core").emit("autoinstall").short().contains("apt has no group"));
}
