//! `renamed_from`

use serde_json::{Value, json};

use super::node;
use crate::diff::{changes, diff};
use crate::support::{Fixture, Run, project};

const SITE: &str = "
    name: shop
    ssh_keys: [ssh-ed25519 AAAA ops]
    networks: {lan: {cidr: 10.0.0.0/24}, oob: {cidr: 10.9.0.0/24}}
    defaults: {networks: [lan], bmc: {network: oob}}
    nodes:
      web: {role: app, disks: [20GiB, 50GiB], status: provisioning, user_data: '#cloud-config'}
      db: {}
";

/// The fixture with the lock file that compiling it leaves.
fn compiled(fixture: Fixture) -> Fixture {
    let run = fixture.emit("ir");
    assert!(!run.0.has_errors(), "{}", run.human());
    match run.0.lock_file() {
        Some(lock) => fixture.with("rackc.lock", &lock.content),
        None => fixture,
    }
}

fn edit(fixture: &Fixture, old: &str, new: &str) -> Fixture {
    fixture.clone().edit("rackc.yaml", old, new)
}

fn lasting_parts(fixture: &Fixture, name: &str) -> Value {
    let ir = fixture.emit("ir").ir();
    let node = node(&ir, name);
    json!([node["addresses"], node["ports"], node["disks"], node["mark"], node["bmc"]["address"]])
}

#[test]
fn a_node_stays_the_same_through_any_renames() {
    let first = compiled(project(SITE));
    let wanted = lasting_parts(&first, "web");
    assert!(wanted[3].is_string());
    let steps = [
        ("web: {", "www: {renamed_from: web, ", "www"),
        ("renamed_from: web, ", "", "www"),
        ("www: {", "front: {renamed_from: www, ", "front"),
        ("front: {renamed_from: www", "web: {renamed_from: front", "web"),
        ("renamed_from: front, ", "", "web"),
    ];
    steps.into_iter().fold(first, |before, (old, new, name)| {
        let edited = edit(&before, old, new);
        assert_eq!(lasting_parts(&edited, name), wanted, "{new}");
        let after = compiled(edited);
        assert_eq!(lasting_parts(&after, name), wanted, "{new}, again");
        assert!(after.emit("ir").0.lock_file().is_none());
        after
    });
}

#[test]
fn the_key_may_come_after_a_compile_without_it() {
    let first = compiled(project(SITE));
    let hasty = compiled(edit(&first, "web: {", "www: {"));
    assert_ne!(lasting_parts(&hasty, "www"), lasting_parts(&first, "web"));
    let mended = edit(&hasty, "www: {", "www: {renamed_from: web, ");
    assert_eq!(lasting_parts(&mended, "www"), lasting_parts(&first, "web"));
}

#[test]
fn platforms_keep_their_objects() {
    let first = compiled(project(SITE));
    let renamed = edit(&first, "web: {", "www: {renamed_from: web, ");
    let [old, new] = [first, renamed].map(|fixture| fixture.emit("heat,libvirt,cloud-init"));
    let mut stack = old.data("heat/heat.yaml")["resources"].take();
    let server = &new.data("heat/heat.yaml")["resources"]["web_server"]["properties"];
    assert_eq!(server["user_data_update_policy"], "IGNORE");
    stack["web_server"]["properties"]["name"] = "shop_www_server".into();
    stack["web_server"]["properties"]["user_data"] = server["user_data"].clone();
    assert_eq!(new.data("heat/heat.yaml")["resources"], stack);

    let lasting_lines = |run: &Run| -> Vec<String> {
        let domains = run.paths().into_iter().filter(|path| path.starts_with("libvirt/domains"));
        let lines = domains.flat_map(|path| run.file(path).lines()).map(str::trim);
        let is_lasting = |line: &&str| {
            ["<uuid", "<mac ", "<source ", "<serial>"].iter().any(|tag| line.starts_with(tag))
        };
        lines.filter(is_lasting).map(String::from).collect()
    };
    assert!(lasting_lines(&old).len() > 8);
    assert_eq!(lasting_lines(&new), lasting_lines(&old));
    assert_eq!(
        new.data("cloud-init/www/meta-data")["instance-id"],
        old.data("cloud-init/web/meta-data")["instance-id"]
    );
}

