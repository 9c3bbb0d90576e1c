//! The `triton` target. `tests/agents/test_triton.py` runs its script against a stand-in agent.

mod changes;
mod guards;
mod requests;

use serde_json::{Value, json};

use crate::support::{Fixture, Run, ardana, dedent, project};

const SETTINGS: &str = "
triton:
  owner: 930896AF-0000-4000-8000-000000000001
  compute_nodes:
    cn1: {uuid: 564df87e-0000-4000-8000-000000000001, address: 192.0.2.11}
  default_image: 0d9c7a52-0000-4000-8000-000000000009
  default_nic_tag: external
";
const SECOND_SERVER: &str = "{uuid: 564df87e-0000-4000-8000-000000000002, address: '2001:db8::2'}";

/// The model with the least settings that give every node a VM.
fn site(model: &str) -> Fixture {
    project(&(dedent(model) + SETTINGS))
}

#[track_caller]
fn tasks(run: &Run) -> Vec<Value> {
    run.data("triton/tasks.json")["tasks"].as_array().unwrap().clone()
}

#[track_caller]
fn summaries(run: &Run) -> Vec<String> {
    tasks(run).iter().map(|task| task["summary"].as_str().unwrap().to_owned()).collect()
}

/// The parameters of each task of one kind.
#[track_caller]
fn params(run: &Run, task: &str) -> Vec<Value> {
    let bodies = tasks(run).into_iter().map(|task| task["http"]["body"].clone());
    bodies.filter(|body| body["task"] == task).map(|body| body["params"].clone()).collect()
}

#[test]
fn it_runs_by_default_only_once_configured() {
    let model = "nodes: {web: {}}";
    assert!(site(model).compile().paths().contains(&"triton/apply.sh"));
    assert!(!project(model).compile().paths().iter().any(|path| path.starts_with("triton")));
    assert_eq!(project(model).emit("triton").codes(), ["incomplete"]);
}

