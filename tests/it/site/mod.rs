//! rackc's own format.

mod disk_searches;
mod disks;
mod management;
mod netbox;
mod renames;
mod spreadsheet;
mod untidy_sheets;
mod variants;

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::support::{Fixture, folder, project, rackc};

pub fn node<'a>(ir: &'a Value, name: &str) -> &'a Value {
    ir["nodes"].as_array().unwrap().iter().find(|node| node["name"] == name).unwrap()
}

fn shown(fixture: &Fixture) -> String {
    let ran = rackc(fixture.on_disk(), "show");
    assert_eq!((ran.status, ran.stderr.as_str()), (0, ""));
    ran.stdout
}

#[test]
fn the_starter_lab() {
    assert_snapshot!(shown(&folder("stdlib/starters/rackc")));
}

#[test]
fn a_cluster_with_fixed_and_dual_stack_addresses() {
    assert_snapshot!(shown(&project(
        "
        name: k8s
        networks:
          cluster: {cidr: ['fd00:1::/64', 10.1.0.0/24], nat: true, pool: [100, 199]}
        defaults: {networks: [cluster], image: noble.img}
        nodes:
          control: {count: 3, role: control, addresses: {cluster: 11}}
          worker: {count: 2, role: [worker, storage], disks: [40GiB, 1TB]}
          worker-2: {memory: 64GiB, addresses: {cluster: ['fd00:1::99', 10.1.0.99]}}
        "
    )));
}

#[test]
fn a_branch_office_with_a_firewall_and_a_host_bridge() {
    assert_snapshot!(shown(&project(
        "
        name: branch
        domain: branch.example.org
        networks:
          wan: {cidr: 192.0.2.0/28, bridge: br0, gateway: 192.0.2.14, default_route: true}
          office: {cidr: 10.5.10.0/24, vlan: 10, dynamic: [100, 200], routes: [servers]}
          servers: {cidr: 10.5.20.0/24, vlan: 20}
          sync: {layer2: true}
        nodes:
          firewall: {count: 2, interfaces: {wan0: wan, lan0: {vlans: [office, servers]}, sync0: sync}}
          files: {networks: [servers], hostname: files.example.org}
          printer: {virtual: false, networks: [office], disks: [], macs: {eth0: 02:00:00:00:00:09}}
        "
    )));
}

#[test]
fn later_layers_win_and_mappings_merge() {
    let ir = project(
        "
        defaults: {cpus: 1, pool: all, attributes: {a: default, b: default}}
        profiles:
          base: {cpus: 2, memory: 1GiB, bmc: {user: admin}}
          large: {profile: base, cpus: 8, attributes: {b: large}}
          uefi: {profile: base, firmware: uefi}
        nodes:
          web: {profile: [large, uefi], count: 2, bmc: 10.0.0.10, rack: [r1, r2], attributes: {c: own}}
        ",
    )
    .emit("ir")
    .ir();
    let web = node(&ir, "web-2");
    assert_eq!(
        json!([web["machine"]["cpus"], web["machine"]["firmware"], web["pool"], web["rack"]]),
        json!([8, "uefi", "all", "r2"])
    );
    assert_eq!(web["attributes"], json!({"a": "default", "b": "large", "c": "own"}));
    assert_eq!(json!([web["bmc"]["address"], web["bmc"]["user"]]), json!(["10.0.0.11", "admin"]));
}

#[test]
fn the_same_keys_change_the_nodes_of_another_model() {
    let changes = "model: .\ndefaults: {os: rocky9}\nnodes: {worker1: {status: maintenance, role: APP, pool: SHOP}}";
    let ir = folder("stdlib/starters/ardana").with("rackc.yaml", changes).emit("ir").ir();
    let (worker, control) = (node(&ir, "worker1"), node(&ir, "control1"));
    assert_eq!(
        json!([worker["status"], worker["roles"], worker["pool"]]),
        json!(["maintenance", ["APP"], "SHOP"])
    );
    assert_eq!(
        json!([control["status"], control["os"]["enterprise_linux"]]),
        json!(["allocated", 9])
    );
}

#[test]
fn mistakes() {
    let models = [
        "nodes: {web_1: {}}",
        "name: my site\nnodes: {web: {}}",
        "domain: a..b\nnodes: {web: {}}",
        "networks: {a: {}}\nnodes: {web: {interfaces: {eth0: {vlans: [a]}}}}",
        "networks: {a: {}}\nnodes: {web: {interfaces: {eth0: {network: a, mode: lacp}}}}",
        "networks: {a: {}}\nnodes: {web: {networks: [a], macs: {eht0: 02:00:00:00:00:01}}}",
        "networks: {a: {}}\nnodes: {web: {count: 2, networks: [a], macs: {eth0: 02:00:00:00:00:01}}}",
        "networks: {a: {}}\nnodes: {web: {networks: [a], addresses: {b: 5}}}",
        "networks: {a: {}}\nracks: {r1: {networks: {a: 10.0.0.0/24}}}\nnodes: {web: {count: 9, networks: [a]}}",
        "racks: {r1: {}}\nnodes: {web: {rack: r2}}",
        "nodes: {web: {disks: [20]}}",
        "nodes: {web: {disks: [{find: sda}]}}",
        "nodes: {web: {}}\ninstall: {nodes: [wbe]}",
        "domain: example.net",
        "nodes: {web: {}}\nssh_keys: [~/.ssh/id_ed25519.pub]",
        "nodes: {web: {disks: [{size: 10G, partitions: [{size: 50G, mount: /x}]}]}}",
    ];
    let errors = |model| {
        project(model)
            .emit("ir")
            .short()
            .lines()
            .filter(|it| it.contains("error["))
            .map(|it| format!("{it}\n"))
            .collect::<String>()
    };
    assert_snapshot!(models.map(errors).concat());
}

#[test]
fn nodes_keep_out_of_the_dynamic_range_and_off_multicast_macs() {
    let run = project("networks: {lan: {dynamic: [2, 100]}}\nnodes: {web: {networks: [lan], macs: {eth0: 01:00:5e:00:00:01}}}").emit("ir");
    assert_eq!(run.codes(), ["invalid-value"]);
    let ir = run.ir();
    assert_eq!(
        json!([ir["nodes"][0]["address"], ir["nodes"][0]["ports"][0]["mac_is_derived"]]),
        json!(["10.200.0.101", true])
    );
}
