//! The `lifecycle` target. `testdata/lifecycle-fleet` has an asset for each rule, and
//! `tests/agents/test_lifecycle.py` runs the check scripts.

use serde_json::{Value, json};

use crate::support::{Fixture, Run, ardana, folder, project};

fn steps(run: &Run) -> Vec<Value> {
    run.data("lifecycle/plan.json")["steps"].as_array().unwrap().clone()
}

fn summaries(run: &Run) -> Vec<String> {
    let line = |step: &Value| format!("{}: {}", step["asset"], step["summary"]).replace('"', "");
    steps(run).iter().map(line).collect()
}

fn asset(tag: &str, status: &str, attributes: Value) -> Value {
    let asset = json!({"TAG": tag, "STATUS": status, "TYPE": "SERVER_NODE"});
    json!({"ASSET": asset, "ATTRIBS": {"0": attributes}})
}

fn with_address(mut asset: Value, address: &str) -> Value {
    asset["ADDRESSES"] = json!([{"ADDRESS": address, "NETMASK": "255.255.255.0"}]);
    asset
}

fn inventory(assets: &[Value]) -> Fixture {
    project("{model: assets.json, lint: {allow: [untidy-asset]}}")
        .with("assets.json", &json!(assets).to_string())
}

fn with_provider(fixture: Fixture, assets: &[Value]) -> Fixture {
    fixture
        .with("provider.json", &json!(assets).to_string())
        .set("lifecycle.provider", "provider.json")
}

#[test]
fn it_works_on_any_model_but_runs_by_default_only_once_configured() {
    let model = ardana("product: {version: 2}");
    assert!(
        model
            .emit("lifecycle")
            .file("lifecycle/report.txt")
            .ends_with("No agent has anything to do.\n")
    );
    assert!(!model.compile().paths().contains(&"lifecycle/plan.json"));
    assert!(
        project("{nodes: {web: {}}, lifecycle: {}}")
            .compile()
            .paths()
            .contains(&"lifecycle/plan.json")
    );
}

#[test]
fn the_names_in_a_plan_are_those_of_the_other_targets() {
    let run = folder("testdata/lifecycle-fleet").emit("lifecycle,kickstart,nagios");
    let named = steps(&run)
        .into_iter()
        .flat_map(|step| [step["kickstart"].clone(), step["script"].clone()]);
    let files: Vec<_> = named.filter(Value::is_string).collect();
    assert_eq!(files.len(), 4);
    assert!(files.iter().all(|file| run.paths().contains(&file.as_str().unwrap())), "{files:?}");

    let script = run.file("lifecycle/checks/web.sh");
    let monitored = script.split("monitored=").nth(1).unwrap().split(' ').next().unwrap();
    let nagios = run.paths().into_iter().find(|path| path.starts_with("nagios/")).unwrap();
    assert!(run.file(nagios).contains(&format!("host_name {monitored}\n")));
}

