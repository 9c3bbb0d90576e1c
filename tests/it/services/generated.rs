//! Files on a node that are rackc's own output.

use super::{assert_reports, pair};
use crate::support::{Fixture, project};

fn given(node: &str, output: &str) -> Fixture {
    let site = pair("proxies: [{name: shop, bind: www, port: 80, role: web}]");
    site.set(&format!("nodes.{node}.files"), &format!("{{/etc/x: {{generated: {output}}}}}"))
}

#[test]
fn each_node_gets_its_own_whichever_targets_are_written() {
    let site = given("lb", "keepalived/<node>/keepalived.conf");
    let (all, alone) = (site.compile(), site.emit("cloud-init"));
    for node in ["lb-1", "lb-2"] {
        let written = &alone.data(&format!("cloud-init/{node}/user-data"))["write_files"][0];
        assert_eq!(written["content"], all.file(&format!("keepalived/{node}/keepalived.conf")));
    }
    assert!(all.file("kickstart/lb-2.ks").contains("priority 199"));
    assert!(alone.paths().iter().all(|path| path.starts_with("cloud-init/")));
}

#[test]
fn an_ir_file_keeps_the_text() {
    let first =
        given("lb", "haproxy/<node>/haproxy.cfg").set("settings.haproxy.timeout", "7").compile();
    let again =
        project("{model: model.json}").with("model.json", first.file("ir/model.json")).compile();
    assert_eq!(again.file("cloud-init/lb-1/user-data"), first.file("cloud-init/lb-1/user-data"));
    assert_eq!(
        again.file("keepalived/lb-1/keepalived.conf"),
        first.file("keepalived/lb-1/keepalived.conf")
    );
}

#[test]
fn diff_says_that_the_nodes_file_changes() {
    let files = "lb: {files: {/etc/x: {generated: haproxy/<node>/haproxy.cfg}}, ";
    let old = pair("proxies: [{name: shop, bind: www, port: 80, role: web}]").edit(
        "rackc.yaml",
        "lb: {",
        files,
    );
    let said =
        crate::diff::diff(&old, &old.clone().edit("rackc.yaml", "port: 80", "port: 81"), "").stdout;
    assert!(said.contains("lb-2") && said.contains("/etc/x"), "{said}");
}

#[test]
fn a_private_output_stays_private() {
    let run =
        given("lb", "inventory/ansible.yaml").set("defaults.vars.db_password", "SEKRIT").compile();
    let holders: Vec<_> =
        run.0.files().iter().filter(|file| file.content.contains("SEKRIT")).collect();
    assert!(holders.iter().any(|file| file.path.ends_with("lb-1/user-data")));
    assert!(holders.iter().all(|file| file.mode == rackc::FileMode::Private));
    assert_eq!(run.ir()["nodes"][0]["files"][0]["mode"], "0600");
}

#[test]
fn a_node_that_has_left_needs_none() {
    let run =
        given("lb", "haproxy/<node>/haproxy.cfg").set("nodes.lb-1.status", "cancelled").compile();
    assert_eq!(
        (run.short().as_str(), &run.ir()["nodes"][0]["files"]),
        ("", &serde_json::json!([]))
    );
}

#[test]
fn each_mistake_is_reported_once() {
    assert_reports(&given("lb", "haprox/<node>/haproxy.cfg"), "no target named `haprox`");
    assert_reports(
        &given("web", "haproxy/<node>/haproxy.cfg"),
        "writes no `haproxy/web-1/haproxy.cfg`",
    );
    assert_reports(&given("lb", "kickstart/lb-1.ks"), "itself made from generated files");
    assert_reports(&given("lb", "haproxy/shop.cfg, content: x"), "what its target makes it");
}
