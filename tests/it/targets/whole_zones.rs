//! Records of every kind, and zones that the project asks for.

use insta::assert_snapshot;

use crate::support::{Run, project};

/// The argument is the content of `dns`, in flow style.
fn site(dns: &str) -> Run {
    project(&format!(
        "domain: example.org
networks: {{lan: {{cidr: 192.0.2.128/26}}}}
nodes: {{host1: {{networks: [lan], addresses: {{lan: 192.0.2.140}}}}}}
dns: {{{}}}",
        dns.replace('\n', "\n ")
    ))
    .emit("dns")
}

/// What a zone holds besides its SOA record and its own name servers.
fn records<'r>(run: &'r Run, stem: &str) -> Vec<&'r str> {
    run.file(&format!("dns/{stem}.zone"))
        .lines()
        .skip_while(|line| !line.is_empty())
        .skip(1)
        .collect()
}

#[test]
fn any_type_with_its_own_ttl() {
    let run = site(
        r#"records: [
        {name: "@", type: CAA, value: '0 issue "ca.example.net; account=1"', ttl: 1h30m},
        {name: host1, type: sshfp, value: 4 1 0123456789abcdef0123456789abcdef01234567},
        {name: "@", type: MX, value: 0 .},
        {name: "@", type: HTTPS, value: '1 host1 alpn="h2,h3"', ttl: 0},
        {name: _x._tcp, type: SRV, value: 0 0 0 .},
        {name: _ipp._tcp, type: PTR, value: 'Office\ 1._ipp._tcp.example.org'},
        {name: sip, type: NAPTR, value: '10 0 "s"  "SIP+D2U" "" host1'},
        {name: here, type: LOC, value: 52 22 23 N 4 53 32 E 10m},
        {name: raw, type: TYPE65280, value: '\# 2 abcd'},
        {name: bücher, value: münchen.example.},
        {name: host1, value: 192.0.2.140, ttl: 60}, {name: host1, value: 192.0.2.141}]"#,
    );
    assert_eq!(run.short(), "");
    assert_snapshot!(records(&run, "example.org").join("\n"));
}

