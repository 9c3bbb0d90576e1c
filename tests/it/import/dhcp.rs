//! The configurations of dhcpd and dnsmasq, alone and joined with zones.

use insta::assert_snapshot;

use super::{Folder, ZONE};

pub const DHCPD: &str = r#"
    option domain-name "example.org";
    option domain-name-servers ns1.example.org, 192.0.2.3;
    default-lease-time 600;
    shared-network office {
      subnet 192.0.2.0 netmask 255.255.255.0 {
        option routers 192.0.2.1;  # the firewall
        pool { range 192.0.2.100 192.0.2.149; }
        range 192.0.2.150 192.0.2.199;
        range 192.0.2.220 192.0.2.229;
      }
    }
    subnet 10.1.0.0 netmask 255.255.0.0 { option interface-mtu 9000; }
    group {
      filename "pxelinux.0";
      host asset-17 { hardware ethernet 0:25:90:0:0:1; fixed-address web; }
      host db { hardware ethernet 00:25:90:00:00:02; fixed-address 192.0.2.120; }
      host db-san { option host-name "db"; hardware ethernet 00:25:90:00:00:03; fixed-address 10.1.0.11; }
    }
    host laptop { hardware ethernet 00:25:90:00:00:04; }
    host twin { hardware ethernet 00:25:90:00:00:05; fixed-address 192.0.2.120; }
    host stray { hardware ethernet 00:25:90:00:00:06; fixed-address 172.16.0.1; }
"#;

pub const DNSMASQ: &str = "
    domain=example.org
    dhcp-option=tag:office,option:router,192.0.2.1
    dhcp-range=set:office,192.0.2.100,192.0.2.199,255.255.255.0,12h
    dhcp-range=2001:db8::,static,64
    dhcp-option=6,192.0.2.2
    dhcp-host=00:25:90:00:00:01,192.0.2.10,[2001:db8::10],web,infinite # the shop
    dhcp-host=00:25:90:00:00:09,ignore
    cache-size=1000
    host-record=printer,192.0.2.5
    cname=shop.example.org,web
    address=/ads.example.com/0.0.0.0
    dhcp-range=10.9.0.50,10.9.0.60
";

#[test]
fn reservations_are_joined_with_the_names_of_a_zone() {
    let folder = Folder::with("dhcpd.conf", &format!("{DHCPD}    #> zone{ZONE}"));
    assert_snapshot!(folder.import("dhcpd.conf zone") + &folder.file("rackc.yaml"));
    let served = folder.file("out/dhcp/dnsmasq.conf");
    assert!(served.contains("dhcp-host=00:25:90:00:00:01,192.0.2.10,web\n"), "{served}");
    assert!(!folder.file("out/dns/example.org.zone").contains("db"));
}

#[test]
fn dnsmasq_has_tags_and_both_families() {
    let folder = Folder::with("dnsmasq.conf", DNSMASQ);
    assert_snapshot!(folder.import("dnsmasq.conf") + &folder.file("rackc.yaml"));
}

#[test]
fn a_record_gives_way_to_the_node_that_a_later_import_brings() {
    let folder = Folder::with("dnsmasq.conf", &format!("{DNSMASQ}    #> zone{ZONE}"));
    folder.import("zone");
    assert!(folder.file("rackc.yaml").contains("{name: web, "));
    folder.import("dnsmasq.conf");
    assert!(!folder.file("rackc.yaml").contains("{name: web, "));
    assert!(folder.file("out/dns/example.org.zone").contains("web IN A 192.0.2.10\n"));
}

#[test]
fn a_node_of_the_project_gets_its_real_address_and_mac() {
    let folder = Folder::with(
        "rackc.yaml",
        "
        networks:
          lan: {cidr: 192.0.2.0/24}
        nodes:
          web:
            networks: [lan]  # one port
        #> hosts.conf
        dhcp-host=00:25:90:00:00:01,web,192.0.2.77
        ",
    );
    assert_eq!(folder.import("hosts.conf"), "");
    let served = folder.file("out/dhcp/dnsmasq.conf");
    assert!(served.contains("dhcp-host=00:25:90:00:00:01,192.0.2.77,web"), "{served}");
}

#[test]
fn an_answer_that_changes_is_reported() {
    let config = r#"
    subnet 192.0.2.0 netmask 255.255.255.0 { option domain-name-servers 192.0.2.2; }
    subnet 10.0.0.0 netmask 255.0.0.0 {}
    host a { hardware ethernet 0:25:90:0:0:1; fixed-address 192.0.2.10; option host-name "shop"; }"#;
    let said = Folder::with("dhcpd.conf", &format!("{config}\n    #> zone{ZONE}"))
        .import("dhcpd.conf zone");
    assert!(said.contains("10.0.0.0/8 is now offered the site's `resolvers`"), "{said}");
    assert!(said.contains("the name `shop`"), "{said}");
}

#[test]
fn both_families_keep_their_resolvers_and_a_limit_is_reported() {
    let config = "
        dhcp-range=tag:known,192.0.2.100,192.0.2.150,255.255.255.0
        dhcp-host=0:25:90:0:0:1,192.0.2.10
        domain=guest.example.org,198.51.100.0/24
        dhcp-option=6,192.0.2.2
        dhcp-option=option6:dns-server,[2001:db8::2]";
    let folder = Folder::with("dnsmasq.conf", config);
    assert!(folder.import("dnsmasq.conf").contains("the limit `tag:known`"));
    let project = folder.file("rackc.yaml");
    assert!(
        project.starts_with("name: site\nresolvers: [192.0.2.2, \"2001:db8::2\"]"),
        "{project}"
    );
}
