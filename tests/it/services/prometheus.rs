//! The `prometheus` target.

use serde_json::json;

use super::{assert_has_lines, pair};
use crate::support::project;

#[test]
fn it_watches_the_nodes_that_nagios_does() {
    let statuses = "incomplete new unallocated provisioning provisioned allocated maintenance cancelled decommissioned";
    let nodes: String =
        statuses.split(' ').map(|status| format!("{status}: {{status: {status}}}, ")).collect();
    let site = project(&format!(
        "{{name: s, networks: {{lan: {{}}}}, defaults: {{networks: [lan]}}, nodes: {{{nodes}}}}}"
    ));
    let run = site.emit("prometheus,nagios");
    let targets = run.data("prometheus/targets/nodes.json");
    let listed =
        targets.as_array().unwrap().iter().map(|own| own["labels"]["status"].as_str().unwrap());
    let of_nagios =
        run.file("nagios/s.cfg").lines().filter_map(|line| line.trim().strip_prefix("members "));
    let mut watched: Vec<_> = of_nagios.collect();
    watched.reverse();
    assert_eq!(listed.collect::<Vec<_>>(), watched);
}

#[test]
fn labels_keep_any_text_and_ipv6_gets_brackets() {
    let run = project(r#"
        name: s
        networks: {lan: {cidr: "fd00::/64"}}
        nodes: {web: {networks: [lan], role: ['a "b"', c], pool: p, rack: r, bmc: {address: "fd01::9", port: 6230}}}
        settings: {prometheus: {}}
    "#)
    .compile();
    let labels = json!({
        "site": "s", "node": "web", "fqdn": "web.s.internal", "role": "a \"b\"", "roles": ",a \"b\",c,",
        "pool": "p", "rack": "r", "status": "allocated"
    });
    for (file, target) in [("nodes", "[fd00::2]:9100"), ("bmcs", "[fd01::9]:6230")] {
        let listed = run.data(&format!("prometheus/targets/{file}.json"));
        assert_eq!(listed, json!([{"targets": [target], "labels": labels}]));
    }
    assert_eq!(run.data("prometheus/targets/balancers.json"), json!([]));
}

#[test]
fn a_balancer_opens_its_metrics_only_when_they_are_asked_for() {
    let site = pair("proxies: [{name: shop, bind: www, port: 80, role: web}]");
    assert!(!site.compile().file("haproxy/lb-1/haproxy.cfg").contains("10.0.0.2:8405"));
    let run = site.emit("prometheus");
    assert_eq!(
        run.data("prometheus/targets/balancers.json")[0]["targets"],
        json!(["10.0.0.2:8405"])
    );
    assert_has_lines(run.file("haproxy/lb-1/haproxy.cfg"), &["bind 10.0.0.2:8405 transparent"]);
}
