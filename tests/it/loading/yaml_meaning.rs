//! What YAML 1.1 means, as far as a model can tell.

use serde_json::json;

use crate::support::project;

fn attributes(text: &str) -> serde_json::Value {
    project(text).emit("ir").ir()["nodes"][0]["attributes"].clone()
}

#[test]
fn scalars_are_typed_by_their_field() {
    let ir = project(
        "
        networks: {lan: {nat: yes, dhcp: 'Off', mtu: 1_400}}
        nodes:
          no: {networks: [lan], cpus: 010, macs: {eth0: 52:54:00:11:22:33}, attributes: {version: 9.10, on: 1:30}}
        ",
    )
    .emit("ir")
    .ir();
    let (network, node) = (&ir["networks"][0], &ir["nodes"][0]);
    assert_eq!(
        json!([network["external"], network["dhcp"], network["mtu"]]),
        json!([true, false, 1400])
    );
    assert_eq!(
        json!([node["name"], node["machine"]["cpus"], node["ports"][0]["mac"]]),
        json!(["no", 8, "52:54:00:11:22:33"])
    );
    assert_eq!(node["attributes"], json!({"version": "9.10", "on": "1:30"}));
}

#[test]
fn own_keys_beat_merged_ones_and_an_earlier_source_beats_a_later() {
    let merged =
        attributes("nodes: {web: {attributes: {own: 0, <<: [{a: 1, own: 1}, {a: 2, b: 2}]}}}");
    assert_eq!(merged, json!({"a": "1", "b": "2", "own": "0"}));
}

#[test]
fn a_repeated_key_keeps_its_first_place_and_last_value() {
    assert_eq!(
        attributes("nodes: {web: {attributes: {a: 1, b: 2, a: 3}}}").to_string(),
        r#"{"a":"3","b":"2"}"#
    );
}

/// Random text goes through an independent writer and reader, and through rackc in between.
#[test]
fn text_survives_a_round_trip() {
    const PIECES: [&str; 24] = [
        "yes",
        "~",
        "null",
        "010",
        "1_0",
        "52:54:00",
        ":",
        " ",
        "#",
        "'",
        "\"",
        "\\",
        "-",
        "*",
        "&",
        "!",
        "{",
        "]",
        ",",
        "é",
        "😀",
        "2016-10-14",
        "=",
        "%",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..200 {
        let text: String =
            (0..random.usize(1..4)).map(|_| PIECES[random.usize(..PIECES.len())]).collect();
        let model = json!({"networks": {"lan": {}}, "nodes": {"web": {"networks": ["lan"], "pool": text}}, "openstack": {"key_name": text}});
        let run = project(&serde_yaml::to_string(&model).unwrap()).emit("ir,heat");
        assert_eq!(run.ir()["nodes"][0]["pool"], text);
        assert_eq!(run.data("heat/heat.yaml")["parameters"]["key_name"]["default"], text);
    }
}
