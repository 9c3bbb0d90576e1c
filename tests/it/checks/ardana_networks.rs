use super::{findings, planes, racks, starter};
use crate::support::{Fixture, ardana};

fn networks(old: &str, new: &str) -> Fixture {
    racks().edit("data/networks.yml", old, new)
}

fn servers(old: &str, new: &str) -> Fixture {
    racks().edit("data/servers.yml", old, new)
}

fn neutron(old: &str, new: &str) -> Fixture {
    racks().edit("data/control_plane.yml", old, new)
}

#[test]
fn subnets() {
    insta::assert_snapshot!(findings([
        ("no netmask", servers(", netmask: 255.255.255.0", "")),
        ("a mask with a hole", servers("255.255.255.0", "255.0.255.0")),
        ("an install subnet that is no network", servers("subnet: 10.20.0.0", "subnet: 10.29.0.0")),
        ("no VLAN id", networks("vlanid: 30", "")),
        ("a subnet of two addresses", networks("vlanid: 41", "vlanid: 41, cidr: 10.20.41.0/31")),
        (
            "overlapping pools",
            networks(
                "10.20.40.0/24, gateway-ip: 10.20.40.1",
                "10.20.20.0/23, gateway-ip: 10.20.20.2"
            )
        ),
        (
            "one subnet, separate pools",
            networks(
                "10.20.40.0/24, gateway-ip: 10.20.40.1",
                "10.20.20.128/25, gateway-ip: 10.20.20.129"
            )
        ),
        ("overlapping ranges", networks("10.20.20.99]", "10.20.20.99, 10.20.20.50]")),
        ("a backward range", networks("10.20.20.10-10.20.20.99", "10.20.20.99-10.20.20.10")),
        (
            "old pool keys",
            networks("addresses: [10.20.20.10-10.20.20.99]", "start-address: 10.20.20.10")
        ),
        ("a pool without a subnet", networks("vlanid: 41", "vlanid: 41, addresses: [10.20.41.9]")),
        ("a VIP outside", networks("203.0.113.60", "203.0.113.200")),
        ("a VIP that nothing takes", networks("[internal, admin]}]", "[internal]}]")),
        ("a gateway outside", networks("gateway-ip: 10.20.40.1", "gateway-ip: 10.20.41.1")),
        ("no gateway", networks(", gateway-ip: 10.20.40.1", "")),
    ]));
}

#[test]
fn groups_and_routes() {
    insta::assert_snapshot!(findings([
        ("a route to nothing", networks("routes: [BACKUP]", "routes: [BAKUP]")),
        ("a misspelt default route", networks("routes: [default]", "routes: [defualt]")),
        ("a route to itself", networks("routes: [BACKUP]", "routes: [BACKUP, STORAGE]")),
        (
            "two default routes",
            networks("routes: [APPLIANCE-NET]", "routes: [APPLIANCE-NET, default]")
        ),
        (
            "two default groups",
            networks("hostname-suffix: storage", "component-endpoints: [default]")
        ),
        ("an unknown endpoint", networks("[keystone-api]", "[keystone-apy]")),
        (
            "a group without networks",
            networks("network-group: TENANT", "network-group: BACKUP").edit(
                "data/servers.yml",
                " TENANT-NET,",
                ""
            )
        ),
        ("a group on no interface", networks(", routes: [BACKUP]", "")),
        ("one suffix twice", networks("hostname-suffix: storage", "hostname-suffix: MGMT")),
        ("two host name groups", networks("hostname-suffix: storage", "hostname: true")),
        ("no host name group", starter().edit("hardware.yml", "hostname: true", "")),
        ("two untagged networks", networks("vlanid: 40", "tagged-vlan: false")),
        ("one VLAN twice", networks("vlanid: 40", "vlanid: 30")),
        ("a tagged MTU above the port's", networks("hostname-suffix: storage", "mtu: 9000")),
        ("an MTU that only some groups set", networks("hostname-suffix: install", "mtu: 9000")),
        (
            "an installation on a VLAN",
            planes().edit("data/hardware.yml", "tagged-vlan: false", "vlanid: 5")
        ),
    ]));
}