#[test]
fn diff_shows_a_rename_that_loses_nothing() {
    let first = compiled(project(SITE));
    let renamed = edit(&first, "web: {", "www: {renamed_from: web, ");
    let ran = diff(&first, &renamed, "--fail-on destructive");
    insta::assert_snapshot!(ran.stdout, @r"
    ~ node www (renamed from web)
        ~ name: web -> www  [live]
        ~ hostname: web -> www  [needs a reboot; running guests never receive it]
        ~ fqdn: web.shop.internal -> www.shop.internal  [live; running guests never receive it]
        ~ bmc.fqdn: web-bmc.shop.internal -> www-bmc.shop.internal  [live]
    ");
    assert_eq!(ran.status, 0);
    assert_eq!(changes(&first, &renamed)[0]["renamed_from"], "web");
}

#[test]
fn taking_the_name_of_a_removed_node_shows_that_removal() {
    let first = compiled(project(SITE));
    let renamed = edit(&edit(&first, "  db: {}\n", ""), "web: {", "db: {renamed_from: web, ");
    let found = changes(&first, &renamed);
    let brief: Vec<_> =
        found.iter().map(|change| json!([change["name"], change["impact"]])).collect();
    assert_eq!(brief, [json!(["db", "reboot"]), json!(["db (former)", "destructive"])]);
}

#[test]
fn a_new_node_under_the_old_name_shares_nothing() {
    let renamed = compiled(edit(&compiled(project(SITE)), "web: {", "www: {renamed_from: web, "));
    let too_early = edit(&renamed, "db: {}", "db: {}\n  web: {status: provisioning}");
    assert!(too_early.compile().short().contains("`www` cannot have been `web`, which is a node"));
    let reused = compiled(edit(&too_early, "renamed_from: web, ", ""));
    let (old, new) = (lasting_parts(&reused, "www"), lasting_parts(&reused, "web"));
    assert_eq!(old, lasting_parts(&renamed, "www"));
    assert_ne!(new[3], old[3]);
    assert!(reused.emit("libvirt").paths().contains(&"libvirt/volumes/shop_web_2_system.xml"));
}

#[test]
fn a_count_is_renamed_node_by_node() {
    let first = compiled(edit(&project(SITE), "db: {}", "db: {count: 2}"));
    let renamed = edit(&first, "db: {", "store: {renamed_from: db, ");
    assert_eq!(lasting_parts(&renamed, "store-2"), lasting_parts(&first, "db-2"));
}

#[test]
fn a_former_name_has_one_heir() {
    let both = edit(&project(SITE), "db: {}", "a: {renamed_from: x}\n  b: {renamed_from: x}");
    assert!(both.compile().short().contains("`b` and `a` cannot both have been `x`"));
    let shared = edit(&project(SITE), "defaults: {", "defaults: {renamed_from: x, ");
    assert!(shared.compile().short().contains("several nodes cannot share a former name"));
}

#[test]
fn the_first_name_still_finds_a_node_that_was_renamed() {
    let first = compiled(project(SITE));
    let second = compiled(edit(&first, "web: {", "www: {renamed_from: web, "));
    let third = edit(&second, "www: {", "front: {");
    assert_eq!(third.emit("ir").short(), "");
    assert_eq!(lasting_parts(&third, "front"), lasting_parts(&first, "web"));
    assert!(!third.emit("ir").0.lock_file().unwrap().content.contains("www"));

    let stolen =
        edit(&edit(&second, "renamed_from: web, ", ""), "db: {}", "x: {renamed_from: web}");
    assert!(stolen.emit("ir").short().contains("`x` cannot have been `www`, which is a node"));
}

#[test]
fn taking_the_name_of_a_locked_node_is_a_warning() {
    let without_db = edit(&compiled(project(SITE)), "  db: {}\n", "");
    let run = edit(&without_db, "web: {", "db: {renamed_from: web, ").emit("ir");
    assert_eq!(run.codes(), ["displaced-node"]);
}

#[test]
fn a_renamed_count_may_grow() {
    let first = compiled(edit(&project(SITE), "db: {}", "db: {count: 2}"));
    let grown = edit(&first, "db: {count: 2", "store: {renamed_from: db, count: 3");
    assert_eq!(grown.emit("ir").short(), "");
    assert_eq!(edit(&compiled(grown), "count: 3", "count: 4").emit("ir").short(), "");
}
