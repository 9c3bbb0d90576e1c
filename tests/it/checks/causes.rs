//! One cause of a code is allowed or denied alone.

use crate::support::{Fixture, project, rackc, root};

fn two_causes(lint: &str, comment: &str) -> Fixture {
    project(&format!(
        "{lint}\ndefaults: {{count: 2}} {comment}\nnodes: {{web: {{user_data: hello}}}} {comment}\nemit: [ir]"
    ))
}

fn heard(fixture: &Fixture) -> Vec<String> {
    let found = fixture.compile().0.diagnostics();
    found
        .iter()
        .map(|one| format!("{:?} {}", one.severity, one.cause.as_deref().unwrap_or(one.code)))
        .collect()
}

#[test]
fn the_message_shows_what_to_write() {
    let said = two_causes("", "").compile().human();
    let advice = said.split('`').find(|part| part.starts_with("lint:")).unwrap();
    assert_eq!(advice, "lint: {allow: [no-effect/inherited-count]}");
    assert_eq!(heard(&two_causes(advice, "")), ["Warning user-data-without-header"]);
}

#[test]
fn a_code_still_covers_all_its_causes() {
    assert_eq!(heard(&two_causes("lint: {allow: [no-effect]}", "")), [""; 0]);
    assert_eq!(heard(&two_causes("", "# rackc: allow(no-effect)")), [""; 0]);
}

#[test]
fn a_comment_can_name_a_cause() {
    let fixture = two_causes("", "# rackc: allow(no-effect/inherited-count)");
    assert_eq!(heard(&fixture), ["Warning user-data-without-header"]);
}

#[test]
fn what_is_said_of_a_cause_beats_what_is_said_of_its_code() {
    let fixture = two_causes("lint: {allow: [no-effect], deny: [no-effect/inherited-count]}", "");
    assert_eq!(heard(&fixture), ["Error inherited-count"]);
    let fixture = two_causes("lint: {deny: [no-effect], allow: [no-effect/inherited-count]}", "");
    assert_eq!(heard(&fixture), ["Error user-data-without-header"]);
}

#[test]
fn a_misspelt_cause_is_reported() {
    let said =
        two_causes("lint: {allow: [no-effect, no-effect/inherited-cuont]}", "").compile().human();
    assert!(
        said.starts_with("error[unknown-name]") && said.contains("`no-effect/inherited-count`?"),
        "{said}"
    );
}

#[test]
fn a_template_names_its_causes_or_has_its_targets_name() {
    let allowing = |cause: &str| {
        heard(&project(&format!(
            "nodes: {{web: {{}}}}\ntargets: [motd]\nemit: [motd]\nlint: {{allow: [not-expressible/{cause}]}}\n\
             #> motd/target.yaml\nfiles: [{{template: t.tera, path: t}}]\n#> motd/t.tera\n\
             {{{{ warn(cause='motd-colour', message='a', help='b') }}}}{{{{ warn(message='c', help='d') }}}}"
        )))
    };
    assert_eq!(allowing("motd-colour"), ["Warning motd"]);
    assert_eq!(allowing("motd"), ["Warning motd-colour"]);
}

#[test]
fn explain_lists_the_causes_of_code_and_of_templates() {
    let page = rackc(root(), "explain not-expressible/varnish-tls").stdout;
    assert!(page.contains("- `varnish-tls`") && page.contains("- `heat-numa`"), "{page}");
}
