//! Floating addresses, balancers, Kea, Prometheus and Ansible. `tests/services` runs the real programs.

mod ansible;
mod floating;
mod generated;
mod kea;
mod prometheus;
mod proxies;

use crate::support::{Fixture, dedent, project};

/// Two balancers that hold `www`, and two backends. The text adds further top-level keys.
fn pair(more: &str) -> Fixture {
    let site = "
        name: s
        domain: example.net
        networks: {lan: {cidr: 10.0.0.0/24}}
        nodes:
          lb: {count: 2, role: balancer, networks: [lan]}
          web: {count: 2, role: web, networks: [lan]}
        floating_addresses:
          www: {network: lan, role: balancer}
    ";
    project(&format!("{}{}", dedent(site), dedent(more)))
}

#[track_caller]
fn assert_has_lines(text: &str, wanted: &[&str]) {
    let mut lines = text.lines().map(str::trim);
    for line in wanted {
        assert!(lines.any(|own| own == *line), "no `{line}`, or not in this order, in:\n{text}");
    }
}

/// The one diagnostic that the fixture draws has this in its line.
#[track_caller]
fn assert_reports(fixture: &Fixture, wanted: &str) {
    let said = fixture.compile().short();
    assert!(said.lines().count() == 1 && said.contains(wanted), "no lone `{wanted}` in:\n{said}");
}

#[test]
fn a_site_that_does_not_ask_gets_no_further_files() {
    let plain = project(
        "
        networks: {lan: {}}
        nodes: {web: {role: web, networks: [lan]}}
        proxies: [{name: shop, port: 80, role: web}]
    ",
    );
    for run in [plain.compile(), crate::support::ardana("").compile()] {
        let is_new = |path: &&str| {
            ["kea/", "keepalived/", "prometheus/"].iter().any(|folder| path.starts_with(folder))
                || path.ends_with("/haproxy.cfg")
        };
        assert!(run.paths().iter().any(|path| path.starts_with("haproxy/")));
        assert_eq!(run.paths().into_iter().find(is_new), None);
    }
}
