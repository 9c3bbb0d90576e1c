//! A service definition's raw HAProxy 1.x text, in the IR's terms and today's syntax.

use super::format::Endpoint;
use crate::diagnostic::{Diagnostics, NO_EFFECT, cause};
use crate::ir::{Listener, Protocol};

pub fn apply(endpoint: &Endpoint, listener: &mut Listener, diagnostics: &mut Diagnostics) {
    let mut lines = Vec::new();
    for option in &endpoint.vip_options {
        let words: Vec<&str> = option.split_whitespace().collect();
        if option.contains("{{") || option.contains("{%") {
            let diagnostic = cause!(NO_EFFECT, "haproxy-line-needs-ansible")
                .at(option.span, "this HAProxy line needs Ansible to fill it in");
            // Rules that depend on an ACL must not break, nor start to admit everyone.
            let outcome = match words[..] {
                ["acl", name, ..] => {
                    lines.push(format!("acl {name} always_false"));
                    "the ACL matches nothing"
                }
                _ => "it is left out",
            };
            diagnostics
                .push(diagnostic.label(outcome).help("write the value in place of the expression"));
            continue;
        }
        match words[..] {
            [] => {}
            ["mode", mode] => {
                listener.protocol = if mode == "http" { Protocol::Http } else { Protocol::Tcp }
            }
            ["option", "httpchk", "GET", path] => listener.check_path = Some(path.into()),
            ["block", ref condition @ ..] => {
                lines.push(format!("http-request deny {}", condition.join(" ")))
            }
            [verb @ ("reqadd" | "rspadd"), ..] => {
                let side = if verb == "reqadd" { "request" } else { "response" };
                lines.push(format!(
                    "http-{side} add-header {}",
                    words[1..].join(" ").replacen(":\\ ", " ", 1)
                ));
            }
            _ => lines.push(words.join(" ")),
        }
    }
    // HAProxy warns about HTTP rules on a TCP listener.
    let needs_http = |line: &String| {
        ["http-", "option forwardfor", "option httplog", "option http-"]
            .iter()
            .any(|it| line.starts_with(it))
    };
    if lines.iter().any(needs_http) {
        listener.protocol = Protocol::Http;
    }
    listener.options = lines.into_iter().map(Into::into).collect();

    let mut words = endpoint.vip_check.iter().flat_map(|check| check.split_whitespace());
    let mut others = Vec::new();
    while let Some(word) = words.next() {
        match word {
            "check" => {}
            "port" => listener.check_port = words.next().and_then(|port| port.parse().ok()),
            other => others.push(other),
        }
    }
    listener.backend_options = (!others.is_empty()).then(|| others.join(" ").into());
}
