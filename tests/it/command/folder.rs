//! The output folder changes as a whole or not at all.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;
use std::process::Stdio;

use super::{SITE, tree};
use crate::support::{command, project, rackc};

fn names(folder: &Path) -> Vec<String> {
    tree(folder).into_keys().map(|path| path.display().to_string()).collect()
}

#[test]
fn a_targets_folder_may_be_a_link_to_a_served_one() {
    // Where there is a second file system, the served folder is on it.
    let served = tempfile::tempdir_in("/dev/shm").or_else(|_| tempfile::tempdir()).unwrap();
    let site = project(SITE).on_disk();
    fs::create_dir(site.path().join("out")).unwrap();
    fs::write(served.path().join("index.html"), "").unwrap();
    symlink(&served, site.path().join("out/kickstart")).unwrap();
    assert_eq!(rackc(&site, "compile").status, 0);
    assert_eq!(names(served.path()), ["db.ks", "index.html", "web.ks"]);

    fs::write(site.path().join("rackc.yaml"), SITE.replace("db", "cache")).unwrap();
    assert_eq!(rackc(&site, "compile").status, 0);
    assert_eq!(names(served.path()), ["cache.ks", "index.html", "web.ks"]);
    assert!(site.path().join("out/kickstart").is_symlink());
}

#[test]
fn a_new_folder_is_as_readable_as_any_other() {
    let site = project(SITE).on_disk();
    rackc(&site, "compile");
    let mode = |path| fs::metadata(site.path().join(path)).unwrap().permissions().mode();
    assert_eq!(mode("out/kickstart"), mode("out"));
}

#[test]
fn what_stands_in_a_folders_place_stops_everything() {
    let obstacles: [fn(&Path); 2] =
        [|path| fs::write(path, "mine").unwrap(), |path| symlink("/nowhere", path).unwrap()];
    for place in obstacles {
        let site = project(SITE).on_disk();
        rackc(&site, "compile");
        place(&site.path().join("out/cloud-init/new"));
        fs::write(site.path().join("rackc.yaml"), SITE.replace("db", "new")).unwrap();
        let before = tree(site.path());
        let ran = rackc(&site, "compile");
        assert!(
            ran.status == 2 && ran.stderr.contains("`out/cloud-init/new` has to be a folder"),
            "{}",
            ran.stderr
        );
        assert!(tree(site.path()) == before);
    }
}

#[test]
fn a_stale_file_gives_way_to_a_folder() {
    let site = project(&format!("{SITE}\ntargets: [notes]\n#> notes/all.tera\nold"))
        .with("notes/target.yaml", "{}")
        .on_disk();
    rackc(&site, "compile -t notes");
    fs::write(
        site.path().join("notes/target.yaml"),
        "files: [{template: all.tera, path: all/first}]",
    )
    .unwrap();
    assert_eq!(rackc(&site, "compile -t notes").status, 0);
    assert_eq!(names(&site.path().join("out/notes")), ["all/first"]);
}

#[test]
fn compiles_that_run_at_once_take_turns() {
    let site = project(SITE).on_disk();
    let start = |number| {
        let mut compile = command(site.path());
        compile.args([
            "compile",
            "-t",
            "kickstart,dns",
            "--set",
            &format!("nodes.extra{number}.cpus=1"),
        ]);
        compile.stderr(Stdio::null()).spawn().unwrap()
    };
    assert!([1, 2, 3, 4].map(start).into_iter().all(|mut child| child.wait().unwrap().success()));
    let out = site.path().join("out");
    let manifest = fs::read_to_string(out.join(".rackc-files")).unwrap();
    let listed: BTreeSet<_> =
        manifest.lines().skip(1).chain([".rackc-files"]).map(String::from).collect();
    assert_eq!(listed, BTreeSet::from_iter(names(&out)));
    // Each run saw the lock of the one before, so three addresses were given up.
    let lock = fs::read_to_string(site.path().join("rackc.lock")).unwrap();
    assert_eq!(
        (lock.matches("\": extra").count(), lock.contains("serial: 4")),
        (3, true),
        "{lock}"
    );
}

#[test]
fn an_output_never_replaces_an_input() {
    let site = project(SITE).on_disk();
    rackc(&site, "compile");
    let before = tree(site.path());
    let ran = rackc(&site, "compile out/ir/model.json --set nodes.db.cpus=8");
    assert!(ran.status == 2 && ran.stderr.contains("which this run reads"), "{}", ran.stderr);
    assert_eq!(
        rackc(&site, "compile --set lifecycle.provider=out/ir/model.json --set nodes.db.cpus=8")
            .status,
        2
    );
    assert!(tree(site.path()) == before);
    assert_eq!(rackc(&site, "compile out/ir/model.json --set emit=[dns]").status, 0);
    assert!(site.path().join("out/ir/model.json").exists());
}

#[test]
fn what_a_killed_run_staged_is_cleared() {
    let site = project(SITE).on_disk();
    rackc(&site, "compile");
    let before = names(site.path());
    fs::create_dir(site.path().join("out/.rackc-staging")).unwrap();
    fs::write(site.path().join("out/kickstart/.rackc-stagingAb12Cd"), "half").unwrap();
    fs::write(site.path().join(".rackc-stagingEf34Gh"), "half a lock file").unwrap();
    assert_eq!(rackc(&site, "compile").status, 0);
    assert_eq!(names(site.path()), before);
}

#[test]
fn a_run_of_other_targets_does_not_forget_what_a_killed_run_staged() {
    let (site, served) = (project(SITE).on_disk(), tempfile::tempdir().unwrap());
    fs::create_dir_all(site.path().join("out/.rackc-staging")).unwrap();
    std::os::unix::fs::symlink(&served, site.path().join("out/kickstart")).unwrap();
    let leftover = served.path().join(".rackc-stagingAb12Cd");
    fs::write(&leftover, "half").unwrap();
    assert_eq!((rackc(&site, "compile -t dns").status, rackc(&site, "compile").status), (0, 0));
    assert!(!leftover.exists() && !site.path().join("out/.rackc-staging").exists());
}

#[test]
fn an_error_in_the_last_target_leaves_nothing_of_the_earlier_ones() {
    let site = crate::support::project(
        "
        networks: {lan: {}}
        nodes: {web: {networks: [lan]}}
        targets: [zebra]
        #> zebra/target.yaml
        files: [{template: stripes.tera, path: stripes, for: node}]
        #> zebra/stripes.tera
        {% if node.machine.cpus > 1 %}{{ no_such_variable }}{% endif %}
        ",
    )
    .on_disk();
    let listing = || {
        let entries = walkdir::WalkDir::new(site.path()).sort_by_file_name().into_iter();
        let paths = entries.map(|entry| entry.unwrap().into_path());
        paths.map(|path| (fs::read(&path).ok(), path)).collect::<Vec<_>>()
    };
    for is_first_run in [true, false] {
        let before = listing();
        let failed = rackc(&site, "compile -o deep/out --set nodes.web.cpus=2");
        assert!(
            failed.status == 1 && failed.stderr.contains("template-error"),
            "{}",
            failed.stderr
        );
        assert!(listing() == before, "first run: {is_first_run}");
        assert_eq!(rackc(&site, "compile -o deep/out").status, 0);
    }
}
