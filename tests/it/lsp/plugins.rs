//! A plugin's files, alone and in a project.

use super::editor::Editor;
use crate::support::{Fixture, rackc};

fn with_new_plugin(fixture: &Fixture) -> Editor {
    let editor = Editor::new(fixture, &[]);
    assert_eq!(rackc(&editor.root, "plugin new cache").status, 0);
    editor
}

#[test]
fn a_plugin_alone_is_checked_and_documented() {
    let mut editor = with_new_plugin(&Fixture::default().with("other/tasks.yaml", "- name: ping"));
    editor.open("other/tasks.yaml");
    assert!(editor.published().is_empty());
    let path = "cache/node_roles.yaml";
    editor.open(path);
    assert_eq!(editor.errors(), [""; 0]);
    assert!(editor.hover(path, "has_|primary:").starts_with("`has_primary`: true or false"));
    editor.edit(path, "has_primary: ", "has_primary: un");
    let errors = editor.errors();
    assert!(errors.len() == 1 && errors[0].ends_with("invalid-value"), "{errors:?}");
}

#[test]
fn a_role_leads_to_the_plugin_that_defines_it() {
    let project = crate::support::project("{plugins: [cache], nodes: {web: {role: cache}}}");
    let mut editor = with_new_plugin(&project);
    editor.open("rackc.yaml");
    let found = editor.definition("rackc.yaml", "role: c|ache");
    assert!(found[0].starts_with("cache/node_roles.yaml:"), "{found:?}");
    let offered = editor.ask("completion", "rackc.yaml", "role: c|ache", serde_json::json!({}));
    assert!(offered.to_string().contains(r#""label":"controller""#), "{offered}");
}
