//! What users stored with a release must open whole in every later one. Never edit these samples;
//! add a folder for a new format version.

use serde_json::Value;

use crate::support::{folder, root};

const SAMPLES: &str = "testdata/compatibility/1";

fn sample(name: &str) -> String {
    std::fs::read_to_string(root().join(SAMPLES).join(name)).unwrap()
}

/// A later release may add fields, but must keep every one that was there.
fn assert_kept(old: &Value, new: &Value, place: &str) {
    match (old, new) {
        (Value::Object(old), _) => {
            old.iter().for_each(|(key, it)| assert_kept(it, &new[key], &format!("{place}.{key}")))
        }
        (Value::Array(old), Value::Array(new)) if old.len() == new.len() => {
            old.iter().zip(new).for_each(|(old, new)| assert_kept(old, new, place))
        }
        _ => assert_eq!(old, new, "{place}"),
    }
}

#[test]
fn a_project_with_its_lock_file_and_template_pack() {
    let run = folder(SAMPLES)
        .with("rackc.lock", &sample("rackc.lock"))
        .option(|it| it.locked = true)
        .emit("ir,report");
    assert_kept(&serde_json::from_str(&sample("model.json")).unwrap(), &run.ir(), "");
    assert_eq!(run.file("report/web-1.txt"), sample("web-1.txt"));
}

#[test]
fn an_ir_file() {
    let run = folder(SAMPLES).option(|it| it.model = "model.json".into()).emit("ir");
    assert_kept(&serde_json::from_str(&sample("model.json")).unwrap(), &run.ir(), "");
}
