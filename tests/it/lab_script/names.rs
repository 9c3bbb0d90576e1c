//! Names in the lab: of hosts, of images, and of the ports and BMCs that lead to nodes.

use insta::assert_snapshot;

use super::model::lines;
use crate::support::project;

#[test]
fn each_network_answers_for_the_zones() {
    let run = project(
        "
        name: k8s
        domain: k8s.lab
        networks: {lan: {cidr: 10.0.0.0/24, dhcp: false}}
        nodes: {lb: {networks: [lan], image: a.qcow2}}
        dns:
          records:
            - {name: api, value: lb}
            - {name: '*.apps', value: api}
            - {name: docs, value: example.net.}
            - {name: '@', type: TXT, value: 'a,b'}
            - {name: _ldap._tcp, type: SRV, value: 0 5 389 lb}
        ",
    )
    .emit("libvirt");
    assert_snapshot!(run.file("libvirt/lab/networks/k8s_lan.facts"), @r#"
    shape name="rk3ca43c8a"
    dns-host 0 <host ip="10.0.0.2"><hostname>lb.k8s.lab</hostname><hostname>api.k8s.lab</hostname><hostname>lb</hostname><hostname>api</hostname></host>
    shape address="10.0.0.1"
    shape prefix="24"
    service value="local=/apps.k8s.lab/"
    service value="address=/apps.k8s.lab/10.0.0.2"
    service value="dns-rr=k8s.lab,16,03612c62"
    service value="srv-host=_ldap._tcp.k8s.lab,lb.k8s.lab,389,0,5"
    service value="cname=docs.k8s.lab,example.net"
    "#);
    assert!(run.file("cloud-init/lb/network-config").contains("nameservers:"));
}

#[test]
fn a_mistake_in_the_zones_does_not_stop_a_lab() {
    let fixture = project(
        "{networks: {lan: {}}, nodes: {web: {networks: [lan]}}, dns: {records: [{name: web, value: 192.0.2.7}]}}",
    );
    assert_eq!(fixture.emit("libvirt").codes(), [""; 0]);
}

#[test]
fn a_record_that_dnsmasq_cannot_hold_is_noted() {
    let fixture = project(
        "{networks: {lan: {}}, nodes: {web: {networks: [lan]}}, dns: {records: [{name: '*.a', type: TXT, value: b}]}}",
    );
    assert!(fixture.emit("libvirt").short().contains("cannot look up the TXT record of `*.a."));
}

#[test]
fn a_named_image_is_the_one_for_the_guests_processor() {
    let fixture = project(
        "{name: lab, nodes: {pc: {image: debian12}, pi: {image: debian12, arch: aarch64}}}",
    );
    let volumes = lines(&fixture, &["volume"]);
    let urls: Vec<_> = volumes.lines().filter_map(|line| line.split_once(" url=")).collect();
    assert!(urls[0].1.contains("amd64.qcow2") && urls[1].1.contains("arm64.qcow2"), "{volumes}");
    assert_eq!(urls.len(), 2);
}

#[test]
fn every_name_in_the_catalogue_has_both_processors() {
    let text = std::fs::read_to_string(crate::support::root().join("stdlib/images.json")).unwrap();
    let catalogue: serde_json::Map<_, _> = serde_json::from_str(&text).unwrap();
    assert!(catalogue.contains_key("rocky9"));
    for name in catalogue.keys() {
        let fixture = project(&format!(
            "nodes: {{pc: {{image: {name}}}, pi: {{image: {name}, arch: arm64}}}}"
        ));
        assert_eq!(lines(&fixture, &["volume"]).matches(" checksums=").count(), 2, "{name}");
    }
}

#[test]
fn a_port_is_forwarded_from_loopback_unless_the_model_says_otherwise() {
    let fixture = project(
        "
        networks: {lan: {cidr: 10.0.0.0/24}}
        defaults: {networks: [lan]}
        nodes:
          web: {count: 2, forward_ports: ['8080:80']}
          db: {forward_ports: ['0.0.0.0:5432:5432', '[::1]:8080:81']}
        ",
    );
    assert_snapshot!(lines(&fixture, &["forward"]), @r"
    add forward 1 host=default node=web-1 name='127.0.0.1:8080 to web-1:80' port=8080 from=TCP4-LISTEN:8080,bind=127.0.0.1,fork,reuseaddr to=TCP:10.0.0.2:80
    add forward 2 host=default node=web-2 name='127.0.0.1:8081 to web-2:80' port=8081 from=TCP4-LISTEN:8081,bind=127.0.0.1,fork,reuseaddr to=TCP:10.0.0.3:80
    add forward 3 host=default node=db name='0.0.0.0:5432 to db:5432' port=5432 from=TCP4-LISTEN:5432,bind=0.0.0.0,fork,reuseaddr to=TCP:10.0.0.4:5432
    add forward 4 host=default node=db name='[::1]:8080 to db:81' port=8080 from='TCP6-LISTEN:8080,bind=[::1],ipv6only=1,fork,reuseaddr' to=TCP:10.0.0.4:81
    ");
}

#[test]
fn a_port_that_cannot_be_forwarded_is_reported() {
    for (nodes, code) in [
        ("{a: {forward_ports: ['80:80']}, b: {forward_ports: ['0.0.0.0:80:80']}}", "conflict"),
        ("{a: {forward_ports: ['80:80'], virtual: false}}", "not-expressible"),
        ("{a: {forward_ports: ['0:80']}}", "invalid-value"),
        ("{a: {forward_ports: ['host:1:80']}}", "invalid-value"),
        ("{a: {forward_ports: [80]}}", "invalid-value"),
    ] {
        let model =
            format!("{{networks: {{lan: {{}}}}, defaults: {{networks: [lan]}}, nodes: {nodes}}}");
        assert_eq!(project(&model).emit("libvirt").codes(), [code], "{nodes}");
    }
}

#[test]
fn redfish_is_verified_unless_the_model_says_not_to() {
    let fixture = project(
        "
        defaults: {virtual: false, bmc: {protocol: redfish, user: root}}
        nodes:
          plain: {bmc: bmc1.example.net}
          blade: {bmc: {address: '2001:db8::1', port: 8443, system: 'a b/c', verify: false}}
        ",
    );
    assert_snapshot!(lines(&fixture, &["bmc"]), @r"
    add bmc plain address=bmc1.example.net user=root url=https://bmc1.example.net
    add bmc blade address=2001:db8::1 port=8443 user=root url='https://[2001:db8::1]:8443' system='a%20b%2Fc' insecure=yes
    ");
    let with_bmc = |bmc: &str| {
        project(&format!("nodes: {{a: {{virtual: false, bmc: {bmc}}}}}")).emit("libvirt")
    };
    assert_eq!(with_bmc("{address: 'http://a', protocol: redfish}").codes(), ["invalid-value"]);
    assert_eq!(with_bmc("{address: a, verify: false}").codes(), ["no-effect"]);
}
