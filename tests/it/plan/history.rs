//! No address moves in silence.

use insta::assert_snapshot;

use super::{following, held, lock_of};
use crate::support::{Fixture, Run, project};

/// Compiles each model with the lock that the one before left.
fn through(models: &[Fixture], targets: &str) -> Run {
    let mut lock = None::<String>;
    let mut runs = models.iter().map(|model| {
        let run = lock
            .iter()
            .fold(model.clone(), |model, lock| model.with("rackc.lock", lock))
            .emit(targets);
        lock = run.0.lock_file().map(|file| file.content.clone()).or(lock.take());
        run
    });
    runs.by_ref().last().unwrap()
}

#[test]
fn an_entry_follows_its_subnet_into_a_rack() {
    for cidr in ["10.0.1.0/24", "10.0.0.0/16:24"] {
        let old = project(&format!(
            "networks: {{gone: {{cidr: 10.0.0.0/24}}, lan: {{cidr: '{cidr}'}}}}\ndefaults: {{networks: [lan]}}\nnodes: {{b: , a: }}"
        ));
        let new = project(&format!(
            "networks: {{lan: {{}}}}\nracks: {{r1: {{networks: {{lan: '{cidr}'}}}}}}\ndefaults: {{networks: [lan], rack: r1}}\nnodes: {{a: , b: }}"
        ));
        let run = following(&old, new).emit("ir");
        assert_eq!((held(&run).as_str(), run.short().as_str()), ("a=10.0.1.3 b=10.0.1.2", ""));
    }
}

fn with_ports(ports: &[&str]) -> Fixture {
    let interfaces: String = ports.iter().map(|port| format!("{port}: lan, ")).collect();
    project(&format!(
        "networks: {{lan: {{cidr: 10.0.0.0/24}}}}\nnodes: {{a: {{interfaces: {{{interfaces}}}}}}}"
    ))
}

#[test]
fn an_entry_follows_its_port() {
    let after = |old, new| held(&following(&with_ports(old), with_ports(new)).emit("ir"));
    assert_eq!(after(&["eth0", "eth1"], &["eth1"]), "a=10.0.0.3");
    assert_eq!(after(&["eth0", "eth1"], &["eth1", "eth0"]), "a=10.0.0.3,10.0.0.2");
    assert_eq!(after(&["eth1"], &["eth0", "eth1"]), "a=10.0.0.3,10.0.0.2");
    assert_eq!(after(&["eth0"], &["eno1"]), "a=10.0.0.2");
}

#[test]
fn a_lock_without_ports_is_still_up_to_date() {
    let model = with_ports(&["eno1"]);
    let released =
        following(&model, model.clone()).edit("rackc.lock", "    ports:\n      lan: eno1\n", "");
    let run = released.option(|options| options.locked = true).emit("ir");
    assert!(run.codes().is_empty() && run.0.lock_file().is_none());
}

fn with_nodes(names: &str) -> Fixture {
    let nodes = names.replace(' ', ": , ");
    project(&format!(
        "networks: {{lan: {{cidr: 10.0.0.0/29, nat: true}}}}\ndefaults: {{networks: [lan]}}\nnodes: {{{nodes}: }}"
    ))
}

#[test]
fn a_freed_address_is_given_out_last_and_the_oldest_first() {
    let after = |steps: &[&str]| {
        held(&through(&steps.iter().map(|names| with_nodes(names)).collect::<Vec<_>>(), "ir"))
    };
    assert_eq!(after(&["a b", "a c"]), "a=10.0.0.2 c=10.0.0.4");
    assert_eq!(after(&["a b", "a", "a", "a c"]), "a=10.0.0.2 c=10.0.0.4");
    // Only the address that a cloud would take, .6, comes after the freed ones.
    assert_eq!(
        after(&["a b c d", "a b d", "a d", "a d e f g"]),
        "a=10.0.0.2 d=10.0.0.5 e=10.0.0.4 f=10.0.0.3 g=10.0.0.6"
    );
}

#[test]
fn a_node_that_returns_gets_its_address_back() {
    let run = through(&["a b c", "a c", "a c d b"].map(with_nodes), "ir");
    assert_eq!(held(&run), "a=10.0.0.2 c=10.0.0.4 d=10.0.0.5 b=10.0.0.3");
    assert!(!lock_of(&run).contains("freed"));
}

#[test]
fn each_node_that_moves_is_named() {
    let racked = project(
        "
        networks: {lan: {}}
        racks: {r1: {networks: {lan: 10.0.1.0/24}}, r2: {networks: {lan: 10.0.2.0/24}}}
        defaults: {networks: [lan], rack: r1}
        nodes: {a: , b: , c: {rack: r2}}
        ",
    );
    let edits = [
        ("nodes.b.rack", "r2"),
        ("racks.r1.networks.lan", "10.0.3.0/24"),
        ("nodes.a", "{rack: r2, addresses: {lan: 2}}"),
    ];
    assert_snapshot!(
        edits
            .map(|(key, value)| following(&racked, racked.clone().set(key, value))
                .emit("ir")
                .short())
            .join("\n")
    );
}

#[test]
fn a_serial_that_falls_or_stands_still_is_reported_until_it_is_raised() {
    let said = |steps: &[(&str, &str)]| {
        let models: Vec<_> = steps
            .iter()
            .map(|(names, serial)| with_nodes(names).set("dns.serial", serial))
            .collect();
        let found = through(&models, "dns").0.diagnostics();
        found
            .into_iter()
            .map(|one| one.message)
            .find(|message| message.contains("site.internal"))
            .unwrap_or_default()
    };
    assert_eq!(said(&[("a", "9"), ("a", "7")]), "the serial of `site.internal` falls from 9 to 7");
    let unchanged = "the zone `site.internal` changes, but its serial stays 9";
    assert_eq!(said(&[("a", "9"), ("a b", "9"), ("a b", "9")]), unchanged);
    assert_eq!(
        said(&[("a", "9"), ("a b", "9"), ("a b", "10")]) + &said(&[("a", "9"), ("a", "9")]),
        ""
    );
    assert_eq!(said(&[("a", "4294967295"), ("a b", "1")]), "");
}
