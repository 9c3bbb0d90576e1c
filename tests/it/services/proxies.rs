//! Proxies that share a port, redirect, speak TLS and cache.

use super::{assert_has_lines, assert_reports, pair};
use crate::support::Fixture;

/// Each text has further keys of one proxy. They are named `a`, `b` and so on.
fn proxies(all: &[&str]) -> Fixture {
    let lines = all
        .iter()
        .zip('a'..)
        .map(|(keys, name)| format!("- {{name: {name}, role: web, {keys}}}\n"));
    pair(&format!("proxies:\n{}", lines.collect::<String>()))
}

#[test]
fn one_file_has_every_way_to_share_a_port() {
    let run = proxies(&[
        "bind: www, port: 443, hosts: shop, certificate: /shop.pem, redirect_from: 80, backend_port: 8080, cache: true",
        "bind: www, port: 443, hosts: '*.apps', protocol: tcp, check: /healthz",
        "bind: www, port: 443, hosts: mq, protocol: tcp, certificate: /mq.pem, backend_port: 5672",
        "bind: www, port: 80, backend_port: 8080",
        "bind: www, port: 5432, protocol: tcp",
    ])
    .compile();
    assert_eq!(run.short(), "");
    insta::assert_snapshot!(run.file("haproxy/lb-1/haproxy.cfg"));
    assert!(
        ["haproxy/a.cfg", "varnish/a.vcl", "varnish/lb-2/default.vcl"]
            .iter()
            .all(|path| run.paths().contains(path))
    );
}

#[test]
fn the_most_exact_name_is_tried_first() {
    let run = proxies(&[
        "bind: www, port: 80, hosts: '*'",
        "bind: www, port: 80, hosts: '*.apps'",
        "bind: 10.0.0.80, port: 80, hosts: One.apps.example.net",
    ])
    .set("floating_addresses.www.address", "80")
    .compile();
    assert_has_lines(
        run.file("haproxy/lb-1/haproxy.cfg"),
        &[
            "use_backend c if { var(txn.host) -i -m str one.apps.example.net }",
            "use_backend b if { var(txn.host) -i -m end .apps.example.net }",
            "use_backend a if { var(txn.host) -i -m end .example.net }",
            "default_backend rackc:unknown-host",
        ],
    );
}

#[test]
fn proxies_on_no_node_share_a_port_in_one_file() {
    let site = proxies(&["port: 80, hosts: shop", "port: 80"]);
    let run = site.edit("rackc.yaml", "www: {network: lan, role: balancer}", "").compile();
    assert_eq!(run.short(), "");
    assert_has_lines(
        run.file("haproxy/_shared/haproxy.cfg"),
        &["frontend any:80", "bind :80", "default_backend b"],
    );
}

#[test]
fn tls_is_verified_unless_it_only_passes_through() {
    for (keys, options) in [
        ("protocol: tcp, check: /readyz", ""),
        ("protocol: tcp, check: /readyz, check_tls: true", " check-ssl verify none"),
        ("protocol: tcp, hosts: api", " check-ssl verify none check-sni api.example.net"),
        ("protocol: tcp, hosts: api, check_port: 10254", " port 10254"),
        (
            "protocol: tcp, check_tls: true, backend_ca: /ca.pem",
            " check-ssl verify required ca-file /ca.pem",
        ),
        ("backend_tls: true, backend_verify: false", " ssl check-ssl verify none"),
        (
            "backend_tls: true",
            " ssl check-ssl verify required ca-file @system-ca verifyhost web-1.example.net \
             sni str(web-1.example.net) check-sni web-1.example.net",
        ),
    ] {
        let run = proxies(&[&format!("bind: www, port: 6443, {keys}")]).compile();
        for file in ["haproxy/a.cfg", "haproxy/lb-1/haproxy.cfg"] {
            assert_has_lines(
                run.file(file),
                &[&format!("server web-1 10.0.0.4:6443 check{options}")],
            );
        }
    }
}

#[test]
fn a_system_with_an_older_haproxy_gets_the_path_of_its_authorities() {
    let run =
        proxies(&["bind: www, port: 80, backend_tls: true"]).set("nodes.lb.os", "rocky9").compile();
    assert!(
        run.file("haproxy/lb-1/haproxy.cfg").contains("ca-file /etc/pki/tls/certs/ca-bundle.crt ")
    );
}

#[test]
fn each_mistake_is_reported_once() {
    for (all, wanted) in [
        (&["bind: ww, port: 80"][..], "no floating address named `ww`"),
        (&["bind: 10.0.0.256, port: 80"], "needs an IP address"),
        (&["bind: www, port: 80", "bind: www, port: 80"], "both listen on port 80 of 10.0.0.6"),
        (
            &["bind: www, port: 80, hosts: shop", "bind: www, port: 80, hosts: SHOP.example.net"],
            "both serve `shop.example.net`",
        ),
        (
            &["bind: www, port: 80, hosts: shop", "bind: www, port: 80, protocol: tcp"],
            "both plain HTTP and other",
        ),
        (&["bind: www, port: 443, protocol: tcp, redirect_from: 443"], "both plain HTTP and other"),
        (
            &["bind: www, port: 443, protocol: tcp, redirect_from: 80", "bind: www, port: 80"],
            "both listen on port 80",
        ),
        (&["bind: www, port: 8080, redirect_from: 80"], "no HTTPS to redirect to"),
        (&["bind: www, port: 80, protocol: tcp, cache: true"], "only HTTP can be cached"),
        (&["bind: www, port: 80, backend_ca: /ca.pem"], "speaks no TLS"),
        (&["bind: www, port: 80, hosts: web-1"], "DNS sends `web-1.example.net` to 10.0.0.4"),
        (&["bind: www, port: 80, hosts: ['*.apps', one.apps]"], "`one.apps` has a dot"),
        (&["bind: www, port: 443, certificate: /a.pem"], "sends requests to port 443 without TLS"),
        (
            &["bind: www, port: 6443, protocol: tcp, check: /readyz"],
            "sends health checks to port 6443",
        ),
        (&["port: 80"], "no balancer node serves `a`"),
        (&["bind: www, port: 80, hosts: 'shop:80'"], "needs a host name"),
    ] {
        assert_reports(&proxies(all), wanted);
    }
    assert_reports(&pair("settings: {haproxy: {status_port: 70000}}"), "cannot be 70000");
    assert_reports(&pair("settings: {keepalived: {interval: 0}}"), "cannot be 0");
    let own_backends = proxies(&["bind: www, port: 80"]).set("floating_addresses.www.role", "web");
    assert_reports(&own_backends, "runs `a` and its backend");
}

#[test]
fn keepalived_and_varnish_follow_haproxys_settings() {
    let site = proxies(&["bind: www, port: 80, cache: true"]);
    let run = site
        .set("settings.haproxy", "{status_port: 9000, origin_port: 9001, global: \"a\\nb\"}")
        .compile();
    assert_has_lines(
        run.file("haproxy/lb-1/haproxy.cfg"),
        &["a", "b", "bind 127.0.0.1:9000", "bind 127.0.0.1:9001"],
    );
    assert!(run.file("keepalived/lb-1/keepalived.conf").contains("/dev/tcp/127.0.0.1/9000 "));
    assert_has_lines(run.file("varnish/lb-1/default.vcl"), &[".port = \"9001\";"]);
}