#[test]
fn a_node_that_the_agent_cannot_create_is_pointed_at() {
    let run = site(
        "
        networks: {lan: {}}
        nodes:
          blank: {count: 2}
          unmapped: {image: images/debian.qcow2}
          untagged: {image: rocky.qcow2, networks: [lan]}
          switch: {virtual: false}
          diskless: {disks: []}
          gone: {status: decommissioned}
          fine: {image: rocky.qcow2}
        ",
    )
    .edit("rackc.yaml", "default_image: ", "images:\n    rocky: ")
    .edit("rackc.yaml", "  default_nic_tag: external\n", "")
    .emit("triton");
    insta::assert_snapshot!(run.short(), @r"
    rackc.yaml:3:3: warning[not-expressible]: triton: `blank-1` gets no VM, because it has no image
    rackc.yaml:4:3: warning[not-expressible]: triton: `unmapped` gets no VM, because its image `images/debian.qcow2` has no UUID
    rackc.yaml:5:3: warning[not-expressible]: triton: `untagged` gets no VM, because its network `lan` has no NIC tag
    rackc.yaml:6:3: warning[not-expressible]: triton: `switch` gets no VM, because it exists only as hardware
    rackc.yaml:7:3: warning[not-expressible]: triton: `diskless` gets no VM, because it has no disk
    ");
    assert_eq!(summaries(&run)[1..], ["create fine"]);
}

#[test]
fn kvm_gets_only_what_it_can_take() {
    let fixture = site(
        "
        resolvers: [10.0.0.1, 10.0.0.2, '2001:db8::53', 10.0.0.3, 10.0.0.4, 10.0.0.5]
        networks: {lan: {cidr: 10.0.0.0/24, mtu: 9216}}
        nodes:
          web:
            firmware: uefi
            nic_model: e1000
            disks: [20GiB, {size: 5GiB, bus: scsi}]
            networks: [lan]
        ",
    );
    let run = fixture.clone().set("triton.brand", "kvm").emit("triton");
    insta::assert_snapshot!(run.short(), @r"
    rackc.yaml:4:3: warning[not-expressible]: triton: `web` gets its disk `system` at the size of the image
    rackc.yaml:4:3: warning[not-expressible]: triton: `web` keeps the default MTU on `lan`, not 9216
    rackc.yaml:4:3: warning[not-expressible]: triton: `web` boots with a BIOS, because kvm has no UEFI
    rackc.yaml:4:3: warning[not-expressible]: triton: `web` does not get `2001:db8::53` and `10.0.0.5` as a resolver
    ");
    let vm = &params(&run, "machine_create")[0];
    assert_eq!(vm["resolvers"], json!(["10.0.0.1", "10.0.0.2", "10.0.0.3", "10.0.0.4"]));
    assert_eq!(
        (&vm["nics"][0]["model"], &vm["disks"][1]["model"]),
        (&json!("e1000"), &json!("scsi"))
    );
    for absent in
        [&vm["bootrom"], &vm["flexible_disk_size"], &vm["disks"][0]["size"], &vm["nics"][0]["mtu"]]
    {
        assert!(absent.is_null(), "{vm:#}");
    }

    let vm = &params(&fixture.emit("triton"), "machine_create")[0];
    assert_eq!(
        (&vm["nics"][0]["model"], &vm["disks"][1]["model"]),
        (&json!("virtio"), &json!("ahci"))
    );
    assert_eq!((&vm["bootrom"], &vm["flexible_disk_size"]), (&json!("uefi"), &json!(25 * 1024)));
}

#[test]
fn only_bhyve_takes_a_second_ipv4_address() {
    let address = |ip| json!({"ADDRESS": ip, "NETMASK": "255.255.255.0"});
    let asset = json!({
        "ASSET": {"TAG": "_srv1", "STATUS": "New", "TYPE": "SERVER_NODE"},
        "HARDWARE": {"DISK": [{"SIZE": 1u64 << 40, "TYPE": "SCSI"}]},
        "ADDRESSES": [address("10.0.0.10"), address("10.0.0.11")],
    });
    let fixture = site("model: assets.json").with("assets.json", &asset.to_string());
    let vm = |brand| {
        params(&fixture.clone().set("triton.brand", brand).emit("triton"), "machine_create")
            .remove(0)
    };
    assert_eq!(vm("bhyve")["nics"][0]["ips"], json!(["10.0.0.10/24", "10.0.0.11/24"]));
    assert_eq!(vm("kvm")["nics"][0]["ips"], json!(["10.0.0.10/24"]));
    assert_eq!(vm("kvm")["alias"], "srv1");
}

#[test]
fn bhyve_is_told_where_a_ninth_disk_goes() {
    let run =
        site(&format!("nodes: {{web: {{disks: [{}]}}}}", ["5GiB"; 10].join(", "))).emit("triton");
    let disks = params(&run, "machine_create")[0]["disks"].clone();
    assert_eq!(
        [7, 8, 9].map(|at| disks[at]["pci_slot"].as_str()),
        [None, Some("0:8:0"), Some("0:8:1")]
    );
}

#[test]
fn the_nic_with_the_default_route_is_the_only_primary() {
    let run = site(
        "
        networks: {back: {cidr: [10.0.0.0/24, 'fd00::/64']}, front: {cidr: 10.1.0.0/24, nat: true}}
        nodes: {web: {networks: [back, front]}}
        ",
    )
    .emit("triton");
    let nics = params(&run, "machine_create")[0]["nics"].as_array().unwrap().clone();
    assert_eq!(
        nics.iter().map(|nic| nic["primary"].as_bool()).collect::<Vec<_>>(),
        [None, Some(true)]
    );
    assert_eq!(nics[0]["ips"].as_array().unwrap().len(), 2);
    assert_eq!(nics[1]["gateways"], json!(["10.1.0.1"]));
}

#[test]
fn an_ardana_controller_may_hold_its_vips() {
    let fixture = ardana("product: {version: 2}");
    let ir = fixture.emit("ir").ir();
    let image = ir["nodes"][0]["instance"]["image"].as_str().unwrap();
    let run = fixture
        .with("rackc.yaml", &format!("model: .{SETTINGS}"))
        .set("triton.images", &format!("{{{image}: 0d9c7a52-0000-4000-8000-000000000001}}"))
        .emit("triton");
    let vms = params(&run, "machine_create");
    assert_eq!(vms.len(), ir["nodes"].as_array().unwrap().len());
    assert!(vms[0]["nics"][0]["allowed_ips"].as_array().unwrap().contains(&ir["vips"][0]["ip"]));
}

#[test]
fn a_vm_goes_where_it_is_told_or_to_its_rack() {
    let run = site("nodes: {a: {}, b: {rack: r2}, c: {rack: r2}}")
        .set("triton.compute_nodes.r2", SECOND_SERVER)
        .set("triton.nodes.c.compute_node", "cn1")
        .emit("triton");
    let urls: Vec<_> = tasks(&run).iter().map(|task| task["http"]["url"].clone()).collect();
    let (first, second) = ("http://192.0.2.11:5309/tasks", "http://[2001:db8::2]:5309/tasks");
    assert_eq!(urls, [first, second, first, second, first]);
}

#[test]
fn user_data_makes_the_file_private() {
    let mode =
        |run: &Run| run.0.files().iter().find(|it| it.path.ends_with("tasks.json")).unwrap().mode;
    assert_eq!(mode(&site("nodes: {web: {}}").emit("triton")), rackc::FileMode::Plain);
    let run = site("nodes: {web: {user_data: hunter2}}").emit("triton");
    assert_eq!(mode(&run), rackc::FileMode::Private);
    let metadata = &params(&run, "machine_create")[0]["customer_metadata"];
    assert_eq!(*metadata, json!({"cloud-init:user-data": "hunter2"}));
}

#[test]
fn mistakes_in_the_settings_are_located() {
    let fixture = site("networks: {lan: {}}\nnodes: {web: {networks: [lan]}}");
    let cases = [
        ("triton.default_nic_tag", "my-tag", "invalid-value"),
        ("triton.owner", "me", "invalid-value"),
        ("triton.client_id", "a.b", "invalid-value"),
        ("triton.nic_tags", "{wan: external}", "unknown-name"),
        ("triton.nodes", "{wbe: {autoboot: false}}", "unknown-name"),
        ("triton.nodes", "{web: {compute_node: cn9}}", "unknown-name"),
        ("triton.compute_nodes.cn2", "{uuid: 564df87e-0000-4000-8000-000000000002}", "missing-key"),
        ("triton.previous", "gone.json", "unreadable-file"),
    ];
    for (key, value, code) in cases {
        assert_eq!(fixture.clone().set(key, value).emit("triton").codes(), [code], "{key}");
    }
}
