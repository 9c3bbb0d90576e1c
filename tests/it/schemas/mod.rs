//! `rackc schema`, and the copies in `grammar/`. `validate.py` puts them to a real validator.

use std::fs;

use serde_json::{Value, json};

use crate::support::{rackc, root};

fn names() -> Vec<String> {
    let listed = rackc(root(), "schema").stdout;
    listed.lines().map(|line| line.split(' ').next().unwrap().to_owned()).collect()
}

fn schema(name: &str) -> Value {
    serde_json::from_str(&rackc(root(), &format!("schema {name}")).stdout).unwrap()
}

/// After changing a format, run `UPDATE_GRAMMAR=1 cargo test --test it grammar` and read the diff.
#[test]
fn grammar_holds_each_schema_as_the_code_gives_it() {
    let (folder, names) = (root().join("grammar"), names());
    for name in &names {
        let path = folder.join(format!("{name}.json"));
        let text = rackc(root(), &format!("schema {name}")).stdout;
        if std::env::var_os("UPDATE_GRAMMAR").is_some() {
            fs::write(&path, &text).unwrap();
        }
        assert!(
            fs::read_to_string(&path).is_ok_and(|kept| kept == text),
            "grammar/{name}.json is stale: run `UPDATE_GRAMMAR=1 cargo test --test it grammar`"
        );
    }
    for entry in fs::read_dir(folder).unwrap() {
        let file = entry.unwrap().file_name().into_string().unwrap();
        let is_stray = file.strip_suffix(".json").is_some_and(|it| !names.contains(&it.into()));
        assert!(!is_stray, "grammar/{file} belongs to no format");
    }
}

#[test]
fn every_reference_leads_to_a_definition() {
    for name in names() {
        let schema = schema(&name);
        let text = schema.to_string();
        for reference in text.split(r##""$ref":"#"##).skip(1) {
            let pointer = reference.split('"').next().unwrap();
            assert!(schema.pointer(pointer).is_some(), "{name} lacks {pointer}");
        }
    }
}

#[test]
fn a_record_gives_its_keys_descriptions_and_strictness() {
    let (ardana, devops) = (schema("ardana"), schema("devops"));
    let server = &ardana["definitions"]["Server"];
    assert_eq!(server["required"], json!(["id", "ip-addr", "role"]));
    assert!(server["properties"]["ip-addr"]["description"].as_str().unwrap().contains("address"));
    assert_eq!(server["additionalProperties"], Value::Null, "an unknown key is only a warning");
    assert_eq!(devops["definitions"]["Volume"]["additionalProperties"], false);
    assert_eq!(
        devops["definitions"]["Template"]["allOf"][0]["anyOf"],
        json!([{"required": ["devops_settings"]}, {"required": ["devops_template"]}])
    );
}

#[test]
fn an_unknown_name_gets_a_suggestion() {
    let ran = rackc(root(), "schema ardna");
    assert_eq!((ran.status, ran.stdout.as_str()), (2, ""));
    assert!(ran.stderr.contains("did you mean `ardana`?"), "{}", ran.stderr);
}
