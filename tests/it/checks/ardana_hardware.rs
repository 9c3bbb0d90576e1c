use super::{findings, planes, racks};
use crate::support::{Fixture, ardana};

fn servers(old: &str, new: &str) -> Fixture {
    racks().edit("data/servers.yml", old, new)
}

fn mapping(ports: &str) -> Fixture {
    let first = "bus-address: '0000:00:03.0'}";
    planes().edit("data/hardware.yml", first, &format!("{first}, {ports}"))
}

/// A second port, `hed2`, with these further keys on its device and in its mapping.
fn second_port(device: &str, port: &str) -> Fixture {
    let interface =
        format!("network-interfaces: [{{name: hed2, device: {{name: hed2, {device}}}}}, ");
    mapping(&format!(
        "{{logical-name: hed2, type: simple-port, bus-address: '0000:00:04.0', {port}}}"
    ))
    .edit("data/hardware.yml", "network-interfaces: [", &interface)
}

#[test]
fn interfaces() {
    let dpdk = |devices: &str| {
        let set = format!(
            "  - name: COMPUTE-PORTS\n    dpdk-devices: [{{components: [nova-compute], devices: [{{name: {devices}}}]}}]"
        );
        servers("  - name: COMPUTE-PORTS", &set)
    };
    insta::assert_snapshot!(findings([
        ("one name twice", servers("name: outside", "name: trunk")),
        ("one device twice", servers("{name: hed3}", "{name: hed2}")),
        ("one member twice", servers("{name: hed2}]", "{name: hed1}]")),
        ("no bond mode", servers("mode: active-backup, ", "")),
        ("an unknown bond mode", servers("active-backup", "active-standby")),
        ("a primary outside the bond", servers("primary: hed1", "primary: hed3")),
        ("a primary that the mode ignores", servers("active-backup", "802.3ad")),
        ("an Open vSwitch primary", servers("provider: linux", "provider: openvswitch")),
        ("virtual functions on a bond", servers("{name: bond0}", "{name: bond0, vf-count: 4}")),
        ("a long interface name", servers("bond0", "controller-bond")),
        ("SR-IOV without a count", servers("{name: hed3}", "{name: hed3, sriov-only: true}")),
        (
            "SR-IOV and passthrough",
            servers("{name: hed3}", "{name: hed3, sriov-only: true, pci-pt: true}")
        ),
        (
            "the server's own port passed through",
            servers("device: {name: hed1}", "device: {name: hed1, pci-pt: true}")
        ),
        ("one network on two ports", servers("[TENANT]", "[TENANT, MANAGEMENT]")),
        ("DPDK on no port", dpdk("hed4")),
        ("DPDK on the server's own port", dpdk("hed1")),
    ]));
}

#[test]
fn nic_mappings() {
    let hardware = |old, new| planes().edit("data/hardware.yml", old, new);
    insta::assert_snapshot!(findings([
        ("no mapping", hardware(", nic-mapping: ONBOARD}", "}")),
        ("a device that is not mapped", hardware("logical-name: hed1", "logical-name: hed0")),
        (
            "one name twice",
            mapping("{logical-name: hed1, type: simple-port, bus-address: '0000:00:04.0'}")
        ),
        (
            "one address twice",
            mapping("{logical-name: hed2, type: simple-port, bus-address: '0000:00:03.0'}")
        ),
        ("an unknown port type", hardware("simple-port", "single-port")),
        ("a card without port numbers", hardware("simple-port", "multi-port")),
        (
            "a simple port with a number",
            hardware("simple-port", "simple-port, port-attributes: {port-num: 0}")
        ),
        ("an unknown device type", second_port("", "nic-device-type: '8086:10fc'")),
        ("a type of another kind", second_port("", "nic-device-type: '15b3:1007'")),
        ("virtual functions without a type", second_port("vf-count: 4", "")),
        ("too many virtual functions", second_port("vf-count: 64", "nic-device-type: '8086:10fb'")),
        (
            "an unknown family",
            ardana(
                "nic-device-types: [{name: own, family: INTEL-82598, device-id: abcd, type: simple-port}]"
            )
        ),
        (
            "one device id twice",
            ardana(
                "nic-device-types: [{name: own, family: INTEL-82599, device-id: 10fb, type: simple-port}]"
            )
        ),
    ]));
}

