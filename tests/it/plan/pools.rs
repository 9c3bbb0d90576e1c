//! Subnets and addresses, and what is said when they run out.

use insta::assert_snapshot;

use super::in_project;
use crate::devops::{addresses, lab, messages, nodes, subnets};
use crate::support::Fixture;

fn filled(net: &str, params: &str, count: usize) -> Fixture {
    let names: Vec<_> = (1..=count).map(|number| format!("n{number}")).collect();
    let pool = format!("lan: {{net: '{net}', params: {{{params}}}}}");
    lab(&pool, "lan: {address_pool: lan}", &nodes(&names.join(" ")))
}

/// The lines of the diagnostics that are not source excerpts.
fn advice(fixture: &Fixture) -> String {
    let human = fixture.emit("ir").human();
    let lines = human.lines().map(str::trim).filter(|it| it.starts_with(['=', 'e']));
    lines.map(|line| format!("{line}\n")).collect()
}

#[test]
fn ipv6_is_allocated_by_arithmetic() {
    let params = "ip_reserved: {rack_n2: -2}, ip_ranges: {dhcp: [-1000, -2]}";
    let fixture = in_project(filled("fd00::/8:64", params, 2));
    let run = fixture.set("used_subnets", "[fd00::/9]").emit("ir,libvirt,heat");
    assert_eq!(subnets(&run), "lan=fd80::/64");
    assert_eq!(addresses(&run), "n1=fd80::ffff:ffff:ffff:fc18 n2=fd80::ffff:ffff:ffff:fffe");
}

#[test]
fn a_dhcp_range_is_cut_to_what_libvirt_serves() {
    for (net, last) in [("fd00::/64", "fd00::ffff"), ("10.0.0.0/8", "10.0.255.255")] {
        let fixture = filled(net, "", 1).edit("lab.yaml", "pool: lan", "pool: lan, dhcp: true");
        assert_eq!(fixture.emit("ir").ir()["networks"][0]["dynamic"]["last"], last);
    }
}

#[test]
fn the_very_top_of_the_address_space_is_exhausted_without_overflow() {
    let codes = |net| filled(net, "", 2).emit("ir").codes();
    assert_eq!(codes("255.255.255.252/30"), ["pool-exhausted"]);
    // The top of IPv6 is multicast.
    let top = "ffff:ffff:ffff:ffff:ffff:ffff:ffff:fffc/126";
    assert_eq!(codes(top), ["pool-exhausted", "inconsistent"]);
}

#[test]
fn an_exhausted_network_says_what_is_needed() {
    let cases = [
        filled("10.0.0.0/29", "", 7),
        filled("10.0.0.0/24", "ip_ranges: {dhcp: [10, 11]}", 3),
        filled("10.0.0.0/29", "ip_ranges: {dhcp: [5, 6]}", 9),
    ];
    assert_snapshot!(cases.each_ref().map(advice).concat(), @r"
    error[pool-exhausted]: `lan` needs 7 addresses, but 10.0.0.0/29 has only 5 to give
    = note: none is left for `n6` and `n7`
    = help: a /28 would do
    error[pool-exhausted]: `lan` needs 3 addresses, but 10.0.0.0/24 has only 2 to give
    = note: none is left for `n3`
    = help: widen the pool by 1 address; the /24 has room
    error[pool-exhausted]: `lan` needs 9 addresses, but 10.0.0.0/29 has only 2 to give
    = note: none is left for `n3`, `n4`, `n5`, `n6`, `n7`, `n8` and `n9`
    = help: widen the pool by 7 addresses; a /28 would do
    ");
}

#[test]
fn the_suggested_prefix_is_the_smallest_that_works() {
    for count in 2..35 {
        let said = advice(&filled("10.0.0.0/30", "", count));
        let prefix: u8 = said.rsplit_once("a /").unwrap().1[..2].parse().unwrap();
        let fails =
            |prefix| filled(&format!("10.0.0.0/{prefix}"), "", count).emit("ir").0.has_errors();
        assert_eq!([fails(prefix), fails(prefix + 1)], [false, true], "{count} nodes: {said}");
    }
}

#[test]
fn an_exhausted_block_is_one_error() {
    let pools = "a: &pool {net: '10.0.0.0/23:24'}, b: *pool, c: *pool, d: *pool, e: *pool";
    assert_snapshot!(advice(&lab(pools, "", "")), @r"
    error[pool-exhausted]: no free /24 is left in `10.0.0.0/23` for `c`
    = help: a free /21 would do; widen the block, or ask for smaller subnets
    ");
}

#[test]
fn fixed_subnets_are_placed_before_dynamic_ones() {
    let pools = "a: {net: '10.0.0.0/16:24'}, b: {net: 10.0.0.0/24}, c: {net: '10.0.1.0/26:26'}";
    assert_eq!(
        subnets(&lab(pools, "", "").emit("ir")),
        "a=10.0.2.0/24 b=10.0.0.0/24 c=10.0.1.0/26"
    );
}

#[test]
fn used_subnets_are_avoided_and_a_fixed_one_draws_a_warning() {
    let with = |net| {
        let project = "{model: lab.yaml, used_subnets: [10.0.0.0/23, 10.0.2.128/25]}";
        in_project(filled(net, "", 1)).with("rackc.yaml", project).emit("ir")
    };
    assert_eq!(subnets(&with("10.0.0.0/16:24")), "lan=10.0.3.0/24");
    assert_snapshot!(messages(&with("10.0.1.0/24")), @"Warning subnet-in-use: 10.0.1.0/24 overlaps 10.0.0.0/23, which the host already uses");
    assert!(with("10.0.0.0/23:24").human().contains("the host already uses 10.0.0.0/23"));
}

#[test]
fn a_backward_range_is_an_error_only_where_addresses_come_from_it() {
    let with = |name| {
        messages(&filled("10.0.0.0/24", &format!("ip_ranges: {{{name}: [9, 5]}}"), 1).emit("ir"))
    };
    assert_snapshot!(["dhcp", "floating"].map(with).concat(), @r"
    Error backward-range: the range from 10.0.0.9 to 10.0.0.5 runs backwards
    Warning backward-range: the range from 10.0.0.9 to 10.0.0.5 runs backwards
    ");
}

#[test]
fn a_count_that_cannot_fit_is_refused_before_its_nodes_are_made() {
    let site = crate::support::project(
        "
        networks: {lan: {cidr: 10.0.0.0/24}, wide: {cidr: 'fd00::/64'}, wire: {layer2: true}}
        nodes:
          web: {count: 600000, networks: [wide, wire, lan]}
          db: {count: 400000, interfaces: {eno1: lan}}
        ",
    );
    insta::assert_snapshot!(site.compile().human());
}

#[test]
fn the_subnets_of_all_racks_count_as_room() {
    let racks: Vec<_> = (0..50).map(|rack| format!("r{rack}: {{networks: {{lan: []}}}}")).collect();
    let site = format!(
        "{{networks: {{lan: {{}}}}, racks: {{{}}}, nodes: {{web: {{count: 20000, networks: [lan]}}}}}}",
        racks.join(", ")
    );
    let said = crate::support::project(&site).compile().short();
    assert!(said.contains("have only 12800 in all"), "{said}");
}
