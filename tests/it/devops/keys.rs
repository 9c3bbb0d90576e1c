//! Each key of a template, where it takes effect.

use insta::assert_snapshot;
use serde_json::json;

use super::{addresses, assert_holds, lab, lan, messages, node, nodes, subnets};
use crate::support::Fixture;

fn with_driver(fixture: Fixture, name: &str, params: &str) -> Fixture {
    fixture.edit(
        "lab.yaml",
        "devops.driver.libvirt, params: {}",
        &format!("{name}, params: {{{params}}}"),
    )
}

#[test]
fn driver_and_node_keys_reach_the_domain() {
    let driver = "storage_pool_name: fast, hpet: false, use_host_cpu: 'false', enable_acpi: yes, \
                  use_hugepages: True, reboot_timeout: 5000, vnc_password: sesame";
    let params = "vcpu: 2, memory: 512, boot: [hd], architecture: i686, has_videocard: false, \
                  os_type: hvm, bootmenu_timeout: 3000, ssh_port: 22, kernel_cmd: <Wait>, \
                  deploy_check_cmd: 'true', bootstrap_timeout: 1, deploy_timeout: 1, \
                  numa: [{cpus: 0, memory: 256}, {cpus: '1', memory: 256}], volumes: [\
                  {name: san, capacity: 0.5, multipath_count: 2, serial: s1, wwn: 0123456789abcdef}, \
                  {name: stick, source_image: a.img, format: raw, bus: usb}]";
    let run = with_driver(lan("", &node("a", &["lan"], params)), "devops.driver.libvirt", driver)
        .edit("lab.yaml", "label: eth0", "label: eth0, interface_model: e1000")
        .emit("libvirt,ir");
    assert_eq!(messages(&run), "");
    assert!(!run.file("ir/model.json").contains("Wait"), "keystrokes are no kernel arguments");
    let domain = run.file("libvirt/domains/lab_a.xml");
    assert_holds(domain, &["<acpi/>", "<hugepages/>", r#"name="hpet" present="no""#, "fast"]);
    assert_holds(domain, &[r#"rebootTimeout="5000""#, r#"timeout="3000""#, r#"passwd="sesame""#]);
    assert_holds(domain, &[r#"arch="i686""#, r#"cpus="1" memory="262144""#, r#"type="e1000""#]);
    assert_holds(domain, &[r#"dev="sdb" bus="scsi""#, r#"dev="sdc" bus="usb""#]);
    let counts = ["<wwn>0123456789abcdef<", "<serial>s1<", "<boot ", "host-passthrough", "vga"];
    assert_eq!(counts.map(|piece| domain.matches(piece).count()), [2, 2, 1, 0, 0]);
    assert_holds(run.file("libvirt/volumes/lab_a_san.xml"), &["536870912"]);
}

#[test]
fn device_keys_reach_the_network() {
    let devices = "lan: {address_pool: lan, dhcp: true, stp: false, has_pxe_server: true, \
                   tftp_root_dir: /srv/tftp, forward: {mode: route}, vlan_ifaces: [7]}, \
                   tagged: {parent_iface: {l2_net_dev: lan, tag: 7}}, \
                   outer: {forward: {mode: bridge}, parent_iface: {phys_dev: br0}}";
    let run = lab("lan: {net: 10.0.0.0/24}", devices, &nodes("a")).emit("libvirt,ir");
    let lan = run.file("libvirt/networks/lab_lan.xml");
    assert_holds(lan, &[r#"stp="off""#, r#"mode="route""#, r#"root="/srv/tftp""#, "pxelinux.0"]);
    assert_holds(run.file("libvirt/networks/lab_outer.xml"), &[r#"<bridge name="br0""#]);
    let segments = run.ir()["segments"].take();
    assert_eq!(segments[0]["vlan_interfaces"], json!([7]));
    assert_eq!(
        segments[1]["uplinks"],
        json!([{"segment": "lan", "host_interface": null, "vlan": 7}])
    );
}

#[test]
fn a_volume_needs_a_size_from_somewhere() {
    let with = |volume: &str| {
        lan("", &node("a", &["lan"], &format!("volumes: [{{name: disk, {volume}}}]")))
            .edit(
                "lab.yaml",
                "    nodes:",
                "    group_volumes: [{name: base, capacity: 4}]\n    nodes:",
            )
            .emit("libvirt")
    };
    let layered = with("backing_store: base");
    assert_holds(layered.file("libvirt/volumes/lab_a_disk.xml"), &["lab_rack_base", "4294967296"]);
    let faulty = ["format: raw", "source_image: ''", "backing_store: bsae", "capacity: -1"];
    assert_snapshot!(faulty.map(|volume| messages(&with(volume))).concat(), @r"
    Error incomplete: the volume `disk` has no size
    Error incomplete: the volume `disk` has no size
    Error unknown-name: there is no group volume named `bsae`
    Error out-of-range: -1 GiB is no size for a volume
    ");
}

#[test]
fn hardware_gets_addresses_and_a_bmc_but_no_domain() {
    let params = "ipmi_host: 10.9.0.5, ipmi_user: root, ipmi_password: !os_env BMC_PASSWORD, \
                  boot: pxe, force_set_boot: false, volumes: [{name: system}]";
    let fixture =
        lan("", &node("a", &["lan"], params)).edit("lab.yaml", "}]", "}, {label: spare}]");
    for driver in ["devops.driver.baremetal", "ipmi", "devops_driver_ironic"] {
        let run = with_driver(fixture.clone(), driver, "").emit("ir,libvirt");
        assert_eq!(addresses(&run), "a=10.0.0.2");
        assert!(!run.paths().iter().any(|path| path.ends_with(".xml")));
        let bmc = json!({"address": "10.9.0.5", "port": 623, "user": "root", "interface": "lanplus",
                         "password_variable": "BMC_PASSWORD", "privilege": "OPERATOR"});
        assert_eq!(run.ir()["nodes"][0]["bmc"], bmc);
    }
}

#[test]
fn the_sample_driver_claims_two_subnets() {
    let fixture = lab("a: {net: '192.168.0.0/16:24'}", "", "");
    let run = with_driver(fixture, "devops.driver.dummy", "choice_parameter: two").emit("ir");
    assert_eq!(subnets(&run), "a=192.168.2.0/24");
}

#[test]
fn a_virtual_bmc_listens_on_the_bridge() {
    let node = node("a", &["lan"], "bmc_network: lan, bmc_port: 6230");
    let bmc =
        lan("ip_reserved: {l2_network_device: 9}", &node).emit("ir").ir()["nodes"][0]["bmc"].take();
    assert_eq!([&bmc["address"], &bmc["port"]], [&json!("10.0.0.9"), &json!(6230)]);
    assert_snapshot!(messages(&lab("", "lan: {}", &node).emit("ir")), @"Warning no-effect: the host has no address on `lan` for a BMC to listen on");
}

#[test]
fn what_fuel_devops_built_or_ignored_draws_a_warning() {
    let params =
        "ipmi_host: bmc, volumes: [{name: seed, capacity: 1, wwn: x, cloudinit_user_data: x}]";
    let run =
        lan("", &node("a", &["lan", "lan"], params)).edit("lab.yaml", "eth1", "eth0").emit("ir");
    assert_snapshot!(messages(&run), @r"
    Warning duplicate-name: there is more than one interface named `eth0`
    Warning no-effect: `ipmi_host` has no effect with the driver `devops.driver.libvirt`
    Warning no-effect: the cloud-init text of the volume `seed` is not used
    ");
    let node = run.ir()["nodes"][0].take();
    assert_eq!([&node["ports"][1]["name"], &node["bmc"]], [&json!("eth0_2"), &json!(null)]);
}

fn seeded(texts: &str) -> Fixture {
    let params = format!(
        "cloud_init_volume_name: seed, cloud_init_iface_up: eth0, \
         volumes: [{{name: seed, capacity: 1, {texts}}}]"
    );
    lan("", &node("a", &["lan"], &params))
}

#[test]
fn cloud_init_placeholders_follow_pythons_rules() {
    let run = seeded(
        "cloudinit_meta_data: '{hostname} {interface_name} {address} {network} {netmask} {gateway} {{x}}', \
         cloudinit_user_data: 'echo ${HOME} ${A:-b} {} {address}'",
    );
    let run = run.emit("ir,libvirt,heat");
    let filled = "a eth0 10.0.0.2 10.0.0.0/24 255.255.255.0 10.0.0.1 {x}";
    assert_eq!(run.ir()["nodes"][0]["seed"]["meta_data"], filled);
    assert!(!run.file("ir/model.json").contains("HOME"), "user data is a secret");
    assert_holds(run.file("heat/heat.yaml"), &["echo ${HOME} ${A:-b} {} 10.0.0.2"]);
}

#[test]
fn a_placeholder_that_cannot_be_filled_is_an_error() {
    let unknown = seeded("cloudinit_meta_data: '{adress}'");
    let unplugged = seeded("cloudinit_meta_data: '{address}'").edit(
        "lab.yaml",
        "cloud_init_iface_up: eth0,",
        "",
    );
    assert_snapshot!([unknown, unplugged].map(|it| messages(&it.emit("ir"))).concat(), @r"
    Error invalid-placeholder: unknown placeholder `{adress}`
    Error invalid-placeholder: this text asks for an address that `a` does not have
    ");
}

#[test]
fn a_centos_master_is_seeded_through_its_iso() {
    let master = node("a", &["admin"], "volumes: [{name: iso, capacity: 1}]");
    let mut fixture = lab("lan: {net: 10.0.0.0/24}", "admin: {address_pool: lan}", &master).edit(
        "lab.yaml",
        "role: web",
        "role: centos_master",
    );
    fixture.variables.push(("MASTER_FQDN".into(), "fuel.example.net".into()));
    let node = fixture.emit("ir").ir()["nodes"][0].take();
    assert_eq!([&node["seed"]["disk"], &node["fqdn"]], ["iso", "fuel.example.net"]);
}
