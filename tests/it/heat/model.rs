//! The heat model as an input.

use serde_json::json;

use super::properties;
use crate::support::{Fixture, folder};

const MODEL: &str = "model.yaml";

fn model() -> Fixture {
    folder("testdata/heat-model").option(|options| options.model = MODEL.into())
}

#[test]
fn it_gives_the_generators_resources() {
    let run = model().emit("heat,ir");
    assert_eq!(
        properties(&run, "conf_subnet")["allocation_pools"],
        json!([{"start": "10.40.0.200", "end": "10.40.0.254"}])
    );
    assert_eq!(properties(&run, "head_hed1_port")["fixed_ips"][0]["ip_address"], "10.40.0.3");
    assert_eq!(properties(&run, "head_hed1_trunk")["sub_ports"][0]["segmentation_id"], 41);
    assert_eq!(properties(&run, "head_vdb_vol")["size"], 5);
    assert_eq!(properties(&run, "router_store_sync")["name"], "localhost-cloud_store_sync_router");
    assert_eq!(
        properties(&run, "worker_server")["tags"],
        json!(["soc-compute-node", "uses-nested-virt"])
    );
    assert_eq!(
        properties(&run, "admin_floating_ip_assoc")["port_id"]["get_resource"],
        "head_hed1_port"
    );
    let worker = &run.ir()["nodes"][1];
    assert_eq!(worker["bonds"][0]["primary"], "hed3");
    assert_eq!(worker["disks"].as_array().unwrap().len(), 1);
    assert_eq!(worker["disks"][0]["volume"]["size"], 25_u64 << 30);
}

#[test]
fn json_a_bare_model_and_a_pasted_fragment_are_the_same_model() {
    let expected = model().emit("heat");
    let text =
        std::fs::read_to_string(crate::support::root().join("testdata/heat-model").join(MODEL));
    let whole: serde_json::Value = serde_yaml::from_str(&text.unwrap()).unwrap();
    let bare = format!("{:#}", whole["heat_template"]);
    let fragment =
        format!("\"heat_template\": {}", bare.replacen("\"size\": 5\n", "\"size\": 5,\n", 1));
    for text in [format!("{whole:#}"), bare, fragment] {
        assert_eq!(
            model().with(MODEL, &text).emit("heat").data("heat/heat.yaml"),
            expected.data("heat/heat.yaml")
        );
    }
}

#[test]
fn each_mistake_gives_one_error() {
    let mistakes = [
        ("[CONF-NET, STORE-NET]", "[CONF-NET, STORE]", "unknown-name"),
        ("[CONF-NET, STORE-NET]", "[CONF-NET, SYNC-NET]", "conflict"),
        ("[CONF-NET, STORE-NET]", "[STORE-NET]", "incomplete"),
        ("disk_model: DATA", "disk_model: DATE", "unknown-name"),
        ("name: worker", "name: head", "duplicate-name"),
        ("name: hed3", "name: hed2", "duplicate-name"),
        ("10.40.0.4", "10.40.0.3", "duplicate-address"),
        ("10.40.0.4", "10.50.0.4", "outside-subnet"),
        ("10.40.0.254", "10.40.1.254", "outside-subnet"),
        ("10.40.0.254", "10.40.0.100", "backward-range"),
        (", 10.40.0.254", "", "invalid-value"),
        ("size: 5}", "size: 5}, {name: more, mountpoint: /dev/vdb, size: 1}", "duplicate-name"),
    ];
    for (old, new, code) in mistakes {
        let run = model().edit(MODEL, old, new).emit("ir");
        let short = run.short();
        let errors: Vec<_> = short.lines().filter(|line| line.contains("error")).collect();
        assert!(matches!(errors[..], [only] if only.contains(code)), "{new}:\n{short}");
    }
}
