//! The command as a process: exit statuses, streams, and what it does to the output folder.

mod folder;
mod guards;

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Stdio;

use insta::assert_snapshot;

use crate::support::{Ran, command, folder, project, rackc};

const SITE: &str = "networks: {lan: {}}\ndefaults: {networks: [lan]}\nnodes: {web: , db: }";

/// Each file with its content and inode, which changes when it is rewritten.
fn tree(root: &Path) -> BTreeMap<PathBuf, (Vec<u8>, u64)> {
    let files = walkdir::WalkDir::new(root)
        .into_iter()
        .map(|entry| entry.unwrap().into_path())
        .filter(|path| path.is_file());
    files
        .map(|path| {
            (
                path.strip_prefix(root).unwrap().into(),
                (fs::read(&path).unwrap(), fs::metadata(&path).unwrap().ino()),
            )
        })
        .collect()
}

fn contents(root: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    tree(root).into_iter().map(|(path, (bytes, _))| (path, bytes)).collect()
}

#[test]
fn unchanged_files_stay_stale_ones_go_and_foreign_ones_are_left() {
    let site = project(SITE).on_disk();
    let out = site.path().join("out");
    assert_eq!(rackc(&site, "compile").status, 0);
    fs::write(out.join("kickstart/mine.ks"), "mine").unwrap();
    let before = tree(site.path());
    assert!(rackc(&site, "compile").stderr.contains(": 0 files written"));
    assert_eq!(tree(site.path()), before);

    fs::write(site.path().join("rackc.yaml"), SITE.replace(", db: ", "")).unwrap();
    rackc(&site, "compile -t kickstart");
    assert!(!out.join("kickstart/db.ks").exists() && out.join("cloud-init/db").exists());
    rackc(&site, "compile");
    assert!(!out.join("cloud-init/db").exists() && out.join("kickstart/mine.ks").exists());
}

#[test]
fn an_error_leaves_everything_as_it_was() {
    let site = project(SITE).on_disk();
    assert_eq!(rackc(&site, "compile --set nodes.web.cpus=many").status, 1);
    assert_eq!(tree(site.path()).len(), 1);
    rackc(&site, "compile");
    let before = tree(site.path());
    let ran = rackc(&site, "compile --set nodes.new.cpus=many --format json");
    assert_eq!((ran.status, tree(site.path())), (1, before));
    assert!(serde_json::from_str::<serde_json::Value>(&ran.stdout).unwrap().is_array());
}

#[test]
fn a_model_without_a_project_writes_nothing_outside_the_output() {
    let site = folder("stdlib/starters/devops").on_disk();
    assert_eq!(rackc(&site, "compile lab.yaml -o elsewhere").status, 0);
    assert!(!site.path().join("rackc.lock").exists());
}

#[test]
fn output_is_the_same_from_anywhere_and_with_any_number_of_threads() {
    let site = folder("testdata/collins-fleet").on_disk();
    rackc(&site, "compile -o one");
    let mut other = command(Path::new("/"));
    other
        .arg("compile")
        .arg(site.path())
        .arg("-o")
        .arg(site.path().join("two"))
        .env("RAYON_NUM_THREADS", "7");
    assert!(other.output().unwrap().status.success());
    assert!(contents(&site.path().join("one")) == contents(&site.path().join("two")));
}

#[test]
fn an_ardana_folder_never_reads_its_own_output() {
    let site = folder("stdlib/starters/ardana").on_disk();
    for arguments in ["compile", "compile -o build", "compile", "compile -o .", "check"] {
        let ran = rackc(&site, &format!("{arguments} --deny-warnings"));
        assert_eq!(ran.status, 0, "{}", ran.stderr);
    }
}

#[test]
fn a_mistake_in_a_setting_of_an_ardana_model_is_reported_once() {
    let run = folder("stdlib/starters/ardana").set("dns_servers", "[10.0.0.2").compile();
    assert_eq!(run.codes(), ["yaml-syntax"]);
}

#[test]
fn modes_fit_the_content() {
    let site = project(SITE).on_disk();
    rackc(&site, "compile --set nodes.db.user_data=hunter2");
    let mode =
        |path: &str| fs::metadata(site.path().join("out").join(path)).unwrap().permissions().mode();
    assert_eq!(
        (mode("cloud-init/db/user-data") & 0o777, mode("libvirt/lab.sh") & 0o100),
        (0o600, 0o100)
    );
}

