//! What fuel-devops got wrong. The defects of its legacy mode are in `legacy`.

use insta::assert_snapshot;

use super::{addresses, assert_holds, items, lab, lan, messages, node, nodes, subnets, text};
use crate::support::Fixture;

const DOMAIN: &str = "libvirt/domains/lab_a.xml";
const NETWORK: &str = "libvirt/networks/lab_lan.xml";

fn problems(fixture: Fixture) -> String {
    messages(&fixture.emit("ir"))
}

#[test]
fn a_domain_has_one_clock_with_three_timers() {
    let run = lan("", &nodes("a")).emit("libvirt");
    assert_eq!(["<clock", "<timer"].map(|tag| run.file(DOMAIN).matches(tag).count()), [1, 3]);
}

#[test]
fn a_filter_name_has_no_colons() {
    let run = lan("", &nodes("a"))
        .edit("lab.yaml", "libvirt, params: {}", "libvirt, params: {enable_nwfilters: true}")
        .edit("lab.yaml", "label: eth0", "label: eth0, mac_address: 52:54:00:11:22:33")
        .emit("libvirt");
    assert_holds(run.file(DOMAIN), &[r#"<filterref filter="lab_lan_525400112233"/>"#]);
    assert_holds(run.file("libvirt/filters/lab_lan_525400112233.xml"), &[r#"filter="lab_lan""#]);
}

#[test]
fn automatic_addresses_skip_pins_and_the_bridge_but_not_the_gateway() {
    let reserved = "ip_reserved: {gateway: 2, l2_network_device: 3, rack_c: 4, other: 5}";
    let run = lan(reserved, &nodes("a b c")).emit("ir");
    assert_eq!(addresses(&run), "a=10.0.0.2 b=10.0.0.5 c=10.0.0.4");
}

#[test]
fn a_pin_holds_for_the_first_interface_only() {
    let run = lan("ip_reserved: {rack_a: 9}", &node("a", &["lan", "lan"], "")).emit("ir");
    assert_eq!(addresses(&run), "a=10.0.0.9,10.0.0.2");
}

#[test]
fn a_repeated_pin_stays_with_its_first_holder() {
    let reserved = "ip_reserved: {rack_a: -2, rack_b: 10.0.0.254, rack_c: 1}";
    let run = lan(reserved, &nodes("a b c")).emit("ir");
    assert_eq!(addresses(&run), "a=10.0.0.254 b=10.0.0.2 c=10.0.0.3");
    assert_snapshot!(messages(&run), @r"
    Warning duplicate-reservation: `b` and `a` both have 10.0.0.254 of `lan`
    Warning duplicate-reservation: `c` and the bridge both have index 1 of `lan`
    ");
}

#[test]
fn pools_of_different_sizes_do_not_overlap() {
    let pools =
        "a: {net: '10.0.0.0/16:25'}, b: {net: '10.0.0.0/16:24'}, c: {net: '10.0.0.0/16:25'}";
    let run = lab(pools, "", "").emit("ir");
    assert_eq!(subnets(&run), "a=10.0.0.0/25 b=10.0.1.0/24 c=10.0.0.128/25");
}

#[test]
fn aliased_params_are_resolved_for_each_pool() {
    let pools = "a: &pool {net: '10.0.0.0/16:24', params: {ip_reserved: {gateway: -2}}}, b: *pool";
    let ir = lab(pools, "", "").emit("ir").ir();
    let gateways: Vec<_> = items(&ir["networks"]).iter().map(|it| text(&it["gateway"])).collect();
    assert_eq!(gateways, ["10.0.0.254", "10.0.1.254"]);
}

#[test]
fn reservations_are_checked() {
    let found = ["x: 10.9.0.1", "rack_a: 256", "rack_a: -1", "x: '+5'", "rack_a: ", "x: "]
        .map(|reserved| problems(lan(&format!("ip_reserved: {{{reserved}}}"), &nodes("a"))));
    assert_snapshot!(found.concat(), @r"
    Error outside-subnet: 10.9.0.1 is outside 10.0.0.0/24, the subnet of `lan`
    Error outside-subnet: index 256 is outside 10.0.0.0/24, the subnet of `lan`
    Error outside-subnet: index -1 is not a host address of 10.0.0.0/24, the subnet of `lan`
    Error invalid-value: `'+5'` in quotes is neither an address nor an index
    Error missing-key: the reservation `rack_a` has no address
    Warning no-effect: the reservation `x` has no address
    ");
}

#[test]
fn a_blank_reservation_that_nothing_uses_is_a_warning() {
    let pool = "lan: {net: 10.0.0.0/24, params: {ip_reserved: {rack_a: , l2_network_device: }}}";
    let run = lab(pool, "lan: {}", &nodes("a")).emit("ir");
    assert_eq!(messages(&run).matches("Warning no-effect: the reservation").count(), 2);
    assert!(!run.0.has_errors());
}

#[test]
fn dhcp_without_a_range_serves_the_default_one() {
    let fixture = lan("", &nodes("a")).edit("lab.yaml", "pool: lan", "pool: lan, dhcp: true");
    let range = r#"<range start="10.0.0.2" end="10.0.0.254"/>"#;
    assert_holds(fixture.emit("libvirt").file(NETWORK), &[range, r#"ip="10.0.0.2""#]);
}

#[test]
fn what_crashed_is_one_located_error() {
    let good = || lan("", &node("a", &["lan"], "memory: 512"));
    let cases = [
        good().edit("lab.yaml", ", l2_network_device: lan", ""),
        good().edit("lab.yaml", "l2_network_devices: {", "l2_network_devices: {spare: , "),
        good().edit("lab.yaml", "interfaces: [", "interfaces: [~, "),
        good().edit("lab.yaml", "512", "2G"),
        good().edit("lab.yaml", "512", "!include lab.yaml "),
        good().edit("lab.yaml", "label: eth0", "label: eth0, mac_address: 'xx:xx:xx:xx:xx:xx'"),
        good().edit("lab.yaml", "512", "!!python/object/apply:os.getpid []"),
    ];
    assert_snapshot!(cases.map(|fixture| fixture.emit("ir").short()).concat(), @r"
    lab.yaml:7:64: error[incomplete]: the virtual interface `eth0` is plugged into nothing
    lab.yaml:6:26: error[wrong-type]: the l2 network device `spare` has no settings
    lab.yaml:7:56: error[wrong-type]: `interfaces` needs a mapping here, but has nothing
    lab.yaml:7:104: error[invalid-value]: `memory` needs a whole number from 1 to 100000000, not `2G`
    lab.yaml:7:104: error[include-cycle]: `lab.yaml` ends up including itself
    lab.yaml:7:83: error[invalid-value]: `mac_address` needs a MAC address, not `xx:xx:xx:xx:xx:xx`
    lab.yaml:7:104: error[invalid-tag]: unknown tag `!!python/object/apply:os.getpid`
    ");
}

#[test]
fn the_27th_disk_is_sdaa() {
    let volumes: String =
        (0..27).map(|index| format!("{{name: d{index}, capacity: 1, bus: scsi}},")).collect();
    let run = lan("", &node("a", &["lan"], &format!("volumes: [{volumes}]"))).emit("libvirt");
    assert_holds(run.file(DOMAIN), &[r#"dev="sdz""#, r#"dev="sdaa""#]);
}

#[test]
fn direct_modes_forward_to_the_interface_and_have_no_bridge() {
    for mode in ["private", "vepa", "passthrough", "hostdev"] {
        let device =
            format!("lan: {{forward: {{mode: {mode}}}, parent_iface: {{phys_dev: eno1}}}}");
        let run = lab("", &device, &nodes("a")).emit("libvirt");
        assert_holds(run.file(NETWORK), &[&format!(r#"mode="{mode}""#), r#"dev="eno1""#]);
        assert!(!run.file(NETWORK).contains("<bridge"));
    }
}

#[test]
fn a_name_in_two_groups_is_refused_up_front() {
    let second = "groups:\n  - {name: other, driver: {name: devops.driver.baremetal}, \
                  l2_network_devices: {lan: {}}, nodes: [{name: a, role: web}]}";
    assert_snapshot!(problems(lan("", &nodes("a")).edit("lab.yaml", "groups:", second)), @r"
    Error duplicate-name: there is more than one l2 network device named `lan`
    Error duplicate-name: there is more than one node named `a`
    ");
}

#[test]
fn identities_derive_from_names_alone() {
    let volumes = "volumes: [{name: disk, capacity: 1, multipath_count: 2}]";
    let identities = |lab_name: &str, others: &str| {
        let fixture = lan("", &format!("{others}{}", node("a", &["lan"], volumes)));
        let ir = fixture.edit("lab.yaml", "lab", lab_name).emit("ir").ir();
        let node = items(&ir["nodes"]).last().unwrap();
        let disk = &node["disks"][0];
        [&node["ports"][0]["mac"], &disk["serial"], &disk["multipath"]["wwn"]].map(Clone::clone)
    };
    let alone = identities("lab", "");
    assert_eq!(alone, identities("lab", &nodes("x y")));
    assert!(alone.iter().zip(identities("other", "")).all(|(one, other)| *one != other));
    let first_byte = u8::from_str_radix(&text(&alone[0])[..2], 16).unwrap();
    assert_eq!(first_byte & 3, 2, "a MAC is locally administered and unicast");
}

#[test]
fn vnc_listens_on_loopback() {
    assert_holds(lan("", &nodes("a")).emit("libvirt").file(DOMAIN), &[r#"listen="127.0.0.1""#]);
}

#[test]
fn a_repeated_mac_stays_with_its_first_holder() {
    let both = nodes("a b").replace("label: eth0", "label: eth0, mac_address: 52:54:00:11:22:33");
    let run = lan("", &both).emit("ir");
    assert_eq!(run.codes(), ["duplicate-mac"]);
    let has_it = |node: usize| run.ir()["nodes"][node]["ports"][0]["mac"] == "52:54:00:11:22:33";
    assert_eq!([0, 1].map(has_it), [true, false]);
}
