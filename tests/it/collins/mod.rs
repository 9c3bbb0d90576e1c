//! Collins replies as a model and as an inventory.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::site::node;
use crate::support::{Run, folder, project};

fn asset(tag: &str, status: &str, last_byte: u8) -> Value {
    json!({
        "ASSET": {"TAG": tag, "STATUS": status, "TYPE": "Server Node"},
        "ADDRESSES": [{"ADDRESS": format!("10.0.0.{last_byte}"), "NETMASK": "255.255.255.0", "GATEWAY": "10.0.0.1"}],
        "ATTRIBS": {"0": {"HOSTNAME": format!("{tag}.example.net"), "PRIMARY_ROLE": "APP"}},
    })
}

fn page(assets: &[&Value], total: usize) -> Value {
    json!({"status": "success:ok", "data": {"Pagination": {"TotalResults": total}, "Data": assets}})
}

fn compiled(reply: impl std::fmt::Display, targets: &str) -> Run {
    project(&format!("model: a.json\n#> a.json\n{reply}")).emit(targets)
}

#[test]
fn every_shape_of_reply_gives_the_same_site() {
    let (a, b) = (asset("a", "Allocated", 2), asset("b", "Maintenance", 3));
    let expected = compiled(page(&[&a, &b], 2), "ir").ir();
    assert_eq!(node(&expected, "b")["status"], "maintenance");
    let (first, second) = (page(&[&a], 2), page(&[&a, &b], 2));
    for reply in [
        json!([a, b]).to_string(),
        json!([first, second]).to_string(),
        format!("{first}\n{second:#}").replace("  ", "\t"),
        format!("{}{}", json!({"status": "success:ok", "data": a}), b),
    ] {
        let run = compiled(&reply, "ir");
        assert_eq!((run.short(), run.ir()), (String::new(), expected.clone()), "{reply}");
    }
    assert_eq!(
        project(&format!("model: [1.json, 2.json]\n#> 1.json\n{first}\n#> 2.json\n{second}"))
            .emit("ir")
            .ir(),
        expected
    );
    assert_eq!(compiled(first, "ir").codes(), ["collins-reply"]);
}

#[test]
fn an_untidy_asset_is_left_out_and_the_rest_compiles() {
    let mut assets = [("good", 2), ("nameless", 3), ("homeless", 4), ("garbled", 5)]
        .map(|(tag, byte)| asset(tag, "Allocated", byte));
    assets[1]["ATTRIBS"] = json!({"0": {"NOTE": "two\nlines"}});
    assets[2]["ADDRESSES"] = json!([]);
    assets[3]["HARDWARE"] = json!({"NIC": [{"MAC_ADDRESS": "unknown"}]});
    let all = [&assets[..], &[asset("gone", "Decommissioned", 2)]].concat();
    let run = compiled(format!("{:#}", json!(all)), "dns");
    assert_snapshot!(run.short() + run.file("dns/example.net.zone"));
}

#[test]
fn credentials_reach_no_output() {
    let run = folder("testdata/collins-fleet").compile();
    assert!(
        run.paths().len() > 20
            && run.0.files().iter().all(|file| !file.content.contains("not-for-output"))
    );
}

#[test]
fn an_inventory_is_matched_by_name_host_name_or_mac() {
    let mut by_mac = asset("t3", "Cancelled", 4);
    by_mac["HARDWARE"] = json!({"NIC": [{"MAC_ADDRESS": "02:00:00:00:00:03"}]});
    let mut by_host_name = asset("t2", "Provisioning", 3);
    by_host_name["ATTRIBS"]["0"]["HOSTNAME"] = json!("b.site.internal");
    let assets = json!([
        asset("A", "Maintenance", 2),
        by_host_name,
        by_mac,
        asset("stranger", "Allocated", 5)
    ]);
    let model = "inventory: a.json\nnetworks: {lan: {}}\ndefaults: {networks: [lan]}\nnodes: {a: , b: , c: {macs: {eth0: 02:00:00:00:00:03}}, d: }";
    let run = project(&format!("{model}\n#> a.json\n{assets}")).emit("ir");
    assert_eq!(run.codes(), ["no-login", "untidy-asset"]);
    let ir = run.ir();
    assert_eq!(
        ["a", "b", "c", "d"].map(|name| node(&ir, name)["status"].clone()),
        ["maintenance", "provisioning", "cancelled", "allocated"]
    );
    assert_eq!(json!([node(&ir, "b")["install"], node(&ir, "a")["roles"]]), json!([true, ["APP"]]));
}

#[test]
fn json_of_another_kind_is_not_taken_for_collins() {
    for json in [
        r#"{"count": 1, "results": []}"#,
        r#"[{"name": "web"}]"#,
        r#"{"status": "success", "data": {"result": []}}"#,
    ] {
        for key in ["model", "inventory"] {
            let run =
                crate::support::project(&format!("{key}: a.json\n#> a.json\n{json}")).compile();
            assert_eq!(run.codes(), ["unknown-model"], "{key}: {json}");
        }
    }
}
