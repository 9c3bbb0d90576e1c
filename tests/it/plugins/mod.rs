//! Fuel plugins as roles, and the `deploy` target.

mod archives;
mod commands;
mod loading;
mod order;
mod preparation;
mod roles;
mod shaping;
mod yaql;

use serde_json::Value;

use crate::support::{Fixture, Run, project};

const METADATA: &str = "
    name: NAME
    title: A plugin
    description: For a test.
    version: 1.2.3
    package_version: 5.0.0
    fuel_version: ['10.0']
    licenses: []
    authors: []
    homepage: https://example.org
    groups: []
    is_hotpluggable: false
    releases: [{os: ubuntu, version: newton-10.0, mode: [ha]}]
";

/// A project in which the folders `a` and `b` are plugins with nothing in them but what the text
/// adds.
fn site(text: &str) -> Fixture {
    let mut fixture = project(text);
    for name in ["a", "b"] {
        let metadata = METADATA.replace("NAME", name);
        let required =
            [("metadata", &*metadata), ("environment_config", ""), ("deployment_tasks", "")];
        for (file, content) in required {
            let path = format!("{name}/{file}.yaml");
            if fixture.files.iter().all(|(other, _)| *other != *path) {
                fixture = fixture.with(&path, content);
            }
        }
    }
    fixture
}

/// A small disk is no concern of most tests.
fn deploy(fixture: &Fixture) -> Run {
    fixture.clone().set("lint.allow", "[volumes-do-not-fit]").emit("deploy")
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().unwrap().iter()
}

fn words(list: &Value) -> Vec<&str> {
    items(list).map(|item| item.as_str().unwrap()).collect()
}
