//! `--legacy-env`

use insta::assert_snapshot;
use serde_json::{Value, json};

use super::{addresses, items, lan, messages, nodes, subnets, text};
use crate::support::{Fixture, Run};

fn with(mut fixture: Fixture, variables: &str) -> Run {
    let pairs = variables.split_whitespace().map(|pair| pair.split_once('=').unwrap());
    fixture.variables.extend(pairs.map(|(name, value)| (name.into(), value.into())));
    fixture.options = rackc::Options::default();
    fixture.option(|it| it.legacy_env = true).emit("ir")
}

fn legacy(variables: &str) -> Run {
    with(Fixture::default(), &format!("ISO_PATH=fuel.iso {variables}"))
}

/// One field of each item, separated by spaces.
fn column(list: &Value, key: &str) -> String {
    let cells = items(list).iter().map(|item| item[key].as_str().unwrap_or("-"));
    cells.collect::<Vec<_>>().join(" ")
}

#[test]
fn the_defaults_give_ten_nodes_on_five_networks() {
    let run = legacy("");
    assert_eq!(messages(&run), "");
    assert_snapshot!(subnets(&run), @"admin=10.109.0.0/24 public=10.109.1.0/24 management=10.109.2.0/24 private=10.109.3.0/24 storage=10.109.4.0/24");
    let ir = run.ir();
    assert_eq!((text(&ir["name"]), items(&ir["nodes"]).len()), ("fuel_system_test", 10));
    assert_eq!(column(&ir["segments"], "forward"), "nat nat - - -");
    assert_eq!(ir["networks"][1]["ranges"]["floating"]["first"], "10.109.1.128");
    assert_eq!([&ir["networks"][3]["vlan"], &ir["networks"][3]["last_vlan"]], [900, 999]);
    assert_eq!(column(&ir["nodes"][0]["disks"], "name"), "system iso");
    assert_eq!(column(&ir["nodes"][9]["disks"], "name"), "system cinder swift");
    assert_eq!(ir["nodes"][9]["machine"]["memory"], 3072u64 << 20);
}

#[test]
fn the_variables_that_fuel_devops_ignored_take_effect() {
    let ir = legacy(
        "USE_ALL_DISKS=No INTERFACE_MODEL=virtio CONNECTION_STRING=qemu:///session \
         STORAGE_POOL_NAME=fast DRIVER_USE_HOST_CPU=0 INTERFACE_ORDER=public,admin,",
    )
    .ir();
    let (host, slave) = (&ir["hosts"][0], &ir["nodes"][1]);
    assert_eq!([&host["connection"], &host["storage_pool"]], ["qemu:///session", "fast"]);
    assert_eq!(column(&slave["disks"], "name"), "system");
    assert_eq!(column(&slave["ports"], "model"), "virtio virtio");
    assert_eq!(slave["machine"]["host_cpu"], false);
    assert_eq!(column(&ir["networks"], "name"), "public admin");
}

#[test]
fn an_unclear_flag_means_the_default_and_a_number_is_decimal() {
    let ir = legacy("USE_ALL_DISKS=maybe DRIVER_ENABLE_ACPI=ON NODES_COUNT=011").ir();
    assert_eq!(items(&ir["nodes"]).len(), 11);
    assert_eq!(items(&ir["nodes"][1]["disks"]).len(), 3);
    assert_eq!(ir["nodes"][1]["machine"]["acpi"], true);
}

#[test]
fn the_most_specific_pool_and_forward_variables_win() {
    let run = legacy(
        "POOL_DEFAULT=10.1.0.0/16:24 POOL_STORAGE=10.2.0.0/16:26 POOL_MANAGEMENT=10.3.0.0/16:24 \
         PRIVATE_POOL=10.4.0.0/16:24 FORWARD_DEFAULT=route MGMT_FORWARD=nat",
    );
    assert_snapshot!(subnets(&run), @"admin=10.1.0.0/24 public=10.1.1.0/24 management=10.4.0.0/24 private=10.1.2.0/24 storage=10.2.0.0/26");
    assert_eq!(column(&run.ir()["segments"], "forward"), "route route nat route route");
}

#[test]
fn numa_and_multipath_work_with_the_default_sizes() {
    let slave = legacy("NUMA_NODES=2 SLAVE_MULTIPATH_DISKS_COUNT=2").ir()["nodes"][1].take();
    assert_eq!(slave["machine"]["numa"][1], json!({"cpus": "1", "memory": 1536 << 20}));
    assert_eq!(column(&slave["disks"], "bus"), "scsi scsi virtio");
}

#[test]
fn bonding_keeps_every_pool_but_only_two_devices() {
    let ir = legacy("BONDING=true").ir();
    assert_eq!(items(&ir["networks"]).len(), 5);
    assert_eq!(
        column(&ir["nodes"][1]["ports"], "segment"),
        "admin admin public public public public"
    );
}

#[test]
fn ironic_adds_a_network_and_its_own_nodes() {
    let run = legacy("IRONIC_ENABLED=1 IRONIC_NODES_COUNT=1 NODES_COUNT=1 INTERFACE_ORDER=admin");
    assert_eq!(addresses(&run), "admin=10.109.0.2,10.109.1.2 ironic-slave-01=10.109.1.3");
}

#[test]
fn multiple_networks_put_even_slaves_in_a_second_rack() {
    let run = legacy("MULTIPLE_NETWORKS=true NODES_COUNT=3 INTERFACE_ORDER=admin");
    assert_eq!(
        addresses(&run),
        "admin=10.109.0.2,10.108.0.2 slave-01=10.109.0.3 slave-02=10.108.0.3"
    );
    assert_eq!(column(&run.ir()["segments"], "forward"), "route route");
}

#[test]
fn a_named_template_replaces_the_other_variables() {
    let run = with(lan("", &nodes("a")), "DEVOPS_SETTINGS_TEMPLATE=lab.yaml NODES_COUNT=3");
    assert_eq!(addresses(&run), "a=10.0.0.2");
}

#[test]
fn each_bad_variable_is_reported_once_at_its_own_line() {
    let variables = "POOL_DEFAULT=10.0.0.0/24:16 FORWARD_DEFAULT=natt NUMA_NODES=3 \
                     NODE_VOLUME_SIZE=0 IRONIC_NODES_COUNT=2";
    assert_snapshot!(with(Fixture::default(), variables).short(), @r"
    <environment>:1:17: error[invalid-value]: `FORWARD_DEFAULT` cannot be `natt`
    <environment>:1:14: error[invalid-value]: `POOL_DEFAULT` needs a subnet, or a block and a prefix, not `10.0.0.0/24:16`
    <environment>:1:10: error[unset-variable]: the variable `ISO_PATH` is not set
    <environment>:1:18: error[invalid-value]: `NODE_VOLUME_SIZE` needs a whole number from 1 to 1000000, not `0`
    <environment>:1:12: error[out-of-range]: 2 CPUs and 3072 MiB cannot be split evenly into 3 NUMA cells
    <environment>:1:20: warning[no-effect]: there is no `ironic` network for these nodes
    ");
}