#[test]
fn empty_fields_are_filled_and_credentials_are_not() {
    let attributes = json!({
        "HOSTNAME": "a.example.net", "RACK": "r2",
        "SYSTEM_PASSWORD": "hunter2", "POWER_STATUS": "on",
    });
    let mut theirs = with_address(asset("SRV1", "Allocated", attributes), "10.0.0.5");
    theirs["IPMI"] =
        json!({"IPMI_ADDRESS": "10.9.0.5", "IPMI_USERNAME": "root", "IPMI_PASSWORD": "hunter2"});
    theirs["HARDWARE"] = json!({"DISK": [{"SIZE": 1u64 << 40, "TYPE": "SCSI"}]});
    let ours = asset("srv1", "Allocated", json!({"HOSTNAME": "b.example.net", "RACK": "r1"}));
    let run = with_provider(inventory(&[ours]), &[theirs])
        .set("lifecycle.provider_attributes", "[system_password, power_status]")
        .emit("lifecycle");
    insta::assert_snapshot!(summaries(&run).join("\n"), @r"
    srv1: keep hostname at b.example.net
    srv1: set address to 10.0.0.5
    srv1: set bmc.address to 10.9.0.5
    srv1: set bmc.user to root
    srv1: set rack to r2
    srv1: set hardware to 1 CPU, 2GiB, 1 disk
    ");
}

#[test]
fn only_the_providers_assets_can_be_reclaimed() {
    let assets = [
        asset("rented", "Allocated", json!({"VENDOR": "Acme"})),
        asset("owned", "Allocated", json!({})),
    ];
    let fixture = with_provider(inventory(&assets), &[]);
    assert_eq!(summaries(&fixture.emit("lifecycle")), ["rented: do nothing", "owned: do nothing"]);
    let run = fixture.set("lifecycle.provider_assets", "{vendor: acme}").emit("lifecycle");
    assert_eq!(
        (summaries(&run), run.codes()),
        (vec!["rented: do nothing".into()], vec!["asset-needs-attention"])
    );
}

#[test]
fn a_host_without_a_matching_record_stays_provisioned() {
    let host =
        |tag, attributes, address| with_address(asset(tag, "Provisioned", attributes), address);
    let assets = [
        host("a", json!({}), "10.0.0.5"),
        host("b", json!({"HOSTNAME": "web_1.example.net"}), "10.0.0.6"),
    ];
    let run = inventory(&assets).emit("lifecycle");
    let reasons: Vec<_> = steps(&run).iter().map(|step| step["reason"].to_string()).collect();
    insta::assert_snapshot!(reasons.join("\n"), @r#"
    "it cannot be allocated: it has no host name"
    "it cannot be allocated: its DNS record, web-1.example.net, does not match its host name, web_1.example.net"
    "#);
    assert_eq!(run.paths(), ["lifecycle/plan.json", "lifecycle/report.txt"]);
}

#[test]
fn mistakes_in_the_settings_are_located() {
    let fixture = project("nodes: {db: {role: database}}").with("broken.json", "[{\"ASSET\": 1}]");
    let cases = [
        ("lifecycle.now", "yesterday", "invalid-value"),
        ("lifecycle.now", "9999-12-31T23:59:59Z", "invalid-value"),
        ("lifecycle.provider", "gone.json", "unreadable-file"),
        ("lifecycle.provider", "broken.json", "invalid-other-model"),
        ("lifecycle.checks", "{databsae: {disk: 'true'}}", "no-effect"),
    ];
    for (key, value, code) in cases {
        assert_eq!(fixture.clone().set(key, value).emit("lifecycle").codes(), [code], "{value}");
    }
}

#[test]
fn only_a_cancelled_asset_that_has_rested_a_day_is_ever_wiped() {
    const STATUSES: [&str; 9] = [
        "Incomplete",
        "New",
        "Unallocated",
        "Provisioning",
        "Provisioned",
        "Allocated",
        "Maintenance",
        "Decommissioned",
        "Cancelled",
    ];
    const PHASES: [&str; 11] = [
        "",
        "off",
        "ON",
        "on",
        "cleaning",
        "cleaning2",
        "cleaned",
        "unknown",
        "unmanaged1",
        "unmanaged2",
        "unmanaged",
    ];
    const RESTED: [&str; 2] = ["2026-03-09T12:00:00Z", "2020-01-01 00:00:00"];
    const UNRESTED: [&str; 5] =
        ["2026-03-09T12:00:01Z", "2026-03-12T00:00:00Z", "2026-03-09", "soon", ""];
    let mut random = fastrand::Rng::with_seed(1);
    let mut wipes = 0;
    for round in 0..12 {
        let assets = (0..300).map(|index| {
            let status = if random.bool() { "Cancelled" } else { random.choice(STATUSES).unwrap() };
            let times: &[&str] = if random.bool() { &RESTED } else { &UNRESTED };
            let (phase, since) = (random.choice(PHASES), random.choice(times));
            let attributes = json!({"POWER_STATUS": phase, "POWER_STATUS_AT": since});
            asset(&index.to_string(), status, attributes)
        });
        let assets: Vec<Value> = assets.collect();
        let (has_provider, has_time) = (round % 2 == 0, round % 3 > 0);
        let mut fixture = inventory(&assets);
        if has_provider {
            let listed: Vec<_> =
                (0..200).map(|index| asset(&index.to_string(), "Allocated", json!({}))).collect();
            fixture = with_provider(fixture, &listed);
        }
        if has_time {
            fixture = fixture.set("lifecycle.now", "2026-03-10T12:00:00Z");
        }
        for step in
            steps(&fixture.emit("lifecycle")).iter().filter(|step| step["action"] == "clean")
        {
            let index: usize = step["asset"].as_str().unwrap().parse().unwrap();
            let attributes = &assets[index]["ATTRIBS"]["0"];
            assert_eq!(assets[index]["ASSET"]["STATUS"], "Cancelled");
            assert!(!has_provider || index < 200, "a reclaimed asset is touched: {step}");
            if step["operation"] != "power-off" {
                assert!(
                    has_time && RESTED.iter().any(|it| attributes["POWER_STATUS_AT"] == *it),
                    "{step}"
                );
            }
            if step["operation"] == "wipe" {
                assert_eq!(attributes["POWER_STATUS"], "cleaning");
                wipes += 1;
            }
        }
    }
    assert!(wipes > 20, "only {wipes} wipes were seen");
}
