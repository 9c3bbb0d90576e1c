//! Nodes from CSV.

use insta::assert_snapshot;
use serde_json::json;

use super::node;
use crate::support::{Fixture, folder, project};

fn with_sheet(sheet: &str) -> Fixture {
    let mut fixture = project(
        "inventory: nodes.csv\nnetworks: {lan: {}, san: {}}\nprofiles: {small: {networks: [lan, san]}}",
    );
    fixture.files.push(("nodes.csv".into(), sheet.into()));
    fixture
}

#[test]
fn exports_in_every_style_give_the_same_site() {
    let clean = with_sheet("name,profile,rack,mac,bmc,status,owner\nweb,small,r1,52:54:00:ab:cd:ef,10.9.0.1,allocated,\"Smith, A\"\n").emit("ir");
    assert_eq!(node(&clean.ir(), "web")["attributes"], json!({"owner": "Smith, A"}));
    for sheet in [
        "\u{feff}Name;Profile;Rack;MAC Address;BMC Address;Status;Owner\r\nweb;small;r1;52-54-00-AB-CD-EF;10.9.0.1;Allocated;Smith, A\r\n;;;;;;\r\n",
        "name;profile;rack;mac;bmc;owner\nweb;small;r1;525400abcdef;10.9.0.1/255.255.255.0;Smith, A",
        "Servers, by name\t\t\n\nNAME\tPROFILE\tRACK\tMAC\tBMC\tSTATUS\tOWNER\t\n\nweb\tsmall\tr1\t5254.00ab.cdef\t10.9.0.1\t\tSmith, A\t",
        "sep=;\n owner ; name ;profile;rack;mac_eth0;bmc\n\"Smith, A\"; web ;small;r1;525400abcdef;10.9.0.1",
        "\"Name\",\"Status\",\"Rack\",\"OOB IP\",\"cf_profile\",\"cf_mac\",\"cf_owner\",\"cf_bmc_password\"\n\"web\",\"Active\",\"r1\",\"10.9.0.1/24\",\"small\",\"52:54:00:AB:CD:EF\",\"Smith, A\",\"x\"\n",
    ] {
        assert_eq!(with_sheet(sheet).emit("ir").ir(), clean.ir(), "{sheet}");
    }
}

#[test]
fn macs_and_addresses_go_to_their_ports() {
    let ir = with_sheet("name,profile,macs,mac2,ip san\na,small,02:00:00:00:00:01 02:00:00:00:00:02,,9\nb,small,,02:00:00:00:00:03,").emit("ir").ir();
    let (a, b) = (node(&ir, "a"), node(&ir, "b"));
    assert_eq!(
        json!([a["ports"][1]["mac"], b["ports"][1]["mac"], a["addresses"][1]["ip"]]),
        json!(["02:00:00:00:00:02", "02:00:00:00:00:03", "10.200.1.9"])
    );
}

#[test]
fn a_bad_cell_is_pointed_at() {
    let sheet = "name;profile;notes;mac;status\r\nweb;smal;\"a;\r\nb\";52:54:00:ab:cd;active\r\n\r\n;small;;;\r\ndb;small;;;runing;x\r\nDB;small\r\n";
    assert_snapshot!(with_sheet(sheet).compile().human());
}

#[test]
fn rows_can_be_laid_over_a_model() {
    let fixture = folder("stdlib/starters/devops").with(
        "rackc.yaml",
        "model: lab.yaml\ninventory: a.csv\n#> a.csv\nname,status\nNODE-2,cancelled\nnode-9,new",
    );
    let run = fixture.emit("ir");
    assert_eq!(run.codes(), ["untidy-asset"]);
    assert_eq!(node(&run.ir(), "node-2")["status"], "cancelled");
}

#[test]
fn an_address_finds_its_network_and_node_keys_apply() {
    let fixture = with_sheet(
        "Host Name,Profile,Primary IPv4,CPUs,BMC,BMC User,API Key\na,small,10.8.0.50/24,4,10.9.0.1,admin,hunter2",
    );
    let run = fixture
        .clone()
        .set("networks.lan.cidr", "10.7.0.0/24")
        .set("networks.san.cidr", "10.8.0.0/24")
        .emit("ir");
    let ir = run.ir();
    let a = node(&ir, "a");
    assert_eq!(
        json!([a["addresses"][1]["ip"], a["machine"]["cpus"], a["bmc"]["user"], a["attributes"]]),
        json!(["10.8.0.50", 4, "admin", {"api_key": "<redacted: attribute api_key of a>"}])
    );
    assert_eq!(fixture.emit("ir").codes(), ["incomplete"]);
}

#[test]
fn slips_that_would_lose_data_are_reported() {
    assert!(
        with_sheet("name,profile,note\na,small,\"19 inch\nb,small,x\n")
            .emit("ir")
            .short()
            .contains("never closed")
    );
    assert!(
        with_sheet("name,profile,staus\na,small,cancelled")
            .emit("ir")
            .human()
            .contains("did you mean `status`?")
    );
}