#[test]
fn a_failed_write_changes_nothing_and_the_next_run_recovers() {
    let site = project(SITE).on_disk();
    let out = site.path().join("out");
    rackc(&site, "compile");
    // What a killed run leaves behind, and a folder where a file must go.
    fs::create_dir_all(out.join(".rackc-staging/heat")).unwrap();
    fs::create_dir(out.join("kickstart/new.ks")).unwrap();
    let before = tree(site.path());
    let ran = rackc(&site, "compile --set nodes.new.cpus=2");
    assert!(ran.status == 2 && ran.stderr.contains("out/kickstart/new.ks"), "{}", ran.stderr);
    assert_eq!(tree(site.path()), before);
    fs::remove_dir(out.join("kickstart/new.ks")).unwrap();
    assert_eq!(rackc(&site, "compile --set nodes.new.cpus=2").status, 0);
    assert!(!out.join(".rackc-staging").exists());
}

#[test]
fn an_edited_manifest_removes_nothing_outside_the_output() {
    let site = project(SITE).with("keep/me", "").on_disk();
    rackc(&site, "compile");
    symlink("../keep", site.path().join("out/link")).unwrap();
    fs::write(
        site.path().join("out/.rackc-files"),
        format!("../keep/me\nlink/me\n{}/keep/me\n", site.path().display()),
    )
    .unwrap();
    assert_eq!(rackc(&site, "compile").status, 0);
    assert!(site.path().join("keep/me").exists());
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let site = project(SITE).on_disk();
    let mut child = command(site.path())
        .arg("explain")
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    drop(child.stdout.take());
    let ran = Ran::from(child.wait_with_output().unwrap());
    assert_eq!((ran.status, ran.stderr.as_str()), (0, ""));
}

#[test]
fn wrong_usage_exits_with_2_and_says_what_to_do() {
    let site = project(SITE).with("bad.env", "A=1\noops").with("empty/readme", "").on_disk();
    let uses = [
        "compile gone.yaml",
        "compile empty",
        "compile -t haet",
        "compile --set disk_sise=3",
        "check --env-file bad.env",
        "explain unknown-nmae",
        "init",
    ];
    let said = uses.map(|arguments| {
        let ran = rackc(&site, arguments);
        assert_eq!(ran.status, 2, "{arguments}");
        format!("$ rackc {arguments}\n{}", ran.stderr)
    });
    assert_snapshot!(said.concat());
}

#[test]
fn variables_come_from_flags_then_files_then_the_environment() {
    let site = project("nodes: {web: {role: [!os_env A, !os_env B, !os_env C]}}")
        .with("v.env", "# x\nexport A=file\nB=\"file\"")
        .on_disk();
    let show = |more: &[&str]| {
        let mut show = command(site.path());
        Ran::from(
            show.args(["show", "--env-file", "v.env", "--env", "A=flag"])
                .args(more)
                .envs([("A", "env"), ("B", "env"), ("C", "env")])
                .output()
                .unwrap(),
        )
    };
    assert!(show(&[]).stdout.contains("flag,file,env"));
    assert!(show(&["--confine"]).stderr.contains("the variable `C` is not set"));
}

#[test]
fn confinement_keeps_a_model_in_its_folder() {
    let site = project("").with("secret.yaml", "hunter2").with("m/rackc.yaml", "").on_disk();
    symlink("../secret.yaml", site.path().join("m/link.yaml")).unwrap();
    for reach in [
        "name: !include ../secret.yaml",
        "name: !include link.yaml",
        "name: !include ../absent.yaml",
        "inventory: ../secret.yaml",
    ] {
        fs::write(site.path().join("m/rackc.yaml"), format!("{reach}\nnodes: {{web: }}")).unwrap();
        let ran = rackc(&site, "check m --confine");
        assert!(
            ran.status == 1
                && ran.stderr.contains("outside-confinement")
                && !ran.stderr.contains("hunter2"),
            "{}",
            ran.stderr
        );
    }
}

#[test]
fn devices_and_link_loops_are_refused_and_other_links_followed() {
    let site = project("name: !include /dev/zero\ndomain: !include loop\nnodes: {web: }").on_disk();
    symlink("loop", site.path().join("loop")).unwrap();
    assert_eq!(
        rackc(&site, "check --format short").stderr.matches("error[unreadable-file]").count(),
        2
    );

    let model = folder("stdlib/starters/ardana").on_disk();
    fs::rename(model.path().join("hardware.yml"), site.path().join("hardware.yml")).unwrap();
    symlink(site.path().join("hardware.yml"), model.path().join("hardware.yml")).unwrap();
    assert_eq!(rackc(&model, "check").status, 0);
    symlink(".", model.path().join("again")).unwrap();
    assert!(rackc(&model, "check").stderr.contains("loop"));
}