#[test]
fn tags() {
    insta::assert_snapshot!(findings([
        (
            "an unknown tag",
            networks("{name: BACKUP}", "{name: BACKUP, tags: [neutron.network.vxlan]}")
        ),
        ("a retired tag", networks("{name: BACKUP}", "{name: BACKUP, tags: [nova.compute.iscsi]}")),
        ("an unknown setting", networks("tenant-vlan-id-range", "tenant-vlan-id-ranges")),
        (
            "no physical network",
            networks("{name: BACKUP}", "{name: BACKUP, tags: [neutron.networks.flat]}")
        ),
        ("a malformed range", networks("1000:1999", "1000-1999")),
        ("a range past the last VLAN", networks("1000:1999", "1000:5000")),
        ("overlapping ranges", networks("1000:1999", "1000:1999,1500:2500")),
        (
            "one physical network twice",
            networks(
                "hostname-suffix: storage",
                "tags: [{neutron.networks.flat: {provider-physical-network: outside}}]"
            )
        ),
        (
            "tunnels without a subnet",
            networks("{name: BACKUP}", "{name: BACKUP, tags: [neutron.networks.vxlan]}")
        ),
        ("VLANs inside a VLAN", networks("TENANT, tagged-vlan: false", "TENANT, vlanid: 50")),
    ]));
}

#[test]
fn neutron_networks() {
    let pool =
        |ends: &str| neutron("gateway: 198.51.100.1", &format!("allocation_pools: [{{{ends}}}]"));
    insta::assert_snapshot!(findings([
        ("a backward pool", pool("start: 198.51.100.90, end: 198.51.100.10")),
        ("a pool outside", pool("start: 198.51.100.90, end: 198.51.101.10")),
        ("a next hop outside", neutron("10.20.60.254", "10.20.61.254")),
        ("a route to no network", neutron("destination: 10.20.20.0", "destination: 10.29.20.0")),
        ("no route back", networks("routes: [APPLIANCE-NET]", "")),
        (
            "an unknown physical network",
            neutron("physical_network: tenants", "physical_network: tenant")
        ),
        (
            "a name that a group has",
            neutron("APPLIANCE-NET", "BACKUP").edit("data/networks.yml", "APPLIANCE-NET", "BACKUP")
        ),
        ("data that nothing names", neutron("configuration-data: [NEUTRON]", "")),
        (
            "an unknown Octavia network",
            neutron(
                "data:\n      neutron_ext",
                "data:\n      amp_network_name: APPLIANCE\n      neutron_ext"
            )
        ),
    ]));
}

#[test]
fn racks_and_addresses() {
    insta::assert_snapshot!(findings([
        ("an address in no network", servers("10.20.0.21", "10.29.0.21")),
        ("an address on no interface", servers("10.20.0.21", "10.20.40.21")),
        ("an address of another rack", servers("10.20.0.22", "10.20.20.22")),
        (
            "an address outside the pool",
            networks("10.20.0.1}", "10.20.0.1, addresses: [10.20.0.10-10.20.0.21]}")
        ),
        ("two parents", servers("{name: RACK2,", "{name: RACK2, server-groups: [RACK1],")),
        ("a cycle", servers("{name: RACK2,", "{name: RACK2, server-groups: [SITE],")),
        (
            "two networks of a group",
            servers("[MANAGEMENT-RACK2]", "[MANAGEMENT-RACK2, MANAGEMENT-RACK1]")
        ),
        (
            "a rack without the network",
            servers("[MANAGEMENT-RACK2]", "[]").edit(
                "data/servers.yml",
                "BACKUP-NET]",
                "BACKUP-NET]\n  - {name: RACK3, networks: [MANAGEMENT-RACK2]}"
            )
        ),
        ("no rack", ardana("server-groups: [{name: RACK1}]")),
        ("outside every zone", neutron("[RACK1, RACK2]", "[RACK1]")),
        ("an unknown availability zone", planes().edit("rackc.yaml", "EAST:", "EST:")),
    ]));
}

#[test]
fn both_sides_of_a_clash_are_shown() {
    insta::assert_snapshot!(networks("vlanid: 40", "vlanid: 30").compile().human());
}

#[test]
fn a_cause_that_thirty_servers_share_is_reported_once() {
    let servers: String = (1..=30)
        .map(|n| format!("\n  - {{id: w{n}, ip-addr: 10.87.0.{n}, role: WORKER-ROLE}}"))
        .collect();
    let run = starter().with("more.yml", &format!("servers:{servers}")).compile();
    assert_eq!(run.codes(), ["outside-subnet"]);
    assert!(run.human().contains("the same holds for 29 more nodes"));
}

#[test]
fn one_run_reports_unrelated_mistakes() {
    let run = servers("10.20.0.21", "10.29.0.21")
        .edit("data/servers.yml", "RACK2, distro", "RACK9, distro")
        .compile();
    assert_eq!(run.codes(), ["outside-subnet", "unknown-name"]);
}

#[test]
fn servers_are_not_blamed_for_a_subnet_that_does_not_parse() {
    assert_eq!(networks("10.20.0.0/24", "10.20.0.0/42").compile().codes(), ["invalid-value"]);
}