#[test]
fn disks_processors_and_memory() {
    let cpus = |rest: &str| ardana(&format!("cpu-models: [{{name: PINNED, {rest}}}]"));
    let pinned = |component: &str, ids: &str, role: &str| {
        format!(
            "assignments: [{{components: [{component}], cpu: [{{processor-ids: '{ids}', role: {role}}}]}}]"
        )
    };
    let pages = |rest: &str| ardana(&format!("memory-models: [{{name: HUGE, {rest}}}]"));
    insta::assert_snapshot!(findings([
        ("one disk twice", servers("/dev/sdc", "/dev/sdb")),
        ("the system disk as a raw one", servers("/dev/sdc", "/dev/sda")),
        ("a group that is nearly full", servers("size: 90%", "size: 98%")),
        ("a group that is over full", servers("size: 10%", "size: 30%")),
        ("one volume name twice", servers("name: scratch", "name: mysql")),
        ("one mount point twice", servers("mount: /scratch", "mount: /")),
        ("an unknown consumer", servers("{name: mysql}}", "{name: mysqld}}")),
        ("a consumer that runs elsewhere", servers("{name: glance-api}", "{name: swift}")),
        ("a processor twice", cpus(&pinned("openvswitch", "1-4,3", "pmd"))),
        (
            "a processor that is not there",
            cpus(&format!("vm-size: {{vcpus: 4}}, {}", pinned("openvswitch", "4", "pmd")))
        ),
        ("a component that takes no CPUs", cpus(&pinned("mysql", "1", "pmd"))),
        ("an unknown CPU role", cpus(&pinned("openvswitch", "1", "vm"))),
        ("one page size twice", pages("huge-pages: [{size: 2M, count: 8}, {size: 2M, count: 4}]")),
        ("a default size that is not reserved", pages("default-huge-page-size: 1G")),
    ]));
}

fn guest() -> Fixture {
    let model = "
        servers:
          - {id: guest1, ip-addr: 10.78.0.30, role: GUEST-ROLE, nic-mapping: VIRTIO, hypervisor-id: worker1}
        server-roles:
          - {name: GUEST-ROLE, interface-model: GUEST-PORT, disk-model: GUEST-DISK, cpu-model: SMALL, memory-model: SMALL}
        interface-models:
          - {name: GUEST-PORT, network-interfaces: [{name: eth, device: {name: hed1}, network-groups: [MANAGEMENT]}]}
        nic-mappings:
          - {name: VIRTIO, physical-ports: [{logical-name: hed1, type: simple-port, bus-address: '0000:01:01.0'}]}
        disk-models:
          - name: GUEST-DISK
            vm-size: {disks: [{name: /dev/vda_root, size: 20G}]}
            volume-groups: [{name: system, physical-volumes: [/dev/vda_root]}]
        cpu-models: [{name: SMALL, vm-size: {vcpus: 3}}]
        memory-models: [{name: SMALL, vm-size: {ram: 6G}}]
    ";
    ardana(model)
        .edit("hardware.yml", "CONTROLLER-ROLE}", "CONTROLLER-ROLE, nic-mapping: VIRTIO}")
        .edit(
            "hardware.yml",
            "WORKER-ROLE}",
            "WORKER-ROLE, nic-mapping: VIRTIO, ardana-hypervisor: true}",
        )
        .edit(
            "hardware.yml",
            "[MANAGEMENT]}",
            "[MANAGEMENT], passthrough-network-groups: [MANAGEMENT]}",
        )
        .edit(
            "cloudConfig.yml",
            "server-role: WORKER-ROLE",
            "server-role: [WORKER-ROLE, GUEST-ROLE]",
        )
}

#[test]
fn a_virtual_machine_has_its_stated_size() {
    let run = guest().emit("ir");
    assert_eq!(run.short(), "");
    let node = &run.ir()["nodes"][2];
    assert_eq!(node["machine"]["cpus"], 3);
    assert_eq!(node["machine"]["memory"], 6_u64 << 30);
    assert_eq!(node["disks"][0]["volume"]["size"], 20_u64 << 30);
}

#[test]
fn virtual_machines() {
    let edit = |old, new| guest().edit("zz.yml", old, new);
    insta::assert_snapshot!(findings([
        ("a host that is no hypervisor", edit("hypervisor-id: worker1", "hypervisor-id: control1")),
        ("its own host", edit("hypervisor-id: worker1", "hypervisor-id: guest1")),
        (
            "a guest that is a hypervisor",
            edit("hypervisor-id", "ardana-hypervisor: true, hypervisor-id")
        ),
        (
            "nothing passed through",
            guest().edit("hardware.yml", ", passthrough-network-groups: [MANAGEMENT]", "")
        ),
        ("no size", edit(", cpu-model: SMALL", "")),
        ("a disk without a size", edit("[/dev/vda_root]", "[/dev/vda_root, /dev/vdb]")),
        ("no mapping", edit("nic-mapping: VIRTIO, ", "")),
        ("a PCI function", edit("01:01.0", "01:01.1")),
    ]));
}
