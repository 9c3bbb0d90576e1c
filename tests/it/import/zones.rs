//! Zone files. `tests/zones/round_trip.py` has BIND compare the result with the original.

use insta::assert_snapshot;

use super::{Folder, ZONE};
use crate::support::rackc;

#[test]
fn an_untidy_zone_becomes_a_tidy_project() {
    let folder = Folder::with("example.org.zone", include_str!("../../zones/example.org.zone"));
    assert_snapshot!(folder.import("example.org.zone") + &folder.file("rackc.yaml"));
    assert!(folder.file("out/dns/example.org.zone").contains(" 2024060902 "));
}

#[test]
fn a_project_keeps_its_comments_and_its_own_records() {
    let folder = Folder::with(
        "rackc.yaml",
        &format!(
            "
    domain: example.org  # ours
    networks: {{lan: {{cidr: 192.0.2.0/24}}}}
    nodes:
      web: {{networks: [lan], addresses: {{lan: 192.0.2.10}}}}
    dns:
      records:
        # moved last week
        - {{name: www, value: shop.example.net.}}
    # the end
    #> zone{ZONE}"
        ),
    );
    assert_snapshot!(folder.import("zone") + &folder.file("rackc.yaml"));
}

#[test]
fn named_conf_gives_the_origins_and_each_lost_line_is_reported() {
    let folder = Folder::with(
        "named.conf",
        r#"
        key "update" { secret "SEKRIT"; };
        zone "example.org" { type master; file "/etc/bind/forward"; };
        zone "128/26.2.0.192.in-addr.arpa" { type master; file "reverse"; };
        zone "example.net" { type slave; masters { 192.0.2.1; }; };
        #> forward
        @ 60 SOA ns hostmaster 1 2 3 4 5
          NS ns
        ns A 192.0.2.130
        old_box A 192.0.2.131
        bad A 192.0.2.300
        other.example.net. A 192.0.2.1
        $INCLUDE more eu
        $INCLUDE gone
        $INCLUDE forward
        #> more
        @ MX 10 nowhere
        #> reverse
        @ SOA ns.example.org. hostmaster.example.org. 4294967295 2 3 4 5
          NS ns.example.org.
        130 PTR ns.example.org.
        "#,
    );
    assert!(!rackc(&folder.0, "import named.conf --check").stderr.contains("SEKRIT"));
    assert_snapshot!(folder.import(".") + &folder.file("rackc.yaml"));
}

#[test]
fn a_zone_that_does_not_name_itself_needs_an_origin() {
    let folder = Folder::with(
        "db.192",
        "@ 60 SOA ns.example. h.example. 1 2 3 4 5\n NS ns.example.\n7 PTR a.example.",
    );
    assert_eq!(rackc(&folder.0, "import db.192").status, 1);
    folder.import("db.192 --origin 192.0.2.0/24");
    assert!(folder.file("out/dns/2.0.192.in-addr.arpa.zone").contains("7 IN PTR a.example."));
}

#[test]
fn an_address_that_a_node_has_already_is_pointed_out() {
    let project = "\n    domain: example.org\n    networks: {lan: {cidr: 192.0.2.0/24, gateway: 1}}\n    nodes: {app: {networks: [lan]}}";
    let folder = Folder::with("rackc.yaml", &format!("{project}\n    #> zone{ZONE}"));
    rackc(&folder.0, "compile");
    assert!(folder.import("zone").contains("has 192.0.2.2, and so has the project's node `app`"));
}

#[test]
fn a_project_of_zones_alone_compiles_without_a_warning() {
    let folder = Folder::with("zone", ZONE);
    folder.import("zone");
    assert_eq!(rackc(&folder.0, "compile --deny-warnings").status, 0);
}

#[test]
fn split_views_are_refused() {
    let ran =
        rackc(&Folder::with("named.conf", "view in { };\nview out { };").0, "import named.conf");
    assert!(ran.status == 1 && ran.stderr.contains("would become public"), "{}", ran.stderr);
}
