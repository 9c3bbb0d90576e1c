//! NetBox exports. The samples have the shapes that NetBox 3.7 and 4.2 write.

use insta::assert_snapshot;
use serde_json::{Value, json};

use super::node;
use crate::support::{Fixture, Run, project};

const SITE: &str = "
    name: dc
    networks:
      lan: {cidr: [10.1.0.0/24, '2001:db8::/64']}
      san: {cidr: 10.2.0.0/24, vlan: 200}
      oob: {cidr: 10.9.0.0/24}
    defaults: {virtual: false, networks: [lan], bmc: {network: oob}}
    profiles: {kvm: {cpus: 8, os: rocky8}, rocky: {os: rocky9}}
";

const DEVICES: &str = "
    Name,Status,Site,Role,Platform,IP Address,OOB IP,Tags
    kvm1,Active,AMS 1,Hypervisor,Rocky Linux 9,10.1.0.11/24,10.9.0.11/24,\"Managed,Gold\"
    kvm2,Offline,Annex,Hypervisor,,10.2.0.12/24,,
    Unnamed device,Active,AMS 1,Hypervisor,,,,
    Panel 3 (east),Active,AMS 1,Patch Panel,,,,
    pdu-a,Active,AMS 1,PDU,,,,
    pdu-a,Active,Annex,PDU,,,,
    Core SW 1,Active,AMS 1,Core Switch,,,10.9.0.2/24,
    spare,Planned,AMS 1,Server,,,,
";

fn site(files: &[(&str, &str)]) -> Fixture {
    let names: Vec<_> = files.iter().map(|(name, _)| *name).collect();
    let listed = project(SITE).set("inventory", &format!("[{}]", names.join(",")));
    files.iter().fold(listed, |fixture, (name, text)| fixture.with(name, text))
}

fn devices(text: &str) -> Fixture {
    site(&[("devices.csv", text)])
}

/// One line for each node, with its addresses and what they are on.
fn wiring(run: &Run) -> String {
    let ir = run.ir();
    let text = |value: &Value| value.as_str().unwrap_or("-").to_owned();
    let items = |value: &Value| value.as_array().unwrap().clone();
    let line = |node: Value| {
        let addresses = items(&node["addresses"]).into_iter();
        let addresses =
            addresses.map(|own| format!(" {}={}", text(&own["link"]), text(&own["ip"])));
        let known =
            items(&node["ports"]).into_iter().filter(|port| port["mac_is_derived"] == false);
        let macs = known.map(|port| format!(" {}={}", text(&port["name"]), text(&port["mac"])));
        let kind = if node["appliance"] == true {
            "appliance".into()
        } else {
            format!("bmc={}", text(&node["bmc"]["address"]))
        };
        format!("{} {kind}{}\n", text(&node["fqdn"]), addresses.chain(macs).collect::<String>())
    };
    items(&ir["nodes"]).into_iter().map(line).collect()
}

fn names(fixture: &Fixture) -> Vec<String> {
    let ir = fixture.emit("ir").ir();
    ir["nodes"]
        .as_array()
        .unwrap()
        .iter()
        .map(|node| node["name"].as_str().unwrap().into())
        .collect()
}