#[test]
fn a_text_is_plain_unless_it_is_quoted_as_in_a_zone_file() {
    let published = |value: &str| {
        let run = site(&format!("records: [{{name: t, type: TXT, value: '{value}'}}]"));
        (records(&run, "example.org")[1].replace("t IN TXT ", ""), run.codes())
    };
    assert_eq!(published(r#""v=spf1 mx -all""#), (r#""v=spf1 mx -all""#.into(), vec![]));
    assert_eq!(published(r#"( "k=rsa; " "p=AA" ) ; key"#), (r#""k=rsa; " "p=AA""#.into(), vec![]));
    assert_eq!(published(r#"say "hi"; é"#), (r#""say \"hi\"; \195\169""#.into(), vec![]));
    assert_eq!(published(r#""\000""#), (r#""\000""#.into(), vec![]));
    for pasted in [r#""v=spf1 mx"#, r#"k=rsa\; p=AA"#, "“v=spf1”", r#"k=rsa" "p=AA"#] {
        assert_eq!(published(pasted).1, ["doubtful-record"], "{pasted}");
    }
}

#[test]
fn what_is_refused_or_doubted() {
    let lists = [
        "{name: a, type: CAAA, value: x}",
        "{name: a, type: AXFR, value: x}",
        "{name: a, type: SSHFP, value: 4 2 0123}",
        "{name: a, type: CAA, value: 0 issue ca.example.net; account=1}",
        "{name: a, type: TYPE999, value: abc}",
        "{name: a, type: SOA, value: a b 1 2 3 4 5}",
        r#"{name: a, value: '"host1"'}"#,
        "{name: a, value: host1.}",
        "{name: a, value: mail.backend}",
        "{name: a, value: web.eu}, {name: web.eu, value: 192.0.2.9}",
        "{name: a, type: MX, value: 10 192.0.2.9}",
        "{name: www.example.com, value: host1}",
        "{name: a, value: 192.0.2.8, ttl: 60}, {name: a, value: 192.0.2.9, ttl: 90}",
        "{name: lab, type: NS, value: ns.lab.example.org}",
        "{name: lab, type: NS, value: host1}, {name: x.lab, type: TXT, value: hidden}",
    ];
    assert_snapshot!(lists.map(|list| site(&format!("records: [{list}]")).short()).concat());
}

#[test]
fn a_delegated_or_wildcard_name_is_not_missing() {
    let run = site(
        "records: [{name: lab, type: NS, value: ns.lab.example.org}, {name: ns.lab, value: 192.0.2.9},
        {name: a, value: www.lab.example.org}, {name: '*.apps', value: 192.0.2.8},
        {name: b, value: x.apps.example.org}, {name: c, value: '@'}]",
    );
    assert_eq!(run.short(), "");
}

#[test]
fn a_written_pointer_replaces_the_one_that_rackc_makes() {
    for name in ["140.2.0.192.in-addr.arpa.", "140.2.0.192.in-addr.arpa", "192.0.2.140"] {
        let run = site(&format!("records: [{{name: {name}, type: PTR, value: mail}}]"));
        assert_eq!(records(&run, "2.0.192.in-addr.arpa"), ["140 IN PTR mail.example.org."]);
    }
    let run = site("omit: [host1, 192.0.2.140], zones: {192.0.2.0/24: {}}");
    assert!(
        records(&run, "example.org").is_empty() && records(&run, "2.0.192.in-addr.arpa").is_empty()
    );
}

#[test]
fn a_subnet_can_have_a_classless_zone() {
    let both = ["141 IN PTR mail.example.org.", "140 IN PTR host1.example.org."];
    for dns in [
        "records: [{name: 141.128/26.2.0.192.in-addr.arpa., type: PTR, value: mail}]",
        "zones: {192.0.2.128/26: {records: [{name: 141, value: mail}]}}",
        "zones: {128-26.2.0.192.in-addr.arpa: {}}, records: [{name: 192.0.2.141, type: PTR, value: mail}]",
    ] {
        let run = site(dns);
        assert_eq!(records(&run, "128-26.2.0.192.in-addr.arpa"), both);
        assert!(!run.paths().contains(&"dns/2.0.192.in-addr.arpa.zone"));
    }
    let run =
        site("zones: {192.0.2.0/24: {}, 128-191.2.0.192.in-addr.arpa: {nameservers: [host1]}}");
    assert_eq!(
        records(&run, "2.0.192.in-addr.arpa"),
        ["128-191 IN NS host1.example.org.", "140 IN CNAME 140.128-191.2.0.192.in-addr.arpa."]
    );
}

#[test]
fn zones_have_their_own_settings_and_are_delegated_and_loaded() {
    let run = site(
        "nameservers: [host1], contact: first.last@example.org, soa: {refresh: 2h},
        secondaries: [192.0.2.53], directory: /etc/bind/site,
        zones: {lab.example.org: {ttl: 5m, nameservers: [ns], nameserver_ttl: 1d, lenient: true,
          soa: {primary: hidden.example.net, minimum: 0},
          records: [{name: ns, value: 192.0.2.9}, {name: old_box, value: 192.0.2.10}]}}",
    );
    assert_eq!(run.short(), "");
    let files = ["example.org.zone", "lab.example.org.zone", "named.conf"];
    assert_snapshot!(files.map(|name| run.file(&format!("dns/{name}"))).join("\n"));
}

#[test]
fn an_internationalised_domain_is_written_in_ascii() {
    let run =
        project("domain: Bücher.example\nnetworks: {lan: {}}\nnodes: {web: {networks: [lan]}}");
    assert!(run.emit("dns").paths().contains(&"dns/xn--bcher-kva.example.zone"));
}
