//! BMCs on their own network, and appliances.

use serde_json::json;

use super::node;
use crate::support::{project, rackc};

const SITE: &str = "
    name: dc
    ssh_keys: [ssh-ed25519 AAAA ann]
    networks:
      lan: {cidr: 10.0.0.0/24}
      oob: {cidr: 10.9.0.0/24, gateway: 1}
    defaults:
      interfaces: {bond0: {ports: [eno1, eno2], network: lan}}
      bmc: {network: oob}
      packages: [chrony]
      os: rocky9
    nodes:
      web: {count: 2}
      db: {bmc: {address: 2, mac: 02:00:00:00:09:02}}
      sw1: {appliance: true, networks: [oob], addresses: {oob: 250}, macs: {eth0: 02:00:00:00:09:fa}}
";

#[test]
fn a_bmc_gets_an_address_a_name_and_a_reservation() {
    let run = project(SITE).emit("ir,dns,dhcp");
    assert_eq!(run.short(), "");
    let ir = run.ir();
    let bmc = |name| json!([node(&ir, name)["bmc"]["address"], node(&ir, name)["bmc"]["fqdn"]]);
    assert_eq!(bmc("db"), json!(["10.9.0.2", "db-bmc.dc.internal"]));
    assert_eq!(bmc("web-2"), json!(["10.9.0.4", "web-2-bmc.dc.internal"]));
    assert!(run.file("dns/0.9.10.in-addr.arpa.zone").contains("web-1-bmc.dc.internal."));
    assert!(run.file("dhcp/dnsmasq.conf").contains("02:00:00:00:09:02,10.9.0.2,db-bmc"));
}

#[test]
fn the_lock_keeps_a_bmcs_address() {
    let lock = project(SITE).emit("ir").0.lock_file().unwrap().content.clone();
    let grown = project(SITE).with("rackc.lock", &lock);
    let ir = grown.edit("rackc.yaml", "  web:", "  api: {}\n  web:").emit("ir").ir();
    assert_eq!(node(&ir, "web-1")["bmc"]["address"], "10.9.0.3");
    assert_eq!(node(&ir, "api")["bmc"]["address"], "10.9.0.5");
}

#[test]
fn a_bmc_is_on_its_racks_subnet_or_the_one_that_holds_it() {
    let run = project(
        "
        networks: {oob: {}, old: {cidr: 10.8.0.0/24}}
        racks: {r1: {networks: {oob: 10.9.1.0/24}}, r2: {networks: {oob: 10.9.2.0/24}}}
        defaults: {bmc: {network: [oob, old]}}
        nodes: {web: {count: 2, rack: [r1, r2], bmc: 11}, db: {rack: r1, bmc: 10.8.0.7}}
        ",
    );
    let ir = run.emit("ir").ir();
    assert_eq!(node(&ir, "web-2")["bmc"]["address"], "10.9.2.12");
    assert_eq!(node(&ir, "db")["bmc"]["network"], "old");
}

#[test]
fn a_bmcs_address_is_checked_like_any_other() {
    for (address, wanted) in [
        ("250", "10.9.0.250 is assigned twice"),
        ("10.7.0.1", "10.7.0.1"),
        ("ilo.example.net", "needs an address, not a host name"),
    ] {
        let edited = project(SITE).edit("rackc.yaml", "address: 2", &format!("address: {address}"));
        let run = edited.emit("ir");
        assert!(run.0.has_errors() && run.short().contains(wanted), "{}", run.short());
    }
}

#[test]
fn an_appliance_is_named_and_pinged_and_nothing_more() {
    let run = project(SITE).compile();
    let naming: Vec<_> = run.0.files().iter().filter(|file| file.content.contains("sw1")).collect();
    let paths: Vec<_> = naming.iter().map(|file| file.path.to_str().unwrap()).collect();
    insta::assert_snapshot!(paths.join("\n"), @r"
    dhcp/dnsmasq.conf
    dns/0.9.10.in-addr.arpa.zone
    dns/dc.internal.zone
    graph/topology.dot
    graph/topology.svg
    inventory/facts/sw1.json
    ir/model.json
    libvirt/lab.sh
    libvirt/lab/networks/dc_lan.facts
    libvirt/networks/dc_lan.xml
    libvirt/networks/dc_oob.xml
    nagios/dc.cfg
    ");
    let nagios = run.file("nagios/dc.cfg");
    assert!(nagios.contains("host_name sw1\n    service_description ping\n"));
    assert!(!nagios.contains("host_name sw1\n    service_description ssh\n"));
    let ir = run.ir();
    let parts = ["bonds", "disks", "users", "packages"].map(|key| &node(&ir, "sw1")[key]);
    assert_eq!(json!(parts), json!([[], [], [], []]));
    assert!(node(&ir, "sw1")["bmc"].is_null());
}

#[test]
fn an_appliance_is_never_marked() {
    let assets = r#"[{"ASSET": {"TAG": "sw1", "STATUS": "Provisioning", "TYPE": "SWITCH"},
        "ADDRESSES": [{"ADDRESS": "10.0.0.2", "NETMASK": "255.255.255.0"}]}]"#;
    let collins = project("model: assets.json").with("assets.json", assets);
    let listed = project(SITE).set("install.nodes", "sw1");
    assert!(listed.emit("ir").short().contains("`sw1` is an appliance"));
    for fixture in [collins, listed, project(SITE).set("nodes.sw1.status", "provisioning")] {
        assert_eq!(node(&fixture.emit("ir").ir(), "sw1")["install"], false);
    }
}

#[test]
fn show_lists_bmcs_and_tells_which_macs_are_derived() {
    let shown = rackc(project(SITE).on_disk(), "show").stdout;
    insta::assert_snapshot!(&shown[shown.find("HOLDER").unwrap()..], @r"
    HOLDER  NETWORK  ADDRESS        INTERFACE  MAC
    web-1   lan      10.0.0.2/24    bond0      52:6e:82:af:1a:61 (derived)
    web-1   oob      10.9.0.3/24    (BMC)      -
    web-2   lan      10.0.0.3/24    bond0      52:f2:fc:8f:cd:e0 (derived)
    web-2   oob      10.9.0.4/24    (BMC)      -
    db      lan      10.0.0.4/24    bond0      52:a3:b2:6c:0d:fd (derived)
    db      oob      10.9.0.2/24    (BMC)      02:00:00:00:09:02
    sw1     oob      10.9.0.250/24  eth0       02:00:00:00:09:fa
    ");
}

#[test]
fn a_sheet_gives_architectures_and_bmc_macs() {
    let sheet = "name,arch,bmc mac,appliance\nweb,ARM64,02-00-00-00-09-07,\nold,sparc,,\npdu,,,yes";
    let run = project(SITE).set("inventory", "nodes.csv").with("nodes.csv", sheet).emit("ir");
    assert!(run.short().contains("`sparc` is not an architecture"), "{}", run.short());
    let ir = run.ir();
    assert_eq!(node(&ir, "web")["machine"]["architecture"], "aarch64");
    assert_eq!(node(&ir, "web")["bmc"]["mac"], "02:00:00:00:09:07");
    assert_eq!(node(&ir, "pdu")["appliance"], true);
}
