//! `rackc.lock`

use insta::assert_snapshot;

use super::{following, in_project, lock_of};
use crate::devops::{addresses, lab, lan, messages, node, nodes, subnets};
use crate::support::{Fixture, ardana, rackc};

fn site(pool_params: &str, names: &str) -> Fixture {
    in_project(lan(pool_params, &nodes(names)))
}

#[test]
fn it_is_versioned_and_sorted_by_name() {
    let nodes = [node("b", &["lan", "lan"], ""), node("no", &["lan"], ""), node("a", &["lan"], "")];
    assert_snapshot!(lock_of(&in_project(lan("tag: 7", &nodes.concat())).emit("ir")), @r#"
    # rackc compile keeps this file, so that nothing moves when the model changes.
    # Commit it. Delete an entry to have it allocated afresh.
    version: 1
    networks:
      lan:
        subnet: 10.0.0.0/24
        vlan: 7
    nodes:
      a:
        addresses:
          lan: "10.0.0.5"
      b:
        addresses:
          lan: "10.0.0.2"
          lan@eth1: "10.0.0.3"
      "no":
        addresses:
          lan: "10.0.0.4"
    # End of the lock file.
    "#);
}

#[test]
fn it_records_member_numbers_and_vips() {
    assert_snapshot!(lock_of(&ardana("").emit("ir")), @r#"
    # rackc compile keeps this file, so that nothing moves when the model changes.
    # Commit it. Delete an entry to have it allocated afresh.
    version: 1
    networks:
      MANAGEMENT-NET:
        subnet: 10.78.0.0/24
    nodes:
      control1:
        group: main/control
        member: 1
        addresses:
          MANAGEMENT-NET: "10.78.0.10"
        ports:
          MANAGEMENT-NET: hed1
      worker1:
        group: main/worker
        member: 1
        addresses:
          MANAGEMENT-NET: "10.78.0.20"
        ports:
          MANAGEMENT-NET: hed1
    vips:
      main/extlb: "10.78.0.3"
      main/lb: "10.78.0.2"
    # End of the lock file.
    "#);
}

#[test]
fn a_model_without_a_project_has_none() {
    assert!(lan("", &nodes("a")).emit("ir").0.lock_file().is_none());
}

#[test]
fn a_lock_that_says_the_same_is_not_rewritten() {
    let again = following(&site("", "a b"), site("", "b a"));
    let commented = again.clone().edit("rackc.lock", "nodes:", "# Ours.\nnodes:");
    assert!([again, commented].iter().all(|it| it.emit("ir").0.lock_file().is_none()));
}

#[test]
fn a_new_node_takes_a_free_address_and_a_removed_one_loses_its_entry() {
    let run = following(&site("", "a b c"), site("", "x y c a")).emit("ir");
    assert_eq!(addresses(&run), "x=10.0.0.5 y=10.0.0.6 c=10.0.0.4 a=10.0.0.2");
    assert_eq!(messages(&run), "");
    assert!(!lock_of(&run).contains("b:") && lock_of(&run).contains("freed:\n  \"10.0.0.3\": b\n"));
}

#[test]
fn an_address_in_the_model_beats_the_lock() {
    let run = following(&site("", "a b c"), site("ip_reserved: {rack_b: 2}", "a b c")).emit("ir");
    assert_eq!(addresses(&run), "a=10.0.0.5 b=10.0.0.2 c=10.0.0.4");
    assert_snapshot!(run.short(), @r"
    lab.yaml:2:72: note[lock-overridden]: `b` moves from 10.0.0.3 to 10.0.0.2, the address in the model
    rackc.lock:10:12: note[lock-overridden]: `a` gets a new address on `lan`, because 10.0.0.2 is now taken
    ");
}

#[test]
fn an_address_that_left_its_pool_is_reallocated() {
    let run = following(&site("", "a b"), site("ip_ranges: {dhcp: [3, 9]}", "a b")).emit("ir");
    assert_eq!(addresses(&run), "a=10.0.0.4 b=10.0.0.3");
    assert_snapshot!(run.short(), @"rackc.lock:10:12: note[lock-overridden]: `a` gets a new address on `lan`, because 10.0.0.2 is not in its pool any more");
}

#[test]
fn a_subnet_gives_way_to_the_model_and_to_the_host() {
    let pools = |text| in_project(lab(text, "", ""));
    let before = pools("a: {net: '10.0.0.0/16:24'}");
    let cases = [
        (
            pools("a: {net: '10.0.0.0/16:24'}, b: {net: '10.0.0.0/24:24'}"),
            "a=10.0.1.0/24 b=10.0.0.0/24",
        ),
        (before.clone().set("used_subnets", "[10.0.0.0/22]"), "a=10.0.4.0/24"),
        (pools("a: {net: '10.0.0.0/16:25'}"), "a=10.0.0.0/25"),
        (pools("a: {net: 10.9.0.0/24}"), "a=10.9.0.0/24"),
    ];
    let said = cases.map(|(after, expected)| {
        let run = following(&before, after).set("lint.allow", "[inconsistent/no-nodes]").emit("ir");
        assert_eq!(subnets(&run), expected);
        messages(&run)
    });
    assert_snapshot!(said.concat(), @r"
    Note lock-overridden: `a` gets a new subnet, because 10.0.0.0/24 is now in use elsewhere
    Note lock-overridden: `a` gets a new subnet, because 10.0.0.0/24 is now in use elsewhere
    Note lock-overridden: `a` gets a new subnet, because 10.0.0.0/24 is not in its pool any more
    Note lock-overridden: `a` moves from 10.0.0.0/24 to 10.9.0.0/24, the subnet in the model
    ");
}

#[test]
fn two_branches_that_took_one_address_are_settled_with_a_note() {
    let merged =
        following(&site("", "a b"), site("", "a b")).edit("rackc.lock", "10.0.0.3", "10.0.0.2");
    let run = merged.emit("ir");
    assert_eq!(addresses(&run), "a=10.0.0.2 b=10.0.0.3");
    assert_eq!(run.codes(), ["lock-overridden"]);
}

#[test]
fn locked_fails_only_if_the_lock_would_change() {
    let locked = |fixture: Fixture| fixture.option(|it| it.locked = true).emit("ir");
    let after = |names| locked(following(&site("", "a b"), site("", names)));
    assert_eq!(messages(&after("b a")), "");
    for run in [after("a b c"), after("a"), locked(site("", "a"))] {
        assert_eq!(run.codes(), ["lock-outdated"]);
        assert!(run.0.lock_file().is_none() && run.paths().is_empty());
    }
}

#[test]
fn a_damaged_lock_is_a_located_error_and_is_never_overwritten() {
    let good = following(&site("", "a"), site("", "a b"));
    let with = |old, new| good.clone().edit("rackc.lock", old, new);
    let cases = [
        with("  a:", "<<<<<<< HEAD\n  x: {}\n=======\n  y: {}\n>>>>>>> other\n  a:"),
        with("version: 1", "version: 2"),
        with("10.0.0.2", "10.0."),
        with("addresses:", "adresses:"),
        with("version: 1\n", ""),
        good.clone().with("rackc.lock", ""),
    ];
    let said = cases.map(|fixture| {
        let folder = fixture.on_disk();
        let read = || std::fs::read(folder.path().join("rackc.lock")).unwrap();
        let before = read();
        assert_eq!(rackc(&folder, "compile -t ir").status, 1);
        assert_eq!(read(), before);
        fixture.emit("ir").short()
    });
    assert_snapshot!(said.concat(), @r"
    rackc.lock:8:1: error[merge-conflict]: the file has an unresolved merge conflict
    rackc.lock:3:10: error[invalid-lock]: this rackc reads lock files of version 1, not 2
    rackc.lock:10:12: error[invalid-value]: `lan` needs an IP address, not `10.0.`
    rackc.lock:9:5: error[unknown-key]: unknown key `adresses`
    rackc.lock:3:1: error[invalid-lock]: the lock file has no `version`
    rackc.lock:1:1: error[invalid-lock]: the lock file has no `version`
    ");
}

#[test]
fn a_target_that_is_left_out_keeps_its_entries() {
    let with_zones = lock_of(&site("", "a").emit("dns")).to_owned();
    let zones = &with_zones[with_zones.find("zones:").unwrap()..];
    let grown = site("", "a b").with("rackc.lock", &with_zones);
    assert!(lock_of(&grown.emit("heat")).ends_with(zones));
    assert!(lock_of(&grown.emit("dns")).contains("serial: 2"));
}

#[test]
fn only_a_successful_compile_writes_it() {
    let folder = site("", "a").on_disk();
    let exists_after = |arguments| {
        rackc(&folder, arguments);
        folder.path().join("rackc.lock").exists()
    };
    let failing = "compile -t ir --set used_subnets=[x]";
    let commands = ["check", "show", "compile -t ir --check", failing, "compile -t ir"];
    assert_eq!(commands.map(exists_after), [false, false, false, false, true]);
}

#[test]
fn a_lock_that_is_cut_between_entries_is_refused() {
    let whole = lock_of(&ardana("").emit("ir")).to_string();
    let cut = whole.split_once("vips:").unwrap().0;
    assert_eq!(ardana("").with("rackc.lock", cut).emit("ir").codes(), ["invalid-lock"]);
}
