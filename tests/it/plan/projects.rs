//! Several project files in one folder.

use std::fs;

use tempfile::TempDir;

use crate::support::{Fixture, rackc};

const PRODUCTION: &str =
    "networks: {lan: {cidr: 10.0.0.0/24}}\ndefaults: {networks: [lan]}\nnodes: {db: }";
const STAGING: &str =
    "networks: {lan: {cidr: 10.9.0.0/24}}\ndefaults: {networks: [lan]}\nnodes: {db: , test: }";

/// `db` has the first address, but only by the lock, since `early` now comes before it.
fn with_production(name: &str) -> TempDir {
    let folder = Fixture::default().with(name, PRODUCTION).on_disk();
    compile(&folder, name);
    fs::write(folder.path().join(name), PRODUCTION.replace("{db", "{early: , db")).unwrap();
    compile(&folder, name);
    folder
}

#[track_caller]
fn compile(folder: &TempDir, arguments: &str) -> String {
    let ran = rackc(folder, &format!("compile -t ir {arguments}"));
    assert_eq!(ran.status, 0, "{}", ran.stderr);
    ran.stderr
}

fn address_of_db(folder: &TempDir, project: &str) -> String {
    let shown = rackc(folder, &format!("show {project}")).stdout;
    shown
        .lines()
        .rfind(|line| line.starts_with("db "))
        .unwrap()
        .split_whitespace()
        .nth(2)
        .unwrap()
        .to_owned()
}

fn locks(folder: &TempDir) -> Vec<String> {
    let names = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let mut locks: Vec<_> = names.filter(|name| name.ends_with(".lock")).collect();
    locks.sort();
    locks
}

/// As the first release wrote it, for any project.
fn forget_owner(folder: &TempDir) {
    let path = folder.path().join("rackc.lock");
    let text = fs::read_to_string(&path).unwrap();
    fs::write(path, text.replace("project: prod.yaml\n", "")).unwrap();
}

#[test]
fn neither_touches_the_entries_of_the_other() {
    let pairs = [
        ("prod.yaml", "staging.yaml"),
        ("rackc.yaml", "staging.yaml"),
        ("prod.yaml", "rackc.yaml"),
    ];
    for ((production, staging), is_released) in
        pairs.into_iter().flat_map(|pair| [(pair, false), (pair, true)])
    {
        let folder = with_production(production);
        if is_released {
            forget_owner(&folder);
        }
        let before = fs::read(folder.path().join("rackc.lock")).unwrap();
        fs::write(folder.path().join(staging), STAGING).unwrap();
        compile(&folder, staging);
        assert_eq!(locks(&folder), ["rackc.lock".into(), format!("{staging}.lock")]);
        assert_eq!(fs::read(folder.path().join("rackc.lock")).unwrap(), before);
        compile(&folder, &format!("{production} --locked"));
        compile(&folder, &format!("{production} --set nodes.late.cpus=2"));
        compile(&folder, &format!("{staging} --locked"));
        assert_eq!(address_of_db(&folder, production), "10.0.0.2/24", "{production}, {staging}");
    }
}

#[test]
fn a_lone_project_of_any_name_has_the_usual_lock_file() {
    let folder = with_production("prod.yaml");
    forget_owner(&folder);
    compile(&folder, "prod.yaml --set nodes.late.cpus=2");
    assert_eq!(locks(&folder), ["rackc.lock"]);
}

#[test]
fn a_renamed_project_keeps_its_lock_file() {
    let folder = with_production("prod.yaml");
    fs::rename(folder.path().join("prod.yaml"), folder.path().join("live.yaml")).unwrap();
    assert_eq!(address_of_db(&folder, "live.yaml"), "10.0.0.2/24");
}

#[test]
fn a_variant_takes_a_copy_before_the_usual_project_can_change_the_shared_file() {
    let folder = with_production("rackc.yaml");
    fs::copy(folder.path().join("rackc.yaml"), folder.path().join("copy.yaml")).unwrap();
    compile(&folder, "copy.yaml --locked");
    assert_eq!(locks(&folder), ["rackc.lock"]);
    assert!(compile(&folder, "copy.yaml").contains("shared-lock"));
    assert_eq!(locks(&folder), ["copy.yaml.lock", "rackc.lock"]);
}
