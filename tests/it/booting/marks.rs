//! A mark wipes a machine once.

use super::{GRUB, PXELINUX, marked};
use crate::support::{Fixture, rackc};

/// Compiles as a user would, keeping the lock file, and returns the id of `db`'s mark.
fn compile(lock: &mut Option<String>, model: Fixture) -> Option<String> {
    let run = lock.iter().fold(model, |model, text| model.with("rackc.lock", text)).emit("ir");
    if let Some(written) = run.0.lock_file() {
        *lock = Some(written.content.clone());
    }
    let site = run.ir();
    let db = site["nodes"].as_array()?.iter().find(|node| node["name"] == "db")?;
    db["mark"].as_str().map(String::from)
}

fn cleared() -> Fixture {
    marked().set("nodes.db.status", "allocated")
}

#[test]
fn only_clearing_a_mark_makes_the_next_a_new_one() {
    let lock = &mut None;
    let mut ids = Vec::new();
    for _ in 0..3 {
        let id = compile(lock, marked()).unwrap();
        assert!(!ids.contains(&id));
        assert_eq!(compile(lock, marked().edit("rackc.yaml", "  db:", "  other:")), None);
        for edited in
            [marked(), marked().set("name", "renamed"), marked().set("nodes.db.os", "rocky10")]
        {
            assert_eq!(compile(lock, edited).as_ref(), Some(&id));
        }
        assert_eq!(compile(lock, cleared()), None);
        ids.push(id);
    }
}

#[test]
fn a_lock_without_marks_passes_locked_and_then_learns_of_them() {
    let lock = &mut None;
    compile(lock, cleared());
    let locked = |lock: &Option<String>, model: Fixture| {
        model
            .with("rackc.lock", lock.as_ref().unwrap())
            .option(|options| options.locked = true)
            .emit("ir")
    };
    let before = locked(lock, marked());
    assert!(before.0.lock_file().is_none());
    assert_eq!(before.ir()["nodes"][0]["mark"].as_str(), compile(lock, marked()).as_deref());
    assert!(locked(lock, cleared()).codes().contains(&"lock-outdated"));
}

#[test]
fn loaders_and_installer_agree_on_the_stamp() {
    let run = marked().emit("dhcp,kickstart,ir");
    let id = run.ir()["nodes"][0]["mark"].as_str().unwrap().to_owned();
    assert!(run.file(GRUB).contains(&format!("--set=root /rackc-{id};")));
    assert!(run.file(PXELINUX).contains(&format!("append guid={id}\n")));
    let kickstart = run.file("kickstart/db.ks");
    let (first, last) = (kickstart.split("\n%pre").nth(1), kickstart.rsplit("\n%post").next());
    for script in [first.unwrap(), last.unwrap()] {
        assert!(
            script.contains("--erroronfail") && script.contains(&format!("\nmark={id}\n")),
            "{script}"
        );
    }
    assert!(!cleared().emit("kickstart").file("kickstart/db.ks").contains("mark="));
}

#[test]
fn a_mark_that_is_no_id_is_refused() {
    let mut site = marked().emit("ir").ir();
    site["nodes"][0]["mark"] = "x; reboot".into();
    let stored = Fixture::default().with("model.json", &site.to_string());
    assert!(stored.option(|options| options.model = "model.json".into()).compile().0.has_errors());
}

#[test]
fn show_and_check_list_the_marked_nodes() {
    let (armed, idle) =
        (marked().on_disk(), marked().edit("rackc.yaml", "provisioning", "allocated").on_disk());
    let shown = rackc(&armed, "show").stdout;
    assert!(shown.split_once("MARKED FOR INSTALLATION").unwrap().1.contains("\ndb "), "{shown}");
    assert!(
        rackc(&armed, "check").stderr.contains("Marked for installation, which erases disks: db.")
    );
    assert!(
        !rackc(&idle, "show").stdout.contains("MARKED")
            && !rackc(&idle, "check").stderr.contains("Marked")
    );
}

#[test]
fn autoinstall_looks_for_the_stamp_first_and_writes_it_last() {
    let run = marked().set("nodes.db.os", "ubuntu24.04").emit("autoinstall,ir");
    let mark = format!("mark={}\n", run.ir()["nodes"][0]["mark"].as_str().unwrap());
    let answers = &run.data("autoinstall/db/user-data")["autoinstall"];
    assert!(answers["early-commands"][0].as_str().unwrap().starts_with(&mark));
    let last = answers["late-commands"].as_array().unwrap().last().unwrap();
    assert!(last.as_str().unwrap().starts_with(&format!("root=/target\n{mark}")));
}