#[test]
fn an_unfiltered_export_compiles_with_one_note() {
    let run = devices(DEVICES).emit("ir");
    assert_snapshot!(run.human(), @r"
    note[untidy-export]: 4 rows are no hosts, and are left out
      --> devices.csv:4:1
      |
    4 | Unnamed device,Active,AMS 1,Hypervisor,,,,
      | ^^^^^^^^^^^^^^
      |
      = note: with no name: `Hypervisor: 1`
      = note: with no address: `PDU: 2` and `Patch Panel: 1`
      = note: `lint: {allow: [untidy-export/not-a-host]}` hides this cause alone
      = help: to keep one, give it a name and an address, or give its role a profile
    ");
    assert_snapshot!(wiring(&run), @r"
    kvm1.dc.internal bmc=10.9.0.11 eth0=10.1.0.11 eth0=2001:db8::2
    kvm2.dc.internal bmc=10.9.0.3 eth0=10.2.0.12
    core-sw-1.dc.internal appliance eth0=10.9.0.2
    spare.dc.internal bmc=10.9.0.4 eth0=10.1.0.2 eth0=2001:db8::3
    ");
}

#[test]
fn rows_are_selected_by_site_role_status_and_tag() {
    for (settings, wanted) in [
        ("{select: {site: ams-1}}", "kvm1 core-sw-1 spare"),
        ("{select: {role: [hypervisor, Server], status: [active, planned]}}", "kvm1 spare"),
        ("{select: {tag: gold}}", "kvm1"),
        ("{except: {role: core-switch, name: kvm2}}", "kvm1 spare"),
        ("{select: {role: PDU, site: Annex}, roles: {PDU: rocky}}", "pdu-a"),
    ] {
        assert_eq!(
            names(&devices(DEVICES).set("netbox", settings)).join(" "),
            wanted,
            "{settings}"
        );
    }
}

#[test]
fn a_selection_that_cannot_work_is_reported() {
    let said = |settings| devices(DEVICES).set("netbox", settings).emit("ir").human();
    assert!(said("{select: {site: Anex}}").contains("did you mean `Annex`?"));
    assert!(said("{roles: {Hyperviser: kvm}}").contains("did you mean `Hypervisor`?"));
    assert!(said("{select: {tenant: Shop}}").contains("has no `tenant` column"));
    assert!(said("{select: {site: Annex, tag: Gold}}").contains("none of 8 machines is selected"));
    let entry = devices(DEVICES).set("netbox.select.site", "Annex").set("nodes.kvm1.cpus", "2");
    assert!(entry.emit("ir").short().contains("`kvm1` is a new node"));
}

#[test]
fn roles_and_platforms_choose_profiles() {
    let settings = "{roles: {Hypervisor: kvm}, platforms: {rocky-linux-9: rocky}}";
    let ir = devices(DEVICES).set("netbox", settings).emit("ir").ir();
    let chosen = |name| json!([node(&ir, name)["machine"]["cpus"], node(&ir, name)["os"]["name"]]);
    assert_eq!([chosen("kvm1"), chosen("kvm2")], [json!([8, "rocky9"]), json!([8, "rocky8"])]);
}

#[test]
fn a_profile_says_what_a_role_is() {
    let fixture = devices(DEVICES).set("netbox.roles", "{Core Switch: kvm}");
    let ir = fixture.set("profiles.kvm.appliance", "false").emit("ir").ir();
    assert_eq!(node(&ir, "core-sw-1")["bmc"]["address"], "10.9.0.2");
}

#[test]
fn no_address_of_the_export_is_allocated() {
    let sheet =
        "Name,Status,Site,Role,IP Address\nnew,Planned,A,Server,\nold,Active,B,Server,10.1.0.2/24";
    let ir = devices(sheet).set("netbox.select.site", "A").emit("ir").ir();
    assert_eq!(node(&ir, "new")["address"], "10.1.0.3");
}

#[test]
fn accents_give_the_same_names_however_they_are_saved() {
    for u in ["\u{fc}", "u\u{308}"] {
        let export = devices(&format!(
            "
            Name,Status,Site,Role,IP Address
            Z{u}rich 2,Active,Main,Server,10.1.0.11/24
            db,Active,M{u}nchen,Server,10.1.0.12/24
            db,Active,Main,Server,10.1.0.13/24
            "
        ));
        assert_eq!(names(&export), ["zurich-2", "db-munchen", "db-main"]);
    }
}

#[test]
fn namesakes_and_unknown_subnets_and_statuses_are_warnings() {
    let run = devices(
        "
        Name,Status,Site,Role,IP Address,OOB IP
        db,Active,Main,Server,10.3.0.1/24,
        db,Burn-in,Annex,Server,10.3.0.9/25,
        edge,Active,Main,Router,192.0.2.1/32,
        peer,Active,Main,Router,192.0.2.2/31,
        ",
    )
    .emit("ir");
    assert_snapshot!(run.short(), @r"
    rackc.yaml:3:3: warning[unused]: no node is connected to `lan`
    rackc.yaml:3:3: warning[unused]: no node is connected to `lan-v6`
    rackc.yaml:4:3: warning[unused]: no node is connected to `san`
    devices.csv:2:23: warning[untidy-export]: no network of the project has `10.3.0.0/24`, `192.0.2.1/32` and `192.0.2.2/31`
    devices.csv:3:1: warning[untidy-export]: several machines are named `db`, and become `db-main` and `db-annex`
    devices.csv:3:4: warning[untidy-export]: the status `Burn-in` is taken for `maintenance`
    devices.csv:3:25: warning[untidy-spreadsheet]: the prefix length of `net-10-3-0-0-24` is 24, and this cell disagrees
    ");
    assert_snapshot!(wiring(&run), @r"
    db-main.dc.internal bmc=10.9.0.2 eth0=10.3.0.1
    db-annex.dc.internal bmc=10.9.0.3 eth0=10.3.0.9
    edge.dc.internal appliance eth0=192.0.2.1
    peer.dc.internal appliance eth0=192.0.2.2
    ");
}

#[test]
fn a_sheet_that_was_written_for_rackc_is_no_export() {
    let ir = devices("Name,Status,Site,Role\ngw,allocated,Main,router").emit("ir").ir();
    assert_eq!(node(&ir, "gw")["appliance"], false);
}

#[test]
fn any_sheets_row_joins_the_network_of_its_address() {
    let fixture = devices("name,ip,profile\na,10.2.0.5,\nb,10.2.0.6,kvm")
        .set("profiles.kvm.networks", "[lan]");
    let ir = fixture.emit("ir").ir();
    let links = |name| {
        node(&ir, name)["links"]
            .as_array()
            .unwrap()
            .iter()
            .map(|link| link["network"].clone())
            .collect::<Value>()
    };
    assert_eq!([links("a"), links("b")], [json!(["san"]), json!(["lan", "san"])]);
    assert_eq!(node(&ir, "b")["address"], "10.2.0.6");
}

#[test]
fn each_versions_way_to_show_memory_is_read() {
    for (header, memory) in [
        ("Memory (MB)", "4096"),
        ("Memory (MB)", "4 GB"),
        ("Memory (MB)", "4.10 GB"),
        ("Memory", "4.10 GB"),
        ("Memory", "4.00 GiB"),
    ] {
        let ir =
            devices(&format!("Name,Status,Cluster,VCPUs,{header}\ngit,Active,c1,2.00,{memory}"))
                .emit("ir")
                .ir();
        assert_eq!(node(&ir, "git")["machine"]["memory"], 4_u64 << 30, "{header}: {memory}");
        assert!(node(&ir, "git")["bmc"].is_null());
    }
}

/// Name, LAG, parent, MAC and addresses.
const INTERFACES: [(&str, &str, &str, &str, &[&str]); 5] = [
    ("bond0", "", "", "", &["10.1.0.11/24", "2001:db8::11/64"]),
    ("bond0.200", "", "bond0", "", &["10.2.0.11/24"]),
    ("eno1", "bond0", "", "02:00:00:00:01:01", &[]),
    ("eno2", "bond0", "", "02:00:00:00:01:02", &[]),
    ("mgmt", "", "", "02:00:00:00:01:FF", &["10.9.0.11/24"]),
];
const KVM1: &str = "kvm1.dc.internal bmc=10.9.0.11 bond0=10.1.0.11 bond0=2001:db8::11 \
                    bond0.200=10.2.0.11 eno1=02:00:00:00:01:01 eno2=02:00:00:00:01:02\n";

fn url(endpoint: &str, id: usize) -> String {
    format!("https://netbox.example.net/api/{endpoint}/{id}/")
}

fn page(results: Vec<Value>) -> String {
    json!({"count": results.len(), "next": null, "previous": null, "results": results}).to_string()
}

fn device(role_key: &str) -> Value {
    json!({"id": 7, "url": url("dcim/devices", 7), "name": "kvm1", "platform": null,
        role_key: {"id": 1, "name": "Hypervisor", "slug": "hv"},
        "status": {"value": "active", "label": "Active"},
        "primary_ip": {"id": 2, "address": "2001:db8::11/64"},
        "primary_ip4": {"id": 1, "address": "10.1.0.11/24"},
        "oob_ip": null, "config_context": {"root": "hunter2"}, "custom_fields": {"owner": "ann", "unset": null}})
}

fn api(role_key: &str) -> Fixture {
    let named = |name: &str| (!name.is_empty()).then(|| json!({"name": name}));
    let owner = json!({"id": 7, "name": "kvm1"});
    let interfaces = INTERFACES.iter().enumerate().map(|(id, (name, lag, parent, mac, _))| {
        json!({"id": id, "url": url("dcim/interfaces", id), "device": owner, "name": name,
            "lag": named(lag), "parent": named(parent), "mgmt_only": *name == "mgmt",
            "mac_address": Some(mac).filter(|mac| !mac.is_empty())})
    });
    let own = INTERFACES.iter().flat_map(|(name, .., addresses)| {
        addresses.iter().map(move |address| (*name, *address, None))
    });
    let all =
        own.chain([("bond0", "10.1.0.2/24", Some(json!({"value": "vrrp", "label": "VRRP"})))]);
    let addresses = all.enumerate().map(|(id, (name, address, role))| {
        json!({"id": id, "url": url("ipam/ip-addresses", id), "address": address, "role": role,
            "status": {"value": "active", "label": "Active"},
            "dns_name": if name == "bond0.200" { "iscsi1.dc.internal" } else { "" },
            "assigned_object": {"id": 1, "name": name, "device": owner}})
    });
    site(&[
        ("addresses.json", &page(addresses.collect())),
        ("devices.json", &page(vec![device(role_key)])),
        ("interfaces.json", &page(interfaces.collect())),
    ])
}

#[test]
fn api_pages_give_bonds_vlans_names_and_the_bmc() {
    for role_key in ["device_role", "role"] {
        let run = api(role_key).set("netbox.select.role", "hv").emit("ir");
        assert_eq!((run.short(), wiring(&run)), (String::new(), KVM1.into()));
        let kvm1 = &run.ir()["nodes"][0];
        assert_eq!(kvm1["bonds"][0]["mode"], "802.3ad");
        assert_eq!(kvm1["bmc"]["mac"], "02:00:00:00:01:ff");
        assert_eq!(kvm1["addresses"][2]["names"], json!(["iscsi1.dc.internal"]));
        assert_eq!(kvm1["attributes"], json!({"id": "7", "owner": "ann"}));
    }
}

/// NetBox's table of interfaces has no column for a LAG or a parent.
#[test]
fn a_csv_of_interfaces_gives_the_same_once_a_profile_has_the_bond() {
    for mac_header in ["MAC address", "Primary MAC"] {
        let rows = INTERFACES.map(|(name, _, _, mac, addresses)| {
            let is_bmc = if name == "mgmt" { "True" } else { "False" };
            let kind = if name == "bond0" { "Link Aggregation Group (LAG)" } else { "Other" };
            format!("{name},kvm1 (A1001),True,{kind},{is_bmc},{mac},\"{}\"\n", addresses.join(","))
        });
        let header =
            format!("Name,Device,Enabled,Type,Management Only,{mac_header},IP Addresses\n");
        let bare = site(&[
            ("devices.csv", "Name,Status,Site,Role,IP Address\nkvm1,Active,A,Server,10.1.0.11/24"),
            ("interfaces.csv", &(header + &rows.concat())),
        ]);
        assert!(bare.emit("ir").short().contains("which ports are in the LAG or bridge of `kvm1`"));
        let run = bare.set("defaults.interfaces.bond0.ports", "[eno1, eno2]").emit("ir");
        assert_eq!((run.short(), wiring(&run)), (String::new(), KVM1.into()));
    }
}

#[test]
fn a_view_that_hides_addresses_is_reported() {
    let said = devices("Name,Status,Site,Role,IP Address\nweb,Active,A,Server,2001:db8::7/64")
        .emit("ir")
        .short();
    assert!(
        said.contains("the IPv4 Address of `web`") && said.contains("the OOB IP of `web`"),
        "{said}"
    );
}

#[test]
fn an_ipv6_address_without_a_subnet_draws_one_warning() {
    let sheet =
        "Name,Status,Site,Role,IPv4 Address,IPv6 Address\nweb,Active,A,None,10.1.0.7/24,fd00::7/64";
    let run = devices(sheet).emit("ir");
    assert!(run.short().contains("fd00::7 of `web` is left out"));
    assert!(!run.codes().contains(&"untidy-spreadsheet"), "{}", run.short());
    assert_eq!(node(&run.ir(), "web")["roles"], json!([]));
}

#[test]
fn another_table_is_not_taken_for_machines() {
    for (header, what) in [
        ("Name,Status,Facility,Region,Group,Tenant,Description", "sites"),
        ("Name,Site,Location,Status,Facility ID,Tenant,Role,Height,Devices", "racks"),
        ("VID,Name,Site,Group,Prefixes,Tenant,Status,Role", "VLANs"),
        ("MAC Address,Primary,Parent,Interface", "MAC addresses"),
    ] {
        let said = devices(header).compile().short();
        assert!(
            said.contains(&format!("error[netbox-reply]: this is NetBox's table of {what}")),
            "{said}"
        );
    }
}

#[test]
fn a_profiles_interfaces_stay_and_get_the_macs() {
    let interfaces = "{team: {ports: [p1, p2], network: lan}}";
    let run = api("role")
        .set("defaults.networks", "[]")
        .set("defaults.interfaces", interfaces)
        .emit("ir");
    assert_snapshot!(wiring(&run), @"kvm1.dc.internal bmc=10.9.0.11 team=10.1.0.11 team=2001:db8::11 team.200=10.2.0.11 p1=02:00:00:00:01:01 p2=02:00:00:00:01:02");
}

#[test]
fn a_disks_unit_follows_the_version() {
    for (newer, disk) in [("comments", 80), ("display_url", 80_000), ("display_url", 81_920)] {
        let machine = json!({"id": 1, "url": url("virtualization/virtual-machines", 1), newer: "",
            "name": "git", "status": {"value": "active"}, "vcpus": 2.0, "memory": 4096, "disk": disk});
        let ir = site(&[("vms.json", &page(vec![machine]))]).emit("ir").ir();
        let bytes: u64 = if disk == 81_920 { 80 << 30 } else { 80_000_000_000 };
        assert_eq!(node(&ir, "git")["disks"][0]["volume"]["size"], bytes);
    }
}

#[test]
fn pages_may_overlap_but_none_may_be_missing() {
    let first = page(vec![device("role")]).replace("\"count\":1", "\"count\":2");
    let run = site(&[("devices.json", &format!("{first}{first}"))]).emit("ir");
    assert!(
        run.short().contains("NetBox has 2 devices, but these files hold 1"),
        "{}",
        run.short()
    );
    assert!(!run.0.has_errors() && !run.human().contains("hunter2"));
}

#[test]
fn any_other_file_is_named_for_what_it_is() {
    let said = [
        r#"{"detail": "Invalid token"}"#.into(),
        page(vec![json!({"id": 1, "url": url("dcim/sites", 1), "name": "Main"})]),
        page(vec![json!({"id": 1, "url": url("dcim/devices", 1), "name": "kvm1"})]),
        r#"{"data": {"device_list": [{"name": "kvm1"}]}}"#.into(),
        r#"[{"model": "dcim.device", "pk": 1, "fields": {}}]"#.into(),
        "<!DOCTYPE html><title>Log in</title>".into(),
        r#"{"name": "app", "version": "1.0.0", "scripts": {}}"#.into(),
    ];
    let said = said.map(|text: String| site(&[("saved.json", &text)]).compile().short());
    assert_snapshot!(said.concat(), @r"
    saved.json:1:1: error[netbox-reply]: NetBox answered with an error: Invalid token
    saved.json:1:51: error[netbox-reply]: this is NetBox's `dcim/sites`
    saved.json:1:51: error[netbox-reply]: this is the brief form of NetBox's device, which says too little
    saved.json:1:1: error[netbox-reply]: this is a reply of NetBox's GraphQL API
    saved.json:1:2: error[netbox-reply]: this is a dump of a Django database, such as NetBox's
    saved.json:1:1: error[unknown-model]: this is a web page, not data
    saved.json:1:1: error[unknown-model]: this JSON is in no format that rackc reads as an inventory
    ");
    let as_model = |text: &str| {
        Fixture::default()
            .with("saved.json", text)
            .option(|options| options.model = "saved.json".into())
            .compile()
            .short()
    };
    assert!(
        as_model(&device("role").to_string()).contains("a NetBox export is no model by itself")
    );
    assert!(
        as_model(r#"{"name": "app", "version": "1"}"#).contains("in no format that rackc knows")
    );
}

#[test]
fn an_export_without_addresses_is_reported() {
    let said = devices("Name,Status,Site,Role,Type\nweb,Active,A,Server,R640").emit("ir").short();
    assert!(said.contains("the IP Address of `web`"), "{said}");
}

#[test]
fn a_locked_machine_keeps_its_name_beside_a_namesake() {
    let sheet = "Name,Status,Site,Role,IP Address\ndb,Planned,Annex,Server,10.1.0.12/24\ndb,Active,Main,Server,10.1.0.11/24";
    let lock = "{version: 1, nodes: {db: {addresses: {lan: 10.1.0.11}}}}";
    assert_eq!(names(&devices(sheet).with("rackc.lock", lock)), ["db-annex", "db"]);
}

#[test]
fn a_role_that_ends_in_server_is_no_appliance() {
    for (role, is_appliance) in [
        ("Firewall Management Server", false),
        ("Control Panel", false),
        ("Console Server", true),
        ("Server Switch", true),
    ] {
        let ir =
            devices(&format!("Name,Status,Site,Role,IP Address\na,Active,A,{role},10.1.0.7/24"))
                .emit("ir")
                .ir();
        assert_eq!(node(&ir, "a")["appliance"], is_appliance, "{role}");
    }
}

const TWO_SITES: &str = "
    Name,Status,Site,Role,IP Address,OOB IP
    web,Active,Main,Server,10.1.0.5/24,10.9.0.5/24
    web,Active,Annex,Server,10.1.0.6/24,
    sw,Active,Main,Switch,10.1.0.2/24,
";

fn main_site(interfaces: &str, bmc_name: &str) -> Run {
    let addresses = format!(
        "IP Address,DNS name,Interface,Parent\n10.1.0.5/24,,eno1 (NIC 1),web\n\
         10.9.0.5/24,{bmc_name},ilo,web\n10.1.0.2/24,,irb.10,sw"
    );
    let files =
        [("devices.csv", TWO_SITES), ("interfaces.csv", interfaces), ("addresses.csv", &addresses)];
    site(&files).set("netbox.select.site", "Main").emit("ir")
}

#[test]
fn labels_routed_interfaces_and_bmc_names_are_understood() {
    let interfaces =
        "Name,Device,Device Site,Enabled,MAC address\neno1,web,Main,True,02:00:00:00:00:05";
    let run = main_site(interfaces, "web-ilo.dc.internal");
    assert_eq!(node(&run.ir(), "web")["bmc"]["fqdn"], "web-ilo.dc.internal");
    assert_eq!(node(&run.ir(), "web")["ports"][0]["mac"], "02:00:00:00:00:05");
    assert_eq!(node(&run.ir(), "web")["ports"][0]["name"], "eno1");
    assert_eq!(node(&run.ir(), "sw")["ports"][0]["name"], "irb-10");
}

#[test]
fn an_unclear_owner_and_a_foreign_bmc_name_are_reported() {
    let run = main_site("Name,Device,Enabled\neno1,web,True", "web-ilo.example.org");
    assert!(
        run.short().contains("several machines are named `web`, so this interface is left out")
    );
    assert!(
        run.short().contains("web-ilo.example.org is in none of the site's zones"),
        "{}",
        run.short()
    );
}
